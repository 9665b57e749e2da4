"""Real captures, against subtraction done here and against the kernel's own level names."""
import collections
import re
import struct

from support import CAPTURES, FIXTURES, Case, by, codes, cpus_of, minus, of_kernel, pair, parse, snapshots_in, unpack

STEADY = ["v15-numa-ring", "v15-offline-sibling", "v15-plain", "v16-isolcpus", "v16-plain", "v17-isolcpus",
          "v17-numa-ring", "v17-offline-sibling", "v17-one-cpu", "v17-pinned", "v17-plain"]


def kernel_names(name):
    chains = collections.defaultdict(list)
    for line in (CAPTURES / name / "names.txt").read_text().splitlines():
        if line.startswith("cpu") and len(line.split()) == 3:
            cpu, _, level = line.split()
            chain = chains[int(cpu[3:])]
            chain.append("NUMA2" if level in chain else level)
    return chains


def snapshots(name):
    return [parse(path.read_text()) for path in pair(name)]


class Steady(Case):
    def test_every_counter_of_every_cpu_and_domain(self):
        for name in STEADY:
            with self.subTest(name):
                before, after = snapshots(name)
                cpus = by("cpu", self.json("report", *pair(name))["cpus"])
                self.assertEqual(set(cpus), set(after))
                for cpu, (counters, chain) in after.items():
                    self.assertEqual(of_kernel(cpus[cpu]["counters"]), minus(counters, before[cpu][0]))
                    self.assertEqual([(cpus_of(d["span"]), d["counters"], d["complete"]) for d in cpus[cpu]["domains"]],
                                     [(span, minus(new, old), True) for (span, new), (_, old) in zip(chain, before[cpu][1])])

    def test_levels_group_as_the_kernel_names_them(self):
        for name in STEADY:
            with self.subTest(name):
                before, after = snapshots(name)
                expected = collections.defaultdict(collections.Counter)
                for cpu, levels in kernel_names(name).items():
                    for level, (_, old), (_, new) in zip(levels, before[cpu][1], after[cpu][1]):
                        expected[level.replace("DIE", "PKG")].update(minus(new, old))
                report = self.json("report", *pair(name))
                self.assertEqual({level["name"]: level["counters"] for level in report["levels"]},
                                 {level: dict(sums) for level, sums in expected.items()})
                self.assertEqual("names-guessed" in codes(report["notes"]), not name.startswith("v17"))

    def test_names_label_the_longest_chain(self):
        report = self.json("report", "--names", "core,cache,all", *pair("v15-offline-sibling"))
        self.assertEqual([d["level"] for d in report["cpus"][0]["domains"]], ["cache", "all"])
        self.assertEqual({level["name_source"] for level in report["levels"]}, {"user"})
        self.refuses("2 names.*3 levels", "report", "--names", "a,b", *pair("v15-plain"), status=2)

    def test_overlapping_numa_spans_make_a_tree(self):
        domains = self.json("report", *pair("v17-numa-ring"))["domains"]
        self.assertEqual([(d["cpus"], d["span"], d["parent"]) for d in domains if d["level"] == "NUMA"],
                         [("0-3", "0-7,12-15", 0), ("4-7", "0-11", 0), ("8-11", "4-15", 0), ("12-15", "0-3,8-15", 0)])

    def test_isolated_cpus_stand_beside_the_tree(self):
        report = self.json("report", *pair("v17-isolcpus"))
        self.assertEqual([(c["cpu"], c["parent"]) for c in report["cpus"] if c["state"] == "no-domains"],
                         [(0, None), (7, None)])
        self.assertEqual(by("code", report["notes"])["no-domains"]["cpus"], "0,7")

    def test_a_cpu_that_was_offline_throughout_leaves_sums_exact(self):
        report = self.json("report", *pair("v17-offline-sibling"))
        self.assertEqual((report["absent_cpus"], report["total"]["complete"]), ("1", True))

    def test_cpus_are_selected_before_summing(self):
        before, after = snapshots("v17-plain")
        report = self.json("report", "-C", "1,4", "--level", "mc", *pair("v17-plain"))
        self.assertEqual(report["total"]["counters"]["run_delay"],
                         sum(after[c][0]["run_delay"] - before[c][0]["run_delay"] for c in (1, 4)))
        self.assertEqual([(d["level"], d["cpus"], d["span"]) for d in report["domains"]],
                         [("MC", "1", "0-3"), ("MC", "4", "4-7")])


