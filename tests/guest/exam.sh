# shellcheck shell=sh
# Helpers for the script that exam.py writes. They change cgroups and sysctls: guests only.
CG=/sys/fs/cgroup FTRACE=/sys/kernel/tracing
pids='' groups='' undo=''

# NAME...: the names that exam_load goes by.
begin() {
	for name; do ln -s exam_load "/usr/local/bin/$name"; done
	# The recorder stays on CPU 0, so that it is not part of what was planted on the others.
	taskset -p 1 $$ >/dev/null
	echo mono >$FTRACE/trace_clock
	echo 0 >$FTRACE/options/irq-info
	echo 4096 >$FTRACE/buffer_size_kb
	for event in switch wakeup wakeup_new migrate_task; do
		echo 1 >"$FTRACE/events/sched/sched_$event/enable"
	done
}

# Starts a case. The kernel's own trace of it is what its label is checked against.
watch_case() {
	: >$FTRACE/trace
	echo 1 >$FTRACE/tracing_on
}

# PATH [FILE=VALUE]...: makes a cgroup, and those above it.
group() {
	dir=$CG
	for part in $(echo "$1" | tr / ' '); do
		echo '+cpu +cpuset' >"$dir/cgroup.subtree_control"
		dir=$dir/$part
		[ -d "$dir" ] || { mkdir "$dir" && groups="$dir $groups"; }
	done
	shift
	for pair; do echo "${pair#*=}" >"$dir/${pair%%=*}"; done
}

# FILE VALUE: until the case ends.
setting() {
	undo="echo $(cat "$1") >$1; $undo"
	echo "$2" >"$1"
}

# CGROUP COMMAND...: in the background; $! is its PID.
start() {
	(echo 0 >"$CG$1/cgroup.procs" && shift && exec "$@") &
	pids="$pids $!"
}

# LABEL: notes in the trace for how long each cgroup has been throttled.
mark() {
	said="mark $1"
	for dir in $groups; do
		while read -r key value; do
			[ "$key" != throttled_usec ] || said="$said ${dir#"$CG"}=$value"
		done <"$dir/cpu.stat"
	done
	echo "$said" >$FTRACE/trace_marker
}

# CASE MODE ARGS...: only a recording that succeeded is kept.
record() {
	file=$1.$2.data mode=$2
	shift 2
	mark "$mode-before"
	if schedstats record -q -o /tmp/recording "$@"; then
		mv /tmp/recording "$file"
	else
		echo "$file: record failed"
		rm -f /tmp/recording
	fi
	mark "$mode-after"
}

# CASE: whatever it prints is a fault of the exam: a task that ended early, or one left behind.
finish() {
	echo 0 >$FTRACE/tracing_on
	for pid in $pids; do kill "$pid"; done
	wait
	for dir in $groups; do
		echo 1 >"$dir/cgroup.kill"
		while grep -q 'populated 1' "$dir/cgroup.events"; do sleep 0.05; done
		rmdir "$dir"
	done
	echo '-cpu -cpuset' >$CG/cgroup.subtree_control
	eval "$undo"
	pids='' groups='' undo=''
	cat $FTRACE/trace >"$1.ftrace"
	if grep -qs exam_load /proc/[0-9]*/maps; then
		echo 'a task was left behind'
	fi
}
