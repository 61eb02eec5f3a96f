"""Says whether each client's edits are guarded: which hooks it loads, whether they deny, and whether it trusts them."""

import os
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from typing import Any, NamedTuple

from runtime.agents.clients.client import AgentClient, Start, TrustQuestion
from runtime.agents.install.edited_file import Location
from runtime.agents.install.installed_hooks import InstalledHooks, installed_hooks
from runtime.agents.install.locations import Locations, start_in
from runtime.agents.install.protocol_note import NOTE_FILE, has_note
from runtime.agents.install.recognition import has_our_server
from runtime.agents.install.settings_file import open_settings, read_settings
from runtime.agents.install.trial import Outcome, try_hooks
from runtime.agents.opt_out import opted_out
from runtime.config.settings import Settings
from runtime.system.errors import BachError
from runtime.system.paths import path_key
from runtime.system.place import place_of


class InstallState(StrEnum):
    """The word that `bach agents status` has for a client."""

    GUARDED = "guarded"
    """Its entry has just denied a test edit, and nothing is known that keeps the client from running it."""
    UNCONFIRMED = "unconfirmed"
    """The client has yet to trust its hooks, or they are not of a kind that bach would run."""
    COOPERATES = "cooperates"
    """It has the MCP tools or the note only."""
    UNGUARDED = "unguarded"
    BROKEN = "broken"


@dataclass(frozen=True)
class InstallStatus:
    """What is installed for one client in one project. The fields are the keys of `bach agents status --json`."""

    client: str
    state: InstallState
    hooks: bool
    mcp: bool
    detail: str
    shell: bool = False
    """Its hooks see shell commands, which those of release 0.1 do not."""
    outdated: bool = False
    """Installing again would bring some of its hooks up to date."""


class _Verdict(NamedTuple):
    """What one file's hooks come to."""

    state: InstallState
    detail: str
    sees_shell: bool = False


_BEST_FIRST = (InstallState.GUARDED, InstallState.UNCONFIRMED, InstallState.BROKEN)


def install_statuses(
    settings: Settings, locations: Locations, clients: list[AgentClient], user_only: bool = False
) -> list[InstallStatus]:
    """For clients that are started in the project. With `user_only`, for the user's own settings in any folder."""
    start = None if user_only else start_in(locations.project)
    with ThreadPoolExecutor(max_workers=len(clients) or 1) as pool:
        return list(pool.map(lambda client: _Survey(settings, locations, client, start).status(), clients))


def has_hooks_in(settings: Settings, locations: Locations, client: AgentClient, folder: str) -> bool:
    """Whether the client would load hooks of bach's if it were started there. Nothing is run to find out."""
    return bool(_Survey(settings, locations, client, start_in(folder)).hooks)


def outdated_in_project(settings: Settings, locations: Locations, clients: list[AgentClient]) -> list[str]:
    """The names of the project's own files that have outdated hooks."""
    start = start_in(locations.project)
    found = [hooks for client in clients for hooks in _Survey(settings, locations, client, start).hooks]
    return [hooks.location.name for hooks in found if hooks.is_outdated and not hooks.location.is_user_level]


