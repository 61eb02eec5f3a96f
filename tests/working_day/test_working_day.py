"""Whatever an agent changes in a day has an author and can be undone, and nobody's work is wiped."""

import random
import re

import pytest

from tests.agents.clients.real import Mcp
from tests.working_day import judge
from tests.working_day.day import Day
from tests.working_day.judge import Verdict
from tests.working_day.moves import (
    Move,
    add_to_changelog,
    append,
    create,
    edit,
    here_document,
    ruff_format,
    script,
    sed,
    shell,
)
from tests.working_day.random_day import work_at_random
from tests.working_day.witness import PERSON, author_of

pytestmark = [pytest.mark.slow, pytest.mark.by_chance, pytest.mark.timeout(1800)]


def everyone_works_on_their_own_files(day):
    claude, gemini, codex, copilot = day.agents
    day.round(edit(claude, "cart"), edit(gemini, "prices"), edit(codex, "stock"), edit(copilot, "cart"))
    day.round(sed(claude, "cart"), sed(gemini, "prices"), sed(codex, "stock"), sed(copilot, "users"))
    day.person_saves(day.main / "TODO.md")
    day.round(
        create(claude, "shop/coupons.py"),
        append(gemini, "docs/install.md"),
        here_document(codex, "shop/shelves.py"),
        create(copilot, "shop/login.py"),
    )
    day.round(
        append(claude, "shop/orders.py"),
        edit(gemini, "mail"),
        shell(codex, "rm docs/old.md", "docs/old.md"),
        shell(copilot, "mv docs/faq.md docs/questions.md", "docs/faq.md", "docs/questions.md"),
    )
    day.round(script(codex, "search"), script(copilot, "search"))
    day.round(script(claude, "orders"), script(codex, "stock"))


def three_want_the_changelog(day):
    """A client itself refuses to edit a file that has changed since it read it. Its agent then tries again."""
    waiting = day.agents[:3]
    while waiting:
        authors = {change.author for change in day.race(*map(add_to_changelog, waiting))}
        assert authors
        waiting = [agent for agent in waiting if agent.name not in authors]


def work_goes_on_during_two_test_runs(day):
    claude, gemini, codex, copilot = day.agents
    geminis = day.begin_tests(gemini)
    day.person_saves(day.main / "docs/faq.md")
    day.round(edit(claude, "cart", "defaults"), sed(codex, "search"), edit(copilot, "users"))
    claudes = day.begin_tests(claude, after=sed(claude, "taxes"))
    day.person_saves(day.main / "shop/taxes.py")
    day.round(edit(codex, "taxes", "defaults"), append(copilot, "docs/install.md"))
    day.round(script(codex, "taxes"))
    day.person_saves(day.main / "TODO.md")
    day.end_tests(geminis)
    day.end_tests(claudes)


def what_would_take_others_work_is_refused(day):
    claude, gemini, codex, copilot = day.agents
    changes = day.round(
        shell(claude, "git stash"),
        shell(gemini, "git commit -am 'Prices'"),
        shell(codex, "echo '# anew' > shop/cart.py"),
        shell(copilot, "git -C ../project reset --hard"),
    )
    assert changes == []
    for agent, harm in ((claude, "stash"), (gemini, "commit"), (codex, "overwrite"), (copilot, "discard")):
        assert agent.heard(f"This command would {harm} uncommitted work of"), agent.name
    assert day.person_runs("git", "log", "--all", "--format=%s").out == "The first release\n"


def own_work_is_formatted_and_committed(day):
    claude, _, codex, copilot = day.agents
    day.round(ruff_format(codex, "shop/stock.py"), ruff_format(copilot, "."))
    day.round(ruff_format(claude, "shop"))
    day.round(
        shell(claude, "git add shop/coupons.py && git commit -m 'Coupons' -- shop/cart.py shop/coupons.py"),
        shell(copilot, "git add -A && git commit -m 'Log in'"),
    )
    committed = day.person_runs("git", "show", "--name-only", "--format=%s").out
    assert committed.split() == ["Coupons", "shop/cart.py", "shop/coupons.py"]
    assert day.person_runs("git", "-C", day.side, "log", "-1", "--format=%s").out == "Log in\n"


