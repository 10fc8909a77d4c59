import asyncio
import pickle
import sqlite3
import threading
from collections.abc import Sequence
from typing import Annotated, Any, Literal

import pytest
from atomic_agents import BaseTool
from pydantic import AfterValidator, BaseModel, Field
from typing_extensions import TypedDict

from atomic_schemas import (
    Branch,
    DefinitionError,
    Each,
    Joint,
    Pipeline,
    PipelineError,
    Reasoned,
    Result,
    ToolErrorSchema,
    ToolInputSchema,
    ToolOutputSchema,
)

OFFLINE = ToolErrorSchema(error="The index is offline", code="offline")
PICK = Joint(pick="answer")


class Track(BaseModel):
    order: int


class Cancel(BaseModel):
    order: int


class Chat(BaseModel):
    words: str


type Request = Track | Cancel
type Outcome[T] = Result[T]
type Fallible[T] = T | ToolErrorSchema


def giving(kind):
    def give(value: Any) -> kind:
        return value() if callable(value) else value

    return give


def taking(kind, answer="taken"):
    def take(value: kind) -> str:
        return answer

    return take


def track(request: Track) -> str:
    return f"track {request.order}"


async def cancel(request: Cancel) -> str:
    return f"cancel {request.order}"


def talk(chat: Chat) -> str:
    return chat.words


def double(number: int) -> int:
    return 2 * number


def halve(number: int) -> int | ToolErrorSchema:
    return OFFLINE if number % 2 else number // 2


def or_zero(number: int | ToolErrorSchema) -> int:
    return 0 if number == OFFLINE else number


@pytest.fixture(params=["run", "run_async"])
def run(request):
    if request.param == "run":
        return Pipeline.run
    return lambda pipeline, value: asyncio.run(pipeline.run_async(value))


@pytest.mark.parametrize("union", [Track | Cancel | Chat, Request | Chat, Annotated[Request, "a note"] | Chat])
def test_each_member_goes_to_its_own_part(run, union):
    pipeline = Pipeline(giving(Reasoned[union]), PICK, Branch(talk, cancel, track))
    answers = [{"reasoning": "So.", "answer": each} for each in (Track(order=1), Cancel(order=2), Chat(words="hi"))]
    assert [run(pipeline, each) for each in answers] == ["track 1", "cancel 2", "hi"]


def test_a_branch_on_literals_and_plain_types():
    branch = Branch(taking(Literal["a", 1], "first"), taking(Literal["b"], "second"), taking(list[int] | None, "third"))
    pipeline = Pipeline(giving(Literal["a", "b", 1] | list[int] | None), branch)
    assert [pipeline.run(each) for each in ("a", "b", 1, [], None)] == ["first", "second", "first", "third", "third"]


def test_a_member_with_bounds_goes_to_the_part_for_its_class():
    pipeline = Pipeline(giving(Track | Annotated[int, Field(ge=0)]), Branch(double, track))
    assert [pipeline.run(each) for each in (Track(order=1), 2)] == ["track 1", 4]


def test_a_member_keeps_its_class_in_a_wider_union():
    def name(request: Track | Cancel | Chat) -> str:
        return type(request).__name__

    assert Pipeline(giving(Request), name).run(Cancel(order=1)) == "Cancel"


@pytest.mark.parametrize(
    ("given", "stage", "fault"),
    [
        (Request | Chat, Branch(track, cancel), "no part takes Chat"),
        (Request, Branch(track), "no part takes Cancel$"),
        (Reasoned[Request], Branch(track, cancel), 'put Joint.pick="answer". first'),
        (Request, Pipeline(Branch(track)), "no part takes Cancel"),
        (list[Request], Each(Branch(track)), "no part takes Cancel"),
        (Track | None, Branch(track), "no part takes None"),
        (Request, Branch(track, cancel, taking(Track)), "track and take could each take Track"),
        (Track | Chat, Branch(track, taking(Any)), "no part takes Chat"),
        (list[int] | Track, Branch(track, taking(list[str])), "rejected"),
        (int, Branch(or_zero, taking(ToolErrorSchema)), "or_zero and take could each take a failure"),
        (list[int] | list[str], Branch(taking(list[int]), taking(list[str])), "does not show"),
        (list[Track] | list[Cancel], Branch(taking(list[Track])), "does not show"),
        (Sequence[int] | list[str], Branch(taking(Sequence[int]), taking(list[str])), "does not show"),
        (set[int], Each(double), "Each takes a list"),
        (list[int] | None, Each(double), "Each takes a list"),
        (list[str], Each(double), "rejected"),
        (int, taking(ToolErrorSchema), "nothing but a failure"),
        (Result[str], double, "rejected"),
    ],
)
def test_a_stage_that_cannot_take_all_that_comes_is_refused(given, stage, fault):
    with pytest.raises(DefinitionError, match=fault):
        Pipeline(giving(given), stage)


