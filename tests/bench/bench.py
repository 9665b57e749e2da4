#!/usr/bin/env python3
"""Measure schedstats beside perf: bench.py PROGRAM WORK-DIRECTORY [PART...]

The parts are those of PARTS; the default is all. It prints Markdown tables.
"""
import fcntl
import json
import os
import pty
import random
import resource
import select
import shutil
import statistics
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from typing import Callable

from frames import pack

HERE = Path(__file__).resolve().parent
GUEST = HERE.parent / "guest"
ENV = {**os.environ, "LC_ALL": "C.UTF-8", "TERM": "xterm-256color"}


def big_machine(work: Path, cpus: int, samples: int = 2) -> Path:
    folder = work / f"{cpus}x{samples}"
    if not (folder / "perf.data").exists():
        subprocess.run([sys.executable, HERE / "big-machine", folder, str(cpus), str(samples)], check=True)
    return folder


def time_once(argv: list[str]) -> float:
    quiet = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    start = time.perf_counter()
    _, status = os.waitpid(os.posix_spawn(argv[0], argv, ENV, file_actions=quiet), 0)
    if status:
        sys.exit(f"{argv} failed")
    return (time.perf_counter() - start) * 1e3


def peak_mib(argv: list[str]) -> float:
    """Through time(1), because a child of ours would start with our own peak."""
    done = subprocess.run(["/usr/bin/time", "-f", "%M", *argv], env=ENV, check=True, text=True,
                          stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    return int(done.stderr.split()[-1]) / 1024


def medians(commands: list[list[str]], rounds: int) -> list[float]:
    """The commands take turns, so that a slow spell hits them all. Each timed run follows an untimed one."""
    times = [[(time_once(argv), time_once(argv))[1] for argv in commands] for _ in range(rounds)]
    return [statistics.median(column) for column in zip(*times)]


def bench_reports(program: str, work: Path) -> None:
    perf = subprocess.check_output([GUEST / "fetch", "perf"], text=True).strip()
    print("| CPUs | Command | Time | Peak memory | Times faster than perf |\n|---|---|---|---|---|")
    for cpus, rounds in [(512, 41), (4096, 11), (8192, 5)]:
        folder = big_machine(work, cpus)
        data = str(folder / "perf.data")
        commands = {
            "`perf sched stats report -C` (all)": [perf, "sched", "stats", "report", "-i", data, "-C", f"0-{cpus - 1}"],
            "`report`": [program, "report", data],
            "`report`, static": [str(Path(program).parents[1] / "static/schedstats"), "report", data],
            "`report`, from text": [program, "report", str(folder / "before.txt"), str(folder / "after.txt")],
            "`report --all`": [program, "report", "--all", data],
        }
        if cpus > 4096:  # perf's own limit
            del commands[next(iter(commands))]
        times = medians(list(commands.values()), rounds)
        for (name, argv), ms in zip(commands.items(), times):
            ratio = f"{times[0] / ms:.1f}" if cpus <= 4096 and argv[0] != perf else ""
            print(f"| {cpus} | {name} | {ms:.1f} ms | {peak_mib(argv):.1f} MiB | {ratio} |")


def trace_texts(cpus: int, second: int) -> dict[str, str]:
    """A busy interval: each CPU has waits in 60 buckets, moves from 12 others, and two threads with waits in 30."""
    rng = random.Random(second)

    def waits(buckets: int) -> str:
        return "9000000 " + " ".join(f"{bucket}:{rng.randrange(1, 300)}" for bucket in sorted(rng.sample(range(60, 168), buckets)))
    trace, tasks = [], []
    for cpu in range(cpus):
        trace += [f"cpu {cpu} {rng.randrange(10**8)} 0 {waits(60)}", f"wasted {cpu} {cpu ^ 1} {rng.randrange(10**6)}",
                  f"wait {cpu + 1} {cpu + 1} {cpu} {second} {second * 10**9 - 10**8} {rng.randrange(10**6, 9 * 10**6)} 0 0 -\t/\tapi\t9 900000 batch"]
        trace += [f"{cause} {cpu ^ rng.randrange(1, reach)} {cpu} {rng.randrange(1, 500)}"
                  for cause, reach in [("wakeup", 16)] * 8 + [("balance", 64)] * 3 + [("fork", cpus)]]
        trace += [f"balancing {cpu} {weight} 9000 90000 900000 9 90 900" for weight in (2, 16, 64, cpus)]
        for tid in (cpu + 1, cpus + cpu + 1):
            tasks += [f"{tid} {tid} 1 {second * 10**8} {second * 10**7} {second * 4000} S {cpu} 1 0 0 - 0-{cpus - 1}\t/\tapi\tapi",
                      f"waits {10**7} 0 0 0 {waits(30)}"]
    return {"trace": "\n".join(trace) + "\n", "tasks": "\n".join(tasks) + "\n"}


def make_recording(work: Path, cpus: int, samples: int, traced: bool = False) -> Path:
    """Gives a recording with a frame for each second."""
    log, path = big_machine(work, cpus, samples) / "log.txt", work / f"{cpus}x{samples}{'-traced' * traced}.data"
    if not path.exists():
        texts = [b"version" + text for text in log.read_bytes().split(b"version")[1:]]
        frames = [b'{"type":"run","format":1,"hz":250}\n']
        for second, text in enumerate(texts):
            sources = {"/proc/schedstat": text.decode(), **(trace_texts(cpus, second) if traced and second else {})}
            sample = {"type": "sample", "monotonic_ns": str(second * 10**9), "boottime_ns": str(second * 10**9),
                      "traced": traced, "balancing_timed": traced}
            frames.append((json.dumps(sample) + "\n" + "".join(json.dumps({"type": "data", "source": source, "length": len(body)}) + "\n" + body
                                                              for source, body in sources.items())).encode())
        path.write_bytes(b"".join(pack(frame.decode()) for frame in [*frames, b'{"type":"end"}\n']))
    return path


def churn_file(work: Path, seconds: int) -> Path:
    path = work / f"churn{seconds}.data"
    if not path.exists():
        subprocess.run([sys.executable, HERE / "churn", path, str(seconds)], check=True)
    return path


def bench_reading(program: str, work: Path) -> None:
    inputs = {f"{cpus} CPUs, {samples} samples": (make_recording(work, cpus, samples), 21)
              for cpus, samples in [(128, 400), (512, 40), (512, 400)]}
    inputs["a day of 8 CPUs, with thread churn"] = churn_file(work, 86400), 5
    zstd, taskset = (str(shutil.which(name)) for name in ["zstd", "taskset"])
    print("| Recording | Text | `zstd -t` | `report` | Over zstd's | On one CPU | Peak memory |\n" + "|---" * 7 + "|")
    for name, (path, rounds) in inputs.items():
        argv = [program, "report", str(path)]
        size = int(subprocess.check_output(["sh", "-c", 'zstd -dc "$0" | wc -c', path]))
        test_ms, ms, alone_ms = medians([[zstd, "-tq", str(path)], argv, [taskset, "-c", "0", *argv]], rounds)
        print(f"| {name} | {size / 1e6:.0f} MB | {test_ms:,.0f} ms | {ms:,.0f} ms | {ms / test_ms:.2f} "
              f"| {alone_ms:,.0f} ms | {peak_mib(argv):.1f} MiB |")


def bench_traced(program: str, work: Path) -> None:
    path = make_recording(work, 512, 10, traced=True)
    commands = ["report", "report --by cpu", "report --by time", "report --by thread", "report --by wait", "report --by migration"]
    argvs = [[program, *command.split(), str(path)] for command in commands]
    print("| Ten traced samples of 512 CPUs | Time | Peak memory |\n|---|---|---|")
    for command, argv, ms in zip(commands, argvs, medians(argvs, 11)):
        print(f"| `{command}` | {ms:.0f} ms | {peak_mib(argv):.1f} MiB |")


def bench_churn(program: str, work: Path) -> None:
    paths = [churn_file(work, seconds) for seconds in (8640, 86400)]
    print("| Command | A tenth of a day | A day |\n|---|---|---|")
    for command in ["report", "report --by time", "report --by time --sort -run_delay", "report --by time --json",
                    "export --format perfetto", "export --format recording --redact", "report --by thread"]:
        argvs = [[program, *command.split(), str(path)] for path in paths]
        cells = [f"{statistics.median(time_once(argv) for _ in range(3)) / 1e3:.2f} s, {peak_mib(argv):.1f} MiB" for argv in argvs]
        print(f"| `{command}` | {' | '.join(cells)} |")


def answer_ms(terminal: int, key: bytes, patience: float = 0.05) -> float:
    """From writing a key to the last byte of the screen that answers it."""
    start = last = time.perf_counter()
    os.write(terminal, key)
    while select.select([terminal], [], [], patience)[0]:
        os.read(terminal, 1 << 16)
        last = time.perf_counter()
    return (last - start) * 1e3


def bench_keys(program: str, work: Path) -> None:
    path = make_recording(work, 4096, 12)
    pid, terminal = pty.fork()
    if not pid:
        fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("4H", 40, 120, 0, 0))
        os.execve(program, [program, "browse", str(path)], ENV)
    answer_ms(terminal, b"", patience=2)
    print("| View | Key | Median | Slowest of 20 |\n|---|---|---|---|")
    for view, name, start, keys in [
        ("tree", "move", b"1", [b"j"]), ("tree", "fold a level", b"", [b"*"]), ("tree", "sort", b"", [b">"]),
        ("tree", "next match", b"/cpu40\r", [b"n"]), ("tree", "next interval, sorted", b"g]", [b"]", b"["]),
        ("detail", "move", b"oa\r", [b"j", b"k"]), ("heat map", "move", b"3", [b"l"]),
        ("heat map", "next column", b"", [b">"]), ("timeline", "move the cursor", b"4l", [b"l", b"h"]),
    ]:
        answer_ms(terminal, start, patience=0.3)
        times = [answer_ms(terminal, keys[i % len(keys)]) for i in range(20)]
        print(f"| {view} | {name} | {statistics.median(times):.1f} ms | {max(times):.1f} ms |")
    os.write(terminal, b"Q")
    os.waitpid(pid, 0)


