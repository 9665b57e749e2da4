"""The balancer's decisions, from the counters and from invented probes. tests/guest/test_decisions.py has real ones."""
import csv
import random
import re

from decisions import (CHOICES, FLAGS, IDLE_TYPES, OUTCOMES, PROBES, REASONS, decided, key, outcomes, placements,
                       refusal, refusals, refused, settings, stranded, stranding)
from support import CAPTURES, SECOND, Case, Machine, Recording, by, codes, pair, parse, proc_stat

COST = "/sys/kernel/debug/sched/migration_cost_ns"


def counts_of(report, level, kind):
    return {row["outcome"]: row["count"] for row in report["decisions"]
            if (row["level"], row["idle_type"]) == (level, kind)}


def two_snapshots(*changes, machine=None, jiffies=250):
    machine = machine or Machine()
    before = machine.text()
    machine.tick(jiffies)
    for cpu, level, counts in changes:
        machine.add(cpu, level, **counts)
    return before + machine.text()


def newidle(cpu, level, **counts):
    return cpu, level, {f"newidle_lb_{name}": count for name, count in counts.items()}


def message(items, code):
    return by("code", items)[code]["message"]


class Decisions(Case):
    def decisions(self, content, *args):
        return self.report(content, "--by", "decision", *args)

    def words(self, content, *args):
        return " ".join(self.out("report", "-", *args, input=content).split())


class FromCounters(Decisions):
    def test_attempts_are_divided_as_far_as_the_counters_allow(self):
        text = two_snapshots(newidle(0, "MC", count=200, balanced=120, failed=50, nobusyg=70, nobusyq=6))
        report = self.decisions(text)
        self.assertEqual(counts_of(report, "MC", "newidle"), {
            "moved": 30, "not-its-turn": 44, "no-busiest-group": 70, "no-busiest-queue": 6, "failed": 50})
        self.assertEqual([report[name] for name in ["refusals", "refused_processes", "placements"]], [[], [], []])
        self.assertIn("NEWIDLE SMT MC attempts 0 200 moved - 15% not-its-turn - 22% no-busiest-group - 35% "
                      "no-busiest-queue - 3% failed - 25% note:", self.words(text, "--by", "decision"))

    def test_real_captures_add_up_to_the_kernels_attempts(self):
        for name in ["v15-plain", "v16-plain", "v17-numa-ring", "v17-pinned"]:
            before, after = (parse(path.read_text()) for path in pair(name))
            rows = self.json("report", *pair(name), "--by", "decision")["decisions"]
            for kind in IDLE_TYPES:
                attempts = sum(new[f"{kind}_lb_count"] - old[f"{kind}_lb_count"] for cpu in after
                               for (_, old), (_, new) in zip(before[cpu][1], after[cpu][1]))
                self.assertEqual(sum(row["count"] for row in rows if row["idle_type"] == kind), attempts, name)
        rows = self.json("report", CAPTURES / "v17-pinned/perf.data", "--by", "decision")["decisions"]
        self.assertGreater(sum(row["count"] for row in rows), 0)

    def test_the_shares_that_are_shown_add_up_to_100(self):
        rng = random.Random(1)
        for _ in range(40):
            moved, turn, group, queue, failed = (rng.choice([1, 7, rng.randrange(1, 999)]) for _ in range(5))
            text = two_snapshots(newidle(0, "MC", count=moved + turn + group + queue + failed, failed=failed,
                                         balanced=turn + group + queue, nobusyg=group, nobusyq=queue))
            shown = re.findall(r"([<>]?)(\d+)%", self.words(text, "--by", "decision", "--level", "MC"))
            percents = [int(number) + {"<": -1, ">": 1, "": 0}[sign] for sign, number in shown]
            self.assertEqual(sum(percents), 100)
            for percent, count in zip(percents, [moved, turn, group, queue, failed], strict=True):
                self.assertLess(abs(percent - 100 * count / (moved + turn + group + queue + failed)), 1)

    def test_one_snapshot_gives_bounds_and_no_differences(self):
        text = Machine().add(0, "MC", newidle_lb_count=9, newidle_lb_failed=4).add(0, sched_count=5).text()
        rows = by("outcome", [row for row in self.decisions(text)["decisions"]
                              if (row["level"], row["idle_type"]) == ("MC", "newidle")])
        self.assertEqual([(rows[name]["count"], rows[name]["share_pct"], rows[name]["complete"])
                          for name in ["failed", "moved"]], [(4, None, False), (None, None, False)])

    def test_csv_has_a_row_for_each_outcome(self):
        text = two_snapshots(newidle(3, "SMT", count=8, failed=2))
        rows = csv.DictReader(self.out("report", "-", "--by", "decision", "--csv", input=text).splitlines())
        self.assertEqual([list(row.values()) for row in rows if row["count"] != "0"],
                         [["SMT", "newidle", "moved", "75", "6", "true"],
                          ["SMT", "newidle", "failed", "25", "2", "true"]])

    def test_a_field_of_the_probes_says_what_it_needs(self):
        for command in [["report", *pair("v17-plain")], ["diff", *[self.write("a", decided("", probes=None))] * 2]]:
            self.refuses("'refused_cache_hot' needs .*--decisions", *command, "--fields", "refused_cache_hot", status=2)


