"""bench, on a made-up machine whose settings are plain files."""
import os
import pty
import signal
import subprocess
import time

from support import ENV, PROGRAM, Case, Machine, by, codes, unpack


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
              f"slice=$(cat {SLICE}); n=n{{g}}-$slice; echo >>$n; test {{g}} = 1 && slice=100; echo Time: $slice.$(wc -l <$n) >&2"]

    def test_the_table_has_each_score_and_verdict_and_diff_prints_it_again(self):
        table = self.out(*self.bench, *self.SCORED)
        self.assertRegex(table, r"time +base_slice_ns=100 +base_slice_ns=200 +CHANGE +95% INTERVAL\n"
                                r"g=1 +100\S* +±0% +100\S* +±0% +\S+% +\[.*\] ~\ng=4 +100\S* +±0% +200\S* +±0% +\+(99|100)% +\[.*\] \*\n")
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
        self.write("n", "")
        self.assertRegex(self.out(*self.bench, "-a", "-r", 2, *bench.args[len(self.bench) + 1:]), "runs +4 of each")

    def test_sigkill_puts_the_settings_back(self):
        bench = self.start(0)
        self.refuses("another bench", *self.bench, "-o", "other", "--set", "base_slice_ns=5", "--", "true")
        os.killpg(bench.pid, signal.SIGKILL)
        self.await_(lambda: self.settings() == ["3000", "NO_SIS_UTIL", "100"])

    def test_a_terminal_gets_a_bar_and_the_time_left(self):
        ours, theirs = pty.openpty()
        subprocess.run([PROGRAM, *self.bench, "-r", "2", "--param", "g=1,2", "--", "true", "{g}"], cwd=self.dir, stdout=subprocess.DEVNULL, stderr=theirs, check=True)
        self.assertRegex(os.read(ours, 4096).decode(), r"warm-up 1/2 g=\d.*\[#+-+\] run 4/4 g=\d, about .* left")
        os.close(ours), os.close(theirs)

    def test_one_input_that_bench_did_not_make(self):
        self.call("record", "-q", *self.bench[1:], "--", "true")
        self.refuses("two inputs or more, or one that 'bench' made", "diff", "schedstats.data", status=2)
