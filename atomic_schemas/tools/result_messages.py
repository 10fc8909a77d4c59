"""Tool results, in the form in which each provider takes them back."""

from collections.abc import Callable, Iterable
from typing import Any, Literal

from pydantic_core import from_json, to_json

from atomic_schemas.tools.actions import ActionResponseModel

type Message = dict[str, Any]
type Recipient = Literal[
    "openai",
    "openai_responses",
    "anthropic",
    "gemini",
    "mistral",
    "groq",
    "openrouter",
    "litellm",
    "cohere",
    "bedrock",
    "ollama",
    "mcp",
]


def tool_messages(results: ActionResponseModel | Iterable[ActionResponseModel], provider: Recipient) -> list[Message]:
    """Return the messages that answer one turn's tool calls.

    >>> tool_messages([ActionResponseModel(function="add", output=3, id="call_1")], "openai")
    [{'role': 'tool', 'tool_call_id': 'call_1', 'content': '3'}]

    Raises:
        ValueError: The provider is unknown, or it needs an id that a call did not have.
    """
    if provider not in _FORMS:
        raise ValueError(f"provider must be one of {', '.join(_FORMS)}, not {provider!r}")
    write, list_key = _FORMS[provider]
    parts = [write(result) for result in ([results] if isinstance(results, ActionResponseModel) else results)]
    return [{"role": "user", list_key: parts}] if list_key and parts else parts


def result_text(result: ActionResponseModel) -> str:
    """Return text output as it is, and any other output or an error as JSON."""
    value = result.error or result.output_data
    return value if type(value) is str else to_json(value, inf_nan_mode="strings").decode()


def _json_data(value: Any) -> Any:
    return from_json(to_json(value, inf_nan_mode="strings"))


def _required_id(result: ActionResponseModel) -> str:
    if not result.id:
        raise ValueError(f"The call of {result.function!r} had no id, and this provider matches results by id")
    return result.id


def _openai(result: ActionResponseModel) -> Message:
    return {"role": "tool", "tool_call_id": _required_id(result), "content": result_text(result)}


def _openai_responses(result: ActionResponseModel) -> Message:
    kind = "custom_tool_call_output" if result._answers_custom_call else "function_call_output"
    return {"type": kind, "call_id": _required_id(result), "output": result_text(result)}


def _anthropic(result: ActionResponseModel) -> Message:
    failed = result.error is not None
    return {
        "type": "tool_result",
        "tool_use_id": _required_id(result),
        "content": result_text(result),
        "is_error": failed,
    }


def _gemini(result: ActionResponseModel) -> Message:
    response = {"error": _json_data(result.error)} if result.error else {"output": _json_data(result.output_data)}
    return {
        "functionResponse": {"name": result.function, "response": response} | ({"id": result.id} if result.id else {})
    }


def _mistral(result: ActionResponseModel) -> Message:
    return _openai(result) | {"name": result.function}


def _bedrock(result: ActionResponseModel) -> Message:
    # Only some of Bedrock's models take a status, so a success has none.
    content = [{"text": result_text(result)}]
    status = {"status": "error"} if result.error else {}
    return {"toolResult": {"toolUseId": _required_id(result), "content": content} | status}


def _ollama(result: ActionResponseModel) -> Message:
    return {"role": "tool", "tool_name": result.function, "content": result_text(result)}


def _mcp(result: ActionResponseModel) -> Message:
    message: Message = {"content": [{"type": "text", "text": result_text(result)}], "isError": result.error is not None}
    if result.error is None:
        # Structured content has to be an object.
        data = _json_data(result.output_data)
        message["structuredContent"] = data if isinstance(data, dict) else {"result": data}
    return message


# How each result is written; and, where all the results of a turn share one message, the key that lists them.
_FORMS: dict[Recipient, tuple[Callable[[ActionResponseModel], Message], str | None]] = {
    "openai": (_openai, None),
    "openai_responses": (_openai_responses, None),
    "anthropic": (_anthropic, "content"),
    "gemini": (_gemini, "parts"),
    "mistral": (_mistral, None),
    "groq": (_openai, None),
    "openrouter": (_openai, None),
    "litellm": (_openai, None),
    "cohere": (_openai, None),
    "bedrock": (_bedrock, "content"),
    "ollama": (_ollama, None),
    "mcp": (_mcp, None),
}
