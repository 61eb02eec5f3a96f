"""The work of locking grows no faster than the number of files."""

from runtime.api import Partner
from runtime.eventlog.engine import Engine


def test_locking_files_under_ones_own_leases_reads_claims_in_proportion(world, monkeypatch):
    read, real = [], Engine.instances

    def counted(*arguments, **options):
        found = real(*arguments, **options)
        read.extend(found)
        return found

    monkeypatch.setattr(Engine, "instances", counted)

    def claims_read_for(count):
        paths = [f"f{number}" for number in range(count)]
        with Partner("claude") as me:
            world.bach("llm", "lock", *paths, BACH_PARTNER="claude")
            read.clear()
            with me.lock(*paths, timeout=0):
                pass
            return len(read)

    assert claims_read_for(40) < 5 * claims_read_for(10)
