"""What happens in the demo, step by step."""

import json
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from runtime.agents.clients.catalog import CLIENTS
from runtime.views.demo.agent import ScriptedAgent
from runtime.views.demo.scratch import FIRST_PC, Scratch

FILES = {
    "lexer.py": """\
def tokenize(text):
    return text.split()
""",
    "parser.py": """\
from lexer import tokenize

def parse(text):
    words = tokenize(text)
    return words
""",
    "rename.py": """\
from pathlib import Path

for path in (Path("lexer.py"), Path("parser.py")):
    path.write_text(path.read_text().replace("tokenize", "scan"))
""",
}


def play_demo(tell: Callable[[str], None], timeline: Path) -> None:
    """Calls `tell` with each line of the story as it happens, and writes the timeline's page at the end."""
    with ExitStack() as stack:
        root = stack.enter_context(tempfile.TemporaryDirectory(prefix="bach-demo-"))
        scratch = Scratch(Path(root).resolve(), stack)
        story = _Story(scratch, tell)
        story.share_a_repository()
        story.hand_over_the_torch()
        story.replay()
        scratch.bach("timeline", "--diffs", "-o", timeline)


class _Story:
    """The demo's parts, which tell what they do as they go."""

    def __init__(self, scratch: Scratch, tell: Callable[[str], None]) -> None:
        self._scratch = scratch
        self._tell = tell

    def share_a_repository(self) -> None:
        scratch = self._scratch
        self._tell("Two agents and you work in a scratch project. The agents follow a script, and all else is real.")
        self._set_up_project()
        claude = ScriptedAgent(scratch, CLIENTS["claude"])
        gemini = ScriptedAgent(scratch, CLIENTS["gemini"])

        self._step("1. claude edits parser.py, and so do you. gemini runs a script that changes it too.")
        claude.prompt("turn words into numbers")
        claude.edit("parser.py", "return words", "return [int(word) for word in words]")
        claude.end_turn()
        scratch.replace("parser.py", "def parse(text):", "def parse(text: str):")
        gemini.prompt("rename tokenize to scan")
        gemini.run_script("rename.py")
        self._show_command("status")
        self._show_command("changes")

        command = "git reset --hard" if scratch.has_git else "rm parser.py"
        self._step(f"2. gemini wants to start again with `{command}`. That would wipe claude's work, so it is told:")
        self._quote(gemini.refusal_of(command).splitlines())
        gemini.end_turn()

        self._step("3. You take back what gemini did. The lines next to it, yours and claude's, stay.")
        self._show_command("undo", "gemini")
        self._show_command("blame", "parser.py")

    def hand_over_the_torch(self) -> None:
        scratch = self._scratch
        self._step("4. Only one of your PCs may answer your chats: the one whose daemon holds the torch.")
        self._tell(f"   A daemon runs on {FIRST_PC}. You start one on PC-B, and the first stops by itself:")
        first = scratch.start_python("-m", "runtime.daemon")
        scratch.wait_for_torch_holder()
        second = scratch.start_python("-m", "runtime.daemon", pc="PC-B")
        self._quote(scratch.finish(first, expected=2)[-2:])
        self._show_command("torch", "status")
        scratch.finish(scratch.start_python("-m", "runtime.daemon", "--stop", pc="PC-B"))
        scratch.finish(second)

    def replay(self) -> None:
        (replay,) = json.loads(self._scratch.bach("replay", "--json")[0])["replays"]
        self._step(f"5. All this is in the event log. Its {replay['events']} events replay to the stored state.")

    def _set_up_project(self) -> None:
        for name, text in FILES.items():
            self._scratch.write(name, text)
        if self._scratch.has_git:
            self._scratch.git("init", "--initial-branch=main")
            self._scratch.git("add", ".")
            self._scratch.git("commit", "--message=Start")
        else:
            self._tell("git is not installed, so the project is a plain folder.")

    def _step(self, title: str) -> None:
        self._tell("")
        self._tell(title)

    def _show_command(self, *words: str) -> None:
        self._tell(f"   $ bach {' '.join(words)}")
        self._quote(self._scratch.bach(*words))

    def _quote(self, lines: list[str]) -> None:
        for line in lines:
            self._tell(f"   {line}")
