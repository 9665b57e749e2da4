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

# Others have filled this disk by the time that the recorder starts again.
mkdir /full
mount -t tmpfs -o size=8m tmpfs /full
schedstats record -q -o /full/full.data --keep 1h -I 50 -d 2
cp /full/full.data before.data
cat /dev/zero >/full/filler 2>/dev/null
schedstats record -q -o /full/full.data --keep 1h -I 50 -d 2 2>full.err
cp /full/full.data .

# A runaway log takes whatever room the recorder makes. By then the file has three checkpoints.
rm /full/*
schedstats record -q -o /full/runaway.data --tasks none --keep 1h -I 5 2>runaway.err &
until [ "$(schedstats report --json /full/runaway.data | grep -om 1 '"samples": *[0-9]*' | tr -dc 0-9)" -gt 800 ]; do
	sleep 1
done 2>/dev/null
echo "before-runaway $(stat -c %s /full/runaway.data)"
for _ in $(seq 100); do
	cat /dev/zero >>/full/filler 2>/dev/null
	sleep 0.02
done
echo "after-runaway $(stat -c %s /full/runaway.data)"
kill -9 $!
