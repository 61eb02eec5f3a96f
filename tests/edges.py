"""A plugin: a whole run fails unless every declared edge shows in some test's event log, fired by a real driver."""

import json
import sqlite3
from contextlib import suppress

import pytest

from runtime.system.sqlite_uri import sqlite_uri
from statemachines.catalog import MACHINES

DECLARED = {(m.name, str(e.source), str(e.trigger), e.guard, str(e.dest)) for m in MACHINES.values() for e in m.edges}
# Drivers name themselves as the actor. A test that fires by hand does not.
_QUERY = """SELECT DISTINCT machine, source, trigger, guards, dest FROM machine_events
WHERE actor NOTNULL OR machine = 'partner'"""
_taken = set()


def edges_below(folder):
    found = set()
    for database in folder.rglob("*.db"):
        with suppress(sqlite3.Error, ValueError, AttributeError):  # damaged on purpose, or no event log
            connection = sqlite3.connect(sqlite_uri(str(database), "ro"), uri=True, timeout=0)
            try:
                for machine, source, trigger, guards, dest in connection.execute(_QUERY):
                    passed = next((name for name, result in json.loads(guards).items() if result), None)
                    found.add((machine, source, trigger, passed, dest))
            finally:
                connection.close()
    return sorted(found & DECLARED, key=str)


def pytest_addoption(parser):
    parser.addoption("--edges", action="store_true", help="fail if an edge of a machine was taken by no test")


def pytest_runtest_logreport(report):
    for name, edges in report.user_properties:
        if name == "edges":
            _taken.update(map(tuple, edges))


def pytest_terminal_summary(terminalreporter, config):
    if config.getoption("--edges"):
        terminalreporter.line(f"{len(_taken)} of {len(DECLARED)} declared edges were taken.")
        for machine, source, trigger, guard, dest in sorted(DECLARED - _taken, key=str):
            terminalreporter.line(f"Not taken: {machine} {source} --{trigger} [{guard}]--> {dest}", red=True)


def pytest_sessionfinish(session):
    if session.config.getoption("--edges") and not hasattr(session.config, "workerinput") and DECLARED - _taken:
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
