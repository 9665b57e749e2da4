#!/bin/sh
# The static program, in a guest that has no libraries. Two loops share CPU 1 throughout.
echo libraries "$(find / -xdev -name '*.so*' -o -xdev -name terminfo | wc -l)"
for name in victim hog; do
	mkdir /sys/fs/cgroup/$name
	printf '#!/bin/sh\nwhile :; do :; done\n' >/tmp/$name
	chmod +x /tmp/$name
	taskset -c 1 /tmp/$name &
	echo $! >/sys/fs/cgroup/$name/cgroup.procs
done
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
taskset -pc 0 $$ >/dev/null

schedstats record -q -o plain.data -d 1 -e cs 2>plain.err
schedstats report --json --by cpu plain.data >plain.json
schedstats record -q -o traced.data -d 1 --trace --cgroup /victim 2>traced.err
LIBPFM_FORCE_PMU=nhm schedstats list events --sysroot /in/server | grep UOPS_RETIRED >model-events
schedstats report --json /in/utf-16.txt >utf-16.json

TERM=linux schedstats browse plain.data </dev/tty1 >/dev/tty1 2>browse.err &
for _ in $(seq 100); do
	fold -w 80 /dev/vcs1 >screen
	grep -q DOMAIN screen && break
	sleep 0.2
done
kill $!

mkdir -p /box/proc /box/sys
cp "$(which schedstats)" /box
cp /bin/busybox /box/cat
contain own /box /cat /proc/self/status | grep CapEff | tr -s ':\t' ' '
for namespaces in own host; do
	contain $namespaces /box /schedstats record -q -o /$namespaces.data -d 1 --trace 2>$namespaces.err
	echo $namespaces $?
	cp /box/$namespaces.data . 2>/dev/null
done
exit 0
