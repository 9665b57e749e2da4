"""Events in reports, from readings written here; and the two exports."""
import re
import subprocess

from support import FIXTURES, Case, Machine, Recording, by, codes, long_wait, needs, pair, parse, traced

SYSROOTS = FIXTURES / "sysroots"


def counted(events, *samples, topology=""):
    """Each sample is a list of (event, cpu, id, value, enabled, running), a second apart."""
    machine, run = Machine(), Recording(*({"type": "event", **event} for event in events))
    for second, readings in enumerate(samples):
        run.sample(machine, second, {"events": "".join(" ".join(map(str, r)) + "\n" for r in readings), "topology": topology})
        machine.tick().add(0, "MC", idle_lb_gained=4)
    return run.end().bytes()


def from_zero(*readings):
    return [[(*reading[:3], 0, 0, 0) for reading in readings], readings]


class Counts(Case):
    def test_each_interval_is_scaled_by_itself(self):
        for first, second, count, coverage in [((1000, 100, 100), (1100, 200, 110), 1000, 10), ((1000, 100, 50), (1010, 200, 150), 10, 100)]:
            data = counted([{"name": "cycles"}], [(0, 0, 1, *first)], [(0, 0, 1, *second)])
            total = self.report(data)["total"]
            self.assertEqual((total["events"], total["metrics"]["cycles_coverage_pct"]), ({"cycles": count}, coverage))
            self.assertEqual("1,000 (10%)" in self.out("report", "-", input=data), coverage == 10)

    def test_not_counted_is_never_zero(self):
        report = self.report(counted([{"name": "cycles"}], *from_zero((0, 0, 1, 0, 9, 9), (0, 1, 2, 0, 9, 0), (0, 2, 3, 5, 9, 9))))
        self.assertEqual([cpu["events"]["cycles"] for cpu in report["cpus"]], [0, None, 5, None])
        self.assertEqual((report["total"]["events"], report["total"]["events_complete"]), ({"cycles": 5}, False))
        self.assertEqual(by("code", report["notes"])["event-not-counted"]["cpus"], "1")

    def test_a_reopened_counter_loses_one_interval(self):
        data = counted([{"name": "cs"}], *([(0, 0, id, value, value, value)] for id, value in [(1, 10), (1, 30), (2, 1), (2, 21)]))
        self.assertRegex(self.out("report", "-", "--by", "cpu", "--fields", "cs,cs_per_s", input=data), r"cpu0 +>=40 +20.0\n")

    def test_events_are_columns_and_make_metrics(self):
        data = counted([{"name": "cycles"}, {"name": "instructions"}, {"name": "cache-misses"}],
                       *from_zero((0, 0, 1, 100, 9, 9), (1, 0, 2, 250, 9, 9), (2, 0, 3, 12, 9, 9), (2, 3, 4, 20, 9, 9)))
        report = self.report(data, "--metric", "each=cache-misses/pulled")
        self.assertEqual((report["total"]["metrics"]["ipc"], report["total"]["metrics"]["each"]), (2.5, 8))
        self.assertEqual([d["cpu_total"]["events"]["cache-misses"] for d in report["domains"]], [32, 12, 20])
        self.assertEqual(self.out("report", "-", "--csv", "--by", "cpu", "--fields", "cache-misses", "--sort=-cache-misses", input=data).split()[1:3],
                         ["3,balanced,true,20", "0,balanced,true,12"])
        paths = [self.write("a", data), self.write("b", counted([{"name": "cycles"}], *from_zero((0, 0, 1, 150, 9, 9))))]
        self.assertRegex(self.out("diff", *paths), r"cycles +run +100 +150 +\+50%")

    def test_an_event_with_the_name_of_a_field_gets_a_prefix(self):
        data = counted([{"name": "wait_ns"}], *from_zero((0, 0, 1, 100, 9, 9)))
        self.assertEqual(self.out("report", "-", "--csv", "--by", "cpu", "-C", 0, "--fields", "event_wait_ns", input=data).split()[1], "0,balanced,true,100")

    def test_bus_counts_belong_to_no_cpu(self):
        events = [{"name": name, "pmu": "imx8_ddr0"} for name in ["cycles", "rd", "wr"]]
        data = counted(events, *from_zero((0, 0, 1, 80211300, 9, 9), (1, 0, 2, 12556342, 9, 9), (2, 0, 3, 32476, 9, 9)))
        report = self.report(data, "--metric", "load=100*(rd+wr)/cycles")
        self.assertEqual((report["total"]["events"], report["cpus"][0]["events"]), ({}, {}))
        self.assertEqual(report["pmus"][0]["events"], {"cycles": 80211300, "rd": 12556342, "wr": 32476})
        self.assertAlmostEqual(report["pmus"][0]["metrics"]["load"], 15.69, places=2)

    def test_instances_add_up_by_package_and_are_scaled(self):
        data = counted([{"name": "read", "pmu": "uncore_imc", "scale": 2**-14, "unit": "MiB"}],
                       *from_zero((0, 0, 1, 2**14, 9, 9), (0, 0, 2, 2**15, 9, 9), (0, 2, 3, 2**16, 9, 9)),
                       topology="package 0-1\npackage 2-3\n")
        self.assertEqual([(pmu["cpus"], pmu["events"]["read"]) for pmu in self.report(data)["pmus"]], [(None, 7), ("0-1", 3), ("2-3", 4)])
        self.assertRegex(self.out("report", "-", input=data), r"\nread +7.00 MiB +3.00 MiB +4.00 MiB\n")

    def test_a_gauge_is_not_subtracted(self):
        data = counted([{"name": "margin", "gauge": True}], [(0, 0, 1, 50, 1, 1)], [(0, 0, 1, 40, 2, 2)], [(0, 0, 1, 30, 3, 3)])
        self.assertEqual(self.report(data)["total"]["events"], {"margin": 35})

    def test_list_events_shows_what_the_machine_has(self):
        listed = self.json("list", "events", "imx8*read*", "--sysroot", SYSROOTS / "soc")["events"]
        self.assertEqual(listed, [{"name": f"imx8_ddr0/{name}/", "kind": "bus"} for name in ["axid-read", "read-cycles"]])
        self.assertEqual([("cache-misses" in self.out("list", "events", "--sysroot", root)) for root in [SYSROOTS / "hybrid", self.dir]], [True, False])

    def test_an_event_that_cannot_be_counted_is_a_note(self):
        self.call("record", "-q", "--sysroot", self.sysroot(Machine()), "-e", "uncore_imc/cas_count_read/,sched:sched_switch", "true")
        report = self.json("report")
        self.assertEqual((codes(report["notes"]).count("event-unavailable"), set(report["total"]["events"].values())), (2, {None}))


