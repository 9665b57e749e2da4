"""What a trace must agree with, on any kernel. The cases are the runs of trace.sh."""
from support import MS, by, codes

BUSY, SLEEPERS, STALL, HOPS, QUOTA, FORKS, HOTPLUG, NAPS = range(1, 9)
IDLE_TYPES = ["busy", "idle", "newidle"]


class TraceTruth:
    script = "trace.sh"
    hop_levels = None  # the lowest that join CPUs 0 and 1, and CPUs 3 and 4
    calls_between_readings = {"busy": 5, "idle": 30, "newidle": 5}  # of the kernel's counters and of the trace's

    def case(self, run, *args):
        return self.recorded("cases", "--run", run, *args)

    def assert_close(self, traced, kernels, share, slack=0):
        """The recorder reads the kernel's counters a moment before the trace's."""
        self.assertAlmostEqual(traced, kernels, delta=share * kernels + slack)

    def assert_is_kernels_wait_max(self, ns):
        """A trace times a switch by its tracepoint, and the kernel by the clock of the run queue."""
        self.assert_close(ns / MS, float(self.text("wait_max").split()[-1]), 0.05, 1)

    def run_delay_less_sleep(self, run):
        """From Linux 6.12, run_delay can have a migrated sleeper's sleep in it. The busy threads never sleep."""
        report = self.case(run, "--by", "thread", "--tasks", "all")
        sleepers = [thread["counters"] for thread in report["threads"] if thread["name"] not in ["yield", "spin", "hop"]]
        sleep_ns = sum(max(thread["run_delay"] - thread["wait_ns"], 0) for thread in sleepers)
        return report["total"]["counters"]["run_delay"] - sleep_ns * (report["schedstat_version"] >= 16)

    def test_waits_add_up_to_pcount(self):
        for run in [BUSY, HOPS]:
            report = self.case(run, "--by", "thread", "--tasks", "all")
            waits, pcount = (sum(thread["counters"][name] for thread in report["threads"]) for name in ["waits", "pcount"])
            self.assertGreater(pcount, 100)
            self.assert_close(waits, pcount, 0.005, 10)
            # A thread's two are read together, and a CPU's are not. PREEMPT_RT switches often in between.
            self.assert_close(report["total"]["counters"]["waits"], report["total"]["counters"]["pcount"], 0.15, 10)

    def test_long_waits_add_up_to_run_delay(self):
        self.assert_close(self.case(BUSY)["total"]["counters"]["wait_ns"], self.run_delay_less_sleep(BUSY), 0.03, 20 * MS)

    def test_short_waits_exceed_run_delay_which_leaves_out_the_switch(self):
        """For most threads: one pause of the host, between the run queue's clock and the tracepoint, outweighs a sum."""
        threads = [thread["counters"] for thread in self.case(HOPS, "--by", "thread", "--tasks", "all")["threads"]]
        exceeds = [thread["wait_ns"] > thread["run_delay"] for thread in threads if thread["waits"]]
        self.assertGreater(sum(exceeds), len(exceeds) / 2)

    def test_each_thread_has_its_own_pcount(self):
        """But the kernel books no wait for a task that is preempted just as it goes to sleep."""
        threads = [thread["counters"] for thread in self.case(FORKS, "--by", "thread")["threads"]]
        alike = [thread for thread in threads if thread["waits"] == thread["pcount"]]
        self.assertGreater(len(alike), 0.9 * len(threads))

    def test_threads_add_up_to_the_cpus(self):
        report = self.case(SLEEPERS, "--by", "thread", "--tasks", "all")
        for name in ["waits", "wait_ns", "wasted_ns"]:
            self.assert_close(sum(thread["counters"][name] for thread in report["threads"]), report["total"]["counters"][name], 0.02, 10)

    def test_sleep_is_never_waiting(self):
        """From Linux 6.12, run_delay fails this."""
        threads = [thread for thread in self.case(NAPS, "--by", "thread")["threads"] if f"awake-{thread['tid']}" in self.said]
        self.assertGreater(len(threads), 10)
        for thread in threads:
            awake_ns = int(self.said[f"awake-{thread['tid']}"]) * 1000
            # It may wait and run once more, after it has printed.
            self.assertLess(thread["counters"]["rq_cpu_time"] + thread["counters"]["wait_ns"], awake_ns + 100 * MS)

    def test_balancer_moves_are_the_kernels_pulls(self):
        levels = [level["counters"] for level in self.case(SLEEPERS)["levels"]]
        self.assertGreater(sum(level["balancer_moves"] for level in levels), 5)
        for level in levels:
            # detach_one_task() counts an active move in lb_gained too.
            self.assert_close(level["balancer_moves"], sum(level[f"{kind}_lb_gained"] for kind in IDLE_TYPES), 0, 2)
            self.assertGreater(level["balance_ns"], 0)

    def test_balancer_calls_are_the_kernels_attempts(self):
        for levels in zip(*(self.case(run)["levels"] for run in [SLEEPERS, NAPS]), strict=True):
            for kind in IDLE_TYPES:
                calls, attempts = (sum(level["counters"][f"{kind}_{name}"] for level in levels)
                                   for name in ["balance_calls", "lb_count"])
                self.assert_close(calls, attempts, 0.02, self.calls_between_readings[kind])

    def test_a_stall_has_its_length_and_culprit(self):
        report = self.case(STALL, "--by", "wait")
        wait = next(wait for wait in report["worst_waits"] if wait["name"] == "victim")
        self.assertGreater(wait["wait_ns"], 240 * MS)
        self.assert_is_kernels_wait_max(wait["wait_ns"])
        self.assertEqual((wait["cpu"], wait["idle_cpu"], wait["ran_instead"][0]["name"]), (2, None, "staller"))
        self.assertGreater(wait["ran_instead"][0]["ns"], 240 * MS)
        # A kworker that the stall happens to hold up gets a finding of its own, after the workload's.
        finding = next(finding for finding in report["findings"] if finding["code"] == "starved")
        self.assertEqual([party["name"] for party in finding["victims"][:1] + finding["culprits"][:1]], ["victim", "staller"])

    def test_pinned_tasks_waste_nothing(self):
        threads = self.case(STALL, "--by", "thread")["threads"]
        self.assertEqual([thread["counters"]["wasted_ns"] for thread in threads if thread["tid"] != thread["pid"]], [0, 0])

    def test_each_hop_is_a_move_at_its_level(self):
        moves = {move["level"]: move["count"] for move in self.case(HOPS, "--by", "migration")["migrations"] if move["cause"] == "affinity"}
        for level in self.hop_levels:
            self.assertIn(moves[level], [200, 201, 202])  # each taskset may add one

    def test_the_quotas_part_is_what_the_kernel_throttled(self):
        report = self.case(QUOTA, "--by", "cgroup")
        counters, quota = report["total"]["counters"], by("path", report["cgroups"])["/quota"]
        # Its two threads can both be throttled in the first and last periods.
        self.assert_close(counters["wait_ns"], self.run_delay_less_sleep(QUOTA), 0.02, 200 * MS)
        # The kernel counts a throttle once, however many threads it holds.
        throttled_ns = int(self.said["throttled_usec"]) * 1000
        held = [thread["counters"]["quota_wait_ns"] for thread in self.case(QUOTA, "--by", "thread")["threads"]]
        self.assertLess(max(held), 1.05 * throttled_ns)
        self.assertGreater(counters["quota_wait_ns"], 0.95 * throttled_ns - 200 * MS)
        self.assertGreater(quota["counters"]["quota_wait_ns"], 0.8 * quota["counters"]["wait_ns"])

    def test_every_child_of_a_fork_storm_is_seen(self):
        report = self.case(FORKS, "--by", "thread")
        threads = [thread for thread in report["threads"] if thread["name"] == "brief"]
        self.assertEqual(len(threads), 300 + 2)
        self.assertEqual([thread for thread in threads if not thread["counters"]["waits"] >= thread["counters"]["pcount"] > 0], [])
        self.assertNotIn("trace-lost", codes(report["notes"]))

    def test_hotplug_loses_the_kernels_counts_and_no_waits(self):
        report = self.case(HOTPLUG, "--by", "thread", "--tasks", "all")
        self.assertIn("domains-rebuilt", codes(report["notes"]))
        self.assert_close(report["total"]["counters"]["waits"], sum(thread["counters"]["pcount"] for thread in report["threads"]), 0.03, 10)
