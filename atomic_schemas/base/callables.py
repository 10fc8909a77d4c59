"""How a user's function is to be called, whether it is a tool, a stage or a validator."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from inspect import Parameter
from typing import Any

if sys.version_info >= (3, 14):
    from annotationlib import Format

    # Annotations are evaluated only now, and one that is undefined must not hide the other parameters.
    _signature = partial(inspect.signature, annotation_format=Format.FORWARDREF)
else:
    _signature = inspect.signature


def open_parameters(function: Callable[..., Any]) -> list[Parameter] | None:
    """Return the parameters that a caller fills; None for a builtin, such as ``int``, that has no signature.

    What a ``partial`` binds, such as a user's id, is not one of them.
    """
    bound = function.keywords if isinstance(function, partial) else {}
    try:
        return [each for each in _signature(function).parameters.values() if each.name not in bound]
    except ValueError:
        return None


def is_async(function: Callable[..., Any]) -> bool:
    origin = unbound(function)
    return inspect.iscoroutinefunction(origin) or inspect.iscoroutinefunction(type(origin).__call__)


def unbound(function: Callable[..., Any]) -> Callable[..., Any]:
    return function.func if isinstance(function, partial) else function
