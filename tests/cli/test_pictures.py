"""A picture has the values and the marks of the tables."""
import html
import re

from support import MS, Case, Machine, Recording, cpu_waits, pair, proc_stat, traced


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
        self.assertEqual(tips[3:5], ["0.50", "-"])

    def test_so_are_the_counts_of_a_trace_with_losses(self):
        lines = cpu_waits(0, 1, 1, 1) + "wakeup 0 1 5\n"
        for lost, mark in [("", ""), ("lost waits 1\nlost moves 1\n", ">=")]:
            tips = "\n".join(self.tips("-", input=traced(lines + lost)))
            self.assertRegex(tips, f"(?m)^{mark}3 from .* us to")
            self.assertRegex(tips, f"(?m)^{mark}5 from 0 to 1")
