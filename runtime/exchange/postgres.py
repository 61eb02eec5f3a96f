"""The exchange in PostgreSQL: one row of `bach_exchange` for each status and each parcel, and a NOTIFY with each."""

from collections.abc import Callable

from runtime.exchange.store import Entry, ExchangeStore
from runtime.torch.postgres_address import Address
from runtime.torch.postgres_link import DEADLINE_SECONDS, PostgresLink

SLOWEST_BYTES_PER_SECOND = 50_000

_SET_UP = """
DO $set_up$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('bach_exchange'));
    CREATE TABLE IF NOT EXISTS bach_exchange (name text PRIMARY KEY, content bytea NOT NULL);
END $set_up$"""
_WRITE = """
INSERT INTO bach_exchange VALUES (%(name)s, %(content)s)
ON CONFLICT (name) DO UPDATE SET content = excluded.content
RETURNING pg_notify('bach_exchange', '')"""


class PostgresExchange(ExchangeStore):
    """It has connections of its own, so that a large parcel never delays a heartbeat."""

    def __init__(self, address: Address) -> None:
        self._link = PostgresLink(address)

    def entries(self) -> list[Entry]:
        rows = self._link.ask("SELECT name, octet_length(content), xmin::text FROM bach_exchange")
        return sorted(Entry(*row) for row in rows)

    def read(self, entry: Entry) -> bytes:
        query = "SELECT substring(content FOR %(size)s) FROM bach_exchange WHERE name = %(name)s"
        rows = self._link.ask(query, entry._asdict(), _seconds_for(entry.size))
        return bytes(rows[0][0]) if rows else b""

    def write(self, name: str, content: bytes) -> None:
        values, seconds = {"name": name, "content": content}, _seconds_for(len(content))
        if not self._link.ask(_WRITE, values, seconds):  # there is no table yet
            self._link.ask(_SET_UP)
            self._link.ask(_WRITE, values, seconds)

    def remove(self, names: list[str]) -> None:
        self._link.ask("DELETE FROM bach_exchange WHERE name = ANY(%(names)s)", {"names": names})

    @property
    def is_watched(self) -> bool:
        return self._link.is_listening

    def watch(self, on_change: Callable[[], None]) -> None:
        self._link.listen("bach_exchange", on_change)

    def close(self) -> None:
        self._link.close()


def _seconds_for(size: int) -> float:
    return DEADLINE_SECONDS + size // SLOWEST_BYTES_PER_SECOND
