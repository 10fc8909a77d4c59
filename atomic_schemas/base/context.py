"""Puts a schema's description in an agent's system prompt."""

from typing import Any

from atomic_agents.context import BaseDynamicContextProvider

from atomic_schemas.exporting.json_schema import as_json
from atomic_schemas.exporting.prompting import describe
from atomic_schemas.shapes import Record, resolve, shape_of


class SchemaContextProvider(BaseDynamicContextProvider):
    """Tells the model what to reply, in the words of ``describe``.

    >>> agent.register_context_provider("format", SchemaContextProvider(agent.output_schema))  # doctest: +SKIP
    """

    def __init__(self, target: Any, title: str = "Reply format") -> None:
        super().__init__(title)
        self._info = f"{describe(target)}\n{_instruction(target)}"

    def get_info(self) -> str:
        return self._info


def _instruction(target: Any) -> str:
    record = resolve(shape_of(target))
    if not isinstance(record, Record):
        return "Always reply with JSON of this type."
    # Small models follow a form better than a type. Unlike an example's values, its gaps are refused if copied.
    form = ", ".join(f"{as_json(field.key)}: ..." for field in record.shown_fields)
    return f"Always reply in this form: {{{form}}}"
