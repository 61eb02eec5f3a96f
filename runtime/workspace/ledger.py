"""The lock machine's instances: reads them, fires triggers on them, and keeps their files in step."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import count

from runtime.errors import BachError
from runtime.eventlog.engine import Engine, Instance
from runtime.processes import is_alive, this_process
from runtime.staging import new_token
from runtime.workspace.claim import Claim, instance_name
from runtime.workspace.exclusion import Exclusion, Judge
from runtime.workspace.lockfile import LockFile, Stake
from runtime.workspace.paths import Target
from statemachines.core import Facts
from statemachines.lock import LOCK, Effect

EDIT_SECONDS = 3600
"""Nothing renews an edit while its client waits for the user's permission."""


class Ledger:
    """`on_change` hears the name of a partner whose locks have changed."""

    def __init__(self, engine: Engine, files: Exclusion) -> None:
        self.engine = engine
        self.files = files
        self.on_change: Callable[[str], None] = lambda _: None

    def claims(self, *states: str, **facts: str) -> list[Claim]:
        return [Claim.of(instance) for instance in self.engine.instances(LOCK, *states, **facts)]

    def current(self, claim: Claim) -> Claim | None:
        """The claim as it stands now. None if it is over, or a later request has its instance."""
        instance = self.engine.instance(LOCK, claim.instance)
        return Claim.of(instance) if _is_still(instance, claim) else None

    def request(self, targets: Sequence[Target], facts: Facts, unfiled: Collection[str] = ()) -> list[Claim]:
        """Queues the targets together, so that no other request has a ticket between theirs.

        Those whose keys are `unfiled` get no lock file.
        """
        claims = []
        with self.engine.transaction(LOCK):
            for target in targets:
                place = {"path": target.path, "folder": target.is_folder, "ticket": None, "file": None}
                place["has_file"] = target.key not in unfiled
                free = self._free_instance(facts["partner"], target)
                step = self.engine.fire(
                    LOCK,
                    free.name,
                    "requested",
                    {**facts, **place},
                    partner=facts["partner"],
                    path=target.path,
                    before=free,
                )
                assert step
                claims.append(Claim.of(step.instance))
        return claims

    def record(self, claim: Claim, trigger: str, facts: Facts) -> tuple[Claim, tuple[str, ...]] | None:
        """Fires, unless the claim has meanwhile moved to where the trigger means nothing."""
        with self.engine.transaction(LOCK):
            now = self.engine.instance(LOCK, claim.instance)
            if not (_is_still(now, claim) and LOCK.accepts(now.state, trigger)):
                return None
            step = self.engine.fire(
                LOCK, now.name, trigger, facts, partner=claim.partner, path=claim.target.path, before=now
            )
        return (Claim.of(step.instance), step.effects) if step else None

    def fire(self, claim: Claim, trigger: str, facts: Facts) -> tuple[str, ...]:
        """Records, and removes the claim's file if the table says so. Returns the effects."""
        return self._carry_out(claim, self.record(claim, trigger, facts))

    def observe(self, claim: Claim, missing_since: dict[str, float]) -> Facts:
        """The facts of an inspection. `missing_since` is the observer's memory of absent files."""
        now = self.engine.clock.now()
        age, missing_for, process = abs(now - claim.beat), None, claim.process
        if claim.file and claim.state == "locked":
            if found := self.files.standing(claim.file, claim.token):
                age, process = found.age, process or found.process
                missing_since.pop(claim.instance + claim.token, None)
            else:
                since = missing_since.setdefault(claim.instance + claim.token, now)
                missing_for = round(now - min(since, _last_change(claim.target.lock_folder)), 3)
        facts = {"alive": is_alive(process), "age": round(age, 3), "missing_for": missing_for}
        if claim.state == "waiting":
            # A folder's waiter is left alone: it is silent, with its file standing, while it searches a large tree.
            files = () if claim.target.is_folder else map(claim.stake.file, claim.stake.suffixes)
            facts["planted"] = any(self.files.is_own(file, claim.token) for file in files)
        is_attended = claim.call is not None and claim.state == "locked" and facts["alive"]
        return {**facts, "limit": max(self.engine.settings.lock_stale_seconds, EDIT_SECONDS if is_attended else 0)}

    def inspect(self, claim: Claim, facts: Facts) -> bool:
        """Says whether the claim has ended. Most inspections find nothing and take no write lock."""
        if LOCK.decide(claim.state, "inspected", facts) is None:
            return False
        with self.engine.transaction(LOCK):
            outcome = self.record(claim, "inspected", facts) if self.current(claim) == claim else None
        self._carry_out(claim, outcome)
        return outcome is not None

    def has_ended(self, claim: Claim) -> bool:
        """Whether an inspection would end it."""
        return LOCK.decide(claim.state, "inspected", self.observe(claim, {})) is not None

    def sweep(self) -> None:
        for claim in self.claims("waiting", "locked", "lost"):
            self.inspect(claim, self.observe(claim, {}))

    def rival_facts(self, rival: LockFile) -> Facts:
        return {
            "rival": rival.partner,
            "rival_file": rival.file,
            "alive": is_alive(rival.process),
            "age": rival.age,
            "limit": self.engine.settings.lock_stale_seconds,
        }

    def is_over(self, rival: LockFile) -> bool:
        """Whether the table lets a waiter break this file."""
        return LOCK.decide("waiting", "rival_found", self.rival_facts(rival)) is not None

    def contests(self, rival: LockFile) -> bool:
        """Whether a live bach process that is not a holder here stands behind the file."""
        return bool(rival.token) and not self.is_over(rival) and not self.claims("locked", token=rival.token or "")

    def evict(self, partner: str, target: Target, is_victim: Judge) -> list[LockFile]:
        if not any(map(is_victim, self.files.locks_on(target))):
            return []
        return self.files.evict(Stake(target, partner, new_token(), this_process()), is_victim, self.contests)

    def force_files(self, partner: str, target: Target, is_victim: Judge) -> list[LockFile]:
        """Removes lock files that belong to no claim here, on the record of the partner who asked."""
        doomed = {}
        for rival in filter(is_victim, self.files.locks_on(target)):
            with self.engine.transaction(LOCK):
                name = self._free_instance(partner, rival.target).name
                step = self.engine.fire(
                    LOCK, name, "rival_forced", self.rival_facts(rival), partner=partner, path=rival.target.path
                )
            if step and Effect.BREAK_RIVAL in step.effects:
                doomed[rival.file] = rival.token
        return self.evict(partner, target, lambda lock: lock.file in doomed and doomed[lock.file] == lock.token)

    def _free_instance(self, partner: str, target: Target) -> Instance:
        names = (instance_name(partner, number, target) for number in count(1))
        return next(found for name in names if (found := self.engine.instance(LOCK, name)).state == "free")

    def _carry_out(self, claim: Claim, outcome: tuple[Claim, tuple[str, ...]] | None) -> tuple[str, ...]:
        if outcome is None:
            return ()
        after, effects = outcome
        if Effect.REMOVE_FILE in effects:
            with suppress(BachError, OSError):  # a file that stays is broken by the next taker, or goes stale
                self.files.fence(claim.stake)
                self.evict(
                    claim.partner,
                    claim.target,
                    lambda lock: lock.token == claim.token and lock.target.key == claim.target.key,
                )
        if after.state != claim.state:
            self.on_change(claim.partner)
        return effects


def _is_still(instance: Instance, claim: Claim) -> bool:
    return instance.state != "free" and instance.context["token"] == claim.token


def _last_change(folder: str) -> float:
    """A file that is missing from a folder has been so at least since the folder last changed."""
    try:
        return os.stat(folder).st_mtime
    except OSError:
        return 0.0
