import pytest
from pydantic import ValidationError

from atomic_schemas import PlanSchema

LONG = 5000


def plan(steps):
    return PlanSchema(
        goal="Finish", steps=[{"id": name, "description": "Work", "depends_on": needs} for name, needs in steps]
    )


def refusal(steps):
    with pytest.raises(ValidationError) as caught:
        plan(steps)
    [error] = caught.value.errors()
    assert error["loc"] == ("steps",)
    return error["msg"]


@pytest.mark.parametrize(
    ("steps", "reason"),
    [
        ([], "at least 1"),
        ([("a", []), ("a", [])], 'repeated: "a"'),
        ([("a", ["x"]), ("b", ["a", "y"])], 'unknown: "x", "y"'),
        ([("a", ["a"])], 'cycle: "a" needs "a"'),
        ([("a", ["b"]), ("b", ["c"]), ("c", ["a"]), ("d", [])], 'cycle: "a" needs "b" needs "c" needs "a"'),
    ],
)
def test_refuses_steps_that_cannot_be_carried_out(steps, reason):
    assert reason in refusal(steps)


@pytest.mark.parametrize(
    ("steps", "order"),
    [
        ([("a", []), ("b", ["a"]), ("c", [])], "abc"),
        ([("d", ["b", "c"]), ("c", ["a"]), ("b", ["a", "a"]), ("a", [])], "acbd"),
    ],
)
def test_orders_steps_without_changing_the_plan(steps, order):
    made = plan(steps)
    assert "".join(step.id for step in made.ordered_steps()) == order
    assert [(step.id, step.depends_on) for step in made.steps] == steps


def test_a_long_chain_does_not_overflow_the_stack():
    made = plan([(str(n), [str(n + 1)] if n < LONG else []) for n in range(LONG + 1)])
    assert made.ordered_steps() == made.steps[::-1]


def test_a_long_cycle_gets_a_short_message():
    message = refusal([(str(n), [str((n + 1) % LONG)]) for n in range(LONG)])
    assert "cycle" in message
    assert len(message) < 250
