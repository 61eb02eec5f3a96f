"""The torch as one row in PostgreSQL, dated by the server's clock. Each operation is one statement."""

from collections.abc import Callable

from runtime.torch.postgres_address import Address
from runtime.torch.postgres_link import PostgresLink, Row
from runtime.torch.store import Claimant, Record, Seizure, Store

# The epoch is UNIQUE, so FOR KEY SHARE holds back a take-over, which changes it, and not a heartbeat.
# Row locks have no queue, and overlapping fences would starve a take-over. The advisory lock has one.
_SET_UP = """
DO $set_up$ BEGIN
    PERFORM pg_advisory_xact_lock(hashtext('bach_torch'));
    IF to_regclass('bach_torch') IS NULL THEN
        CREATE TABLE IF NOT EXISTS bach_torch (
            one boolean PRIMARY KEY DEFAULT true CHECK (one),
            epoch bigint NOT NULL UNIQUE DEFAULT 0,
            pc text,
            run text,
            active boolean NOT NULL DEFAULT false,
            beat timestamptz NOT NULL DEFAULT clock_timestamp(),
            cursors text
        );
        CREATE OR REPLACE FUNCTION bach_fence(mine bigint) RETURNS void LANGUAGE plpgsql AS $fence$ BEGIN
            PERFORM set_config('idle_in_transaction_session_timeout', '2000', true);
            PERFORM pg_advisory_xact_lock_shared(hashtext('bach_fence'));
            PERFORM FROM bach_torch WHERE epoch = mine AND active FOR KEY SHARE;
            IF NOT FOUND THEN
                RAISE EXCEPTION 'epoch % no longer holds the torch', mine;
            END IF;
        END $fence$;
    END IF;
    INSERT INTO bach_torch (one) SELECT true WHERE NOT EXISTS (SELECT FROM bach_torch);
END $set_up$"""
_RECORD = "{0}.pc, {0}.run, {0}.epoch, {0}.active, extract(epoch FROM {0}.beat)::text, " + (
    "extract(epoch FROM clock_timestamp() - {0}.beat)::float8"
)
_MINE = "run = %(run)s AND active"
_TELL = "pg_notify('bach_torch', '')"
# A claim whose answer was lost is made again, and must then neither fail nor get a second epoch.
_SEIZE = f"""
UPDATE bach_torch AS taken
SET epoch = former.epoch + CASE WHEN former.run = %(run)s AND former.active THEN 0 ELSE 1 END,
    pc = %(pc)s, run = %(run)s, active = true, beat = clock_timestamp()
FROM (
    SELECT * FROM bach_torch WHERE (SELECT true FROM pg_advisory_xact_lock(hashtext('bach_fence'))) FOR UPDATE
) AS former
WHERE %(force)s OR former.run IS NULL OR former.run = %(run)s
    OR (former.run, former.active, extract(epoch FROM former.beat)::text)
        = (%(seen_run)s::text, %(seen_active)s::boolean, %(seen_beat)s::text)
RETURNING {_RECORD.format("former")}, taken.epoch, {_TELL}"""


def _record(row: Row) -> Record | None:
    pc, run, epoch, active, beat, age = row[:6]
    return Record(pc or "", run, epoch, active, beat, max(0.0, age)) if run else None


class PostgresStore(Store):
    """The torch in a PostgreSQL database, reached directly or through a pooler."""

    def __init__(self, address: Address) -> None:
        self.name = address.name
        self._link = PostgresLink(address)

    def read(self) -> Record | None:
        rows = self._link.ask(f"SELECT {_RECORD.format('bach_torch')} FROM bach_torch")
        return _record(rows[0]) if rows else None

    def seize(self, claimant: Claimant, *, force: bool, seen: Record | None = None) -> Seizure | None:
        self._link.ask(_SET_UP)
        expected = (seen.run, seen.active, seen.beat) if seen else (None, None, None)
        values = dict(zip(("seen_run", "seen_active", "seen_beat"), expected, strict=True))
        rows = self._link.ask(_SEIZE, {**values, "pc": claimant.pc, "run": claimant.run, "force": force})
        if not rows:
            return None
        previous = _record(rows[0])
        return Seizure(rows[0][6], None if previous and previous.is_claim_of(claimant) else previous)

    def renew(self, claimant: Claimant, cursors: str | None = None) -> Record | None:
        self._link.ask(
            f"UPDATE bach_torch SET beat = clock_timestamp(), cursors = coalesce(%(cursors)s, cursors) WHERE {_MINE}",
            {"run": claimant.run, "cursors": cursors},
        )
        return self.read()

    def cursors(self) -> list[str]:
        return [text for (text,) in self._link.ask("SELECT cursors FROM bach_torch") if text]

    def release(self, claimant: Claimant) -> bool:
        return bool(
            self._link.ask(
                f"UPDATE bach_torch SET active = false WHERE {_MINE} RETURNING {_TELL}", {"run": claimant.run}
            )
        )

    def watch(self, on_change: Callable[[], None]) -> None:
        self._link.listen("bach_torch", on_change)

    def close(self) -> None:
        self._link.close()
