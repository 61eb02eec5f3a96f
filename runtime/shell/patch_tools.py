"""Reads the programs that apply a patch. The files are named in the patch, and not in the command."""

from collections.abc import Callable, Mapping

from runtime.shell.actions import FileEffect, GitAction
from runtime.shell.findings import Call, Findings
from runtime.shell.options import parse_options


def _patch(call: Call, findings: Findings) -> None:
    """Git can list the files of the same patch."""
    findings.may_write_more()
    options = parse_options(call.arguments, "-p -i -d -F --strip --input --directory --fuzz -o --output")
    if options.is_in_doubt or options.has("--dry-run -o --output -d --directory"):
        return
    if options.operands:
        findings.write_file(options.operands[0], call.folder, FileEffect.CHANGE)
    elif strip := options.values("-p --strip"):
        arguments = [f"-p{strip[-1]}", *options.values("-i --input")]
        findings.actions.append(GitAction("apply", arguments, call.folder, call.input_text, call.input_file))


def _apply_patch(call: Call, findings: Findings) -> None:
    """Codex's own format, which its shell also takes."""
    findings.may_write_more()
    for line in "\n".join([*call.arguments, call.input_text or ""]).splitlines():
        heading, _, name = line.partition(": ")
        if heading in ("*** Add File", "*** Update File", "*** Move to"):
            findings.write_file(name.strip(), call.folder, FileEffect.CHANGE)
        elif heading == "*** Delete File":
            findings.act(FileEffect.REMOVE, findings.remove(name.strip(), call.folder))


READERS: Mapping[str, Callable[[Call, Findings], None]] = {"patch": _patch, "apply_patch": _apply_patch}
