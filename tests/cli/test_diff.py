"""Comparing runs: matching, denominators, verdicts, and the rate of false alarms."""
import csv
import io
import random
import re
import unittest

from support import MS, SANITIZED, SECOND, Case, Machine, Recording, by, codes, pack, pair, task

LEVELS = (("SMT", 2), ("MC", 4), ("PKG", 8))


def rows_of(diff):
    return {(row["scope"], row["name"]): row for row in diff["rows"]}


def one_run(wait, *details, seconds=1, status=0, **header):
    machine = Machine()
    run = Recording(*details, **header).sample(machine, 0)
    run.sample(machine.tick(250 * seconds).add(0, run_delay=wait - 400), seconds)
    return run.end(exit_status=status, elapsed_ns=str(seconds * 10**9)).text()


def noisy_run(rng, slowdown=1, *details):
    """Metrics share the run's speed, and have skewed noise of their own; some counts are sparse."""
    machine, speed = Machine(8, LEVELS), rng.lognormvariate(0, 0.03)
    run = Recording(*details).sample(machine, 0)

    def noisy(mean, spread):
        return round(mean * speed * rng.lognormvariate(0, spread))
    machine.tick(250)
    for cpu in (0, 4):
        slices, woken = noisy(5000, 0.05), 0
        for level, _ in LEVELS:
            remote = noisy(300, 0.3)
            woken += remote
            machine.add(cpu, level, ttwu_wake_remote=remote)
            for kind in ["busy", "idle", "newidle"]:
                calm, failed, moved = noisy(60, 0.2), int(rng.expovariate(0.7)), noisy(8, 0.6)
                machine.add(cpu, level, **{f"{kind}_lb_count": calm + failed + moved, f"{kind}_lb_balanced": calm,
                                           f"{kind}_lb_failed": failed, f"{kind}_lb_gained": moved})
        local = noisy(2000, 0.1)
        machine.add(cpu, pcount=slices, sched_count=2 * slices, sched_goidle=noisy(900, 0.1), ttwu_count=local + woken,
                    ttwu_local=local, rq_cpu_time=noisy(5e8, 0.03), run_delay=noisy(2e7 * slowdown, 0.06))
    return run.sample(machine, speed).end(exit_status=0, elapsed_ns=str(round(speed * 1e9))).text()


