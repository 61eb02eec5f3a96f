"""Follows a PowerShell command, and hands git and the common file cmdlets to the readers of their POSIX kin.

Every branch is followed, as it cannot be known which will run. What is not listed here may write anywhere.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from tree_sitter import Node

from runtime.shell.actions import FileEffect
from runtime.shell.builtins import BUILTINS, assign
from runtime.shell.findings import UNKNOWN, Call, Findings
from runtime.shell.powershell_words import (
    IS_WINDOWS,
    Argument,
    Source,
    environment_name,
    for_program,
    paths_of,
    value_of,
)
from runtime.shell.programs import names
from runtime.shell.scope import Scope
from runtime.shell.walk import walk_call

_MAX_VALUE_LENGTH = 1000  # of a variable that is followed, since each use copies it

# Syntax that does no more than its parts do. Casts and method calls are left out, since they can write files.
_PLAIN = names("""
    program statement_list empty_statement pipeline_chain script_block script_block_body assignment_value comment
    if_statement elseif_clauses elseif_clause else_clause try_statement catch_clauses catch_clause finally_clause
    flow_control_statement parenthesized_expression sub_expression array_expression array_literal_expression
    unary_expression expression_with_unary_operator logical_expression comparison_expression comparison_operator
    member_access member_name simple_name element_access variable integer_literal decimal_integer_literal
""")
_READ_ONLY = names("""
    get-childitem gci dir get-item gi get-location gl pwd get-command gcm get-date get-process test-path resolve-path
    join-path split-path select-string sls select-object select sort-object measure-object measure where-object where ?
    format-table ft format-list fl out-string out-null out-host write-output echo write-host convertfrom-json
    start-sleep
