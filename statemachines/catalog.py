"""Every machine, by name."""

from statemachines.connector import CONNECTOR
from statemachines.daemon import DAEMON
from statemachines.delivery import DELIVERY
from statemachines.handshake import HANDSHAKE
from statemachines.lock import LOCK
from statemachines.partner import PARTNER
from statemachines.tray import TRAY

MACHINES = {machine.name: machine for machine in (DAEMON, TRAY, LOCK, PARTNER, HANDSHAKE, DELIVERY, CONNECTOR)}
