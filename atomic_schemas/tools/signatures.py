"""A tool's name, description and schemas, out of a function's signature and docstring."""

import inspect
from collections.abc import Callable
from functools import partial
from inspect import Parameter
from typing import Annotated, Any, NamedTuple, get_type_hints

import docstring_parser
from pydantic import BaseModel, ConfigDict, Field, PydanticUserError, RootModel, create_model

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.errors import DefinitionError


class Reading(NamedTuple):
    name: str
    description: str
    input_schema: type[BaseModel]
    output_schema: Any
    function: Callable[[Any], Any]


def read_function(function: Callable[..., Any]) -> Reading:
    """Raises ``DefinitionError`` for a function that cannot be described to a model."""
    origin = function.func if isinstance(function, partial) else function
    name = getattr(origin, "__name__", type(origin).__name__)
    definition = origin if inspect.isroutine(origin) else type(origin).__call__
    hints = _hints(name, definition)
    parameters = _open_parameters(name, function, hints)
    docstring = docstring_parser.parse(inspect.getdoc(definition if definition.__doc__ else origin) or "")
    description = (docstring.description or "").strip() or name.replace("_", " ").strip()
    if len(parameters) == 1 and _is_record(hints[parameters[0].name]):
        schema, invoke = hints[parameters[0].name], _caller(function, parameters, lambda record: [record])
    else:
        notes = {each.arg_name: each.description for each in docstring.params}
        schema = _input_schema(name, description, parameters, hints, notes)
        invoke = _caller(function, parameters, lambda record: [getattr(record, _field_name(p)) for p in parameters])
    return Reading(name, description, schema, hints.get("return", Any), invoke)


def is_async(function: Callable[..., Any]) -> bool:
    origin = function.func if isinstance(function, partial) else function
    return inspect.iscoroutinefunction(origin) or inspect.iscoroutinefunction(type(origin).__call__)


def _hints(name: str, definition: Any) -> dict[str, Any]:
    if inspect.isgeneratorfunction(definition) or inspect.isasyncgenfunction(definition):
        raise DefinitionError(f"The tool {name} is a generator; a tool returns one result")
    try:
        return get_type_hints(definition, include_extras=True)
    except (NameError, TypeError) as error:
        raise DefinitionError(f"The annotations of the tool {name} cannot be resolved: {error}") from error


def _open_parameters(name: str, function: Callable[..., Any], hints: dict[str, Any]) -> list[Parameter]:
    """Return the parameters that the model fills. What a ``partial`` binds, such as a user's id, is not one."""
    bound = function.keywords if isinstance(function, partial) else {}
    try:
        parameters = [each for each in inspect.signature(function).parameters.values() if each.name not in bound]
    except ValueError as error:
        raise DefinitionError(f"The tool {name} has no signature; wrap it in a typed function") from error
    for each in parameters:
        if each.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            raise DefinitionError(f"The tool {name} takes {each}; a model needs each parameter named")
        if each.name not in hints:
            raise DefinitionError(f"The parameter {each.name} of the tool {name} needs a type annotation")
    return parameters


def _is_record(annotation: Any) -> bool:
    return inspect.isclass(annotation) and issubclass(annotation, BaseModel) and not issubclass(annotation, RootModel)


def _input_schema(
    name: str, description: str, parameters: list[Parameter], hints: dict[str, Any], notes: dict[str, str | None]
) -> type[BaseModel]:
    fields: dict[str, Any] = {}
    for each in parameters:
        annotation = hints[each.name]
        if note := notes.get(each.name):
            annotation = Annotated[annotation, Field(description=note)]
        if _field_name(each) != each.name:
            annotation = Annotated[annotation, Field(alias=each.name)]
        fields[_field_name(each)] = (annotation, ... if each.default is Parameter.empty else each.default)
    title = "".join(word[:1].upper() + word[1:] for word in name.split("_")) + "Input"
    # Like Python itself, the schema refuses an unknown argument: it may be a dry_run that the tool does not have.
    config = ConfigDict(extra="forbid", serialize_by_alias=True, protected_namespaces=())
    try:
        return create_model(title, __base__=BaseIOSchema, __doc__=description, __config__=config, **fields)
    except PydanticUserError as error:
        raise DefinitionError(f"The tool {name} takes a type with no JSON form: {error}") from error


def _field_name(parameter: Parameter) -> str:
    """A parameter such as ``json``, ``schema`` or ``_id`` cannot be a field's name, so it becomes the alias."""
    is_taken = parameter.name.startswith("_") or hasattr(BaseIOSchema, parameter.name)
    return f"argument_{parameter.name}" if is_taken else parameter.name


def _caller(
    function: Callable[..., Any], parameters: list[Parameter], values_of: Callable[[Any], list[Any]]
) -> Callable[[Any], Any]:
    def call(record: Any) -> Any:
        pairs = list(zip(parameters, values_of(record), strict=True))
        positional = [value for each, value in pairs if each.kind is Parameter.POSITIONAL_ONLY]
        return function(*positional, **{each.name: value for each, value in pairs[len(positional) :]})

    async def call_async(record: Any) -> Any:
        return await call(record)

    return call_async if is_async(function) else call
