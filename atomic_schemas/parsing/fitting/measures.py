"""What the schema says that a number counts: a currency or a unit.

It says so in the field's name, in its description, or in a field beside it such as ``currency``. Where the field
says nothing, the records around it are asked, from the innermost outwards.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple

from atomic_schemas.display import Path
from atomic_schemas.notation.currencies import currencies_of
from atomic_schemas.notation.units import Unit, unit_after_money, unit_of
from atomic_schemas.parsing.fitting.walk import Enclosing
from atomic_schemas.parsing.names import MAX_NAME_LENGTH, fold, singular, words_of
from atomic_schemas.shapes import NO_DEFAULT, Field, Record, Scalar, members_of, per_shape

NUMBER_KINDS = ("integer", "number", "decimal")

_TOKEN = re.compile(r"[A-Z]{0,2}\$|°?[^\W\d_]+(?:/[a-z]\b|[23²³])?|[^\w\s]")
_RATE = re.compile(r"(?:/ ?|per )(\w+)")
_RATE_WORDS = frozenset({"per", "each", "every", "/"})
_PERIODS = {"hourly": "hour", "daily": "day", "weekly": "week", "monthly": "month", "yearly": "year", "annual": "year"}
_IN_PERCENT = re.compile(r"(?i)\bin (?:percent\b|%)|\(%\)")
# These are everyday words too, as are most spellings of one or two letters.
_WORDS_TOO = frozenset({"min", "second", "day", "week", "month", "year", "hour", "cup", "yard", "minor"})
_MONEY_WORDS = frozenset(
    {"price", "cost", "amount", "total", "subtotal", "balance", "fee", "tax", "revenue", "income", "profit", "salary"}
)
_SIBLING_WORDS = {"currency": {"currency", "ccy"}, "unit": {"unit", "units", "uom"}}
_COUNT_WORDS = frozenset({"number", "num", "no", "nr", "n", "count", "total"})
_NAMES_A_SCALE = re.compile(
    r"(?:\A|_)(?:out_of|scale|denominator|multiplier|max|maximum|thousands|millions|billions)\Z"
    r"|\Amax(?:imum)?_(?:score|points|rating|marks)\Z"
)
_IN_MULTIPLES = re.compile(r"(?i)(?:\w+ ?)?(?:thousand|million|billion)s(?: of \w+| [a-z]{3})?")
_SIBLING_SUFFIXES = frozenset({"code", "symbol", "iso", "of", "measure", "measurement", "name"})


class NumberPlace(NamedTuple):
    """Where a number stands in one of the records around it."""

    record: Record | None
    members: dict[str, Any]
    names: list[str]
    """The field's names, and the keys of any mappings between it and the number."""
    description: str

    @property
    def words(self) -> set[str]:
        return {word for name in self.names for word in words_of(name)}


class Statement(NamedTuple):
    """What one part of the schema says."""

    source: str
    currencies: frozenset[str] | None
    """None if it names no currency, and empty if it does not settle on one."""
    units: frozenset[Unit] = frozenset()


def places_of(path: Path, enclosing: Sequence[Enclosing]) -> list[NumberPlace]:
    """Return the place of the number at ``path`` in each record around it, the innermost first."""
    places = []
    for record, members, start in reversed(enclosing):
        steps = [step for step in path[len(start) :] if isinstance(step, str)]
        field = next((each for each in record.fields if steps and steps[0] in each.keys), None)
        names = [*steps, field.name] if field else steps
        places.append(NumberPlace(record, members, names, field.description if field else ""))
        path = start
    return places or [NumberPlace(None, {}, [step for step in path if isinstance(step, str)], "")]


def currency_conflict(codes: frozenset[str], places: list[NumberPlace], *, has_scale: bool) -> str | None:
    """Return what in the schema disagrees with a number that is in one of these currencies."""
    own = places[0]
    for said in _statements(own) if not has_scale else ():
        if scale := next((unit for unit in said.units if unit.measures == "scale"), None):
            return f"{said.source} counts in {scale.name}s"
    if not has_scale and own.words.isdisjoint(_MONEY_WORDS) and (named := _named_last(own)):
        return f"the field's name counts in {named.name}s"
    stated = stated_currency(places)
    if stated is None or codes & (stated.currencies or set()):
        return None
    if not stated.currencies:
        return f"{stated.source} does not say so"
    return f"{stated.source} says {min(stated.currencies) if len(stated.currencies) == 1 else 'another currency'}"


