"""Checks a case's label against ftrace and cpu.stat of the same run. It knows nothing of schedstats."""
import re
from collections import Counter, namedtuple

from exam_cases import MACHINE, Quota, Task

# A planted holder has at least this many seconds of waiting, and leads the next by this factor.
LEAST_HELD, LEAD = 0.02, 1.5
# Shares of the waiting: the least for a cause that is not a task, and the most for an innocent and for
# tasks that nobody planted.
MAJORITY, INNOCENT, STRANGERS = 0.6, 0.03, 0.25
# In a healthy case, the longest wait in seconds and a task's waiting as a share of the time. The second pair is
# for tasks that nobody planted: the kernel's threads and the recorder.
HEALTHY_PLANTED, HEALTHY_OTHERS = (0.02, 0.03), (0.05, 0.05)

EVENT = re.compile(r"(?m)^.*?-(\d+) +\[(\d+)\] +([\d.]+): (\w+): (.*)")
SWITCH = re.compile(r"prev_comm=(.*) prev_pid=(\d+) prev_prio=(-?\d+) prev_state=(\S+) ==> "
                    r"next_comm=(.*) next_pid=(\d+) next_prio=(-?\d+)")
PLACED = re.compile(r"comm=(.*) pid=(\d+) prio=(-?\d+) .*(?:target|dest)_cpu=(\d+)")
IDLE, FIRST_FAIR_PRIO = 0, 100

Wait = namedtuple("Wait", "tid start end")
# A part of a wait. A task that outranks the one that runs can only be held by its budget.
Part = namedtuple("Part", "tid start end holder outranks")
Queued = namedtuple("Queued", "cpu prio start since")


def overlap(span, window):
    return max(0, min(span.end, window[1]) - max(span.start, window[0]))


