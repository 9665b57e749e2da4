"""Threads, processes, cgroups and interrupts, in recordings written by hand."""
import csv
import io

from support import FIXTURES, MS, SECOND, Case, Machine, Recording, by, cgroup, codes, proc_stat, task

OLD = 1  # a start time, in ticks, long before any recording here
NEW = 20_050  # half a second into one


def run(*samples, waits=(), behind=(), **header):
    """A sample a second. Each is its lines of tasks, or all its sources; `waits` is CPU 0's run_delay in each interval."""
    machine, recording = Machine(), Recording(**{"tasks": "all", **header})
    for second, data in enumerate(samples):
        if second:
            machine.tick().add(0, run_delay=[*waits, *[0] * second][second - 1] * MS - 100)
        data = data if isinstance(data, dict) else {"tasks": "".join(data)}
        recording.sample(machine, second, {**proc_stat([0] * 4, second), **data}, interrupts="interrupts" in data, threads_behind=second in behind)
    return recording.end().bytes()


def counts(row):
    counters = row["counters"]
    return counters["rq_cpu_time"] / MS, counters["wait_ns"] / MS, counters["pcount"], row["complete"]


class Threads(Case):
    def threads(self, *samples, **options):
        return [counts(row) for row in self.report(run(*samples, **options), "--by", "thread")["threads"]]

    def test_a_thread_is_described(self):
        line = task(7, 5, 2, 1, pid=6, state="D", cpu=3, policy=1, priority=50, allowed="2-3", cgroup="/a/b.service", name="io", start=NEW)
        [row] = self.report(run([], [line]), "--by", "thread")["threads"]
        self.assertEqual({key: row[key] for key in ["tid", "pid", "name", "state", "cpu", "policy", "priority", "allowed", "cgroup"]},
                         {"tid": 7, "pid": 6, "name": "io", "state": "D", "cpu": 3, "policy": "fifo", "priority": 50, "allowed": "2-3",
                          "cgroup": "/a/b.service"})
        self.assertRegex(self.out("report", "-", "--by", "thread", input=run([], [line])), r"io +7 +6 +D +3 .* 2-3 +fifo 50 +b.service\n")

    def test_csv_keeps_the_first_releases_columns_in_their_places(self):
        rows = list(csv.reader(io.StringIO(self.out("report", "-", "--by", "thread", "--csv", input=run([], [task(7, priority=-5, start=NEW)])))))
        self.assertEqual(rows[0][:6], ["tid", "pid", "name", "allowed", "complete", "rq_cpu_time"])
        self.assertEqual(dict(zip(*rows))["priority"], "-5")

    def test_one_first_seen_late_is_not_credited_its_whole_life(self):
        self.assertEqual(self.threads([], ["from 7 400000000 0 40\n", task(7, 500, 0, 50)]), [(100, 0, 10, True)])
        self.assertEqual(self.threads([], [task(7, 500, 0, 50)], [task(7, 600, 0, 55)]), [(100, 0, 5, False)])
        self.assertEqual(self.threads([], [task(7, 500, 0, 50, start=NEW)]), [(500, 0, 50, True)])

    def test_the_same_in_the_first_releases_recordings(self):
        def late(ran_ms):
            return self.threads({}, {"threads": f"7 7 {OLD} {ran_ms * MS} 0 9 0-3 t\n"}, tasks=None, threads=True)
        self.assertEqual([late(60_000), late(500)], [[(0, 0, 0, False)], [(500, 0, 9, True)]])

    def test_a_falling_counter_is_a_gap_and_not_an_exact_zero(self):
        self.assertEqual(self.threads([task(7, 500, 0, 50)], [task(7, 100, 0, 60)], [task(7, 130, 0, 61)]), [(30, 0, 1, False)])

    def test_one_that_samples_had_no_time_for_loses_nothing(self):
        first, last = task(7, 0, 0, 1, state="R"), task(7, 1000, 2000, 99, state="R", at=3)
        self.assertEqual(self.threads([first], [], [], [last], behind=[1, 2]), [(1000, 2000, 98, True)])

    def test_a_reused_tid_is_another_thread(self):
        self.assertEqual(self.threads([task(7, 500)], [task(7, 600, 1)], [task(7, 20, start=NEW + 100)]), [(100, 1, 0, False), (20, 0, 0, True)])

    def test_an_exec_from_another_thread_is_counted_once(self):
        # Thread 8 has run for 700 ms when it takes over its leader's tid, and runs for 100 more.
        rows = self.threads([task(7, 5, 0, 1), task(8, 0, pid=7)], [task(8, 700, 0, 9, pid=7)], [task(7, 800, 0, 10), "gone 8\n"])
        self.assertEqual(sorted(rows), [(100, 0, 1, False), (700, 0, 9, False)])

    def test_the_workloads_are_listed_unless_all_are_asked_for(self):
        recording = run([], [task(7, flags="w", cgroup="/a", start=NEW), task(8, cgroup="/b/c", start=NEW)], pid=7)
        recording_with_cgroups = run({"cgroups": cgroup("/b")}, [task(7, flags="w", cgroup="/a", start=NEW), task(8, cgroup="/b/c", start=NEW)], pid=7)

        def listed(kind, key, *options, content=recording):
            return [row["pid"] for row in self.report(content, "--by", kind, *options)[key]]
        self.assertEqual([listed("thread", "threads"), listed("thread", "threads", "--tasks", "all")], [[7], [7, 8]])
        self.assertEqual([listed("process", "processes"), listed("process", "processes", "--tasks", "workload")], [[7, 8], [7]])
        self.assertEqual(listed("thread", "threads", "--cgroup", "/sys/fs/cgroup/b/", content=recording_with_cgroups), [8])

    def test_a_process_is_the_sum_of_its_threads_and_a_reused_pid_another(self):
        first = [task(7, 10, 1, 1, start=NEW, name="old"), task(8, 20, 2, 2, pid=7, start=NEW, name="worker", process="old", threads=5)]
        rows = self.report(run([], first, ["gone 7\n", "gone 8\n"], [task(7, 5, start=NEW + 200, name="new")]), "--by", "process")["processes"]
        self.assertEqual([(row["name"], row["threads"], row["exited"], counts(row)) for row in rows],
                         [("old", 5, True, (30, 3, 3, False)), ("new", 1, False, (5, 0, 0, True))])


