"""The browser in a real terminal: tmux sends keys, and the screens are compared."""
import os
import random
import re
import shlex
import signal
import time
from pathlib import Path

from decisions import decided, refusal, settings
from pages import Page
from support import CAPTURES, FIXTURES, PROGRAM, TOP, Machine, Recording, by, cgroup, cpu_waits, long_wait, pack, pair, proc_stat, task, traced, traced_task
from terminal import InTmux
from test_options import recording
from test_pooling import loads, runs

BURST = FIXTURES / "findings/burst.data"


def stepped_run():
    """CPU 1 waits for 1, 2, 4 and 8 ms in four intervals."""
    machine = Machine()
    run = Recording().sample(machine, 0)
    for second in range(1, 5):
        run.sample(machine.tick().add(1, run_delay=2**(second - 1) * 10**6 - 100), second)
    return run.end().bytes()


class Browser(InTmux):
    def pid(self):
        return int((self.dir / "pid").read_text())

    def assert_restored(self):
        self.keys("stty -g >after; echo compared $?", "Enter", until=r"compared \d")
        self.assertEqual((self.dir / "after").read_text(), (self.dir / "before").read_text())
        self.assertEqual(self.tmux("display", "-p", "#{alternate_on}#{cursor_flag}#{mouse_any_flag}"), "010\n")

    def test_each_view_is_as_it_was_read_and_accepted(self):
        self.write("burst.data", BURST.read_bytes())
        self.open("browse", "burst.data")
        for keys, name in [([1], "tree"), (["Enter"], "detail"), ([2], "processes"), (["Enter"], "subject"), ([3], "heat"), ([4], "time"),
                           ([5], "levels"), ([6], "threads"), ([7], "notes")]:
            golden = (TOP / f"tests/cli/golden/{name}.screen").read_text()
            self.keys(*keys, until="^" + re.escape(golden) + "$")

    def test_a_levels_detail_has_its_settings_and_decisions(self):
        self.open("browse", self.write("in", decided(refusal("cache-hot", 77), topology=settings(1))), size=(100, 60))
        screen = " ".join(self.keys("5", "j", "Enter", until="cache-hot").split())
        self.assertIn("SD_BALANCE_NEWIDLE SD_WAKE_AFFINE; min_interval 4 ms, max_interval 8 ms, busy_factor 16, "
                      "imbalance_pct 117, cache_nice_tries 1.", screen)
        self.assertRegex(screen, "all-refused 0 0 77 .* cache-hot 0 0 77 ")

    def test_a_run_of_bench_is_named(self):
        self.open("browse", self.write("a", pack(loads(1, "X=on"))).name, until=r"\| a \(g=40 X=on\)")

    def test_of_two_benches_it_compares_like_with_like(self):
        self.write("a", pack(runs(1, "g=40") + runs(1, "g=10")))
        self.write("b", pack(loads() + runs(1, "g=40", count=3, kernel="6.2")))
        self.open("browse", "a", "b", size=(100, 30), until=r"A a \(g=40\), B b \(g=40 6.2\)")
        self.keys("7", until="medians of 7 and 3 runs")

    def test_it_shows_the_reports_numbers_and_marks(self):
        screen = self.open("browse", *pair("v17-offline-during"), size=(120, 30))
        for line in self.out("report", *pair("v17-offline-during")).split("\nDOMAIN")[1].splitlines()[1:9]:
            words = line.strip("├│└─ ").split()
            self.assertRegex(screen, r" .*".join(map(re.escape, words)))

    def test_each_option_shows_on_the_screen(self):
        self.write("a", pack(recording(1) + recording(2)))
        views = [(["-C", 1], 1, r"\A(?![\s\S]*cpu0)[\s\S]*cpu1"), (["--level", "SMT"], 5, r"LEVEL.*\n SMT .*\n(?! MC)"),
                 (["--fields", "yld_count"], 1, "yld_count|YIELDS"), (["--metric", "mine=1", "--fields", "mine"], 1, "mine"),
                 (["--sort", "-wait_ns"], 1, "▾WAITED"), (["--clock", "boottime"], "[", r"from 20\d\.0")]
        of_files = [(["--cgroup", "b"], 6, r"(?s)t13.*t11"), (["--tasks", "all"], 6, "t12"), (["--run", 1, "--fields", "run_delay"], 1, r"MC 0-3 .* 140\.0 ms"),
                    (["--from", 2], 1, r"1\.00 s"), (["--to", 2], 1, r"2\.00 s"), (["--per", "second"], 1, "WAITED/s"),
                    (["a", "--labels", "left,right"], 1, "left.*right")]
        live = ["top", "--sysroot", self.sysroot(Machine()), "-I", 100]
        for command, cases in [(["browse", "a"], views + of_files), (live, views[:-1])]:
            for options, pane, shown in cases:
                with self.subTest(command=command[0], options=options):
                    self.tmux("new-session", "-d", "-x", 130, "-y", 30, "-s", "one", shlex.join(map(str, [PROGRAM, *command, *options])))
                    self.tmux("set", "-s", "exit-empty", "off")
                    try:
                        self.keys(until="q quit")
                        self.keys(pane, until=shown)
                    finally:
                        self.tmux("kill-session", "-t", "one")
        self.tmux("kill-server")

    def test_folding_sorting_searching_and_filtering(self):
        self.open("browse", *pair("v16-isolcpus"), until=r"(?s)SMT\? 2-3.*0,7 no domains.*q quit")
        self.keys("Down", "Down", "-", until=r"MC\? 1-3 \+.*\n.*MC\? 4-6")
        self.keys(">", until=r"▾WAITED(.*\n){3}.*MC\? 4-6")
        self.keys("I", until=r"▴WAITED(.*\n){3}.*MC\? 1-3")
        self.keys("/", "cpu3", "Enter", "Enter", until=r"\n cpu3, all levels")
        self.assertNotIn("cpu1", self.keys("q", "\\", "4-5", "Enter", until="filter: 4-5.*\n Enter"))
        self.assertNotIn("MC? 1-3", self.keys("3", until="of each CPU"))
        self.keys("1", "Escape", until="cpu1")
        self.keys("c", "End", "Enter", until="▴BY-UNKNOWN")
        self.keys("r", until="rates need --hz")

    def test_every_view_follows_the_time_cursor(self):
        self.open("browse", self.write("run", stepped_run()), until=r"cpu1 .* 15.00 ms")
        self.keys("4", "Right", "Right", until=r"cpu1 +2.00 ms  ▁▁▁▁▂▂▂▂▄▄▄▄████")
        self.keys("v", "Right", "v", "1", until=r"(?s)cpu1 [^\n]* 6.00 ms.*1.00 s to 3.00 s")
        self.keys("r", until=r"cpu1 .* 3.00 ms")
        self.keys("r", "]", "3", until=r"█ 8.00 ms")

    def test_a_finding_leads_to_its_cpus_and_its_time(self):
        self.open("browse", BURST)
        self.assertEqual(re.findall(r"\n!.*(cpu\d)", self.keys("7", "Enter", until=r"8.0\d s to 10.0\d s from")), ["cpu0", "cpu1"])

    def test_512_cpus_fit_the_heat_map_and_enter_goes_to_one(self):
        machine = Machine(512, (("SMT", 2), ("MC", 16), ("PKG", 64), ("NUMA", 512)))
        self.open("browse", self.write("run", machine.text() + machine.tick().add(17, run_delay=10**9).text()), size=(120, 40))
        cells = "".join(self.keys("3", until="(?s)of each CPU.*cpu0 ").splitlines()[2:-3])
        self.assertEqual((cells.count("█") + cells.count("▁")) / cells.count("█"), 512)
        self.keys("Down", "Right", until=r"cpu17  1.00 s")
        self.keys("Enter", "Enter", until=r"\n cpu17, all levels")

    def test_a_trace_has_a_histogram_its_worst_waits_and_a_matrix(self):
        trace = cpu_waits(0, 0.7, 0.7, 0.7, 3) + cpu_waits(2, 30) + long_wait(7, 30, 2, name="api", behind=[(8, 29, "backup")])
        self.open("browse", self.write("run", traced(trace + "wakeup 0 2 50\nbalance 1 0 4\n")))
        screen = self.keys("9", until="WORST WAITS")
        self.assertEqual(re.findall(r"<([\d.]+) ms +(\d)", screen), [("1.05", "3"), ("2.10", "0"), ("4.19", "1"), ("8.39", "0"), ("16.78", "0"), ("33.55", "1")])
        self.assertIn("api/7 waited 30.00 ms on CPU 2 from 0.50 s, behind backup/8 (29.00 ms)", screen)
        self.keys("Enter", "9", until="CPU 2  WAITS 1 ")
        self.keys("0", "Right", "Right", until=r"(?s)SMT +balance 4.*MC +wakeup 50.*50 moves from 0 \(row\) to 2 \(column\)")
        self.keys("Down", "Left", "Left", until=r"\n 4 moves from 1 \(row\) to 0 ")

    def test_two_runs_sort_by_change(self):
        def run(name, *waits):
            machine = Machine()
            before = machine.text()
            machine.tick()
            for cpu, wait in enumerate(waits):
                machine.add(cpu, run_delay=wait - 100)
            return self.write(name, before + machine.text())
        self.open("browse", "--fields", "wait_ns", run("a", 500, 500, 100, 100), run("b", 600, 400, 100, 300))
        screen = self.keys("d", until=r"▾WAITED(.*\n){4}.*SMT 2-3")
        self.assertEqual(re.findall(r"(cpu\d) +(\d+) ns +(\d+) ns +(\S+)", screen),
                         [("cpu3", "100", "300", "+200%"), ("cpu2", "100", "100", "0%"), ("cpu0", "500", "600", "+20%"), ("cpu1", "500", "400", "-20%")])

    def test_two_files_are_compared_by_all_their_runs(self):
        def runs(name, *waits):
            recordings = []
            for wait in waits:
                machine = Machine().rebuild([0, 1], [2, 3])
                recordings.append(Recording().sample(machine, 0).sample(machine.tick().add(0, run_delay=wait - 100), 1).end().bytes())
            return self.write(name, b"".join(recordings))
        sides = runs("a", 110, 90, 100, 95, 105, 98, 102), runs("b", 500, 510, 490, 505, 495, 498, 900)
        self.assertEqual(by("name", self.json("diff", *sides)["rows"])["run_delay"]["verdicts"], [None, "higher"])
        self.open("browse", "--fields", "run_delay,pcount", *sides, until=r"(?s)total +400 ns +800 ns +\+100%\* +40 +40 +~.*cpu0 +100 ns +500 ns +\+400% ")
        self.keys("7", until="medians of 7 and 7 runs")

    def test_a_cpu_shows_who_runs_and_waits_there(self):
        self.open("browse", FIXTURES / "causes/fifo-hog.data")
        self.keys("/", "cpu2", "Enter", "Enter", until=r"(?s)\n cpu2, all levels.*hog/\d+ [^\n]*fifo 50.*service/\d+ ")

    def test_a_tall_window_has_the_whole_finding_and_the_rows_detail(self):
        self.open("browse", FIXTURES / "causes/neighbour-cgroup.data", size=(100, 60),
                  until=r"(?s)holder's\s+weight.*cpu7.*THREADS HERE.*hog/\d+[^\n]*backup.service.*OUTCOMES.*lb_count")
        self.keys("8", until=r"(?s)CGROUP +USED.*backup.service.*api.service")

    def test_a_long_label_does_not_push_out_the_numbers(self):
        run = Recording(tasks="all").sample(Machine(), 0).sample(Machine(), 1, {"tasks": task(7, 100, 200, 4, name="n" * 60, start=20_000)})
        self.open("browse", self.write("run", run.end().bytes()))
        self.keys("6", until=r"nnn\.\.\.n+/7 on 0-3 +100.0 ms +200.0 ms ")

    def test_events_are_columns_and_a_bus_is_the_totals(self):
        machine, run = Machine(), Recording({"type": "event", "name": "cs"}, {"type": "event", "name": "rd", "pmu": "ddr"})
        for i in range(2):
            run.sample(machine.tick(), i, {"events": f"0 0 1 {77 * i} {i} {i}\n1 0 2 {55 * i} {i} {i}\n"})
        self.open("browse", self.write("run", run.end().bytes()), until=r"(?s)cs +rd .*total [^\n]* 77 +55 .*cpu0 [^\n]* 77 +- ")

    def test_with_two_inputs_each_view_says_whose_values_it_shows(self):
        for name in ["slow", "fixed"]:
            self.write(f"some/rather/long/folder/{name}.data", (FIXTURES / f"walkthrough/{name}.data").read_bytes())
        self.open("browse", "some/rather/long/folder/slow.data", "some/rather/long/folder/fixed.data")
        a, b, medians = r"A \S*/slow.data", r"B \S*/fixed.data", ": medians of 4 and 4 runs"
        both, against, only = f"{a}, {b}{medians}", f"{b}, against {a}{medians}", f"Only {b}: the last of its 4 runs"
        for key, line in [(1, both), ("Enter", against), (2, only), (3, against), (4, only), (5, both), (6, only), (3, against),
                          (7, only), (1, both), (8, only), (5, both), (9, only), (1, both), (0, only)]:
            self.keys(key, until=rf"\A.*\n {line}\n")
        self.keys("1", "]", until="all of A, and a part of B's last run")

    def test_with_two_inputs_the_balancers_columns_fit_130(self):
        def run(name):
            machine = Machine(256, (("SMT", 2), ("MC", 16), ("PKG", 64), ("NUMA", 256)))
            run = Recording().sample(machine, 0, proc_stat([50] * 256, 0), traced=True)
            machine.tick().add(0, "NUMA", idle_lb_count=987_654, idle_lb_failed=876_543, idle_lb_gained=111_111)
            data = {"trace": cpu_waits(0, 123.4), **proc_stat([50] * 256, 1)}
            return self.write(name, run.sample(machine, 1, data, traced=True).end().bytes())
        self.open("browse", run("a"), run("b"), size=(130, 30))
        self.keys("/", "cpu255", "Enter", until="─ cpu255")
        self.keys("g", until=r"total +123.4 ms 123.4 ms +\S+ +987,654 987,654 +\S+ +876,543 876,543 +\S+ +111,111 111,111 ")

    def test_no_two_columns_share_a_heading(self):
        run = self.write("run", (FIXTURES / "recordings/format-1/v17-decisions.data").read_bytes())
        for table in ["cpu", "cgroup"]:
            keys = self.out("report", run, "--by", table, "--all", "--csv").splitlines()[0].split(",")
            fields = [key for key in keys if self.call("report", run, "--by", table, "--fields", key, status=None).returncode == 0]
            heads = Page(self.out("report", run, "--by", table, "--fields", ",".join(fields), "--html")).rows[0]
            self.assertGreater(len(heads), 5)
            self.assertEqual([head for head in heads if heads.count(head) > 1], [])
        self.open("browse", run, size=(200, 30))
        for key, first in [(1, "DOMAIN"), (2, "PROCESS"), (5, "LEVEL"), (6, "THREAD"), (8, "CGROUP")]:
            heads = re.search(rf"\n {first} .*", self.keys(key, until=rf"\n {first} "))[0].split()
            self.assertEqual(sorted(heads), sorted(set(heads)))

    def test_a_view_leaves_out_what_the_input_cannot_have(self):
        screen = self.open("browse", *pair("v17-stats-off"), size=(100, 50))
        self.assertRegex(screen, r"\A 1 Tree  3 Heat  7 Notes\(\d\) ")
        self.assertRegex(screen, r"DOMAIN +RAN +WAITED +WAIT/SLICE\n")
        self.assertNotRegex(self.keys("Enter", until="q close"), r" -\s|OUTCOMES|WAKE-UP|newidle")
        self.keys("q", "2", until="This input has no tasks")
        self.keys("9", until="needs a trace")
        self.keys("Tab", "Tab", until=r"! saturated")
        self.assertNotIn("attempts", self.keys("1", "c", until="run_delay"))

    def test_a_column_comes_once_it_has_a_value(self):
        machine = Machine()
        root = self.sysroot(machine)
        self.assertNotIn("WAIT/SLICE", self.open("top", "-I", 50, "--sysroot", root, size=(130, 24), until="LIVE").split("\n\n MC")[0])
        self.write("next", machine.tick().text()).replace(root / "proc/schedstat")
        self.keys(until=r"WAITED/s +WAIT/SLICE +ATTEMPTS/s")

    def test_the_help_explains_what_is_on_the_screen_and_no_more(self):
        def terms(*keys):
            screen = self.keys(*keys, "?", until="Help: keys")
            self.keys("q", until=r"\A(?![\s\S]*Help: keys)")
            return {line[1:21].strip() for line in screen.splitlines()[2:-2]}
        self.open("browse", *pair("v16-isolcpus"), size=(100, 90))
        tree = terms("1")
        self.assertLessEqual({"WAITED", "ATTEMPTS", "? after a level", "- + Space", "< >"}, tree)
        self.assertEqual(tree & {"BUSY", "P99", ">= before a value", "the first bar", "w", "p", "d", "r", "[ ]"}, set())
        self.assertEqual(terms("7") & {"ATTEMPTS", "< >", "c", "/ n N"}, set())
        self.doCleanups()
        self.setUp()
        self.open("browse", BURST, size=(100, 90))
        processes = terms("2")
        self.assertLessEqual({"BEHIND", "o own", ">= before a value", "w", "[ ]", "r"}, processes)
        self.assertEqual(processes & {"q quota", "ATTEMPTS", "? after a level", "- + Space"}, set())

    def test_the_table_stays_in_place_as_findings_come_and_go(self):
        self.open("browse", BURST)
        screens = [self.keys("]", until=rf"─ {second}\.\d+ s to") for second in range(12)]
        self.assertEqual({"\n! " in screen for screen in screens}, {True, False})
        self.assertEqual({screen.split(" DOMAIN ")[0].count("\n") for screen in screens}, {4})

    def test_at_80_columns_a_name_keeps_its_room(self):
        name, path = "kworker/u128:12-events_unbound", "/system.slice/systemd-networkd-wait.service"
        data = {"tasks": traced_task(4194303, 300, name=name, cgroup=path), "cgroups": cgroup("/", 9) + cgroup("/system.slice", 9) + cgroup(path, 9)}
        self.open("browse", self.write("run", traced(data)))
        self.keys("2", until=rf"{name}/4194303 +1.00 ms +300.0 ms")
        self.keys("8", until=r"└─ systemd-networkd-wait.service .* 300.0 ms")

    def test_every_tab_fits_the_narrowest_window(self):
        self.open("browse", FIXTURES / "walkthrough/slow.data", size=(60, 12), until=r"\A1Tre.* 0Mov\w*\n")

    def test_the_mouse_selects_and_sorts(self):
        lines = self.open("browse", *pair("v17-pinned"), before="TERM=xterm").splitlines()
        heads = next(y for y, line in enumerate(lines) if "ATTEMPTS" in line)

        def click(x, y):
            return f"\033[<0;{x + 1};{y + 1}M\033[<0;{x + 1};{y + 1}m"
        self.keys("-l", click(lines[heads].index("ATTEMPTS"), heads), until="▾ATTEMPTS")
        self.keys("-l", click(5, heads + 4), until=" 4/15 ")
        self.keys("-l", "\033[<65;5;5M", until=" 7/15 ")

    def test_any_keys_at_any_size_leave_it_answering(self):
        rng = random.Random(1)
        keys = [*"1234567890jklhgG+-*<>Iodcr/\\nN[]vap?wW", "Enter", "Enter", "Enter", "Escape", "Space", "BSpace", "Tab", "NPage", "End"]
        for args in [[BURST], [FIXTURES / "recordings/format-1/v15.data", CAPTURES / "v17-numa-ring/perf.data"],
                     [CAPTURES / "v17-one-cpu/after.txt"], [FIXTURES / "stories/throttled-tail-trace.data"],
                     [FIXTURES / "causes/neighbour-cgroup.data", FIXTURES / "stories/weight-starves-helper-trace.data"]]:
            # With no shell in the pane: after a crash, one would run the rest of the keys.
            self.tmux("new-session", "-d", shlex.join(map(str, [PROGRAM, "browse", *args])) + "; echo ended $?; exec sleep 60")
            self.addCleanup(self.tmux, "kill-server")
            self.keys(until="q quit")
            for width, height in [(60, 12), (80, 24), (200, 60), (20, 4), (61, 13)]:
                self.tmux("resize-window", "-x", width, "-y", height)
                self.tmux("send-keys", *rng.choices(keys, k=400))
            self.keys("Enter", "Q", until="ended 0")
            self.doCleanups()
            self.setUp()

    def test_saving_writes_the_whole_view(self):
        self.open("browse", *pair("v17-numa-ring"))
        self.keys("s", "s", until="Saved as schedstats-2.txt")
        self.assertEqual(len(re.findall(r"─ cpu\d+ .* ms", (self.dir / "schedstats-1.txt").read_text())), 16)
        self.assertEqual((self.dir / "schedstats-1.txt").stat().st_mode & 0o777, 0o600)

    def test_resizing_keeps_the_selection_and_says_when_it_is_too_small(self):
        self.open("browse", *pair("v17-numa-ring"))
        self.keys("End", until="33/33")
        self.tmux("resize-window", "-x", 30, "-y", 6)
        self.keys(until="too small")
        self.tmux("resize-window", "-x", 130, "-y", 20)
        self.keys(until=r"(?s)PULLED.*cpu15.*33/33")

    def test_without_colour_or_utf8(self):
        self.open("browse", BURST, before="LC_ALL=C NO_COLOR=1")
        for key, sign in [(1, "cpu7"), ("Enter", "OUTCOMES"), (2, "PROCESS"), ("Enter", "CAUSE"), (3, "of each CPU"), (4, "Left/Right")]:
            screen = self.keys(key, until=sign, options=["-e"])
            self.assertTrue(screen.isascii())
            self.assertNotRegex(screen, r"\[(\d+;)*3[0-8]")

    def test_the_terminal_is_restored_on_quit(self):
        self.open("browse", "-", before=f"exec <{BURST};")
        self.keys("?", until="Help: keys")
        self.keys("q", "q", until="ended 0")
        self.assert_restored()

    def test_the_terminal_is_restored_on_a_signal(self):
        self.open("browse", BURST)
        os.kill(self.pid(), signal.SIGTERM)
        self.keys(until="ended 143")
        self.assert_restored()

    def test_the_terminal_is_restored_on_ctrl_z(self):
        self.open("browse", BURST)
        self.keys("C-z", until="Stopped")
        self.assert_restored()
        self.keys("fg", "Enter", until="q quit")
        self.keys("Down", until=" 2/15 ")

    def test_idle_it_never_wakes(self):
        def wakings():
            return re.findall(r"ctxt_switches:\s+(\d+)", Path(f"/proc/{self.pid()}/status").read_text())
        self.open("browse", BURST)
        time.sleep(0.3)
        before = wakings()
        time.sleep(1.2)
        self.assertEqual(wakings(), before)

    def test_top_pauses_and_restores_all_after_an_error(self):
        machine = Machine()
        root = self.sysroot(machine)
        self.open("top", "-I", "50", "--sysroot", root, until="LIVE")
        self.keys("p", until="PAUSED")
        machine.offline = {3}
        self.write("root/proc/schedstat", machine.rebuild().tick().text())
        time.sleep(0.3)
        self.assertNotIn("offline", self.keys(until="PAUSED"))
        self.keys("p", until="3 offline")
        (root / "proc/schedstat").unlink()
        self.keys(until="(?s)CONFIG_SCHEDSTATS.*ended 1")
        self.assert_restored()
        self.assertEqual((root / "proc/sys/kernel/sched_schedstats").read_text(), "0\n")

    def test_it_says_when_there_is_no_terminal(self):
        self.refuses("not a terminal.*report", "browse", BURST)
        self.open("browse", BURST, before="TERM=dumb", until="(?s)cannot move its cursor.*ended 1")

    def test_long_text_goes_through_the_pager(self):
        self.open("report", "--all", BURST, before="PAGER='wc -l | sed s/^/paged:/'", until=r"paged:\d\d\d\nended 0")
