"""A small file can unpack to anything. It is read, or refused, within a cap on memory and time."""
import itertools
import resource
import subprocess
import unittest

from support import SANITIZED, Case, Machine, Recording, cgroup, long_wait, task

MEMORY, CPU_SECONDS = 1 << 30, 30
MEGABYTE = "x" * 1_000_000
line = Recording.lines


def cap():
    resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def run(details=(), data=lambda number: {}, samples=2, machine=None, **keys):
    """Yields a run's text in pieces. `data` gives a sample's sources, each as a list of lines."""
    machine = machine or Machine(1, ())
    yield Recording(tasks="all").text()
    yield from details
    for number in range(samples):
        yield Recording().sample(machine.tick(), number, **keys).parts[-1]
        for source, lines in data(number).items():
            yield line({"type": "data", "source": source, "length": sum(map(len, lines))})
            yield from lines
    yield line({"type": "end", "exit_status": 0, "elapsed_ns": "5"})


def runs(count, **options):
    return itertools.repeat("".join(run(**options)), count)


@unittest.skipIf(SANITIZED, "the sanitizers reserve terabytes of address space")
class Limits(Case):
    def pack(self, pieces):
        with subprocess.Popen(["zstd", "-qf", "--check", "-o", self.dir / "in"], stdin=subprocess.PIPE) as zstd:
            zstd.stdin.writelines(piece.encode() for piece in pieces)

    def refused(self, why, *command):
        self.refuses(why, *(command or ["report", "in"]), preexec_fn=cap)

    def read(self, *command):
        return self.out(*command, preexec_fn=cap)

    def test_a_runs_details(self):
        for detail in [{"type": "note", "code": "c", "message": MEGABYTE}, {"type": "command", "argv": [MEGABYTE]},
                       {"type": "setting", "name": "n", "value": MEGABYTE}, {"type": "command", "argv": [""] * 10**5}]:
            with self.subTest(detail["type"]):
                self.pack(run([line(detail)] * 200))
                self.refused("limit of 16 MiB")

    def test_the_longest_command_that_a_kernel_runs_is_within_them(self):
        self.pack(run([line({"type": "command", "argv": ["x" * 131071]})] * 48))
        self.assertEqual(self.read("report", "in", "--json").count("x" * 131071), 48)

    def test_the_names_of_interrupts(self):
        self.pack(run(data=lambda number: {"interrupts": [f"{number}{MEGABYTE}\tx\t0:1\n"]}, samples=200))
        self.refused("limit of 960 bytes.* limit of .* 64 MiB")

    def test_how_far_a_file_expands(self):
        self.pack(run([line({"type": "later", "text": MEGABYTE})] * 400))
        self.refused("limit of 256 MiB and 500 times its size")

    def test_the_members_of_a_sample(self):
        for source, text, what in [("tasks", task(7), "threads"), ("cgroups", cgroup("/a"), "cgroups"),
                                   ("trace", long_wait(7, 1), "lines of waits"),
                                   ("interrupts", "1\tx\t0:1 1:1 2:1\n", "counts of interrupts")]:
            with self.subTest(source):
                self.pack(run(data=lambda _: {source: [text * 1000] * 600}, traced=True))
                self.refused(f"a sample has more than the limit of \\d+ {what}")

    def test_the_threads_of_a_run(self):
        threads = [task(tid, ran=1, state="X", flags="e", start=20_000) for tid in range(1, 100)] * 1000
        self.pack(run(data=lambda number: {"tasks": threads if number else []}, samples=30))
        self.refused("limit of 500000 threads", "report", "in", "--by", "thread")

    def test_samples_that_skip_many_cpus(self):
        machine = Machine(1, ())
        machine.cpu, machine.chains = {16383: {}}, {16383: []}
        self.pack(run(machine=machine, samples=20_000))
        self.refused("limit of 100000000 CPU numbers")

    def test_bad_lines(self):
        self.pack(run(["?\n" * 1000] * 1001))
        self.refused("limit of 1,000,000 bad lines")

    def test_the_runs_of_a_comparison(self):
        self.pack(runs(300_000))
        for command in [["report", "in"], ["diff", "in", "in"]]:
            self.refused("limit of 10000 runs; --run N picks one|limit for a comparison", *command)
        self.assertIn("1 CPU", self.read("report", "in", "--run", 300_000))
        self.pack(runs(2000))
        self.assertIn("2000 runs", self.read("diff", "in", "in"))
        self.pack(runs(200, details=[line({"type": "command", "argv": [MEGABYTE]})]))
        self.refused("limit for a comparison", "diff", "in", "in")
