import asyncio
import contextvars
import dataclasses
import functools
import json
import sqlite3
import sys
import threading
from typing import Annotated

import pytest
from atomic_agents import BaseTool, BaseToolConfig
from pydantic import AfterValidator, Field, RootModel, field_validator

from atomic_schemas import (
    BaseIOSchema,
    DefinitionError,
    Toolbox,
    ToolErrorSchema,
    ToolInputSchema,
    ToolOutputSchema,
    tool_messages,
)


class Lookup(BaseTool[ToolInputSchema, ToolOutputSchema]):
    def run(self, params):
        return ToolOutputSchema(result=f"{self.tool_name}: {params.query}")


class Score(BaseIOSchema):
    """A score."""

    points: int = Field(ge=0)


class Remark(BaseIOSchema):
    """Pydantic does not check a default, and a validator may change a value's type."""

    note: str = None
    count: Annotated[str, AfterValidator(int)]


def add(a: int, b: int = 0) -> int:
    """Add two numbers.

    Args:
        a: The first number.
    """
    return a + b


def call(tool, **arguments):
    return {"tool": tool, "args": arguments}


@pytest.fixture(params=["run", "run_async", "run with a time-out"])
def run(request):
    def run_one(tool, /, **arguments):
        toolbox = Toolbox([tool], timeout=60 if "time-out" in request.param else None)
        made = call(toolbox.tools[0].name) | {"args": arguments}
        return asyncio.run(toolbox.run_async(made)) if request.param == "run_async" else toolbox.run(made)

    return run_one


def test_a_function_is_described_by_its_signature_and_docstring():
    [tool] = Toolbox([add]).tools
    schema = tool.input_schema.model_json_schema()
    assert (tool.name, tool.description, tool.output_schema) == ("add", "Add two numbers.", int)
    assert (schema["required"], schema["properties"]["a"]["description"]) == (["a"], "The first number.")
    with pytest.raises(dataclasses.FrozenInstanceError):
        tool.name = "other"
    assert Toolbox([dataclasses.replace(tool, name="plus")]).run(call("plus", a=1)).output == 1


def test_tools_of_one_shape_are_told_apart_by_name():
    toolbox = Toolbox([Lookup(BaseToolConfig(title="Web Search")), Lookup(BaseToolConfig(title="wiki"))])
    assert toolbox.run(call("wiki", query="x")).output.result == "wiki: x"
    assert toolbox.run(call("Web_Search", query="x")).output.result == "Web Search: x"


def test_every_kind_of_callable(run):
    async def double(n: int) -> int:
        return 2 * n

    @functools.wraps(double)
    def decorated(n):
        return double(n)

    class Doubler:
        async def __call__(self, n: int) -> int:
            return 2 * n

        def method(self, n: int, /) -> int:
            return 2 * n

    def times(n: int, *, factor: int) -> int:
        return n * factor

    tools = [double, decorated, Doubler(), Doubler().method, functools.partial(times, factor=2)]
    assert [run(tool, n="4").output for tool in tools] == [8] * 5
    assert run(tools[-1], n=4, factor=9).error.code == "invalid_arguments"


def test_a_sole_model_parameter_is_the_input_schema(run):
    def search(params: ToolInputSchema) -> str:
        return params.query

    assert run(search, query="x").output == run(search, params={"query": "x"}).output == "x"


def test_awkward_parameters(run):
    def awkward(json: int, _id: int, model_config: int, size: Annotated[int, Field(le=9)] = Field(4)) -> list[int]:
        return [json, _id, model_config, size]

    assert run(awkward, json=1, _id=2, model_config=3).output == [1, 2, 3, 4]
    assert run(awkward, json=1, _id=2, model_config=3, size=10).error.code == "invalid_arguments"


def untyped(a): ...
def variadic(*numbers: int): ...
def unresolved(a: "Missing"): ...  # noqa: F821
def takes_a_lock(lock: threading.Event): ...
def returns_a_lock() -> threading.Event: ...
def generator():
    yield 1


class Bare(BaseTool):
    def run(self, params): ...


