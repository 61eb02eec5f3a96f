"""Compares bach's record of a day with what the witness has seen. It imports nothing of bach.

The unit is a real change: one author's step of one file from a content to the next. Each gets one verdict, by the
recorded change that covers it. Where bach has taken two steps for one, both are judged by that one's author.
"""

import hashlib
import sqlite3
from collections import Counter
from contextlib import closing
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from tests.working_day.witness import PERSON, RealChange, author_of, marks_in


class Verdict(Enum):
    RIGHT_CERTAIN = "right, marked certain"
    RIGHT_LIKELY = "right, marked likely"
    RIGHT_OUTSIDE = "right, as made outside bach"
    UNCLEAR = "unclear, the author is a candidate"
    UNCLEAR_PERSON = "unclear, made by the person"
    WRONG_CANDIDATES = "wrong: unclear, and its agent is no candidate"
    WRONG_OUTSIDE = "wrong, as made outside bach"
    WRONG_LIKELY = "wrong, marked likely"
    WRONG_CERTAIN = "wrong, marked certain"
    MISSED = "missed"


RIGHT = (Verdict.RIGHT_CERTAIN, Verdict.RIGHT_LIKELY, Verdict.RIGHT_OUTSIDE)


class Recorded(NamedTuple):
    """A version in bach's history."""

    path: Path
    sha256: str | None
    is_change: bool
    """Whether `bach changes` lists it. It does not list the first content that bach finds in a file."""
    partner: str | None = None
    certainty: str | None = None
    candidates: tuple = ()


class Judged(NamedTuple):
    verdict: Verdict
    real: RealChange | None
    """None for a recorded change to a file that nobody went on to change."""
    recorded: Recorded | None


class Judgement(NamedTuple):
    changes: list
    glimpses: list
    """Of recorded contents that no move has left, such as an edit before its formatter hook, or a temporary file."""

    def having(self, *verdicts):
        return [each for each in (*self.changes, *self.glimpses) if each.verdict in verdicts]

    def wrong_and_missed(self):
        return [each for each in self.changes if each.verdict not in (*RIGHT, Verdict.UNCLEAR, Verdict.UNCLEAR_PERSON)]

    def report(self):
        counts, total = Counter(each.verdict for each in self.changes), len(self.changes)
        lines = [f"{counts[verdict]:5} {counts[verdict] / total:6.1%}  {verdict.value}" for verdict in Verdict]
        for verdict, real, recorded in self.wrong_and_missed():
            credited = f", as {recorded.partner}'s" if recorded and recorded.partner else ""
            lines.append(f"{real.path.name} by {real.author}: {verdict.value}{credited}")
        glimpses = Counter(each.verdict.value for each in self.glimpses)
        return "\n".join([f"{total:5} real changes", *lines, f"Recorded in the middle of a move: {dict(glimpses)}"])


def read_record(history_database, listed):
    """`listed` are the changes of `bach changes --json`, which do not have the checksums."""
    by_id = {change["id"]: change for change in listed}
    with closing(sqlite3.connect(history_database)) as connection:
        rows = connection.execute("SELECT id, path, sha256 FROM versions WHERE NOT pinned ORDER BY id").fetchall()
    record = []
    for number, path, sha256 in rows:
        if change := by_id.get(number):
            partner = PERSON if change["partner"] == "user" else change["partner"]
            record.append(Recorded(Path(path), sha256, True, partner, change["certainty"], tuple(change["candidates"])))
        else:
            record.append(Recorded(Path(path), sha256, False))
    return record


def judge(real_changes, record):
    judgement = Judgement([], [])
    for path in sorted({each.path for each in (*real_changes, *record)}):
        waiting = [each for each in real_changes if each.path == path]
        for recorded in [each for each in record if each.path == path]:
            contents = [checksum(each.after) for each in waiting]
            is_as_before = bool(waiting) and recorded.sha256 == checksum(waiting[0].before)
            if recorded.sha256 in contents and (recorded.is_change or not is_as_before):
                covered = contents.index(recorded.sha256) + 1
                judgement.changes.extend(Judged(_verdict(each, recorded), each, recorded) for each in waiting[:covered])
                waiting = waiting[covered:]
            elif recorded.is_change:
                under_way = waiting[0] if waiting else None
                judgement.glimpses.append(Judged(_verdict(under_way, recorded), under_way, recorded))
        judgement.changes.extend(Judged(Verdict.MISSED, each, None) for each in waiting)
    return judgement


def _verdict(real, recorded):
    author = real.author if real else None
    if not recorded.is_change:
        return Verdict.MISSED
    if recorded.certainty == "certain":
        return Verdict.RIGHT_CERTAIN if recorded.partner == author else Verdict.WRONG_CERTAIN
    if recorded.certainty == "likely":
        return Verdict.RIGHT_LIKELY if recorded.partner == author else Verdict.WRONG_LIKELY
    if recorded.certainty is None:
        return Verdict.RIGHT_OUTSIDE if author == PERSON else Verdict.WRONG_OUTSIDE
    if author == PERSON:
        return Verdict.UNCLEAR_PERSON
    return Verdict.UNCLEAR if author in recorded.candidates else Verdict.WRONG_CANDIDATES


def missing_marks(witness):
    """The pieces of work that have been in a file, and are in none now."""
    return witness.marks.difference(*map(marks_in, witness.files.values()))


def left_by_undo(agent, judgement, witness):
    """The files that still have a piece of the agent's work, although bach knew whose that was."""
    known = set()
    for verdict, real, _ in judgement.changes:
        if verdict in RIGHT and real.author == agent:
            known |= {mark for mark in marks_in(real.after) - marks_in(real.before) if author_of(mark) == agent}
    return {path for path, content in witness.files.items() if marks_in(content) & known}


def checksum(content):
    return None if content is None else hashlib.sha256(content).hexdigest()
