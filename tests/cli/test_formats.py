"""Markdown, as GitHub's parser reads it, and HTML without a browser. tests/page has the tests with one."""
import re
import subprocess

from pages import COMMAND, NAMES, Page, hostile
from support import ENV, FIXTURES, Case, Machine, Recording, needs, pair

SLOW, FIXED, BENCH = (FIXTURES / f"walkthrough/{name}.data" for name in ["slow", "fixed", "bench"])


def words(cells):
    return " ".join(cells).split()


class EitherFormat:
    def test_a_table_has_the_cells_of_the_text(self):
        for command in [["report", SLOW, "--by", "cpu"], ["report", *pair("v17-offline-during"), "--by", "level"], ["diff", SLOW, FIXED, "--labels", "slow,fixed"]]:
            text = [line.split() for line in self.out(*command).splitlines()]
            rows = self.page(*command).rows
            self.assertGreater(len(rows), 3)
            for row in rows:
                self.assertIn([word for word in words(row) if word not in ("EACH", "RUN")], text)

    def test_the_findings_come_before_the_first_table_and_the_notes_are_there(self):
        report, text = self.json("report", SLOW), self.page("report", SLOW).text
        self.assertLess(text.index(report["findings"][0]["message"]), text.index("DOMAIN"))
        self.assertIn(report["notes"][-1]["message"], text)

    def test_a_diff_and_a_bench_say_what_changed(self):
        self.assertIn(self.json("diff", SLOW, FIXED)["summary"], self.page("diff", SLOW, FIXED).text)
        self.assertEqual([row[0] for row in self.page("diff", BENCH).rows[:3]], ["time", "g=1", "g=2"])

    def test_a_diffs_headings_have_whole_file_names(self):
        self.assertEqual([head.strip() for head in self.page("diff", SLOW, FIXED).rows[0][2:4]], [str(SLOW), str(FIXED)])

    def test_names_stay_text(self):
        run = self.write("run", hostile())
        bench = self.write("bench", b"".join(hostile({"type": "bench", "row": NAMES[2], "column": name, "command": COMMAND}) for name in NAMES))
        for command, names in [(["report", run], [NAMES[0], NAMES[1], NAMES[6], COMMAND]), (["report", run, "--by", "thread"], NAMES),
                               (["report", run, "--by", "cgroup"], NAMES[2:]), (["diff", bench], [*NAMES, COMMAND]),
                               (["diff", run, run, "--labels", f"{NAMES[3]},{NAMES[6]}"], [NAMES[0], NAMES[3], NAMES[6]])]:
            page = self.page(*command)
            for name in names:
                self.assertIn(name, page.text)
            self.assertEqual(page.names() & {"a", "img", "em", "del"}, set())
            self.assertEqual(sum(tag == "script" for tag, _ in page.tags), self.scripts)

    def test_it_is_the_same_in_any_locale_and_has_no_colour(self):
        self.assertEqual(self.out("diff", SLOW, FIXED, self.flag, "--color=always", env={**ENV, "LC_ALL": "C"}), self.out("diff", SLOW, FIXED, self.flag))


@needs("cmark-gfm")
class Markdown(EitherFormat, Case):
    flag, scripts = "--markdown", 0

    def page(self, *args):
        return Page(subprocess.run(["cmark-gfm", "--unsafe", "-e", "table", "-e", "autolink", "-e", "strikethrough"],
                                   input=self.out(*args, self.flag), text=True, capture_output=True, check=True).stdout)

    def test_nobody_is_mentioned(self):
        self.assertNotRegex(self.out("report", "-", "--by", "thread", self.flag, input=hostile()), r"@\w|(?<!&)#\d")

    def test_a_change_is_bold(self):
        self.assertIn(r"| **-91%** | **\[-94%, -85%\]** * |", self.out("diff", SLOW, FIXED, self.flag))


class Html(EitherFormat, Case):
    flag, scripts = "--html", 1

    def page(self, *args, **options):
        return Page(self.out(*args, self.flag, **options))

    def test_it_refers_to_nothing_outside(self):
        source = self.out("report", SLOW, self.flag)
        self.assertEqual([tag for tag, attributes in Page(source).tags if {"src", "href"} & set(attributes)], [])
        self.assertEqual(re.findall(r"url\((.)|@import", source), ["#"])

    def test_a_traced_report_has_every_section(self):
        self.assertEqual(re.findall("<h2>(.*?)</h2>", self.out("report", SLOW, self.flag)),
                         ["! noisy-neighbour", "Over time", "Domains", "Waits", "Migrations", "The balancer", "The workload&#39;s threads", "Cgroups", "Notes"])

    def test_every_run_of_a_diff_is_a_dot(self):
        row = re.search(r">workload_wait_max_ns<.*?</tr>", self.out("diff", SLOW, FIXED, self.flag), re.S)[0]
        dots = [float(x) for x in re.findall(r'cx="(.*?)%"', row)]
        samples = sum(next(row for row in self.json("diff", SLOW, FIXED)["rows"] if row["name"] == "workload_wait_max_ns")["samples"], [])
        self.assertEqual(len(dots), 8)
        for dot, value in zip(dots, samples):
            self.assertAlmostEqual((dot - min(dots)) / (max(dots) - min(dots)), (value - min(samples)) / (max(samples) - min(samples)), places=2)

    def test_inputs_with_little_in_them(self):
        for inputs in [pair("v17-one-cpu"), pair("v17-stats-off"), pair("v16-isolcpus"), pair("v17-plain")[:1], [*pair("v17-numa-ring"), "--level", "MC"]]:
            self.assertNotRegex(self.out("report", *inputs, self.flag).split("<main>")[1].split("</main>")[0], r"\b-?(nan|inf)\b")
