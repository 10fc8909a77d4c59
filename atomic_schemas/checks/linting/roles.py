"""Which of a module's schemas a language model fills in, and which the program does."""

import re
from collections.abc import Iterator
from types import ModuleType
from typing import Any

from atomic_schemas.checks.linting.classes import classes_in, derives_from
from atomic_schemas.exporting.requests import ToolboxLike
from atomic_schemas.shapes import models_in

# atomic-agents' own way of naming, which is all there is to go by where the tool or the agent is in another module.
_NAMED_AS_GIVEN = re.compile(r"(?:ToolOutput|ToolResult|AgentInput)(?:Schema)?$")


def is_toolbox(value: object) -> bool:
    return not isinstance(value, type | ModuleType) and isinstance(value, ToolboxLike) and type(value.tools) is tuple


def filled_by_program(module: ModuleType) -> set[type]:
    """Return the classes that stand only in the output of a tool or the input of an agent."""
    uses = [use for value in list(vars(module).values()) for use in _uses_of(value)]
    models = list(models_in(module).values())
    named = [model for model in models if _NAMED_AS_GIVEN.search(model.__name__)]
    given = _classes([*named, *(schema for _, schema in uses)])
    return given - _classes([*(schema for schema, _ in uses), *(model for model in models if model not in given)])


def needing_io_schema(module: ModuleType) -> set[type]:
    """Return the schemas of the module's ``AtomicAgent`` and ``BaseTool`` classes and instances."""
    parts = [value for value in list(vars(module).values()) if not is_toolbox(value)]
    return {schema for part in parts for use in _uses_of(part) for schema in use}


def _uses_of(value: Any) -> Iterator[tuple[Any, Any]]:
    """For a tool or an agent, yield the schema that a model fills in and the one that the program does."""
    cls = value if isinstance(value, type) else type(value)
    if is_toolbox(value):
        yield from ((tool.input_schema, tool.output_schema) for tool in value.tools)
    elif derives_from(cls, "BaseTool"):
        yield _schema_of(value, "input"), _schema_of(value, "output")
    elif derives_from(cls, "AtomicAgent"):
        yield _schema_of(value, "output"), _schema_of(value, "input")


def _schema_of(owner: Any, side: str) -> Any:
    # On a class the public name is a property, and atomic-agents keeps the type argument under the private one.
    found = (getattr(owner, name, None) for name in (f"{side}_schema", f"_{side}_schema_cls"))
    return next((each for each in found if isinstance(each, type)), None)


def _classes(schemas: list[Any]) -> set[type]:
    return {cls for schema in schemas for cls in classes_in(schema)}
