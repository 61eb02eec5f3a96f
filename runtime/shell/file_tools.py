"""Reads the programs that copy, move, make and remove files."""

import os
from collections.abc import Callable, Mapping

from runtime.shell.actions import FileEffect, PathTest
from runtime.shell.findings import UNKNOWN, Call, Findings, absolute
from runtime.shell.options import Options, parse_options
from runtime.system.paths import path_key

_TARGET = "-t --target-directory"
_NO_TARGET = "-T --no-target-directory"


def _options(call: Call, findings: Findings, flags: str, valued: str = "") -> Options:
    """An option that is not listed may write more, as `--backup` does."""
    findings.not_read_only()
    options = parse_options(call.arguments, valued)
    if not options.has_only(f"{flags} {valued} -v --verbose"):
        findings.unread()
    return options


def transfers(options: Options, folder: str, findings: Findings) -> list[tuple[str, str]]:
    """Each source of cp, mv or ln with its real destination, which is inside the last operand if that is a folder."""
    if options.has(_TARGET):
        sources, target = options.operands, options.values(_TARGET)[-1]
    elif len(options.operands) > 1:
        *sources, target = options.operands
        if options.has(_NO_TARGET) or (len(sources) == 1 and not findings.is_folder(target, folder)):
            return [(sources[0], target)]
    else:
        return []
    return [(source, os.path.join(target, os.path.basename(source.rstrip("/")))) for source in sources]


def _is_link(word: str, folder: str) -> bool:
    path = absolute(word, folder)
    return path != UNKNOWN and os.path.islink(path)


def _place(source: str, destination: str, folder: str, findings: Findings) -> None:
    """The destination becomes what the source is, which later parts of the command may build on."""
    is_folder, is_link = findings.is_folder(source, folder), _is_link(source, folder)
    if path := findings.replace(destination, folder):
        if is_link:
            findings.new_links.add(path)
        elif is_folder:
            findings.new_folders.add(path)


def _overwrite(source: str, path: str | None, options: Options, folder: str, findings: Findings) -> None:
    """The source's files take the place of those at the path.

    One that the command has just written may well be an edited copy, as in `fix.py a > b && mv b a`.
    """
    origin = absolute(source, folder)
    if path is None or options.has("-i -n -u --interactive --no-clobber --update"):
        return
    if origin == UNKNOWN or os.path.realpath(origin) in findings.written:
        findings.act(FileEffect.CHANGE, path, _only(path))
    else:
        findings.act(FileEffect.OVERWRITE, path, lambda file: os.path.lexists(origin + file[len(path) :]))


def move(options: Options, folder: str, findings: Findings) -> None:
    for source, destination in transfers(options, folder, findings):
        _overwrite(source, findings.replace(destination, folder), options, folder, findings)
        _place(source, destination, folder, findings)
        findings.act(FileEffect.MOVE, findings.remove(source, folder))


def _mv(call: Call, findings: Findings) -> None:
    options = _options(call, findings, f"-f -i -n -u --force --no-clobber {_NO_TARGET}", _TARGET)
    move(options, call.folder, findings)


def _cp(call: Call, findings: Findings) -> None:
    flags = "-a -d -f -i -n -p -r -R -u -L -P --archive --force --no-clobber --preserve --recursive --update"
    options = _options(call, findings, f"{flags} {_NO_TARGET}", _TARGET)
    for source, destination in transfers(options, call.folder, findings):
        _overwrite(source, findings.write(destination, call.folder), options, call.folder, findings)
        if options.has("-a -d -f -r -R -P --archive --force --recursive"):  # these may replace a link
            _place(source, destination, call.folder, findings)


def _ln(call: Call, findings: Findings) -> None:
    options = _options(call, findings, f"-s -f -n -r --symbolic --force --relative {_NO_TARGET}", _TARGET)
    if len(options.operands) == 1 and not options.has(_TARGET):
        options.operands.append(".")
    if options.has("-n") and options.operands and _is_link(options.operands[-1], call.folder):
        options.given.append(("-T", ""))
    for _, destination in transfers(options, call.folder, findings):
        if path := findings.replace(destination, call.folder):
            findings.new_links.add(path)
            if options.has("-f --force") and not os.path.isdir(path):
                findings.act(FileEffect.OVERWRITE, path)


