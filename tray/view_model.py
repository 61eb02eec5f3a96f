"""What the supervisor sends to the icon. It stands apart so that the icon's process loads no database code."""

from dataclasses import dataclass
from enum import StrEnum, auto

from statemachines.tray import Trigger


class IconStyle(StrEnum):
    """Which picture the icon shows."""

    HOLDING = auto()
    WAITING = auto()
    UNSURE = auto()
    PAUSED = auto()
    FAILED = auto()


@dataclass(frozen=True)
class View:
    """All that the icon and its menu show. It reaches the icon as JSON, so compare its enums there with `==`."""

    look: IconStyle
    state: str
    torch: str
    partners: list[str]
    locks: list[str]
    triggers: list[Trigger]
    """The menu items that would do something now."""
    log: str
    timeline: str
    """Where Open timeline writes the page that leads to the live one."""
