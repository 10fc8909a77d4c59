"""Writes the shapes that hold others, and decides how a field is left out. ``parse`` reads the reserved keys back."""

from copy import deepcopy
from dataclasses import replace
from typing import NamedTuple

from atomic_schemas.display import Path, excerpt
from atomic_schemas.exporting.dialects import Measure
from atomic_schemas.exporting.json_schema import Schema, any_of, as_json, branches, closed_object, described
from atomic_schemas.exporting.scalars import constrained, write_choice, write_scalar
from atomic_schemas.exporting.walk import Walk
from atomic_schemas.shapes import (
    NO_DEFAULT,
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Reference,
    Scalar,
    Shape,
    Union,
    is_null,
    members_of,
    resolve,
)
from atomic_schemas.shapes.exact.built import SOURCE
from atomic_schemas.shapes.exact.parts import is_writable

_KEY_VALUES = "__key_values__"
# A JSON Schema allows other keys unless it says not, but it wants them only if it says so, or a branch may name them.
_ASKING_FOR_KEYS = ("additionalProperties", "patternProperties", "anyOf", "oneOf", "if", "dependentSchemas")

_NUMBER_KEY = r"^-?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?$"
_KEYS_OF_KIND: dict[str, Schema] = {
    "integer": {"pattern": r"^(?:0|-?[1-9][0-9]*)$"},
    "number": {"pattern": _NUMBER_KEY},
    "decimal": {"pattern": _NUMBER_KEY},
    "boolean": {"enum": ["true", "false"]},
}


def write(walk: Walk, shape: Shape, path: Path) -> Schema:
    """Return the schema of any shape, in the walk's dialect."""
    match shape:
        case Record():
            return _write_record(walk, shape, path)  # Its own description is in its definition.
        case Scalar():
            schema = write_scalar(walk, shape, path)
        case Choice():
            schema = write_choice(walk, shape, path)
        case Items():
            schema = _write_items(walk, shape, path)
        case Map():
            schema = _write_map(walk, shape, path)
        case Union():
            shown = [member for member in shape.members if not member.is_hidden] or shape.members
            schema = any_of([write(walk, member, path) for member in shown])
        case Reference():
            schema = _write_reference(walk, shape, path)
        case _:
            schema = _write_opaque(walk, shape, path)
    return described(schema, before=shape.description)


def _write_reference(walk: Walk, reference: Reference, path: Path) -> Schema:
    _check_recursion(walk, reference, path)
    shape = resolve(reference)
    if isinstance(shape, Record):
        return _write_record(walk, shape, path)
    schema = walk.define(shape, "Recursive", lambda: write(walk, shape, path))
    return constrained(walk, schema, reference.constraints, path)


def _check_recursion(walk: Walk, reference: Reference, path: Path) -> None:
    if walk.dialect.recursion == "none":
        reason = "the type holds itself here, and recursion is not supported"
        raise walk.error(path, reason, "Use a flat list whose items name their parent, or a fixed number of levels")
    if reference in walk.endless_loop:
        reason = "the type holds itself here through required fields only"
        raise walk.error(path, reason, "Give one field on the loop a default")
    if reference in walk.required_loop:
        walk.remark("doubt", path, "recursion is documented only through a field that has a default")
        # A recursive root is written twice.
        walk.required_loop.clear()


def _write_items(walk: Walk, shape: Items, path: Path) -> Schema:
    if shape.prefix:
        return _tuple(walk, shape, path)
    items = write(walk, shape.rest, path) if shape.rest else {"type": "null"}
    return constrained(walk, {"type": "array", "items": items}, shape.constraints, path)


def _tuple(walk: Walk, shape: Items, path: Path) -> Schema:
    items = [write(walk, item, (*path, index)) for index, item in enumerate(shape.prefix)]
    items[: len(shape.names)] = [described(item, before=name) for item, name in zip(items, shape.names, strict=False)]
    rest = shape.rest and write(walk, shape.rest, path)
    if walk.dialect.has_free_forms:
        # Some clients refuse an array without "items", even where no further item can follow.
        array = {"type": "array", "prefixItems": items, "items": any_of(items) if rest is None else rest}
        return constrained(walk, array, shape.constraints, path)
    walk.remark("re-encoded", path, "a tuple is sent as an object of numbered items")
    properties = {f"__item_{index}__": item for index, item in enumerate(items)}
    if rest is None:
        return closed_object(properties)
    more = {name: bound - len(items) for name, bound in shape.constraints.items() if name in ("minItems", "maxItems")}
    more_items = constrained(walk, {"type": "array", "items": rest}, {k: max(v, 0) for k, v in more.items()}, path)
    return closed_object({**properties, "__more_items__": more_items})


