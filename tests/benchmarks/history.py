"""What history costs with large files, many versions and a backlog of expired ones."""

import statistics
import zlib
from contextlib import closing

from runtime.history.versions import History, sha256
from runtime.system.clock import Clock
from tests.benchmarks.measuring import beside, seconds
from tests.history.stored import add_old_versions, bytes_on_disk, edits, keep, noise, record_as_a_hook


def space(world):
    """25 one-byte edits of a 2 MB file that does not compress, each kept by a process that leaves as a hook does."""
    database, size = world.root / "history.db", 2 * 10**6
    for content in edits(noise(size), 26):
        record_as_a_hook(world, database, world.file("a", content))
    used = bytes_on_disk(database)
    return f"{used / 10**6:.1f} MB with the WAL, {used / size:.2f}x the file"


def reading(world):
    """One version of a 2 MB file, when all 2,000 are read in order, beside all of 200, and beside a whole copy."""
    original, each = noise(2 * 10**6), {}
    for count in (2000, 200):
        history = History(str(world.root / f"{count}.db"), Clock())
        with closing(history.database):
            for content in edits(original, count):
                keep(history, "/a", content)
            each[count] = statistics.mean(seconds(history.state, record) for record in history.records("/a"))
    packed = zlib.compress(original, 1)
    whole = statistics.median(seconds(lambda: sha256(zlib.decompress(packed))) for _ in range(31))
    return f"{beside(each[2000], each[200], '200 versions')}; {beside(each[2000], whole, 'a whole copy')}"


def backlog(world):
    """A process that keeps a version while 60,000 have expired, beside one that finds none."""
    databases = [world.root / "backlog.db", world.root / "tidy.db"]
    for database in databases:
        record_as_a_hook(world, database, world.file("a"))
    history = History(str(databases[0]), Clock())
    with closing(history.database):
        add_old_versions(history, 60_000, paths=500)
    times = [
        [seconds(record_as_a_hook, world, database, world.file("a", str(number))) for database in databases]
        for number in range(15)
    ]
    return beside(*map(statistics.median, zip(*times, strict=True)), "no backlog")
