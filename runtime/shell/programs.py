"""What is known of programs, as tables. A program that is in none of them, and has no reader, may write anywhere.

Options are listed as one text, such as "-o --output". Git's tables are in `git_commands.py`.
"""

from typing import NamedTuple


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# A known name in any other folder, as ./test, is some other program.
SYSTEM_FOLDERS = names("/bin /sbin /usr/bin /usr/sbin /usr/local/bin /opt/homebrew/bin")
# Formatters, Python and bach are also known in a folder of this name, as .venv/bin/ruff.
TOOL_FOLDERS = names("bin .bin Scripts")

# These change no file, whatever their arguments.
READ_ONLY = names("""
    : [ arch b2sum basename cal cat cksum cmp column comm cut df diff diff3 dir dirname dirs du echo egrep exit expand
    expr factor false fgrep fmt fold free getconf getent grep groups head hexdump id join jq locale ls lsblk lscpu
    md5 md5sum nl nproc numfmt od paste pgrep pidof pr printenv printf ps pwd readlink realpath rev seq sha1sum
    sha224sum sha256sum sha384sum sha512sum shasum sleep stat strings sum sw_vers tac tail test tr true tsort tty type
    uname unexpand uptime users wc whereis which who whoami yes zcat bzcat xzcat
""")

# What these are given counts as read by the agent.
VIEWERS = names("cat head tail nl tac sed gsed awk less more bat")

# These change no file unless they get one of the options, which write or start a program.
READ_ONLY_WITHOUT = {
    "ag": "--pager",
    "base64": "-o --output",
    "date": "-s --set",
    "fd": "-x -X --exec --exec-batch",
    "fdfind": "-x -X --exec --exec-batch",
    "file": "-C --compile",
    "rg": "--pre --hostname-bin",
}


class Printer(NamedTuple):
    """A program that prints its result, unless an option or an operand names a file for it."""

    valued: str
    output: str = ""
    unread: str = ""
    output_operand: int | None = None


PRINTERS = {
    "sort": Printer(
        valued="-k -t -S -T -o --key --field-separator --buffer-size --temporary-directory --output --parallel",
        output="-o --output",
        unread="--compress-program",
    ),
    "shuf": Printer("-n -i -o --head-count --input-range --output", output="-o --output"),
    "iconv": Printer("-f -t -o --from-code --to-code --output", output="-o --output"),
    "tree": Printer("", unread="-o -R"),
    "uniq": Printer("-f -s -w --skip-fields --skip-chars --check-chars", output_operand=1),
}

# These change no file when `--version` is their only argument. yarn, pnpm and gradle are left out, since their
# launchers may write into the project first.
SHOW_VERSION = names("""
    awk bash black bun cargo cc clang cmake cp curl deno docker eslint find g++ gawk gcc gh git java javac make mv mypy
    node npm npx perl php pip pip3 prettier psql python rm ruby ruff rustc rustfmt sed sqlite3 tar tsc uv wget zsh
""")
# Other whole commands that only print.
READ_ONLY_COMMANDS = frozenset(
    {("python", "-V"), ("node", "-v"), ("npm", "-v"), ("java", "-version"), ("go", "version"), ("hostname",)}
)

# bach records the changes of its own commands, except of these. `demo` and `timeline` write a file even without -o.
BACH_UNRECORDED = names("run agents demo timeline tray")

SHELLS = names("sh bash dash zsh ksh")
# Options of a shell, and of `set`, that change nothing in how a command is read.
HARMLESS_SHELL_OPTIONS = names("""
    -c -e -l -u -v -x -E -o --login --noprofile --norc errexit errtrace nounset pipefail verbose xtrace
""")


class Wrapper(NamedTuple):
    """A program that starts the one named in its operands. With an option that is not listed, it is not followed."""

    flags: str = ""
    valued: str = ""
    own_operands: int = 0
    takes_assignments: bool = False
    folder: str = ""  # the options that name the folder to run in
    is_unread: bool = False  # it may also write by itself, as `uv run` does to its lock file
    detaches: bool = False


_UV_VALUED = "-p --python --with --from --extra --group --package --project --directory"
_UV_FLAGS = "-q --quiet --frozen --locked --no-sync --no-project --offline --dev --all-extras --isolated --active"

