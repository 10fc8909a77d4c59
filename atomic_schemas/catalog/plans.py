"""Plans whose steps can really be carried out in some order."""

import heapq
from collections import Counter
from graphlib import CycleError, TopologicalSorter

from pydantic import Field, field_validator

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.display import excerpt, first_few
from atomic_schemas.fields import NonBlankText


class PlanStepSchema(BaseIOSchema):
    """One step of a plan."""

    id: NonBlankText = Field(description="A short name that no other step has")
    description: NonBlankText = Field(description="What to do")
    depends_on: list[str] = Field(default_factory=list, description="The ids of the steps that must finish first")


class PlanSchema(BaseIOSchema):
    """A goal, and the steps that reach it."""

    goal: NonBlankText = Field(description="What the plan achieves")
    steps: list[PlanStepSchema] = Field(
        min_length=1, description="The steps; none may depend on itself, directly or through others"
    )

    @field_validator("steps")
    @classmethod
    def _check_steps(cls, steps: list[PlanStepSchema]) -> list[PlanStepSchema]:
        _prepare_order(steps)
        return steps

    def ordered_steps(self) -> list[PlanStepSchema]:
        """Return the steps so that each follows those it depends on; of those ready, the first listed goes first.

        Raises:
            ValueError: if the steps were changed after validation, and now have no such order.
        """
        sorter = _prepare_order(self.steps)
        ready: list[int] = []
        result = []
        while sorter.is_active():
            for position in sorter.get_ready():
                heapq.heappush(ready, position)
            first = heapq.heappop(ready)
            sorter.done(first)
            result.append(self.steps[first])
        return result


def _prepare_order(steps: list[PlanStepSchema]) -> TopologicalSorter[int]:
    """Return a sorter over the positions of the steps. It does not recurse, so a chain may be of any length."""
    _check_ids(steps)
    positions = {step.id: position for position, step in enumerate(steps)}
    sorter = TopologicalSorter({positions[step.id]: [positions[name] for name in step.depends_on] for step in steps})
    try:
        sorter.prepare()
    except CycleError as error:
        # graphlib lists each step before the one that depends on it.
        cycle = [excerpt(steps[position].id) for position in reversed(error.args[1])]
        raise ValueError(f"the dependencies form a cycle: {first_few(cycle, ' needs ')}; remove one of them") from None
    return sorter


def _check_ids(steps: list[PlanStepSchema]) -> None:
    counts = Counter(step.id for step in steps)
    if repeated := [excerpt(name) for name, count in counts.items() if count > 1]:
        raise ValueError(f"give each step an id of its own; repeated: {first_few(repeated)}")
    if unknown := [excerpt(name) for step in steps for name in step.depends_on if name not in counts]:
        raise ValueError(f"depends_on may hold only ids of steps in this plan; unknown: {first_few(unknown)}")
