"""Each check of the soak's judge passes what is right, and condemns what is wrong."""

import random
import sys

import pytest

from runtime.api import Partner
from tests.soak import judge
from tests.world import sql


def journal(*lines):
    return [line.split() for line in lines]


@pytest.fixture(params=[2_000, 50_000], ids=["zlib", "zstandard"])
def confirmed(world, request):
    """The journal of three writes to one file. History has the second and the third as deltas."""
    start = random.Random(1).randbytes(request.param)
    with Partner("claude") as me:
        return journal(*(f"7 kept a {me.write('a', start + ending)}" for ending in (b"1", b"2", b"3")))


def lost_contents(world, entries):
    return list(judge.lost_contents(entries, world.project, world.home / "data" / "history.db"))


@pytest.mark.parametrize(
    ("harm", "lost"),
    [
        ("DELETE FROM versions WHERE sha256 = ?", [1]),
        ("UPDATE versions SET path = path || '.other' WHERE sha256 = ?", [1]),
        ("DELETE FROM contents WHERE sha256 = ?", [1, 2]),
        ("UPDATE contents SET data = substr(data, 1, 12) WHERE sha256 = ?", [1, 2]),
    ],
)
def test_a_confirmed_content_that_history_cannot_give_back_is_condemned(world, confirmed, harm, lost):
    assert lost_contents(world, confirmed) == []
    digests = [entry[-1] for entry in confirmed]
    sql(world.home / "data" / "history.db", harm, digests[1])
    assert lost_contents(world, confirmed) == [f"the content {digests[n]} of a cannot be recovered" for n in lost]


def test_a_lost_write_line_or_message_is_condemned(world):
    world.file("a", "1")
    world.file("lines/1", "kept\n")
    world.file("lines/1.bak", "gone\n")
    sql(database := world.root / "plain.db", "CREATE TABLE messages AS SELECT 'kept' AS body")
    right = journal("7 counted a 1", "7 appended kept", "7 sent kept")

    def losses(entries):
        return [*judge.lost_writes(entries, world.project), *judge.lost_mail(entries, database)]

    assert losses(right) == []
    for wrong in ("7 counted a 2", "8 counted_by_edit a 1", "7 appended gone", "7 sent gone"):
        assert len(losses(right + journal(wrong))) == 1, wrong


@pytest.mark.parametrize(
    ("check", "right", "wrong"),
    [
        (judge.overlaps, ["1 works 1", "2 works 2"], "1 works 1"),
        (judge.overlaps, ["1 enter a", "1 killed", "2 enter a", "1 enter a", "1 started"], "1 enter a"),
        (judge.wrong_undos, ["7 undid_own f a+b a+b"], "7 undid_own f a+b a+d"),
        (
            judge.wrong_undos,
            ["7 undo_failed f a+b c+d a+b", "7 undo_failed f a+b c+d c+d"],
            "7 undo_failed f a+b c+d a+d",
        ),
        (judge.needless_repairs, ["7 fixed Removed a.bak"], "7 fixed The database is repaired."),
        (judge.crashes, ["7 killed"], "claude died Traceback"),
    ],
)
def test_one_wrong_entry_is_condemned(check, right, wrong):
    assert list(check(journal(*right))) == []
    assert len(list(check(journal(*right, wrong)))) == 1


def test_a_kind_that_never_happened_is_condemned():
    assert list(judge.never_happened(["sleep", "ran"], {"ran": 1})) == ["sleep never happened"]


def test_the_judge_imports_nothing_of_bach(world):
    script = "import sys, tests.soak.judge; print([m for m in sys.modules if m.startswith(('runtime', 'statemach'))])"
    assert world.run([sys.executable, "-c", script]).expect(0).out == "[]\n"
