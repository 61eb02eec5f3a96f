"""The lock machine's guards, on each side of their limits."""

import pytest

from statemachines.lock import LOCK

CALM = {"alive": None, "age": 0, "limit": 300, "missing_for": None, "planted": False}
CLEAR = {"holders": [], "ahead": [], "cycle": [], "waited": 0, "limit": 5}


def guard(state, trigger, facts):
    decision = LOCK.decide(state, trigger, facts)
    return decision and decision.edge.guard


@pytest.mark.parametrize(
    ("state", "facts", "expected"),
    [
        ("locked", {"alive": True}, None),
        ("locked", {"alive": False}, "process_dead"),
        ("locked", {"age": 300}, None),
        ("locked", {"age": 301}, "stale"),
        ("locked", {"age": 301, "awake_for": 0}, "stale"),
        ("locked", {"age": 301, "alive": True}, "stale"),
        ("locked", {"age": 301, "alive": True, "awake_for": 59}, None),
        ("locked", {"age": 301, "alive": True, "awake_for": 60}, "stale"),
        ("locked", {"age": 301, "alive": True, "awake_for": 6, "limit": 6}, "stale"),
        ("locked", {"missing_for": 0.9}, None),
        ("locked", {"missing_for": 1}, "file_gone"),
        ("waiting", {"age": 2}, None),
        ("waiting", {"age": 1, "planted": True}, None),
        ("waiting", {"age": 2, "planted": True}, "stalled_with_file"),
        ("lost", {"age": 86400}, None),
        ("lost", {"age": 86401}, "forgotten"),
    ],
)
def test_an_inspection_ends_a_claim_only_past_a_limit(state, facts, expected):
    assert guard(state, "inspected", CALM | facts) == expected


@pytest.mark.parametrize(
    ("facts", "expected"),
    [
        ({"waited": 5}, "nobody_in_the_way"),
        ({"holders": ["gemini"]}, None),
        ({"ahead": ["gemini"]}, None),
        ({"holders": ["gemini"], "waited": 5}, "out_of_time"),
        ({"holders": ["gemini"], "waited": 5, "cycle": ["claude", "gemini"]}, "closes_a_cycle"),
    ],
)
def test_a_look_grants_refuses_or_waits(facts, expected):
    assert guard("waiting", "looked", CLEAR | facts) == expected


@pytest.mark.parametrize("covered", [True, False])
@pytest.mark.parametrize("kind", ["lease", "process", "edit"])
@pytest.mark.parametrize("leftover", [None, "lease", "process", "edit"])
def test_a_leftover_is_superseded_if_it_is_an_edit_or_a_lease_taken_anew(leftover, kind, covered):
    facts = CALM | {"leftover": leftover, "wanted_as": kind, "covered": covered}
    is_superseded = leftover == "edit" or (leftover, kind, covered) == ("lease", "lease", True)
    assert guard("waiting", "rival_found", facts) == ("superseded" if is_superseded else None)


@pytest.mark.parametrize(
    ("seen", "found", "is_refused"), [("x", "y", True), ("x", "x", False), (None, "y", False), ("x", None, False)]
)
def test_an_overwrite_is_refused_only_for_a_known_change(seen, found, is_refused):
    assert bool(guard("locked", "overwrite_asked", {"seen": seen, "found": found})) == is_refused
