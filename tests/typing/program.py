"""A user's program, for type checkers only. A line marked ``type: ignore`` must be an error."""

from collections.abc import AsyncIterator, Iterator
from typing import Any, Literal, assert_type

import instructor
from pydantic import BaseModel

import atomic_schemas as schemas
from atomic_schemas.testing import sample


class Pet(BaseModel):
    name: str


def parsing() -> None:
    assert_type(schemas.parse("", Pet), Pet)
    assert_type(schemas.parse(b"", list[Pet]), list[Pet])
    assert_type(schemas.parse("", Pet | None), Pet | None)
    assert_type(schemas.parse("", Literal["a", "b"]), Literal["a", "b"])
    assert_type(schemas.parse("", schemas.ChatInputSchema).message, str)
    assert_type(sample(Pet), Pet)
    schemas.prase("", Pet)  # type: ignore


def results(result: schemas.ParseResult[Pet]) -> None:
    assert_type(schemas.try_parse("", Pet).value, Pet | None)
    if result:
        assert_type(result.value, Pet)
    else:
        assert_type(result.error, schemas.ParseError)
    for record in schemas.parse_many([], Pet):
        if record.ok is True:
            assert_type(record.value, Pet)


def streams(chunks: list[str], later: AsyncIterator[str]) -> None:
    assert_type(schemas.StreamParser(Pet).close(), Pet)
    assert_type(schemas.stream_drafts(chunks, Pet), Iterator[Pet])
    assert_type(schemas.stream_drafts_async(later, Pet), AsyncIterator[Pet])
    assert_type(schemas.stream_items(chunks, list[Pet]), Iterator[Pet])
    assert_type(schemas.stream_items_async(later, list[Pet]), AsyncIterator[Pet])


async def steps(send: Any, toolbox: schemas.Toolbox) -> None:
    assert_type(schemas.ask(send, "", Pet).value, Pet)
    assert_type((await schemas.ask_async(send, "", list[Pet])).value, list[Pet])
    assert_type(schemas.Operative(request_type=Pet).run(send, ""), Pet)
    assert_type(await schemas.Operative(request_type=Pet).run_async(send, ""), Pet)
    assert_type(toolbox.step_schema(Pet).model_validate({}).answer, Pet | None)
    schemas.ModelParams(feild_models=[])  # type: ignore


async def orchestration(client: instructor.AsyncInstructor) -> None:
    assert_type(schemas.with_repair(client), instructor.AsyncInstructor)
    assert_type((await schemas.Orchestrator(client=client, model="m").process("")).unwrap(), str)
    assert_type((await schemas.Orchestrator(client=client, model="m", output_schema=Pet).process("")).unwrap(), Pet)


async def approval(bot: schemas.Orchestrator[str], response: schemas.OrchestratorResponse[str]) -> None:
    await bot.resume("conversation", {call.id: True for call in response.pending})


def parts(bot: schemas.Orchestrator[str], failure: schemas.PipelineError, choice: schemas.Reasoned[Pet | int]) -> None:
    def name(pet: Pet) -> str:
        return pet.name

    branch = schemas.Branch(name, schemas.Each(bot, max_concurrency=4))
    pipeline = schemas.Pipeline(bot, schemas.Joint(pick="answer"), branch, name="router")
    result = schemas.Toolbox([name, bot, pipeline]).run(Pet(name="Rex"))
    assert_type(result.error, schemas.ToolErrorSchema | None)
    assert_type(failure.error, schemas.ToolErrorSchema | None)
    assert_type(choice.answer, Pet | int)
    schemas.Joint(pick=["answer"])  # type: ignore
    schemas.Each(name, bot)  # type: ignore


def providers() -> None:
    schemas.lint(Pet, providers="openai")
    schemas.lint(Pet, providers=["opnai"])  # type: ignore
    schemas.export_schema(Pet, "opnai")  # type: ignore
    schemas.export_request("opnai")  # type: ignore
    schemas.tool_messages([], "opnai")  # type: ignore
