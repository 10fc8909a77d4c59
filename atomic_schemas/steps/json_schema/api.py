"""``from_json_schema``."""

import json
from collections.abc import Mapping
from math import isfinite
from typing import Any, NoReturn

from pydantic_core import SchemaError

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.base.identity import made_by
from atomic_schemas.display import excerpt, printable
from atomic_schemas.errors import DefinitionError
from atomic_schemas.steps.json_schema.builder import build_classes
from atomic_schemas.steps.json_schema.document import read_document

_INNER_CLASSES = "__inner_classes__"


def from_json_schema(schema: Mapping[str, Any] | str, *, name: str | None = None) -> type[BaseIOSchema]:
    """Return a class that accepts what a JSON Schema does. It pickles, as do its instances.

    >>> Page = from_json_schema({"type": "object", "properties": {"size": {"type": "integer", "maximum": 50}}})
    >>> Page(size=20).size
    20

    Args:
        schema: The schema, or its JSON text. If it is not that of one object, the class is also a ``RootModel``.
        name: The class's name; by default, the schema's title.

    Raises:
        DefinitionError: A keyword cannot be honoured, or a ``$ref`` is not in the document. Nothing is fetched.
    """
    try:
        # As text, the schema is safe from later changes by the caller.
        return _build(schema if isinstance(schema, str) else _as_text(schema), name)
    except RecursionError:
        raise DefinitionError("the schema is nested too deeply") from None
    except (SchemaError, OverflowError) as error:
        raise DefinitionError(f"Pydantic cannot honour the schema: {printable(str(error))}") from error


def _as_text(schema: Mapping[str, Any]) -> str:
    try:
        return json.dumps(dict(schema) if isinstance(schema, Mapping) else schema)
    except (TypeError, ValueError) as error:
        raise DefinitionError(f"the schema is not JSON data: {error}") from None


def _build(text: str, name: str | None) -> type[BaseIOSchema]:
    *inner, root = build_classes(read_document(_decode(text)), name)
    setattr(root, _INNER_CLASSES, inner)
    made_by(root, _build, text, name)
    for position, cls in enumerate(inner):
        made_by(cls, _inner_class, root, position)
    return root


def _inner_class(root: type[BaseIOSchema], position: int) -> type[BaseIOSchema]:
    cls: type[BaseIOSchema] = getattr(root, _INNER_CLASSES)[position]
    return cls


def _decode(text: str) -> Any:
    try:
        decoded = json.loads(text, object_pairs_hook=_distinct_keys, parse_float=_number, parse_constant=_not_finite)
        json.dumps(decoded, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise DefinitionError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except UnicodeError:
        raise DefinitionError("the schema holds text that is not valid Unicode") from None
    return decoded


def _distinct_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if members.setdefault(key, value) != value:
            raise DefinitionError(f"the key {excerpt(key)} is given twice in one object, with different values")
    return members


def _number(text: str) -> int | float:
    """To JSON Schema, 2.0 is an integer."""
    number = float(text)
    if not isfinite(number):
        _not_finite(text)
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


def _not_finite(text: str) -> NoReturn:
    raise DefinitionError(f"{excerpt(text)} is not a number that JSON allows")
