"""The verdict that opens a report, the choice of a workload, and what else is on the first screen."""
import os
import re
import signal

from simulation import Job, Simulation
from support import (
    FIXTURES, MS, SECOND, Case, Machine, Recording, cgroup, codes, histogram, pair, proc_stat, task, traced,
)
from test_remedies import holder, job, recording, victim

WORKLOAD = {"flags": "w"}


class Screen(Case):
    def screen(self, content, *options):
        return self.out("report", "-", *options, input=content)

    def words(self, content, *options):
        return " ".join(self.screen(content, *options).split())


class Verdict(Screen):
    def test_its_times_are_the_simulated_schedulers(self):
        for is_traced in [False, True]:
            run = Simulation([Job(7, busy=20, every=100, **WORKLOAD), Job(8)], traced=is_traced, pid=7)
            workload = self.report(run.bytes)["workload"]
            self.assertEqual((workload["name"], workload["verdict"]), ("job7", "delayed"))
            self.assertEqual(workload["wait_ns"], run.total(victim=7))
            self.assertEqual(workload["ran_ns"], MS * sum(ms for (tid, _), ms in run.ran.items() if tid == 7))
            self.assertEqual(workload["asleep_ns"], 3 * SECOND - workload["ran_ns"] - workload["wait_ns"])

    def test_it_opens_the_report_with_what_it_waited_behind(self):
        content = recording(victim(250, 500, cgroup="/a"), holder(750, 250, cgroup="/b"), groups={"/a": {}, "/b": {}})
        self.assertRegex(
            self.screen(content),
            r"\A.*\nprocess 7\n\njob7 waited for a CPU for 1.00 s.\n"
            r"Its one active thread ran 25% of its time, waited 50% and slept 25%.\n\n"
            r"BEHIND +WAITED +SHARE\n/b +~1.00 s +100%\n\n! ",
        )

    def test_a_shells_line_is_not_named_after_its_last_command(self):
        screen = self.out("report", FIXTURES / "findings/burst.data")
        self.assertIn("load spin 1.5 6; sleep 8'\n\nThe command waited for a CPU", screen)

    def test_a_brief_thread_sleeps_only_while_it_lives(self):
        waits = f"waits {2 * MS} 0 0 0 {histogram(2)}\n"
        line = task(7, 1, 2, 1, start=20_050, state="X", flags="we", details=[f"life {10 * MS}"])
        workload = self.report(traced({"tasks": line + waits}, pid=7))["workload"]
        self.assertEqual([workload[key] for key in ["ran_ns", "wait_ns", "asleep_ns"]], [MS, 2 * MS, 7 * MS])
        self.assertEqual(workload["longest_wait_ns"], 2 * MS)

    def test_a_late_reading_is_neither_sleep_nor_a_finding_of_its_own(self):
        report = self.json("report", FIXTURES / "cases/late-first-reading.data")
        self.assertEqual(report["workload"]["asleep_ns"], 0)
        self.assertEqual(
            [(finding["code"], finding["concerns"]) for finding in report["findings"]],
            [("noisy-neighbour", "workload"), ("saturated", "others")],
        )

    def test_a_thread_that_exits_just_after_it_is_read_is_one_thread(self):
        machine, run = Machine(), Recording(tasks="all", pid=7)
        for n in range(3):
            run.sample(machine.tick(), n, {"tasks": task(7, 400 * n, 0, n, flags="w") + "gone 7\n" * (n == 2)})
        report = self.report(run.end().bytes(), "--by", "thread")
        [row] = report["threads"]
        self.assertEqual((row["exited"], row["counters"]["rq_cpu_time"]), (True, 800 * MS))
        self.assertEqual(report["workload"]["asleep_ns"], 1200 * MS)

    def sleepers(self, ran=10, waited=20, slices=20):
        """Twenty backends that mostly wait for a lock, beside their client."""
        backends = [job(20 + i, ran, waited, slices=slices, flags="w", name="postgres") for i in range(20)]
        return recording(*backends, holder(700, 0), pid=20)

    def test_sleep_on_a_lock_is_not_the_scheduler(self):
        report = self.report(self.sleepers())
        self.assertEqual((report["workload"]["verdict"], report["findings"]), ("not-delayed", []))
        self.assertIn(
            "postgres was not held up for a CPU: it waited 800.0 ms in all. Its 20 active threads ran 1% of their "
            "time, waited 2% and slept 97%. It is not the scheduler. To see what it slept on: offcputime -u ",
            self.words(self.sleepers()),
        )

    def test_the_same_pool_is_delayed_by_more_waiting_or_longer_waits(self):
        for more in [{"waited": 31}, {"slices": 3}]:
            report = self.report(self.sleepers(**more))
            self.assertEqual(report["workload"]["verdict"], "delayed")
            self.assertIn("noisy-neighbour", codes(report["findings"]))

    def test_threads_that_mostly_sleep_do_not_hide_those_that_wait(self):
        idle = [job(20 + i, 0.1, 0, 3, slices=1, flags="w", allowed="0-3") for i in range(30)]
        pinned = [job(tid, 300, 200, 1, flags="w", pid=7, process="app", threads=2) for tid in (7, 8)]
        report = self.report(recording(*pinned, *idle))
        self.assertEqual(report["workload"]["verdict"], "delayed")
        self.assertEqual(report["findings"][0]["commands"], ["taskset -a -pc 0-3 7"])
        for busy in [
            [job(7 + i, 780, 200, i, flags="w", allowed="0-3") for i in range(3)],
            [job(7 + i, 25, 50, i % 4, slices=10, flags="w", allowed="0-3") for i in range(12)],
        ]:
            self.assertEqual(self.report(recording(*busy, *idle))["workload"]["verdict"], "delayed")
        self.assertIn("They mostly wait for each other", self.words(recording(*busy, *idle)))

    def test_waiting_without_a_known_victim_is_marked_if_the_workload_was_not_held_up(self):
        machine, run = Machine(), Recording(tasks="all", pid=7)
        for n in range(3):
            run.sample(machine, n, {**proc_stat([0, 100, 0, 0], n), "tasks": task(7, n, 0, n, flags="w")})
            machine.tick().add(1, run_delay=2 * SECOND)
        self.assertEqual([finding["concerns"] for finding in self.report(run.end().bytes())["findings"]], ["others"])

    def test_a_lone_sleeper_is_sent_to_offcputime_with_its_pid(self):
        self.assertRegex(self.words(recording(victim(10, 0))), "it never waited.*offcputime -p 7 ")

    def test_a_busy_workload_is_sent_to_perf(self):
        self.assertIn("To see what it ran: perf record -g -p 7 ", self.words(recording(victim(990, 10))))

    def test_it_does_not_clear_the_scheduler_for_tasks_that_it_did_not_see(self):
        def verdict(usage, unseen_ms):
            machine, run = Machine(), Recording(tasks="all", cgroup="/a")
            for n in range(3):
                groups = cgroup("/", usage * n) + cgroup("/a", usage * n)
                line = task(7, 10 * n, 0, n, cgroup="/a", flags="w")
                run.sample(machine, n, {**proc_stat([usage / 10, 0, 0, 0], n), "tasks": line, "cgroups": groups})
                machine.tick().add(0, run_delay=unseen_ms * MS)
            return self.report(run.end().bytes())["workload"]["verdict"]

        self.assertEqual([verdict(500, 200), verdict(500, 1), verdict(10, 200)], [None, "not-delayed", "not-delayed"])

    def test_there_is_none_without_a_workload_or_threads(self):
        self.assertNotIn("workload", self.report(recording(holder(), pid=None)))
        self.assertNotIn("workload", self.json("report", *pair("v17-pinned")))

    def test_a_demoted_batch_job_is_marked_and_keeps_its_low_weight(self):
        jobs = victim(990, 10, cgroup="/a"), holder(10, 990, cgroup="/b")
        content = recording(*jobs, groups={"/a": {}, "/b": {"weight": 1}})
        report = self.report(content)
        self.assertEqual([finding["concerns"] for finding in report["findings"]], ["others"])
        self.assertNotIn("weight", str(report["findings"][0]["commands"]))
        self.assertRegex(self.screen(content), r"(?s)job7 was not held up.*\n- Not the workload's: ")
        self.assertNotIn("\n! ", self.screen(content))

    def test_a_pool_is_named_once_with_its_number(self):
        pool = [job(20 + i, 100, 900, name=f"worker-{i}", pid=20, process="app", threads=10) for i in range(10)]
        finding = self.report(recording(*pool, pid=None))["findings"][0]
        self.assertIn("Waiting most: worker-* (10 threads of app).", finding["message"])
        self.assertEqual([party["tid"] for party in finding["victims"]], [20, 21, 22])

    def test_the_balancers_tables_are_shown_if_it_is_involved_or_there_is_no_workload(self):
        def has_tables(allowed, **header):
            jobs = [job(tid, 333, 667, flags="w", allowed=allowed) for tid in (7, 8, 9)]
            return "PULLS/ATTEMPTS" in self.screen(recording(*jobs, **header))

        self.assertEqual([has_tables("0"), has_tables("0-3"), has_tables("0", pid=None)], [False, True, True])


