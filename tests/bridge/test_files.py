"""Pictures and files in both directions, and answers that are readable."""

import errno
import os
import re
from pathlib import Path

import pytest

from runtime.api import Partner
from runtime.bridge.connectors.connector import Batch, ConnectorError, Incoming
from runtime.bridge.fetcher import TRIES, Fetcher
from runtime.partners.chat_files import RECEIVED_LIMIT, received_folder
from runtime.system.chat_parts import Attachment
from tests.bridge.stations import Station, answer_to, hears, message_with, paths_in
from tests.world import backdate, until

pytestmark = pytest.mark.slow

PICTURE = b"\x89PNG\r\n\x1a\n" + bytes(range(256))


def fetch_a_file(holder, download):
    """A message with one file arrives, and `download` plays the service."""
    holder.connector.download = download
    holder.connector.batch = Batch([Incoming("key", "chat", "key", ("111",), "see", files=(Attachment("1", "a"),))])
    holder.listener.run_once()
    Fetcher(holder.engine, holder.router, holder.session, holder.tenure).run_once()


@pytest.mark.quick
def test_a_file_arrives_under_a_name_of_ours_and_one_goes_back(world, messenger):
    pc = Station(world, messenger)
    pc.bach("--startup", "--partner=claude")
    pc.listen(messenger)
    answer_to(messenger, "@claude why?", file=('../../$(x)\n"evil".txt', b"a log", "text/plain"))
    ((_, _, body),) = pc.mail()
    (path,) = paths_in(body)
    assert (path.parent, path.read_bytes()) == (pc.home / "data" / "files" / "received", b"a log")
    assert re.fullmatch(r"[0-9a-f]{12}\.txt", path.name)
    assert (body.splitlines()[0], len(body.splitlines())) == ("why?", 3)

    world.file("chart ü.png", PICTURE)
    pc.bach("msg", "reply", "1", "--file", "chart ü.png", "here", "--from=claude")
    pc.until_states("out", "sent", "sent")
    assert (messenger.messages[1].text, messenger.messages[1].file[1]) == ("[claude] here", PICTURE)
    until(lambda: not os.listdir(pc.home / "data" / "files" / "sending"))
    assert not re.search("s3cret", pc.log + pc.bach("log", "--json").out)


def test_an_album_and_a_voice_note_reach_the_responder_in_their_order(world, telegram):
    pc = Station(world, telegram, responder="print(sys.stdin.read())")
    telegram.fail("download", "500")
    for caption, content in (("compare", b"one"), ("", b"two")):
        telegram.say(caption, file=("p.jpg", content, "image/jpeg"), album=5, age=20)
    telegram.say("", file=("v.ogg", b"OggS", "audio/ogg"), kind="voice", age=10)
    telegram.say("and then?")
    pc.start()
    album, voice, last = until(lambda: len(telegram.sent) == 3 and telegram.sent)
    assert [(path.suffix, path.read_bytes()) for path in paths_in(album)] == [(".jpg", b"one"), (".jpg", b"two")]
    assert (album.splitlines()[0], paths_in(voice)[0].suffix, last) == ("compare", ".ogg", "and then?")


def test_a_file_that_cannot_be_fetched_is_refused_aloud_and_its_caption_goes_on(world, telegram):
    pc = Station(world, telegram)
    pc.listen(telegram)
    large = ("dump.sql", bytes(RECEIVED_LIMIT + 1), "text/plain")
    assert answer_to(telegram, "", file=large).text == 'Nobody was given "dump.sql". It is over the limit of 20 MiB.'
    telegram.fail("download", *["500"] * 6)
    assert "Nobody was given" in answer_to(telegram, "@codex see", file=("a.txt", b"a", "text/plain")).text
    assert until(pc.mail)[0][2] == 'see\n\nThe file "a.txt" could not be fetched.'
    assert os.listdir(pc.home / "data" / "files" / "received") == []
    assert "s3cret" not in pc.log + "".join(telegram.sent) + pc.bach("log", "--json").out


