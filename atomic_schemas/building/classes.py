"""Making a schema class.

Stored histories give this as the module of every such class. So it must not move, and should hold few names, since each
hides a built class that is called the same.
"""

import keyword
from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel, create_model

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.display import legal_name


def new_class(
    name: str,
    doc: str,
    *,
    bases: tuple[type[BaseModel], ...] = (BaseIOSchema,),
    fields: Mapping[str, Any],
    members: Mapping[str, Any],
    config: Mapping[str, Any],
) -> type[BaseIOSchema]:
    """Return a class with ``fields``, as ``create_model`` takes them, and ``members`` in its body."""
    body: dict[str, Any] = {"__base__": bases, "__config__": dict(config), "__validators__": dict(members), **fields}
    built: type[BaseIOSchema] = create_model(legal_name(name), __doc__=doc, __module__=__name__, **body)
    return built


def is_field_name(name: str) -> bool:
    """Say whether a field can have this name: one that Python can spell, and that hides nothing of the class."""
    return (
        name.isidentifier()
        and not keyword.iskeyword(name)
        and not name.startswith(("_", "model_dump", "model_validate"))
        and name != "Config"
        and not hasattr(BaseIOSchema, name)
    )
