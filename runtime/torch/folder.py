"""The torch in a folder that a sync service copies between PCs.

Each installation writes one file, its own, so the service never has a conflict to settle. The highest
claim holds the torch. A forced claim's epoch is the time in milliseconds, or one more than the highest
seen if that is more: it beats what it has seen whatever the clocks say, and what it could not yet see
if it came later. Claims are never deleted, and the highest is remembered, also across restarts, so a
file that is missing, half-written or out of date changes nothing.

While the sync is behind, two PCs can both believe that they hold the torch.
"""

import json
import os
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, replace
from functools import cache

from runtime.config.settings import make_private_folder
from runtime.system.atomic_files import put
from runtime.system.clock import Clock, parse_time, utc_text
from runtime.system.sharing import retry_while_shared
from runtime.torch.store import Claimant, ClaimPending, Record, Seizure, Store, StoreUnreachable, StoreUnusable

CLAIM_LIMIT = 2**20
EPOCH_LIMIT = 2**53
_CLAIM_FILE = re.compile(r"claim-[0-9a-f]{16}\.json")
_CONFLICT_COPY = re.compile(r"claim-[0-9a-f]{16}.+\.json")


@dataclass(frozen=True)
class _Claim:
    """The content of a claim file. The fields are its JSON keys."""

    epoch: int
    forced: bool
    made_ms: int
    epoch_seen: int
    run: str
    released: bool
    beats: int
    pc: str
    at: str
    cursors: str

    @property
    def rank(self) -> tuple[int, bool, int, str, bool, int]:
        """The last two order the versions of one claim. In a tie, the later forcer wins, or the earlier standby."""
        when = self.made_ms if self.forced else -self.made_ms
        return self.epoch, self.forced, when, self.run, self.released, self.beats


def _read_claim(path: str) -> _Claim | None:
    with suppress(OSError, ValueError, KeyError, TypeError, RecursionError):
        with retry_while_shared(lambda: open(path, encoding="utf-8-sig")) as file:
            fields = json.loads(file.read(CLAIM_LIMIT))
        if all(type(fields[key]) is kind for key, kind in _Claim.__annotations__.items()):
            claim = _Claim(**{key: fields[key] for key in _Claim.__annotations__})
            return claim if 0 < claim.epoch < EPOCH_LIMIT else None
    return None


class FolderStore(Store):
    """The torch as one claim file for each installation in a synced folder.

    `memory` is a local file for the highest claim seen. A claim without force counts only once it has stood for
    `settle_seconds`.
    """

    dates_are_comparable = False

    def __init__(
        self, folder: str, installation: Callable[[], str], memory: str, clock: Clock, settle_seconds: float
    ) -> None:
        self.name = f"folder:{folder}"
        self._folder = folder
        self._installation = cache(installation)
        self._memory = memory
        self._clock = clock
        self._settle_seconds = settle_seconds
        self._highest = _read_claim(memory)
        self._remembered = self._highest
        self._pending: tuple[float, Seizure] | None = None

    def read(self) -> Record | None:
        with reaching(self._folder):
            self._learn(*self._claims())
        claim = self._highest
        if claim is None:
            return None
        age = max(0.0, self._clock.now() - (parse_time(claim.at) or self._clock.now()))
        return Record(
            claim.pc, claim.run, claim.epoch, not claim.released, str(claim.beats), age, claim.forced, claim.epoch_seen
        )

    def seize(self, claimant: Claimant, *, force: bool, seen: Record | None = None) -> Seizure | None:
        previous = self.read()
        pending, self._pending = self._pending, None
        if pending is None or force:
            if not force and previous and not previous.unchanged_since(seen):
                return None
            now = self._clock.now()
            now_ms, epoch_seen = int(now * 1000), previous.epoch if previous else 0
            epoch = max(epoch_seen + 1, now_ms if force else 0)
            kept = _read_claim(self._own_file) or self._highest
            claim = _Claim(
                epoch=epoch,
                forced=force,
                made_ms=now_ms,
                epoch_seen=epoch_seen,
                run=claimant.run,
                released=False,
                beats=0,
                pc=claimant.pc,
                at=utc_text(now),
                cursors=kept.cursors if kept else "",
            )
            self._write(claim)
            # Standbys all see a release at about the same time, and each must see the others' claims.
            pending = (self._clock.monotonic() + (0 if force else self._settle_seconds), Seizure(epoch, previous))
        elif not (previous and previous.is_claim_of(claimant)):
            return None
        if self._clock.monotonic() < pending[0]:
            self._pending = pending
            raise ClaimPending
        return pending[1]

    def renew(self, claimant: Claimant, cursors: str | None = None) -> Record | None:
        self._change_own(claimant, released=False, cursors=cursors)
        return self.read()

    def cursors(self) -> list[str]:
        with reaching(self._folder):
            claims = (self._highest, *self._claims())
        return list(dict.fromkeys(claim.cursors for claim in claims if claim and claim.cursors))

    def release(self, claimant: Claimant) -> bool:
        return self._change_own(claimant, released=True)

    def conflict_copies(self) -> list[str]:
        with suppress(OSError):
            names = filter(_CONFLICT_COPY.fullmatch, sorted(os.listdir(self._folder)))
            return [os.path.join(self._folder, name) for name in names]
        return []

    def _change_own(self, claimant: Claimant, released: bool, cursors: str | None = None) -> bool:
        record, claim = self.read(), self._highest
        if not (record and claim and record.is_claim_of(claimant)):
            return False
        claim = replace(claim, cursors=cursors or claim.cursors)
        self._write(replace(claim, released=released, beats=claim.beats + 1, at=utc_text(self._clock.now())))
        return True

    def _claims(self) -> list[_Claim | None]:
        if self._is_yet_to_be_made():
            return []
        names = filter(_CLAIM_FILE.fullmatch, os.listdir(self._folder))
        return [_read_claim(os.path.join(self._folder, name)) for name in names]

    @property
    def _own_file(self) -> str:
        return os.path.join(self._folder, f"claim-{self._installation()}.json")

    def _is_yet_to_be_made(self) -> bool:
        """A folder that has held claims is never made anew: it may only be unmounted."""
        return not self._highest and not os.path.exists(self._folder) and os.path.isdir(os.path.dirname(self._folder))

    def _write(self, claim: _Claim) -> None:
        with reaching(self._folder):
            if self._is_yet_to_be_made():
                os.makedirs(self._folder, exist_ok=True)
            put(self._own_file, _as_json(claim), durable=True)
        self._learn(claim)

    def _learn(self, *claims: _Claim | None) -> None:
        self._highest = max(filter(None, (self._highest, *claims)), key=lambda claim: claim.rank, default=None)
        if self._highest and (not self._remembered or self._remembered.rank[:-1] != self._highest.rank[:-1]):
            with suppress(OSError):  # then this process alone remembers
                make_private_folder(os.path.dirname(self._memory))
                put(self._memory, _as_json(self._highest))
                self._remembered = self._highest


@contextmanager
def reaching(folder: str) -> Iterator[None]:
    """Around any use of the torch folder: its errors become the store's."""
    try:
        yield
    except OSError as error:
        lasting = isinstance(error, FileNotFoundError | NotADirectoryError | PermissionError)
        raise (StoreUnusable if lasting else StoreUnreachable)(
            f"Cannot use the torch folder {folder}: {error.strerror}.",
            "Check that it is mounted and that you can write to it.",
        ) from error


def _as_json(claim: _Claim) -> bytes:
    return json.dumps({"format": 1, **asdict(claim)}, indent=1).encode() + b"\n"
