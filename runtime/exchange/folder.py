"""The exchange in a synced folder: one file for each status and each parcel, in `exchange/` beside the claims."""

import os
from contextlib import suppress

from runtime.exchange.store import Entry, ExchangeStore
from runtime.system.atomic_files import put, remove, staged_path
from runtime.system.sharing import retry_while_shared
from runtime.torch.folder import reaching


class FolderExchange(ExchangeStore):
    """`token` names this installation's staged file, so that a kill leaves one at most, which the next write takes."""

    def __init__(self, torch_folder: str, token: str) -> None:
        self._torch_folder = torch_folder
        self._folder = os.path.join(torch_folder, "exchange")
        self._token = token

    def entries(self) -> list[Entry]:
        found = []
        with reaching(self._torch_folder):
            if not os.path.exists(self._folder):
                os.stat(self._torch_folder)  # which may only be unmounted
                return []
            with os.scandir(self._folder) as files:
                for file in files:
                    with suppress(FileNotFoundError):
                        if file.is_file(follow_symlinks=False):
                            info = file.stat()
                            found.append(Entry(file.name, info.st_size, f"{info.st_mtime_ns} {info.st_ino}"))
        return sorted(found)

    def read(self, entry: Entry) -> bytes:
        """A file that cannot be read now, as while it is downloaded, must not hold up the others."""
        with suppress(OSError), retry_while_shared(lambda: open(os.path.join(self._folder, entry.name), "rb")) as file:
            return file.read(entry.size)
        return b""

    def write(self, name: str, content: bytes) -> None:
        with reaching(self._torch_folder):
            with suppress(FileExistsError):
                os.mkdir(self._folder)
            remove(staged_path(self._folder, self._token))
            put(os.path.join(self._folder, name), content, self._token)

    def remove(self, names: list[str]) -> None:
        with reaching(self._torch_folder):
            for name in names:
                remove(os.path.join(self._folder, name))
