"""What a recording must not give away, and to whom."""
import csv
import io
import itertools
import os
import shutil
import unittest

from support import ENV, FIXTURES, Case, Machine, Recording, task, unpack

SECRET = "hunter2"
# A command, and what is left of it.
COMMANDS = [
    (["db", "--password=hunter2 too", "-v"], ["db", "--password=***", "-v"]),
    (["db", "--password", "hunter2", "x"], ["db", "--password", "***", "x"]),
    (["env", "TOKEN=hunter2", "PGPASSWORD=hunter2", "AWS_SECRET_ACCESS_KEY=hunter2", "MYSQL_PWD=hunter2", "A=b"],
     ["env", "TOKEN=***", "PGPASSWORD=***", "AWS_SECRET_ACCESS_KEY=***", "MYSQL_PWD=***", "A=b"]),
    (["java", "-Dapp.apiKey=hunter2", "--env=DB_PASS=hunter2"], ["java", "-Dapp.apiKey=***", "--env=DB_PASS=***"]),
    (["psql", "postgres://me:hunter2@db:5432/x"], ["psql", "postgres://me:***@db:5432/x"]),
    (["x", "--url=redis://:hun/ter@2@db", "https://hunter2@git/x"],
     ["x", "--url=redis://:***@db", "https://***@git/x"]),
    (["wrk", "-H", "Authorization: Bearer hunter2", "http://h/?a=1&access_token=hunter2&b=2"],
     ["wrk", "-H", "Authorization: ***", "http://h/?a=1&access_token=***&b=2"]),
    (["post", '{"password": "hunter2, too", "n": 1}'], ["post", '{"password": ***, "n": 1}']),
    (["sh", "-c", "TOKEN=hunter2 db --password 'hunter2 too' -v; x --secret=\"a hunter2\" 'pw=b hunter2' | y"],
     ["sh", "-c", "TOKEN=*** db --password *** -v; x --secret=*** 'pw=***' | y"]),
    (["curl", "--user=me:hunter2", "--user-agent", "x"], ["curl", "--user=***", "--user-agent", "x"]),
    (["x", "me:hunter2@tcp(db)/y", "host=x password = hunter2"], ["x", "me:***@tcp(db)/y", "host=x password = ***"]),
    (["docker", "login", "-p", "hunter2", "rootpw=hunter2"], ["docker", "login", "-p", "***", "rootpw=***"]),
    (["curl", "-fsSLu", "me:hunter2", "PGPASS=hunter2"], ["curl", "-fsSLu", "***", "PGPASS=***"]),
    (["sh", "-c", "n=$(mysql -h redis-1 -phunter2 -e x); a&&curl -u hunter2; b --token \\\n  hunter2"],
     ["sh", "-c", "n=$(mysql -h redis-1 -p*** -e x); a&&curl -u ***; b --token \\\n  ***"]),
    (["ssh", "host", "db --token hunter2 -v"], ["ssh", "host", "db --token *** -v"]),
    (["/bin/mysqlslap", "-phunter2", "-p", "db"], ["/bin/mysqlslap", "-p***", "-p", "db"]),
    (["taskset", "1", "redis-benchmark", "-a", "hunter2"], ["taskset", "1", "redis-benchmark", "-a", "***"]),
]
HARMLESS = ["run", "--max-tokens=4096", "--tokenizer=bpe", "--passes=many", "--bypass=l2", "--key=2", "-pass", "1",
            "--monkey=x", "--key-size=4096", "--no-password", "db", "ssh://git@host:22/x", "http://h:80/a",
            "-p", "5432", "TOKEN=", "image:tag@sha256:ab", "it's", '"', "\\"]
CMDLINE = ('ro rd.iscsi.password="hunter2 too" netroot=iscsi:me:hunter2@h::1 root=cifs://u:hunter2@h/x '
           "iommu.passthrough=1")
MASKED_CMDLINE = "ro rd.iscsi.password=*** netroot=iscsi:me:***@h::1 root=cifs://u:***@h/x iommu.passthrough=1"


def older(argv, *details, **header):
    machine = Machine()
    run = Recording({"type": "command", "argv": argv}, *details, **header)
    return run.sample(machine, 0).sample(machine.tick(), 1).end(exit_status=0).bytes()


