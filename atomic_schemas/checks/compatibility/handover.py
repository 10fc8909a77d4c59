"""How a value gets from a producer to a consumer. Proofs, witnesses and pipelines all mean this one way."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter

from atomic_schemas.checks.compatibility.wording import type_text
from atomic_schemas.display import did_you_mean, printable
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import Map, Opaque, Record, Shape, Union, members_of, require_type, resolve
from atomic_schemas.shapes.exact import exact_shape_of


class Handover:
    """The producer's value is dumped as JSON by alias, its keys are renamed, and the consumer validates that.

    ``renames`` maps a key of the dump to its new key, or to None to leave it out.

    Raises:
        DefinitionError: A type is not one that Pydantic validates, or ``renames`` does not suit the producer.
    """

    def __init__(self, producer: Any, consumer: Any, renames: Mapping[str, str | None] | None = None) -> None:
        self.renames = dict(renames or {})
        self.is_direct = not self.renames and producer == consumer
        """Both sides are one type, so the value is passed on as it is."""
        self.given, self.taken = read_shape(producer, "producer"), read_shape(consumer, "consumer")
        self.producer: TypeAdapter[Any] = TypeAdapter(producer)
        self.consumer: TypeAdapter[Any] = TypeAdapter(consumer)
        if self.renames:
            _check_renames(self.given, self.renames)
            self.given = _renamed(self.given, self.renames)

    def write(self, value: Any) -> Any:
        """Return the data that is handed over for a value of the producer."""
        data = self.producer.dump_python(value, mode="json", by_alias=True, warnings=False)
        if not self.renames or not isinstance(data, dict):
            return data
        kept = {key: item for key, item in data.items() if key not in self.renames}
        return kept | {new: data[old] for old, new in self.renames.items() if new is not None and old in data}

    def receive(self, data: Any) -> Any:
        """Return ``data`` as the consumer validates it."""
        # Pydantic's own JSON would turn an infinite float into null. Strict types read only JSON text, not its data.
        return self.consumer.validate_json(json.dumps(data))


def read_shape(target: Any, role: str) -> Shape:
    """Return the exact shape of ``target``, or raise a `DefinitionError` that speaks of it as the ``role``."""
    require_type(target, role)
    return exact_shape_of(target)


def _check_renames(shape: Shape, renames: Mapping[str, str | None]) -> None:
    members = members_of(shape)
    records = [member for member in members if isinstance(member, Record)]
    if not records or any(map(_has_open_keys, (resolve(shape), *members))):
        raise DefinitionError(f"only a fixed set of fields can be renamed, which {type_text(shape)} does not have")
    keys = {field.written_key: field for each in records for field in each.fields if field.written_key is not None}
    for old in renames:
        if old not in keys:
            raise DefinitionError(printable(f"{type_text(shape)} gives no field {old}{did_you_mean(old, keys)}"))
    for record in records:
        new_keys = [renames.get(field.written_key, field.written_key) for field in record.fields if field.written_key]
        if clashes := [key for key in new_keys if key is not None and new_keys.count(key) > 1]:
            raise DefinitionError(printable(f"two fields of {record.name} would both be called {clashes[0]}"))


def _has_open_keys(shape: Shape) -> bool:
    has_extras = isinstance(shape, Record) and isinstance(shape.extras, Shape)
    return has_extras or isinstance(shape, Map | Opaque) or shape.written_as is not None


def _renamed(shape: Shape, renames: Mapping[str, str | None]) -> Shape:
    shape = resolve(shape)
    if isinstance(shape, Union):
        return replace(shape, members=tuple(_renamed(member, renames) for member in shape.members))
    if not isinstance(shape, Record):
        return shape
    fields = []
    for field in shape.fields:
        key = renames.get(field.written_key, field.written_key) if field.written_key else None
        # A field that is dropped on purpose loses its name, so that it is not taken for one that was kept back.
        fields.append(replace(field, written_key=key, name=field.name if key or not field.written_key else ""))
    return replace(shape, fields=tuple(fields), identity=object())
