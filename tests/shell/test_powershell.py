"""Compares the reading of PowerShell commands with what is expected. None of them is run."""

import os
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runtime.shell import limits
from runtime.shell.actions import GitAction
from runtime.shell.findings import UNKNOWN
from runtime.shell.reading import UNREAD, read_command, read_powershell

pytestmark = pytest.mark.core

FILES = ("a.txt", "b.txt", "my notes.txt", "src/app.py", "src/lib.py")

# A git action is "folder: its words, joined by |", and a file action "EFFECT path". `?` is what is not known.
RESET = ".: reset|--hard"
ACTIONS = [
    ("git checkout -- .", [".: checkout|--|."]),
    ("git checkout -", [".: checkout|-"]),
    ("git checkout HEAD^ -- src\\app.py", [".: checkout|HEAD^|--|src\\app.py"]),
    ("git reset --hard HEAD~1", [".: reset|--hard|HEAD~1"]),
    ("git stash push -- a.txt 'my notes.txt'", [".: stash|push|--|a.txt|my notes.txt"]),
    ("git stash drop 'stash@{0}'", [".: stash|drop|stash@{0}"]),
    ('git commit -am "x -- y; ""z"""', ['.: commit|-am|x -- y; "z"']),
    ("git commit -m\"a b\" --author='it''s' --message=\"c `$d\"", [".: commit|-ma b|--author=it's|--message=c $d"]),
    ('git commit -am "don’t — é"', [".: commit|-am|don’t — é"]),
    ("git commit -m @'\ngit reset --hard\n$(x)\n'@", [".: commit|-m|git reset --hard\n$(x)"]),
    ('git commit -m @"\r\na $b\r\n"@', [".: commit|-m|a ?"]),
    ("git -C src clean -fdx 2>&1 | Out-Null", ["src: clean|-fdx"]),
    ("git reset `\n  --hard # ; git stash", [RESET]),
    ("& git reset --hard", [RESET]),
    ("git.exe reset --hard 2>$null", [RESET]),
    ("& 'C:\\Program Files\\Git\\cmd\\git.exe' reset --hard", [RESET]),
    ("git add . && git stash || git reset --hard", [".: add|.", ".: stash", RESET]),
    ("unheard-of\ngit status\ngit reset --hard;", [RESET]),
    ("if ($?) { git reset --hard } else { git stash }", [RESET, ".: stash"]),
    ("$out = git reset --hard", [RESET]),
    ('Write-Host "now $(git reset --hard)"', [RESET]),
    ("& { git reset --hard }", [RESET]),
    ("'a.txt' | ForEach-Object { git checkout -- $_ }", [".: checkout|--|?"]),
    ("$f = 'b.txt'; foreach ($f in 'a.txt') { git restore $f }", [".: restore|?"]),
    ("$f = 'b.txt'; echo a.txt -OutVariable f; git restore $f", [".: restore|?"]),
    ("git restore $list.Name @more (echo a.txt)", [".: restore|?|?|?"]),
    ("cd src; git restore .", ["src: restore|."]),
    ("Set-Location -Path .\\src && git restore .; cd ..; git reset --hard", ["src: restore|.", RESET]),
    ("$Place = 'src'; cd \"$PWD\\$place\"; git stash", ["src: stash"]),
    ("Push-Location src; try { git stash } finally { Pop-Location }; git reset --hard", ["src: stash", RESET]),
    ("cd $elsewhere; git stash", ["?: stash"]),
    ("cd missing; git stash", ["?: stash"]),
    ("cd src; cd..; git stash", ["?: stash"]),
    ("if ($a) { cd src }; git stash", ["?: stash"]),
    ("echo 'git reset --hard' \"; git stash\"", []),
    ("$later = { git reset --hard }; function f { git stash }", []),
    ("function git { }; git reset --hard", []),
    ("echo x > a.txt; 'y' >> b.txt", ["OVERWRITE a.txt", "CHANGE b.txt"]),
    ("git log >a.txt 2>>'my notes.txt'", ["OVERWRITE a.txt", "CHANGE my notes.txt"]),
    ("Remove-Item a.txt, 'my notes.txt' -Force -ErrorAction Stop", ["REMOVE a.txt", "REMOVE my notes.txt"]),
    ("del -Recurse -Confirm:$false -LiteralPath .\\src", ["REMOVE src"]),
    ("Remove-Item src\\*.py", ["REMOVE src/app.py", "REMOVE src/lib.py"]),
    ("Remove-Item a.txt -WhatIf", []),
    ("$WhatIfPreference = $true; Remove-Item a.txt", []),
    ("Remove-Item src -Recurse -Include *.log", []),
    ("Remove-Item a.txt @options", []),
    ("Remove-Item a.txt b.txt", []),
    ("Remove-Item Env:\\A", []),
    ("Move-Item a.txt c.txt", ["MOVE a.txt"]),
    ("move -Destination b.txt a.txt -Force", ["OVERWRITE b.txt", "MOVE a.txt"]),
    ("Copy-Item a.txt,b.txt src", ["OVERWRITE src/a.txt", "OVERWRITE src/b.txt"]),
    ("Copy-Item src new", []),
    ("Copy-Item src new -Recurse", ["OVERWRITE new"]),
    ("Set-Content -Value $text -Encoding utf8 a.txt", ["OVERWRITE a.txt"]),
    ("(Get-Content a.txt -Raw) -replace 'a', 'b' | Set-Content a.txt", ["CHANGE a.txt"]),
    ("Add-Content a.txt 'more'", ["CHANGE a.txt"]),
    ("@'\ntext\n'@ | Out-File a.txt; 1 | Out-File -Append -FilePath b.txt", ["OVERWRITE a.txt", "CHANGE b.txt"]),
]

