#!/bin/sh
# Runs in a guest. A flight recorder meets hotplug and a full disk, again and again. After some of the
# rounds, it prints "round-measure value" for bench.py.
mkdir /small
mount -t tmpfs -o size=2m tmpfs /small
schedstats record -q --trace -e context-switches --keep 3 --stop-on 'wait_max_ns>1h' -I 100 -o /small/soak.data 2>/dev/null &
pid=$!
sleep 5
for round in $(seq 40); do
	for online in 0 1; do
		echo $online >/sys/devices/system/cpu/cpu3/online
		sleep 0.3
	done
	cat /dev/zero >/small/filler 2>/dev/null
	sleep 1
	rm /small/filler
	sleep 0.5
	case $round in 5 | 20 | 40)
		echo "$round-kib $(awk '/^VmRSS/ { print $2 }' /proc/$pid/status)"
		# The fewest of several counts, since a sample opens some for a moment.
		echo "$round-descriptors $(for _ in 1 2 3 4 5; do find /proc/$pid/fd -type l 2>/dev/null | wc -l; done | sort -n | head -n 1)"
		;;
	esac
done
kill $pid
wait $pid
