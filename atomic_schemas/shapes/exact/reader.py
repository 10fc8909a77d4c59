"""From a core schema to an exact shape."""

import inspect
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from atomic_schemas.shapes.builder import SAME_SHAPE, CoreSchema, alias_paths
from atomic_schemas.shapes.exact.built import source_of
from atomic_schemas.shapes.exact.checks import check_of, hook_check, is_pydantics, name_of, unread
from atomic_schemas.shapes.exact.parts import (
    INHERITED,
    SCALAR_OPTIONS,
    SCALARS,
    Config,
    constraints_in,
    read_choice,
    read_record,
    read_scalar,
)
from atomic_schemas.shapes.nodes import (
    MASKED_SECRETS,
    Check,
    CheckKind,
    Choice,
    Items,
    Map,
    Opaque,
    Record,
    Reference,
    Scalar,
    Shape,
    Union,
)

_CLASSES = ("model", "dataclass", "typed-dict")
SEQUENCES = ("list", "deque", "set", "frozenset")
MAPPINGS = ("dict", "ordered-dict", "frozendict", "counter")
_KINDS_OF_UNREAD: dict[str, CheckKind] = {"json": "json_text", "callable": "python_only"}
# Every option that the reader either follows, or knows to have no bearing on which JSON is read and written.
_OPTIONS_READ = SCALAR_OPTIONS | {
    *("type", "ref", "metadata", "serialization", "schema", "config", "cls", "cls_name", "cls_repr", "generic_origin"),
    *("items_schema", "variadic_item_index", "keys_schema", "values_schema", "fail_fast", "expected", "members"),
    *("sub_type", "missing", "choices", "discriminator", "mode", "auto_collapse", "from_attributes", "steps"),
    *("custom_error_type", "custom_error_message", "custom_error_context", "function", "json_schema_input_schema"),
    *("default", "default_factory", "default_factory_takes_data", "validate_default", "on_error", "copy_default"),
    *("fields", "computed_fields", "model_name", "dataclass_name", "extras_schema", "extras_keys_schema", "total"),
    *("extra_behavior", "collect_init_only", "custom_init", "root_model", "post_init", "revalidate_instances"),
    *("frozen", "slots", "lax_schema", "strict_schema", "json_schema", "python_schema", "definitions", "schema_ref"),
}
_LEAF_CONFIG = ("strict", *(name for names in INHERITED.values() for name in names))


