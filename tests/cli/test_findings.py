"""Each rule fires on a real recording that provokes it, and keeps quiet on a near miss."""
from support import CAPTURES, FIXTURES, Case, Machine, Recording, by, codes, cpus_of, pair, snapshots_in

FINDINGS = FIXTURES / "findings"
# The CPUs that tests/guest/provoke.sh put the trouble on.
PROVOKED = {
    "waiting-beside-idle": "0-1", "saturated": "0-7", "throttled": "2", "futile-newidle": "4", "failed-pulls": None,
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

    def test_a_near_miss_is_quiet(self):
        for code in PROVOKED:
            for findings in self.both_ways(code + ".near"):
                self.assertNotIn(code, codes(findings))

    def test_an_idle_or_lightly_loaded_machine_gives_none(self):
        self.assertEqual(self.both_ways("idle") + self.both_ways("light"), [[]] * 4)

    def test_message_passing_is_never_taken_for_a_fault(self):
        for folder in sorted(CAPTURES.iterdir()):
            inputs = [pair(folder.name)] + [[path] for path in folder.glob("perf.data")]
            found = {code for paths in inputs for hz in [(), ("--hz", "250")] for code in codes(self.json("report", *hz, *paths)["findings"])}
            self.assertEqual(found - {"saturated"}, {"waiting-beside-idle"} if folder.name == "v17-pinned" else set(), folder.name)

    def test_affinity_is_blamed_from_counters_and_from_threads(self):
        self.assertRegex(self.json("report", *pair("v17-pinned"))["findings"][0]["message"], "13.52 s.*affinity")
        report = self.json("report", "--by", "thread", FINDINGS / "waiting-beside-idle.data")
        self.assertEqual(report["findings"][0]["tids"], [thread["tid"] for thread in report["threads"][:3]])
        self.assertRegex(report["findings"][0]["message"], r"spin/\d+.*affinity bars")

    def test_a_burst_is_found_with_its_time(self):
        recorded, bare = self.both_ways("burst")  # 1.5 s of pinned work, 8 s in
        self.assertEqual((codes(recorded), recorded[0]["burst"], bare), (["waiting-beside-idle"], True, []))
        self.assertEqual([round(recorded[0][end]["seconds"]) for end in ("start", "end")], [8, 10])

    def test_a_burst_within_one_interval(self):
        for others_busy, expected in [(2, ["waiting-beside-idle"]), (18, [])]:
            machine = Machine()

            def stat(*busy):
                return {"/proc/stat": "".join(f"cpu{i} {b} 0 0 {100 * any(busy) - b} 0 0 0 0\n" for i, b in enumerate(busy))}
            run = Recording().sample(machine, 0, stat(0, 0, 0, 0))
            machine.tick().add(0, run_delay=2 * 10**9, pcount=100, sched_count=100)
            run.sample(machine, 1, stat(40, *[others_busy] * 3))
            self.assertEqual(codes(self.report(run.end().bytes())["findings"]), expected)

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

    def test_three_are_shown_with_the_most_at_stake_first(self):
        machine = Machine(8, (("MC", 4), ("PKG", 8))).rebuild(range(7))
        before = machine.text()
        machine.tick(1000).add(7, run_delay=9 * 10**9).add(0, yld_count=10**5, sched_count=10**5)
        machine.add(1, "MC", idle_lb_imbalance_misfit=60).add(2, ttwu_count=5000).add(2, "PKG", ttwu_wake_remote=5000)
        log = before + machine.text()
        self.assertEqual(codes(self.report(log)["findings"]), ["overloaded-isolated", "yield-storm", "misfit", "cross-cache-wakeups"])
        self.assertEqual([self.out("report", "-", *more, input=log).count("\n! ") for more in [(), ("--all",)]], [3, 4])
