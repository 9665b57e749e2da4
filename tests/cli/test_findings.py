"""Each rule fires on a real recording that provokes it, and keeps quiet on a near miss."""
import re

from simulation import Job, Simulation
from support import CAPTURES, FIXTURES, SECOND, Case, Machine, Recording, by, cgroup, codes, cpus_of, pair, proc_stat, snapshots_in, task

FINDINGS = FIXTURES / "findings"
# The CPUs that tests/guest/provoke.sh put the trouble on.
PROVOKED = {
    "waiting-beside-idle": "0-1", "saturated": "0-7", "futile-newidle": "4", "failed-pulls": None,
    "cross-cache-pulls": "2,6", "cross-cache-wakeups": "0,4", "overloaded-isolated": "6", "yield-storm": "3",
}


class Findings(Case):
    def both_ways(self, name):
        """From the recording, and from its two ends alone, with no HZ and no /proc/stat."""
        texts = snapshots_in(FINDINGS / f"{name}.data")
        return [self.json("report", FINDINGS / f"{name}.data")["findings"], self.report(texts[0] + texts[-1])["findings"]]

    def test_each_rule_is_provoked(self):
        for code, cpus in PROVOKED.items():
            for bare, findings in enumerate(self.both_ways(code)):
                with self.subTest(code, bare=bare):
                    self.assertIn(code, codes(findings))
                    if cpus:
                        self.assertEqual(by("code", findings)[code]["cpus"], cpus)

    def test_without_cgroups_a_quota_is_not_guessed(self):
        for [finding] in self.both_ways("throttled"):
            self.assertEqual((finding["code"], finding["cpus"], finding["basis"]), ("unexplained-waiting", "2", "unknown"))
            self.assertIn("cpu.stat", finding["message"])

    def test_a_near_miss_is_quiet(self):
        for code in PROVOKED:
            for findings in self.both_ways(code + ".near"):
                self.assertNotIn(code, codes(findings))

    def test_an_idle_or_lightly_loaded_machine_gives_none(self):
        self.assertEqual(self.both_ways("idle") + self.both_ways("light"), [[]] * 4)

    def test_message_passing_is_heavy_waiting_and_no_fault_of_the_balancer(self):
        for folder in sorted(CAPTURES.iterdir()):
            inputs = [pair(folder.name)] + [[path] for path in folder.glob("perf.data")]
            found = {code for paths in inputs for hz in [(), ("--hz", "250")] for code in codes(self.json("report", *hz, *paths)["findings"])}
            self.assertEqual(found - {"saturated", "unexplained-waiting"}, {"waiting-beside-idle"} if folder.name == "v17-pinned" else set(), folder.name)

    def test_affinity_is_blamed_from_counters_and_from_threads(self):
        self.assertRegex(self.json("report", *pair("v17-pinned"))["findings"][0]["message"], "13.52 s.*affinity")
        report = self.json("report", "--by", "thread", FINDINGS / "waiting-beside-idle.data")
        self.assertLess({victim["tid"] for victim in report["findings"][0]["victims"]}, {thread["tid"] for thread in report["threads"][:6]})
        self.assertRegex(report["findings"][0]["message"], r"spin \(6 threads\).*by the affinity of spin \(0-1\)")

    def test_a_burst_is_found_with_its_time(self):
        recorded, bare = self.both_ways("burst")  # 1.5 s of pinned work, 8 s in
        self.assertEqual((codes(recorded), recorded[0]["burst"], bare), (["waiting-beside-idle"], True, []))
        self.assertEqual([round(recorded[0][end]["seconds"]) for end in ("start", "end")], [8, 10])

    def test_a_burst_within_one_interval(self):
        for others_busy, expected in [(2, ["waiting-beside-idle"]), (18, ["unexplained-waiting"])]:
            machine = Machine()

            def stat(*busy):
                return {"/proc/stat": "".join(f"cpu{i} {b} 0 0 {100 * any(busy) - b} 0 0 0 0\n" for i, b in enumerate(busy))}
            run = Recording().sample(machine, 0, stat(0, 0, 0, 0))
            machine.tick().add(0, run_delay=2 * 10**9, pcount=100, sched_count=100)
            run.sample(machine, 1, stat(40, *[others_busy] * 3))
            self.assertEqual(codes(self.report(run.end().bytes())["findings"]), expected)

    def test_tasks_that_fill_their_cpu_are_not_said_to_wake_together(self):
        """Two spinners are pinned to CPU 0. The others have no room, as tasks wait there too, though they are mostly idle."""
        jobs = [Job(7), Job(8), *(Job(10 * cpu + i, cpu, busy=2, every=20) for cpu in (1, 2, 3) for i in range(3))]
        [finding] = self.report(Simulation(jobs, traced=True).bytes)["findings"]
        self.assertEqual((finding["code"], finding["cpus"], finding["basis"]), ("unexplained-waiting", "0", "inferred"))
        self.assertIn("they are confined to these CPUs", finding["message"])

    def test_waiting_that_no_thread_has_may_be_the_sleep_of_one_that_was_not_read(self):
        for kernel, behind, expected in [("6.12.0", True, True), ("6.12.0", False, False), ("6.11.9", True, False)]:
            machine, run = Machine(), Recording(tasks="all", kernel=kernel)
            for second in range(2):
                run.sample(machine, second, {**proc_stat([3] * 4, second), "cgroups": cgroup("/")}, threads_behind=behind)
                machine.tick().add(0, run_delay=10**10)
            [finding] = self.report(run.end().bytes())["findings"]
            self.assertEqual((finding["basis"], "can book a sleep" in finding["message"]), ("unknown", expected))

    def test_the_first_releases_recordings_get_a_right_or_a_doubtful_answer(self):
        # They have no cgroups and no other tasks. In "starved", nothing shows that the thread was runnable.
        cases = {"fifo-stall": ("unexplained-waiting", "1", "unknown"), "quota-many-tasks": ("unexplained-waiting", "0-6", "unknown"),
                 "quota-beside-work": ("unexplained-waiting", "3", "unknown"), "isolated-disturbed": ("disturbed-isolated", "7", "inferred"),
                 "starved": None, "after-starved": None, "healthy-naps": None, "healthy-forks": None, "arm64-on-little": None}
        for name, expected in cases.items():
            findings = self.json("report", FIXTURES / f"cases/{name}.data")["findings"]
            self.assertEqual([(f["code"], f["cpus"], f["basis"]) for f in findings], [expected] if expected else [], name)
        self.assertEqual([row["tid"] for row in self.json("report", "--by", "thread", FIXTURES / "cases/starved.data")["threads"]], [1399])

    def test_two_roots_are_not_told_to_add_cpus(self):
        [finding] = self.json("report", FIXTURES / "pastes/split-roots.txt")["findings"]
        self.assertEqual((finding["code"], finding["cpus"], "CPUs 4-7 idled" in finding["message"]), ("split-domains", "0-3", True))

    def test_recorded_causes_name_their_victims_and_culprits(self):
        for name, expected in {
            "quota-many-tasks": ("throttled", ("thread", "service"), ("cgroup", "/api")),
            "fifo-hog": ("starved", ("thread", "service"), ("thread", "hog")),
            "neighbour-cgroup": ("noisy-neighbour", ("cgroup", "api.service"), ("cgroup", "backup.service")),
            "intruder": ("disturbed-isolated", ("process", "poller"), ("process", "intruder")),
            "half-partition": ("split-domains", ("thread", "service"), ("cgroup", "/part")),
            "softirqs": ("interrupt-load", ("process", "service"), ("interrupt", "NET_RX")),
        }.items():
            finding, *others = self.json("report", FIXTURES / f"causes/{name}.data")["findings"]
            # The pinned threads also wait for each other, and the hog holds up its CPU's ksoftirqd.
            also = {"neighbour-cgroup": [("waiting-beside-idle", "workload"), ("waiting-beside-idle", "others")],
                    "fifo-hog": [("starved", "others")]}
            self.assertEqual([(other["code"], other["concerns"]) for other in others], also.get(name, []), name)
            self.assertEqual((finding["code"], *((finding[key][0]["kind"], finding[key][0]["name"]) for key in ["victims", "culprits"])), expected)
            self.assertRegex(finding["basis"] + finding["message"], f"^{'measured' if name == 'softirqs' else 'inferred'}.*{expected[2][1]}")

    def test_a_real_sleep_that_linux_6_12_booked_is_no_waiting(self):
        report = self.json("report", FIXTURES / "causes/light-duty.data")
        self.assertEqual((report["findings"], codes(report["notes"])), ([], ["waits-late"]))
        # The kernel's CPU lines gain 3.31 s, and the main thread's line 3.296 s of that.
        self.assertAlmostEqual(report["total"]["counters"]["wait_ns"] / SECOND, 0.015, delta=0.01)

    def test_chrt_is_not_advised_for_a_kernel_thread_that_holds_a_cpu(self):
        for flags, advice in [("-", "chrt"), ("k", "perf top")]:
            machine = Machine()
            run = Recording(tasks="all").sample(machine, 0, proc_stat([0] * 4, 0))
            tasks = task(7, 5, 900, 9, start=20_000) + task(8, 900, 0, 1, policy=1, priority=99, flags=flags, start=20_000)
            run.sample(machine.tick().add(0, run_delay=9 * SECOND // 10), 1, {**proc_stat([100, 0, 0, 0], 1), "tasks": tasks})
            [finding] = self.report(run.end().bytes())["findings"]
            self.assertEqual((finding["code"], re.findall("chrt|perf top", finding["message"] + str(finding["commands"]))), ("starved", [advice]))

    def test_a_real_time_thread_is_not_blamed_for_waiting_at_another_time(self):
        def found(ran, waited):
            """Milliseconds in each of four seconds. No one second has enough for a finding."""
            machine, run = Machine(), Recording(tasks="all")
            for second in range(5):
                held, lost = sum(ran[:second]), sum(waited[:second])
                tasks = (task(7, 5 * second, lost, 50 * second) + task(8, held, 0, round(held / 150), policy=1, priority=50))
                machine.tick().add(0, run_delay=(lost - sum(waited[:max(second - 1, 0)])) * SECOND // 1000)
                run.sample(machine, second, {**proc_stat([16, 0, 0, 0], second), "tasks": tasks})
            return codes(self.report(run.end().bytes())["findings"])
        self.assertEqual(found([150, 0, 150, 0], [150, 0, 150, 0]), ["starved"])
        self.assertEqual(found([150, 0, 150, 0], [0, 150, 0, 150]), [])
        self.assertEqual(found([150, 0, 150, 0], [150, 0, 0, 150]), [])

    def with_a_quota(self, throttles, workload="-"):
        """CPU 0 has the signs of a quota, and CPU 2 a queue of pinned threads."""
        machine = Machine()
        run = Recording(tasks="all", pid=8).sample(machine, 0, {**proc_stat([0] * 4, 0), "cgroups": cgroup("/a")})
        machine.tick(2500).add(0, run_delay=8 * SECOND, pcount=100, sched_goidle=100, sched_count=200).add(2, run_delay=6 * SECOND)
        tasks = task(7, 2000, 8000, 100, cgroup="/a", allowed="0", start=20_000) + "".join(
            task(tid, 5000, 3000, 999, cpu=2, allowed="2", flags=workload, start=20_000) for tid in (8, 9))
        last = {**proc_stat([20, 0, 100, 0], 10), "tasks": tasks, "cgroups": cgroup("/a", 2000, 100, throttles, 80 * throttles, quota="20000 100000")}
        return run.sample(machine, 10, last).end().bytes()

    def test_each_cause_gives_one_finding_and_the_workloads_comes_first(self):
        found = [[(f["code"], f["cpus"]) for f in self.report(self.with_a_quota(100, flags))["findings"]] for flags in "-w"]
        self.assertEqual(found, [[("throttled", "0"), ("waiting-beside-idle", "2")], [("waiting-beside-idle", "2"), ("throttled", "0")]])

    def test_evidence_overrules_a_guess(self):
        findings = by("code", self.report(self.with_a_quota(0))["findings"])
        self.assertEqual(list(findings), ["unexplained-waiting", "waiting-beside-idle"])
        self.assertIn("Cause unknown: the quotas and the tasks", findings["unexplained-waiting"]["message"])

    def test_cache_aware_moves_are_not_called_swinging_load(self):
        def swinging(*settings, **header):
            machine = Machine(4, (("MC", 2), ("PKG", 4)))
            run = Recording(*({"type": "setting", "name": "sched/llc_balancing/enabled", "value": value} for value in settings), **header).sample(machine, 0)
            [finding] = self.report(run.sample(machine.tick().add(0, "PKG", idle_lb_gained=500), 1).end().bytes())["findings"]
            return "swinging" in finding["message"]
        self.assertEqual([swinging(kernel="6.12.1"), swinging(kernel="7.3.4"), swinging("0", kernel="7.3.4"), swinging("1")], [True, False, True, False])

    def test_fail_on_makes_a_check(self):
        for value, status in [("throttled", 3), ("starved,throttled", 3), ("any", 3), ("starved", 0)]:
            self.assertIn(b"[throttled]", self.call("report", "-", "--fail-on", value, input=self.with_a_quota(100), status=status).stdout)
        self.call("report", FINDINGS / "idle.data", "--fail-on", "any")
        self.refuses("did you mean 'starved'", "report", FINDINGS / "idle.data", "--fail-on", "starvd", status=2)
        self.assertIn("no findings", self.call("report", "-", "--fail-on", "any", input=Machine().text(), status=1).err)

    def test_misfit(self):
        [finding] = self.json("report", FINDINGS / "arm64-misfit.data")["findings"]
        self.assertEqual((finding["code"], cpus_of(finding["cpus"]) <= cpus_of("4-7")), ("misfit", True))

    def test_sched_ext_silences_rules_about_the_balancer(self):
        machine = Machine()
        run = Recording().sample(machine, 0, sched_ext=True)
        report = self.report(run.sample(machine.tick(1000).add(3, "MC", idle_lb_imbalance_misfit=60), 4).end().bytes())
        self.assertEqual(report["findings"], [])
        self.assertIn("not in charge", by("code", report["notes"])["sched-ext"]["message"])

    def test_partial_sched_ext_does_not(self):
        machine = Machine()
        run = Recording().sample(machine, 0, sched_ext=True, sched_ext_partial=True)
        report = self.report(run.sample(machine.tick(1000).add(3, "MC", idle_lb_imbalance_misfit=60), 4).end().bytes())
        self.assertEqual(codes(report["findings"]), ["misfit"])
        self.assertIn("partial", by("code", report["notes"])["sched-ext"]["message"])

    def test_three_are_shown_with_the_most_at_stake_first_and_the_balancers_last(self):
        machine = Machine(8, (("MC", 4), ("PKG", 8))).rebuild(range(7))
        before = machine.text()
        machine.tick(1000).add(7, run_delay=9 * 10**9).add(0, yld_count=10**5, sched_count=10**5)
        machine.add(1, "MC", idle_lb_imbalance_misfit=60).add(2, ttwu_count=5000).add(2, "PKG", ttwu_wake_remote=5000)
        log = before + machine.text()
        self.assertEqual(codes(self.report(log)["findings"]), ["overloaded-isolated", "yield-storm", "cross-cache-wakeups", "misfit"])
        self.assertEqual([self.out("report", "-", *more, input=log).count("\n! ") for more in [(), ("--all",)]], [3, 4])
