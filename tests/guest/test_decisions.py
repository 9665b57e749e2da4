"""record --decisions, and the domains' flags, on real kernels of each schedstat version."""
import json

from decisions_truth import LLC, DecisionsTruth
from guest import Guest, PageInGuest
from support import by, codes

TOOLS = ["-b", "chrt", "-b", "taskset"]
TUNABLES = ["min_interval", "max_interval", "busy_factor", "imbalance_pct", "cache_nice_tries"]


class Truth15(DecisionsTruth, Guest):
    options = ["-k", "v15", *TOOLS]


class Truth16InARingOfNodes(DecisionsTruth, Guest):
    options = ["-k", "v16", "-n", "-t", "4x1x2", *TOOLS]


class Truth17(DecisionsTruth, Guest):
    options = ["-k", "v17", *TOOLS]

    def test_llc_preference(self):
        report = self.assert_planted(LLC, "llc-preference")
        self.assertIn("echo 0 > /sys/kernel/debug/sched/llc_balancing/enabled",
                      [command for finding in report["findings"] for command in finding["commands"]])


class Relaxed:
    script = "newidle.sh"
    tools = ["-a", "relax_domain_level=1", "-b", "/usr/sbin/bpftool", *TOOLS]

    def test_flags_and_tunables_are_those_of_debugfs_while_verbose_is_off(self):
        self.assertEqual((self.said["verbose"], self.said["loaded"]), ("N", "0"))
        for report in [json.loads(self.text("topology.json")), self.recorded("relaxed")]:
            self.assertEqual([" ".join(str(row[name]) for name in [*TUNABLES, "flags"])
                              for row in report["level_settings"]],
                             self.text("debugfs").splitlines())
            self.assertEqual({row["cpus"] for row in report["level_settings"]}, {"0-7"})

    def test_the_outer_levels_never_balance_on_going_idle_and_the_report_says_why(self):
        report = self.recorded("relaxed", "--by", "decision")
        outer = [level["name"] for level in report["levels"][1:]]
        newidle = [row for row in report["decisions"] if row["idle_type"] == "newidle"]
        self.assertEqual({row["level"] for row in newidle if row["count"]}, {"SMT"})
        self.assertIn(f"at {', '.join(outer)}: the boot parameter relax_domain_level=1 clears",
                      by("code", report["notes"])["no-newidle"]["message"])

    def test_without_the_counters_only_wake_ups_are_placed(self):
        report = self.recorded("no-counters", "--by", "decision")
        self.assertIn("probe-missing", codes(report["notes"]))
        self.assertEqual(({row["count"] for row in report["decisions"]}, report["refusals"]), ({None}, []))
        self.assertGreater(sum(row["count"] for row in report["placements"]), 20)

    def test_beside_a_real_time_hog_it_goes_on_without_probes(self):
        report = self.recorded("hog", "--by", "decision")
        self.assertIn("a real-time task holds a CPU", by("code", report["notes"])["probe-missing"]["message"])
        self.assertEqual((report["refusals"], report["placements"]), ([], []))
        self.assertIn("failed", by("outcome", report["decisions"]))


class Relaxed15(Relaxed, Guest):
    options = ["-k", "v15", *Relaxed.tools]


class Relaxed16(Relaxed, Guest):
    options = ["-k", "v16", *Relaxed.tools]


class Relaxed17InARingOfNodes(Relaxed, Guest):
    options = ["-k", "v17", "-n", "-t", "4x1x2", *Relaxed.tools]


class WalkThrough(PageInGuest):
    page, helper, preparation = "docs/why-did-the-balancer-not-move-it.md", "tuned", "sh /in/tuned"
    options = ["-t", "1x4x1"]

    def test_its_commands_reach_its_conclusions(self):
        self.assertEqual({self.said[str(i)] for i in range(len(self.commands))}, {"0"})
        self.assertEqual(self.recorded("stuck", "--by", "decision")["refusals"][0]["reason"], "cache-hot")
        rows = by("name", self.json("diff", self.back / "stuck.data", self.back / "moved.data")["rows"])
        stuck, moved = rows["refused_cache_hot"]["values"]
        self.assertLess(moved, stuck / 2)

    def test_a_full_search_leaves_next_to_no_wake_up_beside_an_idle_cpu(self):
        """The kernel's search and the probe's are made a moment apart."""
        rows = by("name", self.json("diff", self.back / "search.data")["diffs"][0]["rows"])
        self.assertLess(rows["wakeups_beside_idle"]["values"][1], rows["wakeups_onto_busy"]["values"][1] / 10)
