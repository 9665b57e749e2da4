"""A test case that boots a guest, runs a script in it, and judges what comes back."""
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "cli"))
from support import PROGRAM, TOP, Case  # noqa: E402

LOAD = str(Path(os.environ.get("LOAD", TOP / "build/tests/guest/load")).resolve())


class Guest(Case):
    """Boots once for the whole class."""
    script, options = None, []
    runner, programs = "run", [PROGRAM, LOAD]

    @classmethod
    def setUpClass(cls):
        cls.back = Path(tempfile.mkdtemp(prefix="schedstats-guest."))
        cls.addClassCleanup(shutil.rmtree, cls.back)
        done = subprocess.run([HERE / cls.runner, *(f"-b{path}" for path in cls.programs), "-o", cls.back, *cls.options, HERE / cls.script],
                              capture_output=True, text=True)
        if done.returncode == 125 or done.stderr:
            raise AssertionError(done.stdout + done.stderr)
        cls.said = dict(line.split(" ", 1) for line in done.stdout.splitlines() if " " in line)

    def text(self, name):
        return (self.back / name).read_text()

    def recorded(self, name, *args):
        return self.json("report", self.back / f"{name}.data", *args)
