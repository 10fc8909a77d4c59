"""The path by which ``building`` imports one name of ``annotated_schema``."""

from atomic_schemas.shapes.annotated_schema import SAME_SHAPE as SAME_SHAPE
