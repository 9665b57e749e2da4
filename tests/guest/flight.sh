#!/bin/sh
# The flight recorder on a real kernel. Each line of output is "key value" for test_trace.py.
await() { # a condition, for up to 60 seconds
	for _ in $(seq 300); do
		eval "$1" && return
		sleep 0.2
	done
}
setting() { sed -n "s|@bindir@|/usr/local/bin|; s/^$1=//p" /in/schedstats-recorder.service.in; }
start_unit() { # its OPTIONS; sets $pid
	rm -f $recent
	(umask "$(setting UMask)" && OPTIONS=$1 exec sh -c "exec $(setting ExecStart)" 2>unit.err) &
	pid=$!
	await "schedstats report $recent >/dev/null 2>&1"
}

recent=/var/lib/schedstats/recent.data
mkdir -p /var/lib/schedstats
start_unit ''
kill $pid
wait $pid
echo "unit $? $(stat -c %a $recent) $(cat /proc/sys/kernel/sched_schedstats)"
cp $recent unit.data

for name in victim hog; do cp /usr/local/bin/load /tmp/$name; done
taskset -c 2 /tmp/victim spin 99 1 &
victim=$!
start_unit '--trace -I 500 -d 60 --stop-on wait_max_ns>600ms'
taskset -c 2 /tmp/hog stall 9 1 800000 2000000
wait $pid
echo "stopped $? $(setting SuccessExitStatus)"
kill -9 $victim
cp $recent stall.data

limited=/sys/fs/cgroup/limited
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir $limited
taskset -c 2 load spin 99 1 &
spinner=$!
echo $spinner >$limited/cgroup.procs
echo 20000 >$limited/cpu.max
schedstats record -q --trace --cgroup /limited --stop-on 'workload_wait_max_ns>50ms' -I 100 -d 20 -o throttled.data 2>/dev/null
echo "throttled $?"
schedstats record -q --trace --cgroup /limited -o left.data -- sh -c "sleep 1; echo $spinner >/sys/fs/cgroup/cgroup.procs; sleep 0.3"
kill -9 $spinner

# The stall begins about midway between two samples, so the kernel books all of it in the next interval.
taskset -c 2 /tmp/victim duty 99 1 200 2000 &
victim=$!
schedstats record -q --stop-on 'wait_ns>750ms' -I 1000 -d 30 -o late.data 2>/dev/null &
pid=$!
await 'schedstats report late.data >/dev/null 2>&1'
size=$(stat -c %s late.data)
await "[ \$(stat -c %s late.data) != $size ]"
taskset -c 2 /tmp/hog stall 9 1 850000 300000
wait $pid
echo "late $?"
kill -9 $victim

mkdir /small
mount -t tmpfs -o size=2m tmpfs /small
schedstats record -q --trace -e context-switches --keep 3 -I 200 -o /small/rough.data 2>rough.err &
pid=$!
await 'schedstats report /small/rough.data >/dev/null 2>&1'
for online in 0 1 0 1 0 1; do
	echo $online >/sys/devices/system/cpu/cpu3/online
	sleep 0.5
done
# As a runaway log does, it takes whatever room the recorder makes.
await 'cat /dev/zero >>/small/filler 2>/dev/null; grep -q "recording goes on" rough.err'
cp /small/rough.data while-full.data
rm /small/filler
await 'schedstats report --json /small/rough.data | grep -q samples-unwritten'
kill $pid
wait $pid
echo "rough $?"
cp /small/rough.data .
