"""Large logs, written by the real engine."""

from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from statemachines.lock import LOCK


def fill(world, events, partners, home=None):
    """Lock cycles of these many partners on 1,000 paths. The partners stay online."""
    home = home or world.home
    script = "[Partner(f'agent{n}') for n in range(int(sys.argv[1]))]\nprint(flush=True)\ninput()"
    world.python(script, partners, BACH_HOME=home).stdout.readline()
    engine = Engine(load_settings()._replace(home=str(home), database=str(home / "data" / "bach.db")))
    for first in range(0, events // 3, 1000):
        with engine.database:
            for number in range(first, min(first + 1000, events // 3)):
                partner, path = f"agent{number % partners}", str(world.project / f"file{number // partners % 1000}")
                asked = {
                    "partner": partner,
                    "session": "s",
                    "path": path,
                    "folder": False,
                    "token": f"bach{number:012x}",
                }
                asked |= {"process": None, "under": [], "backup": False, "ticket": None, "file": None}
                looked = {"holders": [], "ahead": [], "cycle": [], "waited": 0.001, "limit": 60, "file": f"{path}.lock"}
                acting = engine.acting_as(partner)
                for trigger, facts in (("requested", asked), ("looked", looked), ("released", {})):
                    acting.fire(LOCK, f"{partner}:{path}", trigger, facts, partner=partner, path=path)
    engine.database.close()
