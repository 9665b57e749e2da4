"""The comparison of test_causes.py without emulation. Its real-time tasks stall whatever else runs on CPUs 0 and 1."""
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from guest import HERE, LOAD
from support import PROGRAM, Case
from test_causes import Compared, perf_program


class ThisMachine(Compared, Case):
    @classmethod
    def setUpClass(cls):
        folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        perf = perf_program()
        for needed in [[PROGRAM, "record", "--trace", "--without-schedstat", "-o", "trial.data", "--", "true"],
                       [perf, "record", "-a", "-e", "sched:sched_switch", "-o", "trial.perf", "--", "true"],
                       ["taskset", "-c", "0", "taskset", "-c", "1", "chrt", "-f", "20", "true"]]:
            done = subprocess.run(needed, cwd=folder, capture_output=True, text=True)
            if done.returncode:
                raise unittest.SkipTest(done.stderr.strip())
        path = os.pathsep.join([*(str(Path(program).parent) for program in [PROGRAM, LOAD, perf]), os.environ["PATH"]])
        subprocess.run(["sh", HERE / "causes.sh", "host"], cwd=folder, check=True, capture_output=True,
                       env={**os.environ, "PATH": path, "TMPDIR": str(folder)})
        cls.read(folder)
