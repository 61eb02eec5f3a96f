"""The folder that a client works in."""

import os
from collections.abc import Mapping

from runtime.agents.clients.client import AgentClient
from runtime.system.git import checkout_of


def project_of(client: AgentClient, cwd: str, environment: Mapping[str, str]) -> str:
    """Where the client was started, if it says so. Otherwise the checkout, unless that is the whole home."""
    if started_in := environment.get(client.project_variable):
        return os.path.realpath(started_in)
    folder = os.path.realpath(cwd)
    checkout = checkout_of(os.path.join(folder, "any"))
    return checkout if checkout and checkout != os.path.realpath(os.path.expanduser("~")) else folder
