"""Contracts built at run time: schemas from data, and the exchange of one request and its response."""

from atomic_schemas.steps.field_model import FieldModel
from atomic_schemas.steps.json_schema import from_json_schema
from atomic_schemas.steps.model_params import ModelParams
from atomic_schemas.steps.operative import Operative
from atomic_schemas.steps.step import Step
from atomic_schemas.steps.step_model import Reason, StepModel

__all__ = ["FieldModel", "ModelParams", "Operative", "Reason", "Step", "StepModel", "from_json_schema"]
