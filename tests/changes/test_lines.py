import random
import tracemalloc
from dataclasses import dataclass

import pytest

from runtime.changes.lines import Conflict, FileLines, Reversal, Step
from runtime.history.file_state import LINK_MODE, FileState


def file(words, mode=0o644):
    """A line for each word, and a blank line for "_"."""
    return FileState("".join(word.strip("_") + "\n" for word in words.split()).encode(), mode)


def state(given):
    if isinstance(given, bytes):
        return FileState(given, 0o644)
    return file(given) if isinstance(given, str) else given


def history(first, *later):
    """The steps have the ids 0, 1, 2 and so on."""
    lines = FileLines(None if first is None else Step(0, state(first)))
    for id, given in enumerate(later, 1):
        lines.add(given if isinstance(given, Step) else Step(id, state(given)))
    return lines


def undo(lines, id, *ids):
    reversal = lines.without(ids)
    assert reversal.undone == ids
    lines.add(Step(id, reversal.state, undoes=ids))
    return reversal.state


def by_git(id, given):
    return Step(id, state(given), may_return=True)


def authors(lines):
    return [id for _, id in lines.blame()]


KEPT = {
    "rewritten below": (["a b", "A b", "A B"], "a B"),
    "rewritten above": (["a b", "a B", "A B"], "A b"),
    "inserted on both sides": (["a b c", "a B c", "a x B y c"], "a x b y c"),
    "deleted on both sides": (["a b c", "a B c", "B"], "b"),
    "rewritten twice above a deletion": (["a b c", "a c", "A c", "AA c"], "AA b c"),
    "rewritten below a deletion": (["a b c", "a c", "a C"], "a b C"),
    "deleted beside a deletion": (["a b c d", "a c d", "a d"], "a b d"),
    "functions appended": (["f end", "f end _ _ g end", "f end _ _ g end _ _ h end"], "f end _ _ h end"),
    "function put before": (["f end", "f end _ g end", "f end _ h end _ g end"], "f end _ h end"),
    "function put after": (["f _ z", "f _ g _ z", "f _ g _ h _ z"], "f _ h _ z"),
    "decorated function": (["f _ @ z", "f _ @ g _ @ z", "f _ @ g _ h _ @ z"], "f _ h _ @ z"),
    "next function deleted": (["f _ h _ z", "f _ g _ h _ z", "f _ g _ z"], "f _ z"),
    "previous function deleted": (["e _ f _ z", "e _ f _ g _ z", "e _ g _ z"], "e _ z"),
    "two functions deleted": (["f _ g _ h _ z", "f _ h _ z", "f _ z"], "f _ g _ z"),
    "equal text elsewhere": (["a x b x", "a x b y", "y a x b y"], "y a x b x"),
    "the same line appended": (["a", "a ok", "a ok ok", "a ok ok b"], "a ok b"),
    "a line that came and went": (["a", "a b c", "a b debug c", "a b c"], "a"),
}


@pytest.mark.parametrize(("states", "expected"), KEPT.values(), ids=KEPT)
def test_later_changes_nearby_are_kept(states, expected):
    assert history(*states).without([1]) == Reversal(file(expected), (1,), ())


REFUSED = {
    "rewritten": (["a b c", "a B c", "x a BB c"], (3, 3)),
    "removed": (["a c", "a b c", "a c"], (2, 2)),
    "inserted inside": (["a", "a b c", "a b x y c"], (3, 4)),
    "inserted where lines were deleted": (["a b c", "a c", "a x c"], (2, 2)),
    "rewritten across a deletion": (["a b c", "a c", "A C"], (1, 2)),
    "perhaps rewritten across a deletion": (["a x x b", "a x b", "y b"], (1, 1)),
    "equal lines parted": (["x", "x x", "x y x"], (2, 2)),
    "one of two equal lines removed": (["x", "x x", "x"], (1, 1)),
    "the remaining equal line rewritten": (["x x", "x", "y"], (1, 1)),
    "either blank line may be the old one": (["p _ q", "P _ Q _ R", "P _ Q _ x R"], (5, 5)),
    "a newline would be missing": ([b"a\nb\n", b"a\n", b"a"], (1, 1)),
    "the old last line had no newline": ([b"a", b"a\n", b"a\nb\n"], (2, 2)),
    "created": ([None, "a", "a b"], (None, None)),
    "deleted": (["a", "a b", None], (None, None)),
    "created again": (["a", None, "a"], (None, None)),
    "binary": ([b"\0\na\nb\n", b"\0\nA\nb\n", b"\0\nA\nB\n"], (None, None)),
    "made a link": (["a", "a b", FileState(b"target", LINK_MODE)], (None, None)),
    "mode": (["a", file("a", 0o755), file("a", 0o700)], (None, None)),
}


@pytest.mark.parametrize(("states", "where"), REFUSED.values(), ids=REFUSED)
def test_a_conflict_names_the_later_step_and_its_lines(states, where):
    lines = history(*states)
    assert lines.without([1]) == Reversal(state(states[-1]), (), (Conflict(1, 2, *where),))
    assert lines.without([1, 2]) == Reversal(state(states[0]), (1, 2), ())


