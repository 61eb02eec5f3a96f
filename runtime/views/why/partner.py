"""Explains a partner: whether it is online, what it holds, and whom it waits for."""

from runtime.eventlog.engine import Engine, Instance
from runtime.partners.descriptions import full_line
from runtime.partners.request import Request
from runtime.partners.roster import Colleague, Roster
from runtime.system.text import duration
from runtime.views.unnoticed import Unnoticed
from runtime.views.why.chains import newest
from runtime.views.why.claims import ClaimDescriber
from runtime.views.why.collisions import collision_lines, collisions_of
from runtime.views.why.explanation import EVENTS_SHOWN, Explanation, dated_sentence
from runtime.workspace import sessions
from runtime.workspace.workspace import Workspace
from statemachines import lock
from statemachines.partner import PARTNER, State


def explain_partner(
    workspace: Workspace, request: Request, roster: Roster, claims: ClaimDescriber, name: str
) -> Explanation:
    engine = workspace.engine
    partner = engine.instance(PARTNER, name)
    colleague = next((each for each in sessions.online(workspace, request) if each.name == name), None)
    finding = Unnoticed(workspace, request).of_partner(partner) if partner.state == State.ONLINE else None
    if finding:
        state = finding.dest
        summary = [f"{name} is gone, since {finding.words}. The next command that looks will close its session."]
    elif colleague:
        state, summary = State.ONLINE, [_online_line(colleague)]
        if colleague.activity:
            summary.append(f"In {colleague.project}: {full_line(colleague, with_task=False)}.")
    else:
        state, summary = partner.state, [_absent_line(engine, request, partner)]

    everyones = claims.in_states(lock.State.WAITING, lock.State.LOCKED, lock.State.LOST)
    own = [claim for claim in everyones if claim.partner == name]
    if not own:
        summary.append("It holds no lock, and waits for none.")
    waiting = [claim for claim in own if claim.state == lock.State.WAITING]
    awaited = [holder for claim in waiting for holder in claims.blockers_of(claim).holders]
    summary += [claims.describe(claim) for claim in own + awaited]

    collisions = collisions_of(engine, name)
    summary += collision_lines(engine, workspace.history, collisions, request.shown)

    instances = [partner, *collisions]
    if conversation := roster.conversation_of(name):
        instances.append(conversation)
    instances += [engine.instance(lock.LOCK, holder.instance) for holder in awaited]
    lock_events = engine.last_events_of(lock.LOCK, name, EVENTS_SHOWN)
    return Explanation("partner", name, state, summary, newest(engine, instances, EVENTS_SHOWN, lock_events))


def _online_line(colleague: Colleague) -> str:
    line = f"{colleague.name} is online"
    if colleague.task:
        line += f', working on "{colleague.task}"'
    return f"{line}. It was last heard of {duration(colleague.silence or 0)} ago."


def _absent_line(engine: Engine, request: Request, partner: Instance) -> str:
    if partner.state == State.ONLINE:
        return f"BACH has clocked {partner.name} out. The next command that looks will close its session."
    if last := next(engine.backwards(partner), None):
        return f"{partner.name} is {partner.state}, since {dated_sentence(last, request.shown)}."
    return f"{partner.name} is {partner.state}."
