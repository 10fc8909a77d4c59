"""An output parser, tools and messages for LangChain.

A turn of a ``ConversationSchema`` has no field for tool calls, so an assistant's calls travel as JSON in the last text
part of its turn, and the tool turns that answer them follow in the order of the calls. So does a failure's status.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import count, groupby
from typing import Any, Literal, cast

from pydantic import BaseModel, ValidationError
from pydantic_core import to_json

from atomic_schemas.building.definition import require_known
from atomic_schemas.catalog import ConversationSchema, ImageContent, TextContent, TurnSchema
from atomic_schemas.errors import ParseError
from atomic_schemas.exporting.json_schema import with_object_root
from atomic_schemas.exporting.prompting import describe
from atomic_schemas.integrations import _importing_extra
from atomic_schemas.parsing import ParseOptions, check_options, parse
from atomic_schemas.parsing.options import KeyMatching, ParseMode, UnknownKeys
from atomic_schemas.reading.providers.formats import read_reply
from atomic_schemas.reading.providers.reply import Reply, ToolCall, read_stop
from atomic_schemas.tools.actions import ActionResponseModel
from atomic_schemas.tools.media import Media
from atomic_schemas.tools.result_messages import chat_picture, content_of
from atomic_schemas.tools.toolbox import Toolbox, as_toolbox

with _importing_extra("langchain", "langchain_core"):
    from langchain_core.exceptions import OutputParserException
    from langchain_core.messages import (
        AIMessage,
        BaseMessage,
        ChatMessage,
        FunctionMessage,
        HumanMessage,
        SystemMessage,
        ToolMessage,
        convert_to_messages,
    )
    from langchain_core.output_parsers import BaseGenerationOutputParser
    from langchain_core.outputs import ChatGeneration, Generation
    from langchain_core.tools import BaseTool, ToolException

__all__ = ["SchemaOutputParser", "to_conversation", "to_messages", "to_tools"]

type Part = TextContent | ImageContent

_ROLES = {SystemMessage: "system", HumanMessage: "user", AIMessage: "assistant"}
_ROLE_NAMES = {"human": "user", "ai": "assistant", "developer": "system"}
# Thinking is not part of what was said, and calls are read from the message itself.
_SKIPPED_BLOCKS = ("reasoning", "thinking", "redacted_thinking", "tool_call", "tool_call_chunk", "tool_use")
_FAILED = TextContent(text='{"tool_status":"error"}')


class SchemaOutputParser(BaseGenerationOutputParser[Any]):
    """Parses a model's message, its tool call or plain text into ``target``, and honours cut-offs and refusals.

    A refused reply raises ``OutputParserException``. Its ``__cause__`` is the ``ParseError``, and its ``observation``
    is the feedback for the model. The options are those of ``parse``; one that is left out comes from the target's
    ``parse_options``.

    Raises:
        DefinitionError: There is no such option.
    """

    target: Any
    mode: ParseMode | None = None
    context: Any = None
    keys: KeyMatching | None = None
    unknown_keys: UnknownKeys | None = None
    locale: str | None = None

    def __init__(self, target: Any, **options: Any) -> None:
        # LangChain would ignore a misspelt option.
        require_known(options, type(self).model_fields, "option")
        fields: dict[str, Any] = {"target": target, **options}
        super().__init__(**fields)
        check_options(self._options())

    def _options(self) -> ParseOptions:
        given = {name: getattr(self, name) for name in ParseOptions.__annotations__}
        return cast(ParseOptions, {name: value for name, value in given.items() if value is not None})

    @property
    def OutputType(self) -> Any:
        return self.target

    def get_format_instructions(self) -> str:
        """Return the words that ask a model for ``target``."""
        return f"Reply with only a JSON value of this type:\n{describe(self.target)}"

    def parse_result(self, result: list[Generation], *, partial: bool = False) -> Any:
        """Parse the first generation. A ``partial`` one is unfinished by definition, and gives None."""
        if partial:
            return None
        try:
            return parse(_reply_of(result[0]) if result else "", self.target, **self._options())
        except ParseError as error:
            raise OutputParserException(
                str(error), observation=error.feedback(), llm_output=error.text, send_to_llm=True
            ) from error


def _reply_of(generation: Generation) -> Reply:
    reply = read_reply(generation.message if isinstance(generation, ChatGeneration) else generation.text)
    # Some models report how they stopped beside the message, not in it.
    stop = read_stop(str((generation.generation_info or {}).get("finish_reason")))
    return replace(reply, cut_off=reply.cut_off or stop.cut_off, refusal=reply.refusal or stop.refusal)


def to_tools(tools: Toolbox | Iterable[object]) -> list[BaseTool]:
    """Return LangChain tools that run through the toolbox.

    A result's content is text or JSON with any pictures, and its artifact is the tool's own output.
    A failure has the status ``error``.
    """
    toolbox = as_toolbox(tools)
    return [
        _ToolboxTool(
            toolbox=toolbox,
            name=tool.name,
            description=tool.description,
            # Given a model, LangChain would validate without repair and advertise fields without their aliases.
            args_schema=with_object_root(tool.input_schema.model_json_schema()),
            handle_tool_error=True,
        )
        for tool in toolbox.tools
    ]


class _ToolboxTool(BaseTool):
    toolbox: Toolbox
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Keep the arguments in one piece: as keywords, one named ``self`` or ``config`` would not arrive."""
        return (tool_input,), {}

    def _run(self, arguments: Any) -> tuple[Any, Any]:
        return _content_and_artifact(self.toolbox.run(ToolCall(self.name, arguments)))

    async def _arun(self, arguments: Any) -> tuple[Any, Any]:
        return _content_and_artifact(await self.toolbox.run_async(ToolCall(self.name, arguments)))


