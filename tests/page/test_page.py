"""The HTML page in headless Chromium. With SCREENSHOTS set to a folder, it leaves pictures there."""
import html
import json
import os
import re
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from pages import hostile  # noqa: E402
from support import FIXTURES, Case, Machine, Recording, cpu_waits, needs, pack, proc_stat, traced_task  # noqa: E402

SLOW, FIXED, BENCH = (FIXTURES / f"walkthrough/{name}.data" for name in ["slow", "fixed", "bench"])
HELPERS = """
const all = selector => [...document.querySelectorAll(selector)];
const table = head => all("table").find(table => table.rows[0].cells[0].textContent === head);
const shown = (table, column) => [...table.tBodies[0].rows].filter(row => row.offsetHeight).map(row => row.cells[column].textContent);
const head = (table, text) => [...table.rows[0].cells].find(cell => cell.textContent === text);
"""


@needs("chromium")
class InChromium(Case):
    def chromium(self, source, *options):
        done = subprocess.run(["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--hide-scrollbars", "--disable-background-networking",
                               "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.dir}/profile", "--enable-logging=stderr",
                               "--window-size=1200,1400", *options, self.write("page.html", source).as_uri()],
                              capture_output=True, text=True, timeout=120, check=True)
        self.assertNotIn("CONSOLE", done.stderr)
        return done.stdout

    def ask(self, source, script, *options):
        """Runs a function's body in the page, after the page's own script, and gives its result."""
        probe = f"<script>{{{HELPERS}; document.body.dataset.answer = JSON.stringify((() => {{ {script} }})())}}</script></body>"
        return json.loads(html.unescape(re.search(r'data-answer="(.*?)"', self.chromium(source.replace("</body>", probe), "--dump-dom", *options))[1]))

    def test_sorting_folding_and_hovering(self):
        answer = self.ask(self.out("report", SLOW, "--html"), """
            const threads = table("THREAD"), tree = table("DOMAIN"), answer = {};
            head(tree, "WAITED").firstChild.click(); head(tree, "WAITED").firstChild.click();
            answer.tree = shown(tree, 0);
            tree.querySelector(".fold").click();
            answer.folded = shown(tree, 0);
            head(threads, "FROM").firstChild.click();
            answer.starts = shown(threads, 4);
            all('[data-row="cpu1"] rect')[1].dispatchEvent(new PointerEvent("pointermove", { bubbles: true }));
            answer.tip = document.getElementById("tip").textContent;
            return answer;""")
        self.assertEqual((answer["tree"], answer["folded"]), (["MC 0-3", "SMT 2-3", "SMT 0-1"], ["MC 0-3"]))
        self.assertEqual(answer["starts"], sorted(answer["starts"], reverse=True))
        self.assertRegex(answer["tip"], r"^cpu1, 0.50 s to 1.00 s\n[\d.]+$")

    def test_it_reads_the_same_without_its_script_and_nothing_overflows(self):
        for args in [["report", SLOW], ["diff", SLOW, FIXED], ["diff", BENCH]]:
            source = self.out(*args, "--html")
            script = """
                const outside = all(".chart > svg > text").filter(text => {
                    const box = text.getBoundingClientRect(), chart = text.parentNode.getBoundingClientRect();
                    return box.left < chart.left - 1 || box.right > chart.right + 1 || box.bottom > chart.bottom + 1;
                });
                return [document.querySelector("main").innerText.split(/\\s+/), outside.map(text => text.textContent),
                        document.documentElement.scrollWidth > innerWidth, performance.getEntriesByType("resource").length];"""
            with_script, without = (self.ask(page, script) for page in [source, re.sub(r"(?s)<script>.*</script>", "", source)])
            self.assertEqual(with_script, without)
            self.assertEqual(without[1:], [[], False, 0])
            self.assertGreater(len(without[0]), 50)

    def test_both_themes_have_contrast(self):
        colours = self.ask(self.out("report", SLOW, "--html"), """
            const colours = () => [getComputedStyle(document.querySelector("section")).backgroundColor, getComputedStyle(document.querySelector(".hint")).color,
                                   ...[0, 1, 2, 3, 4, 5, 6].map(shade => getComputedStyle(document.querySelector(`.w${shade}`)).fill)];
            const light = colours();
            document.getElementById("theme").click();
            return [light, colours()];""")

        def luminance(colour):
            return sum(weight * ((int(part) / 255 + 0.055) / 1.055)**2.4 for weight, part in zip([0.2126, 0.7152, 0.0722], re.findall(r"\d+", colour)))
        for theme, is_light in zip(colours, [True, False]):
            card, hint, *shades = map(luminance, theme)
            self.assertEqual(card > 0.5, is_light)
            self.assertGreater((max(card, hint) + 0.05) / (min(card, hint) + 0.05), 4.5)
            self.assertEqual(shades, sorted(shades, reverse=is_light))  # so they can be told apart without colour

    def test_a_name_runs_nothing(self):
        self.assertEqual(self.ask(self.out("report", "-", "--html", input=hostile()), 'return [document.title.slice(0, 11), all("script, img").length];'),
                         ["schedstats:", 2])

    def test_an_hour_of_512_cpus_is_under_5_mb(self):
        """A sample every 20 s gives the heat maps as many columns as one every second would."""
        machine = Machine(512, (("SMT", 2), ("MC", 16), ("PKG", 64), ("NUMA", 512)))
        text, run = machine.text(), Recording(tasks="all")
        moves = "".join(f"wakeup {a} {b} {a + b + 1}\n" for a in range(0, 512, 8) for b in range(1, 512, 8))
        for sample in range(185):
            lines = re.sub(r"(?m)^cpu(\d+) .*", lambda cpu: f"cpu{cpu[1]} 0 0 {2 * sample} {sample} 0 0 {sample * 10**9} {sample * (int(cpu[1]) + 1) * 10**4} {sample}", text)
            extra = {"trace": moves + cpu_waits(0, 1, 99), "tasks": "".join(traced_task(tid, tid) for tid in range(1, 999))} if sample == 1 else {}
            run.sample(None, 20 * sample, {"/proc/schedstat": lines, **proc_stat([37] * 512, 20 * sample), **extra}, traced=True)
        source = self.out("report", "-", "--html", input=pack(run.end().text()))
        print(f"{len(source.encode()) / 1e6:.1f} MB")
        self.assertLess(len(source.encode()), 5e6)
        self.assertEqual(self.ask(source, 'return [all("[data-row]").length, shown(table("DOMAIN"), 0).length];'), [2 * 512, 1 + 8])

    def test_screenshots(self):
        folder = Path(os.environ.get("SCREENSHOTS", self.dir)).resolve()
        for name, args in [("report", ["report", SLOW]), ("diff", ["diff", SLOW, FIXED])]:
            self.chromium(self.out(*args, "--html"), f"--screenshot={folder}/{name}.png")
            self.assertGreater((folder / f"{name}.png").stat().st_size, 50_000)  # a blank one takes 8 kB
