"""The wording of things that several commands show."""

from collections.abc import Sequence

from runtime.locks.survey import LockStatus
from runtime.partners.descriptions import by_project, summary_line, touched_words
from runtime.partners.mail import Message
from runtime.partners.roster import Colleague
from runtime.system.paths import current_folder, shown
from runtime.system.text import duration, start_of
from runtime.workspace.messages import is_for_another_pc
from runtime.workspace.presence import Presence
from statemachines.lock import LockKind, State

PREVIEW = 80


def shown_here(path: str) -> str:
    """The path as one would type it in the command's folder."""
    return shown(path, current_folder())


def section(title: str, lines: Sequence[str]) -> list[str]:
    return [f"{title}:", *(f"  {line}" for line in lines)] if lines else [f"{title}: none"]


def agents_by_project(colleagues: list[Colleague], limit: int) -> list[str]:
    """A heading for each project, and below it each agent with its task and files. `limit` is for one project."""
    lines = []
    for project, group in by_project(colleagues).items():
        lines.append(f"Agents in {project}:" if project else "Agents elsewhere:")
        lines += agent_lines(group, limit)
    return lines


def agent_lines(colleagues: list[Colleague], limit: int) -> list[str]:
    lines = []
    for colleague in colleagues[:limit]:
        lines.append(f"  {summary_line(colleague)}")
        if colleague.task:
            lines.append(f"      task: {colleague.task}")
        if colleague.touched:
            lines.append(f"      touched: {touched_words(colleague)}")
    if len(colleagues) > limit:
        lines.append(f"  and {len(colleagues) - limit} more (--json has all)")
    return lines


def presence_line(agent: Presence) -> str:
    details = [f"heartbeat {duration(agent.age)} ago"]
    if agent.lock_status != "FREE":
        details.append(f"{agent.lock_status} {agent.current_file or ''}".strip())
    if agent.working_on:
        details.append(f"working on: {agent.working_on}")
    return f"{agent.agent}: {agent.status} ({', '.join(details)})"


def lock_line(lock: LockStatus) -> str:
    if lock.state == State.WAITING:
        return f"{shown_here(lock.path)}: {lock.partner}"
    kind = {LockKind.PROCESS: "bound to a process", "file": "lock file only"}.get(lock.kind, lock.kind)
    state = "" if lock.state == State.LOCKED else f"{lock.state.upper()}, "
    return f"{shown_here(lock.path)}: {lock.partner} ({state}{kind}, {duration(lock.age)} ago)"


def _when(message: Message) -> str:
    return message.created_at.replace("T", " ")[:16]


def message_line(message: Message) -> str:
    preview = start_of((message.subject or message.body).strip(), PREVIEW)
    status = message.status
    if is_for_another_pc(message):
        status = {"unread": "undelivered", "read": "delivered"}.get(status, status)
    return f"#{message.id} {_when(message)} {message.sender} -> {message.recipient} [{status}] {preview}"


def message_in_full(message: Message) -> list[str]:
    """The body is indented, so that no line of it can pass for another message or for bach's own words."""
    subject = f": {message.subject}" if message.subject else ""
    sender = f"{message.sender} (in person)" if message.from_person else message.sender
    header = f"#{message.id} from {sender} to {message.recipient}, {_when(message)}{subject}"
    return [header, *(f"    {line}" for line in message.body.splitlines())]
