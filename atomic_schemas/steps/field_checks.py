"""Mistakes in a field that Pydantic would let pass until a reply arrives, or for good."""

from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import ConfigDict, TypeAdapter, ValidationError
from pydantic.fields import FieldInfo

from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import Items, Map, Record, Scalar, Shape, members_of
from atomic_schemas.steps.definition import summarise

_ORDER = ("gt", "ge", "lt", "le")
_LENGTH = ("min_length", "max_length")
_NUMBER = (*_ORDER, "multiple_of", "allow_inf_nan")
_DIGITS = ("max_digits", "decimal_places")
_TYPED_CONSTRAINTS = (*_NUMBER, *_DIGITS, *_LENGTH, "pattern")
_RANGES = (("ge", "le"), ("ge", "lt"), ("gt", "le"), ("gt", "lt"), ("min_length", "max_length"))


def check_constraints(options: Mapping[str, Any], shape: Shape) -> None:
    """Refuse a constraint that means nothing for the field's type, and bounds that no value lies between."""
    given = {name: options[name] for name in _TYPED_CONSTRAINTS if options.get(name) is not None}
    for name in given:
        if any(name not in _constraints_of(member) for member in members_of(shape)):
            raise DefinitionError(f"the constraint {name} does not apply to every value of the field's type")
    for low, high in _RANGES:
        if low in given and high in given:
            is_open = low == "gt" or high == "lt"
            if given[low] > given[high] or (is_open and given[low] == given[high]):
                raise DefinitionError(f"no value satisfies both {low}={given[low]} and {high}={given[high]}")


def check_default(field: FieldInfo) -> None:
    """Refuse a default that the field would refuse. None passes, as it is the usual way to say "not given"."""
    if field.is_required() or field.default_factory or field.default is None:
        return
    # In a tuple, a model may stand under a config as any other type does.
    annotation: Any = Annotated[field.annotation, None, *field.metadata]
    adapter = TypeAdapter(tuple[annotation], config=ConfigDict(arbitrary_types_allowed=True))
    try:
        adapter.validate_python((field.default,))
    except ValidationError as error:
        raise DefinitionError(
            f"the default is not valid: {summarise(error).removeprefix('[0]').lstrip(':. ')}"
        ) from None


def _constraints_of(shape: Shape) -> tuple[str, ...]:
    match shape:
        case Scalar(kind="integer" | "number"):
            return _NUMBER
        case Scalar(kind="decimal"):
            return *_NUMBER, *_DIGITS
        case Scalar(kind="string", format="date" | "date-time" | "time" | "duration"):
            return _ORDER
        case Scalar(kind="string"):
            return *_LENGTH, "pattern"
        case Items() | Map():
            return _LENGTH
        case Scalar(kind="boolean") | Record():
            return ()
    return _TYPED_CONSTRAINTS
