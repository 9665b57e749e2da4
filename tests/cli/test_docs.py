"""The manuals, the completions and the examples agree with the program."""
import re
import shlex
import shutil
import subprocess
import sys

from support import ENV, FIXTURES, PROGRAM, TOP, Case, needs

COMPLETIONS = TOP / "contrib/completions"
MANUAL = (TOP / "man/schedstats.1").read_text().replace("\\-", "-")


class Agreement(Case):
    def helps(self):
        commands = re.findall(r"(?m)^  (\w+)  ", self.out("--help"))
        self.assertEqual(len(commands), 10)
        return {command: {flag for line in re.findall(r"(?m)^  (-\w,|   ) (--[\w-]+)", self.out(command, "--help"))
                          for flag in map(lambda word: word.strip(" ,"), line) if flag} for command in commands}

    def shell(self, *argv):
        env = {**ENV, "PATH": f"{PROGRAM.rsplit('/', 1)[0]}:{ENV['PATH']}", "HOME": str(self.dir)}
        return set(subprocess.run(argv, capture_output=True, text=True, check=True, env=env, cwd=self.dir).stdout.split("\n")) - {""}

    def bash(self, line):
        return self.shell("bash", "-c", f'. {COMPLETIONS}/schedstats; COMP_WORDS=(schedstats {line}); '
                          'COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _schedstats; printf "%s\\n" "${COMPREPLY[@]}"')

    def fish(self, line):
        return {line.split("\t")[0] for line in self.shell(
            "fish", "--no-config", "-c", f"source {COMPLETIONS}/schedstats.fish; complete -C 'schedstats {line}'")}

    def zsh(self, command):
        specs = self.shell("zsh", "-fc", '_arguments() { print -rl -- "$@"; }; '
                           f"words=(schedstats {command} -); CURRENT=3; . {COMPLETIONS}/_schedstats")
        return {found[1] for spec in specs if (found := re.match(r"\*(--?\w[\w-]*)", spec))}

    @needs("fish", "zsh")
    def test_help_the_manual_and_each_shell_have_the_same_options(self):
        helps = self.helps()
        options = MANUAL.split(".SH OPTIONS")[1].split("\n.SH ")[0]
        self.assertEqual({flag for head in re.findall(r"(?m)^\.TP\n(.*)", options) for flag in re.findall(r"(?<![\w,])--?[a-zA-Z][\w-]*", head.replace("\\fB", " "))},
                         set().union(*helps.values()))
        for command, flags in helps.items():
            self.assertIn(f"schedstats {command}", MANUAL)
            self.assertEqual([self.bash(f"{command} -"), self.fish(f"{command} -"), self.zsh(command)], [flags] * 3, command)

    @needs("fish")
    def test_completions_know_values(self):
        for shell in [self.bash, self.fish]:
            self.assertEqual(shell("report --by th"), {"thread"})
            self.assertEqual(shell("report --fields pcount,run_de"), {"pcount,run_delay"})
            self.assertEqual(shell("explain yield-"), {"yield-storm"})

    def test_the_completions_are_up_to_date(self):
        subprocess.run([sys.executable, TOP / "build-aux/completions.py", PROGRAM, self.dir], check=True)
        for path in COMPLETIONS.iterdir():
            self.assertEqual((self.dir / path.name).read_text(), path.read_text())

    def test_the_manual_has_every_field_and_finding(self):
        names = [field["name"] for field in self.json("list", "fields")["fields"]]
        for name in names + re.findall(r"(?m)^(\S+) +finding", self.out("list", "codes")):
            self.assertRegex(MANUAL, rf"{name}\b|TYPE_{name.split('_', 1)[-1]}\b", name)

    def test_every_note_that_the_code_makes_is_explained(self):
        source = "".join(path.read_text() for folder in ["parse", "report", "schedstats", "tui"] for path in (TOP / folder).rglob("*.c"))
        self.call("explain", *set(re.findall(r'notes_add\([^,"]+,\s+"([\w-]+)"', source)))

    def test_every_row_of_a_diff_is_explained(self):
        rows = self.json("diff", FIXTURES / "walkthrough/slow.data", FIXTURES / "walkthrough/fixed.data")["rows"]
        self.call("explain", *{row["name"] for row in rows})

    def test_the_package_has_the_programs_version(self):
        self.assertEqual((TOP / "debian/changelog").read_text().split()[1], f"({self.out('--version').split()[1]})")


class Examples(Case):
    def test_the_output_shown_is_what_the_commands_print(self):
        """The commands that record are run by the guest tests; these read what they once recorded."""
        checked = 0
        for page in [TOP / "README.md", *(TOP / "docs").glob("*.md")]:
            for block in re.findall(r"(?s)```console\n(.*?)```", page.read_text()):
                for command, output in re.findall(r"(?ms)^[$#] ([^\n]*(?:\n> [^\n]*)*)\n(.*?)(?=^[$#] |\Z)", block):
                    if output and command.startswith(("schedstats", "sudo schedstats")):
                        command, _, lines = command.partition(" | head -n ")
                        words = ["report"] if " record " in command else shlex.split(command)[1:]
                        done = self.call(*words, cwd=FIXTURES / "walkthrough", status=None)
                        printed = (done.stdout.decode() + done.err).splitlines(keepends=True)
                        self.assertEqual("".join(printed[:int(lines or len(printed))]), output, command)
                        checked += 1
        self.assertGreaterEqual(checked, 5)

    def test_every_link_leads_to_a_file_or_a_heading(self):
        links = [(page, *link) for page in [*TOP.glob("*.md"), *(TOP / "docs").rglob("*.md")]
                 for link in re.findall(r"\]\(([^)#]+)#?([^)]*)\)", page.read_text())]
        for page, path, heading in links:
            self.assertTrue((page.parent / path).exists(), f"{page}: {path}")
            if heading:
                self.assertRegex((page.parent / path).read_text(), rf"(?im)^#+ {heading.replace('-', '.')}\??$", page)
        linked = {(page.parent / path).resolve() for page, path, _ in links if page.name == "README.md"}
        self.assertLessEqual({page.resolve() for page in (TOP / "docs").rglob("*.md")}, linked)

    def test_each_command_has_an_example_that_works(self):
        """One that needs the live machine has only its options checked, which --help does on its way."""
        for name in ["schedstats", "old", "new"]:
            shutil.copy(FIXTURES / "walkthrough/pinned.data", self.dir / f"{name}.data")
        for name in ["before.txt", "after.txt"]:
            shutil.copy(FIXTURES / "captures/v17-pinned" / name, self.dir)
        for command in re.findall(r"(?m)^  (\w+)  ", self.out("--help")):
            examples = re.findall(r"(?m)^  (sudo )?schedstats (.*)", self.out(command, "--help").replace("\\\n", ""))
            self.assertTrue(examples, command)
            for sudo, line in examples:
                words = shlex.split(line)
                self.assertEqual(words[0], command)
                if sudo or command == "browse" or words == ["topology"]:
                    words.insert(words.index("--") if "--" in words else len(words), "--help")
                self.call(*words)
