"""A busy evening, written in this process by the real engine and the real history.

Its names are those that a careless filter confuses: a.txt and data.txt, claude, claude-2 and CLAUDE.md, and a partner
called user below /home/user. It runs past midnight in the browser's zone.
"""

import random
from contextlib import closing

from runtime.eventlog.engine import Engine
from runtime.history.file_state import FileState
from runtime.history.origin import FOUND, Certainty, Origin, Via
from runtime.partners.mail import Mail
from runtime.partners.roster import Roster
from runtime.partners.routes import Author
from runtime.system.clock import Clock
from runtime.workspace.workspace import Workspace
from statemachines.daemon import DAEMON
from statemachines.lock import LOCK
from statemachines.partner import PARTNER

EVENING = 1_705_329_000  # 2024-01-15 23:30:00 in Tokyo
SHOP, BLOG = "/home/user/shop", "/home/user/blog"
PARTNERS = ("carol", "claude", "claude-2", "codex", "erin", "gemini", "ollama", "user")
PCS = ("DESKTOP-OFFICE-SECOND-FLOOR-01", "DESKTOP-OFFICE-SECOND-FLOOR-02")
LONG = f"{SHOP}/packages/checkout/src/components/payment/providers/legacy/adapters/card.py"
FILES = [
    *(f"{SHOP}/src/file{number}.py" for number in range(44)),
    *(f"{SHOP}/{name}" for name in ("a.txt", "data.txt", "CLAUDE.md", "README.md")),
    f"{BLOG}/README.md",
    LONG,
]


class SetClock(Clock):
    def __init__(self, time):
        self.time = time

    def now(self):
        return self.time


class Scribe:
    """Logs and records what it is told, at the time on its clock."""

    def __init__(self, settings, time=EVENING):
        self.clock = SetClock(time)
        self.workspace = Workspace.open(settings, self.clock)

    def close(self):
        self.workspace.close()

    def wait(self, seconds):
        self.clock.time += seconds

    def fire(self, machine, name, trigger, facts, partner=None, path=None, pc=None):
        settings = self.workspace.settings._replace(pc_name=pc or self.workspace.settings.pc_name)
        engine = Engine(settings, self.clock, actor=partner, database=self.workspace.engine.database)
        step = engine.fire(machine, name, trigger, facts, partner=partner, path=path)
        assert step
        return step.instance.event

    def clock_in(self, partner, project=SHOP):
        place = {"root": project, "checkout": project, "is_repository": True}
        session = {"session": "s", "owner": "", "asked": partner, "opened_by": "name", "processes": [], "task": None}
        self.fire(PARTNER, partner, "named", {**place, **session, "since": self.clock.time}, partner)

    def lock_event(self, partner, path, trigger, **facts):
        return self.fire(LOCK, f"{partner}:{path}", trigger, facts, partner, path)

    def ask(self, partner, path, is_folder=False):
        facts = {"partner": partner, "session": "s", "path": path, "folder": is_folder, "process": None}
        facts |= {"token": f"bach{random.getrandbits(48):012x}", "under": [], "backup": False}
        self.fire(LOCK, f"{partner}:{path}", "requested", facts | {"ticket": None, "file": None}, partner, path)

    def grant(self, partner, path, waited=0.001):
        return self.lock_event(
            partner, path, "looked", holders=[], ahead=[], cycle=[], waited=waited, limit=60, process=None
        )

    def lock(self, partner, path, is_folder=False):
        self.ask(partner, path, is_folder)
        return self.grant(partner, path)

    def unlock(self, partner, path):
        self.lock_event(partner, path, "released")

    def record(self, path, content, origin=FOUND):
        state = None if content is None else FileState(content.encode() if isinstance(content, str) else content, 0o644)
        return self.workspace.history.record(path, state, origin)

    def write(self, partner, path, content, task=None):
        event = self.lock(partner, path)
        self.wait(0.5)
        number = self.record(
            path, content, Origin(partner, "write", Via.WRITE, Certainty.CERTAIN, task=task, event=event)
        )
        self.wait(0.5)
        self.unlock(partner, path)
        return number

    def send(self, sender, recipient, body):
        engine = self.workspace.engine
        Mail(engine, Roster(engine)).send(Author(sender), recipient, body)


def tell_of_a_busy_evening(settings, cycles=995):
    """With the default, 3,000 events and a few. The last to write file7.py is carol, and erin then only locks it."""
    chance = random.Random(7)
    contents = {path: [f"line {number}\n" for number in range(12)] for path in FILES}
    with closing(Scribe(settings)) as scribe, scribe.workspace.engine.database, scribe.workspace.history.database:
        for pc in PCS:
            scribe.fire(DAEMON, pc, "lock_taken", {"standby": pc != PCS[0], "process": None, "lock_file": pc}, pc=pc)
        scribe.fire(DAEMON, PCS[0], "torch_seized", {}, pc=PCS[0])
        for partner in PARTNERS:
            scribe.clock_in(partner, BLOG if partner == "ollama" else SHOP)
        for path, lines in contents.items():
            scribe.record(path, "".join(lines))
        for cycle in range(cycles):
            path = FILES[cycle % len(FILES)]
            partner = "ollama" if path.startswith(BLOG) else chance.choice([n for n in PARTNERS if n != "ollama"])
            contents[path][chance.randrange(12)] = f"edit {cycle} by {partner}\n"
            scribe.write(partner, path, "".join(contents[path]))
            scribe.wait(chance.uniform(0, 5))
        contents[FILES[7]].append("the last word\n")
        scribe.write("carol", FILES[7], "".join(contents[FILES[7]]), task="tidy the cart")
        scribe.wait(1)
        scribe.lock("erin", FILES[7])
        scribe.wait(1)
        scribe.unlock("erin", FILES[7])
