"""The interval of a change, and which rows get the chance of a false alarm."""
import math
import random
import unittest

from support import SANITIZED, Case, Machine, Recording, by, pack
from test_diff import noisy_run


def scored(scores, wait=1000):
    machine = Machine()
    details = [{"type": "score", "name": name, "value": value} for name, value in scores.items()]
    recording = Recording(*details).sample(machine, 0).sample(machine.tick().add(0, run_delay=wait), 1)
    return recording.end(exit_status=0, elapsed_ns=str(10**9)).text()


class Comparing(Case):
    def sides(self, *sides):
        return [self.write(name, pack("".join(runs))).name for name, runs in zip("abcdefgh", sides)]

    def rows(self, *args):
        return by("name", [row for row in self.json("diff", *args)["rows"] if row["scope"] == "total"])

    def note(self, code, *args):
        return by("code", self.json("diff", *args)["notes"])[code]["message"]


class Intervals(Comparing):
    def interval(self, base, other):
        intervals = self.rows(*self.sides(*([scored({"s": value}) for value in side] for side in (base, other))))
        self.assertIsNone(intervals["s"]["intervals_pct"][0])
        return intervals["s"]["intervals_pct"][1]

    def assert_near(self, interval, low, high):
        for found, expected in zip(interval, (low, high)):
            self.assertAlmostEqual(found, expected, delta=abs(expected) / 500)

    def test_it_is_welchs_on_logarithms(self):
        """Each side's logarithms have a deviation of 0.1, so there are 4 degrees of freedom, and t is 2.776."""
        base = [math.exp(log) for log in (-0.1, 0, 0.1)]
        margin = 2.776 * 0.1 * math.sqrt(2 / 3)
        self.assert_near(self.interval(base, [2 * value for value in base]),
                         200 * math.exp(-margin) - 100, 200 * math.exp(margin) - 100)

    def test_one_stray_run_in_six_is_trimmed(self):
        """The winsorized logarithms are -0.1 and 0.1, thrice each; 4 runs are kept, and t is 3.182."""
        margin = 3.182 * math.sqrt(6 * 0.1**2 / (4 * 3))
        self.assert_near(self.interval([1] * 6, [2 * math.exp(log) for log in (-0.2, -0.1, -0.1, 0.1, 0.1, 5)]),
                         200 * math.exp(-margin) - 100, 200 * math.exp(margin) - 100)

    def test_zeros_and_negative_values(self):
        """Against a constant, the mean's standard error is 1 / sqrt(3), and t is 4.303."""
        margin = 100 * 4.303 / math.sqrt(3) / 10
        self.assert_near(self.interval([10] * 3, [0, 1, 2]), -100, -90 + margin)
        self.assert_near(self.interval([-10] * 3, [-6, -5, -4]), 50 - margin, 50 + margin)
        self.assertEqual([self.interval([0, 0, 0], [1, 2, 3]), self.interval([1], [2, 3])], [None, None])
        self.assertIsNone(self.interval([0, 1, 2], [5, 6, 7]))
        self.assertRegex(self.out("diff", "a", "b"), r"\n  s .* \+500% +\[unbounded\]\n")

    def test_a_change_within_noise_is_printed_with_its_interval(self):
        sides = self.sides(*([scored({"s": value}) for value in side] for side in ([5, 10, 10, 20], [6, 15, 15, 30])))
        self.assertRegex(self.out("diff", *sides), r"\n  s .* \+50% +\[-\d+%, \+\d+%\] ~\n")

    def test_the_interval_of_a_marked_change_does_not_cross_zero(self):
        self.assertEqual(self.interval([100, 101, 102, 103], [104, 105, 106, 200])[0], 0)


