"""What config.toml asks of the bridge. It is read before the torch is touched, so a mistake stops no other PC."""

import os
import shutil
from dataclasses import dataclass, field

from runtime.bridge.connectors.catalog import open_connector
from runtime.bridge.responder.presets import PRESETS
from runtime.config.connectors import ConnectorOptions, connector_sections, read_options
from runtime.config.section import Section
from runtime.config.settings import Settings
from runtime.config.steering import SteeringOptions, read_steering
from runtime.partners.deliveries import Delivery
from runtime.partners.peer_status import Chat

_PRESET_KEYS = ("program", "may_edit", "arguments")
RESPONDER_KEYS = ("agent", "command", "cwd", "projects", "timeout_seconds", "progress_seconds", *_PRESET_KEYS)


@dataclass(frozen=True)
class ResponderOptions:
    """The `[responder]` section. Whether its program and folder exist is asked before each run, in launch.py."""

    command: tuple[str, ...]
    """With a preset: its program, and the arguments that are added to the preset's."""
    cwd: str
    agent: str | None
    may_edit: bool
    timeout_seconds: float
    progress_seconds: float = 30
    projects: tuple[str, ...] = ()
    """The other folders that `/project` can choose."""

    @property
    def folders(self) -> dict[str, str]:
        """By the name that `/project` takes."""
        return {_project_name(folder): folder for folder in (self.cwd, *self.projects)}


@dataclass(frozen=True)
class BridgeConfig:
    """The checked settings of all connectors, and of the responder if there is one."""

    connectors: tuple[ConnectorOptions, ...] = ()
    responder: ResponderOptions | None = None
    steering: SteeringOptions = field(default_factory=SteeringOptions)
    shared_secret: str = field(default="", repr=False)
    """Only so that it is kept from logs, chats and the responder, as tokens are."""

    @property
    def chats(self) -> tuple[Chat, ...]:
        return tuple(Chat(each.name, each.notify, each.channels, not each.allow_anyone) for each in self.connectors)

    @property
    def connector_names(self) -> list[str]:
        return [options.name for options in self.connectors]

    def has_author(self, message: Delivery) -> bool:
        """Whether it is known who has written it: only the senders in an allow list are heard where it was read."""
        if message.extras.is_relayed_here:
            return not message.extras.has_no_author
        return any(chat.connector == message.connector and chat.has_authors for chat in self.chats)

    def without_tokens(self, text: str) -> str:
        for secret in filter(None, [self.shared_secret, *(options.token for options in self.connectors)]):
            text = text.replace(secret, "***")
        return text


def read_bridge_config(settings: Settings) -> BridgeConfig:
    connectors = tuple(read_options(name, section) for name, section in connector_sections(settings).items())
    for options in connectors:
        open_connector(options)  # refuses a proxy setting that cannot be used
    responder = read_responder(settings) if "responder" in settings.sections else None
    return BridgeConfig(connectors, responder, read_steering(settings), settings.shared_secret)


def read_responder(settings: Settings) -> ResponderOptions:
    section = Section(settings.config, "responder", settings.sections["responder"], RESPONDER_KEYS)
    agent = (section.text("agent", f"(?i){'|'.join(PRESETS)}", f"one of {', '.join(PRESETS)}") or "").lower()
    command = _words(section, "command")
    if bool(agent) == bool(command):
        raise section.error("needs either agent or command", "Give exactly one of them.")
    if agent:
        command = (section.text("program") or agent, *_words(section, "arguments"))
    elif misplaced := [key for key in _PRESET_KEYS if key in section.given]:
        raise section.error(f"has {misplaced[0]}, which only goes with agent", "Remove that line.")
    cwd = os.path.expanduser(section.text("cwd") or "")
    if not os.path.isabs(cwd):
        raise section.error("needs a cwd that exists", 'Give the full path of its folder, as cwd = "~/project".')
    program = os.path.expanduser(command[0])
    if os.path.dirname(program):
        program = os.path.abspath(os.path.join(cwd, program))
    elif " " in program and not shutil.which(program):
        raise section.error("has several words as its program", 'Write each word apart: ["program", "argument"].')
    return ResponderOptions(
        command=(program, *command[1:]),
        cwd=cwd,
        agent=agent or None,
        may_edit=section.flag("may_edit"),
        timeout_seconds=section.seconds("timeout_seconds", 600),
        progress_seconds=section.seconds("progress_seconds", ResponderOptions.progress_seconds),
        projects=_projects(section, cwd),
    )


def _projects(section: Section, cwd: str) -> tuple[str, ...]:
    folders = {_project_name(cwd): cwd}
    for given in section.texts("projects", r"[^\0]+", 'a list of folders, as ["~/shop", "~/blog"]'):
        folder = os.path.expanduser(given)
        if not os.path.isabs(folder):
            raise section.error("has a project that is no full path", 'Write it as projects = ["~/shop"].')
        known = folders.setdefault(_project_name(folder), folder)
        if os.path.normpath(known) != os.path.normpath(folder):
            raise section.error("has two folders of one name", "Give one of them through a link with another name.")
    return tuple(folders.values())[1:]


def _project_name(folder: str) -> str:
    return os.path.basename(os.path.normpath(folder)).lower() or folder


def _words(section: Section, key: str) -> tuple[str, ...]:
    """A list of words as it was written. Spaces around a word stay, since they may mean something to the program."""
    trimmed = section.texts(key, r"[^\0]*", 'a list of words, as ["one", "another"]')
    given = section.given.get(key)
    return tuple(str(word) for word in given) if isinstance(given, list) else trimmed
