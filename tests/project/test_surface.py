"""What programs may rely on is pinned in surface.json. A release may add to it, and never takes anything away.

After an addition, `python -m tests.project.test_surface` rewrites the file.
"""

import inspect
import json
import re
import tempfile
from dataclasses import fields, is_dataclass
from pathlib import Path

from runtime import api
from runtime.bridge.config import RESPONDER_KEYS
from runtime.cli.commands import COMMANDS
from runtime.config.chat_services import CHAT_SERVICES
from runtime.config.connectors import keys_of
from runtime.config.settings import KEYS
from runtime.config.steering import SteeringOptions
from runtime.eventlog.event import Event
from tests.agents.mcp.test_mcp import Server
from tests.bridge.stations import Station, open_service
from tests.daemon.pcs import DAEMON
from tests.exchange.sites import Sites
from tests.world import World, posix, until

PINNED = Path(__file__).with_name("surface.json")
ARGUMENTS = {
    **{f"llm {name}": ["a"] for name in ("lock", "write", "append", "history", "diff", "restore")},
    **{f"msg {name}": ["1"] for name in ("read", "archive", "delete")},
    "llm note": ["a", "text"],
    "llm handshake": ["--timeout=0"],
    "msg send": ["user", "text"],
    "msg reply": ["1", "text"],
    "connector add": ["telegram"],
    "connector drop": ["1"],
    "connector remove": ["discord"],
    "bridge run": ["--status"],
    "tray": ["--status"],
    "tray autostart": ["off"],
    "log prune": ["--until=1d"],
    "replay": ["--redecide"],
    "why": ["a"],
    "blame": ["a"],
    "undo": ["user", "--path=a", "--dry-run"],
}
# These print no report, or a line for each thing. The demo has a test of its own.
NO_REPORT = ("llm run", "msg watch", "log", "hook", "mcp", "demo")
_ON_SEVERAL_PCS = {"pc list": [], "pc invite": [], "pc join": ["code"], "pc forget": ["PC-B", "--dry-run"]}
# Their keys are a machine's facts and guards, or a user's names.
_OPEN = ("facts", "guards", "context", "handshakes")


def keys_in(value, prefix=""):
    if isinstance(value, list):
        return {key for each in value for key in keys_in(each, prefix)}
    if not isinstance(value, dict):
        return set()
    inner = (keys_in(each, f"{prefix}{key}.") for key, each in value.items() if key not in _OPEN)
    return {prefix + key for key in value}.union(*inner)


def python_surface():
    for name in api.__all__:
        kind = getattr(api, name)
        if is_dataclass(kind):
            yield f"api {name}()"
            yield from (f"api {name}.{field.name}" for field in fields(kind))
        else:
            yield f"api {name}({', '.join(base.__name__ for base in kind.__bases__)})"
    for name, member in vars(api.Partner).items():
        if name == "__init__" or not name.startswith("_"):
            yield f"api Partner.{name}"
            for at, each in enumerate(inspect.signature(member).parameters.values() if callable(member) else ()):
                place = "keyword" if each.kind is each.KEYWORD_ONLY else at
                yield from [f"api Partner.{name} {place}: {each.replace(annotation=each.empty)}"] * bool(at)


def command_surface(world):
    """Runs every command where each list that it can report has an entry."""
    telegram = open_service("telegram")
    Station(world, telegram, name="here")
    telegram.fail("send", "401")
    for words in (["llm", "write", "a"], ["msg", "send", "user", "text"], ["msg", "send", "telegram", "text"]):
        world.bach(*words, stdin="old")
    world.file(".ollama_presence", "agent: ollama\n")
    world.file(".handshake_ollama", "from: ollama\nto: user\n")
    holder = world.holder("claude", "b")
    world.start("llm", "lock", "b", "--partner=gemini", "--timeout=600")
    world.spawn(DAEMON, quiet=True)
    until(lambda: world.steps("delivery")[-1][1] == "dead")
    world.until_waiting("gemini")
    for name in sorted(COMMANDS, key=lambda name: name in ("connector retry", "msg archive", "msg delete")):
        yield f"bach {name}"
        if name not in ("--help", "--version"):
            usage = world.bach(*name.split(), "--help").out
            assert COMMANDS[name].summary[:20] in usage
            yield from (
                f"bach {name} {flag}" for flag in re.findall(r"(?:^  |, )(--?[a-z][a-z-]*)", usage, re.MULTILINE)
            )
        if name not in (*NO_REPORT, *_ON_SEVERAL_PCS):
            report = world.bach(
                *name.split(), *ARGUMENTS.get(name, []), "--json", stdin="new", BACH_PARTNER="user"
            ).json
            yield from (f"bach {name} JSON {key}" for key in keys_in(report))
    holder.kill()
    telegram.close()


def pc_surface(world):
    """With another PC that has an agent, has stopped, and has mail waiting."""
    sites = Sites(world.root)
    here, other = sites.add("PC-A"), sites.add("PC-B").clock_in("gemini")
    other.stop()
    here.round()
    here.send("gemini@PC-B", "text")
    env = {"BACH_HOME": here.home, "BACH_PC_NAME": "PC-A", "BACH_TORCH": f"folder:{sites.folder}"}
    world.bach("pc", "invite", "-o", "code", **env)
    for name, words in {"status": [], "partner list": [], **_ON_SEVERAL_PCS}.items():
        if name == "pc join":
            report = world.bach("pc", "join", *words, "--json", BACH_HOME=world.root / "joining").json
        else:
            report = world.bach(*name.split(), *words, "--json", **env).json
        yield from (f"bach {name} JSON {key}" for key in keys_in(report))
    here.close()
    other.close()


def surface(world):
    tools = Server(world).ask("tools/list")["tools"]
    return sorted(
        {
            *python_surface(),
            *command_surface(world),
            *pc_surface(world),
            *(f"bach log JSON {key}" for key in Event._fields),
            *(f"setting {key}" for key in KEYS),
            *(f"setting connectors.{name}.{key}" for name in CHAT_SERVICES for key in keys_of(name)),
            *(f"setting steering.{key}" for key in SteeringOptions._fields),
            *(f"setting responder.{key}" for key in RESPONDER_KEYS),
            *(
                f"mcp {tool['name']} {key}".strip()
                for tool in tools
                for key in ("", *tool["inputSchema"]["properties"])
            ),
        }
    )


@posix  # on Windows, autostart is in the real registry
def test_the_public_surface_is_the_pinned_one(world):
    pinned, found = set(json.loads(PINNED.read_text())), set(surface(world))
    assert pinned - found == set(), "taken away"
    assert found - pinned == set(), "not pinned yet"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = World(Path(folder))
        try:
            earlier = json.loads(PINNED.read_text()) if PINNED.exists() else []
            PINNED.write_text(json.dumps(sorted({*earlier, *surface(scratch)}), indent=0) + "\n")
        finally:
            scratch.end()
