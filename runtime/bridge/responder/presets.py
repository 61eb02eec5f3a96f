"""How each agent client is run without a terminal, and how its output is read.

Read-only has to hold against a user's own settings, which often allow everything, and each client needs other means
for it. It binds the model's tools only: the user's hooks still run, and the client still saves its conversation.
"""

import json
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from runtime.system.errors import BachError

_POLICIES = Path(__file__).parent
_ID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_MENTION = re.compile(r"(?<![\w\\])@")
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_LONGEST_REASON = 400


@dataclass(frozen=True)
class Answer:
    text: str
    failed: bool = False
    conversation: str | None = None
    conversation_unknown: bool = False
    """The client did nothing, because it no longer has the conversation that it was to resume."""


@dataclass
class _Turn:
    """What a client's events said. Without `finished`, the text may be half an answer."""

    conversation: str = ""
    text: str = ""
    error: str = ""
    finished: bool = False


class Preset(ABC):
    _name: str
    _unknown_conversation: str
    """A pattern for the line on standard error."""

    def arguments(self, conversation: str | None, may_edit: bool, extra: Sequence[str]) -> list[str]:
        """The words after the program's name. A malformed id starts a new conversation."""
        return self._arguments(_checked(conversation), may_edit, extra)

    def prompt(self, text: str) -> str:
        """What to write to standard input, so that the client hands the text to its model and does not act on it.

        A leading `/` would run a command (Gemini's /init writes a file), and `@path` would attach a file.
        """
        text = _MENTION.sub(r"\\@", text)
        return text if text[:1].isalnum() else f"Chat message:\n{text}"

    def answer(self, code: int, stdout: str, stderr: str) -> Answer:
        turn = _Turn()
        for event in _events(stdout):
            self._note(event, turn)
        conversation = _checked(turn.conversation)
        if turn.finished and not code:
            return Answer(turn.text.strip(), conversation=conversation)
        stderr = _COLOUR.sub("", stderr)
        if not conversation and re.search(self._unknown_conversation, stderr, re.MULTILINE):
            return Answer(f"{self._name} no longer has this conversation.", failed=True, conversation_unknown=True)
        reason = " ".join((_unwrapped(turn.error) or _complaint(stderr) or "it gave no answer").split())
        if len(reason) > _LONGEST_REASON:
            reason = reason[: _LONGEST_REASON - 1] + "…"
        return Answer(f"{self._name} failed (exit code {code}): {reason}", failed=True, conversation=conversation)

    @abstractmethod
    def _arguments(self, conversation: str | None, may_edit: bool, extra: Sequence[str]) -> list[str]: ...

    @abstractmethod
    def _note(self, event: object, turn: _Turn) -> None: ...


class _Claude(Preset):
    _name = "claude"
    _unknown_conversation = r"^No conversation found with session ID"

    def _arguments(self, conversation: str | None, may_edit: bool, extra: Sequence[str]) -> list[str]:
        # An allow rule beats a permission mode, so the other tools are taken away.
        read_only = ["dontAsk", "--tools", "Read,Grep,Glob", "--strict-mcp-config"]
        return [
            *extra,
            *("--print", "--output-format", "json"),
            *("--permission-mode", *(["acceptEdits"] if may_edit else read_only)),
            *(["--resume", conversation] if conversation else []),
        ]

    def _note(self, event: object, turn: _Turn) -> None:
        match event:
            case {"type": "result", "session_id": str(conversation)}:
                turn.conversation = conversation
        match event:
            case {"type": "result", "is_error": False, "result": str(text)}:
                turn.text, turn.finished = text, True
            case {"type": "result", "result": str(error)} | {"type": "result", "errors": [str(error), *_]}:
                turn.error = error


class _Gemini(Preset):
    _name = "gemini"
    _unknown_conversation = r"^Error resuming session: (No previous sessions|Invalid session identifier)"

    def _arguments(self, conversation: str | None, may_edit: bool, extra: Sequence[str]) -> list[str]:
        if "," in str(_POLICIES):  # Gemini would split the path there, find nothing, and carry on
            raise BachError(f"gemini cannot load its limits from {_POLICIES}.", "Install bach in a path with no comma.")
        read_only = ["default", "--admin-policy", str(_POLICIES / "gemini-read-only.toml")]
        return [
            *extra,
            *("--output-format", "stream-json"),
            *("--approval-mode", *(["auto_edit"] if may_edit else read_only)),
            *("--admin-policy", str(_POLICIES / "gemini-no-plan.toml")),
            *(["--resume", conversation] if conversation else []),
        ]

    def _note(self, event: object, turn: _Turn) -> None:
        match event:
            case {"type": "init", "session_id": str(conversation)}:
                turn.conversation = conversation
            case {"type": "message", "role": "assistant", "content": str(piece)}:
                turn.text += piece
            case {"type": "tool_use"}:  # what came before was a remark on the way
                turn.text = ""
            case {"type": "result", "status": "success"}:
                turn.finished = True
            case {"type": "result", "error": {"message": str(error)}} | {"type": "error", "message": str(error)}:
                turn.error = error


class _Codex(Preset):
    _name = "codex"
    _unknown_conversation = r"^Error: .*no rollout found for thread id"

    def prompt(self, text: str) -> str:
        """Codex has commands and mentions in its terminal interface only."""
        return text

    def _arguments(self, conversation: str | None, may_edit: bool, extra: Sequence[str]) -> list[str]:
        # A command leaves the sandbox if a rule allows it or an automatic reviewer approves it.
        read_only = ["read-only", "--ignore-rules", "--config", "approval_policy=never"]
        return [
            *("exec", *extra, "--json", "--skip-git-repo-check"),
            *("--sandbox", *(["workspace-write"] if may_edit else read_only)),
            *(["resume", conversation] if conversation else []),
            "-",
        ]

    def _note(self, event: object, turn: _Turn) -> None:
        match event:
            case {"type": "thread.started", "thread_id": str(conversation)}:
                turn.conversation = conversation
            case {"type": "item.completed", "item": {"type": "agent_message", "text": str(text)}}:
                turn.text = text
            case {"type": "turn.completed"}:
                turn.finished = True
            case {"type": "turn.failed", "error": {"message": str(error)}} | {"type": "error", "message": str(error)}:
                turn.error = error


PRESETS: dict[str, Preset] = {preset._name: preset for preset in (_Claude(), _Gemini(), _Codex())}


def _checked(conversation: str | None) -> str | None:
    return conversation if conversation and _ID.fullmatch(conversation) else None


def _events(stdout: str) -> Iterator[object]:
    for line in stdout.split("\n"):  # splitlines would also cut at U+2028, which JSON leaves bare in a string
        parsed = _parsed(line)
        yield from parsed if isinstance(parsed, list) else [parsed]  # a list under Claude's `verbose` setting


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _unwrapped(error: str) -> str:
    """Codex passes on the whole body of the service's reply."""
    match _parsed(error):
        case {"error": {"message": str(message)}}:
            return message
    return error


def _complaint(stderr: str) -> str:
    """Warnings come before the line that matters, and usage or a stack trace after it."""
    lines = [line for line in stderr.splitlines() if line.strip() and not line[0].isspace()]
    named = (line for line in lines if re.match(r"\w*error\b|unknown argument", line, re.IGNORECASE))
    return next(named, lines[-1] if lines else "")
