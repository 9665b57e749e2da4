"""Every option of every command, with every table and format, takes effect or is refused."""
import os
import re

from support import (FIXTURES, MS, Case, Machine, Recording, by, cgroup, codes, cpu_waits, histogram, long_wait, pack,
                     pair, proc_stat, task, unpack)

# Each has a value for which recording() would look different. An option with several passes if one does.
VALUES = {"cgroup": ["a"], "pid": ["12"], "step": ["2"],
          "tasks": ["workload", "all"], "run": ["1"], "from": ["1"], "to": ["1"], "cpus": ["1"],
          "level": ["SMT"], "fields": ["yld_count"], "sort": ["run_delay", "-run_delay"], "metric": ["m=pcount*2"],
          "per": ["second"], "clock": ["boottime"], "labels": ["x,y"], "by": ["level", "cpu"]}
# These are about the terminal, the exit status, or which inputs there are, and have tests of their own.
OTHERS = {"sysroot", "color", "ascii", "no-pager", "help", "version", "fail-on", "vs", "output", "format",
          "without-schedstat", "redact"}
HEADER = ["interval_ns", "tasks", "cgroup", "pid", "clock"]
FORMATS = [[], ["--csv"], ["--json"], ["--markdown"], ["--html"]]
FOR_TEXT = {"hz": ["100"], "names": ["A,B"], "layout": ["16"], "snapshot": ["1"]}


def recording(scale):
    """A traced run in which no two CPUs, threads, cgroups or intervals are alike."""
    machine = Machine()
    run = Recording({"type": "command", "argv": ["x"]}, tasks="all")
    for n in range(4):
        amount = n * n * scale
        threads = [task(tid, ran=amount * tid, waited=amount * (90 - tid), slices=amount * tid, cpu=tid % 4,
                        cgroup=["/a", "/b"][tid % 2], flags="w" if tid < 12 else "-", name=f"t{tid}")
                   + f"waits {amount * tid * MS} 0 0 0 {histogram(amount * tid)}\n" for tid in range(10, 14)]
        data = {**proc_stat([50, 60, 70, 80], n), "tasks": "".join(threads),
                "cgroups": cgroup("/", 100 * amount) + cgroup("/a", 30 * amount) + cgroup("/b", 40 * amount),
                "interrupts": f"24\teth0\t0:{amount * 9} 1:{amount}\n25\tnvme\t1:{amount * 5}\n"}
        if n:
            data["trace"] = (cpu_waits(0, 5, 6) + cpu_waits(3, 50 * n) + f"wakeup 0 1 {amount}\nwakeup 2 1 7\n"
                             + "wakeup 2 3 1\n" + long_wait(11, 50 * amount, 3, n - 0.5, number=n)
                             + long_wait(12, 6, 1, n - 0.4, number=n).replace("\t/\t", "\t/a\t"))
        for cpu in range(4):
            machine.add(cpu, run_delay=(cpu + 1) * amount * MS, ttwu_count=cpu, yld_count=amount)
            for level, more in [("SMT", 2), ("MC", 3)]:
                machine.add(cpu, level, idle_lb_count=(cpu + 1) * (amount + more), idle_lb_failed=cpu,
                            ttwu_wake_remote=more)
        run.sample(machine.tick(), n, data, interrupts=True, traced=True, balancing_timed=True)
    return run.end(exit_status=0, elapsed_ns="3000000000").text()