class Diff(Case):
    def sides(self, *sides):
        return [self.write(f"{name}.data", pack("".join(runs))).name for name, runs in zip("abc", sides)]

    def joined(self, name):
        return self.write(name, "".join(path.read_text() for path in pair(name))).name

    def test_single_snapshots_are_a_report(self):
        self.assertEqual(self.out("diff", *pair("v17-pinned")), self.out("report", *pair("v17-pinned")))
        self.refuses("single snapshot .* is a run", "diff", pair("v17-plain")[0], self.joined("v17-plain"))

    def test_across_versions_by_name_and_span(self):
        rows = rows_of(self.json("diff", self.joined("v15-plain"), self.joined("v17-plain")))
        old, new = (by("name", self.json("report", *pair(name))["levels"]) for name in ["v15-plain", "v17-plain"])
        for level in ["SMT", "MC", "PKG"]:
            self.assertEqual(rows[level, "idle_lb_count"]["values"], [side[level]["counters"]["idle_lb_count"] for side in (old, new)])
        self.assertEqual(rows["MC", "idle_lb_count"]["verdicts"], [None, "untested"])
        self.assertEqual((rows["MC", "idle_lb_imbalance"]["values"][1], rows["MC", "idle_lb_imbalance"]["verdicts"][1]), (None, "incomparable"))

    def test_a_guessed_level_matches_by_span_before_its_name(self):
        texts = [m.text() + m.tick().add(0, "NUMA", idle_lb_count=m.version).text()
                 for m in (Machine(8, (("MC", 4), ("NUMA", 8)), version) for version in (15, 17))]
        rows = rows_of(self.json("diff", self.write("a", texts[0]), self.write("b", texts[1])))
        self.assertEqual(({scope for scope, _ in rows}, rows["NUMA", "idle_lb_count"]["values"]), ({"total", "MC", "NUMA"}, [15, 17]))

    def test_what_one_side_has_is_shown_as_such(self):
        text = self.out("diff", self.joined("v17-plain"), self.joined("v17-numa-ring"))
        self.assertRegex(text, r"\nPKG\n +attempts .* base only\n")
        self.assertRegex(text, r"\nNUMA2\n +attempts .* this only\n")

    def test_lower_bounds_get_no_change(self):
        row = rows_of(self.json("diff", self.joined("v17-plain"), self.joined("v17-bounce-during")))["MC", "attempts"]
        self.assertEqual((row["complete"], row["changes_pct"], row["verdicts"]), (False, [None, None], [None, "incomparable"]))

    def test_runs_of_different_lengths_are_shown_as_rates(self):
        sides = self.sides([one_run(10**6)], [one_run(3 * 10**6, seconds=2)])
        self.assertRegex(self.out("diff", *sides), r"wait_ns +second +1.00 ms +1.50 ms +\+50%")
        self.assertRegex(self.out("diff", "--per", "run", *sides), r"wait_ns +run +1.00 ms +3.00 ms +\+200%")
        self.assertIn("noise-unknown", codes(self.json("diff", *sides)["notes"]))

    def test_from_zero_is_new(self):
        machine = Machine()
        first = machine.text() + machine.tick().text()
        second = machine.text() + machine.tick().add(0, "MC", idle_lb_gained=2).text()
        self.assertRegex(self.out("diff", self.write("a", first), self.write("b", second)), r"pulled +run +0 +2 +new")

    def test_medians_spreads_and_verdicts(self):
        base = [1000, 1010, 1020, 1030, 1040, 1100]
        sides = self.sides(*([one_run(wait * factor) for wait in base] for factor in (1, 2, 1)))
        diff = self.json("diff", "--labels", "old,new,same", *sides)
        row = rows_of(diff)["total", "run_delay"]
        self.assertEqual([(side["label"], side["runs"]) for side in diff["sides"]], [("old", 6), ("new", 6), ("same", 6)])
        self.assertEqual((row["values"], row["spreads"], row["verdicts"]), ([1025, 2050, 1025], [15, 30, 15], [None, "higher", "not-shown"]))
        self.assertAlmostEqual(row["p"][1], 2 / 924)  # of the 12-choose-6 labellings, the true one and its mirror
        row = by("name", csv.DictReader(io.StringIO(self.out("diff", "--csv", *sides))))["run_delay"]
        self.assertEqual((row["b.data"], row["b.data change_pct"], row["b.data verdict"]), ("2050", "100", "higher"))

    def test_too_few_runs_says_how_many(self):
        diff = self.json("diff", *self.sides([one_run(1000 + i) for i in range(3)], [one_run(9000 + i) for i in range(3)]))
        self.assertIn("at least 4 a side", by("code", diff["notes"])["too-few-runs"]["message"])
        self.assertEqual(rows_of(diff)["total", "run_delay"]["verdicts"][1], "untested")

    def test_fail_on(self):
        sides = self.sides([one_run(1000 + i) for i in range(5)], [one_run(1200 + i) for i in range(5)])
        for threshold, status in [("run_delay>10%", 3), ("run_delay>25%", 0), ("run_delay<10%", 0), ("pcount>0%,WAITED>5%", 3),
                                  ("MC:pulled>1%", 0), ("run_delay>10", 2), ("run_dealy>10%", 2), ("MC:run_delay>1%", 2)]:
            self.call("diff", "--fail-on", threshold, *sides, status=status)
        self.call("diff", "--fail-on", "run_delay<10%", *reversed(sides), status=3)
        self.assertIn("was not checked", self.call("diff", "--run", "1", "--fail-on", "run_delay>10%", *sides).err)

    def test_fail_on_takes_lower_bounds_that_are_above_every_run_of_the_other_side(self):
        def run(ms, is_bound):
            """A thread that is runnable at both samples, and has not run, makes the waiting a lower bound."""
            machine, run = Machine(), Recording()
            for second in range(2):
                run.sample(machine, second, {"tasks": task(7, state="R" if is_bound else "S", at=second)})
                machine.jiffies += 250
                machine.add(1, run_delay=ms * MS)
            return run.end(exit_status=0, elapsed_ns=str(SECOND)).text()

        def side(*all_ms, bounds=0):
            return [run(ms, i < bounds) for i, ms in enumerate(all_ms)]
        # The open wait adds a second to a run, so the medians are 0.5 s and at least 2 s.
        low, high = side(*[500] * 4), side(1000, 2000, 2000, 2000, bounds=1)
        for sides, threshold, words in [((low, high), ">290%", "at least 300% higher"),
                                        ((high, low), "<70%", "at least 75% lower"),
                                        ((side(*[0] * 4), high), ">290%", "new, and so higher")]:
            done = self.call("diff", "--fail-on", f"wait_ns{threshold}", *self.sides(*sides), status=3)
            self.assertIn(f"wait_ns is {words}, beyond noise", done.err)
            self.assertNotIn("was not checked", done.err)
        for why, sides, threshold in [("the bound is within the threshold", (low, high), ">310%"),
                                      ("the bound is within the threshold", (high, low), "<80%"),
                                      ("the other way", (low, high), "<10%"),
                                      ("both are bounds", (side(0, 500, 500, 500, bounds=1), high), ">10%"),
                                      ("they overlap", (side(500, 500, 500, 2000), high), ">10%"),
                                      ("too few runs", (low[:3], high[:3]), ">10%")]:
            with self.subTest(why):
                self.assertIn("was not checked", self.call("diff", "--fail-on", f"wait_ns{threshold}", *self.sides(*sides)).err)

    def test_a_side_that_crashed_does_not_pass(self):
        good, crashed = [one_run(9000 + i) for i in range(6)], [one_run(500 + i, status=139) for i in range(6)]
        for sides, status in [((good, crashed), 3), ((crashed, good), 3), ((good, good[:1] + crashed), 3), ((good, good + crashed[:1]), 0)]:
            done = self.call("diff", "--fail-on", "run_delay>10%", *self.sides(*sides), status=status)
            self.assertEqual("runs failed, so --fail-on cannot pass" in done.err, status == 3)

    def test_names_that_are_alike_when_cut_are_numbered(self):
        text = self.out("diff", *(self.write(f"{name}/results/of/the/nightly/run.data", pack(one_run(1000))) for name in "ab"))
        self.assertRegex(text, r"(?s)base +\[1\].*a/results.*against +\[2\].*PER +\[1\] +\[2\] +CHANGE")

    def test_the_advice_on_runs_grows_with_the_sides(self):
        one = self.sides([one_run(1000)])
        # 2 / C(2n, n) must reach 3% over the pairs: 2/70 for one pair, and 2/924 for four.
        for sides, advice in [(2, "takes 4 runs a side to tell, and 6 are"), (5, "takes 6 runs a side to tell, and 8 are")]:
            self.assertIn(advice, by("code", self.json("diff", *one * sides)["notes"])["noise-unknown"]["message"])

    def test_failed_runs_are_left_out(self):
        diff = self.json("diff", *self.sides([one_run(1000), one_run(9000, status=1)], [one_run(1000)]))
        self.assertEqual((diff["sides"][0]["runs_left_out"], rows_of(diff)["total", "run_delay"]["values"]), (1, [1000, 1000]))

    def test_it_starts_with_what_differs(self):
        def run(kernel, state):
            return one_run(1000, {"type": "setting", "name": "sched/features/X", "value": state},
                           {"type": "setting", "name": "governor", "value": "performance"}, kernel=kernel, cmdline=f"quiet x={state}")
        sides = self.sides([run("6.1", "on")], [run("6.2", "off")])
        self.assertEqual({s["name"]: s["values"] for s in self.json("diff", *sides)["settings"]},
                         {"kernel": ["6.1", "6.2"], "cmdline": ["quiet x=on", "quiet x=off"], "sched/features/X": ["on", "off"]})
        self.assertRegex(self.out("diff", *sides), "(?s)cmdline: x=on -> x=off\n.*MACHINE")


