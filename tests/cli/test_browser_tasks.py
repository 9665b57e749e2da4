"""The browser's processes, the view of one process, thread or cgroup, and the key that makes it the workload.

The simulated scheduler knows who waited behind whom.
"""
import re
import time

from simulation import FIFO, Job, Simulation
from support import FIXTURES, MS, PROGRAM, Machine, Recording, cgroup, long_wait, task, traced, traced_task
from terminal import InTmux
from test_sampling import STAT

WIDE = (130, 40)


def story(**options):
    """On CPU 0, api's two threads are behind backup in the second second, and behind audio in the third."""
    api = {"pid": 10, "cgroup": "/api"}
    return Simulation([
        Job(10, name="api", busy=20, every=100, **api),
        Job(11, name="api", busy=10, every=100, **api),
        Job(20, name="backup", spans=[(1000, 2000)], cgroup="/backup"),
        Job(30, name="audio", busy=10, every=100, spans=[(2000, 3000)], policy=FIFO, priority=50),
        # It waits for under 1% of its CPU's time, which is too little for a finding to name it.
        Job(40, cpu=1, name="rare", busy=1, every=500),
        Job(41, cpu=1, name="tick", busy=2, every=500, policy=FIFO, priority=1),
    ], **options)


def ms(ns):
    return rf"{ns // MS}\.0+ ms"


