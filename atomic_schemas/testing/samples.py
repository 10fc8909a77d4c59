"""Seeded sample instances of a schema."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from atomic_schemas.errors import DefinitionError
from atomic_schemas.parsing import try_parse
from atomic_schemas.shapes import shape_of
from atomic_schemas.testing.sample_data import SampleData

if TYPE_CHECKING:
    from typing_extensions import TypeForm

# Validators cannot be read, only tried; a rule such as "exactly one of" passes every few draws.
_DRAWS = 300


def sample[T](target: TypeForm[T], *, seed: int = 0, **fields: Any) -> T:
    """Return a valid instance of ``target``; the same one for the same seed.

    Data is drawn within the type's constraints until its validators accept it. Give as ``fields`` the values that
    matter to a test, or that a validator wants and chance will not find.

    >>> sample(list[bool], seed=1) == sample(list[bool], seed=1)
    True

    Raises:
        DefinitionError: No draw was valid. The message says which fields to give.
    """
    draw = SampleData(seed)
    for _ in range(_DRAWS):
        data = draw.value(shape_of(target), given=fields)
        result = try_parse(data, target, keys="same", unknown_keys="refuse")
        if result.ok:
            value: T = result.value
            return value
        problems = result.error.problems
        draw.avoid(problem.path for problem in problems)
    listed = "; ".join(map(str, problems[:5]))
    raise DefinitionError(f"No valid sample of {target!r} was found ({listed}). Pass such fields by keyword.")
