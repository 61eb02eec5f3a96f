"""Names the author of a change, and says how sure that is.

The evidence counts in this order: a command that names the path, and is brief or has locked it; an edit or write that
is under way; a long command that names the path; an edit just before, which a formatter follows; the commands that were
running; a lease. With none, it was changed outside bach.

Only the first two make an author certain, and only where they agree. While `sed -i ... a.py && pytest` runs, anybody
may save `a.py` once more.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from runtime.changes.authors import ChangeAuthor, author_now, conversation_behind
from runtime.changes.commands import Commands, OpenCommand
from runtime.changes.file_times import TICK_SECONDS, ChangeTime, change_time
from runtime.eventlog.engine import Engine
from runtime.history.file_state import CannotKeep, FileState, read_state
from runtime.history.origin import FOUND, Certainty, Origin, Via
from runtime.history.patient_reader import PatientReader
from runtime.history.versions import History, Record, sha256
from runtime.locks.claim import Claim, read_claims
from runtime.partners.conversations import ConversationLookup
from runtime.system.clock import Clock, parse_time
from runtime.system.errors import BachError
from runtime.system.paths import lineage, path_key
from runtime.system.place import Place, place_of
from statemachines import command, conversation, lock
from statemachines.lock import LockKind

FORMATTER_SECONDS = 10.0
FORMATTER_WORDS = 3
"""So many words a formatter may add, and a tenth of those that were there."""


class Attribution:
    """Judges the changes that one look at the disk has found. It reads who is at work when it is first asked.

    `new_token` is that of a lock which has only just been taken, and so explains nothing.
    """

    def __init__(self, engine: Engine, history: History, new_token: str | None = None) -> None:
        self._new_token = new_token
        self._engine = engine
        self._history = history
        self._commands = Commands(engine, history)
        self._authors: dict[str, ChangeAuthor] = {}
        self._written: dict[str, set[str]] = {}

    def of_holder(self, claim: Claim, action: str, state: FileState | None) -> Origin:
        """The origin of the state that a lock leaves. A lease lasts long, so better evidence comes before it."""
        if claim.is_lease:
            return self.of_change(claim.target.path, state)
        is_edit = claim.kind is LockKind.EDIT
        certainty = Certainty.LIKELY if is_edit and self._has_rival_command(claim) else Certainty.CERTAIN
        origin = _origin(self._author(claim.partner), Via.EDIT if is_edit else Via.WRITE, certainty, action)
        return origin._replace(event=claim.ticket)

    def of_change(self, path: str, state: FileState | None, place: Place | None = None) -> Origin:
        """The origin of a state that differs from the file's newest version."""
        if place is None:
            place = place_of(os.path.dirname(path))
            if not place.is_repository:
                return self.of_change_outside(path, state, top=place.checkout)
        return self._of_change(path, state, place, change_time(path, place.checkout))

    def of_change_outside(self, path: str, state: FileState | None, top: str) -> Origin:
        """The same for a file in no known project, which a command that runs beside it has nothing to do with.

        `top` is a folder above it that has not moved.
        """
        return self._of_change(path, state, Place(path, False, path), change_time(path, top))

    def _of_change(self, path: str, state: FileState | None, place: Place, time: ChangeTime) -> Origin:
        reaching = [each for each in self._under_way if self._reaches(each, path, place)]
        running = [each for each in reaching if _ran_at(each, time, self._engine.clock)]
        has_several_agents = len(_agents_of(running)) > 1
        held = [claim for key in lineage(path_key(path)) for claim in self._claims.get(key, ())]
        edit = next((claim for claim in held if not claim.is_lease and self._is_at_work(claim, path, time)), None)

        by_file = [each for each in running if self._names_file(each, path)]
        if has_several_agents:
            by_file = [each for each in by_file if not self._is_done_with(each, path, state)]
        naming = by_file or [each for each in running if self._names_folder_above(each, path)]
        if undisturbed := [each for each in naming if each.is_brief or _runs_under(each, edit)]:
            latest = undisturbed[-1]
            has_rival_edit = edit is not None and edit.partner != latest.author.partner
            # In a folder, the file may be another command's output, or one that a formatter does not take.
            is_its_file = bool(by_file) or not (has_several_agents or latest.footprint.has_unread_part)
            is_certain = is_its_file and not has_rival_edit and not self._is_in_doubt(latest)
            return _of_commands(undisturbed, Certainty.CERTAIN if is_certain else Certainty.LIKELY)
        if edit:
            return self.of_holder(edit, "edited", state)
        if naming:
            return _of_commands(naming, Certainty.LIKELY)
        if formatter := self._of_formatter(path, state, time, running):
            return formatter
        if running:
            return _of_running(running)
        for claim in held:
            if claim.is_lease and self._may_be_the_holders(claim, time):
                return _origin(self._author(claim.partner), Via.LEASE, Certainty.LIKELY)._replace(event=claim.ticket)
        return FOUND

    def of_head_move(self, place: Place) -> Origin:
        running = [each for each in self._under_way if each.works_in(place)]
        return _of_running(running) if running else FOUND

    @cached_property
    def _under_way(self) -> list[OpenCommand]:
        under_way = [each for each in self._commands.open() if each.instance.state in command.UNDER_WAY]
        return [each for each in under_way if not self._commands.waits_for_permission(each)]

    @cached_property
    def _claims(self) -> dict[str, list[Claim]]:
        claims: dict[str, list[Claim]] = {}
        for claim in read_claims(self._engine, lock.State.LOCKED):
            if claim.token != self._new_token:
                claims.setdefault(claim.target.key, []).append(claim)
        return claims

    def _author(self, partner: str) -> ChangeAuthor:
        if partner not in self._authors:
            self._authors[partner] = author_now(self._engine, partner)
        return self._authors[partner]

    def _written_by(self, open_command: OpenCommand) -> set[str]:
        name = open_command.instance.name
        if name not in self._written:
            self._written[name] = set(map(path_key, open_command.footprint.written))
        return self._written[name]

    def _reaches(self, open_command: OpenCommand, path: str, place: Place) -> bool:
        """Whether it runs where the file is. Outside the repositories, it also reaches what it names from elsewhere."""
        if open_command.works_in(place):
            return True
        return not place.is_repository and not self._written_by(open_command).isdisjoint(lineage(path_key(path)))

    def _names_file(self, open_command: OpenCommand, path: str) -> bool:
        return path_key(path) in self._written_by(open_command)

    def _names_folder_above(self, open_command: OpenCommand, path: str) -> bool:
        """A folder says little of a long command, such as `git stash && make`."""
        folders = lineage(path_key(path))[1:]
        return not open_command.footprint.may_take_long and not self._written_by(open_command).isdisjoint(folders)

    def _is_done_with(self, open_command: OpenCommand, path: str, state: FileState | None) -> bool:
        """Whether a long command has made its change to the file already. Its log, which only grows, goes on."""
        own = "path = ? AND command = ? LIMIT 1"
        if open_command.is_brief or not self._history.select(own, path_key(path), open_command.instance.name):
            return False
        newest = self._history.newest(path)
        has_only_grown = state and newest and sha256(state.content[: newest.size]) == newest.sha256
        return not has_only_grown

    def _is_in_doubt(self, open_command: OpenCommand) -> bool:
        """Whether it may not have run, or a change may be from before it.

        Its user may have edited files while it waited for their permission, or the scan before it was cut short.
        """
        if open_command.instance.context.get("out_of_time"):
            return True
        if open_command.instance.state == command.State.ENDED:
            return bool(open_command.instance.context["is_in_doubt"])
        return self._commands.has_waited_long(open_command) or self._commands.is_overdue(open_command)

    def _has_rival_command(self, edit: Claim) -> bool:
        """Whether another's brief command is changing the file too. A command holds no lock that keeps an edit out."""
        path = edit.target.path
        others = [each for each in self._under_way if each.is_brief and each.author.partner != edit.partner]
        return any(self._names_file(each, path) or self._names_folder_above(each, path) for each in others)

    def _is_at_work(self, claim: Claim, path: str, time: ChangeTime) -> bool:
        """Whether the change came after the lock, and its holder is not still waiting for its user's permission."""
        if not claim.backup:
            return False
        # A file that is just being truncated is empty before its time stamp moves. The lock's backup knows better.
        locked_at = self._time_of(claim.event, claim) - self._engine.clock.set_back_since(claim.beat, claim.awake)
        if time.moment < locked_at - TICK_SECONDS and not self._history.has_seen_since(path, locked_at):
            return False
        activity = ConversationLookup(self._engine).activity_of_holder(claim.partner)
        return claim.kind is not LockKind.EDIT or activity in (None, conversation.State.WORKING)

    def _may_be_the_holders(self, lease: Claim, time: ChangeTime) -> bool:
        """Whether the change fell within the lease, and in a turn: an agent changes nothing between its turns."""
        if lease.target.is_folder and time.moment < self._time_of(lease.ticket, lease) - TICK_SECONDS:
            return False  # a lease on a file has kept that file as it found it
        if (own := conversation_behind(self._engine, lease.partner)) is None:
            return True
        began, ended = own.context["turn_began"], own.context.get("turn_ended") or float("inf")
        return began - TICK_SECONDS <= time.moment <= ended

    def _time_of(self, event: int, claim: Claim) -> float:
        found = self._engine.event(event)
        return (found and parse_time(found.at)) or claim.beat

    def _of_formatter(
        self, path: str, state: FileState | None, time: ChangeTime, running: list[OpenCommand]
    ) -> Origin | None:
        newest = self._history.newest(path)
        if state is None or newest is None or time.earliest is None:
            return None
        edit = newest.origin
        if edit.via not in (Via.EDIT, Via.FORMATTER) or edit.conversation is None:
            return None
        if time.earliest - newest.at > FORMATTER_SECONDS:
            return None
        if any(each.author.conversation == edit.conversation for each in running):
            return None
        author = self._engine.instance(conversation.CONVERSATION, edit.conversation)
        is_same_turn = author.state in conversation.IN_A_TURN and author.context["turn_began"] == edit.turn
        if not is_same_turn or (old := self._words_of(newest)) is None:
            return None
        new = _words_in(state)
        if not _keeps_the_words(old, new, may_add=not running):
            return None
        if running and old - new:  # it drops words, as a formatter may, and as `git checkout` does
            return _unclear([edit.partner or "", *(each.author.partner for each in running)])
        return edit._replace(via=Via.FORMATTER, certainty=Certainty.LIKELY, cause=edit.cause or newest.id)

    def _words_of(self, edit: Record) -> Counter[bytes] | None:
        """None if history has no content for it."""
        with suppress(BachError):
            if state := self._history.state(edit):
                return _words_in(state)
        return None


