"""Inputs for the tests of Markdown and HTML, and a reader of HTML."""
import html.parser

from support import Machine, Recording, cgroup, cpu_waits, long_wait, traced_task

# Each would be markup, a link or a mention somewhere. A thread's name has at most 15 bytes.
NAMES = ["<script>x()", "</title><b>", "a|b`c`*d*_e_", "[x](y)![z](w)", "@user #12 &lt;", "www.a.io a@b.io", "\"'><img src=x>", "~~s~~ $m$ \\"]
COMMAND = "</code></style><script>document.title='run'</script> http://x.io/ :smile:"


def hostile(*details, seconds=3):
    """A traced run that has NAMES wherever a name can be."""
    machine = Machine()
    run = Recording({"type": "command", "argv": [COMMAND]}, {"type": "note", "code": "x", "message": COMMAND},
                    {"type": "score", "name": NAMES[0], "value": 1}, *details, tasks="all", kernel=NAMES[1])
    run.sample(machine, 0, traced=True)
    for second in range(1, seconds + 1):
        run.sample(machine.tick().add(0, run_delay=10**9).add(0, "MC", idle_lb_count=9), second, {
            "tasks": "".join(traced_task(10 * second + i, 300 + i, name=name, cgroup=f"/{i}{name.replace('/', '')}", flags="w") for i, name in enumerate(NAMES)),
            "cgroups": cgroup("/", second) + "".join(cgroup(f"/{i}{name.replace('/', '')}", second * (i + 1)) for i, name in enumerate(NAMES)),
            "trace": cpu_waits(0, 1, 2, 300) + "wakeup 0 2 5\n" + long_wait(10 * second, 300, name=NAMES[0], start=second - 0.5, behind=[(11, 290, NAMES[6])]),
        }, traced=True)
    return run.end(exit_status=0, elapsed_ns="1").bytes()


class Page(html.parser.HTMLParser):
    """Has `tags` with their attributes, the `text` that a reader sees, and the `rows` of all tables."""

    def __init__(self, source):
        super().__init__()
        self.tags, self.text, self.rows, self.open = [], "", [], []
        self.feed(source)
        assert not self.open, self.open

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.open += [tag] * (tag not in ("meta", "wbr"))
        if tag == "tr":
            self.rows.append([])
        if tag in ("td", "th"):
            self.rows[-1].append("")

    def handle_endtag(self, tag):
        assert self.open.pop() == tag

    def handle_data(self, data):
        data = data.replace("\u2060", "")
        if not {"script", "style"} & set(self.open):
            self.text += data
        if {"td", "th"} & set(self.open) and "svg" not in self.open:
            self.rows[-1][-1] += data

    def heat(self, cpus, index=0):
        """A row of the first heat map, or of the second."""
        row = [attributes for _, attributes in self.tags if attributes.get("data-cpus") == cpus][index]
        return {"values": row["data-values"].split(), "shades": row["data-shades"],
                "details": [int(number or 0) for number in row["data-details"].split(" ")]}

    def names(self):
        return {tag for tag, _ in self.tags}
