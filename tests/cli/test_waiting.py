"""The split of waiting among its causes, against a simulated scheduler and in recordings whose story is known."""
import random

from simulation import FIFO, Job, Simulation
from support import (
    CAUSE_KEYS,
    CAUSES,
    FIXTURES,
    MS,
    SECOND,
    Case,
    Machine,
    Recording,
    by,
    cgroup,
    codes,
    cpu_waits,
    partly_named,
    proc_stat,
    task,
    traced,
    traced_task,
)
from test_remedies import job, recording, victim

DEADLINE = 6
SEEDS = range(12)
WORKLOAD = {"flags": "w", "cgroup": "/api"}


def random_jobs(seed):
    """On CPUs 0-2. Job 7 is the workload, and /q has a quota."""
    rng = random.Random(seed)
    kinds = [
        {},
        {},
        {"priority": 10},
        {"policy": FIFO, "priority": 50},
        {"flags": "k"},
        {"cgroup": "/q"},
        {"pid": 7, **WORKLOAD},
    ]
    jobs = []
    for tid in range(7, 7 + rng.randint(3, 8)):
        every, start = rng.choice([10, 50, 200]), rng.choice([0, 0, 700, 1500])
        kind = WORKLOAD if tid == 7 else rng.choice(kinds)
        jobs.append(
            Job(
                tid,
                rng.choice([0, 0, 1, 2]),
                rng.randint(1, every // 2 if "policy" in kind else every),
                every,
                [(start, start + rng.choice([600, 1200, 9999]))],
                **kind,
            )
        )
    return jobs


def simulate(jobs, **options):
    return Simulation(
        jobs, **{"pid": 7, "quotas": {"/q": 30} if any(job.first["cgroup"] == "/q" for job in jobs) else {}, **options}
    )


def split(row):
    return [row["counters"][key] for key in CAUSE_KEYS]


class Properties(Case):
    @classmethod
    def setUpClass(cls):
        cls.runs = {
            (seed, is_traced): simulate(random_jobs(seed), traced=is_traced)
            for seed in SEEDS
            for is_traced in (False, True)
        }

    def each(self, check):
        for (seed, is_traced), run in self.runs.items():
            with self.subTest(seed=seed, traced=is_traced):
                check(run)

    def rows(self, run, kind, key, *args):
        return self.report(run.bytes, "--by", kind, "--all", *args)[key]

    def test_the_causes_the_intervals_and_the_cpus_add_up(self):
        def check(run):
            report = self.report(run.bytes, "--by", "time")
            for row in [
                report["total"],
                *report["cpus"],
                *report["intervals"],
                *self.rows(run, "thread", "threads"),
                *self.rows(run, "cgroup", "cgroups"),
            ]:
                self.assertEqual(sum(split(row)), row["counters"]["wait_ns"])
            for rows in (report["cpus"], report["intervals"]):
                self.assertEqual([sum(column) for column in zip(*map(split, rows))], split(report["total"]))
            self.assertEqual(sum(report["waiting"]["causes"].values()), report["waiting"]["ns"])

        self.each(check)

    def test_a_trace_gives_the_truth_and_sampling_never_exceeds_it(self):
        def check(run):
            report = self.report(run.bytes, "--by", "thread", "--all")
            if run.traced:
                self.assertEqual(split(report["total"]), [run.total(cause=cause) for cause in CAUSES])
                for row in report["threads"]:
                    self.assertEqual(split(row), [run.total(victim=row["tid"], cause=cause) for cause in CAUSES])
            else:
                # Only the waits that are open at the end can be missing.
                missing = run.total() - report["total"]["counters"]["wait_ns"]
                self.assertTrue(0 <= missing <= MS * sum(thread.open for thread in run.threads), missing)
                self.assertNotIn(
                    "measured", [report["waiting"]["basis"], *(finding["basis"] for finding in report["findings"])]
                )

        self.each(check)

    def test_no_thread_outlasts_a_window_and_every_holder_ran_in_it(self):
        def check(run):
            for number in range(6):
                window = ("--from", number / 2, "--to", (number + 1) / 2)
                for row in self.rows(run, "thread", "threads", *window):
                    self.assertLessEqual(max(row["counters"]["wait_ns"], row["counters"]["rq_cpu_time"]), SECOND // 2)
                for row in self.rows(run, "cause", "causes", *window):
                    if row["pid"]:
                        self.assertTrue(
                            any(
                                run.ran[thread.job.tid, number] for thread in run.threads if thread["pid"] == row["pid"]
                            ),
                            row,
                        )

        self.each(check)

    def test_time_stays_with_the_cgroup_that_the_thread_had_then(self):
        for is_traced in (False, True):
            run = simulate(
                [Job(7, cgroup="/a", moves={1000: {"cgroup": "/b"}}), Job(8, cgroup="/c")], traced=is_traced, pid=None
            )
            rows = by("path", self.rows(run, "cgroup", "cgroups"))
            for path, seconds in [("/a", 0.5), ("/b", 1)]:
                self.assertAlmostEqual(run.total(cgroup=path), seconds * SECOND, delta=MS)
                self.assertAlmostEqual(rows[path]["counters"]["wait_ns"], run.total(cgroup=path), delta=MS)
            self.assertAlmostEqual(self.report(run.bytes, "--cgroup", "/a")["waiting"]["ns"], SECOND / 2, delta=MS)

    def test_without_a_trace_a_move_makes_a_bound_in_one_cgroup_and_an_estimate_in_the_other(self):
        """It waits for half of the time, and so for 750 ms in each. A wait of 1 ms is open at the second sample."""
        jobs = [Job(7, cgroup="/top/a", moves={1500: {"cgroup": "/top/b"}}), Job(8, cgroup="/c"),
                Job(9, cpu=1, cgroup="/top")]
        path = self.write("moved.data", simulate(jobs, interval=1000, traced=False, pid=None).bytes)

        def assert_shows(flags, *rows):
            text = self.out("report", path, "--fields", "wait_ns", *flags.split())
            for label, value in rows:
                self.assertRegex(text, rf"(?m)^\W*{label} .* {value}( |$)")
        assert_shows("--by cgroup", ("top", "1.50 s"), ("a", ">=499.0 ms"), ("b", "~1.00 s"), ("c", "1.50 s"))
        assert_shows("--by cgroup --from 2.1", ("b", "500.0 ms"))
        assert_shows("--by time --cgroup /top/b", ("1.00 s", "~500.0 ms"), ("2.00 s", ">=500.0 ms"))
        assert_shows("--by thread --cgroup /top/b --tasks all", ("job7", "1.50 s"))
        for chosen, value in [("/top", "1.50 s"), ("/top/a", ">=499.0 ms"), ("/top/b", "~1.00 s")]:
            assert_shows(f"--by thread --cgroup {chosen}", ("job7", value))
            report = self.json("report", path, "--cgroup", chosen)
            self.assertEqual((report["waiting"]["complete"], "cgroup-changed" in codes(report["notes"])),
                             (chosen == "/top", chosen == "/top/b"))
        for is_traced in (False, True):
            report = self.report(simulate(jobs, interval=1000, traced=is_traced, pid=None).bytes, "--by", "cgroup")
            self.assertEqual("cgroup-changed" in codes(report["notes"]), not is_traced)

    def test_a_holder_has_the_name_and_policy_that_it_had_then(self):
        for is_traced in (False, True):
            run = simulate(
                [
                    Job(7, **WORKLOAD),
                    Job(8, name="sh", spans=[(0, 2998)], moves={2500: {"name": "hog", "policy": FIFO, "priority": 9}}),
                ],
                traced=is_traced,
            )
            rows = [
                (row["cause"], row["holder"], round(row["counters"]["wait_ns"] / SECOND, 2))
                for row in self.rows(run, "cause", "causes")
                if row["holder"]
            ]
            self.assertEqual(rows, [("neighbour", "sh", 1.25), ("real-time", "hog", 0.5)])

    def test_a_small_unrelated_task_changes_no_finding(self):
        def findings(run):
            return [
                (f["code"], f["stake_ns"], f["victims"], f["culprits"], f["basis"])
                for f in self.report(run.bytes)["findings"]
            ]

        for (seed, is_traced), run in self.runs.items():
            more = simulate([*random_jobs(seed), Job(99, cpu=3, every=100, cgroup="/small")], traced=is_traced)
            self.assertEqual(findings(more), findings(run), seed)

    def test_much_waiting_always_gives_a_finding(self):
        heavy = [
            run for run in self.runs.values() if max(run.total(interval=number) for number in range(6)) >= SECOND / 2
        ]
        self.assertGreaterEqual(len(heavy), 6)
        for run in heavy:
            self.assertTrue(self.report(run.bytes)["findings"])
        rng = random.Random(1)
        for _ in range(60):
            machine, busy = Machine(), [rng.choice([0, 10, 45, 55, 89, 100]) for _ in range(4)]
            run = Recording().sample(machine, 0, proc_stat(busy, 0))
            machine.tick(2500).add(
                rng.randrange(4), run_delay=rng.randint(6, 400) * SECOND, pcount=rng.choice([1, 100, 10**5])
            )
            self.assertTrue(self.report(run.sample(machine, 10, proc_stat(busy, 10)).end().bytes())["findings"], busy)


class Holders(Case):
    def behind(self, *jobs, **options):
        report = self.report(simulate(jobs, **options).bytes)
        return [party["name"] for party in report["waiting"]["behind"]], report["findings"]

    def test_a_sched_idle_hog_is_not_blamed_for_a_real_time_task(self):
        for is_traced in (False, True):
            names, findings = self.behind(
                Job(7, busy=2, every=10, **WORKLOAD),
                Job(8, priority=19),
                Job(9, busy=40, every=200, policy=FIFO, priority=5),
                traced=is_traced,
            )
            self.assertEqual(
                (names[0], findings[0]["code"], findings[0]["culprits"][0]["name"]), ("job9", "starved", "job9")
            )

    def test_a_trace_clears_a_neighbour_that_shares_the_cpu_but_not_the_time(self):
        own = [Job(tid, busy=40, every=100, pid=7, **WORKLOAD) for tid in (7, 8)]
        names, findings = self.behind(*own, Job(9, busy=50, every=100, spans=[(45, 9999)]), traced=True)
        self.assertEqual(names, [])
        self.assertNotIn("noisy-neighbour", codes(findings))

    def test_sampling_gives_each_holder_of_a_thread_that_never_sleeps_what_it_ran(self):
        crowd = [Job(tid, pid=10) for tid in range(10, 16)]
        heavy, urgent = Job(8, busy=30, every=60, priority=-10), Job(9, busy=3, every=20, policy=FIFO)
        run = simulate([Job(7, **WORKLOAD), heavy, urgent, *crowd])
        behind = by("pid", self.report(run.bytes)["waiting"]["behind"])
        for holder in (8, 9):
            self.assertAlmostEqual(behind[holder]["ns"], run.total(victim=7, holder=holder), delta=50 * MS)

    def test_a_holder_is_blamed_once_for_what_it_ran(self):
        """Of each second, a deadline thread runs for its 100 ms, and another for 300 ms."""
        machine, run = Machine(), Recording(tasks="all", pid=7)
        for n in range(5):
            tasks = task(7, 100 * n, 900 * n, 10 * n + 1, state="R", policy=DEADLINE, flags="w", at=n)
            tasks += task(8, 300 * n, 0, 10 * n, policy=DEADLINE)
            run.sample(machine, n, {**proc_stat([40, 0, 0, 0], n), "tasks": tasks})
            machine.tick().add(0, run_delay=900 * MS)
        causes = self.report(run.end().bytes())["waiting"]["causes"]
        self.assertEqual((causes["real-time"], causes["budget"]), (1200 * MS, 2400 * MS))

    def test_one_process_among_many_keeps_its_pid(self):
        lone = range(10, 30)
        jobs = [Job(7, **WORKLOAD), *map(Job, lone), *(Job(tid, name="cc", priority=5) for tid in range(30, 36))]
        rows = self.report(simulate(jobs).bytes, "--by", "cause", "--all")["causes"]
        self.assertCountEqual(
            [(row["holder"], row["pid"]) for row in rows if row["holder"]],
            [("cc", None), *((f"job{tid}", tid) for tid in lone)],
        )

    def test_holders_are_bounds_where_a_trace_lacks_the_names_of_much_waiting(self):
        for cause in ("neighbour", "unknown"):
            for ms, is_whole in [(10, True), (11, False)]:
                data = partly_named(cause, ms)
                report = self.report(data, "--by", "cause")
                rows = [(row["holder"], row["complete"]) for row in report["causes"]]
                self.assertEqual(rows[:2], [(None, True), ("hog", is_whole)])
                self.assertEqual("holders-unnamed" not in codes(report["notes"]), is_whole)
                self.assertEqual(self.report(data)["waiting"]["behind_complete"], is_whole)

    def test_a_finding_does_not_give_one_victim_the_waiting_of_another(self):
        """Job 7 waits for half of the 3 s. Job 9 waits behind job 10 for 4% of them, and is too small to be named."""
        _, [finding] = self.behind(
            Job(7, **WORKLOAD), Job(8, busy=50, every=100, policy=FIFO),
            Job(9, cpu=1, busy=10, every=100, pid=7, name="other", **WORKLOAD),
            Job(10, cpu=1, busy=4, every=100, policy=FIFO), traced=True)
        self.assertIn("job7/7 waited 1.50 s, and others another 120.0 ms, on CPUs 0-1", finding["message"])

    def test_a_small_holders_weight_is_not_given_to_the_first(self):
        """Job 8 has 1.25 ** 10 times the weight of job 7, and job 9 about 87 times."""
        jobs = Job(7), Job(8, priority=-10), Job(9, busy=1, every=500, priority=-20)
        _, findings = self.behind(*jobs, pid=None, traced=True)
        self.assertRegex(by("code", findings)["starved"]["message"], r"job7 \(nice 0\) competes with job8 \(nice -10\)")

    def test_a_cgroups_threads_share_one_weight_only_if_it_has_the_cpu_controller(self):
        crowd = [job(20 + i, 220, 780, pid=20, threads=3, cgroup="/b") for i in range(3)]
        jobs = victim(40, 160, cgroup="/a"), job(8, 220, 780, cgroup="/c"), *crowd
        for weight, expected_ms in [(100, {"/b": 160, "/c": 160}), ("-", {"/b": 240, "/c": 80})]:
            groups = {path: {"weight": weight} for path in ["/a", "/b", "/c"]}
            behind = self.report(recording(*jobs, groups=groups))["waiting"]["behind"]
            self.assertEqual({party["cgroup"]: round(party["ns"] / MS) for party in behind}, expected_ms)

    def test_every_burst_is_an_episode(self):
        spans = [(0, 500), (1000, 2000), (2500, 3000)]
        _, [finding] = self.behind(Job(7, **WORKLOAD), Job(8, spans=spans, policy=FIFO, priority=1), traced=True)
        self.assertEqual(
            [
                (e["start"]["seconds"] * 1000, e["end"]["seconds"] * 1000, e["stake_ns"] / MS)
                for e in finding["episodes"]
            ],
            [(start, end, end - start) for start, end in spans],
        )
        self.assertIn("in 3 bursts", finding["message"])


class Quotas(Case):
    def test_time_under_a_quota_is_in_the_tail(self):
        run = simulate([Job(7, flags="w", cgroup="/q")], traced=True)
        report = self.report(run.bytes, "--by", "thread")
        self.assertEqual(
            [row["metrics"]["wait_max_ns"] for row in (report["total"], report["threads"][0])], [70 * MS] * 2
        )

    def test_the_tail_of_a_trace_without_it_is_a_bound(self):
        for throttled, mark in [(0, ""), (500, ">=")]:
            data = traced({"trace": cpu_waits(0, 3, throttled=throttled), "tasks": traced_task(7, 3)})
            self.assertEqual(
                self.out("report", "-", "--by", "cpu", "-C", 0, "--fields", "wait_max_ns", input=data)
                .split("\n")[3]
                .split()[1],
                f"{mark}3.00",
            )

    def test_a_real_time_task_is_not_held_by_its_cgroups_quota(self):
        run = simulate(
            [
                Job(7, busy=5, every=50, policy=FIFO, priority=1, flags="w", cgroup="/q"),
                Job(8, cgroup="/q"),
                Job(9, busy=30, every=100, policy=FIFO, priority=9),
            ]
        )
        causes = self.report(run.bytes)["waiting"]["causes"]
        self.assertEqual((causes["quota"], causes["real-time"]), (0, run.total(victim=7)))

    def sampled(self, *lines):
        """A thread of /a waits half of each second."""
        machine, run = Machine(), Recording(tasks="all")
        for second, line in enumerate(lines):
            run.sample(
                machine,
                second,
                {
                    **proc_stat([50, 0, 0, 0], second),
                    "cgroups": line,
                    "tasks": task(7, 500 * second, 500 * second, 10 * second, cgroup="/a"),
                },
            )
            machine.tick().add(0, run_delay=SECOND // 2)
        return self.report(run.end().bytes(), "--by", "cgroup")

    def test_a_quota_that_changed_is_shown_as_both(self):
        report = self.sampled(
            *(
                cgroup("/a", 500 * n, 10 * n, 10 * n, 500 * n, quota=f"{50000 if n < 3 else 25000} 100000")
                for n in range(4)
            )
        )
        self.assertRegex(
            report["findings"][0]["message"],
            r"0\.5 CPUs .* for 1\.00 s, and that of 0\.25 CPUs .* for 500\.0 ms\. It changed in the run",
        )
        self.assertTrue(by("path", report["cgroups"])["/a"]["quota_changed"])

    def test_a_neighbour_is_not_blamed_where_a_throttled_cgroup_was_not_read_in_time(self):
        """In each second its quota holds 7 for 800 ms, in which 8 runs. The last sample has no time for /a."""
        machine, run = Machine(), Recording(tasks="all", pid=7, writer="schedstats 0.3.0")
        for n in range(3):
            cgroups = cgroup("/") if n == 2 else cgroup("/a", 200 * n, 10 * n, 10 * n, 800 * n, quota="20000 100000")
            tasks = task(7, 200 * n, 800 * n, 10 * n, cgroup="/a", flags="w") + task(8, 800 * n, 0, 10 * n)
            data = {**proc_stat([100, 0, 0, 0], n), "cgroups": cgroups, "tasks": tasks}
            run.sample(machine, n, data, cgroups_behind=n == 2)
            machine.tick().add(0, run_delay=800 * MS)
        causes = self.report(run.end().bytes())["waiting"]["causes"]
        self.assertEqual((causes["quota"], causes["unknown"], causes["neighbour"]), (800 * MS, 800 * MS, 0))

    def test_cpu_stat_local_shows_a_quota_that_is_out_of_view(self):
        report = self.sampled(*(cgroup("/a", 500 * n).replace("\t", f" 0 {500 * n * MS}\t") for n in range(3)))
        self.assertEqual((codes(report["findings"]), report["waiting"]["causes"]["quota"]), (["throttled"], SECOND))
        self.assertIn("above this cgroup", report["findings"][0]["message"])

    def test_a_cgroup_too_brief_to_be_sampled_is_held_only_by_a_parent_that_throttled(self):
        def culprits(throttled):
            def groups(n):
                return cgroup("/build", 500 * n, 10 * n, 10 * n, throttled * n, quota="50000 100000")

            waits = f"waits 0 {500 * MS} 0 0 0\tquota 0 0 {500 * MS}\n"
            data = {
                "cgroups": groups(1),
                "tasks": task(7, 500, 500, 10, start=20_000, cgroup="/build/job") + waits,
                "trace": f"cpu 0 0 {500 * MS} 0\n",
            }
            machine, flags = Machine(), {"traced": True, "causes": True}
            run = Recording(tasks="all").sample(machine, 0, {"cgroups": groups(0)}, **flags)
            [finding] = self.report(run.sample(machine.tick(), 1, data, **flags).end().bytes())["findings"]
            return [party["path"] for party in finding["culprits"]]

        self.assertEqual((culprits(500), culprits(0)), (["/build"], []))

    def nested(self, inner, outer, is_traced):
        """A thread of /v/a is held for 900 ms, and one of /v/b for 600 ms. Gives each quota's part of the first."""
        def groups(n):
            return (cgroup("/v", 500 * n, 10 * n, 10 * n, (outer + 600) * n, quota="30000 100000")
                    + cgroup("/v/a", 100 * n, 10 * n, 10 * n, inner * n, quota="10000 100000")
                    + cgroup("/v/b", 400 * n))

        data = {"cgroups": groups(1), "tasks": "", **proc_stat([10, 40, 0, 0], 1)}
        machine, flags = Machine(), {"traced": True, "causes": True} if is_traced else {}
        run = Recording(tasks="all", pid=7)
        run.sample(machine, 0, {"cgroups": groups(0), **proc_stat([0] * 4, 0)}, **flags)
        for cpu, (path, ms) in enumerate([("/v/a", 900), ("/v/b", 600)]):
            machine.add(cpu, run_delay=ms * MS)
            data["tasks"] += task(7 + cpu, 1000 - ms, ms, 10, start=20_000, cpu=cpu, cgroup=path, flags="w-"[cpu])
            if is_traced:
                data["tasks"] += f"waits 0 {ms * MS} 0 0 0\tquota {cpu} 0 {ms * MS}\n"
                data["trace"] = data.get("trace", "") + f"cpu {cpu} 0 {ms * MS} 0\n"
        rows = self.report(run.sample(machine.tick(), 1, data, **flags).end().bytes(), "--by", "cause")["causes"]
        return {row["cgroup"]: round(row["counters"]["wait_ns"] / MS) for row in rows if row["holder"]}

    def test_of_two_quotas_the_inner_has_what_it_throttled_and_the_outer_the_rest(self):
        for is_traced in (False, True):
            self.assertEqual(self.nested(900, 600, is_traced), {"/v/a": 900})
            self.assertEqual(self.nested(700, 400, is_traced), {"/v/a": 700, "/v": 200})
            self.assertEqual(self.nested(0, 900, is_traced), {"/v": 900})

    def test_a_quota_that_is_lifted_keeps_its_last_interval(self):
        quotas = ["50000 100000"] * 2 + ["- -"]
        report = self.sampled(*(cgroup("/a", 500 * n, 10 * n, 10 * n, 500 * n, quota=quotas[n]) for n in range(3)))
        self.assertIn("0.5 CPUs (50.00 ms in 100.0 ms). It has no quota now.", report["findings"][0]["message"])

    def test_a_cgroup_with_cpu_idle_has_the_least_weight(self):
        def share_of_b(flags):
            machine = Machine()
            groups = cgroup("/a") + cgroup("/b", flags=flags) + cgroup("/c")
            run = Recording(tasks="all", pid=7).sample(machine, 0, {**proc_stat([0] * 4, 0), "cgroups": groups})
            tasks = "".join(
                task(tid, 300, 100, 99, cgroup=path, start=20_000, flags="w" if tid == 7 else "-")
                for tid, path in [(7, "/a"), (8, "/b"), (9, "/c")]
            )
            run.sample(machine.tick().add(0, run_delay=300 * MS), 1, {**proc_stat([90, 0, 0, 0], 1), "tasks": tasks})
            return by("pid", self.report(run.end().bytes())["waiting"]["behind"])[8]["ns"] / (100 * MS)

        self.assertAlmostEqual(share_of_b("-"), 0.5, 3)
        self.assertAlmostEqual(share_of_b("i"), 3 / 1027, 3)


class Stories(Case):
    def findings(self, name):
        return self.json("report", FIXTURES / f"cases/{name}.data")["findings"]

    def test_cpus_that_are_nearly_all_busy_are_saturated(self):
        [finding] = self.findings("nearly-saturated")
        self.assertEqual(finding["code"], "saturated")
        self.assertAlmostEqual(finding["stake_ns"] / SECOND, 350, delta=1)

    def test_a_quota_explains_no_more_than_it_throttled(self):
        first, *others = self.findings("saturated-and-small-quota")
        self.assertEqual(first["code"], "saturated")
        self.assertLessEqual(sum(finding["stake_ns"] for finding in others), 600 * MS)

    def test_a_neighbour_that_ran_afterwards_is_not_blamed(self):
        report = self.json("report", FIXTURES / "cases/never-met.data")
        self.assertEqual((report["waiting"]["behind"], max(CAUSES, key=report["waiting"]["causes"].get)), ([], "own"))
        self.assertNotIn("noisy-neighbour", codes(report["findings"]))

    def test_both_bursts_and_both_partitions_are_found(self):
        self.assertEqual([len(finding["episodes"]) for finding in self.findings("two-bursts")], [2])
        self.assertEqual(len({finding["cpus"] for finding in self.findings("two-partitions")}), 2)
        self.assertEqual(len(self.json("report", FIXTURES / "cases/three-bursts.data")["findings"][0]["episodes"]), 3)

    def test_a_wait_that_another_cpu_booked_counts_once(self):
        """Every wait ended within the run, so the kernel's sum is the truth."""
        counters = self.json("report", FIXTURES / "cases/booked-elsewhere.data")["total"]["counters"]
        self.assertAlmostEqual(counters["wait_ns"], counters["run_delay"], delta=10 * MS)

    def test_a_quota_is_not_blamed_on_a_cpu_that_its_tasks_never_used(self):
        for name, cpu in [("quota-beside-stall", "2"), ("recorder-behind", "1")]:
            self.assertEqual(by("code", self.findings(name))["throttled"]["cpus"], cpu)

    def test_samples_that_were_behind_blame_no_cgroup_for_what_they_missed(self):
        """Only the FIFO task, which no sample read, ran on that process's CPU for long."""
        waiting = self.json("report", FIXTURES / "cases/recorder-behind.data", "-p", 134)["waiting"]
        self.assertGreater(waiting["causes"]["unknown"], 0.95 * waiting["ns"])

    def test_text_without_schedstats_shows_neither_saturation_nor_idleness(self):
        machine = Machine()
        before = self.write("before", machine.text())
        machine.jiffies += 500
        after = self.write("after", machine.add(2, rq_cpu_time=2 * SECOND, run_delay=2 * SECOND, pcount=700).text())
        for options in [[], ["--hz", 250]]:
            [finding] = self.json("report", before, after, *options)["findings"]
            self.assertEqual((finding["code"], finding["cpus"]), ("unexplained-waiting", "2"))
            self.assertNotIn("idle", finding["message"])

    def test_lost_ticks_do_not_shorten_the_run_time_of_a_pinned_thread(self):
        """/proc/stat has 600 ms of each second, in which the threads ran for 800 and 200 ms."""
        machine, run = Machine(), Recording(tasks="all")
        for n in range(3):
            tasks = "".join(
                task(tid, ran * n, (1000 - ran) * n, 100 * n + 1, state="R", allowed="0", name="job", at=n)
                for tid, ran in [(7, 800), (8, 200)])
            run.sample(machine, n, {**proc_stat([60, 0, 0, 0], n), "tasks": tasks})
            machine.tick().add(0, run_delay=SECOND, rq_cpu_time=SECOND)
        page = self.out("report", "-", "--html", input=run.end().bytes())
        self.assertRegex(page, r"Ran.{0,200}job/7.{0,80}~800.0 ms.{0,200}job/8.{0,80}~200.0 ms")

    def test_the_rate_of_a_threads_lower_bound_is_one(self):
        run = Simulation([Job(10), Job(20, policy=FIFO, priority=9, spans=[(400, 3000)])]).bytes
        self.assertRegex(self.out("report", "-", "--by", "thread", "--per", "second", input=run),
                         r"job10 .* >=8\d\d.\d ms")

    def test_a_wait_from_before_the_run_counts_from_its_start(self):
        report = self.json("report", "--by", "thread", "--tasks", "all", FIXTURES / "cases/starved-before-the-run.data")
        finding = report["findings"][0]
        self.assertEqual((finding["code"], finding["culprits"][0]["name"]), ("starved", "holder"))
        self.assertAlmostEqual(
            by("tid", report["threads"])[finding["victims"][0]["tid"]]["counters"]["wait_ns"] / SECOND, 1.8, delta=0.01
        )

    def test_an_intruder_ran_for_no_longer_than_the_window(self):
        finding = by("code", self.findings("intruder-overcounted"))["disturbed-isolated"]
        self.assertLess(sum(party["ns"] for party in finding["culprits"] if party["kind"] == "process"), 0.91 * SECOND)

    def test_a_cgroup_that_is_removed_keeps_its_last_throttling(self):
        [finding] = self.findings("cgroup-removed")
        self.assertEqual([party["path"] for party in finding["culprits"]], ["/job"])
        self.assertGreater(finding["stake_ns"], 1.8 * SECOND)

    def test_a_thread_that_moved_between_samples_leaves_its_throttling_behind(self):
        report = self.json("report", "--by", "cgroup", FIXTURES / "cases/left-its-quota.data")
        old, new = (by("path", report["cgroups"])[path]["counters"] for path in ["/lim", "/free"])
        self.assertEqual([(finding["code"], finding["cpus"]) for finding in report["findings"]], [("throttled", "1")])
        self.assertAlmostEqual(old["quota_wait_ns"] / old["throttled_ns"], 1, delta=0.05)
        self.assertLess(new["wait_ns"], MS)
        for path, counters in [("/lim", old), ("/free", new)]:
            waiting = self.json("report", "--cgroup", path, FIXTURES / "cases/left-its-quota.data")["waiting"]
            self.assertEqual((waiting["ns"], waiting["causes"]["quota"]),
                             (counters["wait_ns"], counters["quota_wait_ns"]))

    def test_a_throttle_that_is_open_when_a_thread_is_first_seen_in_its_new_cgroup_is_of_that(self):
        """It ran for 400 ms, came into /q, and has been throttled since. The kernel counts the time only at its end."""
        samples = [(task(7, 0, 0, 1, state="R", on_cpu=True, cgroup="/a"), cgroup("/q", quota="10000 1000000")),
                   (task(7, 400, 0, 1, state="R", at=1, cgroup="/q"), cgroup("/q", 10, 1, 1, quota="10000 1000000"))]
        machine, run = Machine(), Recording(tasks="all")
        for second, (thread, limited) in enumerate(samples):
            run.sample(machine.tick(), second, {"tasks": thread, "cgroups": cgroup("/") + cgroup("/a") + limited})
        waiting = self.report(run.end().bytes(), "--cgroup", "/q")["waiting"]
        self.assertEqual((waiting["ns"], waiting["causes"]["quota"]), (600 * MS, 600 * MS))

    def test_a_throttle_that_outlasts_an_interval_goes_to_the_cgroup_that_counts_it_later(self):
        for name in ["long-throttles", "long-throttles-traced", "long-throttles-set-and-lifted"]:
            report = self.json("report", "--by", "cgroup", FIXTURES / f"cases/{name}.data")
            groups = by("path", report["cgroups"])
            [finding] = [finding for finding in report["findings"] if finding["code"] == "throttled"]
            self.assertEqual(([party["path"] for party in finding["culprits"]], "starved" in codes(report["findings"])),
                             (["/q"], False))
            self.assertAlmostEqual(finding["stake_ns"] / groups["/q"]["counters"]["throttled_ns"], 1, delta=0.06)

    def test_a_move_splits_a_holder_and_not_a_victim(self):
        neighbour, queue = self.findings("holder-moved")
        self.assertRegex(neighbour["message"], r"/a: hog/237 for \d+%, hog/237 in /b for")
        self.assertEqual([party["tid"] for party in queue["victims"]], [246])

    def test_a_process_that_is_named_twice_has_its_cgroups(self):
        jobs = [Job(7, priority=19), Job(8, cgroup="/a", moves={1500: {"cgroup": "/b"}})]
        [finding] = self.report(simulate(jobs, traced=True, pid=None).bytes)["findings"]
        self.assertRegex(finding["message"], r"Running most: job8/8 in /[ab], job8/8 in /[ab]\.")

    def test_a_quota_whose_periods_were_never_read_has_no_count(self):
        thread = task(7, 100, 900, 1, start=20_000, cgroup="/q") + f"waits 0 {900 * MS} 0 0 0\tquota 0 0 {900 * MS}\n"
        cgroups = cgroup("/") + cgroup("/q", quota="10000 1000000")
        run = Recording(tasks="all").sample(Machine(), 0, {"cgroups": cgroups}, traced=True, causes=True)
        run.sample(Machine().tick(), 1, {"tasks": thread, "trace": f"cpu 0 0 {900 * MS} 0\n", "cgroups": "gone\t/q\n"},
                   traced=True, causes=True)
        [finding] = self.report(run.end().bytes())["findings"]
        self.assertRegex(finding["message"], "^/q was throttled. Its tasks waited 900.0 ms")

    def test_a_wait_that_ends_during_a_sample_counts_once(self):
        report = self.json("report", "--by", "thread", FIXTURES / "cases/ended-during-a-sample.data")
        threads_ns = sum(thread["counters"]["wait_ns"] for thread in report["threads"])
        self.assertAlmostEqual(report["total"]["counters"]["wait_ns"] / threads_ns, 1, delta=0.01)
        self.assertEqual(codes(report["findings"]), ["starved"])

    def test_zooming_in_on_a_wait_that_was_booked_late_keeps_it(self):
        queue, stall, *_ = self.findings("stalls-between-samples")
        self.assertIn("does not show what ran instead", queue["message"])
        flags = stall["message"].split("To zoom in: ")[1].split()
        zoomed = self.json("report", *flags, FIXTURES / "cases/stalls-between-samples.data")["findings"][0]
        self.assertEqual((zoomed["code"], zoomed["victims"]), ("starved", stall["victims"]))

    def test_the_fair_server_is_named_with_its_runtime(self):
        finding = by("code", self.findings("fair-server"))["budget-exhausted"]
        self.assertIn("sched/fair_server/runtime is 50000000 of 1000000000", finding["message"])

    def test_a_trace_on_one_side_is_no_change_in_waiting(self):
        machine = Machine()
        plain = Recording().sample(machine, 0).sample(machine.tick().add(0, run_delay=MS), 1).end().bytes()
        sides = [self.write("a", plain), self.write("b", traced(cpu_waits(0, 500)))]
        self.assertNotIn("waiting", self.json("diff", *sides)["summary"])
