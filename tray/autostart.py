"""Starting at log-in, by each platform's usual means. Whatever starts by itself stands by."""

import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from runtime.bridge.responder.search_path import path_to_carry
from runtime.config.settings import Settings
from runtime.system.errors import BachError, explaining

UNIT = "bach.service"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_NAME = "bach-tray"


def carried_variables(settings: Settings) -> dict[str, str]:
    """A session at log-in has not read the shell's profile, so the PATH and the places in use are written down."""
    places = {"BACH_HOME": settings.home, "BACH_DB": settings.database}
    return {"PATH": path_to_carry()} | {name: place for name, place in places.items() if os.environ.get(name)}


def desktop_entry(command: Sequence[str], variables: Mapping[str, str]) -> bytes:
    def quoted(word: str) -> str:
        # Escaped once as an argument and once more as a value of the file.
        return '"' + re.sub(r'["`$\\]', r"\\\g<0>", word).replace("\\", "\\\\").replace("%", "%%") + '"'

    words = ["env", *(f"{name}={value}" for name, value in variables.items()), *command]
    lines = ["[Desktop Entry]", "Type=Application", "Name=bach tray", f"Exec={' '.join(map(quoted, words))}", ""]
    return "\n".join(lines).encode()


def launch_agent(command: Sequence[str], variables: Mapping[str, str]) -> bytes:
    return plistlib.dumps(
        {"Label": _NAME, "ProgramArguments": command, "EnvironmentVariables": variables, "RunAtLoad": True}
    )


def systemd_unit(command: Sequence[str], variables: Mapping[str, str]) -> bytes:
    def quoted(word: str) -> str:
        return '"' + re.sub(r'["\\]', r"\\\g<0>", word).replace("%", "%%") + '"'

    lines = [
        "[Unit]",
        "Description=bach daemon",
        "StartLimitIntervalSec=300",
        "StartLimitBurst=5",
        "[Service]",
        f"ExecStart={' '.join(map(quoted, command))}",
        *(f"Environment={quoted(f'{name}={value}')}" for name, value in variables.items()),
        "Restart=on-failure",
        "RestartSec=5",
        "# Exit code 2: another PC has taken the torch.",
        "RestartPreventExitStatus=2",
        "SuccessExitStatus=2",
        "[Install]",
        "WantedBy=default.target",
        "",
    ]
    return "\n".join(lines).encode()


def switch_tray(on: bool, variables: Mapping[str, str]) -> str:
    """Returns where the entry is, or was."""
    command = [sys.executable, "-P", "-m", "tray", "--standby"]
    if sys.platform == "win32":
        return _switch_run_key(on, command)
    elif sys.platform == "darwin":  # noqa: RET505
        return _switch_file(
            on, Path.home() / "Library/LaunchAgents" / f"{_NAME}.plist", launch_agent(command, variables)
        )
    else:
        return _switch_file(on, _config() / "autostart" / f"{_NAME}.desktop", desktop_entry(command, variables))


def switch_service(on: bool, variables: Mapping[str, str]) -> str:
    """Writes the unit and the link that `systemctl --user enable` would make."""
    if sys.platform != "linux":
        raise BachError("systemd runs on Linux only.", "Leave out --systemd.")
    unit = _config() / "systemd" / "user" / UNIT
    link = unit.parent / "default.target.wants" / UNIT
    command = [sys.executable, "-P", "-m", "runtime.daemon", "--standby"]
    _switch_file(on, unit, systemd_unit(command, variables))
    with explaining(f"change {link}"):
        link.unlink(missing_ok=True)
        if on:
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(unit)
    return str(unit)


def _config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _switch_file(on: bool, path: Path, content: bytes) -> str:
    with explaining(f"change {path}"):
        if on:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        else:
            path.unlink(missing_ok=True)
    return str(path)


if sys.platform == "win32":

    def _switch_run_key(on: bool, command: list[str]) -> str:
        import winreg

        windowless = Path(command[0]).with_name("pythonw.exe")
        line = subprocess.list2cmdline([str(windowless) if windowless.exists() else command[0], *command[1:]])
        with explaining("change the registry"), winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            if on:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, line)
            else:
                with suppress(FileNotFoundError):
                    winreg.DeleteValue(key, _NAME)
        return rf"HKEY_CURRENT_USER\{RUN_KEY}\{_NAME}"
