"""Recordings with --decisions, written from schedstats.data(5). They are of four CPUs: SMT spans 2, and MC 4."""
from support import MS, Machine, Recording, histogram, proc_stat, task

IDLE_TYPES = ["busy", "idle", "newidle"]
OUTCOMES = """moved not-its-turn serialised no-busiest-group no-busiest-queue all-pinned one-task too-big all-refused
    failed""".split()
REASONS = "affinity cache-hot throttled per-cpu delayed llc-preference other running".split()
CHOICES = ["previous", "waker", "same-cache", "other-cache"]
TARGETS = ["idle", "busy", "sched-idle", "sync", "not-chosen"]
IDLE_CPUS = [None, "same-cache", "other-cache"]
PROBES = ["outcomes", "refusals", "llc_refusals", "placements"]
FLAGS = "SD_BALANCE_NEWIDLE SD_WAKE_AFFINE"
WEIGHTS = {"SMT": 2, "MC": 4}


def key(name):
    return name.replace("-", "_")


BY_TYPE = [f"outcome_{key(name)}" for name in OUTCOMES[:-1]] + [f"refused_{key(name)}" for name in REASONS]
FIELDS = [*BY_TYPE, *(f"{kind}_{name}" for kind in IDLE_TYPES for name in BY_TYPE),
          "attempts_by_others", "attempts_for_others", "balance_for_others_ns", "wakeups_not_chosen",
          "wakeups_beside_idle", *(f"wakeups_to_{key(name)}" for name in CHOICES),
          *(f"wakeups_onto_{key(name)}" for name in TARGETS[:-1])]


def by_type(line, names, cpu, level, kind, counts):
    numbers = [counts.get(key(name), 0) * (its == kind) for its in IDLE_TYPES for name in names]
    return f"{line} {cpu} {WEIGHTS[level]} {' '.join(map(str, numbers))}\n"


def outcomes(cpu=2, level="MC", kind="newidle", **counts):
    return by_type("outcomes", OUTCOMES, cpu, level, kind, counts)


def refusals(cpu=2, level="MC", kind="newidle", **counts):
    return by_type("refusals", REASONS, cpu, level, kind, counts)


def refused(reason, count, pid=7, name="api", cpu=2, level="MC"):
    return f"refused {cpu} {WEIGHTS[level]} {reason} {pid} {count}\t{name}\n"


def refusal(reason, count, **process):
    """So many newidle attempts, each of which refused one task."""
    return (outcomes(all_refused=count) + refusals(running=count, **{key(reason): count})
            + refused(reason, count, **process))


def placements(cpu, counts):
    """`counts` is by (choice, target, idle CPU)."""
    numbers = [counts.get((choice, target, idle), 0) for choice in CHOICES for target in TARGETS for idle in IDLE_CPUS]
    return f"placements {cpu} {' '.join(map(str, numbers))}\n"


def settings(index, cpus="0-3", flags=FLAGS, tunables="4 8 16 117 1"):
    return f"settings {index} {tunables} {cpus}\t{flags}\n"


def decided(*intervals, probes=PROBES, topology="", tunables={}, counters=(), busy=[50] * 4, **header):
    """An interval is a second, and is its "trace" text or a dictionary of sources. `probes` is None for --trace."""
    machine = Machine()
    keys = dict.fromkeys(["traced", "causes", *([] if probes is None else ["decisions", *probes])], True)
    details = [{"type": "setting", "name": f"sched/{name}", "value": str(value)} for name, value in tunables.items()]
    run = Recording(*details, tasks="all", **header)
    run.sample(machine, 0, {**proc_stat(busy, 0), "topology": topology}, **keys)
    for second, data in enumerate(intervals, 1):
        for cpu, level, counts in counters:
            machine.add(cpu, level, **counts)
        sources = data if isinstance(data, dict) else {"trace": data}
        run.sample(machine.tick(), second, {**proc_stat(busy, second), **sources}, **keys)
    return run.end().bytes()


def stranding(lines="", waited=200, wasted=100, allowed="0-3", number=1):
    """An interval in which api/7 waits on CPU 0 behind its own process, for a part of that beside the idle CPU 2."""
    thread = (task(7, 500 * number, waited * number, 100 * number, start=20_000, name="api", allowed=allowed)
              + f"waits {waited * MS} 0 {round(wasted * MS)} 0 {histogram(2)}\town 0 1 {waited * MS}\n")
    trace = (f"holder 1 7 0 0 0 -\t/\tapi\tapi\ncpu 0 {waited * MS} 0 {histogram(2)}\n"
             f"causes 0 0 0 0 {waited * MS} 0 0 0 0\nwasted 0 2 {round(wasted * MS)}\n")
    return {"trace": trace + lines, "tasks": thread}


def stranded(lines="", waited=200, wasted=100, allowed="0-3", **options):
    return decided(stranding(lines, waited, wasted, allowed), **options)
