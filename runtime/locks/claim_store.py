"""The lock machine's instances: reads them, fires triggers on them, and keeps their files in step."""

import os
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from itertools import count
from typing import NamedTuple

from runtime.eventlog.engine import Engine, Instance
from runtime.locks.abandoned import AbandonedLock, AbandonedLocks
from runtime.locks.claim import Claim, instance_name
from runtime.locks.exclusion import Exclusion, Judge
from runtime.locks.lockfile import LockFile, LockFileSpec
from runtime.system.atomic_files import new_token
from runtime.system.clock import Clock, parse_time
from runtime.system.errors import BachError
from runtime.system.paths import Target, TargetSet
from runtime.system.processes import is_alive, this_process
from statemachines.core import Facts
from statemachines.lock import LOCK, Effect, LockKind

EDIT_SECONDS = 3600
"""Nothing renews an edit while its client waits for the user's permission."""


class Outcome(NamedTuple):
    """A recorded step of one claim."""

    before: Claim
    after: Claim
    effects: tuple[str, ...]


class ClaimStore:
    """`on_change` hears the name of a partner whose locks have changed."""

    def __init__(self, engine: Engine, files: Exclusion) -> None:
        self.engine = engine
        self.files = files
        self.abandoned = AbandonedLocks(engine.database, engine.clock)
        self.on_change: Callable[[str], None] = lambda _: None

    def claims(self, *states: str, **facts: str) -> list[Claim]:
        return [Claim.of(instance) for instance in self.engine.instances(LOCK, *states, **facts)]

    def current(self, claim: Claim) -> Claim | None:
        """The claim as it stands now. None if it is over, or a later request has its instance."""
        instance = self.engine.instance(LOCK, claim.instance)
        return Claim.of(instance) if _is_still(instance, claim) else None

    def request(self, targets: Sequence[Target], facts: Facts, database_only: Collection[str] = ()) -> list[Claim]:
        """Queues the targets together, so that no other request has a ticket between theirs.

        Those whose keys are `unfiled` get no lock file.
        """
        claims = []
        with self.engine.transaction(LOCK):
            for target in targets:
                place = {"path": target.path, "folder": target.is_folder, "ticket": None, "file": None}
                place["has_file"] = target.key not in database_only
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

    def record(self, claim: Claim, trigger: str, facts: Facts) -> Outcome | None:
        """Fires, unless the claim has meanwhile moved to where the trigger means nothing."""
        with self.engine.transaction(LOCK):
            now = self.engine.instance(LOCK, claim.instance)
            if not (_is_still(now, claim) and LOCK.accepts(now.state, trigger)):
                return None
            step = self.engine.fire(
                LOCK, now.name, trigger, facts, partner=claim.partner, path=claim.target.path, before=now
            )
        return Outcome(claim, Claim.of(step.instance), step.effects) if step else None

    def fire(self, claim: Claim, trigger: str, facts: Facts) -> tuple[str, ...]:
        """Records, and carries out what the table says. Returns the effects."""
        outcomes = self.fire_all(trigger, [(claim, facts)])
        return outcomes[0].effects if outcomes else ()

    def fire_all(self, trigger: str, reports: Sequence[tuple[Claim, Facts]]) -> list[Outcome]:
        """As `fire`, for many claims at the cost of one."""
        if not reports:
            return []
        with self.engine.transaction(LOCK):
            outcomes = self._record_all(trigger, reports)
        self._carry_out(outcomes)
        return outcomes

    def observe(self, claim: Claim, missing_since: dict[str, float]) -> Facts:
        """The facts of an inspection. `missing_since` is the observer's memory of absent files."""
        now = self.engine.clock.now()
        age, awake, process, missing_for = abs(now - claim.beat), claim.awake, claim.process, None
        if claim.file and claim.state == "locked":
            if found := self.files.standing(claim.file, claim.token):
                age, awake, process = found.age, found.awake, process or found.process
                missing_since.pop(claim.instance + claim.token, None)
            else:
                since = missing_since.setdefault(claim.instance + claim.token, now)
                missing_for = round(now - min(since, _last_change(claim.target.lock_folder)), 3)
        facts = {**signs_of_life(process, age, awake, self.engine.clock), "missing_for": missing_for}
        if claim.state == "waiting":
            # A folder's waiter is left alone: it is silent, with its file standing, while it searches a large tree.
            files = () if claim.target.is_folder else map(claim.spec.file, claim.spec.suffixes)
            facts["planted"] = any(self.files.is_own(file, claim.token) for file in files)
        is_attended = claim.kind is LockKind.EDIT and claim.state == "locked" and facts["alive"]
        return {**facts, "limit": max(self.engine.settings.lock_stale_seconds, EDIT_SECONDS if is_attended else 0)}

    def inspect(self, observations: Sequence[tuple[Claim, Facts]]) -> bool:
        """Says whether any of the claims has ended. Most inspections find nothing and take no write lock."""
        endings = [(claim, facts) for claim, facts in observations if LOCK.decide(claim.state, "inspected", facts)]
        if not endings:
            return False
        with self.engine.transaction(LOCK):
            # A claim that was renewed or granted since it was observed is no longer the one that the facts describe.
            unchanged = [(claim, facts) for claim, facts in endings if self.current(claim) == claim]
            outcomes = self._record_all("inspected", unchanged)
        self._carry_out(outcomes)
        return bool(outcomes)

    def has_ended(self, claim: Claim) -> bool:
        """Whether an inspection would end it."""
        return LOCK.decide(claim.state, "inspected", self.observe(claim, {})) is not None

    def sweep(self) -> None:
        self.inspect([(claim, self.observe(claim, {})) for claim in self.claims("waiting", "locked", "lost")])

    def rival_facts(self, rival: LockFile) -> Facts:
        return rival_facts(rival, self.engine.settings.lock_stale_seconds, self.engine.clock)

    def is_over(self, rival: LockFile) -> bool:
        """Whether the table lets any waiter break this file."""
        return LOCK.decide("waiting", "rival_found", self.rival_facts(rival)) is not None

    def may_break(self, waiter: Claim, rival: LockFile, facts: Facts) -> bool:
        """Asks the table on the waiter's record."""
        with self.engine.transaction(LOCK):
            outcome = self.record(waiter, "rival_found", {**facts, "ticket": waiter.ticket})
            effects = outcome.effects if outcome else ()
            if Effect.TELL_SUCCESSOR in effects:
                died, since = facts["alive"] is False, self.engine.clock.now() - rival.age
                self.abandoned.add(AbandonedLock(rival.target.path, rival.partner, None, died, since))
        return Effect.BREAK_RIVAL in effects

    def is_leftover(self, lock: LockFile) -> bool:
        """Whether a claim in this database wrote the file, and none stands for it any more.

        That happens when its folder is renamed, and when a damaged database is replaced.
        """
        if lock.token is None or not lock.database or lock.database != self.files.database:
            return False
        return all(claim.target.key != lock.target.key for claim in self.claims("waiting", "locked", token=lock.token))

    def contests(self, rival: LockFile) -> bool:
        """Whether a live bach process stands behind the file that neither holds a lock here nor has held this one."""
        if rival.token is None or self.is_over(rival) or self.is_leftover(rival):
            return False
        return not self.claims("locked", token=rival.token)

    def evict(self, partner: str, targets: Sequence[Target], is_victim: Judge) -> list[LockFile]:
        victims = TargetSet(lock.target for lock in self.files.locks_on(*targets) if is_victim(lock))
        token = new_token()
        specs = [LockFileSpec(target, partner, token, this_process()) for target in targets if victims.overlaps(target)]
        return self.files.evict(specs, is_victim, self.contests) if specs else []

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
        return self.evict(partner, [target], lambda lock: lock.file in doomed and doomed[lock.file] == lock.token)

    def _free_instance(self, partner: str, target: Target) -> Instance:
        names = (instance_name(partner, number, target) for number in count(1))
        return next(found for name in names if (found := self.engine.instance(LOCK, name)).state == "free")

    def _record_all(self, trigger: str, reports: Sequence[tuple[Claim, Facts]]) -> list[Outcome]:
        outcomes = []
        for claim, facts in reports:
            if outcome := self.record(claim, trigger, facts):
                outcomes.append(outcome)
                if Effect.TELL_SUCCESSOR in outcome.effects:
                    request = self.engine.event(claim.ticket)
                    since = (request and parse_time(request.at)) or claim.beat
                    died = facts.get("alive") is False
                    self.abandoned.add(AbandonedLock(claim.target.path, claim.partner, claim.session, died, since))
        return outcomes

    def _carry_out(self, outcomes: Sequence[Outcome]) -> None:
        requests: dict[str, list[Claim]] = {}
        for outcome in outcomes:
            if Effect.REMOVE_FILE in outcome.effects:
                requests.setdefault(outcome.before.token, []).append(outcome.before)
        for claims in requests.values():
            with suppress(BachError, OSError):  # a file that stays is broken by the next taker, or goes stale
                self._remove_files(claims)
        for partner in {each.before.partner for each in outcomes if each.after.state != each.before.state}:
            self.on_change(partner)

    def _remove_files(self, claims: Sequence[Claim]) -> None:
        """The claims are of one request."""
        for claim in claims:
            self.files.fence(claim.spec)
        token, keys = claims[0].token, {claim.target.key for claim in claims}
        targets = [claim.target for claim in claims]
        self.evict(claims[0].partner, targets, lambda lock: lock.token == token and lock.target.key in keys)


def signs_of_life(process: str | None, age: float, awake: float | None, clock: Clock) -> Facts:
    """Whether a lock's process lives, and how long it has had to renew the lock.

    `age` is by the time of day, which runs on while a laptop sleeps and jumps when it is set. A process that is known
    to live shares this PC's `Clock.awake`, which does neither.
    """
    alive = is_alive(process)
    if alive and awake is not None:
        age = max(0.0, clock.awake() - awake)
    return {"alive": alive, "age": round(age, 3)}


def rival_facts(rival: LockFile, stale_seconds: float, clock: Clock) -> Facts:
    """What the table is told of a lock file that no claim accounts for."""
    return {
        "rival": rival.partner,
        "rival_file": rival.file,
        **signs_of_life(rival.process, rival.age, rival.awake, clock),
        "limit": stale_seconds,
    }


def _is_still(instance: Instance, claim: Claim) -> bool:
    return instance.state != "free" and instance.context["token"] == claim.token


def _last_change(folder: str) -> float:
    """A file that is missing from a folder has been so at least since the folder last changed."""
    try:
        return os.stat(folder).st_mtime
    except OSError:
        return 0.0
