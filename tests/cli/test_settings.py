"""What bench --set writes, reads back and restores, on a made-up machine whose settings are plain files."""
import os
import re
import shutil
import signal
import subprocess

from support import ENV, PROGRAM, Case, Machine, codes, unpack, wait_for

SCHED = "root/sys/kernel/debug/sched"
SLICE = f"{SCHED}/base_slice_ns"
TUNABLES = {"min_interval": 2, "max_interval": 4, "busy_factor": 16, "imbalance_pct": 117, "cache_nice_tries": 1}


class Settings(Case):
    def setUp(self):
        """CPU 0 has no sibling, so its MC is domain0. The NUMA levels are only in debugfs."""
        super().setUp()
        machine = Machine()
        del machine.chains[0][0]
        machine.chains[1][0] = ("SMT", {1, 2}, {})
        machine.chains[2][0] = ("SMT", {1, 2}, {})
        del machine.chains[3][0]
        self.root = ["--sysroot", self.sysroot(machine)]
        self.bench = ["bench", *self.root, "-q", "-r", 1, "--warmup", 0]
        files = {SLICE: 3000, f"{SCHED}/features": "SIS_UTIL", "root/proc/sys/kernel/sched_rr_timeslice_ms": 100,
                 "root/proc/sys/kernel/numa_balancing": 1, f"{SCHED}/numa_balancing/scan_size_mb": 256}
        for cpu, levels in enumerate([["MC", "NUMA", "NUMA"], ["SMT", "MC", "NUMA", "NUMA"]]):
            files[f"{SCHED}/fair_server/cpu{cpu}/runtime"] = 50 + cpu
            files[f"root/sys/devices/system/cpu/cpufreq/policy{cpu}/scaling_governor"] = "schedutil"
            for index, level in enumerate(levels):
                own = {**TUNABLES, "imbalance_pct": 110 + 10 * cpu + index, "name": level, "flags": "SD_BALANCE_FORK"}
                files.update({f"{SCHED}/domains/cpu{cpu}/domain{index}/{name}": value for name, value in own.items()})
        for path, value in files.items():
            self.write(path, f"{value}\n")
        self.original = self.values(self.dir / "root")

    def values(self, root):
        return {str(path.relative_to(root)): path.read_text().strip()
                for folder in ["sys", "proc/sys"] for path in (root / folder).rglob("*")
                if path.is_file() and path.name != "sched_schedstats"}

    def changed_by(self, *options):
        """The files that differ during the run, without sched's folder in their paths."""
        shutil.rmtree(self.dir / "during", ignore_errors=True)
        self.call(*self.bench, *options, "--", "cp", "-r", "root", "during")
        self.assertEqual(self.values(self.dir / "root"), self.original)
        return {path.removeprefix("sys/kernel/debug/sched/"): value
                for path, value in self.values(self.dir / "during").items() if value != self.original[path]}

    def test_a_levels_tunable_is_set_wherever_a_cpu_has_that_level(self):
        for name, places in [("MC", [(0, 0), (1, 1)]), ("smt", [(1, 0)]), ("NUMA2", [(0, 2), (1, 3)]),
                             ("sched/domains/domain1", [(0, 1), (1, 1)]), ("domains/cpu1/domain2", [(1, 2)])]:
            self.assertEqual(self.changed_by("--set", f"{name}/imbalance_pct=150"),
                             {f"domains/cpu{cpu}/domain{index}/imbalance_pct": "150" for cpu, index in places})
        for name, why in [("CLS/imbalance_pct", "no domain 'CLS'; the levels are SMT, MC, NUMA, NUMA2"),
                          ("MC/imbalance", "did you mean 'MC/imbalance_pct'"), ("imbalance_pct", "needs a level"),
                          ("kernel", "only with a reboot"), ("sched_ext/state", "can only be read")]:
            self.refuses(why, *self.bench, "--set", f"{name}=1", "--", "echo", "ran", status=2)

    def differences(self):
        return {setting["name"]: setting["values"] for setting in self.json("diff", "a", "--vs", "b")["settings"]}

    def test_it_takes_every_name_that_diff_prints_for_a_setting(self):
        self.call("record", "-q", *self.root, "-o", "a", "--", "true")
        shutil.copytree(self.dir / "root", self.dir / "other")
        for path in self.original:
            if not path.endswith("/name"):
                self.write(f"other/{path}", "NO_SIS_UTIL\n" if path.endswith("features") else "7\n")
        self.call("record", "-q", "--sysroot", "other", "-o", "b", "--", "true")
        names = self.differences()
        self.assertEqual((len(names), names["SMT/imbalance_pct"]), (7 + 2 * (len(TUNABLES) + 1), ["120", "7"]))
        for name, (_, value) in names.items():
            if name.endswith("flags"):
                self.refuses("can only be read", *self.bench, "--set", f"{name}={value}", "--", "true", status=2)
                continue
            self.assertTrue(self.changed_by("-o", "b", "--set", f"{name}={value}"))
            self.assertEqual(list(self.differences()), ["command", name])

    def test_a_levels_tunable_that_differs_on_one_cpu_separates_the_runs(self):
        for value in (121, 150):
            self.write(f"{SCHED}/domains/cpu1/domain1/imbalance_pct", f"{value}\n")
            self.call(*self.bench, "-a", "--", "true")
        self.assertIn("differs  MC/imbalance_pct: 110 on 0; 121 on 1 -> 110 on 0; 150 on 1\n",
                      self.out("diff", "schedstats.data"))

    def test_a_narrower_affinity_separates_the_runs(self):
        cpus = os.sched_getaffinity(0)
        if len(cpus) < 2:
            self.skipTest("needs two CPUs")
        for allowed in [cpus, {min(cpus)}]:
            self.call("bench", "-q", "-r", 1, "--tasks", "none", "--without-schedstat", "-a", "--", "true",
                      preexec_fn=lambda: os.sched_setaffinity(0, allowed))
        self.assertEqual(self.json("diff", "schedstats.data")["columns"][1], f"affinity={min(cpus)}")

    def test_one_setting_under_two_names_is_an_error(self):
        for one, other in [("base_slice_ns", "sched/base_slice_ns"), ("SIS_UTIL", "sched/features/SIS_UTIL"),
                           ("sched_rr_timeslice_ms", "kernel.sched_rr_timeslice_ms"),
                           ("MC/busy_factor", "domains/cpu1/domain1/busy_factor"),
                           ("fair_server/runtime", "fair_server/cpu0/runtime")]:
            self.refuses(f"{one} and {other} are the same setting", *self.bench, "--set", f"{one}=1",
                         "--set", f"{other}=0", "--", "echo", "ran", status=2)
        self.refuses("unknown feature", *self.bench, "--set", "./base_slice_ns=1", "--", "true", status=2)
        self.assertEqual(self.values(self.dir / "root"), self.original)

    def test_settings_are_written_after_the_setup(self):
        self.assertEqual(self.changed_by("--set", "base_slice_ns=5", "--setup", f"echo 9 >{SLICE}"),
                         {"base_slice_ns": "5"})

    def test_a_level_is_followed_when_the_setup_renumbers_it(self):
        domains = f"{SCHED}/domains/cpu1"
        self.call(*self.bench, "--set", "MC/imbalance_pct=150", "--setup",
                  f"cd {domains}; rm -r domain0; for i in 0 1 2; do mv domain$((i + 1)) domain$i; done",
                  "--", "sh", "-c", f"cat {domains}/*/imbalance_pct >seen")
        self.assertEqual((self.dir / "seen").read_text().split(), ["150", "122", "123"])
        self.assertEqual([path.read_text() for path in sorted((self.dir / domains).glob("*/imbalance_pct"))],
                         ["121\n", "122\n", "123\n"])

    def test_a_value_that_was_only_tried_is_not_in_place_during_the_setup(self):
        self.call(*self.bench, "--set", "base_slice_ns=5", "--setup", f"cp {SLICE} seen", "--", "true")
        self.assertEqual((self.dir / "seen").read_text(), "3000\n")

    def test_a_run_that_ends_with_another_value_has_failed(self):
        words = ["--set", "base_slice_ns=1,2", "--", "sh", "-c", f"echo 1 >{SLICE}"]
        done = self.call(*self.bench, *words, status=1)
        self.assertIn("a run with base_slice_ns=2 failed (base_slice_ns was set to 2, and reads back as 1)", done.err)
        self.assertRegex(self.out("diff", "schedstats.data"),
                         r"(?s)s +failed\n.*note: base_slice_ns=2: A setting changed")
        self.assertEqual(sorted("setting-changed" in codes(self.json("report", "--run", run)["notes"])
                                for run in (1, 2)), [False, True])
        self.assertIn("nothing was recorded", self.call(*self.bench, "--warmup", 1, *words, status=1).err)
        self.assertEqual(self.values(self.dir / "root"), self.original)

    def test_rows_that_are_added_come_last_and_say_what_else_changed(self):
        self.call(*self.bench, "-r", 6, "--set", "v=1,2", "--param", "g=1,2", "--", "true", "{g}", "{v}")
        self.write(SLICE, "77\n")
        self.call(*self.bench, "-r", 2, "-a", "--set", "v=1,2", "--param", "g=8,16,32", "--", "true", "{g}", "{v}")
        text = self.out("diff", "schedstats.data")
        self.assertEqual(re.findall(r"(?m)^g=(\d+) .* ([*~?])$", text)[2:], [("8", "?"), ("16", "?"), ("32", "?")])
        self.assertIn("The row g=8 differs from an earlier one in sched/base_slice_ns.", text)

    def test_the_setups_output_is_no_score(self):
        done = self.call(*self.bench, "--score", r"n=n (\d)", "--setup", "echo n 1", "--", "true", status=1)
        self.assertIn("no line of the output matched", done.err)

    def test_the_setup_and_the_kernels_build_are_recorded(self):
        for build in ["#1 SMP", "#2 SMP"]:
            self.write("root/proc/sys/kernel/version", f"{build}\n")
            self.call(*self.bench, "-a", "--setup", "TOKEN=hunter2 true", "--", "true")
        self.assertRegex(self.out("diff", "schedstats.data"),
                         r"setup +TOKEN=\*\*\* true\n.*\ndiffers +kernel_build: #1 SMP -> #2 SMP\n")
        self.assertNotIn("hunter2", repr(unpack(self.dir / "schedstats.data")))

    def test_any_recorder_restores_what_a_bench_and_its_guardian_left(self):
        for command in [["record", "-q", *self.root, "--", "true"], [*self.bench, "--", "true"], ["top", *self.root]]:
            if command[0] == "top" and os.environ.get("WITH_NCURSES") == "no":
                continue
            (self.dir / "started").unlink(missing_ok=True)
            words = [*self.bench, "--set", "MC/busy_factor=3", "--", "sh", "-c", "touch started; exec sleep 99"]
            bench = subprocess.Popen([PROGRAM, *map(str, words)], cwd=self.dir, env=ENV, start_new_session=True)
            self.addCleanup(bench.wait)
            wait_for((self.dir / "started").exists)
            self.assertEqual(self.call("record", "-q", *self.root, "-o", "other", "--", "true").err, "")
            children = subprocess.check_output(["ps", "-o", "pid=,comm=", "--ppid", str(bench.pid)], text=True)
            guardian = int(re.search(r"(\d+) bench-guardian", children)[1])
            os.kill(guardian, signal.SIGKILL)
            os.killpg(bench.pid, signal.SIGKILL)
            bench.wait(60)
            subprocess.run(["flock", self.dir / "root/run/schedstats/bench", "true"], check=True)
            self.assertNotEqual(self.values(self.dir / "root"), self.original)
            self.assertIn("restored the settings", self.call(*command, status=None).err)
            self.assertEqual(self.values(self.dir / "root"), self.original)
