"""`python -m tests.soak FOLDER LOCK SEED OPERATIONS KILLS`, under `unshare`. Prints its result as JSON.

Agents, a doctor, a tray and two daemons work on one PC while faults strike it. Then all is calm, and the work
must go on. FOLDER gets the `journal`, the `result`, in `evidence` a copy of the disk, and in `progress` the figures so
far and each finding soon after it has happened. A file `stop` there ends the soak early, with a verdict.
"""

import json
import random
import subprocess
import sys
import time
import traceback
from collections import Counter
from pathlib import Path

from tests.soak import faults, judge
from tests.soak.journal import OPERATIONS, Journal
from tests.soak.pc import PC

PROGRESS_SECONDS = 30
JUDGING_SECONDS = 300
"""How often the whole journal is judged while the soak runs."""
LONG_OPERATIONS = 10_000
HOOKED_REST = 1
"""A hooked operation takes far more CPU than another. So in a long soak, hooked agents rest between their turns."""
PATIENCE_SECONDS = 240
"""A soak is stuck if so long passes without an operation, or in the calm without one of each kind."""
EVERYDAY = ("counted", "appended", "sent", "edited", "ran", "kept")
EXPECTED = (*OPERATIONS, *EVERYDAY, "fixed")
"""The entries that a journal must have."""


class Soak:
    def __init__(self, root, lock, seed, hooked_rest):
        self.pc = PC(root, lock, seed, hooked_rest)
        self.faults = faults.Faults(self.pc, seed)
        self.entries = Counter()
        """How many of each kind the journal has."""
        self._chance = random.Random(seed)
        self._told = set()
        self._began = self._last_progress = self._last_judged = self._last_operation = time.monotonic()

    @property
    def operations(self):
        return sum(self.entries[kind] for kind in OPERATIONS)

    def run(self, operations, kills):
        """The faults keep pace with the operations, so that they are spread over the whole run."""
        while self.operations < operations or self.faults.kills < kills or (kills and self._unseen_faults()):
            if (self.pc.root / "stop").exists():
                return
            self._let_work()
            assert time.monotonic() - self._last_operation < PATIENCE_SECONDS, "all work has come to a stop"
            is_due = self.faults.kills * operations < kills * self.operations or self.operations >= operations
            if kills and is_due:
                self.faults.strike()

    def calm_down(self):
        """Waits until the everyday work has gone on, and all else has happened. Returns the work that is stuck."""
        before, deadline = self.entries.copy(), time.monotonic() + PATIENCE_SECONDS
        while True:
            stuck = [kind for kind in EVERYDAY if self.entries[kind] == before[kind]]
            if time.monotonic() > deadline or (not stuck and all(self.entries[kind] for kind in EXPECTED)):
                return stuck
            self._let_work()

    def figures(self):
        return {
            "seconds": round(time.monotonic() - self._began),
            "operations": self.operations,
            "kills": self.faults.kills,
            "operations_by_kind": {kind: self.entries[kind] for kind in OPERATIONS},
            "faults_by_kind": {kind: self.faults.counts[kind] for kind in faults.KINDS},
            "contents_confirmed": self.entries["kept"],
            "removed_by_doctor": self.entries["fixed"],
            "warnings": self.entries["warned"],
        }

    def read_journal(self):
        before = self.operations
        entries = self.pc.journal.new_entries()
        self.entries.update(what for _, what, *_ in entries)
        self.tell_of(judge.wrong_entries(entries))
        if self.operations > before:
            self._last_operation = time.monotonic()

    def whole_journal(self):
        return Journal(self.pc.root / "journal").new_entries()

    def tell_of(self, findings):
        for finding in findings:
            if finding not in self._told:
                self._told.add(finding)
                self._note_progress(f"FINDING {finding}")

    def _note_progress(self, line):
        with (self.pc.root / "progress").open("a") as progress:
            print(line, file=progress)

    def _unseen_faults(self):
        return set(faults.KINDS) - set(self.faults.counts)

    def _let_work(self):
        self.pc.revive()
        time.sleep(self._chance.uniform(0, 0.6))
        self.read_journal()
        if time.monotonic() - self._last_progress > PROGRESS_SECONDS:
            self._last_progress = time.monotonic()
            self._note_progress(json.dumps(self.figures()))
        if time.monotonic() - self._last_judged > JUDGING_SECONDS:
            self.tell_of(judge.overlaps_and_losses(self.whole_journal(), self.pc.project, self.pc.data))
            self._last_judged = time.monotonic()


def main(folder, lock, seed, operations, kills):
    soak = Soak(Path(folder), lock, seed, HOOKED_REST if int(operations) >= LONG_OPERATIONS else 0)
    pc, findings = soak.pc, []
    try:
        soak.run(int(operations), int(kills))
        if int(kills):
            findings += [f"in the calm, the journal got no more of: {kind}" for kind in soak.calm_down()]
    except Exception:
        soak.tell_of([f"the soak itself has failed: {traceback.format_exc()}"])
        raise
    finally:
        pc.shut_down()
        pc.keep_evidence()
    soak.read_journal()
    entries = soak.whole_journal()
    figures = soak.figures() | {"torch_epochs": len({rest[0] for _, what, *rest in entries if what == "works"})}
    findings += judge.findings(entries, pc.project, pc.data)
    if int(kills):
        findings += judge.never_happened(EXPECTED, soak.entries)
        findings += judge.never_happened(faults.KINDS, soak.faults.counts)
    replay = subprocess.run([*pc.bach, "replay"], env=pc.env, capture_output=True, text=True)
    if replay.returncode:
        findings.append(f"replay disagrees: {replay.stderr}")
    result = json.dumps({**figures, "findings": findings}, indent=1)
    (pc.root / "result").write_text(result)
    print(result)


main(*sys.argv[1:])
