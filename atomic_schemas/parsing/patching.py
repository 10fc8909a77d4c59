"""Asking for a JSON Patch (RFC 6902) of the few values that are wrong in a long answer, and applying it."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

from jsonpatch import JsonPatchException, apply_patch
from jsonpointer import JsonPointer, JsonPointerException

from atomic_schemas.display import Path, printable
from atomic_schemas.errors import ParseError
from atomic_schemas.parsing.api import try_parse
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.parsing.offers import prefixes, value_at
from atomic_schemas.parsing.options import ParseOptions, target_for
from atomic_schemas.parsing.results import ParseResult, Refused, place_of
from atomic_schemas.reading.providers import read_reply
from atomic_schemas.reading.syntax.limits import LimitError
from atomic_schemas.reading.syntax.scanner import read_document
from atomic_schemas.repairs import Repair

# In characters. A short answer costs little more to write again than a patch does, and small models do that better.
_SHORTEST_ANSWER = 500
_LENGTH_OF_AN_OPERATION = 80
_LARGEST_SHARE = 1 / 3
_REQUEST = (
    "Your answer does not fit the schema at these places, each named by its JSON Pointer:\n%s\n"
    "Do not send the whole answer again. Reply with only a JSON Patch (RFC 6902) that changes those places and no "
    'others:\n{"patch": [{"op": "replace", "path": "<pointer>", "value": <new value>}]}\n'
    'Use "add" for what is missing, and "remove" for what must go, removing the later items of a list first.'
)


class Patcher:
    """Reads the replies of one exchange, each of which is a whole answer or a patch of the one before."""

    def __init__(self, target: Any, options: ParseOptions) -> None:
        self._target = target
        self._options = options
        self._forbidden = target_for(target, **options).forbidden
        self._awaiting: ParseError | None = None
        """The refusal whose data a patch has been asked for."""
        self._may_ask = True

    def read(self, reply: object) -> ParseResult[Any]:
        """Return the answer as it stands after ``reply``. A patch that cannot be used leaves it as it was."""
        earlier, self._awaiting = self._awaiting, None
        self._may_ask = earlier is None
        patches = _patches_in(reply) if earlier else []
        if not (earlier and patches):
            return try_parse(reply, self._target, **self._options)
        # The parser judges the words around a patch, but would make floats of its numbers.
        said = try_parse(reply, dict[str, Any] | list[Any], mode="repair")
        if not said.ok or self._has_forbidden(said.repairs) or (data := _patched(earlier, patches[-1])) is None:
            return Refused(earlier)
        result = try_parse(data, self._target, **self._options)
        if result.ok:
            return replace(result, repairs=earlier._repairs + said.repairs + result.repairs)
        result.error._repairs = earlier._repairs + said.repairs + result.error._repairs
        self._may_ask = not _places(earlier) <= _places(result.error)
        return result

    def follow_up(self, error: ParseError) -> tuple[str, str]:
        """Return what the model is to see as its answer so far, and the next request."""
        if not (self._may_ask and _is_small_part(error) and self._can_be_patched(error)):
            return error.text, error.feedback()
        self._awaiting = error
        lines = [f"- {_pointer(each.path) or 'the whole answer'}: {each.message}" for each in error.problems]
        # The pointers lead into the repaired data, so that is what the model must see.
        return raw_text(error.data), _REQUEST % "\n".join(lines)

    def _has_forbidden(self, repairs: Iterable[Repair]) -> bool:
        return any(repair.kind in self._forbidden for repair in repairs)

    def _can_be_patched(self, error: ParseError) -> bool:
        """The data must show all that is wrong, as that of a cut-off reply does not, and read the same again."""
        if _looks_like_patch(error.data) or self._has_forbidden(error._repairs):
            return False
        again = try_parse(error.data, self._target, **self._options).error
        return again is not None and again.data == error.data and set(again.problems) == set(error.problems)


def _is_small_part(error: ParseError) -> bool:
    values = (value_at(error.data, path) for path in _places(error))
    # A rule about an object is met by changing a value or two in it.
    cost = sum(_LENGTH_OF_AN_OPERATION + (len(value) if isinstance(value, str) else 0) for value in values)
    length = len(raw_text(error.data))
    return isinstance(error.data, dict | list) and length >= _SHORTEST_ANSWER and cost <= length * _LARGEST_SHARE


def _places(error: ParseError) -> set[Path]:
    return set(map(place_of, error.problems))


def _pointer(path: Path) -> str:
    return printable(JsonPointer.from_parts(list(map(str, path))).path)


def _looks_like_patch(data: Any) -> bool:
    """Even a faulty patch must not pass for the answer of a target that takes any keys."""
    first = data[0] if isinstance(data, list) and data else data
    return isinstance(first, dict) and ("patch" in first or {"op", "path"} <= first.keys())


def _patches_in(reply: object) -> list[Any]:
    with suppress(ParseError):
        reply = read_reply(reply)
    with suppress(LimitError):
        return [each.value for each in read_document(raw_text(reply)).candidates if _looks_like_patch(each.value)]
    return []


def _patched(error: ParseError, patch: Any) -> Any:
    """Return the error's data with the patch applied, or None if it is faulty or reaches beyond the error's places."""
    operations = patch["patch"] if isinstance(patch, dict) and patch.keys() == {"patch"} else patch
    places = {tuple(map(str, path)): path for path in _places(error)}
    try:
        for operation in operations:
            for name in ("from", "path") if operation["op"] == "move" else ("path",):
                steps = tuple(JsonPointer(operation[name]).parts)
                if places.keys().isdisjoint(prefixes(steps)):
                    return None
                if operation["op"] != "replace" and (place := places.get(steps)):
                    places = {key: path for key, path in places.items() if not _is_shifted(path, by=place)}
        return apply_patch(error.data, operations)
    except (JsonPatchException, JsonPointerException, LookupError, TypeError, ValueError):
        return None


def _is_shifted(path: Path, *, by: Path) -> bool:
    """Say whether ``path`` leads to another item once one has been added or removed at ``by``."""
    position, own = by[-1], path[len(by) - 1] if len(path) >= len(by) else None
    return isinstance(position, int) and isinstance(own, int) and own >= position and path[: len(by) - 1] == by[:-1]