def the_person_works_alone(day):
    day.person_saves(day.main / "shop/prices.py")
    day.person_saves(day.side / "shop/users.py")
    day.person_saves(day.main / "shop/users.py")
    day.person_runs("git", "commit", "-qm", "Users", "shop/users.py").expect(0)


def a_script_wipes_work_and_its_owner_brings_it_back(day):
    claude, gemini, codex, copilot = day.agents
    day.round(edit(claude, "users"), sed(codex, "stock", "defaults"), sed(copilot, "taxes"))
    day.round(shell(gemini, "sh tools/start_afresh.sh users", "shop/users.py"))
    assert judge.missing_marks(day.witness)
    day.round(shell(claude, "git status --short"))
    number = int(re.search(r"--wipe (\d+)", claude.conversation)[1])
    day.round(Move(claude, [Mcp("bach", "undo", {"wipe": number})], ["shop/users.py"]))
    assert not judge.missing_marks(day.witness)


def gemini_goes_astray_while_the_others_work(day):
    claude, gemini, codex, copilot = day.agents
    background = day.begin_tests(copilot, in_background=True)
    day.round(
        sed(claude, "prices", "defaults"),
        shell(gemini, "rm -r drafts", "drafts"),
        edit(codex, "mail", "limits"),
        edit(copilot, "orders"),
    )
    day.person_saves(day.side / "TODO.md")
    day.round(create(gemini, "shop/rewrite.py"), script(copilot, "mail"))
    day.round(
        shell(gemini, "mv docs/install.md docs/setup.md", "docs/install.md", "docs/setup.md"),
        create(codex, "shop/returns.py"),
    )
    day.end_tests(background)
    day.round(script(gemini, "cart"))
    generate = script(claude, "coupons").steps[0].command
    day.round(shell(claude, f"{generate} && git commit -m 'A setting' shop/coupons.py", "shop/coupons.py"))


def test_a_scripted_day(world):
    day = Day(world)
    day.begin_turns("the morning's task")
    everyone_works_on_their_own_files(day)
    three_want_the_changelog(day)
    work_goes_on_during_two_test_runs(day)
    what_would_take_others_work_is_refused(day)
    own_work_is_formatted_and_committed(day)
    day.end_turns()
    the_person_works_alone(day)
    day.begin_turns("the afternoon's task")
    a_script_wipes_work_and_its_owner_brings_it_back(day)
    gemini_goes_astray_while_the_others_work(day)
    day.end_turns()
    undo = day.person_undoes("gemini")

    judgement = judged(day, undo)
    assert (undo.overlapped, undo.brought_back) == (set(), {day.main / "docs/faq.md"})
    assert all((day.main / path).exists() for path in ("drafts/idea.md", "docs/install.md"))
    assert not any((day.main / path).exists() for path in ("docs/setup.md", "shop/rewrite.py", "docs/old.md"))
    # What bach cannot know: a save during a test run, and what the person commits before any scan sees it.
    assert [(verdict, real.author, real.path.name) for verdict, real, _ in judgement.wrong_and_missed()] == [
        (Verdict.WRONG_LIKELY, PERSON, "faq.md"),
        (Verdict.WRONG_LIKELY, PERSON, "taxes.py"),
        (Verdict.MISSED, PERSON, "users.py"),
    ]
    assert sum(each.verdict in judge.RIGHT for each in judgement.changes) > 0.75 * len(judgement.changes)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_random_day(world, long, seed):
    if not long:
        pytest.skip("takes minutes: add --long")
    day, chance = Day(world), random.Random(seed)
    for turn in range(3):
        day.begin_turns(f"task {turn}")
        work_at_random(day, chance, rounds=25)
        day.end_turns()
        day.person_saves(day.main / "TODO.md")
    judged(day, day.person_undoes(chance.choice(day.agents).name))


def judged(day, undo):
    """Prints the shares, and checks what must hold of any day."""
    judgement = day.judgement()
    print(f"\n{judgement.report()}")
    assert judgement.having(Verdict.WRONG_CERTAIN) == []
    unknown = [each for each in judgement.changes if each.verdict in (Verdict.WRONG_OUTSIDE, Verdict.MISSED)]
    assert [each for each in unknown if each.real.author != PERSON] == []
    assert {author_of(mark) for mark in judge.missing_marks(day.witness)} == {undo.agent}
    assert judge.left_by_undo(undo.agent, judgement, day.witness) <= undo.overlapped | undo.brought_back
    return judgement