class Summary(Case):
    def side(self, name, *waits, **options):
        return self.write(name, pack("".join(one_run(wait, **options) for wait in waits)))

    def opening(self, *args):
        return " ".join(self.out("diff", *args).split("\n\n")[0].split())

    def test_it_names_the_change_and_says_whether_it_was_tested(self):
        old, new = self.side("old", 1000, 1010, 990, 1005, 995), self.side("new", 1500, 1510, 1490, 1505, 1495)
        self.assertEqual(self.opening(old, new), "The largest change: waiting +50%. It was tested, and noise does not explain it.")
        self.assertEqual(self.opening(old, old), "No score, time or main counter changed by more than noise explains.")
        self.assertEqual(self.opening(old, new, "--run", 1),
                         "The largest change: waiting +50%. This was not tested: there are too few runs to know the noise.")
        self.assertRegex(self.opening(old, old, new, "--labels", "a,b,c"), "^The largest change: in c, waiting ")
        self.assertEqual(self.json("diff", old, new)["summary"], self.opening(old, new))

    def test_a_side_that_crashed_is_not_called_faster(self):
        self.assertRegex(self.opening(self.side("old", 1000), self.side("new", 500, status=139)), "^The run of .*new failed")

    def test_many_events_outweigh_a_large_share_of_few(self):
        def side(name, idles, newidle, busy):
            machine = Machine()
            before = machine.text()
            machine.tick().add(0, pcount=10**6, sched_count=2 * 10**6, sched_goidle=idles - 40).add(0, "MC", newidle_lb_gained=newidle, busy_lb_gained=busy)
            return self.write(name, before + machine.text())
        self.assertRegex(self.opening(side("a", 200_000, 200_000, 30), side("b", 240_000, 150_000, 3)),
                         r"^The largest changes: newidle pulls at MC -25%, going idle \+20%\. This")

    def test_vs_pools_files_and_joins_single_snapshots(self):
        files = [self.side(f"f{i}", wait) for i, wait in enumerate([1000, 1200, 3000, 3100, 3200])]
        diff = self.json("diff", *files[:2], "--vs", files[2], "--all", *files[3:])
        self.assertEqual(rows_of(diff)["total", "run_delay"]["samples"], [[1000, 1200], [3000, 3100, 3200]])
        self.assertEqual([side["label"] for side in diff["sides"]], [f"{files[0]} +1", f"{files[2]} +2"])
        pooled = self.json("diff", *pair("v15-plain"), "--vs", *pair("v17-plain"))
        self.assertEqual(rows_of(pooled)["total", "pcount"]["values"],
                         [self.json("report", *pair(name))["total"]["counters"]["pcount"] for name in ["v15-plain", "v17-plain"]])
        for words in [["--vs", *files], [*files, "--vs"], [files[0], "--vs", "--vs", files[1]]]:
            self.refuses("--vs needs inputs on both", "diff", *words, status=2)

    def test_seven_sides_fit_in_100_columns(self):
        rng = random.Random(3)
        sides = [self.write(f"a-long-name-of-kernel-{i}.data", pack("".join(noisy_run(rng, 3**i) for _ in range(7)))) for i in range(7)]
        lines = self.out("diff", *sides).splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertEqual([line.count("*") for line in lines if line.startswith("  wait_ns")], [2, 2, 2])

    def test_lengths_that_differ_only_by_noise_keep_totals(self):
        def per(a, b):
            sides = [self.write(name, pack("".join(one_run(1000, seconds=seconds) for seconds in lengths))) for name, lengths in [("a", a), ("b", b)]]
            return re.search(r"wait_ns +(\w+)", self.out("diff", *sides))[1]
        self.assertEqual([per([8, 9, 10, 12, 14], [9, 10, 12, 13, 13]), per([10, 14], [11, 16])], ["run", "run"])
        self.assertEqual([per([8, 9, 10, 10, 11], [13, 13, 14, 15, 15]), per([10, 11], [13, 14]), per([10], [11])], ["second"] * 3)


