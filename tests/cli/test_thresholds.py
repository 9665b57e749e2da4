"""Each rule on either side of each of its thresholds, and the same numbers in its explanation."""
import re

from support import MS, SECOND, Case, Machine, Recording, by, cgroup, codes, long_wait, proc_stat, task, traced, traced_task

NEW = 20_000  # a start time within the run


def run(busy=(), add=(), seconds=10, isolated=False, threads="", first={}, last={}, partitions=(), lowest="MC", version=17, **header):
    """Four CPUs in two caches. `busy` is in percent, `add` holds (cpu, level, counts), and `first` and `last` more sources."""
    machine = Machine(4, ((lowest, 2), ("PKG", 4)), version).rebuild(*([range(3)] if isolated else partitions))
    recording = Recording(**header or {"threads": True}).sample(machine, 0, {**proc_stat([0] * 4, 0), **first}, interrupts=True)
    machine.tick(round(250 * seconds))
    for cpu in range(4):
        machine.add(cpu, run_delay=-100, pcount=-10, sched_goidle=-10, sched_count=10**4)
    for cpu, level, counts in add:
        machine.add(cpu, level, **{name: round(count) for name, count in counts.items()})
    data = {**proc_stat([*busy, 0, 0, 0, 0][:4], seconds), "threads": threads, **last}
    return recording.sample(machine, seconds, data, interrupts=True).end().bytes()


def waits(cpu, tasks, seconds=10, **more):
    return cpu, None, {"run_delay": tasks * seconds * SECOND, **more}


def beside_idle(waiting=0.5, busy=70, other_busy=20, other_waiting=0, seconds=10, more=(), **options):
    return run([busy, other_busy, 50, 50], [waits(0, waiting, seconds), waits(1, other_waiting), *more], seconds, **options)


def saturated(busy=90, waiting=0.5):
    return run([busy, 100, 100, 100], [waits(cpu, waiting) for cpu in range(4)])


def throttled(kind="few", **options):
    return {"few": few_throttled, "many": many_throttled, "measured": measured_throttled}[kind](**options)


def few_throttled(busy=70, waiting=0.3, idles=30, slices=120, imbalance=30, seconds=10, version=17):
    counts = {"idle_lb_imbalance_task" if version == 17 else "idle_lb_imbalance": imbalance}
    return run([busy] * 4, [waits(0, waiting, seconds, sched_goidle=idles, pcount=slices), (1, "MC", counts)], seconds, version=version)


def many_throttled(cpus=3, busy=40, waiting=1.21, slices=30):
    return run([busy] * 4, [waits(cpu, waiting, pcount=slices) for cpu in range(cpus)])


def measured_throttled(periods=2, ms=500):
    return run(first={"cgroups": cgroup("/a")}, last={"cgroups": cgroup("/a", 100, 100, periods, ms, quota="1000 100000")})


def starved(waited=200, ran=1000, turns=20, policy=1, stalled=None, flags="-", nice=0, seconds=10):
    """A holder on CPU 0, and a thread that waits for it: in many short waits, or for all of `stalled` seconds."""
    seconds = stalled or seconds
    holder = task(8, min(ran, seconds * 1000), 0, turns, policy=policy, priority=50 * policy, start=NEW)
    victim = [task(7, state="R", at=at, flags=flags, priority=nice) for at in (0, seconds)] if stalled else ["", task(7, 5, waited, 99, start=NEW)]
    return run([100], [waits(0, 0 if stalled else waited / 1000 / seconds, seconds)], seconds,
               first={"tasks": victim[0]}, last={"tasks": victim[1] + holder}, tasks="all")


def one_wait(ms=200, ran=100):
    return traced({"trace": long_wait(7, ms, behind=[(8, ran, "t")]), "tasks": traced_task(7, ms)})


def costly(ms=100, calls=400, seconds=2):
    """Idle balancing takes far more, and does not count."""
    return traced(f"balancing 0 4 0 {SECOND} {ms * MS} 0 9999 {calls}\n", seconds=seconds)


def starved_or_held(held=False, busy=95, slices=20, trace=None, **options):
    if trace is not None:
        return one_wait(**trace)
    return run([busy], [(0, None, {"pcount": slices})], first={"threads": "7 7 1 5 5 5 0 t\n"}) if held else starved(**options)


