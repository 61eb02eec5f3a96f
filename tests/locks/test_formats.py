"""Protocol files give back what was written, whatever the text."""

import os

from hypothesis import given
from hypothesis import strategies as st

from runtime.locks.document import Document, parse, render, stamped
from runtime.locks.lockfile import LockFileSpec, recognise
from runtime.partners.names import fold, is_name
from runtime.system.clock import local_text, parse_time, utc_text
from runtime.system.paths import Target
from runtime.system.text import one_line, printable

texts = st.text(st.characters() | st.sampled_from("\n\r\"'`*:=# \u2028\x85\u201c\u201d,"))
moments = st.integers(10**15, 4 * 10**15).map(lambda microseconds: microseconds / 10**6)
file_names = (
    st.lists(
        st.sampled_from([".lock.", ".", "\n", ".dirlock."])
        | st.text(st.characters(codec="utf-8", exclude_characters="/\\:\0"), min_size=1),
        min_size=1,
    )
    .map("".join)
    .filter(lambda name: name.strip("."))
)
names = st.text(st.characters(categories=["Ll", "Lu", "Lo", "Nd"]), min_size=1, max_size=8).map(fold).filter(is_name)


def document(content):
    return Document(parse(content), 0, 0)


@given(st.dictionaries(st.sampled_from(["agent", "status", "working_on", "current_file"]), texts))
def test_fields_come_back_as_written_and_none_is_forged(written):
    read = document(render(written, heading="PRESENCE"))
    assert len(read.fields) == len(written)
    assert {key: read.text(key) for key in written} == {key: one_line(text) for key, text in written.items()}


@given(file_names, names, st.booleans(), st.booleans(), moments)
def test_a_lock_file_comes_back_as_the_lock_it_was_written_for(name, partner, is_folder, name_taken, now):
    spec = LockFileSpec(Target(os.path.join("p", name), is_folder), partner, "bach0123456789ab", "host/boot/1/2/3")
    file = spec.file(spec.suffixes[name_taken])
    lock = recognise(file, document(spec.content(file, now)), now + 5, lambda _: False)
    assert (lock.target, lock.partner, lock.token, lock.process, lock.age) == (
        spec.target,
        partner,
        spec.token,
        spec.process,
        5,
    )


@given(moments)
def test_times_come_back_to_the_microsecond(moment):
    assert parse_time(utc_text(moment)) == document(render(stamped("time", moment))).moment("time") == moment
    assert local_text(parse_time(local_text(moment))) == local_text(moment)


@given(st.binary() | texts.map(lambda text: b"locked_at: " + text.encode(errors="replace")))
def test_any_bytes_can_be_read_as_a_protocol_file(content):
    assert document(content).age("locked_at", 2e9) >= 0


@given(texts)
def test_no_text_keeps_a_line_break_or_an_escape(text):
    for safe in (printable(text), one_line(text)):
        assert len(safe.splitlines()) <= 1
        assert not set(safe) & set("\x1b\x9b\x07\x08")