def cpu_ms(argv: list[str]) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(argv, check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime) * 1e3


def bench_threads(program: str, work: Path) -> None:
    """On this machine. A run of 11 samples less one of 1 leaves the cost of 10, without that of starting."""
    record = [program, "record", "-q", "--without-schedstat", "-o", str(work / "threads.data"), "-d"]
    commands = [record, ["pidstat", "-t", "1"]]
    with subprocess.Popen([compile_c(work, GUEST / "load.c"), "sleep", "999", "5000"]) as sleepers:
        time.sleep(2)
        rounds = [[(cpu_ms([*argv, "11"]) - cpu_ms([*argv, "1"])) / 10 for argv in commands] for _ in range(3)]
        sleepers.kill()
    ours, theirs = (statistics.median(column) for column in zip(*rounds))
    print("| A sample of 5,000 sleeping threads | CPU time |\n|---|---|")
    print(f"| `record` | {ours:.1f} ms |\n| `pidstat -t` | {theirs:.0f} ms, {theirs / ours:.0f} times as much |")


def bench_switch(program: str, work: Path) -> None:
    """On this machine, as root. What a tool adds is taken within each round, since the machine's speed drifts."""
    switches, timer = 400_000, str(compile_c(work, HERE / "timer.c"))
    files = {"`record --trace`": work / "switch.data", "`perf sched record`": work / "switch.perf"}
    loads = {"2 pass a byte": ["switch", str(switches)], "80 of one program yield": ["queue", str(switches), "80", "1"],
             "80 programs yield": ["queue", str(switches), "80", "80"]}
    perf = subprocess.check_output([GUEST / "fetch", "perf"], text=True).strip()

    def under(load: list[str], *wrapper: str | Path) -> float:
        us, *counted = subprocess.check_output([*wrapper, timer, *load], stderr=subprocess.DEVNULL).split()
        return float(us) * 1e3 / (int(counted[0]) if counted else switches)

    def beside_runqlat(load: list[str]) -> float:
        with subprocess.Popen(["stdbuf", "-oL", "/usr/sbin/runqlat"], stdout=subprocess.PIPE) as runqlat:
            assert runqlat.stdout and runqlat.stdout.readline().startswith(b"Tracing")
            ns = under(load)
            runqlat.kill()
        return ns

    tools: dict[str, Callable[[list[str]], float]] = {
        "`record --trace`": lambda load: under(load, program, "record", "-q", "--trace", "--without-schedstat", "-o", files["`record --trace`"], "--"),
        "`runqlat`": beside_runqlat,
        "`perf sched record`": lambda load: under(load, perf, "sched", "record", "-q", "-o", files["`perf sched record`"], "--")}
    print(f"| Processes on one CPU | A switch takes | {' adds | '.join(tools)} adds | `--trace` over `runqlat` | The recording | perf's file |\n|{'---|' * 8}")
    for label, load in loads.items():
        rounds = [(alone := under(load), *(measure(load) - alone for measure in tools.values())) for _ in range(15)]
        ns = [statistics.median(column) for column in zip(*rounds)]
        sizes = [f"{path.stat().st_size / 1e3:,.0f} kB" for path in files.values()]
        print(f"| {' | '.join([label, *(f'{one:,.0f} ns' for one in ns), f'{ns[1] / ns[2]:.2f}', *sizes])} |")