def disturbed(intruder=0, device=0, timer=0, ipis=0, slices=0, seconds=10, busy=100, waiting=0, other_slices=0, policy=0):
    tasks = task(7, 900 * seconds, 1000 * waiting * seconds, slices, cpu=3, name="poller", policy=policy, start=NEW) + task(8, intruder, cpu=3, start=NEW)
    interrupts = f"24\teth0\t3:{device}\nLOC\tLocal timer interrupts\t3:{timer}\nRES\tRescheduling interrupts\t3:{ipis}\n"
    return run([0, 0, 0, busy], [waits(3, waiting, seconds, pcount=slices + other_slices)], seconds, isolated=True,
               last={"tasks": tasks, "interrupts": interrupts}, tasks="all")


def noisy(waited=500, ran=2500, neighbour=2000):
    return run([(ran + neighbour) / 100], [waits(0, waited / 10**4)], pid=7, tasks="all",
               last={"tasks": task(7, ran, waited, 999, flags="w", start=NEW) + task(8, neighbour, 0, 999, start=NEW)})


def not_for_tasks(column):
    def make(ticks, seconds=10):
        line = [0, 0, 0, round(100 * seconds) - ticks, 0, 0, 0, 0]
        line[column] = ticks
        others = proc_stat([0] * 4, seconds)["/proc/stat"].split("\n", 1)[1]
        return run(seconds=seconds, last={"/proc/stat": f"cpu0 {' '.join(map(str, line))}\n{others}"})
    return make


def little(busy=90, big_busy=25):
    return run([busy, 0, big_busy, 50], first={"topology": "capacity 446 0-1\ncapacity 1024 2-3\n"})


def siblings(busy=90, other_busy=15, seconds=1):
    return run([busy, 100, other_busy, 0], seconds=seconds, lowest="SMT")


def split(idle_busy=20, queued=(0, 1), others=(2, 3)):
    busy = [100 if cpu in queued else idle_busy for cpu in range(4)]
    return run(busy, [waits(cpu, 0.5) for cpu in queued], partitions=[queued, others])


def unexplained(busy=30, waiting=0.25, measured=True):
    counts = {"busy_lb_count": busy, "idle_lb_count": 16 * (100 - busy)}
    stat = {} if measured else {"/proc/stat": ""}
    return run([busy] * 4, [waits(0, waiting), (0, "MC", counts)], first=stat, last=stat)


def futile(attempts=1000, pulled=9, seconds=10, waiting=0.5):
    return run(add=[(0, "MC", {"newidle_lb_count": attempts, "newidle_lb_gained": pulled}), waits(3, waiting, seconds)], seconds=seconds)


def failed_pulls(failed=100, moved=25, waiting=0.25, slices=100):
    return run([50] * 4, [waits(1, waiting, pcount=slices), (0, "MC", {"newidle_lb_count": failed + moved, "newidle_lb_failed": failed})])


def far_pulls(far=100, near=299, seconds=10):
    return run(add=[(0, "PKG", {"idle_lb_gained": far}), (0, "MC", {"idle_lb_gained": near})], seconds=seconds)


def far_wakeups(far=4000, local=9333, seconds=10):
    return run(add=[(0, "PKG", {"ttwu_wake_remote": far}), (0, None, {"ttwu_count": far + local, "ttwu_local": local})], seconds=seconds)


def isolated(waiting=0.5, flags="-", ran=1, **header):
    return run([0, 0, 0, 100], [waits(3, waiting)], isolated=True, last={"tasks": task(7, ran, 100, 9, cpu=3, flags=flags, start=NEW)}, **header)


def misfit(attempts=20, seconds=10):
    return run(add=[(0, "MC", {"idle_lb_imbalance_misfit": attempts})], seconds=seconds)


def yields(count=5001, more_entries=0, seconds=10):
    return run([100], [(0, None, {"yld_count": count, "sched_count": more_entries})], seconds)


