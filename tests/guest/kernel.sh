#!/bin/sh
# Runs on each kernel, booted with isolcpus=7. test_guest.py judges what it leaves in /out.
online() { echo "$2" >"/sys/devices/system/cpu/cpu$1/online"; }
switch=/proc/sys/kernel/sched_schedstats
debug=/sys/kernel/debug/sched

schedstats record -o plain.data -I 300 -e context-switches -- load bursty 1 4 5000 5000 2>plain.err
cat $switch $debug/verbose >after-plain
schedstats topology --json >topology.json

chmod 777 .
su user -c 'schedstats record -q -o user.data -e cs -- load bursty 0.5 2 5000 5000' 2>user.err

online 1 0
schedstats record -q -o sibling.data -d 0.3
echo Y >$debug/verbose
grep -H . $debug/domains/cpu*/domain*/name >names
echo N >$debug/verbose
online 1 1
sleep 0.5

cpu=/sys/devices/system/cpu/cpu5/online
schedstats record -q -o bounce.data -I 0 -e cs -- sh -c "echo 0 >$cpu; echo 1 >$cpu; sleep 0.5"
schedstats record -q -o away.data -I 250 -e cs -- \
	sh -c "sleep 0.6; echo 0 >$cpu; sleep 1; echo 1 >$cpu; taskset -c 5 load duty 1.2 1 0 5000"

mkdir /sys/fs/cgroup/apart
echo +cpuset >/sys/fs/cgroup/cgroup.subtree_control
echo 4-5 >/sys/fs/cgroup/apart/cpuset.cpus
schedstats record -q -o partition.data -I 0 -- \
	sh -c 'echo isolated >/sys/fs/cgroup/apart/cpuset.cpus.partition; sleep 0.3'
