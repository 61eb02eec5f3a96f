"""Puts bach's entries into a project's settings files, and takes them out."""

from runtime.agents.clients.client import AgentClient
from runtime.agents.install.entries import hook_entries, server_entry
from runtime.agents.install.recognition import has_our_server, is_ours, our_hooks
from runtime.agents.install.settings_file import SettingsFile, open_settings
from runtime.agents.install.status import hooks_ran_note
from runtime.config.settings import Settings
from runtime.system.errors import BachError


class Installer:
    """Installs and uninstalls bach for the clients of one project. Both return the files that they changed."""

    def __init__(self, settings: Settings, project: str) -> None:
        self._settings = settings
        self._project = project

    def install(self, client: AgentClient) -> list[SettingsFile]:
        """If one of the client's files cannot be used, none is changed."""
        hooks_file, mcp_file = self._open_files(client)
        upgraded = [hooks_file] if our_hooks(hooks_file) else []
        if has_our_server(client, mcp_file):
            upgraded.append(mcp_file)
        _add_hooks(client, hooks_file)
        _add_server(client, mcp_file)
        changed = _changed(hooks_file, mcp_file)
        texts = [file.rendered() for file in changed]  # which may fail, so all of them before the first write
        for file, text in zip(changed, texts, strict=True):
            file.write(text, hide_from_git=True, is_upgrade=file in upgraded)
        if hooks_file in changed:
            hooks_ran_note(self._settings, self._project, client).remove()
        return changed

    def uninstall(self, client: AgentClient) -> list[SettingsFile]:
        hooks_file, mcp_file = self._open_files(client)
        _remove_hooks(hooks_file)
        if has_our_server(client, mcp_file):
            del mcp_file.table(client.mcp_key)["bach"]
        changed = _changed(hooks_file, mcp_file)
        for file in reversed(changed):  # the first may have made the folder of both
            _save_without_bach(client, file)
        hooks_ran_note(self._settings, self._project, client).remove()
        return changed

    def _open_files(self, client: AgentClient) -> tuple[SettingsFile, SettingsFile]:
        """The files for hooks and for servers, which may be one."""
        hooks_file = open_settings(self._settings, self._project, client, client.hooks_file)
        if client.mcp_file == client.hooks_file:
            return hooks_file, hooks_file
        return hooks_file, open_settings(self._settings, self._project, client, client.mcp_file)


def _changed(hooks_file: SettingsFile, mcp_file: SettingsFile) -> list[SettingsFile]:
    files = [hooks_file] if mcp_file is hooks_file else [hooks_file, mcp_file]
    return [file for file in files if file.is_changed]


def _add_hooks(client: AgentClient, file: SettingsFile) -> None:
    wanted = hook_entries(client, file.is_shared)
    if our_hooks(file) == wanted:
        return
    _remove_hooks(file)
    for key, value in client.hooks_file_header.items():
        file.document.setdefault(key, value)
    for event, entries in wanted.items():
        file.table("hooks", create=True).setdefault(event, []).extend(entries)


def _add_server(client: AgentClient, file: SettingsFile) -> None:
    """What the user has added to our entry stays."""
    servers = file.table(client.mcp_key, create=True)
    if "bach" in servers and not has_our_server(client, file):
        raise BachError(f"{file.name} has another server called bach.", "Rename it, and run this again.")
    servers.setdefault("bach", {}).update(server_entry(client, file.is_shared))


def _remove_hooks(file: SettingsFile) -> None:
    """A hook that the user has put into one of our groups stays."""
    hooks = file.table("hooks")
    for event, ours in our_hooks(file).items():
        for entry in ours:
            if theirs := [each for each in entry.get("hooks", ()) if not is_ours(each)]:
                entry["hooks"] = theirs
            else:
                hooks[event].remove(entry)
        if not hooks[event] and event not in (file.original.get("hooks") or ()):
            del hooks[event]


def _save_without_bach(client: AgentClient, file: SettingsFile) -> None:
    """Drops the tables that only bach needed. If the user has changed nothing either, the first bytes come back."""
    for key in ("hooks", client.mcp_key):
        if key in file.document and not file.document[key] and key not in file.original:
            del file.document[key]
    header = client.hooks_file_header
    has_only_our_header = bool(header) and file.document == header and not file.original
    if file.is_as_found or has_only_our_header:
        file.restore_original()
    else:
        file.write(file.rendered(), hide_from_git=True)
        file.forget_original()
