"""A database's workspace in the test's own process, on a clock that the test can move."""

import time

from runtime.config.settings import load_settings
from runtime.locks.acquire import WantedLocks
from runtime.partners.request import request_of_this_process
from runtime.system.clock import Clock
from runtime.system.errors import LockTimeout
from runtime.system.paths import current_folder, resolve
from runtime.workspace import locking
from runtime.workspace.drivers import Drivers
from runtime.workspace.workspace import Workspace
from statemachines.lock import LockKind


class ShiftedClock(Clock):
    """`slept` moves the time of day, as a sleep or a step does. `waited` moves the PC's waking time too."""

    slept = waited = 0

    def now(self):
        return time.time() + self.slept + self.waited

    def awake(self):
        return super().awake() + self.waited


def open_workspace(database, clock):
    return Workspace.open(load_settings()._replace(database=str(database)), clock)


def request_of(partner):
    return request_of_this_process(lambda _: None).speaking_for(partner)


def drivers_of(workspace, partner="user"):
    return Drivers(workspace, request_of(partner))


def targets(*paths):
    return [resolve(path, current_folder()) for path in paths]


def gets_lease(workspace, partner, *paths):
    try:
        locking.lease(workspace, request_of(partner), targets(*paths), 0, backup=False)
    except LockTimeout:
        return False
    return True


def bind(workspace, partner, path):
    """The claim of a lock that is bound to this process, and that nothing renews."""
    wanted = WantedLocks(LockKind.PROCESS, targets(path), 0, backup=False)
    (claim,) = drivers_of(workspace, partner).acquirer.acquire(wanted).claims
    return claim
