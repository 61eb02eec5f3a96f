"""The MCP server's tools, as plain functions of one call. A path is relative to the project, and stays inside it."""

import os

from runtime.agents.briefing import OTHERS_SHOWN, others_lines, others_of, take_mail
from runtime.agents.clients.catalog import CLIENTS
from runtime.agents.mcp.folders import CallFolders
from runtime.changes import wording
from runtime.changes.selection import Selection
from runtime.history.origin import author_words
from runtime.partners.descriptions import recipient_words
from runtime.partners.peer_descriptions import addressed_agents, peer_heading
from runtime.partners.request import Request
from runtime.system.clock import local_seconds
from runtime.system.errors import BachError, explaining
from runtime.system.paths import Target, is_inside, resolve, resolve_file
from runtime.system.place import place_of
from runtime.system.text import counted, duration, first_of, one_line, printable
from runtime.workspace import changes, collisions, conversations, files, folders, locking, messages, news, undos
from runtime.workspace.read_tracker import fingerprint
from runtime.workspace.workspace import Workspace

READ_LIMIT = 256 * 2**10
VERSIONS_SHOWN = 50
CHANGES_SHOWN = 200
UNDO_WAIT_SECONDS = 10.0
# Writing these would let a model grant itself permissions or have a program run.
_PROTECTED = (".git", *(path for client in CLIENTS.values() for path in client.protected_paths))