def _content_and_artifact(result: ActionResponseModel) -> tuple[Any, Any]:
    if result.error:
        raise ToolException(content_of(result, lambda _: None, count(1)).text)
    # Checkpoints and traces store the artifact, so it may hold no more than the declared type shows.
    is_as_declared = to_json(result.output, fallback=repr) == to_json(result.output_data)
    return content_of(result, chat_picture, count(1)).blocks(), result.output if is_as_declared else result.output_data


class _Call(BaseModel, extra="forbid"):
    name: str
    args: dict[str, Any]
    id: str | None


class _Calls(BaseModel, extra="forbid"):
    tool_calls: list[_Call]


def to_conversation(messages: Iterable[Any]) -> ConversationSchema:
    """Return LangChain messages, or anything that LangChain takes for them, as a conversation.

    Raises:
        ValueError: A message holds something that a turn cannot, such as audio or a file. Or a call has a result
            while an earlier one of the same tool has none, since only their order would tell them apart.
    """
    turns: list[TurnSchema] = []
    names_by_id: dict[str | None, str] = {}
    for are_results, group in groupby(convert_to_messages(messages), key=lambda each: isinstance(each, ToolMessage)):
        for message in _in_call_order(group, names_by_id) if are_results else group:
            if isinstance(message, AIMessage):
                names_by_id = {call["id"]: call["name"] for call in message.tool_calls}
            called = names_by_id.get(message.tool_call_id) if isinstance(message, ToolMessage) else None
            turn = {"role": _role(message), "content": _content(message), "name": called or message.name}
            turns.append(TurnSchema.model_validate(turn))
    return ConversationSchema(turns=turns)


def to_messages(conversation: ConversationSchema) -> list[BaseMessage]:
    """Return a conversation as LangChain messages.

    A tool turn that answers no call becomes a human message that names the tool, since providers reject it otherwise.
    """
    messages: list[BaseMessage] = []
    unanswered: list[_Call] = []
    for turn in conversation.turns:
        if turn.role == "tool":
            messages.append(_tool_message(turn, unanswered))
            continue
        content, unanswered = _without_calls(turn)
        kind = next(kind for kind, role in _ROLES.items() if role == turn.role)
        calls: dict[str, Any] = {"tool_calls": [call.model_dump() for call in unanswered]} if unanswered else {}
        messages.append(kind(content=_blocks(content), name=turn.name, **calls))
    return messages


