"""Each type is read once, and the cache does not keep a model class alive."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, get_origin
from weakref import WeakKeyDictionary

from pydantic import BaseModel, TypeAdapter

from atomic_schemas.display import printable
from atomic_schemas.errors import DefinitionError, defining
from atomic_schemas.shapes.builder import declared_shape
from atomic_schemas.shapes.nodes import Shape

# Other types cannot be held weakly, since their adapters refer to them; so only the latest are kept.
_OTHER_TYPES_KEPT = 256

_ModelType: Any = type(BaseModel)


class _Spelled:
    """A cache key for any type, hashable or not. ``A | B`` equals ``B | A``, yet Pydantic minds the order."""

    def __init__(self, target: Any) -> None:
        self.target = target
        self._spelling = repr(target)

    def __hash__(self) -> int:
        return hash(self._spelling)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Spelled) and self._spelling == other._spelling and self.target == other.target


def require_type(target: object, role: str = "target") -> None:
    """Raise ``DefinitionError`` unless ``target`` is a class or an annotation.

    Pydantic would evaluate a text as an annotation, and would call a function with the data.
    """
    if target is BaseModel:
        raise DefinitionError(f"The {role} must be a subclass of BaseModel, not BaseModel itself")
    is_annotation = target is None or get_origin(target) or type(target).__module__.startswith("typing")
    if not isinstance(target, type) and not is_annotation:
        hint = ". Are the arguments swapped?" if isinstance(target, str | bytes) else ""
        raise DefinitionError(f"The {role} must be a type, not a value of type {type(target).__name__}{hint}")


def per_type(read: Callable[[TypeAdapter[Any]], Shape]) -> Callable[[Any], Shape]:
    """Make a cached function of any type that Pydantic validates; for another, it raises ``DefinitionError``."""
    of_models: WeakKeyDictionary[type[BaseModel], Shape] = WeakKeyDictionary()

    @lru_cache(maxsize=_OTHER_TYPES_KEPT)
    def of_other(key: _Spelled) -> tuple[Shape, TypeAdapter[Any]]:
        # The adapter is kept because it owns some of the functions by whose ids the shape's checks are known.
        with _reading(key.target):
            adapter = _other_adapter(key)
            return read(adapter), adapter

    def cached(target: Any) -> Shape:
        if not isinstance(target, _ModelType):
            return of_other(_Spelled(target))[0]
        if (shape := of_models.get(target)) is None:
            with _reading(target):
                target.model_rebuild()
                shape = of_models[target] = read(_adapter(target))
        return shape

    return cached


@contextmanager
def _reading(target: Any) -> Iterator[None]:
    require_type(target)
    name = target.__name__ if isinstance(target, type) else repr(target)
    try:
        with defining(f"Pydantic cannot validate {name}"):
            yield
    except RecursionError:
        raise DefinitionError(printable(f"{name} is nested too deeply to be read; flatten it")) from None


shape_of = per_type(declared_shape)
"""The shape that a type declares."""


def validator_of(target: Any) -> Any:
    """Return Pydantic's validator for a ``target`` whose shape has been read."""
    if isinstance(target, _ModelType):
        return target.__pydantic_validator__
    return _other_adapter(_Spelled(target)).validator


@lru_cache(maxsize=_OTHER_TYPES_KEPT)
def _other_adapter(key: _Spelled) -> TypeAdapter[Any]:
    return _adapter(key.target)


def _adapter(target: Any) -> TypeAdapter[Any]:
    adapter: TypeAdapter[Any] = TypeAdapter(target)
    adapter.rebuild()
    return adapter
