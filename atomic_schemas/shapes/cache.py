"""Each type is read once, and the cache does not keep a model class alive."""

from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

from pydantic import BaseModel, TypeAdapter

from atomic_schemas.shapes.builder import build_shape
from atomic_schemas.shapes.exact import read_exactly
from atomic_schemas.shapes.generator import annotated_schema
from atomic_schemas.shapes.nodes import Shape

# Other types cannot be held weakly, since their adapters refer to them; so only the latest are kept.
_OTHER_TYPES_KEPT = 256

_ModelType: Any = type(BaseModel)
_model_shapes: WeakKeyDictionary[type[BaseModel], Shape] = WeakKeyDictionary()
_exact_model_shapes: WeakKeyDictionary[type[BaseModel], Shape] = WeakKeyDictionary()


def shape_of(target: Any) -> Shape:
    """Return the shape of any type that Pydantic validates; for another, Pydantic's error is raised."""
    if not isinstance(target, _ModelType):
        return _read_other(_Spelled(target))[1]
    if (shape := _model_shapes.get(target)) is None:
        shape = _model_shapes[target] = _read(target)[1]
    return shape


def exact_shape_of(target: Any) -> Shape:
    """Return what Pydantic really enforces and writes for ``target``, whatever its JSON Schema declares."""
    if not isinstance(target, _ModelType):
        return _read_other_exactly(_Spelled(target))[1]
    if (shape := _exact_model_shapes.get(target)) is None:
        shape = _exact_model_shapes[target] = read_exactly(_adapter(target))
    return shape


def validator_of(target: Any) -> Any:
    """Return Pydantic's validator for a ``target`` whose shape has been read."""
    return (
        target.__pydantic_validator__ if isinstance(target, _ModelType) else _read_other(_Spelled(target))[0].validator
    )


class _Spelled:
    """A cache key for any type, hashable or not. ``A | B`` equals ``B | A``, yet Pydantic minds the order."""

    def __init__(self, target: Any) -> None:
        self.target = target
        self._spelling = repr(target)

    def __hash__(self) -> int:
        return hash(self._spelling)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Spelled) and self._spelling == other._spelling and self.target == other.target


@lru_cache(maxsize=_OTHER_TYPES_KEPT)
def _read_other(key: _Spelled) -> tuple[TypeAdapter[Any], Shape]:
    return _read(key.target)


@lru_cache(maxsize=_OTHER_TYPES_KEPT)
def _read_other_exactly(key: _Spelled) -> tuple[TypeAdapter[Any], Shape]:
    # The adapter is kept because it owns some of the functions by whose ids the shape's checks are known.
    adapter = _adapter(key.target)
    return adapter, read_exactly(adapter)


def _read(target: Any) -> tuple[TypeAdapter[Any], Shape]:
    adapter = _adapter(target)
    return adapter, build_shape(*annotated_schema(adapter))


def _adapter(target: Any) -> TypeAdapter[Any]:
    if isinstance(target, _ModelType):
        target.model_rebuild()
    adapter: TypeAdapter[Any] = TypeAdapter(target)
    adapter.rebuild()
    return adapter
