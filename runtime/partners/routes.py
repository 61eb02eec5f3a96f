"""Which reader a message is for. Names are reused, so a message's recipient alone does not say.

- Mail to a live conversation is that conversation's.
- Mail to a name that is offline waits for the next of that name in the sender's project, who adopts it.
- All other mail goes by its name: that from a chat to a name that is offline, that to a terminal or a program, and
  that which BACH has written.

Whoever reads under an explicit name gets all mail to that name.
"""

import json
from typing import NamedTuple

from runtime.partners.names import is_form_of
from runtime.system.paths import is_inside
from runtime.system.place import Place

OFFLINE = "offline"
ONLINE = "online"
"""Stands for the activity of a partner that has no hooks to tell it."""


class Author(NamedTuple):
    """Who writes a message, and from where."""

    name: str
    place: Place | None = None
    """None for a chat."""
    conversation: str | None = None
    is_person: bool = False
    delivery: int | None = None
    """The message from a chat that the mail is made of."""


class Mailbox(NamedTuple):
    """Whose mail is wanted. Without a `reader` it is all mail to the name."""

    name: str
    reader: str | None = None
    """An agent's conversation, or its caller's key if it has no hooks."""


class Route(NamedTuple):
    """The columns of `message_routes` that follow `message` and `sent_at`."""

    reader: str | None
    """The `Mailbox.reader` that it belongs to."""
    awaited_in: str | None
    """The place in whose project it waits for a reader."""
    broadcast_from: str | None
    """The place of the sender, if it is a copy of mail to all."""
    may_wake: bool
    """False for a copy of mail to all, and for most of bach's notices."""
    from_person: bool
    sender_conversation: str | None
    recipient_activity: str | None
    """When it was sent."""


def place_text(place: Place | None) -> str | None:
    """A place as a column holds it."""
    return json.dumps(place) if place else None


def reaches(sent_from: str, reader: Place) -> bool:
    """Whether mail from this place is meant for a reader's project. From a plain folder, any project below it is."""
    place = Place(*json.loads(sent_from))
    if not place.is_repository and is_inside(reader.project, place.project):
        return True
    return place.shares_project_with(reader)


def is_users_name(name: str) -> bool:
    """`user`, or `user-2` in a second terminal."""
    return is_form_of(name, "user")
