"""The static program: in guests that have no libraries, and there in a container that has only the program."""
import json
import shutil
import subprocess
import tempfile
from pathlib import Path

from guest import LOAD, Guest
from support import FIXTURES, PROGRAM, Case, by, codes, minus, of_kernel, pair, parse, snapshots_in

STATIC = Path(PROGRAM).parents[1] / "static/schedstats"


class File(Case):
    def test_it_asks_for_no_loader_and_no_library(self):
        headers = subprocess.check_output(["readelf", "--program-headers", "--dynamic", STATIC], text=True)
        self.assertIn("LOAD", headers)
        self.assertNotRegex(headers, "INTERP|NEEDED")

    def test_each_library_has_its_licence_and_its_text(self):
        table, *texts = (STATIC.parent / "LICENCES").read_text().split("\n======== ")
        for name in ["libc6", "libbpf", "libelf", "zlib1g", "libpfm4", "libncurses", "libtre", "libzstd", "libcjson"]:
            self.assertRegex(table, rf"(?m)^{name}-dev +\S+ +(L?GPL|BSD|MIT|X11|Zlib)")
            self.assertRegex(next(text for text in texts if text.startswith(f"{name}-dev\n")), "(?i)copyright")


class Bare:
    script, programs = "static.sh", [STATIC, Path(LOAD).with_name("contain")]

    @classmethod
    def setUpClass(cls):
        folder = Path(tempfile.mkdtemp(prefix="schedstats-static."))
        cls.addClassCleanup(shutil.rmtree, folder)
        (folder / "utf-16.txt").write_text("".join(path.read_text() for path in pair("v17-plain")), "utf-16")
        cls.options = [
            "-L",
            "-k",
            cls.kernel,
            "-t",
            "1x2x1",
            "-f",
            folder / "utf-16.txt",
            "-f",
            FIXTURES / "sysroots/server",
        ]
        super().setUpClass()

    def test_the_guest_has_no_library_and_the_container_two_capabilities(self):
        self.assertEqual((self.said["libraries"], int(self.said["CapEff"], 16)), ("0", 1 << 38 | 1 << 39))

    def test_its_report_is_the_difference_of_the_kernels_text(self):
        texts, report = snapshots_in(self.back / "plain.data"), json.loads(self.text("plain.json"))
        before, after = parse(texts[0]), parse(texts[-1])
        self.assertEqual(
            [of_kernel(cpu["counters"]) for cpu in report["cpus"]],
            [minus(after[cpu][0], before[cpu][0]) for cpu in range(2)],
        )
        self.assertGreater(report["total"]["events"]["cs"], 0)

    def test_it_has_the_events_of_libpfm(self):
        self.assertIn("UOPS_RETIRED:ANY", self.text("model-events"))

    def test_it_reads_utf_16(self):
        self.assertEqual(
            json.loads(self.text("utf-16.json"))["total"], self.json("report", *pair("v17-plain"))["total"]
        )

    def test_it_has_the_browser(self):
        self.assertRegex(self.text("screen"), r"(?s)DOMAIN.*cpu1", self.text("browse.err"))


class Linux5(Bare, Guest):
    kernel = "old"

    def test_a_trace_is_refused_for_the_kernels_age(self):
        for name in ["traced", "own", "host"]:
            self.assertIn("needs Linux 5.18 or later, and this is 5.10", self.text(f"{name}.err"))


class Traces(Bare):
    def assert_one_always_waits(self, report):
        waiting = by("cpu", report["cpus"])[1]["counters"]["wait_ns"] / 1e9 / report["elapsed"]["seconds"]
        self.assertAlmostEqual(waiting, 1, delta=0.25)
        self.assertEqual(report["waiting"]["basis"], "measured")

    def test_it_traces(self):
        report = self.recorded("traced", "--by", "cpu")
        self.assert_one_always_waits(report)
        self.assertEqual(report["waiting"]["behind"][0]["name"], "hog")

    def test_a_container_sees_the_hosts_waiting_and_says_what_it_lacks(self):
        self.assertEqual(self.said["own"], "0", self.text("own.err"))
        report = self.recorded("own", "--by", "cpu")
        self.assertLessEqual({"tasks-hidden", "counters-off"}, set(codes(report["notes"])))
        if self.kernel != "v15":
            self.assert_one_always_waits(report)
        else:
            # Before Linux 6.4, a trace cannot follow the tasks outside its namespace that came before it.
            self.assertEqual(("trace-lost" in codes(report["notes"]), report["cpus"][1]["complete"]), (True, False))

    def test_with_the_hosts_pids_and_cgroups_it_names_the_holder(self):
        self.assertEqual(self.said["host"], "0", self.text("host.err"))
        self.assert_one_always_waits(self.recorded("host", "--by", "cpu"))
        holder = self.recorded("host", "--cgroup", "/victim")["waiting"]["behind"][0]
        self.assertEqual((holder["name"], holder["cgroup"]), ("hog", "/hog"))


class Linux61(Traces, Guest):
    kernel = "v15"


class Linux612(Traces, Guest):
    kernel = "v16"


class Linux7(Traces, Guest):
    kernel = "v17"
