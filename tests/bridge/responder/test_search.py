"""A daemon that starts at log-in finds the responder, and one that cannot find it does all else."""

import sys

import pytest

from tests.bridge.stations import Station, hears, program
from tests.world import WINDOWS, WINE, posix, until

pytestmark = pytest.mark.slow

NAME = "scratch-responder"
BARE = {} if WINDOWS else {"PATH": "/usr/bin:/bin"}
NVM = ".nvm/versions/node"


def script(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    staged = path.with_name("staged")
    staged.write_text(text)
    staged.chmod(0o755)
    return staged.replace(path)


def install(folder, answer):
    if WINDOWS:
        return script(folder / f"{NAME}.cmd", f"@echo {answer}\n")
    return script(folder / NAME, f"#!/bin/sh\necho {answer}\n")


@pytest.mark.core
def test_a_missing_responder_stops_nothing_else_loses_nothing_and_works_once_it_is_there(world, telegram):
    pc = Station(world, telegram, responder={"command": [NAME]})
    trouble = f"The responder cannot start. There is no program {NAME}."
    assert trouble in pc.bach("connector", "list").out
    telegram.say("first")
    daemon = pc.start(**BARE)
    assert trouble in hears(telegram, '"first" is in the mailbox of user on PC-A')
    assert [(recipient, body) for _, recipient, body in pc.mail()] == [("user", "first")]
    telegram.say("/status")
    assert trouble in hears(telegram, "PC-A holds the torch")

    install(world.root / "elsewhere", "unused")
    finds_it = pc.env | ({} if WINDOWS else {"PATH": f"{world.root / 'elsewhere'}:/usr/bin:/bin"})
    for words, code in ((["connector", "list"], 0), (["status"], 0), (["doctor"], 1)):
        assert trouble in world.attempt(*words, **finds_it).expect(code).out
    assert trouble in pc.ask("--status", "--json").json["responder_trouble"]
    assert trouble.partition(". ")[2] in world.attempt("connector", "test", **pc.env).expect(1).out

    install(world.home.parent / ".local" / "bin", "here now")
    telegram.say("second")
    hears(telegram, "here now")
    assert pc.bach("connector", "list", "--json").json["responder_trouble"] is None
    assert (pc.log.count(trouble), pc.log.count("The responder can start again"), daemon.poll()) == (1, 1, None)
    pc.replay()


@posix
def test_a_missing_folder_program_or_interpreter_is_named(world, telegram):
    folder = world.root / "mounted later"
    Station(world, telegram, responder={"command": ["./answer"], "cwd": str(folder)}).start(**BARE)
    telegram.say("one")
    assert f"Its cwd {folder} does not exist" in hears(telegram, '"one"')
    folder.mkdir()
    telegram.say("two")
    assert f"There is no program {folder / 'answer'}." in hears(telegram, '"two"')
    script(folder / "answer", "#!/usr/bin/env scratch-node\n")
    telegram.say("three")
    assert "There is no program scratch-node, which" in hears(telegram, '"three"')


@posix
@pytest.mark.parametrize("by_full_path", [False, True])
def test_a_program_under_nvm_runs_with_the_node_that_it_was_installed_for(world, telegram, by_full_path):
    versions = world.home.parent / NVM
    for version in ("v9.11.2", "v20.1.0", "v22.0.0"):
        script(versions / version / "bin" / "node", f"#!/bin/sh\necho node {version}\n")
    script(world.root / "system" / "node", "#!/bin/sh\necho node of the system\n")
    script(versions / "v9.11.2" / "bin" / NAME, "#!/usr/bin/env node\n")
    newest = script(versions / "v20.1.0" / "bin" / NAME, "#!/usr/bin/env -S node --no-warnings\n")
    telegram.say("go")
    pc = Station(world, telegram, responder={"command": [str(newest) if by_full_path else NAME]})
    pc.start(PATH=f"{world.root / 'system'}:/usr/bin:/bin")
    assert hears(telegram, "node") == "node v20.1.0"


@pytest.mark.core
@pytest.mark.skipif(WINDOWS and not WINE, reason="only Wine has a scratch registry")
def test_switching_autostart_on_shows_a_running_daemon_the_terminals_path(world, telegram):
    pc = Station(world, telegram, responder={"command": [NAME]})
    pc.start(**BARE)
    folder = install(world.root / "odd place", "found it").parent
    until(lambda: "cannot start" in pc.log)
    path = (";" if WINDOWS else ":").join([str(folder), world.env()["PATH"]])
    try:
        world.bach("tray", "autostart", "on", PATH=path, **pc.env)
        telegram.say("go")
        hears(telegram, "found it")
    finally:
        world.bach("tray", "autostart", "off")


@pytest.mark.core
@pytest.mark.skipif(not WINDOWS, reason="only Windows opens console windows")
def test_the_responder_of_a_daemon_under_pythonw_has_no_console_window(world, telegram):
    body = "import ctypes; print('window', ctypes.windll.kernel32.GetConsoleWindow())"
    pc = Station(world, telegram, responder={"command": program(body)})
    telegram.say("go")
    world.spawn([sys.executable.replace("python.exe", "pythonw.exe"), "-m", "runtime.daemon"], quiet=True, **pc.env)
    assert hears(telegram, "window") == "window 0"
