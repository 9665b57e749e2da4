"""Runs the program, and makes inputs for it. Nothing here is shared with the C code."""
import collections
import copy
import json
import os
import re
import shutil
import subprocess
import tempfile
import time
import unittest
from pathlib import Path

TOP = Path(__file__).resolve().parents[2]
FIXTURES = TOP / "fixtures"
CAPTURES = FIXTURES / "captures"
PROGRAM = str(Path(os.environ.get("SCHEDSTATS", TOP / "build/bin/schedstats")).resolve())
SANITIZED = b"__asan_init" in Path(PROGRAM).read_bytes()
os.environ["PATH"] += f":{os.environ.get('XDG_CACHE_HOME', Path.home() / '.cache')}/schedstats-tools"
ENV = {**os.environ, "LC_ALL": "C.UTF-8"}
ENV.pop("NO_COLOR", None)
MS, SECOND = 10**6, 10**9
CAUSES = ["quota", "budget", "interrupt", "own", "real-time", "kernel", "neighbour", "idle", "unknown"]
CAUSE_KEYS = [cause.replace("-", "_") + "_wait_ns" for cause in CAUSES]

# The columns as the kernel's show_schedstat() prints them. None is a dead one.
CPU_COLUMNS = ["yld_count", None, "sched_count", "sched_goidle", "ttwu_count", "ttwu_local",
               "rq_cpu_time", "run_delay", "pcount"]


def domain_columns(version):
    imbalance = ["imbalance"] if version < 17 else [
        "imbalance_load", "imbalance_util", "imbalance_task", "imbalance_misfit"]
    block = ["count", "balanced", "failed", *imbalance, "gained", "hot_gained", "nobusyq", "nobusyg"]
    types = ["idle", "busy", "newidle"] if version == 15 else ["busy", "idle", "newidle"]
    return ([f"{kind}_lb_{field}" for kind in types for field in block]
            + ["alb_count", "alb_failed", "alb_pushed"] + [None] * 6
            + ["ttwu_wake_remote", "ttwu_move_affine", None])


def needs(*tools):
    """Skips for want of a tool that ./bootstrap would install; but never in CI."""
    missing = [tool for tool in tools if not shutil.which(tool)]
    return unittest.skipIf(missing and not os.environ.get("CI"), f"needs {' '.join(missing)}")


def cpus_of(text):
    ranges = [[int(end) for end in part.split("-")] for part in text.split(",") if part]
    return {cpu for ends in ranges for cpu in range(ends[0], ends[-1] + 1)}


def parse(text):
    """Gives {cpu: (counters, [(span, counters), ...])} for one clean snapshot."""
    lines = [line.split() for line in text.splitlines()]
    columns, cpus = domain_columns(int(lines[0][1])), {}

    def named(names, words):
        return {name: int(word) for name, word in zip(names, words) if name}
    for words in lines[2:]:
        if words[0].startswith("cpu"):
            chain = []
            cpus[int(words[0][3:])] = (named(CPU_COLUMNS, words[1:]), chain)
        else:
            mask = int(words[-len(columns) - 1].replace(",", ""), 16)
            span = {cpu for cpu in range(mask.bit_length()) if mask >> cpu & 1}
            chain.append((span, named(columns, words[-len(columns):])))
    return cpus


def of_kernel(counters):
    """Of a CPU's counters in a report, those that /proc/schedstat has."""
    return {name: counters[name] for name in CPU_COLUMNS if name}


def minus(after, before):
    return {name: after[name] - before[name] for name in after}


