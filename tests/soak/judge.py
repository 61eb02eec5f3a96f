"""Judges a soak from the journal, the files and the database's rows. It imports nothing of bach."""

import sqlite3
from collections import Counter
from contextlib import closing


def overlaps(entries):
    """A kill is noted before it is sent, so whoever takes over from the dead comes after that line."""
    inside, doomed, epoch = {}, set(), 0
    for pid, what, *rest in entries:
        if what == "killed":
            doomed.add(pid)
        elif what == "enter" and pid not in doomed:
            if others := inside.setdefault(rest[0], set()) - doomed:
                yield f"two holders of {rest[0]}: {pid} and {min(others)}"
            inside[rest[0]].add(pid)
        elif what == "leave":
            inside.get(rest[0], set()).discard(pid)
        elif what == "works":
            if int(rest[0]) < epoch:
                yield f"the program of epoch {rest[0]} worked after that of {epoch}"
            epoch = max(epoch, int(rest[0]))
        elif what == "died":
            yield f"{pid} died by itself: {' '.join(rest)}"


def losses(entries, project, database):
    def confirmed(kind):
        return [rest for _, what, *rest in entries if what == kind]

    for (path, value), times in Counter(map(tuple, confirmed("counted"))).items():
        if times > 1 or int(value) > int((project / path).read_text()):
            yield f"the write of {value} to {path} was lost"
    with closing(sqlite3.connect(database)) as connection:
        if (verdict := connection.execute("PRAGMA integrity_check").fetchall()) != [("ok",)]:
            yield f"the database is damaged: {verdict}"
        bodies = Counter(body for (body,) in connection.execute("SELECT body FROM messages"))
    for kind, found in (("appended", Counter((project / "lines").read_text().split())), ("sent", bodies)):
        yield from (
            f"{word} was {kind}, and is there {found[word]} times" for (word,) in confirmed(kind) if found[word] != 1
        )
