"""Plants known causes in guests, runs healthy workloads beside them, and scores the findings.

    planted.py DIR [GUEST...]    record into DIR whatever it lacks, and score it
"""
import json
import subprocess
import sys
from pathlib import Path

from guest import HERE, LOAD
from support import PROGRAM

GUESTS = {"v15": ["-k", "v15"], "v16": ["-k", "v16"], "v17": ["-k", "v17"], "numa": ["-k", "v17", "-t", "4x1x2", "-n"]}
ISOLATE = "partition iso 6-7 isolated; "

# The finding that must come first, a name that must be among its culprits, and the commands.
PLANTED = {
    "pinned-six": ("waiting-beside-idle", "service", "rec taskset -c 0-1 service spin 3.3 6"),
    "pinned-two": ("waiting-beside-idle", "service", "rec taskset -c 3 service spin 3.3 2"),
    "small-cpuset": ("waiting-beside-idle", "service", "group api cpuset.cpus 4-5; inside api service spin 99 5 & watch --cgroup api"),
    "pinned-burst": ("waiting-beside-idle", "service", "rec sh -c 'sleep 2; taskset -c 2 service spin 1.6 4; sleep 2'"),
    "quota-one-task": ("throttled", "/api", "group api cpu.max 20000; rec inside api service spin 3.3 1"),
    "quota-many-tasks": ("throttled", "/api", "group api cpu.max 100000; rec inside api service spin 3.3 28"),
    "quota-bursts": ("throttled", "/api", "group api cpu.max 50000; inside api service bursty 99 6 20000 60000 & watch --cgroup api"),
    "quota-of-parent": ("throttled", "/pod", "group pod cpu.max 40000 cgroup.subtree_control +cpu; group pod/app; "
                        "inside pod/app service spin 99 3 & watch -p $!"),
    "quota-beside-work": ("throttled", "/batch", "group batch cpu.max 20000; inside batch taskset -c 3 hog spin 99 1 & "
                          "rec taskset -c 4-7 service duty 3.3 2 2000 20000"),
    "quota-short-tasks": ("throttled", "/build", "group build cpu.max 50000; rec inside build service fork 3.3 4 20000"),
    "quota-short-period": ("throttled", "/api", "group api cpu.max '5000 10000'; inside api service spin 99 2 & watch"),
    "fifo-hog": ("starved", "hog", "taskset -c 2 service duty 99 1 1000 5000 & pid=$!; sleep 0.3; "
                 "taskset -c 2 chrt -f 50 hog spin 7 1 & watch -p $pid"),
    "fifo-stall": ("starved", "hog", "taskset -c 1 service duty 99 2 500 10000 & pid=$!; "
                   "taskset -c 1 chrt -f 50 hog duty 99 1 400000 1500000 & watch -p $pid"),
    "fifo-over-fifo": ("starved", "hog", "taskset -c 4 chrt -f 10 service duty 99 1 1000 5000 & sleep 0.3; "
                       "taskset -c 4 chrt -f 80 hog spin 7 1 & watch"),
    "neighbour-cgroup": ("noisy-neighbour", "backup.service", "group api.service cpuset.cpus 0-1; group backup.service cpuset.cpus 0-1; "
                         "inside api.service service duty 99 4 4000 8000 & inside backup.service hog spin 99 4 & watch --cgroup api"),
    "neighbour-process": ("noisy-neighbour", "hog", "taskset -c 5 hog spin 99 1 & rec taskset -c 5 service spin 3.3 1"),
    "neighbour-everywhere": ("noisy-neighbour", "hog", "hog spin 99 16 & service spin 99 3 & watch -p $!"),
    "neighbour-short-tasks": ("noisy-neighbour", "/build", "group build cpuset.cpus 2; inside build hog fork 99 3 30000 & "
                              "taskset -c 2 service spin 99 1 & watch -p $!"),
    "neighbour-of-light-work": ("noisy-neighbour", "hog", "taskset -c 6 hog spin 99 3 & taskset -c 6 service duty 99 1 6000 6000 & watch -p $!"),
    "intruder": ("disturbed-isolated", "intruder", ISOLATE + "inside iso taskset -c 7 poller spin 99 1 & pid=$!; "
                 "inside iso taskset -c 7 intruder duty 99 1 5000 50000 & watch -p $pid"),
    "small-intruder": ("disturbed-isolated", "intruder", ISOLATE + "inside iso taskset -c 7 poller spin 99 1 & "
                       "inside iso taskset -c 7 intruder duty 99 1 2000 100000 & watch"),
    "shootdowns": ("disturbed-isolated", "CAL", ISOLATE + "inside iso poller unmap 99 2 7 6 & watch"),
    "crowded-isolated": ("overloaded-isolated", "poller", ISOLATE + "inside iso taskset -c 6 poller spin 99 3 & watch"),
    "half-partition": ("split-domains", "/part", "partition part 4-7 root; inside part service spin 99 8 & watch -p $!"),
    "small-partition": ("split-domains", "/part", "partition part 6-7 root; inside part service spin 99 4 & watch"),
    "siblings": ("shared-cores", "service", "rec taskset -c 2-3 service spin 3.3 2"),
    "too-many-threads": ("saturated", "service", "service spin 99 20 & watch -p $!"),
    "softirqs": ("interrupt-load", "NET_RX", "taskset -c 3 service flood 99 1 & watch"),
    "yields": ("yield-storm", "service", "rec taskset -c 3 service yield 3.3 1"),
}

