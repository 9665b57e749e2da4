#!/bin/sh
# Cgroups of version 2, hidepid and sudo. Each line of output is "key value" for test_hosts.py.
top=/sys/fs/cgroup
spin_in() { sh -c 'echo $$ >"$0/cgroup.procs" && exec load spin 999 1' "$1" & }

long=$(head -c 255 /dev/zero | tr '\0' '\351')
for name in "$long/$long/$long/$long/$long" x 'x (deleted)' ..x; do
	mkdir -p "$top/$name"
	spin_in "$top/$name"
	spinners="$spinners $!"
done
until [ "$(grep -lx spin /proc/[0-9]*/task/*/comm | wc -l)" = 4 ]; do sleep 0.1; done 2>/dev/null
schedstats record -q -o names.data -d 0.5
schedstats record -q --trace -o traced-names.data -d 0.5

mount -o remount,hidepid=2 /proc
su user -c 'schedstats record -q -o /tmp/hidden.data -d 0.3' 2>/dev/null
cp /tmp/hidden.data .
SUDO_UID=1000 SUDO_GID=1000 schedstats record -q -o root.data -d 0.3
echo "owner $(stat -c '%a %u:%g' root.data)"
mount -o remount,hidepid=0 /proc
# shellcheck disable=SC2086 # a list of PIDs
kill -9 $spinners
wait

# The recorder reads this one early in its first scan, which takes seconds.
mkdir $top/busy
spin_in $top/busy
seq 3000 | sed "s|^|$top/idle|" | xargs mkdir
schedstats record -q -o crowd.data -d 2
kill -9 $!
