"""The recorder, on a tree of plain files. tests/guest does the same on real kernels."""
import fcntl
import os
import resource
import select
import signal
import subprocess
import threading
import time
import unittest

from support import ENV, PROGRAM, Case, Machine, by, codes, unpack, wait_for


class Record(Case):
    def setUp(self):
        super().setUp()
        self.machine = Machine()
        self.root = self.sysroot(self.machine)
        self.switch = self.root / "proc/sys/kernel/sched_schedstats"

    def record(self, *args, **options):
        return self.call("record", "--sysroot", self.root, *args, **options)

    def start(self, name, *args, **options):
        recorder = subprocess.Popen([PROGRAM, "record", "-q", "--sysroot", self.root, "-o", name, *args],
                                    cwd=self.dir, env=ENV, start_new_session=True, **options)
        self.addCleanup(recorder.wait)
        self.addCleanup(recorder.kill)
        wait_for((self.dir / name).exists)
        return recorder

    def files(self):
        return {path.name: path.read_bytes() for path in self.dir.iterdir() if path.is_file()}

    def test_it_records_around_a_command_and_reports(self):
        before = self.machine.text()
        self.write("next", self.machine.tick().text())
        done = self.record("--", "sh", "-c", f"cat; cat {self.switch}; mv next root/proc/schedstat; exit 7", input="in\n", status=7)
        self.assertEqual((done.stdout, self.switch.read_text()), (b"in\n1\n", "0\n"))
        self.assertIn("MC 0-3", done.err)
        lines = unpack(self.dir / "schedstats.data")
        self.assertEqual([line["text"] for line in lines if line.get("source") == "/proc/schedstat"], [before, self.machine.text()])
        self.assertEqual((lines[0]["format"], lines[-1]["exit_status"]), (1, 7))

    def test_the_workload_inherits_nothing_of_ours(self):
        probe = ["sh", "-c", "ls /proc/$$/fd; ulimit -n; exec grep -E '^Sig(Blk|Ign)' /proc/self/status"]

        def limit():
            resource.setrlimit(resource.RLIMIT_NOFILE, (40, 4000))
        self.assertEqual(self.record("-q", "-e", "cs", "--", *probe, preexec_fn=limit).stdout,
                         subprocess.run(probe, capture_output=True, input=b"", preexec_fn=limit).stdout)

    def test_a_mistyped_command_leaves_everything_alone(self):
        for _ in range(2):
            self.record("-q", "true")
        self.write("plain", "")
        before = self.files()
        for args, status in [(["no-such-command"], 127), (["./plain"], 126), (["-a", "no-such-command"], 127),
                             (["-a", "-o", "new", "no-such-command"], 127), (["-e", "cylces", "true"], 125),
                             (["--metric", "a=b", "true"], 125), (["-d", "1", "true"], 125), (["--nope"], 125),
                             (["-p", "999999999"], 125), (["--warmup", "1", "false"], 1)]:
            self.record(*args, status=status)
            self.assertEqual(self.files(), before, args)

    def test_the_last_recording_is_kept_and_diffed(self):
        self.record("-q", "true")
        first = self.files()["schedstats.data"]
        self.record("-q", "-d", "0.01")
        self.assertEqual(self.files()["schedstats.data.old"], first)
        self.assertEqual([side["label"] for side in self.json("diff")["sides"]], ["schedstats.data.old", "schedstats.data"])

    def test_repeats_stop_at_a_failure_and_keep_the_rest(self):
        self.record("-q", "-r", "5", "--warmup", "2", "sh", "-c", "echo >>count; test $(wc -l <count) != 5", status=1)
        self.assertEqual([line["exit_status"] for line in unpack(self.dir / "schedstats.data") if line["type"] == "end"], [0, 0, 1])

    def test_an_interrupted_run_is_marked_and_ends_the_repeats(self):
        recorder = self.start("runs", "-r", "3", "-d", "60")
        recorder.terminate()
        recorder.wait(60)
        report = self.json("report", "runs")
        self.assertEqual((report["runs"], "interrupted" in codes(report["notes"])), (1, True))
        self.record("-q", "-a", "-o", "runs", "-d", "0.01")
        self.assertEqual(self.json("diff", "runs", "runs")["sides"][0]["runs_left_out"], 1)

    def test_standard_output_takes_a_recording_only_without_a_command(self):
        for name in ["-", "/dev/stdout"]:
            self.assertEqual(self.report(self.record("-q", "-o", name, "-d", "0.01").stdout)["samples"], 2)
            self.assertIn("would write into", self.record("-o", name, "true", status=125).err)

    def test_appending_drops_a_torn_tail_and_refuses_other_files(self):
        self.record("-q", "-a", "-r", "2", "true")
        whole = self.files()["schedstats.data"]
        self.write("schedstats.data", whole + whole[:30])
        self.assertIn("torn tail of 30 bytes", self.record("-q", "-a", "true").err)
        report = self.json("report")
        self.assertEqual((report["runs"], "truncated" in codes(report["notes"])), (3, False))
        self.write("notes", "mine")
        self.assertIn("not a recording", self.record("-a", "-o", "notes", "true", status=125).err)
        self.assertEqual(self.files()["notes"], b"mine")
        self.start("busy")
        self.assertIn("locked", self.record("-a", "-o", "busy", "true", status=125).err)

    def test_the_switch_is_put_back_however_we_end(self):
        for number in [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL]:
            recorder = self.start(number.name)
            self.assertEqual(self.switch.read_text(), "1\n")
            os.killpg(recorder.pid, number)
            self.assertEqual(recorder.wait(60), -9 if number == signal.SIGKILL else 0)
            wait_for(lambda: self.switch.read_text() == "0\n")
            self.assertEqual("truncated" in codes(self.json("report", number.name)["notes"]), number == signal.SIGKILL)

    def test_under_nohup_a_hangup_does_not_end_the_recording(self):
        recorder = self.start("kept", "-d", "1", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN))
        recorder.send_signal(signal.SIGHUP)
        self.assertEqual(recorder.wait(60), 0)
        self.assertGreater(self.json("report", "kept")["elapsed"]["seconds"], 0.9)

    def test_the_last_one_out_restores_it(self):
        for recorder, state in zip([self.start("first"), self.start("second")], ["1\n", "0\n"]):
            recorder.terminate()
            recorder.wait(60)
            self.assertEqual(self.switch.read_text(), state)

    def test_a_switch_that_was_on_stays_on_unless_we_left_it_so(self):
        self.switch.write_text("1\n")
        self.record("-q", "true")
        self.assertEqual(self.switch.read_text(), "1\n")
        self.write("root/run/schedstats/original", "0\n")
        self.record("-q", "true")
        self.assertEqual(self.switch.read_text(), "0\n")

    def test_signals_reach_the_workload(self):
        for number in [signal.SIGTERM, signal.SIGUSR1]:
            recorder = self.start(number.name, "sleep", "60")
            recorder.send_signal(number)
            self.assertEqual(recorder.wait(60), 128 + number)

    def test_a_failed_write_is_named_and_the_workload_is_waited_for(self):
        self.assertIn("/dev/full: No space left", self.record("-o", "/dev/full", "touch", "ran", status=125).err)
        self.assertNotIn("ran", self.files())
        done = self.record("-q", "-I", "5", "sh", "-c", "sleep 1; touch ran", status=125,
                           preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000)))
        self.assertEqual((done.err.count("File too large"), "ran" in self.files()), (1, True))
        self.assertGreater(self.json("report")["samples"], 1)

    def test_a_fifo_is_written_in_place(self):
        os.mkfifo(self.dir / "fifo")
        got = []
        reader = threading.Thread(target=lambda: got.append((self.dir / "fifo").read_bytes()))
        reader.start()
        self.assertIn("MC 0-3", self.record("-o", "fifo", "true").err)
        reader.join()
        self.assertEqual(((self.dir / "fifo").is_fifo(), self.report(got[0])["samples"]), (True, 2))

    @unittest.skipIf(os.geteuid(), "only root can make another user's link")
    def test_another_users_link_is_refused(self):
        self.write("precious", "mine")
        for link, target, output in [("link", "precious", "link"), ("folder", ".", "folder/precious")]:
            os.symlink(target, self.dir / link)
            os.lchown(self.dir / link, 1000, 1000)
            self.assertIn("another user's symbolic link", self.record("-o", output, "true", status=125).err)
        self.assertEqual(self.files()["precious"], b"mine")

    def test_a_file_removed_during_the_run_is_written_again(self):
        self.write("out", "").chmod(0o640)
        self.assertIn("removed during the run", self.record("-q", "-r", "2", "-o", "out", "rm", "-f", "out").err)
        self.assertEqual((self.json("report", "out")["runs"], (self.dir / "out").stat().st_mode & 0o777), (2, 0o640))

    def test_a_file_whose_folder_or_name_is_gone_is_saved_elsewhere(self):
        (self.dir / "folder").mkdir()
        other = f"{PROGRAM} record -q --sysroot {self.root} -o out true"
        for name, script in [("folder/out", "rm -r folder"), ("out", f"{other}; {other}")]:
            done = self.record("-q", "-o", name, "sh", "-c", script, status=125, env={**ENV, "TMPDIR": str(self.dir)})
            self.assertEqual(self.json("report", done.err.split("saved as ")[1].strip())["command"], ["sh", "-c", script])
        self.assertEqual(self.json("report", "out")["command"], ["true"])
        self.assertIn("renamed during the run", self.record("-q", "-o", "out", "sh", "-c", other).err)
        self.assertIn("truncated by another", self.record("-q", "-o", "out", "sh", "-c", "(sleep 0.1; exec true >out) & wait", status=125).err)

    def test_a_replaced_file_keeps_its_mode_and_owner(self):
        self.record("-q", "-o", "input", "true")
        owner = (os.getuid(), os.getgid()) if os.geteuid() else (1000, 1001)
        for command in [["record", "--sysroot", self.root, "-q", "-o", "out", "true"], ["export", "--format", "prometheus", "-o", "out", "input"]]:
            for mode in [0o600, 0o664]:
                path = self.write("out", "old")
                os.chown(path, *owner)
                path.chmod(mode)
                self.call(*command)
                self.assertNotEqual(path.read_bytes(), b"old")
                self.assertEqual((path.stat().st_mode & 0o777, path.stat().st_uid, path.stat().st_gid), (mode, *owner))

    def test_our_own_links_are_followed(self):
        (self.dir / "a/b").mkdir(parents=True)
        for link, target in [("to-b", "a/b"), ("a/b/up", "../new"), ("absolute", self.dir / "to-b/up"), ("ring", "ring")]:
            os.symlink(target, self.dir / link)
        self.record("-q", "-o", "absolute", "true")
        self.assertEqual(((self.dir / "absolute").is_symlink(), self.json("report", "a/new")["samples"]), (True, 2))
        for name, why in [("ring", "Too many levels"), ("a/new/", "Not a directory"), ("none/x", "No such file"), ("a", "Is a directory")]:
            self.assertIn(why, self.record("-o", name, "true", status=125).err)

    def stalled(self, *args):
        """A recorder whose FIFO is full and unread; and the FIFO's reading end."""
        os.mkfifo(self.dir / "fifo")
        reader = os.open(self.dir / "fifo", os.O_RDONLY | os.O_NONBLOCK)
        fcntl.fcntl(reader, fcntl.F_SETPIPE_SZ, 4096)
        recorder = subprocess.Popen([PROGRAM, "record", "-q", "--sysroot", self.root, "-o", "fifo", "-I", "1", *args],
                                    cwd=self.dir, env={**ENV, "TMPDIR": str(self.dir)}, stderr=subprocess.PIPE)
        self.addCleanup(recorder.kill)
        wait_for(lambda: select.select([reader], [], [], 0)[0])
        os.set_blocking(reader, True)
        return recorder, open(reader, "rb")

    def test_a_stalled_reader_does_not_prolong_the_run(self):
        recorder, reader = self.stalled("-d", "0.5")
        wait_for(lambda: self.switch.read_text() == "0\n")
        with reader:
            report = self.report(reader.read())
        self.assertEqual((recorder.communicate(timeout=60)[1], recorder.returncode, "truncated" in codes(report["notes"])), (b"", 0, False))

    def test_a_signal_ends_a_recorder_whose_reader_has_stalled(self):
        recorder, reader = self.stalled()
        time.sleep(0.5)
        recorder.terminate()
        rest = recorder.communicate(timeout=60)[1].decode().split("saved as ")[1].strip()
        with reader:
            report = self.report(reader.read() + (self.dir / rest).read_bytes())
        self.assertEqual((recorder.returncode, self.switch.read_text(), "truncated" in codes(report["notes"])), (125, "0\n", False))

    def test_a_masked_schedstat_fails_before_anything_starts(self):
        self.record("-q", "true")
        before = self.files()
        for text in ["", "version 17\n", "hello\n"]:
            self.write("root/proc/schedstat", text)
            self.assertIn("masked", self.record("-q", "touch", "ran", status=125).err)
            self.assertEqual(self.files(), before)

    def test_a_root_with_neither_schedstat_nor_sysfs_is_refused(self):
        (self.root / "proc/schedstat").unlink()
        self.refuses("cpu/online", "record", "--sysroot", self.root, "true", status=125)
        self.refuses("cpu/online", "topology", "--sysroot", self.root)

    def test_a_version_that_we_cannot_read_is_still_recorded(self):
        self.write("root/proc/schedstat", self.machine.text().replace("version 17", "version 18"))
        self.assertIn("recorded all the same", self.record("true").err)
        self.assertEqual(self.json("report", "--layout", "17")["schedstat_version"], 18)

    def test_what_reading_needs_is_saved(self):
        machine = Machine(8, (("SMT", 2), ("MC", 4), ("PKG", 8)), 16)
        machine.offline = {7}
        self.sysroot(machine.rebuild(range(1, 6)))
        cpu = "root/sys/devices/system/cpu/"
        for name, text in {cpu + "present": "0-7", cpu + "isolated": "0", "root/sys/fs/cgroup/cpuset.cpus.isolated": "0,6",
                           cpu + "cpufreq/policy0/scaling_governor": "schedutil"}.items():
            self.write(name, text + "\n")
        for number in range(7):
            self.write(f"{cpu}cpu{number}/topology/thread_siblings_list", f"{number & 6}-{number | 1}\n")
            self.write(f"{cpu}cpu{number}/cache/index3/shared_cpu_list", f"{number & 4}-{number | 3}\n")
        self.record("-q", "true")
        cpus = by("cpu", self.json("report")["cpus"])
        self.assertEqual([(cpus[n]["state"], cpus[n]["reason"]) for n in (0, 6, 7)],
                         [("no-domains", "isolcpus"), ("no-domains", "isolated cpuset partition"), ("offline", None)])
        self.assertEqual([[d["level"] for d in cpus[n]["domains"]] for n in (1, 2, 4)], [["MC", "PKG"], ["SMT", "MC", "PKG"], ["SMT", "PKG"]])
        self.assertIn({"type": "setting", "name": "governor", "value": "schedutil"}, unpack(self.dir / "schedstats.data"))

    def test_settings_in_subdirectories_and_partial_sched_ext_are_saved(self):
        debug = "root/sys/kernel/debug/sched/"
        for name, text in {debug + "llc_balancing/enabled": "1", "root/sys/kernel/sched_ext/state": "enabled",
                           "root/sys/kernel/sched_ext/switch_all": "0",
                           **{f"{debug}fair_server/cpu{cpu}/runtime": "0" if cpu == 2 else "50" for cpu in range(4)},
                           **{f"{debug}fair_server/cpu{cpu}/period": "1000" for cpu in range(4)}}.items():
            self.write(name, text + "\n")
        self.record("-q", "true")
        settings = {line["name"]: line["value"] for line in unpack(self.dir / "schedstats.data") if line["type"] == "setting"}
        self.assertEqual([settings["sched/" + name] for name in ["llc_balancing/enabled", "fair_server/period", "fair_server/runtime"]],
                         ["1", "1000", "50 on 0-1,3; 0 on 2"])
        self.assertIn("partial", by("code", self.json("report")["notes"])["sched-ext"]["message"])

    def test_a_cpu_alone_in_a_remote_partition_or_in_the_root_has_its_reason(self):
        self.sysroot(self.machine.rebuild([0], [1], [2, 3]))
        cgroup = "root/sys/fs/cgroup/"
        self.write("root/sys/devices/system/cpu/present", "0-3\n")
        for path, kind, cpus in [("", None, "0"), ("a/", "member", "0"), ("a/b/", "root", "1"), ("c/", "root", "2-3")]:
            self.write(f"{cgroup}{path}cpuset.cpus.effective", cpus + "\n")
            if kind:
                self.write(f"{cgroup}{path}cpuset.cpus.partition", kind + "\n")
        self.record("-q", "true")
        self.assertEqual([cpu["reason"] for cpu in self.json("report")["cpus"]], ["alone in its cpuset partition"] * 2 + [None] * 2)
