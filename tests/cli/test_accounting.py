"""Made-up machines, for what no capture shows: wraps, resets, gaps, and properties of sums."""
import collections
import random

from support import CAUSE_KEYS, Case, Machine, Recording, by, codes, cpus_of, pair


def idle_counts(report):
    return [[(d["counters"]["idle_lb_count"], d["complete"]) for d in cpu["domains"]] for cpu in report["cpus"]]


def balance(machine, count):
    for cpu, chain in machine.chains.items():
        for level, _, _ in chain:
            machine.add(cpu, level, idle_lb_count=count, idle_lb_balanced=count)
    return machine


class WrapsAndResets(Case):
    def test_a_wrap_is_exact(self):
        machine = balance(Machine(), 2**32 - 10).add(0, sched_count=2**32 - 5)
        report = self.report(machine.text() + balance(machine.tick(), 30).text())
        self.assertEqual(idle_counts(report), [[(30, True)] * 2] * 4)
        self.assertEqual((report["total"]["counters"]["sched_count"], report["notes"]), (80, []))

    def test_intervals_add_up_past_32_bits(self):
        machine, log = Machine(), ""
        for _ in range(4):
            log += machine.text()
            machine.tick(10**6).add(0, yld_count=3 * 10**9, rq_cpu_time=2**60 + 1)
        counters = self.report(log)["cpus"][0]["counters"]
        self.assertEqual((counters["yld_count"], counters["rq_cpu_time"]), (9 * 10**9, 3 * (2**60 + 1001)))

    def test_a_32_bit_kernel_wraps_its_timestamp_and_pcount(self):
        machine = Machine(jiffies=2**32 - 100).add(0, pcount=2**32 - 4)
        before = machine.text()
        machine.tick(250).add(0, pcount=-2**32).jiffies -= 2**32
        report = self.report(before + machine.text())
        self.assertEqual((report["elapsed"]["jiffies"], report["cpus"][0]["counters"]["pcount"]), (250, 10))

    def test_more_periodic_balances_than_jiffies_is_a_reset(self):
        for old in [100, 2**32 - 50_000]:
            machine = balance(Machine(), old)
            report = self.report(machine.text() + balance(machine.rebuild().tick(), 7).text())
            self.assertEqual(idle_counts(report), [[(7, False)] * 2] * 4)

    def test_a_reset_reaches_its_whole_partition_and_no_other(self):
        machine = balance(Machine().rebuild([0, 1], [2, 3]), 5).add(0, "SMT", idle_lb_count=90)
        before = machine.text()
        machine.counters(0, "SMT").clear()
        machine.counters(1, "SMT").clear()
        report = self.report(before + balance(machine.tick(), 20).text())
        self.assertEqual(idle_counts(report), [[(20, False)]] * 2 + [[(20, True)]] * 2)
        self.assertEqual(report["notes"][0]["cpus"], "0-1")

    def test_missing_wakeups_show_a_reset_that_counters_hide(self):
        for booked, complete in [(400, False), (990, True)]:
            machine = Machine()
            before = machine.text()
            machine.tick().add(0, ttwu_count=1500, ttwu_local=500).add(0, "MC", ttwu_wake_remote=booked)
            self.assertEqual(self.report(before + machine.text())["levels"][0]["complete"], complete)

    def test_wakeups_may_leave_a_partition(self):
        machine = Machine().rebuild([0, 1, 2])
        report = self.report(machine.text() + machine.tick().add(0, ttwu_count=1000).text())
        self.assertEqual(codes(report["notes"]), ["no-domains"])

    def test_an_imbalance_that_jumps_is_noted_and_is_no_reset(self):
        for field, old, new in [("idle_lb_imbalance_task", 5, 2**31 + 9), ("idle_lb_imbalance_load", 4000, 1000)]:
            machine = Machine().add(0, "MC", **{field: old})
            report = self.report(machine.text() + machine.tick().add(0, "MC", **{field: new - old}).text())
            self.assertEqual(codes(report["notes"]), ["imbalance-jump"])

    def test_a_snapshot_that_contradicts_itself_never_overcounts(self):
        machine = balance(Machine(), 50)
        whole = machine.text()
        torn = balance(machine.tick(), 20).copy()
        torn.chains[2] = []
        self.assertEqual(idle_counts(self.report(whole + torn.text()))[0], [(20, False)] * 2)
        torn = machine.copy()
        torn.chains[0].pop()
        self.assertEqual(idle_counts(self.report(torn.text() + balance(machine.tick(), 9).text()))[0],
                         [(9, False), (0, False)])

    def test_a_recorders_evidence_shows_a_reset_that_nothing_else_does(self):
        for evidence, expected in [({}, (6, True)), ({"bounced": "3"}, (8, False)), ({"recreated": "0"}, (8, False)),
                                   ({"boottime_ns": str(3 * 10**11)}, (6, False))]:
            machine = balance(Machine(), 2)
            run = Recording().sample(machine, 0).sample(balance(machine.rebuild().tick(), 8), 1, **evidence).end()
            self.assertEqual(idle_counts(self.report(run.bytes()))[0][0], expected)


