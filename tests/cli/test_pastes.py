"""Text as people publish it: prefixed, annotated, diffed, filtered and cut. And `topology` on it."""
import difflib
import re

from support import CAPTURES, FIXTURES, Case, Machine, by, codes, pair

PASTES = FIXTURES / "pastes"


def numbers(report):
    return [report[key] for key in ["elapsed", "total", "levels", "cpus"]]


def texts(name):
    return [path.read_text() for path in pair(name)]


def lines_of(text, change):
    return "".join(change(number, line) + "\n" for number, line in enumerate(text.splitlines(), 1))


def tree(report):
    return {cpu["cpu"]: [f"{d['level']} {d['span']}" for d in cpu["domains"]] for cpu in report["cpus"]}


def unnamed(chains):
    """A version 15 snapshot, from each CPU's spans."""
    machine = Machine(len(chains), (), version=15)
    machine.chains = {cpu: [("", set(span), {}) for span in chain] for cpu, chain in enumerate(chains)}
    return machine


class Surroundings(Case):
    def test_the_plain_result(self):
        for name in ["nearby-text", "line-prefix", "line-end-mark", "unified-diff"]:
            with self.subTest(name):
                report = self.json("report", PASTES / f"{name}.txt")
                self.assertEqual(report["elapsed"]["jiffies"], 2500)
                self.assertEqual([report["total"]["counters"][key] for key in ["rq_cpu_time", "run_delay"]], [36e9, 400e6])
                self.assertEqual([(d["level"], d["span"]) for d in report["domains"]], [("MC", "0-3"), ("SMT", "0-1"), ("SMT", "2-3")])
                self.assertLessEqual(set(codes(report["notes"])), {"skipped-lines", "names-guessed"})

    def same_numbers(self, changes):
        for capture in ["v15-plain", "v17-isolcpus"]:
            text = "".join(texts(capture))
            clean = numbers(self.report(text))
            for name, change in changes.items():
                with self.subTest(capture=capture, change=name):
                    report = self.report(change(text))
                    self.assertEqual(numbers(report), clean)
                    self.assertNotIn("truncated", codes(report["notes"]))

    def test_prefixes(self):
        forms = ["{n:6}\t", "{n}:", "/proc/schedstat:", "/proc/schedstat:{n}:", "log-{n}-", "[{n:5}.{n:06}] ", "node7: ",
                 "10.0.0.7: ", "Jan 02 03:04:{n:02} db1 sh[{n}]: ", "2026-01-02T03:04:{n:02}.1234567Z ", "[2026-01-02 03:04:{n:02}] ",
                 "[{n:5}.000001] sh[77]: ", "# "]
        self.same_numbers({form: lambda text, form=form: lines_of(text, lambda n, line: form.format(n=n) + line) for form in forms})

    def test_prefixed_blank_lines_and_proc_stat_are_skipped(self):
        others = "\n1767323045\ncpu  1 2 3 4 5 6 7 8 9 0\ncpu0 1 2 3 4 5 6 7 8 9 0\n\n"
        self.same_numbers({"cat -n": lambda text: lines_of(text.replace("version", others + "version"), lambda n, line: f"{n:6}\t{line}")})

    def test_remarks_and_tags(self):
        self.same_numbers({mark: lambda text, mark=mark: lines_of(text, lambda n, line: line + mark)
                           for mark in ["  <-- see cpu3...", " # 2x", "<br>", "</pre>", "[/code]", "$", "^M$", " (high)", " ***"]})
        self.same_numbers({"words": lambda text: re.sub("(?m)^(cpu2.*)", r"--> \1 this one", text)})

    def test_listings(self):
        listings = ["cpu0 cpu1 cpu2\n", "cpu0\ncpu1\n", "cpu0:\ndomain0  domain1\n", "domain0 SMT\ndomain1 MC\n", "cpu0 1024\ncpu1 446\n",
                    "cpu0/domain0/imbalance_pct:110\n", "cpu0 domain0 SMT\n", "Look at cpu0 0 0 1 2 3 4 5 6 7 there.\n"]
        self.same_numbers({listing: lambda text, listing=listing: text.replace("version", listing + "version") + listing
                           for listing in listings})
        for listing in listings[:4]:
            text = texts("v17-plain")[0]
            report = self.json("topology", "-", input=listing + text + listing)
            self.assertEqual((tree(report), report.get("trees")), (tree(self.report(text)), None))

    def test_unified_diffs(self):
        def diff(text, context):
            before, after = (("version" + part).splitlines(True) for part in text.split("version")[1:])
            return "".join(difflib.unified_diff(before, after, "a", "b", n=context))
        self.same_numbers({
            "whole": lambda text: diff(text, 99),
            "in mail": lambda text: "Hi,\n" + lines_of(diff(text, 99), lambda n, line: "> " + line) + "-- \nMe\n",
            "no hunk header": lambda text: diff(text, 99).split("@@\n")[1],
            "after a patch": lambda text: "@@ -1,2 +1,2 @@\n-\treturn 0;\n+\treturn 1;\n" + text,
        })

    def test_lines_that_a_diff_leaves_out_are_not_taken_for_zero(self):
        machine = Machine(8, (("SMT", 2), ("MC", 8)))
        before = machine.text()
        machine.jiffies += 250
        after = machine.add(0, pcount=3, sched_count=3).add(7, pcount=4, sched_count=4).text()
        report = self.report("".join(difflib.unified_diff(before.splitlines(True), after.splitlines(True))))
        self.assertEqual((report["total"]["counters"]["pcount"], report["total"]["complete"]), (7, False))
        self.assertEqual({cpu["state"] for cpu in report["cpus"]} & {"offline", "no-domains"}, set())

    def test_the_lines_of_two_hosts_are_not_mixed(self):
        a, b = (lines_of(text, lambda n, line: f"{host}: {line}") for host, text in zip(["node1", "node2"], texts("v17-plain")))
        self.refuses("another host.*--snapshot", "report", "-", input=a + b)
        self.assertEqual(self.report(a + b, "--snapshot", 2)["total"], self.report(texts("v17-plain")[1])["total"])
        self.refuses("input:7: .*another host", "report", "-", input="".join(a.splitlines(True)[:6] + b.splitlines(True)[6:]))
        files = [lines_of(text, lambda n, line: f"{name}:{line}") for name, text in zip(["before", "after"], texts("v17-plain"))]
        self.assertEqual(self.report("".join(files))["samples"], 2)

    def test_perfs_text_report_is_named(self):
        text = "Description\n-----\nDESC  -> Description of the field\nTime elapsed (in jiffies)   :   1001\nCPU: 0\n"
        self.refuses("input:3: .*'perf sched stats' printed.*perf.data", "report", "-", input=text)


