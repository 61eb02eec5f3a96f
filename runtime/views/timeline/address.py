"""Where the live page is served: a port on loopback, and the token that its address must hold.

Both are kept in a private file, so that a page which is open finds its server again after a restart.
"""

import re
import secrets
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from runtime.config.settings import Settings, make_private_folder
from runtime.service.instance_lock import InstanceLock
from runtime.system.atomic_files import put
from runtime.system.errors import BachError, explaining

LOOPBACK = "127.0.0.1"
_ADDRESS = re.compile(rf"http://{re.escape(LOOPBACK)}:([0-9]{{1,5}})/\?token=([\w-]{{32}})\s*", re.ASCII)
_STARTING_SECONDS = 3


class Address(NamedTuple):
    """The live page's address. It is a secret, as the token is."""

    port: int
    token: str

    def __repr__(self) -> str:
        return f"Address(port={self.port}, ...)"

    @property
    def url(self) -> str:
        return f"http://{LOOPBACK}:{self.port}/?token={self.token}"


class Listener(NamedTuple):
    """The live page's address, and its socket unless another process serves it already."""

    address: Address
    socket: socket.socket | None


@contextmanager
def listening(settings: Settings, port: int | None = None) -> Iterator[Listener]:
    """Listens on this port, or else on the last one, or else on any. A home has one server at a time."""
    with explaining(f"use {settings.data()}"):
        make_private_folder(settings.data())
    file, lock = settings.data("timeline-address"), InstanceLock(settings.data("timeline.lock"))
    if not lock.take():
        yield Listener(_address_of_running_server(file, port), None)
        return
    try:
        last = _read(file)
        with _socket_on(port, last) as listener:
            bound = listener.getsockname()[1]
            # Whoever has taken the last port may have been sent the token by a page that was still open.
            address = last if last and last.port == bound else Address(bound, secrets.token_urlsafe(24))
            with explaining(f"write {file}"):
                put(file, f"{address.url}\n".encode(), like=0o600)
            yield Listener(address, listener)
    finally:
        lock.release()


def _socket_on(port: int | None, last: Address | None) -> socket.socket:
    if port is None and last:
        with suppress(OSError, OverflowError):
            return socket.create_server((LOOPBACK, last.port))
    try:
        return socket.create_server((LOOPBACK, port or 0))
    except OSError as error:
        cause = str(error.strerror).partition(" (while")[0].rstrip(".")
        raise BachError(f"Cannot listen on port {port or 0}: {cause}.", "Choose another with --port.") from error


def _address_of_running_server(file: str, port: int | None) -> Address:
    deadline = time.monotonic() + _STARTING_SECONDS
    while not (address := _read(file)):
        if time.monotonic() > deadline:
            raise BachError(f"A live timeline is running, but its address in {file} is gone.", "Start that one anew.")
        time.sleep(0.05)
    if port not in (None, address.port):
        raise BachError(f"A live timeline is running on port {address.port}.", "End it first, or leave --port out.")
    return address


def _read(file: str) -> Address | None:
    with suppress(OSError), open(file, encoding="ascii", errors="replace") as text:
        if match := _ADDRESS.fullmatch(text.read(200)):
            return Address(int(match[1]), match[2])
    return None