def _in_call_order(results: Iterable[Any], names_by_id: Mapping[str | None, str]) -> list[Any]:
    places = {call_id: place for place, call_id in enumerate(names_by_id)}
    ordered = sorted(results, key=lambda each: places.get(each.tool_call_id, len(places)))
    answered, waiting = {each.tool_call_id for each in ordered}, set()
    for call_id, name in names_by_id.items():
        if call_id not in answered:
            waiting.add(name)
        elif name in waiting:
            raise ValueError(f"The call {call_id!r} has a result, but an earlier call of {name!r} has none")
    return ordered


def _role(message: BaseMessage) -> str:
    if isinstance(message, ToolMessage | FunctionMessage):
        return "tool"
    if isinstance(message, ChatMessage):
        return _ROLE_NAMES.get(message.role, message.role)
    return next((role for kind, role in _ROLES.items() if isinstance(message, kind)), message.type)


def _content(message: BaseMessage) -> str | list[Part]:
    calls = message.tool_calls if isinstance(message, AIMessage) else []
    has_failed = isinstance(message, ToolMessage) and message.status == "error"
    if isinstance(message.content, str) and not (calls or has_failed):
        return message.content
    parts = [part for block in message.content_blocks for part in _parts(block)]
    if has_failed:
        parts.append(_FAILED.model_copy())
    if calls:
        listed = _Calls(tool_calls=[_Call(name=call["name"], args=call["args"], id=call["id"]) for call in calls])
        parts.append(TextContent(text=listed.model_dump_json()))
    return parts


def _parts(block: Mapping[str, Any]) -> Iterator[Part]:
    if block["type"] == "non_standard":
        block = block["value"]
    kind = block.get("type")
    if kind == "text":
        if block["text"].strip():
            yield TextContent(text=block["text"])
    elif kind == "image" and ("url" in block or "base64" in block):
        yield ImageContent(url=block.get("url") or Media(block.get("mime_type", ""), block["base64"]).url)
    elif kind not in _SKIPPED_BLOCKS:
        raise ValueError(f"A turn holds text, and images by URL or as data; it cannot hold this {kind!r} block")


def _without_calls(turn: TurnSchema) -> tuple[str | list[Part], list[_Call]]:
    if turn.role != "assistant" or isinstance(turn.content, str) or not turn.content:
        return turn.content, []
    last = turn.content[-1]
    try:
        calls = _Calls.model_validate_json(last.text if isinstance(last, TextContent) else "").tool_calls
    except ValidationError:
        return turn.content, []
    return _without_last(turn.content), calls


def _without_last(parts: list[Part]) -> str | list[Part]:
    match parts[:-1]:
        case []:
            return ""
        case [TextContent(text=text)]:
            return text
    return parts[:-1]


def _tool_message(turn: TurnSchema, unanswered: list[_Call]) -> BaseMessage:
    call = next((call for call in unanswered if call.id and turn.name in (call.name, None)), None)
    if call is not None:
        unanswered.remove(call)
        answer = ToolMessage(content=_blocks(turn.content), name=call.name, tool_call_id=call.id)
        if isinstance(turn.content, list) and turn.content[-1:] == [_FAILED]:
            answer.content, answer.status = _blocks(_without_last(turn.content)), "error"
        return answer
    label = f"Result of the tool {json.dumps(turn.name)}:" if turn.name else "Result of a tool:"
    if isinstance(turn.content, str):
        return HumanMessage(content=f"{label}\n{turn.content}")
    return HumanMessage(content=_blocks([TextContent(text=label), *turn.content]))


def _blocks(content: str | list[Part]) -> str | list[str | dict[Any, Any]]:
    if isinstance(content, str):
        return content
    # Every LangChain provider reads this form of an image, data URLs included.
    return [
        {"type": "text", "text": part.text}
        if isinstance(part, TextContent)
        else {"type": "image_url", "image_url": {"url": part.url}}
        for part in content
    ]