class Options(Case):
    def setUp(self):
        super().setUp()
        self.write("a", pack(recording(1) + recording(2)))
        self.write("b", pack(recording(3) + recording(5)))

    def offered(self, command):
        return dict(re.findall(r"(?m)^  (?:-\w,|   ) --([\w-]+) ?(\S*)", self.out(command, "--help")))

    def ignored(self, command, values):
        """Gives the options that the command accepts, and that change nothing in its output."""
        plain = self.call(*command).stdout

        def counts(name, value):
            done = self.call(*command, f"--{name}", value, status=None)
            self.assertIn(done.returncode, [0, 2], done.err)
            return done.stdout != plain
        return {name for name in self.offered(command[0]) if name in values and f"--{name}" not in command
                and not any(counts(name, value) for value in values[name])}

    def test_no_option_is_left_out_of_these_tests(self):
        for command in ["report", "diff", "topology", "export"]:
            known = {*VALUES, *OTHERS, *FOR_TEXT, "all", "csv", "json", "markdown", "html"}
            self.assertEqual(set(self.offered(command)) - known, set())

    def test_each_table_of_a_report(self):
        for table in self.offered("report")["by"].split("|"):
            for form in FORMATS:
                with self.subTest(table=table, form=form):
                    self.assertEqual(self.ignored(["report", "a", "--by", table, *form], VALUES), set())

    def test_the_other_commands(self):
        for command in [*(["diff", "a", "b", *form] for form in FORMATS), ["report", "a", "--csv"]]:
            with self.subTest(command):
                self.assertEqual(self.ignored(command, VALUES), set())
        self.assertEqual(self.ignored(["diff", FIXTURES / "walkthrough/bench.data"], {"per": ["second"]}), set())
        self.assertEqual(self.ignored(["topology", "a", "--json"], VALUES), set())
        for form in ["prometheus", "recording"]:
            self.assertEqual(self.ignored(["export", "a", "--format", form], VALUES), set())

    def test_the_recorders(self):
        """What they write or print must change. The rest need time, a kernel or counts, and have other tests."""
        given = {"repeat": [3], "interval": [0], "score": ["n=(7)"], "cgroup": ["a"], "tasks": ["none"],
                 "without-schedstat": [], "clock": ["boottime"], "append": [], "quiet": [],
                 "metric": ["mine=pcount+1"], "layout": [16], "pid": [os.getpid()], "all": [], "fields": ["yld_count"],
                 "json": [], "csv": [], "markdown": [], "html": [], "param": ["z=3,4"]}
        rest = {*OTHERS, "duration", "warmup", "keep", "stop-on", "trace", "decisions", "events", "set", "setup", "per",
                "prometheus"}
        root = self.sysroot(Machine(version=15))
        self.write("root/sys/devices/system/cpu/online", "0-3\n")
        self.write("root/sys/fs/cgroup/cpu.stat", "usage_usec 1\n")
        self.write("root/sys/fs/cgroup/a/cpu.stat", "usage_usec 1\n")

        def outcome(command, *options):
            self.write("out", pack(recording(1)))
            own = ["--param", "q=1,2", "--warmup", 0] if command == "bench" else []
            done = self.call(command, "--sysroot", root, "-o", "out", "-r", 2, *own, *options, "--", "echo", "7{q}",
                             status=None)
            lines = unpack(self.dir / "out")
            return (done.returncode, set(re.findall("[A-Za-z_]{4,}", done.stdout.decode() + done.err)),
                    sorted(line["type"] for line in lines), {key: lines[0].get(key) for key in HEADER})
        for command in ["record", "bench"]:
            self.assertEqual(set(self.offered(command)) - rest - set(given), set())
            plain = outcome(command)
            self.assertEqual(outcome(command), plain)
            for name in set(self.offered(command)) & set(given):
                self.assertNotEqual(outcome(command, f"--{name}", *given[name]), plain, (command, name))
        self.refuses("-q leaves out", "record", "-q", "--metric", "m=1", "true", status=125)
        self.refuses("--json is for the table", "bench", "-q", "--json", "true", status=2)
        self.refuses("a table has at most 2000", "bench", "--sysroot", root, "--param", "q=1,2", "-r", 1001, "echo",
                     "{q}", status=2)

    def test_those_for_input_that_does_not_say(self):
        self.assertEqual(self.ignored(["report", *pair("v15-plain"), "--json"], FOR_TEXT), set())

    def test_diff_takes_each_table_that_it_offers(self):
        for table in self.offered("diff")["by"].split("|"):
            self.assertIn("SMT", self.out("diff", "a", "b", "--by", table))

    def test_a_refusal_names_the_tables_that_obey(self):
        self.refuses("--level does nothing to the table by thread; it is for --by level.domain.cpu.time.migration",
                     "report", "a", "--by", "thread", "--level", "MC", status=2)
        self.refuses("has no workload", "report", *pair("v17-plain"), "--by", "time", "--tasks", "workload", status=2)

    def test_the_workload_over_time(self):
        for options, tids in [(["--tasks", "workload"], [10, 11]), (["--cgroup", "a"], [10, 12])]:
            report = self.json("report", "a", "--run", 1, "--by", "time", *options)
            self.assertEqual([row["counters"]["run_delay"] for row in report["intervals"]],
                             [step * sum(90 - tid for tid in tids) * MS for step in [1, 3, 5]])
            self.assertIn("workload-only", codes(report["notes"]))

    def test_its_rows_are_bounds_without_a_trace_and_absent_just_after_a_bad_line(self):
        text = recording(1).replace("10 10 1 10", "10 10 ? 10", 1)
        rows = self.report(pack(text), "--by", "time", "--cgroup", "a")["intervals"]
        self.assertEqual([row["counters"]["pcount"] for row in rows], [12, None, 5 * (10 + 12)])
        untraced = pack(recording(1).replace('"traced":true', '"traced":false'))
        self.assertRegex(self.out("report", "-", "--by", "time", "--cgroup", "a", input=untraced), ">=22.00 ms")

    def test_a_cgroups_table_is_of_its_subtree(self):
        rows = self.json("report", "a", "--run", 1, "--by", "cgroup", "--cgroup", "b")["cgroups"]
        self.assertEqual({path: row["counters"]["usage_ns"] for path, row in by("path", rows).items()},
                         {"/b": 360 * MS})

    def test_a_test_that_can_never_fire_is_refused(self):
        self.write("root/sys/devices/system/cpu/online", "0-3\n")
        root = self.sysroot(Machine())
        for options, lack in [(["starved", "--tasks", "none"], "sampled threads"),
                              (["noisy-neighbour", "--tasks", "none"], "sampled threads"),
                              (["yield-storm", "--without-schedstat"], "/proc/schedstat"),
                              (["saturated", "--without-schedstat", "--tasks", "none"], "sampled threads")]:
            self.refuses(f"needs {lack}", "record", "--sysroot", root, "-d", 1, "--stop-on", *options, status=125)
        text = ["report", *pair("v17-plain"), "--hz", 250, "--fail-on"]
        self.assertIn("throttled needs sampled cgroups", self.call(*text, "throttled", status=1).err)
        self.assertIn("starved needs sampled threads", self.call(*text, "starved", status=1).err)
        self.assertIn("starved needs sampled threads", self.call(*text, "starved,yield-storm").err)
