"""The shell's own commands that change its state, and so the meaning of what follows."""

import os
from collections.abc import Callable, Mapping, Sequence

from runtime.shell.findings import UNKNOWN, Findings, absolute, is_below
from runtime.shell.options import parse_options
from runtime.shell.programs import HARMLESS_SHELL_OPTIONS, is_steering
from runtime.shell.scope import Scope


def assign(name: str, value: str, scope: Scope, findings: Findings, *, exports: bool = False) -> Scope:
    if is_steering(name, value):
        findings.unread()
    check_subscripts(value, findings)
    findings.assigns(name, value)
    return scope.assigning(name, value, exports=exports)


def check_subscripts(text: str, findings: Findings) -> None:
    """Notes a text with `a[$(...)]` as unread: where bash expects a number or a name, it runs that even if quoted."""
    if "[$(" in text or "[`" in text:
        findings.unread()


def _cd(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    options = parse_options(arguments)
    word = options.operands[0] if options.operands else scope.value("HOME")
    if word == "-":
        word = scope.value("OLDPWD")
    is_searched = bool(scope.variables.get("CDPATH")) and not word.startswith(("/", "./", "../"))
    path = absolute(word, scope.folder)
    if path == UNKNOWN or is_searched or len(options.operands) > 1:
        return scope.in_folder(UNKNOWN)
    # The shell remembers the way by which it came, so `..` leads back out of a link.
    remembered = absolute(word, scope.value("PWD"))
    if options.has("-P"):
        remembered = os.path.realpath(path)
    elif remembered == UNKNOWN and ".." in word:
        return scope.in_folder(UNKNOWN)
    shown = os.path.normpath(path if remembered == UNKNOWN else remembered)
    folder = os.path.realpath(shown)
    if not findings.is_folder(folder, folder) or is_below(folder, findings.new_links):
        return scope.in_folder(UNKNOWN)  # it fails, unless an earlier part made the folder
    findings.runs_in(folder)
    return scope.in_folder(folder).assigning("PWD", shown)


def _pushd(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    if len(arguments) == 1 and not arguments[0].startswith(("+", "-")):
        inside = _cd(arguments, scope, findings)
        if inside.folder != UNKNOWN:
            return inside._replace(pushed_folders=(*scope.pushed_folders, scope.value("PWD")))
    return scope.in_folder(UNKNOWN)._replace(pushed_folders=())


def _popd(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    if arguments or not scope.pushed_folders:
        return scope.in_folder(UNKNOWN)._replace(pushed_folders=())
    return _cd(scope.pushed_folders[-1:], scope, findings)._replace(pushed_folders=scope.pushed_folders[:-1])


def _read(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    options = parse_options(arguments, valued="-a -d -i -n -N -p -t -u")
    return _fill([*options.operands, *options.values("-a"), "REPLY"], scope, findings)


def _mapfile(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    options = parse_options(arguments, valued="-d -n -O -s -u -c -C")
    if options.has("-C"):
        return _anything(arguments, scope, findings)
    return _fill(options.operands, scope, findings)


def _printf(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    if arguments and arguments[0].startswith("-v"):
        return _fill(parse_options(arguments, valued="-v", stops=True).values("-v"), scope, findings)
    return scope


def _fill(names: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    """The variables get values that cannot be known."""
    for name in names:
        if not name.isidentifier():
            return _anything(names, scope, findings)
        scope = assign(name, UNKNOWN, scope, findings)
    return scope


def _test(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    check_subscripts(" ".join(arguments), findings)
    return scope


def _set(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    switches = ["-" + word[1:] if word.startswith("+") else word for word in arguments]
    options = parse_options(switches, valued="-o", stops=True)
    if options.is_in_doubt or not HARMLESS_SHELL_OPTIONS.issuperset(value or name for name, value in options.given):
        findings.unread()
    if options.operands or "--" in arguments:
        return scope.with_positionals({})
    return scope


def _shift(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    return scope.with_positionals({})


def _wait(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    """With arguments it may mean any job, which is taken for the right one only if there is no other."""
    if not arguments or (scope.writing_jobs == 1 and not parse_options(arguments).given):
        return scope._replace(writing_jobs=0)
    return scope


def _disown(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    if scope.writing_jobs:
        findings.starts_background = True
    return scope


def _source(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    """A sourced script, such as a venv's `activate`, seldom changes the folder, so what follows is still read."""
    findings.unread()
    return scope


def _anything(arguments: Sequence[str], scope: Scope, findings: Findings) -> Scope:
    findings.unread()
    return scope.forgetting()


BUILTINS: Mapping[str, Callable[[Sequence[str], Scope, Findings], Scope]] = {
    "cd": _cd,
    "pushd": _pushd,
    "popd": _popd,
    "read": _read,
    "mapfile": _mapfile,
    "readarray": _mapfile,
    "printf": _printf,
    "test": _test,
    "set": _set,
    "shift": _shift,
    "wait": _wait,
    "disown": _disown,
    "source": _source,
    ".": _source,
    "eval": _anything,
}
