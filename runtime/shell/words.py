"""Turns the words of a command into the arguments that a program would get, as far as they can be known.

The substitutions in them are not run or read here: `Walk` does that, and their output is mostly unknown.
"""

import re
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from runtime.shell.findings import UNKNOWN, Findings
from runtime.shell.git_commands import checkout_top
from runtime.shell.globs import escaped, expand_braces, expand_glob, unescaped
from runtime.shell.limits import MAX_WORD_LENGTH, Unreadable
from runtime.shell.scope import Scope
from runtime.shell.syntax import Source

# Two marks in a pattern that no text can collide with, since they are halves of a surrogate pair.
_SPLIT = "\ud800"  # white space from an unquoted variable ends the word here
_QUOTED = "\ud801"  # there were quotes, so the word stays even if it is empty

_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_]*|[0-9]")
_BARE = ("word", "number", "brace_expression", "variable_name", "test_operator", "extglob_pattern", "regex")


def group_words(nodes: Sequence[Node], source: Source) -> list[list[Node]]:
    """The pieces of each word. The grammar cuts some words in two, as `$a/$b.txt`, so pieces that touch are joined."""
    words: list[list[Node]] = []
    for node in nodes:
        if words and not source.between(words[-1][-1].end_byte, node.start_byte).replace("\\\n", ""):
            words[-1] += _pieces(node)
        else:
            words.append(list(_pieces(node)))
    return words


def _pieces(node: Node) -> Iterator[Node]:
    if node.type in ("concatenation", "command_name"):
        for child in node.children:
            yield from _pieces(child)
    else:
        yield node


