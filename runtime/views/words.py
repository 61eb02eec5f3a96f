"""An event in plain words. The result is text from anyone: whoever shows it makes it printable."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from runtime.eventlog.event import Event
from runtime.system.text import duration
from statemachines.catalog import MACHINES
from statemachines.core import facts_read_by

# By machine, trigger, and the guard that passed if that makes a difference.
_SENTENCES = {
    "lock requested": "{partner} asked for {path}",
    "lock looked nobody_in_the_way": "{partner} locked {path} after {waited:d}",
    "lock looked closes_a_cycle": "{partner} was refused {path}, since {cycle} would have waited for each other",
    "lock looked out_of_time": "{partner} gave up on {path} after {waited:d}, behind {blockers}",
    "lock rival_found process_dead": "{partner} removed {rival}'s lock on {path}, whose process had ended",
    "lock rival_found stale": "{partner} removed {rival}'s lock on {path}, not renewed for {age:d}",
    "lock rival_found superseded": "{partner} removed its own leftover lock file for {path}",
    "lock rival_forced": "{partner} removed {rival}'s lock file for {path}",
    "lock gave_up": "{partner} stopped waiting for {path}: {cause}",
    "lock inspected process_dead": "{partner}'s claim on {path} ended, because its process had",
    "lock inspected stale": "{partner} lost {path}, not renewed for {age:d}",
    "lock inspected edit_overdue": "{partner} lost {path}, since its edit had not ended after {age:d}",
    "lock inspected stalled_with_file": "{partner}'s request for {path} was dropped, because it had stalled",
    "lock inspected file_gone": "{partner} lost {path}, because its lock file was removed",
    "lock inspected forgotten": "{partner}'s lost lock on {path} was forgotten",
    "lock released": "{partner} unlocked {path}",
    "lock renewed": "{partner} renewed its lock on {path}",
    "lock renewal_failed": "{partner} found that it had lost {path}",
    "lock intruder_seen": "{rival} wrote its own lock file for {path} while {partner} held it",
    "lock overwrite_asked": "{partner} was kept from overwriting {path}, which had changed since it read it",
    "lock turn_ended": "{partner}'s turn ended, which unlocked {path}",
    "lock forced": "{by} broke {partner}'s lock on {path}",
    "lock partner_crashed": "{partner} lost {path}, because its session had died or timed out",
    "lock partner_left": "{partner} left, which freed {path}",
    "lock holder_returned": "{partner} was told that it had lost {path}",
    "lock asked_again": "{partner} asked anew for {path}, which it had lost",
    "partner clocked_in": "{partner} clocked in",
    "partner named": "{partner} was clocked in by a command in its name",
    "partner task_set": '{partner} began "{task}"',
    "partner program_left": "a program of {partner} ended",
    "partner clocked_out": "{partner} clocked out",
    "partner inspected process_dead": "{partner} was found dead",
    "partner inspected timed_out": "{partner} timed out after {silence:d} of silence",
    "daemon lock_taken": "the daemon on {pc} started",
    "daemon lock_taken asked_to_stand_by": "the daemon on {pc} started, to stand by",
    "daemon lock_busy": "a second daemon on {pc} was turned away",
    "daemon torch_seized": "{pc} took the torch{taking}",
    "daemon looked no_longer_ours": "{holder} took the torch, as {pc} noticed",
    "daemon looked torch_is_free": "{pc} found the torch free",
    "daemon looked torch_expired": "{pc} found that {holder} had been silent for {silence:d}",
    "daemon looked held_by_own_dead_run": "{pc} found the torch held by its own dead daemon",
    "daemon looked no_record": "{pc} found the torch's record gone",
    "daemon looked claims_crossed": "{pc} stood back for {holder}, whose claim had crossed its own",
    "daemon looked left_by_a_standby": "{pc} stood back, since {holder} had held the torch unseen",
    "daemon looked": "{pc} confirmed its torch",
    "daemon claim_refused": "another PC claimed the torch before {pc}",
    "daemon store_failed": "{pc} could not reach the torch store: {cause}",
    "daemon woke": "{pc} woke after {gap:d}, unsure of the torch",
    "daemon waited": "{pc} ended its work, the torch being unconfirmed for {unconfirmed:d}",
    "daemon program_ended": "on {pc}, {cause}",
    "daemon stop_asked": "the daemon on {pc} was asked to stop by {by}",
    "daemon force_asked": "a person on {pc} asked for the torch",
    "daemon tray_inspected": "the tray of the daemon on {pc} died",
    "daemon wound_down": "the daemon on {pc} exited {exit_code}",
    "daemon failed": "the daemon on {pc} failed: {cause}",
    "daemon inspected": "the daemon on {pc} was found dead; it had been killed, or the PC had gone down",
    "tray lock_taken": "the tray on {pc} started",
    "tray lock_busy": "a second tray on {pc} was turned away",
    "tray daemon_started": "the tray on {pc} started a daemon",
    "tray daemon_found": "the tray on {pc} adopted a running daemon",
    "tray daemon_exited torch_was_lost": "the tray on {pc} exited 2",
    "tray daemon_exited stopped_on_request": "the tray on {pc} paused",
    "tray daemon_exited keeps_failing": "the tray on {pc} gave up after {failures} failures: {cause}",
    "tray daemon_exited": "the tray on {pc} saw its daemon end, and went to {dest}",
    "tray stop_asked": "the tray on {pc} was asked to quit by {by}",
    "tray failed": "the tray on {pc} failed: {cause}",
    "tray inspected": "the tray on {pc} was found dead",
    "connector polled": "{instance} was listening",
    "connector poll_failed": "a poll failed: {cause}",
}


class _Value:
    """In a template, `:d` spells seconds as a duration."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __format__(self, spelling: str) -> str:
        if spelling == "d":
            return duration(self._value)
        return " and ".join(map(str, self._value)) if isinstance(self._value, list) else str(self._value).rstrip(".")


