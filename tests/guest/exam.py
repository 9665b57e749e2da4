#!/usr/bin/env python3
"""Plant causes of waiting in real kernels, and score what schedstats says about them.

The program is $SCHEDSTATS, else build/bin/schedstats. Each case is recorded with --trace and without. A recording
is void, and not scored, if ftrace and cpu.stat do not bear out its label. The exit status is 1 if a score
misses its limit, and 2 if recordings are missing or too many are void.

The exam is fair only while the rules are not tuned to it, so it prints no case. DIR/details.txt has those.
"""
import argparse
import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from exam_cases import GUESTS, NAMES, Quota, Task, cases_of
from exam_witness import Witness

HERE = Path(__file__).resolve().parent
MODES = {"trace": "--trace", "plain": ""}
GOAL_FIRST_PCT, GOAL_ALARMS_PCT, MOST_VOID_PCT = 95, 2, 25
# More of the measured waiting than this blames an innocent. The witness allows it far less.
BLAMED_SHARE = 0.1
SHORTEST_WINDOW = 2.5
GUEST_SECONDS = 1200


class Unusable(Exception):
    """A recording that is missing, or gives no report of its run."""


def script(cases):
    lines = [". /in/exam.sh", "begin " + " ".join(NAMES)]
    for case in cases:
        lines += ["{", "watch_case", re.sub(r"(?m)^ +", "", case.setup), "sleep 0.3",
                  *(f"record {case.name} {mode} {option} {case.workload}" for mode, option in MODES.items()),
                  f"finish {case.name}",
                  f"}} >/tmp/said 2>&1; sed '/no probe of the balancer/d; s/^/{case.name}: /' /tmp/said"]
    return "\n".join(lines) + "\n"


def boot(folder, guest, tools):
    out, path = folder / guest, tools / f"{guest}.sh"
    shutil.rmtree(out, ignore_errors=True)
    path.write_text(script(cases_of(guest)))
    command = [HERE / "run", "-k", guest, "-t", "1x4x1", "-b", tools / "schedstats", "-b", tools / "exam_load",
               "-b", "chrt", "-f", HERE / "exam.sh", "-o", out, "-s", str(GUEST_SECONDS), path]
    for _ in range(2):
        done = subprocess.run(command, capture_output=True, text=True)
        if "the guest did not boot" not in done.stderr:
            break
    log = folder / f"{guest}.log"
    log.write_text(done.stdout + done.stderr)
    if done.stdout or done.stderr:
        print(f"exam: {guest} had something to say: see {log}", file=sys.stderr)


def record(program, folder, guests):
    folder.mkdir(parents=True, exist_ok=True)
    print(f"exam: recording on {', '.join(guests)}, for about ten minutes", file=sys.stderr)
    with tempfile.TemporaryDirectory() as name, ThreadPoolExecutor(len(guests)) as pool:
        tools = Path(name)
        # The guest knows a program by the name of its file.
        shutil.copy(program, tools / "schedstats")
        subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-pthread", "-o", tools / "exam_load", HERE / "exam_load.c"],
                       check=True)
        list(pool.map(lambda guest: boot(folder, guest, tools), guests))


def same_path(a, b):
    return a is not None and a.strip("/") == b.strip("/")


def is_party(who, party):
    """A task is named by its process or a thread, or by a cgroup that it has to itself."""
    if party["kind"] == "cgroup":
        return who.cgroup != "/" and same_path(party.get("path"), who.cgroup)
    return (isinstance(who, Task) and party["name"] == who.name
            and same_path(party.get("cgroup") or who.cgroup, who.cgroup))


def is_among(who, parties):
    return any(is_party(who, party) for party in parties)