@pytest.mark.parametrize(
    ("tools", "words"),
    [
        ([add, add], "Two tools are named add"),
        ([Lookup(), Lookup()], "Two tools are named ToolInputSchema"),
        ([Lookup], "Lookup is a class"),
        ([Bare()], "Bare names no schemas"),
        (["add"], "not str"),
        (add, "a list of tools"),
        ([lambda: 1], "cannot name a tool"),
        ([untyped], "parameter a of the tool untyped"),
        ([variadic], "numbers"),
        ([unresolved], "Missing"),
        ([takes_a_lock], "takes_a_lock"),
        ([returns_a_lock], "returns_a_lock"),
        ([generator], "generator"),
    ],
)
def test_mistakes_fail_at_construction(tools, words):
    with pytest.raises(DefinitionError, match=words):
        Toolbox(tools)


@pytest.mark.parametrize("options", [{"timeout": 0}, {"timeout": "5"}, {"max_concurrency": 0}])
def test_unfit_options(options):
    with pytest.raises(DefinitionError, match=next(iter(options))):
        Toolbox([add], **options)


@pytest.mark.parametrize("name", ["Add", "ad", "adds", "add\x1b[2J"])
def test_a_name_is_never_guessed(name):
    error = Toolbox([add]).run(call(name, a=1)).error
    assert error.code == "unknown_tool"
    assert error.error.isprintable() and "The tools: add" in error.error


@pytest.mark.parametrize("arguments", [{}, {"a": "one"}, {"a": 1, "b": 2.5}, {"a": 1, "dry_run": True}, {"a": True}])
def test_arguments_are_never_salvaged(run, arguments):
    assert run(add, **arguments).error.code == "invalid_arguments"


@pytest.mark.parametrize("failure", [KeyError("x" * 9999), TimeoutError(), StopIteration(), SystemExit(2)])
def test_an_exception_is_reported_and_its_traceback_logged(run, failure, caplog):
    def fail() -> None:
        raise failure

    error = run(fail).error
    assert error.code == "tool_failed" and type(failure).__name__ in error.error
    assert len(error.error) < 600 and "Traceback" not in error.error
    assert caplog.records[-1].exc_info[1] is failure


def test_an_async_tool_that_exits_is_reported(run):
    async def leave() -> None:
        sys.exit(1)

    assert run(leave).error.code == "tool_failed"


def test_a_tool_can_word_its_own_error(run):
    def find(code: str | None) -> int:
        return ToolErrorSchema(error="No such city", code=code)

    assert run(find, code="not_found").error == ToolErrorSchema(error="No such city", code="not_found")
    assert run(find, code=None).error.code == "tool_failed"


@pytest.mark.parametrize(
    ("annotation", "returned"),
    [
        (int, "many"),
        (int, None),
        (int, True),
        (None, 3),
        (Score, "3"),
        (Score, ToolOutputSchema(result="3")),
        (Score, Score.model_construct()),
        (list[Score], [Score.model_construct(points=-1)]),
        (object, threading.Event()),
        (str, "\ud800"),
    ],
)
def test_a_wrong_output(run, annotation, returned):
    def produce() -> annotation:
        return returned

    result = run(produce)
    assert (result.error.code, result.output) == ("invalid_output", None)


def test_a_right_output_need_not_be_valid_input(run):
    class Tags(BaseIOSchema):
        """Tags."""

        tags: list[str]
        _split = field_validator("tags", mode="before")(lambda text: text.split(","))

    def produce() -> tuple[Tags, Score, Score]:
        return Tags(tags="a,b"), Score(points=1), {"points": 2}

    assert run(produce).output == (Tags(tags="a,b"), Score(points=1), Score(points=2))


@pytest.mark.filterwarnings("error")
def test_a_right_output_need_not_be_valid_a_second_time(run):
    def produce() -> Remark:
        return Remark(count="3")

    assert run(produce).output_data == {"note": None, "count": 3}


def test_a_tool_that_never_ends_times_out():
    release = threading.Event()

    def blocks() -> None:
        release.wait()

    async def hangs() -> None:
        await asyncio.Event().wait()

    results = Toolbox([blocks, hangs], timeout=0.01, max_concurrency=2).run_all([call("blocks"), call("hangs")])
    release.set()
    assert [result.error.code for result in results] == ["timeout", "timeout"]


def test_calls_run_together_bounded_and_in_order():
    together, running, counts = threading.Barrier(3), set(), []

    def meet(n: int) -> int:
        running.add(n)
        together.wait(10)
        counts.append(len(running))
        running.remove(n)
        return n

    calls = [call("meet", n=n) | {"id": f"c{n}"} for n in range(9)]
    results = Toolbox([meet], max_concurrency=3).run_all([*calls, call("other")])
    assert [(result.id, result.output) for result in results[:9]] == [(f"c{n}", n) for n in range(9)]
    assert (max(counts), results[9].error.code) == (3, "unknown_tool")


