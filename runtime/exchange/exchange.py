"""The exchange as the daemon sees it: a thread that runs the courier's rounds, whoever holds the torch."""

import threading
from collections.abc import Callable
from contextlib import closing

from loguru import logger

from runtime.bridge.config import BridgeConfig
from runtime.bridge.coverage import unread_chat_warnings
from runtime.bridge.health import EXCHANGE, HealthFile
from runtime.eventlog.engine import Engine
from runtime.exchange.choice import open_store
from runtime.exchange.courier import Courier
from runtime.exchange.own_status import installation_id
from runtime.exchange.rounds import POLL_SECONDS, Rounds
from runtime.exchange.sealed_store import SealedStore
from runtime.exchange.sealing import Seal
from runtime.exchange.torch_role import TorchRole
from runtime.system.errors import BachError, DatabaseUnavailable

RETRY_SECONDS = 0.5
TROUBLE_SECONDS = 10.0
"""A trouble is reported once it has lasted this long, since a file may just be on its way."""
LAST_ROUND_SECONDS = 1.0


class Exchange:
    """Runs from the daemon's start to its end. The daemon's loop never waits for it, nor for its store.

    `engine` has a connection of its own. `store` is the name of the torch's store.
    """

    def __init__(
        self,
        engine: Engine,
        store: str,
        config: BridgeConfig,
        torch_role: Callable[[], TorchRole],
        on_arrival: Callable[[], None],
    ) -> None:
        self._engine = engine
        self._clock = engine.clock
        self._store_name = store
        self._config = config
        self._torch_role = torch_role
        self._on_arrival = on_arrival
        self._health = HealthFile(engine.settings, engine.clock, EXCHANGE)
        self._thread = threading.Thread(target=self._run, name="bach-exchange", daemon=True)
        self._woken = threading.Event()
        self._is_ending = False
        self._rounds: Rounds | None = None
        self._courier: Courier | None = None
        self._troubled_since: float | None = None
        self._warnings: list[str] = []

    def start(self) -> None:
        self._thread.start()

    def end(self) -> None:
        """Gives the last round a moment, in which the other PCs learn that this one has stopped."""
        if self._thread.is_alive():
            self._is_ending = True
            self._woken.set()
            self._thread.join(LAST_ROUND_SECONDS)

    def _run(self) -> None:
        with closing(open_store(self._engine.settings, self._store_name)) as plain:
            store = SealedStore(plain, Seal(self._engine.settings.shared_secret))
            plain.watch(self._woken.set)
            while not self._is_ending:
                is_woken = self._woken.wait(POLL_SECONDS)
                self._woken.clear()
                self._attempt(store, is_woken)
            self._attempt(store, is_woken=True)

    def _attempt(self, store: SealedStore, is_woken: bool) -> None:
        """Lets no failure end the thread."""
        try:
            rounds = self._rounds = self._rounds or self._new_rounds(store)
            if rounds.run_if_due(self._own_torch_role(), is_woken):
                self._report(rounds.courier.troubles)
                self._warn_of_unread_chats()
        except Exception as error:
            if isinstance(error, DatabaseUnavailable):  # it may come back as another one, with another id
                self._rounds = None
            words = error.cause if isinstance(error, BachError) else f"It failed: {error!r}"
            self._report([f"{self._config.without_tokens(words)[:300].rstrip('.')}. Mail waits until that is mended."])
            self._woken.wait(RETRY_SECONDS)

    def _new_rounds(self, store: SealedStore) -> Rounds:
        own_id = installation_id(self._engine)
        if self._courier and self._courier.id != own_id:
            self._courier.sign_off()
        self._courier = Courier(self._engine, store, own_id, self._config, self._own_torch_role, self._on_arrival)
        return Rounds(self._engine, store, self._courier)

    def _own_torch_role(self) -> TorchRole:
        return TorchRole(is_stopped=True) if self._is_ending else self._torch_role()

    def _report(self, troubles: list[str]) -> None:
        """Shows a lasting trouble in the log and in the status, and takes it out of the status when it has passed."""
        now, words = self._clock.monotonic(), troubles[0] if troubles else ""
        if not troubles:
            self._troubled_since = None
        elif self._troubled_since is None:
            self._troubled_since = now
        patience = min(TROUBLE_SECONDS, self._engine.settings.torch_expiry_seconds / 2)
        if self._troubled_since is not None and now - self._troubled_since < patience:
            return
        if words != self._health.health.trouble:
            self._health.note_trouble(words)
            if words:
                logger.warning("Mail between PCs: {}", words)

    def _warn_of_unread_chats(self) -> None:
        warnings = []
        if self._torch_role().epoch is not None:
            warnings = unread_chat_warnings(self._engine, self._config.connector_names, is_holder=True)
        for warning in warnings:
            if warning not in self._warnings:
                logger.warning("{}", warning)
        self._warnings = warnings