def holder_is_first(case, waiting):
    causes, behind = waiting.get("causes") or {}, waiting.get("behind") or []
    if isinstance(case.holder, Task):
        return is_among(case.holder, behind[:1])
    cause = "quota" if isinstance(case.holder, Quota) else case.holder
    leads = all((causes.get(cause) or 0) > (ns or 0) for other, ns in causes.items() if other != cause)
    if not (causes.get(cause) and leads):
        return False
    if cause != "quota" or is_among(case.holder, behind[:1]):
        return True
    # `behind` leaves out the workload, and so perhaps a quota of its own.
    return (waiting.get("of") == "workload" and case.holder.cgroup == case.victim.cgroup
            and not any(party["kind"] == "cgroup" for party in behind))


def is_about_others(case, finding):
    """An innocent may well have held up somebody else."""
    victims = finding.get("victims") or []
    above = [Quota(str(path)) for path in Path(case.victim.cgroup).parents]
    return bool(victims) and not any(is_among(who, victims) for who in [case.victim, *above])


def blamed_innocents(case, waiting, findings, basis):
    """Yields the blame that has this basis, or any if that is None."""
    for innocent in case.innocents:
        ns = sum(party.get("ns") or 0 for party in waiting.get("behind") or [] if is_party(innocent, party))
        if basis in (None, waiting.get("basis")) and ns > BLAMED_SHARE * (waiting.get("ns") or 0):
            yield f"{innocent} has {ns} ns of the waiting"
        for finding in findings:
            if (basis in (None, finding.get("basis")) and is_among(innocent, finding.get("culprits") or [])
                    and not is_about_others(case, finding)):
                yield f"{innocent} is a culprit of {finding['code']}"


def judge(case, mode, report):
    """Returns what is wrong, or "", for each score that applies."""
    waiting, findings = report.get("waiting") or {}, report.get("findings") or []
    faults = {}
    if case.holder:
        faults["first"] = "" if holder_is_first(case, waiting) else f"{case.holder} is not first"
    else:
        delayed = (report.get("workload") or {}).get("verdict") == "delayed"
        faults["alarm"] = "a false alarm" if findings or delayed else ""
    if case.innocents:
        faults["innocent"] = "; ".join(
            blamed_innocents(case, waiting, findings, "measured" if mode == "trace" else None))
    if mode == "plain":
        faults["measured"] = "; ".join(f"{claim.get('code', 'waiting')} is called measured"
                                       for claim in [waiting, *findings] if claim.get("basis") == "measured")
    return faults


def describe(report):
    waiting = report.get("waiting") or {}
    yield f"causes: {waiting.get('causes')}"
    yield f"behind: {(waiting.get('behind') or [])[:3]}"
    for finding in report.get("findings") or []:
        yield f"{finding['code']} ({finding.get('basis')}): {finding.get('message')}"


def examine(program, folder, case, mode):
    """Returns the report of a recording, and the witness's objection to its label."""
    try:
        witness = Witness((folder / f"{case.name}.ftrace").read_text())
        done = subprocess.run([program, "report", "--json", folder / f"{case.name}.{mode}.data"],
                              capture_output=True, text=True)
        if done.returncode:
            raise Unusable(done.stderr.strip() or f"report ended with {done.returncode}")
        report = json.loads(done.stdout)
        # The ends of the run are all that the witness takes from schedstats, and they must fit its own marks.
        start = report["start"]["monotonic_ns"] / 1e9
        end = start + report["elapsed"]["seconds"]
        before, after = witness.span(mode)
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise Unusable(repr(error)) from error
    if not before <= start <= end - SHORTEST_WINDOW <= after - SHORTEST_WINDOW:
        raise Unusable(f"the report is of {start:.3f} to {end:.3f} s, but record ran from {before} to {after} s")
    return report, witness.objection(case, mode, (start, end))


