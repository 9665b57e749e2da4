"""The product on real kernels of each schedstat version. Emulation stretches time: only counts are judged."""
import collections
import json
import re
import statistics
import subprocess
import tempfile

import planted
from guest import Guest, PageInGuest
from support import SECOND, by, codes, minus, of_kernel, parse, snapshots_in, unpack


def notes_in(report):
    """On a busy host, an emulated CPU loses ticks, samples are late, and some waits are long."""
    return [code for code in codes(report["notes"]) if code not in ["busy-estimated", "samples-late", "waits-late", "waits-open"]]


class EveryKernel:
    script = "kernel.sh"

    def test_the_report_is_the_difference_of_the_kernels_text(self):
        texts, report = snapshots_in(self.back / "plain.data"), self.recorded("plain")
        before, after = parse(texts[0]), parse(texts[-1])
        self.assertEqual((report["schedstat_version"], report["hz"], notes_in(report)), (self.version, 250, ["no-domains"]))
        for cpu in report["cpus"]:
            (old, old_chain), (new, chain) = before[cpu["cpu"]], after[cpu["cpu"]]
            self.assertEqual(of_kernel(cpu["counters"]), minus(new, old))
            self.assertEqual([d["counters"] for d in cpu["domains"]], [minus(b, a) for (_, a), (_, b) in zip(old_chain, chain)])
        self.assertGreater(report["total"]["counters"]["sched_count"], 100)
        self.assertGreater(report["total"]["metrics"]["busy_pct"], 0)
        self.assertIn("7 no domains: isolcpus", self.text("plain.err"))

    def test_the_machine_is_left_as_it_was(self):
        self.assertEqual(self.text("after-plain").split(), ["0", "N"])

    def test_levels_are_named_as_debugfs_names_them(self):
        names = collections.defaultdict(list)
        for cpu, name in re.findall(r"cpu(\d+)/domain\d/name:(\w+)", self.text("names")):
            names[int(cpu)].append(name)
        report = self.recorded("sibling")
        self.assertEqual({c["cpu"]: [d["level"] for d in c["domains"]] for c in report["cpus"] if c["domains"]}, names)
        self.assertEqual((len(names[0]), report["cpus"][1]["state"], report["total"]["complete"]), (2, "offline", True))
        self.assertEqual([level["name"] for level in json.loads(self.text("topology.json"))["levels"]], names[2])
        self.assertEqual([level["name"] for level in self.recorded("user")["levels"]], names[2])

    def test_without_root_it_records_what_counts(self):
        report = self.recorded("user")
        self.assertLessEqual({"counters-off", "event-unavailable"}, set(codes(report["notes"])))
        self.assertGreater(report["total"]["counters"]["pcount"], 0)
        self.assertRegex(self.text("user.err"), "(?s)sudo sysctl kernel.sched_schedstats=1.*perf_event_paranoid")

    def test_a_bounce_between_samples_is_a_rebuild(self):
        report = self.recorded("bounce")
        self.assertEqual(by("code", report["notes"])["domains-rebuilt"]["cpus"], "0-6")
        self.assertEqual([line.get("bounced") for line in unpack(self.back / "bounce.data") if line["type"] == "sample"], [None, "5"])
        self.assertEqual((report["total"]["complete"], report["cpus"][5]["events"]["cs"]), (True, None))

    def test_hotplug_costs_only_its_own_intervals(self):
        report = self.recorded("away", "--by", "time")
        self.assertLessEqual({"cpu-added", "cpu-removed", "domains-rebuilt"}, set(codes(report["notes"])))
        self.assertEqual(sum(not interval["complete"] for interval in report["intervals"]), 2)
        self.assertGreater(self.recorded("away", "--by", "time", "-C", "5")["intervals"][-2]["events"]["cs"], 5)

    def test_a_new_partition_is_explained(self):
        self.assertEqual([cpu["reason"] for cpu in self.recorded("partition")["cpus"][4:]],
                         ["isolated cpuset partition"] * 2 + [None, "isolcpus"])


class Version15(EveryKernel, Guest):
    version, options = 15, ["-k", "v15", "-a", "isolcpus=7"]


class Version16(EveryKernel, Guest):
    version, options = 16, ["-k", "v16", "-a", "isolcpus=7"]


class Version17(EveryKernel, Guest):
    version, options = 17, ["-k", "v17", "-a", "isolcpus=7"]


class PreemptRt(EveryKernel, Guest):
    version, options = 16, ["-k", "rt", "-a", "isolcpus=7"]


