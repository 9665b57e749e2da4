#!/bin/sh
# top and record on a real terminal, which tmux provides.
export LOCPATH=/in LC_ALL=C.utf8
switch=/proc/sys/kernel/sched_schedstats
await() { # a name for the screen, and text that it must come to show
	for _ in $(seq 100); do
		tmux capture-pane -p >"$1.screen"
		grep -q "$2" "$1.screen" && return
		sleep 0.2
	done
}
tmux -u new-session -d -x 100 -y 30 sh

tmux send-keys 'schedstats top -I 300 -e cs; echo "top ended $?"' Enter
await started cpu5
cat $switch >switches
echo 0 >/sys/devices/system/cpu/cpu5/online
await offline '5 offline'
echo 1 >/sys/devices/system/cpu/cpu5/online
await online 'SMT 4-5'
tmux send-keys q
await ended 'top ended [0-9]'
cat $switch >>switches

# A fair loop behind another on one CPU, of which w makes the first the workload.
cp /bin/busybox /tmp/sh
printf '#!/tmp/sh\nwhile :; do :; done\n' | tee /tmp/victim >/tmp/hog
chmod +x /tmp/victim /tmp/hog
taskset -c 2 /tmp/victim &
victim=$!
taskset -c 2 /tmp/hog &
hog=$!
tmux send-keys 'clear; schedstats top --trace -I 600; echo "top ended $?"' Enter
await traced Processes
tmux send-keys 2
await processes victim/
tmux send-keys / victim Enter Enter
await subject "─ hog/$hog"
tmux send-keys w q
await workload-chosen 'victim waited for a CPU'
tmux send-keys q
await traced-ended 'top ended [0-9]'
kill $victim $hog

tmux send-keys 'clear; schedstats record -o progress.data; echo "record ended $?"' Enter
await progress 'recording: 2 s'
tmux send-keys C-c
await interrupted 'record ended [0-9]'

cat >count <<'COUNT'
trap 'echo INT >>interrupts' INT
test -t 0 && test -t 1 && echo "on a terminal"
for _ in 1 2 3; do sleep 1; done
COUNT
tmux send-keys 'clear; schedstats record -q -o count.data sh count; echo "count ended $?"' Enter
await workload 'on a terminal'
tmux send-keys C-c
await counted 'count ended [0-9]'

tmux send-keys 'clear; schedstats record -q -r 3 -o /dev/null true; schedstats record -r 3 sleep 1' Enter
await bar 'run 2/3'
tmux kill-server
