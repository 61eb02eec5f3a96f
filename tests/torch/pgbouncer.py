"""A real PgBouncer on loopback, in transaction mode, in front of the tests' PostgreSQL server."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests.torch.postgres import PASSWORD, free_port
from tests.world import needs_linux, until

# With one server session in the pool, whatever a client leaves in it is met by the next.
_SETTINGS = """
[databases]
{database} = host=127.0.0.1 port={server_port}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = scram-sha-256
auth_file = users
pool_mode = transaction
default_pool_size = 1
"""


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture
def pooled_url(postgres_server, postgres_url):
    """The database of `postgres_url`, reached through the pooler."""
    program = shutil.which("pgbouncer") or shutil.which("/usr/sbin/pgbouncer")
    needs_linux(program, "PgBouncer")
    port = free_port()
    settings = _SETTINGS.format(database=postgres_url.rpartition("/")[2], server_port=postgres_server.port, port=port)
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        Path(folder, "pgbouncer.ini").write_text(settings)
        Path(folder, "users").write_text(f'"bach" "{PASSWORD}"\n')
        user = "nobody" if os.geteuid() == 0 else None  # it refuses to run as root
        if user:
            shutil.chown(folder, user)
        with subprocess.Popen([program, "pgbouncer.ini"], cwd=folder, user=user) as pooler:
            try:
                until(lambda: _listens(port))
                yield postgres_url.replace(f":{postgres_server.port}/", f":{port}/")
            finally:
                pooler.kill()
