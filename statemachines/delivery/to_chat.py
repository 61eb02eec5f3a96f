"""The delivery machine's edges for a message to a chat.

It is marked `sending` before each call. Whoever finds that mark without an outcome cannot know whether the text
arrived, and says so when it sends it again.

A PC without the torch lends its outgoing messages to the holder's tenure. The holder sends a copy, which it gives back
if that tenure ends first.
"""

from statemachines.core import Edge
from statemachines.delivery.from_chat import left_by_earlier_shift
from statemachines.delivery.names import Effect, State, Trigger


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


_SENT = (Effect.MARK_MAIL_READ, Effect.DISCARD_FILES)
_TELL = (Effect.TELL_LENDER,)
_RETURN = (Effect.TELL_LENDER, Effect.DISCARD_FILES)
_DEATH = (Effect.REPORT_DEATH,)
_UNSENT = (State.PENDING, State.WAITING)

EDGES = (
    Edge(State.NEW, Trigger.HANDED_IN, State.RETURNED, when=its_tenure_is_over, then=_RETURN),
    Edge(State.NEW, Trigger.HANDED_IN, State.PENDING),
    *(Edge(s, Trigger.TURN_CAME, State.SENDING, when=may_have_arrived, then=(Effect.SEND_AS_REPEAT,)) for s in _UNSENT),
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
)