class Witness:
    """Every wait of one case, and who ran meanwhile. Times are monotonic seconds."""

    def __init__(self, text):
        self.waits, self.parts = [], []
        self.planted, self.names, self.marks = {}, {}, {}
        self.running, self.queued = {}, {}
        counts = re.search(r"entries-written: (\d+)/(\d+)", text)
        self.complete = bool(counts) and counts[1] == counts[2]
        time = 0
        for tid, cpu, stamp, event, rest in EVENT.findall(text):
            time = float(stamp)
            if event == "sched_switch":
                self.switch(int(cpu), time, *SWITCH.match(rest).groups())
            elif event == "tracing_mark_write":
                self.note(int(tid), time, *rest.split())
            else:
                self.place(event, time, *PLACED.match(rest).groups())
        for tid in list(self.queued):
            self.end_wait(tid, time)

    def note(self, tid, time, kind, *words):
        if kind == "task":
            self.planted[tid] = Task(*words)
        else:
            throttled = (word.split("=") for word in words[1:])
            self.marks[words[0]] = time, {path: int(us) / 1e6 for path, us in throttled}

    def end_part(self, tid, time):
        queued = self.queued[tid]
        holder, prio = self.running.get(queued.cpu, (IDLE, 120))
        self.parts.append(Part(tid, queued.since, time, holder, queued.prio < min(prio, FIRST_FAIR_PRIO)))
        self.queued[tid] = queued._replace(since=time)

    def end_wait(self, tid, time):
        self.end_part(tid, time)
        self.waits.append(Wait(tid, self.queued.pop(tid).start, time))

    def switch(self, cpu, time, old_name, old, old_prio, state, new_name, new, new_prio):
        old, new = int(old), int(new)
        self.names.update({old: old_name, new: new_name})
        self.running[cpu] = old, int(old_prio)
        # Before a CPU's first switch, a wake-up of the task that it runs looks like the start of a wait.
        self.queued.pop(old, None)
        if new in self.queued:
            self.end_wait(new, time)
        for tid in [tid for tid, queued in self.queued.items() if queued.cpu == cpu]:
            self.end_part(tid, time)
        if old != IDLE and state.startswith("R"):
            self.queued[old] = Queued(cpu, int(old_prio), time, time)
        self.running[cpu] = new, int(new_prio)

    def place(self, event, time, name, tid, prio, cpu):
        tid = int(tid)
        self.names[tid] = name
        if tid in self.queued:
            self.end_part(tid, time)
            self.queued[tid] = self.queued[tid]._replace(cpu=int(cpu))
        elif event != "sched_migrate_task" and all(tid != other for other, _ in self.running.values()):
            self.queued[tid] = Queued(int(cpu), int(prio), time, time)

    def who(self, tid):
        return self.planted.get(tid) or Task(self.names.get(tid, "?"))

    def span(self, mode):
        """From before the recorder started until it had ended."""
        return self.marks[f"{mode}-before"][0], self.marks[f"{mode}-after"][0]

    def throttled_share(self, cgroup, victim, mode):
        """The cgroup's throttled time, over the time in which any of the victim's threads waited."""
        (start, before), (end, after) = self.marks[f"{mode}-before"], self.marks[f"{mode}-after"]
        waited = 0
        for wait in sorted((wait for wait in self.waits if self.who(wait.tid) == victim), key=lambda w: w.start):
            waited += overlap(wait, (start, end))
            start = max(start, wait.end)
        return min(1, (after.get(cgroup, 0) - before.get(cgroup, 0)) / waited) if waited else 0

    def objection(self, case, mode, window):
        """Why the case's label is not true of this window, or None."""
        if not self.complete:
            return "ftrace lost events"
        return next(self.against_planted(case, mode, window) if case.holder else self.against_healthy(window), None)

    def against_healthy(self, window):
        total, longest = Counter(), Counter()
        for wait in self.waits:
            who, seconds = self.who(wait.tid), overlap(wait, window)
            total[who] += seconds
            longest[who] = max(longest[who], seconds)
        for who in total:
            most, share = HEALTHY_PLANTED if who in self.planted.values() else HEALTHY_OTHERS
            if longest[who] > most or total[who] > share * (window[1] - window[0]):
                yield f"{who} waited {total[who]:.3f} s, and {longest[who]:.3f} s at the longest"

    def against_planted(self, case, mode, window):
        behind, budget = Counter(), 0
        for part in self.parts:
            who, holder, seconds = self.who(part.tid), self.who(part.holder), overlap(part, window)
            if who == case.victim or case.workload == MACHINE:
                behind["idle" if part.holder == IDLE else "own" if holder == who else holder] += seconds
                budget += seconds * part.outranks
        total = sum(behind.values())
        if total < LEAST_HELD:
            yield f"the victim waited only {total:.3f} s"
        for cgroup in self.marks[f"{mode}-after"][1]:
            if f"{case.victim.cgroup}/".startswith(f"{cgroup}/"):
                behind[Quota(cgroup)] = total * self.throttled_share(cgroup, case.victim, mode)
        behind["budget"] = budget
        held = behind[case.holder]
        tasks = {who: seconds for who, seconds in behind.items() if isinstance(who, Task)}

        if isinstance(case.holder, Task):
            # Whoever runs while the victim is throttled does not hold it, and that may all have been the holder.
            quotas = sum(seconds for who, seconds in behind.items() if isinstance(who, Quota))
            rival = max([quotas, *(seconds for who, seconds in tasks.items() if who != case.holder)])
            if held - quotas < max(LEAST_HELD, LEAD * rival):
                yield f"{case.holder} held it for {held - quotas:.3f} s, and the next for {rival:.3f} s"
        elif held < MAJORITY * total:
            yield f"{case.holder} has only {held / total:.0%} of the waiting"
        elif sum(seconds for who, seconds in tasks.items() if who not in self.planted.values()) > STRANGERS * total:
            yield "tasks that nobody planted took the CPU"

        # Under a limit, the innocent tasks fill the gaps. They are of a lower class, or have the idle weight.
        limited = isinstance(case.holder, Quota) or case.holder == "budget"
        for innocent in case.innocents:
            if isinstance(innocent, Task) and innocent not in self.planted.values():
                yield f"{innocent} never started"
            if behind[innocent] > INNOCENT * total and not (limited and isinstance(innocent, Task)):
                yield f"{innocent} has {behind[innocent] / total:.0%} of the waiting"