class _Survey:
    """The settings that one client loads at one start. `start` is None for those of the user alone."""

    def __init__(self, settings: Settings, locations: Locations, client: AgentClient, start: Start | None) -> None:
        self._settings = settings
        self._locations = locations
        self._client = client
        self._start = start
        self._user_files = locations.of_user(client)
        self.hooks: list[InstalledHooks] = []
        self._unreadable: list[str] = []
        for location in self._hooks_files():
            try:
                if found := installed_hooks(settings, location, client):
                    self.hooks.append(found)
            except BachError as error:
                self._unreadable.append(error.cause.removesuffix(", so it was left alone."))

    def status(self) -> InstallStatus:
        has_server = self._has_server()
        outdated = [hooks for hooks in self.hooks if hooks.is_outdated]
        if self._start and opted_out(self._settings, place_of(self._start.folder)):
            verdict = _Verdict(InstallState.UNGUARDED, "bach is switched off in this project; run: bach agents on")
        elif self.hooks:
            verdict = self._with_hooks()
        else:
            verdict = self._without_hooks(has_server)
        detail = verdict.detail
        for hooks in outdated:
            detail += f"; the entries in {hooks.location.name} are outdated"
            if (remedy := self._remedy(hooks.location)) not in detail:
                detail += f"; {remedy}"
        return InstallStatus(
            self._client.name, verdict.state, bool(self.hooks), has_server, detail, verdict.sees_shell, bool(outdated)
        )

    def _hooks_files(self) -> list[Location]:
        """The user's comes first. In the home folder, a project's file may be that same one."""
        folders = self._client.hooks_folders(self._start) if self._start else []
        locations = [self._user_files.hooks] if self._user_files else []
        locations += [self._locations.of_folder(self._client, folder).hooks for folder in folders]
        by_file: dict[str, Location] = {}
        for location in locations:
            by_file.setdefault(path_key(os.path.realpath(location.path)), location)
        return list(by_file.values())

    def _has_server(self) -> bool:
        folders = self._client.settings_folders(self._start) if self._start else []
        levels = [self._user_files, *(self._locations.of_folder(self._client, folder) for folder in folders)]
        for files in filter(None, levels):
            with suppress(BachError):  # the hooks guard without it
                if has_our_server(self._client, open_settings(self._settings, files.mcp, self._client)):
                    return True
        return False

    def _with_hooks(self) -> _Verdict:
        """One file that guards is enough."""
        verdicts = []
        for hooks in self.hooks:
            verdicts.append(self._judge(hooks))
            if verdicts[-1].state is InstallState.GUARDED and hooks.sees_shell:
                break
        return min(verdicts, key=lambda verdict: (_BEST_FIRST.index(verdict.state), not verdict.sees_shell))

    def _judge(self, hooks: InstalledHooks) -> _Verdict:
        name, remedy = hooks.location.name, self._remedy(hooks.location)
        if path := self._switched_off_in(hooks):
            return _Verdict(InstallState.BROKEN, f"hooks are switched off in {self._locations.shown(path)}")
        if not hooks.is_complete:
            return _Verdict(InstallState.BROKEN, f"the hooks in {name} are incomplete; {remedy}")
        trial = try_hooks(self._client, hooks, self._locations.project, self._locations.environment)
        if trial.outcome is Outcome.FAILED:
            return _Verdict(InstallState.BROKEN, f"{name}: {trial.remark}; {remedy}")
        if trial.outcome is Outcome.NOT_RUN:
            detail = f"{name} was not tried, since {trial.remark}; {remedy}"
            return _Verdict(InstallState.UNCONFIRMED, detail, hooks.sees_shell)
        question = TrustQuestion(
            hooks.location.path,
            hooks.location.is_user_level,
            list(hooks.places),
            self._start,
            self._locations.environment,
            partial(read_settings, self._settings),
        )
        if step := self._client.missing_trust(question):
            detail = f"its hook in {name} works; start {self._client.name}, {step}"
            return _Verdict(InstallState.UNCONFIRMED, detail, hooks.sees_shell)
        detail = f"its hook in {name} has denied a test edit"
        if self._start is None and self._client.user_hooks_need_trust:
            detail += "; it runs only in folders that you trust"
        if trial.remark:
            detail += f"; {trial.remark}"
        return _Verdict(InstallState.GUARDED, detail, hooks.sees_shell)

    def _without_hooks(self, has_server: bool) -> _Verdict:
        if self._unreadable:
            return _Verdict(InstallState.BROKEN, self._unreadable[0])
        remedy = self._remedy(self._user_files.hooks if self._user_files else None)
        if unloaded := self._unloaded_hooks():
            remedy = f"started in this folder, it does not load {unloaded.name}; {remedy}"
        if has_server:
            return _Verdict(InstallState.COOPERATES, f"it has the MCP tools, and nothing stops it; {remedy}")
        if self._start and any(has_note(self._settings, folder) for folder in self._start.folders_up_to_checkout):
            return _Verdict(InstallState.COOPERATES, f"it has the note in {NOTE_FILE}, and nothing stops it; {remedy}")
        return _Verdict(InstallState.UNGUARDED, remedy)

    def _unloaded_hooks(self) -> Location | None:
        """A file nearby with hooks of bach's, on which the user may be relying."""
        for folder in self._start or ():
            location = self._locations.of_folder(self._client, folder).hooks
            with suppress(BachError):
                if installed_hooks(self._settings, location, self._client):
                    return location
        return None

    def _remedy(self, location: Location | None) -> str:
        command = f"bach agents install {self._client.name}"
        if location is None:
            return f"run: {command}"
        if location.is_user_level:
            return f"run: {command} --user"
        folder = location.path[: -len(self._client.hooks_file) - 1]
        return f"run: {command}" if folder == self._locations.project else f"in {folder}, run: {command}"

    def _switched_off_in(self, hooks: InstalledHooks) -> str | None:
        """The file that turns the client's hooks off, or bach's among them. An unreadable one turns nothing off."""
        client, switch = self._client, self._client.hooks_switch
        paths = client.switch_files(self._start, hooks.location.path)
        user_files = client.user_files(self._locations.environment)
        if user_files and user_files.settings:
            paths.append(user_files.settings)

        def setting(path: str, keys: tuple[str, ...]) -> Any:
            value: Any = read_settings(self._settings, path)
            for key in keys:
                value = value[key]
            return value

        if switch.disabled_list_keys:
            for path in paths:
                with suppress(LookupError, TypeError):
                    if "bach" in setting(path, switch.disabled_list_keys):
                        return path
        for path in paths:
            with suppress(LookupError, TypeError):
                return path if setting(path, switch.keys) == switch.off else None
        return None