""") | names("ls sort sleep" if IS_WINDOWS else "")
_RUN_A_BLOCK = names("foreach-object foreach % where-object where ?")
_MAY_CHANGE_FOLDER = names("invoke-expression iex cd.. cd~ cd\\")
_STEERING_VARIABLES = names("$pwd $whatifpreference $psdefaultparametervalues $env:psmodulepath")
_MAY_SET_VARIABLE = re.compile(r"(?i)@\w|-([eiopw]v|pi|(out|error|warning|information)v)")  # as -OutVariable does
# Except for git, these are aliases of cmdlets on Windows, and real programs elsewhere.
_PROGRAMS = names("git" if IS_WINDOWS else "git ls sort sleep cat rm rmdir mv cp")


class _Cmdlet(NamedTuple):
    """A cmdlet that takes paths. With a parameter that is not listed, such as -WhatIf, it is not read."""

    names: str  # its own and its aliases
    does: str  # "write", "append", or the POSIX command that does the same
    positional: str = "path"
    valued: str = ""
    switches: str = ""


_CMDLETS = (
    _Cmdlet("set-location sl cd chdir", "cd"),
    _Cmdlet("push-location pushd", "pushd"),
    _Cmdlet("pop-location popd", "popd"),
    _Cmdlet("get-content gc cat type", "cat", valued="encoding totalcount head first tail last", switches="raw"),
    _Cmdlet("remove-item ri rm rmdir rd del erase", "rm", switches="force recurse r"),
    _Cmdlet("move-item mi mv move", "mv", "path destination", switches="force"),
    _Cmdlet("copy-item cpi cp copy", "cp", "path destination", switches="force recurse r"),
    _Cmdlet("set-content", "write", "path value", "encoding", "force nonewline"),
    _Cmdlet("add-content ac" if IS_WINDOWS else "add-content", "append", "path value", "encoding", "force nonewline"),
    _Cmdlet("out-file", "write", "filepath encoding", "path inputobject width", "force nonewline append"),
)


def walk_powershell(text: str, folder: str, environment: Mapping[str, str], findings: Findings) -> None:
    """Reads the text that PowerShell is given in this folder."""
    source = Source(text, findings.deadline)
    variables = {"PWD": folder, "HOME": environment.get("USERPROFILE" if IS_WINDOWS else "HOME", UNKNOWN)}
    _Walk(source, findings).visit([source.root], Scope(folder, variables, environment, functions={}))


class _Walk:
    """The walk through one parsed text. Each step takes the shell's `Scope` and gives the next."""

    def __init__(self, source: Source, findings: Findings) -> None:
        self._source = source
        self._findings = findings

    def visit(self, nodes: Iterable[Node], scope: Scope) -> Scope:
        for node in map(_unwrapped, nodes):
            if node.is_named or node.type.lower() == "-as":
                with self._findings.deeper():
                    scope = self._node(node, scope)
        return scope

    def _node(self, node: Node, scope: Scope) -> Scope:
        match node.type:
            case "pipeline":
                return self._chain(node, scope)
            case "command":
                return self._command(node, scope)
            case "assignment_expression":
                return self._assignment(node, scope)
            case "redirections":
                self._arguments(node.children, scope)
                return scope
            case "string_literal" if value_of(self._source.text(node), scope) is not None:
                return scope
            case "statement_block" if node.parent and node.parent.type == "finally_clause":
                return self.visit(node.children, scope)
            case "statement_block":
                return scope.either(self.visit(node.children, scope))
            case "script_block_expression" | "function_statement" | "class_statement":  # these may never run
                self._findings.unread()
                defined = [self._source.text(each).lower() for each in node.children if each.type == "function_name"]
                return scope._replace(functions={**scope.functions, **dict.fromkeys(defined)})
        return self.visit(node.children, scope if node.type in _PLAIN else self._unread(scope))

    def _unread(self, scope: Scope) -> Scope:
        """A part may write anywhere and set any variable. It is taken to stay in the folder."""
        self._findings.unread()
        return scope._replace(variables={name: scope.value(name) for name in ("PWD", "HOME")})

    def _chain(self, node: Node, scope: Scope) -> Scope:
        """After `&&`, a pipeline sees the one before it. Anything else may come after any of them."""
        after_any = scope = self.visit(node.children[:1], scope)
        has_or = False
        for child in node.children[1:]:
            if child.type == "pipeline_chain_tail":
                has_or = has_or or self._source.text(child) == "||"
            else:
                scope = self.visit([child], after_any if has_or else scope)
                after_any = after_any.either(scope)
        return after_any

    def _assignment(self, node: Node, scope: Scope) -> Scope:
        target, operator, text = (self._source.text(child).strip() for child in node.children)
        is_literal = operator == "=" and (text.startswith(("'", '"')) or text.isdigit())
        value = value_of(text, scope) if is_literal else None
        if not value or len(value) > _MAX_VALUE_LENGTH:
            value = UNKNOWN
        scope = self.visit(node.children[2:], scope)
        if target.lower() in _STEERING_VARIABLES:
            return self._unread(scope).forgetting()
        if not re.fullmatch(r"(?i)\$(env:)?\w+", target):
            return self._unread(scope)  # `${C:\a} = 1` writes a file, and `$file.IsReadOnly = 1` changes one
        if target.upper().startswith("$ENV:"):
            after = assign(environment_name(target[1:]), value, scope, self._findings, exports=True)
            return scope._replace(environment=after.environment)
        return scope._replace(variables={**scope.variables, target[1:].upper(): value})

    def _command(self, node: Node, scope: Scope) -> Scope:
        parts = {child.type: child for child in node.children}
        head = parts.get("command_name") or parts["command_name_expr"]
        elements = parts["command_elements"].children if "command_elements" in parts else []
        name = (value_of(self._source.text(head), scope) or UNKNOWN).lower()
        given = [_unwrapped(each) for each in (*head.named_children, *elements) if each.type != "command_argument_sep"]
        has_only_a_block = [each.type for each in given] == ["script_block_expression"]
        if has_only_a_block and (name in _RUN_A_BLOCK or head.named_children):  # `% { }` or `& { }`
            after = self.visit(given[0].children, scope)
            if after != scope:
                self._findings.unread()  # the next round starts in another state
            return scope.either(after)
        arguments = self._arguments(elements, scope)
        self._findings.runs_in(scope.folder)
        if re.split(r"[\\/]", name)[-1] in ("git", "git.exe") and name not in scope.functions:
            if name not in ("git", "git.exe"):
                self._findings.unread()  # in another folder, it may be another program
            name = "git"
        if name in ("start-sleep", "sleep"):
            self._findings.may_take_long = True
        cmdlet = next((each for each in _CMDLETS if name in each.names.split()), None)
        if name in scope.functions or name in _MAY_CHANGE_FOLDER or name.endswith(":"):
            return self._unread(scope).forgetting()
        if name in _PROGRAMS:
            words = [word for argument in arguments for word in for_program(argument, scope, self._findings)]
            walk_call(Call([name, *words], scope.folder, scope.environment), self._findings)
        elif cmdlet:
            return self._cmdlet(cmdlet, _bind(cmdlet, arguments), scope)
        elif name not in _READ_ONLY or any(_MAY_SET_VARIABLE.match(argument.text) for argument in arguments):
            return self._unread(scope)
        return scope

    def _arguments(self, elements: list[Node], scope: Scope) -> list[Argument]:
        """Notes what the redirections among a command's elements write, and gives the other words."""
        arguments, operator = [], ""
        for nodes in self._source.words(elements):
            self._findings.step(1 + nodes[0].child_count // 10)
            text = "".join(map(self._source.text, nodes))
            if re.fullmatch(r"[1-6*]>&1", text):
                continue
            if redirection := re.match(r"[1-6*]?(>>?)", text):  # the grammar takes `>a` for an argument
                operator, text = redirection[1], text[redirection.end() :]
                if not text:
                    continue
            is_list = len(nodes) == 1 and nodes[0].type in ("bareword_argument_list", "array_literal_expression")
            items = [self._source.text(item) for item in nodes[0].named_children] if is_list else [text]
            values = [value_of(item, scope) for item in items]
            if None in values or (is_list and operator):
                self._findings.unread()
                self.visit(nodes, scope)
                values = [None]
            argument = Argument(text, [UNKNOWN if value is None else value for value in values])
            if not operator:
                arguments.append(argument)
            elif text.lower() != "$null":
                effect = FileEffect.CHANGE if operator == ">>" else FileEffect.OVERWRITE
                for path in paths_of(argument.values, scope, self._findings):
                    self._findings.write_file(path, scope.folder, effect)
            operator = ""
        return arguments

    def _cmdlet(self, cmdlet: _Cmdlet, given: Mapping[str, list[str]] | None, scope: Scope) -> Scope:
        """Notes what a cmdlet does with the parameters that it is given."""
        findings, folder = self._findings, scope.folder
        if given is None:
            findings.unread()
            return scope.forgetting() if cmdlet.does in BUILTINS else scope
        if cmdlet.does == "popd":
            return BUILTINS["popd"]([], scope, findings)
        words = given.get("literalpath") or given.get("path") or given.get("filepath") or [UNKNOWN]
        paths = paths_of(words, scope, findings, is_literal="literalpath" in given)
        if cmdlet.does in BUILTINS:
            return BUILTINS[cmdlet.does](paths, scope, findings)
        if cmdlet.does in ("write", "append"):
            effect = FileEffect.CHANGE if cmdlet.does == "append" or "append" in given else FileEffect.OVERWRITE
            for path in paths:
                findings.write_file(path, folder, effect)
            return scope
        recurses = "recurse" in given or "r" in given
        target = paths_of(given.get("destination", ["."]), scope, findings) if cmdlet.does in ("mv", "cp") else []
        if len(target) > 1:
            return self._unread(scope)
        for path in paths:
            options = ["-r"] if recurses else []
            if cmdlet.does == "mv" and "force" not in given:  # without it, Move-Item replaces no file
                options.append("-n")
            if cmdlet.does == "cp" and not recurses and findings.is_folder(path, folder):  # it copies none of its files
                options.append("-n")
            walk_call(Call([cmdlet.does, *options, "--", path, *target], folder, scope.environment), findings)
        return scope


def _unwrapped(node: Node) -> Node:
    """The node inside the layers that the grammar puts around a value."""
    while node.type in _PLAIN and node.child_count == node.named_child_count == 1:
        node = node.children[0]
    return node


def _bind(cmdlet: _Cmdlet, arguments: Sequence[Argument]) -> dict[str, list[str]] | None:
    """The values of a cmdlet's parameters by their names, or None if that is in doubt."""
    valued = f"{cmdlet.positional} {cmdlet.valued} literalpath erroraction ea".split()
    given: dict[str, list[str]] = {}
    operands = []
    remaining = iter(arguments)
    for text, values in remaining:
        name = text[1:].lower()
        if not re.match(r"-|@\w", text):
            operands.append(values)
        elif text.startswith("-") and name in (*cmdlet.switches.split(), "verbose", "confirm:$false"):
            given[name] = []
        elif text.startswith("-") and name in valued and (value := next(remaining, None)):
            given[name] = value.values
        else:
            return None
    positional = cmdlet.positional.split()
    if not given.keys().isdisjoint(("path", "filepath", "literalpath")):
        del positional[0]  # the path, under whichever of its names
    free = [name for name in positional if name not in given]
    return None if len(operands) > len(free) else given | dict(zip(free, operands, strict=False))