def compile_c(work: Path, source: Path) -> Path:
    subprocess.run(["cc", "-O2", "-D_GNU_SOURCE", "-o", work / source.stem, source, "-lpthread"], check=True)
    return work / source.stem


def medians_by_name(output: str) -> dict[str, float]:
    lines = [line.split() for line in output.splitlines()]
    return {name: statistics.median(float(words[1]) for words in lines if words[0] == name) for name, _ in lines}


def in_guest(program: str, work: Path, script: str, *options: str) -> dict[str, float]:
    """Gives the median of each measure that the script prints."""
    return medians_by_name(subprocess.check_output(
        [GUEST / "run", "-s", "900", "-b", program, "-b", compile_c(work, HERE / "timer.c"), *options, HERE / script], text=True))


def bench_hackbench(program: str, work: Path) -> None:
    """In guests, since this machine's kernel may forbid the probes."""
    tools = {"trace": "`record --trace`", "decisions": "`record --decisions`", "perf": "`perf sched record`"}
    print(f"| Guest CPUs | `perf bench sched` | Takes | {' adds | '.join(tools.values())} adds |\n|{'---|' * 6}")
    for shape, cpus in [("1x2x1", 2), ("2x2x1", 4)]:
        seconds = in_guest(program, work, "hackbench.sh", "-t", shape, "-p")
        for load, label in [("hackbench", "`messaging` (hackbench)"), ("pipe", "`pipe`")]:
            rounds = {tool: [value for name, value in seconds.items() if name.startswith(f"{load}-{tool}-")]
                      for tool in ["alone", *tools]}
            quartiles = [statistics.quantiles(100 * (own / alone - 1) for own, alone in zip(rounds[tool], rounds["alone"]))
                         for tool in tools]
            added = [f"{median:.0f}% ({low:.0f} to {high:.0f})" for low, median, high in quartiles]
            print(f"| {cpus} | {label} | {statistics.median(rounds['alone']):.2f} s | {' | '.join(added)} |")


