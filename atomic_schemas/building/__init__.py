"""Schema classes built at run time: from a recipe of fields, or from a JSON Schema."""

from atomic_schemas.building.field_model import FieldModel
from atomic_schemas.building.json_schema.builder import from_json_schema
from atomic_schemas.building.model_params import ModelParams

__all__ = ["FieldModel", "ModelParams", "from_json_schema"]