class Disturbed(Case):
    def test_a_rebuild_gives_the_counts_since_it(self):
        for name in ["v17-bounce-during", "v17-offline-during", "v17-online-during", "v17-partition-during"]:
            with self.subTest(name):
                before, after = snapshots(name)
                report = self.json("report", *pair(name))
                both = set(before) & set(after)
                self.assertEqual(cpus_of(by("code", report["notes"])["domains-rebuilt"]["cpus"]), both)
                self.assertEqual(report["total"]["complete"], set(before) == set(after))
                for cpu in (c for c in report["cpus"] if c["cpu"] in both):
                    self.assertEqual((cpu["complete"], of_kernel(cpu["counters"])),
                                     (True, minus(after[cpu["cpu"]][0], before[cpu["cpu"]][0])))
                    self.assertEqual([d["counters"] for d in cpu["domains"] if d["span"]],
                                     [counters for _, counters in after[cpu["cpu"]][1]])
                    self.assertFalse(any(d["complete"] or d["metrics"]["success_pct"] for d in cpu["domains"]))

    def test_a_vanished_level_stays_with_no_span(self):
        top = self.json("report", *pair("v17-partition-during"))["cpus"][0]["domains"][-1]
        self.assertEqual((top["level"], top["span"], set(top["counters"].values())), ("PKG", None, {0}))

    def test_a_cpu_missing_at_one_end_has_no_counts(self):
        for name, code, state in [("v17-offline-during", "cpu-removed", "offline"),
                                  ("v17-online-during", "cpu-added", "balanced")]:
            report = self.json("report", *pair(name))
            cpu = by("cpu", report["cpus"])[5]
            self.assertEqual((cpu["state"], set(cpu["counters"].values())), (state, {None}))
            self.assertEqual(by("code", report["notes"])[code]["cpus"], "5")
            self.assertIsNone(report["total"]["metrics"]["wait_per_slice_ns"])

    def test_frozen_counters_are_absent(self):
        report = self.json("report", *pair("v17-stats-off"))
        self.assertEqual(codes(report["notes"]), ["counters-off"])
        self.assertEqual({name for name, value in of_kernel(report["total"]["counters"]).items() if value is not None},
                         {"rq_cpu_time", "run_delay", "pcount"})
        self.assertEqual(set(report["levels"][0]["counters"].values()), {None})

    def test_snapshots_that_do_not_belong_together(self):
        before, after = pair("v17-plain")
        self.refuses("before.txt:1: .*wrong order", "report", after, before)
        self.refuses("different kernels", "report", before, pair("v16-plain")[1])
        self.refuses("different boots", "report", before, pair("v17-pinned")[1])
        self.refuses("different machines", "report", before, pair("v17-numa-ring")[1])


