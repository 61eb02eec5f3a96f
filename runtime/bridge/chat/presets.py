"""How each agent client is run without a terminal."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Answer:
    text: str
    failed: bool = False
    conversation: str | None = None
    conversation_unknown: bool = False
    """The client did nothing, because it no longer has the conversation that it was to resume."""
