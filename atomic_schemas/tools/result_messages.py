"""Tool results, in the form in which each provider takes them back."""

from base64 import b64decode
from collections.abc import Callable, Iterable, Iterator
from itertools import count
from typing import Any, Literal, NamedTuple
from uuid import uuid4

from pydantic_core import from_json, to_json

from atomic_schemas.exporting.dialects import Provider
from atomic_schemas.tools.actions import ActionResponseModel
from atomic_schemas.tools.media import Media, with_mentions

type Message = dict[str, Any]
type Recipient = Provider | Literal["mistral", "groq", "openrouter", "litellm", "bedrock", "ollama"]
type BlockWriter = Callable[[Media], Message | None]
"""Gives a provider's block for a file, or None if the provider cannot take it."""


class Content(NamedTuple):
    """A result's JSON data, in which each file is only mentioned, and the block for each mention."""

    data: Any
    files: dict[str, Message]

    @property
    def text(self) -> str:
        return self.data if isinstance(self.data, str) else to_json(self.data, inf_nan_mode="strings").decode()

    def labelled_files(self, **text_keys: str) -> list[Message]:
        """Return each block after one that repeats its mention, so that the model can tell which is which."""
        return [each for mention, block in self.files.items() for each in ({**text_keys, "text": mention}, block)]

    def blocks(self, kind: str = "text") -> str | list[Message]:
        """Return the text, as a list of blocks if there are files."""
        return [{"type": kind, "text": self.text}, *self.labelled_files(type=kind)] if self.files else self.text


class _Form(NamedTuple):
    """How a provider takes results.

    Attributes:
        list_key: The key that lists all the results of a turn, where they share one message.
        after: Writes a message of the files, where a result cannot hold them.
    """

    result: Callable[[ActionResponseModel, Content], Message]
    file: BlockWriter
    list_key: str | None = None
    after: Callable[[Content], Message] | None = None


def tool_messages(results: ActionResponseModel | Iterable[ActionResponseModel], provider: Recipient) -> list[Message]:
    """Return the messages that answer one turn's tool calls. Pictures and other files are sent as such.

    >>> tool_messages([ActionResponseModel(function="add", output=3, id="call_1")], "openai")
    [{'role': 'tool', 'tool_call_id': 'call_1', 'content': '3'}]

    Raises:
        ValueError: The provider is unknown, or it needs an id that a call did not have.
    """
    if provider not in _FORMS:
        raise ValueError(f"provider must be one of {', '.join(_FORMS)}, not {provider!r}")
    form, numbers = _FORMS[provider], count(1)
    parts, files = [], {}
    for result in [results] if isinstance(results, ActionResponseModel) else results:
        content = content_of(result, form.file, numbers)
        parts.append(form.result(result, content))
        files.update(content.files)
    messages = [{"role": "user", form.list_key: parts}] if form.list_key and parts else parts
    return [*messages, form.after(Content("", files))] if form.after and files else messages


def content_of(result: ActionResponseModel, write: BlockWriter, numbers: Iterator[int]) -> Content:
    """Return what the model is told of an error or an output. Its files take the next ``numbers``."""
    files = {}

    def mention(media: Media) -> str:
        if (block := write(media)) is None:
            return media.stand_in
        label = f"<attached {media.kind} {next(numbers)}>"
        files[label] = block
        return f"{label} {media.address}".strip()

    data = result.error.model_dump(mode="json", by_alias=True) if result.error else result.output_data
    return Content(with_mentions(data, result.error or result.output, mention), files)


def _json_data(value: Any) -> Any:
    return from_json(to_json(value, inf_nan_mode="strings"))


def _required_id(result: ActionResponseModel) -> str:
    if not result.id:
        raise ValueError(f"The call of {result.function!r} had no id, and this provider matches results by id")
    return result.id


def _chat(result: ActionResponseModel, content: Content) -> Message:
    return {"role": "tool", "tool_call_id": _required_id(result), "content": content.text}


def chat_picture(media: Media) -> Message | None:
    return {"type": "image_url", "image_url": {"url": media.url}} if media.kind == "image" else None


def _chat_file(media: Media) -> Message | None:
    if media.kind == "pdf" and media.base64:
        return {"type": "file", "file": {"filename": "document.pdf", "file_data": media.url}}
    return chat_picture(media)


def _chat_after(content: Content) -> Message:
    return {"role": "user", "content": content.labelled_files(type="text")}


def _mistral(result: ActionResponseModel, content: Content) -> Message:
    return _chat(result, content) | {"name": result.function, "content": content.blocks()}


