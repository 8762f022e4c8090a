"""Derive an exercise's answer cell from its reference solution."""

import ast
import copy
import inspect
import textwrap
from pathlib import Path
from typing import NamedTuple

from bayesgrader.authoring.errors import locate_definition
from bayesgrader.authoring.exercise import Exercise
from bayesgrader.errors import UserError
from bayesgrader.files import read_user_text

BEGIN, END = "### BEGIN SOLUTION", "### END SOLUTION"
# The setup cell defines these.
_SETUP_IMPORTS = ("import math", "import numpy as np")
_Definition = ast.FunctionDef | ast.ClassDef


class ReferenceDefinition(NamedTuple):
    """The reference's `def` or `class` statement `node`, in the file `path`."""

    path: Path
    lines: list[str]  # of the whole file
    module: ast.Module
    node: _Definition

    def get_source(self, node: ast.stmt) -> str:
        """Return the lines of `node`, with its decorators."""
        return "\n".join(self.lines[_get_first_line(node) - 1 : node.end_lineno])


def find_reference_definition(exercise: Exercise) -> ReferenceDefinition:
    """Parse the file that defines the reference of `exercise`."""
    path = Path(inspect.getfile(inspect.unwrap(exercise.reference)))
    text = read_user_text(path)
    module = ast.parse(text)
    for node in reversed(module.body):
        if isinstance(node, _Definition) and node.name == exercise.name:
            return ReferenceDefinition(path, text.split("\n"), module, node)
    location = locate_definition(exercise.reference, path)
    raise UserError(f"{location}: define {exercise.name} with `def` or `class`, at the top level.")


def get_reference_source(exercise: Exercise) -> str:
    """Return the reference of `exercise` as the source of a notebook cell."""
    lines = add_solution_markers(exercise).split("\n")
    return "\n".join(line for line in lines if line.strip() not in (BEGIN, END))


def add_solution_markers(exercise: Exercise) -> str:
    """Return a cell with the reference of `exercise`, and nbgrader's markers around each body.

    The imports, constants and helpers of its file that a body uses are copied between the markers,
    so the cell runs alone and the stub shows none of them.
    """
    reference = find_reference_definition(exercise)
    lines, interface = list(reference.lines), copy.deepcopy(reference.node)
    public = _list_dependencies(reference, _remove_bodies(interface))
    last_line = reference.node.end_lineno or 0
    for function in reversed(_list_functions(reference.node)):
        start = _find_solution_start(function, reference)
        private = [
            source for source in _list_dependencies(reference, function) if source not in public
        ]
        indent = " " * function.body[0].col_offset
        lines.insert(function.end_lineno or 0, indent + END)
        lines[start:start] = [textwrap.indent(text, indent) for text in (BEGIN, *private)]
        last_line += len(private) + 2
    definition = "\n".join(lines[_get_first_line(reference.node) - 1 : last_line])
    return "\n".join(public) + f"\n\n\n{definition}" if public else definition


def _list_functions(node: _Definition) -> list[ast.FunctionDef]:
    if isinstance(node, ast.FunctionDef):
        return [node]
    members = (member for member in node.body if isinstance(member, _Definition))
    return [function for member in members for function in _list_functions(member)]


def _remove_bodies(node: _Definition) -> _Definition:
    for function in _list_functions(node):
        function.body = []
    return node


def _find_solution_start(function: ast.FunctionDef, reference: ReferenceDefinition) -> int:
    """Return the number of lines before the solution: through the docstring, or the signature."""
    first = function.body[0]
    if reference.lines[first.lineno - 1].encode()[: first.col_offset].strip():
        raise UserError(f"{reference.path}:{first.lineno}: start the body on a line of its own.")
    if ast.get_docstring(function) is not None:
        return first.end_lineno or 0
    start = _get_first_line(first) - 1
    while reference.lines[start - 1].strip()[:1] in ("", "#"):  # a comment can give the answer
        start -= 1
    return start


def _list_dependencies(reference: ReferenceDefinition, node: ast.AST) -> list[str]:
    """Return the source of the file's top-level statements that `node` needs, in file order."""
    names = _find_global_names(node)
    statements = [item for item in reference.module.body if item is not reference.node]
    needed: list[ast.stmt] = []
    while added := [s for s in statements if s not in needed and _find_bound_names(s) & names]:
        needed += added
        names = names.union(*map(_find_global_names, added))
    sources = []
    for statement in filter(needed.__contains__, statements):
        if isinstance(statement, ast.Import | ast.ImportFrom):
            statement = copy.copy(statement)
            statement.names = [
                alias for alias in statement.names if _get_alias_name(alias) in names
            ]
            sources.append(ast.unparse(statement))
        else:
            sources.append(reference.get_source(statement))
    return [source for source in sources if source not in _SETUP_IMPORTS]


def _find_global_names(node: ast.AST) -> set[str]:
    """Return the names that `node` reads, other than a function's parameters and variables."""
    names = {item.id for item in ast.walk(node) if isinstance(item, ast.Name)}
    if isinstance(node, ast.FunctionDef):
        names -= {item.arg for item in ast.walk(node.args) if isinstance(item, ast.arg)}
        names = names.difference(*map(_find_bound_names, node.body))
    return names


def _find_bound_names(statement: ast.stmt) -> set[str]:
    if isinstance(statement, _Definition):
        return {statement.name}
    nodes = list(ast.walk(statement))
    return {_get_alias_name(node) for node in nodes if isinstance(node, ast.alias)} | {
        node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
    }


def _get_alias_name(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


def _get_first_line(node: ast.stmt) -> int:
    return min(item.lineno for item in (node, *getattr(node, "decorator_list", ())))
