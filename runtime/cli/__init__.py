"""The `bach` command."""

import gc
import os
import sys

from runtime.cli.streams import fill_closed_streams


def main(arguments: list[str] | None = None) -> int:
    fill_closed_streams()
    words = list(sys.argv[1:] if arguments is None else arguments)
    gc.set_threshold(50_000)  # imports make no garbage, and would be searched for it again and again
    # A hook runs on every tool call, so it loads no argparse and spends no time on ending.
    if words[:1] == ["hook"] and words[1:2] in (["claude"], ["gemini"], ["codex"], ["copilot"]) and len(words) == 2:
        from runtime.agents.hooks.run import run_hook

        run_hook(words[1])
        os._exit(0)
    from runtime.cli.dispatch import dispatch

    code = dispatch(words)
    gc.freeze()  # or Python searches every object once more as it ends
    return code