class Quiet(Screen):
    def poller(self, *others, **options):
        interrupts = {"interrupts": lambda n: f"LOC\tLocal timer interrupts\t3:{250 * n}\n"}
        return recording(job(7, 990, 0, cpu=3), *others, isolated=[3], more=interrupts, pid=None, **options)

    def test_it_says_what_was_checked_and_what_cannot_be_seen(self):
        content = self.poller(holder(2, 0, cpu=3))
        self.assertRegex(
            self.words(content, "-C", 3),
            "CPU 3 is quiet. Checked: .* ran for about 4.00 ms, above all job8/8; "
            ".* 500 of 500 interrupts .* Cannot be seen: .*SMIs",
        )
        self.assertEqual(self.report(content, "-C", "2-3")["quiet_cpus"], "3")

    def test_it_is_not_said_of_a_disturbed_cpu_or_an_input_that_cannot_show_it(self):
        for content in [self.poller(holder(9, 0, cpu=3)), self.poller(tasks="workload")]:
            self.assertEqual(self.report(content, "-C", 3)["quiet_cpus"], "")
            self.assertNotIn("is quiet", self.words(content, "-C", 3))
        self.assertIn("may not be quiet", self.out("report", *pair("v17-isolcpus"), "-C", 7, "--hz", 250))