class Gaps(Case):
    def test_ratios_and_rates_use_whole_intervals_only(self):
        machine = Machine()
        log = machine.text() + machine.tick().add(0, "MC", idle_lb_count=100, idle_lb_balanced=90, idle_lb_gained=10).text()
        log += machine.rebuild().tick().add(0, "MC", idle_lb_count=50, idle_lb_gained=50).text()
        level = self.report(log, "--hz", "250", "--metric", "pace=attempts/seconds")["levels"][1]
        self.assertEqual((level["complete"], level["metrics"]["attempts"]), (False, 150))
        self.assertEqual((level["metrics"]["success_pct"], level["metrics"]["pace"]), (10, 100))

    def test_a_ratio_of_counters_with_different_gaps_is_absent(self):
        machine = Machine()
        log = machine.text() + balance(machine.tick(), 99).add(0, ttwu_count=100).add(0, "MC", ttwu_wake_remote=100).text()
        self.assertEqual(self.report(log)["levels"][1]["metrics"]["remote_wakeups_pct"], 100)
        self.assertIsNone(self.report(log + machine.rebuild().tick().text())["levels"][1]["metrics"]["remote_wakeups_pct"])

    def test_a_rate_is_the_sum_of_each_cpus_own(self):
        machine = Machine(2)
        log = machine.text() + machine.tick().add(0, run_delay=10**9 - 200).text()
        machine.offline = {1}
        log += machine.rebuild().tick().add(0, run_delay=10**9 - 200).text()
        self.assertAlmostEqual(self.report(log, "--hz", "250")["total"]["metrics"]["waiting_tasks"], 1)

    def test_counters_off_for_a_part_are_lower_bounds(self):
        machine = Machine()
        log = machine.text() + machine.tick().text()
        machine.jiffies += 250
        report = self.report(log + machine.add(0, pcount=500, run_delay=7).text())
        self.assertEqual((codes(report["notes"]), report["total"]["complete"]), (["counters-partial"], False))
        self.assertEqual(report["total"]["counters"]["sched_count"], 80)
        report = self.report(machine.text() + machine.tick().add(0, pcount=500).text())
        self.assertEqual(codes(report["notes"]), ["counters-partial"])

    def test_a_window_of_no_jiffies_has_counts_and_no_rates(self):
        machine = Machine()
        report = self.report(machine.text() + machine.tick(0).text(), "--hz", "250")
        self.assertEqual(report["elapsed"], {"jiffies": 0, "seconds": 0})
        self.assertEqual((report["total"]["counters"]["pcount"], report["total"]["metrics"]["waiting_tasks"]), (40, None))

    def test_seconds_need_hz(self):
        machine = Machine()
        log = machine.text() + machine.tick(500).text()
        self.assertEqual([self.report(log, *hz)["elapsed"]["seconds"] for hz in [(), ("--hz", "1000")]], [None, 0.5])

    def test_one_snapshot_is_since_boot(self):
        report = self.report(balance(Machine(jiffies=2**32 + 2500).tick(0), 9).text(), "--hz", "250")
        self.assertEqual((codes(report["notes"]), report["elapsed"]["seconds"]), (["since-boot"], 310))
        self.assertEqual(idle_counts(report)[0], [(9, False)] * 2)
        self.assertEqual((report["total"]["metrics"]["wait_per_slice_ns"], report["total"]["metrics"]["goidle_pct"]), (10, None))

    def test_busy_time_comes_from_proc_stat(self):
        machine = Machine(1)
        run = Recording().sample(machine, 0, {"/proc/stat": "cpu  0\ncpu0 10 10 10 10 10 10 10 10 5 5\n"})
        run.sample(machine.tick(), 1, {"/proc/stat": "cpu  0\ncpu0 20 11 15 60 35 12 13 14 9 9\n"}).end()
        metrics = self.report(run.bytes())["total"]["metrics"]
        self.assertEqual((metrics["busy_ns"], metrics["idle_ns"], metrics["busy_pct"]), (250e6, 750e6, 25))

    def test_interrupt_and_steal_time_are_shares_of_all_time(self):
        def stat(*ticks):
            return {"/proc/stat": "".join(f"cpu{cpu} {line} 0 0\n" for cpu, line in enumerate(ticks))}
        machine = Machine(2, (("MC", 2),))
        run = Recording().sample(machine, 0, stat("0 0 0 0 0 0 0 7", "0 0 0 0 0 0 0 0"))
        run.sample(machine.tick(), 1, stat("30 0 10 20 5 5 10 27", "0 0 0 99 0 1 0 0"))
        report = self.report(run.bytes())
        shares = [[row["metrics"][key] for key in ("irq_pct", "softirq_pct", "steal_pct", "busy_pct")]
                  for row in [*report["cpus"], report["total"]]]
        self.assertEqual(shares, [[5, 10, 20, 75], [1, 0, 0, 1], [3, 5, 10, 38]])
        self.assertEqual([report["total"]["metrics"][key] for key in ("irq_ns", "softirq_ns", "steal_ns")],
                         [6 * 10**7, 10**8, 2 * 10**8])

        run.sample(machine.tick(), 2, stat("130 0 10 20 5 5 10 17", "0 0 0 199 0 1 0 0"))
        report = self.report(run.end().bytes())
        self.assertEqual([cpu["metrics"]["steal_pct"] for cpu in report["cpus"]], [None, 0])
        self.assertEqual(codes(report["notes"]), ["counters-fell"])

    def test_a_new_field_comes_after_the_older_and_a_metric_after_all(self):
        head = self.out("report", "--csv", "--by", "cpu", "--metric", "mine=pcount", *pair("v17-plain")).split()[0].split(",")
        self.assertEqual(head[11:15] + head[21:], ["busy_ns", "idle_ns", "busy_pct", "waiting_tasks", "irq_ns", "softirq_ns", "steal_ns",
                                                   "irq_pct", "softirq_pct", "steal_pct", "wait_ns", *CAUSE_KEYS, "mine"])
        self.refuses("there is a field 'steal_pct' already", "report", "--metric", "steal_pct=pcount", *pair("v17-plain"), status=2)

    def test_runs_between_ticks_count_as_busy_if_the_run_time_shows_them(self):
        machine = Machine(2)
        run = Recording().sample(machine, 0, {"/proc/stat": "cpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\n"})
        run.sample(machine.tick().add(0, rq_cpu_time=10**8), 1, {"/proc/stat": "cpu0 2 0 0 90 0 0 0 0\ncpu1 2 0 0 90 0 0 0 0\n"})
        report = self.report(run.end().bytes())
        self.assertEqual([cpu["metrics"]["busy_ns"] for cpu in report["cpus"]], [10**8, 2 * 10**7])
        self.assertEqual([note["cpus"] for note in report["notes"] if note["code"] == "busy-estimated"], ["0"])

    def test_lost_ticks_count_as_busy(self):
        machine = Machine(2)
        run = Recording().sample(machine, 0, {"/proc/stat": "cpu0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0\n"})
        run.sample(machine.tick(), 1, {"/proc/stat": "cpu0 15 0 0 10 0 0 0 0\ncpu1 0 0 0 100 0 0 0 0\n"}).end()
        self.assertEqual(self.report(run.bytes())["total"]["metrics"]["busy_pct"], 45)


