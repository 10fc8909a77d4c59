"""A function's code, in a form that depends on neither its layout nor the version of Python."""

import ast
import dis
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

from atomic_schemas.shapes.exact.source import Definition, definitions_at

_WITHOUT_EFFECT = frozenset({"annotation", "returns", "type_params", "type_comment", "kind", "ctx"})


def spelling_of(function: FunctionType) -> Any:
    """Return the parameters and the body as nested lists. Without source it is bytecode, which differs by version."""
    if (definition := _definition(function)) is not None:
        return [_spelled(definition.args), _spelled(definition.body)]
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    return [[step.opname, _argument(step.argval)] for step in steps]


def globals_read(function: FunctionType) -> dict[str, Any]:
    """Return the variables of its module that the function names, short of the module's own name and file."""
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")} & function.__globals__.keys()
    return {name: function.__globals__[name] for name in sorted(names) if name.isidentifier() and name[:2] != "__"}


def words_in(function: FunctionType) -> set[str]:
    """Return every name and string in the code: all that it may look up on a class or a module."""
    codes = list(_codes(function.__code__))
    return {word for code in codes for word in (*code.co_names, *code.co_consts) if isinstance(word, str)}


def imports_in(function: FunctionType) -> Iterator[str]:
    """Yield the names, relative ones with their dots, of what the function may import as modules when it runs."""
    definition = _definition(function)
    for node in ast.walk(definition) if definition else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield module
            yield from (f"{module}{'.' if node.module else ''}{alias.name}" for alias in node.names)


def _definition(function: FunctionType) -> Definition | None:
    """Of several lambdas on one line, take the smallest that spans as much of the code as any."""
    found = definitions_at(function)
    if len(found) < 2:
        return next(iter(found), None)
    starts = [(line, column) for line, _, column, end in function.__code__.co_positions() if line and end]

    def rank(definition: Definition) -> tuple[int, int]:
        body = definition.body if isinstance(definition, ast.Lambda) else definition
        first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(first <= start < last for start in starts), -len(list(ast.walk(body)))

    return max(found, key=rank)


def _spelled(node: Any) -> Any:
    match node:
        case ast.Constant(value=value):
            return ascii(value)
        case ast.JoinedStr(values=values):
            # Some versions put empty strings between the parts.
            return ["f", *(_spelled(part) for part in values if getattr(part, "value", None) != "")]
        case ast.AST():
            parts = {name: part for name, part in ast.iter_fields(node) if part and name not in _WITHOUT_EFFECT}
            return [type(node).__name__, *([name, _spelled(part)] for name, part in parts.items())]
        case list():
            return [_spelled(item) for item in node if not _is_docstring(item)]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _argument(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(map(ascii, value))
    return value.co_name if isinstance(value, CodeType) else ascii(value)
