"""From a JSON Schema to classes: types for the plain keywords, and one check of the whole value for the rest."""

import json
import warnings
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import combinations, count
from typing import Annotated, Any, ForwardRef, Literal, Union
from uuid import uuid4

from pydantic import BaseModel, Discriminator, Field, PydanticUserError, RootModel, ValidationError, model_validator
from pydantic_core import SchemaError

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.base.identity import made_by
from atomic_schemas.building.classes import new_class
from atomic_schemas.building.json_schema import annotations
from atomic_schemas.building.json_schema.checking import Checker
from atomic_schemas.building.json_schema.document import (
    IN_PLACE,
    KEYS,
    KEYWORDS_OF_KIND,
    NOTES,
    NOTHING,
    ROOT,
    Document,
    Schema,
    common_kinds,
    kinds_of,
    listed,
    map_subschemas,
    only,
    schema_for,
    without,
)
from atomic_schemas.building.json_schema.reading import capitalised, read_document
from atomic_schemas.display import Path, excerpt, legal_name
from atomic_schemas.errors import DefinitionError, cause_of
from atomic_schemas.shapes.exact.built import KNOWN_BY, SOURCE, SchemaPart

# Pydantic takes some thirty stack frames for each level. A schema that is too large is typed only as deep as is cheap.
_DEPTHS = (24, 8, 4, 2, 1)
_MOST_TYPES = 20_000
# Reading a type takes twice as long for each annotated list or union that stands directly in another.
_MAX_DEPTH_IN_A_FIELD = 10
# Pydantic builds each class of a cycle together with all the others, which takes quadratic time.
_MOST_CLASSES_IN_CYCLES = 150
_FIELD_NOTES = ("title", "description", "examples")
# Beside the keywords that Pydantic writes for a type, these would change what those mean, or be taken for the type.
_SHOWN_APART = ("anyOf", "oneOf", *KEYS, "prefixItems", "items")
_CLASSES = "__inner_classes__"


def from_json_schema(schema: Mapping[str, Any] | str, *, name: str | None = None) -> type[BaseIOSchema]:
    """Return a class that accepts what a JSON Schema does. It pickles, as do its instances.

    >>> Page = from_json_schema({"type": "object", "properties": {"size": {"type": "integer", "maximum": 50}}})
    >>> Page(size=20).size
    20

    Args:
        schema: The schema, or its JSON text. If it is not that of one object, the class is also a ``RootModel``.
        name: The class's name; by default, the schema's title.

    Raises:
        DefinitionError: A keyword is misspelt or malformed, or a ``$ref`` is not in the document. Nothing is fetched.

    Warns:
        UserWarning: Once, with the unknown keywords, unknown formats and invalid defaults. They have no effect.
    """
    try:
        # As text, the schema is safe from later changes by the caller.
        given = dict(schema) if isinstance(schema, Mapping) else schema
        text = given if isinstance(given, str) else json.dumps(given)
        document = read_document(text)
        root = _root_class(text, name, document)
    except RecursionError:
        raise DefinitionError("the schema is nested too deeply") from None
    except DefinitionError:
        raise
    except (PydanticUserError, SchemaError, OverflowError, TypeError, ValueError, NameError) as error:
        raise DefinitionError(f"the schema cannot be honoured: {cause_of(error)}") from error
    if document.ignored:
        warnings.warn(f"{root.__name__} is built without {', '.join(dict.fromkeys(document.ignored))}", stacklevel=2)
    return root


def _root_class(text: str, name: str | None, document: Document | None = None) -> type[BaseIOSchema]:
    document = document or read_document(text)
    checker = Checker(document)
    for depth in _DEPTHS:
        with suppress(_TooLargeError, RecursionError):
            builder = _Builder(document, checker, depth)
            classes = builder.build(name)
            break
    else:
        raise DefinitionError("the schema is too large")
    root = list(classes)[-1]
    setattr(root, _CLASSES, list(classes))
    rules = builder.rules_by_class()
    for position, (cls, flat) in enumerate(classes.items()):
        setattr(
            cls, SOURCE, SchemaPart(text, position, flat, {key: _known_by(each) for key, each in rules[cls].items()})
        )
        made_by(cls, *((_root_class, text, name) if cls is root else (_inner_class, root, position)))
    return root


