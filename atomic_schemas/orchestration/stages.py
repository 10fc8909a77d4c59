"""A pipeline's stages: one part, a `Branch` among several, and `Each` over a list."""

import asyncio
import inspect
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass
from enum import Enum
from functools import cached_property, partial
from inspect import Parameter
from types import GenericAlias, NoneType
from typing import Annotated, Any, Literal, Never, Self, cast, get_args, get_origin

from instructor.core import InstructorRetryException
from pydantic import ValidationError
from typing_extensions import is_typeddict

from atomic_schemas.base.callables import is_async
from atomic_schemas.catalog import Reasoned, ToolErrorSchema
from atomic_schemas.checks.compatibility.check import Compatibility, check_handover
from atomic_schemas.checks.compatibility.handover import Handover, read_shape
from atomic_schemas.display import first_few, printable
from atomic_schemas.errors import AtomicSchemasError, DefinitionError, ParseError, problems_of, require_count
from atomic_schemas.orchestration.joints import (
    Joint,
    Renames,
    alternatives_of,
    failures_in,
    is_wrapper,
    success_of,
    text_of,
    union_of,
    unwrapped,
)
from atomic_schemas.tools.caller import OrchestratorRequest
from atomic_schemas.tools.failures import error_in
from atomic_schemas.tools.parts import Contract, Part, as_part
from atomic_schemas.tools.threads import in_thread, side_by_side, wait_for

_PROBLEMS_SHOWN = 5


class PipelineError(AtomicSchemasError, RuntimeError):
    """A stage failed, or its input or output was not valid. An original exception is the ``__cause__``.

    Attributes:
        stage: The name of the stage; inside a `Branch`, an `Each` or another pipeline, that of the innermost.
        number: The place of the outermost in the pipeline, from 1.
        results: The output of each stage before it.
        error: The ``ToolErrorSchema`` that ended the run, if one did.
        finished: Inside an `Each`, the outputs for the items that succeeded, by their index.
    """

    def __init__(self, message: str, stage: str, number: int = 1, results: Sequence[Any] = ()) -> None:
        super().__init__(message, stage)
        self.stage, self.number, self.results = stage, number, tuple(results)
        self.error: ToolErrorSchema | None = None
        self.finished: dict[int, Any] = {}
        self._failure: object = None
        self._place = ""

    def __str__(self) -> str:
        return printable(f"stage {self.number} ({self.stage}{self._place}) {self.args[0]}")


def require_success(value: object, stage: str, fault: str = "failed") -> None:
    """Raise ``PipelineError`` for a ``ToolErrorSchema`` or a failed ``Result``."""
    if error := error_in(value):
        stop = PipelineError(f"{fault}: {error.error}", stage)
        stop.error, stop._failure = error, value
        raise stop


def cause_text(error: BaseException) -> str:
    if isinstance(error, InstructorRetryException) and error.__cause__:
        # Its own text is a dump of every attempt.
        return cause_text(error.__cause__)
    if not isinstance(error, ParseError | ValidationError):
        return f"{type(error).__name__}: {error}"
    problems = error.problems if isinstance(error, ParseError) else problems_of(error)
    listed = first_few(list(map(str, problems)), "; ", most=_PROBLEMS_SHOWN)
    return f"the reply was refused as {error.code}: {listed}" if isinstance(error, ParseError) else listed


@dataclass(frozen=True, slots=True)
class Calling:
    """How one run calls its parts.

    Attributes:
        is_blocking: They run in this very thread, and nothing suspends, so that no event loop is needed.
        request: That of the caller, if the pipeline is a tool.
    """

    is_blocking: bool
    request: OrchestratorRequest | None = None

    async def call(self, part: Part, value: Any) -> Any:
        start = partial(part.function, value, **({part.caller.name: self.request} if part.caller else {}))
        if part.caller and not isinstance(self.request, part.caller.accepts):
            raise TypeError(f"it cannot take a {type(self.request).__name__}")
        # A decorator can hide that a function is async.
        returned = start() if self.is_blocking or is_async(part.function) else await in_thread(start)
        if not inspect.isawaitable(returned):
            return returned
        return wait_for(returned) if self.is_blocking else await returned