def test_strict_reaches_into_a_branch():
    stages = giving(int | Track), Branch(track, taking(Annotated[int, AfterValidator(double)]))
    assert "Unknown after stage 1" in str(Pipeline(*stages))
    with pytest.raises(DefinitionError, match="unknown"):
        Pipeline(*stages, strict=True)


class Note(BaseModel):
    answer: int


class Row(TypedDict):
    answer: int


@pytest.mark.parametrize("record", [Note, Note | Reasoned[int]])
def test_a_joint_picks_a_field_also_at_the_end(record):
    assert Pipeline(giving(record), PICK, double).run({"answer": 2}) == 4
    assert Pipeline(Pipeline(giving(record), PICK), double).run({"answer": 2}) == 4


def test_a_picked_field_keeps_its_bounds():
    class Count(BaseModel):
        answer: int = Field(ge=0)

    assert Pipeline(giving(Count), PICK, taking(Annotated[int, Field(ge=0)]), strict=True).run({"answer": 0})


@pytest.mark.parametrize(("record", "name"), [(Note, "anser"), (Note | None, "answer"), (Row, "answer"), (int, "real")])
def test_only_a_field_that_a_model_always_has_can_be_picked(record, name):
    for rest in ([double], []):
        with pytest.raises(DefinitionError, match=f"no field {name}|pick {name} in a function"):
            Pipeline(giving(record), Joint(pick=name), *rest)


def test_each_keeps_the_order_and_its_bound(run):
    together, running, counts = threading.Barrier(3), set(), []

    def meet(number: int) -> int:
        running.add(number)
        together.wait(60)
        counts.append(len(running))
        running.remove(number)
        return number

    pipeline = Pipeline(Each(meet, max_concurrency=3), Each(double))
    assert run(pipeline, list(range(9))) == list(range(0, 18, 2))
    assert (max(counts), run(pipeline, [])) == (3, [])


def test_a_blocking_run_stays_in_its_thread_and_has_no_loop():
    database = sqlite3.connect(":memory:")

    def query(number: int) -> int:
        return asyncio.run(asyncio.sleep(0, database.execute("select ?", [number]).fetchone()[0]))

    assert Pipeline(Each(Branch(query, track))).run([1, 2]) == [1, 2]
    database.close()


@pytest.mark.parametrize("limit", [1, 2])
def test_a_failed_item_ends_the_run_and_keeps_the_finished_ones(run, limit):
    async def slowly(number: int) -> int | ToolErrorSchema:
        await asyncio.sleep(0 if number % 2 else 0.01)
        return halve(number)

    with pytest.raises(PipelineError) as caught:
        run(Pipeline(giving(list[int]), Each(slowly, max_concurrency=limit)), [4, 3, 8])
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error) == "stage 2 (slowly, at index 1) failed: The index is offline"
    assert (error.stage, error.number, error.results, error.finished) == ("slowly", 2, ([4, 3, 8],), {0: 2})


def test_an_items_failure_can_be_handled():
    assert Pipeline(Each(Pipeline(halve, or_zero))).run([4, 3, 8]) == [2, 0, 4]
    assert Pipeline(giving(list[Result[int]]), Each(or_zero)).run([{"value": 1}, {"error": OFFLINE}]) == [1, 0]
    with pytest.raises(PipelineError, match="at index 0"):
        Pipeline(giving(list[int | ToolErrorSchema]), Each(double)).run([OFFLINE])


