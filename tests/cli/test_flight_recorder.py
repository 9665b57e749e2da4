"""record --keep and --stop-on, on a tree of plain files. tests/guest does the same on a real kernel."""
import os
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

from support import ENV, PROGRAM, SECOND, TOP, Case, Machine, Recording, by, codes, needs, unpack, wait_for


class Running(Case):
    def setUp(self):
        super().setUp()
        self.machine = Machine()
        self.root = self.sysroot(self.machine)
        self.file = self.dir / "schedstats.data"

    def start(self, *args, **options):
        self.file.unlink(missing_ok=True)
        recorder = subprocess.Popen([PROGRAM, "record", "--sysroot", self.root, *map(str, args)], cwd=self.dir, env=ENV, stderr=subprocess.PIPE,
                                    text=True, **options)
        self.addCleanup(recorder.communicate)
        self.addCleanup(recorder.kill)
        wait_for(self.file.exists)
        return recorder

    def publish(self):
        self.write("next", self.machine.text()).rename(self.root / "proc/schedstat")

    def notes(self):
        return by("code", self.json("report")["notes"])


class Keep(Running):
    def await_trim(self):
        with self.file.open() as before:
            wait_for(lambda: not os.path.samestat(os.fstat(before.fileno()), self.file.stat()))

    def test_the_file_is_whole_at_any_moment_and_has_the_time_asked_for(self):
        self.write("root/sys/kernel/debug/sched/base_slice_ns", "3000000\n")
        self.write("root/sys/devices/system/cpu/nohz_full", "3\n")
        recorder = self.start("-q", "--keep", 0.4, "-I", 20)
        self.file.chmod(0o640)
        for _ in range(3):
            self.await_trim()
            for _ in range(5):
                report = self.json("report", "--by", "time")
                longest = max(row["elapsed"]["seconds"] for row in report["intervals"])
                self.assertTrue(0.4 <= report["elapsed"]["seconds"] <= 0.8 + 2 * longest, (report["elapsed"], longest))
                self.assertTrue(report["cpus"][3]["nohz_full"])
                self.assertIn("trimmed", codes(report["notes"]))
        recorder.terminate()
        recorder.wait(60)
        self.assertIn({"type": "setting", "name": "sched/base_slice_ns", "value": "3000000"}, unpack(self.file))
        self.assertEqual(self.file.stat().st_mode & 0o777, 0o640)

    def test_a_thread_that_was_last_read_before_the_trim_keeps_its_name_and_counts(self):
        sleeper = subprocess.Popen(["sh", "-c", "echo; read a; echo; read b"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0)
        self.addCleanup(sleeper.communicate)
        sleeper.stdout.readline()

        def asleep():
            wait_for(lambda: " S " in Path(f"/proc/{sleeper.pid}/stat").read_text())
            return int(Path(f"/proc/{sleeper.pid}/schedstat").read_text().split()[0])
        before = asleep()
        recorder = self.start("-q", "--sysroot", "/", "--without-schedstat", "-p", sleeper.pid, "--keep", 0.5, "-I", 20)
        self.await_trim()
        sleeper.stdin.write(b"\n")
        sleeper.stdout.readline()
        after = asleep()
        recorder.terminate()
        self.assertEqual(recorder.wait(60), 0)
        [row] = self.json("report", "--by", "thread")["threads"]
        self.assertEqual((row["name"], row["counters"]["rq_cpu_time"]), ("sh", after - before))

    @needs("strace")
    def test_a_kill_at_each_step_of_a_trim_loses_nothing(self):
        for call in ["sendfile", "fdatasync", "renameat"]:
            self.file.unlink(missing_ok=True)
            done = subprocess.run(["strace", "-o", "/dev/null", f"-einject={call}:signal=KILL:when={3 if call == 'renameat' else 2}", PROGRAM, "record", "-q",
                                   "--sysroot", self.root, "--keep", "0.2", "-I", "20", "-d", "20"], cwd=self.dir)
            self.assertEqual((done.returncode, (self.dir / ".schedstats.data.trimming").exists()), (-9, True), call)
            self.assertGreaterEqual(self.json("report")["elapsed"]["seconds"], 0.2)
        self.call("record", "-q", "--sysroot", self.root, "--keep", 1, "-d", 0.01)
        self.assertEqual({path.name for path in self.dir.iterdir()}, {"root", "schedstats.data", "schedstats.data.old"})

    def test_it_goes_on_after_a_time_in_which_it_could_not_write(self):
        recorder = self.start("-q", "--keep", "1h", "-I", 10)
        limits = resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (self.file.stat().st_size + 1000, limits[1]))
        self.assertRegex(recorder.stderr.readline(), "File too large; recording goes on")
        self.machine.tick().add(2, yld_count=77)
        self.publish()
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, limits)
        wait_for(lambda: "samples-unwritten" in self.notes())
        recorder.terminate()
        self.assertEqual(recorder.wait(60), 0)
        self.assertEqual(self.json("report")["total"]["counters"]["yld_count"], 77)
        self.assertNotIn("truncated", self.notes())

    def test_a_file_that_is_moved_away_stays_and_the_name_comes_back(self):
        self.start("-q", "--keep", 0.2, "-I", 20)
        self.file.rename(self.dir / "saved")
        wait_for(self.file.exists)
        self.assertEqual([self.json("report", name)["samples"] > 1 for name in ["saved", self.file]], [True, True])

    def test_a_file_that_is_removed_comes_back_whole_long_before_a_trim(self):
        self.start("-q", "--keep", "1h", "-I", 20)
        wait_for(lambda: self.json("report")["samples"] > 5)
        self.file.unlink()
        wait_for(self.file.exists)
        self.assertGreater(self.json("report")["samples"], 5)

    def test_no_other_recorder_takes_the_name(self):
        self.start("-q", "--keep", 0.2, "-I", 20)
        for _ in range(2):
            self.refuses("a recorder with --keep is writing it", "record", "--sysroot", self.root, "-d", 0.01, status=125)
            self.await_trim()

    def test_it_ends_if_another_file_takes_the_name(self):
        recorder = self.start("-q", "--keep", 1, "-I", 20)
        self.write("other", "mine").rename(self.file)
        self.assertIn("is now another file", recorder.communicate(timeout=60)[1])
        self.assertEqual((recorder.returncode, self.file.read_text()), (125, "mine"))

    def test_a_trim_makes_room_when_it_cannot_write(self):
        recorder = self.start("-q", "--keep", 0.5, "-I", 10)
        wait_for(lambda: self.json("report")["elapsed"]["seconds"] > 0.6)
        resource.prlimit(recorder.pid, resource.RLIMIT_FSIZE, (self.file.stat().st_size,) * 2)
        wait_for(lambda: "samples-unwritten" in self.notes())

    def test_copies_that_are_joined_are_runs_of_their_own(self):
        self.start("-q", "--keep", 0.2, "-I", 20)
        copies = []
        for name in "ab":
            self.await_trim()
            copies.append(self.write(name, self.file.read_bytes()))
        self.write("both", b"".join(copy.read_bytes() for copy in copies))
        for run, copy in enumerate(copies, 1):
            self.assertEqual(self.json("report", "both", "--run", run, "--from", -0.1)["start"], self.json("report", copy, "--from", -0.1)["start"])

    def test_a_trimmed_run_has_no_score(self):
        for seconds, expected in [(0, 100), (1, None)]:
            self.call("record", "-q", "--sysroot", self.root, "--keep", 0.2 if seconds else 60, "-I", 20, "--score", r"ops=(\d+)", "sh", "-c", f"sleep {seconds}; echo 100")
            self.assertEqual(self.json("report")["scores"], {"ops": expected})

    def test_bad_usage(self):
        for args, why in [("--keep 1x", "takes seconds"), ("--keep 0", "takes seconds"), ("--keep 1 -a", "would drop"), ("--keep 1 -I 0", "has intervals"),
                          ("--keep 1 -r 2 true", "one run"), ("--keep 1 -o /dev/null", "needs a regular file")]:
            self.refuses(why, "record", "--sysroot", self.root, *args.split(), status=125)
        self.assertFalse(self.file.exists())


