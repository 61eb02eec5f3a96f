"""One run of the responder's program, below a watchdog."""

import os
import tempfile
import time
from collections.abc import Callable
from typing import IO, NamedTuple

from runtime.agents.clients.catalog import CLIENT_VARIABLES
from runtime.bridge.config import BridgeConfig, ResponderOptions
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


class Run(NamedTuple):
    """What one run is given."""

    options: ResponderOptions
    launch: Launch
    prompt: str
    conversation: str | None
    files_folder: str
    """Where the chat's files are. A preset may read there, also in a later turn."""


def run_responder(config: BridgeConfig, run: Run, tenure: TorchTenure, is_stopped: Callable[[], bool]) -> Answer | None:
    """Gives the program the prompt, and returns its answer. None if it was stopped, or cut off with the torch."""
    options, launch, text = run.options, run.launch, run.prompt
    arguments = list(options.command[1:])
    preset = PRESETS[options.agent] if options.agent else None
    if preset:
        readable = [run.files_folder] if os.path.isdir(run.files_folder) else []
        arguments = preset.arguments(run.conversation, options.may_edit, arguments, readable)
        text = preset.prompt(text)
    env = {
        name: value
        for name, value in os.environ.items()
        if name not in _WITHHELD and config.without_tokens(value) == value
    }
    env |= {"PATH": launch.path, "BACH_PARTNER": RESPONDER, RESPONDER_VARIABLE: "1"}
    program, deadline = Program([launch.program, *arguments]), time.monotonic() + options.timeout_seconds
    with explaining("keep its output"), tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        try:
            program.launch(GRACE_SECONDS, env=env, cwd=options.cwd, stdout=out, stderr=err)
            program.feed(text.encode())
            while True:
                program.extend(tenure.trusted_seconds)
                outcome = program.outcome(LOOK_SECONDS)
                if max(os.fstat(file.fileno()).st_size for file in (out, err)) > OUTPUT_LIMIT:
                    return Answer(f"The responder wrote more than {mebibytes(OUTPUT_LIMIT)}.", failed=True)
                if outcome or tenure.is_over or is_stopped():
                    break
                if time.monotonic() > deadline:
                    return Answer(
                        f"The responder reached its limit of {duration(options.timeout_seconds)}.", failed=True
                    )
        finally:
            program.end(GRACE_SECONDS)
        if outcome is None or (code := outcome.code) is None:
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
