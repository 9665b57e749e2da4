"""Hosts that are set up otherwise: their cgroups, disks, lockdown, and Linux 5.10."""
from guest import Guest
from support import SECOND, by, codes, minus, of_kernel, parse, snapshots_in, unpack


class Cgroups(Guest):
    script, options = "cgroups.sh", ["-t", "1x2x1"]

    def test_every_name_reads_back_apart(self):
        for name in ["names", "traced-names"]:
            threads = self.recorded(name, "--by", "thread")["threads"]
            self.assertEqual(sorted(thread["cgroup"] for thread in threads if thread["name"] == "spin"),
                             ["/..x", ("/" + "\\xe9" * 255) * 5, "/x", "/x (deleted)"])

    def test_the_root_has_no_less_than_its_children(self):
        rows = self.recorded("names", "--by", "cgroup")["cgroups"]
        children = sum(row["counters"]["usage_ns"] for row in rows[1:] if row["path"].count("/") == 1)
        self.assertGreaterEqual(rows[0]["counters"]["usage_ns"], children)

    def test_hidepid_gets_a_note_unless_root_records(self):
        self.assertIn("hidepid", by("code", self.recorded("hidden")["notes"])["tasks-hidden"]["message"])
        self.assertNotIn("tasks-hidden", codes(self.recorded("root")["notes"]))

    def test_the_file_is_for_the_user_who_ran_sudo(self):
        self.assertEqual(self.said["owner"], "600 1000:1000")

    def test_among_3000_one_thread_uses_no_more_than_the_run(self):
        report = self.recorded("crowd", "--by", "cgroup")
        row = by("path", report["cgroups"])["/busy"]
        # A reading within 100 ms of either end counts as exact.
        self.assertLess(row["counters"]["usage_ns"] / SECOND, report["elapsed"]["seconds"] + 0.2)
        self.assertTrue(row["counters"]["usage_ns"] > SECOND or not row["complete"])


class HybridCgroups(Guest):
    script, options = "cgroups-v1.sh", ["-k", "v15", "-t", "1x2x1"]

    def test_a_renamed_cgroup_has_only_what_it_used_in_the_run(self):
        rows = by("path", self.recorded("renamed", "--by", "cgroup")["cgroups"])
        old, new = (rows[path]["counters"]["usage_ns"] for path in ["/old", "/new"])
        self.assertTrue(0 < new and old + new <= int(self.said["used"]), (old, new, self.said))

    def test_a_task_in_both_trees_counts_once_in_the_root(self):
        report = self.recorded("both", "--by", "cgroup")
        self.assertLess(report["cgroups"][0]["counters"]["usage_ns"] / SECOND, 2 * report["elapsed"]["seconds"] + 0.4)

    def test_a_unit_is_found_in_systemds_tree(self):
        for name in ["unit", "traced-unit"]:
            threads = self.recorded(name, "--by", "thread")["threads"]
            self.assertEqual({(thread["pid"], thread["cgroup"]) for thread in threads},
                             {(int(self.said["api"]), "/system.slice/api.service")})


class SmallDisks(Guest):
    script, options = "disks.sh", ["-t", "1x4x1"]

    def test_it_writes_to_the_end_and_says_if_it_keeps_less(self):
        for tenths in [27, 15, 7]:
            with self.subTest(tenths):
                lines, report = unpack(self.back / f"{tenths}.data"), self.recorded(tenths)
                last_ns = max(int(line["monotonic_ns"]) for line in lines if line["type"] == "sample")
                self.assertEqual((self.said[f"status-{tenths}"], lines[-1]["type"]), ("0", "end"))
                self.assertGreater(last_ns - int(lines[0]["run_ns"]), 9 * SECOND)
                self.assertTrue(report["elapsed"]["seconds"] >= 2 or "that fit" in self.text(f"{tenths}.err"))

    def test_a_restart_on_a_disk_that_others_have_filled_keeps_the_history(self):
        self.assertIn("No space left on device", self.text("full.err"))
        self.assertEqual(self.recorded("full", "--run", 1)["total"], self.recorded("before")["total"])

    def test_a_runaway_log_does_not_get_the_history(self):
        self.assertGreater(int(self.said["after-runaway"]), int(self.said["before-runaway"]) * 0.4)


