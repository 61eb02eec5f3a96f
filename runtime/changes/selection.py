"""Finds the changes that a caller means: those of one conversation, of a turn, since a time, below a path, by id."""

import os
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

from runtime.changes.scan_choice import CheckoutBounds
from runtime.eventlog.engine import Engine, Instance
from runtime.history.origin import Certainty, Origin, Via
from runtime.history.versions import History, Record
from runtime.partners.caller import SUBAGENT
from runtime.partners.conversations import place_in
from runtime.partners.names import fold
from runtime.partners.roster import Roster
from runtime.system.errors import BachError
from runtime.system.paths import Target, is_inside, path_key
from runtime.system.place import Place, place_of, project_checkout_at
from runtime.system.text import path_word
from statemachines.conversation import CONVERSATION, LIVE
from statemachines.partner import PARTNER

# The first version of a file is no change, unless the file is known to have been absent before.
_IS_CHANGE = (
    f"NOT pinned AND via IS NOT '{Via.GIT}' AND (created OR EXISTS (SELECT 1 FROM versions AS earlier "
    "WHERE earlier.path = versions.path AND earlier.id < versions.id AND NOT earlier.pinned))"
)


class Selection(NamedTuple):
    """What a caller asks for. All that is given must hold."""

    who: str | None = None
    """A partner's name, which means its latest conversation in the project, or the id of a conversation."""
    ids: Sequence[int] = ()
    last_turn: bool = False
    since: float | None = None
    below: Target | None = None
    newest: int | None = None
    """At most so many, the newest. It applies only without `who` and `ids`."""
    is_typed: bool = False
    """The ids were typed. They count across all projects, so a slip would name a change in another."""
    may_be_missing: Collection[int] = ()
    """Those of the ids that lie inside a range. Not every id is a change's."""


class Whose(NamedTuple):
    """The author that a name has turned out to mean."""

    partner: str
    conversation: Instance | None
    """None for a partner without hooks, all of whose changes count as one conversation's."""


