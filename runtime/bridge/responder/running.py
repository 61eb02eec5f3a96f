"""One run of the responder's program, below a watchdog."""

import os
import tempfile
import time
from typing import IO

from runtime.agents.clients.catalog import CLIENT_VARIABLES
from runtime.bridge.config import BridgeConfig
from runtime.bridge.responder.launch import Launch
from runtime.bridge.responder.presets import PRESETS, Answer
from runtime.bridge.tenure import TorchTenure
from runtime.partners.names import RESPONDER, RESPONDER_VARIABLE
from runtime.system.errors import explaining
from runtime.system.program import Program
from runtime.system.text import duration, mebibytes

OUTPUT_LIMIT = 16 * 2**20
LAST_WORDS = 500
GRACE_SECONDS = 1.0
LOOK_SECONDS = 0.1
# The store's password, and what would make the responder pass for whoever started the daemon.
_WITHHELD = ("BACH_TORCH", "PGPASSWORD", *CLIENT_VARIABLES)


def run_responder(
    config: BridgeConfig, launch: Launch, tenure: TorchTenure, text: str, conversation: str | None
) -> Answer | None:
    """Gives the program the text, and returns its answer. None if it was cut off for want of the torch."""
    options = config.responder
    assert options
    arguments = list(options.command[1:])
    preset = PRESETS[options.agent] if options.agent else None
    if preset:
        arguments = preset.arguments(conversation, options.may_edit, arguments)
        text = preset.prompt(text)
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in _WITHHELD and config.without_tokens(value) == value
    }
    env |= {"PATH": launch.path, "BACH_PARTNER": RESPONDER, RESPONDER_VARIABLE: "1"}
    run, deadline = Program([launch.program, *arguments]), time.monotonic() + options.timeout_seconds
    with explaining("keep its output"), tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            run.launch(GRACE_SECONDS, env=env, cwd=options.cwd, stdout=out, stderr=err)
            run.feed(text.encode())
            while True:
                run.extend(tenure.trusted_seconds)
                outcome = run.outcome(LOOK_SECONDS)
                if max(os.fstat(file.fileno()).st_size for file in (out, err)) > OUTPUT_LIMIT:
                    return Answer(f"The responder wrote more than {mebibytes(OUTPUT_LIMIT)}.", failed=True)
                if outcome or tenure.is_over:
                    break
                if time.monotonic() > deadline:
                    return Answer(
                        f"The responder reached its limit of {duration(options.timeout_seconds)}.", failed=True
                    )
        finally:
            run.end(GRACE_SECONDS)
        if outcome is None or (code := outcome[0]) is None:
            return None
        stdout, stderr = _text(out), _text(err)
    if preset:
        return preset.answer(code, stdout, stderr)
    if code:
        last_words = config.without_tokens(stderr.strip() or stdout.strip())[-LAST_WORDS:]
        return Answer(f"The responder failed (exit code {code}). {last_words}", failed=True)
    return Answer(stdout)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8-sig", errors="replace").replace("\r\n", "\n")