def parts_of(event: Event) -> tuple[dict[str, Any], dict[str, Any]]:
    """Its facts and its guards' results. A damaged column has none."""
    decoded = event.as_json()
    facts, guards = decoded["facts"], decoded["guards"]
    return facts if isinstance(facts, dict) else {}, guards if isinstance(guards, dict) else {}


def sentence(event: Event, shown: Callable[[str], str] = str) -> str:
    """Without a capital or a full stop, so that sentences can be chained. `shown` shortens a path."""
    facts, guards = parts_of(event)
    passed = next((name for name, result in guards.items() if result), "")
    key, machine = f"{event.machine} {event.trigger}", MACHINES.get(event.machine)
    with suppress(LookupError, TypeError, ValueError):  # an event of other tables may lack a fact
        values = {**facts, **{name: value for name, value in event._asdict().items() if value is not None}}
        values["path"] = shown(event.path) if event.path else None
        values["blockers"] = [*facts.get("holders", ()), *facts.get("ahead", ())]
        values["taking"] = f" from {facts['taken_from']}" if facts.get("taken_from") else ""
        values["exit_code"] = event.dest.removeprefix("exit")
        template = _SENTENCES.get(f"{key} {passed}") or _SENTENCES[key]
        return template.format_map({name: _Value(value) for name, value in values.items()})
    meaning = machine.triggers.get(event.trigger) if machine else None
    subject = f"the {event.machine} on {event.pc}" if event.machine in ("daemon", "tray") else None
    return f"{subject or f'{event.machine} {event.instance}'} went to {event.dest}: {meaning or event.trigger}".rstrip(
        "."
    )


def grounds(event: Event) -> str:
    """The edge, and each guard that was asked with the facts that it read."""
    facts, guards = parts_of(event)
    machine = MACHINES.get(event.machine)
    reads = {edge.guard: facts_read_by(edge.when) for edge in machine.edges if edge.when} if machine else {}
    asked = [
        f"{'' if result else 'not '}{name}({', '.join(f'{fact}={facts.get(fact)}' for fact in reads.get(name, ()))})"
        for name, result in sorted(guards.items(), key=lambda item: bool(item[1]))
    ]
    return f"{event.machine}: {event.source} -> {event.dest} on {event.trigger}" + "; " * bool(asked) + ", ".join(asked)
