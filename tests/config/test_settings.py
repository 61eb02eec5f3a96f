import pytest

from runtime.config.settings import load_settings
from runtime.system.errors import BachError


def configure(world, content):
    world.home.mkdir(exist_ok=True)
    (world.home / "config.toml").write_bytes(content.encode() if isinstance(content, str) else content)


def test_everything_has_a_default(world, monkeypatch):
    monkeypatch.delenv("BACH_HOME")
    settings = load_settings()
    assert (settings.home, settings.database, settings.torch) == (str(world.home), str(world.database), "sqlite")
    assert (settings.heartbeat_seconds, settings.torch_expiry_seconds, settings.beat_seconds) == (60, 300, 30)
    assert (settings.lock_stale_seconds, settings.lock_wait_seconds) == (300, 60)
    assert (settings.presence_seconds, settings.partner_seconds) == (120, 300)
    assert settings.prune_after_days == 0


def test_a_flag_beats_the_environment_which_beats_the_file(world, monkeypatch):
    configure(world, 'torch = "sqlite:file"')
    assert load_settings().torch == "sqlite:file"
    monkeypatch.setenv("BACH_TORCH", "sqlite:variable")
    assert load_settings().torch == "sqlite:variable"
    assert load_settings(torch="sqlite:flag").torch == "sqlite:flag"


@pytest.mark.parametrize(
    "content",
    [
        'pc_name = "Büro"\nlock_wait_seconds = 1.5\n',
        '\ufeffpc_name = "Büro"\r\nlock_wait_seconds = 1.5\r\n\r\n',
        "# mine\r  PC_Name='Büro '   # at work\r\tLock-Wait-Seconds =\"1.5\"",
    ],
)
def test_a_config_as_editors_save_it_reads_as_a_clean_one(world, content):
    configure(world, content)
    assert (load_settings().pc_name, load_settings().lock_wait_seconds) == ("Büro", 1.5)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("heartbeat_second = 5", ["heartbeat_second", "Did you mean heartbeat_seconds"]),
        ("[bach]\npc_name = 'a'", ["[bach]", "remove"]),
        ("lock_wait_seconds = true", ["lock_wait_seconds", "number"]),
        ("lock_stale_seconds = 0", ["lock_stale_seconds", "positive"]),
        ("presence_seconds = nan", ["presence_seconds", "number"]),
        ("prune_after_days = '30d'", ["prune_after_days", "number of days", "such as 30"]),
        ("pc_name = 7", ["pc_name", "text"]),
        ("pc_name = 'a'\nPC_NAME = 'b'", ["pc_name", "twice"]),
        ("heartbeat_seconds = 300", ["heartbeat_seconds", "torch_expiry_seconds", "Lower"]),
        ("\npc_name = PC-A", ["line 2", "quotes"]),
        ('torch = "sqlite:D:\\bach\\torch.db"', ["torch", "single quotes"]),
        ("pc_name = 'a'".encode("utf-16"), ["UTF-8"]),
        pytest.param("#" * 2**21, ["1 MiB"], id="huge"),
    ],
)
def test_a_broken_config_names_file_key_and_remedy(world, content, words):
    configure(world, content)
    for command in (["llm", "lock", "a"], ["bridge", "run"]):
        world.attempt(*command).refuses("config.toml", *words)
    assert world.litter() == list(world.temp.iterdir()) == []


def test_a_bad_variable_is_named(monkeypatch):
    monkeypatch.setenv("BACH_LOCK_WAIT_SECONDS", "soon")
    with pytest.raises(BachError, match="BACH_LOCK_WAIT_SECONDS"):
        load_settings()


@pytest.mark.parametrize(("text", "is_on"), [("false", False), ('" Off "', False), ("0", False), ('"yes"', True)])
def test_a_switch_is_read_as_people_write_it(world, text, is_on):
    configure(world, f"Wake-Agents = {text}")
    assert load_settings().wake_agents is is_on


def test_a_switch_that_is_neither_on_nor_off_is_refused(world):
    world.attempt("status", BACH_PROMPT_AS_TASK="maybe").refuses("BACH_PROMPT_AS_TASK", "not true or false")
