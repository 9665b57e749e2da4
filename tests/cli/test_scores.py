"""--score: from a command's output to a number."""
import os
import pty
import re
import resource
import shlex
import subprocess

from support import ENV, FIXTURES, PROGRAM, TOP, Case, Machine, by, codes, needs


class Scoring(Case):
    def setUp(self):
        super().setUp()
        self.record = ["record", "-q", "--sysroot", self.sysroot(Machine())]

    def scores(self, output, *patterns, status=0, command=("cat",), **options):
        done = self.call(*self.record, *(f"--score=s{i}={pattern}" for i, pattern in enumerate(patterns)), "--",
                         *command,
                         input=output, status=status, **options)
        self.assertEqual(done.stdout, output.encode() if isinstance(output, str) else output)
        return list(self.json("report")["scores"].values()), done.err

    def assert_reads(self, cases, **options):
        """Each case is a line, a pattern that matches no later line, and the score."""
        found, _ = self.scores("".join(f"{line}\n" for line, _, _ in cases), *(pattern for _, pattern, _ in cases),
                               **options)
        self.assertEqual(found, [value for _, _, value in cases])

    def refusal(self, line, pattern, **options):
        found, err = self.scores(line, pattern, status=125, **options)
        self.assertEqual(found, [None])
        return err


