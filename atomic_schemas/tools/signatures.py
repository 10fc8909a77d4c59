"""The one reader of a function's signature and docstring, and the input schema that they describe.

Saved histories name the input schemas by this module.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import suppress
from inspect import Parameter
from types import SimpleNamespace
from typing import Annotated, Any, get_type_hints

from docstring_parser import Docstring, parse
from pydantic import BaseModel, ConfigDict, Field, RootModel, create_model

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.base.callables import is_async, open_parameters, unbound
from atomic_schemas.errors import DefinitionError, defining
from atomic_schemas.shapes import require_type
from atomic_schemas.shapes.declarations import description_in

_UNRESOLVED = (NameError, AttributeError, SyntaxError, TypeError, ValueError)


def read_function(function: Callable[..., Any], role: str, name: str) -> tuple[list[Parameter], Any, Docstring]:
    """Return the open parameters with their types resolved, the result's type if it has one, and the docstring.

    Raises:
        DefinitionError: The function cannot serve as a ``role``, such as "tool".
    """
    origin, label = unbound(function), f"the {role} {name}"
    definition = origin if inspect.isroutine(origin) else type(origin).__call__
    if inspect.isgeneratorfunction(definition) or inspect.isasyncgenfunction(definition):
        raise DefinitionError(f"The {role} {name} is a generator; a {role} returns one result")
    if (parameters := open_parameters(function)) is None:
        raise DefinitionError(f"The {role} {name} has no signature; wrap it in a typed function")
    try:
        parameters = [each.replace(annotation=_type_of(each.annotation, function)) for each in parameters]
        gives = _type_of(inspect.signature(function).return_annotation, function)
    except _UNRESOLVED as error:
        raise DefinitionError(f"The annotations of {label} cannot be resolved: {error}") from error
    for each in parameters:
        if each.kind in (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD):
            raise DefinitionError(f"The {role} {name} takes {each}; a {role} needs each parameter named")
        if each.annotation is Parameter.empty:
            raise DefinitionError(f"The parameter {each.name} of {label} needs a type annotation")
        require_type(each.annotation, f"annotation of the parameter {each.name} of {label}")
    return parameters, gives, parse(inspect.getdoc(definition if definition.__doc__ else origin) or "")


def further_parameters(function: Callable[..., Any]) -> Iterator[Parameter]:
    """Give those of the parameters after the first whose types can be resolved."""
    for each in (open_parameters(function) or [])[1:]:
        with suppress(*_UNRESOLVED):
            yield each.replace(annotation=_type_of(each.annotation, function))


def _type_of(annotation: Any, function: Callable[..., Any]) -> Any:
    """Resolve the names in an annotation where the function was written, behind any decorator."""
    origin = inspect.unwrap(unbound(function))
    definition = origin if inspect.isroutine(origin) else inspect.unwrap(type(origin).__call__)
    holder = SimpleNamespace(__annotations__={"type": annotation})
    return get_type_hints(holder, getattr(definition, "__globals__", {}), include_extras=True)["type"]


def is_record(annotation: Any) -> bool:
    return inspect.isclass(annotation) and issubclass(annotation, BaseModel) and not issubclass(annotation, RootModel)


def input_schema(name: str, description: str, parameters: list[Parameter]) -> type[BaseModel]:
    """Return a model with a field for each parameter."""
    fields: dict[str, Any] = {_field_name(each): _field(each) for each in parameters}
    title = "".join(word[:1].upper() + word[1:] for word in name.split("_")) + "Input"
    # Like Python itself, the schema refuses an unknown argument: it may be a dry_run that the tool does not have.
    config = ConfigDict(extra="forbid", serialize_by_alias=True, protected_namespaces=())
    with defining(f"A parameter of {name} has a type with no JSON form"):
        return create_model(title, __base__=BaseIOSchema, __doc__=description, __config__=config, **fields)


def argument_in(record: BaseModel, parameter: Parameter) -> Any:
    """Return a parameter's value from an instance of its `input_schema`."""
    return getattr(record, _field_name(parameter))


def described(parameter: Parameter, docstring: Docstring) -> Parameter:
    """Words in the annotation, as a text, a ``Doc`` or a ``Field``, come before those in the docstring."""
    documented = (each.description for each in docstring.params if each.arg_name == parameter.name)
    description = description_in(None, getattr(parameter.annotation, "__metadata__", ())) or next(documented, None)
    if not description:
        return parameter
    return parameter.replace(annotation=Annotated[parameter.annotation, Field(description=description)])


def _field(parameter: Parameter) -> tuple[Any, Any]:
    annotation = parameter.annotation
    if _field_name(parameter) != parameter.name:
        annotation = Annotated[annotation, Field(alias=parameter.name)]
    return annotation, ... if parameter.default is Parameter.empty else parameter.default


def _field_name(parameter: Parameter) -> str:
    """A parameter such as ``json``, ``schema`` or ``_id`` cannot be a field's name, so it becomes the alias."""
    is_taken = parameter.name.startswith("_") or hasattr(BaseIOSchema, parameter.name)
    return f"argument_{parameter.name}" if is_taken else parameter.name


def adapted(
    function: Callable[..., Any], parameters: list[Parameter], value_of: Callable[[Any, Parameter], Any]
) -> Callable[..., Any]:
    """Return ``function`` as one of a single value, in which ``value_of`` finds each argument that is not given."""

    def call(record: Any, /, **given: Any) -> Any:
        by_name = {each.name: value_of(record, each) for each in parameters if each.name not in given} | given
        by_position = [by_name.pop(each.name) for each in parameters if each.kind is Parameter.POSITIONAL_ONLY]
        return function(*by_position, **by_name)

    async def call_async(record: Any, /, **given: Any) -> Any:
        return await call(record, **given)

    return call_async if is_async(function) else call
