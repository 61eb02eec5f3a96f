import plistlib
import re
import shutil
import sys

import pytest

from runtime.system.errors import BachError
from tests.world import WINDOWS, WINE, linux, needs, until
from tray.autostart import RUN_KEY, launch_agent, switch_tray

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
def test_the_systemd_unit_stands_by_and_is_not_restarted_after_exit_2_unless_that_is_set(world):
    needs(shutil.which("systemd-analyze"), "systemd-analyze")
    world.bach("tray", "autostart", "on", "--systemd", BACH_HOME=world.root / AWKWARD)
    folder = world.home.parent / ".config" / "systemd" / "user"
    unit = (folder / "default.target.wants" / "bach.service").read_text()
    assert {"Restart=on-failure", "RestartPreventExitStatus=2"} <= set(unit.splitlines())
    assert f'ExecStart="{sys.executable}" "-P" "-m" "runtime.daemon" "--standby"' in unit
    verified = world.run(["systemd-analyze", "--user", "verify", folder / "bach.service"], XDG_RUNTIME_DIR=world.temp)
    assert "bach.service" not in verified.expect(0).err
    world.bach("tray", "autostart", "on", "--systemd", BACH_TRAY_STANDS_BY="true")
    assert re.findall(r"Restart\w+Status=2", (folder / "bach.service").read_text()) == ["RestartForceExitStatus=2"]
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


UNIT_OF_0_1 = """[Unit]
Description=bach daemon
StartLimitIntervalSec=300
StartLimitBurst=5
[Service]
ExecStart="/old/python" "-P" "-m" "runtime.daemon" "--standby"
Restart=on-failure
RestartSec=5
# Exit code 2: another PC has taken the torch.
RestartPreventExitStatus=2
SuccessExitStatus=2
[Install]
WantedBy=default.target
"""
DESKTOP_ENTRY_OF_0_1 = """[Desktop Entry]
Type=Application
Name=bach tray
Exec="env" "/old/python" "-P" "-m" "tray" "--standby"
"""


@linux
@pytest.mark.parametrize(
    ("name", "flags", "old"),
    [
        ("systemd/user/bach.service", ["--systemd"], UNIT_OF_0_1),
        ("autostart/bach-tray.desktop", [], DESKTOP_ENTRY_OF_0_1),
    ],
    ids=["unit", "desktop"],
)
def test_only_an_entry_that_bach_wrote_is_replaced_or_removed(world, name, flags, old):
    entry = world.home.parent / ".config" / name
    entry.parent.mkdir(parents=True)
    for switch, text in [("on", "[Service]\nExecStart=/usr/bin/mine\n"), ("off", old + "Mine=1\n")]:
        entry.write_text(text)
        refusal = world.run([sys.executable, "-m", "tray", "autostart", switch, *flags]).expect(1)
        assert "was not written by bach" in refusal.err
        assert (entry.read_text(), list(entry.parent.iterdir())) == (text, [entry])
    entry.write_text(old)
    world.bach("tray", "autostart", "on", *flags, BACH_HOME=world.root / AWKWARD)
    assert "/old/python" not in entry.read_text()
    world.bach("tray", "autostart", "off", *flags)
    assert not entry.exists()


@linux
def test_a_link_that_enables_another_unit_of_the_name_stays(world):
    link = world.home.parent / ".config/systemd/user/default.target.wants/bach.service"
    link.parent.mkdir(parents=True)
    link.symlink_to(world.root / "bach.service")
    world.run([sys.executable, "-m", "tray", "autostart", "off", "--systemd"]).expect(1)
    assert link.is_symlink()


@linux
def test_only_a_launch_agent_that_bach_wrote_is_removed(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    agent = tmp_path / "Library/LaunchAgents/bach-tray.plist"
    agent.parent.mkdir(parents=True)
    with monkeypatch.context() as on_a_mac:
        on_a_mac.setattr(sys, "platform", "darwin")
        for content in (b"<plist", launch_agent(["/usr/bin/mine"], {})):
            agent.write_bytes(content)
            with pytest.raises(BachError, match="not written by bach"):
                switch_tray(False, {})
            assert agent.read_bytes() == content
        agent.write_bytes(launch_agent(["/old/python", "-P", "-m", "tray", "--standby"], {"BACH_HOME": AWKWARD}))
        switch_tray(False, {})
    assert not agent.exists()
