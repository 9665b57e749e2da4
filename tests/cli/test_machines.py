"""Machines whose /proc and /sys are unlike those of an x86 host, as trees of plain files."""
from support import FIXTURES, Case, Machine, Recording, by, codes, pack, pair, proc_stat

CPUS = "sys/devices/system/cpu"


def interrupts(*rows):
    lines = [f"{name}: {f'{count} ' * 4} {what}" for name, count, what in rows]
    return "\n".join(["  CPU0 CPU1 CPU2 CPU3", *lines, ""])


class Interrupts(Case):
    def record(self, rows):
        """`rows` gives those of /proc/interrupts after so many ticks."""
        root = self.sysroot(Machine())
        self.write("root/proc/interrupts", interrupts(*rows(8_000_000)))
        self.write("later", interrupts(*rows(8_000_300)))
        self.call("record", "-q", "-I", 0, "--sysroot", root, "--", "sh", "-c", "cat later >root/proc/interrupts")
        report = self.json("report", "--by", "interrupt", "-C", 3)
        return {row["name"]: row["count"] for row in report["interrupts"]}

    def findings(self, rows, topology="isolcpus 3\n"):
        """Of three seconds at HZ 250 on an isolated CPU, with these (name, description, count)."""
        machine = Machine().rebuild(range(3))
        counts = "".join(f"{name}\t{what}\t3:{count}\n" for name, what, count in rows)
        run = Recording(tasks="all").sample(machine, 0, {"topology": topology, "interrupts": ""}, interrupts=True)
        run.sample(machine.tick(750), 3, {"interrupts": counts}, interrupts=True)
        return self.report(run.end().bytes())["findings"]

    def test_powerpc_has_two_rows_called_loc(self):
        self.assertEqual(self.record(lambda ticks: [("LOC", ticks, "Local timer interrupts for timer event device"),
                                                    ("LOC", ticks // 100, "Local timer interrupts for others")]),
                         {"LOC": 300, "LOC#2": 3})

    def test_a_recording_that_mixed_them_has_neither(self):
        rows = [("LOC", "Local timer for timer event device", 8 * 10**6), ("LOC", "Local timer for others", 300)]
        self.assertEqual(self.findings(rows), [])

    def test_s390_has_rows_that_are_sums(self):
        self.assertEqual(self.record(lambda ticks: [("EXT", ticks, ""), ("CLK", ticks, "[EXT] Clock Comparator")]),
                         {"CLK": 300})
        self.assertEqual(self.findings([("EXT", "", 750), ("CLK", "[EXT] Clock Comparator", 750)]), [])
        self.assertEqual(codes(self.findings([("I/O", "", 750), ("QAI", "[AIO] QDIO Adapter Interrupt", 750)])),
                         ["disturbed-isolated"])

    def test_a_nohz_full_cpu_whose_tick_never_stops_is_not_quiet(self):
        def ticks(count):
            return [("LOC", "Local timer interrupts", count)]
        self.assertEqual(self.findings(ticks(750)), [])
        self.assertEqual(self.findings(ticks(9), "nohz_full 3\n"), [])
        self.assertIn("LOC interrupted it 750 times. Its tick does not stop",
                      self.findings(ticks(750), "nohz_full 3\n")[0]["message"])


class ProcStat(Case):
    def report_of(self, cpus):
        """CPUs 2 and 3 are overloaded. /proc/stat has lines for `cpus`."""
        machine, run = Machine(), Recording()
        for second in range(3):
            lines = proc_stat([100] * 4, second)["/proc/stat"].splitlines(True)
            run.sample(machine, second, {"/proc/stat": "".join(lines[cpu] for cpu in cpus)})
            for cpu in [2, 3]:
                machine.add(cpu, rq_cpu_time=10**9, run_delay=10**9, pcount=100)
            machine.tick()
        return self.report(run.end().bytes())

    def test_lxcfs_numbers_a_containers_cpus_from_0(self):
        report = self.report_of([0, 1])
        self.assertEqual([cpu["metrics"]["busy_pct"] for cpu in report["cpus"]], [None] * 4)
        self.assertIn("numbers other CPUs", by("code", report["notes"])["busy-absent"]["message"])

    def test_a_finding_has_no_share_for_a_cpu_that_it_lacks(self):
        for cpus in [[0, 1], [0, 3]]:
            self.assertNotIn("nan", " ".join(finding["message"] for finding in self.report_of(cpus)["findings"]))


class Trees(Case):
    def machine(self, count, **sizes):
        """Each keyword names a list of siblings in sysfs, and its length."""
        self.write(f"root/{CPUS}/online", f"0-{count - 1}\n")
        for cpu in range(count):
            for name, size in sizes.items():
                path = "cache/index0/shared_cpu_list" if name == "cache" else f"topology/{name}_siblings_list"
                self.write(f"root/{CPUS}/cpu{cpu}/{path}", f"{cpu // size * size}-{cpu // size * size + size - 1}\n")

    def chains(self, *options):
        report = self.json("topology", "--sysroot", self.dir / "root", *options)
        return [[f"{domain['level']} {domain['span']}" for domain in cpu["domains"]] for cpu in report["cpus"]]

    def test_s390_has_books_and_drawers(self):
        self.machine(16, thread=2, cache=2, core=4, book=8, drawer=16)
        self.write("root/sys/devices/system/node/node0/cpulist", "0-15\n")
        self.sysroot(Machine(16, [("a", 2), ("b", 4), ("c", 8), ("d", 16)], version=15))
        for options in [[], ["--without-schedstat"]]:
            self.assertEqual(self.chains(*options)[9], ["SMT 8-9", "MC 8-11", "BOOK 8-15", "DRAWER 0-15"])

    def test_cpus_in_no_node_are_in_the_same_tree(self):
        self.machine(8, thread=1, cache=4, core=4)
        self.write("root/sys/devices/system/node/node1/cpulist", "4-7\n")
        self.assertEqual(self.chains("--without-schedstat")[3:5], [["MC 0-3", "NUMA 0-7"], ["MC 4-7", "NUMA 0-7"]])

    def test_the_hierarchies_of_a_hybrid_host_are_no_cgroups(self):
        root = self.sysroot(Machine())
        self.write("root/sys/fs/cgroup/memory/a.service/memory.usage_in_bytes", "4096\n")
        self.call("record", "-q", "--sysroot", root, "true")
        report = self.json("report", "--by", "cgroup", "--all")
        self.assertEqual((report["cgroups"], "cgroups-sampled" in codes(report["notes"])), ([], True))
        self.write("root/sys/fs/cgroup/unified/a.service/cpu.stat", "usage_usec 52000\n")
        self.call("record", "-q", "--sysroot", root, "true")
        rows = self.json("report", "--by", "cgroup", "--all")["cgroups"]
        self.assertEqual(list(by("path", rows)), ["/", "/a.service"])


class Ellipses(Case):
    def test_masks_whose_counters_are_left_out_give_the_tree(self):
        report = self.json("topology", FIXTURES / "pastes/elided-counters.txt")
        self.assertEqual([domain["span"] for domain in report["cpus"][0]["domains"]], ["0-2", "0-5"])

    def test_a_cpu_whose_lines_are_left_out_is_not_called_isolated(self):
        text = "cpu0 ...\ndomain0 MC 07 ...\ncpu1 ...\ncpu2 ...\ndomain0 MC 07 ...\n"
        self.assertEqual(self.json("topology", "-", input=text)["cpus"][1]["state"], "domains-unknown")
        self.refuses("only 'schedstats topology'", "report", "-", input="version 17\ntimestamp 5\n" + text)

    def test_two_excerpts_of_one_cpu_differ_by_an_inner_level(self):
        before = "cpu0 ...\ndomain0 SMT 03 ...\ndomain1 MC 0f ...\ndomain2 PKG ff ...\n"
        for after, messages in [("domain1 PKG ff ...\n", ["CPU 0 has MC only in tree 1."]), ("", [])]:
            report = self.json("topology", "-", input=f"{before}cpu0 ...\ndomain0 SMT 03 ...\n{after}")
            self.assertEqual([difference["message"] for difference in report["differences"]], messages)

    def test_one_in_later_prose_is_no_cut(self):
        before, after = (path.read_text() for path in pair("v17-plain"))
        clean = self.report(before + after)
        for prose in ["\nThen I waited\n...\nand got:\n", "... 10 seconds later ...\n", "$ make\n[...]\n$ cat\n"]:
            report = self.report(before + prose + after + prose)
            self.assertEqual((codes(report["notes"]), report["cpus"]), (["skipped-lines"], clean["cpus"]))
        cut = before[:before.index("cpu2")] + "and so on\n...\n" + before[before.index("cpu5"):]
        self.assertIn("truncated", codes(self.report(cut)["notes"]))


class WithoutSchedstat(Case):
    def setUp(self):
        super().setUp()
        machine = Machine(1, ())
        bare, usual = Recording(), Recording()
        for second in range(2):
            bare.sample(None, second, {"sysfs-tree": "0\n", **proc_stat([80], second)})
            usual.sample(machine.tick(), second, proc_stat([5], second))
        self.write("bare", pack(bare.end().text()))
        self.write("usual", pack(usual.end().text()))

    def test_it_has_no_counters_for_prometheus(self):
        self.refuses("without /proc/schedstat", "export", "--format", "prometheus", "bare")

    def test_a_diff_says_what_changed_and_what_it_cannot_compare(self):
        text = " ".join(self.out("diff", "usual", "bare").split())
        self.assertIn("The largest change: busy time x16", text)
        self.assertIn("Waiting cannot be compared", text)
