"""A process that calls hooks as a client would, with the payloads that the real ones send."""

import itertools
import json
import shlex
import time
import zlib

from runtime.api import Partner
from tests.world import BACH, HOOK, Result, until

_CLIENT = """
import json, os, subprocess, sys, threading
def answer_into(command, text, path):
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8")
    with open(path + ".new", "w") as file:
        json.dump([done.returncode, done.stdout, done.stderr], file)
    os.replace(path + ".new", path)
if sys.argv[1] == "claude":
    os.environ["CLAUDE_PID"] = str(os.getpid())
for line in sys.stdin:
    command, text, env = json.loads(line)
    if text is None:
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
        continue
    if isinstance(env, str):
        threading.Thread(target=answer_into, args=(command, text, env), daemon=True).start()
        continue
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", env=os.environ | env)
    print(json.dumps([done.returncode, done.stdout, done.stderr]), flush=True)
"""
_GEMINI = {
    "PreToolUse": "BeforeTool",
    "PostToolUse": "AfterTool",
    "Stop": "AfterAgent",
    "UserPromptSubmit": "BeforeAgent",
    "Read": "read_file",
    "Write": "write_file",
    "Edit": "replace",
    "Bash": "run_shell_command",
}
_SHELL_VARIABLES = {
    "claude": "CLAUDE_CODE_SESSION_ID",
    "codex": "CODEX_SESSION_ID",
    "copilot": "COPILOT_AGENT_SESSION_ID",
}
ON_A_TERMINAL = {"CLAUDE_CODE_SESSION_ATTENDED": "1", "CLAUDE_CODE_ENTRYPOINT": "cli"}
_numbers = itertools.count()


class WaitingHook:
    def __init__(self, file):
        self._file = file

    def decision(self):
        """Waits for its end. None if it has said nothing."""
        until(self._file.exists)
        result = Result(*json.loads(self._file.read_text())).expect(0)
        assert result.err == ""
        return result.json["hookSpecificOutput"]["decision"] if result.out else None


class Hooked:
    hook = HOOK
    flags = ()

    def __init__(self, world, client, session=None, start=True, folder=None, **env):
        self.folder = folder or world.project
        self.world, self.client, self.session = world, client, session or f"session-{next(_numbers)}"
        self.process = world.spawn([BACH[0], "-S", "-c", _CLIENT, client], **env)
        self.briefing = context(self.event("SessionStart", source="startup")) if start else None

    def run(self, words, text="", **env):
        return self.run_program([*BACH, *words], text, **env)

    def run_program(self, command, text="", **env):
        self.process.stdin.write(json.dumps([command, text, env]) + "\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        assert line, f"the client has ended with {self.process.wait()}: {self.process.stderr.read()}"
        return Result(*json.loads(line))

    def start_program(self, command):
        self.process.stdin.write(json.dumps([command, None, {}]) + "\n")
        self.process.stdin.flush()

    def shell(self, *words, text=""):
        variable = _SHELL_VARIABLES.get(self.client)
        return self.run(words, text, **({variable: self.session} if variable else {"GEMINI_CLI": "1"}))

    def event(self, name, **fields):
        """The hook's answer, or None if it says nothing."""
        payload = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": self._own(name)}
        result = self.run_program([*self.hook, self.client, *self.flags], json.dumps(payload | fields)).expect(0)
        assert '"allow"' not in result.out
        return json.loads(result.out) if result.out else None

    def start_approving(self, tool, tool_input, entry="user", command=None, **fields):
        """Starts the hook that waits for the chat at a permission prompt."""
        payload = {"session_id": self.session, "cwd": str(self.folder), "hook_event_name": "PermissionRequest"}
        payload |= {"tool_name": tool, "tool_input": tool_input, **fields}
        command = command or [*self.hook, self.client, "--approve", "--entry", entry]
        file = self.world.temp / str(next(_numbers))
        self.process.stdin.write(json.dumps([command, json.dumps(payload), str(file)]) + "\n")
        self.process.stdin.flush()
        return WaitingHook(file)

    def before(self, tool, *paths, **fields):
        return self.event("PreToolUse", **self._call(tool, paths) | fields)

    def after(self, tool, *paths, **fields):
        return self.event("PostToolUse", **self._call(tool, paths) | fields)

    def use(self, tool, path, content=None, **fields):
        """A whole tool call that meets no objection."""
        assert self.before(tool, path, **fields) is None
        if content is not None:
            self.world.file(path, content)
        return self.after(tool, path, **fields)

    def begin_command(self, text, **fields):
        return self.event("PreToolUse", **self._shell_call(text) | fields)

    def end_command(self, text, **fields):
        return self.event("PostToolUse", **self._shell_call(text) | fields)

    def bash(self, text, **fields):
        """A whole call of the shell tool. Returns the answer of the hook after it."""
        assert '"deny"' not in json.dumps(self.begin_command(text, **fields))
        self.run_program(["bash", "-c", f"cd {shlex.quote(str(self.folder))}\n{text}"])
        return self.end_command(text, **fields)

    def clear(self):
        """Returns the new session's briefing."""
        self.event("SessionEnd", reason="clear")
        self.session = f"session-{next(_numbers)}"
        return context(self.event("SessionStart", source="clear"))

    def note_status(self, status, **more):
        """As Claude Code does on a terminal."""
        path = self.world.home.parent / ".claude" / "sessions" / f"{self.process.pid}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"status": status, "statusUpdatedAt": int(time.time() * 1000), **more}))

    def die(self):
        self.process.kill()
        self.process.wait()

    def _own(self, name):
        return _GEMINI.get(name, name) if self.client == "gemini" else name

    def _shell_call(self, text):
        call = {"tool_use_id": f"call-{zlib.crc32(text.encode())}"} if self.client in ("claude", "codex") else {}
        return {"tool_name": self._own("Bash"), "tool_input": {"command": text}, **call}

    def _call(self, tool, paths):
        call = {"tool_use_id": f"call-{paths}"} if self.client in ("claude", "codex") else {}
        if self.client == "codex" and tool != "Bash":
            patch = "".join(f"*** Update File: {path}\n@@\n+*** Add File: not a path\n" for path in paths)
            return {
                "tool_name": "apply_patch",
                "tool_input": {"command": f"*** Begin Patch\n{patch}*** End Patch"},
                **call,
            }
        given = {"path" if self.client == "copilot" else "file_path": str(path) for path in paths}
        return {"tool_name": self._own(tool), "tool_input": given, **call}


def seen(world, name):
    """The partner as `bach status --json` has it. Empty unless it is online."""
    return next((each for each in world.bach("status", "--json").json["partners"] if each["name"] == name), {})


def online(world):
    return sorted(name for (name,) in world.sql("SELECT partner_name FROM partner_presence WHERE status = 'online'"))


def history(path):
    """(author, size) of each kept version."""
    with Partner("observer") as me:
        return [(version.partner, version.size) for version in me.history(path)]


def context(answer):
    return answer and answer.get("hookSpecificOutput", answer).get("additionalContext", answer.get("reason"))


def denial(client, answer):
    """The reason, if the answer is a denial in the one format that this client obeys."""
    if client == "gemini":
        assert answer["decision"] == "deny"
        return answer["reason"]
    verdict = answer if client == "copilot" else answer["hookSpecificOutput"]
    assert verdict["permissionDecision"] == "deny"
    assert client == "copilot" or verdict["hookEventName"] == "PreToolUse"
    return verdict["permissionDecisionReason"]
