"""The delivery machine's states, triggers and effects, and the commands that its guards know."""

from enum import StrEnum, auto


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
    FETCH_FAILED = auto()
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
    FETCH_AGAIN = auto()
    """After a pause."""
    GIVE_UP_FILE = auto()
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
    """The log and its sender hear of it. For a copy, they do on the PC that has lent it."""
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
