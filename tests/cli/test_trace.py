"""Reading traced recordings, which are written by hand here. tests/guest/test_trace.py makes real ones."""
import math
import os
import random
import unittest

from support import MS, Case, Machine, by, cgroup, codes, cpu_waits, histogram, long_wait, traced, traced_task

SHARES = {"wait_p50_ns": 0.5, "wait_p99_ns": 0.99, "wait_p999_ns": 0.999}


def values(row):
    return {**row["counters"], **row["metrics"]}


class Waits(Case):
    def assert_describes(self, row, waits):
        ordered = sorted(round(ms * MS) for ms in waits)
        self.assertEqual((row["counters"]["waits"], row["metrics"]["wait_max_ns"]), (len(waits), ordered[-1]))
        for name, share in SHARES.items():
            true = ordered[math.ceil(round(share * len(ordered), 6)) - 1]
            self.assertAlmostEqual(row["metrics"][name], true, delta=true / 16, msg=name)

    def test_percentiles_are_within_a_sixteenth_for_each_cpu_domain_and_interval(self):
        rng = random.Random(1)
        waits = [[[rng.lognormvariate(cpu - 6, 2 + second) for _ in range(1000)] for cpu in range(4)] for second in range(2)]
        run = traced(*("".join(cpu_waits(cpu, *own) for cpu, own in enumerate(interval)) for interval in waits))
        report = self.report(run)
        for cpu in range(4):
            self.assert_describes(report["cpus"][cpu], waits[0][cpu] + waits[1][cpu])
        self.assert_describes(by("span", report["domains"])["2-3"]["cpu_total"], [ms for interval in waits for own in interval[2:] for ms in own])
        for interval, row in zip(waits, self.report(run, "--by", "time")["intervals"], strict=True):
            self.assert_describes(row, sum(interval, []))

    def test_threads_fold_into_processes_and_cgroups(self):
        tasks = (traced_task(7, 1, 2, 3, cgroup="/a/x", threads=2) + traced_task(8, 40, pid=7, cgroup="/a/x", state="X", flags="e")
                 + traced_task(9, 5, 600, cgroup="/a/y"))
        run = traced({"tasks": tasks, "cgroups": "".join(f"1 0 0 0 0 - - 100 - -\t{path}\n" for path in ["/", "/a", "/a/x", "/a/y"])})
        self.assert_describes(by("tid", self.report(run, "--by", "thread")["threads"])[8], [40])
        self.assert_describes(by("pid", self.report(run, "--by", "process")["processes"])[7], [1, 2, 3, 40])
        cgroups = by("path", self.report(run, "--by", "cgroup")["cgroups"])
        self.assert_describes(cgroups["/a/y"], [5, 600])
        self.assert_describes(cgroups["/a"], [1, 2, 3, 40, 5, 600])

    def test_a_cgroup_that_no_sample_found_counts_in_those_above_it(self):
        tasks = traced_task(7, 10, cgroup="/a/gone/too") + traced_task(8, 200, cgroup="/a/g")
        run = traced({"tasks": tasks, "cgroups": "".join(map(cgroup, ["/", "/a", "/a/g"]))})
        rows = self.report(run, "--by", "cgroup")["cgroups"]
        self.assertEqual({row["path"]: row["counters"]["wait_ns"] / MS for row in rows},
                         {"/": 210, "/a": 210, "/a/g": 200})

    def test_a_cgroups_worst_waits_are_those_that_ended_in_it(self):
        waits = long_wait(7, 30, cgroup="/a") + long_wait(7, 20, start=0.7, number=2, cgroup="/b")
        tasks = traced_task(7, 30, cgroup="/a") + traced_task(7, 20, cgroup="/b", ran=2, waited=50, slices=2)
        run = traced({"trace": waits, "tasks": tasks, "cgroups": "".join(map(cgroup, ["/", "/a", "/b"]))})
        for path, ms in [("/a", 30), ("/b", 20)]:
            worst = self.report(run, "--by", "wait", "--cgroup", path)["worst_waits"]
            self.assertEqual([wait["wait_ns"] / MS for wait in worst], [ms])

    def test_an_open_wait_counts_at_its_length_and_only_once(self):
        opened = f"cpu 0 {800 * MS} 0 0\nopen 0 {histogram(800)}\n" + long_wait(7, 800, start=0.2, open=True)
        ended = f"cpu 0 {500 * MS} 0 {histogram(1300)}\n" + long_wait(7, 1300, start=0.2)
        for intervals, count, ms, is_open in [([opened], 0, 800, True), ([opened, ended], 1, 1300, False)]:
            report = self.report(traced(*intervals), "--by", "wait")
            self.assertEqual([values(report["total"])[name] for name in ["waits", "wait_ns", "wait_max_ns"]], [count, ms * MS, ms * MS])
            self.assertEqual([(wait["wait_ns"], wait["open"]) for wait in report["worst_waits"]], [(ms * MS, is_open)])

    def test_a_loss_makes_bounds_and_takes_the_percentiles_away(self):
        run = traced(cpu_waits(0, 1, 2) + "lost waits 3\n")
        report = self.report(run)
        self.assertEqual((report["total"]["complete"], report["total"]["metrics"]["wait_p99_ns"]), (False, None))
        self.assertRegex(self.out("report", "-", "--by", "cpu", "--fields", "waits,wait_p99_ns,wait_max_ns", input=run), r"cpu0 +>=2 +- +>=2.00 ms")
        self.assertIn("at least 3 of its waits", by("code", report["notes"])["trace-lost"]["message"])

    def test_an_untraced_run_has_no_zeros_for_them(self):
        machine = Machine()
        text = machine.text() + machine.tick().text()
        self.assertEqual({name: value for name, value in values(self.report(text)["total"]).items() if name.startswith("wait_p9") and value is not None}, {})
        self.assertIn("record --trace", self.out("report", "-", "--by", "migration", input=text))