READ_ONLY = [
    "",
    "git status; Get-ChildItem",
    'git log --pretty=format:"%h %s" -5; git log --format=%h,%s -- a.txt',
    "git diff 2>&1 | Select-Object -First 5 > $null",
    "$ErrorActionPreference = 'Stop'; cd src; ls; cat app.py",
    "gci -Recurse | Where-Object { $_.Length -gt 1 } | % { $_.Name }",
    "if (-not (Test-Path a.txt)) { Write-Host \"no $name\"; exit 1 } else { 'rm a.txt' }",
]

IN_DOUBT = [
    "npm test",
    ".\\git status",
    "git log $option",
    "Get-Item a.txt | Remove-Item",
    "Get-Item a.txt | ForEach-Object Delete",
    "Get-Item a.txt | Sort-Object { Remove-Item $_ }",
    "Get-Item a.txt | Select-Object @{ e = { Remove-Item $_ } }",
    "(Get-Item a.txt).Delete()",
    "(Get-Item a.txt).IsReadOnly = $true",
    "[IO.File]::Delete('a.txt')",
    "[IO.StreamWriter]'a.txt'",
    "'a.txt' -AS 'IO.StreamWriter'",
    "Invoke-Expression 'Remove-Item a.txt'",
    "echo 'a’; Remove-Item a.txt; echo ‘b'",
    'echo "a">a.txt',
    "echo a > $null#b",
    "echo a\rRemove-Item a.txt",
    "$env:GIT_EXTERNAL_DIFF = 'rm'; git diff",
]

BEYOND_LIMITS = {
    "unparsable": "if ( {",
    "not text": "ls \0",
    "verbatim rest": "git log --% ; git stash",
    "long": "echo " + "a" * limits.MAX_BYTES,
    "many commands": "pwd;" * limits.MAX_STEPS,
    "deep brackets": "(" * 5000 + "ls" + ")" * 5000,
    "deep blocks": "if (1) {" * 5000 + "}" * 5000,
    "endless pipeline": "ls |" * 50_000,
    "open strings": '"$(' * 50_000,
}


