"""What must hold across instances. No table can say it, since a table sees one instance at a time.

This is a second opinion for replay, and shares no code with the queue that grants locks.
"""

from statemachines.core import Facts
from statemachines.lock import State

_LOCKED = State.LOCKED  # looking up a member is slow, and replay asks for every event


def _may_share(first: Facts, second: Facts) -> bool:
    """Whether two overlapping locks may be held at once.

    They may if they are of one request, if one was taken inside the other, or if they are one agent's and not bound
    to two of its processes.
    """
    if first["token"] == second["token"]:
        return True
    if first["partner"] != second["partner"] and first["partner"] not in second.get("kin", ()):
        return False
    is_edit = first.get("call") is not None or second.get("call") is not None
    return is_edit or first["process"] is None or first["token"] in second["under"]


def _contains(folder: str, path: str) -> bool:
    """With either separator, since a log may come from another system. A root ends in one already."""
    if folder.endswith(("/", "\\")):
        return path.startswith(folder)
    return path == folder or path.startswith((f"{folder}/", f"{folder}\\"))


class Holders:
    """Checks that a path never has two holders, nor a folder and a path in it.

    A holder is the facts that a lock instance keeps.
    """

    def __init__(self) -> None:
        self._by_path: dict[str, dict[str, Facts]] = {}
        self._folders: dict[str, Facts] = {}

    def move(self, instance: str, source: str, dest: str, holder: Facts) -> Facts | None:
        """Follows one transition of a lock. Returns a holder that should have kept it from being granted."""
        rival = None
        if source == _LOCKED:
            self._remove(instance, holder)
        elif dest == _LOCKED:
            rival = self._rival_of(holder)
        if dest == _LOCKED:
            self.add(instance, holder)
        return rival

    def add(self, instance: str, holder: Facts) -> None:
        """Notes a holder without checking it."""
        self._by_path.setdefault(holder["path"], {})[instance] = holder
        if holder["folder"]:
            self._folders[instance] = holder

    def _remove(self, instance: str, holder: Facts) -> None:
        self._folders.pop(instance, None)
        held = self._by_path.get(holder["path"], {})
        held.pop(instance, None)
        if not held:
            self._by_path.pop(holder["path"], None)

    def _rival_of(self, holder: Facts) -> Facts | None:
        path = holder["path"]
        overlapping = list(self._by_path.get(path, {}).values())
        for folder in self._folders.values():
            if _contains(folder["path"], path):
                overlapping.append(folder)
        if holder["folder"]:
            for held_path, held in self._by_path.items():
                if _contains(path, held_path):
                    overlapping.extend(held.values())
        for other in overlapping:
            if not _may_share(other, holder):
                return other
        return None
