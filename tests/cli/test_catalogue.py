"""Every built-in metric has a value worked out by hand, and every note has an input that makes it."""
import re

from decisions import FIELDS, decided, settings, stranded
from support import CAUSE_KEYS, FIXTURES, Case, Machine, Recording, cgroup, codes, pack, partly_named, proc_stat, task, traced

IN_TEST_TRACE = """waits wasted_ns wait_p50_ns wait_p99_ns wait_p999_ns wait_max_ns level_wasted_ns wakeup_moves
    fork_moves balancer_moves other_moves moves outside_moves balance_ns busy_balance_ns idle_balance_ns newidle_balance_ns
    busy_balance_calls idle_balance_calls newidle_balance_calls""".split()


class Metrics(Case):
    def test_each_has_the_value_of_its_definition(self):
        machine = Machine(2, (("MC", 2),)).rebuild()
        machine.cpu[2], machine.chains[2] = {}, []  # an isolated CPU, for wake-ups outside the domain
        run = Recording({"type": "event", "name": "cycles"}, {"type": "event", "name": "instructions"})
        run.sample(machine, 0, {"/proc/stat": "cpu0 0 0 0 0 0 0 0 0\ncpu3 0 0 0 0 0 0 0 0\n", "events": "0 0 1 0 0 0\n1 0 2 0 0 0\n"})
        machine.jiffies += 500
        machine.add(0, rq_cpu_time=10**9, run_delay=3 * 10**9, pcount=50, sched_count=80, sched_goidle=20,
                    ttwu_count=200, ttwu_local=50)
        for kind, counts in {"busy": (10, 5, 3, 4, 1), "idle": (40, 20, 10, 11, 2), "newidle": (50, 10, 15, 30, 4)}.items():
            machine.add(0, "MC", **{f"{kind}_lb_{field}": count
                                    for field, count in zip(["count", "balanced", "failed", "gained", "hot_gained"], counts)})
        machine.add(0, "MC", ttwu_wake_remote=120)
        run.sample(machine, 2, {"/proc/stat": "cpu0 100 6 20 40 10 2 6 16\ncpu3 0 0 0 0 0 0 0 0\n", "events": "0 0 1 400 9 9\n1 0 2 600 9 9\n"})
        cpu = self.report(run.end().bytes())["cpus"][0]
        expected = {
            "busy_ns": 15 * 10**8, "idle_ns": 5 * 10**8, "busy_pct": 75, "irq_ns": 2 * 10**7, "softirq_ns": 6 * 10**7,
            "steal_ns": 16 * 10**7, "irq_pct": 1, "softirq_pct": 3, "steal_pct": 8, "waiting_tasks": 1.5,
            "wait_per_slice_ns": 6 * 10**7, "run_per_slice_ns": 2 * 10**7, "goidle_pct": 25, "local_wakeups_pct": 25,
            "remote_wakeups_pct": 60, "outside_wakeups_pct": 15, "attempts": 100, "balanced": 35, "failed": 28,
            "pulled": 45, "hot_pulled": 7, "busy_moved": 2, "idle_moved": 10, "newidle_moved": 25, "moved": 37,
            "busy_success_pct": 20, "idle_success_pct": 25, "newidle_success_pct": 50, "success_pct": 37,
            "failed_pct": 28, "ipc": 1.5,
        }
        found = {**cpu["metrics"], **cpu["domains"][0]["metrics"]}
        self.assertEqual({name: found[name] for name in expected}, expected)
        self.assertEqual({field["name"] for field in self.json("list", "fields")["fields"] if not field["versions"] and field["of"] in ("cpu", "domain")},
                         {*expected, "task_run_ns", "wait_ns", *CAUSE_KEYS, *IN_TEST_TRACE, *FIELDS})

    def test_without_schedstat_a_threads_times_go_to_its_cpu(self):
        run = Recording(tasks="all")
        for second in range(2):
            run.sample(None, second, {"sysfs-tree": "0 MC 0-1\n1 MC 0-1\n", "tasks": task(7, 300 * second, 20 * second, second, cpu=1)})
        self.assertEqual([(cpu["metrics"]["task_run_ns"], cpu["counters"]["wait_ns"]) for cpu in self.report(run.end().bytes())["cpus"]],
                         [(0, 0), (3 * 10**8, 2 * 10**7)])


