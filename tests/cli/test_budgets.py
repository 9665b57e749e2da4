"""Budgets of CPU time: the recorder's own, and a deadline thread's."""
import os
import subprocess

from support import Case, Machine, needs, unpack

PIDS = range(100, 164)
# The recorder blocks on a FIFO in the middle of a sample, for three times its budget of 100 ms.
HOLD_UP = "cp -r later/. root; mkfifo root/proc/loadavg; exec 3>root/proc/loadavg; rm root/proc/loadavg; sleep 0.3"


class Recorder(Case):
    def tree(self, top, used):
        self.write(f"{top}/proc/self/mountinfo", "30 1 0:26 / /sys/fs/cgroup rw - cgroup2 cgroup2 rw\n")
        self.write(f"{top}/sys/fs/cgroup/cgroup.controllers", "cpu\n")
        for folder in ["", "a", "b", "c"]:
            self.write(f"{top}/sys/fs/cgroup/{folder}/cpu.stat", f"usage_usec {used}\n")
        for pid in PIDS:
            for folder in [f"{top}/proc/{pid}", f"{top}/proc/{pid}/task/{pid}"]:
                self.write(f"{folder}/stat", f"{pid} (hog) S 1 " + "0 " * 13 + "20 0 1 0 1 " + "0 " * 20 + "\n")
                self.write(f"{folder}/status", f"Name:\thog\nTgid:\t{pid}\nCpus_allowed_list:\t0-3\n")
                self.write(f"{folder}/schedstat", f"{used} 0 1\n")

    def test_a_recorder_that_is_held_up_still_reads_everything(self):
        root = self.sysroot(Machine())
        self.tree("root", 1)
        self.tree("later", 777)
        self.call("record", "-q", "-I", 2000, "--sysroot", root, "-o", "out", "--", "sh", "-c", HOLD_UP)
        lines = unpack(self.dir / "out")
        last = max(index for index, line in enumerate(lines) if line["type"] == "sample")  # which has no budget
        tasks, cgroups = ("".join(line["text"] for line in lines[:last] if line.get("source") == source)
                          for source in ["tasks", "cgroups"])
        self.assertEqual((tasks.count(" 777 0 1 S "), cgroups.count("777000 ")), (len(PIDS), 4))
        self.assertEqual([line for line in lines if line.get("threads_behind") or line.get("cgroups_behind")], [])


@needs("chrt")
class DeadlineThread(Case):
    def test_its_runtime_and_period_are_recorded(self):
        spinners = [subprocess.Popen(["sh", "-c", "while :; do :; done"]) for _ in range(2)]
        for spinner in spinners:
            self.addCleanup(spinner.wait)
            self.addCleanup(spinner.kill)
        chrt = subprocess.run(f"chrt -d -T 3000000 -D 20000000 -P 50000000 -p 0 {spinners[0].pid}".split(),
                              capture_output=True, text=True)
        if chrt.returncode or not os.path.exists("/proc/self/schedstat"):
            self.skipTest(chrt.stderr or "this kernel lacks CONFIG_SCHED_INFO")
        until_they_run = 'for file; do was=$(cat $file); while [ "$(cat $file)" = "$was" ]; do :; done; done'
        self.call("record", "-q", "--without-schedstat", "-I", 0, "-o", "out", "--", "sh", "-c", until_they_run, "sh",
                  *(f"/proc/{spinner.pid}/schedstat" for spinner in spinners))
        text = "".join(line["text"] for line in unpack(self.dir / "out") if line.get("source") == "tasks")
        fifth_parts = {line.split()[0]: [part for part in line.split("\t")[4:] if part[0].isdigit()]
                       for line in text.splitlines()}
        self.assertEqual([fifth_parts[str(spinner.pid)] for spinner in spinners], [["3000000 50000000"], []])
