#!/usr/bin/env python3
"""Write the bash, zsh and fish completions from --help: completions.py PROGRAM DIRECTORY"""
import re
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

NOTICE = "# Written by `make completions` from --help.\n"
FIELDS = "schedstats list fields 2>/dev/null | sed '1d; s/ .*//'"
EVENTS = "schedstats list events 2>/dev/null | sed 's/ .*//'"
CODES = "schedstats list codes 2>/dev/null | sed '1d; s/ .*//'"
# The options whose values are lists of names that the program prints.
LISTS = {"fields": FIELDS, "sort": FIELDS, "events": EVENTS}
# What a command takes besides options, if not files.
WORDS = {"list": "echo fields; echo codes; echo events", "explain": f"{FIELDS}; {CODES}", "top": "true"}


@dataclass
class Option:
    letter: str
    name: str
    value: str
    help: str

    @property
    def flags(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]

    @property
    def choices(self) -> str:
        return self.value.replace("|", " ") if "|" in self.value else ""

    @property
    def is_path(self) -> bool:
        return self.value in ("FILE", "DIR")


@dataclass
class Command:
    name: str
    help: str
    options: list[Option]


def help_of(program: str, *words: str) -> str:
    return subprocess.run([program, *words, "--help"], capture_output=True, text=True, check=True).stdout


def read_commands(program: str) -> list[Command]:
    listed = help_of(program).split("Commands:\n")[1].split("\n\n")[0]
    option = r"(?m)^  (?:-(\w),|   ) --([\w-]+)(?: (\S+))?\s\s+(.*)"
    return [Command(name, text, [Option(*found) for found in re.findall(option, help_of(program, name))])
            for name, text in re.findall(r"(?m)^  (\w+) +(.*)", listed)]


def bash(commands: list[Command]) -> str:
    values: dict[str, str] = {}
    flags = ""
    for command in commands:
        flags += f"\t{command.name}) flags='{' '.join(f for o in command.options for f in o.flags)}' ;;\n"
        for option in command.options:
            if option.name in LISTS:
                action = f'_schedstats_list "$({LISTS[option.name]})"; return'
            elif option.choices:
                action = f"_schedstats_offer '{option.choices}'; return"
            else:
                action = "return" if option.is_path else "compopt +o default 2>/dev/null; return"
            if option.value:
                values.setdefault(" | ".join(option.flags), action)
    cases = "".join(f"\t{pattern}) {action} ;;\n" for pattern, action in values.items())
    words = "".join(f'\t{name}) _schedstats_offer "$({source})" ;;\n' for name, source in WORDS.items())
    return f"""# shellcheck shell=bash
{NOTICE}
_schedstats_offer() {{
	mapfile -t COMPREPLY < <(compgen -W "$1" -- "$current")
}}

# Completes the last name of a list with commas, which in --sort may follow a minus.
_schedstats_list() {{
	local last=${{current##*,}}
	last=${{last#-}}
	mapfile -t COMPREPLY < <(compgen -P "${{current%"$last"}}" -W "$1" -- "$last")
}}

_schedstats() {{
	local current=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} command='' flags i
	for ((i = 1; i < COMP_CWORD; i++)); do
		case $command:${{COMP_WORDS[i]}} in
		record:--)
			declare -F _command_offset >/dev/null && _command_offset $((i + 1))
			return
			;;
		{" | ".join(":" + command.name for command in commands)}) command=${{COMP_WORDS[i]}} ;;
		esac
	done
	[[ $current == = ]] && current=
	[[ $previous == = ]] && previous=${{COMP_WORDS[COMP_CWORD - 2]}}
	case $previous in
{cases}	esac
	case $command in
{flags}	*) _schedstats_offer '{" ".join(command.name for command in commands)} --help --version'; return ;;
	esac
	if [[ $current == -* ]]; then
		_schedstats_offer "$flags"
		return
	fi
	case $command in
{words}	esac
}}

complete -o default -F _schedstats schedstats
"""


def zsh_option(option: Option) -> str:
    text = re.sub(r"([\[\]:])", r"\\\1", option.help).replace("'", "")
    if option.name in LISTS:
        action = "_schedstats_events" if option.name == "events" else "_schedstats_fields"
    else:
        action = f"({option.choices})" if option.choices else "_files" if option.is_path else " "
    value = f":{option.name}:{action}" if option.value else ""
    return "".join(f"\t\t\t'*{flag}{('=' if flag[1] == '-' else '+') if option.value else ''}[{text}]{value}' \\\n"
                   for flag in option.flags)


def zsh(commands: list[Command]) -> str:
    cases = ""
    for command in commands:
        rest = {"record": "*::command:_normal"}.get(command.name, "*:input:_files")
        if command.name in WORDS:
            rest = f"*:word:{{compadd -- $({WORDS[command.name]})}}".replace("'", '"')
        cases += (f"\t{command.name})\n\t\t_arguments -S \\\n" + "".join(map(zsh_option, command.options))
                  + f"\t\t\t'{rest}'\n\t\t;;\n")
    described = "".join(f'\t\t"{command.name}:{command.help}"\n' for command in commands)
    return f"""#compdef schedstats
{NOTICE}
_schedstats_fields() {{
	compset -P '*,'
	compset -P -
	compadd -- $({FIELDS})
}}

_schedstats_events() {{
	compset -P '*,'
	compadd -- $({EVENTS})
}}

_schedstats() {{
	local -a known=(
{described}	)
	if ((CURRENT == 2)); then
		_describe command known
		return
	fi
	shift words
	((CURRENT--))
	case $words[1] in
{cases}	esac
}}

_schedstats "$@"
"""


def fish(commands: list[Command]) -> str:
    lines = [f'function __schedstats_{name}\n\t{source}\nend' for name, source in {"fields": FIELDS, "events": EVENTS}.items()]
    for command in commands:
        start = f"complete -c schedstats -n '__fish_seen_subcommand_from {command.name}'"
        lines.append(f'\ncomplete -c schedstats -n __fish_use_subcommand -f -a {command.name} -d "{command.help}"')
        if command.name in WORDS:
            lines.append(f'{start} -f -a "({WORDS[command.name]})"')
        for option in command.options:
            if option.name in LISTS:
                value = f" -x -a '(__fish_complete_list , __schedstats_{'events' if option.name == 'events' else 'fields'})'"
            else:
                value = f" -x -a '{option.choices}'" if option.choices else " -r" if option.is_path else " -x" * bool(option.value)
            lines.append(f'{start}{f" -s {option.letter}" * bool(option.letter)} -l {option.name}{value} -d "{option.help}"')
    return NOTICE + "\n" + "\n".join(lines) + "\n"


def main(program: str, directory: Path) -> None:
    commands = read_commands(program)
    for name, write in [("schedstats", bash), ("_schedstats", zsh), ("schedstats.fish", fish)]:
        (directory / name).write_text(write(commands))


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
