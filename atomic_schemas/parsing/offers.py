"""Finds out what the user's validators did with the raw values that they were offered.

Each offer has a stand-in: what Pydantic itself would make of the raw value, or no key at all. If the result is the
same with the stand-in, no validator made anything of the raw value, and it is ours to repair or refuse.
"""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from decimal import Decimal
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.notation.numbers import PLAIN_DECIMAL
from atomic_schemas.parsing.fitting.walk import ABSENT, NEEDS_A_VALIDATOR, Offer
from atomic_schemas.parsing.results import Outcome
from atomic_schemas.reading.syntax.values import Fault, members_in, value_at

type Validate = Callable[[Any], Outcome]

_PLACES_PROBED = 24


def prefixes(path: Path) -> Iterator[Path]:
    return (path[:length] for length in range(len(path) + 1))


def rejected(offers: list[Offer], faults: list[Fault]) -> list[Offer]:
    """Return the offers that may have caused the faults. Unknown keys go last: a validator may well be using them."""
    failed = {fault.path for fault in faults}
    around = {prefix for path in failed for prefix in prefixes(path)}

    def is_suspect(offer: Offer) -> bool:
        place = offer.path[:-1] if offer.stand_in is ABSENT else offer.path
        return place in around or not failed.isdisjoint(prefixes(offer.path))

    suspects = list(filter(is_suspect, offers))
    return [each for each in suspects if each.kind != "unknown_key"] or suspects


def ignored(offers: list[Offer], outcome: Outcome, validate: Validate) -> list[Offer]:
    """Return the offers that no validator made anything of. The items of a list are judged together."""
    doubtful = [offer for offer in offers if offer.stand_in is not NEEDS_A_VALIDATOR]

    def are_ignored(group: list[Offer]) -> bool:
        other = _probe(outcome, {offer.path: offer.stand_in for offer in group}, validate)
        return other is not None and _is_same(other.value, outcome.value)

    if not doubtful or are_ignored(doubtful):
        return doubtful
    by_place: dict[Path, list[Offer]] = {}
    for offer in doubtful:
        by_place.setdefault(tuple(step for step in offer.path if isinstance(step, str)), []).append(offer)
    groups = list(by_place.values()) if len(by_place) > 1 else []
    return [offer for at, group in enumerate(groups) if at >= _PLACES_PROBED or are_ignored(group) for offer in group]


def misread_decimals(written: Any, outcome: Outcome, validate: Validate) -> list[Fault]:
    """Return a fault for each repaired Decimal if a validator reads our point otherwise, say as marking thousands.

    One more zero after the point changes nothing for a validator that reads it as we meant it.
    """
    repaired = {each.path: value_at(outcome.data, each.path) for each in outcome.repairs if each.kind == "number"}
    respelled = {path: text for path, text in repaired.items() if type(text) is str and text != value_at(written, path)}
    padded = {path: f"{text}0" for path, text in respelled.items() if "." in text and PLAIN_DECIMAL.fullmatch(text)}
    other = _probe(outcome, padded, validate) if padded else None
    if other is None or _is_same(other.value, outcome.value):
        return []
    return [Fault("ambiguous", path, "Write this number with nothing around its digits") for path in padded]


def _probe(outcome: Outcome, changes: Mapping[Path, Any], validate: Validate) -> Outcome | None:
    """Return the outcome of the data with these changes, or None if it is not valid."""
    try:
        other = validate(replaced(outcome.data, changes))
    except Exception:  # noqa: BLE001 (the reply never held this data, so a validator need not be ready for it)
        return None
    return None if other.faults else other


def _is_same(first: Any, second: Any) -> bool:
    return bool(first == second or comparable(first) == comparable(second))


def comparable(value: Any) -> Any:
    """Return a result as plain data, less its defaults, which may be a fresh id or the time."""
    if isinstance(value, dict):
        return {key: comparable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | deque):
        return [comparable(item) for item in value]
    if (given := getattr(value, "model_fields_set", None)) is not None:
        return type(value), {name: comparable(item) for name, item in members_in(value).items() if name in given}
    if is_dataclass(value):
        return type(value), {field.name: comparable(getattr(value, field.name, None)) for field in fields(value)}
    is_nan = isinstance(value, float | Decimal) and value != value
    return repr(value) if is_nan else value


def replaced(data: Any, changes: Mapping[Path, Any]) -> Any:
    """Return ``data`` with other values at some paths. Where the value is ``ABSENT``, the entry is left out."""
    on_the_way = {prefix for path in changes for prefix in prefixes(path)}

    def copy(value: Any, path: Path) -> Any:
        if path in changes or path not in on_the_way:
            return changes.get(path, value)
        if isinstance(value, dict):
            return {key: new for key, item in value.items() if (new := copy(item, (*path, key))) is not ABSENT}
        if isinstance(value, list | tuple):
            return [new for index, item in enumerate(value) if (new := copy(item, (*path, index))) is not ABSENT]
        return value

    return copy(data, ())
