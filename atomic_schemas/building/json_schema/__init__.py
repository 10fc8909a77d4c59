"""Schema classes from JSON Schema: ``reading`` reads it, ``builder`` makes types, and ``checking`` judges values."""

from atomic_schemas.building.json_schema.builder import from_json_schema

__all__ = ["from_json_schema"]
