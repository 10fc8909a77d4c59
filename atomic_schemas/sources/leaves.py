"""The leaves of a value, each with what its annotation says of how it is stated."""

import dataclasses
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, TypeAliasType, Union, get_args, get_origin

from pydantic import BaseModel, RootModel
from pydantic.fields import FieldInfo
from typing_extensions import is_typeddict

from atomic_schemas.display import Path
from atomic_schemas.fields.stated import OWN_WORDS, Stated
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.shapes.declarations import declared_fields

# Reading a dataclass's annotations takes longer than seeking its values.
_declared_fields = lru_cache(maxsize=256)(declared_fields)


class Leaf(NamedTuple):
    """A text, a number, a date or the like, which a source could state."""

    path: Path
    """By field names."""
    reply_path: Path
    """By aliases, as a reply has it."""
    value: Any
    ways: tuple[Stated | None, ...]
    """One for each member of its union that it may belong to. None stands for the search by Python type."""
    is_default: bool
    """The schema would have given this value, had the reply said nothing."""

    @property
    def is_sought(self) -> bool:
        """No text states a boolean, or the model's own words."""
        return not isinstance(self.value, bool) and OWN_WORDS not in self.ways


class _Child(NamedTuple):
    step: str | int
    value: Any
    annotations: Iterable[Any]
    alias: object = None
    is_default: bool = False


def leaves_of(value: object, annotation: Any = Any) -> Iterator[Leaf]:
    """Yield the leaves of ``value``, other than None and the tags of unions."""
    return _walk(Leaf((), (), value, (), is_default=False), [annotation])


def _walk(node: Leaf, annotations: Iterable[Any]) -> Iterator[Leaf]:
    value = node.value
    if value is None:
        return
    if isinstance(value, RootModel):
        yield from _walk(node._replace(value=value.root), [_annotation_of(type(value).model_fields["root"])])
        return
    members = [member for annotation in annotations for member in _members(annotation)]
    ways = tuple(dict.fromkeys(stated for kind, stated in members if _admits(kind, value)))
    children = None if any(ways) else _children(value, [kind for kind, _ in members])
    if children is None:
        yield node._replace(ways=ways or (None,))
        return
    for child in children:
        key = child.alias if isinstance(child.alias, str) else child.step
        is_default = node.is_default or child.is_default
        below = Leaf((*node.path, child.step), (*node.reply_path, key), child.value, (), is_default)
        yield from _walk(below, child.annotations)


def _members(annotation: Any, stated: Stated | None = None) -> Iterator[tuple[Any, Stated | None]]:
    """Yield each type that an annotation admits, with its mark."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if isinstance(annotation, TypeAliasType):
        yield from _members(annotation.__value__, stated)
    elif origin is Annotated:
        marks = [each for each in arguments[1:] if isinstance(each, Stated)]
        yield from _members(arguments[0], stated or (marks[-1] if marks else None))
    elif origin in (Union, UnionType):
        for argument in arguments:
            yield from _members(argument, stated)
    elif annotation is not NoneType:
        yield annotation, stated


def _admits(annotation: Any, value: object) -> bool:
    origin = get_origin(annotation) or annotation
    if origin is Literal:
        return value in get_args(annotation)
    return origin is Any or is_typeddict(origin) or not isinstance(origin, type) or origin in type(value).__mro__


def _children(value: Any, annotations: list[Any]) -> Iterable[_Child] | None:
    if isinstance(value, BaseModel):
        return _fields_of(value, members_in(value).items())
    if dataclasses.is_dataclass(value):
        names = [field.name for field in dataclasses.fields(value) if field.init]
        return _fields_of(value, [(name, getattr(value, name)) for name in names])
    if isinstance(value, Mapping):
        return _entries(value, annotations)
    if isinstance(value, list | tuple | deque | set | frozenset):
        items = sorted(value, key=str) if isinstance(value, set | frozenset) else value
        return [_Child(index, item, _item_types(annotations, index)) for index, item in enumerate(items)]
    return None


def _fields_of(record: Any, values: Iterable[tuple[str, Any]]) -> Iterator[_Child]:
    fields = _declared_fields(record.__class__)
    given = getattr(record, "model_fields_set", fields)
    for name, value in values:
        if (field := fields.get(name)) is None:
            yield _Child(name, value, [Any])
        elif not _is_tag(field.annotation):
            # What a factory made, such as a fresh id, is known only by its not having been given.
            is_default = name not in given or value == field.default
            yield _Child(name, value, [_annotation_of(field)], field.validation_alias, is_default)


def _entries(mapping: Mapping[Any, Any], annotations: list[Any]) -> Iterator[_Child]:
    records = [_declared_fields(each) for each in annotations if is_typeddict(each)]
    value_types = [argument for each in annotations for argument in get_args(each)[1:]]
    for key, value in mapping.items():
        declared = [_annotation_of(fields[key]) for fields in records if key in fields]
        if not (declared and all(map(_is_tag, declared))):
            yield _Child(key if isinstance(key, str | int) else str(key), value, declared + value_types)


def _item_types(annotations: list[Any], index: int) -> Iterator[Any]:
    for annotation in annotations:
        arguments = get_args(annotation)
        is_positional = get_origin(annotation) is tuple and ... not in arguments
        yield from arguments[index : index + 1] if is_positional else arguments[:1]


def _annotation_of(field: FieldInfo) -> Any:
    marks = [each for each in field.metadata if isinstance(each, Stated)]
    return Annotated[field.annotation, *marks] if marks else field.annotation


def _is_tag(annotation: Any) -> bool:
    return get_origin(annotation) is Literal and len(get_args(annotation)) == 1
