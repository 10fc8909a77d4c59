"""`Pipeline`: putting the stages together, running them, and drawing them."""

import inspect
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from instructor.core import InstructorRetryException
from pydantic import ValidationError
from rich.cells import cell_len

from atomic_schemas.display import first_few, printable
from atomic_schemas.errors import AtomicSchemasError, DefinitionError, ParseError, Problem, problems_of
from atomic_schemas.orchestration.stages import Joint, Link, Stage, as_stage
from atomic_schemas.tools.signatures import is_async
from atomic_schemas.tools.threads import in_thread, wait_for

_PROBLEMS_SHOWN = 5
_HEADINGS = ("#", "Stage", "Takes", "Gives", "Fits the next")
# Mermaid reads quotes, HTML, Markdown and "fa:" icons inside a label, so all but the plainest characters are escaped.
_NOT_PLAIN = re.compile(r"[^\w ,]|(?<![^\W_])_|_(?![^\W_])")


class PipelineError(AtomicSchemasError, RuntimeError):
    """A stage failed, or its input or output was not valid. The original error is the ``__cause__``.

    Attributes:
        stage: The name of the stage.
        number: Its place in the pipeline, from 1.
        results: The output of each stage before it.
    """

    def __init__(self, message: str, stage: str, number: int, results: Sequence[Any]) -> None:
        self.stage = stage
        self.number = number
        self.results = tuple(results)
        super().__init__(message, stage, number, self.results)

    def __str__(self) -> str:
        return str(self.args[0])


class Pipeline:
    """Agents, tools and typed functions, each of which takes what the one before it gives.

    Example::

        pipeline = Pipeline(planner, search, Joint(rename={"results": "documents"}), writer)
        answer = pipeline.run({"question": "Who wrote Emma?"})

    Args:
        stages: `AtomicAgent` and `BaseTool` instances and typed functions, sync or async. A `Joint` between two of them
            renames or drops fields; for any other adaptation, put a function between them.
        strict: Also refuse a joint that cannot be decided, which is otherwise left to the validation at run time.

    Raises:
        DefinitionError: A stage cannot be read, or a joint can refuse or lose data. It lists every such fault.
    """

    def __init__(self, *stages: object, strict: bool = False) -> None:
        self._stages, joints, faults = _read_stages(stages)
        self._links: list[Link] = []
        for source, target in pairwise(self._stages):
            # A gap in the numbers is a stage that could not be read.
            if target.number == source.number + 1:
                faults += self._join(source, joints.get(source.number), target, strict=strict)
        if faults:
            raise DefinitionError("\n".join(["The pipeline does not fit together.", *faults]))

    def run(self, value: Any) -> Any:
        """Return the last stage's output for ``value``: an instance of the first stage's input type, or data for one.

        Raises:
            PipelineError: A stage raised an exception, or an input or output was not valid.
        """
        if any(is_async(stage.call) for stage in self._stages):
            return wait_for(self.run_async(value))
        results: list[Any] = []
        for stage in self._stages:
            argument = self._input(stage, value, results)
            with _Blaming(stage, "failed", results):
                returned = stage.call(argument)
                returned = wait_for(_awaited(returned)) if inspect.isawaitable(returned) else returned
            results.append(_output(stage, returned, results))
        return results[-1]

    async def run_async(self, value: Any) -> Any:
        """Like `run`. A sync stage runs in a thread, so that it does not block the event loop."""
        results: list[Any] = []
        for stage in self._stages:
            call = partial(stage.call, self._input(stage, value, results))
            with _Blaming(stage, "failed", results):
                returned = await _awaited(call() if is_async(stage.call) else await in_thread(call))
            results.append(_output(stage, returned, results))
        return results[-1]

    def mermaid(self) -> str:
        """Return the pipeline as a Mermaid flowchart."""
        return _flowchart(self._stages, self._links)

    def __str__(self) -> str:
        return _table(self._stages, self._links)

    def __repr__(self) -> str:
        return printable(f"Pipeline({', '.join(stage.name for stage in self._stages)})")

    def _join(self, source: Stage, joint: Joint | None, target: Stage, *, strict: bool) -> list[str]:
        """Add a link, and return the lines that say what is wrong with it."""
        heading = printable(f"From {source} to {target}, {source.gives.text} to {target.takes.text}:")
        try:
            self._links.append(Link(source, joint, target))
        except DefinitionError as error:
            return [heading, f"- {error}"]
        result = self._links[-1].compatibility
        is_faulty = any(strict or finding.kind != "unknown" for finding in result.findings)
        return [heading, *str(result).splitlines()[1:]] if is_faulty else []

    def _input(self, stage: Stage, value: Any, results: list[Any]) -> Any:
        with _Blaming(stage, "cannot take its input", results):
            return self._links[len(results) - 1].carry(results[-1]) if results else stage.takes.checked(value)


