"""Which function fits each kind of shape."""

from collections.abc import Container
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.parsing.choices import fit_choice
from atomic_schemas.parsing.fit import Attempt, Fit, Fitter
from atomic_schemas.parsing.lists import fit_items
from atomic_schemas.parsing.maps import fit_map
from atomic_schemas.parsing.records import fit_record
from atomic_schemas.parsing.reserved_keys import decode_reserved_keys
from atomic_schemas.parsing.scalars import fit_scalar
from atomic_schemas.parsing.unions import fit_union
from atomic_schemas.shapes import Choice, Items, Map, Opaque, Record, Scalar, Shape, Union
from atomic_schemas.syntax.limits import TooDeepError

_FITTERS: dict[type, Fitter] = {
    Scalar: fit_scalar,
    Choice: fit_choice,
    Items: fit_items,
    Map: fit_map,
    Record: fit_record,
    Union: fit_union,
    Opaque: lambda fit, value, _, path: fit.plain(value, path),
}


def fit_value(
    value: Any, shape: Shape, *, salvage: bool = False, declined: Container[Path] = (), decode: bool = True
) -> Attempt:
    """Fit a whole answer. ``declined`` holds the paths at which the user's validators did not take the raw value."""
    fit = Fit(_FITTERS, salvage=salvage, declined=declined)
    try:
        return fit.aside(lambda: fit.apply(decode_reserved_keys(fit, value, ()) if decode else value, shape, ()))
    except RecursionError:
        raise TooDeepError from None
