"""Turning a schema's name on the command line into its type. Names are looked up, never evaluated."""

import importlib
import warnings
from operator import attrgetter
from pathlib import Path
from types import ModuleType
from typing import Any

from atomic_schemas.cli.console import UsageError, read_text, report, running_user_code
from atomic_schemas.cli.module_loader import is_path, load_module
from atomic_schemas.display import did_you_mean
from atomic_schemas.errors import DefinitionError

SCHEMA_HELP = (
    "A name from the catalogue, package.module:Name, path/to/file.py:Name, or a JSON Schema as path/to/schema.json. "
    "A generic takes its arguments in brackets, as in 'Page[PersonSchema]'."
)

_BUILTINS = {kind.__name__: kind for kind in (str, int, float, bool, list, dict, set, tuple)}


def load_schema(name: str) -> Any:
    """Return the type that ``name`` stands for.

    Raises:
        UsageError: The name leads nowhere, or to something that Pydantic cannot validate.
    """
    from pydantic import TypeAdapter

    with running_user_code(f"cannot use {name} as a schema"):
        schema = _resolve(name, None)
        # An undefined forward reference would otherwise come to light only once a reply has been read.
        TypeAdapter(schema).rebuild(raise_errors=True)
    return schema


def load_catalogue() -> dict[str, Any]:
    """Return the catalogue's types by name. This imports atomic-agents, which takes seconds."""
    catalogue = importlib.import_module("atomic_schemas.catalog")
    return {name: getattr(catalogue, name) for name in catalogue.__all__}


def _resolve(text: str, module: ModuleType | None) -> Any:
    """Resolve ``source:Name[argument, ...]``. A bare name is first sought in the module that was named around it."""
    from atomic_schemas.shapes import require_type

    head, arguments = _split_arguments(text.strip())
    if is_json_file(head) and not arguments:
        return _load_json_schema(head)
    source, _, name = head.rpartition(":")
    if is_json_file(head) or is_json_file(source):
        raise UsageError(f"{text} names a JSON Schema, which takes neither :Name nor arguments")
    if is_path(name) or (not source and "." in name and module is None):
        raise UsageError(f"{head} does not say which schema to use; write {head}:Name")
    if not all(part.isidentifier() for part in name.split(".")):
        raise UsageError(f"'{text}' is not a schema's name; write Name, module:Name, file.py:Name or schema.json")
    if source:
        module = load_module(source, beside_others=True)
    try:
        found = attrgetter(name)(module)
    except AttributeError:
        if source:
            raise UsageError(f"{source} has no schema named {name}{did_you_mean(name, _type_names(module))}") from None
        found = _ready_type(name, module)
    require_type(found, "schema")
    if not arguments:
        return found
    parameters = tuple(_resolve(argument, module) for argument in arguments)
    return found[parameters if len(parameters) > 1 else parameters[0]]


def is_json_file(text: str) -> bool:
    """Return whether a schema's name is that of a JSON Schema file."""
    return text.lower().endswith(".json")


def _load_json_schema(file: str) -> Any:
    # The shell leaves "~" alone inside brackets and quotes.
    text = read_text(str(Path(file).expanduser()))
    try:
        return build_reporting(text, file)
    except DefinitionError as error:
        raise UsageError(f"cannot use {file} as a schema: {error}") from error


def build_reporting(text: str, place: str, *, name: str | None = None) -> Any:
    """Return the class of a JSON Schema, and report what it is built without. Raises ``DefinitionError``."""
    # This imports atomic-agents, which takes seconds; a mistyped path need not wait for that.
    from atomic_schemas.building.json_schema.builder import from_json_schema

    with warnings.catch_warnings(record=True, action="always", category=UserWarning) as caught:
        built = from_json_schema(text, name=name)
    report(*(f"warning: {place}: {each.message}" for each in caught))
    return built


def _split_arguments(text: str) -> tuple[str, list[str]]:
    """Split ``Name[a, b[c, d]]`` into its head and arguments; from the end, since a path may hold brackets too."""
    arguments: list[str] = []
    depth, end = 0, len(text) - 1
    for index in reversed(range(len(text) if text.endswith("]") else 0)):
        char = text[index]
        if depth == 1 and char in ",[":
            arguments.insert(0, text[index + 1 : end])
            end = index
        depth += (char == "]") - (char == "[")
        if depth == 0:
            return text[:index], arguments
    return text, []


def _ready_type(name: str, module: ModuleType | None) -> Any:
    if name in _BUILTINS:
        return _BUILTINS[name]
    catalogue = load_catalogue()
    if name in catalogue:
        return catalogue[name]
    hint = did_you_mean(name, [*catalogue, *_BUILTINS, *_type_names(module)])
    advice = f"Name one of your own as in models.py:{name}; 'atomic-schemas list' shows the catalogue"
    raise UsageError(f"no schema is named {name}{hint or '.'} {advice}")


def _type_names(module: ModuleType | None) -> list[str]:
    return [name for name in dir(module) if name[0].isupper()]
