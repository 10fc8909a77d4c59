"""What ``FieldModel`` and ``ModelParams`` share: they are frozen data, and a mistake in one is raised at once."""

import copyreg
from collections.abc import Collection, Iterable
from difflib import get_close_matches
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from atomic_schemas.display import at_path, excerpt
from atomic_schemas.errors import DefinitionError


class Definition(BaseModel):
    """Data from which a field or a class is built."""

    model_config = ConfigDict(frozen=True, arbitrary_types_allowed=True)

    def __init__(self, /, **keywords: Any) -> None:
        name = keywords.get("name")
        owner = type(self).__name__ + (f" {excerpt(name)}" if isinstance(name, str) else "")
        try:
            require_known(keywords, self._keywords(), "keyword")
            super().__init__(**keywords)
            self._check()
        except ValidationError as error:
            raise DefinitionError(f"{owner}: {summarise(error)}") from None
        except DefinitionError as error:
            raise DefinitionError(f"{owner}: {error}") from error.__cause__

    def _keywords(self) -> Collection[str]:
        return type(self).model_fields.keys()

    def _check(self) -> None:
        """Raise ``DefinitionError`` for a mistake that the keywords' types do not show."""


def require_known(names: Iterable[str], known: Collection[str], kind: str) -> None:
    """Raise ``DefinitionError`` for the first of ``names`` that is not ``known``."""
    for name in names:
        if name not in known:
            raise DefinitionError(f"unknown {kind} {excerpt(str(name))}{suggestion(str(name), known)}")


def suggestion(name: str, known: Collection[str]) -> str:
    """Return the end of a message about a misspelt name: the closest known one, or a short list in full."""
    if closest := get_close_matches(name, sorted(known), n=1, cutoff=0.75):
        return f"; did you mean {excerpt(closest[0])}?"
    return f"; choose from {', '.join(map(excerpt, known))}" if 0 < len(known) <= 12 else ""


def summarise(error: ValidationError) -> str:
    """Return Pydantic's errors on one line."""
    return "; ".join(at_path(each["loc"], each["msg"].removeprefix("Value error, ")) for each in error.errors())


def _constraint(options: dict[str, Any]) -> object:
    return Field(**options).metadata[0]


# Pydantic keeps `pattern` and a few other constraints in a local class, which would stop a definition from pickling.
copyreg.pickle(type(_constraint({"pattern": ""})), lambda constraint: (_constraint, (vars(constraint),)))
