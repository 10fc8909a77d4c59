"""Knowing a piece of code again without holding on to it, which would keep its class alive.

Where its source leaves a doubt, a validator is taken to change its value.
"""

import ast
import hashlib
import linecache
from collections.abc import Hashable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from operator import attrgetter
from types import FunctionType, MethodType
from typing import Any

from atomic_schemas.shapes.nodes import Check, CheckKind

_PLAIN = (str, bytes, int, float, bool, type(None))
# Settings that are nested deeper are known by their ids, which ends cycles and can only tell too many things apart.
_SETTINGS_DEPTH = 4
type Definition = ast.FunctionDef | ast.Lambda

_READING_FUNCTIONS = frozenset(
    {"abs", "all", "any", "bool", "enumerate", "float", "int", "isinstance", "len", "list", "max", "min", "range"}
    | {"repr", "round", "set", "sorted", "str", "sum", "tuple", "zip"}
)
_READING_METHODS = frozenset(
    {"count", "endswith", "format", "get", "items", "join", "keys", "lower", "split", "startswith", "strip", "values"}
)


def check_of(code: Any, *, takes_raw: bool, is_mutable: bool = True, owner: Hashable = None) -> Check:
    """Describe a validator or serializer. ``owner`` stands for the class, where the code can see its other fields."""
    function, position = _function_in(code)
    definition = _definition(function)
    keeps_value = (
        definition is not None
        and not takes_raw
        and _returns_parameter(definition, position)
        # None of this package's validators changes an object in place, although they call functions of their own.
        and (not is_mutable or _package(function) == "atomic_schemas" or _only_reads(definition))
    )
    if isinstance(code, MethodType) and definition is not None and not _uses_parameter(definition, 0):
        code = code.__func__  # So that a subclass shares the validators that it inherits.
    return Check(
        name=name_of(code),
        identity=(_identity(code, _SETTINGS_DEPTH), takes_raw, owner),
        digest=_digest(code, function, definition),
        takes_raw=takes_raw,
        keeps_value=keeps_value or (isinstance(code, partial) and is_pydantics(code)),
    )


def hook_check(hook: Any) -> Check:
    """Describe a method that runs once an object is built, and whose result is not used."""
    definition = _definition(hook)
    return Check(
        name=name_of(hook),
        identity=id(hook),
        digest=_digest(hook, hook, definition),
        keeps_value=definition is not None and _only_reads(definition),
    )


def unread(what: str, identity: Hashable = None, kind: CheckKind = "code") -> Check:
    """Stand in for a part of Pydantic's own that the reader does not follow."""
    return Check(name=what, identity=(what, identity), takes_raw=True, kind=kind)


def name_of(code: Any) -> str:
    """Return the name by which a user knows ``code``."""
    inner = code.func if isinstance(code, partial) else code
    return str(getattr(inner, "__name__", type(inner).__name__))


def is_pydantics(code: Any) -> bool:
    """Say whether ``code`` is part of Pydantic."""
    return _package(code.func if isinstance(code, partial) else code) == "pydantic"


def _package(code: Any) -> str:
    return str(getattr(code, "__module__", "")).partition(".")[0]


def _function_in(code: Any) -> tuple[Any, int]:
    """Return the function that a call to ``code`` runs, and the position at which that is given the value."""
    if isinstance(code, partial):
        function, position = _function_in(code.func)
        return function, position + len(code.args)
    if isinstance(code, MethodType):
        return code.__func__, 1
    return (code, 0) if isinstance(code, FunctionType | type) else (type(code).__call__, 1)


def _definition(function: Any) -> Definition | None:
    """Return the syntax tree of ``function``, if its source can be found and told from its neighbours'."""
    found = definitions_at(function) if isinstance(function, FunctionType) and not is_pydantics(function) else []
    return found[0] if len(found) == 1 else None


def _identity(value: Any, depth: int) -> Hashable:
    if type(value) in (*_PLAIN, attrgetter):
        return repr(value)
    if depth == 0 or not isinstance(value, FunctionType | MethodType | partial | tuple):
        return id(value)
    maker = id(value.__code__) if isinstance(value, FunctionType) else type(value).__name__
    return maker, tuple(_identity(part, depth - 1) for part in _settings(value))


def _settings(value: Any) -> Iterator[Any]:
    """Yield what ``value`` was made from, beside its code."""
    match value:
        case tuple():
            yield from value
        case partial():
            yield from (value.func, *value.args, *sorted(value.keywords.items()))
        case MethodType():
            yield from (value.__func__, value.__self__)
        case FunctionType():
            yield from (*(value.__defaults__ or ()), *(value.__kwdefaults__ or {}).values())
            for cell in value.__closure__ or ():
                with suppress(ValueError):  # The cell is still empty.
                    yield cell.cell_contents
        case _ if callable(value) and not isinstance(value, type):
            yield from getattr(value, "__dict__", {}).values()