def text(change=lambda machine: None, machine=None):
    """Two snapshots, with a change between them."""
    machine = machine or Machine()
    before = machine.add(0, "MC", idle_lb_count=10**5).text()
    change(machine.tick())
    return before + machine.text()


def recorded(*details, first=None, last=None, data=({}, {}), header={}, change=lambda machine: None, seconds=1, **end):
    machine = Machine().add(0, run_delay=500)
    run = Recording(*details, **header).sample(machine, 0, {**proc_stat([50] * 4, 0), **data[0]}, **first or {})
    change(machine.tick())
    return run.sample(machine, seconds, {**proc_stat([50] * 4, seconds), **data[1]}, **last or {}).end(**end).text()


def toggle_cpu_3(machine):
    machine.offline ^= {3}
    machine.rebuild()


class Notes(Case):
    def reports(self):
        offline = Machine()
        toggle_cpu_3(offline)
        event = {"type": "event", "name": "cycles"}
        return {
            "counters-off": [text(lambda machine: [machine.add(cpu, sched_count=-20, sched_goidle=-10) for cpu in range(4)])],
            "counters-partial": [pack(recorded(last={"schedstats": False}))],
            "domains-rebuilt": [text(Machine.rebuild)],
            "cpu-added": [text(toggle_cpu_3, offline)],
            "cpu-removed": [text(toggle_cpu_3)],
            "no-domains": [text(machine=Machine().rebuild(range(3)))],
            "domains-unknown": [re.sub("domain.*\n", "", text())],
            "no-timestamps": [re.sub("(version|timestamp).*\n", "", text())],
            "missing-level": [re.sub("(cpu1.*\n.*\n).*\n", r"\1", text())],
            "names-guessed": [text(machine=Machine(version=15))],
            "since-boot": [Machine().text()],
            "truncated": [text()[:-40]],
            "skipped-lines": ["$ cat /proc/schedstat\n" + text()],
            "bad-lines": [pack(recorded(data=({"cgroups": "?\n"}, {})))],
            "no-final-newline": [text(machine=Machine().rebuild(range(3)))[:-1]],
            "vendor-layout": [text(machine=Machine(version=16)), "--layout", 15],
            "extra-counters": [re.sub(r"(?m)^(cpu.*)", r"\1 7", text())],
            "counters-fell": [pack(recorded(change=lambda machine: machine.add(0, run_delay=-300)))],
            "imbalance-jump": [text(lambda machine: machine.add(1, "MC", idle_lb_imbalance_task=2**31))],
            "empty-window": [Machine().text() * 2],
            "sched-ext": [pack(recorded(first={"sched_ext": True}))],
            "busy-estimated": [pack(recorded(data=({}, proc_stat([50] * 4, 0.8))))],
            "busy-absent": [pack(recorded(data=({"/proc/stat": ""}, {"/proc/stat": ""})))],
            "samples-late": [pack(recorded(header={"interval_ns": "600000000"}))],
            "part-of-run": [pack(recorded()), "--to", 1],
            "no-such-cpus": [text(), "-C", "3-4"],
            "workload-failed": [pack(recorded(exit_status=3))],
            "score-missing": [pack(recorded({"type": "score", "name": "ops"}, exit_status=0))],
            "interrupted": [pack(recorded(interrupted=True))],
            "several-runs": [pack(recorded() * 2)],
            "threads-sampled": [text(), "--by", "thread"],
            "cgroups-sampled": [text(), "--by", "cgroup"],
            "cgroup-changed": [pack(recorded(data=[{"tasks": task(7, 9 * at, cgroup=path)} for at, path in enumerate(["/a", "/b"])])),
                               "--by", "cgroup"],
            "interrupts-sampled": [text(), "--by", "interrupt"],
            "waits-open": [pack(recorded(data=[{"tasks": task(7, state="R", at=at)} for at in (0, 1)]))],
            "waits-late": [pack(recorded(data=[{"tasks": task(7, waited=ms)} for ms in (0, 5000)]))],
            "no-schedstat": [Recording().sample(None, 0, {"sysfs-tree": "0\n"}).sample(None, 1, {"sysfs-tree": "0\n"}).end().bytes()],
            "workload-only": [pack(recorded(header={"pid": 7})), "--by", "time", "--tasks", "workload"],
            "workload-gone": [pack(recorded(data=({"cgroups": cgroup("/a")}, {"cgroups": "gone\t/a\n"}))), "--cgroup", "a"],
            "holders-unnamed": [partly_named("unknown", 100), "--by", "cause"],
            "causes-inferred": [text(), "--by", "cause"],
            "not-traced": [text(), "--by", "wait"],
            "worst-kept": [traced(""), "--by", "wait"],
            "trace-lost": [traced("lost moves 1\n")],
            "outcomes-from-counters": [text(), "--by", "decision"],
            "no-newidle": [decided("", topology=settings(1, flags="SD_WAKE_AFFINE"))],
            "much-wasted": [stranded()],
            "capacity-unknown": [(FIXTURES / "cases/arm64-on-little.data").read_bytes()],
            "event-not-counted": [pack(recorded(event, data=({"events": "0 0 1 0 0 0\n"}, {"events": "0 0 1 0 9 0\n"})))],
            "event-multiplexed": [pack(recorded(event, data=({"events": "0 0 1 0 0 0\n"}, {"events": "0 0 1 5 9 3\n"})))],
        }

    def diffs(self):
        good = recorded(exit_status=0, elapsed_ns="5")
        score = {"type": "score", "name": "ops", "value": 1}
        return {
            "noise-unknown": [good, good],
            "too-few-runs": [good * 2, good * 2],
            "threshold-untested": [good, good, "--fail-on", "pcount>1%"],
            "runs-left-out": [good, good + recorded(exit_status=1)],
            "mixed-runs": [good, "".join(recorded({"type": "setting", "name": "governor", "value": v}) for v in "ab"), "--vs", "a"],
            "rows-untested": [recorded(score, exit_status=0, elapsed_ns="5") * 4] * 2,
            "rows-inexact": [good * 4 + recorded(score, exit_status=0, elapsed_ns="5")] * 2,
            "score-units-differ": [recorded(score), recorded({**score, "seconds": True})],
            "sleep-as-waiting": [recorded(header={"kernel": kernel}) for kernel in ("6.11.9", "6.12-rc1")],
            "mixed-tracing": [good, recorded(first={"traced": True}, last={"traced": True})],
            "lengths-differ": [good, recorded(seconds=2)],
        }

    def test_each_is_made_by_its_cause_and_not_without_it(self):
        made = {code: self.report(*case)["notes"] for code, case in self.reports().items()}
        for code, (a, b, *options) in self.diffs().items():
            made[code] = self.json("diff", self.write("a", pack(a)), self.write("b", pack(b)), *options)["notes"]
        self.call("record", "-q", "--sysroot", self.sysroot(Machine()), "-e", "uncore_none/x/", "--", "true")
        made["event-unavailable"] = self.json("report")["notes"]
        made["descendants-unknown"] = self.json("report", "-p", 360, FIXTURES / "causes/fifo-hog.data")["notes"]
        made["unjoined-cpus"] = self.json("topology", "-", input=Machine().rebuild([0, 1], [2, 3]).text())["notes"]

        for code, notes in made.items():
            self.assertIn(code, codes(notes))
        elsewhere = {"balancing-untimed", "probe-missing", "trimmed", "stopped", "samples-unwritten", "tasks-hidden",
                     "setting-changed", "rows-differ"}  # in the guests, test_flight_recorder.py and test_settings.py
        self.assertEqual(set(re.findall(r"(?m)^(\S+) +note ", self.out("list", "codes"))), {*made, *elsewhere})
        self.assertEqual([self.report(plain)["notes"] for plain in [text(), pack(recorded(header={"interval_ns": "700000000"}))]], [[], []])
        good = self.write("a", pack(recorded(exit_status=0, elapsed_ns="5") * 6))
        self.assertEqual(self.json("diff", good, good, "--fail-on", "pcount>1%")["notes"], [])
