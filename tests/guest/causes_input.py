"""Each thread's waiting, as a recording has it and as perf's events give it."""
import re
import subprocess
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from support import unpack


@dataclass
class Waiting:
    ns: int = 0
    lengths: list = field(default_factory=list)  # of the waits that ended
    holders: Counter = field(default_factory=Counter)  # by name
    cpus: Counter = field(default_factory=Counter)
    causes: Counter = field(default_factory=Counter)

    def __add__(self, other):
        return Waiting(*(ours + theirs for ours, theirs in zip(vars(self).values(), vars(other).values())))


@dataclass
class Reading:
    """A thread's two lines in a sample."""
    sample: int
    tid: int
    pid: int
    ran_ns: int
    policy: int
    cgroup: str
    name: str
    budget: list
    waiting: Waiting = field(default_factory=Waiting)
    parts: list = field(default_factory=list)  # (cause, the holder's name, ns)
    holder_tids: set = field(default_factory=set)
    throttled_ns: int = 0
    open_ns: int = 0
    max_ns: int = 0


def middle_of(bucket):
    shift = max(bucket // 8 - 1, 0)
    return (bucket - 8 * shift << shift) + (1 << shift) // 2


def add_waits(reading, line, holders):
    words, *parts = line.split("\t")
    wait_ns, reading.throttled_ns, _, reading.open_ns, reading.max_ns = map(int, words.split()[1:6])
    waiting = reading.waiting
    waiting.ns = wait_ns + reading.throttled_ns
    for bucket, count in re.findall(r"(\d+):(\d+)", words):
        waiting.lengths += [middle_of(int(bucket))] * int(count)
    for cause, cpu, holder, ns in map(str.split, parts):
        name, tid = holders[holder]
        reading.parts.append((cause, name, int(ns)))
        reading.holder_tids.add(tid)
        waiting.causes[cause] += int(ns)
        waiting.cpus[int(cpu)] += int(ns)
        waiting.holders[name] += int(ns)


def read_recording(path):
    """Gives the times of the samples, the threads' readings, and the lines of the source "trace"."""
    times, readings, trace, holders = [], [], [], {"0": (None, 0)}
    for item in unpack(path):
        if item["type"] == "sample":
            times.append(int(item["monotonic_ns"]))
        elif item.get("source") == "trace":
            lines = item["text"].splitlines()
            trace += lines
            holders.update((line.split()[1], (line.split("\t")[2], int(line.split()[3])))
                           for line in lines if line.startswith("holder "))
        elif item.get("source") == "tasks":
            for line in item["text"].splitlines():
                if line.startswith("waits "):
                    add_waits(readings[-1], line, holders)
                elif line[0].isdigit():
                    words, cgroup, _, name, *details = line.split("\t")
                    budget = [detail for detail in details if detail[0].isdigit()]
                    tid, pid, ran_ns, policy = (int(words.split()[i]) for i in (0, 1, 3, 9))
                    readings.append(Reading(len(times) - 1, tid, pid, ran_ns, policy, cgroup, name, budget))
    return times, readings, trace


UNSEEN = "?"
EVENT = re.compile(r"\[(\d+)\] +(\d+)\.(\d{9}): +sched:sched_(\w+): (.*)")
SWITCH = re.compile(r"prev_comm=(.*) prev_pid=(\d+) .* prev_state=(\S+) ==> .* next_pid=(\d+)")
PLACED = re.compile(r" pid=(\d+) .*(?:target|dest)_cpu=(\d+)")


def read_perf(perf, path, tids):
    """Gives the waiting of those threads. A holder has the name that it left the CPU with."""
    text = subprocess.run([perf, "script", "-f", "-i", path, "--ns", "-F", "cpu,time,event,trace"],
                          capture_output=True, text=True, errors="replace", check=True).stdout
    threads, began, running = defaultdict(Waiting), {}, {}
    queued = defaultdict(dict)  # by CPU, since when each waiter has waited in the turn that is in progress
    left = defaultdict(list)  # by CPU, what was waited in that turn by those that have moved away
    for cpu, seconds, ns, event, fields in EVENT.findall(text):
        cpu, now = int(cpu), int(seconds + ns)
        if event == "switch":
            name, prev, state, after = SWITCH.match(fields).groups()
            if running.get(cpu, prev) != prev:  # some kernels do not report every switch
                name = UNSEEN
                if int(prev) in began:
                    threads[int(prev)].lengths.append(now - began.pop(int(prev)))
            running[cpu] = after
            for tid, ns in left.pop(cpu, []) + [(tid, now - since) for tid, since in queued[cpu].items()]:
                threads[tid].ns += ns
                threads[tid].holders[name] += ns
                threads[tid].cpus[cpu] += ns
            queued[cpu] = {tid: now for tid in queued[cpu] if tid != int(prev)}
            if state[0] == "R" and int(prev) in tids:
                queued[cpu][int(prev)] = began[int(prev)] = now
            if queued[cpu].pop(tid := int(running[cpu]), None):
                threads[tid].lengths.append(now - began.pop(tid))
            continue
        tid, target = map(int, PLACED.search(fields).groups())
        if event == "migrate_task" and tid in began:
            source = next(cpu for cpu in queued if tid in queued[cpu])
            left[source].append((tid, now - queued[source].pop(tid)))
            queued[target][tid] = now
        elif event != "migrate_task" and tid in tids and tid not in began and running.get(target) != str(tid):
            queued[target][tid] = began[tid] = now
    return threads
