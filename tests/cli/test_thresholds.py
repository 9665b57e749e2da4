"""Each rule on either side of each of its thresholds, and the same numbers in its explanation."""
import re

from support import Case, Machine, Recording, by, codes, proc_stat

SECOND = 10**9


def run(busy=(), add=(), seconds=10, isolated=False, threads=""):
    """Four CPUs in two caches. `busy` is in percent, and `add` holds (cpu, level, counts)."""
    machine = Machine(4, (("MC", 2), ("PKG", 4)))
    if isolated:
        machine.rebuild(range(3))
    recording = Recording(threads=True).sample(machine, 0, proc_stat([0] * 4, 0))
    machine.tick(round(250 * seconds))
    for cpu in range(4):
        machine.add(cpu, run_delay=-100, pcount=-10, sched_goidle=-10, sched_count=10**4)
    for cpu, level, counts in add:
        machine.add(cpu, level, **{name: round(count) for name, count in counts.items()})
    return recording.sample(machine, seconds, {**proc_stat([*busy, 0, 0, 0, 0][:4], seconds), "threads": threads}).end().bytes()


def waits(cpu, tasks, seconds=10, **more):
    return cpu, None, {"run_delay": tasks * seconds * SECOND, **more}


def beside_idle(waiting=0.5, busy=70, other_busy=20, other_waiting=0, seconds=10, more=(), **options):
    return run([busy, other_busy, 50, 50], [waits(0, waiting, seconds), waits(1, other_waiting), *more], seconds, **options)


def saturated(busy=90, waiting=0.5):
    return run([busy, 100, 100, 100], [waits(cpu, waiting) for cpu in range(4)])


def throttled(busy=70, waiting=0.3, idles=30, slices=120, imbalance=30):
    return run([busy] * 4, [waits(0, waiting, sched_goidle=idles, pcount=slices), (1, "MC", {"idle_lb_imbalance_task": imbalance})])


def futile(attempts=1000, pulled=9, seconds=10):
    return run(add=[(0, "MC", {"newidle_lb_count": attempts, "newidle_lb_gained": pulled})], seconds=seconds)


def failed_pulls(failed=80, moved=20, waiting=0.25):
    return run([50] * 4, [waits(1, waiting, pcount=100), (0, "MC", {"newidle_lb_count": failed + moved, "newidle_lb_failed": failed})])


def far_pulls(far=100, near=299, seconds=10):
    return run(add=[(0, "PKG", {"idle_lb_gained": far}), (0, "MC", {"idle_lb_gained": near})], seconds=seconds)


def far_wakeups(far=1000, local=2333, seconds=10):
    return run(add=[(0, "PKG", {"ttwu_wake_remote": far}), (0, None, {"ttwu_count": far + local, "ttwu_local": local})], seconds=seconds)


def isolated(waiting=0.5):
    return run([0, 0, 0, 100], [waits(3, waiting)], isolated=True)


def misfit(attempts=20, seconds=10):
    return run(add=[(0, "MC", {"idle_lb_imbalance_misfit": attempts})], seconds=seconds)


def yields(count=5001, more_entries=0, seconds=10):
    return run([100], [(0, None, {"yld_count": count, "sched_count": more_entries})], seconds)