def _install(call: Call, findings: Findings) -> None:
    valued = f"-m -o -g --mode --owner --group {_TARGET}"
    options = _options(call, findings, f"-c -C -d -D -p --directory {_NO_TARGET}", valued)
    if options.has("-d --directory"):
        for word in options.operands:
            _make_folder(word, call.folder, findings)
            findings.write(word, call.folder)
        return
    for source, destination in transfers(options, call.folder, findings):
        if options.has("-D"):
            _make_folder(os.path.dirname(destination), call.folder, findings)
        _overwrite(source, findings.replace(destination, call.folder), options, call.folder, findings)


def _rm(call: Call, findings: Findings) -> None:
    options = _options(call, findings, "-d -f -i -I -r -R --dir --force --recursive")
    for word in options.operands:
        path = findings.remove(word, call.folder)
        findings.act(FileEffect.REMOVE, path, None if options.has("-r -R --recursive") else _only(path))


def _only(path: str | None) -> PathTest:
    """Selects nothing below the path, should that be a folder."""
    return lambda file: path_key(file) == path_key(path or "")


def _rmdir(call: Call, findings: Findings) -> None:
    for word in _options(call, findings, "--ignore-fail-on-non-empty").operands:
        findings.remove(word, call.folder)


def _mkdir(call: Call, findings: Findings) -> None:
    for word in _options(call, findings, "-p --parents", "-m --mode").operands:
        _make_folder(word, call.folder, findings)


def _make_folder(word: str, folder: str, findings: Findings) -> None:
    """A folder that is there already is not named, since that would stand for all the files in it."""
    path = absolute(word, folder)
    if path == UNKNOWN:
        findings.unread()
        return
    path = os.path.realpath(path)
    highest = None
    while not findings.is_folder(path, folder) and not os.path.isfile(path):
        findings.step()
        findings.new_folders.add(path)
        highest, path = path, os.path.dirname(path)
    if highest:
        findings.write(highest, folder)


def _touch(call: Call, findings: Findings) -> None:
    for word in _options(call, findings, "-a -c -m --no-create", "-d -r -t --date --reference").operands:
        findings.write_file(word, call.folder, FileEffect.CHANGE)


def _truncate(call: Call, findings: Findings) -> None:
    for word in _options(call, findings, "-c --no-create", "-s -r --size --reference").operands:
        findings.write_file(word, call.folder, FileEffect.OVERWRITE)


def _chmod(call: Call, findings: Findings) -> None:
    """A mode such as `-x` looks like an option."""
    modes = "-r -w -x -X -s -t"
    options = _options(call, findings, f"-R -c -f --recursive {modes}", "--reference")
    for word in options.operands if options.has(f"{modes} --reference") else options.operands[1:]:
        path = findings.write(word, call.folder)
        findings.act(FileEffect.CHANGE, path, None if options.has("-R --recursive") else _only(path))


def _tee(call: Call, findings: Findings) -> None:
    options = parse_options(call.arguments)
    if options.is_in_doubt:
        findings.unread()
    for word in options.operands:
        findings.write_file(
            word, call.folder, FileEffect.CHANGE if options.has("-a --append") else FileEffect.OVERWRITE
        )


def _dd(call: Call, findings: Findings) -> None:
    for word in call.arguments:
        name, _, value = word.partition("=")
        if UNKNOWN in name:
            findings.unread()
        elif name == "of":
            findings.write_file(value, call.folder, FileEffect.OVERWRITE)


READERS: Mapping[str, Callable[[Call, Findings], None]] = {
    "chmod": _chmod,
    "cp": _cp,
    "dd": _dd,
    "install": _install,
    "ln": _ln,
    "mkdir": _mkdir,
    "mv": _mv,
    "rm": _rm,
    "rmdir": _rmdir,
    "tee": _tee,
    "touch": _touch,
    "truncate": _truncate,
    "unlink": _rm,
}
