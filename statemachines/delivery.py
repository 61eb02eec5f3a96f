"""The delivery: one instance for each message from a chat or to one.

A message from a chat is stored, then entered in the cursors that travel with the torch, and only then
acknowledged and acted on. Only the holder can write the cursors, so of two PCs that read one message, one
accepts it. A responder may have changed files, so a run that was cut off is reported and never repeated.

A message to a chat is marked `sending` before each call. Whoever finds that mark without an outcome cannot know
whether the text arrived, and says so when it sends it again.

A shift is one stretch of a daemon's work under the torch. What an earlier shift left undone, the next inspects.
"""

from enum import StrEnum, auto

from statemachines.core import Edge, Machine, State


class Effect(StrEnum):
    POST_TO_ADDRESSEE = auto()
    POST_TO_USER = auto()
    OBEY_COMMAND = auto()
    SAY_TEXT_ONLY = auto()
    SAY_TOO_LONG = auto()
    SAY_NOBODY = auto()
    SAY_NO_TEXT = auto()
    SAY_OFFLINE = auto()
    SAY_OLD = auto()
    SAY_WHO_IS_ONLINE = auto()
    SAY_CANNOT_START = auto()
    SAY_NOT_STARTED = auto()
    SAY_CUT_OFF = auto()
    RUN_RESPONDER = auto()
    SAY_ANSWER = auto()
    FORGET_CONVERSATION = auto()
    SEND = auto()
    SEND_AS_REPEAT = auto()
    MARK_MAIL_READ = auto()
    REPORT_DEATH = auto()


def taken_elsewhere(taken_by: list[str], here: str) -> bool:
    """The cursors say that another PC has accepted the message."""
    return any(taker != here for taker in taken_by)


def taken_here(taken_by: list[str], here: str) -> bool:
    """The message was entered in the cursors while this PC held the torch."""
    return here in taken_by


def only_copy(consumed: bool) -> bool:
    """The service forgot the message as it handed it over."""
    return consumed


def not_text(length: int) -> bool:
    """A picture, a voice message or the like."""
    return length == 0


def too_long(length: int, length_limit: int) -> bool:
    """The text is past the limit of a chat message."""
    return length > length_limit


def is_command(command: str | None) -> bool:
    """It is one of the daemon's commands, such as `/status`."""
    return command is not None


def for_nobody(recipients: list[str] | None) -> bool:
    """It names an unknown partner, or all while nobody is online."""
    return recipients == []


def only_a_name(recipients: list[str] | None, body_length: int) -> bool:
    """No text follows the `@name`."""
    return recipients is not None and body_length == 0


def for_the_absent(recipients: list[str] | None, online: list[str]) -> bool:
    """It names a partner who is not online."""
    return recipients is not None and not set(recipients) <= set(online)


def for_partners(recipients: list[str] | None) -> bool:
    """It begins with `@name` or `@all`."""
    return recipients is not None


def too_old(age: float, age_limit: float) -> bool:
    """It was written over an hour ago."""
    return age > age_limit


def for_partners_and_old(recipients: list[str] | None, age: float, age_limit: float) -> bool:
    """It begins with `@name` or `@all`, and was written over an hour ago."""
    return for_partners(recipients) and too_old(age, age_limit)


def no_responder(responder: bool) -> bool:
    """The settings have no `[responder]`."""
    return not responder


def responder_missing(responder_found: bool) -> bool:
    """The responder's program, that program's interpreter or its folder is not there."""
    return not responder_found


def left_by_earlier_shift(left_by: str, shift: str) -> bool:
    """The shift that had the message is over."""
    return left_by != shift


def torch_was_away(left_by: str, shift: str, last_holder: str | None, pc: str) -> bool:
    """Another PC has held the torch since, so the sender may have asked again there."""
    return left_by != shift and last_holder not in (None, pc)


def conversation_lost(conversation_unknown: bool, resumed: bool) -> bool:
    """The client did nothing, because it no longer has the conversation."""
    return conversation_unknown and resumed


def may_have_arrived(unknown: bool) -> bool:
    """An earlier try of this part has an unknown outcome."""
    return unknown


def parts_remain(done: int, length: int) -> bool:
    """The text is longer than what has been sent."""
    return done < length


def refused_for_good(lasting: bool) -> bool:
    """Trying again will not help, as with a wrong token or chat."""
    return lasting


def asked_to_wait(retry_after: float) -> bool:
    """The service's rate limit is reached."""
    return retry_after > 0


def out_of_tries(failures: int, tries: int) -> bool:
    """The last try has failed."""
    return failures >= tries


_POST = Effect.POST_TO_ADDRESSEE
_OLD = (Effect.POST_TO_USER, Effect.SAY_OLD)
_UNANSWERED = (Effect.POST_TO_USER, Effect.SAY_WHO_IS_ONLINE)
_CANNOT_START = (Effect.POST_TO_USER, Effect.SAY_CANNOT_START)
_DEATH = (Effect.REPORT_DEATH,)
_UNSENT = ("pending", "waiting")

