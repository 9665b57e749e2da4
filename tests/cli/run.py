"""Runs the tests of one file, and ends with a line that counts them.

With --retry, a class that fails is run once more. That is for guests, whose timing depends on the host's load.
"""
import signal
import sys
import unittest
from pathlib import Path


def run(suite):
    return unittest.TextTestRunner(verbosity=2).run(suite)


def failures_of(result):
    return [test for test, _ in result.failures + result.errors]


def class_name(test):
    """An error in setUpClass has the id "setUpClass (module.Class)"."""
    return test.id().removeprefix("setUpClass (").rstrip(")") if test.id().startswith("setUpClass") else test.id().rsplit(".", 1)[0]


# nohup and `&` ignore signals that the tests send. A child inherits SIG_IGN, but exec resets a handler.
for number in [signal.SIGHUP, signal.SIGINT, signal.SIGQUIT]:
    if signal.getsignal(number) == signal.SIG_IGN:
        signal.signal(number, lambda *_: None)

path = Path(sys.argv[-1]).resolve()
result = run(unittest.defaultTestLoader.discover(str(path.parent), path.name))
failures, retried = failures_of(result), ""
if failures and "--retry" in sys.argv:
    names = sorted({class_name(test) for test in failures})
    failures, retried = failures_of(run(unittest.defaultTestLoader.loadTestsFromNames(names))), f"; run twice: {', '.join(names)}"
skipped = len(result.skipped)
print(f"{max(result.testsRun - len(failures) - skipped, 0)} passed, {len(failures)} failed, {skipped} skipped{retried}")
sys.exit(1 if failures or not result.testsRun else 0)
