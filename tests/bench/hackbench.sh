#!/bin/sh
# The benchmarks' own times under each tool. The tools take turns, and each line is "load-tool seconds".
measure() {
	name=$1
	shift
	# shellcheck disable=SC2086 # a word for each argument
	"$@" "$(command -v perf)" bench sched $arguments | awk -v name="$load-$name" '/Total time/ { print name, $3 }'
}

round() {
	load=$1 arguments=$2
	measure alone env
	measure trace schedstats record -q --trace --
	measure decisions schedstats record -q --decisions --
	measure perf perf sched record -q -o perf.data --
}

cd /tmp || exit
for _ in $(seq 11); do
	round hackbench 'messaging -p -g 2 -l 200'
	round pipe 'pipe -l 10000'
done
