"""Runs the scans of a checkout one at a time, and tells the commands that wait for one."""

import os
import zlib
from collections.abc import Mapping
from typing import NamedTuple

import portalocker

from runtime.changes.commands import Commands
from runtime.changes.scan_choice import OUT_OF_TIME, LeftOut
from runtime.changes.scanner import Scan
from runtime.changes.undo_plans import UndoPlans
from runtime.config.settings import make_private_folder
from runtime.eventlog.engine import Engine, Instance
from runtime.history.versions import History, Record
from runtime.system.errors import explaining
from runtime.system.paths import path_key
from runtime.system.place import Place
from statemachines.command import State, Trigger


class Look(NamedTuple):
    """What came of a scan."""

    left_out: list[LeftOut]
    inner_checkouts: list[str]
    """Those that a command which is about to run may wipe without naming them."""
    changed_by_commands: list[Record]
    moved_by_commands: list[Record]


def look_at_checkout(
    engine: Engine,
    history: History,
    place: Place,
    deadline: float,
    environment: Mapping[str, str],
    preparing: Instance | None = None,
    may_be_long: bool = True,
) -> Look:
    """Scans it, and tells the commands that have waited for that. `preparing` is one that is about to run.

    Scans of one checkout take turns, so that each change is found once, between known commands.
    """
    commands = Commands(engine, history)
    folder = engine.settings.data("scans")
    lock_file = os.path.join(folder, f"{zlib.crc32(os.fsencode(path_key(place.checkout))):08x}.lock")
    seconds = max(0.0, deadline - engine.clock.monotonic())
    try:
        with explaining(f"use {folder}"):
            make_private_folder(folder)
        with portalocker.Lock(lock_file, timeout=seconds, check_interval=0.005):
            commands.inspect_all()
            open_here = [each for each in commands.open() if each.works_in(place)]
            own = [each for each in open_here if preparing and each.instance.name == preparing.name]
            spared = UndoPlans(engine, history).paths_in_use()
            scan = Scan(engine, history, place, open_here, spared, deadline, environment)
            about_to_remove = [path for each in own for path in each.footprint.removed]
            left_out = scan.run(about_to_remove, may_be_long)
            facts = {
                "left_out": sum(len(each.paths) or 1 for each in left_out),
                "out_of_time": any(each.reason == OUT_OF_TIME for each in left_out),
            }
            for each in open_here:
                if each in own or (each.instance.state == State.ENDED and each.place.checkout == place.checkout):
                    commands.fire(each.instance, Trigger.SCANNED, facts)
            inner = scan.inner_checkouts(about_to_remove)
            return Look(left_out, inner, scan.changed_by_commands(), scan.moved_by_commands())
    except portalocker.LockException:
        if preparing:
            commands.fire(preparing, Trigger.SCANNED, {"left_out": 1, "out_of_time": True})
        return Look([LeftOut(OUT_OF_TIME, [])], [], [], [])
