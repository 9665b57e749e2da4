#!/bin/sh
# A poller has the isolated CPU 3 while a trace runs.
taskset -c 3 load spin 99 1 &
sleep 1
schedstats record -q --trace -d 2 -o isolated.data
kill $!