class ExactReader:
    """Reads one type. Afterwards, ``schemas`` holds the core schema of each definition, by its ref."""

    def __init__(self) -> None:
        self.schemas: dict[str, CoreSchema] = {}
        self._definitions: dict[str, Shape] = {}
        self._open: set[str] = set()
        self._recursive: set[str] = set()
        self._classes: list[CoreSchema] = []

    @property
    def _config(self) -> Config:
        return self._classes[-1].get("config", {}) if self._classes else {}

    def read(self, schema: CoreSchema) -> Shape:
        if (ref := schema.get("ref")) is None:
            return self._read_whole(schema)
        if ref in self._open:
            self._recursive.add(ref)
        elif not self.is_defined(schema):
            self._open.add(ref)
            shape = self._read_whole(schema)
            self._open.remove(ref)
            # Anything else is read anew wherever it is used, since the config around it applies to it.
            if ref in self._definitions or (ref not in self._recursive and not isinstance(shape, Record)):
                return shape
            self._definitions[ref], self.schemas[ref] = shape, self.schemas.get(ref, schema)
        return Reference(name=ref, definitions=self._definitions)

    def is_defined(self, schema: CoreSchema) -> bool:
        """Say whether ``schema`` has been read as a definition, which its uses refer to."""
        ref = schema.get("ref", "")
        # One TypedDict can stand under the same ref in two models whose configs differ.
        return ref in self._definitions and (self.schemas[ref] is schema or _same_config(self.schemas[ref], schema))

    def _read_whole(self, schema: CoreSchema) -> Shape:
        if adds_nothing(schema):
            return self.read(schema["schema"])
        shape = self._reader_for(schema["type"])(schema)
        if unknown := sorted(schema.keys() - _OPTIONS_READ):
            shape = _checked(shape, *(unread(f"option {name}", repr(schema[name])) for name in unknown))
        if "serialization" in schema:
            shape = self._serialized(shape, schema["serialization"])
        return shape

    def _reader_for(self, core_type: str) -> Callable[[CoreSchema], Shape]:
        if core_type in SCALARS:
            return partial(read_scalar, config=self._config)
        if core_type in ("enum", "literal"):
            return read_choice
        if core_type in ("default", "custom-error"):
            return lambda schema: self.read(schema["schema"])
        if core_type in SEQUENCES:
            return self._read_sequence
        if core_type in MAPPINGS:
            return self._read_mapping
        if core_type in _CLASSES:
            return self._read_class
        if core_type.startswith("function-"):
            return self._read_validator
        return getattr(self, f"_node_{core_type.replace('-', '_')}", _read_unknown)

    def _optional(self, schema: CoreSchema, key: str) -> Shape:
        return self.read(schema[key]) if key in schema else Opaque()

    def _node_any(self, schema: CoreSchema) -> Shape:
        return Opaque()

    def _node_definitions(self, schema: CoreSchema) -> Shape:
        self.schemas |= {definition["ref"]: definition for definition in schema["definitions"]}
        return self.read(schema["schema"])

    def _node_definition_ref(self, schema: CoreSchema) -> Shape:
        definition = self.schemas[schema["schema_ref"]]
        shape = self.read(definition)
        configs = {tuple(map(each.get("config", {}).get, _LEAF_CONFIG)) for each in self._classes}
        if len(configs) > 1 and definition["type"] != "enum" and _class_node(definition) is None:
            # Which of the models around it lends a shared alias its config depends on how Pydantic builds them.
            return _checked(shape, unread("type alias that is shared under different configs"))
        return shape

    def _node_json_or_python(self, schema: CoreSchema) -> Shape:
        return self.read(schema["json_schema"])

    def _node_lax_or_strict(self, schema: CoreSchema) -> Shape:
        return self.read(schema["strict_schema" if schema.get("strict", self._config.get("strict")) else "lax_schema"])

    def _node_nullable(self, schema: CoreSchema) -> Shape:
        return _union([self.read(schema["schema"]), Scalar(kind="null")])

    def _node_union(self, schema: CoreSchema) -> Shape:
        choices = [choice[0] if isinstance(choice, tuple) else choice for choice in schema["choices"]]
        return _union([self.read(choice) for choice in choices if choice["type"] != "missing-sentinel"])

    def _node_tagged_union(self, schema: CoreSchema) -> Shape:
        members = tuple(map(self.read, {id(choice): choice for choice in schema["choices"].values()}.values()))
        finder = schema["discriminator"]
        if callable(finder):
            return Union(members=members, checks=(check_of(finder, takes_raw=True),))
        paths = alias_paths(finder)
        if any(len(path) > 1 for path in paths):
            return Union(members=members, checks=(unread("discriminator at a path", repr(finder)),))
        return Union(members=members, tag_keys=tuple(dict.fromkeys(path[0] for path in paths)))

    def _read_sequence(self, schema: CoreSchema) -> Shape:
        unique = {"uniqueItems": True} if schema["type"] in ("set", "frozenset") else {}
        return Items(rest=self._optional(schema, "items_schema"), constraints=_lengths(schema, "Items") | unique)

    def _node_tuple(self, schema: CoreSchema) -> Shape:
        items = tuple(map(self.read, schema["items_schema"]))
        fixed = schema.get("variadic_item_index", len(items))
        if fixed < len(items) - 1:
            return _read_unknown(schema)
        lengths = _lengths(schema, "Items")
        if fixed:
            lengths["minItems"] = max(fixed, lengths.get("minItems", 0))
        return Items(prefix=items[:fixed], rest=items[fixed] if fixed < len(items) else None, constraints=lengths)

    def _node_named_tuple(self, schema: CoreSchema) -> Shape:
        declared = [field["schema"] for field in schema["fields"]]
        items = tuple(map(self.read, declared))
        needed = sum(item["type"] != "default" for item in declared)
        shape = Items(prefix=items, constraints={"minItems": needed})
        if needed == len(items):
            return shape
        filled = (*items[:needed], *map(_or_default, items[needed:], declared[needed:]))
        return replace(shape, written_as=Items(prefix=filled, constraints={"minItems": len(items)}))

    def _read_mapping(self, schema: CoreSchema) -> Shape:
        keys, values = self._optional(schema, "keys_schema"), self._optional(schema, "values_schema")
        values = Scalar(kind="integer") if schema["type"] == "counter" else values
        return Map(keys=keys, values=values, constraints=_lengths(schema, "Properties"))

    def _read_class(self, schema: CoreSchema) -> Shape:
        cls = schema.get("cls")
        self._classes.append(schema)
        shape = self.read(schema["schema"]) if "schema" in schema else self._node_model_fields(schema)
        self._classes.pop()
        if isinstance(shape, Record) and cls is not None:
            shape = replace(shape, name=cls.__name__, identity=source_of(cls) or id(cls))
        if schema.get("config", {}).get("polymorphic_serialization"):
            shape = replace(shape, written_as=Opaque(checks=(unread("polymorphic serialization"),)))
        return _checked(shape, *_hooks(schema))

    def _node_model_fields(self, schema: CoreSchema) -> Shape:
        return replace(read_record(schema, self._config, self.read), identity=id(schema))

    _node_dataclass_args = _node_model_fields

    def _read_validator(self, schema: CoreSchema) -> Shape:
        shape, function = self._optional(schema, "schema"), schema["function"]["function"]
        if is_pydantics(function) and isinstance(shape, Scalar) and shape.format.endswith("url"):
            return shape  # It only wraps the URL in a class.
        if is_pydantics(function) and isinstance(function, partial) and (bounded := _bounded(shape, function.keywords)):
            return bounded
        # Given `info`, a validator can see the other fields, so it is another check in another class.
        sees_fields = schema["function"]["type"] != "no-info" and not (is_pydantics(function) or _class_node(schema))
        check = check_of(
            function,
            takes_raw=schema["type"] != "function-after",
            is_mutable=not all(isinstance(member, Scalar | Choice) for member in _alternatives(shape)),
            owner=id(self._classes[-1].get("cls")) if sees_fields and self._classes else None,
        )
        # Whatever a before-validator makes of the input is validated afterwards.
        return _checked(shape, replace(check, keeps_value=True) if schema["type"] == "function-before" else check)

    def _node_chain(self, schema: CoreSchema) -> Shape:
        shape = self.read(schema["steps"][0])
        for step in schema["steps"][1:]:
            # This is how Pydantic adds a constraint on text after a validator.
            is_wrapped = step["type"] == "function-wrap" and is_pydantics(step["function"]["function"])
            text = step["schema"] if is_wrapped else step
            if text["type"] != "str":
                return Opaque(checks=(unread("chain of validators", id(schema)),))
            options = {name: value for name, value in text.items() if name not in ("type", "metadata")}
            is_plain = options.keys() == {"pattern"} and not self._config.keys() & set(_LEAF_CONFIG)
            bounded = _bounded(shape, options) if is_plain else None
            shape = bounded or _checked(shape, Check(name=f"constraint {options}", identity=repr(options)))
        return shape

    def _serialized(self, shape: Shape, serializer: CoreSchema) -> Shape:
        function = serializer.get("function")
        if function is not None and is_pydantics(function) and "return_schema" not in serializer:
            return _serialized_by_pydantic(shape, name_of(function))
        if function is not None:
            returned = self._optional(serializer, "return_schema")
            written = _checked(returned, check_of(function, takes_raw=True))
        elif serializer["type"] in ("to-string", "format"):
            written = Scalar(kind="string", checks=(unread("conversion to text"),))
        else:
            written = Opaque(checks=(unread(f"serialization as {serializer['type']}"),))
        may_be_null = any(isinstance(member, Scalar) and member.kind == "null" for member in _alternatives(shape))
        if may_be_null and serializer.get("when_used", "always") not in ("always", "json"):
            written = _union([written, Scalar(kind="null")])
        return replace(shape, written_as=written)


