"""The delivery machine's edges for a message from a chat.

It is stored, then entered in the cursors that travel with the torch, and only then acknowledged and acted on. Only the
holder can write the cursors, so of two PCs that read one message, one accepts it. A responder may have changed files,
so a run that was cut off is reported and never repeated.

Before it is read for its meaning, a message may have to wait for its later parts, and for its files. Commands that
look at a project take long, so they are carried out apart from the rest, and like a run never twice.

A message that concerns another PC's agents is relayed, and that PC reads it as its own.
"""

from collections.abc import Sequence

from statemachines.core import Edge
from statemachines.delivery.names import Command, Effect, State, Trigger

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


def worth_another_try(lasting: bool, try_number: int, tries: int) -> bool:
    """The fault may pass, and this was not the file's last try."""
    return not lasting and try_number < tries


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


_POST = (Effect.POST_TO_ADDRESSEE, Effect.RELAY)
_OBEY = (Effect.OBEY_COMMAND, Effect.RELAY)
_AWAY = (Effect.RELAY, Effect.SAY_PC_IS_AWAY)
_OLD = (Effect.POST_TO_USER, Effect.SAY_OLD)
_UNANSWERED = (Effect.POST_TO_USER, Effect.SAY_WHO_IS_ONLINE)
_CANNOT_START = (Effect.POST_TO_USER, Effect.SAY_CANNOT_START)
_UNSURE = (Effect.POST_TO_USER, Effect.SAY_UNSURE_WHOM)
_MISSING = (Effect.SAY_FILES_MISSING,)
INCOMPLETE = (State.GATHERING, State.FETCHING, State.HELD)

EDGES = (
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
    Edge(State.FETCHING, Trigger.FETCH_FAILED, State.FETCHING, when=worth_another_try, then=(Effect.FETCH_AGAIN,)),
    Edge(State.FETCHING, Trigger.FETCH_FAILED, State.FETCHING, then=(Effect.GIVE_UP_FILE,)),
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
    Edge(State.RUNNING, Trigger.RESPONDED, State.QUEUED, when=conversation_lost, then=(Effect.FORGET_CONVERSATION,)),
    Edge(State.RUNNING, Trigger.RESPONDED, State.ANSWERED, then=(Effect.SAY_ANSWER,)),
    Edge(State.RUNNING, Trigger.CUT_OFF, State.REPORTED, when=tenure_goes_on, then=(Effect.SAY_CUT_OFF,)),
    Edge(State.RUNNING, Trigger.INSPECTED, State.REPORTED, when=left_by_earlier_shift, then=(Effect.SAY_CUT_OFF,)),
    *(Edge(s, Trigger.NAMED_IN_NOTICE, State.REPORTED) for s in (State.QUEUED, State.RUNNING)),
)
