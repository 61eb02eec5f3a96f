"""Downloads the files of one connector's messages into bach's home."""

import mimetypes
import os
import threading
from contextlib import suppress
from functools import partial

from runtime.bridge.connector_session import ConnectorSession
from runtime.bridge.connectors.connector import ConnectorError
from runtime.bridge.router import Router
from runtime.bridge.tenure import TorchTenure
from runtime.bridge.work_period import IDLE_SECONDS
from runtime.config.settings import make_private_folder
from runtime.eventlog.engine import Engine
from runtime.partners.chat_files import RECEIVED_LIMIT, forget_old_files, received_folder
from runtime.partners.deliveries import Deliveries, Delivery
from runtime.partners.extras import ChatFile
from runtime.system.text import mebibytes
from statemachines.delivery import DELIVERY, Effect, State, Trigger

TRIES = 6
_EXTENSIONS = {"audio/ogg": ".ogg", "image/webp": ".webp", "text/markdown": ".md", "text/x-signal-plain": ".txt"}
"""Beside those that Python knows."""


class Fetcher:
    """The work of one connector's downloading thread. A download that is cut off is repeated by the next tenure."""

    def __init__(self, engine: Engine, router: Router, session: ConnectorSession, tenure: TorchTenure) -> None:
        self.has_work = threading.Event()
        self._engine = engine
        self._deliveries = Deliveries(engine)
        self._router = router
        self._session = session
        self._tenure = tenure

    def run_once(self) -> None:
        """Fetches the files of the oldest message that has some, or waits for one."""
        self.has_work.clear()
        waiting = [each for each in self._deliveries.in_state(State.FETCHING) if each.connector == self._session.name]
        if not waiting:
            self.has_work.wait(IDLE_SECONDS)
            return
        message = waiting[0]
        forget_old_files(self._engine.settings)
        files = []
        for file in message.extras.files:
            if (fetched := self._fetch(message, file)) is None:
                return
            files.append(fetched)
        if not self._tenure.is_over:
            self._tenure.retry_until_recorded(lambda: self._record(message, tuple(files)), self._session.complain)
            self._router.route(self._session.name)

    def _fetch(self, message: Delivery, file: ChatFile) -> ChatFile | None:
        """The file with its path or its trouble. None if the tenure is over, or the message waits for it no more."""
        if (file.attachment.size or 0) > RECEIVED_LIMIT:
            return file._replace(trouble=f"It is over the limit of {mebibytes(RECEIVED_LIMIT)}.")
        name = os.urandom(6).hex() + _extension(file.attachment.media_type)
        path = os.path.join(received_folder(self._engine.settings), name)
        failures = 0
        while self._tenure.wait_for_torch():
            try:
                self._download(file, path)
                return file._replace(path=path)
            except ConnectorError as error:
                with suppress(OSError):
                    os.unlink(path)
                failures += 1
                report = partial(self._report_failure, message, error, failures)
                effects = self._tenure.retry_until_recorded(report, self._session.complain)
                if Effect.GIVE_UP_FILE in effects:
                    return file._replace(trouble=error.cause)
                if Effect.FETCH_AGAIN not in effects:
                    return None
                self._tenure.sleep(max(self._session.pause_after(failures), error.retry_after))
        return None

    def _report_failure(self, message: Delivery, error: ConnectorError, try_number: int) -> tuple[str, ...]:
        """Returns the effects."""
        facts = {"cause": error.cause, "lasting": error.lasting, "try_number": try_number, "tries": TRIES}
        with self._engine.transaction(DELIVERY):
            now = self._deliveries.get(message.id)
            moved = self._deliveries.fire(now, Trigger.FETCH_FAILED, facts) if now else None
        return moved.effects if moved else ()

    def _download(self, file: ChatFile, path: str) -> None:
        with self._session.calling():
            try:
                make_private_folder(os.path.dirname(path))
                with open(path, "wb") as copy:
                    self._session.connector.download(file.attachment, copy, RECEIVED_LIMIT)
                    copy.flush()
                    os.fsync(copy.fileno())
            except OSError as error:
                raise ConnectorError(f"It cannot be stored: {error.strerror}.") from None

    def _record(self, message: Delivery, files: tuple[ChatFile, ...]) -> None:
        fetched = sum(bool(file.path) for file in files)
        facts = {"length": len(message.text.strip()), "files": fetched, "missing": len(files) - fetched}
        with self._engine.transaction(DELIVERY):
            if (now := self._deliveries.get(message.id)) and not DELIVERY.is_late(now.state, Trigger.FETCHED):
                amended = self._deliveries.amend(now, now.text, now.extras._replace(files=files))
                handlers = self._router.handlers_for(self._router.meaning_of(amended))
                self._deliveries.fire(amended, Trigger.FETCHED, facts, handlers)


def _extension(media_type: str) -> str:
    """From a fixed table, since no word of a chat may become a part of a path. Clients know a picture by it."""
    kind = media_type.partition(";")[0].strip().lower()
    fallback = ".txt" if kind.startswith("text/") else ".bin"
    return _EXTENSIONS.get(kind) or mimetypes.MimeTypes().guess_extension(kind) or fallback
