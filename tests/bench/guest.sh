#!/bin/sh
# Runs in a guest, and prints lines of "measure microseconds" for bench.py.
elapsed() { timer run "$@" 2>/dev/null | cut -d' ' -f1; }
cpu_time() { timer run "$@" | cut -d' ' -f2; }

for _ in 1 2 3 4 5 6 7 8 9; do
	echo "workload $(elapsed schedstats record -q --tasks workload -- true)"
	echo "all $(elapsed schedstats record -q -- true)"
	echo "perf $(elapsed perf sched stats record -o perf.data -- true)"
done

# A long run less a short one leaves the cost of 100 samples, without that of starting.
files='/proc/schedstat /proc/stat /proc/sys/kernel/sched_schedstats /sys/kernel/sched_ext/state'
echo 1 >/proc/sys/kernel/sched_schedstats
for _ in 1 2 3 4 5 6 7; do
	echo "sample $((($(cpu_time schedstats record -q --tasks none -I 40 -d 4.22) - $(cpu_time schedstats record -q --tasks none -I 40 -d 0.22)) / 100))"
	# shellcheck disable=SC2086 # one word for each file
	echo "reads $((($(cpu_time timer read 105 40 $files) - $(cpu_time timer read 5 40 $files)) / 100))"
done