def _inner_class(root: type[BaseIOSchema], position: int) -> Any:
    return getattr(root, _CLASSES)[position]


class _TooLargeError(Exception):
    """The types would take too long to make."""


@dataclass(frozen=True)
class _Place:
    """Where a schema stands."""

    name: str
    """What a class made here is called."""
    path: Path = ()
    around: tuple[str, ...] = ()
    """The schemas that this one is inside, up to the nearest class."""
    is_watched: bool = False
    """A rule looks at this value, and might refuse a dump that holds defaults."""

    def inside(self, step: str | int, name: str, rule: Schema) -> "_Place":
        return _Place(name, (*self.path, step), self.around, self.is_watched or bool(rule))


class _Builder:
    """Makes the classes of a document. A type may allow more than its schema, if it records the rest as a rule."""

    def __init__(self, document: Document, checker: Checker, depth: int) -> None:
        self._document, self._checker, self._depth = document, checker, depth
        self._rules: dict[Path, list[Schema]] = {}
        self._reuses: dict[Path, Path] = {}
        self._records: dict[tuple[str, bool], tuple[Any, Path]] = {}
        self._classes: dict[str, type[BaseIOSchema]] = {}
        """Each finished class, under the name by which a class inside it refers to it."""
        self._flats: dict[type[BaseIOSchema], Schema] = {}
        self._names: set[str] = set()
        self._types_made, self._classes_in_cycles = count(), count()

    def build(self, name: str | None) -> dict[type[BaseIOSchema], Schema]:
        """Return each class with its flat schema; always in the same order, with the root last."""
        schema = {"$ref": ROOT}
        flat = self._document.flat(schema)
        name = name or flat.get("title") or self._name_of(self._document.schemas[ROOT], "Schema")
        if kinds_of(flat) == ["object"] and not only(flat, ("const", "enum")) and not self._union_keyword(flat):
            self._record(flat, _Place(name))
        else:
            name = self._class_name(name)
            fields = {"root": self._type(schema, _Place(f"{name}Value").inside("root", f"{name}Value", {}))}
            self._classes[name] = self._new_class(flat, _Place(name), fields, {}, {}, (RootModel, BaseIOSchema))
        # From the root inwards, so that Pydantic goes no deeper than the builder did.
        for cls in reversed(self._classes.values()):
            cls.model_rebuild(_types_namespace=self._classes)
        return self._flats

    def rules_by_class(self) -> dict[type, dict[str | None, list[str]]]:
        """Return the rules as text, each under the nearest class around it and the property that holds it, if any."""
        owners = {path: cls for cls, path in self._records.values()}
        found: dict[type, dict[str | None, list[str]]] = {cls: {} for cls in self._flats}
        for path, rules in self._rules.items():
            end = max((end for end in range(len(path) + 1) if path[:end] in owners), default=None)
            if end is not None:
                cls, steps = owners[path[:end]], path[end:]
                key = str(steps[0]) if steps and steps[0] in _keys(self._flats[cls]) else None
                inside = steps if key is None else steps[1:]
                texts = (json.dumps([inside, each] if inside else each, sort_keys=True) for each in map(_bare, rules))
                found[cls].setdefault(key, []).extend(texts)
        return found

    def _type(self, schema: Schema, place: _Place) -> Any:
        if next(self._types_made) > _MOST_TYPES:
            raise _TooLargeError
        flat, text = self._document.flat(schema), repr(schema)
        if only(flat, ("const", "enum")):
            return self._choice(flat, place)
        kinds, union = kinds_of(flat), self._union_keyword(flat)
        is_deep = len(place.path) >= self._depth or len(place.around) >= _MAX_DEPTH_IN_A_FIELD
        # Only a class can hold itself; a list or a union that does is left untyped.
        if text in place.around or (is_deep and (union or "object" in kinds or "array" in kinds)):
            return self._ruled(Any, without(schema, NOTES), place)
        place = replace(place, around=(*place.around, text))
        if union:
            return self._union(flat, union, place)
        if not kinds:
            return self._ruled(Any, NOTHING if "type" in flat else without(flat, NOTES), place)
        return Union[*(self._kind_type(kind, flat, place) for kind in kinds)]

    def _part(self, schema: Schema, place: _Place) -> Any:
        """Return the type, with its description, of an item, a value or a branch."""
        annotation = self._type(schema, replace(place, name=self._name_of(schema, place.name)))
        notes = {} if self._is_class(annotation) else only(self._document.flat(schema), NOTES)
        return annotations.shown(annotation, notes)

    def _ruled(self, annotation: Any, rule: Schema, place: _Place) -> Any:
        return annotations.shown(annotation, self._add_rule(rule, place))

    def _add_rule(self, rule: Schema, place: _Place) -> Schema:
        """Record keywords that are left to the check of the whole value, and return them as a model is shown them."""
        if not rule:
            return {}
        inlined = self._document.inlined(rule)
        self._rules.setdefault(place.path, []).append(inlined or {"allOf": [rule, *self._document.schemas.values()]})
        if inlined is None or annotations.showable(inlined) != inlined:
            return {}
        apart = only(inlined, _SHOWN_APART)
        return without(inlined, apart) | {"allOf": [*inlined.get("allOf", ()), apart]} if apart else inlined

    def _choice(self, flat: Schema, place: _Place) -> Any:
        if flat.get("type") == []:
            return self._ruled(Any, NOTHING, place)
        values = list(filter(self._checker.validator(without(flat, NOTES)).is_valid, listed(flat)))
        # A Literal takes true for 1 and 0 for false, and holds no list or object.
        if values and all(
            each is None or type(each) is str or (type(each) is int and each not in (0, 1)) for each in values
        ):
            return Literal[tuple(values)]
        kinds = set(map(type, values))
        annotation = annotations.strict(kinds.pop()) if kinds in ({int}, {bool}, {float}) else Any
        return self._ruled(annotation, {"enum": values} if values else NOTHING, place)

    def _kind_type(self, kind: str, flat: Schema, place: _Place) -> Any:
        if kind == "object" and (flat.get("properties") or flat.get("required") or schema_for(None, flat) == NOTHING):
            return self._record(flat, place)
        if kind == "object":
            rule = without(_object_rule(flat), ("minProperties", "maxProperties"))
            values = self._part(schema_for(None, flat), place.inside("*", f"{place.name}Value", rule))
            annotation: Any = Annotated[dict[str, values], Field(**annotations.sizes(flat, "Properties"))]  # type: ignore[valid-type]
        elif kind == "array":
            annotation, rule = self._array(flat, place)
        else:
            annotation, rule = annotations.scalar_type(kind, flat)
        return self._ruled(annotation, rule | only(flat, IN_PLACE), place)

    def _array(self, flat: Schema, place: _Place) -> tuple[Any, Schema]:
        rule = only(flat, ("contains", "minContains", "maxContains", "uniqueItems" if flat.get("uniqueItems") else ""))
        prefix, name, watching = flat.get("prefixItems", []), f"{place.name}Item", rule | only(flat, IN_PLACE)
        longest = flat.get("maxItems", len(prefix) if flat.get("items") == NOTHING else None)
        if prefix and flat.get("minItems") == longest == len(prefix):
            return tuple[*(self._part(each, place.inside(at, name, watching)) for at, each in enumerate(prefix))], rule  # type: ignore[misc]
        item = Any if prefix else self._part(flat.get("items", {}), place.inside("*", name, watching))
        rule |= only(flat, ("prefixItems", "items")) if prefix else {}
        return Annotated[list[item], Field(**annotations.sizes(flat, "Items"))], rule  # type: ignore[valid-type]

    def _union_keyword(self, flat: Schema) -> str | None:
        """Return the keyword whose branches are types of their own, and not conditions on the type beside them."""
        keyword = next((keyword for keyword in ("oneOf", "anyOf") if keyword in flat), None)
        if keyword is None or not (flat.get("properties") or "items" in flat):
            return keyword
        named = {kind for branch in flat[keyword] for kind in kinds_of(self._document.flat(branch))}
        return keyword if "type" not in flat and not named <= set(kinds_of(flat)) else None

    def _union(self, flat: Schema, keyword: str, place: _Place) -> Any:
        rule = without(only(flat, IN_PLACE), (keyword,))
        common = without(flat, (*IN_PLACE, *NOTES))
        branches = [{"allOf": [branch, common]} if common else branch for branch in flat[keyword]]
        flats = list(map(self._document.flat, branches))
        tag, labels = self._tag(flats)
        # Pydantic tries every member, which takes exponential time where they nest under the same key.
        nesting = [
            key
            for each in flats
            for key, part in each.get("properties", {}).items()
            if self._document.is_recursive(part)
        ]
        if tag is None and len(set(nesting)) < len(nesting):
            rule |= only(flat, (keyword,)) | common
            shared = {key for key in nesting if nesting.count(key) > 1}
            branches = [_with_untyped(each, shared) for each in flats]
        may_overlap = tag is None and not all(_are_disjoint(*pair) for pair in combinations(flats, 2))
        rule |= only(flat, (keyword,)) if keyword == "oneOf" and may_overlap else {}
        members = []
        for at, (written, branch) in enumerate(zip(flat[keyword], branches, strict=True)):
            name = self._name_of(written, place.name + capitalised(labels[at]))
            members.append(self._part(branch, place.inside(at, name, rule)))
        annotation: Any = Union[*members]
        if tag is not None and all(map(self._is_class, members)):
            annotation = Annotated[annotation, Discriminator(tag)]
        return self._ruled(annotation, rule, place)

    def _tag(self, flats: list[Schema]) -> tuple[str | None, list[str]]:
        """Return the field whose text says which branch an object is of, and the first such text of each branch."""
        are_objects = len(flats) > 1 and all(kinds_of(flat) == ["object"] for flat in flats)
        for key in flats[0].get("required", ()) if are_objects else ():
            tags = [self._document.flat(schema_for(key, flat)) for flat in flats if key in flat.get("required", ())]
            choices = [
                listed(tag) for tag in tags if without(tag, (*NOTES, "enum", "const")) in ({}, {"type": "string"})
            ]
            texts = [text for each in choices for text in each]
            if len(choices) == len(flats) and all(choices) and all(isinstance(text, str) for text in texts):
                names = {annotations.field_names(_keys(flat))[key] for flat in flats}
                if len(set(texts)) == len(texts) and len(names) == 1:
                    return names.pop(), [each[0] for each in choices]
        return None, [""] * len(flats)

    def _record(self, flat: Schema, place: _Place) -> Any:
        key = (repr(flat), place.is_watched or bool(_object_rule(flat)))
        if key in self._records:
            self._reuses[place.path] = self._records[key][1]
            return self._records[key][0]
        # Python caches types that are written alike, so the stand-in's name must not occur in another document.
        stand_in = f"Record{uuid4().hex}"
        self._records[key] = ForwardRef(stand_in), place.path
        cls = self._record_class(flat, _Place(self._class_name(place.name), place.path, is_watched=key[1]))
        self._records[key], self._classes[stand_in] = (cls, place.path), cls
        if not cls.__pydantic_complete__ and next(self._classes_in_cycles) > _MOST_CLASSES_IN_CYCLES:
            raise _TooLargeError
        return cls

    def _record_class(self, flat: Schema, place: _Place) -> type[BaseIOSchema]:
        fields, others = {}, schema_for(None, flat)
        for key, name in annotations.field_names(_keys(flat)).items():
            schema, is_required = schema_for(key, flat), key in flat.get("required", ())
            annotation, options = self._field(key, schema, place, is_required=is_required)
            fields[name] = annotation, Field(**options, alias=key if key != name else None)
        members = annotations.serializers([field for _, field in fields.values()], is_watched=place.is_watched)
        if others and others != NOTHING:
            values = self._part(others, place.inside("*", f"{place.name}Value", {}))
            fields["__pydantic_extra__"] = dict[str, values], Field(init=False)  # type: ignore[valid-type]
        notes = annotations.showable(without(only(flat, NOTES), ("title", "description", "default")))
        config = {
            "extra": "forbid" if others == NOTHING else "allow",
            "json_schema_extra": notes | self._add_rule(_object_rule(flat), place),
            "validate_by_name": True,
            "serialize_by_alias": True,
        }
        return self._new_class(flat, place, fields, members, config, (BaseIOSchema,))

    def _field(self, key: str, schema: Schema, place: _Place, *, is_required: bool) -> tuple[Any, dict[str, Any]]:
        notes = only(self._document.flat(schema), NOTES)
        # Generators write a default of null for "may be left out", whatever the type.
        if "default" in notes and not self._is_usable(notes["default"], schema) and notes.pop("default") is not None:
            self._document.ignored.append(f"the invalid default of {excerpt(key)}")
        annotation = self._type(schema, place.inside(key, self._name_of(schema, capitalised(key)), {}))
        options = annotations.showable(only(notes, _FIELD_NOTES))
        if not is_required:
            options |= annotations.optional(annotation, notes)
        return annotations.shown(annotation, without(notes, (*_FIELD_NOTES, "default"))), options

    def _is_usable(self, default: Any, schema: Schema) -> bool:
        """A valid default may still be of another kind than the type assumes, or hold itself through other defaults."""
        if isinstance(default, dict | list) and "{" in json.dumps(default) and self._document.is_recursive(schema):
            return False
        return self._checker.validator(_as_typed(self._document.inlined(schema) or schema)).is_valid(default)

    def _new_class(
        self, flat: Schema, place: _Place, fields: Schema, members: Schema, config: Schema, bases: Any
    ) -> type[BaseIOSchema]:
        built: list[type[BaseIOSchema]] = []
        if self._rules and not place.path:
            members["_check_whole"] = _whole_check(self._checker, built)
            members["_follow_rule"] = model_validator(mode="after")(_known_by(self._essence()))
        doc = flat.get("description", "").strip() or flat.get("title", "").strip() or place.name
        built.append(new_class(place.name, doc, bases=bases, fields=fields, members=members, config=config))
        self._flats[built[0]] = flat
        return built[0]

    def _essence(self) -> list[str]:
        """Return what a snapshot knows the check by: the rules and their places, without prose."""
        ruled = {path[:length] for path in (*self._rules, *self._reuses) for length in range(len(path) + 1)}
        reuses = [(path, first) for path, first in self._reuses.items() if first in ruled]
        rules = [(path, list(map(_bare, each))) for path, each in self._rules.items()]
        return [json.dumps(each, sort_keys=True) for each in (*rules, *reuses)]

    def _is_class(self, annotation: Any) -> bool:
        return isinstance(annotation, ForwardRef) or (isinstance(annotation, type) and annotation in self._flats)

    def _name_of(self, schema: Schema, otherwise: str) -> str:
        # Older generators wrap a reference in allOf, to put notes beside it.
        [first, *others] = schema["allOf"] if without(schema, NOTES).keys() == {"allOf"} else [schema]
        ref = "" if others else first.get("$ref", "")
        return self._document.names.get(ref) or schema.get("title") or otherwise

    def _class_name(self, wanted: str) -> str:
        candidates = (legal_name(f"{wanted}{number if number > 1 else ''}") for number in count(1))
        self._names.add(name := next(each for each in candidates if each not in self._names))
        return name


