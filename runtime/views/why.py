"""The present state of one thing in plain words, and the events behind it. It changes nothing."""

import os
from dataclasses import dataclass, replace
from itertools import islice, pairwise

from runtime.eventlog.engine import Instance
from runtime.eventlog.event import Event
from runtime.history.versions import FILE_LIMIT, Version, sha256
from runtime.locks.claim import Claim
from runtime.locks.queue import LockQueue
from runtime.partners.names import CONNECTORS, fold
from runtime.partners.request import Request
from runtime.system.clock import local_seconds, parse_time
from runtime.system.paths import Target, resolve
from runtime.system.processes import is_alive, pid_of
from runtime.system.text import duration, shell_word
from runtime.views.chains import claims_on, newest, runs_of
from runtime.views.words import parts_of, sentence
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.connector import CONNECTOR
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON
from statemachines.lock import LOCK
from statemachines.partner import PARTNER
from statemachines.tray import TRAY

_SERVICES: dict[str, AnyMachine] = {"daemon": DAEMON, "bridge": DAEMON, "torch": DAEMON, "tray": TRAY}
EVENTS_SHOWN = 12
EARLIER_RUNS = 3
VERSIONS_SHOWN = 3
# States that only carry out what the event before them has decided.
_PASSING = ("torch_lost", "stopping", "claiming", "quitting", "pausing")


@dataclass(frozen=True)
class Explanation:
    kind: str
    subject: str
    state: str
    summary: list[str]
    events: list[Event]


def explain(workspace: Workspace, request: Request, subject: str) -> Explanation:
    """Of a path, a partner, a connector, the daemon or the tray. A name that is a file's too means the partner."""
    if not os.path.exists(workspace.settings.database):
        workspace.engine.database.use_blank()
    explainer, roster, name = Why(workspace, request), Drivers(workspace, request).roster, fold(subject)
    if name in _SERVICES:
        return explainer.service(_SERVICES[name])
    has_file = os.path.lexists(os.path.join(request.folder, subject))
    if name in CONNECTORS and not has_file:
        return explainer.connector(name)
    if roster.knows(name) and (not has_file or roster.session_of(name)):
        return explainer.partner(name)
    found = explainer.path(resolve(subject, request.folder))
    if has_file or found.events or len(found.summary) > 2:
        return found
    return replace(found, summary=[f"No partner is called {subject}, no such file exists, and it was never locked."])


