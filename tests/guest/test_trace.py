"""record --trace on real kernels of each schedstat version."""
import re
import subprocess
import sysconfig
import tempfile
from itertools import pairwise
from pathlib import Path

from guest import HERE, Guest, PageInGuest
from support import MS, SECOND, TOP, by, codes, unpack
from trace_truth import STALL, TraceTruth


class Truth15(TraceTruth, Guest):
    options, hop_levels = ["-k", "v15"], ["SMT", "DIE"]


class Truth16(TraceTruth, Guest):
    options, hop_levels = ["-k", "v16"], ["SMT", "PKG"]


class Truth17(TraceTruth, Guest):
    options, hop_levels = ["-k", "v17"], ["SMT", "PKG"]


class TruthRt(TraceTruth, Guest):
    options, hop_levels = ["-k", "rt"], ["SMT", "PKG"]
    calls_between_readings = {"busy": 5, "idle": 30, "newidle": 30}  # a timer's thread wakes each idle CPU

    def test_a_stall_has_its_length_and_culprit(self):
        """
        Timers run in a thread here, which waits in the victim's place if that was asleep. The victim's wait_max is no
        truth then: its waits are short, and from Linux 6.12 the kernel can count a sleep in one.
        """
        wait = self.case(STALL, "--by", "wait", "-C", 2)["worst_waits"][0]
        self.assertEqual(wait["ran_instead"][0]["name"], "staller")
        self.assertGreater(wait["ran_instead"][0]["ns"], 240 * MS)
        self.assertGreaterEqual(wait["wait_ns"], wait["ran_instead"][0]["ns"])


def bounds_of_waits(events, tid):
    """
    Gives the least and most that each wait of a spinning thread can have lasted, from perf's events on its CPU.
    The trace's hook runs just before perf's, but the host can pause a CPU between the two. So all that is known of
    the trace's time is that it lies between perf's times for that event and for the one before.
    """
    timed = [(int(seconds + ns), event) for seconds, ns, event in re.findall(r"(\d+)\.(\d{9}): +(.*)", events)]
    began = None
    for (earliest, _), (latest, event) in pairwise(timed):
        if re.search(rf"wakeup_new: .* pid={tid} |prev_pid={tid} .* prev_state=R", event):
            began = earliest, latest
        elif began and f"next_pid={tid} " in event:
            yield earliest - began[1], latest - began[0]
            began = None


class Limits:
    script = "trace-limits.sh"
    tools = ["-p", "-b", "/usr/sbin/bpftool", "-b", "chrt"]

    def test_what_is_lacking_is_named_before_the_workload_starts(self):
        self.assertEqual((self.said["user"], self.said["no-btf"]), ("125 0", "125 0"))
        self.assertIn("needs root", self.text("user.err"))
        self.assertIn("CONFIG_DEBUG_INFO_BTF", self.text("no-btf.err"))

    def test_nothing_stays_loaded_after_sigkill(self):
        self.assertGreater(int(self.said["loaded-before"]), 10)
        self.assertEqual(self.said["loaded-after"], "0")

    def spinners(self):
        threads = self.recorded("peer", "--by", "thread")["threads"]
        spinners = [thread for thread in threads if thread["name"] in ["first", "second"] and thread["tid"] != thread["pid"]]
        self.assertEqual(len(spinners), 2)
        return spinners

    def test_counts_agree_with_perf(self):
        for thread in self.spinners():
            count = re.search(rf":{thread['tid']} *\|.*?\| *(\d+) \|", self.text("latency.txt"))[1]
            self.assertAlmostEqual(thread["counters"]["waits"], int(count), delta=2)

    def test_maxima_agree_with_perf(self):
        for thread in self.spinners():
            least, most = map(max, zip(*bounds_of_waits(self.text("events.txt"), thread["tid"])))
            self.assertGreater(least, 50 * MS)
            self.assertTrue(least <= thread["metrics"]["wait_max_ns"] <= most, (least, thread["metrics"], most))

    def test_a_task_that_the_fork_hook_does_not_see_first_is_in_the_workload(self):
        names = [thread["name"] for thread in self.recorded("children", "--by", "thread")["threads"] if thread["workload"]]
        self.assertEqual(names.count("first"), 900 + 2)
        self.assertEqual(sum(name.startswith("iou-sqp") for name in names), 1)

    def test_a_skipped_hook_of_a_fork_or_exit_loses_nothing(self):
        report = self.recorded("preempted", "--by", "thread")
        if report["schedstat_version"] >= 17:
            self.assertGreater(sum(map(int, self.text("skipped.txt").split()[1::2])), 0)
        self.assertNotIn("trace-lost", codes(report["notes"]))
        names = [thread["name"] for thread in report["threads"] if thread["workload"]]
        self.assertEqual(names.count("first"), 4 * (150 + 2))

    def test_a_thread_that_calls_exec_takes_its_leaders_tid(self):
        [thread] = [row for row in self.recorded("exec", "--by", "thread")["threads"] if row["name"] == "sleep"]
        self.assertEqual(thread["tid"], thread["pid"])

    def test_a_pid_namespace_has_its_own_tids_and_outsiders_have_none(self):
        threads = self.recorded("namespace", "--by", "thread", "--tasks", "all")["threads"]
        self.assertEqual({thread["name"] for thread in threads if thread["workload"]}, {"first"})
        self.assertLess(max(thread["tid"] for thread in threads), 10)
        waits = self.recorded("namespace", "--by", "wait")["worst_waits"]
        self.assertIn(("spin", None), [(other["name"], other["tid"]) for wait in waits for other in wait["ran_instead"]])

    def test_a_starved_cpu_blocks_nothing_and_its_open_wait_counts(self):
        report = self.recorded("starved", "--by", "wait")
        wait = next(wait for wait in report["worst_waits"] if wait["name"] == "first")
        self.assertEqual((wait["open"], wait["ran_instead"][0]["name"]), (True, "second"))
        self.assertAlmostEqual(wait["wait_ns"], report["elapsed"]["seconds"] * SECOND, delta=200 * MS)
        # From Linux 6.12, the fair server may give the CPU away for long enough to attach the probe.
        untimed = "balancing-untimed" in codes(report["notes"])
        self.assertEqual(untimed, report["levels"][0]["counters"].get("balance_ns") is None)
        self.assertTrue(untimed or report["schedstat_version"] >= 16)
        self.assertEqual(report["findings"][0]["code"], "starved")

    def test_a_wait_from_before_the_run_is_as_long_as_its_threads_sums(self):
        first = by("name", self.recorded("starved", "--by", "thread", "--tasks", "all")["threads"])["first"]
        tasks = "".join(line["text"] for line in unpack(self.back / "starved.data") if line.get("source") == "tasks")
        sums = re.findall(rf"(?m)^{first['tid']} .*\nwaits (\d+)", tasks)
        self.assertEqual(first["metrics"]["wait_max_ns"], sum(map(int, sums)))


