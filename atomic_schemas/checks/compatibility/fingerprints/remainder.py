"""What is left of a core schema once a snapshot has described it.

The walk lists what *is* described. Any other option or kind of node, such as one from a later Pydantic, is digested.
"""

import inspect
from collections import defaultdict
from collections.abc import Iterator, Mapping
from enum import Flag
from functools import cached_property, partial
from typing import Any

from atomic_schemas.checks.compatibility.fingerprints.digest import USERS_DATA, WITHOUT_EFFECT, Digest, bare, is_node
from atomic_schemas.checks.compatibility.fingerprints.ownership import Project
from atomic_schemas.shapes.builder import CoreSchema, alias_paths, fields_by_name
from atomic_schemas.shapes.exact.checks import is_pydantics, name_of
from atomic_schemas.shapes.exact.parts import (
    DESCRIBED_OPTIONS,
    EMPTY_CONTAINERS,
    INHERITED,
    SCALARS,
    as_json,
    is_writable,
)
from atomic_schemas.shapes.exact.reader import MAPPINGS, SEQUENCES, ExactReader, adds_nothing

type Fingerprints = dict[str, str]
"""Digests by their labels. A label's first word is its kind: see `evolution.changes`."""

_PARTS = ("schema", "items_schema", "keys_schema", "values_schema", "extras_schema", "choices", "return_schema")
_JSON_SIDES, _PYTHON_SIDES = ("json_schema", "lax_schema"), ("python_schema", "strict_schema")
_LENGTHS = ("min_length", "max_length")
_FIELD = ("name", "required", "init", "init_only", "serialization_alias", "serialization_exclude")
_RECORD = ("cls", "total", "extra_behavior", "computed_fields")
_DESCRIBED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(SCALARS, DESCRIBED_OPTIONS),
    **dict.fromkeys((*SEQUENCES, *MAPPINGS, "tuple"), _LENGTHS),
    **dict.fromkeys(("model-field", "dataclass-field", "typed-dict-field", "named-tuple-field"), _FIELD),
    **dict.fromkeys(("model-fields", "dataclass-args", "typed-dict", "named-tuple", "dataclass"), _RECORD),
    **dict.fromkeys(("function-before", "function-after", "function-wrap", "function-plain"), ()),
    **dict.fromkeys(("any", "nullable", "union", "tagged-union", "custom-error", "missing-sentinel"), ()),
    **dict.fromkeys(("definition-ref", "json-or-python", "lax-or-strict"), ()),
    "model": ("cls", "root_model"),
    "computed-field": ("property_name", "alias"),
    "default": ("validate_default", "default_factory_takes_data"),
    "definitions": ("definitions",),
    "literal": ("expected",),
    "enum": ("cls", "sub_type", "missing"),  # Only some versions of Pydantic put the enum's _missing_ here.
}
_DESCRIBED_CONFIG = frozenset(
    {"extra_fields_behavior", "validate_by_alias", "validate_by_name", "validate_default"}
    | {name for names in INHERITED.values() for name in names}
)
_USUAL = {"mode": "smart", "on_error": "raise", "microseconds_precision": "truncate"}


