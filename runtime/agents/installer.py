"""Puts bach's entries into a project's settings files, takes them out, and says what they amount to."""

import os
import re
import shutil
from contextlib import suppress
from typing import Any

from runtime.agents.conversation import Note
from runtime.agents.project import project_of
from runtime.agents.settings_file import ProjectFile, SettingsFile
from runtime.agents.wiring import OURS, WIRINGS, hook_entries, server_entry
from runtime.errors import BachError
from runtime.frozen import Frozen
from runtime.settings import Settings

NOTE_FILE = "AGENTS.md"
_NOTE = """<!-- bach:begin -->
## Working beside other agents

Several agents share this folder. If the command `bach` is installed:

- Begin with `bach --startup`, which shows who is here and your mail.
- Before you change a file, run `bach llm lock FILE` and read the file again. Afterwards run `bach llm unlock`.
- If a file is locked, work on another, or ask: `bach msg send NAME TEXT`.
- Between tasks run `bach session next`. End with `bach --shutdown`.
<!-- bach:end -->
"""
_NOTE_BLOCK = re.compile(r"<!-- bach:begin -->\n(?:(?!<!-- bach:begin).)*?<!-- bach:end -->\n?", re.DOTALL)
_OUR_SERVER = re.compile(r"""(?:bach(?:\.exe)?|runtime\.cli)\W+(?:args\W+)?mcp\b""", re.IGNORECASE)
# Where a client can be told to run no hooks, most specific first.
_SWITCHES = {
    "claude": (
        (".claude/settings.local.json", ".claude/settings.json", "~/.claude/settings.json"),
        ("disableAllHooks",),
        True,
    ),
    "gemini": ((".gemini/settings.json", "~/.gemini/settings.json"), ("hooksConfig", "enabled"), False),
    "codex": ((".codex/config.toml", "~/.codex/config.toml"), ("features", "hooks"), False),
    "copilot": ((".github/hooks/bach.json", "~/.copilot/settings.json"), ("disableAllHooks",), True),
}


class Standing(Frozen):
    client: str
    state: str
    """guarded, unconfirmed (no hook has run here yet), cooperates (MCP or the note only), unguarded, or broken"""
    hooks: bool
    mcp: bool
    detail: str


