"""Multiplies a recorded day into many, as if the same work had been done on each day up to yesterday.

Each day has its own conversations, commands and times, and works in one of ten folders. The events are sealed and
chained as the engine would have done it, so the result replays.
"""

import json
import re
import sqlite3
from contextlib import closing

from runtime.eventlog.event import Event, remember, seal
from runtime.history.expiry import AGE_LIMIT_SECONDS
from runtime.history.versions import History
from runtime.system.clock import Clock, local_text, parse_time, utc_text
from statemachines.catalog import MACHINES
from statemachines.core import canonical
from tests.benchmarks.working_day import AREA
from tests.changes.project import commit_all

DAY = 86400
AREAS = 10
_OWN_NAME = re.compile(r"((?:conversation|command|collision|session)[-_][0-9a-f]{8})[0-9a-f]{4}")
_MOMENT = re.compile(r"(?<![\w.])[12]\d{9}\.\d+")


class PastDay(Clock):
    """Turns the recorded day's values into those of the day so many days before it. As a clock, it tells `moment`."""

    def __init__(self, days_ago):
        self.shift = -days_ago * DAY
        self.moment = 0
        self._ending = rf"\g<1>{days_ago:04x}"
        self._area = f"area_{days_ago % AREAS}"

    def now(self):
        return self.moment

    def value(self, value):
        if isinstance(value, float):
            return value + self.shift if value > 10**9 else value
        if not isinstance(value, str):
            return value
        if re.match(r"\d{4}-\d\d-\d\dT", value):
            return (utc_text if value.endswith("+00:00") else local_text)(parse_time(value) + self.shift)
        value = _OWN_NAME.sub(self._ending, value.replace(AREA, self._area))
        return _MOMENT.sub(lambda found: repr(float(found[0]) + self.shift), value)

    def row(self, row):
        return [self.value(each) for each in row]


def multiply(world, days):
    """Replaces the day that is recorded in the world's home with so many days."""
    past = [PastDay(days_ago) for days_ago in range(days, 0, -1)]
    recent = [day for day in past if -day.shift < AGE_LIMIT_SECONDS]
    with closing(sqlite3.connect(world.database, isolation_level=None)) as database:
        database.execute("PRAGMA synchronous = OFF")
        database.execute("PRAGMA cache_size = -200000")
        _multiply_events(database, past)
        _multiply_mail(database, past)
        _multiply_rows(database, "partner_presence", past, has_id=True)
        _multiply_rows(database, "agent_sights", recent)
        _multiply_rows(database, "known_files", recent)
    _multiply_history(world, recent)


def _take_rows(database, table):
    rows = database.execute(f"SELECT * FROM {table}").fetchall()
    database.execute(f"DELETE FROM {table}")
    return rows


def _insert(database, table, rows):
    if rows:
        database.execute("BEGIN")
        database.executemany(f"INSERT OR REPLACE INTO {table} VALUES ({', '.join('?' * len(rows[0]))})", rows)
        database.execute("COMMIT")


def _multiply_rows(database, table, days, has_id=False):
    rows = _take_rows(database, table)
    if has_id:
        rows = [(None, *rest) for _, *rest in rows]
    for day in days:
        _insert(database, table, [day.row(row) for row in rows])


def _multiply_mail(database, days):
    for table in ("messages", "message_routes"):
        rows = _take_rows(database, table)
        for count, day in enumerate(days):
            _insert(database, table, [(number + count * len(rows), *day.row(rest)) for number, *rest in rows])


def _multiply_events(database, days):
    ((trigger,),) = database.execute("SELECT sql FROM sqlite_master WHERE name = 'machine_events_no_delete'")
    database.execute("DROP TRIGGER machine_events_no_delete")
    recorded = [Event(*row) for row in _take_rows(database, "machine_events")]
    database.execute(trigger)
    database.execute("DELETE FROM machine_states")
    last, number = {}, 0
    for day in days:
        events, states = [], {}
        for event in recorded:
            number += 1
            at, instance, facts, path = day.row((event.at, event.instance, event.facts, event.path))
            key = (event.machine, instance)
            previous, previous_hash, context = last.get(key, (None, "", {}))
            event = event._replace(id=number, at=at, instance=instance, facts=facts, path=path, previous=previous)
            events.append(event := event._replace(hash=seal(previous_hash, event[1:-1])))
            last[key] = (number, event.hash, remember(context, json.loads(facts), MACHINES[event.machine].keeps))
            states[key] = event
        _insert(database, "machine_events", events)
        rows = [(*key, e.dest, e.id, e.hash, canonical(last[key][2]), parse_time(e.at), 0) for key, e in states.items()]
        _insert(database, "machine_states", rows)
        last = {key: value for key, value in last.items() if not _OWN_NAME.match(key[1])}


def _multiply_history(world, days):
    """History's own code records the versions, each with a content of its own. The project gets the last of each."""
    path = world.home / "data" / "history.db"
    with closing((recorded := History(str(path), Clock())).database):
        versions = [(record, recorded.state(record)) for record in recorded.select("TRUE ORDER BY id")]
        others = {table: recorded.database.rows(f"SELECT * FROM {table}") for table in ("commands", "head_moves")}
    path.unlink()
    newest = {}
    for day in days:
        history = History(str(path), day)
        with closing(history.database), history.database:
            for record, state in versions:
                day.moment = record.at + day.shift
                file = day.value(record.path)
                newest[file] = state.content + f"day = {day.shift}\n".encode()
                origin = record.origin
                conversation, turn, command = day.row((origin.conversation, origin.turn, origin.command))
                origin = origin._replace(conversation=conversation, turn=turn, command=command)
                history.record(file, state._replace(content=newest[file]), origin)
        with closing(sqlite3.connect(path, isolation_level=None)) as database:
            for table, rows in others.items():
                _insert(database, table, [day.row(row) for row in rows])
    for file, content in newest.items():
        world.file(file, content)
    commit_all(world)
