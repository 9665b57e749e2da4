"""Dependencies point one way, as docs/architecture.md draws them."""
import graphlib
import re
import subprocess
from pathlib import Path

from support import PROGRAM, TOP, Case

LAYERS = ["lib", "parse", "report/topology", "report/accounting", "report/sources", "report/waiting", "report/metrics", "report/tables",
          "report/findings", "report/compare", "report", "report/format", "tui", "schedstats/capture", "schedstats"]
FILES = [str(path.relative_to(TOP)) for top in LAYERS if "/" not in top for path in (TOP / top).rglob("*.[ch]")]


def layer(path):
    return LAYERS.index(max((name for name in LAYERS if path.startswith(name + "/")), key=len))


def includes(path):
    return re.findall(r'(?m)^#include "(.*)"', (TOP / path).read_text())


class Layout(Case):
    def assert_no_circle(self, graph):
        self.assertGreater(sum(map(len, graph.values())), 300)
        try:
            graphlib.TopologicalSorter({module: used - {module} for module, used in graph.items()}).prepare()
        except graphlib.CycleError as error:
            self.fail(" <- ".join(error.args[1]))

    def test_no_file_includes_a_higher_layer(self):
        self.assertEqual([(path, header) for path in FILES for header in includes(path) if layer(header) > layer(path)], [])

    def test_capture_does_not_analyse(self):
        self.assertEqual([(path, header) for path in FILES for header in includes(path)
                          if path.startswith("schedstats/capture/") and header.startswith(("report/", "tui/"))], [])

    def test_no_modules_include_each_other(self):
        graph = {}
        for path in FILES:
            graph.setdefault(path[:-2], set()).update(header[:-2] for header in includes(path))
        self.assert_no_circle(graph)

    def test_no_modules_call_each_other(self):
        build, defined, used = Path(PROGRAM).parents[1], {}, {}
        for module in {path[:-2] for path in FILES if (build / path).with_suffix(".o").exists()}:
            for line in subprocess.check_output(["nm", "-gP", build / f"{module}.o"], text=True).splitlines():
                symbol, kind = line.split()[:2]
                if kind == "U":
                    used.setdefault(module, set()).add(symbol)
                elif kind in "TDRB":
                    defined[symbol] = module
        self.assert_no_circle({module: {defined[symbol] for symbol in symbols if symbol in defined} for module, symbols in used.items()})