# The part of Perfetto's schema that a trace may use, by the field numbers of perfetto_trace.proto.
SCHEMA = """syntax = "proto2";
message Trace { repeated Packet packet = 1; }
message Packet { optional Snapshot clocks = 6; optional uint64 timestamp = 8; required uint32 sequence = 10;
  optional Event event = 11; optional Track track = 60; }
message Track { required uint64 uuid = 1; required string name = 2; optional uint64 parent = 5; optional Counter counter = 8;
  optional int32 ordering = 11; optional int32 rank = 12; }
message Counter { optional string unit = 6; }
message Event { required int32 type = 9; required uint64 track = 11; optional string name = 23; optional double value = 44; }
message Snapshot { repeated Clock clock = 1; required int32 primary = 2; }
message Clock { required uint32 id = 1; required uint64 time = 2; }
"""


@needs("protoc")
class Perfetto(Case):
    def decode(self, *args, **options):
        """Gives the counters by track path, the instants, and protoc's text."""
        self.write("trace.proto", SCHEMA)
        done = subprocess.run(["protoc", "--decode=Trace", "trace.proto"], cwd=self.dir, capture_output=True, check=True,
                              input=self.call("export", "--format", "perfetto", *args, **options).stdout)
        text, paths, counters, instants = done.stdout.decode(), {None: ""}, {}, []
        self.assertEqual(done.stderr, b"")
        self.assertNotRegex(text, r"(?m)^ *\d+[: ]")  # a field that the schema lacks
        for packet in text.split("packet {")[1:]:
            fields = dict(re.findall(r'(\w+): "?([^"\n]*)', packet))
            if "uuid" in fields:
                paths[fields["uuid"]] = paths[fields.get("parent")] + "/" + fields["name"]
                if "counter {" in packet:
                    counters[paths[fields["uuid"]]] = []
            elif fields.get("type") == "4":
                counters[paths[fields["track"]]].append((int(fields["timestamp"]) / 1e9, None if fields["value"] == "nan" else float(fields["value"])))
            elif fields.get("type") == "3":
                instants.append(fields["name"])
        return counters, instants, text

    def test_tracks_nest_and_rates_start_their_intervals(self):
        data = counted([{"name": "cs"}, {"name": "rd", "pmu": "ddr"}],
                       *([(0, 1, 1, value, i, i), (1, 0, 2, 2 * value, i, i)] for i, value in enumerate([0, 10, 40])))
        counters, _, text = self.decode("-", input=data)
        self.assertEqual(counters["/schedstats/MC 0-3/SMT 0-1/cpu1/cs_per_s"], [(200, 10), (201, 30), (202, None)])
        self.assertEqual(counters["/schedstats/MC 0-3/pulled_per_s"], [(200, 4), (201, 4), (202, None)])
        self.assertEqual(counters["/schedstats/bus: machine/rd_per_s"], [(200, 20), (201, 60), (202, None)])
        self.assertEqual(re.findall(r"id: (\d)\s+time: (\d+)", text),
                         [("6", str(200 * 10**9)), ("3", str(100 * 10**9)), ("1", str(17 * 10**17))])

    def test_an_absent_value_is_not_0_and_a_slice_names_it_and_a_lower_bound(self):
        machine = Machine(2, [("MC", 2)])
        run = Recording().sample(machine, 0).sample(machine.tick().add(0, "MC", idle_lb_count=4, idle_lb_balanced=4), 1)
        run.sample(machine.tick(), 2).sample(machine.tick().add(0, run_delay=-150), 3)
        counters, _, text = self.decode("-", "-C", "0", "--fields", "failed_pct,run_delay", input=run.end().bytes())
        self.assertEqual(counters["/schedstats/MC 0 (spans 0-1)/cpu0/failed_pct"], [(200, 0), (201, None)])
        self.assertEqual(re.findall(r'timestamp: (\d+)0{9}\n[^}]*name: "(failed_pct has.*)"', text)[1::2],
                         [("201", "failed_pct has no value"), ("202", "failed_pct has no value, run_delay_per_s has no value")])

    def test_a_rebuild_is_an_instant(self):
        _, instants, _ = self.decode("--hz", "250", *pair("v17-offline-during"))
        self.assertEqual(instants, ["domains-rebuilt: CPUs 0-4,6-7", "cpu-removed: CPU 5"])

    def test_a_long_wait_is_one_slice_with_its_tasks_names(self):
        behind = [(8, 700, "backup")]
        run = traced(long_wait(7, 800, 1, 0.2, "api", behind, open=True), long_wait(7, 1300, 1, 0.2, "api", behind))
        packets = [dict(re.findall(r'(\w+): "?([^"\n]*)', packet)) for packet in self.decode("-", input=run)[2].split("packet {")]
        self.assertEqual([(packet["type"], int(packet["timestamp"]) / 1e9, packet.get("name")) for packet in packets if packet.get("type") in ("1", "2")],
                         [("1", 200.2, "api/7 waiting on CPU 1 behind backup/8"), ("2", 201.5, None)])

    def test_a_slice_has_its_time_under_a_quota_once(self):
        text = self.decode("-", input=traced(long_wait(7, 500, start=0.2, throttled=400)))[2]
        self.assertRegex(text, r"timestamp: 200700000000\n[^}]*type: 2")

    def test_it_needs_time(self):
        self.refuses("--hz", "export", "--format", "perfetto", *pair("v17-plain"))
        self.refuses("one sample", "export", "--format", "perfetto", "--hz", "250", pair("v17-plain")[0])


