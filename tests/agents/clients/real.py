"""A real agent client, with a scripted model and no other network, account or settings than the test gives it."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import tomlkit

from tests.agents.clients import model
from tests.world import ROOT, needs_linux

NAMES = ("claude", "gemini", "codex", "copilot")
INSTALLED = Path(os.environ.get("CLIENTS_DIR") or ROOT / ".venv" / "clients").absolute()
_URL = f"http://127.0.0.1:{model.PORT}"
_KEY = "made-up-key"
_FROM_THE_DAEMON = 'BACH_PARTNER="$BACH_PARTNER" BACH_IS_RESPONDER="$BACH_IS_RESPONDER"'
_NAMESPACE = ["unshare", "-rn"]


@dataclass(frozen=True)
class Say:
    """Ends the model's turn."""

    text: str


@dataclass(frozen=True)
class Read:
    path: str


@dataclass(frozen=True)
class Write:
    """Makes a new file of one line, with the client's edit tool."""

    path: str
    line: str


@dataclass(frozen=True)
class Edit:
    """Replaces one whole line of a file by one or more, with the client's edit tool."""

    path: str
    old: str
    new: str


@dataclass(frozen=True)
class Think:
    """The model does not answer until the test sets a new script. Only as a script's last step."""


@dataclass(frozen=True)
class Shell:
    command: str


@dataclass(frozen=True)
class Call:
    """Any tool, by the client's own name for it."""

    tool: str
    input: dict | str


@dataclass(frozen=True)
class Mcp:
    server: str
    tool: str
    input: dict


@dataclass(frozen=True)
class Together:
    """Several tool calls in one answer. Only for Claude Code."""

    steps: list


@dataclass(frozen=True)
class Refuse:
    """The model's service answers this request, and all later ones, with an error."""

    reason: str


@dataclass(frozen=True)
class _Kind:
    entry: str
    variables: dict
    settings_file: str
    settings: dict


_KINDS = {
    "claude": _Kind(
        "@anthropic-ai/claude-code-linux-*/claude",
        {
            "ANTHROPIC_BASE_URL": _URL,
            "ANTHROPIC_API_KEY": _KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
        },
        ".claude/settings.json",
        {},
    ),
    "gemini": _Kind(
        "@google/gemini-cli/bundle/gemini.js",
        # Without the last, each run starts Node twice.
        {"GOOGLE_GEMINI_BASE_URL": _URL, "GEMINI_API_KEY": _KEY, "GEMINI_CLI_NO_RELAUNCH": "true"},
        ".gemini/settings.json",
        {
            "model": {"name": "gemini-2.5-flash"},  # else a further request chooses the model
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        },
    ),
    "codex": _Kind(
        "@openai/codex/bin/codex.js",
        {"SCRIPTED_KEY": _KEY},
        ".codex/config.toml",
        {
            "model": "gpt-5.5",
            "notice": {"model_migrations": {"gpt-5.5": "gpt-6-sol"}},  # on a terminal it would offer that model first
            "model_provider": "scripted",
            "check_for_update_on_startup": False,
            # The scripted model calls a tool at once, when Codex might not have waited for its server yet.
            "mcp_optional_startup_grace_ms": 30_000,
            "analytics": {"enabled": False},
            "feedback": {"enabled": False},
            "features": {"plugins": False, "apps": False},
            # The whole test is in the system's temp folder, which the sandbox would leave writable.
            "sandbox_workspace_write": {"exclude_slash_tmp": True},
            "model_providers": {
                "scripted": {
                    "name": "scripted",
                    "base_url": f"{_URL}/v1",
                    "wire_api": "responses",
                    "env_key": "SCRIPTED_KEY",
                }
            },
        },
    ),
    "copilot": _Kind(
        "@github/copilot-linux-*/copilot",
        {
            "COPILOT_OFFLINE": "true",
            "COPILOT_PROVIDER_BASE_URL": f"{_URL}/v1",
            "COPILOT_MODEL": "claude-sonnet-4.5",  # which gets the tools edit and create
            "COPILOT_ALLOW_ALL": "true",  # which also trusts the folder
        },
        ".copilot/settings.json",
        {},
    ),
    "opencode": _Kind(
        "opencode-linux-*/bin/opencode",
        {
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_AUTOUPDATE": "1",
            # Before it loads any plugin it fetches a package, and would keep trying for over a minute.
            "npm_config_offline": "true",
        },
        ".config/opencode/config.json",  # it merges this with opencode.json, which is left to bach
        {
            "model": "scripted/scripted",  # `--model scripted/gpt-5` gets apply_patch in place of edit and write
            "agent": {"title": {"disable": True}},
            "provider": {
                "scripted": {
                    "npm": "@ai-sdk/openai-compatible",
                    "options": {"baseURL": f"{_URL}/v1", "apiKey": _KEY},
                    "models": {"scripted": {}, "gpt-5": {}},
                }
            },
        },
    ),
}


