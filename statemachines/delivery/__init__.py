"""The delivery: one instance for each message from a chat or to one.

The two directions share no edge, so each has a file for its guards and edges: `from_chat.py` and `to_chat.py`.

A tenure is one stretch of a daemon's work under the torch. What an earlier one left undone, the next inspects. The
log calls a tenure a `shift`.
"""

from statemachines.core import Machine, MainPath, StateInfo
from statemachines.delivery import from_chat, to_chat
from statemachines.delivery.from_chat import CONFIRM_SECONDS, INCOMPLETE
from statemachines.delivery.names import Command, Effect, State, Trigger

__all__ = ["CONFIRM_SECONDS", "DELIVERY", "INCOMPLETE", "Command", "Effect", "State", "Trigger"]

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
    edges=(*from_chat.EDGES, *to_chat.EDGES),
    triggers={
        Trigger.ARRIVED: "A poll has brought it from an allowed sender.",
        Trigger.PASSED_ON: "The PC that has accepted it has relayed it here.",
        Trigger.LOOKED_UP: "The daemon has looked for it in the cursors that the torch store holds.",
        Trigger.READ: "The daemon has read whom it is for.",
        Trigger.POLL_ENDED: "A good poll has ended, and any later parts that it brought are added.",
        Trigger.FETCH_FAILED: "One try to download one of its files has failed.",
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
        Trigger.FETCH_FAILED: "The download has outlasted its tenure, and the next has repeated it.",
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
