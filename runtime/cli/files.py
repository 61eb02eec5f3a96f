"""`llm write`, `append`, `note`, `history`, `diff` and `restore`."""

from dataclasses import asdict

from runtime.cli.call import Call, number, read_input
from runtime.cli.lines import shown_here
from runtime.cli.opening import opened_as_partner
from runtime.history.origin import Via, author_words
from runtime.history.versions import Version
from runtime.history.writes import WRITE_LIMIT, Written, too_large
from runtime.system.clock import local_seconds, utc_text
from runtime.system.paths import current_folder, resolve_file
from runtime.workspace import files

_ACTIONS = {"found": "as found; changed outside bach, or new to it", "bak": "its .bak, which bach did not write"}


def _add_file(call: Call) -> None:
    call.add_argument("file", metavar="FILE")


def _add_version(call: Call) -> None:
    call.add_argument("--version", type=number, metavar="ID", help="default: the newest that differs from the file")


def _content(file: str) -> bytes:
    """Read before the lock is taken, so that a slow producer holds nobody up."""
    resolve_file(file, current_folder())
    if len(content := read_input(WRITE_LIMIT)) > WRITE_LIMIT:
        raise too_large("The input")
    return content


def _report(call: Call, name: str, what: str, written: Written, **more: object) -> int:
    line = f"{what} {shown_here(written.path)}: {written.size} bytes, sha256 {written.sha256}"
    if written.sha256 is None:
        line = f"Removed {shown_here(written.path)}, which takes back its creation."
    return call.report({"partner": name, **asdict(written), **more}, [line])


def write(call: Call) -> int:
    _add_file(call)
    call.add_argument("--if-match", metavar="SHA256", help="write only if the file still has this hash")
    call.add_timeout()
    arguments = call.parse()
    content = _content(arguments.file)
    with opened_as_partner(call) as (workspace, request):
        written = files.write(workspace, request, arguments.file, content, arguments.if_match, arguments.timeout)
    return _report(call, request.partner, "Wrote", written)


def append(call: Call) -> int:
    _add_file(call)
    call.add_timeout()
    arguments = call.parse()
    content = _content(arguments.file)
    with opened_as_partner(call) as (workspace, request):
        written = files.append(workspace, request, arguments.file, content, arguments.timeout)
    return _report(call, request.partner, "Appended to", written)


def note(call: Call) -> int:
    _add_file(call)
    call.add_argument("text", nargs="+", metavar="TEXT")
    call.add_timeout()
    arguments = call.parse()
    with opened_as_partner(call) as (workspace, request):
        written = files.note(workspace, request, arguments.file, " ".join(arguments.text), arguments.timeout)
    return _report(call, request.partner, "Noted in", written)


def restore(call: Call) -> int:
    _add_file(call)
    _add_version(call)
    call.add_timeout()
    arguments = call.parse()
    with opened_as_partner(call) as (workspace, request):
        written, version = files.restore(workspace, request, arguments.file, arguments.version, arguments.timeout)
    return _report(call, request.partner, f"Restored version {version.id} to", written, version=version.id)


def history(call: Call) -> int:
    _add_file(call)
    file = call.parse().file
    with opened_as_partner(call) as (workspace, request):
        versions = files.versions(workspace, request, file)
    return call.report(
        {
            "path": resolve_file(file, request.folder).path,
            "versions": [{**asdict(v), "at": utc_text(v.at)} for v in versions],
        },
        [_version_line(version) for version in versions] or [f"History has nothing of {file}."],
    )


def _version_line(version: Version) -> str:
    content = f"{version.size} bytes, {version.sha256[:12]}" if version.sha256 else "deleted"
    what = "from git, as HEAD moved" if version.via == Via.GIT else _ACTIONS.get(version.action)
    if what is None:
        means = version.via if version.via in (Via.SHELL, Via.FORMATTER) else version.action
        what = f"{author_words(version.partner, version.certainty, version.candidates)}: {means}"
    return f"{version.id:>5}  {local_seconds(version.at)}  {what} ({content})"


def diff(call: Call) -> int:
    _add_file(call)
    _add_version(call)
    arguments = call.parse()
    with opened_as_partner(call) as (workspace, request):
        version, change = files.diff(workspace, request, arguments.file, arguments.version)
    data = {"path": resolve_file(arguments.file, request.folder).path, "version": version.id}
    return call.report_patch(data, "diff", change)
