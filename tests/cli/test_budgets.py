"""Budgets of CPU time: the recorder's own."""
from support import Case, Machine, unpack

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
