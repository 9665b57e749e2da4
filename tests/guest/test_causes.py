"""How a trace divides waiting: against perf's record of every switch, and on planted causes. See causes.sh."""
import subprocess
from collections import Counter
from itertools import dropwhile
from statistics import median_low

from guest import HERE, Guest
from causes_input import UNSEEN, Waiting, read_perf, read_recording
from support import MS, SECOND

CAUSES = ["quota", "budget", "interrupt", "own", "real-time", "kernel", "neighbour", "idle"]
DEADLINE = 6
COMPARED = {  # each victim's holders
    "mixed": ["hog", "urgent"], "forked": ["brief", "hog"], "queued": ["crowd", "herd", "queued"],
    "jostled": ["throng", "swarm", "jostled"], "shoved": ["left", "right"], "starved": ["rally", "urgent"],
    "pestered": ["rally", "urgent"], "mobbed": ["rally", "urgent"]}


def perf_program():
    return subprocess.check_output([HERE / "fetch", "perf"], text=True).strip()


class Compared:
    """For any machine."""

    @classmethod
    def read(cls, folder):
        cls.times, cls.readings, cls.trace = read_recording(folder / "causes.data")
        tids = set().union(*map(cls.tids, [*COMPARED, "sleeper", "sibling", "exempt"]))
        cls.perf = read_perf(perf_program(), folder / "perf.data", tids)

    @classmethod
    def tids(cls, name):
        """The threads that do the work."""
        return {reading.tid for reading in cls.readings if reading.name == name and reading.tid != reading.pid}

    def readings_of(self, name):
        tids = self.tids(name)
        return [reading for reading in self.readings if reading.tid in tids]

    def traced(self, name):
        return sum((reading.waiting for reading in self.readings_of(name)), Waiting())

    def truth(self, name):
        return sum((self.perf[tid] for tid in self.tids(name)), Waiting())

    def lines(self, kind):
        return [line.split(" ", 1)[1] for line in self.trace if line.startswith(kind + " ")]

    def assert_share(self, victim, holder):
        """perf gives a holder the interrupts and the stolen time of its turns too."""
        traced, truth = self.traced(victim), self.truth(victim)
        self.assertGreater(truth.holders[holder], 0)
        self.assertLess(traced.holders[holder], truth.holders[holder] + truth.holders[UNSEEN] + 0.03 * truth.ns)
        self.assertGreater(traced.holders[holder] + traced.causes["interrupt"], truth.holders[holder] - 0.03 * truth.ns)

    def test_each_holder_has_its_share(self):
        for victim, holders in COMPARED.items():
            for holder in holders:
                with self.subTest(victim=victim, holder=holder):
                    self.assert_share(victim, holder)

    def test_the_sums_agree(self):
        for victim in COMPARED:
            with self.subTest(victim):
                truth = self.truth(victim)
                self.assertLess(self.traced(victim).ns, 1.02 * truth.ns)
                self.assertGreater(self.traced(victim).ns, 0.98 * truth.ns - truth.holders[UNSEEN])

    def test_every_wait_is_counted_and_the_medians_agree(self):
        for victim in [*COMPARED, "sleeper"]:
            with self.subTest(victim):
                self.assertEqual(len(self.traced(victim).lengths), len(self.truth(victim).lengths))
                # The first thread of "shoved" only moves the second. It wakes so rarely that perf's hook runs cold, and
                # under emulation its waits are then about 20 us longer for perf than for a second perf in the same run.
                tids = {max(self.tids(victim))} if victim == "shoved" else self.tids(victim)
                traced = [ns for reading in self.readings if reading.tid in tids for ns in reading.waiting.lengths]
                truth = [ns for tid in tids for ns in self.perf[tid].lengths]
                self.assertEqual(len(traced), len(truth))
                # Some have few waits, far apart, so one that perf timed late can move the median by a rank.
                middle = (len(truth) - 1) // 2
                least, *_, most = sorted(truth)[middle - 1:middle + 2]
                self.assertGreater(median_low(traced), least - max(least / 4, 2000))
                self.assertLess(median_low(traced), most + max(most / 4, 2000))

    def test_a_wait_that_migrates_is_divided_between_its_cpus(self):
        traced, truth = self.traced("shoved"), self.truth("shoved")
        for cpu in [0, 1]:
            self.assertAlmostEqual(traced.cpus[cpu], truth.cpus[cpu], delta=0.03 * truth.ns + truth.holders[UNSEEN])

    def test_a_holder_gives_its_cause(self):
        for victim, holder, cause in [("mixed", "hog", "neighbour"), ("mixed", "urgent", "real-time"),
                                      ("queued", "queued", "own"), ("member", "teammate", "own")]:
            parts = [part for reading in self.readings_of(victim) for part in reading.parts]
            self.assertEqual({part[0] for part in parts if part[1] == holder}, {cause})
        parts = [part for reading in self.readings for part in reading.parts]
        self.assertIn("kernel", {cause for cause, _, _ in parts})

    def test_no_thread_waits_behind_itself(self):
        self.assertEqual([reading.name for reading in self.readings if reading.tid in reading.holder_tids], [])

    def test_the_parts_fit_in_the_sums(self):
        for reading in self.readings:
            self.assertLessEqual(sum(reading.waiting.causes.values()), reading.waiting.ns)
            self.assertEqual(reading.waiting.causes["quota"], reading.throttled_ns)

    def test_the_cpus_have_what_the_threads_have(self):
        threads, cpus = Counter(), Counter()
        for reading in self.readings:
            threads.update({**reading.waiting.causes, "all": reading.waiting.ns})
        for line in self.lines("causes"):
            cpus.update(dict(zip(CAUSES, map(int, line.split()[1:]))))
        cpus["all"] = sum(int(ns) for line in self.lines("cpu") for ns in line.split()[1:3])
        for cause in [*CAUSES, "all"]:
            self.assertAlmostEqual(cpus[cause], threads[cause], delta=0.01 * threads["all"], msg=cause)


