"""The commands on what agents have changed: `/changes`, `/diff` and `/undo`. The last goes on in undo_command.py."""

import re

from runtime.bridge.command_answer import CommandAnswer, names_in
from runtime.bridge.config import BridgeConfig
from runtime.bridge.local_agents import LocalAgents
from runtime.bridge.local_changes import ChangeAuthor, LocalChanges
from runtime.bridge.markdown import code_block, escaped
from runtime.bridge.meaning import Meaning
from runtime.bridge.parsing import undo_decision
from runtime.bridge.responder.conversations import Conversations
from runtime.bridge.undo_command import UndoCommand
from runtime.changes import wording
from runtime.changes.selection import Selection
from runtime.partners.chat_files import LONG_TEXT, as_file_if_long
from runtime.partners.deliveries import Delivery
from runtime.partners.extras import Extras
from runtime.partners.names import is_responders_name
from runtime.partners.peers import Peers
from runtime.system.errors import BachError
from runtime.system.text import printable
from statemachines.delivery import Command

RECENT_SECONDS = 86400
LINES_SHOWN = 60
_AUTHOR = re.compile(r"(?P<ids>#\d{1,18}(?:[\s,]+#\d{1,18})*)|@?(?P<name>[^\s#@]+)(?P<turn>\s+turn)?", re.IGNORECASE)


class ChangeCommand:
    """Carries out one such command."""

    def __init__(self, agents: LocalAgents, config: BridgeConfig, message: Delivery) -> None:
        self._agents = agents
        self._changes = LocalChanges(agents)
        self._config = config
        self._settings = agents.workspace.settings
        self._undo = UndoCommand(agents.workspace.engine, self._changes, message)
        self._connector = message.connector
        self._responders_folder = None
        if config.responder:
            self._responders_folder = Conversations(agents.workspace.engine.database, config.responder).folder(message)

    def execute(self, meaning: Meaning) -> CommandAnswer:
        try:
            if meaning.command is Command.CHANGES and not meaning.body:
                return self._everyones()
            if decision := undo_decision(meaning.command, meaning.body):
                return self._undo.settle(decision.code, decision.agrees)
            return self._on_one_author(meaning)
        except BachError as error:
            return CommandAnswer(f"{error.cause} {error.remedy}".strip())

    def _on_one_author(self, meaning: Meaning) -> CommandAnswer:
        if (given := _AUTHOR.fullmatch(meaning.body)) is None:
            command = f"/{meaning.command}"
            usage = (
                f"Write {command} NAME, {command} NAME turn, or {command} #ID. Answer a preview with just yes or no."
            )
            raise BachError("Nothing was done.", usage)
        if given["ids"]:
            ids = [int(number) for number in re.findall(r"\d+", given["ids"])]
            author, selection = ChangeAuthor("", None, self._folder_of(ids[0])), Selection(ids=ids)
        else:
            fallback = self._responders_folder if is_responders_name(given["name"].lower()) else None
            author = self._changes.author_called(given["name"], fallback)
            selection = Selection(author.selector, last_turn=bool(given["turn"]))
        if meaning.command is Command.UNDO:
            return self._undo.propose(author.folder, selection)
        if meaning.command is Command.CHANGES:
            answer = self._lines(self._change_lines(author.folder, selection), "changes.txt")
        else:
            answer = self._diff(author.folder, selection)
        return answer._replace(extras=answer.extras._replace(agent=author.name, conversation=author.conversation))

    def _everyones(self) -> CommandAnswer:
        """Those of the last day, in each checkout where an agent or the responder works."""
        folders = [each.checkout for each in self._agents.online()] + [self._responders_folder]
        recent, lines = Selection(since=self._agents.workspace.clock.now() - RECENT_SECONDS), []
        for folder in dict.fromkeys(filter(None, folders)):
            try:
                lines += self._change_lines(folder, recent)
            except BachError as error:
                lines.append(error.cause)
        peers = Peers(self._agents.workspace.engine).with_any_agent()
        lines = lines or [f"No agent is online{' on this PC' if peers else ''}. Name one: /changes NAME"]
        return self._lines(
            lines + [f"For the agents on {peer.pc}: /changes @{peer.pc}" for peer in peers], "changes.txt"
        )

    def _change_lines(self, folder: str, selection: Selection) -> list[str]:
        found, moves = self._changes.listed(folder, selection)
        return [self._changes.heading(folder), *wording.change_lines(found, moves, names_in(folder))]

    def _lines(self, lines: list[str], file_name: str) -> CommandAnswer:
        """The newest are last, so those are shown."""
        text = self._config.without_tokens("\n".join(map(printable, lines + self._changes.warnings)))
        if files := as_file_if_long(self._settings, self._connector, file_name, text):
            text = "\n".join(["All of it is in the file. It ends:", *text[-LONG_TEXT:].split("\n")[-LINES_SHOWN:]])
        return CommandAnswer(text, Extras(files))

    def _diff(self, folder: str, selection: Selection) -> CommandAnswer:
        patch = self._config.without_tokens(self._changes.patch(folder, selection))
        if not patch:
            return CommandAnswer("No changes.")
        notes, files = self._changes.warnings, as_file_if_long(self._settings, self._connector, "changes.patch", patch)
        if len(patch) > LONG_TEXT:
            notes.append("All of it is in the file." if files else "That is its start. The rest is too large to send.")
        start = "\n".join(printable(line.removesuffix("\r")) for line in patch[:LONG_TEXT].rstrip("\n").split("\n"))
        text = "\n\n".join([code_block(start, "diff"), *map(escaped, notes)])
        return CommandAnswer(text, Extras(files, is_markdown=True))

    def _folder_of(self, change: int) -> str:
        if (folder := self._changes.checkout_of(change)) is None:
            raise BachError(f"There is no change {change}.", "See the ids with /changes")
        return folder
