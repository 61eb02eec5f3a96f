"""Real daemons that exchange mail."""

import threading

from runtime.config.settings import settings_of
from runtime.partners.request import request_of_this_process
from runtime.workspace import messages
from runtime.workspace.workspace import Workspace
from tests.bridge.stations import Station
from tests.exchange.sites import SECRET
from tests.world import sql, until


class Peer(Station):
    def __init__(self, world, *services, name, torch=None, **more):
        torch = torch or f"folder:{world.root / 'shared'}"
        super().__init__(world, *services, name=name, torch=torch, **{"shared_secret": SECRET, **more})
        self._workspaces = threading.local()

    def stand_by(self):
        return self.start("--standby", reaching="standby")

    def until_knows(self, *words):
        """Until each of these is in a status that it has heard."""
        until(lambda: all(word in str(sql(self.database, "SELECT status FROM peers")) for word in words), seconds=90)

    def send(self, to, text):
        """As `bach msg send --from claude` does it, without the cost of a process."""
        if not hasattr(self._workspaces, "own"):
            environment = {name: str(value) for name, value in self.env.items()}
            self._workspaces.own = Workspace.open(settings_of(environment, ""))
        return messages.send(self._workspaces.own, request_of_this_process(print).speaking_for("claude"), to, text)

    def received(self):
        return [(sender, body) for sender, _, body in self.mail() if "@" in sender]
