"""Each remedy, on invented machines. tests/guest/test_remedies.py shows that they work."""
import os
import re
import subprocess

from support import MS, SECOND, Case, Machine, Recording, cgroup, proc_stat, task

ID = "0123456789ab" * 5 + "cdef"
POD = "/kubepods/pod1a2b3c4d-0000-4000-8000-000000000000"
FIFO, BATCH, IDLE, DEADLINE = 1, 3, 5, 6
SYSTEMD = {"/init.scope": {}}


def job(tid, ran, waited, cpu=0, **identity):
    """A thread that runs and waits for so many ms in each second. Unless it says otherwise, it is pinned."""
    return {"tid": tid, "ran": ran, "waited": waited, "cpu": cpu, "allowed": str(cpu), "name": f"job{tid}", **identity}


def victim(ran=500, waited=500, **identity):
    return job(7, ran, waited, flags="w", **identity)


def holder(ran=500, waited=500, **identity):
    return job(8, ran, waited, **identity)


def recording(*jobs, groups={}, settings={}, gone=(), isolated=(), more={}, unsampled_wait=0, **header):
    """Two seconds on four CPUs. `groups` has each cgroup's settings, and its counts for a second."""
    machine = Machine(4, (("MC", 4),)).rebuild(set(range(4)) - set(isolated))
    header = {"tasks": "all", "pid": 7, "kernel": "6.12.0", "writer": "schedstats 0.3.0", **header}
    run = Recording(*({"type": "setting", "name": name, "value": value} for name, value in settings.items()), **header)
    busy = [sum(one["ran"] for one in jobs if one["cpu"] == cpu) / 10 for cpu in range(4)]
    version = "1" if any("1" in group.get("flags", "") for group in groups.values()) else "-"
    for n in range(3):
        tasks = "".join(
            task(**{**one, "ran": n * one["ran"], "waited": n * one["waited"], "slices": n * one.get("slices", 100)})
            for one in jobs
        )
        tasks += "".join(f"gone {tid}\n" for tid in gone if n == 2)
        if n == 2:
            tasks = "".join(line for line in tasks.splitlines(True) if line.split()[0] not in map(str, gone))
        lines = "".join(
            cgroup(path, **{key: n * value if key in COUNTS else value for key, value in group.items()})
            for path, group in {"/": {"flags": version, "allowed": "0-3"}, **groups}.items()
        )
        data = {**proc_stat(busy, n), "tasks": tasks, "cgroups": lines}
        run.sample(machine, n, {**data, **{name: make(n) for name, make in more.items()}}, interrupts=True)
        machine.tick()
        for one in jobs:
            machine.add(one["cpu"], run_delay=one["waited"] * MS)
        for cpu in range(4):
            machine.add(cpu, run_delay=unsampled_wait * MS)
    return run.end().bytes()


COUNTS = {"usage", "periods", "throttles", "throttled"}


def throttled(ms=200, **settings):
    """A cgroup that spends a quota of so many ms a second on one CPU."""
    quota = f"{ms * 100} 100000"
    return {"usage": ms, "periods": 10, "throttles": 10, "throttled": 1000 - ms, "quota": quota, **settings}


class Remedy(Case):
    def first(self, *jobs, **options):
        return self.report(recording(*jobs, **options))["findings"][0]

    def commands(self, *jobs, **options):
        return self.first(*jobs, **options)["commands"]