class Notes(Screen):
    def test_a_note_is_shown_only_beside_a_number_that_it_bears_on(self):
        def has(words, name, *options):
            return words in self.out("report", *pair(name), *options)

        tables = [[], ["--by", "level"], ["--by", "cpu", "--fields", "wait_ns"], ["--by", "cpu", "--all"]]
        self.assertEqual([has("are guessed", "v15-plain", *table) for table in tables], [True, True, False, True])
        self.assertEqual([has("was 0", "v17-stats-off", *table) for table in tables], [True, True, False, True])
        self.assertIn("names-guessed", codes(self.json("report", *pair("v15-plain"), "--by", "cpu")["notes"]))

    def test_a_note_is_given_once(self):
        moved = Job(7, cgroup="/b", moves={700: {"cgroup": "/a"}})
        report = self.report(Simulation([moved], cgroup="/a").bytes, "--by", "cgroup")
        self.assertEqual(codes(report["notes"]).count("cgroup-changed"), 1)


class PickedProcess(Screen):
    def members(self, pid, *samples):
        machine, run = Machine(), Recording(tasks="all", cgroup="/")
        for n, tasks in enumerate(["", *samples]):
            run.sample(machine.tick(), n, {"tasks": tasks})
        return sorted(row["tid"] for row in self.report(run.end().bytes(), "-p", pid, "--by", "thread")["threads"])

    @staticmethod
    def line(tid, ancestors, ran=1, **identity):
        return task(tid, ran, 0, ran, flags="w", details=[f"ancestors {ancestors}"], **{"start": 20_000, **identity})

    def test_it_has_descendants_through_processes_that_never_ran(self):
        tasks = self.line(10, "9 5 1") + self.line(11, "9 5 1", pid=10) + self.line(12, "6 1")
        self.assertEqual([self.members(pid, tasks) for pid in (5, 10, 11, 1)], [[10, 11]] * 3 + [[10, 11, 12]])

    def test_an_orphan_stays_and_a_pid_that_is_used_again_does_not(self):
        self.assertEqual(self.members(5, self.line(10, "5 1"), self.line(10, "1", 2) + self.line(11, "10 1")), [10, 11])
        self.assertEqual(self.members(5, self.line(10, "5 1"), "gone 10\n", self.line(10, "1", start=20_200)), [10])
        self.assertEqual(self.members(5, self.line(5, "1"), self.line(5, "1", start=20_100) + self.line(6, "5 1")), [5])

    def test_it_gives_the_report_that_record_p_would_have(self):
        for is_traced in [False, True]:
            recorded = self.report(Simulation([Job(7, **WORKLOAD), Job(8)], traced=is_traced, pid=7).bytes)
            picked = self.report(Simulation([Job(7), Job(8, **WORKLOAD)], traced=is_traced, pid=8).bytes, "-p", 7)
            for key in ["workload", "waiting", "findings"]:
                self.assertEqual(picked[key], recorded[key])

    def test_the_recorder_writes_the_ancestors(self):
        """Both processes outlive the command, since only the last sample is sure to read everything."""
        script = "echo $$ >pid; sh -c 'echo $$ >child; exec sleep 60'; :"
        command = 'sh -c "$0" >/dev/null 2>&1 & until [ -s child ]; do :; done'
        self.call("record", "-q", "--without-schedstat", "-I", 0, "--", "sh", "-c", command, script)
        pid, child = (int((self.dir / name).read_text()) for name in ["pid", "child"])
        os.kill(child, signal.SIGKILL)
        rows = self.json("report", "-p", pid, "--by", "thread")["threads"]
        self.assertEqual({row["pid"] for row in rows}, {pid, child})

    def test_mistakes_are_refused(self):
        content = recording(victim())
        self.refuses("-p 99: no such process ran or waited", "report", "-", "-p", 99, input=content, status=2)
        self.refuses("has no threads", "report", *pair("v17-plain"), "-p", 7, status=2)
        self.refuses("give one", "report", "-", "-p", 7, "--cgroup", "/", input=content, status=2)