def _read_stages(parts: Sequence[object]) -> tuple[list[Stage], dict[int, Joint], list[str]]:
    """Return the stages that can be read, the joint after each stage's number, and the faults."""
    if not parts:
        raise DefinitionError("A pipeline needs at least one stage.")
    stages, joints, faults, number = [], {}, [], 0
    for position, part in enumerate(parts):
        if isinstance(part, Joint):
            is_at_an_end = number == 0 or position == len(parts) - 1
            if is_at_an_end or number in joints:
                faults.append(f"Argument {position + 1}: a Joint must stand alone between two stages.")
            joints[number] = part
            continue
        number += 1
        try:
            stages.append(as_stage(part, number))
        except DefinitionError as error:
            faults.append(printable(f"Stage {number}: {error}"))
    return stages, joints, faults


def _output(stage: Stage, returned: Any, results: list[Any]) -> Any:
    with _Blaming(stage, f"did not return a valid {stage.gives.text}", results):
        return stage.gives.checked(returned)


async def _awaited(returned: Any) -> Any:
    # A decorator can hide that a function is async.
    return await returned if inspect.isawaitable(returned) else returned


@dataclass(frozen=True)
class _Blaming:
    """Turns an exception into a ``PipelineError``. With ``contextmanager``, a ``StopIteration`` would get through."""

    stage: Stage
    fault: str
    results: list[Any]

    def __enter__(self) -> None:
        pass

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> None:
        if isinstance(error, Exception):
            message = printable(f"{self.stage} {self.fault}: {_cause_text(error)}")
            raise PipelineError(message, self.stage.name, self.stage.number, self.results) from error


def _cause_text(error: BaseException) -> str:
    if isinstance(error, InstructorRetryException) and error.__cause__:
        # Its own text is a dump of every attempt.
        return _cause_text(error.__cause__)
    if isinstance(error, ParseError):
        return f"the reply was refused as {error.code}: {_listed(error.problems)}"
    return _listed(problems_of(error)) if isinstance(error, ValidationError) else f"{type(error).__name__}: {error}"


def _listed(problems: Sequence[Problem]) -> str:
    return first_few(list(map(str, problems)), "; ", most=_PROBLEMS_SHOWN)


def _table(stages: Sequence[Stage], links: Sequence[Link]) -> str:
    """Return a row for each stage, and below them whatever could not be decided."""
    joints = [*map(str, links), ""]
    cells = [
        (str(each.number), each.name, each.takes.text, each.gives.text, joint)
        for each, joint in zip(stages, joints, strict=True)
    ]
    rows = [_HEADINGS, *(tuple(map(printable, row)) for row in cells)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(_padded, row, widths)).rstrip() for row in rows]
    for stage, link in zip(stages, links, strict=False):
        lines += [f"Unknown after {stage}: {finding}" for finding in link.compatibility.findings]
    return "\n".join(lines)


def _flowchart(stages: Sequence[Stage], links: Sequence[Link]) -> str:
    """Return a flowchart in which a joint that is not proven is dotted."""
    lines = [f"input([{_label(stages[0].takes.text)}])"]
    lines += [f"stage{stage.number}[{_label(stage.name)}]" for stage in stages]
    lines += [f"output([{_label(stages[-1].gives.text)}])", "input --> stage1"]
    for stage, link in zip(stages, links, strict=False):
        arrow = "-->" if link.compatibility.verdict == "yes" else "-.->"
        lines.append(f"stage{stage.number} {arrow}|{_label(f'{stage.gives.text}, {link}')}| stage{stage.number + 1}")
    lines.append(f"stage{len(stages)} --> output")
    return "\n    ".join(["flowchart LR", *lines])


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - cell_len(cell))


def _label(text: str) -> str:
    return '"' + _NOT_PLAIN.sub(lambda match: f"#{ord(match[0])};", printable(text)) + '"'
