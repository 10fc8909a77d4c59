"""What ``FieldModel`` and ``ModelParams`` share: they are frozen data, and a mistake in one is raised at once."""

import copyreg
from collections.abc import Collection, Iterable
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, ValidationError
from pydantic_core import SchemaError

from atomic_schemas.display import did_you_mean, excerpt
from atomic_schemas.errors import DefinitionError, cause_of, one_line, problems_of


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
            raise DefinitionError(f"{owner}: {one_line(problems_of(error))}") from None
        except DefinitionError as error:
            raise DefinitionError(f"{owner}: {error}") from error.__cause__
        except (PydanticUserError, SchemaError, TypeError, ValueError, NameError, RuntimeError) as error:
            raise DefinitionError(f"{owner}: {cause_of(error)}") from error

    def _keywords(self) -> Collection[str]:
        return type(self).model_fields.keys()

    def _check(self) -> None:
        """Raise ``DefinitionError`` for a mistake that the keywords' types do not show."""


def require_known(names: Iterable[str], known: Collection[str], kind: str) -> None:
    """Raise ``DefinitionError`` for the first of ``names`` that is not ``known``."""
    for name in names:
        if name not in known:
            raise DefinitionError(f"unknown {kind} {excerpt(str(name))}{did_you_mean(str(name), known)}")


def require_complete(model: type[BaseModel]) -> type[BaseModel]:
    """Return ``model``, none of whose fields may name a type that does not exist."""
    try:
        if model.model_fields:
            model.model_rebuild(_types_namespace={})
    except NameError as error:
        raise DefinitionError(f"a field's type is not defined: {cause_of(error)}") from None
    return model


def _constraint(options: dict[str, Any]) -> object:
    return Field(**options).metadata[0]


# Pydantic keeps `pattern` and a few other constraints in a local class, which would stop a definition from pickling.
copyreg.pickle(type(_constraint({"pattern": ""})), lambda constraint: (_constraint, (vars(constraint),)))
