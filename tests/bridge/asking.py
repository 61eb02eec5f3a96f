"""A stand-in for Claude Code at the desk, and its permission prompts."""

import json
import time

from tests.agents.hooked import ON_A_TERMINAL, Hooked
from tests.world import HOOK, until


class Asking:
    """One permission prompt of a stand-in for Claude Code, and the hook that waits beside it."""

    def __init__(self, claude, command):
        self.claude, self.command = claude, command
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "permission_mode": "default"}
        claude.event("PermissionRequest", **call)
        payload = {"session_id": claude.session, "cwd": str(claude.folder), "hook_event_name": "PermissionRequest"}
        self._file = claude.world.temp / f"asking-{time.monotonic_ns()}"
        self._file.write_text(json.dumps(payload | call))
        script = '"$@" < "$0" > "$0.new"; mv "$0.new" "$0.out"'
        claude.start_program(["sh", "-c", script, str(self._file), *HOOK, "claude", "--approve"])

    @property
    def is_waiting(self):
        return not self._file.with_suffix(".out").exists()

    def answer(self):
        """Waits for the hook's end, and returns allow, deny, or None if it has said nothing."""
        until(lambda: not self.is_waiting)
        text = self._file.with_suffix(".out").read_text()
        return json.loads(text)["hookSpecificOutput"]["decision"]["behavior"] if text.strip() else None


def desk_claude(world, **env):
    claude = Hooked(world, "claude", **ON_A_TERMINAL, **env)
    claude.event("UserPromptSubmit", prompt="work")
    return claude
