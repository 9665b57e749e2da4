#!/bin/sh
# --keep on disks of a few times what it keeps. Each line of output is "key value" for test_hosts.py.
schedstats record -q -o /tmp/kept.data -I 50 -d 2
kept=$(stat -c %s /tmp/kept.data)
for tenths in 27 15 7; do
	mkdir /$tenths
	mount -t tmpfs -o size=$((kept * tenths / 10)) tmpfs /$tenths
	schedstats record -q -o /$tenths/$tenths.data --keep 2 -I 50 -d 9 2>$tenths.err
	echo "status-$tenths $?"
	cp /$tenths/$tenths.data .
done
