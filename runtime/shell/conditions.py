"""Answers the tests for a file with which commands guard themselves, as in `[ -f .env ] || cp example .env`."""

import os
from collections.abc import Callable, Mapping, Sequence

from runtime.shell.findings import UNKNOWN, Findings, absolute, is_below

_TESTS: Mapping[str, Callable[[str], bool]] = {"-e": os.path.exists, "-f": os.path.isfile, "-d": os.path.isdir}


def result_of_test(words: Sequence[str], folder: str, findings: Findings) -> bool | None:
    """Whether a `test` for a file succeeds. None if it asks something else, or about a path that the command writes."""
    match words:
        case ["!", *rest] if (result := result_of_test(rest[:2], folder, findings)) is not None and len(rest) == 2:
            return not result
        case [test, word] if test in _TESTS and (path := absolute(word, folder)) != UNKNOWN:
            return None if is_below(os.path.realpath(path), findings.written) else _TESTS[test](path)
    return None