class FromProbes(Decisions):
    def test_every_count_is_a_column_of_its_cpu_level_and_idle_type(self):
        rng = random.Random(2)
        counts = {(cpu, level, kind): {key(name): rng.randrange(1000) for name in OUTCOMES[:-1] + REASONS}
                  for cpu in range(4) for level in ["SMT", "MC"] for kind in IDLE_TYPES}
        lines = "".join(outcomes(*place, **own) + refusals(*place, **own) for place, own in counts.items())
        report = self.decisions(decided(lines, lines))
        for (cpu, level, kind), own in counts.items():
            counters = by("level", report["cpus"][cpu]["domains"])[level]["counters"]
            for name, count in own.items():
                field = f"refused_{name}" if name in map(key, REASONS) else f"outcome_{name}"
                self.assertEqual(counters[f"{kind}_{field}"], 2 * count)
                self.assertEqual(counters[field], 2 * sum(counts[cpu, level, its][name] for its in IDLE_TYPES))
        self.assertEqual(counts_of(self.decisions(decided(lines), "-C", "1-2"), "SMT", "idle"),
                         {name: sum(counts[cpu, "SMT", "idle"][key(name)] for cpu in (1, 2)) for name in OUTCOMES[:-1]})

    def test_reasons_are_ranked_with_running_last(self):
        run = decided(refusals(running=90, affinity=3, cache_hot=20) + refusals(kind="busy", affinity=4))
        rows = self.decisions(run, "--level", "MC")["refusals"]
        self.assertEqual([(row["reason"], row["count"]) for row in rows if row["count"]],
                         [("cache-hot", 20), ("affinity", 7), ("running", 90)])
        self.assertIn("refused mostly for - cache-hot REFUSED FOR", self.words(run, "--by", "decision"))

    def test_processes_are_summed_for_the_cpus_level_and_time(self):
        run = decided(refused("affinity", 5) + refused("cache-hot", 6, 8, "db", cpu=3) + refused("other", 1, 0, "cc1"),
                      refused("affinity", 4, level="SMT"))

        def listed(*args):
            return [(row["name"], row["pid"], row["reason"], row["count"])
                    for row in self.decisions(run, *args)["refused_processes"]]
        self.assertEqual(listed(), [("api", 7, "affinity", 9), ("db", 8, "cache-hot", 6), ("cc1", None, "other", 1)])
        self.assertEqual(listed("-C", 3), [("db", 8, "cache-hot", 6)])
        self.assertEqual([listed("--level", "SMT"), listed("--from", 1)], [[("api", 7, "affinity", 4)]] * 2)

    def test_a_name_stays_text(self):
        run = decided(refused("affinity", 5, name="<b>\x1b[2J|*"))
        self.assertIn("<b>\\x1b[2J|*/7", self.words(run, "--by", "decision"))
        for options in [["--html"], ["--html", "--by", "decision"], ["--markdown", "--by", "decision"]]:
            self.assertNotRegex(self.words(run, *options), r"[^\\]<b>\\|\x1b")

    def test_work_for_a_sleeping_cpu_is_booked_to_both(self):
        run = decided("by-others 2 4 30\nby-others 3 2 12\nfor-others 1 42 5000\n")
        cpus = self.report(run)["cpus"]
        self.assertEqual([(cpu["counters"]["attempts_for_others"], cpu["counters"]["balance_for_others_ns"],
                           [domain["counters"]["attempts_by_others"] for domain in cpu["domains"]]) for cpu in cpus],
                         [(0, 0, [0, 0]), (42, 5000, [0, 0]), (0, 0, [0, 30]), (0, 0, [12, 0])])
        self.assertIn("TOOK CPU 1 42 5.00 us WOKEN", self.words(run, "--by", "decision"))

    def test_wake_ups_onto_sched_idle_tasks_and_wakers_are_apart(self):
        counts = {("previous", "idle", None): 1, ("previous", "busy", None): 2, ("waker", "busy", "same-cache"): 4,
                  ("same-cache", "busy", "other-cache"): 8, ("other-cache", "sched-idle", "same-cache"): 16,
                  ("waker", "sync", "other-cache"): 32, ("previous", "not-chosen", None): 64}
        run = decided(placements(1, counts))
        report = self.decisions(run)
        rows = [row for row in report["placements"] if row["count"]]
        self.assertEqual({(row["choice"], row["target"], row["idle_cpu"]): row["count"] for row in rows}, counts)
        self.assertEqual([row["count"] for row in rows if row["idle_cpu_allowed"]], [4, 8])
        fields = [*(f"to_{key(name)}" for name in CHOICES), "onto_idle", "onto_busy", "onto_sched_idle", "onto_sync",
                  "not_chosen", "beside_idle"]
        self.assertEqual([report["cpus"][1]["counters"][f"wakeups_{name}"] for name in fields],
                         [67, 36, 8, 16, 1, 14, 16, 32, 64, 12])
        self.assertIn("was idle, 12 wake-ups queued behind other tasks, 16 went onto SCHED_IDLE tasks, 32 went onto",
                      self.words(run))

    def test_the_first_screen_has_each_levels_outcomes(self):
        run = decided(outcomes(moved=10, no_busiest_group=50, all_pinned=4, one_task=6) + refusal("cache-hot", 30)
                      + outcomes(level="SMT", one_task=3, too_big=1))
        self.assertIn("OUTCOMES ATTEMPTS MOVED BALANCED PINNED FAILED MAIN REASON SMT 4 0% 0% 0% 100% one-task "
                      "MC 100 10% 50% 4% 36% cache-hot", self.words(run))
        self.assertRegex(self.out("report", "-", "--html", input=run), "(?s)Decisions.*all-refused.*api/7")

    def test_a_missing_probe_leaves_its_values_absent(self):
        def report(*missing):
            lines = outcomes(moved=1, failed=2) + refusals(other=5) + placements(0, {("waker", "idle", None): 3})
            return self.decisions(decided(lines, probes=[probe for probe in PROBES if probe not in missing],
                                          counters=[newidle(2, "MC", count=7, failed=3)]))
        without_llc = report("llc_refusals")
        self.assertEqual([by("reason", without_llc["refusals"])[name]["count"] for name in ["other", "llc-preference"]],
                         [5, None])
        self.assertNotIn("refused_llc_preference", without_llc["levels"][1]["counters"])
        without_reasons = report("refusals", "llc_refusals")
        self.assertEqual((counts_of(without_reasons, "MC", "newidle")["failed"], without_reasons["refusals"]), (2, []))
        self.assertNotIn("outcome_one_task", without_reasons["levels"][1]["counters"])
        without_any = report(*PROBES)
        self.assertEqual((counts_of(without_any, "MC", "newidle")["failed"], without_any["placements"]), (3, []))
        self.assertRegex(self.words(decided("", probes=[]), "--by", "level", "--fields", "refused_affinity"), "MC -")

    def test_a_loss_makes_bounds_of_what_it_touches_and_shares_leave_it_out(self):
        lines = refusal("affinity", 3) + placements(0, {("waker", "idle", None): 3})
        for loss, bounds in {"decisions": ["decisions", "refusals", "refused_processes"],
                             "refused": ["refused_processes"], "placements": ["placements"]}.items():
            report = self.decisions(decided(lines, f"lost {loss} 1\n"))
            self.assertEqual([name for name in ["decisions", "refusals", "refused_processes", "placements"]
                              if not all(row["complete"] for row in report[name])], bounds)
            self.assertIn("trace-lost", codes(report["notes"]))
        run = decided(outcomes(moved=1, too_big=3), outcomes(moved=96) + "lost decisions 1\n")
        self.assertIn("attempts >=100 moved 25% too-big 75%", self.words(run, "--by", "decision", "--level", "MC"))

    def test_counts_of_a_domain_that_is_not_in_the_tree_are_a_loss(self):
        report = self.decisions(decided(outcomes(moved=1).replace(" 2 4 ", " 2 3 ")))
        self.assertEqual({row["complete"] for row in report["decisions"]}, {False})

    def test_a_bad_line_costs_only_itself(self):
        for line in ["outcomes 2 4 1 2\n", "refused 2 4 affinity x 1\ta\n", "by-others 2 0 1\n",
                     "for-others 99999 1 1\n"]:
            report = self.decisions(decided(line + outcomes(moved=5)))
            self.assertEqual(counts_of(report, "MC", "newidle")["moved"], 5)
            self.assertIn("bad-lines", codes(report["notes"]), line)

    def test_the_words_of_the_tables_are_explained(self):
        for word, field in {"too-big": "outcome_too_big", "cache-hot": "refused_cache_hot", "sync": "wakeups_onto_sync",
                            "SAME-CACHE": "wakeups_to_same_cache", "not-chosen": "wakeups_not_chosen"}.items():
            self.assertEqual(self.out("explain", word), self.out("explain", field))

    def test_a_diff_opens_with_the_refusals_that_changed(self):
        old, new = (self.write(name, decided(refusal("cache-hot", count))) for name, count in [("a", 500), ("b", 100)])
        text = " ".join(self.out("diff", old, new).split())
        self.assertRegex(text, "^The largest change: cache-hot refusals at MC -80%.* refused_cache_hot run 500 100")
        rows = self.json("diff", self.write("c", decided("", probes=None)), new)["rows"]
        self.assertEqual(by("name", rows)["refused_cache_hot"]["values"], [None, 100])


