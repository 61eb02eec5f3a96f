"""What all connectors with replies, styles, edits and files promise of them, against their stand-ins."""

import errno
import io
import logging
import time

import pytest

from runtime.bridge.connectors import web
from runtime.bridge.connectors.connector import Outgoing, Upload
from runtime.bridge.connectors.formatted import Span, Style
from runtime.system.chat_parts import Quote
from tests.bridge.connectors.bridge import BUTTONS, FILE_LIMIT, Bridge, assert_no_token
from tests.bridge.discord import Discord
from tests.bridge.service import FAULTS, PICTURE, connector_for, trouble_of
from tests.bridge.signal import Signal, SignalSocket
from tests.bridge.telegram import Telegram

EVERY_BYTE = bytes(range(256)) + b"\r\n--\r\n\r\n"
NOTES = ("notes.txt", EVERY_BYTE, "text/plain")
STYLED = "😀 bold, slanted, gone, a*b"
SPANS = (Span(2, 6, Style.BOLD), Span(8, 15, Style.ITALIC), Span(17, 21, Style.STRIKE), Span(23, 26, Style.CODE))


def only(*kinds):
    return pytest.mark.parametrize("service", kinds, indirect=True)


@pytest.fixture(params=[Telegram, Discord, Signal, SignalSocket])
def service(request):
    with request.param() as service:
        yield service


@pytest.fixture
def bridge(service):
    return Bridge(service)


def test_a_reply_quotes_the_bots_message_by_the_reference_that_its_send_returned(service, bridge):
    text = f"[gemini] {STYLED}"
    reference = bridge.send(text, spans=(Span(11, 15, Style.BOLD),))
    assert bridge.told("yes", reply_to=service.messages[0]).quote == Quote(reference, text, is_from_bot=True)
    assert bridge.first.quote is None


def test_another_pc_knows_a_quote_of_the_bot(service, bridge):
    reference = connector_for(service).send(Outgoing(bridge.first.chat, "question", "k"))
    assert bridge.told("yes", reply_to=service.messages[0]).quote == Quote(reference, "question", is_from_bot=True)


@pytest.mark.parametrize("file", [None, NOTES], ids=["text", "caption"])
def test_a_reply_to_a_person_quotes_that_message(service, bridge, file):
    said = service.say("[gemini] not really", file=file)
    (earlier,) = bridge.hear(1)
    assert bridge.told("yes", reply_to=said).quote == Quote(earlier.reference, said.text, is_from_bot=False)


@only(Telegram, Discord)
def test_a_forward_is_marked_and_keeps_its_text_and_file(bridge):
    message = bridge.told("/stop@test_bot", forwarded=True, file=NOTES)
    assert (message.is_forwarded, message.text, message.quote) == (True, "/stop@test_bot", None)
    assert bridge.download(message.files[0]) == EVERY_BYTE
    assert not bridge.first.is_forwarded


def test_what_is_neither_text_nor_file_is_still_a_message(service, bridge):
    service.say_unreadable()
    (message,) = bridge.hear(1)
    assert (message.text, message.files) == (None, ())


def test_styles_cover_their_words_also_after_an_emoji(service, bridge):
    bridge.send(STYLED, spans=SPANS)
    assert service.sent == [STYLED]
    assert service.messages[0].styles == [("bold", "bold"), ("italic", "slanted"), ("strike", "gone"), ("code", "a*b")]


def test_a_block_is_code(service, bridge):
    bridge.send("x = 1\ny = 2", spans=(Span(0, 11, Style.BLOCK, "python"),))
    assert service.messages[0].styles == [("code" if service.name == "signal" else "block", "x = 1\ny = 2")]


def test_styles_that_are_refused_leave_a_plain_text(service, bridge, tmp_path):
    service.refuses_styles = True
    reference = bridge.send(STYLED, spans=SPANS)
    assert service.count("send") == 2
    bridge.send(STYLED + "!", spans=SPANS, replaces=reference)
    bridge.upload(tmp_path, "a.txt", b"a", STYLED, spans=SPANS)
    assert [(each.text, each.styles) for each in service.messages] == [(STYLED + "!", []), (STYLED, [])]


@pytest.mark.parametrize("fault", ["lost answer", "429"])
def test_a_styled_send_is_not_repeated_after_any_other_failure(service, bridge, fault):
    service.fail("send", fault)
    assert not trouble_of(lambda: bridge.send(STYLED, spans=SPANS)).lasting
    assert service.count("send") == 1


def test_edits_change_one_message_and_a_reply_quotes_the_last(service, bridge):
    latest = bridge.send("0 s")
    for text in ("1 s", "2 s", "3 s"):
        latest = bridge.send(text, replaces=latest, spans=(Span(0, 1, Style.BOLD),))
    (message,) = service.messages
    assert (service.sent, message.text, message.edits, message.styles) == (["0 s"], "3 s", 3, [("bold", "3")])
    assert bridge.told("stop", reply_to=message).quote.reference == latest
    assert bridge.connector.edit_limit >= 10


@only(Telegram, Discord, Signal)
@pytest.mark.parametrize("fault", [*FAULTS, "lost answer"])
def test_an_edit_that_fails_is_one_trouble_and_no_new_message(service, fault):
    bridge = Bridge(service, timeout_seconds=1 if fault == "hang" else None)
    reference = bridge.send("before")
    service.fail("edit", fault)
    trouble = trouble_of(lambda: bridge.send("after", replaces=reference))
    assert (trouble.lasting, service.count("edit"), service.sent) == (fault == "401", 1, ["before"])
    assert_no_token(trouble)