def _write_map(walk: Walk, shape: Map, path: Path) -> Schema:
    _check_keys(walk, shape.keys, path)
    has_free_keys = all(map(_is_any_text, members_of(shape.keys)))
    can_state_keys = has_free_keys or walk.dialect.has_key_schemas
    if not (walk.dialect.has_free_forms and can_state_keys):
        walk.remark("re-encoded", path, "a mapping is sent as a list of keys and values")
        pairs = _write_pairs(walk, shape, path)
        # A bare list reads best, but only where nothing else could take it for a list.
        return pairs if path and not walk.is_exposed(shape) else closed_object({_KEY_VALUES: pairs})
    schema: Schema = {"type": "object", "additionalProperties": write(walk, shape.values, path) or True}
    if not has_free_keys:
        schema["propertyNames"] = any_of(_key_as_text(walk, each, path) for each in members_of(shape.keys))
    return constrained(walk, schema, shape.constraints, path)


def _write_pairs(walk: Walk, shape: Map, path: Path) -> Schema:
    """Return a mapping as a list of its entries."""
    keys = ({"type": "string"} if isinstance(key, Opaque) else write(walk, key, path) for key in members_of(shape.keys))
    pair = closed_object({"key": any_of(keys), "value": write(walk, shape.values, path)})
    return constrained(walk, {"type": "array", "items": pair, "description": "Each key once"}, shape.constraints, path)


def _check_keys(walk: Walk, keys: Shape, path: Path) -> None:
    for key in members_of(keys):
        may_be_null = is_null(key) or (isinstance(key, Choice) and None in key.values)
        if may_be_null or not isinstance(key, Scalar | Choice | Opaque):
            reason = "the keys of this mapping cannot be read from JSON"
            raise walk.error(path, reason, "Use text, numbers or choices as keys, or a list of records")


def _is_any_text(key: Shape) -> bool:
    is_text = isinstance(key, Scalar) and key.kind == "string" and not key.format
    return (is_text or isinstance(key, Opaque)) and not key.constraints


def _key_as_text(walk: Walk, key: Shape, path: Path) -> Schema:
    if isinstance(key, Choice):
        return {"type": "string", "enum": [each if isinstance(each, str) else as_json(each) for each in key.values]}
    if isinstance(key, Scalar) and key.kind in _KEYS_OF_KIND:
        return constrained(walk, {"type": "string", **_KEYS_OF_KIND[key.kind]}, key.constraints, path)
    return write(walk, key, path)


def _write_opaque(walk: Walk, shape: Shape, path: Path) -> Schema:
    checks = walk.exact(shape).checks
    if checks and checks[0].kind == "python_only" and not any(check.takes_raw for check in checks[1:]):
        reason = f"no JSON is a value of the {checks[0].name}"
        raise walk.error(path, reason, "Add a before validator that makes one from JSON")
    if walk.dialect.has_free_forms:
        return constrained(walk, {}, shape.constraints, path)
    walk.remark("re-encoded", path, "a free-form object or list is sent as JSON in a string")
    return constrained(walk, walk.define(Opaque, "AnyValue", _any_value), shape.constraints, path)


def _any_value() -> Schema:
    text = {"type": "string", "description": "An object or a list, written as JSON"}
    scalars = [{"type": kind} for kind in ("string", "number", "boolean", "null")]
    return any_of([*scalars, closed_object({"__json_text__": text})])


class _Property(NamedTuple):
    schema: Schema
    is_required: bool = True
    advice: str = ""


def _write_record(walk: Walk, record: Record, path: Path) -> Schema:
    # A use with a validator of its own is a copy of the record, with the same fields.
    identity = (record.name, record.description, record.fields, record.extras)
    return walk.define(identity, record.name, lambda: write_record_inline(walk, record, path))


def write_record_inline(walk: Walk, record: Record, path: Path) -> Schema:
    properties, required = {}, []
    for field in (each for each in record.fields if each.required or not each.shape.is_hidden):
        key = _key_of(walk, field, record, path)
        written = _property(walk, field, (*path, field.key))
        schema = described(written.schema, before=field.description, after=written.advice)
        examples = ", ".join(map(as_json, walk.exact(field).examples))
        properties[key] = described(schema, after=examples and f"For example: {examples}")
        required += [key] * written.is_required
    schema = _with_extras(walk, closed_object(properties, required), record, path)
    return described(schema, before=record.description)


def _key_of(walk: Walk, field: Field, record: Record, path: Path) -> str:
    """Return the field's main key, or another of its names if the provider may refuse that one."""
    legal = walk.dialect.advised_keys
    if legal is None or legal.fullmatch(field.key):
        return field.key
    taken = {name for other in record.fields if other is not field for name in (*other.keys, *other.other_names)}
    names = (name for name in (*field.keys, *field.other_names) if legal.fullmatch(name) and name not in taken)
    if (name := next(names, None)) is None:
        walk.remark("doubt", (*path, field.key), f"a key that does not match {legal.pattern} may be refused")
        return field.key
    walk.remark("re-encoded", (*path, field.key), f"the key is sent as {excerpt(name)}")
    return name


