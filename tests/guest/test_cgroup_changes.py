"""A traced task that changes cgroup leaves its past in the old one. See cgroup-changes.sh."""
from guest import Guest
from causes_input import read_recording
from support import SECOND, by, codes

# A task is in each cgroup for 1.5 s or more. This allows for the length of the samples, on a busy host.
SLACK_NS = 0.6 * SECOND


class Changes:
    script = "cgroup-changes.sh"
    tools = ["-s", "120", "-t", "1x5x1", "-b", "chrt"]

    def assert_divided(self, name, in_old, in_new):
        """The task never sleeps, so those counters add up to the times that it spent in each cgroup."""
        report = self.recorded("once", "--by", "cgroup")
        start_ns, elapsed_ns = report["start"]["monotonic_ns"], report["elapsed"]["seconds"] * SECOND
        came, went = ([float(word) * SECOND for word in self.said.get(f"{age}-{name}", "").split()]
                      or [start_ns + elapsed_ns] for age in ["new", "old"])
        least_ns, most_ns = went[0] - came[-1] - SLACK_NS, went[-1] - came[0] + SLACK_NS
        old, new = (by("path", report["cgroups"])[f"/{age}-{name}"]["counters"] for age in ["old", "new"])
        for ns in [sum(new[key] for key in in_new), elapsed_ns - sum(old[key] for key in in_old)]:
            self.assertGreater(ns, least_ns)
            self.assertLess(ns, most_ns)

    def test_an_open_wait_is_divided_at_the_change(self):
        for name in ["leader", "starved"]:
            with self.subTest(name):
                self.assert_divided(name, ["real_time_wait_ns"], ["real_time_wait_ns"])

    def test_a_cgroup_that_it_entered_and_left_in_one_wait_has_its_part(self):
        self.assert_divided("visiting", ["wait_ns"], ["wait_ns"])

    def test_the_old_quota_keeps_the_time_that_it_held_the_task(self):
        """Linux 6.12 can then leave it queued on its idle CPU for a second."""
        self.assert_divided("throttled", ["quota_wait_ns"], ["rq_cpu_time", "idle_wait_ns"])

    def test_a_turn_is_divided_at_each_change(self):
        for name in ["running", "stopped"]:
            with self.subTest(name):
                self.assert_divided(name, ["rq_cpu_time"], ["rq_cpu_time"])

    def test_changes_during_samples_count_no_time_twice(self):
        times, readings, _ = read_recording(self.back / "often.data")
        readings = [reading for reading in readings if reading.name == "yield"]
        self.assertLessEqual({"/old-running", "/new-running"}, {reading.cgroup for reading in readings})
        for tid in {reading.tid for reading in readings}:
            own = [reading for reading in readings if reading.tid == tid]
            counts = [reading.ran_ns for reading in own]
            self.assertEqual(counts, sorted(counts))
            self.assertLess(sum(reading.waiting.ns for reading in own), times[-1] - times[0])

    def test_a_thread_that_sleeps_through_70_changes_loses_nothing(self):
        report = self.recorded("often", "--by", "thread")
        self.assertNotIn("trace-lost", codes(report["notes"]))
        self.assertIn(("duty", "/new-stopped"), [(row["name"], row["cgroup"]) for row in report["threads"]])


class Changes15(Changes, Guest):
    options = ["-k", "v15", *Changes.tools]


class Changes16(Changes, Guest):
    options = ["-k", "v16", *Changes.tools]


class Changes17(Changes, Guest):
    options = ["-k", "v17", *Changes.tools]
