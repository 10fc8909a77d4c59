"""A part is anything with an input type, an output type and a way to run. Any part can be a tool or a stage."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter
from typing import Any, Protocol, runtime_checkable

import instructor
from atomic_agents import AtomicAgent, BaseIOSchema, BaseTool
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, SchemaSerializer

from atomic_schemas.checks.compatibility.handover import Handover, read_shape
from atomic_schemas.checks.compatibility.proof.prover import Prover
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import Record, descendants
from atomic_schemas.tools.caller import CallerParameter, caller_parameter
from atomic_schemas.tools.signatures import further_parameters, read_function

_ALLOWED = "a typed function, or an instance of a BaseTool, an AtomicAgent, a Pipeline or an Orchestrator"


@dataclass(frozen=True, slots=True)
class Part:
    """What a ``Toolbox`` and a ``Pipeline`` need to know of a thing, whatever its kind.

    Attributes:
        gives: The output type, or ``Parameter.empty`` if none is declared.
        function: Takes one value of the input type; sync or async.
        parameter: The argument by which a model gives an input that is not a record, such as a text.
        caller: The parameter through which ``function`` also takes the ``OrchestratorRequest``, if it has one.
    """

    name: str
    description: str
    takes: Any
    gives: Any
    function: Callable[..., Any]
    parameter: Parameter | None = None
    caller: CallerParameter | None = None
    needs_approval: bool = False


class Contract:
    """Checks values against a part's input or output type. Raises ``DefinitionError`` for what is no such type."""

    def __init__(self, target: Any, role: str) -> None:
        read_shape(target, role)
        self._round_trip = Handover(target, target)
        # The adapter's own would write null for an infinite number.
        self.serializer = SchemaSerializer(self._round_trip.producer.core_schema, {"ser_json_inf_nan": "constants"})

    def checked(self, value: Any) -> Any:
        """Return ``value`` as the type validates it, or raise what that raises."""
        valid = self._round_trip.producer.validate_python(value)
        # Pydantic trusts an instance, though it may have been built without validation or changed since.
        if self._can_check_again:
            try:
                with suppress(PydanticSerializationError, UnicodeDecodeError):  # `Any` can hold what JSON cannot.
                    self._round_trip.receive(self._round_trip.write(valid))
            except ValidationError as error:
                # A validator may have had a context or sources that are gone by now.
                if any(each["type"] not in ("value_error", "assertion_error") for each in error.errors()):
                    raise
        return valid

    @cached_property
    def _can_check_again(self) -> bool:
        """Whether the type holds instances, and a good one is certain to be valid a second time."""
        shape = self._round_trip.given
        return any(isinstance(part, Record) for part in descendants(shape)) and not Prover().compare(shape, shape)


@runtime_checkable
class _KnowsItsPart(Protocol):
    """Our own kinds, which this module cannot import: ``Tool``, ``Pipeline`` and ``Orchestrator``."""

    def _as_part(self) -> Part: ...


def as_part(source: object, role: str) -> Part:
    """Read something that is to serve as a ``role``, which is "tool" or "stage". Raises ``DefinitionError``."""
    if isinstance(source, AtomicAgent):
        return _of_agent(source)
    if is_mcp_tool(source):
        from atomic_schemas.tools.mcp_tools import adapt_mcp_tool  # The mcp package is slow to load.

        return adapt_mcp_tool(source)
    if isinstance(source, BaseTool):
        return _of_base_tool(source)
    if isinstance(source, _KnowsItsPart) and not inspect.isclass(source):
        return source._as_part()
    typed = read_function(source, role, allowed=_ALLOWED)
    caller = caller_parameter(typed.parameters, typed.label)
    takes, function, parameter = typed.with_one_input(leaving=caller.name if caller else None)
    return Part(typed.name, typed.description, takes, typed.returns, function, parameter, caller)


def is_mcp_tool(source: object) -> bool:
    return isinstance(source, BaseTool) and hasattr(source, "mcp_tool_name")


def _of_base_tool(tool: BaseTool[Any, Any]) -> Part:
    takes, gives = tool.input_schema, tool.output_schema
    if not inspect.isclass(takes) or BaseIOSchema in (takes, gives):
        raise DefinitionError(f"{type(tool).__name__} names no schemas; derive it from BaseTool[Input, Output]")
    name = tool.config.title or type(tool).__name__
    description = tool.config.description or _docstring(takes) or _docstring(type(tool))
    function = _way_to_run(tool)
    caller = caller_parameter(further_parameters(function), f"the tool {name}")
    return Part(name, description, takes, gives, function, caller=caller)


def _way_to_run(tool: Any) -> Any:
    """Only ``run_async`` can be stopped. But an inherited one would pass over a subclass's own ``run``."""
    latest = next(vars(each) for each in (tool, *type(tool).__mro__) if vars(each).keys() & {"run", "run_async"})
    return tool.run_async if "run_async" in latest else tool.run


def _of_agent(agent: AtomicAgent[Any, Any]) -> Part:
    takes, gives, history = agent.input_schema, agent.output_schema, type(agent.history)
    is_subclass = type(agent) is not AtomicAgent
    name = agent.name or (type(agent).__name__ if is_subclass else f"{_stem(takes)}_to_{_stem(gives)}")
    if not isinstance(agent.initial_history, history):
        raise DefinitionError(
            f"Each run of the agent {name} starts from a copy of its initial history, which is no {history.__name__}. "
            "Pass the history in AgentConfig, and give its class a copy() that returns that class"
        )

    def run(message: BaseModel) -> Any:
        return _afresh(agent).run(_narrowed(message, takes))

    async def run_async(message: BaseModel) -> Any:
        return await _afresh(agent).run_async(_narrowed(message, takes))

    of_schemas = f"Takes: {_docstring(takes) or takes.__name__} Gives: {_docstring(gives) or gives.__name__}"
    description = (is_subclass and _docstring(type(agent))) or of_schemas
    is_async = isinstance(agent.client, instructor.AsyncInstructor)
    return Part(name, description, takes, gives, run_async if is_async else run)


def _afresh(agent: AtomicAgent[Any, Any]) -> AtomicAgent[Any, Any]:
    """Return a copy for one call, so that no call sees another's messages, and calls may overlap."""
    own = copy(agent)
    own.history = agent.initial_history.copy()
    return own


def _narrowed(message: BaseModel, schema: type[BaseModel]) -> BaseModel:
    """An agent would send the fields that a subclass adds."""
    if type(message) is schema:
        return message
    return schema.model_construct(**{name: getattr(message, name) for name in schema.model_fields})


def _stem(schema: type) -> str:
    """Return "Search" for ``SearchSchema``, and "Reasoned" for ``Reasoned[Search]``."""
    return schema.__name__.partition("[")[0].removesuffix("Schema")


def _docstring(cls: type) -> str:
    return inspect.cleandoc(cls.__doc__ or "")