class Causes(Decisions):
    def finding(self, lines="", **options):
        options = {"waited": 900, "wasted": 800, "busy": [100, 100, 0, 0], **options}
        return by("code", self.report(stranded(lines, **options))["findings"])["waiting-beside-idle"]

    def failed_pulls(self, lines, failed=165, moved=0, **options):
        counters = [newidle(2, "MC", count=failed + moved, failed=failed)]
        run = stranded(lines, waited=300, counters=counters, **options)
        return by("code", self.report(run)["findings"]).get("failed-pulls")

    def test_each_reason_is_quoted_with_its_own_remedy(self):
        for reason, words, commands in [
                ("cache-hot", "as cache-hot 40 times, above all api/7", [f"echo 500000 > {COST}"]),
                ("llc-preference", "for LLC preference 40 times",
                 ["echo 0 > /sys/kernel/debug/sched/llc_balancing/enabled"]),
                ("throttled", "Raise the quota", []), ("other", "not eligible", [])]:
            options = {"tunables": {"migration_cost_ns": 10**7}}
            for finding in [self.finding(refusal(reason, 40), **options),
                            self.failed_pulls(refusal(reason, 40), 40, **options)]:
                self.assertIn(words, finding["message"])
                self.assertEqual((finding["basis"], finding["commands"]), ("measured", commands))

    def test_a_tunable_that_changed_in_the_run_is_taken_from_the_samples(self):
        def finding(*values):
            intervals = [stranding(refusal("cache-hot", 40) + f"tunable migration_cost_ns {ns}\n", 900, 800, number=n)
                         for n, ns in enumerate(values, 1)]
            run = decided(*intervals, tunables={"migration_cost_ns": 500000}, busy=[100, 100, 0, 0])
            return by("code", self.report(run)["findings"])["waiting-beside-idle"]
        self.assertEqual(finding(7, 9_000_000)["commands"], [f"echo 500000 > {COST}"])
        restored = finding(9_000_000, 500000)
        self.assertIn("For a time migration_cost_ns was 9,000,000", restored["message"])
        self.assertEqual(restored["commands"], [])

    def test_few_refusals_are_no_cause(self):
        for count, moved, is_cause in [(10, 40, True), (9, 0, False), (10, 41, False)]:
            text = self.finding(refusal("cache-hot", count) + outcomes(moved=moved))["message"]
            self.assertEqual(("cache-hot" in text, "No refusal explains it" in text), (is_cause, not is_cause))

    def test_far_more_stray_wake_ups_in_one_cache_outweigh_the_refusals(self):
        for wakeups, idle, is_cause in [(99, "same-cache", True), (100, "same-cache", False),
                                        (900, "other-cache", True)]:
            lines = refusal("cache-hot", 20) + placements(0, {("previous", "busy", idle): wakeups})
            text = self.finding(lines)["message"]
            self.assertIn(f"{wakeups} of {wakeups} wake-ups", text)
            self.assertEqual("cache-hot" in text, is_cause)

    def test_queues_on_cpus_that_are_often_idle_get_the_balancers_reason_too(self):
        run = stranded(refusal("cache-hot", 40), waited=900, wasted=800, busy=[40] * 4)
        self.assertIn("as cache-hot 40 times", message(self.report(run)["findings"], "unexplained-waiting"))
        for wasted, is_denied in [(225, False), (224, True)]:
            findings = self.report(stranded(waited=900, wasted=wasted, busy=[40] * 4, probes=None))["findings"]
            self.assertEqual("No setting would help" in message(findings, "unexplained-waiting"), is_denied)

    def test_migration_cost_is_lowered_only_if_it_can_be(self):
        for tunables, commands in [({"migration_cost_ns": 500000}, [f"echo 50000 > {COST}"]),
                                   ({"migration_cost_ns": 0}, []), ({}, [])]:
            self.assertEqual(self.finding(refusal("cache-hot", 40), tunables=tunables)["commands"], commands)

    def test_refusals_of_other_processes_are_not_the_cause(self):
        lines = refusal("cache-hot", 21) + outcomes(all_pinned=500) + refusals(affinity=900)
        lines += refused("affinity", 900, pid=9, name="pinned")
        for finding in [self.finding(lines), self.failed_pulls(lines, 21)]:
            self.assertIn("as cache-hot 21 times", finding["message"])
            self.assertNotIn("pinned", finding["message"])

    def test_confinement_quotes_the_refusals_for_affinity(self):
        finding = self.finding(refusal("affinity", 33), allowed="0", wasted=0)
        self.assertIn("The balancer refused them 33 times for affinity.", finding["message"])
        self.assertEqual(finding["commands"], ["taskset -pc 0,2-3 7"])

    def test_a_task_that_is_barred_from_the_cpu_that_pulls_is_allowed_on_it(self):
        finding = self.failed_pulls(refusal("affinity", 165), allowed="0-1,3")
        self.assertEqual(finding["commands"], ["taskset -pc 0-3 7"])

    def test_a_source_with_one_task_is_no_reason_to_tune(self):
        finding = self.failed_pulls(outcomes(one_task=165) + refusal("cache-hot", 18), failed=183,
                                    tunables={"migration_cost_ns": 500000})
        self.assertRegex(finding["message"], "failed 183 of 183 pulls .* cause: 165 of them found at most one task")
        self.assertNotIn("migration_cost", finding["message"])
        self.assertIn("Of 180 attempts by idle CPUs at MC, 165 saw no queue, 7 were another CPU's turn, 3 could take "
                      "no task and 5 moved one",
                      self.finding(outcomes(one_task=165, moved=5, not_its_turn=7, too_big=3))["message"])

    def test_a_delayed_task_explains_a_failed_pull_but_no_waiting(self):
        self.assertIn("not yet dequeued 165 times", self.failed_pulls(refusal("delayed", 165))["message"])
        self.assertNotIn("dequeued", self.finding(refusal("delayed", 165))["message"])

    def test_probes_that_are_missing_or_lost_all_give_no_reason(self):
        for finding in [self.finding(probes=[]), self.finding("lost decisions 900\n")]:
            self.assertRegex(finding["message"], "left them there for at least 800.0 ms while .* was idle.$")

    def test_without_the_probes_no_reason_is_guessed(self):
        finding = self.failed_pulls("", probes=None)
        self.assertEqual((finding["basis"], finding["commands"]), ("unknown", []))
        for text in [finding["message"], self.finding(probes=None)["message"]]:
            self.assertIn("'record --decisions' measures why", text)
            self.assertNotIn("migration_cost", text)

    def test_with_reasons_fewer_failures_make_a_finding(self):
        for count, moved, one_task, is_found in [(20, 20, 0, True), (19, 0, 0, False), (20, 21, 0, False),
                                                 (19, 0, 9, False)]:
            lines = refusal("cache-hot", count) + outcomes(moved=moved, one_task=one_task)
            self.assertEqual(bool(self.failed_pulls(lines, count + one_task, moved)), is_found)
        self.assertIn("With --decisions, 50% and 20 are enough", " ".join(self.out("explain", "failed-pulls").split()))

    def test_tasks_too_big_for_the_imbalance(self):
        self.assertIn("19 pulls by idle CPUs found only tasks that were too big",
                      self.finding(outcomes(too_big=19, moved=1))["message"])

    def test_wake_ups_beside_an_idle_cpu_are_named_when_they_are_many(self):
        for beside, others, is_named in [(20, 180, True), (19, 0, False), (20, 181, False)]:
            counts = {("previous", "busy", "other-cache"): beside, ("previous", "idle", None): others}
            self.assertEqual(f"{beside} of {beside + others} wake-ups queued on a busy CPU while one idled, mostly"
                             in self.finding(placements(0, counts))["message"], is_named)

    def test_sis_util_is_suspected_only_for_an_idle_cpu_in_the_same_cache(self):
        for idle, feature, is_named in [("same-cache", "on", True), ("same-cache", "off", False),
                                        ("other-cache", "on", False)]:
            finding = self.finding(placements(0, {("previous", "busy", idle): 50}),
                                   tunables={"features/SIS_UTIL": feature})
            self.assertEqual("--set SIS_UTIL=on,off" in finding["message"], is_named)

    def test_nr_migrate_of_0_comes_first_with_or_without_the_probes(self):
        for probes in [PROBES, None]:
            finding = self.finding(outcomes(all_pinned=12), tunables={"nr_migrate": 0}, probes=probes)
            self.assertIn("cause: nr_migrate is 0", finding["message"])
            self.assertEqual(finding["commands"], ["echo 32 > /sys/kernel/debug/sched/nr_migrate"])

    def test_a_level_that_never_balances_on_going_idle_comes_first(self):
        finding = self.finding(topology=settings(1, flags="SD_WAKE_AFFINE"), cmdline="quiet relax_domain_level=1")
        self.assertIn("cause: MC never balances on going idle, as the boot parameter relax_domain_level=1 clears "
                      "SD_BALANCE_NEWIDLE. Boot without", finding["message"])

    def test_futile_searches_quote_their_refusals(self):
        run = stranded(refusal("affinity", 300), waited=900, wasted=0, allowed="0",
                       counters=[newidle(2, "MC", count=300)])
        finding = by("code", self.report(run)["findings"])["futile-newidle"]
        self.assertEqual(finding["basis"], "measured")
        self.assertIn("refused for affinity 300 times, above all api/7", finding["message"])


