"""What cannot be checked by running a command: other people's programs, folders, background jobs and limits."""

import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.shell import limits
from runtime.shell.reading import UNREAD, read_command, read_words
from tests.world import posix


@pytest.fixture
def read(world):
    world.file("src/app.py")
    return lambda text, **environment: read_command(text, str(world.project), environment)


def paths(world, *names):
    return tuple(str(world.project / name) for name in names)


@pytest.mark.parametrize(
    ("command", "names"),
    [
        ("ruff format src", ["src"]),
        ("ruff format", ["."]),
        ("ruff format --check src", []),
        (".venv/bin/ruff check --select I --fix src/app.py", ["src/app.py"]),
        ("ruff check src", []),
        ("uv run --frozen ruff format src", ["src"]),
        ("uv run python -m black -l 100 src", ["src"]),
        ("python3.12 -m ruff check --fix src", ["src"]),
        ("npx -y prettier --write src", ["src"]),
        ("npx prettier src", []),
        ("node_modules/.bin/eslint --fix --ext .ts src", ["src"]),
        ("gofmt -l -w src", ["src"]),
        ("rustfmt --edition 2021 src/app.py", ["src/app.py"]),
        ("source .venv/bin/activate && black src", ["src"]),
    ],
)
def test_a_formatter_writes_what_it_is_given_and_perhaps_a_cache(world, read, command, names):
    reading = read(command)
    assert reading.written == paths(world, *names)
    assert reading.has_unread_part


@pytest.mark.parametrize(
    ("command", "is_read_only"),
    [
        ("bach status --json", True),
        ("echo text | bach llm write a.txt", True),
        ('bach msg send gemini "$(cat note)"', True),
        ("bach llm run a.txt -- make", False),
        ("bach --partner me agents install", False),
        ("bach diagram -o out", False),
        ("bach timeline", False),
        ("node --version && cargo --version", True),
        ("unheard-of --version", False),
        ("sudo -u nobody cat a.txt", True),
        ("rg --pre ./convert text", False),
        ("fd -e py -x rm", False),
        ("tree -o list", False),
        ("git grep -Ovim text", False),
        ("git branch -D old", False),
        ("git branch -l new -f", False),
        ("git remote -v add origin there", False),
        ("git reflog expire --all", False),
        ("git clean -n --no-dry-run -f", False),
        ("git push", False),
    ],
)
def test_which_commands_need_no_scan(read, command, is_read_only):
    assert read(command).is_read_only == is_read_only


@pytest.mark.parametrize(
    ("command", "goes_on"),
    [
        ("make &", True),
        ("make > log 2>&1 & sleep 1", True),
        ("make & make test & wait", False),
        ("make & wait $!", False),
        ("make & make test & wait $!", True),
        ("wait; make &", True),
        ("(make &); wait", True),
        ("make & (wait)", True),
        ("make & disown; wait", True),
        ("for n in 1 2; do make $n & done; wait", False),
        ("bash -c 'make &'", True),
        ("nohup make", True),
        ("setsid make", True),
        ("tail -f log & make", False),
    ],
)
def test_what_goes_on_after_the_command_returns(read, command, goes_on):
    assert read(command).starts_background == goes_on


@pytest.mark.parametrize(
    ("command", "is_long"),
    [
        ("sed -i s/a/b/ src/app.py && cat src/app.py", False),
        ("perl -pi -e s/a/b/ src/app.py", False),
        ("uv run python -m ruff format src", False),
        ("git checkout -- src", False),
        ("sed -i s/a/b/ src/app.py && pytest", True),
        ("uv run python generate.py > src/app.py", True),
        ("ruff format src && git commit -am hooks", True),
        ("touch a; sleep 60", True),
        ("touch a; tail -f log", True),
        ("touch a; timeout 600 bach msg watch", True),
        ("touch a; bach llm lock b", True),
        ("touch a; until [ -f done ]; do :; done", True),
        ("ruff check --fix --watch src", True),
    ],
)
def test_which_commands_may_take_long(read, command, is_long):
    assert read(command).may_take_long == is_long


