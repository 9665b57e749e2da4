"""Each rule on either side of each of its thresholds, and the same numbers in its explanation."""
import re

from support import CAUSES, MS, SECOND, Case, Machine, Recording, by, codes, histogram, proc_stat, task, traced

NEW = 20_000  # a start time within the run
MEASURED = {"traced": True, "causes": True}
CAUSES_WITH_HOLDERS = ("own", "real-time", "kernel", "neighbour")


def run(busy=(), add=(), seconds=10, isolated=False, threads="", first={}, last={}, partitions=(), lowest="MC", version=17, keys={}, **header):
    """Four CPUs in two caches. `busy` is in percent, `add` holds (cpu, level, counts), and `first` and `last` more sources."""
    machine = Machine(4, ((lowest, 2), ("PKG", 4)), version).rebuild(*([range(3)] if isolated else partitions))
    recording = Recording(**header or {"threads": True}).sample(machine, 0, {**proc_stat([0] * 4, 0), **first}, interrupts=True, **keys)
    machine.tick(round(250 * seconds))
    for cpu in range(4):
        machine.add(cpu, run_delay=-100, pcount=-10, sched_goidle=-10, sched_count=10**4)
    for cpu, level, counts in add:
        machine.add(cpu, level, **{name: round(count) for name, count in counts.items()})
    data = {**proc_stat([*busy, 0, 0, 0, 0][:4], seconds), "threads": threads, **last}
    return recording.sample(machine, seconds, data, interrupts=True, **keys).end().bytes()


def waits(cpu, tasks, seconds=10, **more):
    return cpu, None, {"run_delay": tasks * seconds * SECOND, **more}


def beside_idle(waiting=0.5, busy=70, other_busy=20, other_waiting=0, seconds=10, more=(), **options):
    return run([busy, other_busy, busy, busy], [waits(0, waiting, seconds), waits(1, other_waiting), *more], seconds, **options)


def saturated(busy=90, others=100, waiting=0.5, held=0):
    """A real-time thread can hold `held` more tasks up, on CPU 0 alone."""
    if not held:
        return run([busy, *[others] * 3], [waits(0, waiting), *(waits(cpu, 0.3) for cpu in range(1, 4))])
    ns = [round(tasks * 10 * SECOND) for tasks in (waiting, held)]
    return run([busy] * 4, last={"trace": f"cpu 0 {sum(ns)} 0 0\ncauses 0 0 0 0 0 {ns[1]} 0 {ns[0]} 0\n"}, keys=MEASURED)


def held_by(cause, ms=500, ran=100, seconds=10, longest=1, flags="-", policy=0, nice=0, holder="0 0", more="", queue=0, **header):
    """A traced thread waits so long for one cause, and as `more` says for others. `holder` is a policy and a priority."""
    parts = f"\t{cause} 0 {int(cause in CAUSES_WITH_HOLDERS)} {round(ms * MS)}{more}"
    totals = [sum(int(ns) for its, ns in re.findall(r"\t(\S+) \d \d (\d+)", parts) if its == name) for name in CAUSES[:-1]]
    thread = (task(7, ran, sum(totals) / MS, 9, start=NEW, flags=flags, policy=policy, priority=nice) +
              f"waits {sum(totals[1:])} {totals[0]} 0 0 {histogram(longest)}{parts}\n")
    totals[CAUSES.index("own")] += round(queue * seconds * SECOND)
    trace = (f"holder 1 8 8 {holder} -\t/\th\th\nholder 2 9 9 1 9 -\t/\trt\trt\ncpu 0 {sum(totals[1:])} {totals[0]} {histogram(longest)}\n"
             f"causes 0 {' '.join(map(str, totals))}\n")
    return run([100] * 4, seconds=seconds, last={"tasks": thread, "trace": trace}, keys=MEASURED, tasks="all", **header)


def waiting_limits(cause, **fixed):
    """The thresholds that the rules about a cause share."""
    workload = {"flags": "w", "pid": 7}
    rows = [
        ("0.03 tasks on average", {"ms": 300}, {"ms": 299}),
        ("10% of the time that it was runnable", {"ran": 4500}, {"ran": 4501}),
        ("a wait of 50 ms", {"ran": 9000, "longest": 50}, {"ran": 9000, "longest": 49}),
        ("the workload must wait for 50 ms", {"ms": 50, "seconds": 1, **workload}, {"ms": 49, "seconds": 1, **workload}),
    ]
    if "pid" not in fixed:
        rows += [("other tasks for 200 ms", {"ms": 200, "seconds": 1}, {"ms": 199, "seconds": 1}),
                 ("kernel threads for 2 s", {"ms": 2000, "flags": "k"}, {"ms": 1999, "flags": "k"})]
    return [(words, {"cause": cause, **fixed, **passes}, {"cause": cause, **fixed, **fails}) for words, passes, fails in rows]


