"""Says in one sentence how a claim stands: who holds it and for how long, or what it waits for."""

from runtime.locks.claim import Claim
from runtime.locks.queue import Blockers, LockQueue
from runtime.partners.request import Request
from runtime.system.processes import pid_of
from runtime.system.text import duration
from runtime.views.unnoticed import Unnoticed
from runtime.views.why.explanation import dated_sentence
from runtime.workspace.drivers import Drivers
from statemachines.conversation import IN_A_TURN
from statemachines.lock import EDIT_SECONDS, State


class ClaimDescriber:
    """Reads claims and puts them into words, for the explanations of paths and partners."""

    def __init__(self, drivers: Drivers, request: Request, unnoticed: Unnoticed) -> None:
        self._unnoticed = unnoticed
        self._engine = drivers.engine
        self._clock = self._engine.clock
        self._roster = drivers.roster
        self._store = drivers.claim_store
        self._inspector = drivers.inspector
        self._lock_files = drivers.lock_files
        self._shown = request.shown

    def in_states(self, *states: State) -> list[Claim]:
        """The claims in the order of their tickets, with the waiters last."""
        return sorted(self._store.claims(*states), key=lambda claim: (claim.state == State.WAITING, claim.ticket))

    def blockers_of(self, waiter: Claim) -> Blockers:
        queue = LockQueue(self.in_states(State.WAITING, State.LOCKED), self._clock.now())
        return queue.blockers_of([waiter])

    def describe(self, claim: Claim) -> str:
        name = claim.partner
        path = self._shown(claim.target.path)
        if claim.state == State.LOST:
            loss = f"{name} has yet to be told that it lost {path}"
            if last := self._engine.event(claim.event):
                return f"{loss}: {dated_sentence(last, self._shown)}."
            return f"{loss}."
        if finding := self._unnoticed.of_claim(claim):
            return f"{name}'s claim on {path} is over, since {finding.words}. It holds nobody up."
        if claim.state == State.WAITING:
            return f"{name} waits for {path}, because {' and '.join(self._reasons_to_wait(claim))}."
        task = self._roster.task_of(name)
        holder = f"{name} (task: {task})" if task else name
        return f"{holder} holds {path} {self._how_long(claim)}."

    def _reasons_to_wait(self, waiter: Claim) -> list[str]:
        blockers = self.blockers_of(waiter)
        reasons = [f"{each.partner} holds {self._shown(each.target.path)}" for each in blockers.holders]
        reasons += [f"{each.partner} asked first" for each in blockers.ahead]
        if reasons:
            return reasons
        files = [lock for lock in self._lock_files.locks_on(waiter.target) if lock.token != waiter.token]
        if files:
            return [f"{self._shown(lock.file)} stands" for lock in files]
        return ["it is about to get it"]

    def _how_long(self, claim: Claim) -> str:
        if claim.is_lease:
            facts = self._inspector.observe(claim)
            if facts["holder_activity"] in IN_A_TURN:
                return f"as a lease, which lasts while it is {facts['holder_activity']}"
            seconds_left = max(0, facts["limit"] - facts["age"])
            return f"as a lease that ends in {duration(seconds_left)} unless it is renewed"
        if claim.call is not None:
            return f"for an edit, until that or its turn ends, and for {EDIT_SECONDS} s at most"
        return f"for as long as process {pid_of(claim.process or '')} needs it"
