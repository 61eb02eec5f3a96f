"""`python -m tests.soak.doctor JOURNAL`: runs `bach doctor --fix` again and again, amid the agents' work."""

import json
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.soak.journal import Journal

REST = 8
"""It rests so many times as long as it has run, since each run replays the whole log."""

note = Journal(sys.argv[1]).note


def leave_stale_lock():
    """So that there is something to fix."""
    with suppress(OSError):  # the disk is full
        Path("spare.lock.ollama").write_text("agent: ollama\nlocked_at: 2020-01-01T00:00:00\nfile: spare\n")


def examine():
    command = [sys.executable, "-P", "-m", "runtime.cli", "doctor", "--fix", "--json"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr, done.stderr
    assert "bach failed" not in done.stderr, done.stderr
    with suppress(ValueError, KeyError):  # it was killed, or has met a fault and said so
        report = json.loads(done.stdout)
        for line in report["fixed"]:
            note("fixed", *line.split())
        for finding in report["findings"]:
            if finding["verdict"] == "problem":
                note("doctor_found", finding["check"], *finding["detail"].split())
        note("doctored")


while True:
    began = time.monotonic()
    leave_stale_lock()
    examine()
    time.sleep(REST * (time.monotonic() - began))