@pytest.mark.quick
@pytest.mark.parametrize(
    ("full_for", "trouble", "kept"), [(TRIES - 1, "", [b"whole"]), (TRIES, "It cannot be stored: No space left.", [])]
)
def test_a_full_disk_is_tried_again_and_named_if_it_lasts(holder, full_for, trouble, kept):
    failures = [OSError(errno.ENOSPC, "No space left")] * full_for

    def download(file, into, limit):
        into.write(b"whole")
        if failures:
            raise failures.pop()

    fetch_a_file(holder, download)
    assert [file.trouble for file in holder.deliveries.get(1).extras.files] == [trouble]
    assert [path.read_bytes() for path in Path(received_folder(holder.engine.settings)).iterdir()] == kept
    failed_tries = "SELECT count(*) FROM machine_events WHERE trigger = 'fetch_failed'"
    assert holder.engine.database.rows(failed_tries) == [(full_for,)]


@pytest.mark.quick
def test_a_file_that_the_service_refuses_for_good_is_asked_for_once(holder):
    asked = []

    def download(file, into, limit):
        asked.append(file)
        raise ConnectorError("It is gone.", lasting=True)

    fetch_a_file(holder, download)
    assert (len(asked), [file.trouble for file in holder.deliveries.get(1).extras.files]) == (1, ["It is gone."])


def test_a_download_that_a_crash_cuts_off_is_repeated_holds_up_no_stop_and_clears_old_files(world, telegram):
    pc = Station(world, telegram)
    old = pc.home / "data" / "files" / "received" / "old.bin"
    old.parent.mkdir(parents=True)
    old.write_text("old")
    backdate(old, 31 * 86400)
    telegram.fail("download", "hang")
    telegram.say("@codex see", file=("a.txt", b"a", "text/plain"))
    daemon = pc.start()
    until(lambda: telegram.count("download"))
    assert "runs nothing" in answer_to(telegram, "/stop").text
    daemon.kill()
    pc.start()
    ((_, _, body),) = until(pc.mail)
    assert (paths_in(body)[0].read_text(), old.exists()) == ("a", False)


def test_what_cannot_be_sent_as_a_file_is_refused_and_not_stored(world, services):
    pc = Station(world, services("discord"), services("signal"), services("homeassistant"))
    world.file("large", bytes(14 * 2**20 + 1))
    world.file("empty")
    for to, name, words in [
        ("signal", "large", "14 MiB"),
        ("discord", "empty", "is empty"),
        ("discord", "absent", "absent"),
        ("discord", ".", "folder"),
        ("homeassistant", "large", "takes no files"),
        ("claude", "large", "send its path"),
    ]:
        world.attempt("msg", "send", to, "--file", name).refuses(words)
    world.attempt("msg", "send", "discord").refuses("TEXT", code=64)
    assert (pc.mail(), pc.deliveries("out"), (pc.home / "data" / "files").exists()) == ([], [], False)


def test_a_file_is_sent_as_it_was_and_after_a_text_that_is_too_long_for_a_caption(world, telegram):
    pc, report = Station(world, telegram), world.file("report.txt", "first")
    with Partner("claude") as me:
        me.send("telegram", "word " * 300, file=report)
        me.send("telegram", "", file=report)
    report.write_text("second")
    pc.start()
    pc.until_states("out", "sent", "sent")
    found = [(len(each.text.split()), each.file) for each in telegram.messages]
    assert found == [(301, None), (0, ("report.txt", b"first")), (1, ("report.txt", b"first"))]


def test_a_long_answer_is_code_in_each_message_and_also_comes_as_a_file(world, messenger):
    lines = [f"    line_{number} = *{number}*" for number in range(500)]
    answer = "\n".join(["**Done.** See:", "```python", *lines, "```"])
    world.file("answer", answer)
    pc = Station(world, messenger, responder="print(Path('answer').read_text())")
    pc.listen(messenger)
    messenger.say("go")
    pc.until_states("out", "sent")
    *texts, last = messenger.messages
    assert (texts[0].styles[0], last.file) == (("bold", "Done."), ("answer.md", answer.encode()))
    code = [text for each in texts for style, text in each.styles if style in ("block", "code")]
    assert len(code) == len(texts) > 2
    assert [line for text in code for line in text.splitlines()] == lines


def test_text_whose_styles_are_refused_goes_out_plain(world, telegram):
    pc = Station(world, telegram)
    telegram.refuses_styles = True
    pc.bach("msg", "send", "telegram", "a **bold** [link](http://127.0.0.1:1/x)", "--from=claude")
    pc.start()
    hears(telegram, "bold")
    assert (message_with(telegram, "[claude] a bold link (http://127.0.0.1:1/x)").styles, len(telegram.sent)) == ([], 1)
