#!/bin/sh
# A recorder beside a program that only reads the same files, on the same schedule. It runs here or in
# a guest, and prints lines of "measure microseconds" for bench.py.
ran_ns() { cut -d' ' -f1 "/proc/$1/schedstat"; }

cgroup=/sys/fs/cgroup
files="/proc/stat /proc/interrupts /proc/softirqs $cgroup/cpu.stat $cgroup/cpu.pressure $cgroup/cpuset.cpus.effective
	$cgroup/cpu/cpu.stat $cgroup/cpu/cpu.cfs_quota_us $cgroup/cpu/cpu.shares $cgroup/cpuacct/cpuacct.usage
	$cgroup/cpuset/cpuset.effective_cpus"
if [ -e /proc/schedstat ]; then
	files="$files /proc/schedstat /proc/sys/kernel/sched_schedstats /sys/kernel/sched_ext/state"
else
	files="$files /sys/devices/system/cpu/online"
fi

schedstats record -q --tasks none -I 500 -o sample.data &
recorder=$!
sleep 2.25
# shellcheck disable=SC2086 # one word for each file
timer read 999 500 $files &
reader=$!
sleep 1.1
for _ in 1 2 3 4 5; do
	recorded=$(ran_ns $recorder) read=$(ran_ns $reader)
	sleep 10
	echo "sample $((($(ran_ns $recorder) - recorded) / 20000))"
	echo "reads $((($(ran_ns $reader) - read) / 20000))"
done
kill $recorder $reader
wait $recorder