def _known_by(rules: list[str]) -> Callable[[Any], Any]:
    """Return the root's validator. Proofs compare what a function holds, so it holds its rules as text, and no more."""
    essence = tuple(sorted(rules))

    def json_schema_rule(model: Any) -> Any:
        model._check_whole(essence)
        return model

    setattr(json_schema_rule, KNOWN_BY, lambda: list(map(json.loads, essence)))
    return json_schema_rule


def _whole_check(checker: Checker, built: list[type[BaseIOSchema]]) -> Callable[..., None]:
    """Return a method for the root class, which is put in ``built`` once it is made."""
    root = {"$ref": ROOT}
    is_valid = checker.validator(root).is_valid

    def check(model: BaseModel, _essence: object) -> None:
        # A class that was derived from the root answers for the fields that it adds, changes or leaves out.
        changed = {} if type(model) is built[0] else _changed_fields(built[0], type(model))
        added = changed.keys() - built[0].model_fields.keys() if changed else None
        serializer = built[0].__pydantic_serializer__
        data = serializer.to_python(model, by_alias=True, exclude_unset=True, exclude=added, warnings=False)
        errors = [] if is_valid(data) else checker.errors(data, root)
        if errors := [each for each in errors if not each["loc"] or each["loc"][0] not in changed.values()]:
            raise ValidationError.from_exception_data(type(model).__name__, errors)

    return check


