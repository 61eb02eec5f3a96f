"""Ends an edit that may have landed on another's work: its user approved it late, or its lock was taken away.

No hook runs between the approval and the tool, so this cannot be prevented. Both contents go into history instead, and
both agents are told.
"""

from contextlib import suppress
from typing import NamedTuple

from runtime.changes.authors import conversation_behind
from runtime.history.versions import History, Version, sha256
from runtime.locks.claim import Claim
from runtime.partners.names import NOTICE_SENDER
from runtime.partners.request import Request
from runtime.partners.routes import Author
from runtime.system.errors import BachError, DatabaseUnavailable
from runtime.system.paths import shown
from runtime.system.text import path_word
from runtime.workspace.drivers import Drivers
from runtime.workspace.read_tracker import MISSING
from statemachines.lock import LOCK, Effect, State, Trigger


class _Replaced(NamedTuple):
    """The content that an edit has replaced, as far as that is known."""

    fingerprint: str | None
    author: str | None
    unkept: bytes | None = None
    """The content itself, if only the client has seen it."""


class LateEdits:
    """Tells the table what each file of a finished edit went through, and carries out the answer."""

    def __init__(self, drivers: Drivers, request: Request, history: History) -> None:
        self._drivers = drivers
        self._request = request
        self._history = history
        self._own_names = {request.partner, *request.related_partners}

    def end(self, claims: list[Claim], failed: bool, original: str | None) -> list[str]:
        """Returns what the agent is to be told. `original` is the client's word on what its tool has replaced."""
        held = self._drivers.claim_store.claims(State.LOCKED)
        rivals = [each for each in held if each.partner not in self._own_names]
        notices = [self._end(claim, failed, original, rivals) for claim in claims]
        return [notice for notice in notices if notice]

    def _end(self, claim: Claim, failed: bool, original: str | None, rivals: list[Claim]) -> str | None:
        drivers = self._drivers
        began_with = drivers.reads.began_with(claim.target)
        replaced = self._replaced(claim, original)
        holders = []
        if claim.state == State.LOST:  # a parent's lease is no rival, and nothing else can overlap a held lock
            holders = sorted({rival.partner for rival in rivals if rival.target.overlaps(claim.target)})
        facts = {
            "failed": failed,
            "began_with": began_with,
            "replaced": replaced.fingerprint,
            "replaced_own": replaced.author in self._own_names,
            "changed_by": replaced.author,
            "holders": holders,
            "lapsed": claim.state == State.LOST and drivers.renewer.has_lapsed(claim),
        }
        if LOCK.decide(claim.state, Trigger.EDIT_ENDED, facts) is None:  # the usual answer, which needs no write lock
            return None
        loss = drivers.renewer.loss(claim)  # while its last event still says how
        effects = drivers.claim_store.fire(claim, Trigger.EDIT_ENDED, facts)
        if Effect.KEEP_REPLACED in effects and replaced.unkept is not None:
            drivers.backups.keep_content(claim.target.path, replaced.unkept, holders[0] if holders else None)
        before = self._newest(claim)
        if Effect.KEEP_RESULT in effects:
            drivers.backups.after([claim], "edited")
        if Effect.TELL_BOTH in effects:
            authors = [replaced.author] if replaced.author and replaced.fingerprint != began_with else []
            return self._tell_both(claim, sorted({*authors, *holders} - self._own_names), before)
        if Effect.WARN_OF_LOSS in effects:
            self._request.warn(loss.cause)
            return f"{loss.cause} Your edit may have overwritten another's. {self._how_to_look(claim)}"
        return None

    def _replaced(self, claim: Claim, original: str | None) -> _Replaced:
        """History's newest version, unless the client has found something else."""
        newest = self._newest(claim)
        if original is None or (newest and self._has_text(newest, original)):
            return _Replaced(newest.sha256 or MISSING, newest.partner) if newest else _Replaced(None, None)
        content = original.encode(errors="replace")
        return _Replaced(sha256(content), None, content) if newest or original else _Replaced(None, None)

    def _has_text(self, version: Version, text: str) -> bool:
        """A client reports text with plain line ends. What is not UTF-8 cannot be compared, and counts as the same."""
        if version.sha256 is None:
            return not text
        if version.sha256 == sha256(text.encode(errors="replace")):
            return True
        with suppress(BachError, UnicodeDecodeError):
            kept = self._history.content(version)[0].decode("utf-8-sig")
            return kept.splitlines() == text.removeprefix("\ufeff").splitlines()
        return True

    def _newest(self, claim: Claim) -> Version | None:
        with suppress(DatabaseUnavailable):
            return next(iter(self._history.versions(claim.target.path, 1)), None)
        return None

    def _tell_both(self, claim: Claim, others: list[str], before: Version | None) -> str:
        """Mails the others, and returns the words for the agent that made the edit."""
        request, path = self._request, claim.target.path
        after = self._newest(claim)
        kept = "Check it."
        if before and after and before != after:
            kept = f"Both are kept: version {before.id} from before the edit, and version {after.id} with it."
        for other in others:
            conversation = conversation_behind(self._drivers.engine, other)
            if conversation or self._drivers.roster.find_online(other):
                name = shown(path, conversation.context["checkout"]) if conversation else path
                text = (
                    f"An edit of {name} by {request.partner} was approved late, and has landed on your work there. "
                    f"{kept} Read the file again, and put back what is missing."
                )
                self._drivers.mail.notify(Author(NOTICE_SENDER), other, conversation and conversation.name, text)
        news = f"{request.shown(path)} was changed by {' and '.join(others) or 'someone'} while your edit waited."
        request.warn(f"{news} {kept}")
        return f"{news} Your edit may have overwritten that. {kept} {self._how_to_look(claim, before)}"

    def _how_to_look(self, claim: Claim, before: Version | None = None) -> str:
        name = path_word(self._request.shown(claim.target.path))
        command = f"bach llm diff {name} --version {before.id}" if before else f"bach llm history {name}"
        return f"See: {self._request.suggest(command, 'history')}"
