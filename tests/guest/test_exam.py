#!/usr/bin/env python3
"""The exam can fail: its scorer and its witness, on made-up reports and traces. It boots no guest."""
import contextlib
import io
import json
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import exam
from exam_cases import GUESTS, HEALTHY, PID, PLANTED, Case, Quota, Task, cases_of
from exam_witness import Witness

VICTIM, HOG, BYSTANDER = Task("victim", "/a/b"), Task("hog", "/hogs"), Task("bystander")
HELD = Case("held", "", PID, VICTIM, HOG, (BYSTANDER,))
THROTTLED = Case("throttled", "", PID, VICTIM, Quota("/a"), (Quota("/a/b"),))
QUIET = Case("quiet", "", PID)
TIDS = {None: 0, VICTIM: 11, HOG: 12, BYSTANDER: 13}
WINDOW = (10, 13)


def party(who, ns=100):
    if isinstance(who, Quota):
        return {"kind": "cgroup", "name": who.cgroup, "path": who.cgroup, "ns": ns}
    return {"kind": "process", "name": who.name, "cgroup": who.cgroup, "ns": ns}


def finding(culprit, victim=VICTIM, basis="measured"):
    return {"code": "some-code", "basis": basis, "victims": [party(victim)], "culprits": [party(culprit)]}


def report(*behind, cause="neighbour", basis="measured", findings=()):
    """Each holder after the first has a hundredth of the waiting."""
    return {"start": {"monotonic_ns": WINDOW[0] * 10**9}, "elapsed": {"seconds": 3}, "findings": list(findings),
            "waiting": {"of": "workload", "ns": 100, "basis": basis, "causes": {"idle": 1, cause: 99},
                        "behind": [party(who, 1 if i else 98) for i, who in enumerate(behind)]}}


def ftrace(*turns, throttled="", victim_prio=120, lost=0):
    """The victim wakes at the start of the window, and waits while each task has its turn of so many seconds."""
    events = [(TIDS[who], 9, f"tracing_mark_write: task {who.name} {who.cgroup}") for who in TIDS if who]
    events += [(1, 9.5, f"tracing_mark_write: mark {mode}-before") for mode in exam.MODES]
    time, old = WINDOW[0], 0
    events.append((0, time, f"sched_wakeup: comm=victim pid={TIDS[VICTIM]} prio={victim_prio} target_cpu=001"))
    for who, seconds in *turns, (VICTIM, 0):
        events.append((old, time, f"sched_switch: prev_comm=a b prev_pid={old} prev_prio=120 prev_state=S ==> "
                                  f"next_comm=c d next_pid={TIDS[who]} next_prio=120"))
        time, old = time + seconds, TIDS[who]
    events += [(1, 13.5, f"tracing_mark_write: mark {mode}-after {throttled}") for mode in exam.MODES]
    return f"# entries-in-buffer/entries-written: {len(events)}/{len(events) + lost}\n" + "".join(
        f"  task-{tid}  [001]  {time:.6f}: {text}\n" for tid, time, text in events)


class Judging(unittest.TestCase):
    def faults(self, case, answer, mode="trace"):
        return {key for key, fault in exam.judge(case, mode, answer).items() if fault}

    def test_the_holder_must_be_first(self):
        self.assertEqual(self.faults(HELD, report(HOG, Task("other"), findings=[finding(HOG)])), set())
        self.assertEqual(self.faults(HELD, report(Quota("/hogs"))), set())
        for wrong in report(Task("other"), HOG), report(Task("hog", "/elsewhere")), report(), {}:
            self.assertEqual(self.faults(HELD, wrong), {"first"})

    def test_a_cause_with_no_holder(self):
        case = Case("own", "", PID, VICTIM, "own")
        self.assertEqual(self.faults(case, report(HOG, cause="own")), set())
        self.assertEqual(self.faults(case, report(cause="unknown")), {"first"})
        self.assertEqual(self.faults(case, {}), {"first"})

    def test_a_quota_must_be_named_unless_it_is_the_workloads(self):
        self.assertEqual(self.faults(THROTTLED, report(Quota("/a"), cause="quota")), set())
        self.assertEqual(self.faults(THROTTLED, report(Quota("/a"))), {"first"})
        self.assertEqual(self.faults(THROTTLED, report(cause="quota")), {"first"})
        self.assertEqual(self.faults(THROTTLED, report(Quota("/a/b"), cause="quota")), {"first", "innocent"})
        own = Case("own-quota", "", PID, VICTIM, Quota("/a/b"))
        self.assertEqual(self.faults(own, report(cause="quota")), set())
        self.assertEqual(self.faults(own, report(Quota("/a"), cause="quota")), {"first"})

    def test_an_innocent(self):
        self.assertEqual(self.faults(HELD, report(BYSTANDER, HOG)), {"first", "innocent"})
        self.assertEqual(self.faults(HELD, report(HOG, BYSTANDER)), set())
        for blame, faults in [(finding(BYSTANDER), {"innocent"}),
                              (finding(BYSTANDER, victim=Quota("/a")), {"innocent"}),
                              ({**finding(BYSTANDER), "victims": []}, {"innocent"}),
                              (finding(BYSTANDER, basis="inferred"), set()),
                              (finding(BYSTANDER, victim=HOG), set())]:
            self.assertEqual(self.faults(HELD, report(HOG, findings=[finding(HOG), blame])), faults)

    def test_an_alarm(self):
        self.assertEqual(self.faults(QUIET, report(HOG)), set())
        self.assertEqual(self.faults(QUIET, report(findings=[finding(HOG)])), {"alarm"})
        self.assertEqual(self.faults(QUIET, {"workload": {"verdict": "delayed"}}), {"alarm"})

    def test_nothing_untraced_is_measured(self):
        self.assertEqual(self.faults(HELD, report(HOG, basis="inferred"), "plain"), set())
        for wrong in report(HOG), report(HOG, basis="inferred", findings=[finding(HOG)]):
            self.assertEqual(self.faults(HELD, wrong, "plain"), {"measured"})


