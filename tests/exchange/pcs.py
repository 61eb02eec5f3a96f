"""Real daemons that exchange mail."""

from tests.bridge.stations import Station
from tests.exchange.sites import SECRET
from tests.world import sql, until


class Peer(Station):
    def __init__(self, world, *services, name, torch=None, **more):
        torch = torch or f"folder:{world.root / 'shared'}"
        super().__init__(world, *services, name=name, torch=torch, **{"shared_secret": SECRET, **more})

    def stand_by(self):
        return self.start("--standby", reaching="standby")

    def until_knows(self, *words):
        """Until each of these is in a status that it has heard."""
        until(lambda: all(word in str(sql(self.database, "SELECT status FROM peers")) for word in words), seconds=90)

    def received(self):
        return [(sender, body) for sender, _, body in self.mail() if "@" in sender]
