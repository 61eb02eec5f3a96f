"""Reads one start of a program: finds it in the tables, and follows it if it starts another."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatch
from typing import NamedTuple

from runtime.shell import file_tools, patch_tools, programs, text_tools
from runtime.shell.actions import FileEffect, GitAction
from runtime.shell.find import read_find
from runtime.shell.findings import UNKNOWN, Call, Findings, absolute
from runtime.shell.git_commands import read_git
from runtime.shell.options import may_have, parse_options

_READERS: Mapping[str, Callable[[Call, Findings], None]] = {
    **file_tools.READERS,
    **text_tools.READERS,
    **patch_tools.READERS,
    "git": read_git,
}


class Script(NamedTuple):
    """The text that a shell is started with, as by `sh -c`."""

    text: str
    folder: str
    environment: Mapping[str, str]
    positionals: Sequence[str] = ()  # from `$0` on


def read_call(call: Call, findings: Findings) -> list[Script]:
    """Notes what the program does. Gives the shell texts that it runs, which are still to be read."""
    scripts = []
    waiting = [call]
    while waiting:
        call = waiting.pop()
        findings.step(1 + len(call.words) // 10)
        findings.runs_in(call.folder)
        name = _known_name(call.words[0])
        if call.arguments and f"{name} {call.words[1]}" in programs.WRAPPERS.keys() | programs.FORMATTERS.keys():
            name, call = f"{name} {call.words[1]}", call._replace(words=call.arguments)
        if name in programs.VIEWERS:
            for word in call.arguments:
                findings.reads(word, call.folder)
        if _waits(name, call.arguments):
            findings.may_take_long = True
        if _only_prints(name, call.arguments):
            continue
        if name in programs.SHELLS:
            scripts += _shell(call, findings)
        elif name in programs.WRAPPERS:
            waiting += _unwrap(programs.WRAPPERS[name], call, findings)
        elif name == "xargs":
            waiting += _xargs(call, findings)
        elif name == "find":
            waiting += reversed(read_find(call, findings))
        elif name == "python":
            waiting += _python(call, findings)
        elif name in programs.FORMATTERS:
            _format(programs.FORMATTERS[name], call, findings)
        elif name in programs.PRINTERS:
            _print(programs.PRINTERS[name], call, findings)
        elif name == "gh" and list(call.arguments[:2]) == ["pr", "checkout"]:
            findings.unread()
            findings.actions.append(GitAction("switch", ["--detach"], call.folder))
        elif name in _READERS:
            _READERS[name](call, findings)
        else:
            findings.unread()
    return scripts


def _known_name(word: str) -> str:
    """The name under which the tables may know the program, or "" if it is in a folder where they do not."""
    folder, name = os.path.split(word)
    name = name.removesuffix(".exe")
    if re.fullmatch(r"python[0-9.]*", name):
        name = "python"
    if " " in name:
        return ""
    if not folder or folder in programs.SYSTEM_FOLDERS:
        return name
    is_tool = name in ("python", "bach", "ruff") or name in programs.FORMATTERS
    return name if is_tool and os.path.basename(folder) in programs.TOOL_FOLDERS else ""


def _waits(name: str, arguments: Sequence[str]) -> bool:
    """bach's own commands wait for locks, answers and mail."""
    if name == "tail":
        return may_have(arguments, "-f -F --follow")
    return name in ("sleep", "bach") or (name in programs.FORMATTERS and "--watch" in arguments)


def _only_prints(name: str, arguments: Sequence[str]) -> bool:
    if name in programs.READ_ONLY or (name, *arguments) in programs.READ_ONLY_COMMANDS:
        return True
    if name in programs.READ_ONLY_WITHOUT:
        return not may_have(arguments, programs.READ_ONLY_WITHOUT[name])
    if name == "command":
        return bool(arguments) and arguments[0] in ("-v", "-V")
    if name == "bach":
        return _is_recorded_by_bach(arguments)
    return name in programs.SHOW_VERSION and list(arguments) == ["--version"]


def _is_recorded_by_bach(arguments: Sequence[str]) -> bool:
    if arguments and arguments[0] == "msg":  # a message may be any text, and `msg` has no -o
        return True
    return not may_have(arguments, "-o --output") and programs.BACH_UNRECORDED.isdisjoint(arguments)


