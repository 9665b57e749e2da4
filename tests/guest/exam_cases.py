"""The exam's cases. They are model-labelled, without sight of the rules that they test.

The exam is fair only while nobody who writes those rules reads this file. Change a case if its label is wrong, and
never to change a score.
"""
from dataclasses import dataclass

GUESTS = ("v15", "v16", "v17")


@dataclass(frozen=True)
class Task:
    """The processes of one name in one cgroup, which they have to themselves unless it is the root."""
    name: str
    cgroup: str = "/"


@dataclass(frozen=True)
class Quota:
    cgroup: str


@dataclass(frozen=True)
class Case:
    name: str
    setup: str  # for sh, with the helpers of exam.sh; with -p, the workload starts last
    workload: str  # the end of record's command line
    victim: Task = None
    holder: object = None  # a Task, a Quota, "own" or "budget"; None if the case is healthy
    innocents: tuple = ()
    guest: str = None  # if only one will do


# The names under which exam_load runs. None may be an applet of busybox, which its sh prefers.
NAMES = """api audio backup batch cc1 control cron db encoder indexer java miner poller render
    sensor shipper vm worker""".split()
MACHINE, PID, SVC = "-d 3", "-p $! -d 3", "--cgroup /svc -d 3"
API, API_IN_SVC = Task("api"), Task("api", "/svc")
# Without admission control, a deadline task may be pinned.
PIN_DEADLINE = "setting /proc/sys/kernel/sched_rt_runtime_us -1"

