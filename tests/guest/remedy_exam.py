#!/usr/bin/env python3
"""Plant causes of waiting in real kernels, run the commands of the first finding, and see if the waiting halves.

The program is $SCHEDSTATS, else build/bin/schedstats, and the load is $LOAD, else build/tests/guest/load. Each case
boots a guest of its own. It passes if there are commands, all succeed, no load is killed or stopped, and the victim
then waits at most half as much, for all causes together and by the kernel's account. Under systemd the remedy must
outlast a daemon-reload. The exit status is 1 under 95%, and 2 if a case could not be judged.

The exam is fair only while the remedies are not tuned to it, so it prints no case. DIR/details.txt has those.
"""
import argparse
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from remedy_cases import CASES, GROUPS, NAMES

HERE = Path(__file__).resolve().parent
GOAL_PCT = 95
GUEST_HUNG = 125
TOOLS = ["dash", "jq", "chrt", "taskset", "renice", "nice", "sysctl", "pgrep"]
BOOT_OPTIONS = {"systemd": ["-S"], "hybrid": ["-S"]}
SECONDS_BEFORE, SECONDS_AFTER = 3, 2
# In tasks waiting on average. Below this, the cause was not planted.
LEAST_WAITING = 0.1
# The kernel books a wait when it ends, so a victim that no longer runs would seem not to wait.
LEAST_RUNNING_KEPT = 0.5


class Unusable(Exception):
    """A case that says nothing about its remedy."""


def script(case, remedy):
    given = {"reference": case.reference, "none": ["true"]}.get(remedy)
    printed = "jq '.findings[0].commands // []' before.json"
    commands = f"printf %s {shlex.quote(json.dumps(given))}" if given else printed
    return "\n".join([
        "set -e", ". /in/remedy.sh", f"begin {shlex.join(NAMES)}",
        "sysctl -qw kernel.sched_autogroup_enabled=1" if case.group == "autogroup" else "",
        re.sub(r"(?m)^ +", "", case.setup),
        f"settle {case.victim}",
        f"record before -d {SECONDS_BEFORE} {case.options}",
        "schedstats report --json before.data >before.json",
        "set +e",
        f"{commands} | apply",
        # With every CPU busy, an emulated guest takes 15 s to start a trace.
        f"record after -d {SECONDS_AFTER} {case.options.replace('--trace', '')}", ""])


def boot(case, remedy, out, tools):
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir(parents=True)
    (out / "script").write_text(script(case, remedy))
    cmdline = "systemd.unified_cgroup_hierarchy=0" if case.group == "hybrid" else ""
    command = [HERE / "run", "-k", case.kernel, "-t", f"1x{case.cpus}x1", "-a", f"{cmdline} {case.cmdline}",
               *BOOT_OPTIONS.get(case.group, []), *(f"-b{tool}" for tool in [*TOOLS, *tools.iterdir()]),
               "-f", HERE / "remedy.sh", "-o", out, "-s", "90", out / "script"]
    for _ in range(2):
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode != GUEST_HUNG:
            break
    (out / "guest.log").write_text(done.stdout + done.stderr)


def account(path):
    """Gives the seconds since boot, and those that the victim's threads have run and waited."""
    uptime, *threads = [line.split() for line in path.read_text().splitlines()]
    return float(uptime[0]), *(sum(int(thread[column]) for thread in threads) / 1e9 for column in (0, 1))


def rates(case, out, name):
    """Gives how many of the victim's threads ran, and how many waited, on average."""
    elapsed, ran, waited = (end - start for start, end in zip(account(out / f"{name}.start"),
                                                              account(out / f"{name}.end")))
    # A thread that never sleeps waits whenever it does not run. Unlike run_delay, that includes an open wait.
    return ran / elapsed, max(case.hungry - ran / elapsed, 0) if case.hungry else waited / elapsed