def stated_currency(places: list[NumberPlace]) -> Statement | None:
    """Return the nearest statement of a currency. It holds none if a field that should name one does not."""
    for place in places:
        if said := next((each for each in _statements(place) if each.currencies), None):
            return said
        if sibling := _sibling(place, "currency"):
            key, value = sibling
            return Statement(f'"{key}"', currencies_of(value.strip()) if isinstance(value, str) else frozenset())
        if (sibling := _sibling(place, "unit")) and (codes := currencies_of(str(sibling[1]))):
            return Statement(f'"{sibling[0]}"', codes)
        prose = [place.description, place.record.description if place.record else ""]
        if said := next((each for each in map(_said_in_prose, prose) if each.currencies is not None), None):
            return said
    return None


def field_measured_by(key: str, value: Any, members: dict[str, Any], record: Record) -> Field | None:
    """Return a number's field if an unknown key gives it a scale, unit or currency that is not shown to be its own."""
    if isinstance(value, dict | list):
        return None
    text = str(value)
    kind = "unit" if _IN_MULTIPLES.fullmatch(text) else _kind_of_measure(key[:MAX_NAME_LENGTH])
    if kind is None:
        return None
    numbers = [
        (field, shape) for field, shape in _numbers_of(record) if any(members.get(k) is not None for k in field.keys)
    ]
    # "price_unit" speaks of the price alone, and "unit" of any number.
    named = [(field, shape) for field, shape in numbers if set(words_of(field.key)) <= set(words_of(key))]
    verdicts = {field: _agrees(kind, text, field, shape) for field, shape in named or numbers}
    return None if any(verdicts.values()) else next((field for field in verdicts if verdicts[field] is False), None)


@lru_cache(maxsize=1024)
def _kind_of_measure(key: str) -> str | None:
    """Return "scale", "unit" or "currency" if the end of the key names one."""
    words = words_of(key)
    if _NAMES_A_SCALE.search("_".join(words)):
        return "scale"
    heads = [word for word in words if word not in _SIBLING_SUFFIXES][-1:]
    return next((kind for kind, names in _SIBLING_WORDS.items() if not names.isdisjoint(heads)), None)


@per_shape
def _numbers_of(record: Record) -> list[tuple[Field, Scalar]]:
    members = ((field, member) for field in record.shown_fields for member in members_of(field.shape))
    return [(field, each) for field, each in members if isinstance(each, Scalar) and each.kind in NUMBER_KINDS]


def _agrees(kind: str, text: str, field: Field, shape: Scalar) -> bool | None:
    """Say whether the field counts as a key of this kind says. Return None if the key says nothing of that."""
    place = NumberPlace(None, {}, [field.key], field.description)
    if kind != "scale" and not unit_of(text) and (codes := currencies_of(text)):
        stated = stated_currency([place])
        return bool(codes & stated.currencies) if stated and stated.currencies else None
    if kind == "currency":
        return None
    top = top_of(shape)
    is_its_top = top is not None and text in (f"{top:g}", f"0-{top:g}", f"1-{top:g}", str(float(top)))
    return is_its_top or agrees_on_unit(text.removeprefix("in "), [place], has_currency=False)


def top_of(shape: Scalar) -> float | None:
    top: float | None = shape.constraints.get("maximum", shape.constraints.get("exclusiveMaximum"))
    return top


def is_money(places: list[NumberPlace]) -> bool:
    return not places[0].words.isdisjoint(_MONEY_WORDS) or stated_currency(places) is not None


def is_percentage(place: NumberPlace) -> bool:
    """A description must say "in percent", since it may speak of a percentage that it wants as a fraction."""
    is_named_so = any(unit.measures == "share" for name in place.names for unit in _said_in_name(name).units)
    return is_named_so or _IN_PERCENT.search(place.description) is not None


def agrees_on_unit(written: str, places: list[NumberPlace], *, has_currency: bool) -> bool:
    """Say whether the schema counts in the unit that is written after a number."""
    if rate := _RATE.fullmatch(written):
        return any(_is_rate_per(rate[1], text) for text in (*places[0].names, places[0].description))
    unit = unit_after_money(written) if has_currency else unit_of(written)
    for place in places:
        for said in _statements(place):
            if rivals := {each for each in said.units if unit is None or each.measures == unit.measures}:
                return rivals == {unit}
        if sibling := _sibling(place, "unit") if place is places[0] else None:
            stated = str(sibling[1])
            return unit == unit_of(stated) if unit else singular(fold(written)) == singular(fold(stated))
    return unit is None and any(_counts(name, written) for name in places[0].names)


def _is_rate_per(period: str, text: str) -> bool:
    words = words_of(text)
    periods = [word for before, word in pairwise(words) if before in _RATE_WORDS]
    periods = periods or [_PERIODS[word] for word in words if word in _PERIODS]
    return {unit_of(each) or each for each in periods} == {unit_of(period) or period}