def sleepers(ran=100, waited=200, slices=200, longest=1):
    """Twenty threads of the workload each wait so many ms in ten seconds, behind a neighbour."""
    ns = round(waited * MS)
    waits = f"waits {ns} 0 0 0 {histogram(longest)}\tneighbour 0 1 {ns}\n"
    threads = "".join(task(20 + i, ran, waited, slices, start=NEW, flags="w") + waits for i in range(20))
    totals = " ".join(str(20 * ns * (cause == "neighbour")) for cause in CAUSES[:-1])
    trace = f"holder 1 8 8 0 0 -\t/\th\th\ncpu 0 {20 * ns} 0 {histogram(longest)}\ncauses 0 {totals}\n"
    return run([100] * 4, last={"tasks": threads, "trace": trace}, keys=MEASURED, tasks="all", pid=20)


def costly(ms=100, calls=400, seconds=2):
    """Idle balancing takes far more, and does not count."""
    return traced(f"balancing 0 4 0 {SECOND} {ms * MS} 0 9999 {calls}\n", seconds=seconds)


def disturbed(intruder=0, device=0, timer=0, ipis=0, slices=0, seconds=10, busy=100, waiting=0, other_slices=0, policy=0):
    tasks = task(7, 900 * seconds, 1000 * waiting * seconds, slices, cpu=3, name="poller", policy=policy, start=NEW) + task(8, intruder, cpu=3, start=NEW)
    interrupts = f"24\teth0\t3:{device}\nLOC\tLocal timer interrupts\t3:{timer}\nRES\tRescheduling interrupts\t3:{ipis}\n"
    return run([0, 0, 0, busy], [waits(3, waiting, seconds, pcount=slices + other_slices)], seconds, isolated=True,
               last={"tasks": tasks, "interrupts": interrupts}, tasks="all")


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


def unexplained(busy=20, others=None, waiting=0.25):
    return run([busy, *[others or busy] * 3], [waits(0, waiting)])


def futile(attempts=1000, pulled=9, seconds=10, waiting=0.5):
    return run(add=[(0, "MC", {"newidle_lb_count": attempts, "newidle_lb_gained": pulled}), waits(3, waiting, seconds)], seconds=seconds)


def failed_pulls(failed=100, moved=25, waiting=0.25, slices=100):
    return run([50] * 4, [waits(1, waiting, pcount=slices), (0, "MC", {"newidle_lb_count": failed + moved, "newidle_lb_failed": failed})])


def far_pulls(far=100, near=299, seconds=10):
    return run(add=[(0, "PKG", {"idle_lb_gained": far}), (0, "MC", {"idle_lb_gained": near})], seconds=seconds)


def far_wakeups(far=4000, local=9333, seconds=10):
    return run(add=[(0, "PKG", {"ttwu_wake_remote": far}), (0, None, {"ttwu_count": far + local, "ttwu_local": local})], seconds=seconds)


def isolated(waiting=0.5, flags="-"):
    return run([0, 0, 0, 100], [waits(3, waiting)], isolated=True, last={"tasks": task(7, 1, 10**4 * waiting, 9, cpu=3, flags=flags, start=NEW)})


def misfit(attempts=20, seconds=10):
    return run(add=[(0, "MC", {"idle_lb_imbalance_misfit": attempts})], seconds=seconds)


def yields(count=5001, more_entries=0, seconds=10):
    return run([100], [(0, None, {"yld_count": count, "sched_count": more_entries})], seconds)