def test_the_folders_of_all_parts_are_listed(world, read):
    for name in "abcd":
        world.file(f"{name}/file")
    reading = read("(cd a && make); git -C b status; env -C c make; pushd d; make")
    assert reading.folders == paths(world, ".", "a", "b", "c", "d")


@posix
def test_the_environment_gives_home_and_variables(world, read):
    reading = read('touch ~/a "$OUT/b" "~"', HOME=str(world.project / "home"), OUT="src")
    assert reading.written == paths(world, "home/a", "src/b", "~")
    assert not reading.has_unread_part


@posix
def test_a_file_named_like_an_option_counts_as_one(world, read):
    assert read("sort *").is_read_only
    world.file("-ox")
    assert read("sort *").written == paths(world, "x")


def test_the_suffix_of_sed_on_macos_is_no_file(world, read):
    assert read("sed -i '' s/a/b/ src/app.py").written == paths(world, "src/app.py")


def test_words_without_a_shell_are_not_expanded(world):
    folder = str(world.project)
    assert read_words(["rm", "$A", "b;c"], folder, {"A": "a"}).removed == paths(world, "$A", "b;c")
    assert read_words(["sh", "-c", "rm $A"], folder, {"A": "a"}).removed == paths(world, "a")
    assert read_words(["echo", ">", "a"], folder, {}).is_read_only
    assert read_words([], folder, {}) == UNREAD


BEYOND_LIMITS = {
    "unparsable": "if then (",
    "not text": "ls \0",
    "long": "echo " + "a" * limits.MAX_BYTES,
    "many commands": "ls;" * limits.MAX_STEPS,
    "deep subshells": "( " * 5000 + "ls" + " )" * 5000,
    "deep substitutions": "echo " + "$(echo " * 5000 + ")" * 5000,
    "endless pipeline": "ls |" * 50_000,
    "many here-documents": "cat <<LONG_DELIMITER " * 500,
    "endless function": "f() { f; f; }; f",
    "loops in loops": "for a in {1..999}; do for b in {1..999}; do ls; done; done",
    "doubling variable": "a=aaaa;" + "a=$a$a;" * 60,
}


@pytest.mark.parametrize("name", BEYOND_LIMITS)
def test_text_beyond_the_limits_is_unread(read, name):
    assert read(BEYOND_LIMITS[name]) == UNREAD


def test_a_word_that_expands_too_far_is_unknown_and_the_rest_is_read(world, read):
    for number in range(limits.MAX_EXPANSION + 1):
        world.file(f"many/{number}")
    for word in ("many/*", "{1..999999999}", "{a,b}" * 30):
        assert read(f"cat {word}").is_read_only
        reading = read(f"touch {word} one")
        assert (reading.written, reading.has_unread_part) == (paths(world, "one"), True)


def test_a_long_chain_and_a_long_document_are_read(world, read):
    assert read(" && ".join(["ls"] * 500)).is_read_only
    reading = read("cat > a <<'EOF'\n" + "é = `$(x)`\n" * 10_000 + "EOF")
    assert (reading.written, reading.has_unread_part) == (paths(world, "a"), False)


@given(st.lists(st.sampled_from([*"'\"`$(){}[]<>|&;\\\n *~=#\udc80", "ls ", "rm ", "a", "<<E", "\nE\n", "cd "])))
def test_any_text_gets_a_consistent_answer(pieces):
    reading = read_command("".join(pieces), os.getcwd(), {})
    assert set(reading.removed) <= set(reading.written)
    assert all(os.path.isabs(path) and "\0" not in path for path in reading.written + reading.folders)
    assert not (reading.is_read_only and (reading.written or reading.has_unread_part or reading.starts_background))
