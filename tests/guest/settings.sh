#!/bin/sh
# The scheduler's features, and then lockdown. Each line of output is "key value" for test_hosts.py.
features=/sys/kernel/debug/sched/features
[ -e $features ] || features=/sys/kernel/debug/sched_features

schedstats record -q -o on.data -- load bursty 0.3 2 5000 5000
echo NO_WA_IDLE >$features
schedstats record -q -o off.data -- load bursty 0.3 2 5000 5000
echo WA_IDLE >$features
schedstats bench -q -o bench.data -r 1 --warmup 0 --set WA_IDLE=on,off --set migration_cost_ns=7,8 -- \
	sh -c "grep -ow '[NO_]*WA_IDLE' $features >>/out/seen"
echo "after $? $(grep -ow '[NO_]*WA_IDLE' $features)"
if [ ! -e /sys/kernel/debug/sched ]; then
	schedstats record -q --trace -o /tmp/x true 2>old-trace.err
	schedstats bench -q -o /tmp/x -r 1 --warmup 0 --set domains/cpu0/domain0/imbalance_pct=120,130 -- \
		sh -c 'cat /proc/sys/kernel/sched_domain/cpu0/domain0/imbalance_pct >>/out/imbalance'
fi

mount -t securityfs securityfs /sys/kernel/security
echo integrity >/sys/kernel/security/lockdown
schedstats bench -o /tmp/x --set WA_IDLE=on,off -- true 2>feature.err
[ -e /sys/kernel/debug/sched ] && schedstats bench -o /tmp/x --set migration_cost_ns=7,8 -- true 2>tunable.err
echo confidentiality >/sys/kernel/security/lockdown
schedstats record -q --trace -o /tmp/x true 2>trace.err
umount /sys/kernel/security
schedstats record -q --trace -o /tmp/x true 2>unmounted.err
schedstats record -q -o locked.data -d 0.3
