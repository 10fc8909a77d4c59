"""A pipeline's stages, whatever they were made from, and the joints between them."""

import inspect
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property
from inspect import Parameter
from types import NoneType
from typing import Any

import atomic_agents
import instructor
from atomic_agents import AtomicAgent
from atomic_agents.context import ChatHistory
from pydantic_core import PydanticSerializationError

from atomic_schemas.checks.compatibility.check import check_handover
from atomic_schemas.checks.compatibility.handover import Handover, read_shape
from atomic_schemas.checks.compatibility.proof.prover import Prover
from atomic_schemas.checks.compatibility.wording import type_text
from atomic_schemas.display import printable
from atomic_schemas.errors import DefinitionError
from atomic_schemas.orchestration.turns import Turns
from atomic_schemas.shapes import Record, descendants
from atomic_schemas.tools import Tool
from atomic_schemas.tools.signatures import TypedFunction, read_function
from atomic_schemas.tools.tool import schemas_of

_histories = threading.Lock()
_turns = Turns()


class Contract:
    """The type of a stage's input or output."""

    def __init__(self, target: Any, role: str) -> None:
        self.target = target
        shape = read_shape(target, role)
        self.text = target.__name__ if inspect.isclass(target) and target is not NoneType else type_text(shape)
        self._round_trip = Handover(target, target)

    def checked(self, value: Any) -> Any:
        """Return ``value`` as the type validates it, or raise what that raises."""
        valid = self._round_trip.producer.validate_python(value)
        # Pydantic trusts an instance, though it may have been built without validation or changed since.
        if self._can_check_again:
            with suppress(PydanticSerializationError, UnicodeDecodeError):  # `Any` and bytes can hold what JSON cannot.
                self._round_trip.receive(self._round_trip.write(valid))
        return valid

    @cached_property
    def _can_check_again(self) -> bool:
        """Whether the type holds instances, and a good one is certain to be valid a second time."""
        shape = self._round_trip.given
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


def _read(source: object) -> tuple[str, Any, Any, Callable[[Any], Any]]:
    """Return a name, an input type, an output type, and the function from the one to the other."""
    if isinstance(source, Tool):
        if source.needs_approval or source.caller:
            raise DefinitionError(f"The tool {source.name} needs an approval or a request, and a pipeline has neither")
        return source.name, source.input_schema, source.output_schema, source.function
    if isinstance(source, atomic_agents.AtomicAgent):
        return source.name or type(source).__name__, source.input_schema, source.output_schema, _shared_run(source)
    if isinstance(source, atomic_agents.BaseTool):
        return source.config.title or type(source).__name__, *schemas_of(source), source.run
    typed = read_function(source, "stage", allowed="an agent, a tool or a typed function")
    takes, call = _input_of(typed)
    if typed.returns is Parameter.empty:
        raise DefinitionError(f"The result of {typed.label} needs a type annotation")
    return typed.name, takes, typed.returns, call


def _input_of(typed: TypedFunction) -> tuple[Any, Callable[[Any], Any]]:
    """A lone parameter takes the whole value. Several, or keyword-only ones, take its fields, as a tool's do."""
    match typed.parameters:
        case []:
            raise DefinitionError(f"The stage {typed.name} takes no parameter, so nothing can be handed to it")
        case [lone] if lone.kind is not Parameter.KEYWORD_ONLY:
            return lone.annotation, typed.function
    return typed.with_one_input()


class Joint:
    """Says what happens to the fields between two stages of a `Pipeline`.

    Example::

        Pipeline(search, Joint(rename={"results": "documents"}, drop=["took_ms"]), summarize)

    Args:
        rename: A new key for a key of the earlier stage's output. Two keys may be swapped.
        drop: Keys that are left out on purpose, and so are not reported as lost.

    Raises:
        DefinitionError: A key is not text, or is both renamed and dropped.
    """

    def __init__(self, *, rename: Mapping[str, str] | None = None, drop: Iterable[str] = ()) -> None:
        renamed, dropped = dict(rename or {}), [drop] if isinstance(drop, str) else list(drop)
        if others := [key for key in (*renamed, *renamed.values(), *dropped) if not isinstance(key, str)]:
            raise DefinitionError(f"a Joint names fields by their keys, which {others[0]!r} is not")
        if both := [key for key in dropped if key in renamed]:
            raise DefinitionError(f"a Joint cannot both rename and drop {both[0]!r}")
        self._renames: dict[str, str | None] = {**renamed, **dict.fromkeys(dropped)}


class Link:
    """A joint between two known stages, and what its check found. Raises ``DefinitionError`` for a wrong rename."""

    def __init__(self, source: Stage, joint: Joint | None, target: Stage) -> None:
        self._handover = Handover(source.gives.target, target.takes.target, joint._renames if joint else None)
        self.compatibility = check_handover(self._handover)

    def carry(self, value: Any) -> Any:
        """Return a checked output of the earlier stage as input for the later one."""
        return value if self._handover.is_direct else self._handover.receive(self._handover.write(value))

    def __str__(self) -> str:
        edits = [f"drop {old}" if new is None else f"{old} as {new}" for old, new in self._handover.renames.items()]
        return ", ".join([self.compatibility.verdict, *edits])


def _shared_run(agent: AtomicAgent[Any, Any]) -> Callable[[Any], Any]:
    """Return the agent's ``run`` or ``run_async``, as a function whose calls may overlap.

    An agent holds the messages of its current call, so each call gets a copy. A history of the user's own making may
    live elsewhere, such as in a database, where a copy would not keep calls apart; so with one they take turns.
    """

    def run(message: Any) -> Any:
        if isinstance(agent.history, ChatHistory):
            with _own_copy(agent, agent.history) as own:
                return own.run(message)
        with _turns.take_blocking(id(agent.history)):
            return agent.run(message)

    async def run_async(message: Any) -> Any:
        if isinstance(agent.history, ChatHistory):
            with _own_copy(agent, agent.history) as own:
                return await own.run_async(message)
        async with _turns.take(id(agent.history)):
            return await agent.run_async(message)

    return run_async if isinstance(agent.client, instructor.AsyncInstructor) else run


@contextmanager
def _own_copy(agent: AtomicAgent[Any, Any], shared: ChatHistory) -> Iterator[AtomicAgent[Any, Any]]:
    """Yield a copy that knows the finished calls. If its call succeeds, what it changed goes back to the agent."""
    with _histories:
        own, history, earlier = copy(agent), copy(shared), list(shared.history)
    own.history, history.history = history, list(earlier)
    attributes = dict(vars(own))
    yield own
    with _histories:
        vars(agent).update({name: value for name, value in vars(own).items() if attributes.get(name) is not value})
        known = set(map(id, earlier))
        trimmed = known - set(map(id, history.history))
        added = [each for each in history.history if id(each) not in known]
        shared.history = [each for each in shared.history if id(each) not in trimmed] + added
        shared.current_turn_id = history.current_turn_id
