"""The delivery: one instance for each message from a chat or to one.

A message from a chat is stored, then entered in the cursors that travel with the torch, and only then
acknowledged and acted on. Only the holder can write the cursors, so of two PCs that read one message, one
accepts it. A responder may have changed files, so a run that was cut off is reported and never repeated.

Before it is read for its meaning, a message may have to wait for its later parts, and for its files. Commands that
look at a project take long, so they are carried out apart from the rest, and like a run never twice.

A message to a chat is marked `sending` before each call. Whoever finds that mark without an outcome cannot know
whether the text arrived, and says so when it sends it again.

A message that concerns another PC's agents is relayed, and that PC reads it as its own. A PC without the torch lends
its outgoing messages to the holder's tenure. The holder sends a copy, which it gives back if that tenure ends first.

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
    GATHERING = auto()
    JOINED = auto()
    FETCHING = auto()
    HELD = auto()
    POSTED = auto()
    RELAYED = auto()
    DEFERRED = auto()
    EXECUTING = auto()
    PROPOSED = auto()
    CONFIRMED = auto()
    QUEUED = auto()
    RUNNING = auto()
    ANSWERED = auto()
    REPORTED = auto()
    PENDING = auto()
    SENDING = auto()
    WAITING = auto()
    LENT = auto()
    RETURNED = auto()
    SENT = auto()
    DEAD = auto()
    DROPPED = auto()


class Trigger(StrEnum):
    """What a driver can report."""

    ARRIVED = auto()
    PASSED_ON = auto()
    LOOKED_UP = auto()
    READ = auto()
    POLL_ENDED = auto()
    FETCHED = auto()
    TURN_CAME = auto()
    RESPONDED = auto()
    DECIDED = auto()
    STOP_ASKED = auto()
    STOPPED = auto()
    CUT_OFF = auto()
    INSPECTED = auto()
    NAMED_IN_NOTICE = auto()
    HANDED_IN = auto()
    PART_SENT = auto()
    SEND_FAILED = auto()
    PAUSE_SET = auto()
    HOLDER_SEEN = auto()
    BORROWER_SEEN = auto()
    OUTCOME_CAME = auto()
    RETRY_ASKED = auto()
    DROP_ASKED = auto()


class Effect(StrEnum):
    """What an edge tells the driver to do."""

    POST_TO_ADDRESSEE = auto()
    POST_TO_USER = auto()
    RELAY = auto()
    """Each other PC that it concerns gets it. There may be none."""
    ADD_TO_FIRST_PART = auto()
    OBEY_COMMAND = auto()
    EXECUTE_COMMAND = auto()
    CARRY_OUT_UNDO = auto()
    SAY_UNREADABLE = auto()
    SAY_FILES_MISSING = auto()
    SAY_UNKNOWN_COMMAND = auto()
    SAY_NO_AUTHOR = auto()
    SAY_COMMAND_OLD = auto()
    SAY_COMMAND_CUT_OFF = auto()
    SAY_UNSURE_WHOM = auto()
    SAY_TOO_LONG = auto()
    SAY_NOBODY = auto()
    SAY_NO_SUCH_PC = auto()
    SAY_WHICH_PC = auto()
    SAY_PC_IS_AWAY = auto()
    SAY_NO_TEXT = auto()
    SAY_OFFLINE = auto()
    SAY_ACTIVITY = auto()
    SAY_OLD = auto()
    SAY_WHO_IS_ONLINE = auto()
    SAY_CANNOT_START = auto()
    SAY_NOT_STARTED = auto()
    SAY_CUT_OFF = auto()
    RUN_RESPONDER = auto()
    END_RUN = auto()
    SAY_STOPPED = auto()
    SAY_ANSWER = auto()
    FORGET_CONVERSATION = auto()
    SEND = auto()
    SEND_AS_REPEAT = auto()
    WAIT_AS_ASKED = auto()
    COUNT_AND_BACK_OFF = auto()
    MARK_MAIL_READ = auto()
    DISCARD_FILES = auto()
    REPORT_DEATH = auto()
    LEND = auto()
    TELL_LENDER = auto()
    """If it is a copy, the PC that has lent it hears what has become of it."""


class Command(StrEnum):
    """What the fact `command` can be."""

    HELP = auto()
    STATUS = auto()
    WHO = auto()
    LOCKS = auto()
    AWAY = auto()
    BACK = auto()
    YES = auto()
    NO = auto()
    STOP = auto()
    HALT = auto()
    """`/stop` with a name."""
    NEW = auto()
    PROJECTS = auto()
    """`/project` without a name."""
    PROJECT = auto()
    CHANGES = auto()
    DIFF = auto()
    UNDO = auto()
    UNKNOWN = auto()
    FOREIGN = auto()
    """It names another bot, as `/ban@other_bot` does."""


GATHER_SECONDS = 1.5
CONFIRM_SECONDS = 600
_URGENT = (Command.STOP, Command.HALT, Command.YES, Command.NO)
_ON_CHANGES = (Command.CHANGES, Command.DIFF, Command.UNDO)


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


def is_later_part(first_part: int | None = None) -> bool:
    """Its sender's last message, of the same moment, waits for more."""
    return first_part is not None


