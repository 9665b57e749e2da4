"""A picture has the values and the marks of the tables."""
import html
import re

from pages import Page
from simulation import FIFO, Job, Simulation
from support import FIXTURES, MS, Case, Machine, Recording, cpu_waits, pair, proc_stat, task, traced


class Pictures(Case):
    def tips(self, *args, **options):
        page = self.out("report", *args, "--html", **options)
        return [html.unescape(tip) for tip in re.findall(r"<title>(.*?)</title></rect>", page)]

    def test_without_a_clock_the_tree_has_times_and_no_shares(self):
        self.assertIn("NUMA2 0-15: ran 20.77 s, waited 10.67 s", self.tips(*pair("v17-numa-ring")))
        self.assertNotIn("% busy", self.out("report", *pair("v17-numa-ring"), "--html"))
        # 1,102 jiffies are 4.408 s, on 16 CPUs.
        self.assertIn("NUMA2 0-15: 29% running, 0.15 waiting", self.tips(*pair("v17-numa-ring"), "--hz", 250))

    def test_a_lower_bound_is_marked_in_the_tree_and_the_heat_maps(self):
        machine, run = Machine(2, [("MC", 2)]), Recording()
        for second, waited in enumerate([900, 500, -700]):
            run.sample(machine.tick().add(0, run_delay=waited * MS), second, proc_stat([40, 60], second))
        tips = self.tips("-", input=run.end().bytes())
        self.assertIn("MC 0-1: 50% busy, >=0.13 waiting", tips)
        self.assertIn("cpu1: 60% busy, <0.001 waiting", tips)
        page = Page(self.out("report", "-", "--html", input=run.bytes()))
        self.assertEqual(page.heat("0")["values"], ["0.50", "-"])

    def test_so_are_the_counts_of_a_trace_with_losses(self):
        lines = cpu_waits(0, 1, 1, 1) + "wakeup 0 1 5\n"
        for lost, mark in [("", ""), ("lost waits 1\nlost moves 1\n", ">=")]:
            tips = "\n".join(self.tips("-", input=traced(lines + lost)))
            self.assertRegex(tips, f"(?m)^{mark}3 from .* us to")
            self.assertRegex(tips, f"(?m)^{mark}5 from 0 to 1")


def hour(stalls, interval=0.5, samples=7201, **header):
    """Two CPUs. `stalls` has the milliseconds that CPU 1 waits for, by the sample that ends them."""
    machine, run = Machine(2, [("MC", 2)]), Recording(**header)
    for sample in range(samples):
        run.sample(machine.add(1, run_delay=stalls.get(sample, 0) * MS, pcount=1), sample * interval)
    return run


