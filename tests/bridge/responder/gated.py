"""A responder that notes each run, and holds those that begin with "slow" until the file `go` is there."""

import psutil

from tests.torch.programs import is_gone

GATED = """
    text = sys.stdin.read()
    with open("runs", "a") as runs:
        print(text, os.getpid(), file=runs)
    while text.startswith("slow") and not os.path.exists("go"):
        time.sleep(0.02)
    print("echo", text)
"""


def runs(world):
    """The text and the process id of each."""
    path = world.project / "runs"
    return [line.rsplit(maxsplit=1) for line in path.read_text().splitlines()] if path.exists() else []


def has_ended(pid):
    try:
        return is_gone(psutil.Process(int(pid)))
    except psutil.NoSuchProcess:
        return True
