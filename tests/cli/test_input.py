"""Input as it arrives: pasted, patched, cut short, damaged, or too big."""
import gzip
import itertools
import quopri
import re
import resource
import subprocess
import textwrap
import unittest

from support import SANITIZED, Case, Machine, Recording, by, codes, needs, pack, pair


def each_line(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def wrapped(width, quote=""):
    return each_line(lambda line: "\n".join(quote + part for part in textwrap.wrap(line, width, break_long_words=False)))


UNTIDY = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "bom": lambda text: "\ufeff" + text,
    "blank lines": lambda text: text.replace("\n", "\n\n"),
    "tabs": lambda text: text.replace(" ", "\t"),
    "no-break spaces": lambda text: text.replace(" ", "\u00a0"),
    "indented": each_line(lambda line: f"    {line}  "),
    "quoted twice": each_line(lambda line: "> > " + line),
    "prompt": lambda text: f"root@box:~# cat /proc/schedstat\n{text}root@box:~# \n",
    "prose": lambda text: f"Hi,\ncpu0 at 100 and version 15 of my patch...\n```\n{text}```\ndomain1 too.\nadded\n-- \nMe\n",
    "wrapped": wrapped(40),
    "wrapped tightly": wrapped(8),
    "wrapped and quoted": wrapped(60, "> "),
    "reflowed": lambda text: textwrap.fill(text, 72) + "\n",
    "quoted-printable": lambda text: quopri.encodestring(text.encode()).decode(),
    "date": lambda text: "Fri Jan  2 03:04:05 UTC 2026\n" + text,
    "iso date": lambda text: "2026-01-02 03:04:05\n" + text,
    "epoch": lambda text: "1767323045\n" + text,
    "loop counter": lambda text: "7\n" + text,
    "with /proc/stat": lambda text: text + "cpu  1 2 3 4 5 6 7 8 9 0\ncpu0 1 2 3 4 5 6 7 8 9 0\nctxt 5\n",
    "android": each_line(lambda line: line + ("\neas 1 2 3 4 5" if line.startswith(("cpu", "domain")) else "")),
    "no final newline": str.rstrip,
}


def numbers(report):
    return [report[key] for key in ["elapsed", "total", "levels", "cpus"]]


