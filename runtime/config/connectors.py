"""The `[connectors.NAME]` sections of config.toml."""

import os
import re
from dataclasses import dataclass

from runtime.config.section import Section
from runtime.config.settings import Settings

_NUMBER = (r"\d{1,20}", "a numeric id, not a user name")
_SIGNAL_ID = (r"\+\d{5,16}|[0-9a-fA-F-]{36}", 'a number in quotes, as "+4915112345678", or a UUID')
_TOKEN = (r"[!-~]+", "a token without spaces")
_URL = (
    r"(?i)https?://(?:[\w.-]+|\[[0-9a-f:]+\])(?::\d{1,5})?(?:/[\w./~%-]*)?",
    "an http or https URL with no password",
)
_SIGNAL_URL = (
    rf"{_URL[0]}|(?-i:tcp)://(?:[\w.-]+|\[[0-9a-f:]+\]):\d{{1,5}}/?",
    f"tcp://HOST:PORT, or {_URL[1]}",
)


@dataclass(frozen=True)
class Kind:
    """`forms` has this kind's own keys, each with the pattern of its values and that in words."""

    base_url: str
    poll_seconds: float
    forms: dict[str, tuple[str, str]]


KINDS = {
    "telegram": Kind(
        "https://api.telegram.org",
        10,
        {"token": _TOKEN, "allow": _NUMBER, "notify": (r"-?\d{1,20}|@\w+", "a chat's numeric id")},
    ),
    "discord": Kind(
        "https://discord.com/api/v10", 2, {"token": _TOKEN, "allow": _NUMBER, "notify": _NUMBER, "channels": _NUMBER}
    ),
    "signal": Kind(
        "http://127.0.0.1:8080",
        1,
        {
            "account": _SIGNAL_ID,
            "allow": _SIGNAL_ID,
            "notify": (rf"{_SIGNAL_ID[0]}|group:\S+", f"{_SIGNAL_ID[1]}, or group:ID"),
        },
    ),
    "homeassistant": Kind(
        "http://homeassistant.local:8123",
        2,
        {
            "token": _TOKEN,
            "todo": (r"todo\.\w+", "a to-do list's entity, as todo.bach"),
            "notify": (r"notify\.\w+", "a notify service or entity, as notify.mobile_app_phone"),
        },
    ),
}


@dataclass(frozen=True)
class Options:
    name: str
    base_url: str
    poll_seconds: float
    timeout_seconds: float = 10
    retry_seconds: float = 1
    token: str = ""
    allow: tuple[str, ...] = ()
    notify: str | None = None
    channels: tuple[str, ...] = ()
    account: str | None = None
    todo: str | None = None
    allow_anyone: bool = False

    __repr__ = object.__repr__  # without the token

    def admits(self, sender_ids: tuple[str, ...]) -> bool:
        return self.allow_anyone or any(sender.lower() in self.allow for sender in sender_ids)

    @property
    def is_deaf(self) -> bool:
        """There is nothing that may be read, so the service is not polled."""
        if self.name == "discord":
            return not (self.allow or self.channels)
        return self.name == "homeassistant" and not (self.todo and self.allow_anyone)

    @property
    def advice(self) -> str | None:
        """Why nobody is heard, if that is so."""
        if self.name != "homeassistant":
            return (
                None
                if self.allow
                else f"Nobody is allowed on {self.name}. Add yourself: bach connector add {self.name}"
            )
        if self.allow_anyone and not self.todo:
            return "homeassistant has no todo, so nothing is read. Name a list with --todo."
        if self.todo and not self.allow_anyone:
            return f"{self.todo} is not read, since its items have no author. To accept that, set allow_anyone = true."
        return None


def connector_sections(settings: Settings) -> dict[str, Section]:
    connectors = Section(settings.config, "connectors", settings.sections.get("connectors", {}), KINDS)
    return {name: connectors.section(name, keys_of(name)) for name in connectors.given}


def read_options(name: str, section: Section, with_token: bool = True) -> Options:
    kind = KINDS[name]

    def text(key: str) -> str | None:
        return section.text(key, *kind.forms[key]) if key in kind.forms else None

    def texts(key: str) -> tuple[str, ...]:
        return section.texts(key, *kind.forms[key]) if key in kind.forms else ()

    url_form = _SIGNAL_URL if name == "signal" else _URL
    allow = tuple(sender.lower() for sender in texts("allow"))
    return Options(
        name=name,
        base_url=(section.text("base_url", *url_form) or kind.base_url).rstrip("/"),
        poll_seconds=section.seconds("poll_seconds", kind.poll_seconds),
        timeout_seconds=section.seconds("timeout_seconds", Options.timeout_seconds),
        retry_seconds=section.seconds("retry_seconds", Options.retry_seconds),
        token=_token(section) if with_token and "token" in kind.forms else "",
        allow=allow,
        notify=text("notify") or next(iter(allow), None),  # a person's id names the chat with that person
        channels=texts("channels"),
        account=text("account"),
        todo=text("todo"),
        allow_anyone=section.flag("allow_anyone"),
    )


def keys_of(name: str) -> list[str]:
    own = list(KINDS[name].forms)
    own += ["token_env"] * ("token" in own) + ["allow_anyone"] * ("allow" not in own)
    return [*own, "base_url", "poll_seconds", "timeout_seconds", "retry_seconds"]


def _token(section: Section) -> str:
    token = section.text("token", *_TOKEN)
    variable = section.text("token_env", r"[A-Za-z_]\w{0,39}", "the name of an environment variable")
    if bool(token) == bool(variable):
        raise section.error("needs either token or token_env", "Give exactly one of them.")
    if variable and not re.fullmatch(_TOKEN[0], token := os.environ.get(variable, "").strip()):
        raise section.error(
            f"has token_env = {variable}, and that variable holds no token",
            'Set it for the daemon, or write token = "..." instead.',
        )
    return token or ""
