"""Rules across the fields of one model, each a single line in the class body.

A rule is an ordinary after model validator, and a sentence in the model's description. Subclasses inherit it, and
replace it by reusing its attribute name. In every rule, blank text counts as None.
"""

import math
from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from datetime import datetime, time
from decimal import Decimal
from enum import Enum

from pydantic import BaseModel
from pydantic_core import to_json

from atomic_schemas.display import excerpt, first_few
from atomic_schemas.errors import DefinitionError
from atomic_schemas.fields.attaching import as_validator, given, key_of, values_at

# That of the largest float. Far beyond it, decimal arithmetic overflows.
_LARGEST_EXPONENT = 308
_FLOAT_ERROR = Decimal("1e-13")
_RELATIONS = {True: "not be below or before", False: "be above or after"}


def ordered(first: str, second: str, *, allow_equal: bool = True) -> object:
    """Return a rule that the field ``second`` is not below the field ``first``. It passes if either is None.

    Example::

        class Budget(BaseModel):
            low: int
            high: int
            _in_order = ordered("low", "high")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or is not one of its fields.
    """

    def check(model: BaseModel) -> None:
        low, high = given(getattr(model, first)), given(getattr(model, second))
        if low is None or high is None:
            return
        if {_has_time_zone(low), _has_time_zone(high)} == {True, False}:
            raise ValueError(
                f"give a time zone for both {_key(model, first)} and {_key(model, second)}, or for neither"
            )
        if not (low <= high if allow_equal else low < high):
            earlier, later = f"{_key(model, first)} ({_show(low)})", f"{_key(model, second)} ({_show(high)})"
            raise ValueError(f"{later} must {_RELATIONS[allow_equal]} {earlier}")

    return as_validator("ordered", (first, second), check, lambda a, b: f"{b} must {_RELATIONS[allow_equal]} {a}.")


def exactly_one_of(first: str, second: str, *others: str) -> object:
    """Return a rule that one of the named fields has a value and the rest are None.

    0, False and an empty list are values.

    Example::

        class Contact(BaseModel):
            email: Email | None = None
            phone: str | None = None
            _one_channel = exactly_one_of("email", "phone")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or is not one of its fields.
    """
    names = (first, second, *others)

    def check(model: BaseModel) -> None:
        filled = [name for name in names if given(getattr(model, name)) is not None]
        if len(filled) != 1:
            choices = ", ".join(_key(model, name) for name in names)
            found = " and ".join(_key(model, name) for name in filled) or "none"
            raise ValueError(f"give exactly one of {choices} and leave the rest null; got {found}")

    return as_validator("exactly_one_of", names, check, lambda *keys: f"Give exactly one of {_listed(keys)}.")


def required_if(field: str, *, when: str, equals: object) -> object:
    """Return a rule that ``field`` is not None whenever the field ``when`` has the value ``equals``.

    An enum member may be given as itself or as its value.

    Example::

        class Review(BaseModel):
            status: Literal["approved", "rejected"]
            reason: NonBlankText | None = None
            _explained = required_if("reason", when="status", equals="rejected")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or is not one of its fields.
    """

    def check(model: BaseModel) -> None:
        if given(getattr(model, field)) is None and _plain(getattr(model, when)) == _plain(equals):
            raise ValueError(f"{_key(model, field)} is required when {_key(model, when)} is {_show(equals)}")

    return as_validator(
        "required_if", (field, when), check, lambda a, b: f"{a} is required when {b} is {_show(equals)}."
    )


def at_least_one_of(first: str, second: str, *others: str) -> object:
    """Return a rule that one or more of the named fields has a value.

    None, an empty collection and blank text count as no value. 0 and False are values.

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or is not one of its fields.
    """
    names = (first, second, *others)

    def check(model: BaseModel) -> None:
        if all(_is_empty(given(getattr(model, name))) for name in names):
            raise ValueError(f"give at least one of {_listed(_key(model, name) for name in names)}")

    return as_validator("at_least_one_of", names, check, lambda *keys: f"Give at least one of {_listed(keys)}.")


def sum_of(
    first: str, *others: str, equals: str, minus: str | Sequence[str] = (), tolerance: float | Decimal | None = None
) -> object:
    """Return a rule that the named fields, less those in ``minus``, add up to the field ``equals``.

    A name such as ``"lines.amount"`` stands for that field of every line. A term that is None counts as zero. The
    rule passes if ``equals`` is None, or if every term is. By default, ``equals`` may be rounded to two
    decimals or more, if that changes it by no more than a twentieth.

    Example::

        class Order(BaseModel):
            lines: list[Line]
            discount: Decimal | None = None
            total: Decimal
            _adds_up = sum_of("lines.amount", minus="discount", equals="total")

    Raises:
        DefinitionError: if the tolerance is negative; when the class is defined, if a name is repeated or unknown.
    """
    added, subtracted = (first, *others), (minus,) if isinstance(minus, str) else tuple(minus)
    allowed = _read_tolerance(tolerance)

    def formula(*keys: str) -> str:
        return " - ".join([" + ".join(keys[: len(added)]), *keys[len(added) :]])

    def check(model: BaseModel) -> None:
        terms = [*added, *subtracted]
        if not all(_is_missing(model, path) for path in terms):
            expected = _add(model, added) - _add(model, subtracted)
            _require_close(model, equals, expected, formula(*(_key(model, path) for path in terms)), allowed)

    def state(result: str, *keys: str) -> str:
        return f"{result} must be the sum {formula(*keys)}."

    return as_validator("sum_of", (equals, *added, *subtracted), check, state)


