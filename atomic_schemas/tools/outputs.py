"""Checks what a tool returned against its output schema."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, RootModel, ValidationError
from pydantic_core import from_json, to_json

from atomic_schemas.shapes import descendants, shape_of
from atomic_schemas.tools.tool import Tool

# These come of decoding or checking a value for the second time, and do not show that it is wrong.
_SECOND_PASS_ERRORS = ("value_error", "assertion_error", "json_type", "json_invalid", "base64_decode")


def checked_output(tool: Tool, returned: Any) -> Any:
    """Return ``returned`` as a value of the output schema that can be sent as JSON. Raises ``ValueError``."""
    output = tool._output.validate_python(returned)
    if isinstance(returned, bool) and not isinstance(output, bool):
        raise ValueError(f"{returned} is not a number")
    to_json(output)
    output_data(tool, output)
    for model in _models_in(returned):
        _check_again(model)
    return output


def output_data(tool: Tool, output: Any) -> Any:
    """Return a checked output as the JSON data that its schema describes."""
    return from_json(tool._output.dump_json(output, by_alias=True))


def output_json_schema(tool: Tool) -> dict[str, Any]:
    return tool._output.json_schema(mode="serialization")


def _models_in(value: Any) -> Iterator[BaseModel]:
    if isinstance(value, BaseModel):
        yield value
        value = dict(value)
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from _models_in(item)


def _check_again(model: BaseModel) -> None:
    """Pydantic trusts an instance, though it may have been changed since, or built without validation."""
    schema = type(model)
    # A before validator expects raw input, which the instance no longer has.
    if any(shape.takes_raw for shape in descendants(shape_of(schema))):
        return
    try:
        schema.model_validate(model.root if isinstance(model, RootModel) else dict(model), by_alias=False, by_name=True)
    except ValidationError as error:
        if any(each["type"] not in _SECOND_PASS_ERRORS and _was_given(model, each) for each in error.errors()):
            raise


def _was_given(model: BaseModel, error: Mapping[str, Any]) -> bool:
    """Pydantic does not check defaults, so ``note: str = None`` is the schema's own choice."""
    return error["type"] == "missing" or not error["loc"] or error["loc"][0] in model.model_fields_set