class Restarts(Running):
    def record(self, *args, keep="1h", seconds=0.1, **options):
        return self.call("record", "-q", "--sysroot", self.root, "--keep", keep, "-I", 20, "-d", seconds, *args, **options)

    def runs(self):
        return [self.json("report", "--run", run + 1) for run in range(self.json("report")["runs"])]

    def test_every_run_is_kept_even_after_a_kill_and_a_torn_tail(self):
        self.record()
        first = self.file.read_bytes()
        self.write(self.file.name, first[:-3])
        self.assertIn("torn tail", self.record().err)
        self.record()
        self.assertEqual([run["samples"] > 1 for run in self.runs()], [True] * 3)
        self.assertEqual(self.runs()[0]["start"], self.report(first)["start"])
        self.assertEqual(self.json("report", "schedstats.data.old")["runs"], 2)

    def test_the_file_has_the_time_asked_for_over_all_its_runs(self):
        for _ in range(7):
            self.record(keep=0.8, seconds=0.5)
            runs = self.runs()
            self.assertFalse({"truncated"} & {code for run in runs for code in codes(run["notes"])})
            longest = max(row["elapsed"]["seconds"] for run in runs
                          for row in self.json("report", "--run", run["run"], "--by", "time")["intervals"])
            seconds = sum(run["elapsed"]["seconds"] for run in runs)
            self.assertTrue((0.8 if len(runs) > 1 else 0.5) <= seconds <= 1.6 + 4 * longest, (seconds, longest))

    def test_an_earlier_run_is_cut_at_a_checkpoint_and_keeps_its_own_header(self):
        self.write("root/proc/sys/kernel/osrelease", "6.1.0")
        self.record(keep=2, seconds=3)
        self.write("root/proc/sys/kernel/osrelease", "6.12.0")
        self.record(keep=1, seconds=0.1)
        old, new = self.runs()
        self.assertEqual([(run["kernel"], "trimmed" in codes(run["notes"])) for run in (old, new)], [("6.1.0", True), ("6.12.0", False)])
        self.assertLess(old["elapsed"]["seconds"], 2.9)

    def test_the_time_that_the_machine_was_down_does_not_count(self):
        """Its wall clock is of 2023, and its monotonic clock of another boot."""
        machine = Machine()
        night = Recording(keep_ns=str(SECOND), run_ns="5").sample(machine, 0, run_ns="5").sample(machine.tick(), 1, run_ns="5")
        self.write(self.file.name, b"".join(night.frames()))
        self.record(keep="1m")
        self.assertEqual(self.json("report", "--from", "2023-11-14T22:13:20.5")["run"], 1)

    def test_a_refused_start_changes_nothing_and_another_kind_of_file_is_rotated(self):
        self.call("record", "-q", "--sysroot", self.root, "true")
        plain = self.file.read_bytes()
        self.record()
        before = self.file.read_bytes()
        self.record("--stop-on", "run_dealy>1", status=125)
        self.assertEqual((self.file.read_bytes(), (self.dir / "schedstats.data.old").read_bytes(), len(self.runs())), (before, plain, 1))

    def test_after_a_truncation_the_file_reads_at_once_and_the_loss_is_told(self):
        for part in [0, 0.5]:
            recorder = self.start("-q", "--keep", "1h", "-I", 10)
            wait_for(lambda: self.json("report")["samples"] > 20)
            os.truncate(self.file, int(self.file.stat().st_size * part))
            wait_for(lambda: "truncated the file" in self.out("report", "--json", status=None))
            self.assertIn("truncated by another program", recorder.stderr.readline())
            self.machine.tick().add(2, yld_count=77)
            self.publish()
            recorder.terminate()
            self.assertEqual(recorder.wait(60), 125)
            self.assertEqual([run["total"]["counters"]["yld_count"] for run in self.runs()], [0, 77] if part else [77])

    @needs("strace")
    def test_a_truncation_just_before_a_write_is_told(self):
        """Each write is held up, so that is where the recorder is."""
        recorder = subprocess.Popen(["strace", "-o", "/dev/null", "-einject=write:delay_enter=200000", PROGRAM, "record", "-q",
                                     "--sysroot", self.root, "--keep", "1h", "-I", "10"],
                                    cwd=self.dir, stderr=subprocess.DEVNULL, start_new_session=True)
        self.addCleanup(recorder.wait)
        self.addCleanup(os.killpg, recorder.pid, signal.SIGKILL)
        wait_for(lambda: self.file.exists() and self.out("report", "--json", status=None) and self.json("report")["samples"] > 3)
        os.truncate(self.file, self.file.stat().st_size - 10)
        wait_for(lambda: "truncated the file" in self.out("report", "--json", status=None))

    def test_without_keep_a_truncation_of_a_part_is_told_too(self):
        script = "until [ -s schedstats.data ]; do sleep 0.01; done; truncate -s -10 schedstats.data"
        self.refuses("truncated by another program", "record", "-q", "--sysroot", self.root, "sh", "-c", script, status=125)


