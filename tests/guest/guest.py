"""A test case that boots a guest, runs a script in it, and judges what comes back."""
import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parent / "cli"))
from support import FIXTURES, PROGRAM, TOP, Case  # noqa: E402

LOAD = str(Path(os.environ.get("LOAD", TOP / "build/tests/guest/load")).resolve())


class Guest(Case):
    """Boots once for the whole class."""
    script, options = None, []
    runner, programs = "run", [PROGRAM, LOAD]

    @classmethod
    def setUpClass(cls):
        cls.back = Path(tempfile.mkdtemp(prefix="schedstats-guest."))
        cls.addClassCleanup(shutil.rmtree, cls.back)
        for _ in range(2):
            done = subprocess.run([HERE / cls.runner, *(f"-b{path}" for path in cls.programs), "-o", cls.back, *cls.options, HERE / cls.script],
                                  capture_output=True, text=True)
            # A guest that hangs while it boots says nothing about the program.
            if "the guest did not boot" not in done.stderr:
                break
        if done.returncode == 125 or done.stderr:
            raise AssertionError(done.stdout + done.stderr)
        cls.said = dict(line.split(" ", 1) for line in done.stdout.splitlines() if " " in line)

    def text(self, name):
        return (self.back / name).read_text()

    def recorded(self, name, *args):
        return self.json("report", self.back / f"{name}.data", *args)


class PageInGuest(Guest):
    """Runs the commands of a page of the docs, with a helper from fixtures/walkthrough."""
    page = helper = preparation = None

    @classmethod
    def setUpClass(cls):
        blocks = "".join(re.findall(r"(?s)```console\n(.*?)```", (TOP / cls.page).read_text()))
        cls.commands = re.findall(r"(?m)^[$#] (.*(?:\n> .*)*)", blocks)
        script = tempfile.NamedTemporaryFile("w")
        cls.addClassCleanup(script.close)
        script.write(cls.preparation + "\n" + "".join(
            "{ %s\n} >%d.out 2>&1; echo %d $?\n" % (command.replace("\n> ", "\n"), i, i) for i, command in enumerate(cls.commands)))
        script.flush()
        cls.script, cls.options = script.name, [*cls.options, "-f", FIXTURES / "walkthrough" / cls.helper]
        super().setUpClass()