def _with_extras(walk: Walk, schema: Schema, record: Record, path: Path) -> Schema:
    if not isinstance(record.extras, Shape):
        return _never_empty(walk, schema, path)
    if walk.dialect.has_free_forms:
        return {**schema, "additionalProperties": write(walk, record.extras, path) or True}
    source = getattr(record.origin(), SOURCE, None)
    if source and source.schema.keys().isdisjoint(_ASKING_FOR_KEYS):
        return _never_empty(walk, schema, path)
    walk.remark("re-encoded", path, "extra keys are sent as a list of keys and values")
    pairs = _write_pairs(walk, Map(keys=Opaque(), values=record.extras), path)
    extras = described(pairs, before="Any keys of this object besides the other properties")
    return closed_object({**schema["properties"], _KEY_VALUES: extras}, [*schema["required"], _KEY_VALUES])


def _never_empty(walk: Walk, schema: Schema, path: Path) -> Schema:
    if schema["properties"] or walk.dialect.has_empty_objects:
        return schema
    walk.remark("re-encoded", path, "an object with no fields is sent as an empty list of keys and values")
    return closed_object({_KEY_VALUES: {"type": "array", "items": {"type": "null"}, "description": "Always empty"}})


def _property(walk: Walk, given: Field, path: Path) -> _Property:
    # Only the exact field has the default that a factory such as ``list`` makes.
    field = replace(given, default=walk.exact(given).default) if given.default is NO_DEFAULT else given
    schema = write(walk, field.shape, path)
    is_defaulted_tag = given in walk.tags and field.default is not NO_DEFAULT
    if field.required or is_defaulted_tag:
        return _Property(schema)
    if _may_be_optional(walk, field, schema):
        return _optional(walk, field, schema)
    return _always_written(walk, field, schema)


def _may_be_optional(walk: Walk, field: Field, schema: Schema) -> bool:
    if walk.ration is None:
        return walk.dialect.has_optional_properties
    # The ration is kept for the fields that would otherwise spend a union.
    return not _has_default_to_show(field) and len(_without_null(schema)) == 1 and next(walk.ration, False)


def _optional(walk: Walk, field: Field, schema: Schema) -> _Property:
    if field.default is None and Measure.UNIONS in walk.dialect.request_limits:
        # Leaving the field out gives None too, and spends no union.
        return _Property(any_of(_without_null(schema) or [schema]), is_required=False)
    if field.default is NO_DEFAULT:
        return _Property(schema, is_required=False)
    # Where mappings and tuples are re-encoded, the default of a container may not be in the form that is asked for.
    fits = walk.dialect.has_free_forms or not isinstance(field.default, dict | list)
    takes_keyword = walk.dialect.has_defaults and "$ref" not in schema
    if takes_keyword and fits and is_writable(field.default):
        return _Property({**schema, "default": deepcopy(field.default)}, is_required=False)
    return _Property(schema, False, f"Default: {as_json(field.default)}" if _has_default_to_show(field) else "")


def _always_written(walk: Walk, field: Field, schema: Schema) -> _Property:
    """Null stands for leaving a field out, except where null is a value, or could be taken for one."""
    is_nullable = _is_nullable(field.shape)
    if is_nullable and field.default is None:
        return _Property(schema)
    is_null_free = not is_nullable and not walk.is_exposed(field.shape)
    if not _has_default_to_show(field):
        if is_null_free:
            return _Property(any_of([schema, {"type": "null"}]), advice="Null leaves it out")
        left_out = closed_object({"__left_out__": {"type": "boolean", "enum": [True]}})
        return _Property(any_of([schema, described(left_out, after="Leaves the field out")]))
    if isinstance(field.shape, Choice) and field.shape.values == (field.default,):
        return _Property(schema)
    default = as_json(field.default)
    if is_null_free and walk.ration is None:
        return _Property(any_of([schema, {"type": "null"}]), advice=f"Null gives the default, {default}")
    warning = "; null means no value, not the default" * is_nullable
    return _Property(schema, advice=f"Unless there is a reason not to, write the default, {default}{warning}")


def _has_default_to_show(field: Field) -> bool:
    return field.default is not NO_DEFAULT and field.default is not None


def _is_nullable(shape: Shape) -> bool:
    return any(
        is_null(each) or isinstance(each, Opaque) or (isinstance(each, Choice) and None in each.values)
        for each in members_of(shape)
    )


def _without_null(schema: Schema) -> list[Schema]:
    return [each for each in branches(schema) if each != {"type": "null"}]
