#!/bin/sh
# A hybrid host, whose CPU controller is of version 1. test_hosts.py judges what it leaves in /out.
top=/sys/fs/cgroup
umount $top
mount -t tmpfs tmpfs $top
mkdir $top/cpu,cpuacct $top/unified
mount -t cgroup -o cpu,cpuacct cgroup $top/cpu,cpuacct
mount -t cgroup2 cgroup2 $top/unified
spin_in() {
	mkdir -p "$1"
	sh -c 'echo $$ >"$0/cgroup.procs" && exec load spin 999 1' "$1" &
	until grep -qsx spin /proc/$!/task/*/comm; do sleep 0.1; done
}

spin_in $top/cpu,cpuacct/old
until [ "$(cat $top/cpu,cpuacct/old/cpuacct.usage)" -gt 3000000000 ]; do sleep 0.2; done
before=$(cat $top/cpu,cpuacct/old/cpuacct.usage)
schedstats record -q -o renamed.data -I 200 -- \
	sh -c "sleep 0.5; mv $top/cpu,cpuacct/old $top/cpu,cpuacct/new; sleep 0.5"
echo "used $(($(cat $top/cpu,cpuacct/new/cpuacct.usage) - before))"

spin_in $top/unified/system.slice/api.service
echo "api $!"
schedstats record -q -o unit.data --cgroup api -d 0.5
schedstats record -q -o traced-unit.data --cgroup api --trace -d 0.5
echo $! >$top/cpu,cpuacct/new/cgroup.procs
schedstats record -q -o both.data -d 2
