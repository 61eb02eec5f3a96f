"""Keeps other people's text from acting as anything but text."""

import re

# Control characters, line separators, direction overrides, and the surrogates of undecodable bytes.
_ACTIVE = re.compile("[\x00-\x08\x0a-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_TASK_SHOWN = 80


def printable(text: str) -> str:
    """One line that does nothing in a terminal: active characters are spelt out, as in `\\x1b`."""
    return text if text.isprintable() else _ACTIVE.sub(lambda match: ascii(match[0])[1:-1], text)


def one_line(text: str) -> str:
    """Text for a line of a protocol file or a note: line breaks become spaces."""
    return printable(" ".join(filter(None, map(str.strip, text.splitlines()))))


def start_of(text: str, length: int) -> str:
    """The start of a text of any size, as one line of at most `length` characters."""
    line = one_line(text[: 4 * length])
    return line if len(line) <= length else f"{line[: length - 3]}..."


def with_task(name: str, task: str | None) -> str:
    """An agent's name, and the start of its task if it has one."""
    return f'{name} (task "{start_of(task, _TASK_SHOWN)}")' if task else name


def first_of(entries: list[str], limit: int, hint: str = "") -> list[str]:
    """The first `limit` entries, and one that counts the rest, if there are any."""
    if len(entries) <= limit:
        return entries
    return [*entries[:limit], f"and {len(entries) - limit} more{hint}"]


def counted(count: int, noun: str) -> str:
    """As in "1 event" and "2,000 events"."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def duration(seconds: float) -> str:
    for unit, size in (("d", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} s" if seconds >= 10 else f"{round(seconds, 1):g} s"


def mebibytes(size: int) -> str:
    return f"{size / 2**20:g} MiB"


def shell_word(text: str) -> str:
    """The text as one word of a command that a message suggests."""
    import shlex

    return shlex.quote(text)


def path_word(path: str) -> str:
    """As `shell_word`, and no program takes it for an option."""
    return shell_word(f"./{path}" if path.startswith("-") else path)


def without_urls(text: str) -> str:
    """For repeating what was typed in the wrong place: a URL may hold a password."""
    return re.sub(r"://\S+", "://...", text)