def test_each_step_is_taken_back_whole_or_not_at_all():
    lines = history("a b c d e", "A b C d e", "A b C d E", "A b CC d E")
    assert lines.without([1, 2]) == Reversal(file("A b CC d e"), (2,), (Conflict(1, 3, 3, 3),))
    assert authors(lines) == [1, 0, 3, 0, 2]


def test_a_deletion_is_refused_if_an_equal_line_may_have_moved_past_it():
    lines = history("a d x", "a x", "a x x", "a x")
    assert lines.without([1]).undone == ()


def test_mode_and_content_are_taken_back_apart():
    lines = history("a", file("a", 0o755), file("b", 0o755), file("b c", 0o755))
    assert lines.without([1]).state == file("b c")
    assert lines.without([2]).state == file("a c", 0o755)


def test_a_mode_that_is_not_known_is_no_change():
    assert history(file("a", None), "b", "b c").without([1]).state == file("a c")


def test_undoing_an_undo_brings_back_a_created_file_with_its_latest_mode():
    lines = history(None, "a", file("a", 0o755))
    assert undo(lines, 3, 1) is None
    assert undo(lines, 4, 3) == file("a", 0o755)


def test_revived_lines_keep_their_author_who_can_still_be_undone():
    lines = history("a", "a b", "a B")
    undo(lines, 3, 2)
    assert lines.blame() == [(b"a\n", 0), (b"b\n", 1)]
    assert lines.without([1, 2]) == Reversal(file("a"), (1,), ())


def test_undos_of_undos_alternate():
    lines = history("a", "b")
    for id in range(2, 8):
        is_redo = id % 2 == 1
        assert undo(lines, id, id - 1) == file("b" if is_redo else "a")
        assert lines.in_effect(1) == is_redo


def test_a_step_and_its_redo_are_taken_back_together():
    lines = history("a", "b")
    undo(lines, 2, 1)
    undo(lines, 3, 2)
    assert undo(lines, 4, 1, 3) == file("a")
    assert undo(lines, 5, 4) == file("b")


def test_a_redo_keeps_its_place_beside_lines_that_came_meanwhile():
    lines = history("a b c", "a B c")
    undo(lines, 2, 1)
    lines.add(Step(3, file("a x b y c")))
    assert lines.without([2]).state == file("a x B y c")


def test_a_redo_is_refused_where_the_order_of_lines_was_never_seen():
    lines = history("a b c", "a c", "a x c")
    undo(lines, 3, 2)
    undo(lines, 4, 1)
    assert lines.without([3]).conflicts == (Conflict(3, 4, 2, 2),)


def test_a_conflict_with_a_redone_edit_names_the_redo():
    lines = history("a b", "A b")
    undo(lines, 2, 1)
    lines.add(Step(3, file("b")))
    undo(lines, 4, 3)
    undo(lines, 5, 2)
    assert lines.without([4]).conflicts == (Conflict(4, 5, 1, 1),)


def test_a_deletion_is_not_redone_on_other_content():
    lines = history("a", "a b", None)
    undo(lines, 3, 2)
    undo(lines, 4, 1)
    assert lines.without([3]).conflicts == (Conflict(3, 4, None, None),)


@pytest.mark.parametrize("step", [Step(2, file("a x"), undoes=(1,)), Step(2, file("a x"), undoes=(1, 99))])
def test_an_undo_that_is_not_what_it_says_is_an_ordinary_step(step):
    lines = history("a", "a b", step)
    assert lines.in_effect(1)
    assert authors(lines) == [0, 2]


@pytest.mark.parametrize("away", ["a", "other", None, b"\0"])
def test_a_round_trip_by_git_keeps_authors_and_blocks_no_undo(away):
    lines = history("a", "a b", "a b c", by_git(3, away))
    assert [conflict.later for conflict in lines.without([1]).conflicts] == [3]
    assert lines.without([3]).state == file("a b c")
    lines.add(by_git(4, "a b c"))
    assert authors(lines) == [0, 1, 2]
    assert lines.without([1]) == Reversal(file("a c"), (1,), ())


def test_text_that_is_typed_again_has_a_new_author():
    assert authors(history("a", "a b", "a", "a b")) == [0, 3]


def test_memory_holds_lines_once():
    texts = [b"line %d of the file\n" % number for number in range(500)]
    tracemalloc.start()
    try:
        lines = history(b"".join(texts))
        for id in range(1, 201):
            texts[id] = b"changed by %d\n" % id
            lines.add(Step(id, state(b"".join(texts))))
        used, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert used < 200 * len(b"".join(texts)) / 4


REPEATED = [b"", b"}", b"x"]


@dataclass
class TrueLine:
    text: bytes
    author: str | None
    remover: str | None = None


