"""Serves the hooks that connect, each in a thread of its own, so that one which waits holds up no other."""

import threading
import time
from collections.abc import Callable
from contextlib import closing, suppress

from runtime.agents.hooks.run import HookRun
from runtime.agents.hooks.server.listener import Listener
from runtime.agents.hooks.server.workspaces import WorkspacePool
from runtime.hook_client.address import Address
from runtime.hook_client.call import HookCall
from runtime.hook_client.channel import BEAT_SECONDS, DECLINED, HANDED_BACK, STILL_WORKING, Channel


class Calls:
    """The calls that are under way. `may_serve` is asked before each, and `on_overdue` hears of a late one."""

    def __init__(self, may_serve: Callable[[], bool], on_overdue: Callable[[], None]) -> None:
        self.workspaces = WorkspacePool()
        self.overdue = 0
        """How many have had their answer while their work went on. Only the end of the process can stop that."""
        self._may_serve = may_serve
        self._on_overdue = on_overdue
        self._mutex = threading.Lock()
        self._under_way = 0
        self._last_ended = time.monotonic()

    @property
    def under_way(self) -> int:
        return self._under_way

    def idle_for(self) -> float:
        return 0.0 if self._under_way else time.monotonic() - self._last_ended

    def start(self, listener: Listener, address: Address) -> None:
        self._last_ended = time.monotonic()  # a slow start is no idleness
        threading.Thread(target=self._accept, args=(listener, address), daemon=True).start()

    def _accept(self, listener: Listener, address: Address) -> None:
        while True:
            threading.Thread(target=self._greet, args=(listener.accept(), address), daemon=True).start()

    def _greet(self, channel: Channel, address: Address) -> None:
        with closing(channel), suppress(OSError, EOFError):  # the hook has been killed
            if not channel.receives_key(address.client_key):
                return
            self._count(1)
            try:
                channel.send_key(address.server_key)
                self._serve(channel)
            except (OSError, EOFError):
                raise
            except Exception:  # the hook tries again and tells the user, and need not take the server for dead
                channel.send(HANDED_BACK)
            finally:
                self._count(-1)

    def _serve(self, channel: Channel) -> None:
        fields = channel.receive()
        if not (isinstance(fields, dict) and self._may_serve()):
            channel.send(DECLINED)
            return
        run = HookRun(HookCall(**fields), lend_workspace=self.workspaces.lend)
        if not run.wants_server:
            channel.send(DECLINED)
            return
        answer = run.answer(BEAT_SECONDS, lambda: channel.send(STILL_WORKING))
        if run.is_overdue:
            self.overdue += 1
            self._on_overdue()
        if run.needs_own_process:
            channel.send(HANDED_BACK)
            return
        channel.send(answer)
        run.forget_draft()

    def _count(self, step: int) -> None:
        with self._mutex:
            self._under_way += step
            self._last_ended = time.monotonic()