class Why:
    def __init__(self, workspace: Workspace, request: Request) -> None:
        drivers = Drivers(workspace, request)
        self._engine = drivers.engine
        self._roster = drivers.roster
        self._claim_store = drivers.claim_store
        self._inspector = drivers.inspector
        self._lock_files = drivers.lock_files
        self._history = workspace.history
        self._shown = request.shown

    def path(self, target: Target) -> Explanation:
        claims = [claim for claim in self._claims("waiting", "locked") if claim.target.overlaps(target)]
        known = {claim.token for claim in claims}
        files = [lock for lock in self._lock_files.locks_on(target) if lock.token not in known]
        summary = [self._claim_line(claim) for claim in claims]
        is_held = any(claim.state == "locked" and not self._inspector.has_ended(claim) for claim in claims)
        for lock in files:
            is_held |= not (is_over := self._inspector.is_over(lock))
            verdict = "It is over, and holds nobody up" if is_over else "It is not from this database"
            summary.append(
                f"{self._shown(lock.file)} is {lock.partner}'s lock file, {duration(lock.age)} old. {verdict}."
            )
        instances = [*claims_on(self._engine, target), *(self._engine.instance(LOCK, each.instance) for each in claims)]
        summary = [
            f"{self._shown(target.path)} is {'locked' if is_held else 'free'}.",
            *summary,
            *self._changes(target),
        ]
        events = newest(self._engine, instances, EVENTS_SHOWN)
        return Explanation("path", target.path, "locked" if is_held else "free", summary, events)

    def partner(self, name: str) -> Explanation:
        partner = self._engine.instance(PARTNER, name)
        colleague = next((each for each in self._roster.online() if each.name == name), None)
        state = "online" if colleague else partner.state
        last = next(self._engine.backwards(partner), None)
        if colleague:
            task = f', working on "{colleague.task}"' if colleague.task else ""
            summary = [f"{name} is online{task}. It was last heard of {duration(colleague.silence or 0)} ago."]
        elif state == "online":
            summary = [f"{name} has been silent for too long. The next command that looks will close its session."]
        else:
            summary = [f"{name} is {state}" + (f", since {self._told(last)}." if last else ".")]
        claims = [claim for claim in self._claims("waiting", "locked", "lost") if claim.partner == name]
        summary += [self._claim_line(claim) for claim in claims] or ["It holds no lock, and waits for none."]
        blockers = [holder for claim in claims if claim.state == "waiting" for holder in self._way(claim)[0]]
        summary += [self._claim_line(holder) for holder in blockers]
        instances = [partner, *(self._engine.instance(LOCK, holder.instance) for holder in blockers)]
        instances += [each for mark in ":#" for each in self._engine.prefixed(LOCK, name + mark, EVENTS_SHOWN)]
        return Explanation("partner", name, state, summary, newest(self._engine, instances, EVENTS_SHOWN))

    def service(self, machine: AnyMachine) -> Explanation:
        if not (runs := runs_of(self._engine, machine)):
            return Explanation(machine.name, machine.name, "none", [f"No {machine.name} has ever run here."], [])
        run, *earlier = runs
        chain = self._causes(run)
        because = " because ".join(map(self._told, chain)) or "its events have been pruned"
        state, process = machine.states.get(run.state), run.context["process"]
        if state is None or state.final:
            summary = [f"No {machine.name} is running: {because}."]
        elif is_alive(process) is False:
            summary = [f"No {machine.name} is running. It was killed, or the PC went down, after {because}."]
        else:
            summary = [f"The {machine.name} (PID {pid_of(process)}) is in {run.state}, since {because}.", state.meaning]
        for each in earlier[:EARLIER_RUNS]:
            if causes := self._causes(each):
                summary.append(f"Earlier, {' because '.join(map(self._told, causes))}.")
        charges = [self._engine.instance(DAEMON, event.instance) for event in chain if event.machine != machine.name]
        events = newest(self._engine, [run, *charges[:1]], EVENTS_SHOWN)
        return Explanation(machine.name, machine.name, run.state, summary, events)

    def connector(self, name: str) -> Explanation:
        connector = self._engine.instance(CONNECTOR, name)
        events = newest(self._engine, [connector], EVENTS_SHOWN)
        since = f": {self._told(events[-1])}" if events else ""
        summary = [f"{name} was last {connector.state}{since}.", "For its last good poll, see: bach connector list"]
        return Explanation("connector", name, connector.state, summary, events)

    def _causes(self, run: Instance) -> list[Event]:
        """The run's last event, and each that led to the one before, across machines."""
        events = list(islice(self._engine.backwards(run), EVENTS_SHOWN))
        chain = events[:1]
        for event, before in pairwise(events):
            if event.source not in _PASSING:
                break
            chain.append(before)
        if chain and (last := chain[-1]).machine == TRAY.name and last.trigger == "daemon_exited":
            facts = parts_of(last)[0]
            daemon = self._engine.instance(DAEMON, str(facts.get("daemon")))
            if daemon.state.startswith("exit"):
                chain += self._causes(daemon)
        elif chain and last.trigger == "looked" and last.dest == "torch_lost":
            taker = self._engine.instance(DAEMON, str(parts_of(last)[0].get("holder_run")))
            chain += [event for event in self._engine.backwards(taker) if event.source == "starting"]
        return chain

    def _claims(self, *states: str) -> list[Claim]:
        return sorted(self._claim_store.claims(*states), key=lambda claim: (claim.state == "waiting", claim.ticket))

    def _way(self, claim: Claim) -> tuple[list[Claim], list[Claim]]:
        way = LockQueue(self._claims("waiting", "locked"), self._engine.clock.now()).blockers_of([claim])
        return way.holders, way.ahead

    def _claim_line(self, claim: Claim) -> str:
        path, name = self._shown(claim.target.path), claim.partner
        if claim.state == "lost":
            last = self._engine.event(claim.event)
            return f"{name} has yet to be told that it lost {path}" + (f": {self._told(last)}." if last else ".")
        if self._inspector.has_ended(claim):
            return f"{name}'s claim on {path} is over: it is stale, or its process or file is gone. It holds nobody up."
        if claim.state == "waiting":
            holders, ahead = self._way(claim)
            reasons = [f"{each.partner} holds {self._shown(each.target.path)}" for each in holders]
            reasons += [f"{each.partner} asked first" for each in ahead]
            files = [lock for lock in self._lock_files.locks_on(claim.target) if lock.token != claim.token]
            reasons = reasons or [f"{self._shown(lock.file)} stands" for lock in files] or ["it is about to get it"]
            return f"{name} waits for {path}, because {' and '.join(reasons)}."
        facts, task = self._inspector.observe(claim), self._roster.task_of(name)
        if claim.is_lease:
            how = f"as a lease that ends in {duration(max(0, facts['limit'] - facts['age']))} unless it is renewed"
        elif claim.call is not None:
            how = "for an edit, until that or its turn ends"
        else:
            how = f"for as long as process {pid_of(claim.process or '')} needs it"
        return f"{name}{f' (task: {task})' if task else ''} holds {path} {how}."

    def _changes(self, target: Target) -> list[str]:
        """Who wrote it last."""
        if target.is_folder or not os.path.exists(self._history.database.path):
            return []
        if not (versions := self._history.versions(target.path, VERSIONS_SHOWN + 1)):
            return ["History has nothing of it: no agent has changed it through bach."]
        lines = []
        try:
            with open(target.path, "rb") as file:
                modified, content = os.fstat(file.fileno()).st_mtime, file.read(FILE_LIMIT + 1)
            if sha256(content) != versions[-1].sha256:
                lines.append(f"It was changed at {local_seconds(modified)}, by a holder at work or outside bach.")
        except OSError:
            lines += ["It has been removed since, or cannot be read."] * bool(versions[-1].sha256)
        pairs = list(zip([None, *versions], versions, strict=False))[-VERSIONS_SHOWN:]
        lines += [_version_line(before, version) for before, version in reversed(pairs)]
        word = shell_word(self._shown(target.path))
        return lines + [f"To see or undo the last change: bach llm diff {word}, bach llm restore {word}"] * (
            len(lines) > 1
        )

    def _told(self, event: Event) -> str:
        moment = parse_time(event.at)
        return sentence(event, self._shown) + (f" ({local_seconds(moment)})" if moment else "")


def _version_line(before: Version | None, version: Version) -> str:
    when, size = local_seconds(version.at), f"{version.size} bytes, version {version.id}"
    if version.partner is None:
        what = "was changed outside bach" if before else "was first seen"
        return f"It {what}: found at {when} ({size})." if version.sha256 else f"It was found deleted at {when}."
    verb = {"write": "overwrote", "append": "appended to", "note": "added a note to", "restore": "restored"}
    did = "deleted" if not version.sha256 else verb.get(version.action, "edited") if before else "created"
    after = f", after {before.partner}" if before and before.partner not in (None, version.partner) else ""
    return f"{version.partner} {did} it at {when}{after} ({size})."
