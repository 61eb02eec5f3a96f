"""Every machine, by name."""

from statemachines.connector import CONNECTOR
from statemachines.core import AnyMachine
from statemachines.daemon import DAEMON
from statemachines.delivery import DELIVERY
from statemachines.handshake import HANDSHAKE
from statemachines.lock import LOCK
from statemachines.partner import PARTNER
from statemachines.tray import TRAY

_ALL: tuple[AnyMachine, ...] = (DAEMON, TRAY, LOCK, PARTNER, HANDSHAKE, DELIVERY, CONNECTOR)
MACHINES: dict[str, AnyMachine] = {machine.name: machine for machine in _ALL}
