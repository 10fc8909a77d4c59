"""One tool, whatever it was made from."""

import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import atomic_agents
from pydantic import BaseModel, PydanticUndefinedAnnotation, PydanticUserError, TypeAdapter

from atomic_schemas.errors import DefinitionError
from atomic_schemas.tools.signatures import read_function

# The names that OpenAI, Anthropic, Gemini and MCP all accept.
_LEGAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]{0,63}")


@dataclass(frozen=True, slots=True)
class Tool:
    """A tool as a ``Toolbox`` holds it. ``dataclasses.replace`` gives one with another name or description.

    Attributes:
        name: What the model calls it.
        description: What the model is told about it.
        input_schema: The model that its arguments are parsed into.
        output_schema: The type that its result is checked against.
        function: Takes an instance of ``input_schema``; sync or async.
    """

    name: str
    description: str
    input_schema: type[BaseModel]
    output_schema: Any
    function: Callable[[Any], Any] = field(repr=False)
    _output: TypeAdapter[Any] = field(init=False, repr=False, compare=False)

    def __post_init__(self) -> None:
        if not _LEGAL_NAME.fullmatch(self.name):
            raise DefinitionError(
                f"{self.name!r} cannot name a tool: providers take up to 64 ASCII letters, digits, _ and -, "
                "starting with a letter or _"
            )
        try:
            self.input_schema.model_json_schema()
            output: TypeAdapter[Any] = TypeAdapter(self.output_schema)
            output.json_schema(mode="serialization")
        except (PydanticUserError, PydanticUndefinedAnnotation) as error:
            raise DefinitionError(f"The tool {self.name} takes or returns a type with no JSON form: {error}") from error
        object.__setattr__(self, "_output", output)


def as_tool(source: object) -> Tool:
    """Return the tool for a ``BaseTool`` instance or a typed function. Raises ``DefinitionError``."""
    if isinstance(source, Tool):
        return source
    if isinstance(source, atomic_agents.BaseTool):
        return _from_base_tool(source)
    if inspect.isclass(source):
        raise DefinitionError(f"{source.__name__} is a class; a tool is a BaseTool instance or a function")
    if not callable(source):
        raise DefinitionError(f"A tool is a BaseTool instance or a function, not {type(source).__name__}")
    return Tool(*read_function(source))


def _from_base_tool(tool: atomic_agents.BaseTool[Any, Any]) -> Tool:
    schemas = (tool.input_schema, tool.output_schema)
    if not inspect.isclass(schemas[0]) or atomic_agents.BaseIOSchema in schemas:
        raise DefinitionError(f"{type(tool).__name__} names no schemas; derive it from BaseTool[Input, Output]")
    # A BaseTool's title is written for people, as in "Web Search".
    name = re.sub(r"[^\w-]+", "_", tool.tool_name).strip("_")
    return Tool(name, tool.tool_description, *schemas, tool.run)
