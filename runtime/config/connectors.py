"""Reads and checks the `[connectors.NAME]` sections of config.toml."""

import os
import re
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from runtime.config.chat_services import CHAT_SERVICES, TOKEN
from runtime.config.section import Section
from runtime.config.settings import Settings


@dataclass(frozen=True)
class ConnectorOptions:
    """One connector's checked settings. A key that its service does not have keeps its default."""

    name: str
    base_url: str
    poll_seconds: float
    timeout_seconds: float = 10
    retry_seconds: float = 1
    token: str = field(default="", repr=False)
    allow: tuple[str, ...] = ()
    notify: str | None = None
    channels: tuple[str, ...] = ()
    account: str | None = None
    todo: str | None = None
    allow_anyone: bool = False

    def admits(self, sender_ids: tuple[str, ...]) -> bool:
        return self.allow_anyone or any(sender.lower() in self.allow for sender in sender_ids)

    @property
    def is_local(self) -> bool:
        """Whether the service is on this PC."""
        return urlsplit(self.base_url).hostname in ("127.0.0.1", "localhost", "::1")

    @property
    def is_send_only(self) -> bool:
        """There is nothing that may be read, so the service is not polled."""
        own_keys = CHAT_SERVICES[self.name].own_keys
        if "channels" in own_keys:  # such a service has no inbox: only named channels and senders can be polled
            return not (self.allow or self.channels)
        if "todo" in own_keys:
            return not (self.todo and self.allow_anyone)
        return False

    @property
    def advice(self) -> str | None:
        """Why nobody is heard, if that is so."""
        if "allow" in CHAT_SERVICES[self.name].own_keys and not self.allow:
            return f"Nobody is allowed on {self.name}. Add yourself: bach connector add {self.name}"
        if "todo" in CHAT_SERVICES[self.name].own_keys and self.allow_anyone and not self.todo:
            return f"{self.name} has no todo, so nothing is read. Name a list with --todo."
        if self.todo and not self.allow_anyone:
            return f"{self.todo} is not read, since its items have no author. To accept that, set allow_anyone = true."
        return None


def connector_sections(settings: Settings) -> dict[str, Section]:
    """The section of each connector that is set up, by name."""
    connectors = Section(settings.config, "connectors", settings.sections.get("connectors", {}), CHAT_SERVICES)
    return {name: connectors.section(name, keys_of(name)) for name in connectors.given}


def read_options(name: str, section: Section, with_token: bool = True) -> ConnectorOptions:
    """Checks one section. Without `with_token`, the token is neither needed nor read."""
    service = CHAT_SERVICES[name]

    def text(key: str) -> str | None:
        return section.text(key, *service.own_keys[key]) if key in service.own_keys else None

    def texts(key: str) -> tuple[str, ...]:
        return section.texts(key, *service.own_keys[key]) if key in service.own_keys else ()

    allow = tuple(sender.lower() for sender in texts("allow"))
    return ConnectorOptions(
        name=name,
        base_url=(section.text("base_url", *service.url_form) or service.base_url).rstrip("/"),
        poll_seconds=section.seconds("poll_seconds", service.poll_seconds),
        timeout_seconds=section.seconds("timeout_seconds", ConnectorOptions.timeout_seconds),
        retry_seconds=section.seconds("retry_seconds", ConnectorOptions.retry_seconds),
        token=_token(section) if with_token and "token" in service.own_keys else "",
        allow=allow,
        notify=text("notify") or next(iter(allow), None),  # a person's id names the chat with that person
        channels=texts("channels"),
        account=text("account"),
        todo=text("todo"),
        allow_anyone=section.flag("allow_anyone"),
    )


def keys_of(name: str) -> list[str]:
    """All keys that this connector's section may have."""
    keys = list(CHAT_SERVICES[name].own_keys)
    if "token" in keys:
        keys.append("token_env")
    if "allow" not in keys:
        keys.append("allow_anyone")
    return [*keys, "base_url", "poll_seconds", "timeout_seconds", "retry_seconds"]


def _token(section: Section) -> str:
    token = section.text("token", *TOKEN)
    variable = section.text("token_env", r"[A-Za-z_]\w{0,39}", "the name of an environment variable")
    if bool(token) == bool(variable):
        raise section.error("needs either token or token_env", "Give exactly one of them.")
    if not variable:
        return token or ""
    token = os.environ.get(variable, "").strip()
    if not re.fullmatch(TOKEN.pattern, token):
        raise section.error(
            f"has token_env = {variable}, and that variable holds no token",
            'Set it for the daemon, or write token = "..." instead.',
        )
    return token