PLANTED = [
    # Several causes at once.
    Case("rt-and-two-neighbours", """
         start / poller 0 cpu=1,fifo=40,every=100,for=55
         start / indexer 0 cpu=1,nice=5
         start / shipper 0 cpu=1,nice=10
         start / api 0 cpu=1""", PID, API, Task("poller")),
    Case("neighbour-and-a-little-rt", """
         start / batch 0 cpu=1,n=3
         start / sensor 0 cpu=1,fifo=60,every=100,for=6
         start / miner 0 cpu=2""", "-- api 3 cpu=1", API, Task("batch"), (Task("miner"),)),
    Case("quota-and-neighbour-and-own", """
         group /svc cpu.max='20000 100000'
         start / indexer 0 cpu=1,nice=7
         start /svc api 0 cpu=1,n=2""", SVC, API_IN_SVC, Quota("/svc")),
    Case("neighbour-under-unreached-quota", """
         group /svc cpu.max='70000 100000'
         group /jobs cpu.weight=400
         start /jobs batch 0 cpu=1
         start /svc api 0 cpu=1""", SVC, API_IN_SVC, Task("batch", "/jobs"), (Quota("/svc"),)),
    Case("neighbour-while-another-is-throttled", """
         group /svc; group /jobs; group /capped cpu.max='20000 100000'
         start /capped miner 0 cpu=2,n=3
         start /jobs batch 0 cpu=1
         start /svc api 0 cpu=1""", SVC, API_IN_SVC, Task("batch", "/jobs"), (Task("miner", "/capped"),)),
    Case("many-light-threads-and-one-heavy", """
         start / java 0 cpu=1,every=1000 name=gc,cpu=1,n=8,nice=3
         start / encoder 0 cpu=1
         start / api 0 cpu=1""", PID, API, Task("java")),
    Case("neighbour-and-quota-and-rt", """
         group /svc cpu.max='80000 500000'; group /jobs cpu.weight=400
         start / sensor 0 cpu=1,fifo=60,every=100,for=5
         start /jobs batch 0 cpu=1
         start /svc api 0 cpu=1""", SVC, API_IN_SVC, Task("batch", "/jobs")),
    Case("rt-and-own-and-neighbour", """
         start / poller 0 cpu=1,rr=30,every=150,for=80
         start / shipper 0 cpu=1""", "-- api 3 cpu=1,n=2", API, Task("poller")),
    Case("own-and-rt-and-neighbour", """
         start / sensor 0 cpu=1,fifo=30,every=100,for=10
         start / batch 0 cpu=1
         start / api 0 cpu=1,n=6""", PID, API, "own"),
    Case("deep-queue", """
         start / encoder 0 cpu=1,nice=-8
         start / batch 0 cpu=1,n=24
         start / api 0 cpu=1,n=2""", PID, API, Task("batch")),
    Case("a-holder-on-each-cpu", """
         start / batch 0 cpu=1,n=3,every=600,for=450
         start / indexer 0 cpu=2,nice=6
         start / api 0 cpu=1 cpu=2""", PID, API, Task("batch")),
    Case("chased-between-cpus", """
         start / poller 0 cpu=1,fifo=30,every=400,for=270 cpu=2,fifo=30,every=400,at=200,for=270
         start / shipper 0 cpu=1,nice=10 cpu=2,nice=10
         start / api 0 cpu=1-2""", PID, API, Task("poller")),

    # Heavy tasks that are innocent.
    Case("rt-only-while-asleep", """
         start / sensor 0 cpu=1,fifo=40,every=500,at=230,for=230
         start / backup 0 cpu=1,n=2,every=500,for=170
         start / api 0 cpu=1,every=500,for=170""", PID, API, Task("backup"), (Task("sensor"),)),
    Case("rt-hog-of-lower-priority", """
         start / render 0 cpu=1,fifo=10,every=300,at=110,for=160
         start / poller 0 cpu=1,fifo=80,every=300,for=70
         start / control 0 cpu=1,fifo=50,every=100,at=10,run=3""", PID,
         Task("control"), Task("poller"), (Task("render"),)),
    Case("idle-hog-beside-rt", """
         start / miner 0 cpu=1,idle=1
         start / poller 0 cpu=1,fifo=20,every=400,for=120
         start / api 0 cpu=1,every=50,at=10,run=3""", PID, API, Task("poller"), (Task("miner"),)),
    Case("hog-only-while-throttled", """
         group /svc cpu.max='30000 100000'; group /spare cpu.idle=1
         start /spare miner 0 cpu=1
         start /svc api 0 cpu=1""", SVC, API_IN_SVC, Quota("/svc"), (Task("miner", "/spare"),)),
    Case("hog-only-while-asleep", """
         start / encoder 0 cpu=1,every=500,at=210,for=250
         start / backup 0 cpu=1,every=500,for=150,nice=-5""",
         "-- api 3 cpu=1,every=500,for=150", API, Task("backup"), (Task("encoder"),)),
    Case("namesake-on-another-cpu", """
         group /svc; group /red cpuset.cpus=2; group /blue cpuset.cpus=1
         start /red worker 0 cpu=2
         start /blue worker 0 cpu=1
         start /svc api 0 cpu=1""", SVC, API_IN_SVC,
         Task("worker", "/blue"), (Task("worker", "/red"),)),
    Case("namesake-at-another-time", """
         group /svc; group /red cpu.weight=300; group /blue cpu.weight=300
         start /blue worker 0 cpu=1,every=600,at=260,for=290
         start /red worker 0 cpu=1,every=600,for=200
         start /svc api 0 cpu=1,every=600,for=200""", PID, API_IN_SVC,
         Task("worker", "/red"), (Task("worker", "/blue"),)),

    # Stalls and bursts.
    Case("rare-stall", """
         start / cron 0 cpu=1,fifo=10,every=1200,for=180
         start / render 0 cpu=1,every=1200,at=400,for=500,idle=1
         start / audio 0 cpu=1,every=40,at=10,run=1""", PID, Task("audio"), Task("cron"), (Task("render"),)),
    Case("slight-stall", """
         start / sensor 0 cpu=1,fifo=10,every=900,for=25
         start / api 0 cpu=1""", PID, API, Task("sensor")),
    Case("one-short-stall", """
         start / miner 0 cpu=2
         start / cron 0 cpu=1,fifo=10,every=3000,for=70
         start / audio 0 cpu=1,every=25,at=5,run=1""", PID, Task("audio"), Task("cron"), (Task("miner"),)),
    Case("short-stalls-between-a-hogs-turns", """
         start / encoder 0 cpu=1,every=250,at=100,for=120
         start / cron 0 cpu=1,fifo=10,every=1500,at=5,for=45
         start / api 0 cpu=1,every=250,for=65""", PID, API, Task("cron"), (Task("encoder"),)),
    Case("rare-stall-by-weight", """
         start / render 0 cpu=3
         start / cron 0 cpu=1,nice=-20,every=1400,for=60""", "-- api 3 cpu=1", API, Task("cron"), (Task("render"),)),
    Case("rare-stall-by-quota", """
         group /svc cpu.max='50000 200000'
         start / miner 0 cpu=2
         start /svc api 0 cpu=1,every=1500,run=115""", SVC, API_IN_SVC, Quota("/svc"), (Task("miner"),)),
    Case("bursts-of-two", """
         start / backup 0 cpu=1,n=3,every=1000,for=350
         start / shipper 0 cpu=1,every=250,at=150,for=25""", "-- api 3 cpu=1", API, Task("backup")),

    # Holders that come and go.
    Case("short-lived-compilers", """
         group /ci cpuset.cpus=1 cpu.weight=200
         start /ci sh -c 'while :; do cc1 0.2 cpu=1; done'
         start / shipper 0 cpu=1,nice=8
         start / api 0 cpu=1""", PID, API, Task("cc1", "/ci")),
    Case("short-lived-through-chrt", """
         group /timers
         start /timers sh -c 'while :; do chrt -f 30 taskset 2 backup 0.25 n=1; sleep 0.35; done'
         start / miner 0 cpu=3""", "-- api 3 cpu=1", API, Task("backup", "/timers"), (Task("miner"),)),
    Case("one-holder-after-another", """
         start / backup 0 cpu=1,every=3000,for=1800
         start / indexer 0 cpu=1,nice=-3,every=3000,at=1900,for=600
         start / api 0 cpu=1""", PID, API, Task("backup")),
    Case("kernel-thread", """
         start / vm 0 cpu=0,merge=16,every=1000
         taskset -p 2 "$(pidof ksmd)" >/dev/null
         setting /sys/kernel/mm/ksm/pages_to_scan 4000
         setting /sys/kernel/mm/ksm/sleep_millisecs 1
         setting /sys/kernel/mm/ksm/run 1
         start / api 0 cpu=1,nice=5""", PID, API, Task("ksmd")),

    # Quotas.
    Case("quota-of-the-parent", """
         group /pod cpu.max='25000 100000'; group /pod/app cpu.max='80000 100000'
         start / miner 0 cpu=2""", "-- sh -c 'echo 0 >/sys/fs/cgroup/pod/app/cgroup.procs; exec api 3 cpu=1'",
         Task("api", "/pod/app"), Quota("/pod"), (Quota("/pod/app"), Task("miner"))),
    Case("quota-spent-by-a-sibling", """
         group /pod cpu.max='40000 200000'; group /pod/app; group /pod/sidecar
         start /pod/sidecar shipper 0 cpu=2
         start /pod/app api 0 cpu=1,every=50,run=8""", "--cgroup /pod/app -d 3",
         Task("api", "/pod/app"), Quota("/pod")),
    Case("quota-only-in-bursts", """
         group /svc cpu.max='40000 100000'
         start /svc api 0 cpu=1,every=1000,run=200""", PID, API_IN_SVC, Quota("/svc")),

    # Real-time and deadline tasks.
    Case("rt-behind-rt", """
         start / miner 0 cpu=1
         start / poller 0 cpu=1,rr=80,every=200,for=60
         start / control 0 cpu=1,fifo=50,every=50,at=10,run=4""", PID,
         Task("control"), Task("poller"), (Task("miner"),)),
    Case("rt-behind-deadline", PIN_DEADLINE + """
         start / encoder 0 cpu=1,budget=35,per=100
         start / sensor 0 cpu=2,fifo=99,every=100,for=50""", "-- audio 3 cpu=1,fifo=90,every=30,run=3",
         Task("audio"), Task("encoder"), (Task("sensor"),)),
    Case("deadline-budget", PIN_DEADLINE + """
         start / miner 0 cpu=1
         start / control 0 cpu=1,budget=15,per=100,every=300,run=40""", PID,
         Task("control"), "budget", (Task("miner"),)),
    # Later kernels have the fair server in place of real-time throttling.
    Case("rt-throttling", """
         setting /proc/sys/kernel/sched_rt_runtime_us 600000
         start / miner 0 cpu=1
         start / poller 0 cpu=1,fifo=50""", PID,
         Task("poller"), "budget", (Task("miner"),), guest="v15"),

    # The workload itself.
    Case("own-threads", """
         group /svc cpuset.cpus=1
         start / shipper 0 cpu=1,nice=10
         start /svc api 0 cpu=1,n=5""", SVC, API_IN_SVC, "own"),
    Case("own-processes", "start / miner 0 cpu=2", "-- sh -c 'for i in 1 2 3; do cc1 3 cpu=1 & done; wait'",
         Task("cc1"), "own", (Task("miner"),)),

    # No workload.
    Case("machine-rt-through-a-shell", """
         group /plant
         start /plant sh -c 'chrt -r 10 poller 0 cpu=1,every=200,for=140; :'
         start / miner 0 cpu=3
         start / db 0 cpu=1""", MACHINE, Task("db"), Task("poller", "/plant"), (Task("miner"),)),
    Case("machine-quota", """
         group /svc cpu.max='25000 100000'; group /jobs cpu.max='200000 100000'
         start /jobs miner 0 cpu=2
         start /svc api 0 cpu=1""", MACHINE, API_IN_SVC, Quota("/svc"), (Task("miner", "/jobs"),)),
    Case("machine-weights", """
         group /svc cpu.weight=20; group /jobs cpu.weight=400
         start /jobs batch 0 cpu=1
         start /svc api 0 cpu=1""", MACHINE, API_IN_SVC, Task("batch", "/jobs")),
]

