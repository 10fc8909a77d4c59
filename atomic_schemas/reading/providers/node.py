"""Checked access to the inside of a response, whether it is made of SDK objects or of dicts."""

from collections.abc import Mapping
from enum import Enum
from functools import cache
from typing import Any

from pydantic.alias_generators import to_camel

from atomic_schemas.display import Path, format_path
from atomic_schemas.errors import ErrorCode, ParseError, Problem

_NOT_RECORDS = (type(None), str, bytes, bytearray, int, float, list, tuple, set, frozenset)
_MAPPINGS = (dict, Mapping)  # A dict is told far sooner than by the abstract class.
# Mistral's SDK holds an instance of this class where a field was not sent.
_UNSET = "Unset"
_camel_case = cache(to_camel)


def unreadable(cause: str, code: ErrorCode = "no_answer") -> ParseError:
    """Return the error for a response, or a record, that holds no reply."""
    return ParseError(code, [Problem((), cause)])


class Node:
    """A value inside a response, and the path to it. An absent value and a null are the same thing.

    ``peek``, ``has``, ``first``, ``tag`` and ``count`` never raise: they are for telling what a value is. The other
    methods are for reading it, and raise ``ParseError`` for a value of the wrong type.
    """

    __slots__ = ("path", "value")

    def __init__(self, value: object, path: Path = ()) -> None:
        self.value = value
        self.path = path

    @property
    def present(self) -> bool:
        return self.value is not None

    @property
    def is_list(self) -> bool:
        return isinstance(self.value, list | tuple)

    @property
    def is_record(self) -> bool:
        return not isinstance(self.value, _NOT_RECORDS)

    def peek(self, name: str) -> "Node":
        """Return the field of this snake_case name, which a dict may also spell in camelCase."""
        if isinstance(self.value, _MAPPINGS):
            if name not in self.value and _camel_case(name) in self.value:
                name = _camel_case(name)
            found = self.value.get(name)
        else:
            found = getattr(self.value, name, None) if self.is_record else None
        if isinstance(found, Enum):
            # Gemini's SDK gives its reasons as enum members.
            found = found.value
        return Node(None if type(found).__name__ == _UNSET else found, (*self.path, name))

    def has(self, name: str) -> bool:
        """Return whether the field exists, even as a null."""
        if isinstance(self.value, _MAPPINGS):
            return name in self.value or _camel_case(name) in self.value
        return self.is_record and hasattr(self.value, name)

    def first(self) -> "Node":
        """Return the first item, if this is a list that has one."""
        return Node(self.value[0] if isinstance(self.value, list | tuple) and self.value else None, (*self.path, 0))

    def tag(self, name: str) -> str | None:
        """Return the field, if it is a string."""
        value = self.peek(name).value
        return value if isinstance(value, str) else None

    def count(self, name: str) -> int | None:
        """Return the field, if it is a whole number. Cohere gives its counts as floats."""
        value = self.peek(name).value
        return int(value) if type(value) is int or (type(value) is float and value.is_integer()) else None

    def __getitem__(self, name: str) -> "Node":
        return (self.record() if self.present else self).peek(name)

    def record(self) -> "Node":
        if not self.is_record:
            raise self.wrong("an object")
        return self

    def items(self) -> list["Node"]:
        if self.value is None:
            return []
        if not isinstance(self.value, list | tuple):
            raise self.wrong("a list")
        return [Node(item, (*self.path, index)) for index, item in enumerate(self.value)]

    def records(self) -> list["Node"]:
        return [item.record() for item in self.items()]

    def text(self) -> str:
        if not isinstance(self.value, str):
            raise self.wrong("a string")
        return self.value

    def optional_text(self) -> str | None:
        return self.text() if self.present else None

    def flag(self) -> bool:
        if not isinstance(self.value, bool | None):
            raise self.wrong("true or false")
        return bool(self.value)

    def identifier(self) -> str | None:
        """Return a call's id, which some servers give as a number."""
        return str(self.value) if type(self.value) is int else self.optional_text()

    def arguments(self) -> str | Mapping[str, Any]:
        """Return a call's arguments. Some servers leave them out where there are none."""
        if self.value is None:
            return {}
        if not isinstance(self.value, str | Mapping):
            raise self.wrong("a string or an object")
        return self.value

    def wrong(self, expected: str) -> ParseError:
        """Return the error for a value that is not what was ``expected``."""
        fault = f"should be {expected}, not {type(self.value).__name__}" if self.present else "is missing"
        return unreadable(f"the response is malformed: {format_path(self.path)} {fault}")
