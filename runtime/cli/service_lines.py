"""The status of the daemon, the tray and the torch as lines of text."""

from runtime.system.text import duration
from runtime.views.services import TORCH_EXPIRED, DaemonStatus, RunStatus, TorchStatus


def run_line(role: str, status: RunStatus) -> str:
    """`role` is "daemon", "tray" or "hook server"."""
    if not status.running:
        return f"No {role} is running on this PC."
    return f"The {role} is running: {status.state} (PID {status.pid}, run {status.run})."


def torch_line(torch: TorchStatus) -> str:
    if torch.age is None:
        return f"The torch is free. Store: {torch.store}"
    verb = "has expired; it was" if torch.state == TORCH_EXPIRED else "is"
    return f"The torch {verb} held by {torch.holder}, last heartbeat {duration(torch.age)} ago. Store: {torch.store}"


def daemon_lines(status: DaemonStatus) -> list[str]:
    """The daemon's own line comes first. The warnings are not among them."""
    from runtime.bridge.status import status_lines  # the tray's and the torch's lines need no bridge

    lines = [run_line("daemon", status.run)]
    if pid := status.unrecorded_pid:
        lines = [
            f"A daemon is running (PID {pid}) that bach.db does not know: the file was deleted or replaced, "
            "or it is BACH's or another home's. End it by its PID before you start one."
        ]
    if status.torch:
        lines.append(torch_line(status.torch))
    if status.torch_trouble:
        lines.append(status.torch_trouble)
    if status.exchange.why_off and status.store != "sqlite":
        lines.append(" ".join(status.exchange.why_off))
    for connector in status.connectors:
        lines += status_lines(connector)
    if status.responder_trouble:
        lines.append(status.responder_trouble)
    return lines