HEALTHY = [
    Case("nothing-runs", "", MACHINE),
    Case("command-sleeps-beside-a-hog", "start / miner 0 cpu=2", "-- sleep 3"),
    Case("one-spinner", "", "-- encoder 3 cpu=1-3"),
    Case("two-threads-with-room", "start / render 0 cpu=1-3,n=2", MACHINE),
    Case("a-cpu-each", "start / miner 0 cpu=2; start / api 0 cpu=1", PID),
    Case("light-service", "group /svc; start /svc api 0 cpu=1-3,every=50,run=5", SVC),
    Case("roomy-quota", """
         group /svc cpu.max='80000 100000'
         start /svc api 0 cpu=1,every=100,run=20""", SVC),
    Case("throttled-long-ago", """
         group /svc cpu.max='10000 100000'
         start /svc api 0 cpu=1
         sleep 0.6
         group /svc cpu.max='200000 100000'""", SVC),
    Case("taking-turns", """
         start / backup 0 cpu=1,every=400,at=200,for=140
         start / api 0 cpu=1,every=400,for=140""", PID),
    Case("taking-turns-in-cgroups", """
         group /red; group /blue cpu.weight=10
         start /red worker 0 cpu=1,every=500,for=180
         start /blue worker 0 cpu=1,every=500,at=250,for=180""", MACHINE),
    Case("idle-hog-fills-the-gaps", """
         start / miner 0 cpu=1,idle=1
         start / api 0 cpu=1,every=200,run=4""", PID),
    Case("rt-above-a-batch-job", """
         start / batch 0 cpu=1,nice=19
         start / audio 0 cpu=1,fifo=70,every=100,run=1""", PID),
    Case("rt-on-its-own-cpu", "start / poller 0 cpu=2,fifo=50,every=100,for=30", "-- api 3 cpu=1"),
    Case("deadline-within-budget", "start / control 0 cpu=0-3,budget=60,per=100,every=200,run=10", PID),
    Case("one-command-after-another", "", "-- sh -c 'for i in 1 2 3 4 5 6 7 8; do cc1 0.35 cpu=1-3; done'"),
    Case("pool-of-sleepers", "start / java 0 cpu=1-3,n=40,every=2000,step=50,run=8", PID),
    Case("brief-housekeeping", """
         start / cron 0 cpu=1,every=1000,run=1
         start / encoder 0 cpu=1""", PID),
    Case("full-cpuset", """
         group /svc cpuset.cpus=2-3
         start /svc db 0 cpu=2 cpu=3""", SVC),
    Case("three-taking-turns", """
         start / backup 0 cpu=1,every=600,at=200,for=150
         start / indexer 0 cpu=1,every=600,at=400,for=150,nice=-10""", "-- api 3 cpu=1,every=600,for=150"),
    Case("rt-taking-turns", """
         start / poller 0 cpu=1,fifo=80,every=100,at=50,for=20
         start / control 0 cpu=1,fifo=20,every=100,for=20""", PID),
    Case("own-threads-taking-turns", "start / java 0 cpu=1,n=3,every=600,step=200,for=150", PID),
    Case("a-hog-on-every-cpu", "start / miner 0 cpu=1; start / render 0 cpu=2; start / encoder 0 cpu=3", MACHINE),
    Case("nested-roomy-quotas", """
         group /pod cpu.max='300000 100000'; group /pod/app cpu.max='150000 100000'
         start /pod/app api 0 cpu=1""", "--cgroup /pod/app -d 3"),
    Case("low-weight-with-no-rival", """
         group /svc cpu.weight=1; group /jobs cpu.weight=10000
         start /jobs batch 0 cpu=1,every=1500,run=1
         start /svc api 0 cpu=1,nice=19""", SVC),
    Case("separate-cpusets", """
         group /svc cpuset.cpus=1; group /jobs cpuset.cpus=2-3 cpu.weight=2000
         start /jobs batch 0 cpu=2
         start /svc api 0 cpu=1,every=100,run=40""", SVC),
    Case("crowded-long-ago", """
         start / api 0 cpu=1
         batch 0.7 cpu=1,n=4""", PID),
    Case("rt-asleep-on-the-same-cpu", """
         start / sensor 0 cpu=1,fifo=99,every=100000
         start / db 0 cpu=1""", MACHINE),
]


def cases_of(guest):
    """Loading BPF takes seconds under emulation, so a planted case gets one guest, and a healthy one two."""
    turn = GUESTS.index(guest)
    planted = [case for i, case in enumerate(PLANTED) if (case.guest or GUESTS[i % len(GUESTS)]) == guest]
    return planted + [case for i, case in enumerate(HEALTHY) if i % len(GUESTS) != turn]