class Witnessing(unittest.TestCase):
    def holds(self, case, *turns, **options):
        return Witness(ftrace(*turns, **options)).objection(case, "trace", WINDOW) is None

    def test_a_holder(self):
        self.assertTrue(self.holds(HELD, (HOG, 1)))
        self.assertFalse(self.holds(HELD, (HOG, 0.001)))
        self.assertFalse(self.holds(HELD, (None, 1)))
        self.assertFalse(self.holds(HELD, (BYSTANDER, 1)))
        self.assertFalse(self.holds(HELD, (HOG, 1), (BYSTANDER, 0.1)))
        self.assertFalse(self.holds(HELD, (HOG, 1), throttled="/a=900000"))
        self.assertFalse(self.holds(HELD, (HOG, 1), lost=1))

    def test_only_the_window_counts(self):
        self.assertIsNotNone(Witness(ftrace((HOG, 1))).objection(HELD, "trace", (11, 13)))

    def test_a_quota(self):
        self.assertTrue(self.holds(THROTTLED, (None, 1), throttled="/a=990000 /a/b=0"))
        self.assertFalse(self.holds(THROTTLED, (None, 1), throttled="/a=100000 /a/b=0"))
        self.assertFalse(self.holds(THROTTLED, (None, 1), throttled="/a=990000 /a/b=500000"))

    def test_a_budget(self):
        case = Case("budget", "", PID, VICTIM, "budget")
        self.assertTrue(self.holds(case, (HOG, 1), victim_prio=49))
        self.assertFalse(self.holds(case, (HOG, 1)))

    def test_health(self):
        self.assertTrue(self.holds(QUIET, (HOG, 0.001)))
        self.assertFalse(self.holds(QUIET, (HOG, 0.03)))


class Scoring(unittest.TestCase):
    """From files to the exit status, with a program that prints the recording as its report."""
    RIGHT, WRONG = (HELD, (HOG, 1), report(HOG)), (HELD, (HOG, 1), report(Task("other")))
    CALM, ALARMED = (QUIET, (HOG, 0), report()), (QUIET, (HOG, 0), report(findings=[finding(HOG)]))
    VOID = (HELD, (HOG, 0), report(HOG))

    def status(self, runs, untraced="inferred"):
        with tempfile.TemporaryDirectory() as name:
            folder, cases = Path(name), []
            program = folder / "program"
            program.write_text('#!/bin/sh\nexec cat "$3"\n')
            program.chmod(0o755)
            (folder / "guest").mkdir()
            for i, (case, turn, answer) in enumerate(runs):
                cases.append(Case(**{**vars(case), "name": str(i)}))
                (folder / f"guest/{i}.ftrace").write_text(ftrace(turn))
                (folder / f"guest/{i}.plain.data").write_text(json.dumps(report(basis=untraced)))
                if answer:
                    (folder / f"guest/{i}.trace.data").write_text(json.dumps(answer))
            with mock.patch("exam.cases_of", return_value=cases), contextlib.redirect_stdout(io.StringIO()):
                return exam.score(program, folder, ["guest"])

    def test_95_percent_first(self):
        self.assertEqual(self.status([self.RIGHT] * 19 + [self.WRONG, self.CALM]), 0)
        self.assertEqual(self.status([self.RIGHT] * 18 + [self.WRONG, self.CALM]), 1)

    def test_a_void_case_is_neither_right_nor_wrong(self):
        self.assertEqual(self.status([self.RIGHT] * 18 + [self.VOID, self.WRONG, self.CALM]), 1)
        self.assertEqual(self.status([self.RIGHT] * 3 + [(HELD, (HOG, 0), report()), self.CALM]), 0)

    def test_2_percent_alarms(self):
        self.assertEqual(self.status([self.CALM] * 49 + [self.ALARMED, self.RIGHT]), 0)
        self.assertEqual(self.status([self.CALM] * 48 + [self.ALARMED, self.RIGHT]), 1)

    def test_one_innocent(self):
        self.assertEqual(self.status([(HELD, (HOG, 1), report(HOG, findings=[finding(BYSTANDER)])), self.CALM]), 1)

    def test_measured_without_a_trace(self):
        self.assertEqual(self.status([self.RIGHT, self.CALM], untraced="measured"), 1)

    def test_too_little_to_judge(self):
        elsewhen = {**report(HOG), "start": {"monotonic_ns": 0}}
        for runs in [self.VOID], [(HELD, (HOG, 1), None)], [(HELD, (HOG, 1), elsewhen)]:
            self.assertEqual(self.status([self.RIGHT, self.CALM, *runs]), 2)
        self.assertEqual(self.status([self.RIGHT]), 2)

    def test_every_case_has_a_guest_and_its_own_name(self):
        self.assertEqual(len({case.name for guest in GUESTS for case in cases_of(guest)}), len(PLANTED + HEALTHY))


if __name__ == "__main__":
    unittest.main()