class Wasted(Decisions):
    def test_it_is_remarked_on_from_a_quarter_of_the_waiting_and_50_ms(self):
        for waited, wasted, is_much in [(200, 50, True), (201, 50, False), (60, 49, False)]:
            run = stranded(waited=waited, wasted=wasted, probes=None)
            self.assertEqual(self.report(run)["findings"], [])
            self.assertEqual("much-wasted" in codes(self.report(run)["notes"]), is_much)
            self.assertEqual(self.words(run).count(f"For at least {wasted}.00 ms of all {waited}.0 ms"), is_much)

    def test_the_workloads_counts_though_others_wait_far_more(self):
        run = stranded(f"cpu 1 {SECOND} 0 0\n")
        self.assertNotIn("much-wasted", codes(self.report(run)["notes"]))
        self.assertIn("100.0 ms of the workload's 200.0 ms", message(self.report(run, "-p", 7)["notes"], "much-wasted"))

    def test_it_has_the_cause_unless_a_finding_does(self):
        lines = refusal("cache-hot", 12)
        self.assertRegex(self.words(stranded(lines)), "WASTED For .* across MC. Measured cause: .* cache-hot 12 times")
        found = stranded(lines, waited=900, wasted=800, busy=[100, 100, 0, 0])
        self.assertEqual(self.words(found).count("cache-hot 12 times"), 1)

    def test_the_heading_is_of_one_column(self):
        text = self.out("report", "-", input=stranded())
        self.assertEqual(re.findall(r"(?m)^(\w+) .*(WASTED|IDLE-THERE)>=", text),
                         [("DOMAIN", "WASTED"), ("MOVES", "IDLE-THERE")])


