"""What a delivery has besides its text. Those of release 0.1 have nothing."""

import json
from typing import Any, NamedTuple

from runtime.system.chat_parts import Attachment, Button, Quote


class ChatFile(NamedTuple):
    """A file of a message. One from a chat has neither `path` nor `trouble` until it has been fetched."""

    attachment: Attachment
    path: str = ""
    """Of its copy in bach's home."""
    trouble: str = ""


class Extras(NamedTuple):
    """The table `delivery_extras` holds these as JSON."""

    files: tuple[ChatFile, ...] = ()

    peer: str | None = None
    """The other PC that a reply to it goes to: the one that it was relayed to, or that has lent it."""

    # Of a message from a chat.
    is_relayed_here: bool = False
    has_no_author: bool = False
    """Of one that was relayed here: the PC that has read it has no allow list for its connector."""
    quote: Quote | None = None
    is_forwarded: bool = False
    may_continue: bool = False
    album: str | None = None
    last_written: float = 0
    """When its last part so far was written, by the service's clock."""
    last_stored: float = 0
    """When that part was stored, by this PC's."""

    proposal: dict[str, Any] | None = None
    """Of an `/undo`: what it has shown."""

    # Of a message to a chat.
    is_markdown: bool = False
    buttons: tuple[Button, ...] = ()
    replaces: int | None = None
    """The id of the delivery whose text it is to take the place of."""
    replaced_reference: str | None = None
    """Stands for `replaces` in a copy: what the service calls that message."""
    original: int | None = None
    """Of a copy: the id of the delivery on the PC that has lent it."""

    # What a reply to it means. A message from a chat has these once it has been passed on.
    agent: str | None = None
    """The partner that a reply goes to."""
    conversation: str | None = None
    """That partner's, since a stranger may have its name by then."""
    is_about_several: bool = False
    """So nobody knows whom a reply is for."""
    on_yes: str | None = None
    """The command that a reply of just "yes" stands for."""
    on_no: str | None = None
    on_other_text: str | None = None
    """The command that any other reply stands for."""

    @property
    def is_edit(self) -> bool:
        return self.replaces is not None or self.replaced_reference is not None

    def as_json(self) -> str:
        return json.dumps({name: value for name, value in self._asdict().items() if value})

    @classmethod
    def from_json(cls, text: str | None) -> "Extras":
        fields = json.loads(text or "{}")
        fields["files"] = tuple(ChatFile(Attachment(*first), *rest) for first, *rest in fields.get("files", ()))
        fields["buttons"] = tuple(Button(*each) for each in fields.get("buttons", ()))
        fields["quote"] = Quote(*fields["quote"]) if "quote" in fields else None
        return cls(**{name: value for name, value in fields.items() if name in cls._fields})  # a peer may be newer


NO_EXTRAS = Extras()