def must_wait(behind: int = 0, command: str | None = None) -> bool:
    """An earlier message of its chat is not complete yet, and this one neither stops nor approves anything."""
    return behind > 0 and command not in _URGENT


def way_is_clear(behind: int, first_part: int | None) -> bool:
    """No earlier message of its chat waits any more, or one waits for this as its next part."""
    return behind == 0 or is_later_part(first_part)


def may_go_on(may_continue: bool = False) -> bool:
    """The service may have split it, as with a long paste or an album."""
    return may_continue


def no_more_parts(may_continue: bool, quiet_for: float, tenure_is_over: bool) -> bool:
    """Its last part has come, a poll has brought none for 1.5 s, or this PC polls no more."""
    return not may_continue or quiet_for >= GATHER_SECONDS or tenure_is_over


def has_files_to_fetch(unfetched: int = 0) -> bool:
    """The service still has files of it."""
    return unfetched > 0


def nothing_left(length: int, files: int) -> bool:
    """It has no text, and none of its files could be fetched."""
    return length == 0 and files == 0


def files_missing(missing: int) -> bool:
    """A file is too large, or could not be fetched."""
    return missing > 0


def not_text(length: int, files: int = 0) -> bool:
    """It has neither text nor files: a location, a poll or the like."""
    return nothing_left(length, files)


def too_long(length: int, length_limit: int) -> bool:
    """The text is past the limit of a chat message."""
    return length > length_limit


def for_another_bot(command: str | None) -> bool:
    """It is a command in a group, and names another bot."""
    return command == Command.FOREIGN


def unknown_command(command: str | None) -> bool:
    """It looks like a command, and so must be no prompt."""
    return command == Command.UNKNOWN


def needs_an_author(command: str | None, has_author: bool = True) -> bool:
    """It would approve, halt, or show or change files, and comes from a list that anyone may write to."""
    return not has_author and command in (Command.YES, Command.NO, Command.HALT, *_ON_CHANGES)


def too_old_to_obey(command: str | None, age: float, age_limit: float) -> bool:
    """It would stop or undo work, and was written over an hour ago."""
    return command in (Command.STOP, Command.HALT, Command.UNDO) and too_old(age, age_limit)


def for_no_known_pc(pc_is_unknown: bool = False) -> bool:
    """It names a PC that this one has not heard of, and so must be neither a prompt nor obeyed here."""
    return pc_is_unknown


def on_several_pcs(namesakes: Sequence[str] = ()) -> bool:
    """Nobody of that name is online here, and several other PCs have one."""
    return len(namesakes) > 1


def for_other_pcs(only_elsewhere: bool = False) -> bool:
    """It concerns the agents of other PCs, and none of this one."""
    return only_elsewhere


