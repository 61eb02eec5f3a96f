"""A bar on the terminal for work that takes a while."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

QUIET_SECONDS = 0.3


@contextmanager
def progress_of(what: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that hears how much is done, and of how much."""
    started = time.monotonic()
    shown: list[Callable[[int, int], None]] = []

    def hear(done: int, total: int) -> None:
        if not shown and sys.stderr.isatty() and time.monotonic() - started > QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True, redirect_stdout=False))
            task = bar.add_task(what)
            shown.append(lambda done, total: bar.update(task, completed=done, total=total))
        for show in shown:
            show(done, total)

    with ExitStack() as stack:
        yield hear
