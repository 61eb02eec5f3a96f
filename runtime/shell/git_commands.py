"""Reads git's commands. What they write inside `.git` is not named, and git is not asked anything."""

import os
import re
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from runtime.shell.actions import FileEffect, GitAction
from runtime.shell.file_tools import move
from runtime.shell.findings import UNKNOWN, Call, Findings, absolute
from runtime.shell.options import Options, may_have, parse_options
from runtime.shell.programs import names
from runtime.system.git import checkout_at
from runtime.system.place import checkouts_of, place_of

_GLOBAL_VALUED = "-C -c"
_GLOBAL_FLAGS = "-P --no-pager --no-optional-locks --literal-pathspecs --no-replace-objects"
_HARMLESS_SETTINGS = ("color.", "user.", "advice.", "core.quotepath=", "safe.directory=", "commit.gpgsign=")
_HARMLESS_PAGERS = ("core.pager=", "core.pager=cat")

_READ_ONLY = names("""
    annotate blame cat-file check-attr check-ignore cherry count-objects describe diff diff-files diff-index diff-tree
    for-each-ref grep log ls-files ls-tree merge-base name-rev range-diff rev-list rev-parse shortlog show show-branch
    show-ref status var version whatchanged
""")
# These only read when their first argument is one of the words. "-" stands for none.
_READ_ONLY_FORMS = {
    "notes": names("- list show"),
    "reflog": names("- show"),
    "remote": names("- get-url"),
    "stash": names("list show"),
    "submodule": names("- status"),
    "worktree": names("list"),
    "config": names("get list"),
}


class _Lister(NamedTuple):
    """A command that lists or changes, depending on its arguments."""

    flags: str
    valued: str
    listing: str  # with one of these, operands only say what to list
    most_operands: int = 0


_REF_FILTERS = "--contains --no-contains --merged --no-merged --points-at"
_LISTERS = {
    "branch": _Lister(
        f"-a -r -v -i --all --remotes --verbose --show-current --color --no-color -l --list {_REF_FILTERS}",
        "--sort --format",
        f"--list {_REF_FILTERS}",
    ),
    "tag": _Lister(f"-l --list -n -1 -2 -3 -5 -9 {_REF_FILTERS}", "--sort --format", f"-l --list {_REF_FILTERS}"),
    "config": _Lister(
        "-l --list --get --get-all --get-regexp --global --local --system --show-origin --show-scope --bool --int",
        "",
        "--get --get-all --get-regexp",
        most_operands=1,
    ),
    "symbolic-ref": _Lister("-q --quiet --short", "", "", most_operands=1),
}

_ONLY_IN_REPOSITORY = names("add branch fetch tag remote reflog symbolic-ref update-ref notes")
_WHOLE_TREE = names("am cherry-pick merge pull rebase revert")  # and they run the user's hooks


def read_git(call: Call, findings: Findings) -> None:
    options = parse_options(call.arguments, _GLOBAL_VALUED, stops=True)
    if not options.has_only(f"{_GLOBAL_FLAGS} {_GLOBAL_VALUED}") or not options.operands:
        findings.unread()
        return
    for setting in options.values("-c"):
        if not setting.lower().startswith(_HARMLESS_SETTINGS) and setting not in _HARMLESS_PAGERS:
            findings.unread()
    folder = call.folder
    for word in options.values("-C"):
        path = absolute(word, folder)
        folder = UNKNOWN if path == UNKNOWN else os.path.realpath(path)
    findings.runs_in(folder)

    command, *arguments = options.operands
    if _only_reads(command, arguments):
        return
    findings.not_read_only()
    if "GIT_DIR" in call.environment or "GIT_WORK_TREE" in call.environment:
        findings.unread()  # the working tree may be anywhere
        return
    if "GIT_INDEX_FILE" not in call.environment:
        findings.actions.append(GitAction(command, arguments, folder, call.input_text, call.input_file))
    if command in _READERS:
        _READERS[command](arguments, folder, findings)
    elif command in _WHOLE_TREE:
        findings.unread()
        findings.write(checkout_top(folder), folder)
    elif command in _READ_ONLY:
        findings.unread()
        for word in parse_options(arguments, "--output").values("--output"):
            findings.write(word, folder)
    elif command not in _ONLY_IN_REPOSITORY or may_have(arguments, "--output --upload-pack --edit"):
        findings.unread()  # commit and push run hooks, and an unknown command may be an alias


def _only_reads(command: str, arguments: Sequence[str]) -> bool:
    if command == "grep":
        return not may_have(arguments, "-O --open-files-in-pager")
    if may_have(arguments, "--output --ext-diff"):
        return False
    if command in _READ_ONLY:
        return True
    if command in _READ_ONLY_FORMS:
        words = [word for word in arguments if not re.fullmatch(r"-v|--verbose|-[0-9]+|--oneline", word)]
        if (words[0] if words else "-") in _READ_ONLY_FORMS[command]:
            return True
    if lister := _LISTERS.get(command):
        options = parse_options(arguments, lister.valued)
        is_listing = options.has(lister.listing) or len(options.operands) <= lister.most_operands
        return is_listing and options.has_only(f"{lister.flags} {lister.valued}") and "edit" not in options.operands
    if command == "clean":
        options = parse_options(arguments, "-e --exclude")
        return options.has("-n --dry-run") and options.has_only("-n --dry-run -d -f -x -X -q -e --exclude")
    if command == "apply":
        options = parse_options(arguments)
        return options.has("--check --stat --numstat") and options.has_only("--check --stat --numstat -v -R --cached")
    return False


