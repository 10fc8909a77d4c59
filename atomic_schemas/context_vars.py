"""Context variables, which hold what Pydantic and instructor have no argument for."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


@contextmanager
def setting[T](variable: ContextVar[T], value: T) -> Iterator[None]:
    """Give ``variable`` a value for the length of a ``with`` block."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)
