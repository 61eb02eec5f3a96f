"""Works out what the git commands of one shell command would do in one checkout, without running any.

It follows the index from one command to the next. So `git add mine && git commit` takes what another has staged, and
`git reset && git add mine && git commit` does not. Where git itself refuses to overwrite uncommitted work, as in a
merge or `git rm` without `-f`, nothing is taken.
"""

import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from runtime.changes.git_files import GitFiles, Listing
from runtime.changes.plain_files import has_protocol_name
from runtime.guard.effects import Effects, Harm, Switch, Taking
from runtime.guard.file_versions import Side
from runtime.guard.git_questions import GitQuestions
from runtime.shell.actions import FileAction, FileEffect, GitAction
from runtime.shell.findings import UNKNOWN
from runtime.shell.options import Options, parse_options
from runtime.system.git import GitFailed
from runtime.system.paths import lineage
from runtime.system.place import Place

_EVERYTHING = (":/",)
_DOES_NOTHING = "-h --help --dry-run -p --patch --interactive --pathspec-from-file"
"""With these a command only prints, needs a terminal, or takes files that cannot be told."""
_VALUED = {
    "apply": "-p -C --directory --exclude --include --whitespace",
    "checkout": "-b -B --orphan",
    "clean": "-e --exclude",
    "commit": "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --cleanup --reuse-message",
    "merge": "-m -s -X -F",
    "restore": "-s --source",
    "stash": "-m --message",
    "switch": "-c -C --create --force-create --orphan",
}
_ATTACHED = {"commit": "-S -u"}
_MARKS = {
    "merge": ("MERGE_HEAD",),
    "rebase": ("rebase-merge", "rebase-apply"),
    "cherry-pick": ("CHERRY_PICK_HEAD",),
    "revert": ("REVERT_HEAD",),
    "am": ("rebase-apply",),
}
_RESTORE = "git restore -- {}"
_RESET = "git restore --staged --worktree -- {}"


