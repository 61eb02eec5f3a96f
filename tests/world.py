"""A scratch PC for one test: its own home, temp folder and project, and real processes in it."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
import textwrap
import time
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

import psutil
import pytest


def hook_of(source):
    """The command that runs the hook of the bach in `source`, as the installed entries run it."""
    return [sys.executable, "-E", "-P", "-S", str(source / "runtime" / "hook.py")]


ROOT = Path(__file__).parent.parent
BACH = [sys.executable, "-P", "-c", "import sys; from runtime.cli import main; sys.exit(main())"]
HOOK = hook_of(ROOT)
RELEASE_01 = "fde1f21"
"""The commit of release 0.1."""
PATIENCE = 30
WINDOWS = sys.platform == "win32"
WINE = "BACH_TEST_WINE" in os.environ
posix = pytest.mark.skipif(WINDOWS, reason="needs POSIX signals, modes, links or a shell")
linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux")
_FOREIGN = ("BACH_", "GIT_", "XDG_", "DBUS_", "DISPLAY", "WAYLAND", "CLAUDE", "CODEX_", "GEMINI_", "COPILOT_", "PG")
_FOREIGN += ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
_SERVER_EVENTS = "SELECT trigger, dest, facts FROM machine_events WHERE machine = 'hook_server' ORDER BY id"

_SHELL = """
import json, subprocess, sys
for line in sys.stdin:
    done = subprocess.run(json.loads(line), stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8")
    print(json.dumps([done.returncode, done.stdout, done.stderr]), flush=True)
"""


def needs(available, what):
    """A heavy component may be missing on a developer's PC, but not in CI."""
    if not available:
        if os.environ.get("CI"):
            pytest.fail(f"CI needs {what}")
        pytest.skip(f"needs {what}")


def needs_linux(available, what):
    if sys.platform != "linux":
        pytest.skip(f"{what}: set up on Linux only")
    needs(available, what)


def unshared(*flags):
    """A prefix that runs a command in new namespaces, which the test needs."""
    prefix = ["unshare", *flags]
    needs_linux(shutil.which("unshare") and not subprocess.run([*prefix, "true"]).returncode, "namespaces")
    return prefix


def until(condition, seconds=PATIENCE):
    """Returns the condition's first true value. It asks less often as the wait grows."""
    began = time.monotonic()
    while not (result := condition()):
        waited = time.monotonic() - began
        assert waited < seconds, f"still waiting after {seconds} s"
        time.sleep(min(0.1, 0.01 + waited / 20))
    return result


def ago(seconds):
    return (datetime.now() - timedelta(seconds=seconds)).isoformat()


def backdate(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def fields(path):
    return dict(line.split(": ", 1) for line in Path(path).read_text("utf-8").splitlines() if not line.startswith("#"))


def sql(database, statement, *values):
    with closing(sqlite3.connect(database, timeout=PATIENCE)) as connection, connection:
        return connection.execute(statement, values).fetchall()


def bound_by_permissions():
    """A prefix under which file modes apply, as they do not for root."""
    if WINDOWS or os.geteuid():
        return []
    needs(shutil.which("setpriv"), "setpriv, to test permissions as root")
    return ["setpriv", "--bounding-set=-dac_override,-dac_read_search,-fowner"]


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)

    def expect(self, code):
        assert self.code == code, self
        assert "Traceback" not in self.err
        assert "bach failed" not in self.err
        return self

    def refuses(self, *words, code=1):
        """Exit code and a short error that has these words."""
        self.expect(code)
        assert 1 <= len(self.err.splitlines()) <= 2, self
        for word in words:
            assert word in self.err, self
        return self


class Terminal:
    """A session of its own with a long-lived leader, as a terminal window has."""

    def __init__(self, world, **env):
        self.process = world.spawn([sys.executable, "-c", _SHELL], **env)

    def run(self, *command):
        self.process.stdin.write(json.dumps(command) + "\n")
        self.process.stdin.flush()
        return Result(*json.loads(self.process.stdout.readline()))

    def attempt(self, *words):
        return self.run(*BACH, *words)

    def bach(self, *words):
        return self.attempt(*words).expect(0)

    def close(self):
        self.process.kill()
        self.process.wait()


class World:
    def __init__(self, root):
        self.root = root.resolve()
        self.project = self.root / "project"
        self.home = self.root / "home" / ".bach"
        self.database = self.home / "data" / "bach.db"
        self.temp = self.root / "tmp"
        for folder in (self.project, self.home.parent, self.temp):
            folder.mkdir(exist_ok=True)
        self.dropped = [name for name in os.environ if name.startswith(_FOREIGN)]
        self.own = {
            **dict.fromkeys(("HOME", "USERPROFILE"), str(self.home.parent)),
            **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), str(self.temp)),
            "BACH_HOME": str(self.home),
            "BACH_HOOK_SERVER": "false",
            "PYTHONPATH": os.pathsep.join(filter(None, [str(ROOT), os.environ.get("PYTHONPATH")])),
        }
        self.log_is_sound = True
        self._processes = []

    def env(self, **more):
        kept = {name: value for name, value in os.environ.items() if name not in self.dropped}
        return kept | self.own | {name: str(value) for name, value in more.items()}

    def run(self, command, stdin=b"", **env):
        done = subprocess.run(
            list(map(str, command)),
            input=stdin.encode() if isinstance(stdin, str) else stdin,
            capture_output=True,
            cwd=self.project,
            env=self.env(**env),
            timeout=240,
        )
        texts = (text.decode(errors="replace").replace(os.linesep, "\n") for text in (done.stdout, done.stderr))
        return Result(done.returncode, *texts)

    def attempt(self, *words, stdin=b"", prefix=(), **env):
        return self.run([*prefix, *BACH, *words], stdin, **env)

    def bach(self, *words, stdin=b"", **env):
        return self.attempt(*words, stdin=stdin, **env).expect(0)

    def git(self, *words):
        if WINE:
            pytest.skip("Wine has no git")
        return self.run(["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid", *words]).expect(0).out

    def spawn(self, command, quiet=False, **env):
        process = subprocess.Popen(
            list(map(str, command)),
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL if quiet else subprocess.PIPE,
            stderr=subprocess.PIPE,
            encoding="utf-8",
            cwd=self.project,
            env=self.env(**env),
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),  # a console of its own
        )
        return self.adopt(process)

    def adopt(self, process):
        """Ends it with the test."""
        self._processes.append(process)
        return process

    def start(self, *words, **env):
        return self.spawn([*BACH, *words], **env)

    def python(self, script, *words, **env):
        header = "import os, sys, time\nfrom pathlib import Path\nfrom runtime.api import *\n"
        return self.spawn([sys.executable, "-u", "-c", header + textwrap.dedent(script), *words], **env)

    def holder(self, name, *paths, **env):
        """A process that holds the paths until a line reaches its standard input."""
        process = self.python(
            """
            with Partner(sys.argv[1]) as me, me.lock(*sys.argv[2:]):
                print("held")
                input()
            """,
            name,
            *paths,
            **env,
        )
        assert process.stdout.readline() == "held\n", process.stderr.read()
        return process

    def terminal(self, **env):
        return Terminal(self, **env)

    def file(self, name, content=b""):
        path = self.project / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def hand_lock(self, name, agent, age=0):
        return self.file(f"{name}.lock.{agent}", f"agent: {agent}\nlocked_at: {ago(age)}\nfile: {name}\n")

    def litter(self):
        """Those beside the sources, and the locks that have only a file in the git folder."""
        beside, contents = self.litter_beside(), ""
        for name in beside:
            with suppress(OSError):
                contents += (self.project / name).read_text(errors="replace")
        twins = self.project.glob(".git/**/bach-locks/*")
        return beside + sorted(twin.name for twin in twins if twin.name.rpartition("-")[2] not in contents)

    def litter_beside(self):
        """Lock files and staged files in the project. A lock file's second name counts only without its first."""
        names = {path.relative_to(self.project).as_posix() for path in self.project.rglob("*")}
        firsts = (name for name in names if name.rpartition(".by-bach")[0] not in names)
        return sorted(name for name in firsts if "lock." in name or name.endswith(".tmp"))

    def sql(self, statement, *values):
        return sql(self.database, statement, *values)

    def steps(self, machine, partner=None):
        """(trigger, dest) of a machine's events so far."""
        if not self.database.exists():
            return []
        query = (
            "SELECT trigger, dest FROM machine_events WHERE machine = ?1 AND (?2 IS NULL OR partner = ?2) ORDER BY id"
        )
        with suppress(sqlite3.OperationalError):  # not migrated yet
            return self.sql(query, machine, partner)
        return []

    def until_waiting(self, partner):
        until(lambda: self.steps("lock", partner)[-1:] == [("requested", "waiting")])

    def hook_servers(self):
        """The live ones whose homes are in this world. Hooks start them, so they are nobody's children."""
        if WINE and not (self.home / "data" / "hook-servers").exists():
            return []  # to list processes takes long there
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error, OSError):
                folder = Path((process.cmdline() or [""])[-1])
                if folder.parent.name == "hook-servers" and folder.is_relative_to(self.root):
                    found.append(process)
        return found

    def warm_up(self, hook=HOOK, **env):
        """Has a hook start the server, and returns that once it answers."""
        self.own["BACH_HOOK_SERVER"] = "true"
        nobody_leaves = json.dumps({"hook_event_name": "SessionEnd", "session_id": "nobody"})
        # On a crowded machine a hook may run out of time. It says so, and starts no server.
        until(lambda: not self.run([*hook, "claude"], nobody_leaves, **env).expect(0).err)
        folders = Path(self.env(**env)["BACH_HOME"]) / "data" / "hook-servers"
        try:
            until(lambda: list(folders.glob("*/address")) and not list(folders.glob("*/starting")))
        except AssertionError as error:
            error.add_note(f"Its events: {self.sql(_SERVER_EVENTS)}. Its files: {list(folders.glob('*/*'))}")
            raise
        return max(self.hook_servers(), key=psutil.Process.create_time)

    def end(self):
        for process in self._processes:
            if process.poll() is None:
                with suppress(psutil.Error):
                    for member in (*psutil.Process(process.pid).children(recursive=True), process):
                        with suppress(psutil.Error):
                            member.kill()
                process.kill()
            process.wait()
            for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
                with suppress(OSError):
                    pipe.close()
        for server in self.hook_servers():
            with suppress(psutil.Error):
                server.kill()
        until(lambda: not self.hook_servers())


def finish(process, stdin=""):
    out, err = process.communicate(stdin, timeout=120)
    return Result(process.returncode, out, err)


def freeze(process, database):
    """SIGSTOP, but not in the middle of a transaction, which would hold up every user of the database."""
    with closing(sqlite3.connect(database, timeout=PATIENCE, isolation_level=None)) as connection:
        connection.execute("BEGIN EXCLUSIVE")  # without WAL, as in a torch store, a reader holds writers up too
        (frozen := psutil.Process(process.pid)).suspend()
        until(lambda: WINDOWS or frozen.status() == psutil.STATUS_STOPPED)


def thaw(process):
    psutil.Process(process.pid).resume()
