#!/bin/sh
# Real counters, with perf counting the same thing around them.
perf stat -a -x, -o perf.csv -e context-switches -- \
	schedstats record -q -o counts.data -I 0 -e 'context-switches,{sched:sched_switch,cs},msr/tsc/,cycles' -- \
	load pingpong 2 2 0 1 2>counts.err
# shellcheck disable=SC3045 # busybox has -S
(ulimit -Sn 20 && schedstats record -q -o limit.data -e cs,faults,migrations,msr/tsc/ -- sh -c 'ulimit -n' >limit)
schedstats record -e sched:sched_swtich -- touch ran 2>typo.err
echo $? >typo.status
schedstats list events sched_switch >listed
echo 1 >/proc/sys/kernel/sched_schedstats
schedstats export --format prometheus -o node.prom