class Headers(Case):
    def test_the_task_stealing_patch_keeps_the_order_of_15(self):
        counters = self.json("report", PASTES / "patched-v16.txt")["cpus"][0]["domains"][0]["counters"]
        self.assertEqual([counters["idle_lb_count"], counters["busy_lb_count"]], [5411 - 4920, 158 - 144])

    def test_no_unknown_width_is_taken_on_trust(self):
        for version, lines in [(16, "cpu"), (16, "domain"), (17, "domain")]:
            text = re.sub(f"({lines}.*)", r"\1 0 0", re.sub("SMT |MC ", "", Machine(version=version).text()))
            self.refuses("patched.*--layout 15", "report", "-", input=text)
            self.assertIn("extra-counters", codes(self.report(text, "--layout", version)["notes"]))

    def test_without_a_header_the_layout_is_asked_for(self):
        self.refuses("--layout", "report", PASTES / "no-header.txt")
        report = self.json("report", PASTES / "no-header.txt", "--layout", 15, "--hz", 250)
        self.assertEqual((report["cpus"][0]["domains"][0]["counters"]["idle_lb_count"], report["elapsed"]["seconds"]), (599, None))
        self.refuses("--layout", "report", "-", input="cpu0 1 2 3 4 5 6 7 8 9 0\n")

    def test_names_and_45_counters_are_version_17(self):
        text = "".join(texts("v17-pinned"))
        whole, bare = self.report(text), self.report(re.sub("(version|timestamp).*\n", "", text), "--hz", 250)
        self.assertEqual([bare["schedstat_version"], bare["total"]["counters"], bare["elapsed"], bare["findings"]],
                         [17, whole["total"]["counters"], {"jiffies": None, "seconds": None}, []])
        self.assertEqual(numbers(self.report(re.sub("version.*\n", "", text))), numbers(whole))

    def test_one_snapshot_alone(self):
        path = PASTES / "two-kernels.txt"
        self.assertEqual([self.json("report", path, "--snapshot", n)["cpus"][0]["counters"]["pcount"] for n in (1, 2)], [12000, 270000])
        self.assertIn("--snapshot", self.out("report", path))
        self.refuses("--snapshot 3, but .* has 2 snapshots", "report", path, "--snapshot", 3, status=2)
        self.refuses("--snapshot is for", "topology", CAPTURES / "v17-plain/perf.data", "--snapshot", 1, status=2)


