"""Parses PowerShell text with tree-sitter, and tells what the words of a command stand for."""

import os
import re
import time
from collections.abc import Sequence
from typing import NamedTuple

import tree_sitter_pwsh
from tree_sitter import Language, Node

from runtime.shell.findings import UNKNOWN, Findings
from runtime.shell.globs import expand_glob
from runtime.shell.limits import MAX_BYTES, MAX_PIPES, MAX_WORD_LENGTH, Unreadable
from runtime.shell.scope import Scope
from runtime.shell.syntax import parse_until

IS_WINDOWS = os.name == "nt"

# The grammar is wrong about where a line or a word ends at these. `--%` makes data of the rest of a line.
_MISREAD = re.compile(r"[\0\r\f\v\x85\u2028\u2029]|\s--%|(?i:\$null)`")
# The grammar takes the dashes of `-- a`, `--message="a b"`, `-m"a b"` and `checkout -` for operators. So it is shown
# underscores in their place, and all words are taken from the real text.
_DASHES = re.compile(rb"""(?<=\s)(?:--|-(?=a?m["']| ?(?:[;|&}\n]|$)))""")

# The pieces of a word. PowerShell also takes typographic quotes and dashes for plain ones, and the grammar does not.
_SINGLE_QUOTED = r"'(?P<single>(?:[^'\u2018-\u201b]|'')*+)'"
_DOUBLE_QUOTED = r'"(?P<double>(?:[^"`\u201c-\u201e]|`.|"")*+)"'
_BARE = r"""(?P<bare>[^\s'"`(){};|&<>\u2013-\u2015\u2018-\u201e]++)"""
_PIECE = re.compile(f"{_SINGLE_QUOTED}|{_DOUBLE_QUOTED}|{_BARE}", re.DOTALL)
_HERE_STRING = re.compile(r"""@(['"])[ \t]*\n(.*?)\n\1@""", re.DOTALL)
_VARIABLE = r"\$((?i:env:)?\w+)"
_EXPANSION = re.compile(rf"`.|{_VARIABLE}(?!:|\w)|\$.?", re.DOTALL)


class Argument(NamedTuple):
    """One word after a command's name."""

    text: str  # as it is written
    values: list[str]  # more than one for `a, b`


class Source:
    """A parsed text."""

    def __init__(self, text: str, deadline: float) -> None:
        text = text.replace("\r\n", "\n")
        self._bytes = text.encode(errors="surrogateescape")
        if len(self._bytes) > MAX_BYTES or text.count("|") > MAX_PIPES or _MISREAD.search(text):
            raise Unreadable("too long, or has characters that the grammar misreads")
        shown = _DASHES.sub(lambda dashes: b"_" * len(dashes[0]), self._bytes)
        self.root = parse_until(shown, Language(tree_sitter_pwsh.language()), deadline)
        if self.root.has_error:
            raise Unreadable("cannot be parsed")
        for sign in re.finditer(rb"(?:(?<=[^\s;{#])|(?<=`\n))#", shown):  # as in `$a#b`
            node = self.root.descendant_for_byte_range(*sign.span())
            if time.monotonic() > deadline or (node and node.type == "comment" and node.start_byte == sign.start()):
                raise Unreadable("the grammar may have taken part of a word for a comment")

    def text(self, node: Node) -> str:
        return self._bytes[node.start_byte : node.end_byte].decode(errors="surrogateescape")

    def words(self, nodes: list[Node]) -> list[list[Node]]:
        """Groups a command's elements into words. The grammar also cuts a word at the colon of `-Path:a`."""
        words: list[list[Node]] = [[]]
        for node in nodes:
            if node.type in ("redirection", "redirected_file_name"):
                words += self.words(node.children)
            elif node.type == "command_argument_sep" and self.text(node) != ":":
                if "\n" in self.text(node).replace("`\n", ""):
                    raise Unreadable("the grammar missed the end of a command")
                words.append([])
            else:
                words[-1].append(node)
        return [word for word in words if word]


def value_of(word: str, scope: Scope) -> str | None:
    """A word's text without its quotes and with its variables filled in. None if it may run code or is in doubt."""
    if here := _HERE_STRING.fullmatch(word):
        return here[2] if here[1] == "'" else _expanded(here[2], scope)
    is_computed = re.match(rf"@|{_VARIABLE}[.\[]", word)  # `@many`, `$a.b` and `$a[0]`
    value, position = "", 0
    while position < len(word):
        piece = _PIECE.match(word, position)
        if piece is None or (position and word[0] in "'\"@"):  # `"a"b` is two words, though `a"b"` is one
            return None
        position = piece.end()
        text: str | None
        if piece["single"] is not None:
            text = piece["single"].replace("''", "'")
        elif piece["double"] is not None:
            text = _expanded(piece["double"].replace('""', '"'), scope)
        elif is_computed:
            text = UNKNOWN
        else:
            text = _expanded(piece["bare"], scope)
        if text is None or len(value := value + text) > MAX_WORD_LENGTH:
            return None
    return value


def _expanded(text: str, scope: Scope) -> str | None:
    if "$(" in text:
        return None
    value, position = "", 0
    for match in _EXPANSION.finditer(text):
        if match[0].startswith("`"):
            meaning = UNKNOWN if match[0][1].isalnum() else match[0][1]
        elif match[1] and ":" in match[1]:
            meaning = scope.environment.get(environment_name(match[1]), UNKNOWN)
        else:
            meaning = scope.value(match[1].upper()) if match[1] else UNKNOWN
        value += text[position : match.start()] + meaning
        position = match.end()
        if len(value) > MAX_WORD_LENGTH:
            return None
    return value + text[position:]


def environment_name(variable: str) -> str:
    """The environment's name for a variable: `A` for `env:A`. Only Windows ignores its case."""
    name = variable.partition(":")[2]
    return name.upper() if IS_WINDOWS else name


def for_program(argument: Argument, scope: Scope, findings: Findings) -> list[str]:
    """The words that a program gets. `a,b` is one, and bare wildcards are expanded except on Windows."""
    word = ",".join(argument.values)
    if word != argument.text:
        return [word if len(argument.values) == 1 else UNKNOWN]
    if IS_WINDOWS or "\\" in word:
        return [word]
    return expand_glob(_with_home(word, scope), scope.folder, findings)


def paths_of(words: Sequence[str], scope: Scope, findings: Findings, *, is_literal: bool = False) -> list[str]:
    """The absolute paths that a cmdlet takes the words for."""
    paths = []
    for word in words:
        word = _with_home(word, scope).replace("\\", "/")
        if not word or UNKNOWN in word or ":" in os.path.splitdrive(word)[1]:  # `Env:A` and `HKCU:/a` are no files
            paths.append(UNKNOWN)
        elif not is_literal and re.search(r"[*?\[]", word):
            findings.unread()  # PowerShell's wildcards ignore case, so they may match more
            paths += expand_glob(word, scope.folder, findings)
        else:
            paths.append(word)
    joined = [os.path.join(scope.value("PWD"), path) for path in paths]
    return [UNKNOWN if UNKNOWN in path else os.path.normpath(path) for path in joined]


def _with_home(word: str, scope: Scope) -> str:
    return scope.value("HOME") + word[1:] if word[:2] in ("~", "~/", "~\\") else word