@only(Telegram, Discord)
def test_an_edit_without_buttons_takes_them_away(service, bridge):
    reference = bridge.send("May I?", buttons=BUTTONS)
    assert service.messages[0].buttons in (["Allow", "Deny"], ["✅", "❌"])
    bridge.send("May I still?", buttons=BUTTONS[1:], replaces=reference)
    assert service.messages[0].buttons in (["Deny"], ["❌"])
    bridge.send("Allowed", replaces=reference)
    assert service.messages[0].buttons == []


@only(Signal)
def test_a_service_without_buttons_leaves_them_out(service, bridge):
    reference = bridge.send("May I?", buttons=BUTTONS)
    assert (service.messages[0].buttons, bridge.connector.presses(bridge.first.chat, reference, BUTTONS)) == ([], ())


def test_a_file_comes_with_its_caption_and_is_downloaded_by_any_later_run(service, bridge):
    message = bridge.told("look", file=NOTES)
    (file,) = message.files
    assert (message.text, file.name, file.media_type, file.size) == ("look", "notes.txt", "text/plain", len(EVERY_BYTE))
    assert "s3cret" not in file.handle
    bridge.connector = connector_for(service)
    assert bridge.download(file) == EVERY_BYTE


def test_a_file_of_exactly_the_limit_is_downloaded(bridge):
    (file,) = bridge.told(None, file=("big.bin", bytes(FILE_LIMIT), "application/zip")).files
    assert len(bridge.download(file)) == FILE_LIMIT


@pytest.mark.parametrize("stated_size", [len(EVERY_BYTE), 1, None])
def test_a_file_over_the_limit_is_refused_for_good_whatever_size_it_states(service, bridge, stated_size):
    (file,) = bridge.told(None, file=NOTES).files
    content = io.BytesIO()
    trouble = trouble_of(bridge.connector.download, file._replace(size=stated_size), content, 100)
    assert (trouble.lasting, "larger than" in trouble.cause) == (True, True)
    assert len(content.getvalue()) <= 100
    assert service.count("download") == (stated_size != len(EVERY_BYTE))


def test_a_file_that_is_gone_is_refused_for_good(bridge):
    (file,) = bridge.told(None).files
    assert trouble_of(bridge.download, file._replace(handle=file.handle + "0")).lasting


@only(Telegram, Discord, Signal)
@pytest.mark.parametrize("fault", [*FAULTS, "lost answer"])
def test_a_download_that_fails_says_whether_to_try_again_and_shows_no_token(service, fault, caplog):
    caplog.set_level(logging.DEBUG)
    bridge = Bridge(service, timeout_seconds=1 if fault == "hang" else None)
    (file,) = bridge.told(None).files
    service.fail("download", fault)
    trouble = trouble_of(bridge.download, file)
    assert (trouble.lasting, trouble.retry_after) == (fault == "401", fault == "429")
    assert_no_token(trouble)
    assert bridge.download(file) == PICTURE[1]
    assert "s3cret" not in caplog.text


@only(Telegram, Discord)
def test_a_download_that_drags_on_is_given_up(service, monkeypatch):
    class SlowDisk(io.BytesIO):
        def write(self, data):
            time.sleep(1.1)

    monkeypatch.setattr(web, "transfer_seconds", lambda _: 0)
    bridge = Bridge(service, timeout_seconds=1)
    (file,) = bridge.told(None, file=("big.bin", bytes(2**20), "application/zip")).files
    trouble = trouble_of(bridge.connector.download, file, SlowDisk(), FILE_LIMIT)
    assert ("too slowly" in trouble.cause, trouble.lasting) == (True, False)


def test_a_full_disk_is_left_to_the_caller(bridge):
    class FullDisk(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left")

    (file,) = bridge.told(None).files
    with pytest.raises(OSError, match="No space left"):
        bridge.connector.download(file, FullDisk(), FILE_LIMIT)


def test_a_file_goes_out_with_its_caption_and_can_be_answered(service, bridge, tmp_path):
    caption = "x" * bridge.connector.caption_limit
    reference = bridge.upload(tmp_path, "ä 1.bin", EVERY_BYTE, caption, reference=bridge.first.reference)
    bridge.upload(tmp_path, PICTURE[0], PICTURE[1])
    assert service.sent == [caption, ""]
    assert [each.file for each in service.messages] == [("ä 1.bin", EVERY_BYTE), PICTURE[:2]]
    assert bridge.told("thanks", reply_to=service.messages[0]).quote == Quote(reference, caption, is_from_bot=True)


@pytest.mark.parametrize("name", ['a";b=c,d+e%.txt', "a\r\n\r\nb", "data:x/y;base64,z", "\udcff.tar.gz", ""], ids=ascii)
def test_no_name_of_a_file_breaks_its_upload(service, bridge, tmp_path, name):
    bridge.upload(tmp_path, name, EVERY_BYTE)
    assert service.messages[0].file[1] == EVERY_BYTE


@pytest.mark.parametrize(("size", "words"), [(None, "cannot be read"), (0, "empty"), (101 * 2**20, "larger than")])
def test_a_file_that_cannot_go_out_is_refused_for_good_without_a_call(service, bridge, tmp_path, size, words):
    path = tmp_path / "file"
    if size is not None:
        with path.open("wb") as file:
            file.truncate(size)
    trouble = trouble_of(lambda: bridge.send("", file=Upload(str(path), "a.txt")))
    assert (trouble.lasting, words in trouble.cause, service.count("send")) == (True, True, 0)


def test_an_upload_whose_answer_is_lost_has_an_unknown_outcome(service, bridge, tmp_path):
    service.fail("send", "lost answer")
    trouble = trouble_of(bridge.upload, tmp_path, PICTURE[0], PICTURE[1])
    assert (trouble.unknown, len(service.messages)) == (True, 1)
    assert_no_token(trouble)