class Weights(Remedy):
    def test_they_act_where_the_paths_part(self):
        groups = {"/a": {}, "/a/web": {"weight": 10000}, "/b": {}, "/b/batch": {}}
        finding = self.first(victim(cgroup="/a/web"), holder(cgroup="/b/batch"), groups=groups)
        self.assertEqual(finding["commands"], ["echo 20 > /sys/fs/cgroup/b/cpu.weight"])
        self.assertIn("Where their cgroups part, /a (weight 100) competes with /b (weight 100)", finding["message"])

    def test_the_holder_is_left_a_fifth_of_the_victims_weight(self):
        groups = {"/a": {}, "/b": {"weight": 2000}}
        self.assertEqual(
            self.commands(victim(48, 952, cgroup="/a"), holder(952, 48, cgroup="/b"), groups=groups),
            ["echo 20 > /sys/fs/cgroup/b/cpu.weight"],
        )

    def test_each_manager_has_its_own_terms(self):
        for path, more, flags, expected in [
            ("/b", {}, "1", "echo 205 > /sys/fs/cgroup/cpu/b/cpu.shares"),
            ("/b.service", {}, "-", "echo 20 > /sys/fs/cgroup/b.service/cpu.weight"),
            ("/b.service", SYSTEMD, "-", "systemctl set-property --runtime b.service CPUWeight=20"),
            ("/b.service", SYSTEMD, "1", "systemctl set-property --runtime b.service CPUWeight=20"),
            ("/_cpu.service", SYSTEMD, "-", "systemctl set-property --runtime cpu.service CPUWeight=20"),
            (r"/b\x2dc.slice", SYSTEMD, "-", r"systemctl set-property --runtime 'b\x2dc.slice' CPUWeight=20"),
            (f"/docker-{ID}.scope", SYSTEMD, "-", "docker update --cpu-shares 205 0123456789ab"),
            (f"/libpod-{ID}.scope", SYSTEMD, "-", "podman update --cpu-shares 205 0123456789ab"),
        ]:
            own = {"flags": flags, "weight": 1024 if flags == "1" else 100}
            groups = {"/a": own, path: own, **more}
            self.assertEqual(self.commands(victim(cgroup="/a"), holder(cgroup=path), groups=groups), [expected])

    def test_a_delegated_cgroup_is_not_systemds_to_set(self):
        top = "/user@1.service"
        groups = {top: {}, f"{top}/a.service": {}, f"{top}/b.service": {}, **SYSTEMD}
        self.assertEqual(
            self.commands(victim(cgroup=f"{top}/a.service"), holder(cgroup=f"{top}/b.service"), groups=groups),
            [f"echo 20 > /sys/fs/cgroup{top}/b.service/cpu.weight"],
        )

    def test_without_the_controller_it_is_nice_unless_systemd_can_enable_that(self):
        jobs = victim(cgroup="/a.service"), holder(cgroup="/b.service")
        groups = {"/a.service": {"weight": "-"}, "/b.service": {"weight": "-"}}
        # 1.25 ** -7 is 0.21.
        self.assertEqual(self.commands(*jobs, groups=groups), ["renice 7 -p 8"])
        self.assertEqual(
            self.commands(*jobs, groups={**groups, **SYSTEMD}),
            ["systemctl set-property --runtime b.service CPUWeight=20"],
        )

    def test_nice_acts_only_within_an_autogroup(self):
        def pair(other, **where):
            return victim(details=["autogroup 3 0"], **where), holder(details=[f"autogroup {other} 0"], **where)

        self.assertEqual(self.commands(*pair(4)), ["echo 7 > /proc/8/autogroup"])
        self.assertEqual(self.commands(*pair(3)), ["renice 7 -p 8"])
        self.assertEqual(self.commands(*pair(4, cgroup="/a"), groups={"/a": {}}), ["renice 7 -p 8"])

    def test_from_linux_7_3_each_runnable_task_of_a_group_may_get_its_weight(self):
        def commands(kernel, own, other, second):
            jobs = victim(**own), holder(250, 750, state="R", **other), job(9, 250, 750, state="R", **other, **second)
            return self.commands(*jobs, groups={"/a": {}, "/b": {}}, kernel=kernel)

        sessions = {"details": ["autogroup 3 0"]}, {"details": ["autogroup 4 0"]}
        cgroups = {"cgroup": "/a"}, {"cgroup": "/b"}
        # A fifth of the victim's weight, shared by two tasks: 1.25 ** -10 is 0.11.
        self.assertEqual(commands("7.3.8", *sessions, {}), ["echo 10 > /proc/8/autogroup"])
        self.assertEqual(commands("7.3.8", *cgroups, {}), ["echo 10 > /sys/fs/cgroup/b/cpu.weight"])
        self.assertEqual(commands("7.3.8", *cgroups, {"cpu": 1}), ["echo 20 > /sys/fs/cgroup/b/cpu.weight"])
        self.assertEqual(commands("6.12.0", *sessions, {}), ["echo 7 > /proc/8/autogroup"])

    def test_the_recorder_is_not_one_of_a_groups_runnable_tasks(self):
        jobs = victim(cgroup="/a"), holder(state="R", cgroup="/b"), job(9, 0, 0, state="R", flags="r", cgroup="/b")
        self.assertEqual(
            self.commands(*jobs, groups={"/a": {}, "/b": {}}, kernel="7.3.8"),
            ["echo 20 > /sys/fs/cgroup/b/cpu.weight"],
        )

    def test_a_program_in_several_sessions_is_lowered_in_each(self):
        hogs = [job(10 + i, 140, 860, name="make", details=[f"autogroup {10 + i} 0"]) for i in range(6)]
        [command] = self.commands(victim(140, 860, details=["autogroup 3 0"]), *hogs)
        self.assertEqual(sorted(re.findall(r"\d+", command.split(";")[0])), [str(pid) for pid in range(10, 16)])
        self.assertRegex(command, r"do echo 1[45] > /proc/\$id/autogroup; done$")

    def test_a_small_holder_and_the_recorder_are_left_alone(self):
        for small in [job(9, 30, 30), job(9, 150, 150, flags="r")]:
            [command] = self.commands(victim(420, 580), holder(430, 570), small)
            self.assertRegex(command, r"^renice \d -p 8$")
        self.assertIn("That is the recorder", self.first(victim(), holder(flags="r"))["message"])

    def test_no_weight_is_taken_from_the_workload_for_another_task(self):
        report = self.report(recording(victim(990, 10, priority=-20), holder(10, 990)))
        self.assertEqual([other["commands"] for other in report["findings"]], [["taskset -pc 0-3 8"]])

    def test_the_workloads_findings_agree_on_a_weight(self):
        own = [job(tid, 400, 600, tid % 2, flags="w", allowed="0-3", cgroup="/a") for tid in range(10, 14)]
        hogs = [job(20 + cpu, 200 if cpu < 2 else 1000, 300, cpu, allowed="0-3", cgroup="/b") for cpu in range(4)]
        content = recording(*own, *hogs, groups={"/a": {}, "/b": {}}, pid=10)
        findings = [finding for finding in self.report(content)["findings"] if finding["concerns"] == "workload"]
        self.assertEqual({finding["code"] for finding in findings}, {"saturated", "noisy-neighbour"})
        self.assertEqual(len({tuple(finding["commands"]) for finding in findings}), 1)
        self.assertEqual(self.out("report", "-", input=content).count("/b/cpu.weight"), 1)

    def test_every_thread_of_a_holder_is_reniced_but_none_that_differs(self):
        self.assertEqual(self.commands(victim(), holder(threads=3)), ["renice 7 -p $(ls /proc/8/task)"])
        urgent = job(9, 1, 0, cpu=1, pid=8, process="job8", threads=2, policy=FIFO, priority=9)
        self.assertEqual(self.commands(victim(), holder(threads=2), urgent), ["renice 7 -p 8"])

    def test_under_eevdf_a_sleeper_needs_an_idle_holder(self):
        jobs = victim(100, 300), holder(900, 100)
        self.assertEqual(self.commands(*jobs), ["chrt --idle -p 0 8"])
        self.assertRegex(self.commands(*jobs, kernel="6.1.0")[0], "^renice")

    def test_the_victims_own_policy_or_weight_is_the_cause(self):
        finding = self.first(victim(3, 700, policy=IDLE), holder(997, 3))
        self.assertEqual(finding["commands"], ["chrt --other -p 0 7"])
        self.assertIn("job7 is itself SCHED_IDLE", finding["message"])
        self.assertEqual(self.commands(victim(15, 985, priority=19), holder(985, 15)), ["renice -7 -p 7"])
        groups = {"/a": {"flags": "i"}, "/b": {}}
        self.assertEqual(
            self.commands(victim(3, 700, cgroup="/a"), holder(997, 3, cgroup="/b"), groups=groups),
            ["echo 0 > /sys/fs/cgroup/a/cpu.idle", "echo 100 > /sys/fs/cgroup/a/cpu.weight"],
        )

    def test_a_sleeper_must_leave_sched_batch(self):
        finding = self.first(victim(100, 300, policy=BATCH), holder(900, 100), kernel="6.1.0")
        self.assertEqual(finding["commands"][-1], "chrt --other -p 0 7")
        self.assertIn("job7 is itself SCHED_BATCH", finding["message"])
        self.assertEqual(self.commands(victim(policy=BATCH), holder()), ["renice 7 -p 8"])

    def test_the_victim_is_raised_if_others_would_take_the_holders_place(self):
        def commands(groups={}, **where):
            others = [job(10 + i, 500, 500, 1 + i // 2, **where) for i in range(6)]
            cgroup = where.get("cgroup", "/")
            return self.commands(victim(), holder(cgroup=cgroup), *others, groups=groups)

        # 1.25 ** 10 is 9.3.
        self.assertEqual(commands(allowed="0-3"), ["renice -10 -p 7"])
        self.assertEqual(commands(allowed="1-3"), ["renice 7 -p 8"])
        self.assertEqual(commands({"/b": {}}, allowed="0-3", cgroup="/b"), ["echo 20 > /sys/fs/cgroup/b/cpu.weight"])

    def test_a_sleeper_with_rivals_is_raised_too(self):
        rivals = [job(10 + i, 500, 500, 1 + i // 2, allowed="0-3") for i in range(6)]
        self.assertEqual(self.commands(victim(100, 300), holder(900, 100), *rivals), ["renice -10 -p 7"])

    def test_the_victim_is_raised_at_each_level_where_it_has_rivals(self):
        rivals = [job(10 + i, 500, 500, 1 + i // 2, allowed="0-3", cgroup="/a") for i in range(6)]
        self.assertEqual(
            self.commands(victim(cgroup="/a"), holder(cgroup="/b"), *rivals, groups={"/a": {}, "/b": {}}),
            ["echo 1000 > /sys/fs/cgroup/a/cpu.weight", "renice -10 -p 7"],
        )

    def test_holders_of_several_cgroups_are_each_named_with_theirs(self):
        hogs = [job(8 + i, 250, 750, name=name, cgroup=f"/{name}s") for i, name in enumerate(["cat", "dog", "elk"])]
        message = self.first(victim(250, 750), *hogs, groups={hog["cgroup"]: {} for hog in hogs})["message"]
        self.assertIn("cat/8 in /cats for 33%, dog/9 in /dogs for 33%, elk/10 in /elks for 33%", message)

    def test_nothing_is_advised_that_is_so_already_or_cannot_be_done(self):
        others = [job(10 + cpu, 1000, 0, cpu) for cpu in (1, 2, 3)]
        at_the_limits = self.first(victim(priority=-20), holder(flags="k"), *others)
        self.assertEqual(at_the_limits["commands"], [])
        self.assertIn("No setting would help", at_the_limits["message"])
        self.assertNotIn(" 8", " ".join(self.commands(victim(), holder(), gone=[8])))


class Quotas(Remedy):
    def spinner(self, path, groups, **options):
        return self.first(victim(200, 800, cgroup=path), groups=groups, **options)

    def test_each_manager_has_its_own_terms(self):
        """A thread that never sleeps needs a CPU, and gets a fifth more."""
        for path, more, flags, expected in [
            ("/a", {}, "-", "echo '120000 100000' > /sys/fs/cgroup/a/cpu.max"),
            ("/a", {}, "1", "echo 120000 > /sys/fs/cgroup/cpu/a/cpu.cfs_quota_us"),
            ("/a.service", SYSTEMD, "-", "systemctl set-property --runtime a.service CPUQuota=120%"),
            (f"/docker/{ID}", {"/docker": {}}, "-", "docker update --cpus 1.20 0123456789ab"),
            (f"{POD}/{ID}", {POD: {}}, "-", "crictl update --cpu-quota 120000 --cpu-period 100000 0123456789ab"),
        ]:
            finding = self.spinner(path, {**more, path: throttled(flags=flags)})
            self.assertEqual(finding["commands"], [expected])
            self.assertEqual("set limits.cpu to 1200m" in finding["message"], POD in path)

    def test_the_recorded_mount_point_is_used(self):
        self.assertEqual(
            self.spinner("/a", {"/a": throttled()}, cpu_mount="/cg 2")["commands"],
            ["echo '120000 100000' > '/cg 2/a/cpu.max'"],
        )

    def test_the_size_follows_the_demand(self):
        """Each ran for 200 ms of the 1,000 that it was not held in, less 100 for open waits: 2 * 0.22 * 1.2."""
        jobs = [job(tid, 100, 500, tid - 7, cgroup="/a", flags="w") for tid in (7, 8)]
        finding = self.first(*jobs, groups={"/a": {**throttled(), "throttled": 1000}})
        self.assertIn("It needs a quota of 0.55 CPUs", finding["message"])

    def test_the_size_is_no_more_than_its_cpuset(self):
        self.assertIn("a quota of 1 CPU.", self.spinner("/a", {"/a": throttled(allowed="0")})["message"])

    def test_the_quotas_above_and_below_are_raised_too_from_the_top(self):
        groups = {"/p": {"quota": "50000 100000"}, "/p/a": throttled(), "/p/a/b": {"quota": "30000 100000"}}
        self.assertEqual(
            [command.split("cgroup")[1] for command in self.spinner("/p/a/b", groups)["commands"]],
            ["/p/cpu.max", "/p/a/cpu.max", "/p/a/b/cpu.max"],
        )

    def test_it_says_which_child_spent_a_shared_one(self):
        groups = {"/p": throttled(), "/p/web": {"usage": 20}, "/p/cron": {"usage": 180}}
        jobs = victim(20, 700, cgroup="/p/web"), holder(180, 800, cpu=1, cgroup="/p/cron")
        self.assertIn("2 cgroups share it, and /p/cron used 90%.", self.first(*jobs, groups=groups)["message"])


class Placement(Remedy):
    def crowd(self, **where):
        return [job(tid, 333, 667, pid=7, process="app", threads=3, **where) for tid in (7, 8, 9)]

    def test_an_affinity_is_named_and_widened(self):
        finding = self.first(*self.crowd())
        self.assertEqual(finding["commands"], ["taskset -a -pc 0-3 7"])
        self.assertIn("by the affinity of app (0)", finding["message"])

    def test_every_cpuset_that_confines_is_widened_and_no_other(self):
        groups = {
            "/a": {"allowed": "0-1", "flags": "c"},
            "/a/b": {"allowed": "0", "flags": "c"},
            "/a/b/c": {"allowed": "0"},
        }
        finding = self.first(*self.crowd(cgroup="/a/b/c"), groups=groups)
        self.assertEqual(
            finding["commands"], [f"echo 0-3 > /sys/fs/cgroup/{path}/cpuset.cpus" for path in ("a", "a/b")]
        )
        self.assertIn("by the cpuset of /a/b (0)", finding["message"])

    def test_version_1_has_a_tree_of_cpusets_of_its_own(self):
        files = [self.write(f"{path}/cpuset.cpus", cpus) for path, cpus in [("a b", "0,9\n"), ("a b/c", "0\n")]]
        crowd = self.crowd(details=["cpuset /a b/c"])
        *writes, last = self.commands(*crowd, groups={"/x": {"flags": "1"}}, cpuset_mount=str(self.dir))
        subprocess.run(["sh", "-ec", "\n".join(writes)], check=True)
        self.assertEqual([file.read_text() for file in files], ["0,9,1-3\n", "0,1-3\n"])
        self.assertEqual(last, "taskset -a -pc 0-3 7")

    def test_an_isolated_cpu_is_never_offered(self):
        self.assertEqual(self.commands(*self.crowd(), isolated=[3]), ["taskset -a -pc 0-2 7"])
        self.assertEqual(
            self.commands(*self.crowd(), more={"topology": lambda n: "nohz_full 2-3\n"}), ["taskset -a -pc 0-1 7"]
        )

    def test_tasks_that_have_exited_get_no_command(self):
        findings = self.report(recording(*self.crowd(flags="w"), gone=[7, 8, 9]))["findings"]
        [finding] = [finding for finding in findings if finding["victims"]]
        self.assertEqual(finding["commands"], [])
        self.assertIn("They have exited", finding["message"])

    def test_threads_on_one_isolated_cpu_are_pinned_apart(self):
        jobs = [job(tid, 500, 500, 2, pid=7, process="app", threads=2) for tid in (7, 8)]
        self.assertEqual(self.commands(*jobs, isolated=[2, 3]), ["taskset -pc 3 8"])
        self.assertIn("too few isolated CPUs are free", self.first(*jobs, isolated=[2])["message"])

    def test_another_program_in_an_isolated_cpus_queue_is_moved_off(self):
        jobs = victim(600, 400, cpu=3), holder(400, 600, cpu=3)
        for header in [{}, {"pid": None}]:
            findings = self.report(recording(*jobs, isolated=[3], **header))["findings"]
            self.assertIn("overloaded-isolated", [finding["code"] for finding in findings])
            self.assertEqual({tuple(finding["commands"]) for finding in findings}, {("taskset -pc 0-2 8",)})

    def test_an_intruder_is_moved_but_no_per_cpu_thread_and_no_timer(self):
        def disturbed(*jobs, interrupts=lambda n: ""):
            finding = self.first(victim(950, 0, cpu=3), *jobs, isolated=[3], more={"interrupts": interrupts})
            self.assertEqual(finding["code"], "disturbed-isolated")
            return finding["commands"] or finding["message"]

        self.assertEqual(disturbed(holder(50, 0, cpu=3)), ["taskset -pc 0-2 8"])
        self.assertIn("cannot be moved", disturbed(holder(50, 0, cpu=3, flags="k")))
        self.assertEqual(
            disturbed(interrupts=lambda n: f"24\teth0\t3:{900 * n}\n"), ["echo 0-2 > /proc/irq/24/smp_affinity_list"]
        )
        self.assertIn("No setting moves", disturbed(interrupts=lambda n: f"LOC\tLocal timer\t3:{9000 * n}\n"))

    def test_waiting_that_may_be_the_workloads_is_not_said_to_have_no_remedy(self):
        def message(flags):
            hogs = [job(10 + cpu, 1000, 0, cpu, flags=flags) for cpu in range(4)]
            finding = self.first(victim(0, 0), *hogs, unsampled_wait=2000)
            self.assertEqual((finding["code"], finding["victims"], finding["commands"]), ("saturated", [], []))
            return finding["message"]

        self.assertRegex(message("-"), "Other tasks had 100% .* not known which threads waited; 'record")
        self.assertNotIn("No setting would help", message("-"))
        self.assertIn("No setting would help", message("w"))

    def test_a_pinned_queue_beside_busy_cpus_is_not_said_to_have_no_remedy(self):
        def message(allowed, busy, **more):
            queue = [job(10 + i, 250, 750, allowed=allowed, **more) for i in range(4)]
            finding = self.first(*queue, *(job(20 + cpu, busy, 0, cpu) for cpu in (1, 2, 3)), pid=None)
            self.assertEqual(finding["code"], "saturated")
            return finding["message"]

        for busy in (750, 1000):
            self.assertIn("kept off CPUs 1-3 by the affinity of job10 (0)", message("0", busy))
            self.assertNotIn("No setting would help", message("0", busy))
        self.assertIn("kept off CPUs 2-3 by the affinity of job10 (0-1)", message("0-1", 1000))
        self.assertIn("No setting would help", message("0-3", 1000))
        self.assertIn("No setting would help", message("0", 1000, flags="k"))

    def test_fewer_threads_is_advised_only_to_a_pool_with_more_than_the_cpus(self):
        def advice(name):
            jobs = [job(10 + i, 500, 500, i % 4, allowed="0-3", name=name(i)) for i in range(8)]
            return re.search("No setting would help: run (.*),", self.first(*jobs, pid=None)["message"])[1]

        self.assertEqual([advice(lambda i: "cc"), advice(lambda i: "abcdefgh"[i])], ["fewer threads", "less at once"])


class RealTime(Remedy):
    hog = holder(500, 0, policy=FIFO, priority=60)
    busy = [job(10 + cpu, 1000, 0, cpu) for cpu in (1, 2, 3)]

    def test_no_weight_is_advised_against_it(self):
        self.assertEqual(self.commands(victim(), self.hog), ["taskset -pc 1-3 7"])
        self.assertEqual(self.commands(victim(), self.hog, *self.busy), ["chrt --other -p 0 8"])
        urgent = victim(100, 300, policy=FIFO, priority=50)
        self.assertEqual(self.commands(urgent, self.hog, *self.busy), ["chrt --fifo -p 61 7"])

    def test_as_the_lesser_holder_it_gets_no_weight_either(self):
        urgent = job(9, 200, 0, policy=FIFO, priority=60, cgroup="/c")
        jobs = [job(7, 50, 950, cgroup="/a"), job(8, 750, 250, cgroup="/b"), urgent]
        groups = {"/a": {"weight": 100}, "/b": {"weight": 1000}, "/c": {"weight": 100}}
        finding = self.first(*jobs, *self.busy, groups=groups, pid=None)
        self.assertEqual([command.split()[-1] for command in finding["commands"]], ["/sys/fs/cgroup/b/cpu.weight"])
        self.assertIn("No weight counts against a real-time holder.", finding["message"])

    def test_a_per_cpu_kernel_thread_is_not_moved(self):
        self.assertEqual(self.commands(job(7, 1, 500, flags="k"), self.hog, pid=None), ["chrt --other -p 0 8"])

    def test_a_threaded_interrupt_is_moved(self):
        thread = {**self.hog, "name": "irq/24-eth0", "flags": "k"}
        self.assertEqual(self.commands(victim(), thread), ["echo 1-3 > /proc/irq/24/smp_affinity_list"])

    def test_the_budget_that_this_kernel_has(self):
        spinner = victim(950, 50, policy=FIFO, priority=1)
        settings = {"kernel.sched_rt_runtime_us": "950000", "kernel.sched_rt_period_us": "1000000"}
        self.assertEqual(
            self.commands(spinner, settings=settings, kernel="6.1.0"), ["sysctl -w kernel.sched_rt_runtime_us=990000"]
        )
        self.assertEqual(
            self.commands(spinner, settings={**settings, "sched/fair_server/runtime": "50000000"}),
            ["echo 10000000 > /sys/kernel/debug/sched/fair_server/cpu0/runtime"],
        )

    def test_a_deadline_thread_gets_what_admission_allows(self):
        def commands(ms):
            reserved = [f"{ms * MS} {SECOND // 10}"]
            return self.commands(victim(10 * ms, 1000 - 10 * ms, slices=10, policy=DEADLINE, details=reserved))

        self.assertEqual([commands(10), commands(90)], [["chrt --deadline -T 90000000 -P 100000000 -p 0 7"], []])


class Quoting(Remedy):
    # As a recording has each, and as the kernel does.
    NAMES = {
        "a b": b"a b",
        "it's $(touch owned); `touch owned` \\": b"it's $(touch owned); `touch owned` \\",
        '"%s*?~#!': b'"%s*?~#!',
        "café": "café".encode(),
        r"new\x0aline\xff'%d": b"new\nline\xff'%d",
        r"unit\x2dname": rb"unit\x2dname",
        r"\x5cx0a": rb"\x0a",
        "long " * 40: b"long " * 40,
        "x" * 200: b"x" * 200,
        "é'" * 40: "é'".encode() * 40,
    }

    def test_a_shell_writes_to_that_cgroup_and_does_nothing_else(self):
        for recorded, real in self.NAMES.items():
            path, folder = f"/{recorded}x", os.fsencode(self.dir) + b"/" + real + b"x"
            os.mkdir(folder)
            content = recording(victim(200, 800, cgroup=path), groups={path: throttled()}, cpu_mount=str(self.dir))
            text = self.out("report", "-", "--ascii", input=content)
            self.assertLessEqual(max(map(len, text.splitlines())), 80)
            printed = re.search(r"(?s)Try: (.*?)\n\n", self.out("report", "-", "--all", input=content))[1]
            for line in [self.report(content)["findings"][0]["commands"][0], printed]:
                with self.subTest(line):
                    subprocess.run(["sh", "-ec", line], check=True, cwd=self.dir)
                    with open(folder + b"/cpu.max") as file:
                        self.assertEqual(file.read(), "120000 100000\n")
                    os.remove(folder + b"/cpu.max")
            os.rmdir(folder)
            self.assertEqual(os.listdir(self.dir), [])

    def test_pages_show_a_command_as_text(self):
        path = "/<b>`x`"
        content = recording(victim(200, 800, cgroup=path), groups={path: throttled()})
        self.assertIn("/&#60;b&#62;`x`/cpu.max", self.out("report", "-", "--html", input=content).split("<pre>")[1])
        self.assertIn(
            f"\n\n      echo '120000 100000' > '/sys/fs/cgroup{path}/cpu.max'\n\n",
            self.out("report", "-", "--markdown", input=content),
        )
