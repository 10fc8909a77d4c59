"""Asking a model until its reply fits. The loop does no asking itself, so that sync and async code share it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from atomic_schemas.errors import DefinitionError
from atomic_schemas.prompting import describe
from atomic_schemas.steps.reading import Outcome
from atomic_schemas.tools import Toolbox

type Message = dict[str, Any]
type Prompt = str | Sequence[Mapping[str, Any]]


class Exchange:
    """The messages of one exchange, and the outcome of its latest reply."""

    def __init__(self, messages: list[Message], read: Callable[[object], Outcome], *, retries: int) -> None:
        self.outcome = Outcome()
        self._messages = messages
        self._read = read
        self._asks_left = retries + 1

    @property
    def is_open(self) -> bool:
        """Whether the model should be asked, or asked again."""
        return self.outcome.value is None and self._asks_left > 0

    def messages(self) -> list[Message]:
        """Return a copy of the messages, since clients add to the list that they are given."""
        return [dict(message) for message in self._messages]

    def receive(self, reply: object) -> Outcome:
        self._asks_left -= 1
        self.outcome = self._read(reply)
        if error := self.outcome.error:
            # Providers reject an empty message.
            self._messages.append({"role": "assistant", "content": error.text.strip() or "(no text)"})
            self._messages.append({"role": "user", "content": error.feedback()})
        return self.outcome


def opening_messages(prompt: Prompt, request_type: type[BaseModel], toolbox: Toolbox | None) -> list[Message]:
    """Return the prompt's messages, with the reply's type and the tools described in one system message."""
    messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
    if not (isinstance(messages, Sequence) and messages and all(isinstance(each, Mapping) for each in messages)):
        raise DefinitionError('the prompt must be text, or a list of messages such as {"role": ..., "content": ...}')
    first, *rest = map(dict, messages)
    instructions = _instructions(request_type, toolbox)
    # Some providers and chat templates allow only one system message.
    if first.get("role") == "system" and isinstance(first.get("content"), str):
        return [{**first, "content": f"{first['content']}\n\n{instructions}"}, *rest]
    return [{"role": "system", "content": instructions}, first, *rest]


def requested_calls(reply: BaseModel) -> list[Any]:
    """Return the reply's calls, unless it says that none is required. Leaving that out does not say so."""
    values = dict(reply)
    is_declined = "action_required" in reply.model_fields_set and not values["action_required"]
    return [] if is_declined else list(values["action_requests"] or ())


def _instructions(request_type: type[BaseModel], toolbox: Toolbox | None) -> str:
    parts = [f"Reply with JSON of this type, and nothing else:\n{describe(request_type)}"]
    if toolbox and toolbox.tools:
        parts.append("To use a tool, put its name and arguments in action_requests, and set action_required to true.")
        parts += [f"Tool {tool.name}: {tool.description}\n{describe(tool.input_schema)}" for tool in toolbox.tools]
    return "\n\n".join(parts)