class WorstWaits(Case):
    RUN = traced({"trace": long_wait(7, 30, 1, 0.25, "api", [(8, 20, "backup"), (0, 9, "swapper/1")], idle=3) + long_wait(8, 50, 2, name="backup"),
                  "tasks": traced_task(7, 30, name="api", flags="w") + traced_task(8, 50, name="backup")},
                 long_wait(9, 40, 1, 1.5), pid=7)

    def listed(self, *args):
        return [wait["tid"] for wait in self.report(self.RUN, "--by", "wait", *args)["worst_waits"]]

    def test_each_has_its_time_cpu_and_who_ran_instead(self):
        wait = self.report(self.RUN, "--by", "wait")["worst_waits"][2]
        self.assertEqual([wait[key] for key in ["tid", "name", "cgroup", "cpu", "wait_ns", "idle_cpu"]], [7, "api", "/", 1, 30 * MS, 3])
        self.assertEqual((wait["start"]["seconds"], wait["start"]["time"]), (0.25, "2023-11-14T22:13:20.250Z"))
        self.assertEqual(wait["ran_instead"], [{"tid": 8, "name": "backup", "ns": 20 * MS}, {"tid": 0, "name": "swapper/1", "ns": 9 * MS}])

    def test_where_much_of_a_wait_has_no_holder_the_named_ones_are_bounds(self):
        for ms, shown in [(900, "hog/8 (900.0 ms)"), (899, "hog/8 (>=899.0 ms)")]:
            self.assertIn(shown, self.out("report", "-", "--by", "wait", input=traced(long_wait(7, 1000, behind=[(8, ms, "hog")]))))

    def test_the_longest_is_first_among_those_asked_for(self):
        self.assertEqual([self.listed(), self.listed("-C", 1), self.listed("--tasks", "workload")], [[8, 9, 7], [9, 7], [7]])

    def test_the_summary_has_the_machines_longest_and_the_workloads(self):
        text = " ".join(self.out("report", "-", input=self.RUN).split())
        self.assertIn("LONGEST backup/8 waited 50.00 ms on CPU 2 from 0.50 s WORKLOAD api/7 waited 30.00 ms on CPU 1 from 0.25 s, "
                      "behind backup/8 (20.00 ms), the idle task (9.00 ms), while CPU 3 idled", text)


