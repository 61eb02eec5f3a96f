"""Recognises folders that a sync service copies between PCs, and the conflict copies it leaves there."""

import os
import re
from contextlib import suppress

from runtime.system.paths import lineage

_BY_NAME = {
    "OneDrive": re.compile(r"onedrive( ?-.*)?", re.IGNORECASE),
    "Dropbox": re.compile(r"dropbox( \(.*\)|-.*)?", re.IGNORECASE),
    "iCloud": re.compile(r"mobile documents|icloud ?drive", re.IGNORECASE),
}
_MARKERS = {"Syncthing": ".stfolder", "Dropbox": ".dropbox.cache"}
_CONFLICT = r"\.sync-conflict-.*| \(.*\)| \d+"


def sync_service(path: str) -> str | None:
    """The name of the service that copies this file, if one does."""
    return sync_service_at(os.path.dirname(os.path.realpath(path)))


def sync_service_at(folder: str) -> str | None:
    """The name of the service that copies the files in this folder, if one does."""
    for each in lineage(os.path.realpath(folder)):
        for service, name in _BY_NAME.items():
            if name.fullmatch(os.path.basename(each)):
                return service
        for service, marker in _MARKERS.items():
            if os.access(os.path.join(each, marker), os.F_OK):
                return service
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
