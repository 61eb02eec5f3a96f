"""import-linter cannot see a module that is named in a string, so such a name must stay within its own package."""

import ast
import re
from pathlib import Path

from runtime.cli.commands import COMMANDS

ROOT = Path(__file__).parents[2]
BELOW_THIS_PACKAGE = re.compile(r"\.[^.]")


def string_imports():
    for package in ("runtime", "statemachines", "tray"):
        for path in (ROOT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_bytes())):
                if isinstance(node, ast.Call) and ast.unparse(node.func).endswith(("import_module", "__import__")):
                    yield path.relative_to(ROOT).as_posix(), [ast.unparse(argument) for argument in node.args]


def test_a_module_that_is_named_in_a_string_lies_in_the_importing_package():
    found = list(string_imports())
    assert found
    for path, (name, *package) in found:
        assert package == ["__package__"], path
        if path == "runtime/cli/dispatch.py":  # which takes its names from the command table
            names = [command.function for command in COMMANDS.values()]
        else:
            names = re.findall("^f?'(.*)'$", name)
        assert names, path
        assert [each for each in names if not BELOW_THIS_PACKAGE.match(each)] == [], path