class Moves(Case):
    def test_a_move_is_at_the_lowest_level_that_holds_both_cpus(self):
        run = traced("wakeup 0 1 5\nwakeup 1 2 7\nbalance 2 0 3\naffinity 3 0 2\n", "wakeup 0 1 1\n", machine=Machine().rebuild(range(3)))
        report = self.report(run, "--by", "migration")
        self.assertEqual([(move["level"], move["cause"], move["count"]) for move in report["migrations"]],
                         [("SMT", "wakeup", 6), ("MC", "wakeup", 7), ("MC", "balance", 3), (None, "affinity", 2)])
        self.assertEqual([(pair["from"], pair["to"], pair["count"]) for pair in report["migration_pairs"]],
                         [(1, 2, 7), (0, 1, 6), (2, 0, 3), (3, 0, 2)])

    def test_every_column_has_the_value_of_its_definition(self):
        causes = ["wakeup", "fork", "exec", "balance", "active", "numa", "affinity", "class", "other"]
        text = "".join(f"{cause} 2 0 {2**i}\n" for i, cause in enumerate(causes))
        text += "wakeup 3 0 9\nwasted 0 1 1000\nwasted 0 2 200\nwasted 0 3 30\nbalancing 0 3 100 20 3 4 5 6\n" + cpu_waits(0, 1, 3, throttled=7)
        cpu = self.report(traced(text, machine=Machine().rebuild(range(3))))["cpus"][0]
        expected = {"wait_ns": 11 * MS, "quota_wait_ns": 7 * MS, "wasted_ns": 1230, "outside_moves": 9}
        self.assertEqual({name: values(cpu)[name] for name in expected}, expected)
        expected = {"wasted_ns": 200, "wakeup_moves": 1, "fork_moves": 6, "balancer_moves": 24, "other_moves": 480, "moves": 511,
                    "busy_balance_ns": 100, "idle_balance_ns": 20, "newidle_balance_ns": 3, "balance_ns": 123,
                    "busy_balance_calls": 4, "idle_balance_calls": 5, "newidle_balance_calls": 6}
        self.assertEqual({name: values(cpu["domains"][1])[name] for name in expected}, expected)
        self.assertEqual([values(cpu["domains"][0])[name] for name in ["wasted_ns", "moves", "balance_ns"]], [1000, 0, 0])

    def test_without_the_probe_balancing_is_absent(self):
        self.assertIsNone(values(self.report(traced("", timed=False))["levels"][0]).get("balance_ns"))


class Diff(Case):
    def side(self, name, tail):
        return self.write(name, b"".join(traced({"trace": cpu_waits(0, *[1] * 98, tail + run, 900), "tasks": traced_task(7, 1, tail + run, flags="w")
                                                 + traced_task(8, 900)}, pid=7) for run in range(5)))

    def test_tails_are_compared_for_the_machine_and_the_workload(self):
        a, b = self.side("a", 30), self.side("b", 80)
        rows = by("name", [row for row in self.json("diff", a, b)["rows"] if row["scope"] == "total"])
        self.assertEqual([rows[name]["verdicts"][1] for name in ["wait_p99_ns", "wait_max_ns", "workload_wait_max_ns"]], ["higher", "not-shown", "higher"])
        self.assertEqual(rows["workload_wait_max_ns"]["values"], [32 * MS, 82 * MS])
        self.call("diff", a, b, "--fail-on", "wait_p99_ns>50%", status=3)
        self.call("diff", b, a, "--fail-on", "workload_wait_p99_ns>50%")
        self.assertNotIn("_balance_calls", self.out("diff", a, b))


class BadInput(Case):
    def test_a_bad_line_loses_its_sample_and_says_so(self):
        for line in ["cpu 0 1 1 1 328:1", "cpu 0 1 1 1 9:1 8:1", "cpu 99999 1 1 1", "wakeup 0 1", "balancing 0 2 1", "wait 1 1 0", "lost waits x"]:
            done = self.call("report", "-", "--json", input=traced(cpu_waits(0, 1), line + "\n", cpu_waits(0, 1)), status=None)
            self.assertIn("not a trace's line", done.stdout.decode() + done.err, line)

    def test_a_kind_of_line_from_a_later_release_is_skipped(self):
        report = self.report(traced("future 1 2 3\nlost future 9\n" + cpu_waits(0, 1)))
        self.assertEqual((report["total"]["counters"]["waits"], codes(report["notes"])), (1, ["busy-absent"]))


class Refusals(Case):
    def refuses_before_starting(self, pattern, *args, **options):
        self.refuses(pattern, "record", "--trace", *args, "--", "touch", "ran", status=125, **options)
        self.assertEqual([path.name for path in self.dir.glob("*") if path.name in ("ran", "schedstats.data")], [])

    def test_it_is_of_this_machine_only(self):
        self.refuses_before_starting("cannot go with --sysroot", "--sysroot", self.sysroot(Machine()))

    @unittest.skipIf(os.environ.get("WITH_BPF") != "no", "built with BPF")
    def test_a_build_without_it_says_how_to_get_it(self):
        self.refuses_before_starting("install clang and libbpf", "--without-schedstat")

    @unittest.skipIf(os.environ.get("WITH_BPF") == "no", "built without BPF")
    def test_a_libbpf_that_does_not_load_is_named(self):
        self.write("lib/libbpf.so.1", "not a library")
        self.refuses_before_starting("needs libbpf 1.0 or later: install it", "--without-schedstat", env={**os.environ, "LD_LIBRARY_PATH": self.dir / "lib"})
