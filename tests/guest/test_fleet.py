"""Three hosts' files from `record --prometheus`, through node_exporter and Prometheus on loopback."""
import json
import re
import shutil
import socket
import subprocess
import time
import urllib.request

from guest import Guest
from support import CAUSES, SECOND, TOP, metrics_in

SERVICES = {"capped": "web.service", "crowded": "api.service", "busy": "build.service"}
ALERTS = (TOP / "contrib/prometheus/schedstats.alerts.yml").read_text()
LOOPBACK = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return "%s:%d" % probe.getsockname()


def ask(address, path):
    try:
        return json.load(LOOPBACK.open(f"http://{address}/api/v1/{path}", timeout=10))["data"]
    except OSError:
        return None


def until(answer):
    for _ in range(600):
        if result := answer():
            return result
        time.sleep(0.1)
    raise AssertionError("it never happened")


class Fleet(Guest):
    script, options = "fleet.sh", ["-t", "1x2x1"]

    def value(self, host, name, **labels):
        return metrics_in(self.text(f"{host}.prom"))[f"schedstats_{name}", tuple(labels.items())]

    def serve(self, *command):
        server = subprocess.Popen(command, cwd=self.dir, stderr=subprocess.DEVNULL)
        self.addCleanup(server.wait)
        self.addCleanup(server.kill)

    def publish(self, suffix):
        for host in SERVICES:
            shutil.copy(self.back / f"{host}.{suffix}", self.dir / "next")
            (self.dir / "next").rename(self.write(f"{host}/unused", "").with_name("schedstats-services.prom"))

    def test_the_alert_names_the_host_the_service_and_the_cause(self):
        exporters, server = {host: free_address() for host in SERVICES}, free_address()
        self.publish("first")
        for host, address in exporters.items():
            self.serve(
                "prometheus-node-exporter",
                f"--web.listen-address={address}",
                "--collector.disable-defaults",
                "--collector.textfile",
                f"--collector.textfile.directory={host}",
            )
        # The files are 3.5 s apart, so the rules get about that time in place of minutes.
        self.write("alerts.yml", re.sub(r"for: 5m", "for: 0s", ALERTS).replace("[5m]", "[4s]"))
        self.write(
            "prometheus.yml",
            json.dumps(
                {
                    "global": {"scrape_interval": "500ms", "evaluation_interval": "500ms"},
                    "rule_files": ["alerts.yml"],
                    "scrape_configs": [
                        {
                            "job_name": "node",
                            "static_configs": [
                                {"targets": [address], "labels": {"instance": host}}
                                for host, address in exporters.items()
                            ],
                        }
                    ],
                }
            ),
        )
        self.serve(
            "prometheus", "--config.file=prometheus.yml", "--storage.tsdb.path=tsdb", f"--web.listen-address={server}"
        )
        until(lambda: len((ask(server, "query?query=schedstats_recorder_info") or {}).get("result", [])) == 3)
        self.assertEqual(
            [row["value"][1] for row in ask(server, "query?query=node_textfile_scrape_error")["result"]], ["0"] * 3
        )

        self.publish("prom")
        summaries = set()

        def has_both():
            summaries.update(
                alert["annotations"]["summary"]
                for alert in ask(server, "alerts")["alerts"]
                if alert["labels"]["alertname"] == "ServiceWaitsForCPU"
            )
            return {
                "web.service on capped waits for a CPU. Cause: quota.",
                "api.service on crowded waits for a CPU. Cause: neighbour.",
            } <= summaries

        until(has_both)
        self.assertEqual([summary for summary in summaries if "build.service" in summary], [])

    def test_a_services_waiting_is_that_of_its_report(self):
        for host, service in SERVICES.items():
            with self.subTest(host):
                self.assertEqual(self.said[host], "0")
                causes = self.recorded(host, "--cgroup", service)["waiting"]["causes"]
                for cause in CAUSES:
                    self.assertAlmostEqual(
                        self.value(host, "service_wait_seconds_total", cgroup=service, cause=cause),
                        causes[cause] / SECOND,
                        delta=0.05,
                        msg=cause,
                    )

    def test_the_holder_is_the_service_that_caused_most(self):
        behind = self.recorded("crowded", "--cgroup", "api.service")["waiting"]["causes"]["neighbour"] / SECOND
        caused = self.value("crowded", "service_caused_wait_seconds_total", cgroup="backup.service")
        self.assertGreater(caused, 0.9 * behind)
        self.assertGreater(behind, 4)

    def test_the_histogram_has_each_wait_that_ended(self):
        threads = [
            thread
            for thread in self.recorded("crowded", "--by", "thread")["threads"]
            if thread["cgroup"] == "/system.slice/backup.service"
        ]
        buckets = [
            (float(dict(labels)["le"]), count)
            for (name, labels), count in metrics_in(self.text("crowded.prom")).items()
            if name.endswith("_bucket") and ("cgroup", "backup.service") in labels
        ]
        waits = sum(thread["counters"]["waits"] for thread in threads)
        self.assertEqual(self.value("crowded", "service_wait_length_seconds_count", cgroup="backup.service"), waits)
        longest = max(thread["metrics"]["wait_max_ns"] or 0 for thread in threads) / SECOND
        self.assertEqual({count for limit, count in buckets if limit > longest}, {waits})
        self.assertLess(buckets[0][1], waits)

    def test_the_alerts_use_real_series(self):
        metrics = metrics_in(self.text("crowded.prom"))
        self.assertLessEqual(set(re.findall(r"\bschedstats_\w+", ALERTS)), {name for name, _ in metrics})
        self.assertLessEqual(set(re.findall(r'le="(.*?)"', ALERTS)), {dict(labels).get("le") for _, labels in metrics})
        subprocess.run(["promtool", "check", "metrics"], input=self.text("crowded.prom"), text=True, check=True)