class Budget(Comparing):
    def noisy(self, runs, slowdown, score=None):
        rng = random.Random(slowdown)
        return [noisy_run(rng, slowdown, *([{"type": "score", "name": "ops", "value": score + i}] if score else []))
                for i in range(runs)]

    def test_a_named_field_is_tested_with_the_fewest_runs(self):
        """Four runs a side give a p of 2/70 at best, which only the first family may have."""
        sides = self.sides(self.noisy(4, 1), self.noisy(4, 1.001))
        self.assertEqual(self.rows(*sides)["sched_count"]["verdicts"][1], "untested")
        self.assertRegex(self.out("diff", *sides, "--fields", "sched_count"), r"sched_count .*\] ~\n")

    def test_a_score_is_not_hidden_by_the_counters_noise(self):
        sides = self.sides(self.noisy(4, 1, score=100), self.noisy(4, 1.001, score=104))
        self.assertAlmostEqual(self.rows(*sides)["ops"]["p"][1], 2 / 70)

    def test_the_rows_after_a_score_that_did_not_change_say_what_they_need(self):
        """They have 1%, which takes the 2/252 of five runs a side."""
        sides = self.sides(self.noisy(4, 1, score=100), self.noisy(4, 2, score=100))
        self.assertRegex(self.out("diff", *sides), r"(?s)^No score or named field changed.*\n  wait_ns [^\n]*\] \?\n")
        self.assertIn("need 1 more run of each", self.note("rows-untested", *sides))
        diff = self.json("diff", *self.sides(self.noisy(5, 1, score=100), self.noisy(5, 2, score=100)))
        self.assertRegex(diff["summary"], r"^The largest change: waiting \+")

    def test_the_runs_that_it_asks_for_are_enough_and_no_more(self):
        """Four changes have 0.75% each, which takes the 2/924 of six runs a side."""
        def verdict_and_notes(runs):
            sides = self.sides(*([scored({"s": 100 * side + i}) for i in range(runs)] for side in range(1, 6)))
            return self.rows(*sides)["s"]["verdicts"][1], by("code", self.json("diff", *sides)["notes"])
        self.assertIn("4 more of each would do: 'record -a -r 4'", verdict_and_notes(2)[1]["too-few-runs"]["message"])
        self.assertEqual(verdict_and_notes(5)[0], "untested")
        verdict, notes = verdict_and_notes(6)
        self.assertEqual((verdict, "too-few-runs" in notes), ("higher", False))

    def test_a_row_that_some_runs_lack_says_so(self):
        sides = self.sides([scored({"s": 1 + i}) for i in range(4)] + [scored({})], [scored({"s": 9})] * 5)
        self.assertRegex(self.out("diff", *sides), r"\n  s .*% +\?\n")
        self.assertIn("no value or only a lower bound: s.", self.note("rows-inexact", *sides))


NOISES = {
    "log-normal": lambda rng: rng.gauss(0, 0.05),
    "skewed": lambda rng: 0.05 * (rng.expovariate(1) - math.log(2)),
    "stray runs": lambda rng: rng.gauss(0, 0.03) + (0.5 if rng.random() < 0.08 else 0),
}


@unittest.skipIf(SANITIZED, "it is slow, on code that the other tests reach")
class Simulation(Comparing):
    """docs/reference/diff.md quotes what this prints. Each of a run's 32 scores is a trial of its own."""

    def coverage(self, seed, runs, noise, noisier, change):
        rng, covered = random.Random(seed), []
        for _ in range(20):
            sides = ([scored({f"s{i}": factor * math.exp(scale * noise(rng)) for i in range(32)}) for _ in range(count)]
                     for count, factor, scale in zip(runs, (1, 1 + change / 100), (1, noisier)))
            rows = self.rows(*self.sides(*sides))
            covered += [low <= change <= high for i in range(32) for low, high in [rows[f"s{i}"]["intervals_pct"][1]]]
        return 100 * sum(covered) / len(covered)

    def test_the_intervals_cover_the_true_change(self):
        """Of 640 trials at 95%, the share covered has a standard error of 0.9 points."""
        cases = [("log-normal", 1, 0), ("log-normal", 1, 10), ("log-normal", 4, -20), ("skewed", 1, 10),
                 ("stray runs", 1, 10)]
        for seed, (name, noisier, change) in enumerate(cases):
            shares = [self.coverage(100 * seed + sum(runs), runs, NOISES[name], noisier, change)
                      for runs in [(3, 3), (6, 6), (12, 5)]]
            print(f"{name}, x{noisier} noise, {change:+}%: covered", *(f"{share:.1f}%" for share in shares))
            self.assertTrue(all(92 <= share <= 99 for share in shares), shares)
