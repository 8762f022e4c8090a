"""Read the source of a student's code, which IPython keeps in `linecache`."""

import ast
import linecache
from functools import lru_cache
from types import CodeType


def quote_line(code: CodeType, line_number: int) -> str:
    """Return "line N: source" for `line_number` of `code`, or "line N" if it has no source."""
    source = linecache.getline(code.co_filename, line_number).strip()
    return f"line {line_number}: {source}" if source else f"line {line_number}"


def has_code_after_raise(code: CodeType, line_number: int) -> bool:
    """Return whether the `raise` at `line_number` of `code` makes later statements unreachable."""
    # The compiler removes such statements, so only the source has them.
    return line_number in _find_blocking_raises("".join(linecache.getlines(code.co_filename)))


@lru_cache(maxsize=8)
def _find_blocking_raises(source: str) -> set[int]:
    try:
        nodes = list(ast.walk(ast.parse(source)))
    except (SyntaxError, ValueError, RecursionError):
        return set()
    blocks = (getattr(node, name, None) for node in nodes for name in ("body", "orelse"))
    return {
        statement.lineno
        for block in blocks
        if isinstance(block, list)
        for index, statement in enumerate(block)
        if isinstance(statement, ast.Raise) and any(map(_has_effect, block[index + 1 :]))
    }


def _has_effect(statement: ast.stmt) -> bool:
    match statement:
        case ast.Pass() | ast.Raise() | ast.Expr(ast.Constant()):
            return False
    return True
