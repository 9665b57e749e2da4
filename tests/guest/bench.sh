#!/bin/sh
# bench on a real kernel's settings. Each line of output is "key value" for test_guest.py.
sched=/sys/kernel/debug/sched
settings() {
	echo "$(grep -o '[A-Z_]*WAKEUP_PREEMPTION' $sched/features) $(cat $sched/base_slice_ns /proc/sys/kernel/sched_rr_timeslice_ms /proc/sys/kernel/sched_schedstats | xargs)"
}

echo "before $(settings)"
schedstats bench -o slices.data -r 5 --tasks none --set base_slice_ns=1000000,40000000 --param n=3 \
	--score 'slice=^([0-9]+)$' -- sh -c "cat $sched/base_slice_ns; exec taskset -c 1 load spin 0.4 {n}" >table
echo "after $(settings)"

schedstats bench --set kernel.sched_rr_timeslice_ms=100,7 --set base_slice_ns=2000000,x -- true 2>refused.err
echo "refused $? $(settings)"

schedstats bench -q --set WAKEUP_PREEMPTION=off --set kernel.sched_rr_timeslice_ms=8 -- sh -c 'touch started; sleep 9' &
until [ -e started ]; do sleep 0.1; done
echo "during $(settings)"
kill -9 $!
while pidof bench-guardian sysctl-guardian >/dev/null; do sleep 0.1; done
echo "killed $(settings)"

schedstats bench -q --set WAKEUP_PREEMPTION=off -- sh -c 'touch restarted; sleep 9' &
until [ -e restarted ]; do sleep 0.1; done
killall -9 bench-guardian schedstats sleep
while pidof bench-guardian sysctl-guardian schedstats >/dev/null; do sleep 0.1; done
echo "abandoned $(settings)"
schedstats record -q -o /tmp/x -- true
echo "recovered $(settings)"