OUTCOMES = [
    (int | ToolErrorSchema, 2, OFFLINE),
    (int | ToolErrorSchema, 2, OFFLINE.model_dump()),
    (Result[int], lambda: Result[int](value=2), lambda: Result[int](error=OFFLINE)),
    (Result[int], {"value": 2}, {"error": OFFLINE}),
    (Annotated[Outcome[int], "a note"], {"value": 2}, {"error": OFFLINE}),
    (Fallible[int], 2, OFFLINE),
    (int, 2, OFFLINE),
]


@pytest.mark.parametrize(("kind", "success", "failure"), OUTCOMES)
def test_a_success_goes_on_and_a_failure_ends_the_run(run, kind, success, failure):
    assert run(Pipeline(giving(kind), double, strict=True), success) == 4
    for rest in ([], [double], [taking(Any)], [double, or_zero]):
        with pytest.raises(PipelineError, match=r"stage 1 \(give\) failed: The index is offline") as caught:
            run(Pipeline(giving(kind), *rest), failure)
        assert caught.value.error == OFFLINE


def result_or_zero(result: Result[int]) -> int:
    return 0 if result.error == OFFLINE else result.unwrap()


@pytest.mark.parametrize(("kind", "success", "failure"), OUTCOMES)
@pytest.mark.parametrize("handler", [or_zero, result_or_zero, Pipeline(or_zero), Branch(or_zero, track)])
def test_a_stage_that_takes_the_failure_gets_it(kind, success, failure, handler):
    for source in (giving(kind), Pipeline(giving(kind))):
        assert [Pipeline(source, handler).run(each) for each in (success, failure)] == [2, 0]


def test_a_branch_can_have_a_part_for_failures():
    pipeline = Pipeline(halve, Branch(double, taking(ToolErrorSchema, "sorry")))
    assert [pipeline.run(each) for each in (4, 3)] == [4, "sorry"]


def test_a_part_gets_only_the_kind_of_failure_that_it_names():
    class Gone(ToolErrorSchema):
        """It is gone."""

    pipeline = Pipeline(giving(int | Gone), Branch(double, taking(Gone, "gone")))
    assert pipeline.run(Gone(error="No")) == "gone"
    with pytest.raises(PipelineError, match="offline"):
        pipeline.run(OFFLINE)


def test_a_picked_failure_ends_the_run():
    with pytest.raises(PipelineError, match="offline"):
        Pipeline(giving(Reasoned[int | ToolErrorSchema]), PICK, double).run({"reasoning": "So.", "answer": OFFLINE})


def test_a_base_tool_can_fail_without_declaring_it():
    class Search(BaseTool[ToolInputSchema, ToolOutputSchema]):
        def run(self, params):
            return OFFLINE

    with pytest.raises(PipelineError) as caught:
        Pipeline(Search()).run({"query": "oak"})
    assert caught.value.error == OFFLINE


def test_a_converting_validator_runs_once():
    def cents(amount: Annotated[int, AfterValidator(lambda amount: amount * 100)]) -> int:
        return amount

    assert Pipeline(Pipeline(Each(cents))).run([5]) == Pipeline(giving(list[int]), Each(cents)).run([5]) == [500]


def test_the_table_and_the_diagram_show_every_stage():
    def split(text: str) -> list[int]: ...

    pipeline = Pipeline(giving(Request), Branch(track, cancel), split, Each(Pipeline(double, double, name="twice")))
    assert str(pipeline).splitlines() == [
        "#      Stage         Takes           Gives           Fits the next",
        "1      give          Any             Track | Cancel  yes",
        "2      Branch        Track | Cancel  str             yes",
        "2.1      track       Track           str",
        "2.2      cancel      Cancel          str",
        "3      split         str             list[int]       yes",
        "4      Each          list[int]       list[int]",
        "4.1      twice       int             int",
        "4.1.1      double    int             int             yes",
        "4.1.2      double_2  int             int",
    ]
    assert set(map(str.strip, pipeline.mermaid().splitlines())) >= {
        'subgraph stage2 ["Branch"]',
        'stage2_0 -->|"Cancel"| stage2_2',
        'stage2 -->|"str, yes"| stage3',
        'subgraph stage4 ["Each"]',
        'stage4_1_1 -->|"int, yes"| stage4_1_2',
        "stage4 --> output",
    }
