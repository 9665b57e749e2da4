#!/bin/sh
# The recorder's manners on a real kernel. Each line of output is "key value" for test_guest.py.
switch=/proc/sys/kernel/sched_schedstats
say() { echo "$1 $(cat $switch)"; }
await() { # a condition, for up to 20 seconds
	for _ in $(seq 200); do
		eval "$1" && return
		sleep 0.1
	done
}
start() { # a name, and the recorder's arguments; sets $pid
	name=$1
	shift
	schedstats record -q -o "$name.data" "$@" &
	pid=$!
	await "test -e $name.data"
}

for signal in INT TERM HUP KILL; do
	start $signal -I 100
	say "during-$signal"
	sleep 0.4
	kill -$signal $pid
	wait $pid
	echo "status-$signal $?"
	await "grep -q 0 $switch"
	say "after-$signal"
done

start first
first=$pid
start second
kill $first && wait $first
say after-first
kill $pid && wait $pid
say after-second

start stale
killall -9 sysctl-guardian schedstats
wait $pid
say after-both-killed
schedstats record -q -o adopter.data true
say after-adopter

start parent sleep 100
kill $pid && wait $pid
echo "status-forwarded $?"
echo "orphans $(pidof sleep | wc -w)"

start stopped -I 100 load sleep 1 1
killall -STOP load
sleep 1.5
echo "alive-while-stopped $(grep -c '^State:.[RS]' /proc/$pid/status)"
killall -CONT load
wait $pid
echo "status-stopped $?"

echo in | schedstats record -q -o streams.data sh -c 'cat; echo err >&2; exit 42' >stdout 2>stderr
echo "status-streams $?"

schedstats record -q -o kept.data true
schedstats record -q -o kept.data true
sums=$(md5sum kept.data*)
schedstats record -q -o kept.data ture 2>/dev/null
echo "status-typo $?"
[ "$sums" = "$(md5sum kept.data*)" ] && echo "kept yes"

mkdir /small
mount -t tmpfs -o size=8k tmpfs /small
schedstats record -q -I 20 -o /small/full.data sleep 2 2>full.err
echo "status-full $?"
cp /small/full.data .
say after-full

schedstats record -q -o schedule.data -I 100 -d 3

load sleep 100 10000 &
await "[ \$(ls /proc/$!/task | wc -l) -gt 10000 ]"
schedstats record -q -o crowd.data -p $! -I 200 -d 8
kill -9 $!