def swap_byte_order(data):
    """A big-endian perf.data with the same records, and only the domain section."""
    start, size = struct.unpack_from("<2Q", data, 40)
    bits = int.from_bytes(data[72:104], "little")
    records = b""
    while len(records) < size:
        layout = "IHHQIHH6I3Q" if struct.unpack_from("<I", data, start + len(records))[0] == 85 else "IHHQIHH46I"
        records += struct.pack(">" + layout, *struct.unpack_from("<" + layout, data, start + len(records)))
    at, length = struct.unpack_from("<2Q", data, start + size + 16 * bin(bits % 2**32).count("1"))
    rest, section = data[at:at + length], bytearray()

    def word():
        nonlocal rest
        section.extend(rest[3::-1])
        value, rest = int.from_bytes(rest[:4], "little"), rest[4:]
        return value
    version, _ = word(), word()
    while rest:
        word()
        for _ in range(word()):
            word()
            for _ in range(3 if version >= 17 else 2):
                padded = word()
                section.extend(rest[:padded])
                rest = rest[padded:]
    header = b"2ELIFREP" + struct.pack(">12Q", 104, 160, 104, 0, 104, size, 0, 0, 1 << 32, 0, 0, 0)
    return header + records + struct.pack(">2Q", 104 + size + 16, len(section)) + section


def series_file(texts, order="<", before=b""):
    """Snapshots as the records of perf's patch series: types 83 and 84, each domain with its mask."""
    records = before
    for text in texts:
        (_, version), (_, jiffies), *lines = (line.split() for line in text.splitlines())
        version, jiffies = int(version), int(jiffies)
        for label, *words in lines:
            if label.startswith("cpu"):
                cpu = int(label[3:])
                records += struct.pack(order + "IHHQ6I3QIH2x", 83, 0, 72, jiffies, *map(int, words), cpu, version)
                continue
            name = words.pop(0).encode() if version == 17 else b""
            mask, counters = int(words[0].replace(",", ""), 16), [*map(int, words[1:]), *[0] * 9][:45]
            records += struct.pack(order + "IHHH6xQIH16s2x45IH10s", 84, 0, 240, version, jiffies, cpu, int(label[6:]),
                                   name, *counters, 20, mask.to_bytes(3, "big"))
    magic = b"PERFILE2" if order == "<" else b"2ELIFREP"
    return magic + struct.pack(order + "12Q", 104, 160, 104, 0, 104, len(records), 0, 0, 0, 0, 0, 0) + records


class PatchSeries(Case):
    def test_the_numbers_equal_the_texts(self):
        for name in [*STEADY, "v17-offline-during", "v17-partition-during"]:
            texts = [path.read_text() for path in pair(name)]
            text = self.report("".join(texts))
            for order in "<>":
                with self.subTest(name=name, order=order):
                    report = self.report(series_file(texts, order))
                    for key in ["elapsed", "total", "levels", "domains", "cpus"]:
                        self.assertEqual(report[key], text[key])

    def test_mainline_records_of_the_same_types_are_skipped(self):
        others = b"".join(struct.pack("<IHH", kind, 0, size) + b"\xa5" * (size - 8)
                          for kind, size in [(83, 72), (83, 16), (84, 240), (84, 24)])
        texts = [path.read_text() for path in pair("v17-plain")]
        self.assertEqual(self.report(series_file(texts, before=others))["total"], self.report("".join(texts))["total"])
        self.refuses("no schedstat records", "report", "-", input=series_file([], before=others))

    def test_a_mask_past_its_record_is_damage(self):
        data = bytearray(series_file([path.read_text() for path in pair("v17-plain")]))
        data[104 + 72 + 228] = 81
        self.refuses("byte 176 has a mask of an impossible size", "report", "-", input=bytes(data))