def bench_cgroups(program: str, work: Path) -> None:
    us = in_guest(program, work, "cgroups.sh", "-t", "1x2x1")
    print("| In a guest | `record -q -- true` | CPU time of a sample |\n|---|---|---|")
    for count in ["0", "1000"]:
        print(f"| {count} cgroups | {us['record' + count] / 1e3:.0f} ms | {us['sample' + count] / 1e3:.1f} ms |")


def bench_start(program: str, work: Path) -> None:
    print("| Guest CPUs | Command | Time | `perf sched stats record` | Times faster than perf |\n|---|---|---|---|---|")
    for shape, cpus in [("2x2x2", 8), ("2x8x2", 32)]:
        us = in_guest(program, work, "start.sh", "-t", shape, "-p")
        for tasks in ["workload", "all"]:
            print(f"| {cpus} | `record -q --tasks {tasks} -- true` | {us[tasks] / 1e3:.0f} ms | {us['perf'] / 1e3:.0f} ms "
                  f"| {us['perf'] / us[tasks]:.1f} |")


def bench_sample(program: str, work: Path) -> None:
    path = f"{Path(program).parent}:{compile_c(work, HERE / 'timer.c').parent}:{ENV['PATH']}"
    places = {"this machine": medians_by_name(subprocess.check_output([HERE / "sample.sh"], cwd=work, env={**ENV, "PATH": path}, text=True)),
              "a guest of 8 CPUs": in_guest(program, work, "sample.sh", "-t", "2x2x2"),
              "a guest of 32 CPUs": in_guest(program, work, "sample.sh", "-t", "2x8x2")}
    print("| On | CPU time of a sample | Of its bare reads | Ratio |\n|---|---|---|---|")
    for place, us in places.items():
        print(f"| {place} | {us['sample'] / 1e3:.2f} ms | {us['reads'] / 1e3:.2f} ms | {us['sample'] / us['reads']:.2f} |")


