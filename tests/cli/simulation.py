"""A small scheduler that runs pinned jobs a millisecond at a time, and writes what the recorder would have.

It knows who waited behind whom, which the tests hold the reports to.
"""
import collections
import math
from pathlib import PurePosixPath

from support import CAUSES, MS, Machine, Recording, cgroup, histogram, task

CPUS = 4
PERIOD_MS = 100
FIFO = 1


class Job:
    """A thread that is runnable for `busy` ms in each `every`, within the stretches of `spans`. It sleeps otherwise."""

    def __init__(self, tid, cpu=0, busy=1, every=1, spans=((0, 10**9),), moves=None, **identity):
        self.tid, self.cpu, self.busy, self.every, self.spans = tid, cpu, busy, every, spans
        self.moves = moves or {}  # by millisecond: what its identity changes to
        self.first = {
            "pid": tid,
            "name": f"job{tid}",
            "cgroup": "/",
            "flags": "-",
            "policy": 0,
            "priority": 0,
            **identity,
        }

    def is_runnable(self, ms):
        return any(start <= ms < end and (ms - start) % self.every < self.busy for start, end in self.spans)


class Thread:
    def __init__(self, job):
        self.job, self.identity = job, dict(job.first)
        self.ran = self.booked = self.open = self.slices = self.sleeps = self.vruntime = 0
        self.is_runnable = False
        self.parts, self.waits = collections.Counter(), []

    def __getitem__(self, key):
        return self.identity[key]

    def rank(self):
        return (0, -self["priority"]) if self["policy"] == FIFO else (1, self.vruntime)

    def cause_behind(self, holder):
        if holder["pid"] == self["pid"] or "w" in holder["flags"] and "w" in self["flags"]:
            return "own"
        return "real-time" if holder["policy"] == FIFO else "kernel" if "k" in holder["flags"] else "neighbour"


