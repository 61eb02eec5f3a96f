"""The code of release 0.1, from git."""

import io
import subprocess
import tarfile

from tests.world import RELEASE_01, ROOT, needs_linux


def unpack_first_release(folder):
    """Returns the folder, which can then be the PYTHONPATH."""
    archive = subprocess.run(
        ["git", "-C", ROOT, "archive", RELEASE_01, "runtime", "statemachines"], capture_output=True
    )
    needs_linux(archive.returncode == 0, f"the commit {RELEASE_01}")
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder, filter="data")
    return folder
