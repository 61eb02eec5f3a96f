"""The manual's examples that need agents with hooks: their story is played, and must print what the pages show."""

import re
import shlex
import sys

import pytest

from tests.agents.hooked import Hooked, context, denial
from tests.world import ROOT, linux

pytestmark = [pytest.mark.slow, linux]

PAGES = ("clients", "changes", "collisions", "conversations", "hook-server")
VARYING = (
    r"\d{4}-\d\d-\d\d \d\d:\d\d:\d\d(\.\d+)?",
    r"(?<![0-9a-f])[0-9a-f]{12}\b",
    r"[\d.]+ s\b",
    r"(?<=PID )\d+",
    r"(?<=--wipe )\d+",
)
LEXER = "def tokenize(text):\n    tokens = []\n    return tokens\n"


class Transcript:
    """All that the person and the models have read so far."""

    def __init__(self, world):
        self.world = world
        self.terminal = world.terminal()
        self.text = ""

    def add(self, text):
        self.text += text.replace(str(self.world.root), "/home/me").removesuffix("\n") + "\n"

    def type(self, line):
        program, *words = shlex.split(line)
        result = self.terminal.bach(*words) if program == "bach" else self.terminal.run(program, *words).expect(0)
        self.add(f"$ {line}\n{result.out}")


def steady(text):
    return re.sub("|".join(VARYING), "X", text)


def install(world, transcript):
    for folder in (".claude", ".gemini", ".codex"):
        (world.home.parent / folder).mkdir()
    for words in ("install --user", "status claude", "off", "on", "uninstall --user", "install claude", "uninstall"):
        transcript.type(f"bach agents {words}")


def collide(world, transcript, claude, gemini):
    lexer, parser = world.project / "lexer.py", world.project / "parser.py"
    gemini.event("UserPromptSubmit", prompt="split the lexer")
    claude.event("UserPromptSubmit", prompt="write the parser")
    claude.use("Read", lexer)
    gemini.before("Edit", lexer)
    transcript.add(denial("claude", claude.before("Edit", lexer)))
    lexer.write_text(LEXER.replace("tokenize", "scan"))
    gemini.after("Edit", lexer)
    transcript.add(context(claude.use("Edit", parser, "def parse(tokens):\n    return list(tokens)\n")))
    transcript.add(denial("claude", claude.begin_command('git commit -am "parser"')))
    transcript.type("bach why lexer.py")
    claude.bash("sed -i 's/return tokens/return tuple(tokens)/' lexer.py")
    gemini.event("Stop")


def work_in_a_worktree(world, transcript, claude):
    side = world.root / "side"
    world.git("worktree", "add", "-b", "side", side)
    codex = Hooked(world, "codex", folder=side)
    codex.event("UserPromptSubmit", prompt="add type hints")
    codex.use("Edit", side / "lexer.py", LEXER.replace("text", "text: str"))
    claude.event("PermissionRequest", tool_name="Bash", tool_input={"command": "sh cleanup.sh"})
    transcript.type("bach status")


def wipe_and_write(world, transcript, claude, gemini):
    claude.bash("sh cleanup.sh")
    transcript.add(context(gemini.event("UserPromptSubmit", prompt="go on")))
    transcript.type("bach changes claude")
    sent = gemini.shell("msg", "send", "claude", "tokenize is now called scan").expect(0)
    transcript.add(f'$ bach msg send claude "tokenize is now called scan"\n{sent.out}')
    transcript.add(context(claude.use("Read", world.project / "parser.py")))


def test_the_examples_with_hooks_print_what_they_show(world):
    """Each `text` block must stand in the transcript, where a line `...` stands for any lines."""
    world.own["PATH"] = f"{sys.prefix}/bin:/usr/bin:/bin"  # so that this PC's own clients are not found
    world.file("lexer.py", LEXER)
    world.file("parser.py", "def parse(tokens):\n    return None\n")
    world.file("cleanup.sh", "git checkout -q .\n")
    world.git("init", "-b", "main")
    world.git("add", "-A")
    world.git("commit", "-m", "Start")
    world.warm_up()
    transcript = Transcript(world)
    transcript.type("bach log --machine hook_server")
    install(world, transcript)
    gemini, claude = Hooked(world, "gemini"), Hooked(world, "claude")
    collide(world, transcript, claude, gemini)
    for line in ("bach changes", "bach blame lexer.py", "bach undo gemini", "cat lexer.py", "bach undo --change 6"):
        transcript.type(line)
    work_in_a_worktree(world, transcript, claude)
    wipe_and_write(world, transcript, claude, gemini)
    transcript.type("bach undo claude")

    print(transcript.text)  # shown on a failure, to be copied into the page
    for page in PAGES:
        text = (ROOT / "docs" / f"{page}.md").read_text("utf-8")
        blocks = re.findall(r"^```text\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        assert blocks, page
        for block in blocks:
            pattern = ".*".join(map(re.escape, steady(block).split("\n...\n")))
            assert re.search(pattern, steady(transcript.text), re.DOTALL), f"{page}.md shows:\n{block}"
