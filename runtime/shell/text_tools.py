"""Reads sed, awk and perl, which take a program of their own as an argument."""

import os
import re
from collections.abc import Callable, Mapping, Sequence

from runtime.shell.actions import FileEffect
from runtime.shell.findings import UNKNOWN, Call, Findings
from runtime.shell.options import parse_options

_SED_VALUED = "-e -l --expression --line-length"
_SED_FLAGS = "-n -r -E -s -u -z -i --quiet --silent --regexp-extended --separate --null-data --in-place"


def _sed(call: Call, findings: Findings) -> None:
    words = list(call.arguments)
    if "-i" in words and words[words.index("-i") + 1 :][:1] == [""]:  # macOS takes the suffix as the next word
        del words[words.index("-i") + 1]
    options = parse_options(words, f"{_SED_VALUED} -f --file", attached="-i")
    scripts, files = options.values("-e --expression"), options.operands
    if not scripts and not options.has("-f --file"):
        scripts, files = files[:1], files[1:]
    if not options.has_only(f"{_SED_FLAGS} {_SED_VALUED}") or not _SedScript("\n".join(scripts)).only_prints():
        findings.unread()
    for suffix in options.values("-i --in-place")[-1:]:
        _edit_in_place(files, suffix, call.folder, findings)


def _edit_in_place(files: Sequence[str], suffix: str, folder: str, findings: Findings) -> None:
    """A link is replaced by the edited file, and what it led to stays as it is."""
    findings.not_read_only()
    for word in files:
        if (path := findings.replace(word, folder)) and not os.path.isdir(path):
            findings.act(FileEffect.CHANGE, path)
        if "*" in suffix or "/" in suffix:
            findings.unread()
        elif suffix:
            findings.replace(word + suffix, folder)


class _SedScript:
    """Steps through a sed script, to tell its commands from the letters in its patterns and texts."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._position = 0

    def only_prints(self) -> bool:
        """Whether every command is understood, and none writes a file or starts a program."""
        if UNKNOWN in self._text:
            return False
        while True:
            self._take(r"[\s;]*")
            if self._position == len(self._text):
                return True
            if not (self._addresses() and self._command()):
                return False

    def _take(self, pattern: str) -> str:
        match = re.compile(pattern).match(self._text, self._position)
        if not match:
            return ""
        self._position = match.end()
        return match[0]

    def _addresses(self) -> bool:
        for _ in range(2):
            if opening := self._take(r"/|\\."):
                if not self._up_to(opening[-1], is_pattern=True):
                    return False
                self._take("[IM]*")
            else:
                self._take(r"[0-9$~+]*")
            if not self._take(r" *, *"):
                break
        self._take(r"[ !]*")
        return True

    def _command(self) -> bool:
        if self._take(r"[{}=dDgGhHnNpPxzF]|[lqQ] *[0-9]*|[:btT] *\w*|[#r].*"):
            return True
        if self._take(r"[aic](?:\\[\s\S]|[^\\\n])*"):
            return True
        if not (opening := self._take(r"[sy][^\\\n]")):
            return False
        if not (self._up_to(opening[1], is_pattern=opening[0] == "s") and self._up_to(opening[1], is_pattern=False)):
            return False
        self._take("[gpiImM0-9]*")  # a `w` or `e` is left over, and is then no known command
        return True

    def _up_to(self, delimiter: str, *, is_pattern: bool) -> bool:
        while piece := self._take(r"\\[\s\S]|."):
            if piece == delimiter:
                return True
            if piece == "[" and is_pattern and not self._take(r"\^?+\]?+(?:\[:\w+:\]|(?!\[[:.=])[^\]\n])*+\]"):
                return False
        return False


def _awk(call: Call, findings: Findings) -> None:
    options = parse_options(call.arguments, "-F -v", stops=True)
    if not options.has_only("-F -v") or not options.operands or not _awk_only_prints(options.operands[0]):
        findings.unread()


def _awk_only_prints(program: str) -> bool:
    """Errs on the safe side: telling a pattern from a division would need awk's whole grammar."""
    if UNKNOWN in program or "system" in program or "@" in program or "\\\n" in program:
        return False
    # A pipe needs `print` before it or `getline` after it, and a `>` before the first `print` is a comparison.
    after_print = program.partition("print")[2].replace("||", "").replace(">=", "")
    if "/" not in program and "#" not in program:  # only then does every quote belong to a string
        without_strings = re.sub(r'"(?:\\.|[^"\\])*"', '""', program).replace("||", "").replace(">=", "")
        after_print = "".join(re.findall(r"print[^;}]*", without_strings))
    return ">" not in after_print and "|" not in after_print and not ("getline" in program and "|" in program)


def _perl(call: Call, findings: Findings) -> None:
    options = parse_options(call.arguments, "-e -E", attached="-i -I -M -m -F -C", stops=True)
    if options.has("-i"):
        findings.may_write_more()
    else:
        findings.unread()
    files = options.operands if options.has("-e -E") else options.operands[1:]
    for suffix in options.values("-i")[-1:]:
        _edit_in_place(files, suffix, call.folder, findings)


READERS: Mapping[str, Callable[[Call, Findings], None]] = {
    "awk": _awk,
    "gawk": _awk,
    "gsed": _sed,
    "mawk": _awk,
    "perl": _perl,
    "sed": _sed,
}
