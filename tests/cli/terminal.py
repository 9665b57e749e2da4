"""The browser in a real terminal: tmux sends keys, and gives the screens."""
import os
import re
import shlex
import subprocess
import time
import unittest

from support import ENV, PROGRAM, Case, needs


@unittest.skipIf(os.environ.get("WITH_NCURSES") == "no", "built without ncurses")
@needs("tmux")
class InTmux(Case):
    def tmux(self, *args):
        return subprocess.run(["tmux", "-u", "-f", "/dev/null", "-S", self.dir / "tmux", *map(str, args)],
                              capture_output=True, text=True, env=ENV, cwd=self.dir, check=True).stdout

    def open(self, *args, size=(80, 24), before="", until="q quit"):
        self.tmux("new-session", "-d", "-x", size[0], "-y", size[1], "PS1='$ ' exec sh -i")
        self.addCleanup(self.tmux, "kill-server")
        self.write("go", f"echo $$ >pid; {before} exec {shlex.join(map(str, [PROGRAM, *args]))}")
        return self.keys("stty -g >before; sh go; echo ended $?", "Enter", until=until)

    def keys(self, *keys, until, options=()):
        if keys:
            self.tmux("send-keys", *keys)
        for _ in range(1000):
            screen = self.tmux("capture-pane", "-p", *options)
            time.sleep(0.02)  # so that one which is half drawn has changed
            if re.search(until, screen) and screen == self.tmux("capture-pane", "-p", *options):
                return screen
        self.fail(f"no {until!r} on this screen:\n{screen}")
