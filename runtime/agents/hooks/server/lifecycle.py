"""How a hook that has worked alone starts a server for the next, and gets rid of one that has failed it."""

import os
import signal
import sys
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from runtime.config.places import home_and_database
from runtime.config.settings import make_private_folder
from runtime.hook_client.address import SHARED_VARIABLES, read_address, server_folder
from runtime.hook_client.call import HookCall
from runtime.system.processes import is_alive, pid_of

if TYPE_CHECKING:
    import subprocess

RETRY_SECONDS = 30
"""After a start that has led to no server, as on a disk without sockets, hooks wait so long before the next."""
KILL_SECONDS = 1.0
_TO_RUN_PYTHON = ("PATH", "SYSTEMROOT", "LD_LIBRARY_PATH")
_OWN_SETTINGS = ("BACH_HOOK_SERVER", "BACH_HOOK_SERVER_SECONDS", "BACH_PRUNE_AFTER_DAYS")
_FIND_BACH = "import site, sys; sys.path.append(sys.argv[1]); site.main()"
_SERVE = "from runtime.agents.hooks.server.driver import serve; sys.exit(serve(sys.argv[2]))"


def start_note(folder: str) -> str:
    """The file that stands from a start until the server listens, or has found that another does."""
    return os.path.join(folder, "starting")


def start_server(call: HookCall) -> None:
    """Unless another hook has just done so. The server gets no stream, folder or secret of this hook's."""
    folder = server_folder(call.environment, call.folder)
    if (address := read_address(folder)) and is_alive(address.process):
        return
    with suppress(OSError):
        make_private_folder(folder)
        with suppress(FileNotFoundError):
            if abs(time.time() - os.path.getmtime(start_note(folder))) > RETRY_SECONDS:
                os.unlink(start_note(folder))
        open(start_note(folder), "xb").close()
        _spawn(call, folder)


def kill_server(process: str) -> None:
    """Returns when it is dead, and so holds no lock and can do nothing late."""
    deadline = time.monotonic() + KILL_SECONDS
    if is_alive(process):
        with suppress(OSError):
            os.kill(pid_of(process), getattr(signal, "SIGKILL", signal.SIGTERM))
    while is_alive(process) and time.monotonic() < deadline:
        time.sleep(0.002)


def _spawn(call: HookCall, folder: str) -> None:
    passed_on = (*SHARED_VARIABLES, *_TO_RUN_PYTHON, *_OWN_SETTINGS)
    environment = {name: value for name, value in call.environment.items() if name in passed_on or _is_locale(name)}
    home, database = home_and_database(call.environment, call.folder)
    environment |= {"BACH_HOME": home, "BACH_DB": database, "TMPDIR": folder}
    start_detached(_SERVE, folder, environment)


def start_detached(code: str, argument: str, environment: dict[str, str]) -> "subprocess.Popen[bytes]":
    """Runs Python code of this bach in a process of its own, which outlives this one and shares no stream with it."""
    import subprocess

    import runtime

    flags = ["-E", "-P", "-S", "-X", f"utf8={sys.flags.utf8_mode}"]  # as for runtime/hook.py, and with its encoding
    creation_flags = 0
    if sys.platform == "win32":
        creation_flags = subprocess.DETACHED_PROCESS | subprocess.CREATE_NEW_PROCESS_GROUP
    return subprocess.Popen(
        [sys.executable, *flags, "-c", f"{_FIND_BACH}; {code}", os.path.dirname(runtime.__path__[0]), argument],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=os.path.abspath(os.sep),
        env=environment,
        start_new_session=True,
        creationflags=creation_flags,
    )


def _is_locale(name: str) -> bool:
    return name == "LANG" or name.startswith("LC_")