def _or_default(shape: Shape, node: CoreSchema) -> Shape:
    """A default is not validated, so it is one more value that may be written."""
    if type(default := node.get("default", ...)) in (str, int, float, bool, type(None)):
        return _union([shape, Choice(values=(default,))])
    return replace(shape, written_as=Opaque(checks=(unread("default of a NamedTuple"),)))


def adds_nothing(schema: CoreSchema) -> bool:
    """Say whether a node reads and writes just the JSON that the one inside it does."""
    return _unwraps_enum(schema) or SAME_SHAPE in schema.get("metadata", {})


def _unwraps_enum(schema: CoreSchema) -> bool:
    """Say whether this is the validator behind `use_enum_values`, which leaves the JSON as it is."""
    if schema["type"] != "function-after" or schema["schema"]["type"] not in ("enum", "literal"):
        return False
    function = schema["function"]["function"]
    is_lambda = is_pydantics(function) and name_of(function) == "<lambda>"
    serializer = schema.get("serialization", {}).get("function")
    has_own_serializer = serializer is not None and not is_pydantics(serializer)
    return (is_lambda or repr(function) == "operator.attrgetter('value')") and not has_own_serializer


def _read_unknown(schema: CoreSchema) -> Shape:
    cls = schema.get("cls")
    what = f"Python type {name_of(cls)}" if cls else f"type {schema['type']}"
    kind = "python_only" if cls else _KINDS_OF_UNREAD.get(schema["type"], "code")
    return Opaque(checks=(unread(what, id(cls) if cls else repr({**schema, "metadata": None}), kind),))


