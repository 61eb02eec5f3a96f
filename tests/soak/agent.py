"""`agent.py KIND NAME JOURNAL SEED`: works for ever, and notes in the journal what it was told had succeeded."""

import itertools
import os
import random
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from runtime.api import BachError, Partner

kind, name, journal_path, seed = sys.argv[1:]
journal, chance = os.open(journal_path, os.O_WRONLY | os.O_APPEND), random.Random(seed)


def note(*words):
    os.write(journal, f"{' '.join(map(str, (os.getpid(), *words)))}\n".encode())


@contextmanager
def naive_lock(path):
    """Protocol V3 as it is written: list the folder, then create the file."""
    while any(other.startswith(f"{path}.lock.") for other in os.listdir()):
        time.sleep(0.001)
    time.sleep(0)
    (own := Path(f"{path}.lock.{name}")).touch()
    yield
    own.unlink()


def count(me, path):
    with naive_lock(path) if kind == "naive" else me.lock(path, timeout=2, backup=chance.random() < 0.1):
        note("enter", path)
        try:
            value = int(Path(path).read_text()) + 1
            time.sleep(0.001)
            me.write(path, str(value), timeout=2) if kind != "naive" else None
            note("counted", path, value)
        finally:
            note("leave", path)


def append(me, word):
    me.append("lines", f"{word}\n", timeout=2)
    note("appended", word)


def send(me, word):
    me.send("user", word)
    note("sent", word)


while True:
    with suppress(BachError), Partner(name) as me:
        for number in itertools.count():
            word, dice = f"{os.getpid()}-{chance.getrandbits(40)}-{number}", chance.random()
            with suppress(BachError):  # a refusal confirms nothing; any other error ends the agent, and is a finding
                if dice < 0.6 or kind == "naive":
                    count(me, chance.choice("ab"))
                else:
                    (append if dice < 0.8 else send)(me, word)
    time.sleep(0.05)
