"""The PC on which a soak runs: a disk that can be made full, a clock that can be set, a repository, and the processes.

It runs as process 1 of new namespaces for mounts and processes, so orphans such as the hook server are its children.
"""

import os
import random
import shutil
import signal
import site
import subprocess
import venv
from contextlib import suppress
from pathlib import Path

import psutil

from tests.soak.journal import Journal

SOURCE = Path(__file__).parents[2]
DISK_BYTES = 8 * 2**30
"""The disk is in memory, and takes only as much of that as it holds."""
API_AGENTS = ("agent1", "agent2", "agent3", "agent4")
HOOKED_AGENTS = ("claude", "gemini", "codex")
SERVICES = ("tray", "PC-B", "PC-C")
FILES = {
    "a": "0",
    "b": "0",
    "c": "0",
    "prepend.sh": 'sed -i "1i $1" "$2/$3"\n',
}
_WORKS = 'while :; do echo "$$ works $BACH_TORCH_EPOCH" >> "$0"; sleep 0.1; done'


class PC:
    """`lock` is `bach`, or `naive` for a PC that has only agents of the Python API, with a lock that is wrong.

    `hooked_rest` is how long a hooked agent rests, as a multiple of the time that it works.
    """

    def __init__(self, root, lock, seed, hooked_rest):
        assert os.getpid() == 1, "a soak needs namespaces of its own"
        self.root, self._lock, self._chance = root, lock, random.Random(seed)
        self._hooked_rest = hooked_rest
        self.disk, self.clock_steps = root / "disk", root / "clock-steps"
        self.project, self.data = self.disk / "project", self.disk / "home" / "data"
        self.journal = Journal(root / "journal")
        self.roles = API_AGENTS if lock == "naive" else (*API_AGENTS, *HOOKED_AGENTS, *SERVICES, "doctor")
        self.processes = {}
        self._python = self._python_with_clock()
        self.bach = [self._python, "-P", "-m", "runtime.cli"]
        self.env = os.environ | {
            "BACH_HOME": str(self.data.parent),
            "BACH_HOOK_SERVER": "true",
            "BACH_HEARTBEAT_SECONDS": "0.3",
            "BACH_TORCH_EXPIRY_SECONDS": "3",
        }
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK_BYTES}", "tmpfs", self.disk], check=True)
        self._make_project()
        subprocess.run([*self.bach, "msg", "count"], env=self.env, check=True, capture_output=True)

    def resize_disk(self, size):
        """Says whether that has worked. It does not if more than `size` is in use."""
        command = ["mount", "--options-mode=ignore", "-o", f"remount,size={size}", self.disk]
        return subprocess.run(command, capture_output=True).returncode == 0

    def everyone(self):
        return psutil.Process().children(recursive=True)

    def hook_servers(self):
        """None while one starts. If that were killed, hooks would work alone for 30 s before they tried again."""
        if list(self.data.glob("hook-servers/*/starting")):
            return []
        return [process for process in self.everyone() if "hook-servers" in _last_argument(process)]

    def revive(self):
        """Starts what does not run. A daemon may exit 1 on a full disk and 2 after a freeze, but nothing may crash."""
        for role in self.roles:
            if role in self.processes and (code := self.processes[role].poll()) is not None:
                errors = (self.root / role / "errors").read_text()
                has_crashed = role not in SERVICES or "Please report" in errors or "bach failed" in errors
                if code != -signal.SIGKILL and has_crashed:
                    self.journal.note("died", *errors.split()[-120:], pid=role)
                del self.processes[role]
            if role not in self.processes:
                self._start(role)
        self._reap_orphans()

    def kill(self, process):
        """The note comes first, so that whoever takes over from the dead comes after it in the journal."""
        self.journal.note("killed", pid=process.pid)
        process.kill()

    def shut_down(self):
        while everyone := self.everyone():
            for process in everyone:
                with suppress(psutil.Error):
                    self.kill(process)
            psutil.wait_procs(everyone, timeout=0.2)

    def keep_evidence(self):
        """Copies the disk, which ends with the namespace."""
        shutil.copytree(self.disk, self.root / "evidence", symlinks=True, ignore=shutil.ignore_patterns("hook-servers"))

    def _python_with_clock(self):
        """A Python that loads the soak's clock by itself. Hooks and their server heed no environment variable."""
        self.clock_steps.touch()
        venv.create(folder := self.root / "python", symlinks=True)
        (packages,) = folder.glob("lib/*/site-packages")
        loading = f"import tests.soak.clock; tests.soak.clock.install({str(self.clock_steps)!r})"
        (packages / "soak.pth").write_text("\n".join([str(SOURCE), *site.getsitepackages(), loading]))
        return folder / "bin" / "python"

    def _make_project(self):
        self.project.mkdir()
        for name, text in FILES.items():
            (self.project / name).write_text(text)
        settings = {"user.name": "soak", "user.email": "soak@example.invalid", "gc.auto": "0"}
        steps = [["init"], *(["config", *each] for each in settings.items()), ["add", "."], ["commit", "-m", "start"]]
        for words in steps:
            subprocess.run(["git", *words], cwd=self.project, check=True, capture_output=True)

    def _command(self, role):
        journal, seed = self.root / "journal", str(self._chance.random())
        if role in API_AGENTS:
            return [self._python, "-P", "-m", "tests.soak.api_agent", journal, seed, role, self._lock]
        if role in HOOKED_AGENTS:
            return [self._python, "-P", "-m", "tests.soak.hooked_agent", journal, seed, role, str(self._hooked_rest)]
        if role == "doctor":
            return [self._python, "-P", "-m", "tests.soak.doctor", journal]
        if role == "tray":
            return [*self.bach, "tray", "--headless", "--standby"]
        return [*self.bach, "bridge", "run", "--standby", "--", "sh", "-c", _WORKS, journal]

    def _start(self, role):
        (temp := self.root / role).mkdir(exist_ok=True)
        env = self.env | {"TMPDIR": str(temp), "BACH_PC_NAME": role if role.startswith("PC") else "PC-A"}
        with (temp / "errors").open("w") as errors:
            self.processes[role] = subprocess.Popen(
                self._command(role),
                cwd=self.project,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=errors,
            )

    def _reap_orphans(self):
        own = {process.pid for process in self.processes.values()}
        for child in psutil.Process().children():
            if child.pid not in own:
                os.waitpid(child.pid, os.WNOHANG)


def _last_argument(process):
    with suppress(psutil.Error, IndexError):
        return process.cmdline()[-1]
    return ""