def _serialized_by_pydantic(shape: Shape, name: str) -> Shape:
    if "secret" in name:
        return replace(shape, written_as=Choice(values=MASKED_SECRETS))
    if name in ("ser_path", "ser_ip"):
        return replace(shape, written_as=Scalar(kind="string", checks=(Check(name=name, identity=name),)))
    if name in ("serialize_url", "serialize_sequence_via_list"):
        return shape
    return replace(shape, written_as=Opaque(checks=(unread(f"serializer {name}"),)))


def _hooks(schema: CoreSchema) -> Iterator[Check]:
    cls = schema.get("cls")
    if schema.get("custom_init") and cls is not None:
        yield check_of(cls.__init__, takes_raw=True, owner=id(cls))
    if hook_name := schema.get("post_init"):
        hook = inspect.unwrap(getattr(cls, "__post_init__" if hook_name is True else hook_name))
        if not is_pydantics(hook):  # Pydantic's own only sets private attributes.
            yield hook_check(hook)


def _bounded(shape: Shape, options: CoreSchema) -> Shape | None:
    """Return ``shape`` with a constraint that follows its validators, where it may as well precede them."""
    if not all(check.keeps_value for check in shape.checks):
        return None
    added: dict[str, Any] = {}
    if isinstance(shape, Items | Map):
        added = _lengths(options, "Items" if isinstance(shape, Items) else "Properties")
    elif isinstance(shape, Scalar) and not shape.format and shape.kind != "null":
        core_type = next(name for name, (kind, _) in SCALARS.items() if kind == shape.kind)
        is_exact = core_type != "int" or all(isinstance(value, int) for value in options.values())
        added = constraints_in({"type": core_type, **options}) if is_exact and "multiple_of" not in options else {}
    if len(added) != len(options) or added.keys() & shape.constraints.keys():
        return None
    return replace(shape, constraints={**shape.constraints, **added})


def _checked(shape: Shape, *checks: Check) -> Shape:
    return replace(shape, checks=(*shape.checks, *checks)) if checks else shape


def _union(members: list[Shape]) -> Shape:
    flat = [leaf for member in members for leaf in _spliced(member)]
    return flat[0] if len(flat) == 1 else Union(members=tuple(flat))


def _spliced(shape: Shape) -> tuple[Shape, ...]:
    is_plain = not (shape.checks or shape.written_as)
    return shape.members if isinstance(shape, Union) and is_plain and not shape.tag_keys else (shape,)


def _alternatives(shape: Shape) -> tuple[Shape, ...]:
    """Like `members_of`, but it follows no reference, since what that leads to may not be read yet."""
    if not isinstance(shape, Union):
        return (shape,)
    return tuple(leaf for member in shape.members for leaf in _alternatives(member))


def _lengths(schema: CoreSchema, unit: str) -> dict[str, Any]:
    return {
        f"{end}{unit}": schema[f"{end}_length"] for end in ("min", "max") if schema.get(f"{end}_length") is not None
    }


def _class_node(schema: CoreSchema) -> CoreSchema | None:
    """Return the model, dataclass or TypedDict that ``schema`` is, inside any validators."""
    while schema["type"].startswith("function-") and "schema" in schema:
        schema = schema["schema"]
    return schema if schema["type"] in _CLASSES else None


def _same_config(first: CoreSchema, second: CoreSchema) -> bool:
    return (_class_node(first) or {}).get("config") == (_class_node(second) or {}).get("config")
