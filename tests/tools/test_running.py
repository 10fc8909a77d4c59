import asyncio
import json
from collections.abc import Iterable, Iterator
from typing import Annotated

import pytest
from pydantic import BaseModel, PlainSerializer

from atomic_schemas import Reply, Toolbox, ToolCall, ToolErrorSchema, tool_messages


class Page(BaseModel):
    rows: Iterable[int]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("annotation", "make", "sent"),
    [
        (Iterable[int], lambda: map(int, "12"), [1, 2]),
        (Iterable[int], lambda: [1, 2], [1, 2]),
        (object, lambda: (n for n in (1, 2)), [1, 2]),
        (dict[str, Iterable[int]], lambda: {"rows": iter([1, 2])}, {"rows": [1, 2]}),
        (Page, lambda: Page(rows=[1, 2]), {"rows": [1, 2]}),
        (Page, lambda: {"rows": [1, 2]}, {"rows": [1, 2]}),
    ],
)
def test_a_lazy_result_can_be_read_again_and_again(annotation, make, sent):
    def rows() -> annotation:
        return make()

    result = Toolbox([rows]).run("rows()")
    for _ in range(2):
        assert json.loads(tool_messages([result], "mcp")[0]["content"][0]["text"]) == sent
        assert result.model_dump(mode="json")["output"] == sent


def test_a_lazy_result_is_checked_to_its_end():
    def rows() -> Iterable[int]:
        items: Iterator[object] = iter([1, "many"])
        return items

    assert Toolbox([rows]).run("rows()").error.code == "invalid_output"


class PublicUser(BaseModel):
    name: str


class StoredUser(PublicUser):
    password: str


ANN = StoredUser(name="Ann", password="hunter2")


@pytest.mark.parametrize(
    ("annotation", "returned"),
    [
        (PublicUser, ANN),
        (PublicUser | ToolErrorSchema | None, ANN),
        (dict[str, list[Page | PublicUser]], {"users": [ANN]}),
        (Iterable[PublicUser], [ANN]),
        (Annotated[str, PlainSerializer(lambda text: text[:3])], "Ann hunter2"),
    ],
)
def test_an_output_is_sent_as_its_declared_type(annotation, returned):
    def user() -> annotation:
        return returned

    result = Toolbox([user]).run("user()")
    messages = [tool_messages(result, provider) for provider in ("ollama", "gemini", "mcp")]
    for sent in (*messages, result.output_data, result.model_dump(), result.model_dump_json()):
        assert "Ann" in str(sent) and "hunter2" not in str(sent)


class Refusal(ToolErrorSchema):
    """A refusal, with more to say."""

    detail: str


@pytest.mark.parametrize(("declared", "is_sent"), [(ToolErrorSchema, False), (Refusal, True)])
def test_an_error_is_sent_as_its_declared_type(declared, is_sent):
    def count() -> int | declared:
        return Refusal(error="No", detail="hunter2")

    assert ("hunter2" in str(tool_messages(Toolbox([count]).run("count()"), "ollama"))) is is_sent


async def awaits_cancelled_task() -> None:
    task = asyncio.create_task(asyncio.sleep(9))
    task.cancel()
    await task


async def cancels_itself() -> None:
    asyncio.current_task().cancel()
    await asyncio.sleep(9)


def raises_in_a_thread() -> None:
    raise asyncio.CancelledError


def works() -> int:
    return 1


@pytest.mark.parametrize("tool", [awaits_cancelled_task, cancels_itself, raises_in_a_thread])
def test_a_tools_own_cancellation_is_its_failure(tool):
    toolbox = Toolbox([tool, works], max_concurrency=2)
    failed, other = toolbox.run_all(f"[{tool.__name__}(), works()]")
    assert (failed.error.code, other.output) == ("tool_failed", 1)
    assert toolbox.run(f"{tool.__name__}()").error.code == "tool_failed"


def test_a_tool_that_is_cancelled_as_it_returns_keeps_its_result():
    async def last_words() -> int:
        asyncio.current_task().cancel()
        return 1

    assert Toolbox([last_words]).run("last_words()").output == 1


@pytest.mark.parametrize(("limit", "output"), [(None, None), (1, None), (2, 1)])
def test_one_call_at_a_time_means_in_order(limit, output):
    toolbox = Toolbox([raises_in_a_thread, works], max_concurrency=limit, needs_approval=["raises_in_a_thread"])
    assert toolbox.run_all("[raises_in_a_thread(), works()]")[1].output == output


def test_a_custom_call_is_answered_in_kind():
    results = Toolbox([works]).run_all(Reply(tool_calls=(ToolCall("works", "", "a", True), ToolCall("works", "", "b"))))
    kinds = [message["type"] for message in tool_messages(results, "openai_responses")]
    assert kinds == ["custom_tool_call_output", "function_call_output"]
