"""Runs the tests of one file, and ends with a line that counts them."""
import signal
import sys
import unittest
from pathlib import Path

# nohup and `&` ignore signals that the tests send. A child inherits SIG_IGN, but exec resets a handler.
for number in [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT]:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

path = Path(sys.argv[-1]).resolve()
result = unittest.TextTestRunner(verbosity=2).run(unittest.defaultTestLoader.discover(str(path.parent), path.name))
failed, skipped = len(result.failures + result.errors), len(result.skipped)
print(f"{max(result.testsRun - failed - skipped, 0)} passed, {failed} failed, {skipped} skipped")
sys.exit(1 if failed or not result.testsRun else 0)
