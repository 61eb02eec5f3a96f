"""Real damage to SQLite files, and databases worth damaging."""

import os
import sqlite3
from contextlib import closing

from sqlite_utils.db import quote_identifier

from runtime.api import Partner
from tests.world import sql

PAGE = 4096


def send_mail(count):
    with Partner("claude") as me:
        for number in range(count):
            me.send("gemini", f"message {number} " + "x" * 300)


def cut_off(database, size=PAGE):
    sql(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    os.truncate(database, os.path.getsize(database) - size)


def overwrite(database, *pages):
    sql(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    with open(database, "r+b") as file:
        for page in pages:
            file.seek((page - 1) * PAGE)
            file.write(b"\xee" * PAGE)


def root_of(database, name):
    return sql(database, "SELECT rootpage FROM sqlite_master WHERE name = ?", name)[0][0]


def page_with(database, text):
    sql(database, "PRAGMA wal_checkpoint(TRUNCATE)")
    return database.read_bytes().rindex(text) // PAGE + 1


def everything(database):
    """The rows of each table, and the schema."""
    with closing(sqlite3.connect(database)) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        schema = set(connection.execute("SELECT type, name, sql FROM sqlite_master"))
        tables = [name for kind, name, _ in schema if kind == "table"]
        return {"": schema} | {
            name: set(connection.execute(f"SELECT * FROM {quote_identifier(name)}")) for name in tables
        }
