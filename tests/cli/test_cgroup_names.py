"""Whatever a cgroup or a task is called, it reads back, is told from any other, and answers to its names."""
import os
import random
import re

from support import MS, Case, Machine, Recording, by, cgroup, task
from test_sampling import STAT

PIECES = [b"a", b" ", b"\t", b"\\", b"\\x", b"\\xe9", b"\xe9", b"\\x2d", b"-", b"\\x5c", "é".encode(), b"\xff",
          b"\x1b", b"\r", b'"', b"..", b" (deleted)", b":", b"gone", "\u202e".encode(), b"\xf0\x9f"]
ID, UID = "0123456789ab" + "c" * 52, "1a2b3c4d-0000-4000-8000-00000000000f"
STATIC_UID = "9f" * 16


class Recorded(Case):
    def put(self, path, text):
        os.makedirs(os.path.dirname(os.fsencode(self.dir) + b"/" + path), exist_ok=True)
        with open(os.fsencode(self.dir) + b"/" + path, "wb") as file:
            file.write(text)

    def record(self, paths, names=None):
        """Cgroup N uses N microseconds, and has a thread that runs for N nanoseconds."""
        root = self.sysroot(Machine())
        self.put(b"root/sys/fs/cgroup/cgroup.controllers", b"cpu\n")
        for top, scale in [(b"root", 0), (b"later", 1)]:
            for number, path in enumerate(paths, 1):
                pid, name = 100 + number, names[number - 1] if names else b"t"
                stat = STAT.format(tid=pid, name="NAME", state="S", parent=1, start=1, cpu=0).encode()
                files = {b"stat": stat.replace(b"NAME", name), b"schedstat": b"%d 0 1\n" % (number * scale),
                         b"status": b"Tgid:\t%d\nCpus_allowed_list:\t0-3\n" % pid, b"cgroup": b"0::%s\n" % path}
                self.put(b"%s/sys/fs/cgroup%s/cpu.stat" % (top, path), b"usage_usec %d\n" % (number * scale))
                for file, text in files.items():
                    self.put(b"%s/proc/%d/%s" % (top, pid, file), text)
                    self.put(b"%s/proc/%d/task/%d/%s" % (top, pid, pid, file), text)
        self.call("record", "-q", "-I", 0, "--sysroot", root, "--", "cp", "-r", "later/.", "root")

    def assert_each_is_apart(self, paths):
        report = self.json("report", "--by", "cgroup")
        self.assertNotIn("bad-lines", by("code", report["notes"]))
        rows = {row["counters"]["usage_ns"]: row["path"] for row in report["cgroups"]}
        threads = self.json("report", "--by", "thread", "--tasks", "all")["threads"]
        self.assertEqual({row["counters"]["rq_cpu_time"]: row["cgroup"] for row in threads},
                         {number: rows.get(1000 * number) for number in range(1, len(paths) + 1)})
        self.assertEqual(len({row["cgroup"] for row in threads}), len(paths))

    def test_any_names(self):
        rng = random.Random(17)

        def name(most):
            return b"".join(rng.choices(PIECES, k=rng.randint(1, most)))
        paths = sorted({b"/" + name(4) for _ in range(300)} - {b"/.."})
        self.record(paths, [(name(6) + rng.choice([b"", b"\n", b") R ("]))[-15:] for _ in paths])
        self.assert_each_is_apart(paths)

    def test_the_longest_and_the_most_alike(self):
        paths = [(b"/" + b"\xe9" * 255) * 5, (b"/" + b"\xe8" * 255) * 14, b"/x", b"/x (deleted)", b"/..x", b"/x "]
        self.record(paths)
        self.assert_each_is_apart(paths)
        rows = self.json("report", "--by", "thread", "--cgroup", "x (deleted)")["threads"]
        self.assertEqual([row["tid"] for row in rows], [104])

    def test_a_unit_of_a_hybrid_host_that_is_not_in_the_cpu_tree(self):
        root = self.sysroot(Machine())
        self.put(b"root/sys/fs/cgroup/cpu,cpuacct/cpuacct.usage", b"5\n")
        self.put(b"root/sys/fs/cgroup/unified/system.slice/api.service/cpu.stat", b"usage_usec 5\n")
        self.put(b"later/sys/fs/cgroup/unified/system.slice/api.service/cpu.stat", b"usage_usec 12\n")
        self.call("record", "-q", "-I", 0, "--sysroot", root, "--cgroup", "api", "--", "cp", "-r", "later/.", "root")
        [row] = self.json("report", "--by", "cgroup", "--cgroup", "api")["cgroups"]
        self.assertEqual((row["path"], row["counters"]["usage_ns"]), ("/system.slice/api.service", 7000))


def run(*samples, **header):
    machine, recording = Machine(), Recording(tasks="all", **header)
    for second, data in enumerate(samples):
        recording.sample(machine.tick(), second, data)
    return recording.end().bytes()


