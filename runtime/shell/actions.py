"""What a command visibly does, step by step, for the guard to judge.

The paths of a `Reading` err on the wide side, so that nothing is lost. An action errs on the narrow side, so that no
harmless command is refused: what is in doubt is no action.
"""

from collections.abc import Callable, Sequence
from enum import Enum, auto
from typing import NamedTuple

from runtime.system.paths import is_inside

FORCE_VARIABLE = "BACH_FORCE"

PathTest = Callable[[str], bool]


class FileEffect(Enum):
    """What becomes of a file."""

    CHANGE = auto()
    """It is edited or added to, and what it held may stay."""
    OVERWRITE = auto()
    MOVE = auto()
    REMOVE = auto()


class FileAction(NamedTuple):
    """A step that acts on a file, or on the files below a folder."""

    effect: FileEffect
    path: str
    selects: PathTest | None = None
    """Which of the files below the folder it takes, if not all."""

    def reaches(self, file: str) -> bool:
        return is_inside(file, self.path) and (self.selects is None or self.selects(file))


class GitAction(NamedTuple):
    """A git command that may write. Only git can tell which files it means."""

    command: str
    arguments: Sequence[str]
    folder: str
    input_text: str | None = None
    input_file: str | None = None


Action = FileAction | GitAction