class WhichRun(Case):
    """Three runs with a sample every 10 minutes: from 02:00 to 04:00, from 04:30 to 06:00, and from 17:00 to 18:00."""

    def test_a_wall_time_is_found_in_the_run_that_has_it(self):
        data = b""
        for number, (start, end) in enumerate([(120, 240), (270, 360), (1020, 1080)], 1):
            machine, run = Machine(), Recording(run_ns=str(number), keep_ns=str(86400 * SECOND))
            for minute in range(start, end + 1, 10):
                run.sample(machine.tick(), 60 * (minute - start), run_ns=str(number), wall_ns=str((1_700_006_400 + 60 * minute) * SECOND))
            data += b"".join(run.frames())
        for flags, expected in [("--from 03:10", (1, 50, 2)), ("--from 03:10 --to 03:20", (1, 10, None)), ("--from 04:10", (2, 90, None)),
                                ("--from 2023-11-15T05:00", (2, 60, 3)), ("--to 03:10", (1, 70, None)), ("--from 17:30", (3, 30, None)),
                                ("--from 03:10 --run 2", (2, 90, None)), ("--from -10m", (3, 10, None))]:
            report = self.report(data, *flags.split())
            goes_on = re.search(r"goes on in run (\d)", by("code", report["notes"])["several-runs"]["message"])
            self.assertEqual((report["run"], report["elapsed"]["seconds"] / 60, goes_on and int(goes_on[1])), expected, flags)


