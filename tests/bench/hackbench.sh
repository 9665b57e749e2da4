#!/bin/sh
# The benchmarks' own times under each tool. The tools take turns, and each line is "load-tool-round seconds".
cat >/tmp/loads <<'LOADS'
for _ in 1 2 3 4 5; do
	echo "hackbench $("$1" bench sched messaging -p -g 2 -l 100 | awk '/Total time/ { print $3 }')"
	echo "pipe $("$1" bench sched pipe -l 5000 | awk '/Total time/ { print $3 }')"
done
LOADS

measure() {
	tool=$1
	shift
	"$@" sh /tmp/loads "$(command -v perf)" | sed "s/ /-$tool-$round /"
}

cd /tmp || exit
for round in $(seq 11); do
	measure alone env
	measure trace schedstats record -q --trace --
	measure decisions schedstats record -q --decisions --
	measure perf perf sched record -q -o perf.data --
done
