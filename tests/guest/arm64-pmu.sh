#!/bin/sh
# On arm64 with equal cores, where QEMU counts instructions and makes each take one cycle.
schedstats topology --json >topology.json
taskset -c 0 schedstats record -q -o ipc.data -I 0 -e '{cycles,instructions},cycles:u,cycles:k,cycles:u:k' -- \
	taskset -c 5 load spin 0.05 1
