"""Judges a soak from the journal, the files and the databases' rows. It imports nothing of bach.

Each function yields its findings as sentences.
"""

import sqlite3
from collections import Counter
from contextlib import closing

from tests.soak.history_reader import recoverable


def findings(entries, project, data):
    """All of them. `data` is the folder of the databases."""
    yield from wrong_entries(entries)
    yield from overlaps_and_losses(entries, project, data)
    for database in data.glob("*.db"):
        yield from damage(database)


def wrong_entries(entries):
    """What one entry shows by itself. So any part of a journal will do."""
    yield from crashes(entries)
    yield from wrong_undos(entries)
    yield from needless_repairs(entries)


def overlaps_and_losses(entries, project, data):
    """For a journal from its start. The soak may still be running."""
    yield from overlaps(entries)
    yield from lost_writes(entries, project)
    yield from lost_mail(entries, data / "bach.db")
    if _details(entries, "kept"):
        yield from lost_contents(entries, project, data / "history.db")


def overlaps(entries):
    """Two holders of a lock, or of the torch. A process that is about to be killed counts as none."""
    inside, doomed, epoch = {}, set(), 0
    for pid, what, *rest in entries:
        if what == "started":  # its number may be that of an earlier process
            doomed.discard(pid)
        elif what == "killed":
            doomed.add(pid)
            for holders in inside.values():
                holders.discard(pid)
        elif what == "enter" and pid not in doomed:
            if others := inside.setdefault(rest[0], set()):
                yield f"two holders of {rest[0]}: {pid} and {min(others)}"
            inside[rest[0]].add(pid)
        elif what == "leave":
            inside.get(rest[0], set()).discard(pid)
        elif what == "works":
            if int(rest[0]) < epoch:
                yield f"the program of epoch {rest[0]} worked after that of {epoch}"
            epoch = max(epoch, int(rest[0]))


def crashes(entries):
    for role, what, *rest in entries:
        if what == "died":
            yield f"{role} died by itself: {' '.join(rest)}"


def wrong_undos(entries):
    """An undo of files that nobody else touches must bring back what was. One that fails changes all or none."""
    for folder, before, after in _details(entries, "undid_own"):
        if after != before:
            yield f"an undo in {folder} left {after} in place of {before}"
    for folder, before, changed, after in _details(entries, "undo_failed"):
        if after not in (before, changed):
            yield f"an undo in {folder} failed halfway, and left {after} between {changed} and {before}"


def needless_repairs(entries):
    """No fault of a soak damages a database, so the doctor must never take one for damaged."""
    for words in _details(entries, "fixed"):
        if words[0] != "Removed":
            yield f"doctor --fix: {' '.join(words)}"


def damage(database):
    with closing(sqlite3.connect(database)) as connection:
        if (verdict := connection.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
            yield f"{database.name} is damaged: {verdict}"


def lost_writes(entries, project):
    counted = Counter(map(tuple, _details(entries, "counted") + _details(entries, "counted_by_edit")))
    reached = {path: int((project / path).read_text()) for path in {path for path, _ in counted}}
    for (path, value), times in counted.items():
        if times > 1 or int(value) > reached[path]:
            yield f"the write of {value} to {path} was lost"
    lines = Counter(word for file in project.glob("lines/*[0-9]") for word in file.read_text().split())
    yield from _not_there_once(entries, "appended", lines)


def lost_mail(entries, database):
    with closing(sqlite3.connect(database)) as connection:
        bodies = Counter(body for (body,) in connection.execute("SELECT body FROM messages"))
    yield from _not_there_once(entries, "sent", bodies)


def lost_contents(entries, project, history):
    """Each content that an agent has confirmed must unpack from history, as a version of its own file."""
    found = recoverable(history)
    for path, digest in dict.fromkeys(map(tuple, _details(entries, "kept"))):
        if (str(project / path), digest) not in found:
            yield f"the content {digest} of {path} cannot be recovered"


def never_happened(kinds, counts):
    return (f"{kind} never happened" for kind in kinds if not counts.get(kind))


def _not_there_once(entries, kind, found):
    for (word,) in _details(entries, kind):
        if found[word] != 1:
            yield f"{word} was {kind}, and is there {found[word]} times"


def _details(entries, kind):
    return [rest for _, what, *rest in entries if what == kind]
