"""What must hold across instances. No table can say it, since a table sees one instance at a time.

This is a second opinion for replay, and shares no code with the queue that grants locks.
"""

from statemachines.core import Facts


def _may_share(first: Facts, second: Facts) -> bool:
    """One request, a lock taken inside another, or locks of one agent that are not bound to two of its processes."""
    if first["token"] == second["token"]:
        return True
    if first["partner"] != second["partner"] and first["partner"] not in second.get("kin", ()):
        return False
    is_edit = first.get("call") is not None or second.get("call") is not None
    return is_edit or first["process"] is None or first["token"] in second["under"]


def _contains(folder: str, path: str) -> bool:
    return path.startswith(folder) and (path[len(folder) : len(folder) + 1] in "/\\" or folder[-1:] in "/\\")


class Holders:
    """Never two holders of one path, or of a folder and a path in it. A holder is what a lock instance keeps."""

    def __init__(self) -> None:
        self._by_path: dict[str, dict[str, Facts]] = {}
        self._folders: dict[str, Facts] = {}

    def enter(self, instance: str, holder: Facts) -> Facts | None:
        """Returns a holder that should have kept it out."""
        path = holder["path"]
        rivals = [*self._by_path.get(path, {}).values()]
        if self._folders:
            rivals += [folder for folder in self._folders.values() if _contains(folder["path"], path)]
        if holder["folder"]:
            rivals += [each for at, held in self._by_path.items() if _contains(path, at) for each in held.values()]
            self._folders[instance] = holder
        self._by_path.setdefault(path, {})[instance] = holder
        return next((rival for rival in rivals if not _may_share(rival, holder)), None) if rivals else None

    def leave(self, instance: str, holder: Facts) -> None:
        self._folders.pop(instance, None)
        held = self._by_path.get(holder["path"], {})
        held.pop(instance, None)
        if not held:
            self._by_path.pop(holder["path"], None)