def proc_number(pid: int, file: str, key: str) -> int:
    return int(Path(f"/proc/{pid}/{file}").read_text().split(f"{key}:")[1].split()[0])


def footprint(pid: int, path: Path) -> str:
    """The fewest descriptors of several counts, since a sample opens some for a moment."""
    descriptors = min(len(os.listdir(f"/proc/{pid}/fd")) for _ in range(2000))
    return f"{proc_number(pid, 'status', 'VmRSS') / 1024:.1f} MiB, {descriptors} descriptors, {path.stat().st_size / 1e6:.1f} MB"


def bench_soak(program: str, work: Path) -> None:
    """On this machine, as root. A sample is one write, so the kernel's count of writes is the progress."""
    flight, fleet = "--keep 10 --stop-on wait_max_ns>1h", "--keep 10 --prometheus FILE"
    files = {"": work / "soak.data", flight: work / "soak-kept.data", fleet: work / "soak-fleet.data"}
    with subprocess.Popen([compile_c(work, GUEST / "load.c"), "fork", "9999", "1", "100", "1000"]) as forks:
        recorders = {options: subprocess.Popen([program, "record", "-q", "--trace", "--without-schedstat", "-I", "2", "-o", path, *options.split()],
                                               cwd=work)
                     for options, path in files.items()}
        print(f"| Samples | `record --trace` | With `{flight}` | With `{fleet}` |\n|---|---|---|---|")
        for samples in [20_000, 60_000, 101_000]:
            while min(proc_number(recorder.pid, "io", "syscw") for recorder in recorders.values()) < samples:
                statuses = [recorder.poll() for recorder in recorders.values()]
                if any(status is not None for status in statuses):
                    for process in [forks, *recorders.values()]:
                        process.kill()
                    sys.exit(f"a recorder has ended; the statuses are {statuses}")
                time.sleep(0.2)
            print(f"| {samples:,} | {' | '.join(footprint(recorders[options].pid, path) for options, path in files.items())} |")
        for process in [forks, *recorders.values()]:
            process.terminate()
            process.wait()