@pytest.mark.parametrize("timeout", [None, 60])
@pytest.mark.parametrize("stopper", [call("pay", amount=-1), call("pay"), call("pay", amount=500), call("unknown")])
@pytest.mark.parametrize("limit", [None, 1])
def test_no_call_runs_after_one_that_did_not_succeed(timeout, stopper, limit):
    paid = []

    def pay(amount: int) -> None:
        assert amount > 0
        paid.append(amount)

    rules = {"pay": lambda arguments: arguments.amount > 100}
    toolbox = Toolbox([pay], timeout=timeout, max_concurrency=limit, needs_approval=rules)
    results = toolbox.run_all([call("pay", amount=1), stopper, call("pay", amount=2), call("pay", amount=3)])
    assert ([each.error and each.error.code for each in results[2:]], paid) == (["not_run", "not_run"], [1])


def test_a_call_ends_before_the_next_begins():
    account = {"balance": 0}

    async def deposit(amount: int) -> None:
        balance = account["balance"]
        await asyncio.sleep(0)
        account["balance"] = balance + amount

    asyncio.run(Toolbox([deposit]).run_all_async([call("deposit", amount=1), call("deposit", amount=2)]))
    assert account["balance"] == 3


def test_cancellation_passes_through():
    started, stopped = asyncio.Event(), []

    async def hangs() -> None:
        started.set()
        try:
            await asyncio.Event().wait()
        finally:
            stopped.append(True)

    async def cancel():
        task = asyncio.create_task(Toolbox([hangs], max_concurrency=1).run_all_async([call("hangs")] * 3))
        await started.wait()
        task.cancel()
        await task

    with pytest.raises(asyncio.CancelledError):
        asyncio.run(cancel())
    assert stopped == [True]


def test_a_sync_tool_leaves_the_loop_free_and_sees_the_callers_context():
    user, released = contextvars.ContextVar("user"), threading.Event()

    def whoami() -> str:
        return released.wait(10) and user.get()

    async def main():
        user.set("ann")
        asyncio.get_running_loop().call_soon(released.set)
        return await Toolbox([whoami]).run_async(call("whoami"))

    assert asyncio.run(main()).output == "ann"


def test_run_works_inside_a_running_loop():
    async def one() -> int:
        return 1

    async def main():
        return Toolbox([one]).run(call("one"))

    assert asyncio.run(main()).output == 1


def test_one_call_at_a_time_stays_in_the_callers_thread():
    database = sqlite3.connect(":memory:")

    def query() -> int:
        return database.execute("select 7").fetchone()[0]

    assert [result.output for result in Toolbox([query]).run_all([call("query")] * 2)] == [7, 7]
    database.close()


def test_run_refuses_several_calls():
    assert "2 calls" in Toolbox([add]).run([call("add", a=1)] * 2).error.error


class Undescribed(BaseIOSchema):
    keys: list[str]


class Press(BaseTool[Undescribed, Undescribed]):
    """Press some keys."""

    def run(self, params):
        return params


class RenamedPress(Press):
    tool_description = "Type."


class Rate(BaseTool[Score, Score]):
    """Not shown, since its input says more."""

    def run(self, params):
        return params


@pytest.mark.parametrize(
    ("tool", "description"),
    [
        (Press(), "Press some keys."),
        (Press(BaseToolConfig(description="Hit them.")), "Hit them."),
        (RenamedPress(), "Type."),
        (Rate(), Score.__doc__),
    ],
)
def test_a_base_tool_is_described_by_the_words_that_were_written_for_it(tool, description):
    assert Toolbox([tool]).tools[0].description == description


class Names(RootModel[list[str]]):
    def __iter__(self):
        return iter(self.root)


@pytest.mark.parametrize(
    ("output", "data"), [(Undescribed(keys=["image"]), {"keys": ["image"]}), (Names(["image"]), ["image"])]
)
def test_a_model_that_looks_like_a_mapping_or_a_list_is_sent_whole(output, data):
    def give() -> type(output):
        return output

    [message] = tool_messages(Toolbox([give]).run({"tool": "give", "id": "1"}), "openai")
    assert json.loads(message["content"]) == data