class Stage(ABC):
    """One place in a pipeline. It is defined alone, and then `fed` with the type that comes before it.

    Attributes:
        fit: What the check of that hand-over left undecided.
        joint: What becomes of its output in the pipeline that holds it.
        inner: The stages that this one is made of.
    """

    name: str
    description: str
    takes: Any
    gives: Any
    parameter: Parameter | None = None
    fit = Compatibility()
    joint = Joint()
    inner: Sequence["Stage"] = ()

    def __repr__(self) -> str:
        return printable(f"{type(self).__name__}({', '.join(each.name for each in self.inner)})")

    @cached_property
    def is_async(self) -> bool:
        return any(each.is_async for each in self.inner)

    @abstractmethod
    def fed(self, given: Any, renames: Renames) -> Self:
        """Return a copy that takes the successes of the type ``given``. Raises ``DefinitionError`` if it cannot."""

    @abstractmethod
    async def apply(self, value: Any, calling: Calling) -> Any:
        """Return the checked output for a success, or for a failure that it takes. Raises ``PipelineError``."""

    def taken_failure(self, value: Any) -> Any:
        """Return a failure in the form that this stage takes; None if it is no failure, or it takes none."""
        if (error := error_in(value)) is None:
            return None
        kinds = failures_in(self.takes)
        forms = [value, error, *(kind(error=error) for kind in kinds if is_wrapper(kind))]
        return next((each for each in forms if isinstance(each, tuple(kinds))), None)

    def _with(self, **changes: Any) -> Self:
        changed = copy(self)
        vars(changed).update(changes)
        return changed


def as_stages(parts: Iterable[object]) -> list[Stage]:
    """Return a stage for each part, with a number after a name that is taken. Raises ``DefinitionError``."""
    counts: Counter[str] = Counter()
    stages = []
    for part in parts:
        stage = part if isinstance(part, Stage) else _Single(as_part(part, "stage"))
        counts[stage.name] += 1
        name = stage.name if counts[stage.name] == 1 else f"{stage.name}_{counts[stage.name]}"
        stages.append(stage._with(name=name))
    return stages


def findings_text(fit: Compatibility) -> str:
    return str(fit).partition("\n")[2]


class _Single(Stage):
    _handover: Handover | None = None

    def __init__(self, part: Part) -> None:
        if part.needs_approval or (part.caller and NoneType not in part.caller.accepts):
            raise DefinitionError(f"The tool {part.name} needs an approval or a request, and a pipeline has neither")
        if part.gives is Parameter.empty:
            raise DefinitionError(f"The result of the stage {part.name} needs a type annotation")
        read_shape(part.takes, f"input of {part.name}")
        self.name, self.description, self.parameter = part.name, part.description, part.parameter
        self.takes, self.gives = part.takes, part.gives
        self._part, self.is_async = part, is_async(part.function)
        self._output = Contract(part.gives, f"output of {part.name}")
        self._wrong_output = f"did not return a valid {text_of(part.gives)}"
        self._wrapper = next(filter(is_wrapper, alternatives_of(part.takes)), None)
        if self._wrapper and len(alternatives_of(part.takes)) > 1:
            raise DefinitionError(f"The stage {part.name} takes a Result or something else; put the union inside it")

    def fed(self, given: Any, renames: Renames) -> Self:
        taken = success_of(self.takes)
        if given is Never and failures_in(self.takes):
            return self
        if Never in (given, taken):
            raise DefinitionError("one side has nothing but a failure")
        # As JSON, a member could turn into another that has the same fields.
        is_among = get_origin(taken) is not Annotated and all(
            each in alternatives_of(taken) for each in alternatives_of(given)
        )
        handover = Handover(given, given if is_among and not renames else taken, renames)
        fit = check_handover(handover)
        if any(finding.kind != "unknown" for finding in fit.findings):
            raise DefinitionError(findings_text(fit))
        return self._with(_handover=None if handover.is_direct else handover, fit=fit)

    async def apply(self, value: Any, calling: Calling) -> Any:
        fault = "cannot take its input"
        try:
            argument = self.taken_failure(value) or self._taken_success(unwrapped(value))
            fault = "failed"
            returned = await calling.call(self._part, argument)
            fault = self._wrong_output
            # A BaseTool has no way to declare that it may fail.
            output = returned if error_in(returned) else self._output.checked(returned)
        except Exception as error:
            raise PipelineError(f"{fault}: {cause_text(error)}", self.name) from error
        require_success(output, self.name)
        return output

    def _taken_success(self, value: Any) -> Any:
        if self._handover:
            value = self._handover.receive(self._handover.write(value))
        return self._wrapper.model_construct(value=value) if self._wrapper else value


