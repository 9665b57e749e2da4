#!/bin/sh
# Moves tasks between cgroups under a trace, for test_cgroup_changes.py.
cgroups=/sys/fs/cgroup

# start NAME CPU COMMAND...
start() {
	name=$1 cpu=$2
	shift 2
	mkdir "$cgroups/old-$name" "$cgroups/new-$name"
	taskset -c "$cpu" "$@" &
	echo $! >"$cgroups/old-$name/cgroup.procs"
	echo $! >"/tmp/$name"
}

# move NAME AGE: prints the clock before and after.
move() {
	read -r pid <"/tmp/$1"
	read -r before _ </proc/uptime
	echo "$pid" >"$cgroups/$2-$1/cgroup.procs"
	read -r after _ </proc/uptime
	echo "$2-$1 $before $after"
}

case ${1:-} in
once)
	sleep 1.5
	for name in leader starved throttled running stopped visiting; do move $name new; done
	sleep 1.5
	for name in visiting running; do move $name old; done
	sleep 0.7
	kill -STOP "$(cat /tmp/stopped)"
	exit
	;;
often)
	taskset -c 3-4 load yield 999 6 300 &
	busy=$!
	load duty 999 1 100 999000000 &
	for _ in $(seq 20); do
		for group in old-running new-running; do echo $busy >$cgroups/$group/cgroup.procs; done
	done
	for _ in $(seq 35); do
		for group in old-stopped new-stopped; do echo $! >$cgroups/$group/cgroup.procs; done
	done
	kill $busy $!
	wait
	exit
	;;
esac

taskset -p -c 0 $$ >/dev/null
echo +cpu >$cgroups/cgroup.subtree_control
start leader 1 sh -c 'while :; do :; done'
start starved 1 load spin 999 1
start visiting 1 load spin 999 1
start throttled 2 load spin 999 1
start running 3 load spin 999 1
start stopped 4 load spin 999 1
for name in starved visiting throttled running stopped; do
	until grep -qs '^spin$' /proc/"$(cat /tmp/$name)"/task/*/comm; do sleep 0.1; done
done
echo '1000 1000000' >$cgroups/old-throttled/cpu.max
# Neither real-time throttling nor the fair server then gives these three the CPU.
taskset -c 1 chrt -f 50 load spin 999 1 &
until grep -qs '^spin$' /proc/$!/task/*/comm; do sleep 0.1; done
for name in leader starved visiting; do chrt -a -f -p 10 "$(cat /tmp/$name)"; done
schedstats record --trace -q -o once.data -I 60000 -- sh "$0" once
killall -9 load
kill -9 "$(cat /tmp/leader)"
schedstats record --trace -q -o often.data -I 10 -- sh "$0" often
