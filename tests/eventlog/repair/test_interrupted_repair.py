"""A repair that is killed, or runs out of space, has changed nothing and can be run again."""

import json
import sys

import pytest

from runtime.eventlog.repair.rebuild import loss_reports, repair
from runtime.eventlog.repair.reconciling import reconcile_log
from runtime.eventlog.schema import SCHEMA
from runtime.views.checkup.storage import integrity
from tests.eventlog.damage import cut_off, everything, overwrite, send_mail
from tests.world import finish, posix, sql, unshared

pytestmark = pytest.mark.slow

# Repairs one copy after another, each in a child that is killed one line later than the one before. The last
# children are killed by the kernel in the middle of the commit, as they write past a limit on file sizes.
KILLER = """
import itertools, resource, shutil, signal
from runtime.eventlog import schema
from runtime.eventlog.repair import rebuild, reconciling

def is_killed(name, lines, size=None):
    path, seen = shutil.copy(sys.argv[1], f"{name}.copy"), set()
    def trace(frame, event, _):
        if frame.f_code.co_filename != rebuild.__file__:
            return None
        seen.add(frame.f_lineno)
        if len(seen) == lines:
            os.kill(os.getpid(), signal.SIGKILL)
        if size and event == "return" and frame.f_code.co_name == "_after_step":
            resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))
        return trace
    if not os.fork():
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        sys.settrace(trace)
        rebuild.repair(path, schema.SCHEMA, reconciling.reconcile_log)
        os._exit(0)
    status = os.wait()[1]
    assert os.WIFSIGNALED(status) or status == 0
    return status != 0

for lines in itertools.count(1):
    if not is_killed(lines, lines):
        break
for eighths in (1, 4, 6):
    assert is_killed(f"commit{eighths}", None, os.path.getsize(sys.argv[1]) * eighths // 8)
"""


@posix
@pytest.mark.parametrize(("journal", "damage"), [("wal", "cut"), ("delete", "cut"), ("wal", "header")])
def test_a_repair_that_is_killed_anywhere_ends_the_same_when_run_again(world, journal, damage):
    send_mail(40)
    world.sql(f"PRAGMA journal_mode = {journal}")
    if damage == "cut":
        cut_off(world.database)
    else:
        overwrite(world.database, 1)
    finish(world.python(KILLER, world.database)).expect(0)
    repair(str(world.database), SCHEMA, reconcile_log)
    expected = everything(world.database)
    assert len(expected["messages"]) >= 30
    copies = list(world.project.glob("*.copy"))
    assert len(copies) > 50
    for copy in map(str, copies):
        (finding,) = integrity("database", copy)
        assert finding.verdict != "ok", copy
        if finding.verdict == "problem":
            repair(copy, SCHEMA, reconcile_log)
        assert everything(copy) | {"_sqlite_migrations": None} == expected | {"_sqlite_migrations": None}, copy
        assert loss_reports(copy), copy


# In a mount namespace: runs the doctor on a small disk, with more room each time, until it succeeds.
ON_A_SMALL_DISK = """
import json, os, shutil, subprocess, sys
from tests.world import BACH
disk, home = sys.argv[1:]
subprocess.run(["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", disk], check=True)
shutil.copytree(home, disk, dirs_exist_ok=True)
with open(f"{disk}/filler", "wb", buffering=0) as filler:
    filler.write(bytes(2**23))
    runs = []
    while not runs or "is repaired" not in runs[-1][1] and len(runs) < 12:
        words = ["doctor", "--fix"] if runs else ["doctor"]
        done = subprocess.run([*BACH, *words], env=os.environ | {"BACH_HOME": disk}, capture_output=True, text=True)
        runs.append([done.returncode, done.stdout, done.stderr])
        filler.truncate(os.path.getsize(filler.name) - 100_000)
shutil.copytree(f"{disk}/data", f"{home}/after")
print(json.dumps(runs))
"""


def test_a_full_disk_is_reported_and_a_repair_waits_for_room(world):
    namespace = unshared("-rm")
    send_mail(100)
    cut_off(world.database)
    (disk := world.root / "disk").mkdir()
    done = world.run([*namespace, sys.executable, "-c", ON_A_SMALL_DISK, disk, world.home]).expect(0)
    look, *failed, last = json.loads(done.out)
    assert "is full: 0 KiB are free" in look[1]
    assert len(failed) >= 3
    for code, out, err in failed:
        assert (code, out) == (1, "")
        assert "Free some disk space" in err
    assert "is repaired" in last[1]
    world.bach("doctor", "--fix")
    assert everything(world.home / "after" / "bach.db") == everything(world.database)
    assert sql(world.database, "SELECT count(*) > 85 FROM messages") == [(1,)]
    assert len(list((world.home / "after").glob("*damaged-*-*-????"))) == 1
    assert list((world.home / "after").glob("*repair*")) == []
