"""The log file of a role, in BACH's line format. Each role has its own: Windows cannot rotate a shared one."""

import os
from contextlib import suppress

from loguru import logger

from runtime.config.settings import Settings, make_private_folder
from runtime.system.errors import explaining
from runtime.system.text import printable

DAEMON_LOG = "claude_bridge.log"
TRAY_LOG = "tray.log"
_FORMAT = "[{time:YYYY-MM-DD HH:mm:ss}] [{level}] {message}"


def open_log(settings: Settings, name: str) -> None:
    """Sends log lines to the file and to standard output. The caller must hold the role's instance lock."""
    path = settings.data("logs", name)
    logger.configure(handlers=[], patcher=lambda record: record.update({"message": printable(record["message"])}))
    # diagnose=False: the default prints the values of variables, secrets among them.
    logger.add(_echo, format=_FORMAT, diagnose=False, colorize=False)
    with explaining(f"write the log {path}"):
        make_private_folder(os.path.dirname(path))
        template = path.replace("{", "{{").replace("}", "}}")
        logger.add(template, format=_FORMAT, diagnose=False, encoding="utf-8", rotation="5 MB", retention=5)


def _echo(line: str) -> None:
    with suppress(OSError):  # a terminal or pipe that has gone must not disturb the work
        print(line, end="", flush=True)


def silence_log() -> None:
    logger.remove()