class Selector:
    """Selects changes for a caller that works in `place`."""

    def __init__(self, engine: Engine, history: History, place: Place) -> None:
        self._engine = engine
        self._history = history
        self._place = place
        self._bounds = CheckoutBounds(place.checkout)

    def whose(self, who: str) -> Whose:
        if (named := self._engine.instance(CONVERSATION, who)).event:
            return Whose(named.context["partner"], named)
        name = fold(who)
        latest = self._latest_conversation(name)
        if latest and (latest.state in LIVE or not self._without_hooks(name, since=latest.beat)):
            return Whose(name, latest)
        if not Roster(self._engine).knows(name) and not self._without_hooks(name, since=0):
            raise BachError(
                f"No partner is called {who[:100]}.",
                "See who has changed what: bach changes. For one file, add --path FILE. "
                "To undo one change: bach undo --change ID",
            )
        return Whose(name, None)

    def changes(self, selection: Selection) -> list[Record]:
        """The selected changes, oldest first. With an author, also the unclear ones for which it is a candidate."""
        whose = self.whose(selection.who) if selection.who else None
        if whose:
            found = self._of(whose)
            if selection.ids:
                self._refuse_missing(selection, found, f" of {whose.partner}")
                ids = set(selection.ids)
                found = [each for each in found if each.id in ids or each.origin.cause in ids]
        elif selection.ids:
            found = self._by_ids(selection)
            if selection.is_typed and not selection.below:
                self._refuse_other_projects(found)
        else:
            found = self._of_everyone(selection)
        if selection.last_turn:
            found = _last_turn_of(found)
        if selection.since is not None:
            found = [each for each in found if each.at >= selection.since]
        if selection.below:
            found = [each for each in found if selection.below.covers(Target(each.path, False))]
        return sorted(found, key=lambda each: each.id)

    def _latest_conversation(self, name: str) -> Instance | None:
        """In this project. One that is live comes before any that has ended."""
        live = filter(self._is_here, self._engine.instances(CONVERSATION, *LIVE, partner=name))
        holder = Roster(self._engine).conversation_of(name)  # one that has timed out may have had the name before
        latest = max(live, key=lambda each: (each == holder, each.event or 0), default=None)
        return latest or next(filter(self._is_here, self._engine.latest(CONVERSATION, partner=name)), None)

    def _of_everyone(self, selection: Selection) -> list[Record]:
        """The changes in the checkout, or at a path outside it.

        They are found through whichever index narrows them most. A `+` keeps SQLite from another.
        """
        below = selection.below or Target(self._place.checkout, is_folder=True)
        values = (selection.since or 0, below.key, f"{os.path.join(below.key, '')}\U0010ffff")
        if selection.below:
            condition = "+at >= ? AND path BETWEEN ? AND ?"
        elif selection.since is not None:
            condition = "at >= ? AND +path BETWEEN ? AND ?"
        else:
            condition = "+at >= ? AND +path BETWEEN ? AND ?"  # from the newest backwards, until there are enough
        found = self._history.newest_first(f"{condition} AND {_IS_CHANGE}", *values, page=selection.newest)
        wanted = (each for each in found if below.covers(Target(each.path, False)))
        if is_inside(below.path, self._place.checkout):
            wanted = (each for each in wanted if each.path in self._bounds)
        return list(islice(wanted, selection.newest))

    def _of(self, whose: Whose) -> list[Record]:
        name, conversation = whose
        if conversation is None:
            own, began, ended = self._without_hooks(name, since=0), 0.0, float("inf")
        else:
            began = conversation.context.get("began", 0.0)
            ended = float("inf") if conversation.state in LIVE else conversation.beat
            if SUBAGENT in conversation.context["caller"]:  # its changes are filed under its parent
                own = self._select("partner = ? AND at BETWEEN ? AND ?", name, began, ended)
            else:
                own = self._select("conversation = ?", conversation.name)
        unclear = self._select(
            "partner IS NULL AND certainty = ? AND at BETWEEN ? AND ?", Certainty.UNCLEAR, began, ended
        )
        unclear = [each for each in unclear if name in each.origin.candidates]
        if conversation is None:
            return own + [each for each in unclear if each.path in self._bounds]
        checkout = CheckoutBounds(conversation.context["checkout"])
        return own + [each for each in unclear if each.path in checkout or not project_checkout_at(each.path)]

    def _by_ids(self, selection: Selection) -> list[Record]:
        """With what a formatter has added to them."""
        ids = [number for number in selection.ids if 0 <= number < 2**63]
        found = {each.id: each for number in ids for each in self._select("id = ?", number)}
        self._refuse_missing(selection, list(found.values()), "")
        for edit in list(found.values()):
            found |= {each.id: each for each in self._select("path = ? AND cause = ?", path_key(edit.path), edit.id)}
        return list(found.values())

    def _refuse_missing(self, selection: Selection, found: list[Record], whose: str) -> None:
        if missing := set(selection.ids) - set(selection.may_be_missing) - {each.id for each in found}:
            raise BachError(f"There is no change {min(missing)}{whose}.", "See the ids with: bach changes")

    def _refuse_other_projects(self, found: list[Record]) -> None:
        """An undo is let through, so that it can be taken back from where it was asked for."""
        for change in found:
            if change.origin.via is Via.UNDO or is_inside(change.path, self._place.checkout):
                continue
            if not place_of(os.path.dirname(change.path)).shares_project_with(self._place):
                word = path_word(change.path)
                raise BachError(
                    f"Nothing was undone. Change {change.id} is not in this project, but in {change.path}.",
                    f"If you mean that one, undo it alone: bach undo --change {change.id} --path {word}",
                )

    def _without_hooks(self, name: str, since: float) -> list[Record]:
        """Release 0.1 noted no conversations, so of its changes only those of the name's last session count."""
        session_began = self._engine.instance(PARTNER, name).context.get("since", 0)
        condition = "partner = ? AND conversation IS NULL AND at >= ? AND (via IS NOT NULL OR at >= ?)"
        return self._in_checkout(condition, name, since, session_began)

    def _in_checkout(self, condition: str, *values: object) -> list[Record]:
        prefix = os.path.join(path_key(self._place.checkout), "")
        found = self._select(f"{condition} AND +path BETWEEN ? AND ?", *values, prefix, f"{prefix}\U0010ffff")
        return [each for each in found if each.path in self._bounds]

    def _select(self, condition: str, *values: object) -> list[Record]:
        return self._history.select(f"{condition} AND {_IS_CHANGE}", *values)

    def _is_here(self, conversation: Instance) -> bool:
        place = place_in(conversation.context)
        return place is not None and place.shares_project_with(self._place)


def turn_of(origin: Origin) -> object:
    """Equal for the changes of one turn. Without hooks there are no turns, and each command counts as one."""
    return origin.partner and (origin.conversation or origin.partner), origin.turn or origin.command or origin.event


def _last_turn_of(changes: list[Record]) -> list[Record]:
    """With the unclear changes since that turn began."""
    last = max((each for each in changes if each.origin.partner), key=lambda each: each.id, default=None)
    if last is None:
        return changes
    own = [each for each in changes if turn_of(each.origin) == turn_of(last.origin)]
    began = last.origin.turn or min(each.at for each in own)
    return own + [each for each in changes if each.origin.partner is None and each.at >= began]
