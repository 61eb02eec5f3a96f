"""Puts a partner into words. Every face uses these, so that status, the briefing and the chat agree."""

from runtime.partners.mail import Message
from runtime.partners.roster import Colleague
from runtime.system.paths import shown
from runtime.system.text import duration, first_of, one_line
from statemachines.conversation import State

FILES_SHOWN = 5


def activity_words(colleague: Colleague) -> str:
    """`working for 2 min`. For a partner without hooks, all that is known: `online, seen 17 s ago`."""
    if colleague.activity:
        return f"{_plain(colleague.activity)} for {duration(colleague.activity_age or 0)}"
    seen = "" if colleague.silence is None else f", seen {duration(colleague.silence)} ago"
    return f"{colleague.status}{seen}"


def summary_line(colleague: Colleague) -> str:
    """`claude-2: working for 2 min (claude, on fix-lexer in ../lexer)`"""
    line = f"{colleague.name}: {activity_words(colleague)}"
    if not colleague.client:
        return line
    place = f", on {colleague.branch}" if colleague.branch else ""
    if colleague.checkout and colleague.project and colleague.checkout != colleague.project:
        place += f" in {shown(colleague.checkout, colleague.project)}"
    return one_line(f"{line} ({colleague.client}{place})")


def touched_words(colleague: Colleague) -> str:
    """Empty if it has changed nothing."""
    names = [shown(path, colleague.checkout or "") for path in colleague.touched]
    return one_line(", ".join(first_of(names, FILES_SHOWN)))


def full_line(colleague: Colleague, with_task: bool = True) -> str:
    """All that is known of it, in one line."""
    line = summary_line(colleague)
    if touched := touched_words(colleague):
        line += f", touched {touched}"
    return f"{line}, working on: {colleague.task}" if colleague.task and with_task else line


def by_project(colleagues: list[Colleague]) -> dict[str | None, list[Colleague]]:
    """In the order of the projects' paths. Those whose project is unknown come last."""
    groups: dict[str | None, list[Colleague]] = {}
    for colleague in sorted(colleagues, key=lambda each: (each.project is None, each.project or "")):
        groups.setdefault(colleague.project, []).append(colleague)
    return groups


def recipient_words(message: Message) -> str:
    """What a sender is told of how the recipient stood: `gemini is idle.` Empty for a chat."""
    if message.recipient_activity is None:
        return ""
    return f"{message.recipient} is {_plain(message.recipient_activity)}."


def _plain(activity: str) -> str:
    return "asking its user" if activity == State.ASKING else activity