class Simulation:
    """`truth` counts milliseconds by (victim's tid, its cgroup, cause, holder's tid or None, the interval's number)."""

    def __init__(self, jobs, ms=3000, interval=500, quotas=None, traced=False, **header):
        self.threads, self.quotas, self.traced = [Thread(job) for job in jobs], quotas or {}, traced
        self.machine, self.recording = Machine(CPUS, (("MC", CPUS),)), Recording(**{"tasks": "all", **header})
        self.current, self.busy = [None] * CPUS, [0] * CPUS
        self.groups = {
            path: collections.Counter()
            for job in jobs
            for identity in (job.first, *job.moves.values())
            for path in ("/", identity.get("cgroup", "/"))
        }
        self.truth, self.ran = collections.Counter(), collections.Counter()
        for now in range(ms):
            if now % interval == 0:
                self.sample(now)
            self.step(now, now // interval)
        self.sample(ms)
        self.bytes = self.recording.end().bytes()

    def total(self, **wanted):
        names = ("victim", "cgroup", "cause", "holder", "interval")
        return MS * sum(ms for key, ms in self.truth.items() if wanted.items() <= dict(zip(names, key)).items())

    def step(self, now, number):
        for path in self.quotas:
            if now % PERIOD_MS == 0:
                self.groups[path].update(
                    periods=1, used=-self.groups[path]["used"], marked=-self.groups[path]["marked"]
                )
        for thread in self.threads:
            thread.identity.update(thread.job.moves.get(now, {}))
            if thread.job.is_runnable(now) and not thread.is_runnable:
                rivals = [
                    other.vruntime for other in self.threads if other.is_runnable and other.job.cpu == thread.job.cpu
                ]
                thread.vruntime = min(rivals, default=0)
            # A thread cannot go to sleep without running.
            wanted = thread.job.is_runnable(now) or thread.open > 0
            thread.sleeps += thread.is_runnable and not wanted
            thread.is_runnable = wanted
        for cpu in range(CPUS):
            self.step_cpu(cpu, number)

    def is_throttled(self, thread):
        return thread["policy"] != FIFO and self.groups[thread["cgroup"]]["used"] >= self.quotas.get(
            thread["cgroup"], math.inf
        )

    def step_cpu(self, cpu, number):
        queue = [thread for thread in self.threads if thread.job.cpu == cpu and thread.is_runnable]
        held = [thread for thread in queue if self.is_throttled(thread)]
        holder = min((thread for thread in queue if thread not in held), key=Thread.rank, default=None)
        for path in {thread["cgroup"] for thread in held}:
            group = self.groups[path]
            group.update(throttled=1, throttles=1 - group["marked"], marked=1 - group["marked"])
        for thread in queue:
            if thread is not holder:
                cause, other = ("quota", None) if thread in held else (thread.cause_behind(holder), holder)
                thread.open += 1
                thread.parts[cause, other] += 1
                self.truth[thread.job.tid, thread["cgroup"], cause, other and other.job.tid, number] += 1
        if holder is not self.current[cpu]:
            self.switch_to(cpu, holder)
        if holder:
            holder.ran += 1
            holder.vruntime += 1.25 ** holder["priority"]
            self.ran[holder.job.tid, number] += 1
            self.busy[cpu] += 1
            self.machine.add(cpu, rq_cpu_time=MS)
            for path in self.groups:
                if PurePosixPath(holder["cgroup"]).is_relative_to(path):
                    self.groups[path].update(usage=1, used=holder["policy"] != FIFO)

    def switch_to(self, cpu, thread):
        """As the kernel does, it books a wait only now."""
        self.current[cpu] = thread
        self.machine.add(cpu, sched_count=1, sched_goidle=not thread)
        if thread:
            self.machine.add(cpu, pcount=1, run_delay=thread.open * MS)
            thread.waits.append(thread.open)
            thread.booked, thread.open, thread.slices = thread.booked + thread.open, 0, thread.slices + 1

    def task_line(self, thread, now):
        return task(
            thread.job.tid,
            thread.ran,
            thread.booked,
            thread.slices,
            state="R" if thread.is_runnable else "S",
            cpu=thread.job.cpu,
            allowed=str(thread.job.cpu),
            at=now / 1000,
            sleeps=thread.sleeps,
            on_cpu=thread in self.current,
            threads=sum(other["pid"] == thread["pid"] for other in self.threads),
            **thread.identity,
        )

    def waits_line(self, thread):
        quota = thread.parts["quota", None]
        parts = "".join(
            f"\t{cause} {thread.job.cpu} {self.threads.index(other) + 1 if other else 0} {ms * MS}"
            for (cause, other), ms in thread.parts.items()
        )
        queued = thread.parts.total() - quota
        return f"waits {queued * MS} {quota * MS} 0 {thread.open * MS} {histogram(*thread.waits)}{parts}\n"

    def trace_lines(self):
        lines = [
            f"holder {number} {t['pid']} {t.job.tid} {t['policy']} {t['priority']} {t['flags']}"
            f"\t{t['cgroup']}\t{t['name']}\t{t['name']}\n"
            for number, t in enumerate(self.threads, 1)
        ]
        for cpu in range(CPUS):
            threads = [thread for thread in self.threads if thread.job.cpu == cpu]
            ns = [
                MS * sum(ms for thread in threads for (its, _), ms in thread.parts.items() if its == cause)
                for cause in CAUSES[:-1]
            ]
            lines += [
                f"cpu {cpu} {sum(ns[1:])} {ns[0]} {histogram(*(ms for thread in threads for ms in thread.waits))}\n",
                f"causes {cpu} {' '.join(map(str, ns))}\n",
            ]
        return "".join(lines)

    def sample(self, now):
        self.machine.jiffies = 5_000_000_000 + now // 4
        data = {
            "/proc/stat": "".join(
                f"cpu{cpu} {ms // 10} 0 0 {now // 10 - ms // 10} 0 0 0 0\n" for cpu, ms in enumerate(self.busy)
            ),
            "tasks": "".join(
                self.task_line(thread, now) + (self.waits_line(thread) if self.traced and now else "")
                for thread in self.threads
            ),
            "cgroups": "".join(
                cgroup(
                    path,
                    group["usage"],
                    group["periods"],
                    group["throttles"],
                    group["throttled"],
                    quota=f"{1000 * self.quotas[path]} {1000 * PERIOD_MS}" if path in self.quotas else "- -",
                )
                for path, group in sorted(self.groups.items())
            ),
            **({"trace": self.trace_lines()} if self.traced and now else {}),
        }
        self.recording.sample(
            self.machine, now / 1000, data, **({"traced": True, "causes": True} if self.traced else {})
        )
        for thread in self.threads:
            thread.parts, thread.waits = collections.Counter(), []
