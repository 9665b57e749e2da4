"""Runs that differ in kernel, command or setting are never pooled unless --vs asks."""
import csv
import io

from support import Case, Machine, Recording, by, codes, pack


def run(score, row=None, column="", command="work {g}", settings={}, status=0, setup=None, notes=(), name="time",
        plain=True, **header):
    """One of `bench` if it has a row, and else one of `record`."""
    machine = Machine()
    details = [{"type": "score", "name": name, "value": score}, {"type": "command", "argv": command.split()},
               *({"type": "note", "code": code, "message": code} for code in notes),
               *({"type": "setting", "name": name, "value": value} for name, value in settings.items())]
    if row is not None:
        details.append({"type": "bench", "row": row, "column": column, "command": command, "setup": setup or "",
                        "plain_values": plain})
    recording = Recording(*details, **{"kernel": "6.1", **header}).sample(machine, 0).sample(machine.tick(), 1)
    return recording.end(exit_status=status, elapsed_ns=str(10**9)).text()


def runs(score, *cell, count=7, **options):
    """Their median is the score."""
    return "".join(run(score + (i - count // 2) / 100, *cell, **options) for i in range(count))


def loads(factor=1, column="", **options):
    return "".join(runs(factor * g, f"g={g}", column, **options) for g in (10, 40))


class Pooling(Case):
    def files(self, *texts):
        return [self.write(name, pack(text)).name for name, text in zip("abcdefg", texts)]

    def table(self, *args):
        """Gives the columns, and each row's medians."""
        table = self.json("diff", *args)
        self.assertEqual(table["kind"], "bench")
        return table["columns"], {diff["label"]: by("name", diff["rows"])["time"]["values"] for diff in table["diffs"]}

    def sides(self, *args):
        diff = self.json("diff", *args)
        return list(zip((side["label"] for side in diff["sides"]), by("name", diff["rows"])["time"]["values"]))


class Tables(Pooling):
    def test_files_have_a_column_each_and_loads_a_row_each(self):
        files = self.files(loads(), loads(2, kernel="6.2"), loads(1))
        self.assertEqual(self.table(*files), (["a", "b", "c"], {"g=10": [10, 20, 10], "g=40": [40, 80, 40]}))
        text = self.out("diff", *files[:2], "--labels", "base,patched")
        self.assertRegex(text, r"runs +7 of each, on 4 CPUs\ndiffers +kernel: 6.1 -> 6.2\n\n"
                               r"time +base +patched +CHANGE +95% INTERVAL\n"
                               r"g=10 +10 +±0% +20 +±0% +\+100% +\[\+\d+%, \+10\d%\] \*\n")
        self.assertIn("g=40, b: time is", self.call("diff", *files, "--fail-on", "time>5%", status=3).err)

    def test_a_setting_that_files_share_is_compared_with_itself(self):
        files = self.files(loads(1, "X=on") + loads(3, "X=off"), loads(2, "X=on") + loads(4, "X=off"))
        self.assertEqual(self.table(*files), (["a", "b"], {"g=10 X=on": [10, 20], "g=10 X=off": [30, 40],
                                                           "g=40 X=on": [40, 80], "g=40 X=off": [120, 160]}))
        self.assertEqual(self.table(*self.files(loads(1, "X=on"), loads(2, "X=off")))[0], ["a X=on", "b X=off"])

    def test_another_kernel_is_another_column(self):
        """What only follows from the kernel is in no label."""
        old, new = ({"settings": {"sched/base_slice_ns": ns}, "kernel": kernel}
                    for kernel, ns in [("6.1", "750"), ("6.2", "700")])
        files = self.files(loads(1, count=3, **old) + loads(2, **new) + loads(1, count=5, **old))
        self.assertEqual(self.table(*files), (["6.1", "6.2"], {"g=10": [10, 20], "g=40": [40, 80]}))
        self.assertRegex(self.out("diff", *files),
                         r"7 to 8 of each, on 4 CPUs\ndiffers +sched/base_slice_ns: 750 -> 700\n")
        self.assertEqual(self.table(*files, "--labels", "base,patched")[0], ["base", "patched"])
        self.refuses("1 label for 2 columns", "diff", *files, "--labels", "base", status=2)

    def test_each_way_to_differ_names_its_column(self):
        for one, other, labels in [
                ({"kernel_build": "#1 SMP"}, {"kernel_build": "#2 SMP"}, ["kernel_build 1", "kernel_build 2"]),
                ({"cmdline": "ro quiet"}, {"cmdline": "ro quiet preempt=full"}, ["cmdline 1", "cmdline 2"]),
                ({"hostname": "x"}, {"hostname": "y"}, ["hostname=x", "hostname=y"]),
                ({}, {"setup": "sync"}, ["setup=none", "setup=sync"]),
                ({"settings": {"sched/features/F": "on"}}, {"settings": {"sched/features/F": "off"}},
                 ["F=on", "F=off"])]:
            self.assertEqual(self.table(*self.files(loads(1, **one) + loads(2, **other))),
                             (labels, {"g=10": [10, 20], "g=40": [40, 80]}))

    def test_a_kernel_is_named_also_where_the_settings_already_separate_the_runs(self):
        files = self.files(loads(1, "X=on") + loads(2, "X=off", kernel="6.2"))
        self.assertEqual(self.table(*files)[0], ["6.1 X=on", "6.2 X=off"])

    def test_what_a_row_or_a_column_itself_changes_separates_nothing(self):
        files = self.files("".join(runs(10, f"n={n}", f"smt={smt}", settings={"sched/base_slice_ns": f"{n}{smt}"})
                                   for n in (1, 2) for smt in (0, 1)))
        self.assertEqual(self.table(*files)[0], ["smt=0", "smt=1"])
        self.assertIn("differs  sched/base_slice_ns: 10 -> 11\n", self.out("diff", *files))

    def test_a_setting_that_is_unknown_in_some_runs_separates_nothing(self):
        files = self.files(loads() + loads(settings={"governor": "performance"}))
        self.assertEqual(self.table(*files), ([""], {"g=10": [10], "g=40": [40]}))

    def test_the_order_of_the_options_separates_nothing(self):
        files = self.files(runs(1, "", "a=1 b=2") + runs(1, "", "b=2 a=1") + runs(3, "", "b=1 a=2"))
        self.assertEqual(self.table(*files), (["a=1 b=2", "b=1 a=2"], {"": [1, 3]}))
        files = self.files(runs(1, "", "e=x N=1 M=9", plain=False) + runs(3, "", "e=x M=9 N=1", plain=False))
        self.assertEqual(self.table(*files)[1], {"": [1, 3]})

    def test_the_columns_do_not_depend_on_the_order_within_a_round(self):
        def cell(column, value, row=""):
            return runs(1, row, column, settings={"s": value})
        for first in [cell("s=1", "1") + cell("s=2", "2"), cell("s=2", "2") + cell("s=1", "1")]:
            files = self.files(first + cell("x=0", "2") + cell("x=0", "1"))
            self.assertEqual(self.table(*files)[0], ["s=2 s=2", "s=2 x=0", "s=1 s=1", "s=1 x=0"])
        files = self.files("".join(cell("X=on", f"{g + batch}", f"g={g}") for batch in (0, 5) for g in (1, 2)))
        self.assertEqual(self.table(*files), (["s 1 X=on", "s 2 X=on"], {"g=1": [1, 1], "g=2": [1, 1]}))

    def test_an_option_may_name_the_score_of_one_command(self):
        files = self.files("".join(runs(value, "", f"X={value}", command=name, name=name)
                                   for name in ["time", "ops"] for value in (1, 2)))
        self.assertRegex(self.call("diff", *files, "--fail-on", "ops>5%", status=3).err, r"^\S+ \[2\], X=2: ops is")
        self.assertRegex(self.out("diff", *files, "--fields", "ops"), r"\nops .*\n\[2\] .*\+100%.*\n\n")

    def test_a_threshold_does_not_pass_because_runs_lost_their_setting(self):
        files = self.files(runs(1, "", "X=1") + run(2, "", "X=2") + runs(2, "", "X=2", notes=["setting-changed"]))
        self.assertIn("7 of its 8 runs failed", self.call("diff", *files, "--fail-on", "time>5%", status=3).err)

    def test_many_settings_that_differ_share_a_line(self):
        files = self.files(*(loads(settings={f"s{i}": value for i in range(9)}) for value in "01"))
        self.assertIn("s5: 0 -> 1\ndiffers  also s6, s7, s8; --all has their values\n", self.out("diff", *files))
        self.assertIn("s8: 0 -> 1", self.out("diff", *files, "--all"))

    def test_an_older_recordings_domain_is_named_by_its_level(self):
        files = self.files(*(loads(settings={"sched/domains/domain1/busy_factor": value}) for value in "48"))
        self.assertIn("differs  MC/busy_factor: 4 -> 8", self.out("diff", *files))

    def test_another_command_has_rows_of_its_own(self):
        files = self.files(runs(1, "", "X=on") + runs(5, "", "X=off", command="other"))
        self.assertEqual(self.table(*files), (["X=on", "X=off"], {"[1]": [1], "[2]": [5]}))
        self.assertEqual([diff["command"] for diff in self.json("diff", *files)["diffs"]], ["work {g}", "other"])
        text = self.out("diff", *files)
        self.assertRegex(text, r"^command +\[1\] work \{g\}\ncommand +\[2\] other\n")
        self.assertNotIn("+400%", text)

    def test_files_with_a_command_each_say_so(self):
        text = self.out("diff", *self.files(loads(), loads(2, command="new/work {g}")))
        self.assertRegex(text, r"^runs .*\ndiffers +command: work \{g\} -> new/work \{g\}\n")

    def test_vs_pools_kernels_but_never_loads(self):
        files = self.files(loads(count=3), loads(count=3, kernel="6.2"), loads(2))
        args = [*files[:2], "--vs", files[2]]
        self.assertEqual(self.table(*args), (["a +1", "c"], {"g=10": [10, 20], "g=40": [40, 80]}))
        self.assertIn("mixed-runs", codes(self.json("diff", *args)["notes"]))

    def test_a_threshold_on_one_column_is_not_passed_in_silence(self):
        self.assertIn("only one column", self.call("diff", *self.files(loads()), "--fail-on", "time>5%").err)

    def test_a_note_has_no_empty_label(self):
        text = self.out("diff", *self.files(loads() + run(1, "g=10", status=1)))
        self.assertIn("note: g=10: Left out 1 run", text)
        self.assertNotRegex(self.out("diff", "a", "--all"), r": [:,]")

    def test_a_wide_table_fits_in_100_columns_and_loses_no_change(self):
        names = ["6.15.0-rc1-00042-gdeadbeef-dirty", "6.15.0-rc1-00043-gfeedface-dirty"]
        files = self.files("".join(loads(factor, f"migration_cost_ns={factor}00000", kernel=name)
                                   for name, factors in zip(names, [(1, 2, 3), (4, 5, 6)]) for factor in factors))
        lines = self.out("diff", *files).splitlines()
        self.assertLessEqual(max(map(len, lines)), 100)
        self.assertIn(f"column   F is {names[1]} migration_cost_ns=600000", lines)
        self.assertEqual([word for line in lines if line.startswith("g=10") for word in line.split() if word[0] == "+"
                          and word[-1] == "%"], ["+100%", "+200%", "+300%", "+400%", "+500%"])

    def test_csv_has_the_intervals_last(self):
        files = self.files(loads(), loads(2), loads(3))
        row = next(csv.DictReader(io.StringIO(self.out("diff", "--csv", *files))))
        self.assertEqual(list(row)[-5:], ["c verdict", "b low_pct", "b high_pct", "c low_pct", "c high_pct"])
        self.assertEqual([round(float(value)) for value in list(row.values())[-4:]], [99, 101, 199, 201])


class Diffs(Pooling):
    def test_an_input_with_unlike_runs_is_several_sides(self):
        files = self.files(runs(1) + runs(2, kernel="6.2"), runs(3))
        self.assertEqual(self.sides(*files), [("a (6.1)", 1), ("a (6.2)", 2), ("b", 3)])
        self.assertEqual(self.sides("a"), [("6.1", 1), ("6.2", 2)])
        self.assertEqual(self.sides("a", "--labels", "old,new"), [("old", 1), ("new", 2)])
        self.assertEqual(self.sides("a", "--vs", "b"), [("a", 1.5), ("b", 3)])

    def test_the_loads_of_bench_stay_apart_beside_another_recording(self):
        self.assertEqual(self.sides(*self.files(runs(3), loads())), [("a", 3), ("b (g=10)", 10), ("b (g=40)", 40)])

    def test_a_failed_run_of_another_command_is_only_left_out(self):
        self.assertEqual(self.sides(*self.files(runs(1) + run(9, command="typo", status=127), runs(3))),
                         [("a", 1), ("b", 3)])

    def test_a_threshold_does_not_pass_because_the_runs_were_separated(self):
        files = self.files(runs(1), "".join(run(2, command=f"work --seed={seed}") for seed in range(7)))
        self.assertIn("--vs pools them", self.call("diff", *files, "--fail-on", "time>5%", status=3).err)

    def test_too_many_kinds_of_run_are_refused(self):
        files = self.files(runs(1), "".join(run(2, command=f"work {seed}") for seed in range(33)))
        self.refuses("more than 32 kinds of run", "diff", *files, status=2)
        self.assertEqual(self.sides("a", "--vs", "b"), [("a", 1), ("b", 2)])

    def test_a_report_names_the_cell_of_its_run(self):
        self.assertIn("run 14 of 14, with g=40 X=on;", self.out("report", *self.files(loads(1, "X=on"))))