# For each threshold: its words in `explain`, an input that just passes it, and one that just fails.
BURST = {"waiting": 1, "busy": 20, "other_busy": 5}
NEIGHBOUR = {"cause": "neighbour"}
LONG = {**NEIGHBOUR, "longest": 200}
BEHIND_FIFO = {"cause": "real-time", "holder": "1 50", "flags": "k", "seconds": 1}
UNSEEN = {"waiting": 0.011, "slices": 20}
THRESHOLDS = {
    "waiting-beside-idle": (beside_idle, [
        ("0.5 tasks waiting", {}, {"waiting": 0.49}),
        ("30 points less busy", {"other_busy": 39}, {"other_busy": 41}),
        ("under 0.25 tasks waiting", {"other_waiting": 0.24}, {"other_waiting": 0.25}),
        ("have 1 task waiting", BURST, {**BURST, "waiting": 0.99}),
        ("be 15% busy", {**BURST, "busy": 15, "other_busy": 0}, {**BURST, "busy": 14, "other_busy": 0}),
        ("4 times as busy", BURST, {**BURST, "busy": 19}),
    ]),
    "saturated": (saturated, [
        ("over 50% busy", {"busy": 51}, {"busy": 50}),
        ("partition is at least 75% busy", {"others": 71}, {"others": 69}),
        ("0.5 tasks waiting", {}, {"waiting": 0.49}),
        ("20% of its waiting", {"held": 2}, {"held": 2.01}),
    ]),
    "throttled": (held_by, [
        *waiting_limits("quota"),
        ("50 times as much", {"cause": "quota", "more": f"\treal-time 0 2 {24_999 * MS}", "longest": 50},
         {"cause": "quota", "more": f"\treal-time 0 2 {25_000 * MS}", "longest": 50}),
    ]),
    "budget-exhausted": (held_by, [row for row in waiting_limits("budget", policy=1) if "ran" not in row[1]]),
    "starved": (held_by, [
        *waiting_limits("real-time", holder="1 50")[:-1],
        ("kernel threads count as other tasks", {**BEHIND_FIFO, "ms": 200}, {**BEHIND_FIFO, "ms": 199}),
        # Each step of nice is a factor of 1.25.
        ("8 times their weight", {**NEIGHBOUR, "holder": "0 -10"}, {**NEIGHBOUR, "holder": "0 -9"}),
        ("not niced", {**NEIGHBOUR, "holder": "0 -20"}, {**NEIGHBOUR, "holder": "0 -20", "nice": 1}),
        ("a wait of 200 ms", LONG, {**LONG, "longest": 199}),
        ("half of a wait", {**LONG, "longest": 1000}, {**LONG, "longest": 1001}),
        ("under 2 tasks waiting", {**LONG, "queue": 1.94}, {**LONG, "queue": 1.95}),
    ]),
    "noisy-neighbour": (held_by, waiting_limits("neighbour", flags="w", pid=7)),
    "disturbed-isolated": (disturbed, [
        ("0.5% of the time", {"intruder": 50}, {"intruder": 49}),
        ("10 ms in all", {"intruder": 10, "seconds": 1}, {"intruder": 9, "seconds": 1}),
        ("50 interrupts a second", {"device": 500}, {"device": 499}),
        ("50 in all", {"device": 50, "seconds": 0.5}, {"device": 49, "seconds": 0.5}),
        ("2 times HZ", {"timer": 5500}, {"timer": 5499}),
        ("2 timers and IPIs for each slice", {"ipis": 700, "slices": 100}, {"ipis": 699, "slices": 100}),
        ("90% busy", {**UNSEEN, "busy": 90}, {**UNSEEN, "busy": 89}),
    ]),
    "interrupt-load": (not_for_tasks(6), [("20% of the time", {"ticks": 200}, {"ticks": 199}),
                                          ("150 ms in all", {"ticks": 15, "seconds": 0.5}, {"ticks": 14, "seconds": 0.5})]),
    "stolen-time": (not_for_tasks(7), [("10% of a CPU's time", {"ticks": 100}, {"ticks": 99}),
                                       ("150 ms in all", {"ticks": 15, "seconds": 0.5}, {"ticks": 14, "seconds": 0.5})]),
    "stuck-on-little": (little, [("at least 90% busy", {}, {"busy": 89}), ("at most 25% busy", {}, {"big_busy": 26})]),
    "shared-cores": (siblings, [("1 s or more", {}, {"seconds": 0.99, "busy": 100, "other_busy": 0}), ("at least 90% busy", {}, {"busy": 89}),
                                ("over 15% busy", {}, {"other_busy": 16})]),
    "split-domains": (split, [("at most 20% busy", {}, {"idle_busy": 21}), ("half as many", {"others": ()}, {"queued": (0, 1, 2), "others": ()})]),
    "unexplained-waiting": (unexplained, [
        ("at most 50% busy", {"busy": 50, "others": 100, "waiting": 0.6}, {"busy": 51, "others": 100, "waiting": 0.6}),
        ("under 75% busy", {"busy": 74, "waiting": 0.6}, {"busy": 75, "waiting": 0.6}),
        ("0.25 tasks waiting", {}, {"waiting": 0.24}),
        ("less than its busy time", {"busy": 30, "waiting": 0.301}, {"busy": 31, "waiting": 0.301}),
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
        ("Kernel threads do not count", {}, {"flags": "k"}),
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

    def test_a_pool_of_light_sleepers_has_no_noisy_neighbour_up_to_the_numbers_stated(self):
        explanation = " ".join(self.out("explain", "noisy-neighbour").split())
        for words, passes, fails in [
            ("under 10% of its time", {"ran": 801}, {"ran": 799}),
            ("under 3% of it", {"waited": 301}, {"waited": 299}),
            ("5 ms on average", {"slices": 40}, {"slices": 41}),
            ("20 ms each", {"longest": 20}, {"longest": 19}),
        ]:
            with self.subTest(words):
                self.assertIn(words, explanation)
                found = [codes(self.report(sleepers(**case))["findings"]) for case in (passes, fails)]
                self.assertEqual(["noisy-neighbour" in one for one in found], [True, False])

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

    def test_threads_are_named_down_to_a_tenth_of_the_first(self):
        def named(*waited_ms):
            threads = "".join(f"{10 + i} 9 {NEW} 0 {ms * 10**6} 1 0 {'abcde'[i]}\n" for i, ms in enumerate(waited_ms))
            return re.findall(r"Waiting most: (.*?)\.", self.message(threads=threads))
        self.assertEqual(named(102, 103, 1000, 101, 104), ["c/12, e/14, b/11 and 2 more"])
        self.assertEqual(named(102, 103, 1000, 100, 104), ["c/12, e/14, b/11 and 1 more"])
        self.assertEqual(named(1000, 100, 99), ["a/10"])
        self.assertEqual(named(700, 700), ["a/10, b/11"])
        # Together they must have done a tenth of the CPU's 5 s.
        self.assertEqual([named(500), named(499)], [["a/10"], []])
