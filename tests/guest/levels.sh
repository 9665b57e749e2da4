#!/bin/sh
# bench --set on the domains, and with hotplug. Each line of output is "key value" for test_hosts.py.
sched=/sys/kernel/debug/sched
domains=$sched/domains
[ -e $sched ] || domains=/proc/sys/kernel/sched_domain
cat >/tmp/levels <<SCRIPT
for domain in $domains/cpu*/domain*; do echo \$(cat \$domain/name \$domain/imbalance_pct); done | sort | uniq -c | xargs
SCRIPT
bench() {
	schedstats bench -q -o "$1.data" -r 1 --warmup 0 --tasks none "$2" "$3" "$4" "$5" -- sh -c "$6" 2>"$1.err"
}

bench plain --set MC/imbalance_pct=150 --param n=1 'sh /tmp/levels >plain # {n}'
echo "verbose $(cat $sched/verbose 2>/dev/null || echo N)"
[ ! -e $sched/verbose ] || echo Y >$sched/verbose
echo "restored $(sh /tmp/levels)"

if [ -e $sched/verbose ]; then
	bench hidden --set MC/imbalance_pct=150 --param n=N "echo {n} >$sched/verbose"
	echo Y >$sched/verbose
	echo "hidden $(sh /tmp/levels)"
fi

# CPU 0 loses its SMT level, and the kernel resets every domain's tunables and the slice.
online=/sys/devices/system/cpu/cpu1/online
bench hotplug --set MC/imbalance_pct=150 --setup "echo 0 >$online" 'sh /tmp/levels >hotplug'
echo "hotplugged $(sh /tmp/levels)"
bench lost --set MC/imbalance_pct=150 --param n=1 "echo {n} >$online"
echo "lost $?"
if [ -e $sched/base_slice_ns ]; then
	bench slice --set base_slice_ns=5000000 --setup "echo 0 >$online; echo 1 >$online" "cat $sched/base_slice_ns >slice"
	bench server --set sched/fair_server/runtime=40000000 --param n=0 \
		"cat $sched/fair_server/*/runtime >server; echo {n} >$online"
	echo 1 >$online
	schedstats record -q -o /tmp/x -- true 2>online.err
	echo "server $(sort -u $sched/fair_server/*/runtime | xargs)"
fi