class HeatMaps(Case):
    def page(self, run, *args):
        return Page(self.out("report", self.write("run", run), "--html", *args))

    def test_a_cell_is_at_its_cpu_and_time(self):
        machine = Machine()
        run = Recording().sample(machine, 0).sample(machine.tick(), 1).sample(machine.tick().add(2, run_delay=10**9), 3)
        page = self.page(run.end().bytes())
        self.assertEqual((page.heat("2")["values"], page.heat("2")["shades"]), (["<0.001", "0.50"], "04"))
        edges = [int(attributes["data-right"]) for _, attributes in page.tags if "data-right" in attributes]
        self.assertAlmostEqual(edges[0] / edges[1], 1 / 3, places=2)

    def test_a_bad_half_second_in_an_hour_shows_and_its_flags_find_it(self):
        page = self.page(hour({4321: 450}).end().bytes())
        self.assertEqual([value for value in page.heat("1")["values"] if value != "0"], ["0.90"])
        self.assertEqual(page.heat("1")["shades"].index("4"), 4320 // 64)
        self.assertIn("A column has 64 samples. Each cell shows the highest", page.text)
        flags = re.search(r"The worst cell:cpu1, 2160.00 s to 2160.50 s .*?To zoom in: (.*)", page.text)[1].split()
        part = self.json("report", "run", *flags)
        self.assertEqual((part["waiting"]["ns"], part["elapsed"]["seconds"]), (450 * MS, 0.5))

    def test_a_short_last_sample_is_not_the_worst(self):
        run = hour({5: 100}, interval=1, samples=10, interval_ns=str(10**9))
        run.sample(Machine(2, [("MC", 2)]).add(1, run_delay=102 * MS, pcount=11), 9.002)
        self.assertIn("The worst cell:cpu1, 4.00 s to 5.00 s", self.page(run.end().bytes()).text)

    def test_a_cell_with_a_sample_that_is_unknown_is_a_lower_bound(self):
        self.assertEqual(self.page(hour({1: 250, 2: -200}, samples=200).end().bytes()).heat("1")["values"][:2],
                         [">=0.50", "0"])

    def test_a_row_of_several_cpus_has_the_worst_of_them(self):
        machine = Machine(1024, [("MC", 1024)])
        run = Recording().sample(machine, 0).sample(machine, 1).sample(machine.add(777, run_delay=800 * MS), 2)
        page = self.page(run.end().bytes())
        self.assertEqual(page.heat("776-777")["values"], ["0", "0.80"])
        self.assertRegex(page.text, "The worst cell:cpu777, .* -C 777")

    def test_a_cell_names_whose_quota_it_was_and_marks_what_is_inferred(self):
        for is_traced, mark in [(True, ""), (False, "~")]:
            run = Simulation([Job(10, name="api", cgroup="/api")], quotas={"/api": 20}, traced=is_traced, ms=1000)
            self.assertRegex(self.page(run.bytes).text, rf"Waitedapi/10 in /api {mark}\d+.0 ms"
                             rf"Behindthe quota of /api {mark}[34]\d\d.0 ms")

    def test_without_a_workload_the_causes_are_the_machines(self):
        page = self.page(Simulation([Job(10, name="api"), Job(20, name="hog", policy=FIFO, spans=[(0, 500)])],
                                    traced=True, ms=1000).bytes)
        self.assertIn("Tasks waited for a CPU for 500.0 ms in all.", page.text)
        self.assertIn("real-time 500.0 ms (100%)", page.text)
        self.assertEqual(page.rows[1][:3], ["hog/20 (fifo 0)", "500.0 ms", "100%"])

    def test_a_diff_says_where_and_when_each_side_ran(self):
        run = self.write("run", hour({}, samples=2, hostname="db1").end().bytes())
        origin = f"the first is in {run} of host db1 from 2023-11-14 22:13:20 UTC"
        self.assertEqual(self.out("diff", run, run, "--labels", "a,b", "--html").count(origin), 2)

    def test_a_wait_that_was_booked_late_is_no_lower_bound_on_its_cell(self):
        """At most three tasks were ever runnable on that CPU."""
        page = Page(self.out("report", FIXTURES / "cases/quota-beside-stall.data", "--html"))
        self.assertEqual([value[0] for value in page.heat("1")["values"] if float(value.lstrip("~>=<")) > 2], ["~"])
        self.assertRegex(page.text, "The worst cell:cpu1, .*A long wait was open at a sample")

    def test_a_cells_tasks_waited_no_longer_than_its_cpu(self):
        machine = Machine()
        run = Recording(tasks="all").sample(machine, 0).sample(machine, 1)
        run.sample(machine.add(0, run_delay=100 * MS), 2, {"tasks": task(7, 500, 103, 9, start=20_150)})
        self.assertIn("Waitedt/7 ~100.0 ms", self.page(run.end().bytes()).text)

    def test_a_run_of_days_has_dates(self):
        page = self.page(hour({2: 10**8}, interval=86400, samples=4).end().bytes())
        self.assertIn("86400.00 s to 172800.00 s (2023-11-15 22:13:20.000 UTC)", page.text)
        self.assertRegex(page.text, r"22:13:20\s+2023-11-17")
