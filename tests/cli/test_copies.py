"""export --format recording: a part has that part's numbers, and a redacted copy the same findings and no names."""
import json
import random
import re
import subprocess

from simulation import FIFO, Job, Simulation
from support import FIXTURES, Case, Machine, Recording, by, cgroup, codes, long_wait, pack, pair, task, unpack

RECORDINGS = sorted(FIXTURES.glob("*/**/*.data"))
RECORDINGS = [path for path in RECORDINGS if path.read_bytes()[:2] == b"\x28\xb5"]
# What depends on where the run starts, or on the file's name.
OF_THE_FILE = {"source", "input", "notes", "run", "runs", "start", "end", "offset_seconds", "from_seconds", "message"}
UID, ID = "feedface_aaaa_4bbb_8ccc_0123456789ab", "deadbeef" * 8
POD = f"/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod{UID}.slice/cri-containerd-{ID}.scope"


def without(keys, item):
    if isinstance(item, dict):
        return {key: without(keys, value) for key, value in item.items() if key not in keys}
    return [without(keys, value) for value in item] if isinstance(item, list) else item


def numbers(item):
    """All but the text. Rows that tie are in the order of their names, so lists are sorted."""
    if isinstance(item, dict):
        return {
            key: numbers(value) for key, value in item.items() if not isinstance(value, str) or key in ("code", "basis")
        }
    return (
        sorted((numbers(value) for value in item if not isinstance(value, str)), key=json.dumps)
        if isinstance(item, list)
        else item
    )


class Copies(Case):
    def copy(self, source, *options, name="copy.data"):
        source = self.write("original.data", source) if isinstance(source, bytes) else source
        self.call("export", "--format", "recording", "-o", name, source, *options)
        return self.dir / name

    def text(self, path):
        return subprocess.check_output(["zstd", "-dc", path]).decode()