# For each threshold: its words in `explain`, an input that just passes it, and one that just fails.
BURST = {"waiting": 1, "busy": 20, "other_busy": 5}
OLD_KERNEL = {"version": 16, "imbalance": 9999}
MANY = {"kind": "many"}
UNSEEN = {"waiting": 0.01, "slices": 20, "other_slices": 20}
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
        ("after 70% of its slices", {**OLD_KERNEL, "slices": 42}, {**OLD_KERNEL, "slices": 43}),
        ("2 s or more", {"seconds": 2, "waiting": 0.5}, {"seconds": 1.99, "waiting": 0.5}),
        ("75% of a partition's CPUs", MANY, {**MANY, "cpus": 2}),
        ("3 times as much waiting", MANY, {**MANY, "waiting": 1.19}),
        ("3 slices a second", MANY, {**MANY, "slices": 29}),
        ("40 ms of waiting a slice", {**MANY, "slices": 302}, {**MANY, "slices": 303}),
        ("2 throttled periods", {"kind": "measured"}, {"kind": "measured", "periods": 1}),
        ("5% of the time", {"kind": "measured"}, {"kind": "measured", "ms": 499}),
    ]),
    "starved": (starved_or_held, [
        ("waits for 0.2 s", {}, {"waited": 199}),
        ("real-time thread", {}, {"policy": 0}),
        ("50 ms at a time", {}, {"turns": 21}),
        ("80% of the time", {"ran": 8000, "turns": 999}, {"ran": 7999, "turns": 999}),
        ("runnable from sample to sample", {"stalled": 1, "policy": 0}, {"stalled": 1, "policy": 0, "turns": 21}),
        ("a kernel thread, for 2 s", {"stalled": 2, "flags": "k"}, {"stalled": 1.9, "flags": "k"}),
        ("if it is niced", {"stalled": 1, "nice": 1, "flags": "w"}, {"stalled": 1, "nice": 1}),
        ("one wait of 0.2 s", {"trace": {}}, {"trace": {"ms": 199}}),
        ("ran for half of it", {"trace": {}}, {"trace": {"ran": 99}}),
        ("95% busy", {"held": True}, {"held": True, "busy": 94}),
        ("2 slices a second", {"held": True}, {"held": True, "slices": 21}),
    ]),
    "disturbed-isolated": (disturbed, [
        ("0.5% of the time", {"intruder": 50}, {"intruder": 49}),
        ("10 ms in all", {"intruder": 10, "seconds": 1}, {"intruder": 9, "seconds": 1}),
        ("50 interrupts a second", {"device": 500}, {"device": 499}),
        ("50 in all", {"device": 50, "seconds": 0.5}, {"device": 49, "seconds": 0.5}),
        ("2 times HZ", {"timer": 5500}, {"timer": 5499}),
        ("2 timers and IPIs for each slice", {"ipis": 700, "slices": 100}, {"ipis": 699, "slices": 100}),
        ("90% busy", {**UNSEEN, "busy": 90}, {**UNSEEN, "busy": 89}),
        ("4 slices a second", UNSEEN, {**UNSEEN, "other_slices": 19}),
        ("0.01 to", UNSEEN, {**UNSEEN, "waiting": 0.009}),
        ("idled for half of its waiting", {**UNSEEN, "policy": 1, "busy": 95, "waiting": 0.101}, {**UNSEEN, "policy": 1, "busy": 95, "waiting": 0.099}),
    ]),
    "noisy-neighbour": (noisy, [
        ("0.05 tasks waiting", {"ran": 2000}, {"ran": 2000, "waited": 499}),
        ("20% of the time that it runs", {}, {"ran": 2501}),
        ("0.2 CPUs", {}, {"neighbour": 1999}),
        ("25% of the work", {"waited": 2000, "ran": 6000}, {"waited": 2000, "ran": 6010}),
    ]),
    "interrupt-load": (not_for_tasks(6), [("20% of the time", {"ticks": 200}, {"ticks": 199}),
                                          ("150 ms in all", {"ticks": 15, "seconds": 0.5}, {"ticks": 14, "seconds": 0.5})]),
    "stolen-time": (not_for_tasks(7), [("10% of a CPU's time", {"ticks": 100}, {"ticks": 99}),
                                       ("150 ms in all", {"ticks": 15, "seconds": 0.5}, {"ticks": 14, "seconds": 0.5})]),
    "stuck-on-little": (little, [("at least 90% busy", {}, {"busy": 89}), ("at most 25% busy", {}, {"big_busy": 26})]),
    "shared-cores": (siblings, [("1 s or more", {}, {"seconds": 0.99, "busy": 100, "other_busy": 0}), ("at least 90% busy", {}, {"busy": 89}),
                                ("over 15% busy", {}, {"other_busy": 16})]),
    "split-domains": (split, [("at most 20% busy", {}, {"idle_busy": 21}), ("50% as many", {"others": ()}, {"queued": (0, 1, 2), "others": ()})]),
    "unexplained-waiting": (unexplained, [
        ("at most 50% busy", {"busy": 50, "waiting": 0.45}, {"busy": 51, "waiting": 0.45}),
        ("0.25 tasks waiting", {}, {"waiting": 0.24}),
        ("0.8 times as much", {"busy": 31}, {"busy": 32}),
        ("at most 25% busy", {"busy": 25, "measured": False}, {"busy": 26, "measured": False}),
    ]),
    "costly-balancing": (costly, [
        ("5% of the time", {}, {"ms": 99}),
        ("50 ms in all", {"ms": 50, "seconds": 0.5}, {"ms": 49, "seconds": 0.5}),
        ("200 attempts a second", {}, {"calls": 399}),
    ]),
    "futile-newidle": (futile, [
        ("100 newidle attempts a second", {}, {"attempts": 999}),
        ("under 1% of them", {}, {"pulled": 10}),
        ("0.5 tasks waiting", {}, {"waiting": 0.49}),
        ("200 attempts in all", {"attempts": 200, "pulled": 0, "seconds": 1}, {"attempts": 199, "pulled": 0, "seconds": 1}),
    ]),
    "failed-pulls": (failed_pulls, [
        ("80% of the", {}, {"moved": 26}),
        ("100 or more", {"moved": 0}, {"failed": 99, "moved": 0}),
        ("3% of the time", {"slices": 833}, {"slices": 834}),
        ("0.25 tasks waited", {}, {"waiting": 0.24}),
    ]),
    "cross-cache-pulls": (far_pulls, [
        ("More than 25%", {}, {"near": 300}),
        ("100 or more", {}, {"far": 99, "near": 100}),
        ("2 such a second", {"seconds": 50}, {"seconds": 51}),
    ]),
    "cross-cache-wakeups": (far_wakeups, [
        ("400 times a second", {}, {"far": 3999, "local": 0}),
        ("more than 30%", {}, {"local": 9334}),
        ("200 in all", {"far": 200, "local": 0, "seconds": 0.4}, {"far": 199, "local": 0, "seconds": 0.4}),
    ]),
    "overloaded-isolated": (isolated, [
        ("0.5 tasks waiting", {}, {"waiting": 0.49}),
        ("kernel threads aside", {}, {"flags": "k"}),
        ("90% of its work", {"ran": 8999, "tasks": "all"}, {"ran": 9000, "tasks": "all"}),
        ("all tasks were sampled", {"ran": 9000, "tasks": "workload"}, {"ran": 9000, "tasks": "all"}),
    ]),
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
            threads = "".join(f"{10 + i} 9 {NEW} 0 {ms * 10**6} 1 {allowed} t\n" for i, ms in enumerate(waited_ms))
            return re.findall(r"Waiting most: (.*?)\.", self.message(threads=threads))
        # 1000, 101 and 56 have a mean of 385.7; with 39 it is 299.
        self.assertEqual(named(30, 101, 1000, 39, 56), ["t/12, t/11, t/14 and 2 more"])
        self.assertEqual(named(29, 101, 1000, 39, 56), ["t/12, t/11, t/14 and 1 more"])
        self.assertEqual(named(1000, 100, 99), ["t/10"])
        self.assertEqual(named(700, 700), ["t/10, t/11"])
        # Together they must have done a tenth of the CPU's 5 s, on a CPU that they may use.
        self.assertEqual([named(500), named(499), named(500, allowed="1-3")], [["t/10"], [], []])