class Settings(Decisions):
    def test_each_level_has_its_flags_and_tunables(self):
        run = decided("", topology=settings(0, tunables="2 4 16 110 0") + settings(1, "0-1")
                      + settings(1, "2-3", "SD_NUMA"))
        rows = self.json("topology", "-", input=run)["level_settings"]
        self.assertEqual(rows[0], {"level": "SMT", "cpus": "0-3", "flags": FLAGS, "min_interval": 2, "max_interval": 4,
                                   "busy_factor": 16, "imbalance_pct": 110, "cache_nice_tries": 0})
        self.assertEqual([(row["level"], row["cpus"], row["flags"]) for row in rows[1:]],
                         [("MC", "0-1", FLAGS), ("MC", "2-3", "SD_NUMA")])
        self.assertRegex(" ".join(self.out("topology", "-", input=run).split()),
                         f"SMT {FLAGS} MC CPUs 0-1: {FLAGS} MC CPUs 2-3: SD_NUMA .* SMT 2 4 16 110 0 MC on 0-1 4 8")

    def test_they_are_read_from_debugfs_and_follow_the_level_and_not_the_index(self):
        machine = Machine()
        machine.offline = {1}
        root = self.sysroot(machine.rebuild())
        for cpu, chain in machine.chains.items():
            for index, (level, span, _) in enumerate(chain):
                files = {"flags": f"SD_{level} \n", "min_interval": len(span), "max_interval": 9, "busy_factor": 16,
                         "imbalance_pct": 117, "cache_nice_tries": 1}
                for name, value in files.items():
                    self.write(f"root/sys/kernel/debug/sched/domains/cpu{cpu}/domain{index}/{name}", str(value))
        self.call("record", "-q", "--sysroot", root, "--", "true")
        for args in [["--sysroot", root], ["schedstats.data"]]:
            self.assertEqual([(row["level"], row["cpus"], row["flags"], row["min_interval"])
                              for row in self.json("topology", *args)["level_settings"]],
                             [("SMT", "2-3", "SD_SMT", 2), ("MC", "0,2-3", "SD_MC", 3)])

    def test_a_cleared_flag_is_noted_with_its_origin(self):
        topology = settings(0) + settings(1, "0-1") + settings(1, "2-3", "SD_WAKE_AFFINE")
        for cmdline, origin in [("relax_domain_level=1", "the boot parameter relax_domain_level=1"),
                                ("relax_domain_level=-1", "a cpuset's"), ("-- relax_domain_level=1", "a cpuset's")]:
            self.assertRegex(self.words(decided("", topology=topology, cmdline=cmdline)),
                             f"note: CPUs 2-3 never balance on going idle at MC: .*{origin}")
        changed = decided(outcomes(2, moved=1) + outcomes(3, moved=1), topology=topology)
        self.assertNotIn("no-newidle", codes(self.report(changed)["notes"]))

    def test_without_flags_the_counters_show_it_after_200_chances(self):
        def notes(chances, attempts=0):
            return self.report(two_snapshots(newidle(0, "SMT", count=chances, balanced=chances, nobusyg=chances),
                                             newidle(1, "MC", count=attempts)))["notes"]
        self.assertRegex(message(notes(200), "no-newidle"),
                         "^No CPU balanced on going idle at MC, in 200 chances. Either")
        self.assertEqual([notes(199), notes(200, 1)], [[], []])

    def test_a_diff_says_how_many_runs_had_a_note(self):
        cleared, plain = (decided("", topology=settings(1, flags=flags)) for flags in ["SD_NUMA", FLAGS])
        sides = self.write("a", cleared * 2), "--vs", self.write("b", plain + cleared + plain)
        notes = self.json("diff", *sides)["notes"]
        self.assertEqual([note["message"].split(": ")[0] for note in notes if note["code"] == "no-newidle"],
                         [str(self.dir / "a"), f"{self.dir / 'b'}, in 1 of 3 runs"])

    def test_no_attempt_at_any_level_means_nothing_unless_a_queue_was_overloaded(self):
        for pulls, is_noted in [(20, True), (19, False)]:
            text = two_snapshots((0, None, {"sched_goidle": 500, "sched_count": 1000}),
                                 (0, "MC", {"idle_lb_count": pulls, "idle_lb_gained": pulls}))
            self.assertEqual("no-newidle" in codes(self.report(text)["notes"]), is_noted)


