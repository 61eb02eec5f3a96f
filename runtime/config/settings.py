"""Places and settings. A flag beats the environment, which beats config.toml."""

import math
import os
from collections.abc import Iterator, Mapping
from contextlib import suppress
from types import MappingProxyType
from typing import NamedTuple

from runtime.config.places import home_and_database
from runtime.system.errors import BachError, explaining
from runtime.system.processes import host_name

CONFIG_LIMIT = 2**20
MOST_DAYS = 10_000


class Settings(NamedTuple):
    """Where bach keeps its data on this PC, and its time limits. `load_settings` makes one."""

    home: str
    database: str
    pc_name: str
    torch: str = "sqlite"
    shared_secret: str = ""
    tray_stands_by: bool = False
    heartbeat_seconds: float = 60
    torch_expiry_seconds: float = 300
    lock_stale_seconds: float = 300
    lock_wait_seconds: float = 60
    presence_seconds: float = 120
    partner_seconds: float = 300
    prompt_as_task: bool = True
    wake_agents: bool = True
    guard: str = "deny"
    lock_files: str = "auto"
    hook_server: bool = True
    hook_server_seconds: float = 900
    prune_after_days: float = 0
    """The age at which events are pruned without being asked. 0 keeps them."""
    sections: Mapping[str, object] = MappingProxyType({})
    """Unchecked until the bridge reads them, so that a mistake in one stops no lock."""

    def __repr__(self) -> str:
        return f"Settings(home={self.home!r}, ...)"  # the rest may hold tokens and a password

    @property
    def config(self) -> str:
        return os.path.join(self.home, "config.toml")

    def data(self, *parts: str) -> str:
        """A path in the folder of bach's own files."""
        return os.path.join(self.home, "data", *parts)

    @property
    def pruning_report(self) -> str:
        """The file whose time is that of the last pruning by age. It is empty unless that has failed."""
        return self.data("last-pruning")

    @property
    def lease_seconds(self) -> float:
        """How long a lease lasts unrenewed, outside an agent's turn. A session that times out loses its leases."""
        return min(self.lock_stale_seconds, self.partner_seconds)

    @property
    def beat_seconds(self) -> float:
        """How often a long-lived process renews its session, presence and locks."""
        return min(30, self.presence_seconds / 3, self.partner_seconds / 3, self.lock_stale_seconds / 3)


KEYS = tuple(key for key in Settings._fields if key not in ("home", "database", "sections"))
_SWITCHES = ("prompt_as_task", "wake_agents", "hook_server", "tray_stands_by")
_SWITCH_WORDS = dict.fromkeys(("true", "on", "yes", "1"), True) | dict.fromkeys(("false", "off", "no", "0"), False)
_CHOICES = {"guard": ("deny", "warn", "off"), "lock_files": ("auto", "always")}
SECTIONS = ("connectors", "responder", "steering")


def make_private_folder(path: str) -> None:
    """Like makedirs, but every folder that it creates is the user's alone."""
    if not os.path.isdir(path):
        if (parent := os.path.dirname(path)) != path and not os.path.exists(parent):
            make_private_folder(parent)
        os.makedirs(path, mode=0o700, exist_ok=True)


def load_settings(**flags: str | None) -> Settings:
    """For an entry point whose own process is the one that asks."""
    return settings_of(dict(os.environ), "", **flags)


def settings_of(environment: dict[str, str], folder: str, /, **flags: str | None) -> Settings:
    """Those of a caller with this environment, whose relative paths start in `folder`."""
    home, database = home_and_database(environment, folder)
    config = os.path.join(home, "config.toml")
    given: dict[str, tuple[object, str]] = {key: (value, config) for key, value in _read_config(config)}
    sections = {name: given.pop(name)[0] for name in SECTIONS if name in given}
    for key in KEYS:
        if variable := environment.get(f"BACH_{key.upper()}"):
            given[key] = (variable, f"BACH_{key.upper()}")
        if (flag := flags.get(key)) is not None:
            given[key] = (flag, f"--{key}")
    values = {key: _checked(key, value, origin) for key, (value, origin) in given.items()}
    settings = Settings(home, database, sections=sections, **{"pc_name": host_name(), **values})  # type: ignore[arg-type]
    if settings.heartbeat_seconds >= settings.torch_expiry_seconds:
        origins = {given[key][1] for key in ("heartbeat_seconds", "torch_expiry_seconds") if key in given}
        raise BachError(
            f"{' and '.join(sorted(origins))}: heartbeat_seconds ({settings.heartbeat_seconds:g}) is not "
            f"below torch_expiry_seconds ({settings.torch_expiry_seconds:g}), so a live torch would expire.",
            "Lower heartbeat_seconds or raise torch_expiry_seconds.",
        )
    return settings