@needs("promtool")
class Prometheus(Case):
    def export(self, *args):
        text = self.out("export", "--format", "prometheus", *args)
        checked = subprocess.run(["promtool", "check", "metrics"], input=text, text=True, capture_output=True)
        self.assertEqual((checked.returncode, checked.stdout + checked.stderr), (0, ""))
        return dict(line.rsplit(" ", 1) for line in text.splitlines() if not line.startswith("#"))

    def test_raw_counters_for_each_cpu_and_level(self):
        for name in ["v15-offline-sibling", "v17-offline-sibling"]:
            counters, chain = parse(pair(name)[1].read_text())[0]
            series = self.export(pair(name)[1])
            self.assertEqual(series['schedstats_run_delay_seconds_total{cpu="0"}'].replace(".", "").lstrip("0"), str(counters["run_delay"]))
            self.assertEqual(series['schedstats_lb_count_total{cpu="0",level="MC",idle_type="idle"}'], str(chain[0][1]["idle_lb_count"]))

    def test_frozen_counters_are_left_out_and_the_switch_alone(self):
        root = self.sysroot(Machine().tick())
        self.write("root/proc/sys/kernel/osrelease", 'a"b\\c\n')
        series = self.export("--sysroot", root)
        self.assertEqual((series["schedstats_enabled"], series['schedstats_pcount_total{cpu="3"}']), ("0", "10"))
        self.assertIn(r'schedstats_info{version="17",kernel="a\"b\\c"}', series)
        self.assertNotIn('schedstats_sched_count_total{cpu="3"}', series)
        self.assertEqual(self.export("--sysroot", self.sysroot(Machine().tick(), "1\n"))['schedstats_sched_count_total{cpu="3"}'], "20")

    def test_the_file_is_replaced_in_one_step(self):
        path = self.write("out/node.prom", "old")
        with open(path) as reader:
            self.refuses("CONFIG_SCHEDSTATS", "export", "--format", "prometheus", "--sysroot", self.dir, "-o", path)
            self.call("export", "--format", "prometheus", "-o", path, pair("v17-plain")[0])
            self.assertEqual((reader.read(), path.read_text()[:6], list(path.parent.iterdir())), ("old", "# HELP", [path]))
        self.refuses("names an input", "export", "--format", "prometheus", "-o", path, path, status=2)

    def test_the_example_rules_are_valid_and_use_real_series(self):
        rules = FIXTURES.parent / "contrib/prometheus/schedstats.rules.yml"
        subprocess.run(["promtool", "check", "rules", rules], check=True, capture_output=True)
        exported = {key.split("{")[0] for key in self.export("--sysroot", self.sysroot(Machine(), "1\n"))}
        self.assertLessEqual(set(re.findall(r"\bschedstats_\w+", rules.read_text())), exported)