class Settings:
    script = "settings.sh"

    def test_diff_shows_a_changed_feature(self):
        self.assertRegex(self.out("diff", self.back / "on.data", self.back / "off.data"), r"WA_IDLE.*on.*off")

    def test_bench_sets_one_and_puts_it_back(self):
        self.assertEqual((sorted(self.text("seen").split()), self.said["after"]),
                         (["NO_WA_IDLE"] * 2 + ["WA_IDLE"] * 2, "0 WA_IDLE"))

    def test_lockdown_is_named_and_recording_goes_on(self):
        for name in ["feature", "trace"]:
            self.assertIn("kernel is locked down", self.text(f"{name}.err"))
            self.assertNotRegex(self.text(f"{name}.err"), "needs root|5.18")
        self.assertGreater(self.recorded("locked")["total"]["counters"]["pcount"], 0)


class Levels:
    """Two cores of two threads. The kernel's own imbalance_pct is 110 for SMT and 117 for MC."""
    script = "levels.sh"

    def test_a_levels_tunable_is_set_on_every_cpu_and_put_back(self):
        self.assertEqual((self.text("plain"), self.said["restored"], self.said["verbose"]),
                         ("4 MC 150 4 SMT 110\n", "4 MC 117 4 SMT 110", "N"))

    def test_it_is_set_after_hotplug_has_renumbered_the_domains(self):
        self.assertEqual((self.text("hotplug"), self.said["hotplugged"]),
                         ("3 MC 150 2 SMT 110\n", "3 MC 117 2 SMT 110"))

    def test_hotplug_during_a_run_fails_it(self):
        self.assertEqual(self.said["lost"], "1")
        self.assertIn("was set to 150, and reads back as 117", self.text("lost.err"))


class Levels5(Levels, Guest):
    options = ["-k", "old", "-t", "1x2x2"]


class Levels7(Levels, Guest):
    options = ["-k", "v17", "-t", "1x2x2"]

    def test_it_is_put_back_though_the_command_hid_the_domains(self):
        self.assertEqual(self.said["hidden"], "4 MC 117 4 SMT 110")

    def test_the_slice_is_set_after_hotplug_has_reset_it(self):
        self.assertEqual(self.text("slice"), "5000000\n")

    def test_what_an_offline_cpu_refuses_is_restored_once_it_is_back(self):
        self.assertEqual(set(self.text("server").split()), {"40000000"})
        self.assertIn("its CPU is offline", self.text("server.err"))
        self.assertEqual(self.said["server"], "50000000")


class Settings7(Settings, Guest):
    options = ["-k", "v17", "-t", "1x2x1"]

    def test_lockdown_is_named_for_a_tunable_and_without_securityfs(self):
        for name in ["tunable", "unmounted"]:
            self.assertIn("locked down", self.text(f"{name}.err"))
            self.assertNotIn("5.18", self.text(f"{name}.err"))


class Settings5(Settings, Guest):
    options = ["-k", "old"]

    def test_the_report_is_the_difference_of_the_kernels_text(self):
        texts, report = snapshots_in(self.back / "on.data"), self.recorded("on")
        before, after = parse(texts[0]), parse(texts[-1])
        for cpu in report["cpus"]:
            (old, old_chain), (new, chain) = before[cpu["cpu"]], after[cpu["cpu"]]
            self.assertEqual(of_kernel(cpu["counters"]), minus(new, old))
            self.assertEqual([domain["counters"] for domain in cpu["domains"]],
                             [minus(b, a) for (_, a), (_, b) in zip(old_chain, chain)])
        self.assertEqual([level["name"] for level in report["levels"]], ["SMT", "MC", "DIE"])

    def test_a_domains_setting_has_its_later_name(self):
        self.assertEqual(sorted(self.text("imbalance").split()), ["120", "130"])

    def test_a_trace_is_refused_for_the_kernels_age(self):
        self.assertIn("needs Linux 5.18 or later, and this is 5.10", self.text("old-trace.err"))
