#!/bin/sh
# On arm64: CPUs 0-3 are little and 4-7 big. test_arm64.py judges what it leaves in /out.
schedstats topology --json >topology.json
schedstats list events >listed
events=cycles
for n in 1 2 3 4 5 6 7; do events="$events,armv8_pmuv3/cpu_cycles,name=c$n/"; done
schedstats record -q -o multiplexed.data -I 0 -e "$events" -- taskset -c 4 load spin 2 1
schedstats record -q -o lacking.data -e LLC-prefetches -- true 2>lacking.err

# They run throughout, however long they take to start.
taskset -c 0-3 load spin 60 2 &
until [ "$(find /proc/$!/task -mindepth 1 -maxdepth 1 | wc -l)" = 3 ]; do sleep 0.1; done
schedstats record -q -o little.data -p $! -d 3
kill $!
wait
schedstats record -q -o misfit.data -- load unpin 6 2 4 100000