class Numbers(Scoring):
    def test_the_forms_of_a_number(self):
        forms = {"0.151": 0.151, "1,234,567.5": 1234567.5, "1,234": 1234, "1.234": 1.234, "1.5e3": 1500,
                 "2.5E-2": 0.025, "1'234'567": 1234567, "12,34,567": 1234567, "1\u202f234": 1234, "1 234 567": 1234567,
                 "-5": -5, "\u22125": -5, "+.5": 0.5, "0": 0, "  7  ": 7, "1.5M": 1500000, "13.08k": 13080, "2 G": 2e9,
                 "604ms": 0.604, "1.80s": 1.8, "17 \u00b5s": 17e-6, "37.5 usecs": 37.5e-6, "250ns": 250e-9,
                 "2 min": 120, "1:02.50": 62.5, "1:00:01": 3601, "0m1.234s": 1.234, "1h2m3s": 3723, "1m 1.00s": 61,
                 "1 min, 5.25 secs": 65.25}
        self.assert_reads([(f"case{i}={text}", f"^case{i}=(.*)", value)
                           for i, (text, value) in enumerate(forms.items())])

    def test_the_score_is_the_group_and_nothing_more(self):
        self.assert_reads([("0.00-10.00 sec", "([0-9.]+) +sec", 10), ("GET,8,512.5", ",([0-9.]+)$", 512.5),
                           ("run-7 ok", "([0-9]+) ok", 7), ("g 100,200,300 h", "g [0-9]+,([0-9]+),", 200),
                           ("p99:17 us", r"p99:(\d+)", 17), ("lat 604ms", "lat ([0-9.]+)ms", 604),
                           ("total: 10.0003s", r"total: ([\d.]+)", 10.0003), ("row 8 512 3", r"^row +\S+ +(\S+)", 512),
                           ("done...5 x", "([0-9]+) x", 5), ("cpu1 512 y", "([0-9]+) y", 512),
                           ("0.5 100 z", "([0-9]+) z", 100), ("9.4 Gbits/sec", "([0-9.]+ [KMG]?)bits", 9.4e9),
                           ("42", "^[0-9]+$", 42), ("k line 6", r"^k[^\n]* (\d)", 6),
                           ("\u00e9t\u00e9 3 \u00b5s", "\u00e9 (. [\u00b5m]s)", 3e-6),
                           ("\033[1mbold\033[0m: \033[32m43\033[0m", "bold: ([0-9]+)", 43),
                           ("tput \033[1m5\033(B\033[m", r"tput (\S+)", 5)])

    def test_what_cannot_be_one_number_is_two(self):
        self.assert_reads([("./b,0.1024,0.0003", "^./b,([^,]*),", 0.1024),
                           ("GET,16,98039.22,0.2", "GET,16,([0-9.]+)", 98039.22), ("real 0m2.5s", "0m([0-9.]+)s", 2.5),
                           ("Latency 1.20s 632.11us", r"Latency (\S+)", 1.2), ("x 5\ny 7", r"^x (\d)|^y (\d)", 7)])

    def test_the_leftmost_match_in_a_line_counts(self):
        self.assertEqual(self.scores(" 12  34\n", r"\s+(\S+) ?(ms|s)?( |$)", r"[^0-9]*([^ ]+) ?( |$)")[0], [12, 12])
        self.assert_reads([("a) 5", r"a) (\d)", 5), ("b 61 c 62", r"b.*?(\d+)", 61), ("D 7", r"(?:D|E) (\d)", 7)])

    def test_a_part_of_a_number_fails_the_run_and_the_message_has_patterns_that_work(self):
        for line, pattern, values in [("1,234.5 ops", "([0-9.]+) ops", [1234.5, 234.5]),
                                      ("GET,8,512.5", "([0-9.]+)$", [8512.5, 512.5]),
                                      ("n=1,234, x", "n=([0-9]+),", [1234, 1]),
                                      ("a 1,234 ops", "[^0-9]([0-9]+) ops", [1234, 234]),
                                      ("1 234 567 ops", "([0-9]+) ops", [1234567, 567]),
                                      ("n: 1 234 567", "n: ([0-9]+)", [1234567, 1]),
                                      ("1'234 ops", "([0-9]+) ops", [1234, 234]),
                                      ("1:02.50elapsed", "([0-9.]+)elapsed", [62.5, 2.5]),
                                      ("real 1m2.5s", "([0-9.]+)s", [62.5]), ("t 0.151", "t ([0-9]+)", [0.151]),
                                      ("2.5E-2 q", r"(\d+) q", [0.025]), ("r 1.5e3", "r ([0-9.]+)", [1500]),
                                      ("-5 pts", "([0-9]+) pts", [-5]), (".5 pts", "([0-9]+) pts", [0.5]),
                                      ("r 1.5M", "r ([0-9.]+)", [1.5e6]),
                                      ("Time: 10.151", "Time:.*([0-9.]+)", [10.151]),
                                      ("real 1m 1.00s", "real.* ([0-9.]+)s", [61]),
                                      ("took 2min 3.5s", r"took (\S+)", [123.5]),
                                      ("took 2min 3.5s", r"(\S+)$", [123.5]),
                                      ("in 1 min, 5.25 secs", "in ([0-9.]+)", [65.25]),
                                      ("in 1 min, 5.25 secs", "([0-9.]+) secs", [65.25]),
                                      ("took 2 min 5 s", r"(\d+ s)", [125]), ("1s 250ms", r"(\d+ms)", [1.25]),
                                      ("Latency 604ms", "Latency ([0-9.]+)", [0.604]),
                                      ("0.00-10.00 sec", "(-?[0-9.]+) sec", [10]), ("n 123", "n ([0-9])", [123])]:
            with self.subTest(line):
                err = self.refusal(line, pattern)
                self.assertIn("may be only part of a number", err)
                offered = [shlex.split(word)[0] for word in re.findall(r"--score ('s0=.*?') reads", err)]
                self.assertEqual(self.scores(line, *(word[3:] for word in offered))[0], values, err)
        self.assertIn("Put ( ) around all of it", self.refusal("v 0x10", "v ([0-9]+)"))

    def test_anything_else_fails_the_run_and_is_never_0(self):
        for output, why in [("nothing", "no line of the output matched"), ("n 1.2.3", "'.3' is no unit"),
                            ("n 5\nn nan", "does not start with a number"),
                            ("n 12,5", "decimal mark of the command's locale is '.'"),
                            ("n 0,151", "separates no thousands"), ("n 1e999", "too large"),
                            ("n 1.00m", "minutes or milli"), ("n 1.04MB", "'MB' is no unit"), ("n 1:75", "M:SS"),
                            ("n 1,234 567", "is not a score"), ("n 5s3", "is not a score"),
                            ("n 0m1,101s", "make no sense"), ("n ", "does not start with a number")]:
            self.assertIn(why, self.refusal(output, "n (.*)"))
        self.assertIn("score-missing", codes(self.json("report")["notes"]))
        self.assertIn("'s0=took ([0-9.]*[0-9])' reads 5.2", self.refusal("took 5.2.", "took ([0-9.]+)"))
        self.assertIn("'s0=a=([0-9.]+)' reads 12", self.refusal("a=12, b=13", r"a=(\S+)"))
        self.assertIn("(?:...)", self.refusal("Time: 1", r"(Time|Elapsed): (\S+)"))
        self.assertIn("'s0=p99: ([0-9.]+)' reads 17", self.refusal("p99: 17", "p99: [0-9]+"))

    @needs("localedef")
    def test_the_decimal_mark_is_that_of_the_commands_locale(self):
        subprocess.run(["localedef", "-i", "de_DE", "-f", "ISO-8859-1", self.dir / "de_DE"], check=True)
        plain = {**ENV, "LOCPATH": str(self.dir), "LC_ALL": "", "LANG": "C"}
        german = {**plain, "LC_NUMERIC": "de_DE"}
        cases = [("a 1,234", "a (.*)", 1.234), ("b 1.234,5", "b (.*)", 1234.5), ("c 1.234.567", "c (.*)", 1234567),
                 ("d 0,6 s", "d (.*)", 0.6)]
        self.assert_reads(cases, env=german)
        self.assert_reads(cases, env=plain, command=["env", "LC_ALL=de_DE", "cat"])
        script = ["sh", "-c", "LC_ALL='de_DE' true; cat"]
        self.assert_reads([*cases[1:], ("e 0.5", "e (.*)", 0.5)], env=plain, command=script)
        self.assertIn("it is 1.234 or 1234", self.refusal("a 1,234", "a (.*)", env=plain, command=script))
        self.assert_reads(cases, env=german, command=["env", "-u", "LANG", "cat", "-u"])
        for words in [["LC_ALL=C"], ["-i"], ["-u", "LC_NUMERIC"], ["--unset=LC_NUMERIC"]]:
            self.assert_reads([("a 1,234", "a (.*)", 1234)], env=german, command=["nice", "env", *words, "cat"])
        self.assert_reads([("a 1,234", "a (.*)", 1234)], env={**plain, "LC_ALL": "fr_FR"})  # which is not installed
        for line in ["n 0.151", "n 1.234"]:
            self.assertIn("Run it with LC_ALL=C", self.refusal(line, "n (.*)", env=german))

    def test_a_time_is_converted_and_shown(self):
        for name, text in [("a", "604ms"), ("b", "1.80s")]:
            self.call(*self.record, "-o", name, "--score", r"lat=Latency (\S+)", "--", "cat", input=f"Latency {text}")
        self.assertRegex(self.out("diff", "a", "b"), r"lat +run +604.0 ms +1.80 s +\+198%")
        self.assertIn("SCORE lat 604.0 ms", self.out("report", "a"))
        row = by("name", self.json("diff", "a", "b")["rows"])["lat"]
        self.assertEqual((row["unit"], row["values"]), ("s", [0.604, 1.8]))

    def test_a_unit_that_the_pattern_leaves_out_must_not_change(self):
        score = ["--score", "rate=([0-9.]+) .bits"]
        self.write("lines", "940 Mbits/sec\n1.2 Gbits/sec\n")
        done = self.call(*self.record, *score, "-r", 2, "--", "sh", "-c", "head -n 1 lines; sed -i 1d lines",
                         status=125)
        self.assertIn("it has the unit Gbits, where an earlier run had Mbits", done.err)
        for name, text in [("a", "940 Mbits"), ("b", "1.2 Gbits")]:
            self.call(*self.record, "-o", name, *score, "--", "cat", input=text)
        diff = self.json("diff", "a", "b", "--metric", "twice=2*rate")
        self.assertEqual([by("name", diff["rows"])[name]["changes_pct"] for name in ["rate", "twice"]],
                         [[None, None]] * 2)
        self.assertIn("score-units-differ", codes(diff["notes"]))
        self.call("diff", "a", "b", "--fail-on", "rate<5%", status=3)
        for line in ["lat=900 [{}]", "lat=900  ({})", "clat ({}): lat=900", "lat=900 \u00b1 3 {}/op"]:
            self.write("lines", f"{line.format('usec')}\n{line.format('msec')}\n")
            done = self.call(*self.record, "--score", r"lat=lat=(\S+)", "-r", 2, "--",
                             "sh", "-c", "head -n 1 lines; sed -i 1d lines", status=125)
            self.assertIn("the unit msec, where an earlier run had usec", done.err)

    def test_a_prefix_within_the_group_may_come_and_go(self):
        self.write("lines", "900bits\n1.5Kbits\n2 Mbits\n")
        self.call(*self.record, "--score", "rate=([0-9.]+ ?[KMG]?)bits", "-r", 3, "--",
                  "sh", "-c", "head -n 1 lines; sed -i 1d lines")
        self.assertEqual([self.json("report", "--run", run)["scores"]["rate"] for run in (1, 2, 3)], [900, 1500, 2e6])

    def test_runs_with_another_pattern_are_not_pooled(self):
        for pattern in [r"x=a (\d+)", r"x=b (\d+)"]:
            self.call(*self.record, "-a", "--score", pattern, "--", "echo", "a 1 b 900")
        diff = self.json("diff", "schedstats.data")
        self.assertEqual((by("name", diff["rows"])["x"]["values"], diff["settings"]),
                         ([1, 900], [{"name": "score x", "values": [r"a (\d+)", r"b (\d+)"]}]))

    def test_the_manuals_patterns_on_each_programs_output(self):
        expected = [[("hackbench", 0.018)], [("perf-messaging", 0.038), ("perf-pipe", 0.759)], [("perf-pipe", 26320)],
                    [("schbench", 412)],
                    [("schbench", 9104)], [("schbench", 411)], [("wrk-fast", 13011.84), ("wrk-slow", 1.5)],
                    [("wrk-fast", 259e-6), ("wrk-slow", 1.2)],
                    [("pgbench", 3520.871946)], [("pgbench", 0.000568)], [("sysbench", 10506.81)], [("sysbench", 0.2)]]
        patterns = re.findall(r"(?m)^\|.*\| `'\w+=(.*)'` \|", (TOP / "docs/reference/scores.md").read_text())
        for pattern, outputs in zip(patterns, expected, strict=True):
            for name, value in outputs:
                self.assertEqual(self.scores((FIXTURES / f"benchmarks/{name}.txt").read_text(), pattern)[0], [value],
                                 pattern)

    def test_a_heading_keeps_the_search_to_its_own_lines(self):
        self.assertEqual(self.scores("A\n  n 1\nA\r\n  m 2\r\n  n 3\r\nB\n  n 4\n", r"A\nn (\d)")[0], [3])
        self.assertIn("no line", self.refusal("A\n  m 2\nB\n  n 4\n", r"A\nn (\d)"))


