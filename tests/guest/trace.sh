#!/bin/sh
# record --trace on a real kernel. Each line of output is "key value" for trace_truth.py.

# Emulation makes loading the programs slow, so these cases are the runs of one recording.
cat >/tmp/case <<'CASE'
cd /tmp
echo >>done
case $(wc -l <done) in
1) # They are pinned, since run_delay lacks the time that a migration takes.
   for cpu in 1 2 3 4; do taskset -c $cpu load yield 1 3 500 & done
   taskset -c 5 load spin 1 3
   wait ;;
2) load pipe 1 4 100 & load fork 1 3 100 1000 & load bursty 1 14 8000 4000; wait ;;
3) taskset -c 2 ./victim duty 60 1 1000 2000 &
   taskset -c 2 ./staller stall 9 1 300000 300000
   grep -h wait_max /proc/$!/task/*/sched | tail -n 1 >/out/wait_max
   kill $!
   wait ;;
4) taskset -c 0 load hop 60 1 0 1; taskset -c 3 load hop 60 1 3 4 ;;
5) sh -c 'echo $$ >/sys/fs/cgroup/quota/cgroup.procs; exec taskset -c 2 load spin 1 1' ;;
6) ./brief forks 60 1 300 ;;
7) load bursty 1 12 4000 4000 &
   for state in 0 1 0 1; do echo $state >/sys/devices/system/cpu/cpu3/online; done
   wait ;;
8) taskset -c 0-3 load naps 60 24 15000 150000 & taskset -c 0-3 load bursty 2.5 4 20000 20000; wait ;;
esac
CASE
for name in victim staller brief; do cp /usr/local/bin/load /tmp/$name; done
echo +cpu >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/quota
echo 20000 >/sys/fs/cgroup/quota/cpu.max
schedstats record --trace -q -o cases.data -I 200 -r 8 -- sh /tmp/case
grep throttled_usec /sys/fs/cgroup/quota/cpu.stat
