#!/bin/sh
# Records waits beside perf, for test_causes.py and test_native.py.
# Each program has a name of its own, by which it is found.
#   causes.sh [host]    on a host, only the cases that change none of its settings
set -u
chrt=$(PATH=/usr/local/bin:/usr/bin which chrt) # busybox has no SCHED_IDLE
names=${TMPDIR:-/tmp}/names
cgroups=/sys/fs/cgroup

# start CPUS NAME KIND SECONDS TASKS [A [B]], under the command in $with and in the cgroup $group.
start() {
	cpus=$1 name=$2
	shift 2
	[ -e "$names/$name" ] || ln -s "$(command -v load)" "$names/$name"
	(
		[ -z "${group:-}" ] || echo 0 >"$cgroups/$group/cgroup.procs"
		# shellcheck disable=SC2086 # it has several words
		exec taskset -c "$cpus" ${with:-} "$names/$name" "$@"
	) &
	with='' group=''
}

# Waits until the program that was started last has its threads.
await_threads() {
	while [ "$(find /proc/$!/task -mindepth 1 -maxdepth 1 | wc -l)" = 1 ]; do sleep 0.02; done
}

# starve NAME A B KIND TASKS: it waits through thousands of short turns of those real-time tasks, and
# through another's that take A microseconds and are B apart.
starve() {
	start 1 "$1" spin 60 1
	victim=$!
	await_threads
	with="$chrt -f 20" start 1 urgent duty 60 1 "$2" "$3"
	urgent=$!
	await_threads
	with="$chrt -f 10" start 1 rally "$4" 0.6 "$5" 5
	wait $!
	kill "$urgent" "$victim"
	wait
}

compared() {
	start 1 sleeper duty 0.5 1 50 2000
	wait

	start 1 mixed spin 1 1
	start 1 hog spin 1 2
	with="$chrt -f 10" start 1 urgent duty 1 1 2000 8000
	wait

	start 1 forked spin 1 1
	start 1 brief fork 1 2 2000 100
	start 1 hog spin 1 1
	wait

	for _ in $(seq 16); do start 1 crowd yield 1.5 1 300; done
	start 1 herd yield 1.5 12 300
	start 1 queued yield 1.5 2 300
	wait

	# These turns are so short that the waits are sampled. 12 s of them give a share an error of 0.3 points.
	for _ in $(seq 16); do start 1 throng yield 2 1 10; done
	start 1 swarm yield 2 22 5
	start 1 jostled yield 2 6 10
	wait

	start 0 left spin 1.5 1
	start 1 right spin 1.5 1
	start 0,1 shoved shove 1.5 1 20000
	wait

	starve starved 20000 100000 pipe 2
	starve pestered 300 700 pipe 2 # too many long turns for each to have a block of the log
	# Too many holders for a block, so chance picks some of them. Once is too little for that to even out.
	for _ in 1 2 3; do starve mobbed 100 900 yield 12; done
}

# Gives a cgroup a quota until its tasks end. Starting a program under one can leave a debt of many periods.
limit() {
	sleep 0.4
	echo 20000 >"$cgroups/$1/cpu.max"
	wait
	echo max >"$cgroups/$1/cpu.max"
}

planted() {
	group=quota start 1 held spin 1.8 1
	await_threads
	with="$chrt -i 0" start 1 meek spin 1.8 1
	limit quota

	group=parent/heavy start 1 spender spin 1.8 1
	group=parent/light start 1 sibling spin 1.8 1
	await_threads # with its low weight, it would be slow to start
	with="$chrt -i 0" start 1 meek spin 1.8 1
	echo 10 >$cgroups/parent/light/cpu.weight
	limit parent

	group=quota start 1 spender spin 1.5 1
	group=quota with="$chrt -f 10" start 1 exempt duty 1.5 1 100 3000
	with="$chrt -f 20" start 1 urgent duty 1.5 1 30000 30000
	limit quota

	start 1 hog spin 2.2 1
	with="$chrt -f 10" start 1 greedy spin 2.2 1
	wait

	start 0,1 overrun overrun 1 1 10000 100000
	start 0,1 periodic periodic 1 1 50000 100000
	wait

	start 1 bystander spin 60 1
	await_threads
	taskset -c 1 "$chrt" -f 10 /bin/awk 'BEGIN { while (i++ < 100000); }'
	kill $!
	wait

	group=before start 1 mover spin 1.2 2
	sleep 0.7
	echo $! >$cgroups/after/cgroup.procs
	wait
	grep usage_usec $cgroups/before/cpu.stat
}

case ${1:-guest} in
workload)
	start 1 member spin 0.3 1
	start 1 teammate spin 0.3 1
	wait
	# The other cases are no part of the workload, where every holder would be its own.
	echo >"$names/go"
	read -r _ <"$names/done"
	exit
	;;
guest)
	echo +cpu >$cgroups/cgroup.subtree_control
	mkdir $cgroups/quota $cgroups/parent $cgroups/before $cgroups/after
	echo +cpu >$cgroups/parent/cgroup.subtree_control
	mkdir $cgroups/parent/heavy $cgroups/parent/light
	# It waits for nearly all of every four seconds, from before the run until after it.
	load overrun 999 1 5000 4000000 &
	;;
esac
mkdir "$names"
mkfifo "$names/go" "$names/done"
(
	read -r _ <"$names/go"
	compared
	[ "${1:-}" = host ] || planted
	echo >"$names/done"
) &
trap 'kill $! 2>/dev/null' EXIT
# perf attaches first, so that at both ends of a wait it reads the clock just before we do.
taskset -c 0 perf record -q -a -k monotonic -m 16M --no-buildid --no-bpf-event --synth=no -o perf.data \
	-e sched:sched_switch,sched:sched_wakeup,sched:sched_wakeup_new,sched:sched_migrate_task -- \
	schedstats record --trace --without-schedstat -q -I 200 -o causes.data -- sh "$0" workload
