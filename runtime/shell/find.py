"""Reads `find`, whose arguments are a small language of their own."""

from collections.abc import Iterator

from runtime.shell.findings import UNKNOWN, Call, Findings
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

    Which files will match is not worked out, so `-delete` and `-exec rm` count for the whole of each starting folder.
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
    return calls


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
