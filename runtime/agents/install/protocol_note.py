"""The protocol in AGENTS.md, for agents without hooks."""

import re
from contextlib import suppress

from runtime.agents.install.settings_file import ProjectFile
from runtime.config.settings import Settings
from runtime.system.errors import BachError

NOTE_FILE = "AGENTS.md"
_NOTE = """<!-- bach:begin -->
## Working beside other agents

Several agents share this folder. If the command `bach` is installed:

- Begin with `bach --startup`, which shows who is here and your mail.
- Before you change a file, run `bach llm lock FILE` and read the file again. Afterwards run `bach llm unlock`.
- If a file is locked, work on another, or ask: `bach msg send NAME TEXT`.
- Between tasks run `bach session next`. End with `bach --shutdown`.
<!-- bach:end -->
"""
_NOTE_BLOCK = re.compile(r"<!-- bach:begin -->\n(?:(?!<!-- bach:begin).)*?<!-- bach:end -->\n?", re.DOTALL)


def set_note(settings: Settings, project: str, wanted: bool) -> bool:
    """Says whether the file changed."""
    file = ProjectFile(settings, project, NOTE_FILE)
    if not (block := _NOTE_BLOCK.search(file.text)):
        if wanted:
            file.write(file.text + "\n" * bool(file.text) * (1 + (not file.text.endswith("\n"))) + _NOTE, False)
        return wanted
    before, after = file.text[: block.start()], file.text[block.end() :]
    if wanted:
        if block[0] != _NOTE:
            file.write(before + _NOTE + after, False)
        return block[0] != _NOTE
    if (before + after).split() == file.first_found.get("text", "").removeprefix("\ufeff").split():
        file.give_back()
    else:
        file.write(before.removesuffix("\n") + after if before.endswith("\n\n") else before + after, False)
        file.forget()
    return True


def has_note(settings: Settings, project: str) -> bool:
    with suppress(BachError):
        return bool(_NOTE_BLOCK.search(ProjectFile(settings, project, NOTE_FILE).text))
    return False