class Machine:
    """A pretend kernel: counters to set by name, and its /proc/schedstat."""

    def __init__(self, cpus=4, levels=(("SMT", 2), ("MC", 4)), version=17, jiffies=5_000_000_000):
        self.possible, self.levels, self.version, self.jiffies = cpus, levels, version, jiffies
        self.cpu = {cpu: {} for cpu in range(cpus)}
        self.offline = set()
        self.rebuild()

    def rebuild(self, *partitions):
        """New domains with zeroed counters, cut down as the kernel cuts them."""
        self.chains = {cpu: [] for cpu in self.cpu}
        for partition in partitions or [self.cpu]:
            partition = set(partition) - self.offline
            for cpu in partition:
                below = {cpu}
                for name, size in self.levels:
                    span = {other for other in partition if other // size == cpu // size}
                    if span != below:
                        self.chains[cpu].append((name, span, {}))
                    below = span
        return self

    def counters(self, cpu, level=None):
        return self.cpu[cpu] if level is None else next(c for n, _, c in self.chains[cpu] if n == level)

    def add(self, cpu, level=None, **amounts):
        counters = self.counters(cpu, level)
        for name, amount in amounts.items():
            counters[name] = counters.get(name, 0) + amount
        return self

    def tick(self, jiffies=250):
        """Time passes, and every online CPU is scheduled a little."""
        self.jiffies += jiffies
        for cpu in set(self.cpu) - self.offline:
            self.add(cpu, sched_count=20, pcount=10, sched_goidle=10, rq_cpu_time=1000, run_delay=100)
        return self

    def copy(self):
        return copy.deepcopy(self)

    def mask(self, span):
        digits = f"{sum(1 << cpu for cpu in span):0{(self.possible + 3) // 4}x}"
        return ",".join(digits[max(end - 8, 0):end] for end in range(len(digits) % 8 or 8, len(digits) + 1, 8))

    def text(self):
        lines = [f"version {self.version}", f"timestamp {self.jiffies}"]
        for cpu in sorted(set(self.cpu) - self.offline):
            values = [self.cpu[cpu].get(name, 0) % (2**32 if i < 6 else 2**64) for i, name in enumerate(CPU_COLUMNS)]
            lines.append(f"cpu{cpu} " + " ".join(map(str, values)))
            for index, (name, span, counters) in enumerate(self.chains[cpu]):
                values = [counters.get(column, 0) % 2**32 for column in domain_columns(self.version)]
                label = f"domain{index} {name}" if self.version >= 17 else f"domain{index}"
                lines.append(f"{label} {self.mask(span)} " + " ".join(map(str, values)))
        return "\n".join(lines) + "\n"


def proc_stat(busy, seconds):
    """A sample's /proc/stat, for CPUs that have been so many percent busy for so long."""
    return {"/proc/stat": "".join(f"cpu{cpu} {round(share * seconds)} 0 0 {round((100 - share) * seconds)} 0 0 0 0\n"
                                  for cpu, share in enumerate(busy))}


def task(tid, ran=0, waited=0, slices=0, pid=None, start=1, state="S", cpu=0, threads=1, policy=0, priority=0, flags="-", allowed="0-3",
         cgroup="/", name="t", process=None, at=0, sleeps=0, on_cpu=False, age=0, details=()):
    """A line of the source "tasks", with `details` as its last parts. Times are in milliseconds, but `at` is in seconds of a Recording."""
    runnable = f" {10**11 + round(at * SECOND)} {sleeps} {slices - on_cpu}" if state == "R" else ""
    runnable += f" {round(age * MS)}" if age else ""
    return (f"{tid} {pid or tid} {start} {round(ran * MS)} {round(waited * MS)} {slices} {state} {cpu} {threads} {policy} {priority} "
            f"{flags} {allowed}{runnable}\t{cgroup}\t{process or name}\t" + "\t".join([name, *details]) + "\n")


def histogram(*waits):
    """The longest of these waits, in milliseconds, and their buckets, by the rule in schedstats.data(5)."""
    lengths = [round(ms * MS) for ms in waits]
    buckets = collections.Counter(8 * shift + (ns >> shift) for ns in lengths for shift in [max(ns.bit_length() - 4, 0)])
    return " ".join([str(max(lengths, default=0)), *(f"{bucket}:{buckets[bucket]}" for bucket in sorted(buckets))])


def cpu_waits(cpu, *waits, throttled=0):
    """A line of the source "trace"."""
    return f"cpu {cpu} {round(sum(waits) * MS)} {round(throttled * MS)} {histogram(*waits)}\n"


def long_wait(tid, ms, cpu=0, start=0.5, name="t", behind=(), idle="-", open=False, number=1, pid=None, throttled=0,
              cgroup="/"):
    """Another. `start` is in seconds of a Recording, and `behind` holds (tid, milliseconds, name)."""
    others = "".join(f"\t{other} {round(ran * MS)} {its_name}" for other, ran, its_name in behind)
    return f"wait {tid} {pid or tid} {cpu} {number} {10**11 + round(start * SECOND)} {round((ms - throttled) * MS)} {throttled * MS} {open:d} {idle}\t{cgroup}\t{name}{others}\n"


def traced_task(tid, *waits, **options):
    """The two lines of a thread that started in the run, in the source "tasks"."""
    return (task(tid, **{"ran": 1, "waited": sum(waits), "slices": len(waits), "start": 20_000, **options})
            + f"waits {round(sum(waits) * MS)} 0 0 0 {histogram(*waits)}\n")


def traced(*intervals, machine=None, seconds=1, timed=True, causes=False, keys={}, **header):
    """A traced run with a sample every so many seconds. An interval is its "trace" text, or a dictionary of sources."""
    machine = machine or Machine()
    flags = {"traced": True, "balancing_timed": timed, **({"causes": True} if causes else {}), **keys}
    run = Recording(**{"tasks": "all", **header}).sample(machine, 0, **flags)
    for number, data in enumerate(intervals, 1):
        run.sample(machine.tick(), number * seconds, data if isinstance(data, dict) else {"trace": data}, **flags)
    return run.end().bytes()


def partly_named(cause, ms):
    """A trace in which the workload waits for 500 ms: so many for that cause and no holder, and the rest behind a hog."""
    waits = f"waits {500 * MS} 0 0 0 0\tneighbour 0 1 {(500 - ms) * MS}\t{cause} 0 0 {ms * MS}\n"
    data = {"trace": "holder 1 8 8 0 0 -\t/\thog\thog\n" + cpu_waits(0, 500), "tasks": task(7, 500, 500, 1, start=20_000, flags="w") + waits}
    return traced(data, causes=True, pid=7)


def cgroup(path, usage=0, periods=0, throttles=0, throttled=0, pressure=0, quota="- -", weight=100, flags="-", allowed="-"):
    """A line of the source "cgroups". Times are in milliseconds."""
    return (f"{usage * MS} {periods} {throttles} {throttled * MS} {'-' if pressure is None else pressure * MS} "
            f"{quota} {weight} {flags} {allowed}\t{path}\n")


def pack(text):
    data = text.encode() if isinstance(text, str) else text
    return subprocess.run(["zstd", "-1", "--check", "-c"], input=data, capture_output=True, check=True).stdout


def pack_sized(text):
    """As the recorder's frames do, this one says how long its text is."""
    command = ["zstd", "-1", "--check", f"--stream-size={len(text.encode())}"]
    return subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout


def unpack(path):
    """Gives a recording's JSON lines, each data line with its text under "text"."""
    rest, lines = subprocess.run(["zstd", "-dc", str(path)], capture_output=True, check=True).stdout, []
    while rest:
        line, rest = rest.split(b"\n", 1)
        lines.append(json.loads(line))
        if lines[-1]["type"] == "data":
            length = lines[-1]["length"]
            lines[-1]["text"], rest = rest[:length].decode(), rest[length:]
    return lines


def snapshots_in(path):
    return [line["text"] for line in unpack(path) if line.get("source") == "/proc/schedstat"]


class Recording:
    """A recording written from its manual page, not by the program."""

    def __init__(self, *details, **header):
        self.parts = [self.lines({"type": "run", "format": 1, "hz": 250, "user_hz": 100, **{key: value for key, value in header.items() if value is not None}}, *details)]

    @staticmethod
    def lines(*objects):
        return "".join(json.dumps(item, separators=(",", ":")) + "\n" for item in objects)

    def sample(self, machine, seconds, data=None, **keys):
        ns = round(seconds * 1e9)
        text = self.lines({"type": "sample", "monotonic_ns": str(10**11 + ns), "boottime_ns": str(2 * 10**11 + ns),
                           "wall_ns": str(1_700_000_000 * 10**9 + ns), **keys})
        for source, body in {**({"/proc/schedstat": machine.text()} if machine else {}), **(data or {})}.items():
            text += self.lines({"type": "data", "source": source, "length": len(body.encode())}) + body
        self.parts.append(text)
        return self

    def end(self, **keys):
        self.parts.append(self.lines({"type": "end", **keys}))
        return self

    def frames(self):
        return [pack(part) for part in self.parts]

    def text(self):
        return "".join(self.parts)

    def bytes(self):
        return pack(self.text())


def metrics_in(text):
    """Of Prometheus' text format: {(name, ((label, value), ...)): number}."""
    lines = re.findall(r"(?m)^(\w+)(.*) (\S+)$", text)
    return {(name, tuple(re.findall(r'(\w+)="((?:\\.|[^"])*)"', labels))): float(value) for name, labels, value in lines}


def wait_for(condition):
    for _ in range(2000):
        if condition():
            return
        time.sleep(0.01)
    raise AssertionError("it never happened")


def codes(items):
    return [item["code"] for item in items]


def by(key, items):
    return {item[key]: item for item in items}


def pair(name):
    return [CAPTURES / name / "before.txt", CAPTURES / name / "after.txt"]


class Case(unittest.TestCase):
    maxDiff = None

    def setUp(self):
        self.dir = Path(tempfile.mkdtemp(prefix="schedstats-test."))
        self.addCleanup(shutil.rmtree, self.dir)

    def write(self, name, content):
        path = self.dir / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def call(self, *args, status=0, input=b"", **options):
        done = subprocess.run([PROGRAM, *map(str, args)], input=input.encode() if isinstance(input, str) else input,
                              capture_output=True, timeout=120, **{"cwd": self.dir, "env": ENV, **options})
        done.err = done.stderr.decode()
        self.assertNotRegex(done.err, "Sanitizer|runtime error")
        if status is not None:
            self.assertEqual(done.returncode, status, done.err)
        return done

    def out(self, *args, **options):
        return self.call(*args, **options).stdout.decode()

    def json(self, *args, **options):
        return json.loads(self.out(*args, "--json", **options))

    def report(self, content, *args):
        return self.json("report", "-", *args, input=content)

    def refuses(self, pattern, *args, status=1, **options):
        done = self.call(*args, status=status, **options)
        self.assertRegex(done.err, "^schedstats: .*" + pattern)
        self.assertEqual(done.stdout, b"")

    def sysroot(self, machine, switch="0\n"):
        self.write("root/proc/schedstat", machine.text())
        self.write("root/proc/sys/kernel/sched_schedstats", switch)
        (self.dir / "root/run").mkdir(exist_ok=True)
        self.addCleanup(self.await_guardian)
        return self.dir / "root"

    def await_guardian(self):
        """That of a killed recorder removes a file of the folder that the test is about to remove."""
        holders = self.dir / "root/run/schedstats/holders"
        if holders.is_file():
            subprocess.run(["flock", "--wait", "10", holders, "true"])
