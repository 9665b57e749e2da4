#!/bin/sh
# Runs in a guest, and prints lines of "measure microseconds" for bench.py.
measure() {
	for _ in 1 2 3; do
		echo "record$1 $(timer run schedstats record -q -- true | cut -d' ' -f1)"
	done
	schedstats record -q &
	sleep 5.5
	for _ in 1 2 3; do
		before=$(cut -d' ' -f1 /proc/$!/schedstat)
		sleep 5
		echo "sample$1 $((($(cut -d' ' -f1 /proc/$!/schedstat) - before) / 5000))"
	done
	kill $! && wait $!
}

cd /sys/fs/cgroup || exit
echo '+cpu +cpuset' >cgroup.subtree_control
(cd /out && measure 0)

# Ten slices of 99 units, with one task that wakes now and then in each of two slices.
for slice in $(seq 10); do
	mkdir "$slice"
	echo +cpu >"$slice/cgroup.subtree_control"
	(cd "$slice" && seq 99 | xargs mkdir)
done
for slice in 1 2; do
	sh -c "echo \$\$ >$slice/1/cgroup.procs; while sleep 0.5; do :; done" >/dev/null &
done
(cd /out && measure 1000)