def _keeps_the_words(old: Counter[bytes], new: Counter[bytes], may_add: bool) -> bool:
    """A formatter moves words about, drops some and adds hardly any. Who does more is somebody else."""
    most_added = FORMATTER_WORDS + old.total() / 10 if may_add else 0
    return 2 * (old & new).total() >= old.total() and (new - old).total() <= most_added


def _words_in(state: FileState) -> Counter[bytes]:
    return Counter(re.findall(rb"\w+", state.content[: 2**20].lower()))


def look_at_files(engine: Engine, history: History, paths: Iterable[str]) -> None:
    """Records what has changed in files that history knows, wherever they are. It skips those that it cannot keep."""
    attribution, reader = Attribution(engine, history), PatientReader(engine.clock)
    for path in paths:
        newest = history.newest(path)
        if newest is None:
            continue
        with suppress(CannotKeep):
            state = reader.read(path) if newest.size else read_state(path)
            if newest.has_state(state):
                continue
            origin = attribution.of_change(path, state)
            with history.database:
                if history.newest(path) == newest:  # or somebody has recorded a newer state meanwhile
                    history.record(path, state, origin)


def _ran_at(open_command: OpenCommand, time: ChangeTime, clock: Clock) -> bool:
    """If the clock was set back meanwhile, the file may have been stamped before that step or after it."""
    facts = open_command.instance.context
    step = clock.set_back_since(facts["began"], facts.get("began_awake"))
    if time.is_before(facts["began"] - step):
        return False
    return facts["ended"] is None or time.earliest is None or time.earliest <= facts["ended"] + step + TICK_SECONDS