# For each threshold: its words in `explain`, an input that just passes it, and one that just fails.
BURST = {"waiting": 1, "busy": 20, "other_busy": 5}
THRESHOLDS = {
    "waiting-beside-idle": (beside_idle, [
        ("0.5 tasks waiting", {}, {"waiting": 0.49}),
        ("at most 20% busy", {"busy": 100}, {"busy": 100, "other_busy": 21}),
        ("under 0.1 waiting", {"other_waiting": 0.09}, {"other_waiting": 0.1}),
        ("50 points less busy", {}, {"busy": 69}),
        ("has 1 task waiting", BURST, {**BURST, "waiting": 0.99}),
        ("is 15% busy", {**BURST, "busy": 15, "other_busy": 0}, {**BURST, "busy": 14, "other_busy": 0}),
        ("4 times as busy", BURST, {**BURST, "busy": 19}),
    ]),
    "saturated": (saturated, [("at least 90% busy", {}, {"busy": 89}), ("0.5 tasks waiting", {}, {"waiting": 0.49})]),
    "throttled": (throttled, [
        ("at most 70% busy", {}, {"busy": 71}),
        ("0.3 tasks waiting", {}, {"waiting": 0.29}),
        ("3 times a second", {}, {"idles": 29, "slices": 100, "imbalance": 0}),
        ("25% of its slices", {}, {"slices": 121}),
        ("10 ms of waiting", {"idles": 300}, {"idles": 301}),
        ("at most a task of imbalance", {}, {"imbalance": 31}),
    ]),
    "futile-newidle": (futile, [
        ("100 newidle attempts a second", {}, {"attempts": 999}),
        ("under 1% of them", {}, {"pulled": 10}),
        ("200 attempts in all", {"attempts": 200, "pulled": 0, "seconds": 1}, {"attempts": 199, "pulled": 0, "seconds": 1}),
    ]),
    "failed-pulls": (failed_pulls, [
        ("80% of the", {}, {"moved": 21}),
        ("50 or more", {"failed": 50, "moved": 0}, {"failed": 49, "moved": 0}),
        ("0.25 tasks waited", {}, {"waiting": 0.24}),
    ]),
    "cross-cache-pulls": (far_pulls, [
        ("More than 25%", {}, {"near": 300}),
        ("100 or more", {}, {"far": 99, "near": 100}),
        ("2 such a second", {"seconds": 50}, {"seconds": 51}),
    ]),
    "cross-cache-wakeups": (far_wakeups, [
        ("100 times a second", {}, {"far": 999, "local": 0}),
        ("more than 30%", {}, {"local": 2334}),
        ("200 in all", {"far": 200, "local": 0, "seconds": 1}, {"far": 199, "local": 0, "seconds": 1}),
    ]),
    "overloaded-isolated": (isolated, [("0.5 tasks waiting", {}, {"waiting": 0.49})]),
    "misfit": (misfit, [("2 attempts a second", {}, {"seconds": 11}), ("20 or more", {"seconds": 1}, {"attempts": 19, "seconds": 1})]),
    "yield-storm": (yields, [
        ("500 yields a second", {"count": 10**4, "seconds": 20}, {"count": 9999, "seconds": 20}),
        ("more than 50%", {"count": 5011}, {"count": 5010}),
    ]),
}


class Thresholds(Case):
    def test_each_rule_changes_at_the_numbers_that_it_states(self):
        self.assertEqual(set(re.findall(r"(?m)^(\S+) +finding ", self.out("list", "codes"))), set(THRESHOLDS))
        for code, (make, thresholds) in THRESHOLDS.items():
            explanation = " ".join(self.out("explain", code).split())
            for words, passes, fails in thresholds:
                with self.subTest(code=code, threshold=words):
                    self.assertIn(words, explanation)
                    self.assertEqual([code in codes(self.report(make(**case))["findings"]) for case in (passes, fails)], [True, False])

    def test_a_run_of_under_a_fifth_of_a_second_has_no_findings(self):
        self.assertEqual([codes(self.report(beside_idle(2, 100, 0, seconds=seconds))["findings"]) for seconds in (0.2, 0.19)],
                         [["waiting-beside-idle"], []])

    def message(self, **options):
        return by("code", self.report(beside_idle(**options))["findings"])["waiting-beside-idle"]["message"]

    def test_the_balancers_counts_point_to_affinity(self):
        def tried(count, imbalance):
            counts = {"idle_lb_count": 100, "idle_lb_balanced": 100 - count, "idle_lb_imbalance_task": imbalance}
            return "points to affinity" in self.message(more=[(1, "MC", counts)])
        self.assertEqual([tried(4, 9), tried(5, 99), tried(4, 8)], [True, False, False])

    def test_threads_are_named_down_to_a_tenth_of_the_mean_before_them(self):
        def named(*waited_ms, allowed="0"):
            threads = "".join(f"{10 + i} 9 1 0 {ms * 10**6} 1 {allowed} t\n" for i, ms in enumerate(waited_ms))
            return re.findall(r"Waiting most: (.*?)\.", self.message(threads=threads))
        # 1000, 101 and 56 have a mean of 385.7; with 39 it is 299.
        self.assertEqual(named(30, 101, 1000, 39, 56), ["t/12, t/11, t/14 and 2 more"])
        self.assertEqual(named(29, 101, 1000, 39, 56), ["t/12, t/11, t/14 and 1 more"])
        self.assertEqual(named(1000, 100, 99), ["t/10"])
        self.assertEqual(named(700, 700), ["t/10, t/11"])
        # Together they must have done a tenth of the CPU's 5 s, on a CPU that they may use.
        self.assertEqual([named(500), named(499), named(500, allowed="1-3")], [["t/10"], [], []])
