"""`python -m tests.soak.api_agent JOURNAL SEED NAME LOCK`: an agent that works through the Python API.

It counts, appends and mails for ever, and notes in the journal what it was told had succeeded. With the LOCK `naive` it
only counts, under a lock that the judge must condemn.
"""

import logging
import os
import random
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from runtime.api import BachError, Partner
from tests.soak.journal import Journal, period, withdraws_cover

journal_path, seed, name, lock = sys.argv[1:]
note, chance = Journal(journal_path).note, random.Random(seed)


class Warnings(logging.Handler):
    """Notes what bach warns of, and whether it has said that history is out of order."""

    of_history = False

    def emit(self, record):
        note("warned", *record.getMessage().split()[:40])
        if withdraws_cover(record.getMessage()):
            self.of_history = True


@contextmanager
def naive_lock(path):
    """Protocol V3 as it is written: list the folder, then create the file."""
    while any(other.startswith(f"{path}.lock.") for other in os.listdir()):
        time.sleep(0.001)
    time.sleep(0)
    (own := Path(f"{path}.lock.{name}")).touch()
    yield
    own.unlink()


def write(how, path, text):
    """Unless bach warns that history is out of order, it has promised to keep the result."""
    written = how(path, text, timeout=2)
    if not warnings.of_history:
        note("kept", path, written)


def count(me, path):
    with naive_lock(path) if lock == "naive" else me.lock(path, timeout=2, backup=chance.random() < 0.1):
        note("enter", path)
        try:
            value = int(Path(path).read_text()) + 1
            time.sleep(0.001)
            if lock != "naive":
                write(me.write, path, str(value))
            note("counted", path, value)
        finally:
            note("leave", path)


def append(me, word):
    path = f"lines/{period()}"
    write(me.append, path, f"{word}\n")
    note("appended", word)


def send(me, word):
    me.send("user", word)
    note("sent", word)


def work(me):
    word, dice = f"{os.getpid()}-{chance.getrandbits(60)}", chance.random()
    if dice < 0.6 or lock == "naive":
        count(me, chance.choice("abc"))
    elif dice < 0.8:
        append(me, word)
    else:
        send(me, word)


logging.getLogger("bach").addHandler(warnings := Warnings())
note("started")
while True:
    warnings.of_history = False
    with suppress(BachError), Partner(name) as me:
        while not warnings.of_history:  # one `Partner` is told so only once
            with suppress(BachError):  # a refusal confirms nothing; any other error ends the agent, and is a finding
                work(me)
    time.sleep(0.05)