def for_an_absent_pc(only_elsewhere: bool = False, absent_pcs: Sequence[str] = ()) -> bool:
    """It is for another PC, whose daemon has stopped or is silent."""
    return only_elsewhere and len(absent_pcs) > 0


def waits_its_turn(command: str | None, ahead: int = 0) -> bool:
    """It changes the responder's conversation, in which earlier messages of its chat have yet to be answered."""
    return command in (Command.NEW, Command.PROJECT) and ahead > 0


def looks_at_a_project(command: str | None) -> bool:
    """It is `/changes`, `/diff` or `/undo`."""
    return command in _ON_CHANGES


def needs_confirming(code: str | None) -> bool:
    """It has shown what an undo would do."""
    return code is not None


def agreed_in_time(agrees: bool, age: float) -> bool:
    """The person has said yes within 10 minutes."""
    return agrees and age <= CONFIRM_SECONDS


def unsure_whom(quote_is_unclear: bool = False) -> bool:
    """It is a reply to a message that another PC has sent, or that told of several agents."""
    return quote_is_unclear


def is_command(command: str | None = None) -> bool:
    """It is one of the daemon's commands, such as `/status`."""
    return command is not None


def for_nobody(recipients: list[str] | None) -> bool:
    """It misspells the name of a partner, or is for all while nobody is online."""
    return recipients == []


def only_a_name(recipients: list[str] | None, body_length: int) -> bool:
    """No text, file or quotation comes with the `@name`."""
    return recipients is not None and body_length == 0


def for_the_absent(recipients: list[str] | None, online: list[str]) -> bool:
    """It names a partner who is not online."""
    return recipients is not None and not set(recipients) <= set(online)


def for_partners(recipients: list[str] | None) -> bool:
    """It begins with `@name` or `@all`, or is a reply to an agent."""
    return recipients is not None


def too_old(age: float, age_limit: float) -> bool:
    """It was written over an hour ago."""
    return age > age_limit


def for_partners_and_old(recipients: list[str] | None, age: float, age_limit: float) -> bool:
    """It is for partners, and was written over an hour ago."""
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


def edit_refused(lasting: bool, is_edit: bool = False) -> bool:
    """It only renews an earlier message, which is gone or can no longer be changed."""
    return lasting and is_edit


def refused_for_good(lasting: bool) -> bool:
    """Trying again will not help, as with a wrong token or chat."""
    return lasting


def asked_to_wait(retry_after: float) -> bool:
    """The service's rate limit is reached, which does not count as a failure."""
    return retry_after > 0


def out_of_tries(tries: int, try_number: int = 0, failures: int = 0) -> bool:
    """The last try has failed."""
    return (try_number or failures) >= tries  # older events call the number of the try `failures`


def its_tenure_is_over(lent_to: str | None = None, own_tenure: str | None = None) -> bool:
    """It is another PC's, and was lent to a tenure of this PC that has ended."""
    return lent_to is not None and lent_to != own_tenure


def is_a_copy(lent_to: str | None) -> bool:
    """It is another PC's, where a person can retry it."""
    return lent_to is not None


def holder_can_send(
    lent_to: str | None, holder: str | None, holder_has_connector: bool, earlier_loans: list[str | None], is_edit: bool
) -> bool:
    """Another PC holds the torch and has its connector. All before it in its chat are lent to that tenure, or sent.

    An edit waits until they are sent, since it must name one of them.
    """
    if is_a_copy(lent_to) or holder is None or not holder_has_connector:
        return False
    return not earlier_loans if is_edit else all(each == holder for each in earlier_loans)


def never_borrowed(borrower_has_ended: bool, is_delivered: bool) -> bool:
    """The other PC says that the tenure is over, and that the parcel with this message has not come."""
    return borrower_has_ended and not is_delivered


