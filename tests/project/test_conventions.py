"""Rules of the architecture that neither mypy nor import-linter can check by themselves."""

import ast
import re
import sys

import pytest

from statemachines.catalog import MACHINES
from tests.world import ROOT

MACHINE_WORDS = {str(word) for machine in MACHINES.values() for word in (*machine.states, *machine.triggers)}
BELOW_THE_FACES = ("workspace", "locks", "history", "partners", "agents/clients")


def nodes_in(*folders):
    for folder in folders:
        for path in sorted((ROOT / folder).rglob("*.py")):
            for node in ast.walk(ast.parse(path.read_text("utf-8"))):
                yield path.relative_to(ROOT).as_posix(), node


def test_no_state_or_trigger_is_compared_with_a_string():
    """mypy lets an enum be compared with any string, so a misspelt one would only never be equal."""
    found = []
    for path, node in nodes_in("runtime", "tray", "statemachines"):
        if isinstance(node, ast.Compare):
            names = {getattr(node.left, "attr", None), getattr(node.left, "id", None)}
            texts = {
                each.value for other in node.comparators for each in ast.walk(other) if isinstance(each, ast.Constant)
            }
            is_direct = all(isinstance(other, ast.Constant | ast.Tuple) for other in node.comparators)
            if is_direct and names & {"state", "trigger", "source", "dest"} and texts & MACHINE_WORDS:
                found.append(f"{path}:{node.lineno}")
    assert found == []


def test_nothing_below_the_faces_reads_the_folder_or_environment_of_its_own_process():
    found = {
        path
        for path, node in nodes_in(*(f"runtime/{folder}" for folder in BELOW_THE_FACES))
        if (isinstance(node, ast.Attribute) and node.attr in ("environ", "getenv", "getcwd", "chdir"))
        or (isinstance(node, ast.Name) and node.id == "current_folder")
    }
    assert found == {"runtime/partners/request.py"}  # in the function with which a face makes its request


@pytest.mark.slow
def test_mypy_refuses_a_misspelt_trigger_and_another_machines(world):
    program = world.file(
        "program.py",
        """from runtime.eventlog.engine import Engine
from statemachines import lock, partner

def fire(engine: Engine) -> None:
    engine.fire(lock.LOCK, "name", lock.Trigger.RELEASED, {})
    engine.fire(lock.LOCK, "name", lock.Trigger.RELAESED, {})
    engine.fire(lock.LOCK, "name", "released", {})
    engine.fire(lock.LOCK, "name", partner.Trigger.INSPECTED, {})
    engine.instances(lock.LOCK, partner.State.ONLINE)
""",
    )
    report = world.run([sys.executable, "-m", "mypy", "--follow-imports=silent", program], MYPYPATH=ROOT).out
    assert re.findall(r"program\.py:(\d+): error", report) == ["6", "7", "8", "9"], report