class StopOn(Running):
    def test_a_field_stops_it_three_samples_later_and_that_moment_is_reported(self):
        recorder = self.start("--stop-on", "run_delay>100ms", "--stop-on", "starved", "-I", 20)
        for delay in [99_000_000, 101_000_000]:
            self.assertIsNone(recorder.poll())
            self.machine.add(1, run_delay=delay).tick(5)
            self.publish()
            time.sleep(0.1)
            wait_for(lambda: self.json("report")["total"]["counters"]["run_delay"] >= self.machine.cpu[1]["run_delay"])
        said = recorder.communicate(timeout=60)[1]
        self.assertEqual(recorder.returncode, 3)
        self.assertRegex(said, r"(?s)--stop-on: run_delay was 101.0 ms\n.*MC 0-3 .* 101.0 ms ")
        delays = [row["counters"]["run_delay"] for row in self.json("report", "--by", "time")["intervals"]]
        self.assertEqual(delays[-4:], [101_000_400, 0, 0, 0])
        flags = re.search(r"--from \S+ --to \S+\d", self.notes()["stopped"]["message"])[0].split()
        self.assertEqual([row["counters"]["run_delay"] for row in self.json("report", "--by", "time", *flags)["intervals"]], [101_000_400])

    def test_a_finding_stops_it_and_the_moment_is_not_trimmed_away(self):
        recorder = self.start("-q", "--stop-on", "yield-storm", "--keep", 0.1, "-I", 500)
        self.machine.tick().add(0, yld_count=10**6, sched_count=10**6, rq_cpu_time=SECOND // 2)
        self.publish()
        self.assertEqual((recorder.communicate(timeout=60)[1], recorder.returncode), ("schedstats: --stop-on: it found yield-storm\n", 3))
        self.assertEqual(self.json("report")["total"]["counters"]["yld_count"], 10**6)

    def test_the_last_interval_is_tested_too_but_its_shortness_is_no_reason(self):
        for test, status in [("run_delay>100ms", 3), ("pcount<1000", 0)]:
            recorder = self.start("-q", "--stop-on", test, "-I", 600_000)
            self.machine.add(1, run_delay=900_000_000).tick()
            self.publish()
            recorder.terminate()
            self.assertEqual(recorder.wait(60), status, test)

    def test_checkpoints_do_not_cut_the_rules_spans_short(self):
        recorder = self.start("-q", "--stop-on", "yield-storm", "--keep", 0.2, "-I", 20)
        self.machine.tick().add(0, yld_count=10**6, sched_count=10**6, rq_cpu_time=SECOND // 2)
        self.publish()
        self.assertEqual(recorder.wait(timeout=60), 3)

    def test_a_field_that_is_not_counted_is_refused_after_one_interval(self):
        self.refuses("run_delay is not counted here", "record", "--without-schedstat", "-I", 20, "-d", 30, "--stop-on", "run_delay>1ms", status=125)

    def test_with_no_such_moment_it_ends_as_usual(self):
        self.call("record", "-q", "--sysroot", self.root, "--stop-on", "any", "--stop-on", "pcount>0", "-I", 20, "-d", 0.2)
        self.assertEqual(unpack(self.file)[-1]["type"], "end")
        self.assertNotIn("stopped", self.notes())

    def test_a_test_that_could_never_hold_is_refused(self):
        for test, why in [("starve", "did you mean 'starved'"), ("run_dealy>1", "did you mean 'run_delay'"), ("pcount>", "takes a finding's code"),
                          ("wait_max_ns>100ms", "needs --trace"), ("pcount>1ms", "is no time"), ("busy_pct", "or FIELD>VALUE"),
                          ("costly-balancing", "needs --trace"), ("run_delay>5%", "is no percentage"), ("usage_ns>1", "has no usage_ns"),
                          ("workload_wait_max_ns>1ms", "needs --trace, and -p"), ("run_delay>1parsec", "takes a finding's code")]:
            self.refuses(why, "record", "--sysroot", self.root, "--stop-on", test, status=125)
        self.refuses("not for use with a command", "record", "--sysroot", self.root, "--stop-on", "any", "true", status=125)
        self.assertFalse(self.file.exists())


class Units(Case):
    @needs("systemd-analyze")
    def test_systemd_has_nothing_to_say_about_them(self):
        units = [self.write(path.name.removesuffix(".in"), path.read_text().replace("@bindir@", os.path.dirname(PROGRAM)))
                 for path in (TOP / "contrib/systemd").iterdir()]
        done = subprocess.run(["systemd-analyze", "verify", "--man=no", *units], capture_output=True, text=True)
        self.assertEqual((len(units), done.returncode, done.stdout + done.stderr), (3, 0, ""))