class Branch(Stage):
    """A stage that sends each member of a union to the part that takes it.

    Example::

        Pipeline(router, Joint(pick="answer"), Branch(search, calculate))

    A member goes to the part whose input names its class, or its ``Literal``. If there is none, or there are two, the
    `Pipeline` raises ``DefinitionError`` when it is built.
    """

    def __init__(self, *parts: object) -> None:
        if not parts:
            raise DefinitionError("A Branch needs at least one part.")
        self.name = "Branch"
        self.inner = as_stages(parts)
        self.description = " Or: ".join(each.description for each in self.inner)
        self.takes = union_of(each.takes for each in self.inner)
        self.gives = union_of(each.gives for each in self.inner)
        self._routes: dict[Hashable, Stage] = {}

    def fed(self, given: Any, renames: Renames) -> Self:
        members = alternatives_of(given)
        faults = list(filter(None, (self._fault_with(each, members) for each in members)))
        handlers = [stage.name for stage in self.inner if failures_in(stage.takes)]
        if len(handlers) > 1:
            faults.append(f"{' and '.join(handlers)} could each take a failure")
        if faults:
            raise DefinitionError(printable("; ".join(faults)))
        inner = []
        routes: dict[Hashable, Stage] = {}
        for stage in self.inner:
            own = [member for member in members if _names(stage, member)]
            inner.append(stage.fed(union_of(own), renames) if own else stage)
            routes |= dict.fromkeys(map(_kind, own), inner[-1])
        fit = Compatibility(tuple(finding for each in inner for finding in each.fit.findings))
        return self._with(inner=inner, _routes=routes, fit=fit)

    async def apply(self, value: Any, calling: Calling) -> Any:
        for stage in self.inner:
            if stage.taken_failure(value):
                return await stage.apply(value, calling)
        success = unwrapped(value)
        literals = [Literal[success]] if isinstance(success, str | int | bytes | NoneType | Enum) else []
        for kind in (*literals, *type(success).__mro__):
            if kind in self._routes:
                return await self._routes[kind].apply(value, calling)
        raise PipelineError(f"has no part for a {type(success).__name__}", self.name)

    def _fault_with(self, member: Any, members: Sequence[Any]) -> str | None:
        # A part for `list[Track]` must not get a `list[Cancel]` that happens to have the same fields.
        if _kind(member) in (None, *(_kind(other) for other in members if other != member)):
            return f"a value does not show if it is {text_of(member)}"
        takers = [stage.name for stage in self.inner if _names(stage, member)]
        if len(takers) > 1:
            return f"{' and '.join(takers)} could each take {text_of(member)}"
        is_reasoned = inspect.isclass(member) and issubclass(member, Reasoned)
        hint = ' (to branch on its answer, put Joint(pick="answer") first)' if is_reasoned else ""
        return None if takers else f"no part takes {text_of(member)}{hint}"


def _names(stage: Stage, member: Any) -> bool:
    return _kind(member) in map(_kind, alternatives_of(success_of(stage.takes)))


def _kind(member: Any) -> Hashable:
    """Return the ``Literal`` or the class that all of a member's values have; None if there is none."""
    origin = get_origin(member) or member
    if origin is Annotated:
        return _kind(get_args(member)[0])
    if origin is Literal:
        return cast(Hashable, member)
    if is_typeddict(origin):
        return dict
    is_concrete = inspect.isclass(origin) and origin is not Any and not inspect.isabstract(origin)
    return origin if is_concrete else None


class Each(Stage):
    """A stage that runs a part on each item of a list, and gives the list of its outputs, in the items' order.

    Example::

        Pipeline(search, Joint(pick="results"), Each(summarise, max_concurrency=4))

    Args:
        max_concurrency: How many items run at a time. None is started after one has failed.
    """

    def __init__(self, part: object, *, max_concurrency: int = 1) -> None:
        require_count("max_concurrency", max_concurrency, least=1)
        [stage] = self.inner = as_stages([part])
        self.name, self.description = "Each", f"For each item: {stage.description}"
        self.takes, self.gives = GenericAlias(list, stage.takes), GenericAlias(list, success_of(stage.gives))
        self._max_concurrency = max_concurrency
        self.is_async = max_concurrency > 1 or stage.is_async

    def fed(self, given: Any, renames: Renames) -> Self:
        stage = self.inner[0].fed(success_of(union_of(map(_item_of, alternatives_of(given)))), renames)
        return self._with(inner=[stage], fit=stage.fit)

    async def apply(self, value: Any, calling: Calling) -> Any:
        [stage] = self.inner
        finished: dict[int, Any] = {}
        errors: list[BaseException] = []

        async def run_item(position: int, item: Any) -> None:
            if errors:
                return
            try:
                if not stage.taken_failure(item):
                    require_success(item, stage.name, "was handed a failure")
                finished[position] = unwrapped(await stage.apply(item, calling))
            except PipelineError as error:
                error._place, error.finished = f", at index {position}{error._place}", finished
                errors.append(error)
            except (SystemExit, asyncio.CancelledError) as error:
                # In a task of its own, the one would end the event loop, and the other would go unnoticed.
                errors.insert(0, error)

        jobs = [partial(run_item, *each) for each in enumerate(unwrapped(value))]
        await side_by_side(jobs, self._max_concurrency)
        if errors:
            raise errors[0]
        return [finished[position] for position in range(len(jobs))]


def _item_of(member: Any) -> Any:
    origin, arguments = get_origin(member) or member, get_args(member)
    if origin is Annotated:
        return _item_of(arguments[0])
    if origin not in (list, tuple, Sequence):
        raise DefinitionError(printable(f"Each takes a list, which {text_of(member)} is not"))
    return union_of(each for each in arguments or [Any] if each is not ...)
