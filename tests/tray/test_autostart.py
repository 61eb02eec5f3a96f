import plistlib
import shutil
import sys

import pytest

from tests.world import WINDOWS, WINE, linux, needs, until
from tray.autostart import RUN_KEY, launch_agent

AWKWARD = 'a "b" $HOME 100% \\ `c`'


@linux
def test_the_desktop_entry_starts_a_tray_that_stands_by(world):
    needs(shutil.which("desktop-file-validate") and shutil.which("gio"), "desktop-file-validate and gio")
    home = world.root / AWKWARD
    for _ in range(2):
        assert "BACH_PC_NAME" in world.bach("tray", "autostart", "on", BACH_HOME=home, BACH_PC_NAME="x").err
    (entry,) = (world.home.parent / ".config" / "autostart").iterdir()
    assert world.run(["desktop-file-validate", entry]).expect(0).out == ""
    launcher = world.spawn(["gio", "launch", entry])
    try:
        until(lambda: world.bach("torch", "status", "--json", BACH_HOME=home).json["state"] == "held")
        assert "starting -> standby" in world.bach("log", "--machine=daemon", BACH_HOME=home).out
    finally:
        world.bach("tray", "--stop", BACH_HOME=home)
    assert launcher.wait() == 0
    for _ in range(2):
        world.bach("tray", "autostart", "off")
    assert not entry.exists()


@linux
def test_the_systemd_unit_stands_by_and_is_not_restarted_after_exit_2(world):
    needs(shutil.which("systemd-analyze"), "systemd-analyze")
    world.bach("tray", "autostart", "on", "--systemd", BACH_HOME=world.root / AWKWARD)
    folder = world.home.parent / ".config" / "systemd" / "user"
    unit = (folder / "default.target.wants" / "bach.service").read_text()
    assert {"Restart=on-failure", "RestartPreventExitStatus=2"} <= set(unit.splitlines())
    assert f'ExecStart="{sys.executable}" "-P" "-m" "runtime.daemon" "--standby"' in unit
    verified = world.run(["systemd-analyze", "--user", "verify", folder / "bach.service"], XDG_RUNTIME_DIR=world.temp)
    assert "bach.service" not in verified.expect(0).err
    world.bach("tray", "autostart", "off", "--systemd")
    assert [path.name for path in folder.rglob("*")] == ["default.target.wants"]


def test_the_launch_agent_keeps_every_word():
    agent = plistlib.loads(launch_agent([AWKWARD, "<&>"], {"BACH_HOME": AWKWARD}))
    assert (agent["ProgramArguments"], agent["RunAtLoad"]) == ([AWKWARD, "<&>"], True)


@pytest.mark.skipif(not (WINDOWS and WINE), reason="only Wine has a scratch registry")
@pytest.mark.core
def test_on_windows_the_run_key_starts_a_tray_without_a_console(world):
    import winreg

    def entry():
        with winreg.OpenKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            return winreg.QueryValueEx(key, "bach-tray")[0]

    world.bach("tray", "autostart", "on")
    assert entry().endswith("pythonw.exe -P -m tray --standby")
    tray = world.spawn(entry().split())
    until(lambda: ("torch_seized", "torch_held") in world.steps("daemon"))
    world.bach("tray", "--stop")
    assert tray.wait() == 0
    assert "WARNING" not in (world.home / "data" / "logs" / "tray.log").read_text()
    for _ in range(2):
        world.bach("tray", "autostart", "off")
    with pytest.raises(FileNotFoundError):
        entry()


@linux
def test_each_entry_carries_the_path_without_its_relative_or_unwritable_folders(world):
    path = "/opt/my tools::.:bin:/two\nlines:/usr/bin:/usr/bin"
    world.bach("tray", "autostart", "on", PATH=path)
    world.bach("tray", "autostart", "on", "--systemd", PATH=path)
    config, carried = world.home.parent / ".config", '"PATH=/opt/my tools:/usr/bin"'
    assert f'Exec="env" {carried} ' in (config / "autostart" / "bach-tray.desktop").read_text()
    assert f"Environment={carried}\n" in (config / "systemd" / "user" / "bach.service").read_text()
