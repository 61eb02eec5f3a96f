"""Reads `find`, whose arguments are a small language of their own."""

import os
from collections.abc import Iterator, Sequence

from runtime.shell.actions import FileEffect
from runtime.shell.find_tests import selection
from runtime.shell.findings import UNKNOWN, Call, Findings, absolute
from runtime.shell.options import parse_options
from runtime.shell.programs import names

_FLAGS = names("""
    ! ( ) , -a -and -o -or -not -true -false -print -print0 -ls -prune -quit -depth -empty -executable -readable
    -writable -xdev -mount -daystart -nouser -nogroup -noleaf
""")
_VALUED = names("""
    -name -iname -path -ipath -wholename -iwholename -regex -iregex -regextype -lname -ilname -type -xtype -size -perm
    -user -group -uid -gid -links -inum -samefile -fstype -maxdepth -mindepth -printf -newer -anewer -cnewer -newermt
    -newerct -mtime -atime -ctime -mmin -amin -cmin
""")


def read_find(call: Call, findings: Findings) -> list[Call]:
    """Notes what find itself writes, and gives the calls of its `-exec`.

    `-delete` and `-exec rm` name the whole of each starting folder. Only the action tells which files will match.
    """
    words = list(call.arguments)
    follows_links = False
    while words and words[0] in ("-H", "-L", "-P", "-E"):
        follows_links = words.pop(0) in ("-H", "-L") or follows_links
    starts = []
    while words and not words[0].startswith("-") and words[0] not in _FLAGS:
        starts.append(words.pop(0))
    if any(start.startswith(UNKNOWN) for start in starts):
        findings.unread()
    starts = starts or ["."]

    calls = []
    deletes = False
    remaining = iter(words)
    for word in remaining:
        if word in _VALUED:
            next(remaining, "")
        elif word == "-delete":
            deletes = True
        elif word in ("-fprint", "-fprint0", "-fls", "-fprintf"):
            findings.write(next(remaining, ""), call.folder)
            if word == "-fprintf":
                next(remaining, "")
        elif word in ("-exec", "-execdir", "-ok", "-okdir"):
            command = _command(remaining)
            if not command or any(part.startswith(UNKNOWN) for part in command):  # it may be the closing `;`
                findings.unread()
            deletes = deletes or (command[:1] == ["rm"] and "{}" in command)
            # A match starts as a starting point does, so it is never an option.
            command = [part.replace("{}", "./" + UNKNOWN) for part in command]
            if command:
                calls.append(Call(command, UNKNOWN if word.endswith("dir") else call.folder, call.environment))
        elif word not in _FLAGS:
            findings.unread()
    if deletes:
        if follows_links:
            findings.unread()
        for start in starts:
            findings.remove(start, call.folder)
    _note_first_action(words, starts, call.folder, findings)
    return calls


def _note_first_action(words: Sequence[str], starts: Sequence[str], folder: str, findings: Findings) -> None:
    at = next((index for index, word in enumerate(words) if word in ("-delete", "-exec", "-execdir")), None)
    if at is None:
        return
    program, *arguments = ["rm", "{}"] if words[at] == "-delete" else _command(iter(words[at + 1 :])) or [""]
    options = parse_options(arguments, attached="-i")
    if program == "rm" and "{}" in arguments:
        effect = FileEffect.REMOVE
    elif program in ("sed", "perl") and "{}" in arguments and options.has("-i --in-place"):
        effect = FileEffect.CHANGE
    else:
        return
    with_folders = program == "rm" and options.has("-r -R --recursive")
    for start in starts:
        if (path := absolute(start, folder)) != UNKNOWN:
            path = os.path.realpath(path)
            if selects := selection(words[:at], start, path, with_folders):
                findings.act(effect, path, selects)


def _command(remaining: Iterator[str]) -> list[str]:
    """The words up to the end of an `-exec`. With `+`, the last stands for many."""
    command: list[str] = []
    for word in remaining:
        if word == ";":
            break
        if word == "+" and command[-1:] == ["{}"]:
            return [*command, "{}"]
        command.append(word)
    return command
