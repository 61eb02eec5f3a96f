"""`python -m tests.soak.hooked_agent JOURNAL SEED CLIENT REST`: an agent that works through hooks.

It edits, runs commands and undoes for ever, and notes in the journal what its hooks have covered. After a turn it rests
about REST times as long as that took.

It shares the counter `b` with the agents of the Python API, and the files in `shared` with the other hooked ones. Those
in `own` are this process's alone.
"""

import errno
import os
import random
import shlex
import sys
import time
from contextlib import suppress
from pathlib import Path

from tests.soak.client import Client, Refused, Unguarded
from tests.soak.journal import Journal, digest, period

EDIT_SECONDS = 25
"""An edit's lock is promised for so long."""
LONGEST_TURN_SECONDS = 4
"""A turn that takes longer has met a fault, and earns no more rest."""
COMMANDS = (
    "echo {word} >> {path}",
    "echo {word} > {path}",
    "sed -i '1i {word}' {path}",
    "sh prepend.sh {word} {hidden_path}",
    "rm -f {path}",
    "git add {path} && git commit -qm {word} -- {path}",
    "git checkout -q -- {path}",
    "cat {path}",
)

journal_path, seed, client_name, rest = sys.argv[1:]
note, chance = Journal(journal_path).note, random.Random(seed)


def new_word():
    return f"{os.getpid()}-{chance.getrandbits(60)}"


def content_of(path):
    with suppress(FileNotFoundError):
        return Path(path).read_bytes()
    return None


def replace(path, content):
    """As an edit tool does, but whole or not at all: a torn file would be this agent's fault, and not bach's."""
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    staged = Path("..", f"staged-{os.getpid()}")
    staged.write_bytes(content)
    staged.replace(path)


def confirm_if_unchanged(path, content):
    """A command holds no lock, so history can keep a shared file only if that stays as it is while a hook looks."""
    if content and content_of(path) == content:
        note("kept", path, digest(content))


def count(client):
    began = time.monotonic()
    with client.editing("b"):
        if time.monotonic() - began > EDIT_SECONDS / 2:
            return
        note("enter", "b")
        try:
            value = int(Path("b").read_text()) + 1
            replace("b", content := str(value).encode())
            note("counted_by_edit", "b", value)
        finally:
            note("leave", "b")
    if time.monotonic() - began < EDIT_SECONDS:
        note("kept", "b", digest(content))


def edit(client, path):
    with client.editing(path):
        lines = (content_of(path) or b"").splitlines(keepends=True)
        lines.insert(chance.randint(0, len(lines)), f"{new_word()}\n".encode())
        replace(path, content := b"".join(lines))
    confirm_if_unchanged(path, content)
    note("edited", path)


def run(client, template, path):
    text = template.format(word=new_word(), path=path, hidden_path=path.replace("/", " "))
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    before = content_of(path)
    with client.running(text):
        may_write = not text.startswith("cat")
        if may_write:
            confirm_if_unchanged(path, before)
        client.run_program(["sh", "-c", text])
        after = content_of(path)
    if may_write:
        confirm_if_unchanged(path, after)
    note("ran", *text.split())


def undo_turn(client, *options):
    """Returns the undo's result, or None if it was killed."""
    words = ["undo", client.name, "--turn", "--json", "--timeout", "3", *options]
    with client.running(shlex.join(["bach", *words])), suppress(Unguarded):
        result = client.shell(*words)
        return result.expect(result.code)  # it may refuse, but not crash
    return None


def work_with_others(client):
    for _ in range(chance.randint(1, 5)):
        path, dice = f"shared/{period()}-{chance.randrange(3)}", chance.random()
        with suppress(Refused):
            if dice < 0.2:
                count(client)
            elif dice < 0.55:
                edit(client, path)
            else:
                run(client, chance.choice(COMMANDS), path)
    if chance.random() < 0.3:
        result = undo_turn(client, "--partial", "--path", "shared")
        if result and result.code == 0 and result.json["files"]:
            note("undid_shared")


def work_alone(client):
    """Changes two files, and mostly takes that back. The judge hears how they were before, between and after."""
    folder = f"own/{os.getpid()}"
    paths = [f"{folder}/edited", f"{folder}/appended"]

    def state():
        return "+".join(digest(content_of(path))[:12] for path in paths)

    before = state()
    edit(client, paths[0])
    run(client, COMMANDS[0], paths[1])
    changed = state()
    if chance.random() < 0.7:
        result = undo_turn(client, "--path", folder)
        if result and result.code == 0:
            note("undid_own", folder, before, state())
        else:
            note("undo_failed", folder, before, changed, state())


def converse(client):
    """A warning is given once in a conversation, so after one this agent starts the next."""
    client.start()
    while client.name and chance.random() > 0.02:
        began = time.monotonic()
        client.event("UserPromptSubmit", prompt=f"work on {new_word()}")
        try:
            with suppress(Refused):
                chance.choice([work_with_others, work_with_others, work_with_others, work_alone])(client)
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.ENOENT):  # an undo removes the folder that it has emptied
                raise
        client.event("Stop", stop_hook_active=True)
        time.sleep(chance.uniform(0, 2 * float(rest)) * min(time.monotonic() - began, LONGEST_TURN_SECONDS))


note("started")
while True:
    client = Client(client_name, note)
    with suppress(Unguarded):
        converse(client)
    client.end()