class Cuts(Case):
    def test_filtered_domain_lines_are_no_isolation(self):
        report = self.json("report", PASTES / "cpu-lines-only.txt")
        self.assertEqual((codes(report["findings"]), {cpu["state"] for cpu in report["cpus"]}), (["unexplained-waiting"], {"domains-unknown"}))
        self.assertEqual((report["total"]["counters"]["run_delay"], report["total"]["complete"]), (60e9, True))
        head = "".join(texts("v17-plain")[0].splitlines(True)[:3])
        self.assertEqual(self.report(head)["cpus"][0]["state"], "domains-unknown")
        self.assertEqual(self.report(texts("v17-one-cpu")[0])["cpus"][0]["state"], "no-domains")

    def test_domains_that_were_cut_off_are_unknown(self):
        report = self.json("report", PASTES / "cut-no-domains.txt")
        self.assertEqual(report["cpus"][1]["state"], "domains-unknown")
        self.assertNotIn("no-domains", codes(report["notes"]))
        for lost in [1, 3]:
            report = self.report("".join("".join(text.splitlines(True)[:-lost]) for text in texts("v17-plain")))
            self.assertEqual([level["complete"] for level in report["levels"]], [lost == 1, lost == 1, False])

    def test_a_line_cut_after_its_mask_gives_the_span(self):
        before, after = texts("v17-plain")
        for end in [" 12 3", " 12 3 ...\n", " ...\n"]:
            report = self.report(before[:before.index("domain2")] + "domain2 PKG ff" + end)
            self.assertEqual(tree(report), {0: ["SMT 0-1", "MC 0-3", "PKG 0-7"]})
            self.assertIsNone(report["cpus"][0]["domains"][2]["counters"]["idle_lb_count"])
        self.assertEqual(tree(self.report(before[:before.index("domain2")] + "domain2 PKG f")), {0: ["SMT 0-1", "MC 0-3"]})
        report = self.report(re.sub(r"(domain\d \w+ \w+ \d+) .*", r"\1 ...", before + after))
        self.assertEqual((tree(report), report["levels"][0]["metrics"]["pulled"]), (tree(self.report(before)), None))

    def test_a_whole_file_is_not_called_cut(self):
        notes = by("code", self.json("report", PASTES / "false-cut.txt")["notes"])
        self.assertNotIn("truncated", notes)
        self.assertEqual(notes["missing-level"]["cpus"], "3-5,9-11")

    def test_head_gives_one_tree(self):
        report = self.json("report", PASTES / "head-tree.txt")
        self.assertEqual([(d["parent"], d["cpus"]) for d in report["domains"]], [(None, "0-1"), (0, "0-1"), (1, "0-1"), (2, "0-1")])
        self.assertIn("2 of 32 CPUs", self.out("topology", PASTES / "head-tree.txt"))

    def test_no_cut_makes_a_claim(self):
        text = texts("v17-numa-ring")[0]
        whole, lines = tree(self.report(text)), text.splitlines(True)
        grep = "".join(lines[:2]) + "--\n".join(line + lines[i + 1] for i, line in enumerate(lines) if line.startswith("cpu"))
        for cut in [grep, *("".join(lines[:count]) for count in range(3, len(lines)))]:
            report = self.json("topology", "-", input=cut)
            self.assertLessEqual(set(codes(report["notes"])), {"truncated", "domains-unknown", "skipped-lines"})
            for cpu, domains in tree(report).items():
                self.assertLessEqual(set(domains), set(whole[cpu]))


