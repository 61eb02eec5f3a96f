"""A real PostgreSQL server on loopback, and a relay in front of it that can swallow the traffic."""

import glob
import itertools
import os
import shutil
import socket
import subprocess
import tempfile
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from tests.world import needs_linux

PASSWORD = "s3cr@t/pw"
ENCODED_PASSWORD = "s3cr%40t%2Fpw"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Postgres:
    def __init__(self):
        found = shutil.which("pg_ctl") or max(glob.glob("/usr/lib/postgresql/*/bin/pg_ctl"), default=None)
        needs_linux(found, "PostgreSQL's server programs")
        self._programs = Path(found).parent
        self._folder = Path(tempfile.mkdtemp(dir="/tmp"))
        self._databases = itertools.count()
        self.port = free_port()
        (self._folder / "password").write_text(PASSWORD)
        self._user = {"user": "nobody"} if os.geteuid() == 0 else {}  # the server refuses to run as root
        if self._user:
            shutil.chown(self._folder, "nobody")
        self._run("initdb", "-D", "data", "-U", "bach", "-A", "scram-sha-256", "--pwfile=password", "-N", "--locale=C")
        with open(self._folder / "data" / "postgresql.conf", "a") as settings:
            settings.write(
                f"listen_addresses = '127.0.0.1'\nport = {self.port}\nunix_socket_directories = ''\nfsync = off\n"
            )
        self.control("start")

    def _run(self, program, *arguments):
        subprocess.run(
            [self._programs / program, *arguments], cwd=self._folder, check=True, capture_output=True, **self._user
        )

    def control(self, action):
        self._run("pg_ctl", "-D", "data", "-l", "log", "-w", "-m", "fast", action)

    def url(self, database):
        return f"postgresql://bach:{ENCODED_PASSWORD}@127.0.0.1:{self.port}/{database}"

    def new_database(self):
        import psycopg

        name = f"torch{next(self._databases)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def close(self):
        self.control("stop")
        shutil.rmtree(self._folder)


@pytest.fixture(scope="session")
def postgres_server():
    server = Postgres()
    yield server
    server.close()


@pytest.fixture
def postgres_url(postgres_server):
    return postgres_server.new_database()


class Relay:
    """While `open` is clear, bytes are held back in both directions and no connection is closed."""

    def __init__(self, port):
        self.open = threading.Event()
        self.open.set()
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.port = self._listener.getsockname()[1]
        threading.Thread(target=self._accept, args=(port,), daemon=True).start()

    def _accept(self, port):
        with suppress(OSError):
            while True:
                ends = self._listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                for source, sink in (ends, ends[::-1]):
                    threading.Thread(target=self._carry, args=(source, sink), daemon=True).start()

    def _carry(self, source, sink):
        with suppress(OSError), source:
            while (data := source.recv(65536)) and self.open.wait():
                sink.sendall(data)
            sink.shutdown(socket.SHUT_WR)

    def close(self):
        self.open.set()
        self._listener.close()
