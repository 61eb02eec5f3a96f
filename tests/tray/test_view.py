"""What the menu lists, without a desktop."""

from contextlib import closing

from runtime.config.settings import load_settings
from runtime.eventlog.engine import Engine
from runtime.eventlog.journal import Journal
from statemachines.tray import TRAY
from tray.view import view_of


def test_the_menu_leaves_out_an_expired_lease_and_the_lock_of_a_dead_process(world):
    killed = world.holder("codex", "dead")
    for partner, path in (("claude", "expired"), ("gemini", "fresh")):
        world.bach("llm", "lock", path, f"--partner={partner}")
    killed.kill()
    killed.wait()
    world.sql("UPDATE machine_states SET beat = beat - 3600 WHERE machine = 'lock' AND instance LIKE '%expired'")
    engine = Engine(load_settings())
    with closing(engine.database):
        view = view_of(engine, Journal(engine, TRAY, engine.run), "none", "", lambda: "free")
    assert view.locks == [f"gemini: {world.project / 'fresh'}"]
    assert world.sql("SELECT state FROM machine_states WHERE machine = 'lock'") == [("locked",)] * 3
