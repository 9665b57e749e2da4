"""The forms of a report, and the command line around them."""
import csv
import io
import json
import os
import subprocess

from support import ENV, FIXTURES, PROGRAM, TOP, Case, Machine, Recording, by, pair, parse

HOSTILE = '=cmd|\033[2J\u202e"x",\\y\nz'


def hostile_run():
    machine = Machine()
    run = Recording({"type": "command", "argv": [HOSTILE]}, kernel=HOSTILE, threads=True).sample(machine, 0)
    return run.sample(machine.tick(), 1, {"threads": "7 7 1 5 6 1 0-3 " + HOSTILE.replace("\n", " ") + "\n"}).end().bytes()


class Goldens(Case):
    def test_text_is_as_it_was_read_and_accepted(self):
        for golden in sorted((TOP / "tests/cli/golden").glob("*.txt")):
            with self.subTest(golden.name):
                command, expected = golden.read_text().split("\n", 1)
                self.assertEqual(self.out(*command.split()[2:], cwd=FIXTURES), expected)


class DefaultReport(Case):
    def assert_fits(self, content):
        lines = self.out("report", "-", input=content).splitlines()
        self.assertLessEqual(len(lines), 60)
        self.assertLessEqual(max(map(len, lines)), 80)
        return "\n".join(lines)

    def test_it_fits_a_mail_and_keeps_the_busiest_core(self):
        machine = Machine(1024, (("SMT", 2), ("MC", 16), ("PKG", 256), ("NUMA", 1024)))
        before = machine.text()
        self.assertIn("SMT 700-701", self.assert_fits(before + machine.tick().add(700, run_delay=10**15).text()))

    def test_it_fits_with_everything_at_once(self):
        machine = Machine(256, [(f"LEVEL_WITH_A_LONG_NAME_{i}", 2**i) for i in range(1, 9)])
        events = [{"type": "event", "name": f"pmu/a-long-event-name-{i},with=terms,and=more/", "unit": "MiB", "scale": 0.5,
                   **({"pmu": "bus"} if i % 2 else {})} for i in range(40)]
        notes = [{"type": "note", "code": "x", "message": "word " * 50}] * 9
        run = Recording(*events, *notes, {"type": "command", "argv": ["word"] * 99})
        for second in range(3):
            readings = "".join(f"{i} 0 {i + 1} {second * 10**15} {second * 9} {second * 5}\n" for i in range(40))
            run.sample(machine, second, {"events": readings})
            machine.offline = {4 * second}
            machine.rebuild(range(0, 256, 2), range(1, 200, 2)).tick()
            for cpu in machine.cpu:
                machine.add(cpu, run_delay=10**12, yld_count=10**6, ttwu_count=10**6)
        self.assert_fits(run.end().bytes())


class Tables(Case):
    def rows(self, *args, **options):
        return list(csv.DictReader(io.StringIO(self.out("report", "--csv", *args, **options))))

    def test_csv_is_unscaled_and_says_what_is_complete(self):
        before, after = (parse(path.read_text()) for path in pair("v17-offline-during"))
        rows = self.rows("--by", "cpu", "--fields", "run_delay", *pair("v17-offline-during"))
        self.assertEqual(rows[0], {"cpu": "0", "state": "balanced", "complete": "true",
                                   "run_delay": str(after[0][0]["run_delay"] - before[0][0]["run_delay"])})
        self.assertEqual(rows[5], {"cpu": "5", "state": "offline", "complete": "false", "run_delay": ""})

    def test_sorting_compares_values_and_orders_siblings(self):
        machine = Machine(8, (("SMT", 2), ("MC", 4), ("PKG", 8)))
        log = machine.text() + machine.tick().add(7, run_delay=10**9).add(2, run_delay=9 * 10**6).add(5, yld_count=1).text()
        self.assertEqual([row["cpus"] for row in self.rows("-", "--sort=-run_delay", input=log)],
                         ["0-7", "4-7", "6-7", "4-5", "0-3", "2-3", "0-1"])
        self.assertEqual("".join(row["cpu"] for row in self.rows("-", "--by", "cpu", "--sort", "run_delay,-yld_count", input=log)),
                         "50134627")

    def test_metrics_and_rates(self):
        machine = Machine()
        log = machine.text() + machine.tick(500).add(0, "MC", idle_lb_gained=8).text()
        row = self.rows("-", "--hz", "250", "--level", "MC", "--metric", "a=(pcount-2*5)/pulled", "--metric", "b=-a+max(1,seconds)",
                        "--fields", "a,b,pcount_per_s", input=log)[0]
        self.assertEqual([row["a"], row["b"], row["pcount_per_s"]], ["3.75", "-1.75", "20"])
        for formula, message in [("a=pcont", "did you mean 'pcount'"), ("a=(1", r"expected '\)'"), ("a=1 2", "expected one of"),
                                 ("pulled=1", "already"), ("a", "NAME=EXPR"), ("a=" + "(" * 99, "nests deeper")]:
            self.refuses(message, "report", "-", "--metric", formula, input=log, status=2)

    def test_times_follow_the_clock(self):
        machine = Machine()
        data = Recording(clock="boottime").sample(machine, 0.5).sample(machine.tick(), 2).end().bytes()
        self.assertEqual([self.rows("-", "--by", "time", *clock, input=data, env={**ENV, "TZ": "EST5"})[0]["time"]
                          for clock in [(), ("--clock", "monotonic"), ("--clock", "wall")]],
                         ["200.500", "100.500", "2023-11-14T22:13:20.500Z"])

    def test_all_has_every_counter_exactly(self):
        report, text = self.json("report", *pair("v16-plain")), self.out("report", "--all", *pair("v16-plain"))
        sheet = {words[0]: words[1:] for words in map(str.split, text[text.index("\ncpu7"):].splitlines()) if words}
        cpu = report["cpus"][7]
        for name, value in cpu["counters"].items():
            self.assertEqual(sheet[name], [f"{value:,}"])
        for name in cpu["domains"][0]["counters"]:
            self.assertEqual(sheet[name], [f"{domain['counters'][name]:,}" for domain in cpu["domains"]])

    def test_names_from_a_file_stay_text(self):
        for args in [("report",), ("report", "--by", "thread"), ("report", "--by", "thread", "--csv"), ("report", "--json"),
                     ("topology",), ("export", "--format", "prometheus")]:
            self.assertNotRegex(self.out(*args, "-", input=hostile_run()), "[\033\u202e]")
        self.assertEqual(self.report(hostile_run())["command"], [HOSTILE])
        self.assertTrue(self.rows("-", "--by", "thread", input=hostile_run())[0]["name"].startswith("'=cmd"))

    def test_threads_count_from_their_first_sample_or_their_birth(self):
        machine = Machine()
        run = Recording(threads=True).sample(machine, 0, {"threads": "7 7 1 100 50 5 0-1 old\n"})
        run.sample(machine.tick(), 1, {"threads": "7 7 1 130 70 6 0-1 old\n8 7 2 9 90 1 2 new one\n"})
        run.sample(machine.tick(), 2, {"threads": "gone 8\n8 8 3 1 2 3 3 reused\n"}).end()
        self.assertEqual([(t["name"], t["allowed"], t["complete"], *(t["counters"][key] for key in ["rq_cpu_time", "run_delay", "pcount"]))
                          for t in self.report(run.bytes(), "--by", "thread")["threads"]],
                         [("new one", "2", False, 9, 90, 1), ("old", "0-1", True, 30, 20, 1), ("reused", "3", True, 1, 2, 3)])


