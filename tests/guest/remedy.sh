# shellcheck shell=sh
# Helpers for the scripts that remedy_exam.py writes. Each has a guest to itself, so nothing is put back.
CG=/sys/fs/cgroup
# Busybox's sh prefers its own taskset, renice and sysctl to those in the PATH.
SH=/usr/local/bin/sh

# NAME...: the names that load goes by.
begin() {
	for name; do ln -s load "/usr/local/bin/$name"; done
	ln -s dash $SH
	$SH -c 'chrt -V; taskset -V; renice -V; sysctl -V' >/tmp/versions
	[ "$(grep -cE 'util-linux|procps' /tmp/versions)" = 4 ]
}

# FOLDER CONTROLLERS...: cgroup v1 in place of v2, with a hierarchy for each word.
mount_v1() {
	umount $CG
	CG=$1
	shift
	mkdir -p "$CG"
	mount -t tmpfs tmpfs "$CG"
	for controllers; do
		mkdir "$CG/$controllers"
		mount -t cgroup -o "$controllers" cgroup "$CG/$controllers"
	done
}

# PATH [FILE=VALUE]...: makes a cgroup in one that exists. In v1, PATH begins with the hierarchy.
group() {
	dir=$CG$1
	shift
	[ ! -e "$CG/cgroup.controllers" ] || echo '+cpu +cpuset' >"${dir%/*}/cgroup.subtree_control"
	mkdir "$dir"
	for pair; do echo "${pair#*=}" >"$dir/${pair%%=*}"; done
}

# PATH COMMAND...: in the background, in that cgroup.
start() {
	(echo 0 >"$CG$1/cgroup.procs" && shift && exec "$@") &
}

# NICE LINE: a line for sh, in a session of its own whose autogroup has that nice value.
session() {
	setsid $SH -c "echo $1 >/proc/self/autogroup; $2" &
}

# NAME ARGS...: for systemd-run.
unit() {
	systemd-run --quiet --unit "$@"
}

# NAME: prints the PID of the one process of that name, once it has its threads.
pid_of() {
	for _ in $(seq 100); do
		pid=$(pgrep -x "$1") && [ "$(find "/proc/$pid/task" -maxdepth 1 | wc -l)" -gt 2 ] && echo "$pid" && return
		sleep 0.1
	done
	return 1
}

# NAME: the victim's. From here on, the exam's own work does not wait behind the loads.
settle() {
	chrt -f -p 1 $$
	victim=$(pid_of "$1")
	export victim CG
	sleep 0.7
}

account() {
	cat /proc/uptime /proc/"$victim"/task/*/schedstat
}

# Prints the PIDs of the loads that have been neither killed nor stopped.
living() {
	pgrep -r R,S,D -f ' 600 [0-9]'
}

# NAME ARGS...: records, and keeps the kernel's account of the victim over about the same time.
record() {
	name=$1
	shift
	schedstats record -q -o "$name.data" "$@" &
	while [ ! -e "$name.data" ] && kill -0 $!; do sleep 0.1; done
	account >"$name.start"
	wait $!
	account >"$name.end"
	living >"$name.living"
}

# Reads a JSON array of lines for sh, and runs each.
apply() {
	tee commands.json | jq -r '.[] | @base64' >/tmp/commands
	: >statuses
	while read -r encoded; do
		status=0
		timeout 20 $SH -c "$(echo "$encoded" | base64 -d)" </dev/null >>commands.log 2>&1 || status=$?
		echo $status >>statuses
	done </tmp/commands
	# This undoes what was written to a unit's cgroup behind systemd's back.
	[ ! -d /run/systemd/system ] || systemctl daemon-reload
	sleep 0.5
}
