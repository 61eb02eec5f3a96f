"""What the daemon runs while it holds the torch: the chat bridge, and the user's program."""

from loguru import logger

from runtime.bridge.bridge import Bridge
from runtime.config.settings import Settings
from runtime.system.program import Program
from statemachines.core import Facts

ABORT_SECONDS = 1.0
FINISH_SECONDS = 5.0


class TorchWork:
    """Starts and stops, together, the chat bridge and the program that the user has named after `--`.

    Each good heartbeat lets them run for `trust_seconds`, after which they stop by themselves. `beat_age` is how long
    ago that heartbeat was sent.
    """

    def __init__(self, settings: Settings, program: Program | None, bridge: Bridge) -> None:
        self._bridge = bridge
        self._program = program
        spare = settings.torch_expiry_seconds - settings.heartbeat_seconds
        # Half of the time between a missed heartbeat and the expiry is for retrying, and half for ending.
        self.trust_seconds = settings.heartbeat_seconds + spare / 2
        self._grace = min(ABORT_SECONDS, spare / 4)

    @property
    def is_started(self) -> bool:
        return self._bridge.is_started or (self._program is not None and self._program.is_started)

    def start(self, epoch: int, beat_age: float, last_holder: str | None) -> None:
        if self._program and not self._program.is_started:
            logger.info("Starting {}", self._program.name)
            self._program.start(epoch, self.trust_seconds - beat_age, self._grace)
        self._bridge.start(last_holder)
        self._bridge.extend(self.trust_seconds - beat_age)

    def extend(self, beat_age: float) -> None:
        self._bridge.extend(self.trust_seconds - beat_age)
        if self._program:
            self._program.extend(self.trust_seconds - beat_age)

    def abort(self) -> None:
        """Stops the work at once, since another PC may be working already."""
        self._bridge.pause()
        self._end_program(self._grace)
        self._bridge.abort()

    def finish(self) -> None:
        """Stops the work and gives it time to finish, since the torch is still held."""
        self._bridge.finish()
        self._end_program(FINISH_SECONDS)

    def exit_report(self) -> Facts | None:
        """How the program ended by itself, if it just has."""
        if self._program is None or (ending := self._program.outcome()) is None:
            return None
        if ending.code is None:
            cause = f"{self._program.name} was cut off."
        else:
            cause = f"{self._program.name} exited with code {ending.code}."
        logger.info("{}", cause)
        return {"code": ending.code, "cause": cause, "remedy": "See its output above."}

    def _end_program(self, grace: float) -> None:
        if self._program and self._program.is_started:
            self._program.end(grace)
            logger.info("Ended {}", self._program.name)