class Pasted(Case):
    def test_untidy_text_gives_the_same_numbers(self):
        for capture in ["v15-plain", "v17-isolcpus", "v17-one-cpu"]:
            texts = [path.read_text() for path in pair(capture)]
            clean = numbers(self.report("".join(texts)))
            for name, change in UNTIDY.items():
                with self.subTest(capture=capture, change=name):
                    report = self.report("".join(map(change, texts)))
                    self.assertEqual(numbers(report), clean)
                    self.assertNotIn("truncated", codes(report["notes"]))
            for encoding in ["utf-16", "utf-16-le", "utf-16-be"]:
                self.assertEqual(numbers(self.report("".join(texts).encode(encoding))), clean)

    def test_utf16_reads_as_utf8_does(self):
        before, after = (path.read_text() for path in pair("v17-plain"))
        # The first two lines are one unit out of step, so a surrogate pair spans two reads. The third grows as UTF-8.
        long = "".join(f"##{character * 70_000}\n" for character in "\U0001f600\U0001f600\u6f22")
        for name, text in {"long": long + before + after,
                           "ellipsis": before + after[:after.index("cpu7")] + "\u2026\n",
                           "no-break space": (before + after).replace(" ", "\u00a0"),
                           "narrow no-break space": (before + after).replace(" ", "\u202f"),
                           "a mark in the middle": before + "\ufeff" + after}.items():
            expected = self.report(text)
            for mark, encoding in itertools.product(["", "\ufeff"], ["utf-16-le", "utf-16-be"]):
                with self.subTest(name, mark=mark, encoding=encoding):
                    self.assertEqual(self.report((mark + text).encode(encoding)), expected)

    def test_damaged_utf16_is_named(self):
        good = "".join(path.read_text() for path in pair("v17-plain")).encode("utf-16-le")
        for data, message in [(good[:-1], "UTF-16 text is cut short"),
                              (good + b"\x3d\xd8", "UTF-16 text is cut short"),
                              (good[:100] + b"\x00\xdc" + good[100:], "UTF-16 .* invalid character at byte 100")]:
            self.refuses(message, "report", "-", input=data)

    def test_a_number_split_by_wrapping_is_an_error(self):
        before, after = (path.read_text() for path in pair("v17-plain"))
        split = each_line(lambda line: re.sub(r"^(cpu.* \d\d\d)(\d{5})", r"\1\n\2", line))
        self.refuses("input:3: this wrapped line has too many fields", "report", "-", input=split(before))
        self.refuses(r"input:\d+: .*too many fields", "report", "-", input=before + after.replace(" 0 0 0 0 0 ", " 0 0\n1 0 0 0 ", 1))

    def test_an_excerpt_gives_its_whole_lines(self):
        before, after = (path.read_text() for path in pair("v17-plain"))
        whole = self.report(before + after)["cpus"]
        lines = after.splitlines(keepends=True)
        for name, cut in [("head -n", "".join(lines[:12])), ("head -c", "".join(lines[:13])[:-30]),
                          ("ellipsis", "".join(lines[:12] + ["[...]\n"] + lines[20:])),
                          ("in a line", "".join(lines[:12]) + lines[12][:30] + "...\n")]:
            with self.subTest(name):
                report = self.report(before + cut)
                self.assertEqual(set(codes(report["notes"])) - {"skipped-lines"}, {"truncated"})
                self.assertEqual(report["cpus"][:2], whole[:2])
                self.assertEqual(report["cpus"][2]["domains"][0], whole[2]["domains"][0])
                self.assertEqual([report["cpus"][2]["domains"][1]["complete"], report["total"]["complete"]], [False, False])

    def test_an_excerpt_is_not_taken_for_hotplug(self):
        before, after = (path.read_text() for path in pair("v17-isolcpus"))
        report = self.report(before + after[:after.index("cpu7")] + "...\n")
        self.assertNotIn("cpu-removed", codes(report["notes"]))
        self.assertFalse(report["total"]["complete"])

    def test_a_last_counter_that_may_have_lost_digits_is_named(self):
        before, after = (path.read_text() for path in pair("v17-one-cpu"))
        self.assertIn("no-final-newline", codes(self.report(before + after[:-1])["notes"]))
        self.refuses("line 6, which has no newline", "report", "-", input=before + after[:-2])

    def test_errors_name_the_line_and_the_cause(self):
        good = Machine().text()
        for old, new, message in [
            ("version 17", "version 14", "1: schedstat version 14 is too old"),
            ("version 17", "version 18", "1: unknown schedstat version 18.*--layout"),
            ("version 17\ntimestamp 5000000000\ncpu0 0 0 0 0 0 0 0 0 0\n", "", "1: a domain line with no cpu line"),
            ("timestamp 5000000000\n", "", "2: counters with no 'timestamp'"),
            ("cpu1 0 0", "cpu1 0", "6: cpu1 has 8 fields, version 17 needs 9"),
            ("cpu1 0 0", "cpu1 0 x7", "6: 'x7' is not a counter"),
            ("cpu1 0 0", "cpu1 -1 0", "6: '-1' is not a counter"),
            ("cpu1 0 0", "cpu1 4294967296 0", "6: yld_count .* 32 bits"),
            ("cpu1 0 0", "cpu1 0 18446744073709551616", "6: .* 64 bits"),
            ("cpu1 0", "cpu1 0 0", "6: cpu1 has 10 fields, but earlier"),
            ("cpu1", "cpu0", "6: cpu0 follows cpu0"),
            ("cpu3", "cpu16384", "12: cpu16384 is past the limit"),
            ("SMT 3", "SMT 3g", "4: '3g' is not a CPU mask"),
            ("SMT 3", "SMT c", "4: .* does not hold its own CPU"),
            ("MC f", "MC d", "5: .* does not hold that of domain0"),
            ("SMT 3", "S\033T 3", "4: .*"),
            ("domain1", "domain2", "5: domain2 where domain1"),
        ]:
            with self.subTest(new):
                self.write("a.txt", good.replace(old, new, 1))
                self.refuses("a.txt:" + message, "report", "a.txt")

    def test_other_files_are_named_for_what_they_are(self):
        for content, message in [(b"", "is empty"), (b"hello\n", "no snapshot"), (b"\x7fELF\0\0\0\0", "binary data"),
                                 (gzip.compress(b"x"), "gzip"), (pack("version 17\n"), "not a schedstats recording"),
                                 (Recording().text(), "unpacked recording")]:
            self.refuses("input:1: .*" + message, "report", "-", input=content)
        self.refuses("Is a directory", "report", ".")
        self.refuses("schedstats.data: no such file.*record", "report")


