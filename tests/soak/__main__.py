"""`python -m tests.soak FOLDER KIND SEED OPERATIONS KILLS`, in a mount namespace. Prints its findings as JSON.

Agents, a tray and two daemons run on a small disk, while they are killed, stopped and continued, the database is
kept busy, and the disk is filled. Then all is calm, and each kind of work must go on.
"""

import json
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import psutil

from tests.soak import judge
from tests.world import BACH, until

AGENTS = 4
WORKS = 'while :; do echo "$$ works $BACH_TORCH_EPOCH" >> "$0"; sleep 0.1; done'
CONFIRMED = ("counted", "appended", "sent")


class Soak:
    def __init__(self, root, kind, seed):
        self.root, self.chance, self.kind = root, random.Random(seed), kind
        self.disk, self.journal = root / "disk", root / "journal"
        self.disk.mkdir()
        subprocess.run(["mount", "-t", "tmpfs", "-o", "size=400m", "tmpfs", self.disk], check=True)
        self.project, self.database = self.disk / "project", self.disk / "home" / "data" / "bach.db"
        self.project.mkdir()
        for name, text in {"a": "0", "b": "0", "lines": ""}.items():
            (self.project / name).write_text(text)
        self.journal.touch()
        self.env = {**os.environ, "BACH_HOME": str(self.disk / "home")}
        self.env |= {"BACH_HEARTBEAT_SECONDS": "0.3", "BACH_TORCH_EXPIRY_SECONDS": "3"}
        self.roles = [f"agent{number}" for number in range(AGENTS)] + ["tray", "PC-B", "PC-C"] * (kind == "bach")
        self.processes, self.kills = {}, 0
        subprocess.run([*BACH, "msg", "count"], env=self.env, check=True, capture_output=True)

    def note(self, *words):
        with self.journal.open("a") as file:
            file.write(" ".join(map(str, words)) + "\n")

    def entries(self):
        return [line.split() for line in self.journal.read_text().split("\n")[:-1]]

    def start(self, role):
        command = {"tray": [*BACH, "tray", "--headless", "--standby"]}.get(role)
        command = command or [*BACH, "bridge", "run", "--standby", "--", "sh", "-c", WORKS, self.journal]
        if role.startswith("agent"):
            command = [sys.executable, "-P", Path(__file__).with_name("agent.py"), self.kind, role, self.journal]
            command.append(str(self.chance.random()))
        (temp := self.root / role).mkdir(exist_ok=True)
        with (temp / "errors").open("w") as errors:
            env = self.env | {"TMPDIR": str(temp), "BACH_PC_NAME": role if role.startswith("PC") else "PC-A"}
            self.processes[role] = subprocess.Popen(
                command, cwd=self.project, env=env, stdout=subprocess.DEVNULL, stderr=errors
            )

    def revive(self):
        """A daemon may exit 1 on a full disk and 2 after a freeze. Nothing may end in a traceback."""
        for role in self.roles:
            if role in self.processes and (code := self.processes[role].poll()) is not None:
                errors = (self.root / role / "errors").read_text()
                if code != -signal.SIGKILL and (
                    role.startswith("agent") or "Please report" in errors or "bach failed" in errors
                ):
                    self.note(role, "died", *errors.split()[-60:])
                del self.processes[role]
            if role not in self.processes:
                self.start(role)

    def victim(self):
        role = self.chance.choice(self.roles)
        process = psutil.Process(self.processes[role].pid)
        return self.chance.choice([process, *process.children()]) if role == "tray" else process

    def strike(self):
        dice, seconds = self.chance.random(), self.chance.choice([0.1, 0.3, 0.3, 1.2, 1.2, 4])
        with suppress(psutil.Error, sqlite3.OperationalError):
            if dice < 0.8:
                self.note((victim := self.victim()).pid, "killed")
                victim.kill()
                self.kills += 1
            elif dice < 0.9:
                (victim := self.victim()).suspend()
                time.sleep(seconds)
                victim.resume()
            elif dice < 0.95:
                with closing(sqlite3.connect(self.database, isolation_level=None)) as connection:
                    connection.execute("BEGIN IMMEDIATE")
                    time.sleep(seconds)
            else:
                self.fill_disk(seconds)

    def fill_disk(self, seconds):
        deadline = time.monotonic() + seconds
        with (self.disk / "ballast").open("ab", buffering=0) as ballast:
            while time.monotonic() < deadline:
                with suppress(OSError):
                    os.posix_fallocate(
                        ballast.fileno(), 0, os.fstat(ballast.fileno()).st_size + shutil.disk_usage(self.disk).free
                    )
                time.sleep(0.02)
        (self.disk / "ballast").unlink()

    def operations(self):
        text = self.journal.read_text()
        return sum(text.count(f" {word} ") for word in CONFIRMED)

    def run(self, operations, kills):
        self.revive()
        if kills:
            until(self.operations)
            self.fill_disk(0.5)
        while self.operations() < operations or self.kills < kills:
            time.sleep(self.chance.uniform(0, 0.8))
            self.revive()
            if kills:
                self.strike()
        if kills:
            calm = len(self.entries())
            until(lambda: self.revive() or {what for _, what, *_ in self.entries()[calm:]} >= {*CONFIRMED}, 60)

    def end(self):
        family = psutil.Process().children(recursive=True)
        for process in family:
            self.note(process.pid, "killed")
            with suppress(psutil.Error):
                process.kill()
        psutil.wait_procs(family, timeout=2)


def main(folder, kind, seed, operations, kills):
    soak = Soak(Path(folder), kind, seed)
    try:
        soak.run(int(operations), int(kills))
    finally:
        soak.end()
    entries = soak.entries()
    findings = [*judge.overlaps(entries), *judge.losses(entries, soak.project, soak.database)]
    replay = subprocess.run([*BACH, "replay"], env=soak.env, capture_output=True, text=True)
    findings += [f"replay disagrees: {replay.stderr}"] * bool(replay.returncode)
    with closing(sqlite3.connect(soak.database)) as inside, closing(sqlite3.connect(soak.root / "kept.db")) as kept:
        inside.backup(kept)
    epochs = {rest[0] for _, what, *rest in entries if what == "works"}
    print(
        json.dumps({"operations": soak.operations(), "kills": soak.kills, "epochs": len(epochs), "findings": findings})
    )


main(*sys.argv[1:])
