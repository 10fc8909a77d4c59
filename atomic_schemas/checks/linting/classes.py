"""The classes inside a type, where they are written, and who fills them in."""

import ast
import linecache
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from types import ModuleType
from typing import Any, NamedTuple

from atomic_schemas.errors import DefinitionError
from atomic_schemas.exporting.requests import ToolboxLike
from atomic_schemas.shapes import Record, Shape, children_of, descendants, models_in, shape_of

# The images, messages and settings of these packages are not written by a model, nor the user's to change.
_FRAMEWORKS = ("atomic_agents", "instructor", "pydantic", "pydantic_settings")
# atomic-agents' own way of naming, which is all there is to go by where the tool or the agent is in another module.
_NAMED_AS_GIVEN = re.compile(r"(?:ToolOutput|ToolResult|AgentInput)(?:Schema)?$")


def records_in(target: Any) -> dict[type, Record]:
    """Return the models, dataclasses and TypedDicts that ``target`` is made of. Raises ``DefinitionError``."""
    records = {each.origin(): each for each in descendants(shape_of(target)) if isinstance(each, Record)}
    return {cls: each for cls, each in records.items() if cls and (cls is target or not _is_framework_data(cls))}


def parts_of(shape: Shape) -> list[Shape]:
    """Return a shape and every shape inside it. It does not enter records."""
    parts = [shape]
    for part in parts:
        if not isinstance(part, Record):
            parts += [child for child in children_of(part) if child not in parts]
    return parts


def is_io_schema(cls: type) -> bool:
    return derives_from(cls, "BaseIOSchema")


def derives_from(cls: type, name: str) -> bool:
    """Say whether ``cls`` derives from the class of that name in atomic-agents, which takes seconds to import."""
    return any(base.__name__ == name and _is_from_framework(base) for base in cls.__mro__)


def is_bare_base(shape: Shape) -> bool:
    """Say whether ``shape`` is that of BaseModel or BaseIOSchema itself, which has no fields."""
    return isinstance(shape, Record) and shape.name in ("BaseModel", "BaseIOSchema") and not shape.fields


def is_configuration(cls: type) -> bool:
    """Say whether a model in a module is plainly not meant for a language model."""
    return not is_io_schema(cls) and (cls.__name__.endswith(("Config", "Settings")) or _is_framework_data(cls))


def written_class(cls: type) -> type:
    """Return the class that the source defines: ``Page`` for ``Page[int]``."""
    return getattr(cls, "__pydantic_generic_metadata__", {}).get("origin") or cls


def _is_framework_data(cls: type) -> bool:
    bases = (base for base in cls.__mro__ if base.__module__.partition(".")[0] != "pydantic")
    return not is_io_schema(cls) and any(map(_is_from_framework, bases))


def _is_from_framework(thing: Any) -> bool:
    return str(thing.__module__).partition(".")[0] in _FRAMEWORKS


class CodeLocation(NamedTuple):
    file: str | None = None
    line: int | None = None


def place_of_class(cls: type) -> CodeLocation:
    """A class made at run time has no place."""
    file, node = _definition(cls)
    return CodeLocation(file, node.lineno) if node else CodeLocation()


def place_of_field(cls: type, name: str) -> CodeLocation | None:
    """Return where a field is declared, which may be in a base class."""
    for base in (*cls.__mro__, *getattr(cls, "__orig_bases__", ())):
        file, node = _definition(base) if isinstance(base, type) else (None, None)
        for line in reversed(node.body if node else ()):
            if isinstance(line, ast.AnnAssign) and isinstance(line.target, ast.Name) and line.target.id == name:
                return CodeLocation(file, line.lineno)
    return None


def place_of_function(function: object) -> CodeLocation:
    code = getattr(function, "__code__", None)
    return CodeLocation(code.co_filename, code.co_firstlineno) if code else CodeLocation()


def _definition(cls: type) -> tuple[str, ast.ClassDef | None]:
    cls = written_class(cls)
    file = getattr(sys.modules.get(cls.__module__), "__file__", None) or ""
    linecache.checkcache(file)
    return file, _classes_by_name("".join(linecache.getlines(file))).get(cls.__qualname__)


@lru_cache(maxsize=32)
def _classes_by_name(source: str) -> dict[str, ast.ClassDef]:
    try:
        return dict(_classes_under(ast.parse(source), ""))
    except (SyntaxError, ValueError):
        return {}  # The file has changed since it was imported.


def _classes_under(node: ast.AST, prefix: str) -> Iterator[tuple[str, ast.ClassDef]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield prefix + child.name, child
            yield from _classes_under(child, f"{prefix}{child.name}.")
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _classes_under(child, f"{prefix}{child.name}.<locals>.")
        elif not isinstance(child, ast.expr):
            yield from _classes_under(child, prefix)


def is_toolbox(value: object) -> bool:
    return not isinstance(value, type | ModuleType) and isinstance(value, ToolboxLike) and type(value.tools) is tuple


def filled_by_program(module: ModuleType, classes: Iterable[type]) -> set[type]:
    """Return those of ``classes`` that the module has only in the output of a tool or the input of an agent."""
    uses = [use for value in list(vars(module).values()) for use in _uses_of(value)]
    models = list(models_in(module).values())
    named = [model for model in models if _NAMED_AS_GIVEN.search(model.__name__)]
    given = _classes([*named, *(schema for _, schema in uses)])
    found = given.intersection(classes)
    return found and found - _classes(
        [*(schema for schema, _ in uses), *(model for model in models if model not in given)]
    )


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
    classes = {schema for schema in schemas if isinstance(schema, type)}
    for schema in schemas:
        # A schema that cannot be read gets a finding of its own.
        with suppress(DefinitionError):
            classes.update(records_in(schema))
    return classes
