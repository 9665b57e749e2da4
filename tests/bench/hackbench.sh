#!/bin/sh
# hackbench's own time under each tool. They take turns, and each line is "tool seconds".
hackbench() {
	name=$1
	shift
	"$@" perf bench sched messaging -g 2 -l 200 2>/dev/null | awk -v name="$name" '/Total time/ { print name, $3 }'
}

cd /tmp || exit
for _ in $(seq 15); do
	hackbench alone env
	hackbench trace schedstats record -q --trace --
	hackbench decisions schedstats record -q --decisions --
	hackbench perf perf sched record -q --
done