class Vendors(Case):
    def two(self, machine, change):
        before = change(machine.text(), 0)
        return before + change(machine.tick().add(0, "MC", idle_lb_count=7).text(), 1)

    def idle(self, log, *args):
        return self.report(log, *args)["levels"][1]["counters"]["idle_lb_count"]

    def test_version_17_without_names(self):
        self.assertEqual(self.idle(self.two(Machine(), lambda text, _: re.sub("SMT |MC ", "", text))), 7)

    def test_openeuler_says_16_and_keeps_the_order_of_15(self):
        log = self.two(Machine(version=15), lambda text, _: re.sub("(cpu.*)", r"\1 0 0 0 0 0 0 0", text.replace("version 15", "version 16")))
        self.assertEqual((self.idle(log), self.idle(log, "--layout", "16")), (7, 0))
        self.assertIn("vendor-layout", codes(self.report(log)["notes"]))

    def test_layout_settles_what_the_version_cannot(self):
        for real, said in [(17, 18), (17, 16), (16, 17)]:
            log = self.two(Machine(version=real), lambda text, _: text.replace(f"version {real}", f"version {said}"))
            self.refuses("--layout", "report", "-", input=log)
            self.assertEqual(self.idle(log, "--layout", real), 7)

    def test_extra_counters_are_kept_and_diffed(self):
        log = self.two(Machine(), lambda text, i: re.sub("(domain.*)", rf"\1 {5 * i} {2**40 + i}", re.sub("(cpu.*)", rf"\1 {3 * i}", text)))
        report = self.report(log)
        self.assertEqual(report["total"]["counters"]["extra1"], 12)
        self.assertEqual([report["levels"][0]["counters"][name] for name in ["extra1", "extra2"]], [20, 4])
        self.assertIn("\nSMT,kernel,0-3,true,20,4\n", self.out("report", "-", "--csv", "--by", "level", "--fields", "domain_extra1,extra2", input=log))


def run_of(samples, **header):
    machine, run = Machine(2), Recording(**header)
    for second in range(samples):
        run.sample(machine, second)
        machine.tick()
    return run.end()


MAGIC = b"\x28\xb5\x2f\xfd"


def flipped(data, byte=40):
    return data[:byte] + bytes([data[byte] ^ 8]) + data[byte + 1:]


