"""A type, read once into a small frozen tree that every feature matches on."""

from atomic_schemas.shapes.cache import shape_of, validator_of
from atomic_schemas.shapes.modules import models_in
from atomic_schemas.shapes.nodes import (
    CASE_CHANGES,
    MASKED_SECRETS,
    NO_DEFAULT,
    Check,
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Reference,
    Scalar,
    Shape,
    Union,
    descendants,
    members_of,
    per_shape,
    resolve,
)

__all__ = [
    "CASE_CHANGES",
    "MASKED_SECRETS",
    "NO_DEFAULT",
    "Check",
    "Choice",
    "Field",
    "Items",
    "Map",
    "Opaque",
    "Record",
    "Reference",
    "Scalar",
    "Shape",
    "Union",
    "descendants",
    "members_of",
    "models_in",
    "per_shape",
    "resolve",
    "shape_of",
    "validator_of",
]
