"""What a claim is, which of its partner's locks it shares, and whom it waits for."""

import pytest

from runtime.eventlog.engine import Instance
from runtime.locks.claim import Claim, instance_name
from runtime.locks.lockfile import LockFile
from runtime.locks.queue import LockQueue
from tests.locks.in_process import targets


def claim(state="waiting", event=1, **facts):
    """Without further facts, as version 0.1 stored it."""
    stored = {
        "partner": "claude",
        "session": None,
        "path": targets("a")[0].path,
        "folder": False,
        "token": f"token {event}",
        "process": "some process",
        "under": [],
        "backup": True,
        "ticket": None,
        "file": None,
    }
    return Claim.of(Instance(f"instance {event}", state, event, "", stored | facts, beat=0))


@pytest.mark.parametrize(
    ("facts", "kind"),
    [({}, "process"), ({"process": None}, "lease"), ({"call": ""}, "edit"), ({"call": "", "process": None}, "edit")],
)
def test_a_claim_that_does_not_record_its_kind_is_told_by_its_process_and_call(facts, kind):
    assert (claim(**facts).kind, claim(**facts).wants_file) == (kind, True)


def test_a_claim_keeps_its_ticket_through_later_events():
    assert (claim(event=7).ticket, claim(event=7, ticket=3).ticket) == (7, 3)


def test_instances_after_the_first_are_numbered():
    (target,) = targets("a")
    names = [instance_name("claude", number, target) for number in (1, 2)]
    assert names == [f"claude:{target.key}", f"claude#2:{target.key}"]


def test_of_a_partners_own_locks_only_another_processs_is_waited_for_and_not_by_an_edit():
    kinds = ("lease", "process", "edit")
    pairs = [(claim("locked", 1, kind=held), claim(event=2, kind=wanted)) for held in kinds for wanted in kinds]
    waits = [(held.kind, waiter.kind) for held, waiter in pairs if not held.encloses(waiter)]
    assert waits == [("process", "lease"), ("process", "process")]


def test_a_process_shares_the_lock_that_it_is_inside_unless_that_is_anothers():
    held = claim("locked")
    assert held.encloses(claim(event=2, under=[held.token]))
    assert not held.encloses(claim(event=2, under=[held.token], partner="gemini"))


@pytest.mark.parametrize(
    ("kind", "partner", "token", "is_own"),
    [
        ("edit", "claude", None, True),
        ("edit", "gemini", None, False),
        ("edit", "claude", "token", False),
        ("lease", "claude", None, False),
    ],
)
def test_only_an_edit_shares_a_file_that_its_agent_wrote_by_hand(kind, partner, token, is_own):
    lock = LockFile(**dict.fromkeys(LockFile._fields))._replace(partner=partner, token=token)
    assert claim(kind=kind).is_own_by_hand(lock) == is_own


def test_a_request_waits_for_older_tickets_and_not_for_newer_ones():
    older, me, newer = (claim(event=event) for event in (1, 2, 3))
    assert LockQueue([older, me, newer], now=0).blockers_of([me]).ahead == [older]