@pytest.fixture
def read(world):
    for name in FILES:
        world.file(name, "text\n")
    return lambda text, **environment: read_powershell(text, str(world.project), environment)


def described(action, project):
    def short(path):
        return "?" if path == UNKNOWN else os.path.relpath(path, project).replace(os.sep, "/")

    if isinstance(action, GitAction):
        return f"{short(action.folder)}: {'|'.join([action.command, *action.arguments])}".replace(UNKNOWN, "?")
    return f"{action.effect.name} {short(action.path)}"


@pytest.mark.parametrize(("command", "expected"), ACTIONS)
def test_the_actions_of_a_command(world, read, command, expected):
    reading = read(command)
    assert reading != UNREAD or not expected
    assert [described(action, world.project) for action in reading.actions] == expected


@pytest.mark.parametrize("command", READ_ONLY)
def test_a_read_only_command_is_seen_so(read, command):
    assert read(command).is_read_only


@pytest.mark.parametrize("command", IN_DOUBT)
def test_a_command_that_hides_what_it_writes_has_an_unread_part_and_no_file_action(read, command):
    reading = read(command)
    assert (reading.is_read_only, reading.has_unread_part, reading.written) == (False, True, ())


@pytest.mark.parametrize("command", ["git checkout -- .", "git clean -fdx src", "git stash -u", "git mv a.txt src"])
def test_git_names_the_same_paths_as_in_a_posix_shell(world, read, command):
    ours, theirs = read(command), read_command(command, str(world.project), {})
    assert (ours.actions[0], ours.written, ours.removed) == (theirs.actions[0], theirs.written, theirs.removed)


@pytest.mark.parametrize("value", ["1", "'1'", '"1"', " 1"])
def test_setting_the_variable_forces(read, value):
    assert read(f"$env:BACH_FORCE={value}; git reset --hard").is_forced


@pytest.mark.parametrize("command", ["$env:BACH_FORCE=0", "$BACH_FORCE=1", "echo '$env:BACH_FORCE=1'", "git stash"])
def test_nothing_else_forces(read, command):
    assert not read(command, BACH_FORCE="1").is_forced


def test_a_printed_file_is_noted_as_read(world, read):
    assert read("Get-Content $env:PLACE\\app.py -Tail 3", PLACE="src").read == (str(world.project / "src/app.py"),)


def test_a_folder_loses_its_files_only_with_recurse(world, read):
    file = str(world.project / "src/app.py")
    assert read("Remove-Item src -Recurse").actions[0].reaches(file)
    assert not read("Remove-Item src").actions[0].reaches(file)


@pytest.mark.parametrize("name", BEYOND_LIMITS)
def test_text_beyond_the_limits_is_unread(read, name):
    assert read(BEYOND_LIMITS[name]) == UNREAD


@pytest.mark.timeout(30)
def test_a_huge_word_is_answered_in_time(read):
    assert not read("del $" + "a" * 100_000 + "'b'c" * 30_000).actions
    assert not read("$a = 'aaaa';" + '$a = "$a$a";' * 60 + "del $a").actions


@given(st.lists(st.sampled_from([*"'\"`$@(){}[]<>|&;,\\\n *~=#-\udc80", "dir ", "del ", "a", "git ", "cd "])))
def test_any_text_gets_a_consistent_answer(pieces):
    reading = read_powershell("".join(pieces), os.getcwd(), {})
    assert all(os.path.isabs(path) and UNKNOWN not in path for path in reading.written + reading.folders)
    assert not (reading.is_read_only and (reading.written or reading.has_unread_part or reading.actions))


def test_a_posix_command_does_not_load_the_grammar(world):
    script = """
import sys
from runtime.shell.reading import read_command
assert read_command("ls", ".", {}).is_read_only and "tree_sitter_pwsh" not in sys.modules
"""
    world.run([sys.executable, "-c", script]).expect(0)