class CommandLine(Case):
    def test_mistakes_name_the_nearest(self):
        for args, message in [(["reprot"], "'report'"), (["report", "--feilds=a"], "'--fields'"),
                              (["report", "--fields", "run_dealy"], "'run_delay'"), (["report", "--sort=-puled"], "'pulled'"),
                              (["report", "--level", "SMP"], "'SMT'"), (["explain", "throtled"], "'throttled'"),
                              (["report", "--by", "core"], r"level\|domain"), (["report", "-C", "3-1"], "CPU list"),
                              (["report", "-C", "99"], "selects no CPU"), (["report", "--hz", "0"], "from 1"),
                              (["report", "--json", "--csv"], "not both"), (["report", "--append"], "does not belong")]:
            self.refuses(message, *args, *(pair("v17-plain") if args[0] == "report" else []), status=2)
        self.assertIn("Usage:", self.call(status=2).err)

    def test_every_field_and_code_is_explained(self):
        fields = by("name", self.json("list", "fields")["fields"])
        report = self.json("report", *pair("v15-plain"))
        for row in [report["total"], report["levels"][0]]:
            self.assertLessEqual({*row["counters"], *row["metrics"]}, set(fields))
        self.assertEqual(self.out("explain", *fields).count("\nUnit "), len(fields))
        self.assertRegex(self.out("explain", "misfit"), "(?s)Rule.*False alarms")

    def test_colour_and_glyphs(self):
        self.assertNotIn("\033", self.out("report", *pair("v17-pinned")))
        self.assertIn("\033[", self.out("report", "--color", "always", *pair("v17-pinned"), env={**ENV, "NO_COLOR": "1"}))
        self.assertTrue(self.out("--ascii", "report", *pair("v17-pinned")).isascii())
        self.assertTrue(self.out("report", *pair("v17-pinned"), env={**ENV, "LC_ALL": "C"}).isascii())

    def test_a_full_disk_is_an_error_and_a_closed_pipe_is_not(self):
        reader, writer = os.pipe()
        os.close(reader)
        with open("/dev/full", "wb") as full, open(writer, "wb") as closed:
            for stdout, expected in [(full, (1, b"schedstats: standard output: No space left on device\n")), (closed, (0, b""))]:
                done = subprocess.run([PROGRAM, "report", *pair("v17-plain")], stdout=stdout, stderr=subprocess.PIPE, env=ENV)
                self.assertEqual((done.returncode, done.stderr), expected)

    def test_topology_is_the_report_without_its_rows(self):
        text = self.out("topology", "--json", pair("v17-isolcpus")[0])
        self.assertNotIn("counters", text)
        self.assertEqual([(d["level"], d["span"]) for d in json.loads(text)["domains"]],
                         [("PKG", "1-6"), ("MC", "1-3"), ("SMT", "2-3"), ("MC", "4-6"), ("SMT", "4-5")])