def borrower_is_gone(gone_for: float | None, gone_limit: float) -> bool:
    """The tenure has not held the torch for a while, and has not said whether it has sent the message."""
    return gone_for is not None and gone_for >= gone_limit


def from_another_tenure(borrower: str, reporter: str) -> bool:
    """The outcome is that of an earlier loan, which was taken back."""
    return borrower != reporter


def copy_was_sent(outcome: str, borrower: str, reporter: str) -> bool:
    """The service has taken all of it."""
    return not from_another_tenure(borrower, reporter) and outcome == State.SENT


def copy_died(outcome: str, borrower: str, reporter: str) -> bool:
    """The holder has given it up."""
    return not from_another_tenure(borrower, reporter) and outcome == State.DEAD


def copy_was_dropped(outcome: str, borrower: str, reporter: str) -> bool:
    """A person at the holder has dropped it, or it is an edit that was refused."""
    return not from_another_tenure(borrower, reporter) and outcome == State.DROPPED


def copy_was_returned(borrower: str, reporter: str) -> bool:
    """The tenure has ended before all of it was sent."""
    return not from_another_tenure(borrower, reporter)


_POST = (Effect.POST_TO_ADDRESSEE, Effect.RELAY)
_OBEY = (Effect.OBEY_COMMAND, Effect.RELAY)
_AWAY = (Effect.RELAY, Effect.SAY_PC_IS_AWAY)
_SENT = (Effect.MARK_MAIL_READ, Effect.DISCARD_FILES)
_TELL = (Effect.TELL_LENDER,)
_RETURN = (Effect.TELL_LENDER, Effect.DISCARD_FILES)
_OLD = (Effect.POST_TO_USER, Effect.SAY_OLD)
_UNANSWERED = (Effect.POST_TO_USER, Effect.SAY_WHO_IS_ONLINE)
_CANNOT_START = (Effect.POST_TO_USER, Effect.SAY_CANNOT_START)
_UNSURE = (Effect.POST_TO_USER, Effect.SAY_UNSURE_WHOM)
_MISSING = (Effect.SAY_FILES_MISSING,)
_DEATH = (Effect.REPORT_DEATH,)
_UNSENT = (State.PENDING, State.WAITING)
INCOMPLETE = (State.GATHERING, State.FETCHING, State.HELD)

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
        StateInfo(State.GATHERING, "Waits for its later parts."),
        StateInfo(State.JOINED, "Added to its first part.", final=True),
        StateInfo(State.FETCHING, "Waits for its files to be downloaded."),
        StateInfo(State.HELD, "Waits for an earlier message of its chat."),
        StateInfo(State.POSTED, "In a mailbox.", final=True),
        StateInfo(State.RELAYED, "Passed on to the PC whose agents it concerns.", final=True),
        StateInfo(State.DEFERRED, "A command that waits for those before it."),
        StateInfo(State.EXECUTING, "The command is being carried out."),
        StateInfo(State.PROPOSED, "An `/undo` whose preview waits for a yes."),
        StateInfo(State.CONFIRMED, "Its one yes has come.", final=True),
        StateInfo(State.QUEUED, "Waits for the responder."),
        StateInfo(State.RUNNING, "The responder works on it."),
        StateInfo(State.ANSWERED, "The answer is in the outbox.", final=True),
        StateInfo(State.REPORTED, "The chat is told that it has no answer.", final=True),
        StateInfo(State.PENDING, "Waits for its turn to be sent."),
        StateInfo(State.SENDING, "A part is on its way."),
        StateInfo(State.WAITING, "Waits to be tried again."),
        StateInfo(State.LENT, "The PC that holds the torch is to send it."),
        StateInfo(State.RETURNED, "A copy that was not sent. Its own PC has it again.", final=True),
        StateInfo(State.SENT, "The service has taken all of it.", final=True),
        StateInfo(State.DEAD, "Given up, until a person retries it."),
        StateInfo(State.DROPPED, "Dropped by a person, an edit that was refused, or not for this bot.", final=True),
    ),
    edges=(
        Edge(State.NEW, Trigger.ARRIVED, State.RECEIVED, when=not_taken),
        Edge(State.RECEIVED, Trigger.ARRIVED, State.RECEIVED, when=not_taken_elsewhere),
        Edge(State.LEFT, Trigger.ARRIVED, State.RECEIVED, when=not_taken_elsewhere),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.LEFT, when=taken_elsewhere),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.ACCEPTED, when=taken_here),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.ACCEPTED, when=only_copy),
        Edge(State.RECEIVED, Trigger.LOOKED_UP, State.LEFT),
        *(Edge(s, Trigger.PASSED_ON, State.ACCEPTED) for s in (State.NEW, State.RECEIVED, State.LEFT)),
        Edge(State.ACCEPTED, Trigger.READ, State.JOINED, when=is_later_part, then=(Effect.ADD_TO_FIRST_PART,)),
        Edge(State.ACCEPTED, Trigger.READ, State.HELD, when=must_wait),
        Edge(State.HELD, Trigger.TURN_CAME, State.ACCEPTED, when=way_is_clear),
        Edge(State.ACCEPTED, Trigger.READ, State.GATHERING, when=may_go_on),
        Edge(State.GATHERING, Trigger.POLL_ENDED, State.ACCEPTED, when=no_more_parts),
        Edge(State.ACCEPTED, Trigger.READ, State.FETCHING, when=has_files_to_fetch),
        Edge(State.FETCHING, Trigger.FETCHED, State.ANSWERED, when=nothing_left, then=_MISSING),
        Edge(State.FETCHING, Trigger.FETCHED, State.ACCEPTED, when=files_missing, then=_MISSING),
        Edge(State.FETCHING, Trigger.FETCHED, State.ACCEPTED),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=not_text, then=(Effect.SAY_UNREADABLE,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=too_long, then=(Effect.SAY_TOO_LONG,)),
        Edge(State.ACCEPTED, Trigger.READ, State.DROPPED, when=for_another_bot),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=unknown_command, then=(Effect.SAY_UNKNOWN_COMMAND,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=needs_an_author, then=(Effect.SAY_NO_AUTHOR,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=too_old_to_obey, then=(Effect.SAY_COMMAND_OLD,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=for_no_known_pc, then=(Effect.SAY_NO_SUCH_PC,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=on_several_pcs, then=(Effect.SAY_WHICH_PC,)),
        Edge(State.ACCEPTED, Trigger.READ, State.RELAYED, when=for_an_absent_pc, then=_AWAY),
        Edge(State.ACCEPTED, Trigger.READ, State.RELAYED, when=for_other_pcs, then=(Effect.RELAY,)),
        Edge(State.ACCEPTED, Trigger.READ, State.QUEUED, when=waits_its_turn),
        Edge(State.ACCEPTED, Trigger.READ, State.DEFERRED, when=looks_at_a_project),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=is_command, then=_OBEY),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=unsure_whom, then=_UNSURE),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=for_nobody, then=(Effect.SAY_NOBODY,)),
        Edge(State.ACCEPTED, Trigger.READ, State.ANSWERED, when=only_a_name, then=(Effect.SAY_NO_TEXT,)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=for_the_absent, then=(*_POST, Effect.SAY_OFFLINE)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=for_partners_and_old, then=(*_POST, Effect.SAY_OLD)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=for_partners, then=(*_POST, Effect.SAY_ACTIVITY)),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=too_old, then=_OLD),
        Edge(State.ACCEPTED, Trigger.READ, State.POSTED, when=no_responder, then=_UNANSWERED),
        Edge(State.ACCEPTED, Trigger.READ, State.QUEUED),
        Edge(State.DEFERRED, Trigger.TURN_CAME, State.EXECUTING, then=(Effect.EXECUTE_COMMAND,)),
        Edge(State.EXECUTING, Trigger.RESPONDED, State.PROPOSED, when=needs_confirming, then=(Effect.SAY_ANSWER,)),
        Edge(State.PROPOSED, Trigger.DECIDED, State.CONFIRMED, when=agreed_in_time, then=(Effect.CARRY_OUT_UNDO,)),
        Edge(State.PROPOSED, Trigger.DECIDED, State.DROPPED),
        Edge(State.EXECUTING, Trigger.RESPONDED, State.ANSWERED, then=(Effect.SAY_ANSWER,)),
        Edge(
            State.EXECUTING,
            Trigger.INSPECTED,
            State.REPORTED,
            when=left_by_earlier_shift,
            then=(Effect.SAY_COMMAND_CUT_OFF,),
        ),
        Edge(State.QUEUED, Trigger.TURN_CAME, State.ANSWERED, when=is_command, then=(Effect.OBEY_COMMAND,)),
        *(Edge(s, Trigger.STOP_ASKED, State.REPORTED) for s in (*INCOMPLETE, State.QUEUED)),
        Edge(State.RUNNING, Trigger.STOP_ASKED, State.RUNNING, then=(Effect.END_RUN,)),
        Edge(State.RUNNING, Trigger.STOPPED, State.REPORTED, then=(Effect.SAY_STOPPED,)),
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
        Edge(State.NEW, Trigger.HANDED_IN, State.RETURNED, when=its_tenure_is_over, then=_RETURN),
        Edge(State.NEW, Trigger.HANDED_IN, State.PENDING),
        *(
            Edge(s, Trigger.TURN_CAME, State.SENDING, when=may_have_arrived, then=(Effect.SEND_AS_REPEAT,))
            for s in _UNSENT
        ),
        *(Edge(s, Trigger.TURN_CAME, State.SENDING, when=is_due, then=(Effect.SEND,)) for s in _UNSENT),
        Edge(State.SENDING, Trigger.PART_SENT, State.PENDING, when=parts_remain),
        Edge(State.SENDING, Trigger.PART_SENT, State.SENT, then=(*_SENT, *_TELL)),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.DROPPED, when=edit_refused, then=_TELL),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.DEAD, when=refused_for_good, then=_DEATH),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.WAITING, when=asked_to_wait, then=(Effect.WAIT_AS_ASKED,)),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.DEAD, when=out_of_tries, then=_DEATH),
        Edge(State.SENDING, Trigger.SEND_FAILED, State.WAITING, then=(Effect.COUNT_AND_BACK_OFF,)),
        Edge(State.WAITING, Trigger.PAUSE_SET, State.WAITING),
        Edge(State.SENDING, Trigger.INSPECTED, State.PENDING, when=left_by_earlier_shift),
        *(Edge(s, Trigger.RETRY_ASKED, State.PENDING) for s in (State.WAITING, State.DEAD)),
        *(Edge(s, Trigger.DROP_ASKED, State.DROPPED, then=_TELL) for s in (*_UNSENT, State.DEAD)),
        *(Edge(s, Trigger.HOLDER_SEEN, State.RETURNED, when=its_tenure_is_over, then=_RETURN) for s in _UNSENT),
        Edge(State.DEAD, Trigger.HOLDER_SEEN, State.RETURNED, when=is_a_copy, then=_RETURN),
        *(Edge(s, Trigger.HOLDER_SEEN, State.LENT, when=holder_can_send, then=(Effect.LEND,)) for s in _UNSENT),
        Edge(State.LENT, Trigger.OUTCOME_CAME, State.SENT, when=copy_was_sent, then=_SENT),
        Edge(State.LENT, Trigger.OUTCOME_CAME, State.DEAD, when=copy_died, then=_DEATH),
        Edge(State.LENT, Trigger.OUTCOME_CAME, State.DROPPED, when=copy_was_dropped),
        Edge(State.LENT, Trigger.OUTCOME_CAME, State.PENDING, when=copy_was_returned),
        Edge(State.LENT, Trigger.BORROWER_SEEN, State.PENDING, when=never_borrowed),
        Edge(State.LENT, Trigger.BORROWER_SEEN, State.PENDING, when=borrower_is_gone),
    ),
    triggers={
        Trigger.ARRIVED: "A poll has brought it from an allowed sender.",
        Trigger.PASSED_ON: "The PC that has accepted it has relayed it here.",
        Trigger.LOOKED_UP: "The daemon has looked for it in the cursors that the torch store holds.",
        Trigger.READ: "The daemon has read whom it is for.",
        Trigger.POLL_ENDED: "A good poll has ended, and any later parts that it brought are added.",
        Trigger.FETCHED: "Each of its files is in bach's home, or has been given up.",
        Trigger.TURN_CAME: "It is the oldest in its queue, or the daemon has looked at what it waits behind.",
        Trigger.RESPONDED: "The responder has ended or run out of time, or the command has been carried out.",
        Trigger.DECIDED: "A yes or a no has come for its preview, or a newer preview has taken its place.",
        Trigger.STOP_ASKED: "`/stop` has come.",
        Trigger.STOPPED: "The responder was ended for `/stop`.",
        Trigger.CUT_OFF: "The responder was ended because the torch could not be confirmed.",
        Trigger.INSPECTED: "A tenure has begun and found it unfinished.",
        Trigger.NAMED_IN_NOTICE: "The hand-over notice that lists it has been sent.",
        Trigger.HANDED_IN: "The daemon or a partner has something to say.",
        Trigger.PART_SENT: "The service has taken a part.",
        Trigger.SEND_FAILED: "The service has refused a part, or has not answered.",
        Trigger.PAUSE_SET: "The sender has set the time of the next try, and the number of failures so far.",
        Trigger.HOLDER_SEEN: "The daemon has looked which tenure sends to the chats, here or on another PC.",
        Trigger.BORROWER_SEEN: "The daemon has looked at the tenure that it is lent to.",
        Trigger.OUTCOME_CAME: "The PC that it was lent to has said what has become of its copy.",
        Trigger.RETRY_ASKED: "`bach connector retry`.",
        Trigger.DROP_ASKED: "`bach connector drop`.",
    },
    keeps=(
        "shift",
        "consumed",
        "done",
        "failures",
        "unknown",
        "due",
        "cause",
        "first_part",
        "code",
        "lent_to",
        "borrower",
        "borrower_peer",
        "parcel",
    ),
    may_come_late={
        Trigger.ARRIVED: "A service may report a message again after it has been accepted.",
        Trigger.PASSED_ON: "Behind a slow sync, this PC has accepted it too.",
        Trigger.LOOKED_UP: "The hand-over notice, or another tenure, has looked it up first.",
        Trigger.READ: "Another thread has routed it first.",
        Trigger.POLL_ENDED: "The hand-over notice has ended its wait.",
        Trigger.FETCHED: "The download has outlasted its tenure, and the next has repeated it.",
        Trigger.STOPPED: "The notice or the next tenure has reported the run already.",
        Trigger.TURN_CAME: "A person has called it off, the notice has named it, or another tenure has it.",
        Trigger.RESPONDED: "The run has outlasted its tenure, and is reported as cut off.",
        Trigger.CUT_OFF: "The notice or the next tenure has reported the run already.",
        Trigger.NAMED_IN_NOTICE: "The notice also names messages that are in a mailbox, or whose answer is unsent.",
        Trigger.HOLDER_SEEN: "This PC's own sender has taken it up, or a person has dropped it.",
        Trigger.BORROWER_SEEN: "Its outcome has come meanwhile.",
        Trigger.OUTCOME_CAME: "It was taken back, and goes out as a possible repeat.",
        Trigger.PART_SENT: "The call has outlasted its tenure, and the next sends the part as a possible repeat.",
        Trigger.SEND_FAILED: "The call has outlasted its tenure, and the next sends the part as a possible repeat.",
    },
)
