"""The recipes of an Operative's request and response, put together from what the caller gives."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from atomic_schemas.errors import DefinitionError
from atomic_schemas.steps.model_params import ModelParams
from atomic_schemas.steps.step_model import StepModel

_JOINED_LISTS = ("field_models", "exclude_fields")
_JOINED_MAPS = ("parameter_fields", "field_descriptions", "config_dict", "validators")


def extended(recipe: ModelParams | None, **additions: Any) -> dict[str, Any]:
    """Return the keywords of ``recipe`` with more: lists and dicts are joined, and any other value replaces."""
    if not isinstance(recipe, ModelParams | None):
        raise DefinitionError(f"A recipe must be a ModelParams, not {recipe!r}")
    keywords = {name: value for name, value in recipe if name in recipe.model_fields_set} if recipe else {}
    for name, value in additions.items():
        if name in _JOINED_LISTS and isinstance(value, list | tuple):
            keywords[name] = (*keywords.get(name, ()), *value)
        elif name in _JOINED_MAPS and isinstance(value, Mapping):
            keywords[name] = {**keywords.get(name, {}), **value}
        elif value is not None and value is not ModelParams.model_fields[name].default:
            keywords[name] = value
    return keywords


def with_step_fields(keywords: dict[str, Any], names: list[str]) -> dict[str, Any]:
    """Add fields of ``StepModel`` to a recipe's keywords. As parameter fields, they give way to the caller's own."""
    own = keywords.get("parameter_fields", {})
    if not isinstance(own, Mapping):
        return keywords
    added = {name: StepModel.model_fields[name] for name in names if name not in own}
    return {**keywords, "parameter_fields": {**own, **added}}


def response_recipe(request_type: type[BaseModel], recipe: ModelParams | None, **additions: Any) -> ModelParams:
    """Return a recipe with every field of the request, unless it is excluded by name."""
    keywords = extended(recipe, **additions)
    keywords.setdefault("name", f"{request_type.__name__}Response")
    if not issubclass(keywords.setdefault("base_type", request_type), request_type):
        keywords["parameter_fields"] = {**request_type.model_fields, **keywords.get("parameter_fields", {})}
    has_actions = "action_requests" in request_type.model_fields
    return ModelParams(**with_step_fields(keywords, ["action_responses"] if has_actions else []))


def require_model(model: Any, keyword: str, *, extending: type[BaseModel] = BaseModel) -> type[BaseModel]:
    """Return ``model``, which must be a Pydantic class with every field of ``extending``."""
    if not (isinstance(model, type) and issubclass(model, BaseModel)):
        raise DefinitionError(f"{keyword} must be a Pydantic model class, not {model!r}")
    if lost := [name for name in extending.model_fields if name not in model.model_fields]:
        raise DefinitionError(f"{keyword} lacks {lost[0]}, a field of the request; use exclude_fields to leave it out")
    return model
