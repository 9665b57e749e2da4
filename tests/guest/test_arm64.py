"""A cross-build on an emulated arm64 machine, with the kernel's own PMU driver. This machine's build reads its recordings."""
import json
import os

from decisions_truth import DecisionsTruth
from guest import Guest
from support import by, codes
from trace_truth import TraceTruth


class Arm64(Guest):
    runner = "run-arm64"
    programs = [os.path.join(os.environ["ARM64_BUILD"], path) for path in ["bin/schedstats", "tests/guest/load"]]

    def tree(self):
        return [(domain["level"], domain["span"]) for domain in json.loads(self.text("topology.json"))["domains"]]


class BigLittle(Arm64):
    script = "arm64.sh"

    def test_each_kind_of_core_is_a_cluster(self):
        self.assertEqual(self.tree(), [("MC", "0-7"), ("CLS", "0-3"), ("CLS", "4-7")])

    def test_eight_events_share_seven_counters(self):
        report = self.recorded("multiplexed")
        cpu = report["cpus"][4]
        self.assertIn("event-multiplexed", codes(report["notes"]))
        self.assertAlmostEqual(sum(cpu["metrics"][f"{name}_coverage_pct"] for name in cpu["events"]), 700, delta=15)
        for count in cpu["events"].values():  # QEMU's cycle counter runs at 1 GHz
            self.assertAlmostEqual(count / report["elapsed"]["seconds"], 1e9, delta=2e8)

    def test_only_events_that_open_are_listed(self):
        listed = self.text("listed").split()
        self.assertEqual(("cycles" in listed, "LLC-prefetches" in listed), (True, False))
        self.assertIn("does not support it", self.text("lacking.err"))

    def test_tasks_confined_to_little_cores_are_stuck(self):
        report = self.recorded("little")
        self.assertEqual([cpu["core_kind"] for cpu in report["cpus"]], ["little"] * 4 + ["big"] * 4)
        self.assertEqual([report["findings"][0][key] for key in ["code", "basis"]], ["stuck-on-little", "measured"])

    def test_heavy_tasks_on_little_cores_are_misfits(self):
        finding = by("code", self.recorded("misfit")["findings"])["misfit"]
        self.assertRegex(finding["cpus"], "^[4-7,-]+$")


class Instructions(Arm64):
    script, options = "arm64-pmu.sh", ["-u", "-i"]

    def test_equal_cores_are_still_in_clusters(self):
        self.assertEqual(self.tree(), [("MC", "0-7"), ("CLS", "0-3"), ("CLS", "4-7")])

    def test_an_instruction_takes_a_cycle(self):
        self.assertAlmostEqual(self.recorded("ipc")["cpus"][5]["metrics"]["ipc"], 1, places=3)

    def test_the_modes_add_up(self):
        events = self.recorded("ipc")["cpus"][5]["events"]
        # It spins for 50 ms at 1 GHz, and for up to two ticks more before the main thread gets the CPU to end it.
        self.assertAlmostEqual(events["cycles:u"], 5e7, delta=8e6)
        for both in [events["cycles:u"] + events["cycles:k"], events["cycles:u:k"]]:
            self.assertAlmostEqual(both / events["cycles"], 1, places=2)


class Trace(TraceTruth, Arm64):
    options, hop_levels = ["-u"], ["CLS", "MC"]


class Decisions(DecisionsTruth, Arm64):
    options, has_several_caches = ["-u"], False