DELIVERY = Machine(
    "delivery",
    "One message from a chat, or to one.",
    states=(
        State("new", "Not stored yet."),
        State("received", "Stored here, and not yet known to be this PC's."),
        State("left", "Another PC has it, or the service still does."),
        State("accepted", "This PC's to handle."),
        State("posted", "In a mailbox.", final=True),
        State("queued", "Waits for the responder."),
        State("running", "The responder works on it."),
        State("answered", "The answer is in the outbox.", final=True),
        State("reported", "The chat is told that it has no answer.", final=True),
        State("pending", "Waits for its turn to be sent."),
        State("sending", "A part is on its way."),
        State("waiting", "Waits to be tried again."),
        State("sent", "The service has taken all of it.", final=True),
        State("dead", "Given up, until a person retries it."),
        State("dropped", "Taken out of the outbox by a person.", final=True),
    ),
    edges=(
        *(Edge(s, "arrived", "received") for s in ("new", "received", "left")),
        Edge("received", "looked_up", "left", when=taken_elsewhere),
        Edge("received", "looked_up", "accepted", when=taken_here),
        Edge("received", "looked_up", "accepted", when=only_copy),
        Edge("received", "looked_up", "left"),
        Edge("accepted", "read", "answered", when=not_text, then=(Effect.SAY_TEXT_ONLY,)),
        Edge("accepted", "read", "answered", when=too_long, then=(Effect.SAY_TOO_LONG,)),
        Edge("accepted", "read", "answered", when=is_command, then=(Effect.OBEY_COMMAND,)),
        Edge("accepted", "read", "answered", when=for_nobody, then=(Effect.SAY_NOBODY,)),
        Edge("accepted", "read", "answered", when=only_a_name, then=(Effect.SAY_NO_TEXT,)),
        Edge("accepted", "read", "posted", when=for_the_absent, then=(_POST, Effect.SAY_OFFLINE)),
        Edge("accepted", "read", "posted", when=for_partners_and_old, then=(_POST, Effect.SAY_OLD)),
        Edge("accepted", "read", "posted", when=for_partners, then=(_POST,)),
        Edge("accepted", "read", "posted", when=too_old, then=_OLD),
        Edge("accepted", "read", "posted", when=no_responder, then=_UNANSWERED),
        Edge("accepted", "read", "queued"),
        Edge("queued", "turn_came", "posted", when=too_old, then=_OLD),
        Edge("queued", "turn_came", "posted", when=responder_missing, then=_CANNOT_START),
        Edge("queued", "turn_came", "running", then=(Effect.RUN_RESPONDER,)),
        Edge("queued", "inspected", "reported", when=torch_was_away, then=(Effect.SAY_NOT_STARTED,)),
        Edge("queued", "inspected", "posted", when=no_responder, then=_UNANSWERED),
        Edge("queued", "inspected", "queued", when=left_by_earlier_shift),
        Edge("running", "responded", "queued", when=conversation_lost, then=(Effect.FORGET_CONVERSATION,)),
        Edge("running", "responded", "answered", then=(Effect.SAY_ANSWER,)),
        Edge("running", "cut_off", "reported", then=(Effect.SAY_CUT_OFF,)),
        Edge("running", "inspected", "reported", when=left_by_earlier_shift, then=(Effect.SAY_CUT_OFF,)),
        *(Edge(s, "named_in_notice", "reported") for s in ("queued", "running")),
        Edge("new", "handed_in", "pending"),
        *(Edge(s, "turn_came", "sending", when=may_have_arrived, then=(Effect.SEND_AS_REPEAT,)) for s in _UNSENT),
        *(Edge(s, "turn_came", "sending", then=(Effect.SEND,)) for s in _UNSENT),
        Edge("sending", "part_sent", "pending", when=parts_remain),
        Edge("sending", "part_sent", "sent", then=(Effect.MARK_MAIL_READ,)),
        Edge("sending", "send_failed", "dead", when=refused_for_good, then=_DEATH),
        Edge("sending", "send_failed", "waiting", when=asked_to_wait),
        Edge("sending", "send_failed", "dead", when=out_of_tries, then=_DEATH),
        Edge("sending", "send_failed", "waiting"),
        Edge("sending", "inspected", "pending", when=left_by_earlier_shift),
        *(Edge(s, "retry_asked", "pending") for s in ("waiting", "dead")),
        *(Edge(s, "drop_asked", "dropped") for s in (*_UNSENT, "dead")),
    ),
    triggers={
        "arrived": "A poll has brought it from an allowed sender.",
        "looked_up": "The daemon has looked for it in the cursors that the torch store holds.",
        "read": "The daemon has read whom it is for.",
        "turn_came": "It is the oldest that waits for the responder, or for its chat.",
        "responded": "The responder has ended, or has run out of time.",
        "cut_off": "The responder was ended because the torch could not be confirmed.",
        "inspected": "A shift has begun and found it unfinished.",
        "named_in_notice": "The hand-over notice that lists it has been sent.",
        "handed_in": "The daemon or a partner has something to say.",
        "part_sent": "The service has taken a part.",
        "send_failed": "The service has refused a part, or has not answered.",
        "retry_asked": "`bach connector retry`.",
        "drop_asked": "`bach connector drop`.",
    },
    keeps=("shift", "consumed", "done", "failures", "unknown", "due", "cause"),
)
