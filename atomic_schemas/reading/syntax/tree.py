"""The value that the tolerant reader builds, and the stack of containers that are still open."""

from itertools import starmap
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.errors import ErrorCode
from atomic_schemas.reading.syntax.escapes import AmbiguousEscapeError, has_control_character, unescape
from atomic_schemas.reading.syntax.limits import MAX_DEPTH, TooDeepError
from atomic_schemas.reading.syntax.values import REPEATED_KEY, Fault, same_value
from atomic_schemas.repairs import Repair, RepairKind

_CLOSERS = {"{": "}", "[": "]", "(": ")"}


class Frame:
    """An open container. Its ``opener`` is a bracket, or a constructor's name and bracket."""

    __slots__ = ("closer", "earlier", "is_doubled", "items", "path")

    def __init__(self, opener: str, path: Path) -> None:
        self.items: Any = [] if opener in "[(" else {}
        self.path = path
        self.closer = _CLOSERS[opener[-1]]
        self.earlier: tuple[Any, ...] = ()
        """The value that this container's key already had, if the key is repeated."""
        self.is_doubled = False

    def path_of(self, key: str | None) -> Path:
        """Return the path of the next entry; in a list, ``key`` is None."""
        return self.path + (len(self.items) if key is None else key,)  # noqa: RUF005  Quicker.

    def last_value(self) -> Any:
        return next(reversed(self.items.values() if isinstance(self.items, dict) else self.items), None)


class Tree:
    """A container joins its parent as soon as it opens, so the root is a usable value at any moment."""

    __slots__ = ("_repairs", "fault", "root", "stack")

    def __init__(self, opener: str) -> None:
        self.root = Frame(opener, ())
        self.stack = [self.root]
        self._repairs: dict[tuple[RepairKind, Path], None] = {}
        self.fault: Fault | None = None

    def repair(self, kind: RepairKind, path: Path) -> None:
        """Record a repair; each kind counts once at a place."""
        self._repairs[kind, path] = None

    def repairs(self) -> list[Repair]:
        return list(starmap(Repair, self._repairs))

    def fail(self, code: ErrorCode, path: Path, message: str) -> None:
        self.fault = self.fault or Fault(code, path, message)

    def repair_commas(self, count: int, *, before_closer: bool) -> None:
        """Record any difference between the commas found in the open container and the one that belongs there."""
        frame = self.stack[-1]
        wanted = 1 if frame.items and not before_closer else 0
        if count != wanted:
            self.repair("extra_comma" if count > wanted else "missing_comma", frame.path)

    def decode(self, body: str, path: Path, *, python: bool = False, is_raw: bool = False) -> str:
        """Return the text between a string's quotes, and record what was irregular in it."""
        if has_control_character(body):
            self.repair("control_character", path)
        if is_raw or "\\" not in body:
            return body
        try:
            text, is_repaired = unescape(body, python=python)
        except AmbiguousEscapeError as error:
            self.fail("ambiguous", path, str(error))
            return body
        if is_repaired:
            self.repair("backslash", path)
        return text

    def put(self, key: str | None, value: Any) -> None:
        frame = self.stack[-1]
        if key is None:
            frame.items.append(value)
            return
        if key in frame.items:
            self._compare(frame.path_of(key), frame.items[key], value)
        frame.items[key] = value

    def open(self, key: str | None, opener: str) -> Frame:
        if len(self.stack) == MAX_DEPTH:
            raise TooDeepError
        parent = self.stack[-1]
        frame = Frame(opener, parent.path_of(key))
        if key is None:
            parent.items.append(frame.items)
        else:
            if key in parent.items:
                frame.earlier = (parent.items[key],)
            parent.items[key] = frame.items
        self.stack.append(frame)
        return frame

    def turn_into_list(self) -> None:
        """Make the open object, which is still empty, a list: it has proved to be a Python set."""
        items: list[Any] = []
        self.stack[-1].items = items
        if len(self.stack) > 1:
            self.stack[-2].items[self.stack[-1].path[-1]] = items

    def close(self) -> None:
        frame = self.stack.pop()
        for earlier in frame.earlier:
            self._compare(frame.path, earlier, frame.items)

    def _compare(self, path: Path, earlier: Any, later: Any) -> None:
        if same_value(earlier, later):
            self.repair("repeated_key", path)
        else:
            self.fail("ambiguous", path, REPEATED_KEY)