class Secrets(Case):
    def test_an_older_recordings_command_is_masked(self):
        for typed, masked in COMMANDS + [(HARMLESS, HARMLESS)]:
            self.assertEqual(self.report(older(typed))["command"], masked)
            self.assertEqual(self.report(older(masked))["command"], masked)

    def test_the_file_has_none_and_the_command_gets_them(self):
        root = self.sysroot(Machine())
        self.write("root/proc/cmdline", CMDLINE)
        words = [word for typed, _ in COMMANDS for word in typed]
        printed = self.out("record", "-q", "--sysroot", root, "--", "echo", *words)
        lines = unpack(self.dir / "schedstats.data")
        self.assertEqual((printed, lines[0]["cmdline"]), (" ".join(words) + "\n", MASKED_CMDLINE))
        self.assertNotIn("hunter", repr(lines))

    def test_no_format_shows_one(self):
        self.write("a", older(["db", "--password=hunter2"], cmdline=CMDLINE))
        self.write("b", older(["db"], cmdline="ro"))
        formats = [[], ["--all"], ["--json"], ["--csv"], ["--markdown"], ["--html"]]
        shown = "".join(self.out(*command, *flags)
                        for command in [["report", "a"], ["diff", "a", "b"]] for flags in formats)
        self.assertNotIn(SECRET, shown)
        self.assertIn("--password=***", shown)
        self.assertIn("rd.iscsi.password=***", shown)

    def test_a_benchmark_keeps_masked_rows_apart(self):
        table = self.out("bench", "--sysroot", self.sysroot(Machine()), "-r", 1, "--param", "token=hunter2,hunter3",
                         "--", "env", "TOKEN={token}", "PASSWORD=hunter4", "true")
        self.assertRegex(table, r"token=\*\*\* #1.*\n.*token=\*\*\* #2")
        self.assertNotIn("hunter", table + repr(unpack(self.dir / "schedstats.data")))


class Spreadsheets(Case):
    def test_no_cell_is_a_formula_whichever_separator_splits_it(self):
        names = ["".join(parts)
                 for parts in itertools.product(["", "x;", 'x";', "x,", ";;"], ["", " ", '"'], "=+-@", ["1+1;"])]
        tasks = "".join(task(100 + i, ran=1, start=20_000, name=name, cgroup="/" + name)
                        for i, name in enumerate(names))
        machine = Machine()
        run = Recording(tasks="all").sample(machine, 0).sample(machine.tick(), 1, {"tasks": tasks}).end()
        text = self.out("report", "-", "--by", "thread", "--csv", input=run.bytes())
        for separator in ",;":
            cells = [cell for row in csv.reader(io.StringIO(text), delimiter=separator) for cell in row]
            self.assertEqual([cell for cell in cells if cell.strip(" ").startswith(tuple("=+-@"))], [])
        self.assertEqual([row["name"].replace("'", "") for row in csv.DictReader(io.StringIO(text))], names)


class Access(Case):
    def record(self, *args, **sudo):
        self.call("record", "-q", "--sysroot", self.sysroot(Machine()), "-d", 0.01, "-o", "out", *args,
                  umask=0o022, env={**ENV, "SUDO_UID": "", **sudo})
        return self.access("out")

    def access(self, name):
        status = (self.dir / name).stat()
        return status.st_mode & 0o777, status.st_uid, status.st_gid

    def test_a_new_recording_is_private(self):
        for args in [[], ["-a"], ["--keep", 1]]:
            self.assertEqual(self.record(*args), (0o600, os.geteuid(), os.getegid()), args)
            (self.dir / "out").unlink()

    @unittest.skipIf(os.geteuid(), "only root can give a file away")
    def test_it_belongs_to_the_user_who_ran_sudo(self):
        for args in [[], ["-a"], ["--keep", 1]]:
            self.assertEqual(self.record(*args, SUDO_UID="1000", SUDO_GID="1001"), (0o600, 1000, 1001), args)
            (self.dir / "out").unlink()

    def test_the_open_mode_of_an_older_release_is_not_passed_on_but_a_chosen_one_is(self):
        for args in [[], ["-a"]]:
            shutil.copy(FIXTURES / "recordings/format-1/v17-traced.data", self.dir / "out")
            (self.dir / "out").chmod(0o644)
            self.assertEqual(self.record(*args)[0], 0o600)
        self.record()
        (self.dir / "out").chmod(0o644)
        self.assertEqual(self.record()[0], 0o644)

    @unittest.skipIf(os.geteuid(), "only root can make another user's file")
    def test_a_file_that_another_user_left_in_a_shared_folder_gives_them_nothing(self):
        self.dir.chmod(0o1777)
        os.chown(self.write("out", ""), 1000, 1000)
        self.refuses("another user's file in a shared directory", "record", "--sysroot", self.sysroot(Machine()),
                     "-a", "-o", "out", "true", status=125)
        self.assertEqual(self.record(), (0o600, 0, 0))

    def test_a_timeline_is_private_and_node_exporter_can_read_the_counters(self):
        for name, mode in [("perfetto", 0o600), ("prometheus", 0o644)]:
            self.call("export", "--format", name, "-o", name, FIXTURES / "recordings/format-1/v17-traced.data",
                      umask=0o022)
            self.assertEqual(self.access(name)[0], mode)
