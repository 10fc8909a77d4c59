"""Types written as text, as a config file has to give them. The text is read, never evaluated."""

import ast
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any, Literal, Optional, Union
from uuid import UUID

from atomic_schemas import fields
from atomic_schemas.display import excerpt
from atomic_schemas.errors import DefinitionError
from atomic_schemas.steps.definition import require_known

_CLASSES = (str, int, float, bool, list, dict, set, tuple, date, datetime, time, timedelta, Decimal, UUID)
_TYPES: dict[str, Any] = {
    **{kind.__name__: kind for kind in _CLASSES},
    **{"Any": Any, "Literal": Literal, "Optional": Optional},
    **{name: getattr(fields, name) for name in fields.__all__ if name[0].isupper()},
}
_ARGUMENT_COUNTS: dict[Any, int] = {list: 1, set: 1, dict: 2}


def read_type(text: str) -> Any:
    """Return the type that text such as ``list[str] | None`` names."""
    try:
        return _read(ast.parse(text.strip(), mode="eval").body)
    except DefinitionError:
        raise
    except (SyntaxError, TypeError, ValueError, RecursionError):
        raise DefinitionError(f'{excerpt(text)} is not a type, such as "int" or "list[str] | None"') from None


def _read(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=value) if value is None or value is ...:
            return value
        case ast.Name(id=name):
            require_known([name], _TYPES, "type")
            return _TYPES[name]
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return Union[_read(left), _read(right)]  # noqa: UP007 - `None | None` is not defined.
        case ast.Subscript(value=generic, slice=inner):
            return _apply(_read(generic), inner.elts if isinstance(inner, ast.Tuple) else [inner])
    raise SyntaxError


def _apply(generic: Any, nodes: list[ast.expr]) -> Any:
    arguments = tuple(map(ast.literal_eval if generic is Literal else _read, nodes))
    if len(arguments) != _ARGUMENT_COUNTS.get(generic, len(arguments)):
        raise SyntaxError
    return generic[arguments if len(arguments) > 1 else arguments[0]]
