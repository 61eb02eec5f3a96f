"""Every machine, by name."""

from statemachines.daemon import DAEMON
from statemachines.handshake import HANDSHAKE
from statemachines.lock import LOCK
from statemachines.partner import PARTNER

MACHINES = {machine.name: machine for machine in (DAEMON, LOCK, PARTNER, HANDSHAKE)}
