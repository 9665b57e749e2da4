"""The units of contrib/systemd, under a real systemd."""
import re
import shutil
import tempfile
from pathlib import Path

from guest import Guest
from support import TOP, codes, metrics_in

SCRIPT = r"""
exec 2>&1
recorder=schedstats-recorder.service exporter=schedstats-prometheus.service
data=/var/lib/schedstats/recent.data prom=/var/lib/prometheus/node-exporter/schedstats.prom
services=${prom%/*}/schedstats-services.prom
await() {
    for _ in $(seq 100); do
        eval "$1" && return
        sleep 0.3
    done
    echo "never $1"
}
has_run() { schedstats report --json --run "$1" $data 2>/dev/null | grep -Eq '"samples": ?([3-9]|[0-9]{2})'; }
state() { echo "$1" $(systemctl show -p ActiveState -p Result -p NRestarts "$2" | sort); }

mkdir -p /etc/systemd/system ${prom%/*}
cp /in/units/* /etc/systemd/system
systemctl daemon-reload

cp /proc/schedstat first.txt
systemctl enable --quiet --now schedstats-prometheus.timer
await "test -e $prom"
cp $prom first.prom

systemctl enable --quiet --now $recorder
await 'has_run 1'
state started $recorder
systemctl restart $recorder
await 'has_run 2'
state restarted $recorder
cp $data restarted.data

mkdir /etc/systemd/system/$recorder.d
printf '[Service]\nEnvironment="OPTIONS=--trace --prometheus %s"\n' $services \
    >/etc/systemd/system/$recorder.d/override.conf
systemctl daemon-reload
systemctl restart $recorder
await 'has_run 3'
state traced $recorder

await "cp $services first-services.prom 2>/dev/null"
await "! cmp -s $services first-services.prom"
cp $services second-services.prom

await "! cmp -s $prom first.prom"
cp $prom second.prom
cp /proc/schedstat second.txt
echo exporter "$(systemctl show -P Result $exporter)"

systemctl stop $recorder
state stopped $recorder
echo switch "$(cat /proc/sys/kernel/sched_schedstats)"
cp $data stopped.data
echo folder "$(stat -c '%a %u' ${data%/*})"
echo files "$(stat -c '%a %u' ${data%/*}/* | sort -u | xargs)"
su user -c "cat $data" >/dev/null 2>&1
echo user-reads-data $?
su user -c "cat $prom $services" >/dev/null 2>&1
echo user-reads-prom $?
journalctl -u 'schedstats-*' >journal
"""
RUNNING = "ActiveState=active NRestarts=0 Result=success"


class Units(Guest):
    @classmethod
    def setUpClass(cls):
        folder = Path(tempfile.mkdtemp(prefix="schedstats-units."))
        cls.addClassCleanup(shutil.rmtree, folder)
        units = folder / "units"
        units.mkdir()
        for path in (TOP / "contrib/systemd").glob("schedstats-*"):
            (units / path.name.removesuffix(".in")).write_text(path.read_text().replace("@bindir@", "/usr/local/bin"))
        cls.script, cls.options = folder / "script", ["-S", "-t", "1x2x1", "-f", units]
        cls.script.write_text(SCRIPT)
        super().setUpClass()

    def series(self, file, name):
        pattern = rf'(?m)^schedstats_{name}{{cpu="\d+"}} (\S+)$'
        return [float(value) for value in re.findall(pattern, self.text(file))]

    def column(self, file, index):
        return [int(line.split()[index]) for line in self.text(file).splitlines() if line.startswith("cpu")]

    def test_nothing_was_awaited_in_vain(self):
        self.assertNotIn("never", self.said, self.text("journal"))

    def test_the_timer_writes_the_kernels_counters_again_and_again(self):
        self.assertEqual(self.said["exporter"], "success")
        for name, index, unit in [("rq_cpu_time_seconds_total", 7, 1e9), ("run_delay_seconds_total", 8, 1e9),
                                  ("pcount_total", 9, 1)]:
            with self.subTest(name):
                first, second = ([round(value * unit) for value in self.series(file, name)]
                                 for file in ["first.prom", "second.prom"])
                self.assertLess(sum(first), sum(second))
                for readings in zip(self.column("first.txt", index), first, second, self.column("second.txt", index),
                                    strict=True):
                    self.assertEqual(list(readings), sorted(readings))

    def test_the_recorder_rewrites_the_services_counters_after_15_seconds(self):
        first, second = (metrics_in(self.text(f"{name}-services.prom")) for name in ["first", "second"])
        elapsed = "schedstats_recorder_elapsed_seconds_total", ()
        ran = "schedstats_service_run_seconds_total", (("cgroup", "script.service"),)
        self.assertAlmostEqual(second[elapsed] - first[elapsed], 15, delta=1.5)
        self.assertGreater(second[ran], first[ran])
        self.assertEqual([series for series in first if second[series] < first[series]], [])

    def test_any_user_can_read_the_counters(self):
        self.assertEqual(self.said["user-reads-prom"], "0")

    def test_both_runs_are_readable_after_a_restart(self):
        self.assertEqual([self.said["started"], self.said["restarted"]], [RUNNING] * 2, self.text("journal"))
        for run in [1, 2]:
            report = self.recorded("restarted", "--run", run, "--by", "thread")
            self.assertEqual(report["runs"], 2)
            self.assertGreater(report["total"]["counters"]["sched_count"], 0)
            self.assertIn("/system.slice/script.service", [thread["cgroup"] for thread in report["threads"]])
        self.assertNotIn("truncated", codes(self.recorded("restarted", "--run", 1)["notes"]))

    def test_a_drop_in_adds_a_trace(self):
        self.assertEqual(self.said["traced"], RUNNING, self.text("journal"))
        waits = [self.recorded("stopped", "--run", run)["total"]["counters"].get("waits") for run in [1, 2, 3]]
        self.assertEqual([bool(count) for count in waits], [False, False, True])

    def test_a_stop_is_clean_and_puts_the_sysctl_back(self):
        self.assertEqual(self.said["stopped"], "ActiveState=inactive NRestarts=0 Result=success")
        self.assertEqual(self.said["switch"], "0")

    def test_the_recording_is_private(self):
        self.assertEqual([self.said["folder"], self.said["files"]], ["700 0", "600 0"])
        self.assertNotEqual(self.said["user-reads-data"], "0")