def _changed_fields(base: type[BaseModel], derived: type[BaseModel]) -> dict[str, str]:
    """Return the key of each field, by name, that is not of one type in both classes."""
    ours, theirs = ({name: field.annotation for name, field in cls.model_fields.items()} for cls in (base, derived))
    fields = derived.model_fields | base.model_fields
    return {name: field.alias or name for name, field in fields.items() if ours.get(name) != theirs.get(name)}


def _object_rule(flat: Schema) -> Schema:
    rule = without(only(flat, (*KEYWORDS_OF_KIND["object"], *IN_PLACE)), (*KEYS, "required"))
    if rule.get("propertyNames") in ({}, {"type": "string"}):
        del rule["propertyNames"]
    if "patternProperties" in flat:
        # The fields check the properties; here these only say which keys are additional.
        rule |= only(flat, KEYS) | {"properties": {key: {} for key in flat.get("properties", ())}}
    return rule


def _with_untyped(flat: Schema, keys: set[str]) -> Schema:
    properties: Schema = {key: {} if key in keys else each for key, each in flat.get("properties", {}).items()}
    return flat | {"properties": properties} if properties else flat


def _keys(flat: Schema) -> list[str]:
    return [*flat.get("properties", ()), *flat.get("required", ())]


def _are_disjoint(first: Schema, second: Schema) -> bool:
    if "type" in first and "type" in second and not common_kinds(kinds_of(first), kinds_of(second)):
        return True
    ours, theirs = listed(first), listed(second)
    return bool(ours and theirs) and not any(value in theirs for value in ours)


def _as_typed(schema: Any, _: Path = ()) -> Any:
    if not isinstance(schema, dict):
        return NOTHING
    return map_subschemas(schema, _as_typed) | ({"type": kinds_of(schema)} if kinds_of(schema) else {})


def _bare(schema: Any, _: Path = ()) -> Any:
    if not isinstance(schema, dict):
        return schema
    unordered = {keyword: sorted(each, key=json.dumps) for keyword, each in only(schema, ("required", "enum")).items()}
    return map_subschemas(without(schema, NOTES), _bare) | unordered
