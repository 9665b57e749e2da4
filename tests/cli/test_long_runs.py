"""Long runs keep their threads and intervals outside memory, and lose none of them."""
import csv
import io
import subprocess
import sys

from support import ENV, TOP, Case

SECONDS = 3000


class LongRuns(Case):
    def setUp(self):
        super().setUp()
        subprocess.run([sys.executable, TOP / "tests/bench/churn", self.dir / "schedstats.data", str(SECONDS)], check=True)

    def table(self, *args, **options):
        return list(csv.DictReader(io.StringIO(self.out("report", "--csv", *args, **options))))

    def test_every_thread_and_interval_is_there_with_or_without_a_temporary_file(self):
        threads = self.table("--by", "thread")
        # As tests/bench/churn makes them: thread n has been read at an age of up to 3 seconds.
        expected = {1000 + n: min(SECONDS - n // 5, 3) * (3 * 10**8 + n * 7919 % 10**8) for n in range(5 * SECONDS)}
        self.assertEqual([(int(row["tid"]), int(row["wait_ns"])) for row in threads],
                         sorted(expected.items(), key=lambda thread: -thread[1]))

        report = self.json("report", "--by", "time")
        self.assertEqual([victim["tid"] for victim in report["findings"][0]["victims"]], [int(row["tid"]) for row in threads[:3]])
        waits = [interval["counters"]["wait_ns"] for interval in report["intervals"]]
        self.assertEqual((len(waits), sum(waits)), (SECONDS, report["total"]["counters"]["wait_ns"]))
        self.assertEqual(sum(interval["levels"][2]["metrics"]["attempts"] for interval in report["intervals"]),
                         report["levels"][2]["metrics"]["attempts"])
        self.assertEqual([int(row["wait_ns"]) for row in self.table("--by", "time", "--sort", "-wait_ns")], sorted(waits, reverse=True))
        self.assertEqual(self.json("report", "--by", "time", env={**ENV, "TMPDIR": str(self.dir / "none")}), report)
