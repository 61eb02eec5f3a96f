"""The `bach` command."""

import gc
import os
import sys


def main(arguments: list[str] | None = None) -> int:
    words = list(sys.argv[1:] if arguments is None else arguments)
    # A hook runs on every tool call, so it loads no argparse and spends no time on ending.
    if words[:1] == ["hook"] and words[1:2] in (["claude"], ["gemini"], ["codex"], ["copilot"]) and len(words) == 2:
        gc.disable()
        from runtime.agents.hook import run_hook

        run_hook(words[1])
        os._exit(0)
    from runtime.cli.dispatch import dispatch

    return dispatch(words)