def bench_range(program: str, work: Path) -> None:
    """Of the soak's recording, the part that five minutes are of a day. Repacked, it can only be read through."""
    path, repacked = work / "soak.data", work / "soak-repacked.data"
    if not path.exists():
        bench_soak(program, work)
    subprocess.run(["sh", "-c", 'zstd -dc "$0" | zstd -1 >"$1"', path, repacked], check=True)
    whole = json.loads(subprocess.check_output([program, "report", "--json", path]))
    last = ["--from", f"-{whole['elapsed']['seconds'] * 300 / 86400:.3f}"]
    for kind in ["thread", "cgroup", "wait", "time"]:
        if len({subprocess.check_output([program, "report", "--json", "--by", kind, *last, file]) for file in (path, repacked)}) > 1:
            sys.exit(f"--by {kind} differs from a full pass")
    whole_ms, last_ms = medians([[program, "report", str(path)], [program, "report", *last, str(path)]], 3)
    print(f"| `report` of {whole['samples']:,} traced samples | Time |\n|---|---|")
    print(f"| all | {whole_ms:,.0f} ms |\n| the last 1/288 | {last_ms:,.0f} ms, {whole_ms / last_ms:.0f} times faster |")


def bench_guest_soak(program: str, work: Path) -> None:
    said = in_guest(program, work, "soak.sh", "-t", "1x2x2")
    print("| Rounds | Memory | Descriptors |\n|---|---|---|")
    for done in [5, 20, 40]:
        print(f"| {done} | {said[f'{done}-kib'] / 1024:.1f} MiB | {said[f'{done}-descriptors']:.0f} |")


def bench_scores(program: str, work: Path) -> None:
    record = [program, "record", "-q", "--without-schedstat", "--tasks", "none", "-o", str(work / "score.data")]
    dots = "echo 1 ops; head -c {} /dev/zero | tr -c . ."
    cases = {"a million lines, and the score last": "seq 1000000; echo 1 ops",
             "the score first, and a million lines": "echo 1 ops; seq 1000000",
             "the same with four million": "echo 1 ops; seq 4000000",
             "the score, and a line of a million dots": dots.format(10**6),
             "the same with four million dots": dots.format(4 * 10**6)}
    print("| Output | The command | With `--score` | Outside the run |\n|---|---|---|---|")
    for name, script in cases.items():
        rounds = []
        for _ in range(11):
            times = []
            for options in [record, [*record, "--score", "n=([0-9.]+) ops"]]:
                whole_ms = time_once([*options, "--", "sh", "-c", script])
                text = subprocess.check_output(["zstd", "-dc", record[-1]])
                times.append(int(json.loads(text.splitlines()[-1])["elapsed_ns"]) / 1e6)
            rounds.append([*times, whole_ms - times[-1]])
        cells = [f"{statistics.median(column):.1f} ms" for column in zip(*rounds)]
        print(f"| {name} | {' | '.join(cells)} |")


PARTS = {"scores": bench_scores,
         "reports": bench_reports, "reading": bench_reading, "traced": bench_traced, "churn": bench_churn, "keys": bench_keys,
         "start": bench_start, "sample": bench_sample, "threads": bench_threads, "cgroups": bench_cgroups, "switch": bench_switch,
         "hackbench": bench_hackbench, "soak": bench_soak, "range": bench_range, "guest-soak": bench_guest_soak}


def main(program: str, work: Path, chosen: list[str]) -> None:
    work.mkdir(exist_ok=True)
    for name in chosen or PARTS:
        PARTS[name](program, work)
        print(flush=True)


if __name__ == "__main__":
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    main(os.path.abspath(sys.argv[1]), Path(sys.argv[2]).resolve(), sys.argv[3:])
