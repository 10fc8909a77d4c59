"""Pickling for the trip to a worker and back, classes from a notebook and lambdas included."""

import copyreg
import functools
import inspect
import io
import operator
import pickle
import re
import sys
from collections.abc import Sequence
from types import FunctionType
from typing import Any, NamedTuple, NewType, TypeAliasType

import cloudpickle
from pydantic import BaseModel

_MAIN_GUARD = re.compile(r"^if .*__name__\b.*__main__", re.MULTILINE)


class Packed(NamedTuple):
    """What each worker is given once."""

    task: bytes
    classes: list[type]
    """Those that the task refers to. Later messages name them by their positions here."""
    needs_main: bool
    """Whether a worker must import the main script first."""


class TransportError(Exception):
    """A message did not get to the other process, or its answer did not come back."""


def pack(task: object) -> Packed:
    """Pickle ``task``, with the code of whatever a worker could not import."""
    try:
        return _pack(task, by_value=True)
    except (pickle.PicklingError, TypeError):
        # A script's validator may use a global such as a connection. A worker gets its own by importing the script.
        return _pack(task, by_value=False)


def _pack(task: object, *, by_value: bool) -> Packed:
    buffer = io.BytesIO()
    pickler = _Pickler(buffer, by_value=by_value)
    pickler.dump(task)
    classes = list(pickler.classes_met)
    pickler.dump(classes)
    return Packed(buffer.getvalue(), classes, needs_main=not by_value or _script_is_guarded())


def _script_is_guarded() -> bool:
    """Say whether the main script expects to be imported, in which case its validators may rely on what it sets up."""
    try:
        return _MAIN_GUARD.search(inspect.getsource(sys.modules["__main__"])) is not None
    except (OSError, TypeError):
        return False


def unpack(task: bytes) -> tuple[Any, list[type]]:
    """Return what ``pack`` was given, and this process's counterparts of its classes."""
    unpickler = pickle.Unpickler(io.BytesIO(task))
    return unpickler.load(), unpickler.load()


def dumps(values: list[Any], shared: Sequence[type]) -> bytes:
    buffer = io.BytesIO()
    try:
        _Pickler(buffer, shared).dump(values)
    except Exception as error:
        raise TransportError(f"it does not pickle: {type(error).__name__}: {error}") from error
    return buffer.getvalue()


def loads(message: bytes, shared: Sequence[type]) -> list[Any]:
    try:
        return list(_Unpickler(message, shared).load())
    except Exception as error:
        raise TransportError(f"it does not unpickle: {type(error).__name__}: {error}") from error


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    """Writes a class that both sides already have as its position in ``shared``.

    Left to itself, cloudpickle would send a notebook's class back with every chunk, and would overwrite the methods of
    the original with copies that no longer see the notebook's variables.
    """

    def __init__(self, file: io.BytesIO, shared: Sequence[type] = (), *, by_value: bool = True) -> None:
        super().__init__(file)
        self._shared = shared
        self._by_value = by_value
        self.classes_met: list[type] = []

    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type):
            if value in self._shared:
                return _shared_class, (self._shared.index(value),)
            self.classes_met.append(value)
            if recipe := _recipe_of(value):
                return recipe
        if not self._by_value:
            return NotImplemented
        if isinstance(value, type | FunctionType):
            return _with_docstring(super().reducer_override(value), value)
        return _copy_of_named(value) if getattr(value, "__module__", None) == "__main__" else NotImplemented


class _Unpickler(pickle.Unpickler):
    def __init__(self, message: bytes, shared: Sequence[type]) -> None:
        super().__init__(io.BytesIO(message))
        self._shared = shared

    def find_class(self, module: str, name: str) -> Any:
        found = super().find_class(module, name)
        return self._shared.__getitem__ if found is _shared_class else found


def _shared_class(position: int) -> type:
    """Stand in a pickle for the look-up that ``_Unpickler`` makes."""
    raise pickle.UnpicklingError(f"class {position} is known only to the batch that wrote it")


def _with_docstring(reduced: Any, value: object) -> Any:
    """cloudpickle makes an empty class and then fills it, but atomic-agents refuses a class that has no docstring."""
    if reduced is not NotImplemented and isinstance(value, type) and issubclass(value, BaseModel):
        namespace = next(argument for argument in reduced[1] if isinstance(argument, dict))
        namespace["__doc__"] = value.__doc__
    return reduced


def _copy_of_named(value: Any) -> Any:
    """Return how to copy one of the main script's objects that even cloudpickle would send as a bare name."""
    if isinstance(value, TypeAliasType):
        copy = functools.partial(TypeAliasType, type_params=value.__type_params__)
        return copy, (value.__name__, value.__value__)
    if type(value) is NewType:
        return NewType, (value.__name__, value.__supertype__)
    if hasattr(value, "cache_parameters"):
        return functools.lru_cache(**value.cache_parameters()), (value.__wrapped__,)
    return NotImplemented


def _recipe_of(cls: type) -> tuple[Any, ...] | None:
    """Return how to build a class again, if it is a generic such as ``Box[Person]`` or was built at run time."""
    if cls is BaseModel or not issubclass(cls, BaseModel):
        return None
    generic = cls.__pydantic_generic_metadata__
    if generic["origin"]:
        return operator.getitem, (generic["origin"], generic["args"])
    reduce = copyreg.dispatch_table.get(type(cls))
    return recipe if reduce and isinstance(recipe := reduce(cls), tuple) else None
