"""What the process of `pruning_process.py` runs. The hook server itself never loads this."""

from contextlib import closing

from runtime.config.settings import load_settings
from runtime.eventlog.reader import Filter
from runtime.system.atomic_files import put
from runtime.system.errors import BachError
from runtime.workspace import housekeeping
from runtime.workspace.workspace import Workspace


def prune(days: float) -> None:
    """Prunes the events that are older. It leaves the cause of a failure in the report, for `bach doctor`."""
    settings = load_settings()
    with closing(Workspace.open(settings)) as workspace:
        try:
            until = Filter(until=workspace.clock.now() - days * 86400)
            housekeeping.prune(workspace, until, dry_run=False, progress=lambda _done, _total: None)
        except BachError as error:
            put(settings.pruning_report, error.cause.encode(), like=0o600)