def _runs_under(open_command: OpenCommand, claim: Claim | None) -> bool:
    """Whether its own partner holds this lock for the length of a process, as `llm run` does."""
    return claim is not None and claim.kind is not LockKind.EDIT and claim.partner == open_command.author.partner


def _of_running(commands: list[OpenCommand]) -> Origin:
    """The origin of a change that none of them names. One in the background is too little evidence for an author."""
    if all(each.is_in_background for each in commands):
        return _unclear(each.author.partner for each in commands)
    return _of_commands(commands, Certainty.LIKELY)


def _of_commands(commands: list[OpenCommand], certainty: Certainty) -> Origin:
    """Credits the latest of them, and one in the foreground first. If they are of several agents, it is unclear."""
    if len(_agents_of(commands)) > 1:
        return _unclear(each.author.partner for each in commands)
    latest = ([each for each in commands if not each.is_in_background] or commands)[-1]
    origin = _origin(latest.author, Via.SHELL, certainty)
    return origin._replace(command=latest.instance.name, event=latest.instance.event)


def _agents_of(commands: list[OpenCommand]) -> set[str]:
    """A subagent and its parent count as one."""
    return {each.author.conversation or each.author.partner for each in commands}


def _unclear(candidates: Iterable[str]) -> Origin:
    return Origin(None, "edited", Via.SHELL, Certainty.UNCLEAR, candidates=tuple(sorted(set(candidates))))


def _origin(author: ChangeAuthor, via: Via, certainty: Certainty, action: str = "edited") -> Origin:
    return Origin(author.partner, action, via, certainty, author.conversation, author.turn, author.task)
