"""--score and bench, on a made-up machine whose settings are plain files."""
import os
import pty
import re
import signal
import subprocess
import time

from support import ENV, PROGRAM, Case, Machine, by, codes, unpack


class Scores(Case):
    def setUp(self):
        super().setUp()
        self.record = ["record", "-q", "--sysroot", self.sysroot(Machine())]

    def scores(self, output, *patterns, status=0):
        done = self.call(*self.record, *(f"--score=s{i}={pattern}" for i, pattern in enumerate(patterns)), "--", "cat", input=output, status=status)
        self.assertEqual(done.stdout, output.encode() if isinstance(output, str) else output)
        return list(self.json("report")["scores"].values()), done.err

    def test_numbers_as_programs_write_them(self):
        cases = [("Time: 0.151", "Time: ([0-9.]+)", 0.151), ("1,234,567.5 ops", "([0-9.]+) ops", 1234567.5), ("n=1,234 x", "n=([0-9]+)", 1234),
                 ("r 1.5e3/s", r"r ([\d.]+)", 1500), ("2.5E-2 q", r"(\d+) q", 0.025), ("a 1.234,56", r"a (\S+)", 1234.56), ("b 0,151", r"b (\S+)", 0.151),
                 ("c 1'234'567", "c (.*)", 1234567), ("d 12,34,567", "d (.*)", 1234567), ("e 1\u202f234", "e (.*)", 1234), ("-5 pts", "([0-9]+) pts", -5),
                 ("f .5.", "f (.*)", 0.5), ("g 100,200,300", "g [0-9]+,([0-9]+),", 200), ("p99: 17 us", "p99: [0-9]+", 17), ("h 0", "h (.)", 0),
                 ("\033[1mbold\033[0m: \033[32m42\033[0m", "bold: ([0-9]+)", 42), ("run-7 ok", "([0-9]+) ok", 7)]
        found, _ = self.scores("".join(f"{line}\n" for line, _, _ in cases), *(pattern for _, pattern, _ in cases))
        self.assertEqual(found, [value for _, _, value in cases])

    def test_the_last_match_counts_and_any_bytes_pass_unchanged(self):
        self.assertEqual(self.scores(b"n 1\r\xff\0n 2\n" + os.urandom(300_000).replace(b"n", b"") + b"\nn 3", "^n ([0-9]+)")[0], [3])

    def test_what_is_missing_or_unclear_fails_the_run_and_is_never_0(self):
        for output, why in [("nothing", "no line of the output matched"), ("n 1.2.3", "'1.2.3' is not one clear number"),
                            ("n 5\nn nan", "'nan' is not"), ("n 12,5", "'12,5' is not"), ("n 1e999", "'1e999' is not")]:
            found, err = self.scores(output, "n ([0-9.]+|nan)", status=125)
            self.assertEqual(found, [None])
            self.assertIn(why, err)
            self.assertIn("score-missing", codes(self.json("report")["notes"]))

    def test_standard_error_counts_and_keeps_its_place(self):
        script = ["--score", "n=n ([0-9])", "--", "sh", "-c", "echo a; echo n 4 >&2; echo b"]
        done = self.call(*self.record, *script)
        self.assertEqual((done.stdout, done.err, self.json("report")["scores"]), (b"a\nb\n", "n 4\n", {"n": 4}))
        joined = subprocess.run([PROGRAM, *self.record, *script], cwd=self.dir, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, check=True)
        self.assertEqual(joined.stdout, b"a\nn 4\nb\n")

    def test_a_terminal_stays_a_terminal(self):
        ours, theirs = pty.openpty()
        subprocess.run([PROGRAM, *self.record, "--score", "n=n ([0-9])", "--", "sh", "-c", "test -t 1 && echo n 4"], cwd=self.dir, stdout=theirs, check=True)
        self.assertEqual((os.read(ours, 99), self.json("report")["scores"]), (b"n 4\r\n", {"n": 4}))
        os.close(ours), os.close(theirs)

    def test_a_child_that_is_left_behind_holds_nothing_up_and_keeps_its_output(self):
        os.mkfifo(self.dir / "go")
        with subprocess.Popen([PROGRAM, *self.record, "--score", "n=n ([0-9])", "--", "sh", "-c", "(cat go) & echo n 4"], cwd=self.dir, stdout=subprocess.PIPE) as recorder:
            self.assertEqual(recorder.wait(60), 0)
            (self.dir / "go").write_text("late\n")
            self.assertEqual(recorder.stdout.read(), b"n 4\nlate\n")

    def test_it_heads_a_diff_and_works_in_metrics_and_thresholds(self):
        for name, tens in [("a", 10), ("b", 8)]:
            self.call(*self.record, "-o", name, "-r", 5, "--score", "ops=([0-9]+)", "--", "sh", "-c", f"echo >>{name}.n; echo {tens}$(wc -l <{name}.n)")
        text = self.out("diff", "a", "b", "--metric", "twice=2*ops", "--per", "run")
        self.assertRegex(text, r"(?s)^The largest changes?: ops -19%.*CHANGE\n  ops +run +103 +±1% +83 +±1% +-19% \*.*twice +\w+ +206 ")
        self.call("diff", "a", "b", "--fail-on", "ops<10%", status=3)
        self.call("diff", "a", "b", "--fail-on", "ops>10%")
        self.assertIn("SCORE ops 105", self.out("report", "a"))

    def test_bad_usage(self):
        for definition, why in [("x", "takes NAME=REGEX"), ("a b=1", "takes NAME=REGEX"), ("x=(", "POSIX extended"), ("pulled=1", "as a field is"), ("seconds=1", "as a field is")]:
            self.refuses(why, *self.record, "--score", definition, "--", "echo", "ran", status=125)
        self.refuses("given twice", *self.record, "--score", "a=1", "--score", "a=2", "--", "true", status=125)
        self.refuses("needs a command", *self.record, "--score", "a=1", "-d", 1, status=125)


