#!/bin/sh
# Tasks, cgroups and interrupts on a real kernel. Each line of output is "key value" for test_guest.py.
record() {
	name=$1
	shift
	schedstats record -q -o "$name.data" "$@"
}

# Nothing lets a FIFO thread run beside one of higher priority.
taskset -c 2 chrt -f 10 load duty 99 1 1000 5000 &
victim=$!
sleep 1
taskset -c 2 chrt -f 50 load spin 99 1 &
hog=$!
sleep 2
record starved -p $victim -d 2
delay() { cat /proc/$victim/task/*/schedstat | awk '{ sum += $2 } END { printf "%.0f", sum }'; }
before=$(delay)
record released -p $victim -- sh -c "sleep 0.3; kill -9 $hog; sleep 0.7"
echo "booked $(($(delay) - before))"
kill -9 $victim

unshare -p -f schedstats record -q -o namespace.data -I 200 -- load spin 1 1
record exec -I 200 -- load exec 9 1 1500000

load sleep 99 3000 &
until [ "$(grep Threads /proc/$!/status | cut -f2)" -gt 3000 ]; do sleep 0.2; done
record opening -I 0 -p $! -- sleep 1
kill -9 $!
wait

quota=/sys/fs/cgroup/quota
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir $quota
echo 20000 >$quota/cpu.max
sh -c "echo \$\$ >$quota/cgroup.procs; exec load spin 99 1" &
awk '/LOC:/ { print "ticks-before", $2 }' /proc/interrupts
su user -c 'schedstats record -q -o /tmp/user.data -d 2' 2>/dev/null
cp /tmp/user.data .
awk '/LOC:/ { print "ticks-after", $2 }' /proc/interrupts
grep nr_throttled $quota/cpu.stat
kill -9 $!

# More active cgroups than a sample has time for, around one that is throttled.
crowd=/sys/fs/cgroup/crowd
mkdir $crowd
echo +cpu >$crowd/cgroup.subtree_control
for name in $(seq 20) held $(seq 21 40); do
	mkdir "$crowd/$name"
	[ "$name" = held ] && echo 4000 20000 >$crowd/held/cpu.max && work='spin 99 1' || work='duty 99 1 100 100000'
	sh -c "echo \$\$ >$crowd/$name/cgroup.procs; exec load $work" &
done
sleep 3
record hurried -I 200 -d 3
echo 1 >$crowd/cgroup.kill
wait

for _ in 1 2 3 4 5 6 7 8 9 10; do
	echo 0 >/sys/devices/system/cpu/cpu3/online
	echo 1 >/sys/devices/system/cpu/cpu3/online
done &
record storm -I 50 -e cpu-clock -d 1
wait
