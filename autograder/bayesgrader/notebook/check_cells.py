"""Recognise a test cell that calls `check`, by its content and whatever its name."""

import ast
from dataclasses import dataclass

from bayeslab.execution.statements import count_leading_blank_lines, parse_statements


@dataclass(frozen=True)
class CheckCell:
    """A test cell, split into its calls of `check` and its other statements."""

    exercise_names: tuple[str, ...]
    # The cell without its calls of `check` and their import; empty if nothing else is there.
    assertion_source: str


def parse_check_cell(source: str) -> CheckCell:
    """Find the calls of `check` in `source`, and remove them without moving any other line."""
    lines, offset = source.split("\n"), count_leading_blank_lines(source)
    statements = parse_statements(source)
    names: list[str] = []
    removed_nodes: list[ast.stmt] = []
    for statement in statements:
        match statement.node:
            case ast.ImportFrom(module="bayesgrader.hidden"):
                removed_nodes.append(statement.node)
            case ast.Expr(
                ast.Call(ast.Name("check"), [ast.Constant(str(name))], [])
                | ast.Call(ast.Name("check"), [], [ast.keyword("name", ast.Constant(str(name)))])
            ):
                names.append(name)
                removed_nodes.append(statement.node)
    if not names:
        return CheckCell((), source)
    if len(removed_nodes) == len(statements):
        return CheckCell(tuple(names), "")
    for node in reversed(removed_nodes):
        first, last = node.lineno - 1 + offset, (node.end_lineno or 0) - 1 + offset
        before = lines[first].encode()[: node.col_offset].decode()
        after = lines[last].encode()[node.end_col_offset :].decode()
        lines[first : last + 1] = [f"{before}pass{after}", *[""] * (last - first)]
    return CheckCell(tuple(names), "\n".join(lines))
