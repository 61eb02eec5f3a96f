"""Explains the daemon, the tray and the connectors: how each stands, and what led to that, across machines and PCs."""

from itertools import islice, pairwise

from runtime.eventlog.engine import Engine, Instance
from runtime.eventlog.event import Event
from runtime.partners.request import Request
from runtime.system.clock import local_seconds
from runtime.system.processes import is_alive, pid_of
from runtime.views.why.chains import newest, runs_of
from runtime.views.why.explanation import EVENTS_SHOWN, Explanation, dated_sentence
from runtime.views.words import parts_of
from statemachines import daemon, tray
from statemachines.connector import CONNECTOR
from statemachines.connector import State as ConnectorState
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON
from statemachines.tray import TRAY

EARLIER_RUNS = 3
_PASSING_STATES = (
    daemon.State.TORCH_LOST,
    daemon.State.STOPPING,
    daemon.State.CLAIMING,
    tray.State.QUITTING,
    tray.State.PAUSING,
)
"""These only carry out what the event before them has decided."""
_EXITED_STATES = (daemon.State.EXIT0, daemon.State.EXIT1, daemon.State.EXIT2)


def explain_service(engine: Engine, request: Request, machine: AnyMachine) -> Explanation:
    """Of the daemon or the tray: its newest run, and how the few before it ended."""
    runs = runs_of(engine, machine)
    if not runs:
        line = f"No {machine.name} has ever run here."
        if engine.is_pruned():
            line = f"No {machine.name} has run here as far back as the log goes."
        return Explanation(machine.name, machine.name, "none", [line], [])
    run, *earlier = runs
    causes = _causes(engine, run)
    summary = _run_lines(machine, run, _joined(causes, request) or "its events have been pruned")
    for each in earlier[:EARLIER_RUNS]:
        if earlier_causes := _causes(engine, each):
            summary.append(f"Earlier, {_joined(earlier_causes, request)}.")

    instances = [run]
    if daemon_event := next((event for event in causes if event.machine != machine.name), None):
        instances.append(engine.instance(DAEMON, daemon_event.instance))  # the daemon whose exit moved the tray
    return Explanation(machine.name, machine.name, run.state, summary, newest(engine, instances, EVENTS_SHOWN))


def explain_connector(engine: Engine, request: Request, name: str) -> Explanation:
    connector = engine.instance(CONNECTOR, name)
    events = newest(engine, [connector], EVENTS_SHOWN)
    line = f"{name} was last {connector.state}"
    if events and connector.state == ConnectorState.LISTENING:
        line = f"Every poll of {name} has been good since {local_seconds(connector.beat)}"
    elif events:
        line += f": {dated_sentence(events[-1], request.shown)}"
    summary = [f"{line}.", "For its last good poll, see: bach connector list"]
    return Explanation("connector", name, connector.state, summary, events)


def _run_lines(machine: AnyMachine, run: Instance, reason: str) -> list[str]:
    state = machine.states.get(run.state)
    process = run.context["process"]
    if state is None or state.final:
        return [f"No {machine.name} is running: {reason}."]
    if is_alive(process) is False:
        return [f"No {machine.name} is running. It was killed, or the PC went down, after {reason}."]
    meaning = f"{run.state}: {state.meaning}"
    return [f"The {machine.name} (PID {pid_of(process)}) is in {run.state}, since {reason}.", meaning]


def _joined(causes: list[Event], request: Request) -> str:
    return " because ".join(dated_sentence(event, request.shown) for event in causes)


def _causes(engine: Engine, run: Instance) -> list[Event]:
    """The run's last event, then the event that led to it, and so on."""
    events = list(islice(engine.backwards(run), EVENTS_SHOWN))
    if not events:
        return []
    causes = [events[0]]
    for event, before in pairwise(events):
        if event.source not in _PASSING_STATES:
            break
        causes.append(before)
    return causes + _causes_in_another_run(engine, causes[-1])


def _causes_in_another_run(engine: Engine, event: Event) -> list[Event]:
    """A tray moves because its daemon has exited, and a daemon loses the torch because another has started."""
    facts, _ = parts_of(event)
    if event.machine == TRAY.name and event.trigger == tray.Trigger.DAEMON_EXITED:
        its_daemon = engine.instance(DAEMON, str(facts.get("daemon")))
        if its_daemon.state in _EXITED_STATES:
            return _causes(engine, its_daemon)
    elif event.trigger == daemon.Trigger.LOOKED and event.dest == daemon.State.TORCH_LOST:
        taker = engine.instance(DAEMON, str(facts.get("holder_run")))
        return [each for each in engine.backwards(taker) if each.source == daemon.State.STARTING]
    return []
