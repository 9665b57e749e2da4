"""The samplers of tasks, cgroups and interrupts, on a tree of plain files and on this machine."""
import os
import re
import unittest

from support import Case, Machine, by, codes, unpack

STAT = "{tid} ({name}) {state} {parent} 0 0 0 0 0 0 0 0 0 0 0 0 0 20 0 1 0 {start} " + "0 " * 16 + "{cpu} 0 0 0\n"


class PlainTree(Case):
    def setUp(self):
        super().setUp()
        self.root = self.sysroot(Machine())
        self.top = "root"

    def process(self, pid, ran=0, name="p", state="S", parent=1, start=1, cpu=0, cgroup="/", waited=0):
        stat = STAT.format(tid=pid, name=name, state=state, parent=parent, start=start, cpu=cpu)
        status = f"Name:\t{name}\nState:\t{state}\nTgid:\t{pid}\nCpus_allowed_list:\t0-3\nvoluntary_ctxt_switches:\t1\nnonvoluntary_ctxt_switches:\t0\n"
        for folder in [f"proc/{pid}", f"proc/{pid}/task/{pid}"]:
            for file, text in {"stat": stat, "status": status, "schedstat": f"{ran} {waited} 1\n", "cgroup": f"0::{cgroup}\n"}.items():
                self.write(f"{self.top}/{folder}/{file}", text)

    def files(self, folder, **texts):
        for name, text in texts.items():
            self.write(f"{self.top}/{folder}/{name.replace('_', '.', 1)}", text)


