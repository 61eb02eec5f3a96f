"""The folder that a client works in."""

import os
from collections.abc import Mapping

from runtime.agents.clients.client import AgentClient
from runtime.system.place import project_checkout_at


def project_of(client: AgentClient, cwd: str, environment: Mapping[str, str]) -> str:
    """Where the client was started, if it says so. Otherwise the checkout, unless that is the whole home."""
    if started_in := environment.get(client.project_variable):
        return os.path.realpath(started_in)
    folder = os.path.realpath(cwd)
    return project_checkout_at(folder) or folder
