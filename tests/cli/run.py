"""Runs the tests of one file, and ends with a line that counts them."""
import sys
import unittest
from pathlib import Path

path = Path(sys.argv[1]).resolve()
result = unittest.TextTestRunner(verbosity=2).run(unittest.defaultTestLoader.discover(str(path.parent), path.name))
failed, skipped = len(result.failures) + len(result.errors), len(result.skipped)
print(f"{max(result.testsRun - failed - skipped, 0)} passed, {failed} failed, {skipped} skipped")
sys.exit(1 if failed or not result.testsRun else 0)
