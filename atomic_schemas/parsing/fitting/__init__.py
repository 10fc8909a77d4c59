"""Fitting: one walk over a value beside its shape, which gives the data to hand to Pydantic."""

from collections.abc import Container
from typing import Any

from atomic_schemas.display import Path
from atomic_schemas.parsing.fitting.containers import fit_items, fit_map
from atomic_schemas.parsing.fitting.records import fit_record
from atomic_schemas.parsing.fitting.reserved_keys import decode_reserved_keys
from atomic_schemas.parsing.fitting.scalars import fit_choice, fit_scalar
from atomic_schemas.parsing.fitting.unions import fit_union
from atomic_schemas.parsing.fitting.walk import Attempt, Fit, Fitter
from atomic_schemas.parsing.options import Target
from atomic_schemas.reading.syntax.limits import TooDeepError
from atomic_schemas.shapes import Choice, Items, Map, Opaque, Record, Scalar, Shape, Union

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
    value: Any, shape: Shape, options: Target | None = None, *, declined: Container[Path] | None = ()
) -> Attempt:
    """Fit a whole answer. ``declined`` holds the paths at which no validator took the raw value; None means all."""
    fit = Fit(_FITTERS, options, declined)
    try:
        return fit.isolate(lambda: fit.apply(decode_reserved_keys(fit, value, ()), shape, ()))
    except RecursionError:
        raise TooDeepError from None
