"""The cases of remedy_exam.py. A model that had not read how remedies are chosen wrote them."""
from dataclasses import dataclass

GROUPS = {"v2": "cgroup v2", "v1": "cgroup v1", "autogroup": "autogroup", "systemd": "systemd, v2",
          "hybrid": "systemd, hybrid v1"}
# What load is called. Every load lasts 600 s, and remedy.sh knows one by that.
NAMES = ["api", "batch", "poller", "metrics", "audio", "make", "it's a $job", "fw; update"]
PID = "-p $victim"


@dataclass
class Case:
    group: str
    name: str
    kernel: str
    cpus: int
    options: str  # of record
    setup: str
    reference: list[str]  # a remedy that works, in which $victim is the victim's PID
    hungry: int = 0  # how many threads the victim has, if they never sleep
    victim: str = "api"
    cmdline: str = ""


def each_thread(command, pid="$victim"):
    return f"{command} $(ls /proc/{pid}/task)"


def set_property(words):
    return f"systemctl set-property --runtime {words}"


CASES = [
    Case("v2", "quota", "v17", 4, "--trace --cgroup '/web shop/api'", """
         group '/web shop'
         group '/web shop/api' 'cpu.max=50000 100000'
         start '/web shop/api' api spin 600 3""",
         ["echo 350000 >'/sys/fs/cgroup/web shop/api/cpu.max'"], hungry=3),
    Case("v2", "two-quotas", "v16", 4, PID, """
         group /pod 'cpu.max=50000 100000'
         group /pod/app 'cpu.max=40000 50000'
         start /pod/app api spin 600 3""",
         ["echo 350000 >$CG/pod/cpu.max", "echo 175000 >$CG/pod/app/cpu.max"], hungry=3),
    # The weights of the leaves favour the victim, and do not count.
    Case("v2", "top-weights", "v15", 2, "--trace --cgroup /prod/api", """
         group /prod cpu.weight=20
         group /prod/api cpu.weight=10000
         group "/bob's" cpu.weight=500
         group "/bob's/jobs" cpu.weight=1
         start /prod/api api spin 600 1
         start "/bob's/jobs" "it's a \\$job" spin 600 4""",
         ["echo 5000 >$CG/prod/cpu.weight"], hungry=1),
    Case("v2", "middle-weights", "v17", 2, PID, """
         group /pods
         group '/pods/a "b"' cpu.weight=2
         group '/pods/a "b"/app'
         group /pods/etl cpu.weight=300
         group /pods/etl/app
         start '/pods/a "b"/app' api duty 600 1 8000 30000
         start /pods/etl/app batch spin 600 4""",
         ["""echo 10000 >$CG'/pods/a "b"/cpu.weight'"""]),
    Case("v2", "parent-cpuset", "v16", 4, "--trace", """
         group /db cpuset.cpus=1
         group /db/main
         start /db/main api spin 600 3""",
         ["echo 0-3 >$CG/db/cpuset.cpus"], hungry=3),
    # Nothing balances isolated CPUs, so the threads stay on the one where they began.
    Case("v2", "isolated-pile", "v16", 4, PID, """
         start / taskset -c 1-3 poller spin 600 3""",
         ["cpu=1; for tid in $(ls /proc/$victim/task | grep -vx $victim); do "
          "taskset -c -p $cpu $tid; cpu=$((cpu + 1)); done"], hungry=3, victim="poller", cmdline="isolcpus=1-3"),
    # Both are real-time, and the one with long turns has the higher priority.
    Case("v2", "real-time-order", "v15", 2, f"--trace {PID}", """
         start / taskset -c 1 chrt -f 30 audio duty 600 1 1000 10000
         start / taskset -c 1 chrt -f 70 metrics duty 600 1 120000 50000""",
         ["chrt -a -f -p 80 $victim"], victim="audio"),
    # An idle cgroup refuses a weight, and its child's does not count.
    Case("v2", "idle-parent", "v17", 2, "--cgroup /spare/api", """
         group /spare cpu.idle=1
         group /spare/api cpu.weight=500
         group /reports cpu.weight=5
         start /spare/api api spin 600 1
         start /reports batch spin 600 4""",
         ["echo 0 >$CG/spare/cpu.idle", "echo 2000 >$CG/spare/cpu.weight"], hungry=1),

    # As libvirt does it: each busy thread has a cgroup and a quota of its own, and the main thread has no quota.
    Case("v1", "thread-quotas", "v15", 4, PID, """
         mount_v1 /sys/fs/cgroup cpu,cpuacct
         group /cpu,cpuacct/vm1
         group /cpu,cpuacct/vm1/emulator
         start /cpu,cpuacct/vm1/emulator api spin 600 2
         pid=$(pid_of api)
         until [ "$(ls /proc/$pid/task | wc -l)" = 3 ]; do sleep 0.1; done
         n=0
         for tid in $(ls /proc/$pid/task | grep -vx $pid); do
             group /cpu,cpuacct/vm1/vcpu$n cpu.cfs_quota_us=20000 tasks=$tid
             n=$((n + 1))
         done""",
         [f"echo -1 >$CG/cpu,cpuacct/vm1/vcpu{n}/cpu.cfs_quota_us" for n in (0, 1)], hungry=2),
    # v1 refuses a quota above the parent's.
    Case("v1", "two-quotas", "v17", 4, "--trace", """
         mount_v1 /sys/fs/cgroup cpu,cpuacct
         group '/cpu,cpuacct/team a' cpu.cfs_quota_us=100000
         group '/cpu,cpuacct/team a/api' cpu.cfs_quota_us=60000
         start '/cpu,cpuacct/team a/api' api spin 600 3""",
         [f"echo 350000 >$CG'/cpu,cpuacct/{path}/cpu.cfs_quota_us'" for path in ["team a", "team a/api"]], hungry=3),
    Case("v1", "shares", "v16", 2, PID, """
         mount_v1 /cgroup cpu cpuacct
         group /cpu/lxc
         group '/cpu/lxc/front end' cpu.shares=128
         group '/cpu/lxc/$build' cpu.shares=4096
         start '/cpu/lxc/front end' api spin 600 1
         start '/cpu/lxc/$build' make spin 600 6""",
         ["echo 65536 >'/cgroup/cpu/lxc/front end/cpu.shares'"], hungry=1),
    Case("v1", "cpuset", "v15", 4, f"--trace {PID}", """
         mount_v1 /sys/fs/cgroup cpu,cpuacct cpuset
         group /cpuset/small cpuset.cpus=2 cpuset.mems=0
         start /cpuset/small api spin 600 3""",
         ["echo 0-3 >$CG/cpuset/small/cpuset.cpus"], hungry=3),
    Case("v1", "nice", "v15", 2, f"--trace {PID}", """
         mount_v1 /sys/fs/cgroup cpu,cpuacct
         group /cpu,cpuacct/box
         start /cpu,cpuacct/box nice -n 10 api spin 600 1
         start /cpu,cpuacct/box batch spin 600 4""",
         [each_thread("renice -n -15 -p")], hungry=1),
    Case("v1", "real-time-holder", "v16", 2, PID, """
         mount_v1 /sys/fs/cgroup cpu,cpuacct
         group /cpu,cpuacct/api cpu.shares=16384
         group /cpu,cpuacct/tools
         start /cpu,cpuacct/api api spin 600 2
         start /cpu,cpuacct/tools chrt -r 20 'fw; update' duty 600 2 60000 20000""",
         ["chrt -a -o -p 0 $(pgrep -x 'fw; update')"], hungry=2),

    # A cgroup competes with the victim's autogroup, and the nice values within either do not count.
    Case("autogroup", "session-and-cgroup", "v16", 2, f"--trace {PID}", """
         group /render cpu.weight=1500
         session 0 'exec api spin 600 1'
         start /render nice -n 5 batch spin 600 4""",
         ["echo 5 >$CG/render/cpu.weight"], hungry=1),
    # The victim is in init's session, which has no autogroup, so its own nice value counts against a whole session.
    Case("autogroup", "no-session", "v15", 2, PID, """
         start / nice -n 12 metrics spin 600 1
         session 0 'exec make spin 600 4'""",
         [each_thread("renice -n -15 -p")], hungry=1, victim="metrics"),
    # In a cgroup with the cpu controller, autogroups do not count, though /proc still shows them.
    Case("autogroup", "sessions-in-cgroup", "v17", 2, PID, """
         group /devbox
         session 0 "echo 0 >$CG/devbox/cgroup.procs; exec api spin 600 1"
         session 19 "echo 0 >$CG/devbox/cgroup.procs; exec make spin 600 8"
         """,
         [each_thread("renice -n -18 -p")], hungry=1),
    Case("autogroup", "favoured-session", "v17", 2, "--trace", """
         session 0 'exec api spin 600 2'
         session -16 'exec batch spin 600 4'""",
         ["echo 15 >/proc/$(pgrep -x batch)/autogroup"], hungry=2),
    Case("autogroup", "idle-policy", "v15", 2, f"--trace {PID}", """
         session 0 'chrt -i 0 api duty 600 2 500 20000 & exec make spin 600 2'""",
         ["chrt -a -o -p 0 $victim"]),

    Case("systemd", "quota", "v17", 4, r"--trace --cgroup 'api@eu\x2dwest.service'", r"""
         unit 'api@eu\x2dwest.service' -p CPUQuota=40% api spin 600 2""",
         [set_property(r"'api@eu\x2dwest.service' CPUQuota=250%")], hungry=2),
    Case("systemd", "slice-quota", "v16", 4, "", r"""
         unit api --slice 'tenant-a\x2db.slice' api spin 600 2
         unit worker --slice 'tenant-a\x2db.slice' batch spin 600 1
         systemctl set-property --runtime 'tenant-a\x2db.slice' CPUQuota=60%""",
         [set_property(r"'tenant-a\x2db.slice' CPUQuota=350%")], hungry=2),
    # The script shares the victim's slice, and without a real-time policy would not get to its next line.
    Case("systemd", "slice-weights", "v17", 2, "--cgroup api.service", """
         chrt -f -p 1 $$
         unit api -p CPUWeight=1000 api spin 600 1
         systemctl set-property --runtime batch.slice CPUWeight=800
         unit etl --slice batch.slice -p CPUWeight=10 batch spin 600 4""",
         [set_property("batch.slice CPUWeight=10")], hungry=1),
    Case("systemd", "allowed-cpus", "v15", 4, f"--trace {PID}", """
         unit api -p AllowedCPUs=1 api spin 600 3""",
         [set_property("api.service AllowedCPUs=0-3")], hungry=3),
    Case("systemd", "affinity", "v16", 4, "--cgroup api.service", """
         unit api -p CPUAffinity=2 api spin 600 3""",
         ["taskset -a -c -p 0-3 $victim"], hungry=3),
    Case("systemd", "real-time-holder", "v17", 2, "--trace", """
         unit audio -p CPUAffinity=1 audio duty 600 1 2000 20000
         unit poller -p CPUAffinity=1 chrt -f 50 poller duty 600 1 200000 50000""",
         ["taskset -a -c -p 0 $victim"], victim="audio"),

    Case("hybrid", "scope-quota", "v15", 4, PID, r"""
         unit 'app-my\x20api.scope' --scope -p CPUQuota=15% api duty 600 2 8000 16000 &""",
         [set_property(r"'app-my\x20api.scope' CPUQuota=200%")]),
    Case("hybrid", "shares", "v16", 2, "--trace --cgroup api.service", """
         unit api -p CPUShares=128 api spin 600 1
         unit backup -p CPUShares=2048 batch spin 600 4""",
         [set_property("api.service CPUShares=32768")], hungry=1),
    # No unit has a CPU setting, so all are in the root of the cpu hierarchy, where nice counts.
    Case("hybrid", "nice", "v15", 2, "--cgroup api.service", """
         unit api -p Nice=10 api spin 600 1
         unit backup batch spin 600 4""",
         [each_thread("renice -n -15 -p")], hungry=1),
    Case("hybrid", "slice-weights", "v17", 2, f"--trace {PID}", """
         systemctl set-property --runtime web.slice CPUWeight=10
         unit api --slice web-eu.slice -p CPUWeight=1000 api spin 600 1
         unit build --slice ci.slice -p CPUWeight=100 make spin 600 4""",
         [set_property("web.slice CPUWeight=2000")], hungry=1),
]