@unittest.skipIf(SANITIZED, "it takes minutes, on code that the other tests reach")
class Simulation(Case):
    """Six runs a side, through the whole program. docs/reference/diff.md quotes what this prints."""

    def verdicts(self, seed, trials, slowdown):
        rng = random.Random(seed)
        for _ in range(trials):
            sides = [self.write(name, pack("".join(noisy_run(rng, factor) for _ in range(6))))
                     for name, factor in [("a", 1), ("b", slowdown)]]
            yield {key: row["verdicts"][1] for key, row in rows_of(self.json("diff", *sides)).items()}

    def test_identical_settings_rarely_raise_an_alarm(self):
        alarms = sum(bool({"higher", "lower"} & set(verdicts.values())) for verdicts in self.verdicts(1, 400, 1))
        print(f"false alarms in any row: {alarms} of 400")
        self.assertLessEqual(alarms, 20)

    def test_a_clear_change_is_shown(self):
        shown = sum(verdicts["total", "run_delay"] == "higher" for verdicts in self.verdicts(2, 100, 1.3))
        print(f"30% more waiting shown: {shown} of 100")
        self.assertGreaterEqual(shown, 90)

    def test_a_whole_table_of_bench_rarely_raises_an_alarm(self):
        """Two rows of three columns, with a score. Each trial deals out runs from one pool."""
        rng = random.Random(4)
        pool = [noisy_run(rng, 1, {"type": "score", "name": "ops", "value": rng.lognormvariate(5, 0.04)}).split("\n", 1) for _ in range(300)]
        cells = [Recording.lines({"type": "bench", "row": row, "column": column, "command": "x"}) for row in "12" for column in "abc"] * 6
        alarms = 0
        for _ in range(200):
            bench = "".join(f"{header}\n{cell}{rest}" for cell, (header, rest) in zip(cells, rng.sample(pool, len(cells))))
            table = self.out("diff", "--csv", "-", input=pack(bench))
            self.assertIn("not-shown", table)
            alarms += "higher" in table or "lower" in table
        print(f"false alarms in any row of a table: {alarms} of 200")
        self.assertLessEqual(alarms, 10)