def checkout_top(folder: str) -> str:
    """The top of the folder's checkout."""
    if folder == UNKNOWN:
        return UNKNOWN
    return checkout_at(folder) or UNKNOWN


def _paths(pathspecs: Sequence[str], options: Options, folder: str) -> list[str]:
    """Paths that hold all that the pathspecs mean. A pattern gives the folder that it starts in."""
    if options.has("--pathspec-from-file") or any(pathspec.startswith(":") for pathspec in pathspecs):
        return [checkout_top(folder)]
    paths = []
    for pathspec in pathspecs:
        start, *patterns = re.split(r"[*?\[\\]", pathspec, maxsplit=1)
        path = absolute(pathspec, folder)
        if patterns and path != UNKNOWN and not os.path.lexists(path):
            paths.append(os.path.dirname(start) or ".")
        else:
            paths.append(pathspec)
    return paths


def _options(arguments: Sequence[str], findings: Findings, valued: str = "") -> Options:
    options = parse_options(arguments, valued)
    if options.is_in_doubt:
        findings.unread()
    return options


def _mv(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    options = _options(arguments, findings)
    if not options.has("-n --dry-run"):
        move(options, folder, findings)


def _rm(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    options = _options(arguments, findings, "--pathspec-from-file")
    if not options.has("-n --dry-run --cached"):
        for path in _paths(options.operands, options, folder):
            findings.replace(path, folder)


def _restore(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    findings.may_write_more()  # the post-checkout hook
    options = _options(arguments, findings, "-s --source --pathspec-from-file")
    if options.has("-W --worktree") or not options.has("-S --staged"):
        for path in _paths(options.operands, options, folder):
            findings.replace(path, folder)


def _checkout(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    options = _options(arguments, findings, "-b -B --orphan --pathspec-from-file")
    pathspecs = options.operands
    if "--" in arguments:
        pathspecs = list(arguments[arguments.index("--") + 1 :])
    elif pathspecs and not _is_path(pathspecs[0], folder):
        pathspecs = pathspecs[1:]
    if not pathspecs:
        _switch(arguments, folder, findings)
        return
    findings.may_write_more()  # the post-checkout hook
    for path in _paths(pathspecs, options, folder):
        findings.replace(path, folder)


def _is_path(word: str, folder: str) -> bool:
    """Whether checkout takes the word for a path. A folder such as `docs` may well share its name with a branch."""
    path = absolute(word, folder)
    if path == UNKNOWN:
        return False
    return word.startswith(".") or word.endswith("/") or os.path.isfile(path)


def _switch(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    findings.may_write_more()  # the post-checkout hook
    options = parse_options(arguments, "-b -B -c -C --create")
    only_names_a_branch = not options.operands and options.has_only("-b -B -c -C --create -q --quiet")
    if not only_names_a_branch:
        findings.write(checkout_top(folder), folder)


def _reset(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    if _options(arguments, findings).has("--hard --merge --keep"):
        findings.write(checkout_top(folder), folder)


def _clean(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    options = _options(arguments, findings, "-e --exclude")
    for path in _paths(options.operands, options, folder) or ["."]:
        if options.has("-x -X"):
            findings.remove(path, folder)
        else:
            findings.replace(path, folder)


def _stash(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    options = _options(arguments, findings, "-m --message")
    if arguments and arguments[0] in ("list", "show"):
        findings.unread()  # it has an option that writes
    elif options.has("-a --all"):
        findings.remove(checkout_top(folder), folder)
    elif not arguments or arguments[0] not in ("drop", "clear", "create", "store"):
        findings.write(checkout_top(folder), folder)


def _apply(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    options = _options(arguments, findings)
    if options.has("--unsafe-paths --build-fake-ancestor"):
        findings.unread()
    if not options.has("--cached"):
        findings.write(checkout_top(folder), folder)


def _worktree(arguments: Sequence[str], folder: str, findings: Findings) -> None:
    """Without `--force`, git removes none that has uncommitted work."""
    findings.unread()
    options = parse_options(arguments)
    if options.operands[:1] in (["remove"], ["move"]) and len(options.operands) > 1:
        path = findings.remove(_worktree_named(options.operands[1], folder), folder)
        if options.operands[0] == "move":
            findings.act(FileEffect.MOVE, path)
        elif options.has("-f --force"):
            findings.act(FileEffect.REMOVE, path)


def _worktree_named(word: str, folder: str) -> str:
    """Git takes a worktree's path, or the end of it."""
    if UNKNOWN in word or folder == UNKNOWN:
        return UNKNOWN
    place = place_of(folder)
    worktrees = [each for each in checkouts_of(place) if each != place.project]
    named = [each for each in worktrees if each.endswith(os.sep + os.path.normpath(word))]
    named += [each for each in worktrees if each == os.path.realpath(absolute(word, folder))]
    return named[0] if named else UNKNOWN


_READERS: Mapping[str, Callable[[Sequence[str], str, Findings], None]] = {
    "apply": _apply,
    "checkout": _checkout,
    "clean": _clean,
    "mv": _mv,
    "reset": _reset,
    "restore": _restore,
    "rm": _rm,
    "stash": _stash,
    "switch": _switch,
    "worktree": _worktree,
}
