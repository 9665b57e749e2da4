"""Each kernel's verifier accepts the BPF programs. Compilers differ, so this is for a build with another clang."""
from guest import Guest
from support import codes


class Loads:
    script = "verifier.sh"

    def test_the_programs_load_and_measure(self):
        self.assertEqual(self.said["status"], "0", self.text("errors"))
        waiting = self.recorded("loaded")["waiting"]
        self.assertEqual(waiting["basis"], "measured")
        self.assertGreater(waiting["causes"]["own"], 0)
        self.assertNotIn("probe-missing", codes(self.recorded("loaded")["notes"]))


class Verifier15(Loads, Guest):
    options = ["-k", "v15", "-t", "1x1x1"]


class Verifier16(Loads, Guest):
    options = ["-k", "v16", "-t", "1x1x1"]


class Verifier17(Loads, Guest):
    options = ["-k", "v17", "-t", "1x1x1"]