class Expander:
    """Expands words at one point of a command."""

    def __init__(self, source: Source, scope: Scope, findings: Findings) -> None:
        self._source = source
        self._scope = scope
        self._findings = findings

    def arguments(self, nodes: Sequence[Node]) -> list[str]:
        """The arguments that these words give. Where an unknown word may become several, an `UNKNOWN` follows it."""
        arguments: list[str] = []
        for pieces in group_words(nodes, self._source):
            for pattern in expand_braces(self._pattern(pieces, splits=True)):
                for field in filter(None, self._with_home(pattern).split(_SPLIT)):
                    names = expand_glob(field.replace(_QUOTED, ""), self._scope.folder, self._findings)
                    self._findings.step(1 + len(names) // 10)
                    arguments += names
        return arguments

    def value(self, node: Node) -> str:
        """The value in an assignment, which is neither split nor matched against files."""
        pattern = self._pattern(list(_pieces(node)), splits=False)
        return unescaped(self._with_home(pattern).replace(_QUOTED, ""))

    def _with_home(self, pattern: str) -> str:
        if pattern.startswith("~"):
            user, slash, rest = pattern[1:].partition("/")
            return (UNKNOWN if user else escaped(self._scope.value("HOME"))) + slash + rest
        name, _, value = pattern.partition("=")
        if value.startswith("~") and name.isidentifier():  # bash expands `of=~/x`, and other shells do not
            return f"{name}={UNKNOWN}"
        return pattern

    def _pattern(self, pieces: Sequence[Node], *, splits: bool) -> str:
        pattern = ""
        follows_dollar = False
        for piece in pieces:
            text = self._source.text(piece)
            if follows_dollar:  # the grammar missed an expansion
                name = _NAME.match(text) if piece.type in _BARE else None
                if name:
                    pattern += self._unquoted(self._scope.value(name[0]), splits) + self._bare(text[name.end() :])
                else:
                    pattern += self._unquoted(UNKNOWN, splits)
            elif piece.type != "$":
                pattern += self._piece(piece, text, splits)
            follows_dollar = piece.type == "$"
            if len(pattern) > MAX_WORD_LENGTH:
                raise Unreadable("a word is too long")
        return pattern + "\\$" if follows_dollar else pattern

    def _piece(self, piece: Node, text: str, splits: bool) -> str:
        if piece.type in _BARE or not piece.is_named:
            return self._bare(text)
        if piece.type == "raw_string":
            return _QUOTED + escaped(text[1:-1])
        if piece.type == "string":
            return _QUOTED + self._in_double_quotes(piece)
        if piece.type == "ansi_c_string":
            content = text[2:-1].replace("\\t", "\t").replace("\\n", "\n")
            return UNKNOWN if "\\" in content else _QUOTED + escaped(content)
        if piece.type in ("simple_expansion", "expansion"):
            return self._unquoted(self._variable(text), splits)
        if piece.type == "command_substitution":
            return self._unquoted(self._output(text), splits)
        if piece.type == "process_substitution":
            return "/dev/stdout"  # like it, a pipe and no file
        if piece.type == "arithmetic_expansion":
            return UNKNOWN
        return self._unquoted(UNKNOWN, splits)

    def _bare(self, text: str) -> str:
        rest = re.sub(r"(?s)\\.", "", text) if "\\" in text else text
        if re.search(r"[ \t\n;&|<>()'\"`]|\$.", rest):
            raise Unreadable("the grammar took more than a word for one")
        return text.replace("\\\n", "")

    def _in_double_quotes(self, string: Node) -> str:
        pattern = ""
        position = string.start_byte + 1
        for child in string.named_children:
            if child.type == "string_content":
                continue
            # The grammar counts white space before an expansion as part of it.
            text = self._source.text(child)
            expansion = text.lstrip()
            pattern += _quoted_text(self._source.between(position, child.start_byte) + text.removesuffix(expansion))
            if child.type in ("simple_expansion", "expansion"):
                pattern += escaped(self._variable(expansion))
                if "@" in expansion:  # "$@" and "${list[@]}" give several words
                    pattern += _SPLIT + UNKNOWN
            else:
                pattern += escaped(self._output(expansion))
            position = child.end_byte
            if len(pattern) > MAX_WORD_LENGTH:
                raise Unreadable("a word is too long")
        return pattern + _quoted_text(self._source.between(position, string.end_byte - 1))

    def _output(self, substitution: str) -> str:
        """What a substitution prints. Only two are known, with which commands find their folder."""
        if substitution == "$(pwd)":
            return self._scope.value("PWD")
        if substitution == "$(git rev-parse --show-toplevel)":
            return checkout_top(self._scope.folder)
        return UNKNOWN

    def _variable(self, expansion: str) -> str:
        """The value of `$name` or `${name}`, also with a default or with a plain start or end cut off."""
        match = re.fullmatch(r"\$([A-Za-z_]\w*|\d)|\$\{(\w+)(?:(:-|%|#)([\w./-]*))?\}", expansion, re.ASCII)
        if not match:
            return UNKNOWN
        value = self._scope.value(match[1] or match[2])
        if UNKNOWN in value and match[3]:
            return UNKNOWN
        if match[3] == ":-":
            return value or match[4]
        if match[3] == "%":
            return value.removesuffix(match[4])
        if match[3] == "#":
            return value.removeprefix(match[4])
        return value

    def _unquoted(self, value: str, splits: bool) -> str:
        """A value outside quotes is split at white space, and its wildcards count."""
        if not splits:
            return escaped(value)
        if UNKNOWN in value or "IFS" in self._scope.variables or "\\" in value:
            return UNKNOWN + _SPLIT + UNKNOWN
        return re.sub(r"[ \t\n]+", _SPLIT, re.sub(r"[{},~$]", r"\\\g<0>", value))


def _quoted_text(text: str) -> str:
    """The pattern for plain text between double quotes, where a backslash is special only before a few characters."""

    def meaning(match: re.Match[str]) -> str:
        if match[1] is None:  # an expansion that the grammar missed
            return UNKNOWN
        return "" if match[1] == "\n" else match[1]

    return escaped(re.sub(r'\\([$`"\\\n])|\$[\w{@*#?!$-]', meaning, text))
