"""After adding a step to a schema, write its script anew with: python -m tests.eventlog.test_fresh_scripts"""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
import sqlite_utils

from runtime.eventlog.migration import fresh_script, migrations_of
from runtime.eventlog.schema import SCHEMA
from runtime.history import versions
from tests.world import finish

SCHEMAS = (SCHEMA, versions.SCHEMA)


def script_of(schema):
    """What its steps make of an empty database. They leave rows only in the list of steps."""
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        database = sqlite_utils.Database(connection, execute_plugins=False)
        migrations_of(schema.name, schema.steps).apply(database)
        assert [table.name for table in database.tables if table.count] == ["_sqlite_migrations"]
        entries = connection.execute("SELECT sql FROM sqlite_master WHERE name NOT GLOB 'sqlite_*' ORDER BY rowid")
        lines = ["-- Written by: python -m tests.eventlog.test_fresh_scripts", *(f"{sql};" for (sql,) in entries)]
    rows = [f"    ('{schema.name}', '{step.__name__}', datetime('now') || '+00:00')" for step in schema.steps]
    lines += ["INSERT INTO _sqlite_migrations (migration_set, name, applied_at) VALUES", ",\n".join(rows) + ";"]
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("schema", SCHEMAS, ids=lambda schema: schema.name)
def test_the_script_for_a_new_database_holds_what_the_steps_make(schema):
    script = Path(fresh_script(schema.name, schema.steps))
    assert list(script.parent.glob(f"{schema.name}.*")) == [script], __doc__
    assert script.read_text("utf-8") == script_of(schema), __doc__


def test_making_both_databases_loads_no_sqlite_utils(world):
    script = "Partner('a').write('file', 'text'); print('sqlite_utils' in sys.modules)"
    assert finish(world.python(script)).expect(0).out == "False\n"
    assert world.database.with_name("history.db").exists()


if __name__ == "__main__":
    for each in SCHEMAS:
        path = Path(fresh_script(each.name, each.steps))
        for old in path.parent.glob(f"{each.name}.*"):
            old.unlink()
        path.write_text(script_of(each), "utf-8")
