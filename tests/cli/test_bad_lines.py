"""A line of a recording that cannot be read costs that line."""
from support import MS, Case, Machine, Recording, by, cgroup, pack, task


def recording():
    machine, run = Machine(), Recording({"type": "setting", "name": "governor", "value": "x"}, tasks="all")
    for n in range(4):
        run.sample(machine.tick(), n, {"tasks": task(7, ran=10 * n) + task(8, ran=20 * n),
                                       "cgroups": cgroup("/a", 30 * n) + cgroup("/b", 40 * n)})
    return run.end()


class BadLines(Case):
    def spoiled(self, part, old, new, *options):
        run = recording()
        self.assertEqual((len(old), old in run.parts[part]), (len(new), True))
        run.parts[part] = run.parts[part].replace(old, new, 1)
        report = self.report(run.bytes(), *options)
        self.assertRegex(by("code", report["notes"])["bad-lines"]["message"], r"Skipped 1 line .*standard input:\d+")
        return report

    def test_a_threads_leaves_the_others_and_marks_the_sums(self):
        rows = self.spoiled(4, "7 7 1 ", "7 7 ? ", "--by", "thread")["threads"]
        self.assertEqual([(row["tid"], row["counters"]["rq_cpu_time"], row["complete"]) for row in rows],
                         [(7, 20 * MS, False), (8, 60 * MS, False)])

    def test_a_cgroups_is_made_up_by_its_next(self):
        rows = self.spoiled(2, "\t/a", "\t?a", "--by", "cgroup")["cgroups"]
        self.assertEqual({row["path"]: row["counters"]["usage_ns"] for row in rows}, {"/a": 90 * MS, "/b": 120 * MS})

    def test_one_of_proc_schedstat_costs_its_sample_and_no_count(self):
        report = self.spoiled(2, "cpu1 0", "cpu1 ?")
        self.assertEqual((report["samples"], report["total"]["counters"]["pcount"]), (3, 3 * 4 * 10))

    def test_a_samples_own_costs_that_sample_alone(self):
        report = self.spoiled(3, '{"type":"sample"', '?"type":"sample"')
        self.assertEqual((report["samples"], report["total"]["counters"]["pcount"]), (3, 3 * 4 * 10))

    def test_a_setting_costs_nothing_else(self):
        report = self.spoiled(0, '"value"', '"vilue"')
        self.assertEqual((report["samples"], report["total"]["complete"]), (4, True))

    def test_the_header_says_how_to_read_the_rest_so_it_is_needed(self):
        self.refuses("standard input:1: .*'hz'", "report", "-", input=pack(recording().text().replace("250", '"x"', 1)))

    def test_samples_that_a_trim_in_place_left_behind_are_not_counted_twice(self):
        machine, run = Machine(), Recording(run_ns="5")
        for n in range(6):
            run.sample(machine.tick(), n, run_ns="5")
        frames = run.frames()
        report = self.report(b"".join([frames[0], *frames[3:6], frames[4][9:], *frames[5:]]))
        self.assertEqual((report["samples"], report["total"]["counters"]["pcount"]), (4, 3 * 4 * 10))
