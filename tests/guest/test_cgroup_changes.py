"""A traced task that changes cgroup leaves its past in the old one. See cgroup-changes.sh."""
from guest import Guest
from causes_input import read_recording
from support import SECOND, by

# A change is 1.5 s or more from either sample. This allows for the samples' own length, on a busy host.
SLACK_NS = 0.6 * SECOND


class Changes:
    script = "cgroup-changes.sh"
    tools = ["-s", "120", "-t", "1x5x1", "-b", "chrt"]

    def assert_divided(self, name, old_counter, new_counter):
        """The task never sleeps, so those counters are the times before and after the change."""
        report = self.recorded("once", "--by", "cgroup")
        rows, start_ns = by("path", report["cgroups"]), report["start"]["monotonic_ns"]
        earliest_ns, latest_ns = (float(word) * SECOND - start_ns for word in self.said[name].split())
        old, new = (rows[f"/{age}-{name}"]["counters"] for age in ["old", "new"])
        elapsed_ns = report["elapsed"]["seconds"] * SECOND
        self.assertGreater(old[old_counter], earliest_ns - SLACK_NS)
        self.assertLess(old[old_counter], latest_ns + SLACK_NS)
        self.assertGreater(new[new_counter], elapsed_ns - latest_ns - SLACK_NS)
        self.assertLess(new[new_counter], elapsed_ns - earliest_ns + SLACK_NS)

    def test_an_open_wait_is_divided_at_the_change(self):
        for name in ["leader", "starved"]:
            with self.subTest(name):
                self.assert_divided(name, "real_time_wait_ns", "real_time_wait_ns")

    def test_the_old_quota_keeps_the_time_that_it_held_the_task(self):
        self.assert_divided("throttled", "quota_wait_ns", "rq_cpu_time")

    def test_a_turn_is_divided_at_the_change(self):
        for name in ["running", "stopped"]:
            with self.subTest(name):
                self.assert_divided(name, "rq_cpu_time", "rq_cpu_time")

    def test_changes_during_samples_count_no_time_twice(self):
        times, readings, _ = read_recording(self.back / "often.data")
        readings = [reading for reading in readings if reading.name == "yield"]
        self.assertLessEqual({"/old-running", "/new-running"}, {reading.cgroup for reading in readings})
        for tid in {reading.tid for reading in readings}:
            own = [reading for reading in readings if reading.tid == tid]
            counts = [reading.ran_ns for reading in own]
            self.assertEqual(counts, sorted(counts))
            self.assertLess(sum(reading.waiting.ns for reading in own), times[-1] - times[0])


class Changes15(Changes, Guest):
    options = ["-k", "v15", *Changes.tools]


class Changes16(Changes, Guest):
    options = ["-k", "v16", *Changes.tools]


class Changes17(Changes, Guest):
    options = ["-k", "v17", *Changes.tools]
