"""Drives the real lock, on real files, beside a model that is two sets."""

import os
import shutil
import tempfile
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from runtime.eventlog.reader import Filter
from runtime.eventlog.replay import replay_database
from runtime.system.errors import LockLost, LockTimeout
from runtime.workspace import edits, locking
from runtime.workspace import files as file_operations
from tests.locks.in_process import ShiftedClock, drivers_of, gets_lease, open_workspace, request_of, targets

pytestmark = pytest.mark.slow

partners = st.sampled_from(["claude", "gemini", "codex"])
files = st.sampled_from(["a", "ab", "d/a", "d/b"])
paths = files | st.just("d")


def covers(outer, inner):
    return inner == outer or inner.startswith(f"{outer}/")


def overlap(one, other):
    return covers(one, other) or covers(other, one)


class Leases(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.mkdtemp(dir=os.getcwd())
        os.makedirs(self.path("d"))
        self.clock = ShiftedClock()
        self.workspace = open_workspace(f"{self.folder}.db", self.clock)
        self.drivers = drivers_of(self.workspace)
        self.held, self.lost, self.contents = set(), set(), {}

    def path(self, name):
        return str(Path(self.folder, name))

    def blocked(self, partner, wanted):
        return any(holder != partner and overlap(path, each) for holder, path in self.held for each in wanted)

    def take_away(self, leases):
        self.held -= leases
        self.lost |= leases

    @rule(partner=partners, wanted=st.lists(paths, min_size=1, max_size=2))
    def lock(self, partner, wanted):
        asked = {(partner, path) for path in wanted}
        self.lost -= asked
        refused = not gets_lease(self.workspace, partner, *map(self.path, wanted))
        assert refused == self.blocked(partner, wanted)
        if not refused:
            self.held |= asked

    @rule(partner=partners)
    def unlock_all(self, partner):
        freed, refusals = locking.unlock(self.workspace, request_of(partner), [])
        assert sorted(freed) == sorted(self.path(path) for holder, path in self.held if holder == partner)
        assert len(refusals) == sum(holder == partner for holder, _ in self.lost)
        self.held = {lease for lease in self.held if lease[0] != partner}
        self.lost = {lease for lease in self.lost if lease[0] != partner}

    @rule(path=paths)
    def force(self, path):
        locking.unlock(self.workspace, request_of("user"), targets(self.path(path)), force=True)
        self.take_away({lease for lease in self.held if overlap(lease[1], path)})

    @rule()
    def let_all_go_stale(self):
        self.clock.waited += 301
        self.drivers.claim_store.sweep()
        self.take_away(set(self.held))

    @rule(partner=partners, path=files, content=st.binary(max_size=4))
    def write(self, partner, path, content):
        lost = {lease for lease in self.lost if lease[0] == partner and covers(lease[1], path)}
        expected = None
        if lost:
            expected = LockLost
        elif self.blocked(partner, [path]):
            expected = LockTimeout
        try:
            file_operations.write(self.workspace, request_of(partner), self.path(path), content, None, 0)
            self.contents[path], outcome = content, None
        except (LockLost, LockTimeout) as error:
            outcome = type(error)
        assert outcome is expected
        self.lost -= lost

    @invariant()
    def database_and_folder_agree_with_the_model(self):
        def leases(found):
            return sorted((each.partner, Path(each.target.path).relative_to(self.folder).as_posix()) for each in found)

        assert leases(self.drivers.claim_store.claims("locked", "waiting")) == sorted(self.held)
        assert leases(self.drivers.claim_store.claims("lost")) == sorted(self.lost)
        assert leases(self.drivers.lock_files.locks_on(*targets(self.folder))) == sorted(self.held)
        for path, content in self.contents.items():
            with open(self.path(path), "rb") as file:
                assert file.read() == content

    def teardown(self):
        self.workspace.close()
        replay_database(self.workspace.settings.database, Filter())


class LeasesInACheckout(Leases):
    """With a cleaner, and with edits of an agent that has another database."""

    def __init__(self):
        super().__init__()
        os.mkdir(self.path(".git"))
        Path(self.path(".git/HEAD")).touch()
        self.elsewhere = open_workspace(f"{self.folder}-other.db", self.clock)

    @rule()
    def clean(self):
        shutil.rmtree(self.path("d"))
        for path in Path(self.folder).iterdir():
            if path.is_file():
                path.unlink()
        os.mkdir(self.path("d"))
        self.contents = {}

    @rule(path=files, partner=partners)
    def edit_elsewhere(self, path, partner):
        edit, request = edits.Edit(targets(self.path(path)), "call", False), request_of("copilot")
        before = sorted(Path(self.folder).glob("[!.]*/*")), os.listdir(self.folder)
        try:
            edits.begin_edit(self.elsewhere, request, edit, 0, (), lambda _: None)
        except LockTimeout:
            assert self.blocked("copilot", [path])
            return
        assert not self.blocked("copilot", [path])
        assert (sorted(Path(self.folder).glob("[!.]*/*")), os.listdir(self.folder)) == before
        self.lost -= {(partner, path)}
        assert not gets_lease(self.workspace, partner, self.path(path))
        edits.finish_edit(self.elsewhere, request, edit)

    def teardown(self):
        self.elsewhere.close()
        super().teardown()


TestLeasesInACheckout = LeasesInACheckout.TestCase
TestLeasesInACheckout.settings = settings(max_examples=25, stateful_step_count=30)
TestLeases = Leases.TestCase
TestLeases.settings = settings(max_examples=60, stateful_step_count=30)
