"""`Pipeline`: putting the stages together, and running them."""

from collections.abc import Sequence
from inspect import Parameter
from itertools import pairwise, zip_longest
from types import NoneType
from typing import Any, Self

from atomic_schemas.display import printable
from atomic_schemas.errors import DefinitionError
from atomic_schemas.orchestration import drawing
from atomic_schemas.orchestration.joints import Joint, Renames, success_of, text_of
from atomic_schemas.orchestration.stages import (
    Calling,
    PipelineError,
    Stage,
    as_stages,
    cause_text,
    findings_text,
    require_success,
)
from atomic_schemas.tools.caller import CallerParameter, OrchestratorRequest
from atomic_schemas.tools.parts import Contract, Part
from atomic_schemas.tools.threads import run_blocking, wait_for


class Pipeline(Stage):
    """Parts in a fixed order, each of which takes what the one before it gives.

    Example::

        pipeline = Pipeline(planner, search, Joint(rename={"results": "documents"}), writer)
        answer = pipeline.run({"question": "Who wrote Emma?"})

    Args:
        stages: Typed functions, tools, agents, orchestrators and pipelines, sync or async; a `Branch`; an `Each`.
            A `Joint` after one picks, renames or drops fields; for any other adaptation, put a function there.
        strict: Also refuse a joint that cannot be decided, which is otherwise left to the validation at run time.
        name: What it is called as a tool or a stage; by default, after its stages.
        description: What a model is told of it as a tool; by default, its stages' descriptions.

    Raises:
        DefinitionError: A stage cannot be read, or a joint can refuse or lose data. It lists every joint's faults.
    """

    def __init__(self, *stages: object, strict: bool = False, name: str = "", description: str = "") -> None:
        self.inner = _joined(_read_stages(stages), strict=strict)
        first, last = self.inner[0], self.inner[-1]
        self.name = name or "_then_".join(each.name for each in self.inner)
        self.description = description or " Then: ".join(each.description for each in self.inner)
        self.takes, self.parameter, self.gives = first.takes, first.parameter, last.joint._gives(last.gives)
        self._input = Contract(self.takes, f"input of {first.name}")

    def run(self, value: Any) -> Any:
        """Return the last stage's output for ``value``: an instance of the first stage's input type, or data for one.

        Raises:
            PipelineError: A stage failed, or an input or output was not valid.
        """
        if self.is_async:
            return wait_for(self.run_async(value))
        return run_blocking(self.apply(self._checked(value), Calling(is_blocking=True)))

    async def run_async(self, value: Any) -> Any:
        """Like `run`. A sync stage runs in a thread, so that it does not block the event loop."""
        return await self.apply(self._checked(value), Calling(is_blocking=False))

    def mermaid(self) -> str:
        """Return the pipeline as a Mermaid flowchart."""
        return drawing.flowchart(self)

    def __str__(self) -> str:
        return drawing.table(self)

    def fed(self, given: Any, renames: Renames) -> Self:
        first = self.inner[0].fed(given, renames)
        return self._with(inner=[first, *self.inner[1:]], fit=first.fit)

    async def apply(self, value: Any, calling: Calling) -> Any:
        results: list[Any] = []
        for stage, following in zip_longest(self.inner, self.inner[1:]):
            try:
                output = await stage.apply(value, calling)
                value = stage.joint._carry(output)
                require_success(value, stage.name)
            except PipelineError as error:
                if not (following and following.taken_failure(error._failure)):
                    error.number, error.results = len(results) + 1, tuple(results)
                    raise
                output = value = error._failure
            results.append(output)
        return value

    def _checked(self, value: Any) -> Any:
        try:
            return self._input.checked(value)
        except Exception as error:
            raise PipelineError(f"cannot take its input: {cause_text(error)}", self.inner[0].name) from error

    def _as_part(self) -> Part:
        """A tool's arguments have been validated already, and its failure is its result."""

        async def run_async(value: Any, request: OrchestratorRequest | None) -> Any:
            try:
                return await self.apply(value, Calling(not self.is_async, request))
            except PipelineError as failure:
                if failure.error is None:
                    raise
                return failure.error

        def run(value: Any, request: OrchestratorRequest | None) -> Any:
            return run_blocking(run_async(value, request))

        parameter = self.parameter or Parameter("value", Parameter.KEYWORD_ONLY, annotation=self.takes)
        caller = CallerParameter("request", (OrchestratorRequest, NoneType))
        function = run_async if self.is_async else run
        return Part(self.name, self.description, self.takes, self.gives, function, parameter, caller)


def _read_stages(arguments: Sequence[object]) -> list[Stage]:
    """Return the stages, each with the joint after it. Raises ``DefinitionError``."""
    if not arguments:
        raise DefinitionError("A pipeline needs at least one stage.")
    stages = as_stages(each for each in arguments if not isinstance(each, Joint))
    joints = []
    for position, (argument, following) in enumerate(pairwise([*arguments, None]), 1):
        if not isinstance(argument, Joint):
            joints.append(following if isinstance(following, Joint) else Joint())
        elif position == 1 or isinstance(following, Joint) or (following is None and argument._renames):
            raise DefinitionError(f"Argument {position}: a Joint goes alone between two stages, or picks last.")
    return [stage._with(joint=joint) for stage, joint in zip(stages, joints, strict=True)]


def _joined(stages: Sequence[Stage], *, strict: bool) -> list[Stage]:
    """Return each stage, fed by the one before it. Raises one ``DefinitionError`` for all the faults."""
    joined, faults = [], []
    for number, (source, stage) in enumerate(zip([None, *stages], stages, strict=False), 1):
        # The first is fed what it asks for.
        joint, given = (source.joint, source.gives) if source else (Joint(), stage.takes)
        try:
            given = joint._gives(given)
            joined.append(stage.fed(success_of(given), joint._renames))
            if strict and not joined[-1].fit:
                raise DefinitionError(findings_text(joined[-1].fit))
        except DefinitionError as error:
            origin = f"stage {number - 1} ({source.name})" if source else "the input"
            heading = f"From {origin} to stage {number} ({stage.name}), {text_of(given)} to {text_of(stage.takes)}:"
            faults += [printable(heading), f"- {str(error).removeprefix('- ')}"]
    if faults:
        raise DefinitionError("\n".join(["The pipeline does not fit together.", *faults]))
    return joined
