"""The project that everybody works on: a small Python package, with a test run and two scripts."""

import textwrap

MODULES = ("cart", "prices", "stock", "orders", "users", "mail", "search", "taxes")
SECTIONS = ("settings", "limits", "defaults")
"""Each module has a comment line for each, below which new lines go."""
CHANGELOG_HEADING = "# Changes"

# Like a real one it takes long, and writes a report at its end. It ends when the day lets it.
_RUN_TESTS = """
    import sys
    import time
    from pathlib import Path

    name = sys.argv[1]
    Path(f"../gates/{name}.begun").touch()
    while not Path(f"../gates/{name}.over").exists():
        time.sleep(0.05)
    Path("reports").mkdir(exist_ok=True)
    Path(f"reports/{name}.txt").write_text(f"{name} has passed\\n")
    Path(f"../gates/{name}.written").touch()
"""
# Its command line does not show which file it changes.
_ADD_SETTING = """
    import sys
    from pathlib import Path

    module, name = sys.argv[1:]
    path = Path(f"shop/{module}.py")
    first, *rest = path.read_text().splitlines(keepends=True)
    path.write_text("".join([first, f"{name} = True\\n", *rest]))
"""


def files():
    """The contents of the first commit, by path."""
    body = "\n".join(f"# {section}\n{section.upper()} = {{}}\n" for section in SECTIONS)
    return {
        **{f"shop/{module}.py": f'"""The {module} of the shop."""\n\n{body}' for module in MODULES},
        **{f"docs/{page}.md": f"# The {page} page\n" for page in ("install", "old", "faq")},
        "CHANGELOG.md": f"{CHANGELOG_HEADING}\n- The first release\n",
        "TODO.md": "# To do\n",
        ".gitignore": ".ruff_cache/\n__pycache__/\n",
        "tools/run_tests.py": textwrap.dedent(_RUN_TESTS).lstrip(),
        "tools/add_setting.py": textwrap.dedent(_ADD_SETTING).lstrip(),
        "tools/start_afresh.sh": 'git checkout -q -- "shop/$1.py"\n',
    }