HEALTHY = {
    "idle": "rec -d 3",
    "one-spinner": "rec service spin 3.3 1",
    "two-spinners": "rec service spin 3.3 2",
    "one-a-core": "for cpu in 0 2 4 6; do taskset -c $cpu service spin 99 1 & done; watch",
    "full-even-load": "service spin 99 8 & watch -p $!",
    "few-naps": "rec service duty 3.3 4 0 1000",
    "many-naps": "rec service duty 3.3 32 5 5000",
    "light-duty": "rec service duty 3.3 8 1000 19000",
    "bursts": "rec service bursty 3.3 4 20000 60000",
    "one-forker": "rec service fork 3.3 1 3000",
    "four-forkers": "rec service fork 3.3 4 3000 5000",
    "shell-loop": "rec timeout 3 sh -c 'while :; do ls / >/dev/null; done'",
    "pipe-in-a-core": "rec service pingpong 3.3 2 0 1",
    "pipe-with-work": "rec service pipe 3.3 2 2000",
    "sleepers": "service sleep 99 500 & watch -p $!",
    "unused-quota": "group api cpu.max 400000; rec inside api service spin 3.3 1",
    "light-under-quota": "group api cpu.max 100000; inside api service duty 99 4 1000 20000 & watch --cgroup api",
    "distant-neighbour": "taskset -c 4 hog spin 99 1 & rec taskset -c 0 service spin 3.3 1",
    "lone-poller": ISOLATE + "inside iso taskset -c 7 poller spin 99 1 & watch -p $!",
    "lone-fifo-poller": ISOLATE + "inside iso taskset -c 7 chrt -f 50 poller spin 5 1 & watch",
    "isolated-timer-loop": ISOLATE + "inside iso taskset -c 7 chrt -f 50 poller duty 99 1 100 1000 & watch",
    "brief-real-time": "taskset -c 2 chrt -f 50 hog duty 99 1 200 10000 & rec taskset -c 2 service spin 3.3 1",
    "roomy-partition": "partition part 4-7 root; inside part service spin 99 2 & watch",
    "niced-background": "nice -n 19 hog spin 99 1 & rec service duty 3.3 2 2000 10000",
}
COMMANDS = {**{name: case[2] for name, case in PLANTED.items()}, **HEALTHY}


def script(names):
    return (HERE / "planted.sh").read_text() + "".join(f"begin {name}\n{COMMANDS[name]}\nend\n" for name in names)


def findings(path):
    return json.loads(subprocess.check_output([PROGRAM, "report", "--json", path]))["findings"]


def is_right(name, found):
    if name in HEALTHY:
        return not found
    code, culprit, _ = PLANTED[name]
    blamed = [party["name"] for party in found[0]["culprits"]] if found else []
    return bool(found) and found[0]["code"] == code and culprit in blamed


def record(folder, guest):
    names = [name for name in COMMANDS if not (folder / f"{name}.data").exists()]
    if names:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "script").write_text(script(names))
        subprocess.run([HERE / "run", f"-b{PROGRAM}", f"-b{LOAD}", "-bchrt", "-bnice", "-o", folder, "-s", "1200", *GUESTS[guest], folder / "script"], check=True)


def main(top, *guests):
    print("| Guest | Planted: right cause first, with its culprit | Healthy: false alarms |\n|---|--:|--:|")
    wrong = []
    for guest in guests or GUESTS:
        record(Path(top) / guest, guest)
        found = {name: findings(Path(top) / guest / f"{name}.data") for name in COMMANDS}
        missed = [name for name in COMMANDS if not is_right(name, found[name])]
        print(f"| {guest} | {len(PLANTED.keys() - missed)} of {len(PLANTED)} | {len(HEALTHY.keys() & missed)} of {len(HEALTHY)} |", flush=True)
        wrong += [f"{guest} {name}: " + ("; ".join(f"[{f['code']}] {f['message']}" for f in found[name]) or "no finding") for name in missed]
    print("", *wrong, sep="\n")


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]) if sys.argv[1:] else __doc__)
