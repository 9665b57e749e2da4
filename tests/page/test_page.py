"""The HTML page in headless Chromium. With SCREENSHOTS set to a folder, it leaves pictures there."""
import base64
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from chromium import Chromium

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "cli"))
from pages import hostile  # noqa: E402
from simulation import Job, Simulation  # noqa: E402
from support import (FIXTURES, MS, Case, Machine, Recording, cgroup, cpu_waits, needs, pack, pair,  # noqa: E402
                     proc_stat, traced, traced_task)

SLOW, FIXED, BENCH = (FIXTURES / f"walkthrough/{name}.data" for name in ["slow", "fixed", "bench"])
PHONE = {"width": 390, "height": 800}
HELPERS = """
const all = selector => [...document.querySelectorAll(selector)];
const seen = selector => all(selector).filter(element => element.getClientRects().length);
const table = head => all("table").find(table => table.rows[0].cells[0].textContent === head);
const head = (table, text) => [...table.rows[0].cells].find(cell => cell.textContent === text);
const shown = (table, text) => [...table.tBodies[0].rows].filter(row => row.offsetHeight)
    .map(row => row.cells[head(table, text).cellIndex].textContent);
const box = element => element.getBoundingClientRect();
const middle = element => {
    element.scrollIntoView({ block: "center" });
    return [box(element).left + box(element).width / 2, box(element).top + box(element).height / 2];
};
const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top + 2 < b.bottom && b.top + 2 < a.bottom;
"""


def big_machine(samples, waited_ms, data=lambda sample: {}, **keys):
    """512 CPUs, with a sample every 20 s. `waited_ms` gives a CPU's waiting in the interval before a sample."""
    text, run = Machine(512, (("SMT", 2), ("MC", 16), ("PKG", 64), ("NUMA", 512))).text(), Recording(tasks="all")
    waited = [0] * 512
    for sample in range(samples):
        waited = [ns + round(waited_ms(cpu, sample) * MS) for cpu, ns in enumerate(waited)]
        lines = re.sub(r"(?m)^cpu(\d+) .*", lambda cpu: f"cpu{cpu[1]} 0 0 {2 * sample} {sample} 0 0 "
                       f"{sample * 10**9} {waited[int(cpu[1])]} {sample}", text)
        sources = {"/proc/schedstat": lines, **proc_stat([37] * 512, 20 * sample), **data(sample)}
        run.sample(None, 20 * sample, sources, **keys)
    return pack(run.end().text())