class RealClient:
    """`program` stands in for the client's own command. Its home lasts for the test, and so do its conversations."""

    def __init__(self, world, name, **variables):
        """The variables are all that the client gets beyond its own, and the two that mark a responder's run."""
        self.name = name
        self._world = world
        self._kind = _KINDS[name]
        entry = min((INSTALLED / "node_modules").glob(self._kind.entry), default=None)
        tools = {tool: shutil.which(tool) for tool in ("node", "ip", "unshare")}
        available = entry and all(tools.values()) and not subprocess.run([*_NAMESPACE, "true"]).returncode
        needs_linux(available, "the agent clients (run .ci/clients), Node and network namespaces")

        self._folder = world.root / f"client-{name}"
        self.home = self._folder / "home"
        self.program = self._folder / name
        temp = self._folder / "tmp"
        for folder in (temp, (self.home / self._kind.settings_file).parent):
            folder.mkdir(parents=True)
        self._settings = self._kind.settings
        self.configure({})
        self.script()

        own = {"PATH": "/usr/bin:/bin", "HOME": self.home, "TMPDIR": temp, "LANG": "C.UTF-8", "TERM": "xterm-256color"}
        if name == "copilot":  # it unpacks 235 MB of its own program, which one worker's tests can share
            own["COPILOT_PKG_CACHE_HOME"] = world.root.parent / "copilot-program"
        command = [
            *(f"{key}={value}" for key, value in (own | self._kind.variables | variables).items()),
            *(tools["unshare"], *_NAMESPACE[1:], "sh", "-c", '"$0" link set lo up && exec "$@"', tools["ip"]),
            *(sys.executable, "-I", model.__file__, name, self._folder),
            *([tools["node"], entry] if entry.suffix == ".js" else [entry]),
        ]
        line = shlex.join(map(str, command))
        self.program.write_text(f'#!/bin/sh\nexec env -i {_FROM_THE_DAEMON} {line} "$@"\n')
        self.program.chmod(0o755)

    def configure(self, settings):
        """Adds to the user's settings of this client."""
        self._settings = _merged(self._settings, settings)
        dumps = tomlkit.dumps if self.name == "codex" else json.dumps
        (self.home / self._kind.settings_file).write_text(dumps(self._settings))

    def home_file(self, name, text):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def trust(self):
        """Leaves what a user leaves who accepts the client's question about the project. Gemini needs it to run."""
        project = str(self._world.project)
        if self.name == "codex":
            self.configure({"projects": {project: {"trust_level": "trusted"}}})
        elif self.name == "gemini":
            self.home_file(".gemini/trustedFolders.json", json.dumps({project: "TRUST_FOLDER"}))
        elif self.name == "copilot":
            self.home_file(".copilot/config.json", json.dumps({"trustedFolders": [project]}))
        elif self.name == "claude":
            self._remember({"projects": {project: {"hasTrustDialogAccepted": True}}})
            self._remember({"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [_KEY]}})
        return self

    def add_mcp_server(self, name, command, **options):
        """Adds a server on standard input and output to the user's settings."""
        program, *words = map(str, command)
        servers = {name: {"command": program, "args": words, **options}}
        store = self._remember if self.name == "claude" else self.configure
        store({"mcp_servers" if self.name == "codex" else "mcpServers": servers})

    def script(self, *steps):
        """Sets the model's next steps, one for each request, and forgets the requests so far."""
        (self._folder / model.REQUESTS).write_text("")
        staged = self._folder / f"{model.SCRIPT}.new"  # a model that thinks reads the script at any moment
        staged.write_text(json.dumps(list(map(self._spelt, steps))))
        staged.replace(self._folder / model.SCRIPT)

    @property
    def request_count(self):
        """Unlike `requests`, it may be asked while the client runs."""
        return (self._folder / model.REQUESTS).read_bytes().count(b"\n")

    @property
    def requests(self):
        """The bodies that the model has received since the script was set."""
        return list(map(json.loads, (self._folder / model.REQUESTS).read_text().splitlines()))

    def heard(self, text):
        """Whether the text is within one string of the last request, which repeats the conversation so far."""
        return json.dumps(text)[1:-1] in json.dumps(self.requests[-1])

    def _remember(self, state):
        """Claude keeps some choices apart from its settings, in a file that it also writes."""
        path = self.home / ".claude.json"
        path.write_text(json.dumps(_merged(json.loads(path.read_text()) if path.exists() else {}, state)))

    def _spelt(self, step):
        match step, self.name:
            case Say(text), _:
                return {"say": text}
            case Think(), _:
                return model.THINKING
            case Refuse(reason), _:
                return {"refuse": reason}
            case Together(steps), "claude":
                return {"together": list(map(self._spelt, steps))}
            case Call(tool, given), _:
                return {"tool": tool, "input": given}
            case Mcp(server, tool, given), "codex":
                return {"namespace": f"mcp__{server}", "tool": tool, "input": given}
            case Mcp(server, tool, given), "copilot":
                call = Call(f"{server}-{tool}", given)
            case Shell(command), "copilot":
                call = Call("bash", {"command": command, "description": "a command", "initial_wait": 120})
            case Write(path, line), "copilot":
                call = Call("create", {"path": str(self._world.project / path), "file_text": f"{line}\n"})
            case Mcp(server, tool, given), "opencode":
                call = Call(f"{server}_{tool}", given)
            case Shell(command), "opencode":
                call = Call("bash", {"command": command, "description": "a command"})
            case Read(path), "opencode":
                call = Call("read", {"filePath": str(self._world.project / path)})
            case Write(path, line), "opencode":
                call = Call("write", {"filePath": str(self._world.project / path), "content": f"{line}\n"})
            case Mcp(server, tool, given), _:
                call = Call(f"mcp__{server}__{tool}" if self.name == "claude" else f"mcp_{server}_{tool}", given)
            case Shell(command), "codex":
                call = Call("exec_command", {"cmd": command, "login": False, "yield_time_ms": 30_000})
            case Shell(command), _:
                call = Call("Bash" if self.name == "claude" else "run_shell_command", {"command": command})
            case Read(path), "codex":
                call = Shell(shlex.join(["cat", path]))
            case Read(path), "copilot":
                call = Call("view", {"path": str(self._world.project / path)})
            case Read(path), _:
                tool = "Read" if self.name == "claude" else "read_file"
                call = Call(tool, {"file_path": str(self._world.project / path)})
            case Write(path, line), "codex":
                call = Call("apply_patch", f"*** Begin Patch\n*** Add File: {path}\n+{line}\n*** End Patch\n")
            case Write(path, line), _:
                tool = "Write" if self.name == "claude" else "write_file"
                call = Call(tool, {"file_path": str(self._world.project / path), "content": f"{line}\n"})
            case Edit(path, old, new), "claude":
                call = Call(
                    "Edit", {"file_path": str(self._world.project / path), "old_string": old, "new_string": new}
                )
            case Edit(path, old, new), "gemini":
                texts = {"old_string": old, "new_string": new, "instruction": "an edit"}
                call = Call("replace", {"file_path": str(self._world.project / path), **texts})
            case Edit(path, old, new), "copilot":
                call = Call("edit", {"path": str(self._world.project / path), "old_str": old, "new_str": new})
            case Edit(path, old, new), "codex":
                added = "".join(f"+{line}\n" for line in new.split("\n"))
                patch = f"*** Begin Patch\n*** Update File: {path}\n@@\n-{old}\n{added}*** End Patch\n"
                call = Call("apply_patch", patch)
            case _:
                raise TypeError(f"not a step: {step!r}")
        return self._spelt(call)


def _merged(old, new):
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {key: _merged(old.get(key), value) for key, value in new.items()}
    return new