class Guessing(Case):
    LEVELS = (("SMT", 2), ("MC", 4), ("PKG", 8))

    def check(self, *machines):
        report = self.report("".join(machine.text() for machine in machines))
        self.assertEqual({c["cpu"]: [d["level"] for d in c["domains"] if d["span"]] for c in report["cpus"] if c["state"] != "offline"},
                         {cpu: [level for level, _, _ in chain] for cpu, chain in machines[-1].chains.items()
                          if cpu not in machines[-1].offline})

    def test_a_pair_of_cpus_is_a_core_only_if_numbered_as_one(self):
        for isolated in [{1, 3}, {2, 3}, {1, 2, 3}]:
            self.check(Machine(8, self.LEVELS, 15).rebuild(set(range(8)) - isolated))

    def test_names_outlast_a_rebuild(self):
        whole, halved = Machine(8, self.LEVELS, 16), Machine(8, self.LEVELS, 16)
        halved.offline = {1, 3, 5, 7}
        self.check(whole, halved.rebuild().tick())
        self.check(halved, whole.tick().tick())


class Properties(Case):
    def random_log(self, seed):
        rng = random.Random(seed)
        machine = Machine(8, Guessing.LEVELS, rng.choice([15, 16, 17]))
        machine.rebuild(rng.sample(range(8), rng.choice([6, 7, 8, 8])))
        balance(machine, 2**32 - rng.randrange(600))  # so that wraps fall anywhere
        texts = [machine.text()]
        for _ in range(rng.randrange(2, 8)):
            machine.tick(rng.randrange(300, 999))
            for cpu, chain in machine.chains.items():
                machine.add(cpu, run_delay=rng.randrange(2**40), yld_count=rng.randrange(999))
                for level, _, _ in chain:
                    calm, moved, woken = (rng.randrange(100) for _ in range(3))
                    machine.add(cpu, level, idle_lb_count=calm + moved, idle_lb_balanced=calm, idle_lb_gained=moved,
                                ttwu_wake_remote=woken).add(cpu, ttwu_count=woken)
            texts.append(machine.text())
        return texts

    def test_splitting_an_interval_changes_no_sum(self):
        for seed in range(30):
            texts = self.random_log(seed)
            split, whole = self.report("".join(texts), "--by", "time"), self.report(texts[0] + texts[-1])
            for key in ["elapsed", "total", "levels", "domains", "cpus"]:
                self.assertEqual(split[key], whole[key], seed)
            self.assertEqual(sum(i["counters"]["run_delay"] for i in split["intervals"]), whole["total"]["counters"]["run_delay"])

    def test_levels_and_nodes_add_up_to_their_cpus(self):
        def summed(rows):
            total = collections.Counter()
            for row in rows:
                total.update(row["counters"])
            return dict(total)
        for seed in range(30, 60):
            report = self.report("".join(self.random_log(seed)))
            cpus = by("cpu", report["cpus"])
            self.assertEqual(report["total"]["counters"], summed(cpus.values()))
            for row in report["levels"] + report["domains"]:
                level = row.get("name", row.get("level"))
                self.assertEqual(row["counters"], summed(by("level", cpus[cpu]["domains"])[level] for cpu in cpus_of(row["cpus"])))
            for node in report["domains"]:
                self.assertEqual(node["cpu_total"]["counters"], summed(cpus[cpu] for cpu in cpus_of(node["cpus"])))
