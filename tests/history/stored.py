"""A history.db to fill and measure, and contents that do not compress."""

import json
import random
import sys
import time

from runtime.history.file_state import FileState
from runtime.history.origin import FOUND
from runtime.history.tables import VERSION_BYTES
from runtime.system.clock import Clock

DAY = 86400
_HOOK = """
import json, os, sys
from runtime.history.file_state import read_state
from runtime.history.origin import FOUND
from runtime.history.versions import History
from runtime.system.clock import Clock
History(sys.argv[1], Clock()).record(sys.argv[2], read_state(sys.argv[2]), FOUND)
print(json.dumps(list(sys.modules)), flush=True)
os._exit(0)
"""


class StillClock(Clock):
    time = time.time()

    def now(self):
        return self.time


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def edits(content, count):
    """The content, and then each time with one more byte changed."""
    chance, content = random.Random(count), bytearray(content)
    for _ in range(count):
        yield bytes(content)
        content[chance.randrange(len(content))] ^= chance.randrange(1, 256)


def keep(history, path, *contents, origin=FOUND):
    for content in contents:
        history.record(path, None if content is None else FileState(content, 0o644), origin)


def kept(history, path):
    return [state and state.content for state in map(history.state, history.records(path))]


def count(history, table):
    return history.database.rows(f"SELECT count(*) FROM {table}")[0][0]


def add_old_versions(history, versions, paths):
    """Each with a small content of its own, and last seen in 1970."""
    numbers = "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < ?1)"
    with history.database:
        history.database.change(
            f"""{numbers} INSERT INTO versions (path, at, seen, action, sha256, size, pinned)
            SELECT '/old' || (n % ?2), n, n, 'found', lower(hex(randomblob(32))), 100, 0 FROM numbers""",
            (versions, paths),
        )
        history.database.change("INSERT OR IGNORE INTO contents SELECT sha256, randomblob(100), NULL FROM versions")
        history.database.change(
            "INSERT INTO usage SELECT path, count(*) * ? FROM versions WHERE path LIKE '/old%' GROUP BY path",
            (VERSION_BYTES + 100,),
        )


def record_as_a_hook(world, database, file):
    """In a process that leaves without closing the database. Returns the modules that it loaded."""
    return json.loads(world.run([sys.executable, "-c", _HOOK, database, file]).expect(0).out)


def bytes_on_disk(database):
    return sum(file.stat().st_size for file in database.parent.glob(f"{database.name}*"))
