"""Follows a command's syntax tree as the shell would, and hands each start of a program to `read_call`.

Every branch is followed, as it cannot be known which will run. Each step takes the shell's `Scope` and gives the next.
"""

import re
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from runtime.shell.actions import FileEffect
from runtime.shell.builtins import BUILTINS, assign, check_subscripts
from runtime.shell.calls import Script, read_call
from runtime.shell.conditions import result_of_test
from runtime.shell.findings import UNKNOWN, Call, Findings, absolute
from runtime.shell.limits import Unreadable
from runtime.shell.programs import is_steering
from runtime.shell.scope import Scope
from runtime.shell.syntax import REDIRECTIONS, Job, Pipeline, Source, Statement, jobs_of
from runtime.shell.words import Expander, group_words

_WRITING_OPERATORS = (">", ">>", ">|", "&>", "&>>", ">&")
_INERT = ("raw_string", "ansi_c_string", "comment")
_QUOTED = ("string", "raw_string", "command_substitution")
_SET_BY_THE_SHELL = ("IFS", "OLDPWD", "RANDOM", "SECONDS", "LINENO", "REPLY", "SHLVL", "_")


def walk_call(call: Call, findings: Findings) -> None:
    """Reads a program's start, and the text of each shell that it starts in turn."""
    for script in read_call(call, findings):
        walk_script(script, findings)


def walk_script(script: Script, findings: Findings) -> None:
    """Reads the text that a new shell is given."""
    variables = {name: value for name, value in script.environment.items() if name not in _SET_BY_THE_SHELL}
    variables["PWD"] = script.folder
    scope = Scope(script.folder, variables, script.environment, functions={})
    source = Source(script.text, findings.deadline)
    Walk(source, findings).subshell(source.root.children, scope.with_positionals(_numbered(script.positionals, 0)))


def _numbered(words: Sequence[str], first: int) -> dict[str, str]:
    """The values of `$1` and the like. An unknown word may be several, so the numbers after it are unknown."""
    values = {}
    for number, word in enumerate(words, first):
        if UNKNOWN in word:
            break
        values[str(number)] = word
    return values