class Parts(Copies):
    def assert_same_part(self, path, *part, kinds=("thread", "cgroup")):
        copy = self.copy(path, *part)
        for kind in kinds:
            self.assertEqual(
                without(OF_THE_FILE, self.json("report", "--by", kind, copy)),
                without(OF_THE_FILE, self.json("report", "--by", kind, path, *part)),
            )

    def test_a_part_of_each_real_recording(self):
        rng = random.Random(23)
        for path in RECORDINGS:
            seconds = self.json("report", path)["elapsed"]["seconds"]
            start = rng.uniform(0, 0.7) * seconds
            with self.subTest(str(path), start=start):
                self.assert_same_part(
                    path,
                    "--from",
                    f"{start:.3f}",
                    "--to",
                    f"{start + 0.4 * seconds + 0.01:.3f}",
                    kinds=[rng.choice(["thread", "cgroup", "wait", "interrupt", "cause", "decision"])],
                )

    def test_a_part_has_what_the_scheduler_did_then(self):
        run = Simulation([Job(7), Job(8, spans=[(1000, 2500)])], traced=True)
        report = self.json("report", self.copy(run.bytes, "--from", 1.5, "--to", 3))
        self.assertEqual(
            (report["samples"], report["waiting"]["ns"]), (4, sum(run.total(interval=n) for n in [3, 4, 5]))
        )
        self.assertIn("run of 3.00 s, from 1.50 s on", by("code", report["notes"])["part-of-run"]["message"])

    def test_a_part_of_a_part_and_of_a_file_with_checkpoints(self):
        self.call("record", "-q", "-I", 2, "-d", 1.5, "--sysroot", self.sysroot(Machine()), "-o", "long.data")
        self.assertIn(
            "checkpoint", [line["type"] for line in unpack(self.copy("long.data", "--from", 0.1, name="a.data"))]
        )
        self.assert_same_part("a.data", "--from", "-0.2")

    def test_a_whole_copy_has_every_run_and_their_scores(self):
        for path in RECORDINGS:
            if self.json("report", path)["runs"] > 1:
                with self.subTest(str(path)):
                    labels = ["--labels", "a,b", "--all"]
                    self.assertEqual(
                        self.out("diff", *[self.copy(path)] * 2, *labels).replace(
                            str(self.dir / "copy.data"), str(path)
                        ),
                        self.out("diff", path, path, *labels),
                    )

    def runs(self, **header):
        machine = Machine()
        runs = [Recording(run_ns=str(n + 1), **header) for n in range(3)]
        for second in range(30):
            runs[second // 10].sample(machine.tick(), second, run_ns=str(second // 10 + 1))
        return b"".join(frame for run in runs for frame in run.frames())

    def test_which_runs_a_range_takes(self):
        def samples(data, *part):
            types = "".join(
                line["type"][0] for line in unpack(self.copy(data, *part)) if line["type"] in ("run", "sample")
            )
            return [len(run) for run in types.split("r")[1:]]

        self.assertEqual(samples(self.runs(), "--from", -2), [3, 3, 3])
        self.assertEqual(samples(self.runs(), "--run", 2), [10])
        self.assertEqual(samples(self.runs(keep_ns="1"), "--from", -2), [3])
        # The first sample is at 22:13:20.
        self.assertEqual(samples(self.runs(keep_ns="1"), "--from", "22:13:27", "--to", "22:13:33"), [3, 4])

    def test_an_offset_takes_the_last_run_of_each_input_and_a_note_names_the_reports_run(self):
        one, other = (self.write(host, self.runs(keep_ns="1", hostname=host)) for host in "ab")
        lines = unpack(self.copy(one, other, "--from", -2))
        self.assertEqual([line["hostname"] for line in lines if line["type"] == "run"], ["a", "b"])
        part = ["--from", "22:13:32", "--to", "22:13:42"]
        self.assertRegex(self.call("export", "--format", "recording", one, *part).err, "2 runs; 'report --run 1'")
        self.assertEqual(self.json("report", one, *part)["run"], 2)

    def test_the_end_of_another_run_is_not_taken_after_damage(self):
        run = Recording(run_ns="1").sample(Machine(), 0, run_ns="1").sample(Machine().tick(), 1, run_ns="1")
        frames = run.end(run_ns="2", exit_status=7).frames()
        path = self.write("damaged.data", b"".join([*frames[:-1], b"damage", frames[-1]]))
        self.assertIn("damaged at byte", self.call("export", "--format", "recording", path).err)
        self.assertIsNone(self.json("report", self.copy(path))["exit_status"])

    def test_a_part_of_a_running_recorder_has_an_end_and_a_whole_copy_does_not(self):
        self.assertNotIn("truncated", codes(self.json("report", self.copy(self.runs(), "--from", -2))["notes"]))
        self.assertIn("truncated", codes(self.json("report", self.copy(self.runs()))["notes"]))

    def test_damage_and_bad_lines_leave_the_same_bounds_and_a_note(self):
        run = Simulation([Job(7), Job(8)], ms=5000).recording
        run.parts[4] = run.parts[4].replace("\n8 8 1", "\nx 8 1")
        run.parts[6] = run.parts[6].replace("cpu1 0", "cpu1 x")
        frames = run.frames()
        for lost in [0, 8]:
            path = self.write(
                "damaged.data", b"".join(frame[:-2] + b"xx" if i == lost else frame for i, frame in enumerate(frames))
            )
            self.assert_same_part(path)
            self.assert_same_part(path, "--from", 0.5, "--to", 2)
            self.assertLessEqual({"bad-lines", "truncated"}, set(codes(self.json("report", self.copy(path))["notes"])))

    def test_an_older_recordings_secrets_are_masked_and_the_copy_is_private(self):
        run = Recording({"type": "command", "argv": ["db", "--password=hunter2"]}, cmdline="token=hunter2")
        copy = self.copy(run.sample(Machine(), 0).sample(Machine().tick(), 1).end().bytes())
        self.assertEqual(("hunter2" in self.text(copy), copy.stat().st_mode & 0o777), (False, 0o600))

    def test_refusals_leave_the_output_as_it_was(self):
        self.write("out", "kept")
        path, start = FIXTURES / "recordings/format-1/v17.data", ["export", "--format", "recording", "-o", "out"]
        self.refuses("takes only a recording", *start, *pair("v17-plain"))
        self.refuses("no time of .* is in that range", *start, path, "--from", 99, status=2)
        self.refuses("has 1 run", *start, path, "--run", 2, status=2)
        self.refuses("only --run, --from and --to", *start, path, "-C", 1, status=2)
        self.refuses("names an input", *start, "out", status=2)
        self.refuses("for --format recording", "export", "--format", "perfetto", "--redact", path, status=2)
        self.assertEqual((self.dir / "out").read_text(), "kept")


class Redaction(Copies):
    def test_each_real_recording_keeps_its_numbers_and_findings_and_loses_its_names(self):
        for path in RECORDINGS:
            with self.subTest(str(path)):
                copy = self.copy(path, "--redact")
                before, after = (self.json("report", "--by", "thread", "--tasks", "all", file) for file in [path, copy])
                self.assertEqual(numbers(after), numbers(before))
                self.assertEqual(
                    [(one["code"], len(one["commands"])) for one in after["findings"]],
                    [(one["code"], len(one["commands"])) for one in before["findings"]],
                )
                names = {
                    thread["name"]
                    for thread in before["threads"]
                    if not re.match(r"k|rcu|irq|idle_|migration|cpuhp|schedstats", thread["name"])
                }
                self.assertEqual(names & set(re.split(r"[\t\n]", self.text(copy))), set())

    def planted(self):
        """Each name has 'zq' in it, wherever a recording can have one."""
        jobs = [
            Job(
                7,
                name="zqapi",
                cgroup="/system.slice/zqapi.service",
                flags="w",
                details=["cpuset /zqset", "later zqnew"],
            ),
            *(Job(10 + n, pid=10, name=f"zqpool-{n}", process="zqbatch", cgroup=POD) for n in range(3)),
            Job(20, 1, name="zqé\\x09", cgroup="/zqa/zq b/user@4711.service"),
            Job(21, 1, name="kworker/1:2-zqqueue", flags="k"),
            Job(22, 2, name="irq/24-zqnic", flags="k", policy=FIFO, priority=50),
            Job(23, 2, name="rcuc/zq"),
        ]
        run = Simulation(
            jobs,
            traced=True,
            hostname="zqhost",
            boot_id="zqboot",
            cgroup="/system.slice/zqapi.service",
            cmdline="root=/dev/zqvg isolcpus=3 zqflag -- idle=zq",
            cpu_mount="/zqmount",
            later="zqkey",
            more={"a": "zq"},
        ).recording
        run.parts[0] += run.lines(
            {"type": "command", "argv": ["/opt/zqdir/zqapi", "--zq=zq", "-c"]},
            {"type": "later", "name": "zqtype"},
            {"type": "setting", "name": "sched/features/WA_IDLE", "value": "on"},
            {
                "type": "bench",
                "row": "zqdb=zqprod n=4 id=987654321",
                "column": "WA_IDLE=on",
                "command": "zqrun {zqdb}",
                "setup": "zqsetup",
            },
            {"type": "score", "name": "ops", "pattern": "zq([0-9]+)"},
            {"type": "note", "code": "setting-changed", "message": "zqnote"},
            {"type": "note", "code": "stopped", "message": "It stopped because zqmetric was 1: see --from 1 --to 2."},
        )
        more = {
            "trace": long_wait(7, 9, name="zqlong", cgroup="/zqgone", behind=[(5, 9, "zq other")])
            + "refused 0 4 affinity 5 1\tzqrefused\n"
            + "later 1 zqline\n",
            "later": "zqsource\n",
            "tasks": "zqbad\n" + task(30, name="zqbrief", cgroup="/zqgone", allowed="0-3 zqword"),
            "threads": "31 31 1 0 0 0 0-3 zqold name\n",
            "latest/cgroups": cgroup("/zqlatest"),
            "cgroups": "gone\t/zqgone\n",
        }
        run.parts[4] += "".join(
            run.lines({"type": "data", "source": source, "length": len(text.encode())}) + text
            for source, text in more.items()
        )
        run.parts[5] += "zq is no JSON\n"
        return self.write("zqfile.data", pack(run.text()))

    def test_no_planted_name_is_left(self):
        path = self.planted()
        for part in [[], ["--from", 2]]:
            self.assertIn("zq", self.text(self.copy(path, *part)))
            text = self.text(self.copy(path, "--redact", *part))
            self.assertEqual(re.findall(r".*(?:zq|4711\.|987654321|feedface|deadbeef).*", text), [])

    def test_what_the_findings_go_by_stays(self):
        path = self.planted()
        before, after = (
            self.json("report", "--by", "thread", "--tasks", "all", file)
            for file in [path, self.copy(path, "--redact")]
        )
        self.assertEqual(numbers(after), numbers(before))
        threads = by("tid", after["threads"])
        self.assertRegex(
            " ".join(threads[tid]["name"] for tid in [10, 11, 12, 21, 22]),
            r"^(task-[a-z]+)1 (?:\1)2 (?:\1)3 kworker/1:2-[a-z]+ irq/24-[a-z]+$",
        )
        self.assertRegex(threads[7]["cgroup"], r"^/system.slice/group\d+.service$")
        self.assertRegex(self.out("report", "--by", "cause", "copy.data"), r"pod:[0-9a-f]{8}/[0-9a-f]{12}")
        self.assertRegex(after["cmdline"], r"^word\d+ isolcpus=3( word\d+){3}$")
        self.assertEqual(by("type", unpack(self.dir / "copy.data"))["bench"]["column"], "WA_IDLE=on")

    def test_names_that_start_or_end_alike_stay_different(self):
        names = ["nvidia-modeset/kthread_q", "nvidia-modeset/kdeferred_q"]
        run = Recording({"type": "command", "argv": ["./old.sh", "./new.sh"]}, tasks="all").sample(Machine(), 0)
        tasks = "".join(task(7 + i, 1, start=20_000, name=name) for i, name in enumerate(names))
        copy = self.copy(run.sample(Machine().tick(), 1, {"tasks": tasks}).end().bytes(), "--redact")
        report = self.json("report", copy, "--by", "thread", "--tasks", "all")
        self.assertEqual((len(set(report["command"])), len(by("name", report["threads"]))), (2, 2))

    def test_runs_of_two_inputs_stay_alike_or_unlike(self):
        def run(host):
            return self.write(
                host, Recording(hostname=host).sample(Machine(), 0).sample(Machine().tick(), 1).end().bytes()
            )

        copy = self.copy(run("a"), run("b"), run("a"), "--redact")
        self.assertEqual(
            [line["hostname"] for line in unpack(copy) if line["type"] == "run"], ["host1", "host2", "host1"]
        )
