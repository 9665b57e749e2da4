#!/bin/sh
# In a guest booted with relax_domain_level=1, and where the probes are hindered. For test_decisions.py.
sched=/sys/kernel/debug/sched
schedstats topology --json >topology.json
echo "verbose $(cat $sched/verbose)"
schedstats record --decisions -q -o relaxed.data -- load bursty 3 8 20000 10000
echo "loaded $(bpftool prog show | grep -cE ' name (on_|read_domains)')"

echo Y >$sched/verbose
for domain in "$sched"/domains/cpu0/domain*; do
	(cd "$domain" && cat min_interval max_interval busy_factor imbalance_pct cache_nice_tries flags | xargs)
done >debugfs

schedstats record --decisions --without-schedstat -q -o no-counters.data -- load duty 0.5 2 100 1000 2>/dev/null

# Throttling or the fair server would stop the hog for 50 ms a second, and the recorder might look just then.
echo -1 >/proc/sys/kernel/sched_rt_runtime_us
[ ! -e $sched/fair_server ] || echo 0 >$sched/fair_server/cpu2/runtime
taskset -c 2 chrt -f 50 load spin 99 1 &
sleep 0.5
schedstats record --decisions -q -o hog.data -d 0.5 2>/dev/null
kill -9 $!
