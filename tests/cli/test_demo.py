import re

import pytest

from tests.world import ROOT, posix

UNDONE_WITH_THE_OTHERS_KEPT = r"""
 +- +1  from lexer import tokenize
 +- +2 *
 +#\d+ outside bach +3  def parse\(text: str\):
 +- +4      words = tokenize\(text\)
 +#\d+ claude +5      return \[int\(word\) for word in words\]
"""


def test_the_demo_plays_in_a_scratch_folder_and_prints_what_the_readme_shows(world):
    """An agent runs it here, with settings for bach and git that must not reach the demo's processes."""
    (world.home.parent / ".gitconfig").write_text("[commit]\ngpgsign = true\n")
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "outer", "CLAUDE_PROJECT_DIR": world.project}
    out = world.bach("demo", BACH_TORCH="folder:/nowhere/torch", GIT_DIR=world.project / "outer.git", **agent).out

    assert "This command would discard uncommitted work of claude" in out
    assert re.search(UNDONE_WITH_THE_OTHERS_KEPT, out)
    assert "TORCH LOST: PC-B" in out
    (shown,) = re.findall(r"^```text\n(\$ bach status\n.*?)^```", (ROOT / "README.md").read_text("utf-8"), re.S | re.M)
    assert re.search(".*".join(map(re.escape, comparable(shown).split("..."))), comparable(out), re.S)

    assert "torch_lost" in (world.project / "bach-demo.html").read_text("utf-8")
    assert [path.name for path in (*world.project.iterdir(), *world.temp.iterdir())] == ["bach-demo.html"]
    assert not world.home.exists()


def comparable(text):
    """Without indentation, and without the times and ids that differ from run to run."""
    text = re.sub(r"[\d-]{10} [\d:]{8}|[\d.]+ s\b|conversation_\w+", "*", text)
    return "\n".join(line.strip() for line in text.splitlines() if line.strip())


@posix  # on Windows, the PATH also leads to Python's own libraries
@pytest.mark.slow
def test_without_git_the_demo_plays_in_a_plain_folder(world):
    story = "\n".join(world.bach("demo", "--json", PATH=world.temp).json["story"])
    assert "`rm parser.py`" in story
    assert "This command would discard uncommitted work of claude" in story
    assert re.search(UNDONE_WITH_THE_OTHERS_KEPT, story)
