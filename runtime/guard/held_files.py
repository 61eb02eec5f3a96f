"""Finds the locks that stand on what a command writes."""

import os
from typing import NamedTuple

from runtime.changes.plain_files import contents_of, is_generated
from runtime.changes.scan_choice import FILES_LIMIT
from runtime.guard.effects import Effects
from runtime.locks.claim import Claim
from runtime.locks.exclusion import LockFiles
from runtime.locks.inspection import Inspector
from runtime.shell.actions import FileAction, FileEffect
from runtime.system.paths import Target, TargetSet


class Lock(NamedTuple):
    """A live lock, in this database or in a lock file from elsewhere."""

    partner: str
    target: Target
    claim: Claim | None


def locks_on(targets: list[Target], held: list[Claim], files: LockFiles, inspector: Inspector) -> list[Lock]:
    """The live locks on the targets. `held` are the database's. A folder of packages is not searched for lock files."""
    if not targets:
        return []
    wanted = TargetSet(targets)
    claims = [claim for claim in held if wanted.overlaps(claim.target) and not inspector.has_ended(claim)]
    known = {claim.identity for claim in held}
    searched = [target for target in targets if not (target.is_folder and is_generated(target.path))]
    others = [lock for lock in files.locks_on(*searched) if lock.identity not in known and not inspector.is_over(lock)]
    return [Lock(claim.partner, claim.target, claim) for claim in claims] + [
        Lock(lock.partner, lock.target, None) for lock in others
    ]


def written_targets(effects: Effects) -> list[Target]:
    """What the command would write. A folder stands for those of its files that the action selects."""
    targets = [Target(action.path, os.path.isdir(action.path)) for action in effects.file_actions]
    return list(dict.fromkeys(targets + [Target(path, False) for path in effects.written_by_git]))


def written_under(lock: Lock, effects: Effects) -> list[Target]:
    """What the command would write of all that the lock covers."""
    held = lock.target
    written = [Target(path, False) for path in effects.written_by_git if held.covers(Target(path, False))]
    for action in effects.file_actions:
        target = Target(action.path, os.path.isdir(action.path))
        inner = target if held.covers(target) else held
        is_there = inner == target or (target.covers(held) and os.path.lexists(held.path))
        if action.effect in (FileEffect.MOVE, FileEffect.REMOVE):
            is_there = is_there and os.path.lexists(inner.path)
        if is_there and _reaches(action, inner):
            written.append(inner)
    return written


def _reaches(action: FileAction, target: Target) -> bool:
    if not target.is_folder or action.selects is None:
        return action.reaches(target.path)
    return any(map(action.reaches, contents_of(target.path, FILES_LIMIT, but="").files))