WRAPPERS = {
    "command": Wrapper("-p"),
    "env": Wrapper("-i -0 --ignore-environment", "-u --unset -C --chdir", takes_assignments=True, folder="-C --chdir"),
    "exec": Wrapper(),
    "ionice": Wrapper("-t", "-c -n"),
    "nice": Wrapper("-0 -1 -2 -3 -4 -5 -6 -7 -8 -9", "-n --adjustment"),
    "nohup": Wrapper(is_unread=True, detaches=True),  # at a terminal it writes nohup.out
    "setsid": Wrapper("-f --fork -c --ctty -w --wait", detaches=True),
    "stdbuf": Wrapper("", "-i -o -e"),
    "sudo": Wrapper("-n -E -H", "-u -g --user --group -D --chdir", takes_assignments=True, folder="-D --chdir"),
    "time": Wrapper("-p -v", "-f --format", takes_assignments=True),
    "timeout": Wrapper("-v --foreground --preserve-status", "-k -s --kill-after --signal", own_operands=1),
    "npx": Wrapper("-y --yes --no-install --no", "-p --package", is_unread=True),
    "bunx": Wrapper(is_unread=True),
    "uvx": Wrapper(_UV_FLAGS, _UV_VALUED, folder="--directory", is_unread=True),
    "uv run": Wrapper(_UV_FLAGS + " -m", _UV_VALUED, folder="--directory", is_unread=True),
    "poetry run": Wrapper(is_unread=True),
    "pipx run": Wrapper(is_unread=True),
    "pnpm exec": Wrapper(is_unread=True),
    "npm exec": Wrapper("-y --yes", is_unread=True),
}


class Formatter(NamedTuple):
    """A program that rewrites the files and folders that it is given."""

    suffixes: str  # of the files that it takes
    valued: str = ""
    needs: str = ""  # it rewrites only with one of these options
    unless: str = ""
    default: str = ""  # what it rewrites when given no path

    def takes(self, file: str) -> bool:
        return file.endswith(tuple(self.suffixes.split()))


_RUFF_VALUED = """--config --select --ignore --extend-select --fixable --unfixable --exclude --extend-exclude
    --line-length --target-version --output-format --cache-dir --stdin-filename --range --per-file-ignores -o"""

_PYTHON = ".py .pyi .ipynb"
_JAVASCRIPT = ".js .jsx .mjs .cjs .ts .tsx .mts .cts .vue"

FORMATTERS = {
    "ruff format": Formatter(_PYTHON, _RUFF_VALUED, unless="--check --diff --stdin-filename", default="."),
    "ruff check": Formatter(
        _PYTHON, _RUFF_VALUED, needs="--fix --fix-only", unless="--diff --stdin-filename", default="."
    ),
    "black": Formatter(
        _PYTHON,
        "-l -t -c -W --line-length --target-version --code --config --include --exclude --extend-exclude --workers",
        unless="--check --diff",
    ),
    "isort": Formatter(
        _PYTHON, "-l -p --profile --line-length --settings-path --skip", unless="-c --check-only --diff"
    ),
    "prettier": Formatter(
        f"{_JAVASCRIPT} .json .css .scss .less .html .md .mdx .yaml .yml .graphql",
        """--config --ignore-path --parser --plugin --log-level --print-width --tab-width --trailing-comma
        --end-of-line --prose-wrap""",
        needs="-w --write",
    ),
    "eslint": Formatter(
        _JAVASCRIPT,
        "-c -f -o --config --ext --format --rule --max-warnings --ignore-pattern --fix-type --parser --plugin",
        needs="--fix",
        default=".",
    ),
    "rustfmt": Formatter(
        ".rs", "--edition --style-edition --config --config-path --emit --color", unless="--check --emit"
    ),
    "cargo fmt": Formatter(".rs", "-p --package --manifest-path", unless="--check -p --package", default="."),
    "gofmt": Formatter(".go", "-r", needs="-w"),
    "goimports": Formatter(".go", needs="-w"),
    "shfmt": Formatter(".sh .bash", "-i", needs="-w --write"),
}

# Variables that make a known program start another, or write a file.
_STEERING = names("""
    PATH HOME ENV BASH_ENV SHELLOPTS BASHOPTS GLOBIGNORE CDPATH PS4 ZDOTDIR XDG_CONFIG_HOME PAGER EDITOR VISUAL
    RIPGREP_CONFIG_PATH NODE_OPTIONS PYTHONPATH PYTHONHOME PERL5OPT PERL5LIB RUBYOPT JAVA_TOOL_OPTIONS GCONV_PATH
    POSIXLY_CORRECT SIMPLE_BACKUP_SUFFIX NULLCMD READNULLCMD
""")
_STEERING_PREFIXES = ("GIT_", "LD_", "DYLD_", "BASH_", "LESS")
_HARMLESS_PREFIXES = ("GIT_AUTHOR_", "GIT_COMMITTER_", "GIT_OPTIONAL_LOCKS", "GIT_TERMINAL_PROMPT")


def is_steering(name: str, value: str) -> bool:
    """Whether the tables no longer hold once a command has set this variable."""
    if name in ("PAGER", "GIT_PAGER"):
        return value not in ("", "cat")
    return name in _STEERING or (name.startswith(_STEERING_PREFIXES) and not name.startswith(_HARMLESS_PREFIXES))
