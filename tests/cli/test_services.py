"""record --prometheus, on a tree of plain files that the test changes between samples."""
import os
import re
import signal
import subprocess

from support import ENV, PROGRAM, TOP, Machine, metrics_in, needs, wait_for
from test_sampling import PlainTree

UID = "1a2b3c4d-0000-4000-8000-123456789abc"
ID = "0123456789ab" + "c" * 52
WAIT = "schedstats_service_wait_seconds_total"


def total(metrics, name, **labels):
    return sum(
        value for (its, its_labels), value in metrics.items() if its == name and labels.items() <= set(its_labels)
    )


@needs("promtool")
class Services(PlainTree):
    def setUp(self):
        super().setUp()
        self.write("root/proc/self/mountinfo", "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n")
        self.files("sys/fs/cgroup", cgroup_controllers="cpu\n", cpu_stat="usage_usec 10\n")

    def start(self, *options):
        self.recorder = subprocess.Popen(
            [
                PROGRAM,
                "record",
                "-q",
                "-I",
                "50",
                "--sysroot",
                self.root,
                "--prometheus",
                "out.prom",
                *map(str, options),
            ],
            cwd=self.dir,
            env=ENV,
            stderr=subprocess.PIPE,
            text=True,
            umask=0o077,
        )
        self.addCleanup(self.recorder.communicate)
        self.addCleanup(self.recorder.kill)
        wait_for((self.dir / "out.prom").exists)

    def writes(self):
        return int(re.search(r"syscw: (\d+)", open(f"/proc/{self.recorder.pid}/io").read())[1])

    def change(self, action):
        """It is done while the recorder sleeps between samples, and is then sampled."""

        def stop_in_sleep():
            self.recorder.send_signal(signal.SIGCONT)
            wait_for(lambda: ") S " in open(f"/proc/{self.recorder.pid}/stat").read())
            count = self.writes()
            reads = open(f"/proc/{self.recorder.pid}/io").read()
            self.recorder.send_signal(signal.SIGSTOP)
            os.waitid(os.P_PID, self.recorder.pid, os.WSTOPPED)
            return count if reads == open(f"/proc/{self.recorder.pid}/io").read() else None

        while (count := stop_in_sleep()) is None:
            continue
        action()
        self.recorder.send_signal(signal.SIGCONT)
        wait_for(lambda: self.writes() > count + 4)

    def finish(self, status=0):
        self.recorder.terminate()
        self.assertEqual(self.recorder.wait(), status)
        text = (self.dir / "out.prom").read_text()
        checked = subprocess.run(["promtool", "check", "metrics"], input=text, text=True, capture_output=True)
        self.assertEqual((checked.returncode, checked.stdout + checked.stderr), (0, ""))
        return metrics_in(text)

    def run_services(self, paths):
        """The n-th has one process, which waits for n microseconds."""

        def set_counts(scale):
            for n, path in enumerate(paths, 1):
                self.process(100 + n, ran=500 * scale, waited=1000 * n * scale, cgroup=path)

        set_counts(0)
        self.start("-I", 200)
        self.change(lambda: set_counts(1))
        return self.finish()

    def test_a_service_is_a_unit_a_pod_a_container_or_a_cgroup_below_the_root(self):
        pod = f"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{UID.replace('-', '_')}.slice"
        names = {
            "/system.slice/api.service": "api.service",
            "/system.slice/api.service/worker": "api.service",
            f"{pod}/cri-containerd-{ID}.scope": "pod:1a2b3c4d",
            f"/kubepods/burstable/pod{UID}/{ID}": "pod:1a2b3c4d",
            f"/system.slice/docker-{ID}.scope": "docker:0123456789ab",
            "/batch/job1": "/batch",
            "/": "/",
            "/user.slice/user-7.slice/session-3.scope": "user-7.slice",
            "/user.slice/user-7.slice/user@7.service/app.slice/x.service": "user@7.service",
            '/a"b\\c': '/a\\"b\\\\c',
        }
        metrics = self.run_services(list(names))
        for name in set(names.values()):
            expected = sum(n for n, own in enumerate(names.values(), 1) if own == name)
            self.assertAlmostEqual(total(metrics, WAIT, cgroup=name) * 1e6, expected, msg=name)
        self.assertAlmostEqual(total(metrics, WAIT, uid=UID) * 1e6, 3 + 4)
        self.assertAlmostEqual(total(metrics, WAIT) * 1e6, 55)

    def test_thirty_services_on_512_cpus_have_under_1000_series(self):
        levels = [("SMT", 2), ("CLS", 4), ("MC", 16), ("PKG", 64), ("NODE", 128), ("NUMA", 512)]
        self.sysroot(Machine(512, levels), "1\n")
        metrics = self.run_services([f"/system.slice/s{n}.service" for n in range(30)])
        self.assertEqual(len({dict(labels)["cgroup"] for name, labels in metrics if name == WAIT}), 31)
        # A trace adds a histogram of 12 series to each.
        self.assertLess(len(metrics) + 31 * 12, 1000)

    def test_past_150_services_those_that_waited_least_are_one(self):
        metrics = self.run_services([f"/s{n}" for n in range(1, 161)])
        self.assertEqual(
            {dict(labels)["cgroup"] for name, labels in metrics if name == WAIT},
            {"other", *(f"/s{n}" for n in range(11, 161))},
        )
        self.assertAlmostEqual(total(metrics, WAIT, cgroup="other") * 1e6, sum(range(11)))

    def test_usage_that_no_sampled_thread_explains_is_missed_once(self):
        user = "/user.slice/user-7.slice"
        ms = {"/user.slice": 3000, user: 3000, f"{user}/session-1.scope": 1000, f"{user}/user@7.service": 2000}

        def set_counts(scale):
            for path, usage in ms.items():
                self.files(f"sys/fs/cgroup{path}", cpu_stat=f"usage_usec {1000 * usage * scale}\n")
            self.process(50, ran=10**9 * scale, cgroup=f"{user}/session-1.scope")

        set_counts(0)
        self.start("-I", 200)
        self.change(lambda: set_counts(1))
        missed = {dict(labels)["cgroup"]: ns for (name, labels), ns in self.finish().items() if "missed" in name}
        # Less the 5% and 10 ms by which the two readings can differ.
        self.assertEqual(missed, {"user@7.service": 1.89, "user-7.slice": 0, "other": 0})

    def test_a_levels_sums_go_on_through_a_wrap_and_a_rebuild(self):
        machine = Machine().add(1, "MC", newidle_lb_count=2**32 - 30, newidle_lb_balanced=2**32 - 30)
        self.sysroot(machine, "1\n")
        self.start()
        for step in range(3):
            if step == 2:
                machine.rebuild()
            machine.tick().add(1, "MC", newidle_lb_count=20, newidle_lb_balanced=20).add(2, "MC", newidle_lb_count=1)
            self.change(lambda: self.write("root/proc/schedstat", machine.text()))
        metrics = self.finish()
        self.assertEqual(total(metrics, "schedstats_level_lb_count_total", level="MC", idle_type="newidle"), 63)
        self.assertEqual(total(metrics, "schedstats_level_lb_count_total"), 63)
        self.assertGreater(total(metrics, "schedstats_level_incomplete_seconds_total", level="MC"), 0)
        self.assertAlmostEqual(total(metrics, "schedstats_host_wait_seconds_total") * 1e9, 3 * 4 * 100)

    def test_counters_go_on_when_thousands_of_cgroups_have_come_and_gone(self):
        self.process(50, cgroup="/api.service")
        self.start("--keep", 1, "-I", 100)
        for step in range(1, 9):

            def churn():
                self.process(50, ran=step, waited=1000 * step, cgroup="/api.service")
                for n in range(400):
                    self.process(100 + n, ran=step, cgroup=f"/jobs/{step}-{n}-" + "x" * 950)

            self.change(churn)
        self.assertAlmostEqual(total(self.finish(), WAIT, cgroup="api.service") * 1e6, 8)

    def test_any_user_can_read_the_file_and_it_is_replaced_in_one_step(self):
        self.start()
        with open(self.dir / "out.prom") as reader:
            first = metrics_in(reader.read())
            self.change(lambda: None)
            last = self.finish()
            reader.seek(0)
            self.assertEqual(metrics_in(reader.read()), first)
        elapsed = ("schedstats_recorder_elapsed_seconds_total", ())
        self.assertAlmostEqual(last[elapsed], self.json("report")["elapsed"]["seconds"])
        self.assertLess(first[elapsed], last[elapsed])
        self.assertEqual((self.dir / "out.prom").stat().st_mode & 0o777, 0o644)

    def test_recording_goes_on_without_the_file(self):
        self.start()
        self.change(lambda: self.write("out.prom", "someone's notes"))
        self.recorder.terminate()
        self.assertEqual(self.recorder.wait(), 125)
        self.assertIn("not written by --prometheus", self.recorder.stderr.read())
        self.assertEqual((self.dir / "out.prom").read_text(), "someone's notes")
        self.assertGreater(self.json("report")["samples"], 4)

    def test_refusals(self):
        self.write("notes", "# HELP schedstats_info of the raw export")
        self.start()
        for message, options in {
            "No such file": ["none/out.prom"],
            "another recorder": ["out.prom"],
            "is the recording": ["./a", "-o", "a"],
            "not written by --prometheus": ["notes"],
            "not a regular file": ["/dev/null"],
            "-I 0": ["a", "-I", 0],
            "--tasks must be all": ["a", "--tasks", "none"],
        }.items():
            self.refuses(message, "record", "-d", 0.1, "--sysroot", self.root, "--prometheus", *options, status=125)

    def test_no_name_is_also_one_of_the_raw_export(self):
        self.sysroot(Machine(), "1\n")
        raw = metrics_in(self.out("export", "--format", "prometheus", "--sysroot", self.root))
        self.assertEqual({name for name, _ in raw} & {name for name, _ in self.run_services(["/a"])}, set())


@needs("promtool")
class Alerts(PlainTree):
    def test_each_fires_only_when_it_should(self):
        subprocess.run(["promtool", "test", "rules", TOP / "tests/cli/alerts.yml"], check=True)