class IdleTime(Decisions):
    def run_of(self, ran, slices=10**6, busy_attempts=0, waiting=4.75):
        """Ten minutes in which each CPU runs for a share of the time."""
        counts = {"rq_cpu_time": round(ran * 600 * SECOND), "run_delay": round(waiting * 600 * SECOND),
                  "pcount": slices,
                  "sched_count": 2 * slices, "sched_goidle": slices // 5}
        of_domain = {"idle_lb_count": 9000, "busy_lb_count": busy_attempts, "newidle_lb_count": 1000,
                     "newidle_lb_failed": 600}
        return two_snapshots(*(change for cpu in range(4) for change in [(cpu, None, counts), (cpu, "MC", of_domain)]),
                             machine=Machine(levels=[("MC", 4)]), jiffies=150_000)

    def summary(self, old, new):
        return self.json("diff", "--hz", 250, self.write("a", old), self.write("b", new))["summary"]

    def test_a_diff_opens_with_idle_time_beside_waiting(self):
        self.assertRegex(self.summary(self.run_of(0.83), self.run_of(0.80)),
                         r"^Idle time rose from about 17% to 20% while 19 tasks waited on average\. ")
        self.assertRegex(self.summary(self.run_of(0.80), self.run_of(0.83, waiting=3)),
                         "^Idle time fell from about 20% to 17% while 19 and then 12 tasks")

    def test_it_is_not_said_of_a_small_change_or_without_waiting(self):
        for old, new in [(self.run_of(0.99), self.run_of(0.975)), (self.run_of(0.83), self.run_of(0.8, waiting=0.2))]:
            self.assertNotIn("Idle time", self.summary(old, new))

    def test_run_time_is_no_measure_where_a_slice_may_be_open(self):
        for options in [{"slices": 1000}, {"busy_attempts": 1000}]:
            self.assertNotIn("Idle time", self.summary(self.run_of(0.83), self.run_of(0.5, **options)))

    def test_with_proc_stat_it_is_measured(self):
        def recording(busy):
            machine = Machine()
            run = Recording().sample(machine, 0, proc_stat([busy] * 4, 0))
            return run.sample(machine.tick().add(0, run_delay=3 * SECOND), 1, proc_stat([busy] * 4, 1)).end().bytes()
        self.assertRegex(self.summary(recording(90), recording(80)), "^Idle time rose from 10% to 20% while 3 tasks")

    def test_saturated_cpus_that_also_idle_are_not_called_seldom_idle(self):
        text = message(self.report(self.run_of(0.83), "--hz", 250)["findings"], "saturated")
        self.assertRegex(text, "about 83% busy.* Yet they idled for about 17% of it, and 6% of their pulls")
        self.assertNotIn("no balancing mends", text)