def _counts(name: str, thing: str) -> bool:
    """Say whether a field counts this thing, as ``num_nights`` and ``page_count`` do."""
    words = [word for word in words_of(name) if word not in _COUNT_WORDS]
    return bool(words) and _RATE_WORDS.isdisjoint(words) and singular(words[-1]) == singular(fold(thing))


def _statements(place: NumberPlace) -> Iterator[Statement]:
    yield from map(_said_in_name, place.names)
    yield _said_in_prose(place.description)


def _named_last(place: NumberPlace) -> Unit | None:
    """Return the unit that ends the field's name. In ``rent_month`` the period is only that of a rate."""
    for name in place.names:
        last = "".join(words_of(name)[-1:])
        if last not in _WORDS_TOO and (unit := unit_of(last)) in _said_in_name(name).units:
            return unit
    return None


@lru_cache(maxsize=1024)
def _said_in_name(name: str) -> Statement:
    words = words_of(name)
    # The end of a name is where a unit goes, so there even "m" is one, and "try" is the lira.
    last = len(words) - 1 if len(words) > 1 else None
    tokens = [(word.upper() if at == last else word, at == last) for at, word in enumerate(words)]
    return _statement("the field's name", tokens)


@lru_cache(maxsize=1024)
def _said_in_prose(description: str) -> Statement:
    pairs = pairwise(["", *_TOKEN.findall(description)])
    return _statement("the description", [(token, before.lower() in ("in", "(", "[")) for before, token in pairs])


def _statement(source: str, tokens: list[tuple[str, bool]]) -> Statement:
    """Read words, each with whether it stands where a unit is expected. What follows "per" is not counted."""
    units, currencies = set(), []
    for (before, _), (token, is_expected) in pairwise([("", False), *tokens]):
        if before.lower() in _RATE_WORDS or before == "not":
            continue
        follows_money = before in _MONEY_WORDS or bool(currencies_of(before))
        unit = unit_after_money(token) if follows_money else _unit_in(before, token)
        is_word_too = token.lower() in _WORDS_TOO or (token.isalpha() and len(token) < 2) or token.lower() == "in"
        is_scale_of_money = follows_money and unit is not None and unit.measures == "scale"
        if unit and (is_expected or is_scale_of_money or not is_word_too):
            units.add(unit)
        if codes := currencies_of(f"{before} {token}") or _currencies_in(token, is_expected=is_expected):
            currencies.append(codes)
    # "Canadian dollars (CAD)" narrows to one currency; "USD or EUR" leaves the choice open.
    common = frozenset.intersection(*currencies) if currencies else None
    return Statement(source, common, frozenset(units))


def _unit_in(before: str, token: str) -> Unit | None:
    return unit_of(before + token if before.lower() in ("sq", "square") else token)


def _currencies_in(token: str, *, is_expected: bool) -> frozenset[str]:
    if token.lower() == "pounds":
        return frozenset({"GBP"})
    return frozenset() if unit_of(token) else currencies_of(token if is_expected else token.lower())


def _sibling(place: NumberPlace, kind: str) -> tuple[str, Any] | None:
    """Return the key of the field that names the number's currency or unit, and the value that it will end up with."""
    record, members = place.record, place.members
    if record is None:
        return None
    # "source_currency" is for "source_amount", and a plain "currency" is for all the rest.
    candidates = [(field, owner) for field, owner in _naming_fields(record)[kind] if field.name not in place.names]
    own = [field for field, owner in candidates if owner and owner <= place.words]
    fields = own or [field for field, owner in candidates if not owner or kind == "currency"]
    if not fields:
        return None
    field = min(fields, key=lambda each: len(words_of(each.name)))
    given = next((members[key] for key in field.keys if members.get(key) is not None), None)
    return field.key, _default_of(field, record) if given is None else given


def _default_of(field: Field, record: Record) -> Any:
    if field.default is not NO_DEFAULT:
        return field.default
    # A shape does not hold a factory, which could keep its class alive.
    declared: Any = getattr(record.origin(), "__pydantic_fields__", {}).get(field.name)
    has_factory = declared and declared.default_factory and not declared.default_factory_takes_validated_data
    return declared.default_factory() if has_factory else None


@per_shape
def _naming_fields(record: Record) -> dict[str, list[tuple[Field, set[str]]]]:
    """Return the fields that name a currency or a unit, each with the words that say whose it is."""
    found: dict[str, list[tuple[Field, set[str]]]] = {kind: [] for kind in _SIBLING_WORDS}
    for field in record.fields:
        words = [word for word in words_of(field.name) if word not in _SIBLING_SUFFIXES]
        for kind, heads in _SIBLING_WORDS.items():
            if words and words[-1] in heads:
                found[kind].append((field, set(words[:-1])))
    return found