class Steps(Screen):
    def night(self):
        """Samples come a little early or late. In the n-th second, the workload waits for n ms."""
        machine, run = Machine(), Recording(tasks="all", pid=7, interval_ns=str(SECOND))
        for n in range(151):
            tasks = task(7, n, n * (n + 1) // 2, n, flags="w") + task(8, n, 5 * n, n)
            run.sample(machine.tick().add(0, ttwu_count=2), n + (n % 7 - 3) * bool(n) / 100, {"tasks": tasks})
        return run.end().bytes()

    def test_rows_end_on_its_multiples_and_add_up(self):
        rows = self.report(self.night(), "--by", "time", "--step", "1m", "-p", 7)["intervals"]
        self.assertEqual([round(row["end"]["seconds"]) for row in rows], [60, 120, 150])
        self.assertEqual(
            [row["counters"]["wait_ns"] for row in rows],
            [MS * sum(range(start + 1, end + 1)) for start, end in [(0, 60), (60, 120), (120, 150)]],
        )

    def test_the_usual_table_is_of_the_workload_and_a_scripts_is_of_the_machine(self):
        by_minute = ["--by", "time", "--step", "1m"]
        self.assertRegex(self.screen(self.night(), *by_minute), r"(?s)1\.83 s.*sums the threads of the workload")
        self.assertRegex(self.screen(self.night(), *by_minute, "--fields", "ttwu_count"), r"(?s) 120\n.*of all tasks")
        self.assertEqual(self.report(self.night(), *by_minute)["intervals"][0]["counters"]["ttwu_count"], 120)

    def test_it_needs_that_table_and_a_clock(self):
        self.refuses("--by time", "report", "-", "--step", 5, input=self.night(), status=2)
        self.refuses("--hz", "report", *pair("v17-plain"), "--by", "time", "--step", 5, status=2)


# For each recording in fixtures/stories, traced or not: what its first finding must say, and its commands.
STORIES = {
    "rt-throttle": (
        r"loop/\d+ \(fifo 80\) waited \S+ ms.*sched_rt_runtime_us is 950000",
        "sysctl -w kernel.sched_rt_runtime_us=990000",
    ),
    "kworker-behind-rt": (r"kworker/2.*held by loop/\d+ \(fifo 80\).*cannot be moved", r"chrt --other -p 0 \d+"),
    "autogroup-nice": ("nice does not count between autogroups", r"echo \d+ > /proc/\d+/autogroup"),
    "deadline-budget": ("used up its deadline runtime of 5.00 ms", r"chrt --deadline -T (1[6-9]|2\d)\d{6} .*"),
    "throttled-tail": ("calc.service was throttled", "echo '120000 100000' > /sys/fs/cgroup/calc.service/cpu.max"),
    "rt-behind-rt": (r"period/\d+ \(fifo 50\).*held by dsp/\d+ \(fifo 77\)", r"taskset -pc 0,2-3 \d+"),
    "rare-throttle": ("quote.service was throttled", r"echo '(1[5-9]|2\d)0000 100000' > .*/quote.service/cpu.max"),
    "inherited-idle": ("game is itself SCHED_IDLE", r"chrt -a --other -p 0 \d+"),
    "quota-outside-namespace": ("a quota above this container, which its cpu.stat.local shows", ""),
    "weight-starves-helper": (
        r"iodone \(nice 0\) competes with kubepods.slice \(weight 5000\)",
        r"echo \d\d > /sys/fs/cgroup/kubepods.slice/cpu.weight",
    ),
    "overlap-pins": (
        r"the cpuset of /lxc.payload.[ab] \(0-1\) and the cpuset of /lxc.payload.[ab] \(0-1\)",
        r"(echo 0-3 > /sys/fs/cgroup/lxc.payload.[ab]/cpuset.cpus\n?){2}",
    ),
    "inversion": (r"mailbox/\d+ \(fifo 10\).*held by planner/\d+ \(fifo 40\)", r"taskset -pc 0,2-3 \d+"),
}


class Stories(Screen):
    def test_each_is_right_on_the_first_screen(self):
        for name, (words, commands) in STORIES.items():
            for path in [FIXTURES / f"stories/{name}{kind}.data" for kind in ["", "-trace"]]:
                with self.subTest(path.name):
                    lines = self.out("report", path).splitlines()
                    self.assertTrue(len(lines) <= 60 and max(map(len, lines)) <= 80)
                    self.assertRegex(" ".join(" ".join(lines[:24]).split()), words)
                    finding = self.json("report", path)["findings"][0]
                    self.assertRegex(finding["message"], words)
                    self.assertRegex("\n".join(finding["commands"]), f"^{commands}$")

    def test_the_longest_wait_is_the_one_under_the_quota(self):
        text = self.out("report", FIXTURES / "stories/throttled-tail-trace.data")
        self.assertTrue(79 <= float(re.search(r"(\S+) ms at the longest", text)[1]) <= 100)
        self.assertRegex(text, "LONGEST .* behind a quota")

    def test_a_helper_that_the_workload_starves_is_named_too(self):
        path = FIXTURES / "stories/weight-starves-helper.data"
        self.assertRegex(
            self.words(path.read_bytes(), "--cgroup", "kubepods.slice/db"),
            r"was not held up.*Not the workload's: iodone.*kubepods.slice \(weight 5000\)",
        )