class Output(Scoring):
    def test_the_last_match_counts_and_any_bytes_pass_unchanged(self):
        self.assertEqual(self.scores(b"n 1\r\xff\0n 2\n" + os.urandom(300_000).replace(b"n", b"") + b"\nn 3 \xff",
                                     "^n ([0-9]+)")[0], [3])

    def test_a_long_line_is_searched_once(self):
        """A search from each of its characters would take hours."""
        self.assertEqual(self.scores("5 ops\n" + "." * 2_000_000 + "\n", "([0-9.]+) ops")[0], [5])

    def test_what_could_not_be_kept_may_have_had_the_last_match(self):
        long_line = "x" * 5_000_000 + " n 2\n"
        self.assertIn("longer than the limit of 4 MiB", self.refusal(f"n 1\n{long_line}", r"n (\d)"))
        self.assertEqual(self.scores(f"{long_line}n 3\n", r"n (\d)")[0], [3])
        self.assertIn("File too large", self.refusal("n 1\n" + "x\n" * 200_000 + "n 2\n", r"n (\d)",
                                                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE,
                                                                                           (100_000, 100_000))))
        self.refuses("TMPDIR", *self.record, "--score", "n=1", "--", "echo", "ran", status=125,
                     env={**ENV, "TMPDIR": "/none"})

    def test_standard_error_counts_and_keeps_its_place(self):
        script = ["--score", "n=n ([0-9])", "--", "sh", "-c", "echo a; echo n 4 >&2; echo b"]
        done = self.call(*self.record, *script)
        self.assertEqual((done.stdout, done.err, self.json("report")["scores"]), (b"a\nb\n", "n 4\n", {"n": 4}))
        joined = subprocess.run([PROGRAM, *self.record, *script], cwd=self.dir, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, check=True)
        self.assertEqual(joined.stdout, b"a\nn 4\nb\n")

    def test_a_terminal_stays_a_terminal(self):
        ours, theirs = pty.openpty()
        subprocess.run([PROGRAM, *self.record, "--score", "n=n ([0-9])", "--", "sh", "-c", "test -t 1 && echo n 4"],
                       cwd=self.dir, stdout=theirs, check=True)
        self.assertEqual((os.read(ours, 99), self.json("report")["scores"]), (b"n 4\r\n", {"n": 4}))
        os.close(ours), os.close(theirs)

    def test_a_child_that_is_left_behind_holds_nothing_up_and_keeps_its_output(self):
        os.mkfifo(self.dir / "go")
        with subprocess.Popen([PROGRAM, *self.record, "--score", "n=n ([0-9])", "--", "sh", "-c",
                               "(cat go) & echo n 4"],
                              cwd=self.dir, stdout=subprocess.PIPE) as recorder:
            self.assertEqual(recorder.wait(60), 0)
            (self.dir / "go").write_text("late\n")
            self.assertEqual(recorder.stdout.read(), b"n 4\nlate\n")

    def test_a_pipeline_does_not_wait_for_a_child_that_has_only_the_errors(self):
        os.mkfifo(self.dir / "go")
        words = [PROGRAM, *self.record, "--score", "n=n ([0-9])", "--", "sh", "-c", "cat go >/dev/null & echo n 4"]
        self.addCleanup((self.dir / "go").write_text, "")
        done = subprocess.run(words, cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, timeout=60)
        self.assertEqual(done.stdout, b"n 4\n")

    def test_output_that_cannot_be_passed_on_gives_no_score(self):
        with open("/dev/full", "w") as full:
            done = subprocess.run([PROGRAM, *self.record, "--score", "n=n ([0-9])", "--", "echo", "n 1"], cwd=self.dir,
                                  stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual((done.returncode, self.json("report")["scores"]), (125, {"n": None}))
        self.assertIn("No space left", done.stderr)

    def test_a_child_of_one_run_gives_the_next_no_score(self):
        os.mkfifo(self.dir / "go"), os.mkfifo(self.dir / "said")
        script = "if mkdir first; then (cat go; echo >said) & echo n 1; else echo n 2; echo n 9 >go; cat said; fi"
        self.assertIn("n 9", self.out(*self.record, "-r", 2, "--score", "n=n ([0-9])", "--", "sh", "-c", script))
        self.assertEqual([self.json("report", "--run", run)["scores"]["n"] for run in (1, 2)], [1, 2])

    def test_it_heads_a_diff_and_works_in_metrics_and_thresholds(self):
        for name, tens in [("a", 10), ("b", 8)]:
            self.call(*self.record, "-o", name, "-r", 5, "--score", "ops=([0-9]+)", "--",
                      "sh", "-c", f"echo >>{name}.n; echo {tens}$(wc -l <{name}.n)")
        text = self.out("diff", "a", "b", "--metric", "twice=2*ops", "--per", "run")
        self.assertRegex(text,
                         r"(?s)^The largest changes?: ops -19%.*INTERVAL\n"
                         r"  ops +run +103 +±1% +83 +±1% +-19% +\[-2.%, -1.%\] \*.*twice +\w+ +206 ")
        self.call("diff", "a", "b", "--fail-on", "ops<10%", status=3)
        self.call("diff", "a", "b", "--fail-on", "ops>10%")
        self.assertIn("SCORE ops 105", self.out("report", "a"))

    def test_bad_usage(self):
        for definition, why in [("x", "takes NAME=REGEX"), ("a b=1", "takes NAME=REGEX"), ("x=(", "POSIX extended"),
                                (r"x=(a)\1", "back-references"), (r"x=a\K1", "has no .K"),
                                ("pulled=1", "as a field is"), ("seconds=1", "as a field is"),
                                ("x=" + "(" * 30_000, "at most 20 groups"),
                                ("x=" + "a" * 501, "at most 500 characters"),
                                ("x=((a{200}){200}){200}", "at most 500 characters")]:
            self.refuses(why, *self.record, "--score", definition, "--", "echo", "ran", status=125)
        self.refuses("given twice", *self.record, "--score", "a=1", "--score", "a=2", "--", "true", status=125)
        self.refuses("needs a command", *self.record, "--score", "a=1", "-d", 1, status=125)
