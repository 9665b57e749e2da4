"""What --decisions must agree with, on any kernel. The cases are the runs of decisions.sh."""
import collections

from support import by, codes

MIXED, AFFINITY, CACHE_HOT, THROTTLED, LLC, NR_MIGRATE, BESIDE_SCHED_IDLE, BESIDE_SPINNERS = RUNS = range(1, 9)
IDLE_TYPES = ["busy", "idle", "newidle"]
FAILED = ["one_task", "too_big", "all_refused"]
BALANCED = ["not_its_turn", "serialised", "no_busiest_group", "no_busiest_queue", "all_pinned"]


class DecisionsTruth:
    script = "decisions.sh"
    has_several_caches = True
    # The kernel's counters are read a moment before the probes', and CPUs balance in between.
    slack = {"busy": 5, "idle": 30, "newidle": 10}

    def case(self, run):
        return self.recorded("cases", "--run", run, "--by", "decision")

    def total(self, rows, name):
        counts = collections.Counter()
        for row in rows:
            counts[name(row)] += row["count"]
        return counts

    def assert_planted(self, run, reason):
        """Every kernel has per-CPU threads on its queues. Under PREEMPT_RT they are many."""
        report = self.case(run)
        reasons = self.total(report["refusals"], lambda row: row["reason"])
        self.assertEqual(max(set(reasons) - {"running", "per-cpu"}, key=reasons.get), reason, reasons)
        most = next(row for row in report["refused_processes"] if row["reason"] != "per-cpu")
        self.assertEqual((most["name"], most["reason"]), ("victim", reason))
        self.assertEqual([row for row in report["refused_processes"] if row["name"] == "victim" and not row["pid"]], [])
        return report

    def test_every_probe_is_attached_and_loses_nothing(self):
        for report in map(self.case, RUNS):
            self.assertNotIn("probe-missing", codes(report["notes"]))
            self.assertEqual({row["complete"] for name in ["decisions", "refusals", "placements"]
                              for row in report[name]},
                             {True})

    def test_outcomes_add_up_to_the_counters_of_each_cpu_level_and_idle_type(self):
        seen = collections.Counter()
        for run in RUNS:
            for counters in [domain["counters"] for cpu in self.case(run)["cpus"] for domain in cpu["domains"]]:
                for kind in IDLE_TYPES:
                    def traced(*names):
                        return sum(counters[f"{kind}_outcome_{name}"] for name in names)
                    count, balanced, failed, no_group, no_queue = (
                        counters[f"{kind}_lb_{name}"] for name in ["count", "balanced", "failed", "nobusyg", "nobusyq"])
                    seen.update({name: traced(name) for name in ["moved", *FAILED, *BALANCED]})
                    self.assertAlmostEqual(traced(*FAILED), failed, delta=2)
                    self.assertAlmostEqual(traced("moved"), count - balanced - failed, delta=2)
                    self.assertAlmostEqual(traced("no_busiest_queue"), no_queue, delta=1)
                    self.assertAlmostEqual(traced(*BALANCED), balanced, delta=self.slack[kind])
                    # An attempt that finds all pinned ends in either of these.
                    for own, kernels in [(traced("no_busiest_group"), no_group),
                                         (traced("not_its_turn", "serialised"), balanced - no_group - no_queue)]:
                        self.assertLessEqual(own, kernels + self.slack[kind])
                        self.assertGreaterEqual(own + traced("all_pinned"), kernels - self.slack[kind])
        self.assertLessEqual({"moved", "not_its_turn", "no_busiest_group", "all_pinned", *FAILED}, set(+seen))

    def test_the_balancers_moves_are_lb_gained(self):
        for level in self.case(MIXED)["levels"]:
            self.assertLessEqual(level["counters"]["outcome_moved"], level["metrics"]["pulled"] + 2)
        levels = self.case(CACHE_HOT)["levels"]
        self.assertAlmostEqual(sum(level["counters"]["balancer_moves"] for level in levels),
                               sum(level["metrics"]["pulled"] for level in levels), delta=3)

    def test_every_wake_up_is_placed_once(self):
        """A CPU's last wake-up can wait to be counted, at either end."""
        for run in [MIXED, CACHE_HOT, BESIDE_SCHED_IDLE]:
            report = self.case(run)
            wakeups = report["total"]["counters"]["ttwu_count"]
            self.assertAlmostEqual(sum(row["count"] for row in report["placements"]), wakeups, delta=30 + wakeups / 50)

    def test_wake_ups_that_move_a_task_are_the_traces_migrations(self):
        report = self.case(MIXED)
        moved = sum(row["count"] for row in report["placements"] if row["choice"] != "previous")
        self.assertGreater(moved, 0)
        self.assertAlmostEqual(moved, sum(level["counters"]["wakeup_moves"] for level in report["levels"]), delta=8)

    def test_attempts_for_sleepers_are_booked_to_both_cpus(self):
        cpus = self.case(NR_MIGRATE)["cpus"]
        made = sum(cpu["counters"]["attempts_for_others"] for cpu in cpus)
        self.assertGreater(made, 0)
        domains = [domain["counters"] for cpu in cpus for domain in cpu["domains"]]
        self.assertAlmostEqual(made, sum(domain["attempts_by_others"] for domain in domains), delta=30)
        for domain in domains:
            self.assertLessEqual(domain["attempts_by_others"], domain["idle_lb_count"] + self.slack["idle"])

    def test_refusals_for_affinity_are_the_tasks_own_counts(self):
        report = self.assert_planted(AFFINITY, "affinity")
        kernels = sum(int(line.split()[-1]) for line in self.text("affine").splitlines())
        ours = sum(row["count"] for row in report["refused_processes"]
                   if (row["name"], row["reason"]) == ("victim", "affinity"))
        # Its threads wake once more, to be killed.
        self.assertAlmostEqual(ours, kernels, delta=12 + kernels / 50)
        self.assertRegex(by("code", report["findings"])["waiting-beside-idle"]["message"],
                         r"refused them [\d,]+ times for affinity")

    def test_a_task_whose_cpus_are_all_busy_has_no_idle_one(self):
        rows = self.recorded("cases", "--run", AFFINITY, "--by", "decision", "-C", "0-1")["placements"]
        onto_busy = self.total([row for row in rows if row["target"] == "busy"], lambda row: row["idle_cpu_allowed"])
        self.assertGreater(onto_busy[False], 10 + 3 * onto_busy[True])

    def test_cache_hot(self):
        self.assert_planted(CACHE_HOT, "cache-hot")

    def test_throttled(self):
        self.assert_planted(THROTTLED, "throttled")

    def test_nothing_is_refused_for_a_reason_that_was_not_there(self):
        reasons = self.total(self.case(CACHE_HOT)["refusals"], lambda row: row["reason"])
        self.assertEqual((reasons["throttled"], reasons["llc-preference"]), (0, 0))

    def test_with_nr_migrate_at_0_all_is_pinned_and_the_remedy_ends_the_waiting(self):
        report = self.case(NR_MIGRATE)
        self.assertGreater(self.total(report["decisions"], lambda row: row["outcome"])["all-pinned"], 3)
        self.assertIn("cause: nr_migrate is 0", by("code", report["findings"])["waiting-beside-idle"]["message"])
        before, after = (self.recorded(name)["total"]["metrics"]["waiting_tasks"] for name in ["before", "after"])
        self.assertLess(after, before / 2)

    def test_wake_ups_beside_an_idle_cpu_are_told_apart_by_their_target(self):
        def beside_idle(run):
            return self.total([row for row in self.case(run)["placements"] if row["idle_cpu"]],
                              lambda row: row["target"])
        onto = beside_idle(BESIDE_SCHED_IDLE)
        self.assertGreater(onto["sched-idle"], 10 + onto["busy"])
        if self.has_several_caches:  # a wake-up looks no further than its own
            onto = beside_idle(BESIDE_SPINNERS)
            self.assertGreater(onto["busy"], 10 + onto["sched-idle"])
