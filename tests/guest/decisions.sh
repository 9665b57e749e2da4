#!/bin/sh
# record --decisions on a real kernel, for decisions_truth.py. Each case is a run of one recording.

# A run's settings are read as it begins, so each case ends by making those of the next.
cat >/tmp/case <<'CASE'
cd /tmp
echo >>done
sched=/sys/kernel/debug/sched
llc() { # a file and its value
	[ ! -d $sched/llc_balancing ] || echo "$2" >$sched/llc_balancing/"$1"
}
inside() { # a cgroup and a command
	sh -c 'echo $$ >"/sys/fs/cgroup/$0/cgroup.procs"; exec "$@"' "$@"
}
widen() { # the last job has so many threads, and they may then use any CPU
	until [ "$(find /proc/$!/task -mindepth 1 -maxdepth 1 | wc -l)" -gt "$1" ]; do sleep 0.1; done
	taskset -apc 0-7 $! >/dev/null
}
beside_spinners() { # in this cgroup, one on each of CPUs 0-3; and sleepers that start there
	for cpu in 0 1 2 3; do inside "$1" taskset -c $cpu load spin 60 1 & done
	sleep 0.5
	taskset -c 0-3 ./victim duty 60 2 200 2000 &
	widen 2
	sleep 1.5
	killall -9 load victim
}
case $(wc -l <done) in
1) load pipe 1.5 4 100 & load fork 1.5 3 100 1000 & load bursty 1.5 14 8000 4000 &
   load stall 9 6 50000 300000 &
   wait ;;
2) taskset -c 0-1 load duty 2 1 100 3000 &
   taskset -c 0-1 ./victim spin 60 6 &
   taskset -c 4 load duty 2 1 100 3000
   kill -STOP $!
   sleep 0.3
   grep -h nr_failed_migrations_affine /proc/$!/task/*/sched >/out/affine
   kill -9 $!
   echo 2000000000 >$sched/migration_cost_ns ;;
3) ./victim bursty 4 10 20000 10000
   echo 500000 >$sched/migration_cost_ns ;;
4) inside quota ./victim bursty 4 16 8000 2000
   llc enabled 1; llc aggr_tolerance 100; llc overaggr_pct 1000 ;;
5) [ ! -d $sched/llc_balancing ] || ./victim bursty 3 8 20000 5000
   llc enabled 0
   echo 0 >$sched/nr_migrate ;;
6) taskset -c 0 ./victim spin 60 4 &
   widen 4
   sleep 3
   kill $! ;;
7) beside_spinners idle ;;
8) beside_spinners . ;;
esac
wait
# The kernel's counters and the probes' are read a moment apart, so a run ends quietly.
sleep 0.2
CASE
cp /usr/local/bin/load /tmp/victim
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/quota /sys/fs/cgroup/idle
echo 1 >/sys/fs/cgroup/idle/cpu.idle
echo 200000 >/sys/fs/cgroup/quota/cpu.max
[ ! -d /sys/kernel/debug/sched/llc_balancing ] || echo 0 >/sys/kernel/debug/sched/llc_balancing/enabled
schedstats record --decisions -q -o cases.data -r 8 -- sh /tmp/case

# The remedy for nr_migrate=0, which is still set.
taskset -c 0 /tmp/victim spin 60 4 &
sleep 1
taskset -apc 0-7 $! >/dev/null
schedstats record -q -o before.data -d 1
schedstats report before.data | sed -n 's/^  Try: //p' | sh
sleep 2
schedstats record -q -o after.data -d 1
kill $!