def judge(case, out, details):
    """Returns what is wrong, or "", and adds the evidence to details."""
    try:
        details += (out / "guest.log").read_text().splitlines()
        findings = json.loads((out / "before.json").read_text())["findings"]
        details += [f"{finding['code']}: {finding['message']}" for finding in findings[:1]] or ["no finding"]
        commands = json.loads((out / "commands.json").read_text())
        statuses = (out / "statuses").read_text().split()
        details += [f"# {command}  (status {status})" for command, status in zip(commands, statuses, strict=True)]
        details += (out / "commands.log").read_text(errors="replace").splitlines() if commands else []
        ran_before, before = rates(case, out, "before")
        ran_after, after = rates(case, out, "after")
        harmed = (out / "before.living").read_text() != (out / "after.living").read_text()
    except (OSError, ValueError, KeyError, ZeroDivisionError) as error:
        raise Unusable(repr(error)) from error
    details.append(f"waiting {before:.3f} -> {after:.3f}, running {ran_before:.3f} -> {ran_after:.3f}")
    if before < LEAST_WAITING:
        raise Unusable("the victim hardly waited")
    faults = {"there is no command": not commands,
              "a command failed": any(status != "0" for status in statuses),
              "a load was killed or stopped": harmed,
              "the victim runs far less": ran_after < LEAST_RUNNING_KEPT * ran_before,
              "the waiting did not halve": after > before / 2}
    return next((fault for fault, holds in faults.items() if holds), "")


def row(title, results):
    return f"| {title} | {sum(results)} of {len(results)} | {sum(results) / len(results):.0%} |"


def score(folder, cases):
    passed, lines, unusable = {}, [], 0
    for case in cases:
        details = []
        try:
            fault = judge(case, folder / case.group / case.name, details)
        except Unusable as error:
            fault, unusable = f"not judged: {error}", unusable + 1
        passed.setdefault(case.group, []).append(not fault)
        lines += [f"{'FAIL' if fault else 'pass'} {case.group}/{case.name} ({case.kernel}; {case.options}) {fault}",
                  *("    " + line for line in details)]
    (folder / "details.txt").write_text("".join(line.rstrip() + "\n" for line in lines))
    results = sum(passed.values(), [])
    print("| Guest | Waiting halved | Share |", "|---|---|---|",
          *(row(GROUPS[group], its) for group, its in passed.items()), row("All", results), sep="\n")
    if unusable:
        print(f"remedy_exam: {unusable} of the cases could not be judged, and count as failed", file=sys.stderr)
    return 2 if unusable else 0 if 100 * sum(results) >= GOAL_PCT * len(results) else 1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--remedy", choices=["printed", "reference", "none"], default="printed",
                        help="to check the exam: every case must pass with its reference, and fail with none")
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the recordings are kept")
    parser.add_argument("guests", metavar="GUEST", nargs="*", default=list(GROUPS),
                        help=f"{', '.join(GROUPS)}; or one case, as details.txt names it")
    args = parser.parse_args()
    build, folder = HERE.parents[1] / "build", args.folder.resolve()
    programs = {"schedstats": Path(os.environ.get("SCHEDSTATS", build / "bin/schedstats")),
                "load": Path(os.environ.get("LOAD", build / "tests/guest/load"))}
    if not set(args.guests) <= {*GROUPS, *(f"{case.group}/{case.name}" for case in CASES)}:
        parser.error(f"the guests are {', '.join(GROUPS)}")
    if missing := [str(tool) for tool in [*TOOLS, *programs.values()] if not shutil.which(tool)]:
        parser.error(f"cannot find {', '.join(missing)}")
    cases = [case for case in CASES if {case.group, f"{case.group}/{case.name}"} & set(args.guests)]
    print(f"remedy_exam: {len(cases)} cases, of about 15 s each", file=sys.stderr)
    with tempfile.TemporaryDirectory() as tools:
        # The guest knows a program by the name of its file.
        for name, path in programs.items():
            shutil.copy(path, Path(tools, name))
        for case in cases:
            boot(case, args.remedy, folder / case.group / case.name, Path(tools))
    return score(folder, cases)


if __name__ == "__main__":
    sys.exit(main())
