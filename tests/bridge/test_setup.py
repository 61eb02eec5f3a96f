import re
import tomllib

import pytest

from tests.bridge.stations import Station, hears
from tests.bridge.telegram import ME, TOKEN
from tests.window import Window
from tests.world import BACH, WINDOWS, finish, posix

pytestmark = pytest.mark.slow


def add(world, telegram, *flags, token=TOKEN, **env):
    return world.attempt("connector", "add", "telegram", "--base-url", telegram.url, *flags, stdin=token, **env)


def saved(world):
    return tomllib.loads((world.home / "config.toml").read_text("utf-8"))


@pytest.mark.core
@pytest.mark.quick
def test_telegram_is_set_up_with_a_token_and_one_message(world, telegram):
    telegram.say("/start 00000000", stranger=True)
    adding = world.start("connector", "add", "telegram", "--base-url", telegram.url)
    adding.stdin.write(f" {TOKEN}\n")
    adding.stdin.close()
    adding.stdin = None
    assert "@test_bot" in adding.stderr.readline()
    telegram.say(re.search(r"/start \d+", adding.stderr.readline())[0])
    assert "s3cret" not in finish(adding, None).expect(0).out
    section = {"base_url": telegram.url, "token": TOKEN, "allow": [ME], "notify": str(ME)}
    assert saved(world) == {"connectors": {"telegram": section}}
    assert WINDOWS or (world.home / "config.toml").stat().st_mode & 0o777 == 0o600
    assert "reached as @test_bot" in world.bach("connector", "test").out
    world.start("bridge", "run")
    hears(telegram, "This is bach on")
    assert len(telegram.sent) == 1


def test_a_wrong_token_saves_nothing_and_a_missed_code_keeps_the_token(world, telegram):
    assert "hunter2" not in add(world, telegram, token="1:hunter2").refuses("401", "token").err
    add(world, telegram, token="").refuses("BotFather")
    add(world, telegram, "--allow", "@name").refuses("numeric id")
    add(world, telegram, "--todo", "todo.x").refuses("not for telegram", code=64)
    assert not (world.home / "config.toml").exists()
    assert "did not arrive" in add(world, telegram, "--timeout", "0.1").expect(1).err
    add(world, telegram, "--allow", "5,6", token="").expect(0)
    assert add(world, telegram, "--allow", "6", "--allow", "7", "--json", token="").json["allow"] == ["5", "6", "7"]


@pytest.mark.parametrize(
    "written",
    [
        '\ufeff# mine\r\npc_name = "A"\r\n\r\n[Connectors.Telegram]\r\nAllow = 5 # me\r\nToken = "old"',
        '# mine\npc_name = "A"\nconnectors.telegram.allow = [5]\nconnectors.telegram.token = "old"\n',
        '# mine\npc_name = "A"\nconnectors = { telegram = { allow = ["5"], token = "old" } }\n',
        '# mine\npc_name = "A"\n[connectors.telegram]\nallow = [5]\n[responder]\n[connectors.signal]\n',
    ],
)
def test_adding_and_removing_keep_the_rest_of_the_file(world, telegram, written):
    world.home.mkdir()
    (world.home / "config.toml").write_bytes(written.encode())
    assert add(world, telegram, "--token-env", "BOT", "--allow", "6", "--json", BOT=TOKEN).json["allow"] == ["5", "6"]
    text = (world.home / "config.toml").read_text("utf-8")
    assert ("# mine" in text, "s3cret" in text, "old" in text) == (True, False, False)
    world.bach("connector", "test", "telegram", BOT=TOKEN)
    assert "BOT" in world.attempt("connector", "test", "telegram").expect(1).out
    assert world.bach("connector", "remove", "telegram", "--json").json["removed"]
    assert "telegram" not in (world.home / "config.toml").read_text("utf-8").lower()
    assert (saved(world)["pc_name"], "responder" in saved(world)) == ("A", "responder" in written)


