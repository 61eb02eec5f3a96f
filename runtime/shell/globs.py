"""Expands braces and globs, within limits.

Both work on patterns, in which a backslash takes the special meaning from the next character, as quotes did.
"""

import os
import re
from fnmatch import fnmatchcase
from itertools import islice

from runtime.shell.findings import UNKNOWN, Findings, absolute
from runtime.shell.limits import MAX_EXPANSION, MAX_GLOB_ENTRIES

_ESCAPES = str.maketrans({character: "\\" + character for character in "\\*?[]{},~$"})


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def unescaped(pattern: str) -> str:
    return re.sub(r"(?s)\\(.)", r"\1", pattern) if "\\" in pattern else pattern


def expand_braces(pattern: str) -> list[str]:
    """`a{b,c}` gives `ab` and `ac`."""
    if "{" not in pattern:
        return [pattern]
    done: list[str] = []
    waiting = [pattern]
    for _ in range(2 * MAX_EXPANSION):
        current = waiting.pop()
        if alternatives := _first_braces(current):
            waiting += reversed(alternatives)
        else:
            done.append(current)
        if len(done) + len(waiting) > MAX_EXPANSION or (len(pattern) > 4096 and waiting):
            break
        if not waiting:
            return done
    return [UNKNOWN, UNKNOWN]


def _first_braces(pattern: str) -> list[str]:
    """The patterns that the first expandable pair of braces gives. There are none if it has no such pair."""
    opened: list[list[int]] = []  # for each open brace, its position and those of its commas
    found: list[int] = []
    for match in re.finditer(r"(?s)\\.|[{},]", pattern):
        if match[0] == "{":
            opened.append([match.start()])
        elif match[0] == "," and opened:
            opened[-1].append(match.start())
        elif match[0] == "}" and not opened and not found and "," in pattern:
            return [UNKNOWN, UNKNOWN]  # bash pairs the outer braces of `{a},b}`
        elif match[0] == "}" and opened:
            marks = [*opened.pop(), match.start()]
            is_expandable = len(marks) > 2 or pattern.find("..", marks[0], marks[1]) >= 0
            if is_expandable and (not found or marks[0] < found[0]):
                found = marks
    if not found:
        return []
    items = [pattern[found[index] + 1 : found[index + 1]] for index in range(len(found) - 1)]
    if len(items) == 1:
        items = _sequence(items[0])
    return [pattern[: found[0]] + item + pattern[found[-1] + 1 :] for item in items[: MAX_EXPANSION + 1]]


def _sequence(text: str) -> list[str]:
    """The numbers of `1..3`. Letters, steps and padding are left unknown."""
    match = re.fullmatch(r"(0|[1-9][0-9]{0,8})\.\.(0|[1-9][0-9]{0,8})", text)
    if not match:
        return [UNKNOWN, UNKNOWN]
    first, last = int(match[1]), int(match[2])
    step = 1 if first <= last else -1
    return [str(number) for number in range(first, last + step, step)[: MAX_EXPANSION + 1]]


def expand_glob(pattern: str, folder: str, findings: Findings) -> list[str]:
    """The names that a pattern matches, or else the pattern's own text, as the shell gives them."""
    text = unescaped(pattern)
    if not _has_wildcard(pattern):
        return [text]
    # Every match starts as the pattern does, which shows whether it can be taken for an option.
    unknown = re.split(r"[*?\[]", text)[0] + UNKNOWN
    # `**` and classes such as [[:alpha:]] depend on the shell and its settings.
    if absolute(text, folder) == UNKNOWN or "**" in pattern or "[:" in pattern:
        return [unknown, unknown]
    names = _matches(pattern, folder, findings)
    if names is None:
        return [unknown, unknown]
    if findings.has_unread_part or _may_match_new_file(text, folder, names, findings):
        return [*names, unknown]
    return names or [text]


def _has_wildcard(pattern: str) -> bool:
    bare = re.sub(r"(?s)\\.", "", pattern) if "\\" in pattern else pattern
    return "*" in bare or "?" in bare or "]" in bare.partition("[")[2]


def _matches(pattern: str, folder: str, findings: Findings) -> list[str] | None:
    """None if there are too many to look at."""
    entries_left = MAX_GLOB_ENTRIES
    names = [""]
    for index, part in enumerate(pattern.split("/")):
        starts = [name + "/" for name in names] if index else names
        if not _has_wildcard(part):
            names = [start + unescaped(part) for start in starts]
            continue
        wildcard = _for_fnmatch(part)
        names = []
        for start in starts:
            findings.step()
            entries = _entries(absolute(start, folder), entries_left + 1)
            entries_left -= len(entries)
            if not unescaped(part).startswith("."):
                entries = [entry for entry in entries if not entry.startswith(".")]
            names += [start + entry for entry in entries if fnmatchcase(entry, wildcard)]
            if entries_left < 0 or len(names) > MAX_EXPANSION:
                return None
    return sorted(name for name in names if os.path.lexists(absolute(name, folder)))


def _for_fnmatch(part: str) -> str:
    """fnmatch knows no backslash: it takes `[*]` for a star, and only `!` for "none of"."""

    def translated(match: re.Match[str]) -> str:
        if match[0] == "[^":
            return "[!"
        return f"[{match[1]}]" if match[1] in "*?[" else match[1]

    return re.sub(r"(?s)\\(.)|\[\^", translated, part)


def _entries(folder: str, most: int) -> list[str]:
    try:
        with os.scandir(folder) as entries:
            return [entry.name for entry in islice(entries, most)]
    except (OSError, ValueError):
        return []


def _may_match_new_file(text: str, folder: str, names: list[str], findings: Findings) -> bool:
    """Whether an earlier part of the command may have made a file that the pattern will match."""
    if not findings.written:
        return False
    findings.step(len(findings.written) // 10)
    matched = {os.path.normpath(absolute(name, folder)) for name in names}
    wildcards = os.path.normpath(absolute(text, folder)).split(os.sep)
    for path in findings.written:
        pairs = zip(path.split(os.sep), wildcards, strict=False)
        if path not in matched and all(name == wildcard or fnmatchcase(name, wildcard) for name, wildcard in pairs):
            return True
    return False