class Bench(Case):
    SLICE, FEATURES, RR = "root/sys/kernel/debug/sched/base_slice_ns", "root/sys/kernel/debug/sched/features", "root/proc/sys/kernel/sched_rr_timeslice_ms"

    def setUp(self):
        super().setUp()
        self.bench = ["bench", "--sysroot", self.sysroot(Machine())]
        for path, value in [(self.SLICE, 3000), (self.FEATURES, "NO_SIS_UTIL"), (self.RR, 100)]:
            self.write(path, f"{value}\n")

    def settings(self):
        return [(self.dir / path).read_text().strip() for path in (self.SLICE, self.FEATURES, self.RR)]

    def lines(self, name):
        return (self.dir / name).read_text().splitlines()

    def await_(self, condition):
        for _ in range(1000):
            if condition():
                return
            time.sleep(0.02)
        self.fail("it did not happen")

    def test_each_round_has_every_combination_in_a_shuffled_order(self):
        self.call(*self.bench, "-q", "-r", 8, "--set", "SIS_UTIL=on,off", "--set", "kernel.sched_rr_timeslice_ms=4", "--param", r"g=1,a b;c\,d,*",
                  "--", "sh", "-c", f'echo "$(cat {self.FEATURES}) $(cat {self.RR}) $1 {{x}}" >>log', "sh", "-g{g}")
        rounds = list(zip(*[iter(self.lines("log"))] * 6))
        self.assertEqual([sorted(order) for order in rounds],
                         [sorted(f"{feature} 4 -g{g} {{x}}" for feature in ["SIS_UTIL", "NO_SIS_UTIL"] for g in ["1", "a b;c,d", "*"])] * (1 + 8))
        self.assertGreater(len(set(rounds)), 4)
        self.assertEqual(sum(line["type"] == "run" for line in unpack(self.dir / "schedstats.data")), 6 * 8)
        self.assertEqual(self.settings(), ["3000", "NO_SIS_UTIL", "100"])

    SCORED = ["--set", "base_slice_ns=100,200", "--param", "g=1,4", "--score", "time=Time: ([0-9.]+)", "--", "sh", "-c",
              f"echo >>n; slice=$(cat {SLICE}); test {{g}} = 1 && slice=100; echo Time: $slice.$(($(wc -l <n) % 10)) >&2"]

    def test_the_table_has_each_score_and_verdict_and_diff_prints_it_again(self):
        table = self.out(*self.bench, *self.SCORED)
        self.assertRegex(table, r"time +base_slice_ns=100 +base_slice_ns=200 +CHANGE\ng=1 +100\S* +±0% +100\S* +±0% +~\ng=4 +100\S* +±0% +200\S* +±0% +\+(99|100)% \*\n")
        self.assertEqual(self.out("diff", "schedstats.data"), table)
        bench = self.json("diff", "schedstats.data")
        self.assertEqual((bench["kind"], bench["columns"]), ("bench", ["base_slice_ns=100", "base_slice_ns=200"]))
        self.assertEqual({diff["label"]: by("name", diff["rows"])["time"]["verdicts"][1] for diff in bench["diffs"]}, {"g=1": "not-shown", "g=4": "higher"})
        self.assertIn("g=4, base_slice_ns=200: time is", self.call("diff", "schedstats.data", "--fail-on", "time>50%", status=3).err)

    def test_a_format_for_files_has_standard_output_to_itself(self):
        done = self.call(*self.bench, "-r", 1, "--markdown", "--", "echo", "noise")
        self.assertEqual((b"\nnoise" in b"\n" + done.stdout, done.err), (False, "noise\n" * 2))

    def test_anything_else_goes_through_setup(self):
        self.call(*self.bench, "-q", "-r", 1, "--warmup", 0, "--set", "mode=a;b,c", "--setup", "echo {mode} >mode", "--", "sh", "-c", "cat mode >>log")
        self.assertEqual(sorted(self.lines("log")), ["a;b", "c"])
        self.refuses("--setup 'exit 4' ended with status 4", *self.bench, "--set", "base_slice_ns=1,2", "--setup", "exit 4", "--", "echo", "ran")
        self.assertEqual(self.settings()[0], "3000")

    def test_settings_are_checked_before_the_first_run(self):
        for words, why, status in [(["--set", "SIS_UTL=on,off"], "did you mean 'SIS_UTIL'", 2), (["--set", "SIS_UTIL=on,maybe"], "on or off, not 'maybe'", 1),
                                   (["--set", "kernel.hostname=a,b"], "unknown feature", 2), (["--set", "../../../../proc/schedstat=1"], "unknown feature", 2),
                                   (["--set", "base_slice_ns=1,2(3)"], "reads back as 3", 1), (["--set", "base_slice_ns=1,1"], "twice", 2),
                                   (["--set", "kernel.sched_schedstats=0"], "held at 1", 2), (["--param", "g=1,2"], "has no {g}", 2), (["--fail-on", "x"], "takes FIELD", 2)]:
            self.refuses(why, *self.bench, *words, "--", "echo", "ran", status=status)
        self.assertEqual((self.settings(), (self.dir / "schedstats.data").exists()), (["3000", "NO_SIS_UTIL", "100"], False))

    def test_a_combination_that_always_fails_is_shown_so(self):
        done = self.call(*self.bench, "-r", 2, "--warmup", 0, "--set", "base_slice_ns=1,2", "--", "grep", "-q", "1", self.SLICE, status=1)
        self.assertRegex(done.stdout.decode(), r"±\d+% +failed\n")
        self.assertIn("cannot pass", self.call("diff", "schedstats.data", "--fail-on", "workload_seconds>5%", status=3).err)

    def start(self, runs_before_it_hangs):
        bench = subprocess.Popen([PROGRAM, *self.bench, "--warmup", "0", "--set", "base_slice_ns=1,2", "--set", "SIS_UTIL=on", "--", "sh", "-c",
                                  f"echo >>n; test $(wc -l <n) -le {runs_before_it_hangs} || {{ echo $$ >pid; exec sleep 99; }}"],
                                 cwd=self.dir, env=ENV, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(bench.wait)
        self.await_(lambda: (self.dir / "pid").exists())
        self.assertEqual(self.settings()[1], "SIS_UTIL")
        return bench

    def test_an_interrupted_bench_keeps_its_runs_and_a_adds_more(self):
        bench = self.start(4)
        bench.terminate()
        self.assertEqual((bench.wait(60), self.settings()), (128 + signal.SIGTERM, ["3000", "NO_SIS_UTIL", "100"]))
        self.assertRegex(self.out("diff", "schedstats.data"), "runs +2 of each")
        self.assertRegex(self.out(*self.bench, "-a", "-r", 3, "--set", "base_slice_ns=1,2", "--set", "SIS_UTIL=on", "--", "true"), "runs +5 of each")

    def test_sigkill_puts_the_settings_back(self):
        bench = self.start(0)
        self.refuses("another bench", *self.bench, "-o", "other", "--set", "base_slice_ns=5", "--", "true")
        os.killpg(bench.pid, signal.SIGKILL)
        self.await_(lambda: self.settings() == ["3000", "NO_SIS_UTIL", "100"])

    def test_the_next_bench_does_so_if_the_guardian_is_killed_too(self):
        bench = self.start(0)
        children = subprocess.check_output(["ps", "-o", "pid=,comm=", "--ppid", str(bench.pid)], text=True)
        os.kill(int(re.search(r"(\d+) bench-guardian", children)[1]), signal.SIGKILL)
        os.killpg(bench.pid, signal.SIGKILL)
        bench.wait(60)
        self.assertEqual(self.settings()[1], "SIS_UTIL")
        self.assertIn("restored the settings", self.call(*self.bench, "-q", "-r", 1, "--set", "kernel.sched_rr_timeslice_ms=4", "--", "true").err)
        self.assertEqual(self.settings(), ["3000", "NO_SIS_UTIL", "100"])

    def test_a_terminal_gets_a_bar_and_the_time_left(self):
        ours, theirs = pty.openpty()
        subprocess.run([PROGRAM, *self.bench, "-r", "2", "--param", "g=1,2", "--", "true", "{g}"], cwd=self.dir, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 4096).decode(), r"warm-up 1/2 g=\d.*\[#+-+\] run 4/4 g=\d, about .* left")
        os.close(ours), os.close(theirs)

    def test_one_input_that_bench_did_not_make(self):
        self.call("record", "-q", *self.bench[1:], "--", "true")
        self.refuses("two inputs or more, or one that 'bench' made", "diff", "schedstats.data", status=2)