class PlainFiles(PlainTree):
    """Each test changes the tree from within the recorded command."""

    def then(self):
        """What is written from now on appears during the run."""
        self.top = "later"

    def record(self, kind, key, *options):
        self.call("record", "-q", "-I", 0, "--sysroot", self.root, *options, "--", "cp", "-r", "later/.", "root")
        return self.json("report", "--by", kind)[key]

    def test_only_what_a_thread_did_in_the_run_counts(self):
        self.process(50, ran=7000, name="a) S (b")
        self.process(51, ran=9000)
        self.then()
        self.process(50, ran=7500, name="a) S (b", cpu=2)
        self.assertEqual([(row["name"], row["counters"]["rq_cpu_time"]) for row in self.record("process", "processes")], [("a) S (b", 500)])

    def test_a_waits_age_is_recorded_only_if_it_began_in_the_run(self):
        self.write("root/sys/kernel/debug/sched/debug", "Sched Debug Version: v0.11\nsched_clk  : 99000.000000\ncpu_clk  : 90000.000000\n")
        for pid, start in [(50, "90000.000000"), (51, "30000.000000"), (52, "0.000000")]:
            self.process(pid, state="R")
            self.write(f"root/proc/{pid}/task/{pid}/sched", f"p ({pid}, #threads: 1)\n---\nwait_start  :  {start}\nwait_max  :  7.000000\n")
        self.call("record", "-q", "-I", 0, "--sysroot", self.root, "-o", "out", "--", "sleep", "0.2")
        text = "".join(line["text"] for line in unpack(self.dir / "out") if line.get("source") == "tasks")
        ages = {tid: int(age) for tid, age in re.findall(r"(?m)^(\d+) .* R .* 0-3 \d+ \d+ \d+ (\d+)\t", text)}
        self.assertEqual(list(ages), ["50"])
        self.assertGreater(ages["50"], 0)

    def test_a_reused_pid_does_not_join_the_workload(self):
        self.process(50)
        self.process(60, parent=50)
        self.process(61, parent=50)
        self.then()
        self.process(60, ran=5, parent=1, start=2**40, name="stranger")
        self.process(61, ran=5, parent=1, name="orphan")
        self.assertEqual({row["name"]: row["workload"] for row in self.record("process", "processes", "-p", 50)}, {"stranger": False, "orphan": True})

    def test_cgroups_of_version_2(self):
        self.write("root/proc/self/mountinfo", "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n")
        self.files("sys/fs/cgroup", cgroup_controllers="cpuset cpu\n", cpu_stat="usage_usec 10\n")
        self.files("sys/fs/cgroup/api.service", cpu_stat="usage_usec 10\nnr_periods 1\nnr_throttled 1\nthrottled_usec 5\n", cpu_max="50000 100000\n",
                   cpu_weight="7\n", cpu_pressure="some avg10=0.00 total=3\nfull avg10=0.00 total=1\n", **{"cpuset_cpus.effective": "1-2\n"})
        self.process(50, cgroup="/api.service")
        self.process(51)
        self.then()
        self.files("sys/fs/cgroup/api.service", cpu_stat="usage_usec 90\nnr_periods 9\nnr_throttled 4\nthrottled_usec 25\n",
                   cpu_pressure="some avg10=0.00 total=43\nfull avg10=0.00 total=9\n")
        self.process(50, ran=5, cgroup="/api.service")
        self.process(51, ran=5)
        row = by("path", self.record("cgroup", "cgroups", "--cgroup", "api"))["/api.service"]
        self.assertEqual((row["quota_cpus"], row["weight"], row["allowed"]), (0.5, 7, "1-2"))
        self.assertEqual([row["counters"][key] for key in ["usage_ns", "nr_periods", "nr_throttled", "throttled_ns", "pressure_ns"]], [80000, 8, 3, 20000, 40000])
        self.assertEqual([row["tid"] for row in self.json("report", "--by", "thread")["threads"]], [50])
        self.refuses("nope", "record", "--sysroot", self.root, "--cgroup", "nope", "true", status=125)

    def test_cgroups_of_version_1(self):
        self.write("root/proc/self/mountinfo", "30 1 0:26 / /sys/fs/cgroup/cpu,cpuacct rw - cgroup cgroup rw,cpu,cpuacct\n")
        folder = "sys/fs/cgroup/cpu,cpuacct"
        self.files(folder, cpuacct_usage="5\n")
        self.files(f"{folder}/a", cpuacct_usage="5\n", cpu_stat="nr_periods 0\nnr_throttled 0\nthrottled_time 0\n", cpu_cfs_quota_us="20000\n",
                   cpu_cfs_period_us="10000\n", cpu_shares="512\n")
        self.then()
        self.files(f"{folder}/a", cpuacct_usage="705\n", cpu_stat="nr_periods 3\nnr_throttled 2\nthrottled_time 60\n")
        row = by("path", self.record("cgroup", "cgroups"))["/a"]
        self.assertEqual((row["quota_cpus"], row["weight"], [row["counters"][key] for key in ["usage_ns", "throttled_ns", "pressure_ns"]]), (2, 512, [700, 60, None]))

    def test_interrupts_wrap_and_follow_the_online_cpus(self):
        self.files("proc", interrupts="   CPU0  CPU1  CPU3\n 24:  4294967290  5  1   PCI-MSI  eth0\nERR:  9\n", softirqs="  CPU0 CPU1\n NET_RX:  1  2\n")
        self.then()
        self.files("proc", interrupts="   CPU0  CPU3\n 24:  4  8   PCI-MSI  eth0\nERR:  99\n", softirqs="  CPU0 CPU1\n NET_RX:  1  6\n")
        self.assertEqual([(row["name"], row["description"], row["count"], row["cpus"]) for row in self.record("interrupt", "interrupts")],
                         [("24", "PCI-MSI eth0", 17, "0,3"), ("NET_RX", "softirq", 4, "1")])

    def test_without_schedstat_the_tree_is_from_sysfs(self):
        (self.root / "proc/schedstat").unlink()
        self.files("sys/devices/system/cpu", online="0-4\n", isolated="4\n")
        for cpu, siblings in enumerate(["0-1", "0-1", "2-3", "2-3", "4"]):
            self.write(f"root/sys/devices/system/cpu/cpu{cpu}/topology/thread_siblings_list", siblings)
            self.write(f"root/sys/devices/system/cpu/cpu{cpu}/topology/core_siblings_list", "0-4")
        self.process(50)
        self.then()
        self.process(50, ran=800, cpu=2)
        self.assertEqual([(domain["level"], domain["span"]) for domain in self.record("domain", "domains")],
                         [("MC", "0-3"), ("SMT", "0-1"), ("SMT", "2-3")])
        start = ["record", "-q", "-o", "other.data", "--sysroot", self.root]
        self.assertRegex(self.call(*start, "--", "sh", "-c", "echo started >&2").err,
                         r"^schedstats: there is no \S+/proc/schedstat .*\nstarted\n$")
        self.assertEqual(self.call(*start, "--without-schedstat", "--", "true").err, "")
        self.refuses("yield-storm needs /proc/schedstat", *start, "--stop-on", "yield-storm", status=125)
        self.assertIn("the tree is from sysfs", self.out("topology", "--sysroot", self.root))
        report = self.json("report")
        self.assertEqual((report["schedstat_version"], report["cpus"][4]["state"], report["total"]["counters"]["run_delay"]), (None, "no-domains", None))
        self.assertEqual([cpu["metrics"]["task_run_ns"] for cpu in report["cpus"]], [0, 0, 800, 0, 0])
        self.assertIn("no-schedstat", codes(report["notes"]))

    def test_options_that_contradict_each_other_are_refused(self):
        for options, words in [(["--tasks", "workload", "-d", 1], "needs a workload"), (["-p", 1, "--cgroup", "a"], "give one"),
                               (["-p", 1, "--tasks", "none"], "cannot go with")]:
            self.refuses(words, "record", "--sysroot", self.root, *options, status=125)


@unittest.skipUnless(os.path.exists("/proc/self/schedstat"), "this kernel lacks CONFIG_SCHED_INFO")
class ThisMachine(Case):
    def test_a_command_is_told_from_the_rest(self):
        self.call("record", "-q", "--without-schedstat", "-I", 50, "--", "sh", "-c", "echo $$ >pid; while [ $((i += 1)) -lt 100000 ]; do :; done")
        rows = self.json("report", "--by", "process")["processes"]
        self.assertEqual([row["pid"] for row in rows if row["workload"]], [int((self.dir / "pid").read_text())])
        self.assertIn("schedstats", [row["name"] for row in rows])