class Model:
    """A file whose editors say which lines they touch, so that nothing has to be inferred from its states."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.newline = self.random.choice([b"\n", b"\r\n"])
        self.repeats = self.random.choice([0.2, 0.5, 0.9])
        self.is_misleading = False
        self.lines = [TrueLine(self.text(), None) for _ in range(self.random.randint(3, 25))]
        if self.random.random() < 0.3:
            self.lines[-1].text = b"no newline"

    def text(self, unlike=()):
        text = self.random.choice(REPEATED) + self.newline
        if self.random.random() < self.repeats and text not in unlike:
            return text
        return b"%d" % self.random.getrandbits(40) + self.newline

    def state(self, without="nobody"):
        texts = [line.text for line in self.lines if line.author != without and line.remover in (None, without)]
        return state(b"".join(texts)) if texts else None

    def edit(self, author):
        present = [line for line in self.lines if not line.remover]
        chance = self.random.random()
        if not present:
            self.replace(author, present, 0, 0, [self.text(), self.text()])
        elif chance < 0.03:
            self.replace(author, present, 0, len(present), [])
        elif chance < 0.06:
            self.replace(author, present, 0, len(present), [b"\0%d\n" % len(self.lines)])
        else:
            start = self.random.randint(0, len(present))
            if start and not present[start - 1].text.endswith(b"\n"):
                start -= 1
            end = min(len(present), start + self.random.choice([0, 0, 1, 1, 2]))
            old = [line.text for line in present[start:end]]
            new = [self.text(unlike=old) for _ in range(self.random.randint(0 if old else 1, 3))]
            if old and new and end == len(present) and chance > 0.7:
                new[-1] = b"no newline %d" % len(self.lines)
            if author != "ann" and not old and 0 < start < len(present):
                self.note_insertion(present[start - 1], present[start])
            self.replace(author, present, start, end, new)

    def note_insertion(self, above, below):
        """Among repeated lines, an insertion inside a block can give the very states of an insertion beside it."""
        is_inside = above.author == below.author == "ann"
        if is_inside and any(text.strip() in REPEATED for text in (above.text, below.text)):
            self.is_misleading = True

    def replace(self, author, present, start, end, texts):
        for line in present[start:end]:
            line.remover = author
        place = next(index for index, line in enumerate(self.lines) if line is present[end - 1]) + 1 if end else 0
        self.lines[place:place] = [TrueLine(text, author) for text in texts]


def play(seed):
    model = Model(seed)
    lines = FileLines(Step(0, model.state()))
    ids = {"ann": [], "bob": [], "person": []}
    for id in range(1, model.random.randint(3, 8)):
        author = model.random.choice(list(ids))
        model.edit(author)
        ids[author].append(id)
        lines.add(Step(id, model.state()))
    return model, lines, ids


def test_taking_back_an_author_gives_the_models_content_or_is_refused():
    tried = accepted = 0
    for seed in range(1000):
        model, lines, ids = play(seed)
        blame = lines.blame()
        if not ids["ann"]:
            continue
        tried += 1
        reversal = lines.without(ids["ann"])
        if not reversal.conflicts and not model.is_misleading:
            accepted += 1
            assert reversal.state == model.state(without="ann"), f"seed {seed}"
        if reversal.undone:
            assert undo(lines, 100, *reversal.undone) == reversal.state, f"seed {seed}"
            assert undo(lines, 101, 100) == model.state(), f"seed {seed}"
            assert lines.blame() == blame, f"seed {seed}"
    assert accepted > tried / 2


def mix_steps(seed):
    """Adds random edits, undos and returns, and after each yields the history, the step and the state before it."""
    chance = random.Random(seed)
    states = [file("a _ b x x c")]
    lines = history(states[0])
    for id in range(1, 14):
        kind = chance.random()
        if kind < 0.4:
            reversal = lines.without(chance.sample(range(id), min(id, 2)))
            step = Step(id, reversal.state, undoes=reversal.undone)
        elif kind < 0.5:
            step = by_git(id, chance.choice(states))
        elif kind < 0.6:
            step = Step(id, chance.choice([None, state(b"\0"), state(b"x"), FileState(b"x", LINK_MODE)]))
        else:
            texts = states[-1].content.splitlines(keepends=True) if states[-1] else []
            for _ in range(chance.randint(1, 2)):
                start = chance.randint(0, len(texts))
                new = chance.choices([b"x\n", b"\n", b"%d\n" % id], k=chance.randint(0, 2))
                texts[start : start + chance.randint(0, 2)] = new
            step = Step(id, FileState(b"".join(texts), chance.choice([0o644] * 9 + [0o755])))
        lines.add(step)
        yield lines, step, states[-1]
        states.append(step.state)


def test_the_newest_step_can_always_be_taken_back_exactly():
    for seed in range(150):
        for lines, step, before in mix_steps(seed):
            content = step.state.content if step.state else b""
            assert b"".join(text for text, _ in lines.blame()) == content, f"seed {seed}"
            assert lines.without([step.id]) == Reversal(before, (step.id,), ()), f"seed {seed}"
