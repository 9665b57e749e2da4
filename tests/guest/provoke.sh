#!/bin/sh
# Runs in a guest of 2 sockets x 2 cores x 2 threads, and makes fixtures/findings: for each rule,
# a recording that provokes it and a near miss. fixtures/README.md gives the command.
set -e
record() {
	name=$1
	shift
	schedstats record -q -o "$name.data" -- "$@"
}
debug=/sys/kernel/debug/sched
cgroups=/sys/fs/cgroup
echo '+cpu +cpuset' >$cgroups/cgroup.subtree_control
sleep 2

record idle sleep 4
record light load duty 4 8 1000 19000
record burst sh -c 'sleep 8; taskset -c 0-1 load spin 1.5 6; sleep 8'

record waiting-beside-idle taskset -c 0-1 load spin 3.5 6
record waiting-beside-idle.near taskset -c 0-1 load spin 3.5 2
record saturated load spin 3.5 20
record saturated.near load spin 3.5 9

mkdir $cgroups/quota
echo '20000 100000' >$cgroups/quota/cpu.max
record throttled sh -c "echo \$\$ >$cgroups/quota/cgroup.procs; exec taskset -c 2 load spin 3.5 1"
record throttled.near taskset -c 2 load duty 3.5 4 8000 80000

record futile-newidle sh -c 'taskset -c 0 load spin 3.5 3 & taskset -c 4 load duty 3.5 1 0 3000; wait'
record futile-newidle.near taskset -c 4 load duty 3.5 1 0 3000

cost=$(cat $debug/migration_cost_ns)
echo 2000000000 >$debug/migration_cost_ns
record failed-pulls load bursty 8 10 20000 10000
echo "$cost" >$debug/migration_cost_ns
record failed-pulls.near load bursty 8 10 20000 10000

record cross-cache-wakeups load pingpong 3.5 2 0 4
record cross-cache-wakeups.near load pingpong 3.5 2 0 2
record yield-storm taskset -c 3 load yield 3.5 1
record yield-storm.near taskset -c 3 load yield 3.5 1 5000

apart() { # CPUs, kind of partition, name, arguments of load
	mkdir $cgroups/apart
	echo "$1" >$cgroups/apart/cpuset.cpus
	echo "$2" >$cgroups/apart/cpuset.cpus.partition
	record "$3" sh -c "echo \$\$ >$cgroups/apart/cgroup.procs; exec load $4"
	rmdir $cgroups/apart
	sleep 1
}
echo 0 >$debug/migration_cost_ns
apart 2,6 root cross-cache-pulls 'bursty 12 4 20000 20000'
apart 4,6 root cross-cache-pulls.near 'bursty 12 4 20000 20000'
echo "$cost" >$debug/migration_cost_ns
apart 6-7 isolated overloaded-isolated 'spin 3.5 3'
apart 6-7 isolated overloaded-isolated.near 'spin 3.5 1'
