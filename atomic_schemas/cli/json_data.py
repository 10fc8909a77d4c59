"""What became of a reply as JSON data, with a value that its schema accepts again."""

import json
import math
from collections.abc import Callable, Iterable, Set
from typing import Any

from pydantic import AliasChoices, AliasPath, RootModel, TypeAdapter
from pydantic.fields import FieldInfo

from atomic_schemas.errors import ParseError
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.repairs import Repair


def describe_outcome(data: object, repairs: Iterable[Repair], error: ParseError | None) -> dict[str, Any]:
    return {
        "ok": error is None,
        "value": data,
        "repairs": [{"kind": repair.kind, "path": repair.path, "detail": repair.detail} for repair in repairs],
        "error": None if error is None else _describe_error(error),
    }


def _describe_error(error: ParseError) -> dict[str, Any]:
    problems = [{"path": problem.path, "message": problem.message} for problem in error.problems]
    return {"code": error.code, "problems": problems, "feedback": error.feedback(), "data": _mend(error.data, None)}


def json_dumper(schema: Any) -> Callable[[object], Any]:
    """Return a function that gives a value as plain data, written by the schema's own serializers."""
    adapter = TypeAdapter(schema)
    return lambda value: _mend(adapter.dump_python(value, mode="json", by_alias=True, round_trip=True), value)


def _mend(data: Any, value: object) -> Any:
    """Correct Pydantic's dump of ``value`` where it would not be JSON, not read back, or differ from run to run."""
    if data is None or isinstance(data, str | int):
        return data
    if isinstance(value, RootModel):
        return _mend(data, value.root)
    if isinstance(data, float) and not math.isfinite(data):
        return json.dumps(data)
    if isinstance(data, list):
        items = list(map(_mend, data, _sources(value, len(data))))
        return sorted(items, key=_sort_key) if isinstance(value, Set) else items
    if not isinstance(data, dict):
        return data
    if hasattr(type(value), "__pydantic_fields__"):
        return _mend_record(data, value)
    return dict(zip(data, map(_mend, data.values(), _sources(value, len(data))), strict=True))


def _sources(value: object, count: int) -> list[object]:
    """Return the values that ``count`` dumped items came from, or Nones where a serializer changed the shape."""
    items = list(members_in(value).values())
    return items if len(items) == count else [None] * count


def _mend_record(data: dict[str, Any], record: Any) -> dict[str, Any]:
    """Move each field from the key that it is written under to the key that it is read from."""
    fields: dict[str, FieldInfo] = type(record).__pydantic_fields__
    names = {field.serialization_alias or name: name for name, field in fields.items()}
    mended: dict[str, Any] = {}
    for key, item in data.items():
        if key not in names:
            mended[key] = _mend(item, None)
            continue
        name = names[key]
        *outer, last = _input_path(fields[name], name, key)
        parent = mended
        for step in outer:
            parent = parent.setdefault(step, {})
        parent[last] = _mend(item, getattr(record, name, None))
    return mended


def _input_path(field: FieldInfo, name: str, written_key: str) -> list[str]:
    alias = field.validation_alias or name
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    paths = [choice.path if isinstance(choice, AliasPath) else [choice] for choice in choices]
    # A path through a list would need invented items before the one that it names.
    usable = [list(map(str, path)) for path in paths if all(isinstance(step, str) for step in path)]
    return usable[0] if usable and [written_key] not in usable else [written_key]


def _sort_key(item: object) -> tuple[float, str]:
    return (item, "") if isinstance(item, int | float) else (math.inf, json.dumps(item))