class PerfData(Case):
    def test_per_cpu_numbers_equal_perfs_own(self):
        oracles = sorted(CAPTURES.glob("*/perf-numbers.txt"))
        self.assertEqual(len(oracles), 5)
        for oracle in oracles:
            ours = {}
            for cpu in self.json("report", oracle.parent / "perf.data")["cpus"]:
                ours[f"cpu{cpu['cpu']}"] = of_kernel(cpu["counters"])
                ours.update({f"cpu{cpu['cpu']} domain{i}": d["counters"] for i, d in enumerate(cpu["domains"])})
            perfs = {" ".join(w for w in words if "=" not in w): {w.split("=")[0]: int(w.split("=")[1]) for w in words if "=" in w}
                     for words in map(str.split, oracle.read_text().splitlines())}
            self.assertEqual({place: {k: v for k, v in counters.items() if v} for place, counters in ours.items()}, perfs)

    def test_the_saved_topology_names_the_levels(self):
        for name in [name for name in STEADY if not name.startswith("v17")]:
            report = self.json("report", CAPTURES / name / "perf.data")
            self.assertEqual({c["cpu"]: [d["level"] for d in c["domains"]] for c in report["cpus"] if c["domains"]},
                             kernel_names(name))
            self.assertEqual({level["name_source"] for level in report["levels"]}, {"topology"})

    def test_either_byte_order_and_a_pipe(self):
        for name in ["v15-plain", "v17-isolcpus"]:
            data = (CAPTURES / name / "perf.data").read_bytes()
            little, big = self.report(data), self.report(swap_byte_order(data))
            self.assertEqual(big["total"], little["total"])
            self.assertEqual([level["counters"] for level in big["levels"]], [level["counters"] for level in little["levels"]])

    def test_hotplug_gives_what_can_be_known(self):
        for name, more in [("bounce", []), ("offline", ["cpu-removed"]), ("online", ["cpu-added"]), ("partition", [])]:
            report = self.json("report", CAPTURES / f"v17-{name}-during/perf.data")
            self.assertEqual(codes(report["notes"]), ["domains-rebuilt", *more])
            _, after = snapshots(f"v17-{name}-during")
            # perf's window lies inside the text's, and both count from the same rebuild.
            for domain, (_, counters) in zip(report["cpus"][0]["domains"], after[0][1]):
                self.assertTrue(0 < domain["counters"]["idle_lb_count"] <= counters["idle_lb_count"])

    def test_no_records_is_told_apart_from_damage(self):
        data = bytearray((CAPTURES / "v17-one-cpu/perf.data").read_bytes())
        for length in [50, 150, len(data) - 10]:
            self.refuses("damaged perf.data", "report", "-", input=bytes(data[:length]))
        self.refuses("perf was killed", "report", "-", input=bytes(data[:48] + bytes(8) + data[56:104 + 72]))
        data[104] = data[104 + 72] = 9
        self.refuses("no schedstat records", "report", "-", input=bytes(data))


