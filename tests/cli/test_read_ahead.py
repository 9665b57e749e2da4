"""A long file is unpacked and parsed ahead, by another thread. A pipe is not, and must give the same."""
import json
import random

from support import Case, Machine, Recording, pack_sized

SAMPLES = 240


def long_run(seed, version=17):
    """About 5 MB of text, in which CPUs come and go. Gives the recording and its sum of run_delay on CPU 0."""
    rng, run = random.Random(seed), Recording()
    machine = Machine(48, (("SMT", 2), ("MC", 8), ("PKG", 48)), version)
    for second in range(SAMPLES):
        if rng.random() < 0.05:
            machine.offline ^= {rng.randrange(1, 48)}
            machine.rebuild()
        machine.tick().add(0, run_delay=1000 * second).add(0, "PKG", idle_lb_count=rng.randrange(99))
        run.sample(machine, second)
    return run.end(), sum(100 + 1000 * second for second in range(1, SAMPLES))


class ReadAhead(Case):
    def both_ways(self, frames, *args):
        data = b"".join(frames)
        from_file = self.out("report", "--json", "--by", "cpu", self.write("standard input", data).name, *args)
        self.assertEqual(from_file, self.out("report", "--json", "--by", "cpu", "-", *args, input=data))
        return json.loads(from_file)

    def test_a_sound_file(self):
        for version in [15, 17]:
            run, run_delay = long_run(version, version)
            report = self.both_ways(map(pack_sized, run.parts))
            self.assertEqual((report["samples"], report["cpus"][0]["counters"]["run_delay"]), (SAMPLES, run_delay))

    def test_damage_bad_lines_and_frames_of_other_kinds(self):
        run, run_delay = long_run(1)
        run.parts[100] = run.parts[100].replace("cpu7 0", "cpu7 x")
        frames = [pack_sized(part) for part in run.parts]
        frames[60] = frames[60][:-20] + bytes(20)
        frames[140] = frames[140][:len(frames[140]) // 2]
        frames[170] += b"\x50\x2a\x4d\x18\x02\0\0\0ab"  # skippable
        frames[190:193] = [pack_sized("".join(run.parts[190:193]))]
        frames[210] = pack_sized(run.parts[212][:5000]) + pack_sized(run.parts[212][5000:])
        report = self.both_ways(frames)
        self.assertEqual((report["samples"], report["cpus"][0]["counters"]["run_delay"]), (SAMPLES - 3, run_delay))
        notes = " ".join(note["message"] for note in report["notes"])
        self.assertIn("damaged in 2 places", notes)
        line = "".join(run.parts[:60] + run.parts[61:]).split("cpu7 x")[0].count("\n") + 1
        self.assertIn(f"standard input:{line}: 'x' is not a counter", notes)