class Recorder(Guest):
    script, options = "recorder.sh", ["-t", "1x2x1"]

    def assert_said(self, **expected):
        self.assertEqual({key: self.said.get(key.replace("_", "-")) for key in expected}, expected)

    def test_the_switch_is_put_back_after_any_signal(self):
        for signal in ["INT", "TERM", "HUP", "KILL"]:
            self.assert_said(**{f"during_{signal}": "1", f"after_{signal}": "0", f"status_{signal}": "137" if signal == "KILL" else "0"})

    def test_the_last_one_out_restores_it_and_stale_state_is_adopted(self):
        self.assert_said(after_first="1", after_second="0", after_both_killed="1", after_adopter="0")

    def test_a_killed_recorders_file_reads_up_to_its_last_sample(self):
        report = self.recorded("KILL")
        self.assertEqual((notes_in(report), report["samples"]), (["truncated"], len(snapshots_in(self.back / "KILL.data"))))
        self.assertGreater(report["samples"], 1)

    def test_the_workload_keeps_its_streams_signals_and_status(self):
        self.assert_said(status_forwarded="143", orphans="0", alive_while_stopped="1", status_stopped="0", status_streams="42")
        self.assertEqual((self.text("stdout"), self.text("stderr")), ("in\n", "err\n"))

    def test_nothing_is_lost(self):
        self.assert_said(status_typo="127", kept="yes", status_full="125", after_full="0")
        self.assertIn("/small/full.data: No space left on device", self.text("full.err"))
        self.assertGreater(self.recorded("full")["samples"], 1)

    def test_the_schedule_does_not_drift(self):
        times = [int(line["monotonic_ns"]) for line in unpack(self.back / "schedule.data") if line["type"] == "sample"]
        self.assertLessEqual(len(times), 31)
        # Sleeping a whole interval after each sample would push the late ones off the grid.
        self.assertLess(statistics.median((time - times[0]) % 10**8 for time in times[len(times) // 2:]), 2 * 10**7)

    def test_a_sample_reads_only_part_of_ten_thousand_threads(self):
        lines = unpack(self.back / "crowd.data")
        self.assertTrue(any(line.get("threads_behind") for line in lines))
        self.assertLess(sum(line["text"].count("\tsleep\n") for line in lines if line.get("source") == "tasks"), 1000)


class Tasks(Guest):
    script, options = "tasks.sh", ["-k", "v16", "-t", "1x4x1", "-b", "chrt"]

    def test_a_thread_that_never_runs_has_waited_for_the_whole_run(self):
        report = self.recorded("starved", "--by", "thread")
        [thread], elapsed = [row for row in report["threads"] if row["name"] == "duty"], report["elapsed"]["seconds"] * 10**9
        self.assertEqual((thread["counters"]["pcount"], thread["state"], report["cpus"][2]["complete"]), (0, "R", False))
        self.assertTrue(0.9 * elapsed < thread["counters"]["wait_ns"] <= min(elapsed, report["cpus"][2]["counters"]["wait_ns"]))
        self.assertEqual((report["findings"][0]["code"], report["findings"][0]["culprits"][0]["name"]), ("starved", "spin"))

    def test_its_earlier_waiting_is_not_the_next_runs(self):
        report = self.recorded("released", "--by", "thread")
        self.assertGreater(int(self.said["booked"]), report["elapsed"]["seconds"] * 10**9)
        self.assertLess(sum(row["counters"]["wait_ns"] for row in report["threads"]), report["elapsed"]["seconds"] * 10**9)

    def test_in_a_pid_namespace_with_the_hosts_proc_the_workload_is_the_command(self):
        self.assertEqual({row["name"] for row in self.recorded("namespace", "--by", "thread")["threads"]}, {"load", "spin"})

    def test_an_exec_from_another_thread_is_counted_once(self):
        end = unpack(self.back / "exec.data")[-1]
        ran = sum(row["counters"]["rq_cpu_time"] for row in self.recorded("exec", "--by", "thread")["threads"])
        self.assertTrue(0.5 * int(end["cpu_ns"]) < ran < 1.05 * int(end["cpu_ns"]), (ran, end))

    def test_the_opening_scan_is_not_in_the_run(self):
        first, last = [int(line["monotonic_ns"]) for line in unpack(self.back / "opening.data") if line["type"] == "sample"]
        scan_ns = first - int(unpack(self.back / "opening.data")[0]["run_ns"])
        self.assertLess(last - first - int(unpack(self.back / "opening.data")[-1]["elapsed_ns"]), scan_ns / 2)

    def test_without_root_a_quota_is_found_and_agrees_with_cpu_stat(self):
        report = self.recorded("user", "--by", "cgroup")
        row = by("path", report["cgroups"])["/quota"]
        self.assertEqual((report["findings"][0]["code"], report["findings"][0]["basis"], row["quota_cpus"]), ("throttled", "inferred", 0.2))
        self.assertTrue(5 < row["counters"]["nr_throttled"] <= int(self.said["nr_throttled"]))

    def test_a_throttled_cgroup_is_read_in_samples_that_have_no_time_for_the_others(self):
        lines = unpack(self.back / "hurried.data")
        samples = [line for line in lines if line["type"] == "sample"]
        readings = sum("/crowd/held\n" in line["text"] for line in lines if line.get("source") == "cgroups")
        self.assertGreater(sum(bool(sample.get("cgroups_behind")) for sample in samples), len(samples) / 2)
        # The last sample, or one that was late, can come too soon after another for any change.
        self.assertGreaterEqual(readings, 0.8 * len(samples))

    def test_interrupts_agree_with_the_kernels_text(self):
        ticks = by("name", self.recorded("user", "--by", "interrupt", "-C", "0")["interrupts"])["LOC"]["count"]
        self.assertTrue(0 < ticks <= int(self.said["ticks-after"]) - int(self.said["ticks-before"]))

    def test_a_hotplug_storm_does_not_make_an_event_unsupported(self):
        self.assertNotIn("event-unavailable", codes(self.recorded("storm")["notes"]))


class Bench(Guest):
    script, options = "bench.sh", ["-t", "1x2x1"]

    def test_longer_slices_are_fewer(self):
        rows = by("name", [row for row in self.json("diff", self.back / "slices.data")["diffs"][0]["rows"] if row["scope"] == "total"])
        self.assertEqual((rows["slice"]["values"], rows["pcount"]["verdicts"][1]), ([1_000_000, 40_000_000], "lower"))
        # The sentence wraps when it also has the command's time.
        paragraphs = [" ".join(text.split()) for text in self.text("table").split("\n\n")]
        self.assertRegex("\n".join(paragraphs), r"At n=3, with base_slice_ns=40000000: .*slices -\d+%")

    def test_the_settings_are_put_back_however_it_ends(self):
        before = self.said["before"]
        self.assertRegex(self.said["during"], r"^NO_WAKEUP_PREEMPTION \d+ 8 1$")
        self.assertEqual([self.said[key] for key in ["after", "refused", "killed"]], [before, f"1 {before}", before])
        self.assertRegex(self.said["abandoned"], "^NO_WAKEUP_PREEMPTION ")
        self.assertEqual(self.said["recovered"], before)
        self.assertIn("cannot set base_slice_ns to x", self.text("refused.err"))


class Exam(Guest):
    """A part of planted.py."""
    names = ["quota-many-tasks", "fifo-hog", "neighbour-cgroup", "intruder", "half-partition", "siblings", "pinned-six",
             "few-naps", "one-forker", "unused-quota", "lone-poller"]
    options = ["-k", "v15", "-b", "chrt"]

    @classmethod
    def setUpClass(cls):
        with tempfile.NamedTemporaryFile("w") as script:
            script.write(planted.script(cls.names))
            script.flush()
            cls.script = script.name
            super().setUpClass()

    def test_each_case_gets_its_answer(self):
        for name in self.names:
            findings = self.recorded(name)["findings"]
            self.assertTrue(planted.is_right(name, findings), (name, findings))

    def test_open_waits_add_nothing_to_the_total_once_they_have_ended(self):
        texts = snapshots_in(self.back / "quota-many-tasks.data")
        before, after = (sum(line["run_delay"] for line, _ in parse(text).values()) for text in (texts[0], texts[-1]))
        report = self.recorded("quota-many-tasks", "--by", "time")
        self.assertIn("waits-open", codes(report["notes"]))
        self.assertEqual(report["total"]["counters"]["run_delay"], after - before)
        # It is a lower bound: a wait that is booked late counts only as far as its interval has room.
        self.assertIs(report["total"]["complete"], False)
        self.assertLess(report["total"]["counters"]["wait_ns"], 1.005 * (after - before))
        # But once all 28 threads have started, each waits whenever it does not run.
        runnable = [(row["counters"]["wait_ns"] + row["counters"]["rq_cpu_time"]) / SECOND / row["elapsed"]["seconds"]
                    for row in report["intervals"] if row["elapsed"]["seconds"] > 0.5]
        self.assertGreater(max(runnable), 0.97 * 28)


class Events(Guest):
    script, options = "events.sh", ["-p"]

    def test_context_switches_agree_with_perf_and_with_each_other(self):
        total = self.recorded("counts")["total"]
        ours = total["events"]["context-switches"]
        perfs = int(re.search(r"(?m)^(\d+),", self.text("perf.csv"))[1])
        self.assertGreater(ours, 1000)
        self.assertTrue(0.9 * perfs <= ours <= perfs, (ours, perfs))  # perf's window holds ours
        for name in ["sched:sched_switch", "cs"]:
            self.assertAlmostEqual(total["events"][name], ours, delta=16)

    def test_the_time_stamp_counter_runs_on_every_cpu(self):
        counts = [cpu["events"]["msr/tsc/"] for cpu in self.recorded("counts")["cpus"]]
        self.assertTrue(10**9 < min(counts) and max(counts) < 1.5 * min(counts), counts)

    def test_hardware_that_is_missing_is_a_note_and_a_typo_is_refused(self):
        self.assertIsNone(self.recorded("counts")["total"]["events"]["cycles"])
        self.assertIn("no hardware PMU", self.text("counts.err"))
        self.assertEqual((self.text("typo.status"), (self.back / "ran").exists()), ("125\n", False))
        self.assertIn("did you mean 'sched:sched_switch'", self.text("typo.err"))
        self.assertIn("sched:sched_switch", self.text("listed"))

    def test_the_descriptor_limit_is_raised_for_us_alone(self):
        self.assertEqual((self.text("limit"), notes_in(self.recorded("limit"))), ("20\n", []))

    def test_prometheus_takes_the_live_export(self):
        subprocess.run(["promtool", "check", "metrics"], input=self.text("node.prom"), text=True, check=True)
        self.assertEqual(self.text("node.prom").count("\nschedstats_lb_count_total{"), 8 * 3 * 3)


class Terminal(Guest):
    script, options = "terminal.sh", ["-b", "tmux", "-f", "/usr/lib/locale/C.utf8"]

    def test_top_follows_hotplug_and_puts_the_switch_back(self):
        self.assertRegex(self.text("started.screen"), "(?s)cs/s.*SMT 4-5.*LIVE")
        self.assertRegex(self.text("offline.screen"), "(?s)MC 4,6-7.*5 offline")
        self.assertNotIn("offline", self.text("online.screen"))
        self.assertIn("top ended 0", self.text("ended.screen"))
        self.assertEqual(self.text("switches").split(), ["1", "0"])

    def test_top_shows_who_a_process_waits_behind_and_makes_it_the_workload(self):
        self.assertRegex(self.text("processes.screen"), r"victim/\d+ .* n{8}")
        self.assertRegex(self.text("subject.screen"), r"(?s)Process victim/.*n neighbour[^\n]*\n +[├└]─ hog/.*victim/\d+ (had )?waited")
        self.assertRegex(self.text("workload-chosen.screen"), r"(?s)victim waited for a CPU.*▸victim/")
        self.assertIn("top ended 0", self.text("traced-ended.screen"))

    def test_progress_is_shown_and_ctrl_c_ends_with_a_report(self):
        self.assertRegex(self.text("progress.screen"), r"recording: 2 s, \d samples")
        self.assertRegex(self.text("interrupted.screen"), "(?s)PKG 0-7.*record ended 0")
        self.assertRegex(self.text("bar.screen"), r"\[#+-+\] run 2/3")

    def test_the_workload_has_the_terminal_and_gets_ctrl_c_once(self):
        self.assertIn("count ended 0", self.text("counted.screen"))
        self.assertEqual(self.text("interrupts"), "INT\n")


class Walkthrough(PageInGuest):
    page, helper, preparation = "docs/why-is-my-service-waiting.md", "serve", "cp /in/serve ."

    def test_its_commands_reach_its_conclusions(self):
        self.assertEqual([self.said[str(i)] for i in range(len(self.commands))],
                         ["3" if "--fail-on" in command else "0" for command in self.commands])
        self.assertIn("waiting-beside-idle", codes(self.recorded("schedstats")["findings"]))
        rows = self.json("diff", self.back / "pinned.data", self.back / "free.data")["rows"]
        waiting = by("name", rows)["wait_ns"]
        self.assertLess(waiting["values"][1], waiting["values"][0] / 4)
        # If the host pauses the guest just before a sample, that run has a lower bound.
        self.assertEqual(waiting["verdicts"], [None, "lower" if waiting["complete"] else "incomparable"])
