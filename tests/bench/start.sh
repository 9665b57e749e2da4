#!/bin/sh
# Runs in a guest, and prints lines of "measure microseconds" for bench.py.
elapsed() { timer run "$@" 2>/dev/null | cut -d' ' -f1; }

for _ in 1 2 3 4 5 6 7 8 9; do
	echo "workload $(elapsed schedstats record -q --tasks workload -- true)"
	echo "all $(elapsed schedstats record -q -- true)"
	echo "perf $(elapsed perf sched stats record -o perf.data -- true)"
done
