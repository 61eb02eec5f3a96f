"""Writes and removes the entry that starts bach at log-in. Whatever starts by itself stands by.

An entry that bach did not write is never touched. Entries carry no mark, so bach knows its own by their being what it
would write now, but for the Python and the carried variables. If their text changes, the old must still be known.
"""

import os
import plistlib
import re
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from runtime.bridge.responder.search_path import path_to_carry
from runtime.config.settings import Settings
from runtime.system.errors import BachError, explaining

UNIT = "bach.service"
RUN_KEY = r"Software\Microsoft\Windows\CurrentVersion\Run"
_NAME = "bach-tray"
_CARRIED = ("PATH", "BACH_HOME", "BACH_DB")
# What stands between the quotes of one word, in a desktop entry and in a unit.
_DESKTOP_WORD = r'(?:[^"\\]|\\\\(?:\\\\|["`$]))*'
_UNIT_WORD = r'(?:[^"\\]|\\.)*'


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


def systemd_unit(command: Sequence[str], variables: Mapping[str, str], stands_by: bool) -> bytes:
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
        "RestartForceExitStatus=2" if stands_by else "RestartPreventExitStatus=2",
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
        path = Path.home() / "Library/LaunchAgents" / f"{_NAME}.plist"
        return _switch_file(on, path, launch_agent(command, variables), _fixed_part_of_agent)
    else:
        path = _config() / "autostart" / f"{_NAME}.desktop"
        return _switch_file(on, path, desktop_entry(command, variables), _fixed_part_of_desktop_entry)


def switch_service(on: bool, variables: Mapping[str, str], stands_by: bool) -> str:
    """Writes the unit and the link that `systemctl --user enable` would make. `stands_by` is `tray_stands_by`."""
    if sys.platform != "linux":
        raise BachError("systemd runs on Linux only.", "Leave out --systemd.")
    unit = _config() / "systemd" / "user" / UNIT
    link = unit.parent / "default.target.wants" / UNIT
    command = [sys.executable, "-P", "-m", "runtime.daemon", "--standby"]
    if os.path.lexists(link) and os.path.realpath(link) != os.path.realpath(unit):
        raise _not_ours(str(link))
    _switch_file(on, unit, systemd_unit(command, variables, stands_by), _fixed_part_of_unit)
    with explaining(f"change {link}"):
        link.unlink(missing_ok=True)
        if on:
            link.parent.mkdir(exist_ok=True)
            link.symlink_to(unit)
    return str(unit)


def _config() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config")


def _fixed_part_of_desktop_entry(entry: bytes) -> str:
    variable = f'"(?:{"|".join(_CARRIED)})={_DESKTOP_WORD}" '
    return re.sub(f'\nExec="env" (?:{variable})*"{_DESKTOP_WORD}"', "\nExec=", entry.decode(errors="replace"))


def _fixed_part_of_unit(unit: bytes) -> str:
    text = re.sub(f'\nEnvironment="(?:{"|".join(_CARRIED)})={_UNIT_WORD}"', "", unit.decode(errors="replace"))
    text = text.replace("\nRestartForceExitStatus=", "\nRestartPreventExitStatus=")
    return re.sub(f'\nExecStart="{_UNIT_WORD}"', "\nExecStart=", text)


def _fixed_part_of_agent(agent: bytes) -> object:
    try:
        fields = plistlib.loads(agent)
        del fields["ProgramArguments"][0]
        for name in _CARRIED:
            fields["EnvironmentVariables"].pop(name, None)
    except Exception:  # plistlib raises many kinds, and so does a list of another shape
        return None
    return fields


def _not_ours(place: str) -> BachError:
    return BachError(
        f"{place} was not written by bach, or has been edited since. Nothing was changed.",
        "Rename or remove it yourself, and run the command again.",
    )


def _switch_file(on: bool, path: Path, content: bytes, fixed_part: Callable[[bytes], object]) -> str:
    """`fixed_part` leaves of an entry what is the same in all that bach writes."""
    with explaining(f"change {path}"):
        if os.path.lexists(path) and not (path.is_file() and fixed_part(path.read_bytes()) == fixed_part(content)):
            raise _not_ours(str(path))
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
        place = rf"HKEY_CURRENT_USER\{RUN_KEY}\{_NAME}"
        with explaining("change the registry"), winreg.CreateKey(winreg.HKEY_CURRENT_USER, RUN_KEY) as key:
            with suppress(FileNotFoundError):
                present, _ = winreg.QueryValueEx(key, _NAME)
                if not re.fullmatch(r'(?:"[^"]+"|\S+) ' + re.escape(" ".join(command[1:])), str(present)):
                    raise _not_ours(place)
            if on:
                winreg.SetValueEx(key, _NAME, 0, winreg.REG_SZ, line)
            else:
                with suppress(FileNotFoundError):
                    winreg.DeleteValue(key, _NAME)
        return place