class Limits15(Limits, Guest):
    options = ["-k", "v15", *Limits.tools]


class Limits16(Limits, Guest):
    options = ["-k", "v16", *Limits.tools]


class Limits17(Limits, Guest):
    options = ["-k", "v17", *Limits.tools]


class SchedExt(Guest):
    script = "trace-ext.sh"

    @classmethod
    def setUpClass(cls):
        cls.options = ["-b", "/usr/sbin/bpftool"]
        with tempfile.TemporaryDirectory() as folder:
            for partial, name in enumerate(["whole.o", "partial.o"]):
                subprocess.run(["clang", "-target", "bpf", "-O2", "-g", f"-DPARTIAL={partial}", "-idirafter",
                                f"/usr/include/{sysconfig.get_config_var('MULTIARCH')}", "-c", HERE / "minimal_ext.bpf.c",
                                "-o", Path(folder, name)], check=True)
                cls.options += ["-f", Path(folder, name)]
            super().setUpClass()

    def moves(self, name):
        return {move["cause"] for move in self.recorded(name, "--by", "migration")["migrations"]}

    def test_the_scheduler_ran_whole_and_partial(self):
        self.assertEqual((self.said["whole"], self.said["partial"]), ("enabled 1", "enabled 0"))

    def test_waits_add_up_to_pcount_and_run_delay(self):
        for name in ["whole", "partial"]:
            counters = self.recorded(name)["total"]["counters"]
            # The kernel's counters are read a moment before the trace's.
            self.assertAlmostEqual(counters["waits"], counters["pcount"], delta=0.05 * counters["pcount"] + 10)
            # run_delay leaves out the switch itself, which is slow under emulation.
            self.assertGreater(counters["wait_ns"], 0.9 * counters["run_delay"])
            self.assertLess(counters["wait_ns"], 1.1 * counters["run_delay"] + counters["waits"] * MS / 2)

    def test_its_moves_are_not_the_fair_balancers(self):
        self.assertNotIn("balance", self.moves("whole"))
        self.assertIn("class", self.moves("partial"))

    def test_a_queue_beside_idle_cpus_wastes_their_idle_time_and_no_more(self):
        """Twelve threads are woken on CPU 0, and nothing tells the others."""
        report = self.recorded("whole")
        idle_ns = sum(report["elapsed"]["seconds"] * SECOND - cpu["counters"]["rq_cpu_time"] for cpu in report["cpus"])
        wasted_ns = report["total"]["counters"]["wasted_ns"]
        self.assertLess(wasted_ns, idle_ns)
        self.assertGreater(wasted_ns, min(idle_ns, report["total"]["counters"]["wait_ns"]) / 3)
        self.assertEqual(sum(level["counters"]["wasted_ns"] for level in report["levels"]), wasted_ns)


