"""One stage, whatever it was made from."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import Parameter
from typing import Any

import atomic_agents
import instructor
from pydantic_core import PydanticSerializationError

from atomic_schemas.compatibility.handover import Handover, read_shape
from atomic_schemas.compatibility.proof.prover import Prover
from atomic_schemas.compatibility.wording import type_text
from atomic_schemas.display import printable
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import Record, descendants
from atomic_schemas.tools import Tool
from atomic_schemas.tools.signatures import read_function

type Reading = tuple[str, Any, Any, Callable[[Any], Any]]
"""A name, an input type, an output type, and the function from the one to the other."""


class Contract:
    """The type of a stage's input or output."""

    def __init__(self, target: Any, role: str) -> None:
        self.target = target
        shape = read_shape(target, role)
        self.text = target.__name__ if inspect.isclass(target) else type_text(shape)
        self._loop = Handover(target, target)

    def checked(self, value: Any) -> Any:
        """Return ``value`` as the type validates it, or raise what that raises."""
        valid = self._loop.producer.validate_python(value)
        # Pydantic trusts an instance, though it may have been built without validation or changed since.
        if self._needs_second_look:
            with suppress(PydanticSerializationError, UnicodeDecodeError):  # `Any` and bytes can hold what JSON cannot.
                self._loop.receive(self._loop.write(valid))
        return valid

    @cached_property
    def _needs_second_look(self) -> bool:
        """Whether the type holds instances, and a good one is certain to be valid a second time."""
        shape = self._loop.given
        return any(isinstance(part, Record) for part in descendants(shape)) and not Prover().compare(shape, shape)


@dataclass(frozen=True)
class Stage:
    number: int
    name: str
    takes: Contract
    gives: Contract
    call: Callable[[Any], Any]

    def __str__(self) -> str:
        return printable(f"stage {self.number} ({self.name})")


def as_stage(source: object, number: int) -> Stage:
    """Return the stage for an agent, a tool or a typed function. Raises ``DefinitionError``."""
    name, takes, gives, call = _read(source)
    return Stage(number, name, Contract(takes, f"input of {name}"), Contract(gives, f"output of {name}"), call)


def _read(source: object) -> Reading:
    if isinstance(source, Tool):
        return source.name, source.input_schema, source.output_schema, source.function
    if isinstance(source, atomic_agents.AtomicAgent):
        call = source.run_async if isinstance(source.client, instructor.AsyncInstructor) else source.run
        return source.name or type(source).__name__, source.input_schema, source.output_schema, call
    if isinstance(source, atomic_agents.BaseTool):
        if atomic_agents.BaseIOSchema in (source.input_schema, source.output_schema):
            raise DefinitionError(f"{type(source).__name__} names no schemas; derive it from BaseTool[Input, Output]")
        return source.config.title or type(source).__name__, source.input_schema, source.output_schema, source.run
    if inspect.isclass(source):
        raise DefinitionError(f"{source.__name__} is a class; a stage is an agent, a tool or a typed function")
    if not callable(source):
        raise DefinitionError(f"a stage is an agent, a tool or a typed function, not {type(source).__name__}")
    return _read_function(source)


def _read_function(function: Callable[..., Any]) -> Reading:
    """A lone parameter takes the whole value. Several, or keyword-only ones, take its fields, as a tool's do."""
    origin = function.func if isinstance(function, partial) else function
    name = getattr(origin, "__name__", type(origin).__name__)
    try:
        signature = inspect.signature(function, eval_str=True)
    except (NameError, AttributeError, SyntaxError, ValueError) as error:
        raise DefinitionError(f"the signature of {name} cannot be read: {error}") from error
    bound = function.keywords if isinstance(function, partial) else {}
    parameters = [each for each in signature.parameters.values() if each.name not in bound]
    if not parameters:
        raise DefinitionError(f"{name} takes no parameter, so nothing can be handed to it")
    if Parameter.empty in (signature.return_annotation, *(each.annotation for each in parameters)):
        raise DefinitionError(f"{name} needs a type annotation on each parameter and on its result")
    if inspect.isgeneratorfunction(origin) or inspect.isasyncgenfunction(origin):
        raise DefinitionError(f"{name} is a generator; a stage returns one result")
    if len(parameters) == 1 and parameters[0].kind in (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD):
        return name, parameters[0].annotation, signature.return_annotation, function
    reading = read_function(function)
    return name, reading.input_schema, signature.return_annotation, reading.function