class Subjects(InTmux):
    def open_row(self, tab, name, until):
        return self.keys(tab, "/", name, "Enter", "Enter", until=until)

    def test_a_bar_has_each_causes_share(self):
        run = story(traced=True)
        self.open("browse", self.write("run", run.bytes), size=WIDE)
        bar, words = re.search(r"api/10 .* ms ([a-z]{16}) (\S+ \d+%)", self.keys("2", until="PROCESS")).groups()
        waited = {cause: run.total(cgroup="/api", cause=cause) for cause in ["own", "real-time", "neighbour"]}
        for cause, ns in waited.items():
            self.assertAlmostEqual(bar.count(cause[0]), 16 * ns / run.total(cgroup="/api"), delta=1)
        largest = max(waited, key=waited.get)
        self.assertEqual(words, f"{largest} {waited[largest] / run.total(cgroup='/api'):.0%}")

    def test_a_bar_leaves_out_the_smallest_cause(self):
        """Summed in order, 14.9% and 2% pass 15%, which would give the second cell to the 2%."""
        waits = f"waits {1000 * MS} 0 0 0 0\town 0 0 {149 * MS}\tkernel 0 0 {20 * MS}\tneighbour 0 0 {831 * MS}\n"
        run = traced({"tasks": task(7, 0, 1000, 1, start=20_000) + waits}, causes=True)
        self.open("browse", self.write("run", run))
        self.keys("2", until=r"t/7 .* oon{8} ")

    def test_a_starved_task_and_its_cpu_have_a_rate_that_is_a_lower_bound(self):
        run = Simulation([Job(10, name="starved"), Job(20, policy=FIFO, priority=9, spans=[(400, 3000)])])
        self.open("browse", self.write("run", run.bytes))
        self.keys("]", "]", "]", "r", until=r"(?s)cpu0 [^\n]* >=1.00 s.*─ 1.00 s to")
        self.keys("2", until=r"starved/10 .* >=1.00 s ")

    def test_a_list_says_which_threads_it_lacks(self):
        self.open("browse", FIXTURES / "cases/recorder-behind.data", "-p", 134)
        self.keys("6", until="Only the workload's. Samples had no time to read every thread.")
        self.keys("7", "G", until=r"too many to read them all|cgroups-sampled")

    def test_a_short_last_interval_does_not_set_the_scale(self):
        run = Recording(tasks="all", interval_ns=str(10**9))
        for second, waited in [(0, 0), (1, 200), (2, 200), (2.004, 203)]:
            run.sample(Machine(), second, {"tasks": task(7, 0, waited, round(1000 * second))})
        self.open("browse", self.write("run", run.end().bytes()))
        self.keys("2", "Enter", until=r"WAITED/s.*\n +200.0 ms █")

    def test_a_window_that_is_too_small_saves_nothing(self):
        self.open("browse", self.write("run", story().bytes))
        self.keys("2", "Enter", until="CAUSE")
        self.tmux("resize-window", "-x", 14, "-y", 24)
        self.keys(until="small")
        self.keys("s", "Q", until="ended 0")
        self.assertEqual(list(self.dir.glob("*.txt")), [])

    def test_a_process_a_thread_and_a_cgroup_have_their_own_holders(self):
        run = story(traced=True)
        self.open("browse", self.write("run", run.bytes), size=WIDE)
        for tab, name, title, who in [(2, "api", "Process api/10", {"cgroup": "/api"}),
                                      (6, "api/11", "Thread api/11", {"victim": 11}),
                                      (8, "api", "Cgroup /api", {"cgroup": "/api"})]:
            screen = self.open_row(tab, name, until=f"(?s){title}.*CAUSE")
            self.assertRegex(screen, f"WAITED {ms(run.total(**who))}")
            self.assertRegex(screen, rf"n neighbour .*\n +└─ backup/20 +{ms(run.total(holder=20, **who))}")
            self.assertRegex(screen, rf"r real-time .*\n +└─ audio/30 +{ms(run.total(holder=30, **who))} .* fifo 50")

    def test_one_that_hardly_waited_has_its_holder_too(self):
        for is_traced, mark in [(True, ""), (False, "~")]:
            run = story(traced=is_traced)
            self.open("browse", self.write("run", run.bytes))
            self.open_row(2, "rare", until=rf"└─ tick/41 +{mark}{ms(run.total(victim=40))}")
            self.doCleanups()
            self.setUp()

    def test_its_waiting_over_time_has_the_main_cause_and_picks_a_time(self):
        run = story(traced=True)
        self.open("browse", self.write("run", run.bytes), size=WIDE)
        screen = self.open_row(2, "api", until="mostly")
        intervals = [{cause: run.total(cgroup="/api", interval=number, cause=cause)
                      for cause in ["own", "real-time", "neighbour"]} for number in range(6)]
        self.assertEqual(re.search(r"mostly (\w+)", screen)[1][::8], "".join(max(i, key=i.get)[0] for i in intervals))
        self.assertRegex(screen, rf"WAITED/s.*\n +{ms(2 * max(sum(i.values()) for i in intervals))} ")
        screen = self.keys("Right", "Right", "Right", until="─ 1.00 s to 1.50 s")
        self.assertRegex(screen, rf"backup/20 +{ms(run.total(cgroup='/api', interval=2, holder=20))}")
        self.assertNotIn("audio", screen)

    def test_a_merged_bar_is_its_worst_interval(self):
        machine, run = Machine(), Recording(tasks="all")
        for second in range(301):
            run.sample(machine, second, {"tasks": task(7, second, 400 * (second > 150), second)})
        self.open("browse", self.write("run", run.end().bytes()))
        self.keys("2", "Enter", until=r"WAITED/s.*\n +400.0 ms +█\n")

    def test_its_histogram_and_worst_waits_are_its_own(self):
        data = {"tasks": traced_task(7, 0.7, 0.7, 3, name="api") + traced_task(8, 30, name="other"),
                "trace": long_wait(7, 3, 2, name="api", behind=[(9, 3, "hog")]) + long_wait(8, 30, name="other")}
        self.open("browse", self.write("run", traced(data)))
        screen = self.open_row(2, "api", until="WORST WAITS")
        self.assertEqual(re.findall(r"<([\d.]+) ms +(\d)", screen), [("1.05", "2"), ("2.10", "0"), ("4.19", "1")])
        self.assertEqual(re.findall(r"(\S+) waited (\S+) ms", screen), [("api/7", "3.00")])
        self.keys("G", "Enter", until=r"\n!.*cpu2")

    def test_without_a_trace_it_has_no_room_for_what_needs_one(self):
        self.open("browse", self.write("run", story().bytes))
        self.assertNotRegex(self.open_row(2, "api", until="Causes are inferred"), "HISTOGRAM|WORST|P99")

    def test_a_holder_opens_and_closes(self):
        self.open("browse", self.write("run", story(traced=True, quotas={"/backup": 30}).bytes), size=WIDE)
        self.open_row(2, "backup", until=r"CAUSE.*\n q quota.*\n +└─ /backup")
        self.keys("j", "Enter", until="Cgroup /backup")
        self.keys("q", until="Process backup/20")
        self.keys("q", until="PROCESS")

    def reused_pid(self):
        return traced(
            {"tasks": traced_task(7, 100, name="first"), "trace": long_wait(7, 100, name="first")}, {"tasks": "-7\n"},
            {"tasks": traced_task(7, 300, name="second", start=20_200),
             "trace": long_wait(7, 300, name="second", start=2.5)})

    def test_a_pid_that_is_used_again_is_another_process(self):
        self.open("browse", self.write("run", self.reused_pid()))
        for name, other, waited in [("first", "second", "100.0 ms"), ("second", "first", "300.0 ms")]:
            screen = self.open_row(2, name, until=f"(?s)Process {name}/7.*WORST WAITS")
            self.assertRegex(screen, f"(?s)WAITED (>=)?{waited}.*unknown +~{waited}.*{name}/7 waited {waited}")
            self.assertNotIn(f"{other}/7", screen)
            self.keys("w", "q", until=f"\n {name} waited for a CPU for (at least )?{waited}")

    def test_the_first_with_a_pid_comes_back_as_the_workload(self):
        self.open("browse", self.write("run", self.reused_pid()), "-p", 7)
        self.keys("2", "/", "second", "Enter", "w", until="The workload is now second")
        self.keys("W", until="The workload is first")