class FlightRecorder(Guest):
    script, options = "flight.sh", ["-t", "1x2x2", "-f", TOP / "contrib/systemd/schedstats-recorder.service.in"]

    def test_the_units_command_keeps_a_file_for_root_alone_and_ends_cleanly(self):
        self.assertEqual(self.said["unit"], "0 600 0")
        self.assertEqual(unpack(self.back / "unit.data")[0]["keep_ns"], str(3600 * SECOND))
        self.assertGreater(self.recorded("unit")["total"]["counters"]["sched_count"], 0)

    def test_a_stall_stops_it_and_the_flags_that_it_gives_show_who_caused_it(self):
        self.assertEqual(self.said["stopped"], "3 3")
        flags = re.search(r"--from \S+ --to \S+\d", by("code", self.recorded("stall")["notes"])["stopped"]["message"])[0].split()
        worst = self.recorded("stall", "--by", "wait", *flags)["worst_waits"][0]
        self.assertEqual((worst["cpu"], worst["ran_instead"][0]["name"]), (2, "hog"))
        self.assertGreater(worst["wait_ns"], 0.6 * SECOND)

    def test_a_wait_under_a_quota_stops_it(self):
        self.assertEqual(self.said["throttled"], "3")
        self.assertGreater(self.recorded("throttled", "--by", "wait", "--tasks", "workload")["worst_waits"][0]["throttled_ns"], 50 * MS)

    def test_a_thread_that_leaves_the_cgroup_leaves_its_past_in_the_workload(self):
        report = self.recorded("left", "--by", "cgroup")
        self.assertGreater(report["waiting"]["causes"]["quota"], 0.3 * SECOND)
        # The kernel's sum also has the throttle that began before the run, and the one that the thread left behind.
        throttled_ns = by("path", report["cgroups"])["/limited"]["counters"]["throttled_ns"]
        self.assertAlmostEqual(report["waiting"]["causes"]["quota"], throttled_ns, delta=0.3 * SECOND)

    def test_without_a_trace_a_wait_that_is_booked_late_stops_it(self):
        self.assertEqual(self.said["late"], "3")

    def test_and_no_interval_gets_the_part_of_that_wait_that_came_before_it(self):
        def victim_and_busy(*flags):
            waited = sum(t["counters"]["wait_ns"] for t in self.recorded("late", "--by", "thread", *flags)["threads"] if t["name"] == "victim")
            report = self.recorded("late", *flags)
            return waited / SECOND, report["cpus"][2]["metrics"]["busy_pct"] / 100 * report["elapsed"]["seconds"]
        self.assertGreater(victim_and_busy()[0], 0.75)
        for second in range(self.recorded("late")["samples"] - 1):
            waited, busy = victim_and_busy("--from", f"{second + 0.4}", "--to", f"{second + 0.6}")
            self.assertLess(waited, busy + 0.15, second)

    def test_it_outlasts_hotplug_and_a_full_disk(self):
        self.assertEqual(self.said["rough"], "0")
        self.assertIn("No space left on device", self.text("rough.err"))
        self.assertGreater(self.recorded("while-full")["samples"], 1)
        report = self.recorded("rough")
        self.assertIn("samples-unwritten", codes(report["notes"]))
        self.assertEqual((report["cpus"][3]["state"], len(report["cpus"][3]["domains"])), ("balanced", 2))


class Isolated(Guest):
    # The clocksource's watchdog would send IPIs of its own.
    script, options = "trace-isolated.sh", ["-k", "v16", "-t", "1x2x2", "-a", "isolcpus=3 tsc=reliable"]

    def test_no_ipi_reaches_an_isolated_cpu_during_the_run(self):
        report = self.recorded("isolated", "-C", 3, "--by", "interrupt")
        names = by("name", report["interrupts"])
        self.assertEqual(("LOC" in names, "CAL" in names), (True, False))
        self.assertNotIn("balancing-untimed", codes(report["notes"]))


class TailLatency(PageInGuest):
    page, helper, preparation, options = "docs/why-is-its-tail-slow.md", "services", "sh /in/services", ["-t", "1x2x2"]

    def test_its_commands_reach_its_conclusions(self):
        self.assertEqual({self.said[str(i)] for i in range(len(self.commands))}, {"0"})
        self.assertEqual(self.recorded("slow")["findings"][0]["culprits"][0]["name"], "backup.service")
        # Any one of them may be long only because the host paused the guest.
        waits = self.recorded("slow", "--by", "wait", "--tasks", "workload")["worst_waits"][:10]
        self.assertEqual({wait["name"] for wait in waits}, {"api"})
        behind_backup_ns = sum(other["ns"] for wait in waits for other in wait["ran_instead"] if other["name"] == "backup")
        self.assertGreater(behind_backup_ns, sum(wait["wait_ns"] for wait in waits) / 2)
        slow, fixed = by("name", self.json("diff", self.back / "slow.data", self.back / "fixed.data")["rows"])["workload_wait_p99_ns"]["values"]
        self.assertLess(fixed, slow / 2)
