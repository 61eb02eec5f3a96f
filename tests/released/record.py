"""`python -m tests.released.record`: writes the folder of this version, once, when it is released.

It plays a short day in which every machine moves, in a namespace that has an empty /srv and the host name PC-A.
"""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from importlib import metadata
from pathlib import Path

from runtime.agents.install.command_lines import Program, own_program
from statemachines.catalog import MACHINES
from tests.agents.hooked import ON_A_TERMINAL, Hooked, denial
from tests.bridge.stations import answer_to, hears, open_service
from tests.changes.project import commit_all
from tests.exchange.pcs import Peer
from tests.world import ROOT, World, finish, until

RECORDED_PROGRAM = Program("/opt/bach/bin/python3", "/opt/bach/runtime/hook.py")
"""What the recorded hook entries name, in place of the installation that wrote them."""
CLIENTS = ("claude", "gemini", "codex", "copilot", "opencode")
STEERING = {"approvals": True, "news": ["finished"], "long_turn_seconds": 0.001}
PARSER = "".join(f"line {number} of the parser\n" for number in range(1, 41))


def with_program(text, old, new):
    return text.replace(old.python, new.python).replace(old.hook, new.hook)


def work_in_the_project(world, telegram):
    claude, gemini = Hooked(world, "claude", **ON_A_TERMINAL), Hooked(world, "gemini")
    claude.event("UserPromptSubmit", prompt="name the first line")
    claude.use("Edit", "parser.py", PARSER.replace("line 1 ", "claude's line "))
    gemini.event("UserPromptSubmit", prompt="name the second line")
    gemini.bash("sed -i '2s/line 2/second/' parser.py && echo notes > notes.txt")
    denial("gemini", gemini.begin_command("git reset --hard"))
    world.bach("undo", "gemini", "--path=notes.txt", "--partner=user")

    answer_to(telegram, "/away")
    waiting = claude.start_approving("Bash", {"command": "make"})
    telegram.say("/no " + hears(telegram, "/no ").split("/no ")[-1].split()[0])
    assert waiting.decision()["behavior"] == "deny"
    answer_to(telegram, "/stop gemini")
    claude.event("Stop")
    until(lambda: world.steps("alert"))
    for agent in (claude, gemini):
        agent.event("SessionEnd")
        agent.die()


def play(world, telegram):
    torch = f"folder:{world.root / 'torch'}"
    here, other = (Peer(world, telegram, name=name, torch=torch, steering=STEERING) for name in ("PC-A", "PC-B"))
    world.own |= {name: str(value) for name, value in here.env.items()}
    world.home, world.database = here.home, here.database
    world.file("PLAN.md", "one\n")
    world.file("parser.py", PARSER)
    world.git("init")
    commit_all(world)
    world.bach("llm", "write", "PLAN.md", "--partner=user", stdin="two\n")
    server = world.warm_up()

    tray = here.tray("--headless")
    here.until("torch_held")
    standby = other.stand_by()
    here.until_knows("PC-B")
    answer_to(telegram, "@codex from the phone")
    work_in_the_project(world, telegram)
    other.send("user@PC-A", "has crossed")
    until(here.received)
    other.ask("--stop")
    finish(standby)
    holder = other.start()
    assert finish(tray).code == 2
    other.send("user@PC-A", "still in the store")
    until(lambda: list((world.root / "torch/exchange").glob("parcel*")))
    other.ask("--stop")
    finish(holder)
    server.terminate()
    until(lambda: not world.hook_servers())

    world.bach("llm", "presence", ".", "the parser", "--partner=claude")
    world.bach("llm", "presence", ".", "--partner=gemini")
    world.bach("llm", "check", "--partner=claude")
    world.bach("llm", "lock", "held", "--partner=gemini")
    world.bach("msg", "send", "telegram", "still to send", "--partner=claude")
    moved = {machine for (machine,) in world.sql("SELECT DISTINCT machine FROM machine_events")}
    assert moved == set(MACHINES), set(MACHINES) - moved
    world.bach("log", "prune", "--until=2")  # each instance moves again later, so the export has them all


def keep(world, folder):
    for name in ("bach", "history"):
        with closing(sqlite3.connect(world.database.with_name(f"{name}.db"))) as connection:
            (folder / f"{name}.sql").write_text("\n".join(connection.iterdump()) + "\n", "utf-8")
    (folder / "log.jsonl").write_text(world.bach("log", "--json").out, "utf-8")
    (replay,) = world.bach("replay", "--json").json["replays"]
    states = {f"{each['machine']} {each['instance']}": each["state"] for each in replay["states"]}
    (folder / "states.json").write_text(json.dumps(states, indent=0) + "\n")
    shutil.copytree(world.root / "torch", folder / "torch")
    shutil.copytree(world.home / "data" / "torch", folder / "installation")
    copy(world.project, (".claude_presence", ".handshake_claude", "held.lock.gemini"), folder / "protocol")
    copy(world.project, ("PLAN.md", "parser.py"), folder / "project", ending=".txt")
    shutil.copy(ROOT / "tests/project/surface.json", folder)
    (folder / "invitation.txt").write_text(world.bach("pc", "invite").out)

    user = Path(world.own["HOME"])
    world.bach("agents", "install", "--user", *CLIENTS)
    entries = {
        path.relative_to(user).as_posix(): with_program(path.read_text("utf-8"), own_program(), RECORDED_PROGRAM)
        for path in sorted(user.rglob("*"))
        if path.is_file()
    }
    (folder / "user-entries.json").write_text(json.dumps(entries, indent=0) + "\n")
    assert not [path for path in folder.rglob("*") if path.is_file() and bytes(ROOT) in path.read_bytes()]


def copy(source, names, target, ending=""):
    target.mkdir()
    for name in names:
        shutil.copy(source / name, target / f"{name}{ending}")


def record():
    subprocess.run("mount -t tmpfs tmpfs /srv && hostname PC-A", shell=True, check=True)
    world = World(Path("/srv"))
    for name in world.dropped:
        del os.environ[name]
    os.environ.update(world.own)
    folder = Path(__file__).with_name(metadata.version("bach-coord").rpartition(".")[0])
    folder.mkdir()
    with closing(open_service("telegram")) as telegram:
        try:
            play(world, telegram)
            keep(world, folder)
        finally:
            world.end()


if __name__ == "__main__":
    if sys.argv[1:] == ["inside"]:
        record()
    else:
        sys.exit(subprocess.call(["unshare", "-rmu", sys.executable, "-m", "tests.released.record", "inside"]))
