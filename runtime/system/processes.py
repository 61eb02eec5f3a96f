"""Names a process so that another can later tell whether it still lives.

A PID alone proves nothing: numbers are reused, and mean something else on another PC, after a reboot
or in a container. An identity is `host/boot/namespace/pid/start`. Linux is asked through /proc,
because importing psutil would cost every command 28 ms.
"""

import os
import sys
import zlib
from contextlib import suppress
from functools import cache

if sys.platform == "linux":

    def _read(path: str) -> bytes:
        with open(path, "rb", buffering=0) as file:
            return file.read()

    def _stat(pid: int) -> list[bytes]:
        return _read(f"/proc/{pid}/stat").rpartition(b")")[2].split()

    def _start(pid: int) -> str | None:
        """None if the process has ended; an OSError if that cannot be told."""
        try:
            fields = _stat(pid)
        except (FileNotFoundError, ProcessLookupError):
            try:
                os.kill(pid, 0)  # /proc can be mounted to hide other users' processes
            except ProcessLookupError:
                return None
            raise
        return None if fields[0] in (b"Z", b"X") else fields[19].decode()

    def parent_of(pid: int) -> int:
        """0 if there is none, or it cannot be told."""
        with suppress(OSError):
            return int(_stat(pid)[1])
        return 0

    def command_of(pid: int) -> list[str]:
        with suppress(OSError):
            return os.fsdecode(_read(f"/proc/{pid}/cmdline")).rstrip("\0").split("\0")
        return []

    def has_variable(pid: int, name: str) -> bool:
        with suppress(OSError):
            return f"\0{name}=".encode() in b"\0" + _read(f"/proc/{pid}/environ")
        return False

    def is_on_terminal(pid: int) -> bool:
        """Whether its input and its output are both a terminal."""
        with suppress(OSError):
            return all(os.readlink(f"/proc/{pid}/fd/{fd}").startswith(("/dev/pts/", "/dev/tty")) for fd in (0, 1))
        return False

    def _machine_boot_namespace() -> tuple[bytes, str, str]:
        machine, boot, namespace = b"", "", ""
        with suppress(OSError):
            machine = _read("/etc/machine-id")
        with suppress(OSError):
            boot = _read("/proc/sys/kernel/random/boot_id").decode()[:8]
            namespace = str(os.stat("/proc/self/ns/pid").st_ino)
        return machine, boot, namespace

else:
    import psutil

    def _start_date(process: psutil.Process) -> float:
        """The date that the kernel noted at the start, which no later step of the clock changes."""
        if sys.platform == "darwin":
            # `create_time()` adds the size of any step since psutil was imported. Nothing public gives the plain value.
            return float(process._proc.create_time(monotonic=True))  # type: ignore[attr-defined]
        else:  # noqa: RET505
            return process.create_time()

    def _start(pid: int) -> str | None:
        """None if the process has ended; an OSError if that cannot be told."""
        try:
            process = psutil.Process(pid)
            return None if process.status() == psutil.STATUS_ZOMBIE else f"{_start_date(process):.2f}"
        except psutil.NoSuchProcess:
            return None
        except psutil.Error as error:
            raise PermissionError(str(error)) from error

    def parent_of(pid: int) -> int:
        """0 if there is none, or it cannot be told."""
        with suppress(psutil.Error):
            if sys.platform != "win32":  # `parent()` disowns a child that began after the clock was set back
                return psutil.Process(pid).ppid()
            parent = psutil.Process(pid).parent()  # on Windows the PID alone may be a dead parent's, and reused
            return parent.pid if parent else 0
        return 0

    def command_of(pid: int) -> list[str]:
        with suppress(psutil.Error, OSError):
            return psutil.Process(pid).cmdline()
        return []

    def has_variable(pid: int, name: str) -> bool:
        with suppress(psutil.Error, OSError):
            return name in psutil.Process(pid).environ()
        return False

    def is_on_terminal(pid: int) -> bool:
        """Here nothing tells whether another process's input or output is a pipe, so it may be."""
        return False

    def _machine_boot_namespace() -> tuple[bytes, str, str]:
        return b"", "", ""  # start times here are dates, which no later boot repeats


def has_option(pid: int, *options: str) -> bool:
    """Whether it was started with one of these, perhaps with a value after `=`."""
    return any(word.partition("=")[0] in options for word in command_of(pid))


def host_name() -> str:
    if sys.platform != "win32":
        return os.uname().nodename
    import socket

    return socket.gethostname()


@cache
def _here() -> tuple[str, str, str]:
    machine, boot, namespace = _machine_boot_namespace()
    return f"{zlib.crc32(os.fsencode(host_name()) + machine):08x}", boot, namespace


def identify(pid: int) -> str | None:
    """The identity of a live process."""
    with suppress(OSError):
        if start := _start(pid):
            return "/".join((*_here(), str(pid), start))
    return None


@cache
def _own(pid: int) -> str:
    return identify(pid) or f"unknown///{pid}/"


def this_process() -> str:
    return _own(os.getpid())


def pid_of(identity: str) -> int:
    return int(identity.split("/")[3])


def is_alive(identity: str | None) -> bool | None:
    """None when this process cannot know: there is no identity, it is from elsewhere, or its start is in doubt."""
    try:
        host, boot, namespace, pid, start = (identity or "").split("/")
        if host != _here()[0] or int(pid) <= 0:
            return None
        if boot != _here()[1]:
            return False if boot and _here()[1] else None
        if namespace != _here()[2]:
            return None
        actual_start = _start(int(pid))
        if sys.platform == "darwin" and actual_start and float(actual_start) < float(start):
            # Release 0.1 stored too late a start after a step of the clock. A reused PID would have a later one still.
            return None
        return actual_start == start
    except (ValueError, OverflowError, OSError):
        return None
