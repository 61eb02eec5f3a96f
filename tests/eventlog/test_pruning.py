import json
import sqlite3

import pytest

from tests.eventlog.test_replay import ids, replayed, stored, story, tamper  # noqa: F401

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("through", [1, 3, 4, 7])
def test_a_pruned_log_replays_to_the_same_state_also_as_an_export(story, through):  # noqa: F811
    assert story.bach("log", "prune", "--until", through, "-n", "--json").json["pruned"] == through
    assert len(ids(story)) == 7
    story.bach("log", "prune", "--until", through)
    assert story.sql("SELECT count(*) FROM machine_events") == [(7 - through,)]
    assert replayed(story) == stored(story)
    story.bach("llm", "lock", "a", "--partner=claude")
    story.file("log.jsonl", story.bach("log", "--json").out)
    assert replayed(story, "log.jsonl") == replayed(story) == stored(story)
    assert story.bach("log", "prune", "--until", "8", "--json").json["pruned"] == 8 - through
    assert (ids(story), replayed(story)) == ([9], stored(story))
    assert "claude" in story.bach("why", "a").out
    story.attempt("replay", "--until", "7").refuses("pruned")
    assert story.bach("log", "prune", "--until", "1d").out == "No event is that old.\n"


@pytest.mark.parametrize("dry_run", [[], ["--dry-run"]])
@pytest.mark.parametrize(
    ("until", "words", "code"),
    [
        ("20250101", ["2025-01-01", "#20250101"], 64),
        ("0005", ["zero", "#5"], 64),
        ("8", ["no event 8", "ends at event 7"], 1),
        ("#20250101", ["ends at event 7"], 1),
        ("1735689600", ["ends at event 7"], 1),
        ("2999-01-01", ["future"], 1),
    ],
)
def test_an_end_that_is_ambiguous_or_not_yet_reached_prunes_nothing(story, until, words, code, dry_run):  # noqa: F811
    story.attempt("log", "prune", "--until", until, *dry_run).refuses(*words, code=code)
    assert story.sql("SELECT count(*) FROM machine_events") == [(7,)]


def test_a_dry_run_says_what_pruning_then_does(story):  # noqa: F811
    for until, outcome in (
        ("#3", "3 events, up to event 3, leaving 4."),
        ("0s", "4 events, up to event 7, leaving 0.\n{} 1 finished item, such as locks and commands."),
    ):
        dry = story.bach("log", "prune", "--until", until, "--dry-run").out
        assert dry == f"Would prune {outcome.format('Would drop')}\n"
        assert story.bach("log", "prune", "--until", until).out == f"Pruned {outcome.format('Dropped')}\n"


def test_nothing_else_deletes_events_and_pruning_hides_no_damage(story):  # noqa: F811
    story.attempt("log", "prune").refuses("--until", code=64)
    story.bach("log", "prune", "--until", "2")
    with pytest.raises(sqlite3.IntegrityError, match="append-only"):
        story.sql("DELETE FROM machine_events WHERE id = 3")
    tamper(story, "UPDATE machine_events SET actor = 'other' WHERE id = 4")
    story.attempt("log", "prune", "--until", "6").refuses("Event 4 is altered")
    assert ids(story) == [3, 4, 5, 6, 7]
    tamper(story, "UPDATE machine_checkpoint SET state = 'locked' WHERE machine = 'lock'")
    story.attempt("replay").refuses("checkpoint", "altered")


def test_a_redacted_export_holds_none_of_the_users_words_and_still_replays(world):
    env = {"BACH_PC_NAME": "Secret-PC", "CODEX_SESSION_ID": "secret-session"}
    world.file("secret dir/secret.txt")
    world.bach("--startup", "--partner=secret-name", "--task", "secret task", **env)
    world.bach("llm", "lock", "secret dir", **env)
    world.attempt("llm", "lock", "secret dir/secret.txt", "--timeout", "0", "--partner=claude").expect(1)
    world.bach("llm", "unlock", "--force", "secret dir", "--partner=claude")
    export = world.bach("log", "--json", "--redact").out
    for text in (export, world.bach("log", "--redact").out):
        assert not [word for word in ("secret", world.root.name, "project") if word in text.lower()]
    folder, file = dict.fromkeys(event["path"] for event in map(json.loads, export.splitlines()) if event["path"])
    assert file.startswith(f"{folder}/")
    assert '"partner": "claude"' in export
    out = world.bach("replay", "--redecide", world.file("log.jsonl", export)).out
    assert ("legality only" in out, "the same way" in out) == (True, True)
