from hypothesis import given
from hypothesis import strategies as st

from runtime.bridge.connectors.connector import POSSIBLE_REPEAT, Connector
from runtime.bridge.cursors import KEYS_KEPT, Cursors
from runtime.bridge.text_parts import next_part

PIECES = st.sampled_from(["a", "word ", "\n", "🙂", "ü", " " * 70, "x" * 70, "\n" * 30])


@given(st.lists(PIECES, max_size=40).map("".join).filter(str.strip), st.booleans())
def test_parts_fit_with_the_mark_are_never_blank_and_lose_only_blanks(text, in_bytes):
    size = (lambda part: len(part.encode())) if in_bytes else Connector.size
    parts, done = [], 0
    while done < len(text):
        part, done = next_part(text, done, 60, size)
        assert part.strip()
        assert size(POSSIBLE_REPEAT + part) <= 60
        parts.append(part)
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_a_part_ends_after_a_line_rather_than_after_a_word():
    assert (
        next_part("one two three four\nfive six seven", 0, len(POSSIBLE_REPEAT) + 28, len)[0] == "one two three four\n"
    )


def test_no_holder_shortens_the_list_of_another():
    cursors = Cursors().taking("telegram", "a", ["mine"])
    cursors = cursors.taking("telegram", "b", ["first"]).taking("telegram", "b", [*map(str, range(KEYS_KEPT))])
    assert [cursors.takers("telegram", key) for key in ("mine", "first", "0")] == [["a"], [], ["b"]]
    assert cursors.takers("discord", "mine") == []


def test_copies_merge_to_the_newest_in_any_order_and_garbage_counts_as_nothing():
    old = Cursors().advanced("discord", {"1": 5, "2": 9}).taking("discord", "a", ["x"])
    new = old.advanced("discord", {"1": 7, "2": 3}).taking("discord", "a", ["y"])
    assert new.marks_of("discord") == {"1": 7, "2": 9}
    for copies in ([old.text, "{", "[]", new.text], [new.text, '{"marks": {"a": null}}', old.text]):
        assert Cursors.merged(copies) == new