@needs("chromium")
class InChromium(Case):
    @classmethod
    def setUpClass(cls):
        profile = tempfile.mkdtemp(prefix="schedstats-test.")
        cls.addClassCleanup(shutil.rmtree, profile, ignore_errors=True)
        cls.browser = Chromium(profile)
        cls.addClassCleanup(cls.browser.close)

    def tearDown(self):
        self.assertEqual(self.browser.complaints(), [])

    def open(self, *args, input=b"", **options):
        page = self.write("page.html", self.out(*args, "--html", input=input))
        self.browser.open(page, **options)
        return page

    def ask(self, script):
        return self.browser.run(HELPERS + script)

    def click(self, element):
        self.browser.click(*self.ask(f"return middle({element})"))

    def hover(self, element):
        place = self.ask(f"return middle({element})")
        self.browser.settle()
        self.browser.hover(*place)
        return self.tip()

    def tip(self):
        return self.ask('return seen("#tip").map(tip => tip.textContent).join()')

    def panel(self, index=0):
        return " ".join(self.ask(f'return all(".cell")[{index}].innerText').split())

    def cell(self, cpus, share, index=0):
        """The place on screen of a heat map's row, at that share of the time."""
        place = self.ask(f"""
            const row = all('[data-cpus="{cpus}"]')[{index}], [, y] = middle(row), plot = box(row.closest(".plot"));
            return [plot.left + {share} * plot.width, y];""")
        self.browser.settle()
        return place

    def colours(self, places):
        """As they are painted."""
        picture = base64.b64encode(self.browser.screenshot()).decode()
        return self.ask(f"""
            const bytes = Uint8Array.from(atob("{picture}"), letter => letter.charCodeAt(0));
            const image = await createImageBitmap(new Blob([bytes]));
            const canvas = new OffscreenCanvas(image.width, image.height)
                .getContext("2d", {{ willReadFrequently: true }});
            canvas.drawImage(image, 0, 0);
            return {places}.map(([x, y]) => `rgb(${{canvas.getImageData(x, y, 1, 1).data.slice(0, 3).join(", ")}})`);
            """)

    def test_the_first_screen_has_the_verdict_its_causes_and_the_origin(self):
        run = Simulation([Job(10, name="api", flags="w"), Job(11, pid=10, flags="w"), Job(20, name="hog")],
                         traced=True, pid=10, hostname="db1")
        self.write("night.data", run.bytes)
        for size in [{"width": 1200, "height": 700}, PHONE]:
            self.open("report", "night.data", **size)
            text, widths, bottom = self.ask("""
                const verdict = all(".verdict")[0], bar = verdict.querySelector(".plot");
                return [all("header")[0].innerText + verdict.innerText,
                        [...bar.querySelectorAll("rect")].map(part => part.getBBox().width / box(bar).width),
                        box(verdict).bottom];""")
            self.assertRegex(text, r"(?s)night.data\s+Host db1, 2023-11-14 22:13:20 to 22:13:23 UTC.*"
                             r"api waited for a CPU for 4.00 s.*hog/20")
            self.assertEqual([round(width, 2) for width in widths], [0.5, 0.5])  # behind its own thread, and hog
            self.assertLess(bottom, size["height"])

    def test_sorting_and_folding(self):
        self.open("report", SLOW)
        for _ in range(2):
            self.click('head(table("DOMAIN"), "WAITED").firstChild')
        self.assertEqual(self.ask('return shown(table("DOMAIN"), "DOMAIN")'), ["MC 0-3", "SMT 2-3", "SMT 0-1"])
        self.click('all(".fold")[0]')
        self.assertEqual(self.ask('return shown(table("DOMAIN"), "DOMAIN")'), ["MC 0-3"])

    def test_a_table_that_was_cut_sorts_to_the_true_ranking(self):
        """The threads and the cgroups that ran most are those that waited least."""
        data = {"tasks": "".join(traced_task(i, i, ran=1000 - i, cgroup=f"/g{i}") for i in range(1, 901)),
                "cgroups": cgroup("/", 10**6) + "".join(cgroup(f"/g{i}", 1000 - i) for i in range(1, 901))}
        self.open("report", "-", input=traced(data))
        self.assertEqual(self.ask('return shown(table("THREAD"), "TID")'), [str(i) for i in range(900, 700, -1)])
        for column, tids in [("RAN", range(1, 51)), ("RAN", range(1, 51)), ("MAX", range(900, 850, -1))]:
            self.click(f'head(table("THREAD"), "{column}").firstChild')
            self.assertEqual(self.ask('return shown(table("THREAD"), "TID")'), list(map(str, tids)))
        self.assertEqual(self.ask('return head(table("THREAD"), "TID").children.length'), 0)
        self.assertEqual(self.ask('return shown(table("CGROUP"), "CGROUP")')[:3], ["/", "g900", "g899"])
        self.click('head(table("CGROUP"), "USED").firstChild')
        self.assertEqual(self.ask('return shown(table("CGROUP"), "CGROUP")'), ["/", *(f"g{i}" for i in range(1, 26))])
        self.assertIn("200 of 900 rows that waited most. A column of values sorts to the 50 highest of all.",
                      self.ask("return document.body.innerText"))

    def neighbours(self):
        """On CPU 2, api is behind backup from 1 s to 1.5 s."""
        return Simulation([Job(10, cpu=2, name="api", busy=50, every=100),
                           Job(30, cpu=1, name="calm", busy=30, every=100),
                           Job(20, cpu=2, name="backup", spans=[(1000, 1500)], cgroup="/backup")], traced=True)

    def test_a_cell_says_who_ran_and_waited_by_click_tap_and_key(self):
        run = self.neighbours()
        waited, ran = run.total(victim=10, interval=2) // MS, run.ran[20, 2]
        expected = (rf"cpu2, 1.00 s to 1.50 s \(22:13:21.000 UTC\).* Ran .*backup/20 in /backup ~{ran}.0 ms.*"
                    rf" Waited .*api/10 {waited}.0 ms.* Behind .*backup/20 in /backup {waited}.0 ms.*"
                    " To zoom in: --from 1.000 --to 1.500 -C 2$")
        self.open("report", "-", input=run.bytes, **PHONE)
        self.assertRegex(self.panel(), "^The worst cell: " + expected)
        for pick in [self.browser.click, self.browser.tap]:
            pick(*self.cell("1", 0.9))
            self.assertRegex(self.panel(), r"cpu1, 2.50 s to 3.00 s .* Ran calm/30 ~150.0 ms To zoom")
            pick(*self.cell("2", 0.4))
            self.assertRegex(self.panel(), expected)
        self.browser.click(*self.cell("2", 0.4, index=1))
        self.assertRegex(self.panel(1), expected)
        self.open("report", "-", input=run.bytes)
        self.browser.press("Tab", "Tab", "Enter")
        self.assertRegex(self.panel(), "^Close " + expected)
        self.browser.press("ArrowUp", "ArrowLeft")
        self.assertIn("cpu1, 0.50 s to 1.00 s", self.panel())
        self.browser.press("Escape")
        self.assertEqual(self.panel(), "")

    def test_of_512_cpus_each_is_painted_and_a_finger_finds_the_hot_one(self):
        hot = {15: 1, 16: 2, 511: 7}
        run = big_machine(9, lambda cpu, sample: 19_000 if hot.get(cpu) == sample else 1000)
        self.open("report", "-", input=run, width=390, height=1400)
        self.ask('all(".heat")[0].scrollIntoView()')
        places = self.ask("""return all(".heat")[0].querySelectorAll("[data-cpus]:not(.overview)").values().toArray()
            .map(row => [box(row).left + 0.56 * box(row).width, box(row).top + 1])""")
        shade = self.ask('return getComputedStyle(all(".w2")[0]).fill')
        self.assertEqual(self.colours(places), [shade] * 512)
        x, y = self.cell("16", 0.19)
        self.browser.tap(x, y + 9)
        self.assertRegex(self.panel(), "cpu16, 20.00 s to 40.00 s .* 0.95 waiting")
        self.assertTrue(self.ask('return box(all(".cell")[0]).bottom <= innerHeight'))
        self.browser.tap(*self.cell("0-511", 0.8))
        self.assertIn("cpu511, 120.00 s to 140.00 s", self.panel())
        self.browser.press("n", "n", "n")
        self.assertIn("cpu511, 120.00 s to 140.00 s", self.panel())

    def test_an_hour_of_512_noisy_cpus_is_under_5_mb(self):
        """Its 128 samples give the heat maps as many columns as they can have."""
        rng, totals = random.Random(1), {}
        paths = [f"/system.slice/a-long-name-{cpu}.service" for cpu in range(512)]
        moves = "".join(f"wakeup {a} {b} {a + b + 1}\n" for a in range(0, 512, 8) for b in range(1, 512, 8))

        def data(sample):
            lines, trace = [], moves * (sample == 1)
            for cpu in range(512 if sample else 0):
                waits = [10**rng.uniform(1, 4) for _ in range(3 if sample % 8 == 1 else 0)]
                trace += cpu_waits(cpu, *waits or [10**rng.uniform(2, 4.3)])
                for tid, ms in enumerate(waits, 1000 + 3 * cpu):
                    totals[tid] = totals.get(tid, 0) + rng.uniform(1, 5000)
                    lines.append(traced_task(tid, ms, ran=totals[tid], waited=0, slices=sample, cpu=cpu,
                                             name=f"a-long-name-{tid % 3}", cgroup=paths[cpu]))
            ticks = [1000 * sample + rng.randrange(999) for _ in paths]
            return {"trace": trace, "tasks": "".join(lines),
                    "cgroups": cgroup("/", sample) + cgroup("/system.slice", sample)
                    + "".join(cgroup(path, sample * (cpu * 7 % 512)) for cpu, path in enumerate(paths)),
                    "/proc/stat": "".join(f"cpu{cpu} {busy} 0 0 {2000 * sample + 999 - busy} 0 0 0 0\n"
                                          for cpu, busy in enumerate(ticks))}
        page = self.open("report", "-", input=big_machine(129, lambda *_: 0, data, traced=True))
        print(f"{page.stat().st_size / 1e6:.1f} MB")
        self.assertLess(page.stat().st_size, 5e6)
        self.assertEqual(self.ask('return [all("[data-cpus]").length, shown(table("DOMAIN"), "DOMAIN").length]'),
                         [2 * 513, 1 + 8])
        # The worst of each row has its tasks. A cell that has not still has its flags.
        rows = self.ask('return all("[data-cpus]").slice(1, 513).map(row => row.dataset.details.split(" "))')
        self.assertTrue(all(any(row) for row in rows))
        column = rows[300].index("")
        self.browser.click(*self.cell("300", (column + 0.5) / 64))
        self.browser.press("Home", *["ArrowRight"] * column)
        self.assertRegex(self.panel(), r"--from [\d.]+ --to [\d.]+ -C \d+$")
        self.assertIn("waiting at the highest", self.panel())

    def test_at_any_width_it_fits_and_no_text_is_small_or_on_another(self):
        late = Recording().sample(Machine(), 0)
        for second in [*range(1, 14), 13.01]:
            late.sample(Machine(), second)
        self.write("late", late.end().bytes())
        trace = cpu_waits(0, 0.001, 1, 9000) + "".join(f"wakeup {i} {511 - i} 12345\n" for i in range(0, 512, 9))
        self.write("big", big_machine(3, lambda cpu, sample: cpu, lambda sample: {"trace": trace}, traced=True))
        for args in [["report", SLOW], ["report", "late"], ["report", "big"], ["report", *pair("v17-numa-ring")],
                     ["diff", SLOW, FIXED], ["diff", SLOW, FIXED, SLOW], ["diff", BENCH]]:
            self.open(*args)
            for width in [320, 390, 600, 768, 960, 1120]:
                self.browser.resize(width, 800)
                self.assertEqual(self.ask("""
                    const texts = seen("svg text"), boxes = texts.map(box), faults = [];
                    texts.forEach((text, i) => {
                        const room = box(text.closest("section"));
                        if (boxes[i].left < room.left || boxes[i].right > room.right || boxes[i].height < 11 ||
                            (!text.closest(".dots") && boxes.slice(0, i).some(other => overlap(other, boxes[i]))))
                            faults.push(text.textContent);
                    });
                    const outside = seen(".plot, .whole :is(td, th)")
                        .filter(part => box(part).right > box(part.closest("section")).right);
                    return [faults, outside.length, document.documentElement.scrollWidth - innerWidth];"""),
                                 [[], 0, 0], (args, width))

    def test_the_time_axis_has_wall_times_on_a_phone_too(self):
        self.open("report", "-", input=self.neighbours().bytes, **PHONE)
        self.assertLessEqual({"22:13:20.000", "22:13:23.000", "3.00 s", "UTC"},
                             set(self.ask('return seen(".heat text").map(text => text.textContent)')))

    def test_a_tip_stays_in_the_window_and_goes_on_scrolling(self):
        self.open("report", SLOW, **PHONE)
        x, y = self.cell("3", 0.99)
        self.browser.resize(390, 300)
        self.ask("""all('[data-cpus="3"]')[0].scrollIntoView({ block: "end" })""")
        self.browser.settle()
        self.browser.hover(x, 295)
        self.assertRegex(self.tip(), r"^cpu3, 3.50 s to 4.00 s \(.* UTC\)\n[\d.]+ waiting$")
        left, top, right, bottom = self.ask('return ["left", "top", "right", "bottom"].map(side => box(tip)[side])')
        self.assertTrue(0 <= left < right <= 390 and 0 <= top < bottom <= 295, (left, top, right, bottom))
        self.ask("scrollBy(0, 5)")
        self.browser.settle()
        self.assertEqual(self.tip(), "")

    def test_a_dot_under_its_median_has_a_tip(self):
        def runs(name, *waits):
            ends = [Machine().add(0, run_delay=ms * MS) for ms in waits]
            return self.write(name, b"".join(Recording().sample(Machine(), 0).sample(end, 1).end().bytes()
                                             for end in ends))
        self.open("diff", runs("a", 100, 200, 400), runs("b", 500, 600, 900), "--fields", "wait_ns")
        self.assertEqual(self.hover('all("circle")[1]'), "Run 2: 200.0 ms")
        self.browser.tap(*self.ask('return middle(all("circle")[4])'))
        self.assertEqual(self.tip(), "Run 2: 600.0 ms")

    @needs("pdftotext")
    def test_paper_has_whole_tables(self):
        def printed():
            return subprocess.run(["pdftotext", "-layout", "-", "-"], input=self.browser.pdf(), capture_output=True,
                                  check=True).stdout.decode()
        self.open("report", SLOW)
        self.click('all(".fold")[0]')
        text = printed()
        for thread in self.json("report", SLOW, "--by", "thread")["threads"]:
            self.assertRegex(text, rf"api +{thread['tid']} +{thread['pid']} .* normal +api.service")
        self.assertRegex(text, r"SMT 2-3 +4% +88.39 ms")
        self.assertEqual(len(re.findall(r"THREAD .* RAN +WAITED", text)), len(re.findall("THREAD +TID +PID", text)))
        self.assertGreater(len(re.findall("THREAD +TID +PID", text)), 1)
        self.open("diff", BENCH)
        self.assertIn("wait_per_slice_ns", printed())
        self.open("report", SLOW, "--by", "cpu", "--all")
        self.assertIn("BY-UNKNOWN", printed())

    def test_on_a_phone_each_side_of_a_diff_is_under_its_heading(self):
        self.open("diff", SLOW, FIXED, SLOW, FIXED, "--labels", "a,b,c,d", **PHONE)
        columns = self.ask("""const rows = table("MACHINE").rows;
            return [0, 1].map(row => [...rows[row].cells].slice(2, 12)
                .map(cell => Math.round(4 * box(cell).left / 390)));""")
        self.assertEqual(columns, [[0] + [1, 2, 3] * 3] * 2)

    def test_it_reads_the_same_without_its_script_and_loads_nothing(self):
        for args in [["report", SLOW], ["diff", SLOW, FIXED], ["diff", BENCH]]:
            page = self.open(*args)
            script = 'return [all("main")[0].innerText.split(/\\s+/), performance.getEntriesByType("resource").length]'
            with_script = self.ask(script)
            page.write_text(re.sub(r"(?s)<script>.*</script>", "", page.read_text()))
            self.browser.open(page)
            self.assertEqual(self.ask(script), with_script)
            self.assertEqual(with_script[1], 0)
            self.assertGreater(len(with_script[0]), 50)

    def test_both_themes_have_contrast(self):
        self.open("report", SLOW)
        colours = self.ask("""
            const style = selector => getComputedStyle(all(selector)[0]);
            const colours = () => [style("section").backgroundColor, style(".hint").color,
                                   ...[0, 1, 2, 3, 4, 5, 6].map(shade => style(`.w${shade}`).fill)];
            const light = colours();
            document.getElementById("theme").click();
            return [light, colours()];""")

        def luminance(colour):
            return sum(weight * ((int(part) / 255 + 0.055) / 1.055)**2.4
                       for weight, part in zip([0.2126, 0.7152, 0.0722], re.findall(r"\d+", colour)))
        for theme, is_light in zip(colours, [True, False]):
            card, hint, *shades = map(luminance, theme)
            self.assertEqual(card > 0.5, is_light)
            self.assertGreater((max(card, hint) + 0.05) / (min(card, hint) + 0.05), 4.5)
            self.assertEqual(shades, sorted(shades, reverse=is_light))  # so they can be told apart without colour

    def test_a_name_runs_nothing(self):
        self.open("report", "-", input=hostile())
        self.browser.click(*self.cell("0", 0.5))
        self.assertIn("<", self.panel().split("Waited")[1])
        self.assertEqual(self.ask('return [document.title, all("script, img").length]'),
                         ["schedstats: standard input", 1])

    def test_screenshots(self):
        folder = Path(os.environ.get("SCREENSHOTS", self.dir)).resolve()
        for path in [SLOW, FIXED]:
            shutil.copy(path, self.dir)
        for name, args in [("report", ["report", "slow.data"]), ("diff", ["diff", "slow.data", "fixed.data"])]:
            for suffix, width in [("", 1200), ("-phone", 390)]:
                self.open(*args, width=width, height=1370)
                picture = self.browser.screenshot()
                (folder / f"{name}{suffix}.png").write_bytes(picture)
                self.assertGreater(len(picture), 50_000)  # a blank one takes 8 kB
