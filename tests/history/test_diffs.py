import random

import pytest

from runtime.history import diffs
from runtime.history.diffs import differences, line_counts, unified_diff


def rebuilt(old, new):
    lines = list(old)
    for old_start, old_end, new_start, new_end in reversed(differences(old, new)):
        lines[old_start:old_end] = new[new_start:new_end]
    return lines


@pytest.mark.parametrize(
    ("old", "new", "counts"),
    [
        (b"", b"", (0, 0)),
        (b"", b"a\nb", (2, 0)),
        (b"a\nb\nc\n", b"a\nB\n", (1, 2)),
        (b"a", b"a\n", (1, 1)),
        (b"a\r\n", b"a\n", (1, 1)),
        (b"", b"a\rb\x0cc\n", (1, 0)),
        (b"a\n", b"a\n\0", None),
        (b"\0", b"", None),
    ],
)
def test_lines_end_at_a_newline_only(old, new, counts):
    assert line_counts(old, new) == counts


def test_a_unified_diff_has_labels_context_and_a_note_on_the_missing_newline():
    old = b"1\n2\n3\n4\n5\n6\n7\n8\n9"
    assert unified_diff("a b.txt", old, old[2:] + b"\n", "version 3", "now") == (
        b"--- a b.txt\tversion 3\n+++ a b.txt\tnow\n"
        b"@@ -1,4 +1,3 @@\n-1\n 2\n 3\n 4\n"
        b"@@ -6,4 +5,4 @@\n 6\n 7\n 8\n-9\n\\ No newline at end of file\n+9\n"
    )


def test_equal_and_binary_contents_have_no_hunks():
    assert unified_diff("a", b"\0", b"\0", "old", "new") == b""
    assert unified_diff("a", b"\0", b"text", "old", "new") == b"Binary content of a differs.\n"


@pytest.mark.parametrize("has_unique_lines", [True, False])
def test_a_large_file_of_repeated_lines_gets_a_short_diff(has_unique_lines):
    chance = random.Random(1)
    old = [b"%d\n" % chance.randrange(10) for _ in range(60_000)]
    if has_unique_lines:
        old[::20] = [b"package %d\n" % number for number in range(3000)]
    new = list(old)
    new[7::100] = [b"changed\n"] * 600
    assert line_counts(b"".join(old), b"".join(new)) == (600, 600)


def test_diffs_stay_correct_when_cut_into_pieces(monkeypatch):
    monkeypatch.setattr(diffs, "_MOST_PAIRS", 64)
    monkeypatch.setattr(diffs, "_WINDOW", 8)
    for seed in range(500):
        chance = random.Random(seed)
        kinds = chance.choice([2, 5, 60])
        old, new = ([b"%d\n" % chance.randrange(kinds) for _ in range(chance.randrange(90))] for _ in range(2))
        assert rebuilt(old, new) == new, f"seed {seed}"
