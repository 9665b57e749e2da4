#!/bin/sh
# One guest plays three hosts in turn. Each keeps its first file and its last.
CG=/sys/fs/cgroup/system.slice
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir $CG
echo +cpu >$CG/cgroup.subtree_control
taskset -pc 0 $$ >/dev/null

# UNIT CPU LOAD...
start() {
	mkdir -p "$CG/$1"
	(echo 0 >"$CG/$1/cgroup.procs" && cpu=$2 && shift 2 && exec taskset -c "$cpu" load "$@") &
}

# HOST OPTIONS...
record() {
	host=$1
	shift
	schedstats record -q -I 500 -d 4 -o "$host.data" --prometheus "$host.prom" "$@" &
	until cp "$host.prom" "$host.first" 2>/dev/null; do sleep 0.2; done
	wait $!
	echo "$host" $?
	killall load
	wait
}

start web.service 1 spin 99 1
echo 20000 100000 >$CG/web.service/cpu.max
record capped

start api.service 1 spin 99 1
start api.service 1 spin 99 1
start backup.service 1 spin 99 1
echo 2000 >$CG/backup.service/cpu.weight
record crowded --trace

# Processes of one service, which wait only for each other.
start build.service 1 spin 99 1
start build.service 1 spin 99 1
record busy