class ReleasedRecordings(Case):
    def test_every_released_format_reads_whole(self):
        paths = sorted(FIXTURES.glob("recordings/format-*/v1?.data"))
        self.assertEqual(len(paths), 3)
        for path in paths:
            texts = snapshots_in(path)
            before, after = parse(texts[0]), parse(texts[-1])
            report = self.json("report", "--by", "thread", path)
            self.assertEqual((report["samples"], report["exit_status"], report["hz"]), (len(texts), 0, 250))
            self.assertEqual({c["cpu"]: of_kernel(c["counters"]) for c in report["cpus"]},
                             {cpu: minus(after[cpu][0], before[cpu][0]) for cpu in after})
            self.assertEqual([d["counters"] for d in report["cpus"][0]["domains"]],
                             [minus(new, old) for (_, new), (_, old) in zip(after[0][1], before[0][1])])
            self.assertEqual(report["cpus"][7]["reason"], "isolcpus")
            self.assertNotIn("guessed", [level["name_source"] for level in report["levels"]])
            self.assertEqual(sum(thread["name"] == "bursty" for thread in report["threads"]), 4)
            self.assertGreater(report["total"]["events"]["context-switches"], 0)

    def test_one_of_0_2_0_with_every_source_reads_whole(self):
        path = FIXTURES / "recordings/format-1/v17-every-source.data"
        items = unpack(path)
        second = [i for i, item in enumerate(items) if item["type"] == "run"][1]
        self.assertEqual({item["writer"] for item in items if "writer" in item}, {"schedstats 0.2.0"})

        def lines(source, run=items[:second]):
            return [line for item in run if item.get("source") == source for line in item["text"].splitlines()]

        def gain(source, pattern, column):
            values = [int(line.split()[column]) for line in lines(source) if re.search(pattern, line)]
            return values[-1] - values[0]

        def table(kind, key):
            return by(key, self.json("report", path, "--run", 1, "--by", kind, "--tasks", "all")[f"{kind}s"])
        report = self.json("report", path, "--run", 1)
        cpu = report["cpus"][0]
        self.assertEqual((cpu["counters"]["pcount"], cpu["metrics"]["idle_ns"], cpu["events"]["cs"], report["scores"]),
                         (gain("/proc/schedstat", "^cpu0", 9), gain("/proc/stat", "^cpu0", 4) * 10**7,
                          gain("events", "^0 0 ", 3), {"ops": 1234}))
        self.assertEqual(report["total"]["counters"]["quota_wait_ns"],
                         sum(int(line.split()[3]) for line in lines("trace") if line.startswith("cpu ")))
        self.assertEqual(table("thread", "name")["spin"]["counters"]["rq_cpu_time"], gain("tasks", r"\tspin$", 3))
        self.assertEqual(table("cgroup", "name")["capped.service"]["counters"]["nr_throttled"],
                         gain("cgroups", "capped", 2))
        ticks = dict(pair.split(":") for line in lines("interrupts") if line.startswith("LOC")
                     for pair in line.split("\t")[2].split())
        self.assertEqual(table("interrupt", "name")["LOC"]["count"], sum(map(int, ticks.values())))
        # Its waits' lengths leave out the quota, which held the thread for about 80 ms at a time.
        self.assertNotIn("longest", by("code", report["findings"])["throttled"]["message"])

        kept = self.json("report", path, "--run", 2, "--from", -0.4, "--by", "thread")
        self.assertTrue(lines("sysfs-tree", items[second:]) and lines("latest/tasks", items[second:]))
        self.assertEqual([level["name"] for level in kept["levels"]], ["SMT", "MC"])
        self.assertEqual(by("name", kept["threads"])["spin"]["cgroup"], "/capped.service")
        self.assertEqual({"bad-lines", "truncated"} & set(codes(report["notes"] + kept["notes"])), set())

    def test_one_with_decisions_reads_whole(self):
        path = FIXTURES / "recordings/format-1/v17-decisions.data"
        lines = [line.split() for item in unpack(path) if item["type"] == "data" for line in item["text"].splitlines()]
        report = self.json("report", path, "--by", "decision")
        for kind, first, table in [("outcomes", 3, "decisions"), ("refusals", 3, "refusals"),
                                   ("placements", 2, "placements")]:
            written = sum(int(word) for words in lines if words[0] == kind for word in words[first:])
            self.assertGreater(written, 100)
            self.assertEqual(sum(row["count"] for row in report[table]), written)
        self.assertEqual(sum(row["count"] for row in report["refused_processes"]),
                         sum(int(words[5]) for words in lines if words[0] == "refused"))
        self.assertIn("SD_SHARE_LLC", report["level_settings"][0]["flags"])

    def test_a_traced_one_reads_whole(self):
        path = FIXTURES / "recordings/format-1/v17-traced.data"
        lines = [line.split() for item in unpack(path) if item.get("source") == "trace" for line in item["text"].splitlines()]
        cpus, report = [words for words in lines if words[0] == "cpu"], self.json("report", path, "--by", "migration")
        self.assertEqual(report["total"]["counters"]["waits"], sum(int(word.split(":")[1]) for words in cpus for word in words[5:]))
        self.assertEqual(report["total"]["counters"]["wait_ns"], sum(int(words[2]) + int(words[3]) for words in cpus))
        self.assertEqual(sum(move["count"] for move in report["migrations"] if move["cause"] == "wakeup"),
                         sum(int(words[3]) for words in lines if words[0] == "wakeup"))
        self.assertEqual(sum(thread["name"] == "bursty" for thread in self.json("report", path, "--by", "thread")["threads"]), 8)
