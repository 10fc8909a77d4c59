"""Puts a schema's description in an agent's system prompt."""

from typing import Any

from atomic_agents.context import BaseDynamicContextProvider

from atomic_schemas.prompting import describe


class SchemaContextProvider(BaseDynamicContextProvider):
    """Tells the model what to reply, in the words of ``describe``.

    >>> agent.register_context_provider("format", SchemaContextProvider(agent.output_schema))  # doctest: +SKIP
    """

    def __init__(self, target: Any, title: str = "Reply format") -> None:
        super().__init__(title)
        self._info = f"Reply with only a JSON value of this type, filled in with real values:\n{describe(target)}"

    def get_info(self) -> str:
        return self._info
