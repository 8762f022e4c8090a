"""List the global names that each top-level statement of a cell uses. Nothing is executed."""

import ast
import re
import symtable
import sys
import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache
from importlib.util import find_spec

ANY_NAME = "*"
MAX_CELL_LENGTH = 200_000

_IMPORTS = (ast.Import, ast.ImportFrom)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_ACCESSES = (ast.Attribute, ast.Subscript)
_OPERATIONS = (ast.BinOp, ast.UnaryOp, ast.Compare)
_WRAPPER_MAGIC = re.compile(r"\A(\s*)%%(?:time|capture(?: +--[\w-]+)*) *$", re.MULTILINE)
_NAMESPACE_FUNCTIONS = {"exec", "globals", "locals", "vars"}
_NAMESPACE_MAGICS = {"run", "pylab", "store", "reset", "xdel"}
_NON_PYTHON_MAGICS = {"script", "bash", "sh", "html", "markdown", "latex", "pip", "conda"}


@dataclass(frozen=True, eq=False)
class Statement:
    """A top-level statement, and the global names that it uses.

    Each set is an upper bound. ANY_NAME in a set means that it could hold every name.
    """

    node: ast.stmt
    text: str
    bound_names: frozenset[str]
    read_names: frozenset[str]
    assigned_names: frozenset[str]  # by `name.x = ...`, `name[x] = ...` or a `global` statement
    exposed_names: frozenset[str]  # used other than as an operand or a callee, so perhaps mutated

    @property
    def is_import(self) -> bool:
        """Whether it is an `import` or `from` statement."""
        return isinstance(self.node, _IMPORTS)

    @property
    def is_function(self) -> bool:
        """Whether it defines a function without decorators."""
        return isinstance(self.node, _FUNCTIONS) and not self.node.decorator_list

    @property
    def is_constant(self) -> bool:
        """Whether it assigns a literal number or string, or arithmetic on such literals."""
        literals = (ast.Constant, ast.BinOp, ast.UnaryOp, ast.operator, ast.unaryop)
        return isinstance(self.node, ast.Assign) and all(
            isinstance(node, literals) for node in ast.walk(self.node.value)
        )

    @property
    def is_definition(self) -> bool:
        """Whether it defines a function or a class."""
        return isinstance(self.node, (*_FUNCTIONS, ast.ClassDef))


@lru_cache(maxsize=4096)
def parse_statements(source: str) -> tuple[Statement, ...]:
    """Return the statements of `source` as the shell numbers them, or () if it is invalid."""
    if len(source) > MAX_CELL_LENGTH:
        any_name = frozenset([ANY_NAME])
        return (Statement(ast.Pass(lineno=1), "", any_name, any_name, any_name, any_name),)
    source = strip_leading_blank_lines(unwrap_cell(source))
    try:
        with warnings.catch_warnings(action="ignore"):
            code, tree = _parse_cell(source)
            lines = code.split("\n")
            return tuple(_build_statement(node, lines) for node in split_imports(tree.body))
    except (SyntaxError, ValueError, RecursionError, MemoryError, RuntimeError):
        return ()


def unwrap_cell(source: str) -> str:
    """Remove `%%time` or `%%capture` from `source`, since it makes the cell a single statement."""
    return _WRAPPER_MAGIC.sub(r"\1#", source)