class OpenWaits(Case):
    def waits(self, *lines, waits, **header):
        """The waiting of CPU 0 in each interval and in all, that of the thread, and the notes."""
        recording = run(*([line] for line in lines), waits=waits, **header)
        report = self.report(recording, "--by", "time", "-C", "0")
        [thread] = self.report(recording, "--by", "thread", "--tasks", "all")["threads"]
        return ([(row["counters"]["wait_ns"] / MS, row["complete"]) for row in [*report["intervals"], report["total"]]],
                counts(thread)[1], codes(report["notes"]))

    def test_a_thread_that_never_runs_is_waiting(self):
        self.assertEqual(self.waits(*(task(7, 9, 9, 9, state="R", at=second) for second in range(3)), waits=[0, 0]),
                         ([(1000, False), (1000, False), (2000, False)], 2000, ["waits-open"]))

    def test_a_wait_from_before_the_run_is_left_out(self):
        # It had waited for 6 s, and gets the CPU 0.3 s into the run.
        lines = [task(7, 0, 0, 1, state="R"), task(7, 700, 6300, 2, state="R", at=1, on_cpu=True)]
        self.assertEqual(self.waits(*lines, waits=[6350]), ([(350, False), (350, False)], 300, ["waits-late"]))
        # Without the other tasks, the CPU's other 50 ms could be as old.
        self.assertEqual(self.waits(*lines, waits=[6350], tasks="workload")[0][0], (300, False))

    def test_no_more_counts_late_than_the_run_had_time_for(self):
        # It runs for 20 ms from 0.2 s of each second, and from 1.4 s on. The first wait's 780 ms are from before the run.
        lines = [task(7, 0, 0, 1, state="R"), task(7, 20, 980, 2, state="R", at=1), task(7, 640, 2140, 4, state="R", at=2, on_cpu=True)]
        intervals, thread, _ = self.waits(*lines, waits=[980, 1160])
        self.assertEqual(([wait for wait, _ in intervals], thread), ([980, 380, 1360], 2000 - 640))

    def test_a_wait_within_the_run_adds_up_to_the_kernels(self):
        # It wakes at 0.6 s and gets the CPU at 2.3 s. Nothing shows when in the first second it woke, so that part counts where the wait ends.
        lines = [task(7, 0, 0, 1), task(7, 0, 0, 1, state="R", at=1, sleeps=1), task(7, 0, 0, 1, state="R", at=2, sleeps=1),
                 task(7, 700, 1700, 2, state="R", at=3, sleeps=1, on_cpu=True)]
        intervals, thread, _ = self.waits(*lines, waits=[0, 0, 1700])
        self.assertEqual(([wait for wait, _ in intervals], thread), ([0, 1000, 700, 1700], 1700))

    def test_a_wait_that_ends_between_the_cpus_reading_and_the_threads_counts_once(self):
        # It waits from 0.6 s to 3 s. CPU 0 shows that a sample after the thread does. No later interval has room for its first 400 ms.
        lines = [task(7, 0, 0, 1), task(7, 0, 0, 1, state="R", at=1, sleeps=1), task(7, 0, 0, 1, state="R", at=2, sleeps=1),
                 task(7, 1, 2400, 2, state="R", at=3, sleeps=1, on_cpu=True), task(7, 5, 2400, 2), ""]
        self.assertEqual(self.waits(*lines, waits=[0, 0, 0, 2430, 50]),
                         ([(0, True), (1000, False), (1000, False), (30, False), (50, True), (2080, False)], 2000, ["waits-open"]))

    def test_the_open_wait_of_a_thread_that_exits_counts_once(self):
        lines = [task(7, 0, 0, 1, state="R"), task(7, 0, 0, 1, state="R", at=1), "gone 7\n"]
        self.assertEqual(self.waits(*lines, waits=[0, 1400]), ([(1000, False), (400, False), (1400, False)], 1000, ["waits-open"]))

    def test_what_a_thread_waited_on_other_cpus_counts_once(self):
        # Of its 700 ms, 500 are booked, and only 100 of those on CPU 0. The other 200 are open.
        lines = [task(7, 0, 0, 1, state="R"), task(7, 300, 500, 9, state="R", at=1)]
        self.assertEqual(self.waits(*lines, waits=[100]), ([(300, False), (300, False)], 700, ["waits-open"]))

    def test_a_thread_that_a_sample_skipped_loses_none_of_its_waiting(self):
        lines = [task(7, 0, 0, 1, state="R"), "", task(7, 100, 1700, 9, state="R", at=2)]
        self.assertEqual(self.waits(*lines, waits=[900, 800], behind=[1]),
                         ([(900, True), (1000, False), (1900, False)], 1900, ["waits-open"]))

    def test_a_wait_that_its_cpu_booked_while_a_thread_was_skipped_counts_once(self):
        lines = [task(7, 0, 0, 1, allowed="0"), "", task(7, 1, 900, 2, allowed="0")]
        self.assertEqual(self.waits(*lines, waits=[900, 10], behind=[1]), ([(900, True), (10, True), (910, True)], 900, []))

    def test_a_thread_that_is_read_late_has_not_waited_earlier(self):
        lines = [task(7, 0, 0, 1, state="R"), task(7, 500, 1000, 30, state="R", at=1.5, sleeps=2)]
        self.assertEqual(self.waits(*lines, waits=[660]), ([(660, True), (660, True)], 1000, []))

    def test_a_sleep_that_the_kernel_books_is_left_out(self):
        # It is asleep at 1 s, so more than 2 s by 3 s is no wait. It was not runnable at 2 s, so at most 1 s counts.
        for booked, counted in [(2000, 1000), (2001, 0)]:
            lines = [task(7, 0, 0, 1), task(7, 5, 0, 2), "", task(7, 6, booked, 3)]
            self.assertEqual(self.waits(*lines, waits=[0, 0, booked + 30]),
                             ([(0, True), (0, True), (30 + counted, False), (30 + counted, False)], counted, ["waits-late"]))

    def test_a_wait_stays_on_its_cpu_though_the_thread_is_now_queued_on_another(self):
        # It gets CPU 0 at 1.6 s, and has just been queued on CPU 1 at 2 s.
        lines = [task(7, 0, 0, 1, state="R"), task(7, 0, 0, 1, state="R", at=1), task(7, 400, 1600, 2, state="R", at=2, cpu=1)]
        intervals, thread, _ = self.waits(*lines, waits=[0, 1600])
        self.assertEqual(([wait for wait, _ in intervals], thread), ([1000, 600, 1600], 1600))

    def test_it_is_taken_from_the_cpu_that_booked_it_though_the_thread_has_moved_on(self):
        lines = [task(7, 0, 0, 1), "", task(7, 6, 5000, 3, cpu=2)]
        self.assertEqual(self.waits(*lines, waits=[0, 5030]), ([(0, True), (30, False), (30, False)], 0, ["waits-late"]))

    def test_a_wait_that_was_old_at_a_sample_makes_that_interval_a_bound(self):
        # It naps often, but waits from 0.55 s to 1.4 s.
        lines = [task(7, 0, 0, 1), task(7, 10, 5, 200, state="R", at=1, sleeps=200, age=450), task(7, 20, 855, 450)]
        self.assertEqual(self.waits(*lines, waits=[5, 850]), ([(5, False), (850, True), (855, False)], 855, ["waits-open"]))

    def test_the_first_releases_recording_after_a_starved_one(self):
        report = self.json("report", FIXTURES / "cases/after-starved.data")
        self.assertEqual((report["findings"], codes(report["notes"]), report["cpus"][2]["complete"]), ([], ["waits-late", "busy-estimated"], False))
        self.assertLess(report["total"]["counters"]["wait_ns"], 1.2 * SECOND)


