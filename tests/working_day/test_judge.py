"""The witness and the judge, on days that are made up or that the real bach has recorded and a test has falsified."""

import ast
from pathlib import Path

import pytest

from tests.agents.hooked import Hooked
from tests.changes.project import changes
from tests.working_day import judge, witness
from tests.working_day.judge import Recorded, Verdict, checksum
from tests.working_day.witness import PERSON, RealChange, Witness
from tests.world import posix, sql

FILE = Path("a")
FIRST = Recorded(FILE, checksum(b"0"), is_change=False)


def recorded(content, partner, certainty, candidates=()):
    return Recorded(FILE, checksum(content), True, partner, certainty, candidates)


def verdicts(judged):
    return [each.verdict for each in judged]


@pytest.mark.parametrize(
    ("author", "record", "verdict"),
    [
        ("claude", [FIRST, recorded(b"1", "claude", "certain")], Verdict.RIGHT_CERTAIN),
        ("claude", [FIRST, recorded(b"1", "claude", "likely")], Verdict.RIGHT_LIKELY),
        (PERSON, [FIRST, recorded(b"1", None, None)], Verdict.RIGHT_OUTSIDE),
        ("claude", [FIRST, recorded(b"1", None, "unclear", ("claude", "codex"))], Verdict.UNCLEAR),
        (PERSON, [FIRST, recorded(b"1", None, "unclear", ("claude", "codex"))], Verdict.UNCLEAR_PERSON),
        ("gemini", [FIRST, recorded(b"1", None, "unclear", ("claude", "codex"))], Verdict.WRONG_CANDIDATES),
        ("claude", [FIRST, recorded(b"1", None, None)], Verdict.WRONG_OUTSIDE),
        (PERSON, [FIRST, recorded(b"1", "claude", "likely")], Verdict.WRONG_LIKELY),
        ("gemini", [FIRST, recorded(b"1", "claude", "certain")], Verdict.WRONG_CERTAIN),
        ("claude", [FIRST], Verdict.MISSED),
        ("claude", [Recorded(FILE, checksum(b"1"), is_change=False)], Verdict.MISSED),
    ],
)
def test_each_verdict(author, record, verdict):
    assert verdicts(judge.judge([RealChange(FILE, author, b"0", b"1")], record).changes) == [verdict]


def test_a_change_that_bach_has_taken_for_a_part_of_anothers_is_wrong():
    real = [RealChange(FILE, PERSON, b"0", b"1"), RealChange(FILE, "claude", b"1", b"2")]
    judgement = judge.judge(real, [FIRST, recorded(b"2", "claude", "certain")])
    assert verdicts(judgement.changes) == [Verdict.WRONG_CERTAIN, Verdict.RIGHT_CERTAIN]


def test_a_certain_change_that_nobody_has_made_is_wrong():
    assert judge.judge([], [FIRST, recorded(b"1", "claude", "certain")]).having(Verdict.WRONG_CERTAIN)


def test_the_witness_orders_a_race_notices_lost_work_and_refuses_a_change_from_nowhere(world):
    world.file("log", "# Changes\n")
    watching = Witness(world.project)
    world.file("log", "# Changes\n- codex_2\n- claude_1\n")
    assert [each.author for each in watching.look(lambda _: ["codex", "claude"])] == ["claude", "codex"]
    world.file("log", "# Changes\n- codex_2\n")
    watching.look(lambda _: [PERSON])
    assert judge.missing_marks(watching) == {"claude_1"}
    world.file("stray")
    with pytest.raises(AssertionError, match="nobody was to change it"):
        watching.look(lambda _: [])


@posix
def test_the_judge_passes_a_true_record_of_bachs_and_condemns_it_once_it_is_falsified(world):
    world.git("init", "-q")
    watching, history = Witness(world.project), world.home / "data" / "history.db"
    Hooked(world, "claude").bash("echo claude_1 > a")
    watching.look(lambda _: ["claude"])

    def judgement():
        return judge.judge(watching.changes, judge.read_record(history, changes(world)))

    assert verdicts(judgement().changes) == [Verdict.RIGHT_CERTAIN]
    assert judge.left_by_undo("claude", judgement(), watching) == {world.project / "a"}
    sql(history, "UPDATE versions SET partner = 'gemini'")
    assert verdicts(judgement().changes) == [Verdict.WRONG_CERTAIN]


@pytest.mark.parametrize("module", [judge, witness])
def test_judge_and_witness_import_nothing_of_bach(module):
    nodes = list(ast.walk(ast.parse(Path(module.__file__).read_text())))
    imported = {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    imported |= {alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names}
    own = {name for name in imported if name.startswith(("runtime", "statemachines", "tray", "tests"))}
    assert own <= {"tests.working_day.witness"}