class Scores:
    """Counts of questions asked and of those that went wrong, by mode and score."""

    def __init__(self):
        self.asked, self.wrong, self.details = Counter(), Counter(), []

    def count(self, title, mode, faults):
        for key, fault in faults.items():
            self.asked[mode, key] += 1
            self.wrong[mode, key] += bool(fault)
            if fault:
                self.details.append(f"{title}, {mode}: {key}: {fault}")

    def add(self, title, case, mode, report, objection):
        self.count(title, mode, {"void-planted" if case.holder else "void-healthy": objection})
        if not objection:
            faults = judge(case, mode, report)
            self.count(title, mode, faults)
            if any(faults.values()):
                self.details += ["    " + line for line in describe(report)]

    def at_most(self, percent, mode, key):
        return 100 * self.wrong[mode, key] <= percent * self.asked[mode, key]

    def cell(self, mode, key):
        asked, count = self.asked[mode, key], self.wrong[mode, key]
        count = asked - count if key == "first" else count
        return f"{count} of {asked} ({count / asked:.1%})" if asked else "-"

    def table(self):
        rows = {"first": "Right holder first", "innocent": "Innocent blamed", "alarm": "False alarms",
                "measured": "Called measured", "void-planted": "Void, planted", "void-healthy": "Void, healthy"}
        yield f"{'':20}{'With --trace':20}Without"
        for key, title in rows.items():
            yield f"{title:20}{self.cell('trace', key):20}{self.cell('plain', key)}"

    def goals(self):
        return {f"with a trace, the right holder is first in {GOAL_FIRST_PCT}%":
                self.at_most(100 - GOAL_FIRST_PCT, "trace", "first"),
                "with a trace, no innocent is a measured culprit": self.at_most(0, "trace", "innocent"),
                f"with a trace, false alarms are at most {GOAL_ALARMS_PCT}%":
                self.at_most(GOAL_ALARMS_PCT, "trace", "alarm"),
                "without a trace, nothing is called measured": self.at_most(0, "plain", "measured")}

    def gaps(self):
        for mode in MODES:
            if self.wrong[mode, "unusable"]:
                yield f"{self.wrong[mode, 'unusable']} {mode} recordings are missing or give no report"
            for kind in "planted", "healthy":
                if not self.asked[mode, f"void-{kind}"]:
                    yield f"there is no {mode} recording of a {kind} case"
                elif not self.at_most(MOST_VOID_PCT, mode, f"void-{kind}"):
                    yield f"over {MOST_VOID_PCT}% of the {mode} recordings of {kind} cases are void: is the host busy?"

    def status(self):
        return 2 if any(self.gaps()) else 0 if all(self.goals().values()) else 1


def score(program, folder, guests):
    scores = Scores()
    for guest in guests:
        for case in cases_of(guest):
            for mode in MODES:
                title = f"{guest} {case.name}"
                try:
                    scores.add(title, case, mode, *examine(program, folder / guest, case, mode))
                except Unusable as error:
                    scores.count(title, mode, {"unusable": str(error)})
    (folder / "details.txt").write_text("".join(line + "\n" for line in scores.details))
    print(*scores.table(), "", *(f"{'Met' if met else 'MISSED'}: {goal}." for goal, met in scores.goals().items()),
          *(f"INCOMPLETE: {gap}" for gap in scores.gaps()), sep="\n")
    return scores.status()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rescore", action="store_true", help="score the recordings in DIR, and boot no guest")
    parser.add_argument("folder", metavar="DIR", type=Path, help="where the recordings are kept; DIR/GUEST is replaced")
    parser.add_argument("guests", metavar="GUEST", nargs="*", default=GUESTS,
                        help=f"{', '.join(GUESTS)}; each has its part of the cases, and all run at once")
    args = parser.parse_args()
    program = Path(os.environ.get("SCHEDSTATS", HERE.parents[1] / "build/bin/schedstats")).resolve()
    folder, guests = args.folder.resolve(), sorted(set(args.guests))
    if not set(guests) <= set(GUESTS):
        parser.error(f"the guests are {', '.join(GUESTS)}")
    if not program.is_file():
        parser.error(f"{program} does not exist: build it, or set SCHEDSTATS")
    if not args.rescore:
        record(program, folder, guests)
    elif not folder.is_dir():
        parser.error(f"{folder} has no recordings")
    return score(program, folder, guests)


if __name__ == "__main__":
    sys.exit(main())
