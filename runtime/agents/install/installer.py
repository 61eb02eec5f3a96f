"""Puts bach's entries into a project's settings files, and takes them out."""

from runtime.agents.install.entries import has_server, is_ours, our_hooks
from runtime.agents.install.settings_file import SettingsFile
from runtime.agents.install.status import evidence
from runtime.agents.install.wiring import WIRINGS, hook_entries, server_entry
from runtime.config.settings import Settings
from runtime.system.errors import BachError


class Installer:
    def __init__(self, settings: Settings, project: str) -> None:
        self._settings = settings
        self._project = project

    def install(self, client: str) -> list[SettingsFile]:
        """Returns the files that it changed. If one cannot be used, none is."""
        wiring, (hooks_file, mcp_file) = WIRINGS[client], self._files(client)
        wanted = hook_entries(client, hooks_file.is_shared)
        if our_hooks(hooks_file) != {event: [entry] for event, entry in wanted.items()}:
            self._remove_hooks(hooks_file)
            if client == "copilot":
                hooks_file.document.setdefault("version", 1)
            for event, entry in wanted.items():
                hooks_file.table("hooks", create=True).setdefault(event, []).append(entry)
        servers, entry = mcp_file.table(wiring.mcp_key, create=True), server_entry(client, mcp_file.is_shared)
        if "bach" not in servers:
            servers["bach"] = entry
        elif has_server(client, mcp_file):
            servers["bach"].update({key: value for key, value in entry.items() if servers["bach"].get(key) != value})
        else:
            raise BachError(f"{mcp_file.name} has another server called bach.", "Rename it, and run this again.")
        changed = [file for file in dict.fromkeys((hooks_file, mcp_file)) if file.is_changed]
        for file, text in [(file, file.rendered()) for file in changed]:
            file.write(text, is_private=True)
        if hooks_file in changed:
            evidence(self._settings, self._project, client).remove()
        return changed

    def uninstall(self, client: str) -> list[SettingsFile]:
        key, (hooks_file, mcp_file) = WIRINGS[client].mcp_key, self._files(client)
        self._remove_hooks(hooks_file)
        if has_server(client, mcp_file):
            del mcp_file.table(key)["bach"]
        changed = [file for file in dict.fromkeys((hooks_file, mcp_file)) if file.is_changed]
        for file in reversed(changed):  # the first may have made the folder of both
            for name in ("hooks", key):
                if name in file.document and not file.document[name] and name not in file.original:
                    del file.document[name]
            is_bare = client == "copilot" and file.document == {"version": 1} and not file.original
            if file.is_as_found or is_bare:
                file.give_back()
            else:
                file.save()
                file.forget()
        evidence(self._settings, self._project, client).remove()
        return changed

    def _files(self, client: str) -> tuple[SettingsFile, SettingsFile]:
        wiring = WIRINGS[client]
        files = {
            name: SettingsFile(self._settings, self._project, name) for name in (wiring.hooks_file, wiring.mcp_file)
        }
        return files[wiring.hooks_file], files[wiring.mcp_file]

    def _remove_hooks(self, file: SettingsFile) -> None:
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