def plain_key(spelling: str) -> str:
    """A key of config.toml as the code spells it: `PC-Name` is `pc_name`."""
    return spelling.strip().lower().replace("-", "_")


def config_text(path: str) -> str:
    """The text of config.toml, with the line ends that TOML wants and without a byte order mark."""
    with explaining(f"read {path}"), open(path, "rb") as file:
        raw = file.read(CONFIG_LIMIT + 1)
    if len(raw) > CONFIG_LIMIT:
        raise BachError(f"{path} is larger than 1 MiB.", "Replace it with a file of settings, or delete it.")
    try:
        return "".join(f"{line}\n" for line in raw.decode("utf-8-sig").splitlines())
    except UnicodeDecodeError:
        raise BachError(f"{path} is not UTF-8 text.", "Save it again with the encoding UTF-8.") from None


def _read_config(path: str) -> Iterator[tuple[str, object]]:
    if not os.path.exists(path):
        return
    import tomllib

    try:
        table = tomllib.loads(config_text(path))
    except tomllib.TOMLDecodeError as error:
        raise BachError(
            f"{path} is not valid TOML: {error}.",
            "Write each line as key = value, with text in quotes and Windows paths in 'single quotes'.",
        ) from None
    seen: set[str] = set()
    for spelling, value in table.items():
        key = plain_key(spelling)
        if key not in (*KEYS, *SECTIONS):
            raise _unknown_key(path, spelling, value)
        if key in seen:
            raise BachError(f"{path}: {key} is set twice.", "Remove one of the two lines.")
        seen.add(key)
        yield key, value


def _unknown_key(path: str, key: str, value: object) -> BachError:
    import difflib

    if isinstance(value, dict):
        return BachError(
            f"{path}: unknown section [{key}].",
            "Rename or remove that heading. The sections are [connectors.NAME], [responder] and [steering].",
        )
    close = difflib.get_close_matches(key.lower(), KEYS, n=1)
    remedy = f"Did you mean {close[0]}?" if close else f"Remove it. The keys are {', '.join(KEYS)}."
    return BachError(f"{path}: unknown key {key}.", remedy)


def parse_seconds(value: object) -> float | None:
    """A finite number of seconds, zero or more."""
    try:
        seconds = float(str(value))
    except ValueError:
        return None
    return seconds if 0 <= seconds < math.inf else None


def _checked(key: str, value: object, origin: str) -> str | float | bool:
    """The value as `Settings` holds it. `origin` is the file, variable or flag that has given it."""
    if key in _SWITCHES:
        return _checked_switch(key, value, origin)
    if key in _CHOICES:
        return _checked_choice(key, value, origin)
    if key.endswith("_seconds"):
        return _checked_seconds(key, value, origin)
    if key.endswith("_days"):
        return _checked_days(key, value, origin)
    return _checked_text(key, value, origin)


def _checked_switch(key: str, value: object, origin: str) -> bool:
    if (is_on := _SWITCH_WORDS.get(str(value).strip().lower())) is None:
        raise BachError(f"{origin}: {key} is {value!r}, not true or false.", f"Write it as {key} = false.")
    return is_on


def _checked_choice(key: str, value: object, origin: str) -> str:
    choices = _CHOICES[key]
    if (word := str(value).strip().lower()) not in choices:
        listed = f"{', '.join(choices[:-1])} or {choices[-1]}"
        raise BachError(f"{origin}: {key} is {value!r}, not {listed}.", f'Write it as {key} = "{choices[1]}".')
    return word


def _checked_seconds(key: str, value: object, origin: str) -> float:
    seconds = parse_seconds(value)
    if seconds is None or (seconds == 0 and key != "lock_wait_seconds"):
        raise BachError(
            f"{origin}: {key} is {value!r}, not a positive number of seconds.", "Give a number such as 60 or 0.5."
        )
    return seconds


def _checked_days(key: str, value: object, origin: str) -> float:
    with suppress(ValueError):
        if 0 <= (days := float(str(value))) <= MOST_DAYS:
            return days
    raise BachError(
        f"{origin}: {key} is {value!r}, not a number of days up to {MOST_DAYS}.",
        "Give a number such as 30, or 0 to keep every event.",
    )


def _checked_text(key: str, value: object, origin: str) -> str:
    if not isinstance(value, str) or not value.strip():
        raise BachError(f"{origin}: {key} must be text, and not empty.", f'Write it as {key} = "...".')
    if not value.strip().isprintable():
        raise BachError(
            f"{origin}: {key} holds a control character.",
            "In double quotes a backslash starts an escape; put Windows paths in 'single quotes'.",
        )
    return value.strip()