class Remainder:
    """The fingerprints of one schema or definition, and of its fields. Other definitions have their own."""

    def __init__(self, schema: CoreSchema, reader: ExactReader, project: Project, *, is_definition: bool) -> None:
        self._schema, self._reader, self._project = schema, reader, project
        self._found: defaultdict[str | None, defaultdict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        self._has_own_fields = is_definition
        self._field: str | None = None
        self._earlier_fields: list[str] = []
        self._classes: list[CoreSchema] = []
        self._open: list[str | None] = []
        self._walk(schema, is_entered=is_definition)

    def of(self, field: str | None) -> Fingerprints:
        """Return those of a field, or with None, those of the whole."""
        return {label: " ".join(digests) for label, digests in sorted(self._found[field].items())}

    @cached_property
    def _described_classes(self) -> list[type]:
        return _classes_in(self._schema, self._reader.schemas)

    def _digest(self, value: Any) -> Digest:
        return Digest(value, self._project, self._described_classes)

    def _note(self, label: str, *values: Any) -> None:
        self._found[self._field][label] += [self._digest(value).text for value in values]

    def _note_if_users(self, label: str, value: Any) -> None:
        if self._digest(value).reaches_users_code:
            self._note(label, value)

    def _bare(self, part: Any) -> Any:
        return bare(part, self._reader.schemas, self._reader.is_defined)

    def _walk(self, node: CoreSchema, *, is_entered: bool = False) -> None:
        ref = node.get("ref")
        if ref and not is_entered and (ref in self._open or self._reader.is_defined(node)):
            return
        if adds_nothing(node):
            self._walk(node["schema"])
        elif node["type"] not in _DESCRIBED:
            # Its classes are not described either, so they count whole.
            digest = Digest(self._bare({**node, "ref": None}), self._project)
            self._found[self._field][f"content of type {node['type']}"].append(digest.text)
        else:
            self._open.append(ref)
            self._classes += [node] * ("config" in node)
            for key in sorted(node.keys() - WITHOUT_EFFECT - {"type", *_DESCRIBED[node["type"]]}):
                self._option(node, key)
            del self._classes[len(self._classes) - ("config" in node) :]
            self._open.pop()

    def _option(self, node: CoreSchema, key: str) -> None:
        value = node[key]
        is_off = value is None or (value is False and not any(each["config"].get(key) for each in self._classes[-1:]))
        if key != "default" and (is_off or (key in _USUAL and value == _USUAL[key])):
            return
        if key in _PYTHON_SIDES:
            self._note_if_users(f"option {key}", self._bare(value))
        elif key in _PARTS or key in _JSON_SIDES:
            for part in {id(each): each for each in _nodes_in(value)}.values():
                self._walk(part)
        elif note := getattr(self, f"_key_{key}", None):
            note(node)
        else:
            self._note(f"option {key}", self._bare(value))

    def _key_schema_ref(self, node: CoreSchema) -> None:
        self._walk(self._reader.schemas[node["schema_ref"]])

    def _key_config(self, node: CoreSchema) -> None:
        for key, value in node["config"].items():
            if value not in (None, False) and key not in WITHOUT_EFFECT | _DESCRIBED_CONFIG:
                self._note(f"option {key}", value)
        for name in dir(cls := node.get("cls")):
            if name.startswith(("model_validate", "model_dump")):
                self._note_if_users(f"method {name}", inspect.getattr_static(cls, name))

    def _key_fields(self, node: CoreSchema) -> None:
        if node["type"] == "dataclass":
            return  # Here they are only names.
        named = fields_by_name(node)
        if node["type"] == "named-tuple":
            self._note("order of the fields", list(named))
        computed = {field["property_name"]: field for field in node.get("computed_fields") or ()}
        are_own = self._has_own_fields and node["type"] != "named-tuple" and len(self._classes) == 1
        around = self._field, self._earlier_fields
        for position, (name, field) in enumerate((named | computed).items()):
            self._field, self._earlier_fields = name if are_own else self._field, list(named)[:position]
            if name in computed:
                self._note("serializer of the computed field", inspect.getattr_static(self._classes[-1]["cls"], name))
            self._walk(field)
        self._field, self._earlier_fields = around

    def _key_function(self, node: CoreSchema) -> None:
        function = node["function"]["function"]
        is_bound = is_pydantics(function) and isinstance(function, partial)
        label = f"{'bound' if is_bound else 'validator'} {name_of(function)}"
        if is_pydantics(function) and node.get("schema", {}).get("type", "").endswith("url"):
            return
        digest = self._digest(function)
        self._found[self._field][label].append(f"{node['type'].removeprefix('function-')}:{digest.text}")
        if node["function"]["type"] != "no-info" and "data" in digest.words:
            self._note(label, sorted(self._earlier_fields))

    def _key_serialization(self, node: CoreSchema) -> None:
        serializer = node["serialization"]
        function = serializer.get("function")
        if function is None or not is_pydantics(function) or "return_schema" in serializer:
            name = serializer["type"] if function is None else name_of(function)
            self._note(f"serializer {name}", self._bare({**serializer, "schema": None}))

    def _key_serialization_exclude_if(self, node: CoreSchema) -> None:
        self._note("serializer condition", node["serialization_exclude_if"])

    def _key_default(self, node: CoreSchema) -> None:
        if node.get("on_error") == "default" or not is_writable(as_json(node["default"])):
            self._note("default value", node["default"])

    def _key_default_factory(self, node: CoreSchema) -> None:
        if node.get("on_error") == "default" or node["default_factory"] not in EMPTY_CONTAINERS:
            self._note("default factory", node["default_factory"])

    def _key_validation_alias(self, node: CoreSchema) -> None:
        if _has_steps(node["validation_alias"]):
            self._note("option validation_alias", node["validation_alias"])

    def _key_discriminator(self, node: CoreSchema) -> None:
        if callable(finder := node["discriminator"]) or _has_steps(finder):
            self._note("option discriminator", finder, list(node["choices"]))

    def _key_variadic_item_index(self, node: CoreSchema) -> None:
        if node["variadic_item_index"] < len(node["items_schema"]) - 1:
            self._note("content of type tuple", self._bare({**node, "ref": None}))

    def _key_members(self, node: CoreSchema) -> None:
        values = {member.name: member.value for member in node["members"]}
        if issubclass(node["cls"], Flag):
            self._note("content of the flags", sorted(node["cls"].__members__), getattr(node["cls"], "_boundary_", 0))
        if not all(isinstance(value, str) for value in values.values()):
            # Whether "1" or true is read as the member 1 depends on the enum's base.
            self._note("base of the enum", node.get("sub_type"))
        for name, value in values.items():
            self._note(f"member {name}", value)
        self._note_if_users("method _missing_", inspect.getattr_static(node["cls"], "_missing_"))

    def _key_custom_init(self, node: CoreSchema) -> None:
        self._note("validator __init__", node["cls"].__init__)

    def _key_post_init(self, node: CoreSchema) -> None:
        name = "__post_init__" if node["post_init"] is True else node["post_init"]
        self._note_if_users(f"validator {name}", inspect.unwrap(getattr(node["cls"], name)))


def _has_steps(alias: Any) -> bool:
    return any(len(path) > 1 for path in alias_paths(alias))


def _nodes_in(part: Any) -> Iterator[CoreSchema]:
    """Yield the outermost schemas in the value of a node's key."""
    if is_node(part):
        yield part
    elif isinstance(part, dict | list | tuple):
        for each in part.values() if isinstance(part, dict) else part:
            yield from _nodes_in(each)


def _classes_in(schema: CoreSchema, definitions: Mapping[str, CoreSchema]) -> list[type]:
    """Return the classes whose instances a value of ``schema`` may hold."""
    nodes, seen = [schema], {id(schema)}
    for node in nodes:
        parts = [each for key, each in node.items() if key not in WITHOUT_EFFECT and key not in USERS_DATA]
        for inner in _nodes_in([*parts, definitions.get(node.get("schema_ref", ""))]):
            if id(inner) not in seen:
                seen.add(id(inner))
                nodes.append(inner)
    classes = (node.get("cls") for node in nodes if node["type"] not in ("is-instance", "is-subclass"))
    return list(dict.fromkeys(cls for cls in classes if isinstance(cls, type)))