def _responses(result: ActionResponseModel, content: Content) -> Message:
    call = result._answered_call
    kind = "custom_tool_call_output" if call.is_custom else "function_call_output"
    caller = {"caller": {"type": "program", "caller_id": call.caller_id}} if call.caller_id else {}
    return {"type": kind, "call_id": _required_id(result), "output": content.blocks("input_text"), **caller}


def _responses_file(media: Media) -> Message | None:
    if media.kind == "pdf":
        source = {"file_url": media.url} if media.address else {"filename": "document.pdf", "file_data": media.url}
        return {"type": "input_file", **source}
    return {"type": "input_image", "image_url": media.url, "detail": "auto"} if media.kind == "image" else None


def _anthropic(result: ActionResponseModel, content: Content) -> Message:
    failed = result.error is not None
    return {"type": "tool_result", "tool_use_id": _required_id(result), "content": content.blocks(), "is_error": failed}


def _anthropic_file(media: Media) -> Message | None:
    kind = {"image": "image", "pdf": "document"}.get(media.kind)
    held = {"type": "base64", "media_type": media.media_type, "data": media.base64}
    return {"type": kind, "source": {"type": "url", "url": media.url} if media.address else held} if kind else None


def _gemini(result: ActionResponseModel, content: Content) -> Message:
    # Gemini takes the key "$ref" for the name of a file, and rejects the request. Inside text it is only text.
    data = content.text if '"$ref":' in content.text else _json_data(content.data)
    response = {"name": result.function, "response": {"error" if result.error else "output": data}}
    return {"functionResponse": response | ({"id": result.id} if result.id else {})}


def _gemini_file(media: Media) -> Message | None:
    if media.kind == "file":
        return None
    if media.address:
        return {"fileData": {"mimeType": media.media_type, "fileUri": media.address}}
    return {"inlineData": {"mimeType": media.media_type, "data": media.base64}}


def _gemini_after(content: Content) -> Message:
    return {"role": "user", "parts": content.labelled_files()}


def _bedrock(result: ActionResponseModel, content: Content) -> Message:
    # Bedrock rejects blank text, so that goes in quotes. Only some of its models take a status, so a success has none.
    text = content.text if content.text.strip() else to_json(content.text).decode()
    status = {"status": "error"} if result.error else {}
    blocks = [{"text": text}, *content.labelled_files()]
    return {"toolResult": {"toolUseId": _required_id(result), "content": blocks, **status}}


def _bedrock_file(media: Media) -> Message | None:
    if media.address or media.kind not in ("image", "pdf"):
        return None
    file = {"format": media.media_type.partition("/")[2], "source": {"bytes": b64decode(media.base64)}}
    # Each document of a request needs a name of its own.
    return {"image": file} if media.kind == "image" else {"document": {"name": f"Document {uuid4().hex}", **file}}


def _ollama(result: ActionResponseModel, content: Content) -> Message:
    images = {"images": [each["data"] for each in content.files.values()]} if content.files else {}
    return {"role": "tool", "tool_name": result.function, "content": content.text, **images}


def _ollama_file(media: Media) -> Message | None:
    return {"data": media.base64} if media.kind == "image" and media.base64 else None


def _mcp(result: ActionResponseModel, content: Content) -> Message:
    blocks = [{"type": "text", "text": content.text}, *content.labelled_files(type="text")]
    message: Message = {"content": blocks, "isError": result.error is not None}
    if result.error is None:
        # Structured content has to be an object, and to fit the output schema, so its files stay where they are.
        data = _json_data(result.output_data)
        message["structuredContent"] = data if isinstance(data, dict) else {"result": data}
    return message


def _mcp_file(media: Media) -> Message | None:
    is_taken = media.base64 and media.kind in ("image", "audio")
    return {"type": media.kind, "mimeType": media.media_type, "data": media.base64} if is_taken else None


_FORMS: dict[Recipient, _Form] = {
    "openai": _Form(_chat, _chat_file, after=_chat_after),
    "openai_responses": _Form(_responses, _responses_file),
    "anthropic": _Form(_anthropic, _anthropic_file, "content"),
    "gemini": _Form(_gemini, _gemini_file, "parts", after=_gemini_after),
    "mistral": _Form(_mistral, chat_picture),
    "groq": _Form(_chat, chat_picture, after=_chat_after),
    "openrouter": _Form(_chat, _chat_file, after=_chat_after),
    "litellm": _Form(_chat, _chat_file, after=_chat_after),
    "cohere": _Form(_chat, chat_picture, after=_chat_after),
    "bedrock": _Form(_bedrock, _bedrock_file, "content"),
    "ollama": _Form(_ollama, _ollama_file),
    "mcp": _Form(_mcp, _mcp_file),
}
