"""The delivery: one instance for each message from a chat or to one.

A message from a chat is stored, then entered in the cursors that travel with the torch, and only then
acknowledged and acted on. Only the holder can write the cursors, so of two PCs that read one message, one
accepts it. A responder may have changed files, so a run that was cut off is reported and never repeated.

A message to a chat is marked `sending` before each call. Whoever finds that mark without an outcome cannot know
whether the text arrived, and says so when it sends it again.

A tenure is one stretch of a daemon's work under the torch. What an earlier one left undone, the next inspects. The
log calls a tenure a `shift`.
"""

from collections.abc import Sequence
from enum import StrEnum, auto

from statemachines.core import Edge, Machine, MainPath, StateInfo


class State(StrEnum):
    """Where a delivery can stand. The table below says what each means."""

    NEW = auto()
    RECEIVED = auto()
    LEFT = auto()
    ACCEPTED = auto()
    POSTED = auto()
    QUEUED = auto()
    RUNNING = auto()
    ANSWERED = auto()
    REPORTED = auto()
    PENDING = auto()
    SENDING = auto()
    WAITING = auto()
    SENT = auto()
    DEAD = auto()
    DROPPED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    ARRIVED = auto()
    LOOKED_UP = auto()
    READ = auto()
    TURN_CAME = auto()
    RESPONDED = auto()
    CUT_OFF = auto()
    INSPECTED = auto()
    NAMED_IN_NOTICE = auto()
    HANDED_IN = auto()
    PART_SENT = auto()
    SEND_FAILED = auto()
    PAUSE_SET = auto()
    RETRY_ASKED = auto()
    DROP_ASKED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    POST_TO_ADDRESSEE = auto()
    POST_TO_USER = auto()
    OBEY_COMMAND = auto()
    SAY_TEXT_ONLY = auto()
    SAY_TOO_LONG = auto()
    SAY_NOBODY = auto()
    SAY_NO_TEXT = auto()
    SAY_OFFLINE = auto()
    SAY_ACTIVITY = auto()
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
    WAIT_AS_ASKED = auto()
    COUNT_AND_BACK_OFF = auto()
    MARK_MAIL_READ = auto()
    REPORT_DEATH = auto()


def not_taken(taken_by: Sequence[str] = ()) -> bool:
    """The cursors do not name the message, so no PC has accepted it."""
    return not taken_by


def not_taken_elsewhere(taken_by: Sequence[str] = (), here: str = "") -> bool:
    """No other PC has accepted the message."""
    return all(taker == here for taker in taken_by)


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


def for_one_not_working(recipients: list[str] | None, not_working: Sequence[str] = ()) -> bool:
    """It names an agent that is idle or asking, and so may not read it soon."""
    return recipients is not None and not set(recipients).isdisjoint(not_working)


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


def responder_missing(responder_found: bool = True) -> bool:
    """The responder's program, that program's interpreter or its folder is not there."""
    return not responder_found


def left_by_earlier_shift(left_by: str, shift: str) -> bool:
    """The tenure that had the message is over."""
    return left_by != shift


def torch_was_away(left_by: str, shift: str, last_holder: str | None, pc: str) -> bool:
    """Another PC has held the torch since, so the sender may have asked again there."""
    return left_by != shift and last_holder not in (None, pc)


def tenure_goes_on(tenure_is_over: bool = False) -> bool:
    """This PC may still send. Otherwise the hand-over notice or the next tenure reports the run."""
    return not tenure_is_over


def conversation_lost(conversation_unknown: bool, resumed: bool) -> bool:
    """The client did nothing, because it no longer has the conversation."""
    return conversation_unknown and resumed


def is_due(due_in: float = 0, wait_limit: float = 0) -> bool:
    """Its pause is over. One that is longer than any service may ask for comes from a clock that was set back."""
    return due_in <= 0 or due_in > wait_limit


def may_have_arrived(unknown: bool, due_in: float = 0, wait_limit: float = 0) -> bool:
    """It is due, and an earlier try of this part has an unknown outcome."""
    return unknown and is_due(due_in, wait_limit)


def parts_remain(done: int, length: int) -> bool:
    """The text is longer than what has been sent."""
    return done < length


def refused_for_good(lasting: bool) -> bool:
    """Trying again will not help, as with a wrong token or chat."""
    return lasting


def asked_to_wait(retry_after: float) -> bool:
    """The service's rate limit is reached, which does not count as a failure."""
    return retry_after > 0