def product_of(first: str, second: str, *others: str, equals: str, tolerance: float | Decimal | None = None) -> object:
    """Return a rule that the named fields multiply to the field ``equals``. It passes if any of them is None.

    Example::

        class Line(BaseModel):
            quantity: int
            price: Decimal
            amount: Decimal
            _priced = product_of("quantity", "price", equals="amount")

    Raises:
        DefinitionError: if the tolerance is negative; when the class is defined, if a name is repeated or unknown.
    """
    names, allowed = (first, second, *others), _read_tolerance(tolerance)

    def check(model: BaseModel) -> None:
        factors = [value for path in names for value in values_at(model, path)]
        if None not in factors:
            expected = math.prod(map(_as_decimal, factors), start=Decimal(1))
            _require_close(model, equals, expected, " * ".join(_key(model, path) for path in names), allowed)

    return as_validator(
        "product_of", (equals, *names), check, lambda result, *keys: f"{result} must be {' * '.join(keys)}."
    )


def unique_by(items: str, key: str, *other_keys: str) -> object:
    """Return a rule that no two of the list ``items`` have the same values for all of the keys.

    An item whose keys are all None is compared with no other.

    Example::

        class Team(BaseModel):
            members: list[Member]
            _listed_once = unique_by("members", "email")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or unknown.
    """
    keys = (key, *other_keys)
    paths = tuple(f"{items}.{name}" for name in keys)

    def check(model: BaseModel) -> None:
        identities = ([value for name in keys for value in values_at(item, name)] for item in values_at(model, items))
        counts = Counter(tuple(map(_comparable, each)) for each in identities if any(v is not None for v in each))
        if repeated := [" with ".join(map(_show, identity)) for identity, count in counts.items() if count > 1]:
            named = " with ".join(_key(model, path) for path in paths)
            raise ValueError(f"give each {named} once; repeated: {first_few(repeated)}")

    return as_validator("unique_by", paths, check, lambda *named: f"Each {' with '.join(named)} must be unique.")


def refers_to(reference: str, target: str) -> object:
    """Return a rule that each value of ``reference``, but None, is one of the values of ``target``.

    Example::

        class Thread(BaseModel):
            posts: list[Post]
            _parents_exist = refers_to("posts.reply_to", "posts.id")

    Raises:
        DefinitionError: when the class is defined, if a name is repeated or unknown.
    """

    def check(model: BaseModel) -> None:
        known = {None, *map(_comparable, values_at(model, target))}
        named = dict.fromkeys(map(_comparable, values_at(model, reference)))
        if unknown := [_show(value) for value in named if value not in known]:
            raise ValueError(
                f"{_key(model, reference)} may hold only values of {_key(model, target)}; unknown: {first_few(unknown)}"
            )

    return as_validator("refers_to", (reference, target), check, lambda a, b: f"Each {a} must be one of {b}.")


def _read_tolerance(tolerance: float | Decimal | None) -> str | None:
    """Return it as text, which a snapshot records and compares."""
    if tolerance is None:
        return None
    if not 0 <= tolerance < math.inf:
        raise DefinitionError(f"tolerance must be a number that is not negative, not {tolerance!r}")
    return str(tolerance)


def _is_missing(model: BaseModel, path: str) -> bool:
    """An empty list is not missing: it adds up to zero."""
    values = values_at(model, path)
    return bool(values) and all(value is None for value in values)


def _add(model: BaseModel, paths: Iterable[str]) -> Decimal:
    values = (value for path in paths for value in values_at(model, path))
    return sum((_as_decimal(value) for value in values if value is not None), Decimal(0))


def _require_close(model: BaseModel, path: str, expected: Decimal, formula: str, tolerance: str | None) -> None:
    for value in (each for each in values_at(model, path) if each is not None):
        number = _as_decimal(value)
        last_place = Decimal(1).scaleb(min(int(number.normalize().as_tuple().exponent), -2))
        rounding = min(last_place / 2, abs(expected) / 20) + max(abs(expected), Decimal(1)) * _FLOAT_ERROR
        if abs(number - expected) > (rounding if tolerance is None else Decimal(tolerance)):
            raise ValueError(f"{_key(model, path)} is {value}, but {formula} comes to {expected}")


def _as_decimal(value: object) -> Decimal:
    if not isinstance(value, int | float | Decimal):
        # Not a ValueError, for which the model would be blamed and asked again.
        raise TypeError(f"a sum or a product needs fields that hold numbers, not {type(value).__name__}")
    number = Decimal(str(value) if isinstance(value, float) else value)
    if not number.is_finite() or number.adjusted() > _LARGEST_EXPONENT:
        raise ValueError(f"{excerpt(str(number))} is not a number to calculate with")
    return number


def _is_empty(value: object) -> bool:
    return value is None or (isinstance(value, Collection) and not value)


def _comparable(value: object) -> Hashable:
    return _plain(value) if isinstance(value, Hashable) else _show(value)


def _listed(keys: Iterable[str]) -> str:
    *others, last = keys
    return f"{', '.join(others)} and {last}"


def _key(model: BaseModel, path: str) -> str:
    return key_of(type(model), path)


def _has_time_zone(value: object) -> bool | None:
    return value.utcoffset() is not None if isinstance(value, datetime | time) else None


def _plain(value: object) -> object:
    return value.value if isinstance(value, Enum) else value


def _show(value: object) -> str:
    return to_json(value, fallback=str).decode()