class Planted(Compared):
    script = "causes.sh"
    tools = ["-s", "120", "-t", "1x2x1", "-p", "-b", "chrt"]

    @classmethod
    def setUpClass(cls):
        super().setUpClass()
        cls.read(cls.back)

    def worst_waits(self, name):
        """Gives the length of each, its parts under a quota and a budget, and the time of those that ran instead."""
        tids = self.tids(name)
        for words, _, _, *others in (line.split("\t") for line in self.lines("wait")):
            tid, _, _, _, _, wait_ns, throttled_ns, _, _, budget_ns = words.split()
            if int(tid) in tids:
                yield (int(wait_ns) + int(throttled_ns), int(throttled_ns), int(budget_ns),
                       sum(int(other.split()[1]) for other in others))

    def since_first_throttle(self, name):
        """The quota is set only once the case has started, which takes long on a busy host."""
        readings = dropwhile(lambda reading: not reading.throttled_ns, self.readings_of(name))
        return sum((reading.waiting for reading in readings), Waiting())

    def test_one_that_runs_only_while_a_quota_holds_the_task_is_innocent(self):
        held = self.since_first_throttle("held")
        self.assertGreater(held.causes["quota"], 0.7 * held.ns)
        self.assertGreater(self.traced("meek").ns, 0)
        self.assertLess(held.holders["meek"], 0.15 * held.ns)

    def test_time_under_a_quota_is_part_of_the_wait(self):
        self.assertGreater(max(reading.max_ns for reading in self.readings_of("held")), 50 * MS)
        self.assertGreater(max(self.traced("held").lengths), 50 * MS)
        self.assertGreater(max(throttled_ns for _, throttled_ns, _, _ in self.worst_waits("held")), 50 * MS)

    def test_a_worst_wait_lists_nobody_for_the_time_that_a_limit_held_it(self):
        for name in ["held", "sibling", "greedy", "overrun"]:
            for ns, throttled_ns, budget_ns, others_ns in self.worst_waits(name):
                self.assertLessEqual(throttled_ns + budget_ns + others_ns, ns)

    def test_a_sibling_can_spend_the_quota(self):
        sibling = self.since_first_throttle("sibling")
        self.assertGreater(sibling.causes["quota"], 0.5 * sibling.ns)
        self.assertLess(sibling.holders["meek"], 0.15 * sibling.ns)
        self.assert_share("sibling", "spender")
        self.assertGreater(sum(sibling.causes.values()), 0.97 * sibling.ns)

    def test_a_quota_does_not_hold_a_real_time_task(self):
        self.assertEqual(self.traced("exempt").causes["quota"], 0)
        self.assert_share("exempt", "urgent")

    def test_a_real_time_task_that_must_give_way_waits_for_its_budget(self):
        """To real-time throttling, or from Linux 6.12 to the fair server."""
        greedy = self.traced("greedy")
        self.assertGreater(greedy.causes["budget"], 20 * MS)
        self.assertLess(greedy.holders["hog"], 0.1 * greedy.ns)

    def test_a_deadline_task_that_overruns_waits_for_its_budget(self):
        readings = [reading for reading in self.readings_of("overrun") if reading.budget == ["10000000 100000000"]]
        overrun = sum((reading.waiting for reading in readings), Waiting())
        self.assertGreater(overrun.causes["budget"], 0.5 * overrun.ns)
        self.assertGreater(max(budget_ns for _, _, budget_ns, _ in self.worst_waits("overrun")), 50 * MS)

    def test_a_deadline_task_that_yields_is_not_waiting(self):
        periodic = self.traced("periodic")
        self.assertGreater(len(periodic.lengths), 2)
        self.assertLess(periodic.ns, 0.5 * SECOND)

    def test_an_open_wait_is_counted_once_and_from_the_start_of_the_run(self):
        readings = [reading for reading in self.readings if reading.budget == ["5000000 4000000000"]]
        self.assertEqual([reading.sample for reading in readings], list(range(len(self.times))))
        so_far = 0
        for reading in readings[1:-1]:
            so_far += reading.waiting.ns
            # A sample's scan comes between its own clock and the next sample's.
            self.assertLess(max(so_far, reading.open_ns), self.times[reading.sample + 1] - self.times[0])
        self.assertGreater(so_far, 0.9 * (self.times[-2] - self.times[0]))
        self.assertGreater(max(reading.open_ns for reading in readings), 3 * SECOND)

    def test_a_holder_has_the_name_that_it_ended_its_turn_with(self):
        """chrt holds the CPU too while it starts, but is real-time only for its last moments."""
        real_time = Counter()
        for reading in self.readings_of("bystander"):
            for cause, holder, ns in reading.parts:
                real_time[holder] += ns if cause == "real-time" else 0
        self.assertGreater(real_time["awk"], real_time["chrt"])

    def test_a_thread_leaves_its_past_in_its_old_cgroup(self):
        ran_ns = 0
        for tid in self.tids("mover"):
            readings = [reading for reading in self.readings if reading.tid == tid]
            cgroups, counts = [reading.cgroup for reading in readings], [reading.ran_ns for reading in readings]
            self.assertEqual(cgroups, sorted(cgroups, key=["/before", "/after"].index))
            self.assertEqual(counts, sorted(counts))
            ran_ns += counts[cgroups.index("/after") - 1]
        leader = self.readings_of("mover")[0].pid
        ran_ns += max(each.ran_ns for each in self.readings if (each.tid, each.cgroup) == (leader, "/before"))
        self.assertAlmostEqual(ran_ns, int(self.said["usage_usec"]) * 1000, delta=50 * MS)


class Causes15(Planted, Guest):
    options = ["-k", "v15", *Planted.tools]


class Causes16(Planted, Guest):
    options = ["-k", "v16", *Planted.tools]


class Causes17(Planted, Guest):
    options = ["-k", "v17", *Planted.tools]