class Containers(Case):
    POD = f"/kubepods.slice/kubepods-pod{UID.replace('-', '_')}.slice"
    PATHS = {f"{POD}/cri-containerd-{ID}.scope": "pod:1a2b3c4d/0123456789ab",
             f"/machine.slice/libpod-{'d' * 64}.scope/container": "podman:dddddddddddd",
             f"/kubepods/burstable/pod{STATIC_UID}": "pod:9f9f9f9f"}

    def setUp(self):
        super().setUp()
        paths = [*self.PATHS, self.POD, f"/machine.slice/libpod-{'d' * 64}.scope"]
        threads = "".join(task(10 + i, ran=1, cgroup=path, start=20_000) for i, path in enumerate(self.PATHS))
        self.data = run({"cgroups": "".join(map(cgroup, paths))},
                        {"cgroups": "".join(cgroup(path, 1) for path in paths), "tasks": threads})

    def test_static_pods_and_cruns_child_have_short_names(self):
        rows = by("path", self.report(self.data, "--by", "cgroup")["cgroups"])
        self.assertEqual({path: rows[path]["name"] for path in self.PATHS}, self.PATHS)

    def test_ids_pick_them_as_docker_and_kubectl_print_them(self):
        for word, tid in [(ID, 10), (ID[:12], 10), (f"containerd://{ID}", 10), (UID, 10), ("d" * 12, 11),
                          ("podman:dddddddddddd", 11), (STATIC_UID, 12)]:
            rows = self.report(self.data, "--by", "thread", "--cgroup", word)["threads"]
            self.assertEqual([row["tid"] for row in rows], [tid], word)


class Usage(Case):
    def used(self, before, after):
        text = self.out("report", "-", "--by", "cgroup", "--fields", "usage_ns",
                        input=run({"cgroups": before}, {"cgroups": after}))
        return dict(re.findall(r"(?m)^[ │]*(?:[├└]─ )?([/a-c]) .*?(\S+(?: m?s)?)(?: +-)?$", text))

    def test_the_root_has_at_least_what_its_children_used(self):
        before = cgroup("/") + cgroup("/a") + cgroup("/b")
        self.assertEqual(self.used(before, cgroup("/", 400) + cgroup("/a", 500) + cgroup("/b", 100))["/"], ">=600.0 ms")
        self.assertEqual(self.used(before, cgroup("/", 700) + cgroup("/a", 500))["/"], "700.0 ms")

    def test_in_version_1_rows_of_two_trees_are_not_summed_but_a_parent_has_its_childs(self):
        def lines(*usages):
            return "".join(cgroup(path, ms, flags="1") for path, ms in zip(["/", "/a", "/b", "/b/c"], usages))
        used = self.used(lines(0, 0, 0, 0), lines(900, 900, 0, 900))
        self.assertEqual((used["/"], used["b"]), ("900.0 ms", ">=900.0 ms"))

    def test_the_workloads_going_away_gets_a_note(self):
        for later, expected in [(cgroup("/a", 5), []), ("gone\t/a\n", ["workload-gone"])]:
            report = self.report(run({"cgroups": cgroup("/a")}, {"cgroups": later}), "--cgroup", "a")
            self.assertEqual([code for code in by("code", report["notes"]) if code != "busy-absent"], expected)

    def test_what_may_be_from_outside_the_run_is_taken_off(self):
        """In 200 ms, four CPUs can run for 800."""
        late = cgroup("/a", 1500).replace("\t", f" {200 * MS}\t")
        self.assertEqual(self.used(cgroup("/") + cgroup("/a"), late)["a"], ">=700.0 ms")

    def test_an_older_recording_that_was_slow_to_start_has_bounds(self):
        """The first sample is at 100 s. In 250 ms before it, four CPUs can run for 1 s."""
        for writer, start_ms, whole in [("0.2.0", 250, ">=1.50 s"), ("0.2.0", 90, "2.50 s"), ("0.3.0", 250, "2.50 s")]:
            data = run(*({"cgroups": cgroup("/a", ms)} for ms in [0, 2000, 2500]),
                       writer=f"schedstats {writer}", run_ns=str(10**11 - start_ms * MS))
            for options, expected in [([], whole), (["--from", "1"], "500.0 ms")]:
                text = self.out("report", "-", "--by", "cgroup", "--fields", "usage_ns", *options, input=data)
                self.assertRegex(text, f"(?m)^/a .* {expected}( +-)?$", (writer, start_ms))

    def test_an_older_recordings_renamed_cgroup_does_not_get_its_lifetime(self):
        used = self.used(cgroup("/"), cgroup("/b", 90_000, flags="n") + cgroup("/c", 900, flags="n"))
        self.assertEqual((used["b"], used["c"]), (">=0", "900.0 ms"))