class Cgroups(Case):
    def rows(self, *samples, options=()):
        return by("path", self.report(run(*({"cgroups": "".join(lines)} for lines in samples)), "--by", "cgroup", *options)["cgroups"])

    def test_counters_and_settings(self):
        rows = self.rows([cgroup("/"), cgroup("/a", 100, 1, 1, 5, 7)], [cgroup("/a", 400, 11, 5, 205, 57, quota="50000 200000", weight=20, allowed="0-1")])
        self.assertEqual((rows["/a"]["quota_cpus"], rows["/a"]["weight"], rows["/a"]["allowed"], rows["/"]["quota_cpus"]), (0.25, 20, "0-1", None))
        self.assertEqual([rows["/a"]["counters"][key] for key in ["usage_ns", "nr_periods", "nr_throttled", "throttled_ns", "pressure_ns"]],
                         [300 * MS, 10, 4, 200 * MS, 50 * MS])

    def test_its_counters_are_estimates_in_a_part_that_starts_or_ends_where_the_recorder_was_behind(self):
        machine, recording = Machine(), Recording(tasks="all")
        for second in range(5):
            recording.sample(machine.tick(), second, {"cgroups": cgroup("/") + cgroup("/a", 100 * second)},
                             cgroups_behind=second == 2)
        data = recording.end().bytes()
        for start, end, used in [(0, 1, "100"), (1, 2, "~100"), (2, 3, "~100"), (1, 3, "200"), (0, 4, "400")]:
            text = self.out("report", "-", "--by", "cgroup", "--from", start, "--to", end, input=data)
            self.assertRegex(text, rf"─ a +100 +{used}.0 ms")
            self.assertEqual("took too long" in text, "~" in used)

    def test_a_counter_that_it_lacks_is_null_and_an_idle_one_is_listed_only_with_all(self):
        samples = [cgroup("/"), cgroup("/a", pressure=None), cgroup("/idle")], [cgroup("/a", 5, pressure=None)]
        self.assertEqual((list(self.rows(*samples)), list(self.rows(*samples, options=["--all"]))), (["/", "/a"], ["/", "/a", "/idle"]))
        self.assertIsNone(self.rows(*samples)["/a"]["counters"]["pressure_ns"])

    def test_threads_that_ran_more_than_it_used_were_elsewhere_between_samples(self):
        samples = [{"tasks": task(7, 1000 * second, cgroup="/a"), "cgroups": cgroup("/", 1000 * second) + cgroup("/a", 700 * second)}
                   for second in range(2)]
        text = self.out("report", self.write("run.data", run(*samples)), "--by", "cgroup", "--fields", "usage_ns,rq_cpu_time")
        self.assertRegex(text, r"(?m)^/ .* 1.00 s +1.00 s\n\S+ a .* 700.0 ms +~1.00 s$")

    def test_one_that_is_removed_before_its_second_reading_has_a_row_of_bounds(self):
        recording = run({"cgroups": cgroup("/") + cgroup("/a")}, {"cgroups": cgroup("/", 5) + "gone\t/a\n"})
        text = self.out("report", self.write("run.data", recording), "--by", "cgroup", "--cgroup", "/a",
                        "--fields", "usage_ns,wait_ns")
        self.assertRegex(text, r"ALLOWED\n/a .* >=0 +>=0\n\n")

    def test_one_that_is_made_removed_and_made_again(self):
        row = self.rows([cgroup("/")], [cgroup("/a", 5, flags="n")], ["gone\t/a\n"], [cgroup("/a", 3, flags="n")])["/a"]
        self.assertEqual((row["counters"]["usage_ns"], row["complete"], row["removed"]), (8 * MS, False, False))

    def test_waiting_is_its_threads_and_a_bound_if_some_were_missed(self):
        def row(usage):
            last = {"cgroups": cgroup("/", usage) + cgroup("/a", usage), "tasks": task(7, 500, 40, 3, cgroup="/a", start=NEW)}
            return [counts(row) for row in self.report(run({"cgroups": cgroup("/") + cgroup("/a")}, last), "--by", "cgroup")["cgroups"]]
        self.assertEqual([row(500), row(900)], [[(500, 40, 3, True)] * 2, [(500, 40, 3, False)] * 2])

    def test_units_and_containers_have_short_names_that_pick_them(self):
        id, uid = "0123456789ab" + "c" * 52, "1a2b3c4d_0000_0000_0000_000000000000"
        names = {"/system.slice/api.service": "api.service", f"/system.slice/docker-{id}.scope": "docker:0123456789ab",
                 f"/kubepods.slice/kubepods-burstable-pod{uid}.slice/cri-containerd-{id}.scope": "pod:1a2b3c4d/0123456789ab",
                 f"/kubepods/pod{uid.replace('_', '-')}": "pod:1a2b3c4d", "/plain/child": "/plain/child"}
        recording = run({"cgroups": "".join(map(cgroup, names))},
                        {"cgroups": "".join(cgroup(path, 1) for path in names),
                         "tasks": "".join(task(10 + i, cgroup=path, start=NEW) for i, path in enumerate(names))})
        self.assertEqual({row["path"]: row["name"] for row in self.report(recording, "--by", "cgroup")["cgroups"]}, names)
        for word, tid in [("api", 10), ("api.service", 10), ("docker:0123456789ab", 11), ("plain/child", 14)]:
            self.assertEqual([row["tid"] for row in self.report(recording, "--by", "thread", "--cgroup", word)["threads"]], [tid])
        self.refuses("--cgroup nope: standard input has no such cgroup", "report", "-", "--cgroup", "nope", input=recording, status=2)

    def test_the_text_is_a_tree_with_the_busiest_first(self):
        paths = ["/", "/a", "/a/x", "/b"]
        recording = run({"cgroups": "".join(map(cgroup, paths))}, {"cgroups": "".join(map(cgroup, paths, [9, 2, 2, 7]))})
        self.assertRegex(self.out("report", "-", "--by", "cgroup", input=recording), r"\n/ .*\n├─ b .*\n└─ a .*\n   └─ x ")


