"""What a check reports."""

from dataclasses import dataclass
from enum import StrEnum, auto


class Check(StrEnum):
    """What a finding is about."""

    SETTINGS = "settings"
    DATABASE = "database"
    REPLAY = "replay"
    HISTORY = "history"
    HOME_SIZE = "home size"
    DISK = "disk"
    NETWORK_DISK = "network disk"
    SYNC = "sync"
    CONFLICT_COPIES = "conflict copies"
    TORCH = "torch"
    STALE_FILES = "stale files"
    HOOKS = "hooks"
    HOOK_SERVER = "hook server"
    CONNECTORS = "connectors"
    RESPONDER = "responder"
    OTHER_PCS = "other PCs"


class Verdict(StrEnum):
    """How bad a finding is. Only a problem makes `bach doctor` exit 1."""

    OK = auto()
    WARNING = auto()
    PROBLEM = auto()


@dataclass(frozen=True)
class Finding:
    """One result of a check. The fields are the keys of a finding in `bach doctor --json`."""

    check: Check
    verdict: Verdict
    detail: str
    remedy: str = ""


def ok(check: Check, detail: str) -> Finding:
    return Finding(check, Verdict.OK, detail)


def warning(check: Check, detail: str, remedy: str) -> Finding:
    return Finding(check, Verdict.WARNING, detail, remedy)


def problem(check: Check, detail: str, remedy: str) -> Finding:
    return Finding(check, Verdict.PROBLEM, detail, remedy)


def has_problem(findings: list[Finding]) -> bool:
    return any(each.verdict == Verdict.PROBLEM for each in findings)


def detail_and_remedy(text: str) -> tuple[str, str]:
    """The last sentence of a warning is its remedy."""
    detail, _, remedy = text.rpartition(". ")
    return f"{detail}.", remedy