class Guesses(Case):
    def names(self, report):
        return [level["name"] for level in report["levels"]]

    def test_power(self):
        report = self.json("topology", PASTES / "guessed-names.txt")
        self.assertEqual(tree(report)[0], ["SMT 0,2,4,6", "CACHE 0-7", "MC 0-15", "PKG 0-31"])

    def test_a_hybrid_laptop(self):
        threads = [[range(cpu & ~1, (cpu & ~1) + 2), range(12), range(14)] for cpu in range(4)]
        clusters = [[range(cpu & ~3, (cpu & ~3) + 4), range(12), range(14)] for cpu in range(4, 12)]
        found = tree(self.report(unnamed(threads + clusters + [[range(12, 14), range(14)]] * 2).text()))
        self.assertEqual([found[0], found[4]], [["SMT 0-1", "MC 0-11", "PKG 0-13"], ["CLS 4-7", "MC 0-11", "PKG 0-13"]])

    def cross_cache(self, levels, version, *args):
        machine = Machine(levels[-1][1], levels, version)
        before = machine.text()
        machine.tick().add(0, levels[-1][0], newidle_lb_count=900, newidle_lb_gained=900)
        return "cross-cache-pulls" in codes(self.report(before + machine.text(), "--hz", 250, *args)["findings"])

    def test_no_finding_rests_on_a_doubtful_guess(self):
        small = (("SMT", 2), ("MC", 8), ("PKG", 16))  # or SMT, CLS and MC
        self.assertFalse(self.cross_cache(small, 15))
        self.assertTrue(self.cross_cache(small, 15, "--names", "SMT,MC,PKG"))
        self.assertTrue(self.cross_cache((("SMT", 2), ("MC", 16), ("PKG", 32)), 15))

    def test_on_powerpc_mc_crosses_the_cache(self):
        self.assertTrue(self.cross_cache((("SMT", 4), ("CACHE", 8), ("MC", 16)), 17))
        self.assertFalse(self.cross_cache((("SMT", 4), ("CLS", 8), ("MC", 16)), 17))


class Topology(Case):
    def test_masks_alone(self):
        report = self.json("topology", PASTES / "masks-only.txt")
        self.assertEqual((tree(report)[2], tree(report)[4], report["schedstat_version"]), (["SMT 2-3", "MC 0-5"], ["MC 0-5"], None))
        self.assertEqual(by("code", report["notes"])["missing-level"]["cpus"], "4-5")
        self.refuses("schedstats topology", "report", PASTES / "masks-only.txt")
        for name, words in [("v15-plain", 2), ("v15-plain", 7), ("v17-isolcpus", 3)]:
            text = texts(name)[0]
            cut = lines_of(text, lambda n, line: " ".join(line.split()[:words]))
            for form in [cut, cut.split("\n", 2)[2], re.sub(r"(?m)^(cpu\d+).*", r"\1", cut)]:
                self.assertEqual(tree(self.json("topology", "-", input=form)), tree(self.report(text)))

    def differences(self, *inputs, **options):
        return [(d["change"], d["level"], d["cpus"]) for d in self.json("topology", *inputs, **options)["differences"]]

    def test_two_trees_across_kernels_and_kinds_of_input(self):
        plain, isolated = CAPTURES / "v15-plain", CAPTURES / "v17-isolcpus"
        expected = [("removed", "SMT", "0-1,6-7"), ("removed", "MC", "0,7"), ("spans", "MC", "1-6"),
                    ("removed", "PKG", "0,7"), ("spans", "PKG", "1-6")]
        self.assertEqual(self.differences(plain / "perf.data", isolated / "after.txt"), expected)
        self.assertEqual(self.differences(plain / "after.txt", CAPTURES / "v17-plain/perf.data"), [])
        self.assertRegex(self.out("topology", plain / "perf.data", isolated / "after.txt"),
                         r"(?s)^The trees differ.*cpu1's is 0-3 in tree 1, and 1-3 in\s+tree 2.*Tree 1: .*Tree 2: ")

    def test_two_trees_in_one_text(self):
        text = Machine(version=15).text() + "With the patch:\n" + Machine(6, (("MC", 6),), jiffies=7).text()
        self.assertEqual(self.differences("-", input=text), [("added", None, "4-5"), ("removed", "SMT", "0-3"), ("spans", "MC", "0-3")])
        self.assertEqual(len(self.json("topology", "-", "--snapshot", 1, input=text)["cpus"]), 4)

    def test_snapshots_of_one_boot_still_make_one_run(self):
        report = self.json("topology", *pair("v17-offline-during"))
        self.assertEqual((report["samples"], report["cpus"][5]["state"]), (2, "offline"))
        self.assertEqual(self.differences(*pair("v17-offline-during"))[0], ("removed", None, "5"))

    def test_a_cut_is_no_difference(self):
        before, after = texts("v17-plain")
        self.assertEqual(self.differences("-", input=before + "".join(after.splitlines(True)[:12])), [])

    def test_cpus_that_no_domain_joins(self):
        self.assertIn("0-3; 4-7", by("code", self.json("topology", PASTES / "split-roots.txt")["notes"])["unjoined-cpus"]["message"])
        for path in [PASTES / "false-cut.txt", CAPTURES / "v17-numa-ring/after.txt"]:
            self.assertNotIn("unjoined-cpus", codes(self.json("topology", path)["notes"]))
