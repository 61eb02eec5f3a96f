"""The MCP server's tools, as plain functions of one call. A path is relative to the project, and stays inside it."""

import os

from runtime.agents.briefing import others_line, others_of, take_mail
from runtime.agents.project import is_inside
from runtime.history.versions import sha256
from runtime.history.writes import refuse_unseen
from runtime.locks.survey import locks_in
from runtime.system.clock import local_seconds
from runtime.system.errors import BachError, explaining
from runtime.system.paths import Target, resolve, resolve_file, shown
from runtime.system.text import duration
from runtime.workspace import messages as post
from runtime.workspace.read_tracker import ReadTracker, fingerprint
from runtime.workspace.workspace import Workspace

READ_LIMIT = 256 * 2**10
WAIT_LIMIT = 50.0
"""Clients give up on a tool after a minute."""
VERSIONS_SHOWN = 50
# Writing these would let a model grant itself permissions or have a program run.
_PROTECTED = (
    ".git",
    ".claude",
    ".gemini",
    ".codex",
    ".mcp.json",
    ".github/hooks",
    ".github/mcp.json",
    ".github/copilot",
)


class Tools:
    def __init__(self, workspace: Workspace, name: str, project: str) -> None:
        self._workspace = workspace
        self._name = name
        self._project = project
        self._reads = ReadTracker(workspace)

    def status(self, task: str | None) -> str:
        if task:
            self._workspace.announce(self._name, self._project, task)
        lines = [f"You are {self._name}. {others_line(others_of(self._workspace, self._name, self._project))}"]
        lines += [
            f"{shown(lock.path)}: {lock.state}, {lock.partner}, {duration(lock.age)} ago"
            for lock in locks_in(self._workspace.claim_store, self._project)
        ] or ["Nothing is locked."]
        return "\n".join([*lines, f"Unread messages: {len(self._workspace.mail.unread(self._name))}"])

    def lock(self, paths: list[str], wait_seconds: float) -> str:
        if not paths:
            raise BachError("No path was given.", "Name the files or folders to lock.")
        leases = self._workspace.locks.lease(self._name, [*map(self._target, paths)], _wait(wait_seconds), backup=True)
        seconds = self._workspace.engine.settings.lease_seconds
        return "\n".join(f"Locked {shown(each.path)} as {self._name}, for {duration(seconds)}." for each in leases)

    def unlock(self, paths: list[str]) -> str:
        own = [lease.target for lease in self._workspace.locks.leases(self._name, "locked", "lost")]
        targets = [*map(self._target, paths)] or [target for target in own if is_inside(target, self._project)]
        freed, refusals = self._workspace.unlocker.unlock(self._name, targets, force=False) if targets else ([], [])
        done = [f"Unlocked {shown(path)}." for path in freed]
        if refusals:
            raise BachError(" ".join([*done, *(refusal.cause for refusal in refusals)]))
        return "\n".join(done) or "You held no such lock."

    def read(self, path: str) -> str:
        target = resolve_file(self._target(path).path)
        with explaining(f"read {path}"), open(target.path, "rb") as file:
            content = file.read(READ_LIMIT + 1)
        if len(content) > READ_LIMIT:
            raise BachError(f"{path} is larger than {READ_LIMIT // 1024} KiB.", "Read it with your own tools.")
        try:
            text = content.decode()
        except UnicodeDecodeError:
            raise BachError(f"{path} is not UTF-8 text.", "Read it with your own tools.") from None
        self._reads.note(target, sha256(content))
        return f"sha256 {sha256(content)}\n{text}"

    def write(self, path: str, content: str, if_match: str | None, wait_seconds: float) -> str:
        target, claim_store = self._writable(path), self._workspace.claim_store
        written = self._workspace.editor.write(
            *(self._name, target.path, content.encode(), if_match, _wait(wait_seconds)),
            check=lambda claim: (
                None if if_match else refuse_unseen(claim_store, claim, self._reads.facts(self._name, target))
            ),
        )
        self._reads.note(target, written.sha256)
        return f"Wrote {shown(written.path)}: {written.size} bytes, sha256 {written.sha256}"

    def history(self, path: str) -> str:
        target = self._target(path)
        lines = [
            f"version {each.id}: {local_seconds(each.at)}, {each.partner or 'outside bach'}, {each.action}, "
            + (f"{each.size} bytes" if each.sha256 else "deleted")
            for each in self._workspace.editor.versions(target.path)[-VERSIONS_SHOWN:]
        ]
        return "\n".join([*(lines or ["History has nothing of it."]), f"Now: sha256 {fingerprint(target)}"])

    def restore(self, path: str, version: int | None, wait_seconds: float) -> str:
        written, kept = self._workspace.editor.restore(
            self._name, self._writable(path).path, version, _wait(wait_seconds)
        )
        return f"Restored version {kept.id} to {shown(written.path)}."

    def send(self, to: str | None, text: str, reply_to: int | None) -> str:
        if reply_to is not None:
            sent = post.reply(self._workspace, self._name, reply_to, text)
        elif to:
            sent = post.send(self._workspace, self._name, to, text)
        else:
            raise BachError("The message has no recipient.", "Give to or reply_to.")
        return "\n".join(
            [*(f"Message {each.id} is for {each.recipient}." for each in sent), *post.delays(self._workspace, sent)]
        )

    def inbox(self) -> str:
        lines = take_mail(self._workspace, self._name) or ["No unread messages."]
        more = len(self._workspace.mail.unread(self._name))
        return "\n".join([*lines, *[f"{more} more are unread; call this again."] * bool(more)])

    def _target(self, path: str) -> Target:
        target = resolve(path and os.path.join(self._project, path))
        if not is_inside(target, self._project) or is_inside(
            target, os.path.realpath(self._workspace.engine.settings.home)
        ):
            raise BachError(f"{path} is outside the project.", f"These tools work in {self._project} only.")
        return target

    def _writable(self, path: str) -> Target:
        target = self._target(path)
        for spelling in (target.path, os.path.abspath(os.path.join(self._project, path))):
            relative = os.path.relpath(spelling, self._project).replace(os.sep, "/").lower()
            if any(f"/{name}/" in f"/{relative}/" for name in _PROTECTED):
                raise BachError(f"{path} belongs to git's or a client's settings.", "Use your own edit tool for it.")
        return target


def _wait(seconds: float) -> float:
    return min(max(0.0, seconds), WAIT_LIMIT)
