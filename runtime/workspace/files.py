"""Operations on the content of files: safe writes, and looking at and restoring what history has kept."""

from contextlib import suppress
from functools import partial

from runtime.history.comparing import choose_version
from runtime.history.diffs import unified_diff
from runtime.history.versions import Version, sha256
from runtime.history.writes import SafeWriter, Written, read_content
from runtime.partners.request import Request
from runtime.system.errors import DatabaseUnavailable
from runtime.system.paths import StrPath, Target, resolve_file
from runtime.workspace.drivers import Drivers
from runtime.workspace.edits import refuse_unseen_change
from runtime.workspace.workspace import Workspace


def write(
    workspace: Workspace, request: Request, path: StrPath, content: bytes, if_match: str | None, timeout: float | None
) -> Written:
    """Replaces the file. With `if_match`, raises ContentChanged unless it still has that SHA-256."""
    return _writer(workspace, request).write(resolve_file(path, request.folder), content, if_match, timeout)


def write_over_seen(
    workspace: Workspace, request: Request, path: StrPath, content: bytes, if_match: str | None, timeout: float | None
) -> Written:
    """As `write`, for an agent whose reads are tracked: without `if_match`, the file must be as it last saw it."""
    drivers, target = Drivers(workspace, request), resolve_file(path, request.folder)
    check = None if if_match else partial(refuse_unseen_change, drivers, request)
    written = _writer(workspace, request).write(target, content, if_match, timeout, check)
    drivers.reads.note(target, written.sha256)
    return written


def note_as_seen(workspace: Workspace, request: Request, target: Target, content: bytes) -> str:
    """The agent is given this as the file's content. Returns its SHA-256."""
    digest = sha256(content)
    Drivers(workspace, request).reads.note(target, digest)
    return digest


def append(workspace: Workspace, request: Request, path: StrPath, content: bytes, timeout: float | None) -> Written:
    return _writer(workspace, request).append(resolve_file(path, request.folder), content, timeout)


def note(workspace: Workspace, request: Request, path: StrPath, text: str, timeout: float | None) -> Written:
    """Appends the line `[HH:MM] [Name] text`."""
    return _writer(workspace, request).note(resolve_file(path, request.folder), text, timeout)


def restore(
    workspace: Workspace, request: Request, path: StrPath, number: int | None, timeout: float | None
) -> tuple[Written, Version]:
    """Puts back the version of this number, or else the newest that differs from the file."""
    return _writer(workspace, request).restore(_looked_at(workspace, request, path), number, timeout)


def versions(workspace: Workspace, request: Request, path: StrPath) -> list[Version]:
    """Oldest first."""
    return workspace.history.versions(resolve_file(path, request.folder).path)


def diff(workspace: Workspace, request: Request, path: StrPath, number: int | None) -> tuple[Version, bytes]:
    """What has changed from a kept version, chosen as for `restore`, to the file as it is."""
    target = resolve_file(path, request.folder)
    name = request.shown(target.path)
    current = read_content(target, name)
    version = choose_version(workspace.history, target, name, number, current)
    old = workspace.history.content(version)[0] if version.sha256 else b""
    return version, unified_diff(name, old, current or b"", f"version {version.id}", "now")


def _looked_at(workspace: Workspace, request: Request, path: StrPath) -> Target:
    """So that the choice of a version knows whether the file's last change was a formatter's."""
    from runtime.changes.attribution import look_at_files

    target = resolve_file(path, request.folder)
    with suppress(DatabaseUnavailable):
        look_at_files(workspace.engine, workspace.history, [target.path])
    return target


def _writer(workspace: Workspace, request: Request) -> SafeWriter:
    drivers = Drivers(workspace, request)
    return SafeWriter(
        request, drivers.acquirer, drivers.renewer, workspace.process_holds, workspace.history, drivers.engine.clock
    )