class Installer:
    def __init__(self, settings: Settings, project: str) -> None:
        self._settings = settings
        self._project = project

    def install(self, client: str) -> list[SettingsFile]:
        """Returns the files that it changed. If one cannot be used, none is."""
        wiring, (hooks_file, mcp_file) = WIRINGS[client], self._files(client)
        wanted = hook_entries(client, hooks_file.is_shared)
        if self._our_hooks(hooks_file) != {event: [entry] for event, entry in wanted.items()}:
            self._remove_hooks(hooks_file)
            if client == "copilot":
                hooks_file.document.setdefault("version", 1)
            for event, entry in wanted.items():
                hooks_file.table("hooks", create=True).setdefault(event, []).append(entry)
        servers, entry = mcp_file.table(wiring.mcp_key, create=True), server_entry(client, mcp_file.is_shared)
        if "bach" not in servers:
            servers["bach"] = entry
        elif self._has_server(client, mcp_file):
            servers["bach"].update({key: value for key, value in entry.items() if servers["bach"].get(key) != value})
        else:
            raise BachError(f"{mcp_file.name} has another server called bach.", "Rename it, and run this again.")
        changed = [file for file in dict.fromkeys((hooks_file, mcp_file)) if file.is_changed]
        for file, text in [(file, file.rendered()) for file in changed]:
            file.write(text, is_private=True)
        if hooks_file in changed:
            self._evidence(client).remove()
        return changed

    def uninstall(self, client: str) -> list[SettingsFile]:
        key, (hooks_file, mcp_file) = WIRINGS[client].mcp_key, self._files(client)
        self._remove_hooks(hooks_file)
        if self._has_server(client, mcp_file):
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
        self._evidence(client).remove()
        return changed

    def set_note(self, wanted: bool) -> bool:
        """Says whether the file changed."""
        file = ProjectFile(self._settings, self._project, NOTE_FILE)
        if not (block := _NOTE_BLOCK.search(file.text)):
            if wanted:
                file.write(file.text + "\n" * bool(file.text) * (1 + (not file.text.endswith("\n"))) + _NOTE, False)
            return wanted
        before, after = file.text[: block.start()], file.text[block.end() :]
        if wanted:
            if block[0] != _NOTE:
                file.write(before + _NOTE + after, False)
            return block[0] != _NOTE
        if (before + after).split() == file.first_found.get("text", "").removeprefix("\ufeff").split():
            file.give_back()
        else:
            file.write(before.removesuffix("\n") + after if before.endswith("\n\n") else before + after, False)
            file.forget()
        return True

    def standing(self, client: str) -> Standing:
        wiring = WIRINGS[client]
        try:
            ours = self._our_hooks(SettingsFile(self._settings, self._project, wiring.hooks_file))
        except BachError as error:
            return Standing(client, "broken", False, False, error.cause.removesuffix(", so it was left alone."))
        mcp = False
        with suppress(BachError):  # the hooks guard without it
            mcp = self._has_server(client, SettingsFile(self._settings, self._project, wiring.mcp_file))

        def stands(state: str, detail: str) -> Standing:
            return Standing(client, state, bool(ours), mcp, detail)

        if not ours:
            if means := "the MCP tools" if mcp else f"the note in {NOTE_FILE}" if self._has_note() else None:
                return stands("cooperates", f"it has {means}, and nothing stops it")
            return stands("unguarded", f"run: bach agents install {client}")
        if switch := self._switched_off_in(client):
            return stands("broken", f"hooks are switched off in {switch}")
        command = " ".join(map(str, _commands(ours.get(wiring.before_tool, ()))))
        is_current = any(ours == {e: [v] for e, v in hook_entries(client, s).items()} for s in (False, True))
        if not is_current and not (ours.keys() >= wiring.events.keys() and _can_run(command)):
            return stands(
                "broken", f"its hooks are incomplete, or their program is gone; run: bach agents install {client}"
            )
        if self._evidence(client).facts:
            return stands("guarded", "its hooks have run here")
        return stands("unconfirmed", f"guarded once it starts here; {wiring.first_step}")

    def _files(self, client: str) -> tuple[SettingsFile, SettingsFile]:
        wiring = WIRINGS[client]
        files = {
            name: SettingsFile(self._settings, self._project, name) for name in (wiring.hooks_file, wiring.mcp_file)
        }
        return files[wiring.hooks_file], files[wiring.mcp_file]

    def _evidence(self, client: str) -> Note:
        place = self._project if client in ("claude", "gemini") else project_of(client, self._project)
        return Note(self._settings, f"hooked {client} {place}")

    def _has_note(self) -> bool:
        with suppress(BachError):
            return bool(_NOTE_BLOCK.search(ProjectFile(self._settings, self._project, NOTE_FILE).text))
        return False

    def _has_server(self, client: str, file: SettingsFile) -> bool:
        entry = file.table(WIRINGS[client].mcp_key).get("bach")
        return isinstance(entry, dict) and bool(_OUR_SERVER.search(f"{entry.get('command')} {entry.get('args')}"))

    def _our_hooks(self, file: SettingsFile) -> dict[str, list[Any]]:
        found = {}
        for event, entries in file.table("hooks").items():
            if not isinstance(entries, list):
                if any(event in wiring.events for wiring in WIRINGS.values()):
                    raise file.unusable(f"has a {event} that is no list")
            elif ours := [entry for entry in entries if _is_ours(entry)]:
                found[event] = ours
        return found

    def _remove_hooks(self, file: SettingsFile) -> None:
        """A hook that the user has put into one of our groups stays."""
        hooks = file.table("hooks")
        for event, ours in self._our_hooks(file).items():
            for entry in ours:
                if theirs := [each for each in entry.get("hooks", ()) if not _is_ours(each)]:
                    entry["hooks"] = theirs
                else:
                    hooks[event].remove(entry)
            if not hooks[event] and event not in (file.original.get("hooks") or ()):
                del hooks[event]

    def _switched_off_in(self, client: str) -> str | None:
        names, keys, off = _SWITCHES[client]
        for name in names if client == "gemini" else ():  # its lists of single hooks add up
            with suppress(BachError, TypeError):
                file = SettingsFile(self._settings, self._project, os.path.expanduser(name))
                if "bach" in file.table("hooksConfig").get("disabled", ()):
                    return name
        for name in names:
            with suppress(BachError, LookupError, TypeError):
                value = SettingsFile(self._settings, self._project, os.path.expanduser(name)).document
                for key in keys:
                    value = value[key]
                return name if value == off else None
        return None


def _commands(entries: Any) -> list[object]:
    groups = [entry.get("hooks", [entry]) for entry in entries if isinstance(entry, dict)]
    hooks = [hook for group in groups if isinstance(group, list) for hook in group]
    return [hook.get("command") or hook.get("bash") for hook in hooks if isinstance(hook, dict)]


def _is_ours(entry: object) -> bool:
    return any(OURS.search(str(command)) for command in _commands([entry]))


def _can_run(command: str) -> bool:
    """For hooks that another installation of bach has written."""
    program = re.search(r"(?:-x|-LiteralPath) (?:'([^']+)'|(\S+))", command)
    if program and os.path.exists(program[1] or program[2]):
        return True
    return bool(re.search(r"(?:^|[ {])bach hook", command) and shutil.which("bach"))