class Interrupts(Case):
    RECORDING = run({"interrupts": ""}, {"interrupts": "24\tPCI-MSI eth0\t0:5 2:70\nNET_RX\tsoftirq\t0:9\n"}, {"interrupts": "24\tPCI-MSI eth0\t2:100\n"})

    def rows(self, content, *options):
        return [(row["name"], row["description"], row["count"], row["cpus"], row["complete"])
                for row in self.report(content, "--by", "interrupt", *options)["interrupts"]]

    def test_they_are_counted_for_the_cpus_chosen(self):
        self.assertEqual(self.rows(self.RECORDING), [("24", "PCI-MSI eth0", 105, "0,2", True), ("NET_RX", "softirq", 9, "0", True)])
        self.assertEqual(self.rows(self.RECORDING, "-C", "0-1"), [("NET_RX", "softirq", 9, "0", True), ("24", "PCI-MSI eth0", 5, "0", True)])

    def test_without_a_last_reading_they_are_bounds(self):
        self.assertEqual(self.rows(run({"interrupts": ""}, {"interrupts": "LOC\ttimer\t1:7\n"}, {})), [("LOC", "timer", 7, "1", False)])

    def test_their_counters_and_the_cgroups_stay_out_of_other_rows(self):
        self.assertNotIn("usage_ns", self.out("report", "-", "--json", input=self.RECORDING) + self.out("report", "-", "--all", input=self.RECORDING))
        self.assertRegex(self.out("report", "-", "--by", "cpu", "--fields", "interrupts,usage_ns", input=self.RECORDING), r"cpu0 +- +-\n")


class Cores(Case):
    RECORDING = run({"topology": "capacity 446 0-1\ncapacity 1024 2-3\nnohz_full 3\n"}, {})

    def test_capacity_and_nohz_full_are_shown(self):
        self.assertEqual([(cpu["capacity"], cpu["core_kind"], cpu["nohz_full"]) for cpu in self.report(self.RECORDING)["cpus"]],
                         [(446, "little", False)] * 2 + [(1024, "big", False), (1024, "big", True)])
        for command in ["report", "topology"]:
            self.assertRegex(self.out(command, "-", input=self.RECORDING),
                             r"(?s)SMT 0-1 little.*SMT 2-3 big.*CORES little 0-1 \(capacity 446\), big 2-3 \(capacity 1024\), nohz_full 3\n")

    def test_what_was_not_recorded_is_null(self):
        cpu = self.report(run({}, {}))["cpus"][0]
        self.assertEqual((cpu["capacity"], cpu["core_kind"], cpu["nohz_full"]), (None, None, None))