class Recordings(Case):
    def test_every_truncation_gives_a_prefix_or_an_error(self):
        frames = run_of(3).frames()
        data, ends = b"".join(frames), [len(b"".join(frames[:i + 1])) for i in range(len(frames))]
        for length in range(0, len(data), 7 if SANITIZED else 1):
            samples = sum(end <= length for end in ends[1:4])
            if not samples:
                self.refuses("input:1: ", "report", "-", input=data[:length])
                continue
            report = self.report(data[:length])
            self.assertEqual(report["total"]["counters"]["pcount"], 20 * (samples - 1) or None, length)
            self.assertIn("truncated", codes(report["notes"]))

    def test_a_flipped_bit_costs_only_its_own_frame(self):
        frames = run_of(5).frames()
        # By frame: the header, five samples and the end. A sample adds 20 slices.
        expected = [(5, 80), (4, 60), (4, 80), (4, 80), (4, 80), (4, 60), (5, 80)]
        for index, (frame, (samples, slices)) in enumerate(zip(frames, expected)):
            for byte in [0, 4, 7, len(frame) // 2, len(frame) - 1]:
                report = self.report(b"".join(frames[:index] + [flipped(frame, byte)] + frames[index + 1:]))
                self.assertEqual((report["samples"], report["total"]["counters"]["pcount"]), (samples, slices), (index, byte))
                self.assertIn(f"at byte {len(b''.join(frames[:index]))}", by("code", report["notes"])["truncated"]["message"])

    def test_damage_in_several_places_makes_one_note(self):
        frames = run_of(7).frames()
        frames[2], frames[5] = flipped(frames[2]), flipped(frames[5])
        [note] = self.report(b"".join(frames))["notes"][:1]
        self.assertRegex(note["message"], f"in 2 places.* {len(frames[2]) + len(frames[5])} bytes were skipped")

    def test_samples_after_damage_never_join_another_run(self):
        root = self.sysroot(Machine())
        self.call("record", "-q", "--sysroot", root, "-r", "2", "-o", "two", "true")
        ours = [MAGIC + frame for frame in (self.dir / "two").read_bytes().split(MAGIC)[1:]]
        for frames in [ours, run_of(2).frames() * 2]:  # the second has no run_ns, and its clock starts again
            data = b"".join(frames[:3] + [flipped(frames[3], 9), flipped(frames[4])] + frames[5:])
            first, second = self.report(data, "--run", "1"), self.report(data)
            self.assertEqual([(r["run"], r["runs"], r["samples"]) for r in (first, second)], [(1, 2, 2), (2, 2, 2)])
            self.assertIn("header is lost", by("code", second["notes"])["truncated"]["message"])

    @needs("pzstd")
    def test_a_repacked_recording_opens(self):
        run = run_of(6000)
        for command in ["zstd --long=31 -c", "zstd --long -19 -c", "pzstd -1 -p2 -c"]:
            data = subprocess.run(command.split(), input=run.text().encode(), capture_output=True, check=True).stdout
            self.assertEqual(self.report(data), self.report(run.bytes()), command)
        self.assertGreater(data.count(MAGIC), 1)
        report = self.report(flipped(data, 1000))  # its next frame starts amid a line
        self.assertTrue(0 < report["samples"] < 6000)
        self.assertEqual(report["total"]["counters"]["pcount"], 20 * (report["samples"] - 1))

    def test_recordings_joined_with_cat(self):
        data = run_of(2).bytes() + run_of(3).bytes()[:-9] + run_of(4).bytes()
        self.assertEqual([self.report(data, "--run", run)["samples"] for run in (1, 2)], [2, 4])
        self.assertIn("run 2 of 2", self.out("report", "-", input=data))
        self.refuses("--run 3, but .* has 2 runs", "report", "--run", "3", "-", input=data, status=2)

    def test_unknown_things_are_skipped_and_a_newer_format_is_refused(self):
        run = run_of(2, novelty=[1])
        run.parts.insert(2, '{"type":"novelty"}\n{"type":"data","source":"novelty","length":9}\nnot\njson\n')
        self.assertEqual(self.report(run.bytes())["total"]["counters"]["pcount"], 20)
        self.refuses("input:1: recording format 2 is newer", "report", "-", input=run_of(2, format=2).bytes())
        self.refuses("input:1: .*'hz'", "report", "-", input=run_of(2, hz="fast").bytes())

    def test_a_frame_larger_than_the_readers_buffer(self):
        run = run_of(2)
        run.parts.insert(2, '{"type":"filler"}\n' * 600_000)
        self.assertEqual(self.report(run.bytes())["total"]["counters"]["pcount"], 20)


@unittest.skipIf(SANITIZED, "a sanitizer cannot run under a cap on memory")
class Limits(Case):
    def capped(self, message, content):
        self.refuses(message, "report", self.write("big", content),
                     preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (256 << 20, 256 << 20)))

    def test_input_past_a_limit_is_refused_in_bounded_memory(self):
        self.capped("big:1: .*1 MiB", b"7" * (2 << 20))
        self.capped("1 MiB", pack(Recording().text().encode() + b"7" * (300 << 20)))
        self.capped("limit of 16384 CPUs", Machine().text().replace("MC f", "MC 1" + ",0000000f" * 512, 1))
        machine = Machine()
        machine.chains[0] += machine.chains[0][-1:] * 31
        self.capped("big:36: .*limit of 32 domains", machine.text())
        self.capped("limit of 64 extra", Machine().text().replace("cpu0", "cpu0" + " 0" * 200))

    def test_the_last_cpu_within_the_limit_works(self):
        self.assertEqual(self.report(Machine(1).text().replace("cpu0", "cpu16383"))["cpus"][0]["cpu"], 16383)