def _plain_settings(value: Any, depth: int) -> Iterator[str]:
    if type(value) in _PLAIN:
        yield repr(value)
    elif isinstance(value, set | frozenset):
        yield from sorted(text for item in value for text in _plain_settings(item, depth))
    elif depth:
        parts = value.items() if isinstance(value, dict) else value if isinstance(value, list) else _settings(value)
        yield from (text for part in parts for text in _plain_settings(part, depth - 1))


def _digest(code: Any, function: Any, definition: Definition | None) -> str:
    # A library's code is left out, or every upgrade would look like a change to the user's schemas.
    if is_pydantics(code) and not isinstance(code, partial):
        return ""
    is_users = definition is not None and _package(function) != "atomic_schemas"
    parts = [_code_of(definition)] if definition is not None and is_users else []
    parts += _plain_settings(code, _SETTINGS_DEPTH)
    return hashlib.sha256("\n".join(parts).encode(errors="backslashreplace")).hexdigest()[:12] if parts else ""


def definitions_at(function: FunctionType) -> list[Definition]:
    """Return the syntax trees that have the name and the first line of ``function``."""
    code = function.__code__
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _definitions(source).get((code.co_name, code.co_firstlineno), [])


def _returns_parameter(definition: Definition, position: int) -> bool:
    """Say whether every way out of the function, but an exception, returns that parameter as it was given."""
    name = _parameter(definition, position)
    if name is None or not isinstance(_body(definition)[-1], ast.Return | ast.Raise):
        return False
    nodes = _nodes(definition)
    results = [node.value for node in nodes if isinstance(node, ast.Return)]
    is_returned = all(isinstance(result, ast.Name) and result.id == name for result in results)
    return is_returned and not any(_binds(node, name) for node in nodes)


def _only_reads(definition: Definition) -> bool:
    """Say whether the function leaves every object as it is."""
    return not any(map(_may_write, _nodes(definition)))


def _uses_parameter(definition: Definition, position: int) -> bool:
    """Say whether the function looks at that parameter, which ``super()`` does without naming it."""
    name = _parameter(definition, position)
    return name is None or any(isinstance(node, ast.Name) and node.id in (name, "super") for node in _nodes(definition))


def _code_of(definition: Definition) -> str:
    """Return the function's body without its docstring, comments or layout."""
    is_docstring = isinstance(definition, ast.FunctionDef) and ast.get_docstring(definition) is not None
    return "\n".join(map(ast.unparse, _body(definition)[is_docstring:]))


@lru_cache(maxsize=32)
def _definitions(source: str) -> dict[tuple[str, int], list[Definition]]:
    found: dict[tuple[str, int], list[Definition]] = {}
    try:
        tree = ast.parse(source)
    except (SyntaxError, ValueError):
        return found  # The file has changed since it was imported.
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            first_line = node.decorator_list[0].lineno if node.decorator_list else node.lineno
            found.setdefault((node.name, first_line), []).append(node)
        elif isinstance(node, ast.Lambda):
            found.setdefault(("<lambda>", node.lineno), []).append(node)
    return found


def _body(definition: Definition) -> list[ast.AST]:
    return [definition.body] if isinstance(definition, ast.Lambda) else list(definition.body)


def _nodes(definition: Definition) -> list[ast.AST]:
    return [node for statement in _body(definition) for node in ast.walk(statement)]


def _parameter(definition: Definition, position: int) -> str | None:
    parameters = [*definition.args.posonlyargs, *definition.args.args]
    return parameters[position].arg if position < len(parameters) else None


def _binds(node: ast.AST, name: str) -> bool:
    if isinstance(node, ast.Name):
        return node.id == name and not isinstance(node.ctx, ast.Load)
    # Imports, handlers, patterns and inner definitions bind a name without a Name node.
    return any(getattr(node, attribute, None) == name for attribute in ("name", "asname", "rest"))


def _may_write(node: ast.AST) -> bool:
    match node:
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return not isinstance(context, ast.Load)
        case ast.Call(func=ast.Name(id=name)):
            return name not in _READING_FUNCTIONS and not name.endswith("Error")
        case ast.Call(func=ast.Attribute(attr=name)):
            return name not in _READING_METHODS
    return isinstance(node, ast.Call | ast.AugAssign)