def _shell(call: Call, findings: Findings) -> list[Script]:
    options = parse_options(call.arguments, valued="-o", stops=True)
    is_plain = programs.HARMLESS_SHELL_OPTIONS.issuperset(value or name for name, value in options.given)
    if not is_plain or not options.has("-c") or not options.operands or UNKNOWN in options.operands[0]:
        findings.unread()
        return []
    return [Script(options.operands[0], call.folder, call.environment, options.operands[1:])]


def _unwrap(wrapper: programs.Wrapper, call: Call, findings: Findings) -> list[Call]:
    options = parse_options(call.arguments, wrapper.valued, stops=True)
    if wrapper.detaches and not options.has("-w --wait"):
        findings.starts_background = True
    if wrapper.is_unread:
        findings.may_write_more()
    if not options.has_only(f"{wrapper.flags} {wrapper.valued}"):
        findings.unread()
        return []
    words = options.operands[wrapper.own_operands :]
    environment = dict(call.environment)
    if options.has("-i --ignore-environment -u --unset --user") or call.words[0].endswith("sudo"):
        environment = dict.fromkeys(environment, UNKNOWN)
    while wrapper.takes_assignments and words and "=" in words[0]:
        name, _, value = words.pop(0).partition("=")
        if UNKNOWN in name or programs.is_steering(name, value):
            findings.unread()
        findings.assigns(name, value)
        environment[name] = value
    folder = call.folder
    for word in options.values(wrapper.folder)[-1:]:
        path = absolute(word, folder)
        folder = UNKNOWN if path == UNKNOWN else os.path.realpath(path)
    return [call._replace(words=words, folder=folder, environment=environment)] if words else []


def _xargs(call: Call, findings: Findings) -> list[Call]:
    valued = "-a -d -E -I -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars"
    options = parse_options(call.arguments, valued, attached="-i", stops=True)
    if not options.has_only(valued + " -0 -r -t -x -i --null --no-run-if-empty --verbose --replace"):
        findings.unread()
        return []
    words = options.operands or ["echo"]
    for placeholder in options.values("-I -i --replace"):
        if UNKNOWN in placeholder:
            findings.unread()
        words = [word.replace(placeholder or "{}", UNKNOWN) for word in words]
    if not options.has("-I -i --replace") or options.has("-L -n --max-args"):  # these may cancel -I
        words = [*words, UNKNOWN, UNKNOWN]
    return [call._replace(words=words)]


def _python(call: Call, findings: Findings) -> list[Call]:
    """`python -m black` names files as `black` does. A module of that name in the folder would run instead."""
    if len(call.words) > 2 and call.words[1] == "-m" and call.words[2] in ("ruff", "black", "isort"):
        findings.may_write_more()
        return [call._replace(words=call.words[2:])]
    findings.unread()
    return []


def _format(formatter: programs.Formatter, call: Call, findings: Findings) -> None:
    findings.may_write_more()  # formatters also write caches, load plug-ins or follow imports
    options = parse_options(call.arguments, formatter.valued)
    given = {name for name, _ in options.given}
    if given & {"--help", "-h", *formatter.unless.split()}:
        return
    if formatter.needs and given.isdisjoint(formatter.needs.split()):
        return
    left_out = ",".join(options.values("--exclude --extend-exclude --skip --ignore-pattern")).split(",")

    def selects(file: str) -> bool:
        return formatter.takes(file) and not any(pattern and fnmatch(file, f"*{pattern}*") for pattern in left_out)

    for word in options.operands or [formatter.default]:
        # What is not there is the value of an option that the table lacks, or a glob for the formatter to expand.
        path = absolute(word, call.folder)
        if path != UNKNOWN and os.path.exists(path):
            findings.act(FileEffect.CHANGE, findings.write(word, call.folder), selects)


def _print(printer: programs.Printer, call: Call, findings: Findings) -> None:
    options = parse_options(call.arguments, printer.valued)
    if options.is_in_doubt or options.has(printer.unread):
        findings.unread()
    outputs = options.values(printer.output)
    if printer.output_operand is not None:
        outputs += [word for word in options.operands[printer.output_operand :] if word != "-"]
    for word in outputs:
        is_own_input = word in options.operands[: printer.output_operand]
        findings.write_file(word, call.folder, FileEffect.CHANGE if is_own_input else FileEffect.OVERWRITE)