def out_of_tries(tries: int, try_number: int = 0, failures: int = 0) -> bool:
    """The last try has failed."""
    return (try_number or failures) >= tries  # older events call the number of the try `failures`


_POST = Effect.POST_TO_ADDRESSEE
_OLD = (Effect.POST_TO_USER, Effect.SAY_OLD)
_UNANSWERED = (Effect.POST_TO_USER, Effect.SAY_WHO_IS_ONLINE)
_CANNOT_START = (Effect.POST_TO_USER, Effect.SAY_CANNOT_START)
_DEATH = (Effect.REPORT_DEATH,)
_UNSENT = (State.PENDING, State.WAITING)

DELIVERY = Machine(
    "delivery",
    "One message from a chat, or to one.",
    main_paths=(
        MainPath(
            "The way in: a message from a chat is stored, and accepted once the torch's cursors show that it is this "
            "PC's. Unless it is a command or names a partner, it waits for the responder, whose answer goes to the "
            "outbox.",
            steps=(
                (Trigger.ARRIVED, State.RECEIVED),
                (Trigger.LOOKED_UP, State.ACCEPTED),
                (Trigger.READ, State.QUEUED),
                (Trigger.TURN_CAME, State.RUNNING),
                (Trigger.RESPONDED, State.ANSWERED),
            ),
        ),
        MainPath(
            "The way out: a message to a chat waits in the outbox until it is the oldest for that chat. It is marked "
            "before each call to the service, and counts as sent when the service has taken its last part.",
            steps=(
                (Trigger.HANDED_IN, State.PENDING),
                (Trigger.TURN_CAME, State.SENDING),
                (Trigger.PART_SENT, State.SENT),
            ),
        ),
    ),
    states=(
        StateInfo(State.NEW, "Not stored yet."),
        StateInfo(State.RECEIVED, "Stored here, and not yet known to be this PC's."),
        StateInfo(State.LEFT, "Another PC has it, or the service still does."),
        StateInfo(State.ACCEPTED, "This PC's to handle."),
        StateInfo(State.POSTED, "In a mailbox.", final=True),
        StateInfo(State.QUEUED, "Waits for the responder."),
        StateInfo(State.RUNNING, "The responder works on it."),
        StateInfo(State.ANSWERED, "The answer is in the outbox.", final=True),
        StateInfo(State.REPORTED, "The chat is told that it has no answer.", final=True),
        StateInfo(State.PENDING, "Waits for its turn to be sent."),
        StateInfo(State.SENDING, "A part is on its way."),
        StateInfo(State.WAITING, "Waits to be tried again."),
        StateInfo(State.SENT, "The service has taken all of it.", final=True),
        StateInfo(State.DEAD, "Given up, until a person retries it."),
        StateInfo(State.DROPPED, "Taken out of the outbox by a person.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.ARRIVED, State.RECEIVED, when=not_taken),
        Edge(State.RECEIVED, Trigger.ARRIVED, State.RECEIVED, when=not_taken_elsewhere),
        Edge(State.LEFT, Trigger.ARRIVED, State.RECEIVED, when=not_taken_elsewhere),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.LEFT, when=taken_elsewhere),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.ACCEPTED, when=taken_here),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.ACCEPTED, when=only_copy),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.LEFT),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=not_text, then=(Effect.SAY_TEXT_ONLY,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=too_long, then=(Effect.SAY_TOO_LONG,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=is_command, then=(Effect.OBEY_COMMAND,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=for_nobody, then=(Effect.SAY_NOBODY,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=only_a_name, then=(Effect.SAY_NO_TEXT,)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=for_the_absent, then=(_POST, Effect.SAY_OFFLINE)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=for_partners_and_old, then=(_POST, Effect.SAY_OLD)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=for_one_not_working, then=(_POST, Effect.SAY_ACTIVITY)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=for_partners, then=(_POST,)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=too_old, then=_OLD),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=no_responder, then=_UNANSWERED),
        Edge(State.ACCEPTED, Trigger.READ, State.QUEUED),
        Edge(State.QUEUED, Trigger.TURN_CAME, State.POSTED, when=too_old, then=_OLD),
        Edge(State.QUEUED, Trigger.TURN_CAME, State.POSTED, when=responder_missing, then=_CANNOT_START),
        Edge(State.QUEUED, Trigger.TURN_CAME, State.RUNNING, then=(Effect.RUN_RESPONDER,)),
        Edge(State.QUEUED, Trigger.INSPECTED, State.REPORTED, when=torch_was_away, then=(Effect.SAY_NOT_STARTED,)),
        Edge(State.QUEUED, Trigger.INSPECTED, State.POSTED, when=no_responder, then=_UNANSWERED),
        Edge(State.QUEUED, Trigger.INSPECTED, State.QUEUED, when=left_by_earlier_shift),
        Edge(
            State.RUNNING, Trigger.RESPONDED, State.QUEUED, when=conversation_lost, then=(Effect.FORGET_CONVERSATION,)
        ),
        Edge(State.RUNNING, Trigger.RESPONDED, State.ANSWERED, then=(Effect.SAY_ANSWER,)),
        Edge(State.RUNNING, Trigger.CUT_OFF, State.REPORTED, when=tenure_goes_on, then=(Effect.SAY_CUT_OFF,)),
        Edge(State.RUNNING, Trigger.INSPECTED, State.REPORTED, when=left_by_earlier_shift, then=(Effect.SAY_CUT_OFF,)),
        *(Edge(s, Trigger.NAMED_IN_NOTICE, State.REPORTED) for s in (State.QUEUED, State.RUNNING)),
        Edge(State.NEW, Trigger.HANDED_IN, State.PENDING),
        *(
            Edge(s, Trigger.TURN_CAME, State.SENDING, when=may_have_arrived, then=(Effect.SEND_AS_REPEAT,))
            for s in _UNSENT
        ),
        *(Edge(s, Trigger.TURN_CAME, State.SENDING, when=is_due, then=(Effect.SEND,)) for s in _UNSENT),
        Edge(State.SENDING, Trigger.PART_SENT, State.PENDING, when=parts_remain),
        Edge(State.SENDING, Trigger.PART_SENT, State.SENT, then=(Effect.MARK_MAIL_READ,)),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.DEAD, when=refused_for_good, then=_DEATH),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.WAITING, when=asked_to_wait, then=(Effect.WAIT_AS_ASKED,)),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.DEAD, when=out_of_tries, then=_DEATH),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.WAITING, then=(Effect.COUNT_AND_BACK_OFF,)),
        Edge(State.WAITING, Trigger.PAUSE_SET, State.WAITING),
        Edge(State.SENDING, Trigger.INSPECTED, State.PENDING, when=left_by_earlier_shift),
        *(Edge(s, Trigger.RETRY_ASKED, State.PENDING) for s in (State.WAITING, State.DEAD)),
        *(Edge(s, Trigger.DROP_ASKED, State.DROPPED) for s in (*_UNSENT, State.DEAD)),
    ),
    triggers={
        Trigger.ARRIVED: "A poll has brought it from an allowed sender.",
        Trigger.LOOKED_UP: "The daemon has looked for it in the cursors that the torch store holds.",
        Trigger.READ: "The daemon has read whom it is for.",
        Trigger.TURN_CAME: "It is the oldest that waits for the responder, or for its chat.",
        Trigger.RESPONDED: "The responder has ended, or has run out of time.",
        Trigger.CUT_OFF: "The responder was ended because the torch could not be confirmed.",
        Trigger.INSPECTED: "A tenure has begun and found it unfinished.",
        Trigger.NAMED_IN_NOTICE: "The hand-over notice that lists it has been sent.",
        Trigger.HANDED_IN: "The daemon or a partner has something to say.",
        Trigger.PART_SENT: "The service has taken a part.",
        Trigger.SEND_FAILED: "The service has refused a part, or has not answered.",
        Trigger.PAUSE_SET: "The sender has set the time of the next try, and the number of failures so far.",
        Trigger.RETRY_ASKED: "`bach connector retry`.",
        Trigger.DROP_ASKED: "`bach connector drop`.",
    },
    keeps=("shift", "consumed", "done", "failures", "unknown", "due", "cause"),
    may_come_late={
        Trigger.ARRIVED: "A service may report a message again after it has been accepted.",
        Trigger.LOOKED_UP: "The hand-over notice, or another tenure, has looked it up first.",
        Trigger.READ: "Another thread has routed it first.",
        Trigger.TURN_CAME: "A person has dropped it, the notice has named it, or an earlier tenure still sends it.",
        Trigger.RESPONDED: "The run has outlasted its tenure, and is reported as cut off.",
        Trigger.CUT_OFF: "The notice or the next tenure has reported the run already.",
        Trigger.NAMED_IN_NOTICE: "The notice also names messages that are in a mailbox, or whose answer is unsent.",
        Trigger.PART_SENT: "The call has outlasted its tenure, and the next sends the part as a possible repeat.",
        Trigger.SEND_FAILED: "The call has outlasted its tenure, and the next sends the part as a possible repeat.",
    },
)
