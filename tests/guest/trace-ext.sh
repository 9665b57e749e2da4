#!/bin/sh
# record --trace under the scheduler of minimal_ext.bpf.c. Each line of output is "key value".
for mode in whole partial; do
	bpftool struct_ops register /in/$mode.o >/dev/null 2>&1
	schedstats record --trace -q -o $mode.data -I 200 -- sh -c 'load ext 1 6 4000 2000 & load yield 1 6 500; wait'
	echo "$mode $(cat /sys/kernel/sched_ext/state) $(cat /sys/kernel/sched_ext/switch_all)"
	bpftool struct_ops unregister name minimal >/dev/null 2>&1
	while [ "$(cat /sys/kernel/sched_ext/state)" != disabled ]; do sleep 0.1; done
done