class Tools:
    """The tools, for one call. Each returns its text for the model."""

    def __init__(self, workspace: Workspace, request: Request, where: CallFolders) -> None:
        self._workspace = workspace
        self._request = request
        self._where = where
        self._project = where.project
        self._shown = request.shown

    def status(self, task: str | None) -> str:
        workspace, request = self._workspace, self._request
        if task:
            folders.announce(workspace, request, self._project, task)
        others = others_of(workspace, request, place_of(self._project), self._project)
        lines = [f"You are {request.partner}. {others_lines(others)}"]
        for peer in messages.other_pcs(workspace):
            if names := [f"{each.name} in {one_line(each.project or 'no project')}" for each in addressed_agents(peer)]:
                lines.append(f"{peer_heading(peer)} {', '.join(first_of(names, OTHERS_SHOWN))}.")
        lines += [
            f"{self._shown(lock.path)}: {lock.state}, {lock.partner}, {duration(lock.age)} ago"
            for lock in locking.locks_in(workspace, request, self._project)
        ] or ["Nothing is locked."]
        return "\n".join([*lines, f"Unread messages: {len(messages.unread(workspace, request))}"])

    def lock(self, paths: list[str], wait_seconds: float) -> str:
        if not paths:
            raise BachError("No path was given.", "Name the files or folders to lock.")
        targets = [self._target(path) for path in paths]
        leases = locking.lease(self._workspace, self._request, targets, max(0.0, wait_seconds), backup=True)
        term = f"as {self._request.partner}, for {duration(self._workspace.settings.lease_seconds)}"
        if conversations.place_of_caller(self._workspace, self._request):
            term += " beyond your turn"
        return "\n".join(f"Locked {self._shown(lease.path)} {term}." for lease in leases)

    def unlock(self, paths: list[str]) -> str:
        targets = [self._target(path) for path in paths]
        if not targets:
            own = locking.leased_targets(self._workspace, self._request, with_lost=True)
            targets = [target for target in own if is_inside(target.path, self._project)]
        freed, refusals = locking.unlock(self._workspace, self._request, targets) if targets else ([], [])
        done = [f"Unlocked {self._shown(path)}." for path in freed]
        if refusals:
            raise BachError(" ".join([*done, *(refusal.cause for refusal in refusals)]))
        return "\n".join(done) or "You held no such lock."

    def read(self, path: str) -> str:
        target = resolve_file(self._target(path).path, self._project)
        with explaining(f"read {path}"), open(target.path, "rb") as file:
            content = file.read(READ_LIMIT + 1)
        if len(content) > READ_LIMIT:
            raise BachError(f"{path} is larger than {READ_LIMIT // 1024} KiB.", "Read it with your own tools.")
        try:
            text = content.decode()
        except UnicodeDecodeError:
            raise BachError(f"{path} is not UTF-8 text.", "Read it with your own tools.") from None
        news.learn(self._workspace, self._request, [target.path])
        return f"sha256 {files.note_as_seen(self._workspace, self._request, target, content)}\n{text}"

    def write(self, path: str, content: str, if_match: str | None, wait_seconds: float) -> str:
        written = files.write_over_seen(
            self._workspace,
            self._request,
            self._writable(path).path,
            content.encode(),
            if_match,
            max(0.0, wait_seconds),
        )
        news.learn(self._workspace, self._request, [written.path])
        return f"Wrote {self._shown(written.path)}: {written.size} bytes, sha256 {written.sha256}"

    def history(self, path: str) -> str:
        target = self._target(path)
        lines = [
            f"version {each.id}: {local_seconds(each.at)}, "
            + f"{author_words(each.partner, each.certainty, each.candidates)}, {each.action}, "
            + (f"{each.size} bytes" if each.sha256 else "deleted")
            for each in files.versions(self._workspace, self._request, target.path)[-VERSIONS_SHOWN:]
        ]
        return "\n".join([*(lines or ["History has nothing of it."]), f"Now: sha256 {fingerprint(target)}"])

    def restore(self, path: str, version: int | None, wait_seconds: float) -> str:
        target = self._writable(path)
        written, kept = files.restore(self._workspace, self._request, target.path, version, max(0.0, wait_seconds))
        if written.sha256 is None:
            return f"Removed {self._shown(written.path)}, which takes back its creation."
        return f"Restored version {kept.id} to {self._shown(written.path)}."

    def changes(self, turn: bool, path: str | None, as_patch: bool) -> str:
        selection = self._own_changes([], turn, path)
        if as_patch:
            patch = changes.patch(self._workspace, self._request, selection)
            if len(patch) > READ_LIMIT:
                raise BachError(f"The patch is larger than {READ_LIMIT // 1024} KiB.", "Ask for one turn, or one path.")
            return patch.decode(errors="replace") or "No changes."
        found = changes.listed(self._workspace, self._request, selection).changes
        lines = wording.change_lines(found[-CHANGES_SHOWN:], [], self._shown)
        if len(found) > CHANGES_SHOWN:
            lines.insert(0, f"The last {CHANGES_SHOWN} of {len(found)}:")
        return "\n".join(map(printable, lines))

    def blame(self, path: str) -> str:
        """Only who wrote which lines, since the model can read them itself."""
        lines = changes.blame(self._workspace, self._request, self._target(path).path)
        return "\n".join(first_of(wording.blame_ranges(lines), CHANGES_SHOWN)) or "The file is empty."

    def undo(self, ids: list[int], turn: bool, path: str | None, dry_run: bool, partial: bool, wipe: int | None) -> str:
        selection = self._own_changes(ids, turn, path)
        if wipe is not None:
            wiping = collisions.changes_of_wipe(self._workspace, wipe, harmed=self._request.partner)
            selection = Selection(ids=wiping, below=selection.below)
        done = undos.undo(
            self._workspace, self._request, selection, dry_run, partial, UNDO_WAIT_SECONDS, self._writable
        )
        lines = wording.undone_lines(done.files, dry_run, self._shown)
        lines += [wording.overlap_line(overlap, self._shown) for overlap in done.overlaps]
        if done.unclear:
            lines.append(wording.unclear_line(done.unclear))
        lines = first_of(lines, CHANGES_SHOWN)
        if done.refused:
            raise BachError(f"Nothing was undone. {' '.join(lines)}", "Set partial to undo the rest.")
        return "\n".join(map(printable, lines)) or "Nothing to undo."

    def send(self, to: str | None, text: str, reply_to: int | None, here: bool, file: str | None) -> str:
        path = self._target(file).path if file else None
        if reply_to is not None:
            sent = messages.reply(self._workspace, self._request, reply_to, text, path)
        elif to:
            sent = messages.send(self._workspace, self._request, to, text, here, path)
        else:
            raise BachError("The message has no recipient.", "Give to or reply_to.")
        lines = [f"Message {each.id} is for {each.recipient}. {recipient_words(each)}".strip() for each in sent]
        return "\n".join(lines + messages.delays(self._workspace, self._request, sent))

    def inbox(self) -> str:
        lines = take_mail(self._workspace, self._request) or ["No unread messages."]
        if more := len(messages.unread(self._workspace, self._request)):
            lines.append(f"Call this again for {counted(more, 'more unread message')}.")
        return "\n".join(lines)

    def _own_changes(self, ids: list[int], turn: bool, path: str | None) -> Selection:
        return Selection(self._request.partner, ids, turn, below=self._target(path) if path else None)

    def _target(self, path: str) -> Target:
        target = resolve(self._where.meant_by(path), self._project)
        home = os.path.realpath(self._workspace.settings.home)
        if not is_inside(target.path, self._project) or is_inside(target.path, home):
            raise BachError(f"{path} is outside the project.", f"These tools work in {self._project} only.")
        return target

    def _writable(self, path: str) -> Target:
        target = self._target(path)
        for spelling in (target.path, os.path.abspath(os.path.join(self._project, self._where.meant_by(path)))):
            relative = os.path.relpath(spelling, self._project).replace(os.sep, "/").lower()
            if any(f"/{name}/" in f"/{relative}/" for name in _PROTECTED):
                raise BachError(f"{path} belongs to git's or a client's settings.", "Use your own edit tool for it.")
        return target
