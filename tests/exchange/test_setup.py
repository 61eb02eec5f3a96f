"""`bach pc invite` and `bach pc join`."""

import textwrap
import tomllib

import pytest

from runtime.config.invitation import SHARED_KEYS, Invitation, read_code
from runtime.system.errors import BachError
from tests.bridge.stations import Station, answer_to
from tests.bridge.telegram import TOKEN
from tests.daemon.pcs import PC
from tests.world import posix, until

INVITATION = Invitation("Desktop", dict.fromkeys(SHARED_KEYS, "some value"), {"telegram": {"token": TOKEN}}, {})


def new_pc(world, name, kind=PC, *services, **more):
    """With a home folder of its own, in which `Sync` is the shared one. It has no torch yet."""
    pc = kind(world, *services, name=name, torch="unset", **more)
    del pc.env["BACH_TORCH"]
    pc.env["HOME"] = pc.env["USERPROFILE"] = world.root / name
    (world.root / "synced").mkdir(exist_ok=True)
    (world.root / name / "Sync").symlink_to(world.root / "synced")
    return pc


def saved(pc):
    return tomllib.loads((pc.home / "config.toml").read_text("utf-8"))


@pytest.mark.slow
@posix
def test_one_command_makes_a_second_pc_answer_in_the_same_chat_and_no_secret_enters_the_store(world, telegram):
    desktop = new_pc(world, "Desktop", Station, telegram, steering={"approvals": True}, responder="print('x')")
    laptop = new_pc(world, "Laptop")
    world.attempt("pc", "invite", **desktop.env).refuses("cannot carry mail", "--torch folder:PATH")
    code = desktop.bach("pc", "invite", "--torch=folder:~/Sync/bach").out
    assert desktop.bach("pc", "invite").out == code
    desktop.start()
    until(lambda: list(world.root.glob("synced/bach/exchange/status-*")))
    joined = world.bach("pc", "join", stdin=code, **laptop.env)
    assert all(words in joined.out for words in ("Laptop is set up", "with telegram", "In the store are: Desktop."))
    assert "which meant Desktop" in joined.err
    assert saved(laptop)["torch"] == f"folder:{world.root}/Laptop/Sync/bach"
    assert all(saved(laptop)[key] == saved(desktop)[key] for key in ("connectors", "steering", "shared_secret"))
    assert ("responder" in saved(laptop), (laptop.home / "config.toml").stat().st_mode & 0o777) == (False, 0o600)
    laptop.start()
    until(lambda: "Desktop: its daemon stopped" in laptop.bach("pc").out)
    assert answer_to(telegram, "/status").text.startswith("Laptop holds the torch.")
    for file in filter(lambda path: path.is_file(), (world.root / "synced").rglob("*")):
        assert all(secret.encode() not in file.read_bytes() for secret in (saved(laptop)["shared_secret"], TOKEN))


@pytest.mark.slow
@posix
def test_joining_refuses_what_would_go_wrong_and_then_changes_nothing(world):
    desktop, laptop = new_pc(world, "Desktop"), new_pc(world, "Laptop")
    inside = world.root / "synced" / "bach"
    inside.mkdir()
    world.attempt("pc", "invite", "--torch=folder:~/Sync/bach", "-o", inside / "code", **desktop.env).refuses(
        "provider"
    )
    desktop.bach("pc", "invite", "--torch=folder:~/Sync/bach", "-o", "code")
    assert (world.project / "code").stat().st_mode & 0o777 == 0o600
    laptop.home.mkdir()
    own = '# mine\nShared-Secret = "the secret of another set"\n\n[steering]\napprovals = false\n'
    (laptop.home / "config.toml").write_text(own)
    for words, cause in [
        (["code", "--name=desktop"], "is called Desktop too"),
        (["code", "--torch=folder:/no/such/folder"], "Another path or address goes in --torch"),
        (["code"], "another shared_secret already"),
        (["missing"], "neither an invitation nor a file"),
    ]:
        world.attempt("pc", "join", *words, **laptop.env).refuses(cause)
    assert (laptop.home / "config.toml").read_text() == own
    world.file("saved by PowerShell", (world.project / "code").read_text().encode("utf-16"))
    assert "Desktop is not in the store yet" in laptop.bach("pc", "join", "saved by PowerShell", "--force").out
    assert saved(laptop)["Shared-Secret"] == saved(desktop)["shared_secret"]
    assert (laptop.home / "config.toml").read_text().startswith("# mine\n")


def test_a_code_is_read_as_people_pass_it_on():
    code = INVITATION.as_code()
    wrapped = "\r\n  ".join(textwrap.wrap(code, 40, break_on_hyphens=False))
    for text in (code, f'"{code}"\n', f"Here it is: {code} Bye.", wrapped):
        assert read_code(text) == INVITATION


def test_a_code_that_is_cut_or_mistyped_is_refused_and_not_repeated():
    code = INVITATION.as_code()
    slips = [f"{code[:at]}{'A' if code[at] != 'A' else 'B'}{code[at + 1 :]}" for at in range(12, len(code) - 3, 7)]
    for text in (*slips, code[:-1], f"{code[:-9]}.", "bach1..", "hello", ""):
        with pytest.raises(BachError, match=r"cut short or mistyped|no invitation") as refusal:
            read_code(text)
        assert code[10:20] not in str(refusal.value)
