"""Recognises folders that a sync service copies between PCs, and the conflict copies it leaves there."""

import os
import re
from contextlib import suppress

_BY_NAME = {
    "OneDrive": re.compile(r"onedrive( ?-.*)?", re.IGNORECASE),
    "Dropbox": re.compile(r"dropbox( \(.*\)|-.*)?", re.IGNORECASE),
    "iCloud": re.compile(r"mobile documents|icloud ?drive", re.IGNORECASE),
}
_MARKERS = {"Syncthing": ".stfolder", "Dropbox": ".dropbox.cache"}
_CONFLICT = r"\.sync-conflict-.*| \(.*\)| \d+"


def sync_service(path: str) -> str | None:
    folder, below = os.path.split(os.path.realpath(path))
    while below:
        below = os.path.basename(folder)
        for service, name in _BY_NAME.items():
            if name.fullmatch(below):
                return service
        for service, marker in _MARKERS.items():
            if os.access(os.path.join(folder, marker), os.F_OK):
                return service
        folder = os.path.dirname(folder)
    return None


def conflict_copies(path: str) -> list[str]:
    """Files beside this one that are named as the services name its copies."""
    folder, name = os.path.split(path)
    stem, ending = map(re.escape, os.path.splitext(name))
    # OneDrive only appends the PC's name, which elsewhere would fit too many files.
    marks = _CONFLICT + ("|-.+" if sync_service(path) == "OneDrive" else "")
    with suppress(OSError):
        names = sorted(os.listdir(folder))
        return [os.path.join(folder, other) for other in names if re.fullmatch(f"{stem}(?:{marks}){ending}", other)]
    return []