def test_every_service_can_be_added_by_flags_and_tested(world, service):
    section = service.section()
    flags = ["--base-url", section["base_url"]]
    if "allow_anyone" in section:
        flags.append("--allow-anyone")
    flags += [word for sender in section.get("allow", ()) for word in ("--allow", sender)]
    flags += [word for key in ("account", "todo", "notify") if key in section for word in (f"--{key}", section[key])]
    assert world.bach("connector", "add", service.name, *flags, stdin=section.get("token", "")).err == ""
    assert world.bach("connector", "test", "--json").json["results"][0]["ok"]
    assert f"{service.name}: idle, no good poll yet" in world.bach("connector", "list").out
    assert service.sent == []


@pytest.mark.parametrize(
    ("options", "words"),
    [({"alow": [1]}, "Did you mean allow?"), ({"token_env": "X"}, "either token"), ({"allow": ["me"]}, "numeric id")],
)
def test_a_wrong_section_stops_the_daemon_and_no_lock(world, telegram, options, words):
    pc = Station(world, telegram, options=options)
    assert "s3cret" not in pc.ask().refuses("[connectors.telegram]", words).err
    assert words in pc.ask("--status").expect(0).err or "token_env" in options
    pc.bach("llm", "lock", "a")


@pytest.mark.parametrize(
    "written",
    [
        'connectors.signal.allow = "+15550111"\nconnectors.signal.poll_seconds = 2\npc_name = "A"\n',
        'connectors = { signal = { allow = "+15550111", poll_seconds = 2 } }\npc_name = "A"\n',
        'pc_name = "A"\n[connectors]\nsignal.allow = "+15550111"\nsignal.poll_seconds = 2 # no line end',
    ],
)
def test_a_new_section_swallows_no_line_of_the_file(world, telegram, written):
    world.home.mkdir()
    (world.home / "config.toml").write_text(written)
    add(world, telegram, "--allow", "5").expect(0)
    expected = tomllib.loads(written)
    expected["connectors"]["telegram"] = {"base_url": telegram.url, "allow": [5], "token": TOKEN}
    assert saved(world) == expected


@pytest.mark.parametrize("words", [[TOKEN], ["--token", TOKEN], [f"--token={TOKEN}"], ["--new-token", TOKEN]])
def test_a_token_on_the_command_line_is_refused_and_not_repeated(world, telegram, words):
    assert "s3cret" not in add(world, telegram, *words).refuses("standard input", code=64).err


def test_flags_turn_on_news_approvals_and_a_responder_and_nothing_else_does(world, telegram):
    assert "--news --approvals --responder CLIENT" in add(world, telegram, "--allow", "5").expect(0).out
    assert saved(world).keys() == {"connectors"}
    add(world, telegram, "--news", "--approvals", "--responder", "Claude").expect(0)
    assert saved(world)["steering"] == {"news": ["asking", "finished", "died"], "approvals": True}
    assert saved(world)["responder"] == {"agent": "claude", "cwd": str(world.project)}
    add(world, telegram, "--no-approvals").expect(0)
    assert saved(world)["steering"] == {"news": ["asking", "finished", "died"], "approvals": False}
    add(world, telegram, "--responder", "gemini").refuses("a responder already")


@posix
def test_on_a_terminal_a_new_connector_offers_them(world, telegram):
    programs, blog = world.root / "bin", world.file("blog/post").parent
    programs.mkdir()
    (programs / "claude").write_text("#!/bin/sh\n")
    (programs / "claude").chmod(0o755)
    words = ["connector", "add", "telegram", "--base-url", telegram.url, "--allow", "5"]
    window = Window(world, [*BACH, *words], PATH=programs)
    dialogue = {"token": TOKEN, "has died?": "Y", "and edits?": "", "only read.": "yes", "which folder?": "blog"}
    for question, answer in dialogue.items():
        window.wait_for(f"Paste the {question}" if answer == TOKEN else question)
        window.press(f"{answer}\r")
    assert window.finish() == 0
    assert saved(world)["steering"] == {"news": ["asking", "finished", "died"], "approvals": False}
    assert saved(world)["responder"] == {"agent": "claude", "cwd": str(blog)}
