"""Find a notebook variable that an answer reads where it should use an argument."""

import builtins
import dis
from collections.abc import Iterable
from numbers import Integral
from types import CodeType, ModuleType
from typing import Any

_MISSING = object()


def find_global_variable(
    codes: Iterable[CodeType], namespace: dict[str, Any], name: str, arguments: Iterable[str]
) -> tuple[str, bool]:
    """Return a variable of `namespace` that `codes` read, and whether it replaces an argument.

    `name` is the answer's, and `arguments` are its parameter names.
    Named constants are good style, so a plain number counts only with more evidence.
    """
    codes = list(codes)
    candidates = [
        variable
        for code in codes
        if any(_is_data(namespace.get(global_name, _MISSING)) for global_name in code.co_names)
        for variable in _list_loaded_names(code, "LOAD_GLOBAL")
        if _is_data(namespace.get(variable, _MISSING)) and not hasattr(builtins, variable)
    ]
    if not candidates:
        return "", False
    has_unused_argument = any(_has_unused_argument(code) for code in codes if code.co_name == name)
    argument_names = {argument.casefold() for argument in arguments}
    for variable in candidates:
        is_table = getattr(namespace.get(variable), "shape", ()) != ()
        has_argument_name = variable.casefold() in argument_names
        if is_table or (has_unused_argument and (has_argument_name or not variable.isupper())):
            return variable, True
    # 0, 1 and 2 are more often an axis or an exponent than the size of some data.
    counts = [v for v in candidates if isinstance(namespace[v], Integral) and namespace[v] > 2]
    return (counts[0] if counts else ""), False


def _is_data(value: Any) -> bool:
    return value is not _MISSING and not callable(value) and not isinstance(value, ModuleType)


def _list_loaded_names(code: CodeType, operation: str) -> list[str]:
    names: list[str] = []
    for instruction in dis.get_instructions(code):
        if operation in instruction.opname:
            value = instruction.argval
            names.extend(value if isinstance(value, tuple) else [value])
    return names


def _has_unused_argument(code: CodeType) -> bool:
    used = {*_list_loaded_names(code, "LOAD_FAST"), *code.co_cellvars}
    return not used.issuperset(code.co_varnames[: code.co_argcount])