class Walk:
    """The walk through one parsed text."""

    def __init__(self, source: Source, findings: Findings) -> None:
        self._source = source
        self._findings = findings
        self._jumps: list[Scope] = []  # the states at `break`, `continue` and `return` in the present loop or function

    def subshell(self, nodes: Iterable[Node], scope: Scope) -> None:
        self._end_shell(self._block(nodes, scope._replace(writing_jobs=0)))

    def _end_shell(self, scope: Scope) -> None:
        if scope.writing_jobs:
            self._findings.starts_background = True

    # Lists and pipelines

    def _block(self, nodes: Iterable[Node], scope: Scope) -> Scope:
        for job in jobs_of(nodes):
            if job.is_background:
                before = self._findings.writing_parts
                self._end_shell(self._job(job, scope._replace(writing_jobs=0)))
                if self._findings.writing_parts > before:
                    scope = scope._replace(writing_jobs=min(scope.writing_jobs + 1, 2))  # loops need a bound
            else:
                scope = self._job(job, scope)
        return scope

    def _job(self, job: Job, scope: Scope) -> Scope:
        """In a chain of `&&`, each pipeline sees the one before it. Anything else may come after any of them."""
        after_any: Scope | None = None
        follows_or = False
        result = None
        for pipeline in job.pipelines:
            if after_any and (follows_or or pipeline.condition == "||"):
                scope = after_any
            follows_or = pipeline.condition == "||"
            is_skipped = result is True if follows_or else result is False
            if not is_skipped:
                is_sure_to_run = result is not None or not pipeline.condition
                result = self._result_of(pipeline, scope) if is_sure_to_run else None
            with self._findings.branch(is_skipped):
                scope = self._pipeline(pipeline, scope)
            after_any = after_any.either(scope) if after_any else scope
        return after_any or scope

    def _result_of(self, pipeline: Pipeline, scope: Scope) -> bool | None:
        """Whether it succeeds, if it only tests for a file."""
        node = pipeline.statements[0].node
        if len(pipeline.statements) > 1 or node is None or (node.parent and node.parent.type == "negated_command"):
            return None
        if node.type == "test_command":
            parts = sorted(self._leaves(node), key=lambda part: part.start_byte)[1:-1]
        elif node.type == "command" and self._source.text(node.children[0]) == "test":
            parts = node.children[1:]
        else:
            return None
        if len(parts) > 3 or not all(part.is_named or part.type == "!" for part in parts):
            return None
        return result_of_test(self._expander(scope).arguments(parts), scope.folder, self._findings)

    def _pipeline(self, pipeline: Pipeline, scope: Scope) -> Scope:
        if len(pipeline.statements) == 1:
            return self._statement(pipeline.statements[0], scope)
        for statement in pipeline.statements:
            last = self._statement(statement, scope._replace(writing_jobs=0))
            self._end_shell(last)
        return scope.either(last)  # zsh runs the last part in the shell itself, and bash does not

    def _statement(self, statement: Statement, scope: Scope) -> Scope:
        node = statement.node
        with self._findings.deeper():
            if node and node.type == "command":
                return self._command(node, statement.redirections, scope)
            for redirection in statement.redirections:
                if self._redirect(redirection, scope):
                    raise Unreadable("words after the redirection of a compound command")
            return self._compound(node, scope) if node else scope

    # Compound commands

    def _compound(self, node: Node, scope: Scope) -> Scope:
        match node.type:
            case "subshell":
                self.subshell(node.children, scope)
                return scope
            case "compound_statement" if node.children[0].type == "((":
                return self._arithmetic(node, scope)
            case "compound_statement" | "do_group":
                return self._block(node.children, scope)
            case "if_statement":
                return self._if(node, scope)
            case "case_statement":
                return self._case(node, scope)
            case "for_statement":
                return self._for(node, scope)
            case "while_statement":
                self._findings.may_take_long = True  # it may wait for something
                return self._repeat(node.children, scope)
            case "c_style_for_statement":
                body = node.children_by_field_name("body")
                for child in node.named_children:
                    if child not in body:
                        scope = self._arithmetic(child, scope)
                return self._repeat(body, scope)
            case "function_definition":
                name = self._source.text(node.children_by_field_name("name")[0])
                return scope._replace(functions={**scope.functions, name: node})
            case "test_command":
                return self._test(node, scope)
            case "variable_assignment":
                return self._assignment(node, scope)
            case "variable_assignments":
                return self._block(node.children, scope)
            case "declaration_command" | "unset_command":
                return self._declaration(node, scope)
        raise Unreadable(f"unknown syntax: {node.type}")

    def _if(self, node: Node, scope: Scope) -> Scope:
        clauses = [child for child in node.children if child.type in ("elif_clause", "else_clause")]
        first = [child for child in node.children if child not in clauses]
        ends = []
        is_decided = False
        for children in (first, *(clause.children for clause in clauses)):
            types = [child.type for child in children]
            body_start = types.index("then") if "then" in types else 0
            condition = [pipeline for job in jobs_of(children[:body_start]) for pipeline in job.pipelines]
            result = self._result_of(condition[0], scope) if len(condition) == 1 else None
            scope = self._block(children[:body_start], scope)
            with self._findings.branch(is_skipped=is_decided or result is False):
                ends.append(self._block(children[body_start:], scope))
            is_decided = is_decided or result is True
        for end in ends:
            scope = scope.either(end)
        return scope

    def _case(self, node: Node, scope: Scope) -> Scope:
        for child in node.named_children:
            if child.type == "case_item":
                body_start = [part.type for part in child.children].index(")")
                scope = self._substitutions(child.children[:body_start], scope)
                scope = scope.either(self._block(child.children[body_start:], scope))
            else:
                scope = self._substitutions([child], scope)
        return scope

    def _for(self, node: Node, scope: Scope) -> Scope:
        name = self._source.text(node.children_by_field_name("variable")[0])
        words, body = node.children_by_field_name("value"), node.children_by_field_name("body")
        scope = self._substitutions(words, scope)
        values = self._expander(scope).arguments(words)
        if not words or node.children[0].type == "select":
            values = [UNKNOWN]
        for value in values:
            inside = assign(name, value, scope, self._findings)
            scope = scope.either(self._repeat(body, inside)) if UNKNOWN in value else self._round(body, inside)
        return scope.assigning(name, UNKNOWN)

    def _repeat(self, nodes: Sequence[Node], scope: Scope) -> Scope:
        """A loop with any number of rounds. What a round changes is unknown in the next, until nothing more is."""
        while (after := scope.either(self._round(nodes, scope))) != scope:
            scope = after
        return scope

    def _round(self, nodes: Sequence[Node], scope: Scope) -> Scope:
        """A body that may be left early. The jumps stay on record, as they may leave outer bodies too."""
        earlier = len(self._jumps)
        scope = self._block(nodes, scope)
        for jump in self._jumps[earlier:]:
            scope = scope.either(jump)
        return scope

    def _function(self, definition: Node | None, words: Sequence[str], scope: Scope) -> Scope:
        if definition is None:
            self._findings.unread()
            return scope.forgetting()
        body = [*definition.children_by_field_name("body"), *definition.children_by_field_name("redirect")]
        after = self._round(body, scope.with_positionals(_numbered(words[1:], 1)))
        # Which variables were local is not followed, so all that changed are unknown.
        merged = scope.either(after)
        return after._replace(variables=merged.variables, environment=merged.environment)

    def _test(self, node: Node, scope: Scope) -> Scope:
        text = self._source.text(node)
        check_subscripts(text, self._findings)
        opening = node.children[0]
        before = self._source.between(max(opening.start_byte - 1, 0), opening.start_byte)
        after = self._source.between(opening.end_byte, opening.end_byte + 1)
        if before not in " \t\n;&|(`" or after not in " \t":
            raise Unreadable("the bracket is part of a longer word")
        if opening.type == "[":
            # Between single brackets these keep their meaning to the shell, though the grammar takes them for tests.
            unquoted = [self._source.text(part) for part in self._leaves(node) if part.type not in _QUOTED]
            if set(">|&;").intersection("".join(unquoted)) or "\n" in text.replace("\\\n", ""):
                self._findings.unread()
        return self._substitutions(node.children, scope)

    def _leaves(self, node: Node) -> list[Node]:
        """The operators and operands of an expression."""
        leaves, waiting = [], list(node.children)
        while waiting:
            part = waiting.pop()
            if part.type.endswith("_expression") or part.type == "redirected_statement":
                waiting += part.children
            else:
                leaves.append(part)
        return leaves

    # Variables

    def _assignment(self, node: Node, scope: Scope, *, exports: bool = False) -> Scope:
        scope = self._substitutions(node.children, scope)
        name, value = self._name_and_value(node, scope)
        return assign(name, value, scope, self._findings, exports=exports)

    def _name_and_value(self, assignment: Node, scope: Scope) -> tuple[str, str]:
        target, operator, *value = assignment.children
        name = self._source.text(target).partition("[")[0]
        if target.type != "variable_name" or operator.type != "=":
            return name, UNKNOWN
        return name, self._expander(scope).value(value[0]) if value else ""

    def _declaration(self, node: Node, scope: Scope) -> Scope:
        """`export`, `local`, `unset` and the like."""
        keyword, *arguments = node.children
        self._check_one_line(node.children)
        for pieces in group_words(arguments, self._source):
            text = self._source.text(pieces[0])
            if len(pieces) == 1 and pieces[0].type == "variable_assignment":
                scope = self._assignment(pieces[0], scope, exports=keyword.type == "export")
            elif len(pieces) == 1 and text.isidentifier():
                if keyword.type == "unset" and text in scope.functions:
                    scope = scope._replace(functions={**scope.functions, text: None})
                value = scope.value(text) if keyword.type == "export" else UNKNOWN
                scope = assign(text, value, scope, self._findings, exports=keyword.type == "export")
            elif len(pieces) > 1 or text not in ("-a", "-A", "-r", "-p", "-v"):  # others change what assigning does
                self._findings.unread()
                scope = self._substitutions(pieces, scope).forgetting()
        return scope

    def _arithmetic(self, node: Node, scope: Scope) -> Scope:
        """Arithmetic may assign to any variable that it names."""
        text = self._source.text(node)
        scope = self._substitutions(node.children, scope)
        check_subscripts(text, self._findings)
        if "=" in text or "++" in text or "--" in text:
            for name in set(re.findall(r"[A-Za-z_]\w*", text)):
                scope = assign(name, UNKNOWN, scope, self._findings)
        return scope

    # Simple commands

    def _command(self, node: Node, later_redirections: Sequence[Node], scope: Scope) -> Scope:
        assignments, word_nodes, redirections = [], [], []
        for child in node.children:
            if child.type == "variable_assignment":
                assignments.append(child)
            elif child.type in REDIRECTIONS:
                redirections.append(child)
            else:
                word_nodes.append(child)
        self._check_one_line([*node.children, *later_redirections[:1]])
        scope = self._substitutions(word_nodes, scope)
        for redirection in (*redirections, *later_redirections):
            later_words = self._redirect(redirection, scope)
            scope = self._substitutions(later_words, scope)
            word_nodes += later_words
        word_nodes.sort(key=lambda word: word.start_byte)
        words = self._expander(scope).arguments(word_nodes)

        inner = scope
        for assignment in assignments:
            inner = self._assignment(assignment, inner, exports=True)
        if not words:
            return inner
        self._findings.runs_in(scope.folder)
        if words[0] in scope.functions:
            return self._function(scope.functions[words[0]], words, scope.either(inner))
        while words[0] in ("builtin", "command", "time") and words[1:2] and words[1] in BUILTINS:
            words = words[1:]
        if words[0] in ("break", "continue", "return"):
            self._jumps.append(scope)
        elif words[0] in BUILTINS:
            if any(is_steering(self._source.text(each.children[0]), UNKNOWN) for each in assignments):
                scope = scope.forgetting()
            return BUILTINS[words[0]](words[1:], scope, self._findings)
        else:
            call = Call(words, scope.folder, inner.environment)
            walk_call(self._with_input(call, [*redirections, *later_redirections], scope), self._findings)
        return scope

    def _with_input(self, call: Call, redirections: Sequence[Node], scope: Scope) -> Call:
        for node in redirections:
            parts = {child.type: child for child in node.children}
            if "heredoc_body" in parts:
                call = call._replace(input_text=self._source.text(parts["heredoc_body"]))
            elif "<" in parts:
                target = group_words(node.children_by_field_name("destination"), self._source)[0]
                for word in self._expander(scope).arguments(target):
                    call = call._replace(input_file=absolute(word, scope.folder))
        return call

    def _check_one_line(self, nodes: Sequence[Node]) -> None:
        """Only blanks may stand between the words of a command. Anything else is text that the grammar skipped."""
        for index in range(1, len(nodes)):
            gap = self._source.between(nodes[index - 1].end_byte, nodes[index].start_byte)
            if gap.replace("\\\n", "").strip(" \t"):
                raise Unreadable("the grammar skipped text")

    def _redirect(self, node: Node, scope: Scope) -> list[Node]:
        """Notes what a redirection writes. Gives the command's arguments that the grammar put into it."""
        if node.type == "heredoc_redirect":
            self._here_document(node, scope)
            return node.children_by_field_name("argument")
        self._check_one_line(node.children)
        operator = next(child.type for child in node.children if not child.is_named)
        nodes = [child for child in node.named_children if child.type != "file_descriptor"]
        nodes = node.children_by_field_name("destination") or nodes
        for descriptor in node.children_by_field_name("descriptor"):
            if not self._source.text(descriptor).isdigit():
                raise Unreadable("the grammar took an argument for a descriptor")
        if operator in (">&-", "<&-"):
            return nodes
        target, *arguments = group_words(nodes, self._source)
        self._substitutions(target, scope)
        for word in self._expander(scope).arguments(target):
            is_descriptor = operator == ">&" and (word == "-" or word.isdigit())
            if operator in _WRITING_OPERATORS and not is_descriptor:
                self._findings.runs_in(scope.folder)
                effect = FileEffect.CHANGE if operator.endswith(">>") else FileEffect.OVERWRITE
                self._findings.write_file(word, scope.folder, effect)
            elif operator == "<":
                self._findings.reads(word, scope.folder)
        return [piece for pieces in arguments for piece in pieces]

    def _here_document(self, node: Node, scope: Scope) -> None:
        parts = {child.type: child for child in node.children}
        start, end = self._source.text(parts["heredoc_start"]), parts["heredoc_end"]
        delimiter = re.sub(r"['\"\\]", "", start)
        # The grammar also ends a document at a line that only starts with the delimiter, or is indented.
        before = self._source.between(node.start_byte, end.start_byte)
        indent = "\t" if "<<-" in parts else ""
        is_alone = self._source.between(end.end_byte, end.end_byte + 1) in ("", "\n", ")")
        if self._source.text(end) != delimiter or not is_alone or not before.rstrip(indent).endswith("\n"):
            raise Unreadable("the end of a here-document is in doubt")
        if delimiter in (line.lstrip(indent) for line in before.split("\n")[1:-1]):
            raise Unreadable("the grammar missed the end of a here-document")
        if start == delimiter and "heredoc_body" in parts:
            self._substitutions([parts["heredoc_body"]], scope)

    # Substitutions

    def _substitutions(self, nodes: Iterable[Node], scope: Scope) -> Scope:
        """Reads the commands that run while these words are expanded."""
        for node in nodes:
            if node.type in _INERT:
                continue
            text = self._source.text(node)
            if node.type in ("command_substitution", "process_substitution"):
                if text.lstrip().startswith("`") and ("\\" in text or text.count("`") > 2):
                    self._findings.unread()  # the shell takes backslashes out before it parses this
                self.subshell(node.children, scope)
            elif node.type in ("redirected_statement", "command"):
                self._findings.unread()
            elif "$" in text or "`" in text or "(" in text:
                with self._findings.deeper():
                    scope = self._inside_word(node, text, scope)
        return scope

    def _inside_word(self, node: Node, text: str, scope: Scope) -> Scope:
        if node.type == "arithmetic_expansion":
            return self._arithmetic(node, scope)
        if node.type == "expansion":
            # Here the grammar takes quotes for quotes where the shell may not. `@P` runs what a value holds.
            if "@P" in text or re.search(r"[<>]\(", text) or ("'" in text and ("$(" in text or "`" in text)):
                self._findings.unread()
            if assigned := re.match(r"\s*\$\{(\w+):?=", text):
                scope = assign(assigned[1], UNKNOWN, scope, self._findings)
        # Whatever lies outside the node's children is plain text, unless the grammar missed a substitution in it.
        position, plain = node.start_byte, []
        for child in node.children:
            plain.append(self._source.between(position, child.start_byte))
            position = child.end_byte
        plain.append(self._source.between(position, node.end_byte))
        rest = re.sub(r"(?s)\\.", "_", " ".join(plain).replace("\\\n", ""))
        is_quoted = node.type in ("string", "string_content", "heredoc_body", "heredoc_content")
        openings = ("`", "$(") if is_quoted else ("`", "$(", "<(", ">(")
        if node.is_named and any(opening in rest for opening in openings):
            self._findings.unread()
        return self._substitutions(node.children, scope)

    def _expander(self, scope: Scope) -> Expander:
        return Expander(self._source, scope, self._findings)