def split_imports(nodes: list[ast.stmt]) -> list[ast.stmt]:
    """Split each `import a, b` in `nodes` in two, so that `b` is imported if `a` is missing."""
    statements: list[ast.stmt] = []
    for node in nodes:
        if isinstance(node, ast.Import):
            statements += [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
        else:
            statements.append(node)
    return statements


def find_missing_optional_import(statement: Statement, local_modules: Collection[str]) -> str:
    """Return a missing package that `statement` imports inside `try`, or "" if there is none.

    A package is missing if it is neither installed nor in `local_modules`.
    """
    for node in statement.node.body if isinstance(statement.node, ast.Try) else ():
        if isinstance(node, _IMPORTS):
            package = (getattr(node, "module", None) or node.names[0].name).partition(".")[0]
            if package not in {*local_modules, *sys.modules} and find_spec(package) is None:
                return package
    return ""


def count_leading_blank_lines(source: str) -> int:
    """Count the blank lines that start `source`. IPython's line numbers do not include them."""
    return source[: len(source) - len(source.lstrip())].count("\n")


def strip_leading_blank_lines(source: str) -> str:
    """Return `source` without the blank lines at its start."""
    return source.split("\n", count_leading_blank_lines(source))[-1]


def format_location(label: str, source: str, line_number: int) -> str:
    """Quote line `line_number`, as IPython numbers it, of the cell with `label` and `source`."""
    line_number += count_leading_blank_lines(source)
    line = "".join(source.split("\n")[line_number - 1 : line_number])
    return f"{label}, line {line_number}: {line.strip()[:200]}"


def _parse_cell(source: str) -> tuple[str, ast.Module]:
    try:
        return source, ast.parse(source)
    except SyntaxError:
        from IPython.core.inputtransformer2 import TransformerManager

        code = TransformerManager().transform_cell(source)
        return code, ast.parse(code)


def _build_statement(node: ast.stmt, lines: list[str]) -> Statement:
    # `unparse` is slow, and a function without decorators has its lines to itself.
    is_function = isinstance(node, _FUNCTIONS) and not node.decorator_list
    text = "\n".join(lines[node.lineno - 1 : node.end_lineno]) if is_function else ast.unparse(node)
    bound, read, assigned = _find_global_names(text)
    exposed: set[str] = set()
    nested: list[Statement] = []
    parents: list[ast.AST] = [node]
    for parent in parents:  # this list grows during the loop
        if isinstance(parent, _ACCESSES):
            if not isinstance(parent.ctx, ast.Load):
                assigned.add(_get_root_name(parent))
        elif isinstance(parent, ast.AugAssign):
            read |= {_get_root_name(parent.target)} & bound
        elif isinstance(parent, ast.ImportFrom):
            read.update((parent.module or "").split("."))
        elif isinstance(parent, ast.alias) and parent.name == "*":
            bound.add(ANY_NAME)
        elif isinstance(parent, ast.Call):
            nested += _parse_magic(node, parent)
            if _get_root_name(parent.func) == "setattr" and parent.args:
                assigned.add(_get_root_name(parent.args[0]))
        for child in ast.iter_child_nodes(parent):
            if not isinstance(child, ast.Name):
                parents.append(child)
            elif not (isinstance(parent, _OPERATIONS) or child is getattr(parent, "func", None)):
                exposed.add(child.id)
    if read & {"eval", *_NAMESPACE_FUNCTIONS}:
        read.add(ANY_NAME)
    if read & _NAMESPACE_FUNCTIONS:
        assigned.add(ANY_NAME)
    return Statement(
        node,
        text,
        frozenset(bound.union(*(inner.bound_names for inner in nested))),
        frozenset(read.union(*(inner.read_names for inner in nested))),
        frozenset((assigned & read).union(*(inner.assigned_names for inner in nested))),
        frozenset((exposed & read).union(*(inner.exposed_names for inner in nested))),
    )


def _parse_magic(node: ast.stmt, call: ast.Call) -> Iterator[Statement]:
    """Yield the statements in a magic, which IPython turns into a `call` with string arguments."""
    if getattr(call.func, "attr", "") not in ("run_line_magic", "run_cell_magic"):
        return
    texts = [str(getattr(argument, "value", "")) for argument in call.args]
    if len(texts) < 2:
        return
    name, *arguments = texts
    no_names: frozenset[str] = frozenset()
    if name in ("writefile", "file"):
        # The module's name links this statement to those that import it.
        yield Statement(
            node, name, frozenset(re.findall(r"\w+", arguments[0])), no_names, no_names, no_names
        )
    elif name in _NAMESPACE_MAGICS:
        any_name = frozenset([ANY_NAME])
        yield Statement(
            node, name, any_name, any_name if name == "run" else no_names, no_names, no_names
        )
    elif name not in _NON_PYTHON_MAGICS:
        for code in arguments:
            words = frozenset(re.findall(r"\w+", code))
            yield from parse_statements(code) or [
                Statement(node, code, no_names, words, no_names, words)
            ]


def _find_global_names(text: str) -> tuple[set[str], set[str], set[str]]:
    """Return the names that the code binds, that it reads, and that its functions rebind."""
    table = symtable.symtable(text, "", "exec")
    module_symbols = table.get_symbols()
    nested_symbols = [
        symbol
        for scope in _walk_scopes(table)
        for symbol in scope.get_symbols()
        if symbol.is_global()
    ]
    return (
        {
            symbol.get_name()
            for symbol in module_symbols
            if symbol.is_assigned() or symbol.is_imported()
        },
        {symbol.get_name() for symbol in module_symbols if symbol.is_referenced()}
        | {symbol.get_name() for symbol in nested_symbols},
        {
            symbol.get_name()
            for symbol in nested_symbols
            if symbol.is_assigned() or symbol.is_imported()
        },
    )


def _walk_scopes(table: symtable.SymbolTable) -> Iterator[symtable.SymbolTable]:
    for child in table.get_children():
        yield child
        yield from _walk_scopes(child)


def _get_root_name(node: ast.expr) -> str:
    """Return `a` for `a.b(c)[0]`."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""