class GitEffects:
    """One checkout, as the commands so far would leave it. Its methods raise `GitFailed` if git has no answer."""

    def __init__(self, place: Place, effects: Effects, seconds: float) -> None:
        self._place = place
        self._effects = effects
        self._seconds = seconds
        self._files = GitFiles(place.checkout, seconds)
        self._commands_so_far = 0
        self._has_added = False
        self._switch: Switch | None = None
        self._readers: dict[str, Callable[[GitAction, Options], None]] = {
            "add": self._add,
            "stage": self._add,
            "apply": self._apply,
            "bisect": self._bisect,
            "checkout": self._checkout,
            "checkout-index": self._checkout_index,
            "clean": self._clean,
            "commit": self._commit,
            "read-tree": self._read_tree,
            "reset": self._reset,
            "restore": self._restore,
            "rm": self._rm,
            "stash": self._stash,
            "switch": self._switch_branch,
            **dict.fromkeys([*_MARKS, "pull"], self._merge),
        }

    def follow(self, action: GitAction) -> None:
        if action.command not in self._readers and (alias := self._git(action).alias(action.command)):
            action = action._replace(command=alias[0], arguments=[*alias[1:], *action.arguments])
        command = action.command
        options = parse_options(action.arguments, _VALUED.get(command, ""), attached=_ATTACHED.get(command, ""))
        self._commands_so_far += 1
        if command in self._readers and (command == "apply" or not options.has(_DOES_NOTHING)):
            self._readers[command](action, options)

    def finish(self) -> None:
        """Notes what the last command would leave staged, and on which branch."""
        if self._has_added:
            added = [path for path, side in self._staged.items() if side is Side.DISK]
            self._effects.takings += [
                Taking(Harm.STAGE, path, Side.INDEX, Side.DISK, "git add -- {}") for path in added
            ]
        if self._switch:
            self._effects.switches.append(self._switch)

    # The checkout

    @cached_property
    def _listing(self) -> Listing:
        return self._files.uncommitted()

    @cached_property
    def _staged_at_first(self) -> set[str]:
        return set(self._listing.staged)

    @cached_property
    def _staged(self) -> dict[str, Side]:
        """The files whose index differs from HEAD. `DISK` stands for one that this command adds."""
        return dict.fromkeys(self._listing.staged, Side.INDEX)

    def _git(self, action: GitAction) -> GitQuestions:
        return GitQuestions(self._place.checkout, action.folder, self._seconds)

    def _matching(self, action: GitAction, pathspecs: Sequence[str]) -> Collection[str]:
        return self._git(action).matching(pathspecs, has_head=self._listing.head is not None)

    def _uncommitted(self, action: GitAction, pathspecs: Sequence[str], with_untracked: bool = False) -> list[str]:
        files: Iterable[str] = self._listing.files
        if pathspecs != _EVERYTHING:
            matching = self._matching(action, pathspecs)
            files = [path for path in files if path in matching]
        return [path for path in files if with_untracked or self._is_tracked(path)]

    def _is_tracked(self, path: str) -> bool:
        return path in self._staged or self._listing.files[path] is not None

    def _unstage(self, paths: Iterable[str]) -> None:
        for path in paths:
            self._staged.pop(path, None)

    def _take_all(self, harm: Harm, paths: list[str], narrower: str | None) -> None:
        """The files go back to a commit, on the disk and in the index."""
        for path in paths:
            # Git's stash takes no pathspec for a file whose removal is staged.
            is_nameless = harm is Harm.STASH and path in self._staged_at_first and not os.path.lexists(path)
            self._effects.takings.append(Taking(harm, path, Side.HEAD, Side.DISK, None if is_nameless else narrower))
        self._effects.written_by_git.update(paths)
        self._unstage(paths)

    def _take_unstaged(self, harm: Harm, paths: list[str], narrower: str) -> None:
        """The files go back to what the index has."""
        for path in paths:
            if self._staged.get(path) is not Side.DISK:
                base = self._staged.get(path, Side.HEAD)
                self._effects.takings.append(Taking(harm, path, base, Side.DISK, narrower))
                self._effects.written_by_git.add(path)

    def _write_commit(self, action: GitAction, revision: str, pathspecs: Sequence[str]) -> None:
        """The clean files that differ in that commit are written too."""
        head, commit = self._listing.head, self._git(action).commit_named(revision)
        if head and commit and commit != head:
            differing = set(self._files.differing(head, commit))
            if pathspecs != _EVERYTHING:
                differing.intersection_update(self._matching(action, pathspecs))
            self._effects.written_by_git |= differing

    # Staging and committing

    def _add(self, action: GitAction, options: Options) -> None:
        if options.has("-n -i -e -N --edit --intent-to-add --refresh"):
            return
        pathspecs = options.operands or (_EVERYTHING if options.has("-A --all -u --update") else ())
        added = self._uncommitted(action, pathspecs, with_untracked=not options.has("-u --update"))
        self._staged.update(dict.fromkeys(added, Side.DISK))
        self._has_added = True
        if options.has("-f --force"):
            for path in self._git(action).untracked(pathspecs, ["--ignored", "--exclude-standard"]):
                self._effects.takings.append(Taking(Harm.STAGE, path, Side.HEAD, Side.DISK, None))

    def _commit(self, action: GitAction, options: Options) -> None:
        if options.has("--short --porcelain"):
            return
        named = self._uncommitted(action, _EVERYTHING if options.has("-a --all") else options.operands)
        self._staged.update(dict.fromkeys(named, Side.DISK))
        takes_only_named = (options.operands and not options.has("-i --include")) or options.has("-o --only")
        amend = " --amend" if options.has("--amend") else ""
        narrower: str | None = f"git commit{amend} -m ... -- {{}}"
        if self._git(action).is_under_way(*_MARKS["merge"], *_MARKS["cherry-pick"]):  # then git takes no paths
            narrower = None
        self._commit_staged(named if takes_only_named else list(self._staged), narrower)

    def _commit_staged(self, paths: list[str], narrower: str | None) -> None:
        for path in paths:
            side = self._staged.pop(path)
            is_untracked = self._listing.files[path] is None and path not in self._staged_at_first
            self._effects.takings.append(Taking(Harm.COMMIT, path, Side.HEAD, side, narrower, is_untracked))

    # Discarding

    def _reset(self, action: GitAction, options: Options) -> None:
        revision, pathspecs = self._revision_and_pathspecs(action, options)
        if options.has("--hard"):
            self._take_all(Harm.DISCARD, self._uncommitted(action, _EVERYTHING), _RESET)
        elif options.has("--merge"):
            self._take_all(Harm.DISCARD, list(self._staged), _RESET)
        elif not options.has("--soft"):
            self._unstage(self._uncommitted(action, pathspecs or _EVERYTHING))
        if options.has("--hard --merge --keep") and revision:
            self._write_commit(action, revision, _EVERYTHING)

    def _read_tree(self, action: GitAction, options: Options) -> None:
        if options.has("--reset") and options.has("-u") and not options.has("-n"):
            self._take_all(Harm.DISCARD, self._uncommitted(action, _EVERYTHING), _RESET)

    def _restore(self, action: GitAction, options: Options) -> None:
        if options.has("-S --staged") and not options.has("-W --worktree"):
            self._unstage(self._uncommitted(action, options.operands))
        elif sources := options.values("-s --source"):
            self._put_back(action, sources[-1], options.operands)
        else:
            self._put_back(action, "HEAD" if options.has("-S --staged") else None, options.operands)

    def _checkout(self, action: GitAction, options: Options) -> None:
        revision, pathspecs = self._revision_and_pathspecs(action, options)
        if pathspecs and not options.has("-b -B --orphan"):
            self._put_back(action, revision, pathspecs)
        else:
            self._switch_branch(action, options)

    def _checkout_index(self, action: GitAction, options: Options) -> None:
        if options.has("-f --force") and not options.has("--prefix --temp"):
            self._put_back(action, None, ["."] if options.has("-a --all") else options.operands)

    def _put_back(self, action: GitAction, revision: str | None, pathspecs: Sequence[str]) -> None:
        """From a commit, or else from the index."""
        paths = self._uncommitted(action, pathspecs)
        if revision is None:
            self._take_unstaged(Harm.DISCARD, paths, _RESTORE)
        else:
            self._take_all(Harm.DISCARD, paths, _RESET if revision == "HEAD" else None)
            self._write_commit(action, revision, pathspecs)

    def _revision_and_pathspecs(self, action: GitAction, options: Options) -> tuple[str | None, Sequence[str]]:
        """For `checkout` and `reset`, whose first operand may be either."""
        operands, arguments = options.operands, list(action.arguments)
        if "--" in arguments:
            revisions = len(operands) - len(arguments[arguments.index("--") + 1 :])
            return operands[0] if revisions else None, operands[revisions:]
        if not operands:
            return None, ()
        if self._git(action).commit_named(operands[0]) or not self._matching(action, operands[:1]):
            return operands[0], operands[1:]
        return None, operands

    def _clean(self, action: GitAction, options: Options) -> None:
        git = self._git(action)
        if options.has("-n -i") or not (options.has("-f --force") or git.setting("clean.requireForce") == "false"):
            return
        listing = [f"--exclude={pattern}" for pattern in options.values("-e --exclude")]
        if options.has("-X"):
            listing.append("--ignored")
        if not options.has("-x"):
            listing.append("--exclude-standard")
        takes_folders = options.has("-d") or bool(options.operands)
        if options.has("-x -X") or not takes_folders:  # so that ignored folders are not listed file by file
            listing.append("--directory")
        takes_repositories = len(options.values("-f --force")) > 1
        for name in git.untracked(options.operands or ["."], listing):
            path = name.rstrip(os.sep)
            if has_protocol_name(path):
                continue
            is_file = not name.endswith(os.sep)
            if is_file or (takes_folders and (takes_repositories or not _is_repository(path))):
                selects = None if takes_repositories else _outside_repositories_below(path)
                self._effects.file_actions.append(FileAction(FileEffect.REMOVE, path, selects))

    def _rm(self, action: GitAction, options: Options) -> None:
        if options.has("-n"):
            return
        uncommitted = self._uncommitted(action, options.operands)
        if options.has("--cached"):
            self._unstage(uncommitted)
        elif options.has("-f --force") or not uncommitted:
            self._take_all(Harm.DISCARD, uncommitted, "git rm -f -- {}")
            self._effects.written_by_git |= set(self._matching(action, options.operands)) - self._listing.files.keys()

    def _stash(self, action: GitAction, options: Options) -> None:
        form = action.arguments[0] if action.arguments and not action.arguments[0].startswith("-") else None
        if form not in (None, "push", "save"):
            return
        operands = options.operands[1:] if form else options.operands
        pathspecs = operands if operands and form != "save" else _EVERYTHING  # `save` takes a message instead
        with_untracked = options.has("-u --include-untracked -a --all")
        paths = self._uncommitted(action, pathspecs, with_untracked)
        narrower = "git stash push -u -- {}" if with_untracked else "git stash push -- {}"
        if options.has("-S --staged"):
            self._take_all(Harm.STASH, [path for path in paths if path in self._staged], narrower)
        elif options.has("-k --keep-index"):
            self._take_unstaged(Harm.STASH, paths, narrower)
        else:
            self._take_all(Harm.STASH, paths, narrower)
        if options.has("-a --all"):
            for name in self._git(action).untracked(pathspecs, ["--ignored", "--exclude-standard", "--directory"]):
                path = name.rstrip(os.sep)
                self._effects.file_actions.append(
                    FileAction(FileEffect.REMOVE, path, _outside_repositories_below(path))
                )

    # Branches and patches

    def _switch_branch(self, action: GitAction, options: Options) -> None:
        if options.has("-f --force --discard-changes"):
            self._take_all(Harm.DISCARD, self._uncommitted(action, _EVERYTHING), _RESET)
        created = options.values("-b -B -c -C --create --force-create --orphan")
        start = options.operands[0] if options.operands else None
        if start:
            self._write_commit(action, start, _EVERYTHING)
        if created and created[-1] != self._place.branch:
            self._go_to(["-B" if options.has("-B -C --force-create") else "-b", created[-1]], start)
        elif options.has("-d --detach"):
            self._go_to(["--detach"], start)
        elif start and start not in ("HEAD", self._place.branch) and not created and self._may_exist(action, start):
            self._go_to(["-b", start.partition("/")[2]] if options.has("-t --track") else [], start)

    def _may_exist(self, action: GitAction, branch: str) -> bool:
        """An earlier command may have made or fetched it."""
        git = self._git(action)
        if UNKNOWN in branch:
            return False
        return self._commands_so_far > 1 or bool(git.commit_named(branch)) or git.remote_has_branch(branch)

    def _go_to(self, options: list[str], start: str | None) -> None:
        if UNKNOWN in "".join([*options, start or ""]):
            options, start = ["--detach"], None
        self._switch = self._switch or Switch(self._place.checkout, tuple(options), start)

    def _bisect(self, action: GitAction, options: Options) -> None:
        match options.operands:
            case ["start", _, _, *_] | ["good" | "bad" | "old" | "new" | "skip" | "run", *_]:
                self._go_to(["--detach"], None)

    def _merge(self, action: GitAction, options: Options) -> None:
        """For all commands that bring in commits."""
        git, command = self._git(action), action.command
        if options.has("--abort --skip --continue --quit"):
            if options.has("--quit") or not git.is_under_way(*_MARKS.get(command, ())):
                return
            if options.has("--continue"):
                self._commit_staged(list(self._staged), None)
            elif command == "rebase":
                self._take_all(Harm.DISCARD, self._uncommitted(action, _EVERYTHING), None)
            else:
                self._take_all(Harm.DISCARD, list(self._staged), None)
            return
        for revision in options.operands[:1] if command in ("merge", "rebase", "cherry-pick", "revert") else ():
            self._bring_in(action, revision)
        if command in ("merge", "rebase", "pull") and not options.has("--no-autostash"):
            is_rebase = command == "rebase" or options.has("-r --rebase") or git.setting("pull.rebase") == "true"
            setting = "rebase.autoStash" if is_rebase and command != "merge" else "merge.autoStash"
            if options.has("--autostash") or git.setting(setting) == "true":
                self._take_all(Harm.STASH, self._uncommitted(action, _EVERYTHING), None)

    def _bring_in(self, action: GitAction, revision: str) -> None:
        """The files that the commit changes are written, or those that its branch does."""
        if commit := self._git(action).commit_named(revision):
            with suppress(GitFailed):  # it has no parent, or nothing in common with HEAD
                is_branch = action.command in ("merge", "rebase")
                base = self._files.fork_point(commit) if is_branch else f"{commit}^"
                self._effects.written_by_git.update(self._files.differing(base, commit))

    def _apply(self, action: GitAction, options: Options) -> None:
        if not options.has("--cached --check --stat --numstat --summary"):
            kept = [f"-p{value}" for value in options.values("-p")]
            kept += [
                f"{name}={value}"
                for name in ("--directory", "--exclude", "--include")
                for value in options.values(name)
            ]
            if not any(UNKNOWN in word for word in kept):
                self._effects.written_by_git |= self._git(action).patched(action, options.operands, kept)


def _is_repository(folder: str) -> bool:
    return os.path.lexists(os.path.join(folder, ".git"))


def _outside_repositories_below(top: str) -> Callable[[str], bool]:
    """Git leaves a repository inside an untracked folder alone."""
    return lambda file: not any(_is_repository(folder) for folder in lineage(file)[1:] if len(folder) >= len(top))
