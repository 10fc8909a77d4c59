"""How a schema that no import statement reaches is found again, by pickle and by ``ChatHistory.load``."""

import sys
from collections.abc import Callable
from functools import partial
from operator import getitem
from threading import RLock
from typing import Any
from uuid import uuid4
from weakref import WeakValueDictionary, ref

from pydantic import BaseModel

_RECIPE = "__schema_recipe__"

_lock = RLock()
_by_token: WeakValueDictionary[str, type[BaseModel]] = WeakValueDictionary()
_by_name: dict[tuple[str, str], list[ref[type[BaseModel]]]] = {}


def made_by(cls: type[BaseModel], factory: Callable[..., type[BaseModel]], *args: Any) -> None:
    """Record that ``cls`` pickles as ``factory(*args)``, which a process calls only if it lacks the class."""
    _remember(cls, uuid4().hex, factory, args)


def reduce_class(cls: type[BaseModel]) -> Any:
    """Tell pickle how to find a schema class."""
    if recipe := vars(cls).get(_RECIPE):
        return _rebuild, recipe
    generic = cls.__pydantic_generic_metadata__
    return (getitem, (generic["origin"], generic["args"])) if generic["origin"] else cls.__qualname__


def register(cls: type[BaseModel]) -> None:
    """Make ``cls`` an attribute of its module, as a saved history expects, without keeping it alive.

    The module gets a ``__getattr__``, so its own names are neither shadowed nor added to.
    """
    key = (cls.__module__, cls.__name__)
    with _lock:
        _by_name.setdefault(key, []).append(ref(cls, lambda dead: _forget(key, dead)))
        module = sys.modules.get(cls.__module__)
        if module and getattr(lookup := vars(module).get("__getattr__"), "func", None) is not _look_up:
            vars(module)["__getattr__"] = partial(_look_up, cls.__module__, lookup)


def namesakes(module: str, name: str) -> list[type[BaseModel]]:
    """Return the living classes that were registered under a name, newest first."""
    return [cls for reference in reversed(_by_name.get((module, name), [])[:]) if (cls := reference())]


def _look_up(module: str, fallback: Callable[[str], Any] | None, name: str) -> Any:
    if found := namesakes(module, name):
        return found[0]
    if fallback:
        return fallback(name)
    raise AttributeError(f"module {module!r} has no attribute {name!r}")


def _forget(key: tuple[str, str], dead: ref[type[BaseModel]]) -> None:
    with _lock:
        _by_name[key].remove(dead)
        if not _by_name[key]:
            del _by_name[key]


def _remember(cls: type[BaseModel], token: str, factory: Callable[..., type[BaseModel]], args: tuple[Any, ...]) -> None:
    setattr(cls, _RECIPE, (token, factory, args))
    _by_token[token] = cls


def _rebuild(token: str, factory: Callable[..., type[BaseModel]], args: tuple[Any, ...]) -> type[BaseModel]:
    with _lock:
        if (cls := _by_token.get(token)) is None:
            _remember(cls := factory(*args), token, factory, args)
        return cls