class Workload(InTmux):
    def test_the_key_gives_what_the_option_does(self):
        path = self.write("run", story(traced=True).bytes)
        self.open("browse", path, size=(200, 50))
        for tab, name, option in [(2, "backup", ["-p", 20]), (6, "api/11", ["-p", 10]),
                                  (8, "backup", ["--cgroup", "backup"])]:
            self.keys("W", tab, "/", name, "Enter", "w", until="The workload is now")
            screen = " ".join(self.keys("7", until=r"! [a-z-]+\n").split())
            self.assertIn(" ".join(self.out("report", path, *option).split("\n\n")[1].split()), screen)
            self.assertIn(self.json("report", path, *option)["findings"][0]["message"], screen)
        self.assertNotIn("▸", self.keys("W", "2", until=r"(?s)\A(?!.*workload: ).*PROCESS"))

    def test_it_keeps_the_time_the_order_and_the_other_processes(self):
        run = story(traced=True)
        self.open("browse", "-", before=f"cat {self.write('run', run.bytes)} |", size=WIDE)
        self.keys("2", "]", "]", "]", "<", "<", "/", "api", "Enter", until="▾RAN")
        screen = self.keys("w", until="The workload is now api")
        self.assertRegex(screen, r"(?s)▾RAN.*\n backup/20.*\n▸api/10.*─ 1.00 s to 1.50 s")
        self.assertRegex(screen, f"api waited for a CPU for {ms(run.total(cgroup='/api', interval=2))}")

    def test_it_reads_the_file_that_it_opened(self):
        path = self.write("run", story().bytes)
        self.open("browse", path)
        path.unlink()
        self.keys("2", "w", until="The workload is now")

    def test_a_file_that_has_grown_is_read_as_it_was(self):
        path = self.write("run", (FIXTURES / "walkthrough/slow.data").read_bytes())
        self.open("browse", path)
        with path.open("ab") as file:
            file.write((FIXTURES / "walkthrough/fixed.data").read_bytes())
        self.keys("2", "w", until="(?s)api waited for a CPU for 564.2 ms.*The workload is now")
        path.write_bytes((FIXTURES / "walkthrough/fixed.data").read_bytes())
        self.keys("W", until="(?s)api waited for a CPU for 564.2 ms.*has been trimmed or replaced")

    def test_a_pipe_opens_without_a_place_to_copy_it_to(self):
        self.open("browse", "-", before=f"cat {self.write('run', story().bytes)} | TMPDIR=/no/such", size=WIDE)
        self.keys("2", "w", until="standard input cannot be read again")

    def test_the_recorder_is_refused_and_the_help_keeps_the_workload(self):
        self.open("browse", FIXTURES / "walkthrough/slow.data", size=(80, 70))
        self.keys("2", "/", "schedstats", "Enter", "w", until="that is the recorder")
        self.keys("/", "backup", "Enter", "w", "?", "W", "j", until=r"(?s)Help: keys.*\n WAITED .*workload: backup")

    def test_a_part_of_a_command_is_not_held_to_all_its_cpu_time(self):
        run = Simulation([Job(10, flags="w"), Job(20)], tasks="all")
        run.recording.parts[0] += Recording.lines({"type": "command", "argv": ["job"]})
        run.recording.parts.pop()
        self.open("browse", self.write("run", run.recording.end(exit_status=0, cpu_ns=str(1500 * MS)).bytes()))
        self.assertNotIn("Sampling missed", self.keys("]", "]", "7", until=r"(?s)of its time.*─ 0.50 s to"))

    def test_two_inputs_take_a_cgroup_and_say_why_not_otherwise(self):
        self.write("a", story().bytes)
        self.write("b", Simulation([Job(10, cgroup="/api"), Job(20, cgroup="/new")]).bytes)
        self.open("browse", "a", "b")
        self.keys("2", "w", until="with two inputs, pick a cgroup")
        self.keys("8", "/", "new", "Enter", "w", until="(?s)CGROUP.*a has no such cgroup")
        self.keys("/", "api", "Enter", "w", until="(?s)B's last run: /api waited.*The workload is now /api")

    def test_a_cgroup_with_an_odd_name(self):
        path = r"/a\x2db \xff.scope"
        data = {"tasks": traced_task(7, 300, cgroup=path), "cgroups": cgroup("/", 9) + cgroup(path, 9)}
        self.open("browse", self.write("run", traced(data)))
        self.keys("8", "G", "w", until=r"(?s)scope waited for a CPU for 300.0 ms.*The workload is now")

    def test_a_recorded_workload_comes_back(self):
        self.open("browse", FIXTURES / "walkthrough/slow.data")
        self.keys("2", "j", "w", until="(?s)backup was not held up.*workload: backup")
        self.keys("W", until="(?s)api.service waited for a CPU for 564.2 ms.*The workload is api.service")

    def process(self, pid, name, ran_ms, waited_ms):
        status = f"Name:\t{name}\nState:\tS\nTgid:\t{pid}\nCpus_allowed_list:\t0-3\n"
        files = {"stat": STAT.format(tid=pid, name=name, state="S", parent=1, start=1, cpu=0), "status": status,
                 "cgroup": "0::/\n", "schedstat": f"{ran_ms * MS} {waited_ms * MS} {1 + ran_ms}\n"}
        for folder in [f"root/proc/{pid}", f"root/proc/{pid}/task/{pid}"]:
            (self.dir / folder).mkdir(parents=True, exist_ok=True)
            for file, text in files.items():
                self.write("next", text).replace(self.dir / folder / file)

    def test_top_applies_it_to_its_history_after_it_has_forgotten_the_start(self):
        root = self.sysroot(Machine())
        self.process(50, "early", 0, 0)
        self.process(60, "late", 0, 0)
        self.tmux("new-session", "-d", "-x", 130, "-y", 40, f"{PROGRAM} top -I 10 --sysroot {root}")
        self.addCleanup(self.tmux, "kill-server")
        self.await_screen("LIVE")
        self.process(50, "early", 1, 2)
        self.tmux("send-keys", "a", "2", "r")
        # It keeps 600 intervals, and has a checkpoint in each 60.
        self.await_screen(r"early/50")
        self.await_screen(r"No sampled thread ran")
        time.sleep(1)
        self.process(60, "late", 3, 4)
        self.await_screen(r"late/60")
        before = re.search(r"─ PAUSED (.*?) \|", self.keys("p", until="PAUSED"))[1]
        screen = self.keys("w", until="The workload is now late")
        self.assertRegex(screen, r"late was not held up for a CPU: it (waited|was seen to wait) 4.00 ms")
        self.assertIn(f"PAUSED {before} |", screen)
        self.assertNotRegex(before, r"^0\.00 s")
        # Its chart follows the samples, until it has forgotten that wait too.
        self.keys("Enter", until=r"mostly +\S")
        self.tmux("send-keys", "p")
        self.await_screen(r"(?s)mostly\n.*LIVE")

    def await_screen(self, pattern):
        """For one that never stands still."""
        for _ in range(1200):
            if re.search(pattern, screen := self.tmux("capture-pane", "-p")):
                return
            time.sleep(0.1)
        self.fail(f"no {pattern!r} on this screen:\n{screen}")
