"""A part is anything with an input type, an output type and a way to run. Any part can be a tool or a stage."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from inspect import Parameter
from typing import Any, cast

import instructor
from atomic_agents import AtomicAgent, BaseIOSchema, BaseTool
from pydantic import BaseModel, ValidationError
from pydantic_core import PydanticSerializationError, SchemaSerializer

from atomic_schemas.base.callables import unbound
from atomic_schemas.checks.compatibility.handover import Handover, read_shape
from atomic_schemas.checks.compatibility.proof.prover import Prover
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import Record, descendants
from atomic_schemas.tools.caller import CallerParameter, caller_parameter
from atomic_schemas.tools.signatures import (
    adapted,
    argument_in,
    described,
    further_parameters,
    input_schema,
    is_record,
    read_function,
)

inner_answers: ContextVar[list[Any] | None] = ContextVar("inner_answers", default=None)
"""What agents have answered during the present tool call, if its caller wants to know."""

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
        serializer = SchemaSerializer(self._round_trip.producer.core_schema, {"ser_json_inf_nan": "constants"})
        self.as_data = partial(serializer.to_python, mode="json", by_alias=True, warnings=False)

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


def as_part(source: Any, role: str) -> Part:
    """Read something that is to serve as a ``role``, which is "tool" or "stage". Raises ``DefinitionError``."""
    source = own_form(source)
    if isinstance(source, AtomicAgent):
        return _of_agent(source)
    if isinstance(source, BaseTool):
        return _of_base_tool(source)
    if inspect.isclass(source):
        raise DefinitionError(f"{source.__name__} is a class; a {role} is {_ALLOWED}")
    # Our own kinds, which this module cannot import: Tool, Pipeline and Orchestrator.
    if hasattr(type(source), "_as_part"):
        return cast(Part, source._as_part())
    if not callable(source):
        raise DefinitionError(f"A {role} is {_ALLOWED}, not {type(source).__name__}")
    return _of_function(source, role)


def own_form(source: object) -> object:
    """Return one of atomic-agents' MCP tools as one that will ask its server, and anything else as it is."""
    if not (isinstance(source, BaseTool) and hasattr(source, "mcp_tool_name")):
        return source
    from atomic_schemas.tools.mcp_tools import unlisted_tool  # The mcp package is slow to load.

    return unlisted_tool(source)


def _of_function(function: Callable[..., Any], role: str) -> Part:
    """A lone parameter takes the whole input. Several, or keyword-only ones, take the fields of a model."""
    origin = unbound(function)
    name = getattr(origin, "__name__", type(origin).__name__)
    parameters, gives, docstring = read_function(function, role, name)
    description = (docstring.description or "").strip() or name.replace("_", " ").strip()
    caller = caller_parameter(parameters, f"the {role} {name}")
    inputs = [each for each in parameters if not (caller and each.name == caller.name)]
    fields = [described(each, docstring) for each in inputs]
    match inputs:
        case [lone] if lone.kind is not Parameter.KEYWORD_ONLY or is_record(lone.annotation):
            run = adapted(function, parameters, lambda value, _: value)
            return Part(name, description, lone.annotation, gives, run, fields[0], caller)
    takes = input_schema(name, description, fields)
    return Part(name, description, takes, gives, adapted(function, parameters, argument_in), caller=caller)


def _of_base_tool(tool: BaseTool[Any, Any]) -> Part:
    takes, gives = tool.input_schema, tool.output_schema
    if not inspect.isclass(takes) or BaseIOSchema in (takes, gives):
        raise DefinitionError(f"{type(tool).__name__} names no schemas; derive it from BaseTool[Input, Output]")
    name = tool.config.title or type(tool).__name__
    # A ready schema serves many tools, so its docstring does not say what this one does.
    is_ready = takes.__module__.startswith("atomic_schemas.catalog")
    first, second = (type(tool), takes) if is_ready else (takes, type(tool))
    is_described = tool.config.description or type(tool).tool_description is not BaseTool.tool_description
    description = tool.tool_description if is_described else _docstring(first) or _docstring(second) or name
    function = _way_to_run(tool)
    caller = caller_parameter(further_parameters(function), f"the tool {name}")
    return Part(name, description, takes, gives, function, caller=caller)


def _way_to_run(tool: Any) -> Any:
    """Only ``run_async`` can be stopped. But an inherited one would pass over a subclass's own ``run``."""
    latest = next(vars(each) for each in (tool, *type(tool).__mro__) if vars(each).keys() & {"run", "run_async"})
    return tool.run_async if "run_async" in latest else tool.run


def report_answer[T](answer: T) -> T:
    """Tell whoever waits for the present tool call that a model wrote ``answer``, and return it."""
    if (answers := inner_answers.get()) is not None:
        answers.append(answer)
    return answer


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
        return report_answer(_afresh(agent).run(_narrowed(message, takes)))

    async def run_async(message: BaseModel) -> Any:
        return report_answer(await _afresh(agent).run_async(_narrowed(message, takes)))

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
