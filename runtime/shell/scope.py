"""The state of one shell that decides what its words mean: its folder, variables and functions."""

from collections.abc import Mapping
from typing import NamedTuple

from tree_sitter import Node

from runtime.shell.findings import UNKNOWN


class Scope(NamedTuple):
    """A shell at one point of a command. A variable that is missing is unknown, as a start-up file may have set it."""

    folder: str
    variables: Mapping[str, str]
    environment: Mapping[str, str]  # what a program inherits
    functions: Mapping[str, Node | None]  # None if it depends on a condition
    pushed_folders: tuple[str, ...] = ()
    writing_jobs: int = 0  # started with `&`, and not waited for

    def value(self, name: str) -> str:
        return self.variables.get(name, UNKNOWN)

    def assigning(self, name: str, value: str, *, exports: bool = False) -> "Scope":
        scope = self._replace(variables={**self.variables, name: value})
        if exports or name in self.environment:
            return scope._replace(environment={**self.environment, name: value})
        return scope

    def in_folder(self, folder: str) -> "Scope":
        return self.assigning("OLDPWD", self.value("PWD")).assigning("PWD", folder)._replace(folder=folder)

    def with_positionals(self, values: Mapping[str, str]) -> "Scope":
        """With other values for `$1` and the like."""
        named = {name: value for name, value in self.variables.items() if not name.isdigit()}
        return self._replace(variables={**named, **values})

    def forgetting(self) -> "Scope":
        """The state after something that may have changed any variable and the folder, such as `eval`."""
        return self._replace(folder=UNKNOWN, variables={}, pushed_folders=())

    def either(self, other: "Scope") -> "Scope":
        """What is known where the shell may be in this state or in the other."""
        if other is self:
            return self
        functions = {
            name: self.functions.get(name) if self.functions.get(name) == other.functions.get(name) else None
            for name in {*self.functions, *other.functions}
        }
        return Scope(
            folder=self.folder if self.folder == other.folder else UNKNOWN,
            variables=_agreed(self.variables, other.variables),
            environment=_agreed(self.environment, other.environment),
            functions=functions,
            pushed_folders=self.pushed_folders if self.pushed_folders == other.pushed_folders else (),
            writing_jobs=max(self.writing_jobs, other.writing_jobs),
        )


def _agreed(first: Mapping[str, str], second: Mapping[str, str]) -> Mapping[str, str]:
    if first is second:
        return first
    return {name: first[name] if first.get(name) == second.get(name) else UNKNOWN for name in {*first, *second}}
