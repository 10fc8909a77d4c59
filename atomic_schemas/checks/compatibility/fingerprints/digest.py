"""The digest of a Python value and of all that it reaches, which is the same in every process.

A function reaches its defaults, its closure and the globals that it names. Of a class or a module, only the members
that some reached code names are taken, so that an unrelated edit beside them is no change.
"""

import ast
import dis
import hashlib
import json
import logging
import os
import re
import typing
from collections import ChainMap, deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from contextlib import suppress
from datetime import tzinfo
from enum import Enum
from functools import cached_property, partial, partialmethod
from inspect import ismemberdescriptor
from pathlib import PurePath
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, MethodWrapperType, ModuleType
from typing import Any, get_args, get_origin
from weakref import WeakKeyDictionary, WeakValueDictionary

import typing_extensions
from pydantic import BaseModel, Secret, SecretBytes, SecretStr, TypeAdapter
from pydantic.fields import FieldInfo, ModelPrivateAttr

from atomic_schemas.checks.compatibility.fingerprints.ownership import (
    OURS,
    VERSIONS,
    Project,
    is_third_party,
    package_of,
)
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.shapes.builder import CoreSchema
from atomic_schemas.shapes.exact.built import KNOWN_BY
from atomic_schemas.shapes.exact.checks import Definition, definitions_at, name_of

_LENGTH = 12
_PLAIN = (bool, int, float, complex, bytes, type(None))
# What these hold belongs to one process, or must not be guessed from a committed file.
_KNOWN_BY_TYPE = (
    logging.Logger,
    type(os.environ),
    WeakKeyDictionary,
    WeakValueDictionary,
    Secret,
    SecretStr,
    SecretBytes,
)
# Code that uses one of these may read a member that it does not name.
_COMPUTED_LOOKUPS = frozenset({"getattr", "vars", "globals", "__dict__"})
# What Literal, Annotated and their like are made of, and which module has them, differs between versions of Python.
_TYPING_NAMES = {
    id(form): f"typing.{name}"
    for module in (typing, typing_extensions)
    for name, form in vars(module).items()
    if name in module.__all__ and getattr(form, "__name__", None) == name
}
_BOOKKEEPING = re.compile(r"_.*_|_abc_impl|model_config")
_WITHOUT_EFFECT = frozenset({"annotation", "returns", "type_params", "type_comment", "kind", "ctx"})
WITHOUT_EFFECT = frozenset(
    {"ref", "metadata", "title", "cls_name", "cls_repr", "model_name", "dataclass_name", "generic_origin"}
    | {"custom_error_type", "custom_error_message", "custom_error_context", "json_schema_input_schema", "fail_fast"}
    | {"hide_input_in_errors", "validation_error_cause", "loc_by_alias", "cache_strings", "copy_default"}
    | {"frozen", "slots", "kw_only", "from_attributes", "revalidate_instances", "auto_collapse", "collect_init_only"}
)
"""The keys of a node or a config that have no bearing on which JSON is accepted, or on what becomes of it."""
USERS_DATA = ("default", "expected", "members", "function")


class Digest:
    """The digest of one value. The ``described`` classes are recorded elsewhere, and count only by their members."""

    def __init__(self, value: Any, project: Project, described: Iterable[type] = ()) -> None:
        self._project = project
        self._root = value
        self._described = list(described)
        self._namespaces: list[type | ModuleType] = list(self._described)
        self._open: list[int] = []
        # Code is spelled once, and then known by its number. Holding it keeps its id from being used again.
        self._numbers: dict[int, tuple[int, Any]] = {}
        self._pending: deque[Any] = deque()
        self.words: set[str] = set()
        """The names and strings that the user's code reaches."""
        self.reaches_users_code = False
        spelled = json.dumps([self._spell(value), *self._reached()])
        self.text = hashlib.sha256(spelled.encode()).hexdigest()[:_LENGTH]
        maker = value.func if isinstance(value, partial) else getattr(value, "__func__", value)
        if callable(value) and package_of(maker) == OURS:
            self.text = f"v{VERSIONS.get(name_of(value), 1)}:{self.text}"

    def _reached(self) -> Iterator[Any]:
        taken: set[tuple[int, str]] = set()
        while True:
            while self._pending:
                each = self._pending.popleft()
                yield self._function(each) if isinstance(each, FunctionType) else self._class(each)
            named = {
                (id(owner), name): member
                for owner in self._namespaces
                for name, member in self._members(owner)
                if (id(owner), name) not in taken and self._is_named(name, member)
            }
            if not named:
                return
            taken |= named.keys()
            yield [[name, self._spell(member)] for (_, name), member in named.items()]

    def _members(self, owner: type | ModuleType) -> list[tuple[str, Any]]:
        if not self.reaches_users_code:
            return []
        parts = filter(self._project.owns, owner.__mro__) if isinstance(owner, type) else [owner]
        # An overridden member stays within reach of super().
        members = [item for part in parts for item in vars(part).items()]
        members += vars(owner).get("__private_attributes__", {}).items()
        names = dict.fromkeys(sorted(name for name, _ in members))
        return [(name, [member for key, member in members if key == name]) for name in names]

    def _is_named(self, name: str, versions: list[Any]) -> bool:
        if _BOOKKEEPING.fullmatch(name):
            return name in self.words and any(map(self._is_written_method, versions))
        return name in self.words or not self.words.isdisjoint(_COMPUTED_LOOKUPS)

    def _is_written_method(self, member: Any) -> bool:
        """What Python generates, such as a dataclass's ``__init__``, has no file and differs by version."""
        function = getattr(member, "__func__", member)
        is_users = isinstance(function, FunctionType) and self._project.owns(function)
        return is_users and not function.__code__.co_filename.startswith("<") and "annotate" not in function.__name__

    def _spell(self, value: Any) -> Any:
        if type(value) in _PLAIN:
            return ascii(value)
        if type(value) is str:
            self.words.add(value)
            return ascii(self._project.portable(value))
        if id(value) in _TYPING_NAMES:
            return _TYPING_NAMES[id(value)]
        if isinstance(value, FunctionType | type):
            if id(value) not in self._numbers:
                self._numbers[id(value)] = len(self._numbers), value
                self._pending.append(value)
            return self._numbers[id(value)][0]
        if id(value) in self._open:
            return ["around", self._open.index(id(value))]
        self._open.append(id(value))
        spelled = self._object(value)
        self._open.pop()
        return spelled

    def _each(self, values: Iterable[Any]) -> list[Any]:
        return list(map(self._spell, values))

    def _object(self, value: Any) -> list[Any]:
        if isinstance(value, ModuleType):
            return self._module(value)
        if (parts := _parts_of(value)) is not None:
            return self._each(parts)
        kind = type(value)
        if self._project.owns(kind):
            return [self._spell(kind), self._contents(value), self._each(_attributes(value).items())]
        if package_of(kind) == OURS and not isinstance(value, BaseModel):
            return self._each(vars(value).values() if callable(value) else ())
        return [_library_name(kind), self._contents(value) or self._library_state(value)]

    def _contents(self, value: Any) -> list[Any]:
        match value:
            case Set():
                # The order is settled apart, since spelling an item may number some code.
                return self._each(sorted(value, key=self._sort_key))
            case Mapping():
                return self._each([*value.items(), getattr(value, "default_factory", None)])
            case list() | tuple() | deque():
                return self._each(value)
            case str() | bytes() | int() | float():
                return self._each(value.__getnewargs__())
        return []

    def _sort_key(self, item: Any) -> str:
        return ascii(item) if type(item) in (str, *_PLAIN) else Digest(item, self._project).text

    def _library_state(self, value: Any) -> list[Any]:
        """A value, such as a date, counts whole. A thing with a life of its own counts by its plain public settings."""
        if isinstance(value, Set | Mapping | list | tuple | deque):
            return []
        if isinstance(value, BaseModel):
            return self._each(value)
        has_equality = any("__eq__" in vars(base) for base in type(value).__mro__[:-1])
        if has_equality or callable(value) or isinstance(value, tzinfo):
            with suppress(Exception):  # Whatever a library raises for what it cannot pickle.
                reduced = value.__reduce_ex__(2)
                return self._each([reduced] if isinstance(reduced, str) else reduced[1:3])
        settings = _attributes(value).items()
        return self._each(each for each in settings if each[0][0] != "_" and type(each[1]) in (str, *_PLAIN))

    def _module(self, module: ModuleType) -> list[Any]:
        if not self._project.owns(module):
            return [module.__name__]
        if module not in self._namespaces:
            self._namespaces.append(module)
        return []

    def _function(self, function: FunctionType) -> list[Any]:
        if known_by := getattr(function, KNOWN_BY, None):
            return [function.__name__, known_by()]
        is_owned = self._project.owns(function)
        # A library's own defaults come and go with its versions; those of a function that it made are the user's.
        settings = self._each(_settings(function)) if is_owned or "<locals>" in function.__code__.co_qualname else []
        if not is_owned:
            is_read = function is getattr(self._root, "__func__", self._root) and is_third_party(function)
            return [package_of(function), function.__name__, settings, is_read and spelling_of(function)]
        self.reaches_users_code = True
        self.words |= words_in(function)
        modules = [self._project.module_named(name, function) for name in imports_in(function)]
        read = [*globals_read(function).items(), *filter(None, modules), *vars(function).items()]
        if "globals" in words_in(function):
            read += [each for each in sorted(function.__globals__.items()) if each[0] in self.words]
        return [spelling_of(function), settings, self._each(read)]

    def _class(self, cls: type) -> list[Any]:
        if cls in self._described:
            return []
        is_complete_model = vars(cls).get("__pydantic_complete__")
        schema = self._spell(bare(vars(cls)["__pydantic_core_schema__"])) if is_complete_model else None
        if not self._project.owns(cls):
            return [_library_name(cls), schema]
        self.reaches_users_code = True
        self._namespaces.append(cls)
        libraries = [base for base in cls.__mro__ if not self._project.owns(base)]
        # Python and the libraries call these without the user's code naming them.
        hooks = [
            (name, versions)
            for name, versions in self._members(cls)
            if any(map(self._is_written_method, versions))
            and (name.startswith("__") or any(hasattr(base, name) for base in libraries))
        ]
        return [cls.__name__, _library_name(libraries[0]), schema, self._each([*hooks, *_declared(cls)])]


def _parts_of(value: Any) -> Iterable[Any] | None:
    """Return what matters of a kind of object whose attributes would say too much or too little."""
    match value:
        case _ if isinstance(value, _KNOWN_BY_TYPE):
            return [type(value).__name__]
        case Enum():
            return type(value), value.name, value.value
        case MethodType():
            return value.__func__, value.__self__
        case BuiltinMethodType() | MethodWrapperType():
            owner = value.__self__
            return value.__name__, owner.__name__.lstrip("_") if isinstance(owner, ModuleType) else owner
        case partial() | partialmethod():
            return value.func, value.args, sorted(value.keywords.items())
        case classmethod() | staticmethod():
            return [value.__func__]
        case property():
            return [value.fget, value.fset]
        case cached_property():
            return [value.func]
        case re.Pattern():
            return value.pattern, value.flags
        case PurePath():
            return [value.as_posix()]
        case ChainMap():
            return value.maps
        case TypeAdapter():
            return [bare(value.core_schema)]
        case FieldInfo():
            return value.metadata
        case ModelPrivateAttr():
            return value.default, value.default_factory
        case _ if (origin := get_origin(value)) is not None:
            return name_of(origin), *get_args(value)
        case _ if type(value).__name__ == "TypeAliasType":
            return [value.__value__]
    wrapped = _attributes(value).get("__wrapped__")  # As lru_cache keeps it.
    return [wrapped] if wrapped else None


def _settings(function: FunctionType) -> Iterator[Any]:
    yield function.__defaults__, function.__kwdefaults__
    for cell in function.__closure__ or ():
        with suppress(ValueError):  # The cell is still empty.
            yield cell.cell_contents


def _attributes(value: Any) -> dict[str, Any]:
    if isinstance(value, BaseModel):
        return members_in(value) | (value.__pydantic_private__ or {})
    members = (member for cls in type(value).__mro__ if "__slots__" in vars(cls) for member in vars(cls).values())
    slots = {each.__name__: getattr(value, each.__name__, None) for each in members if ismemberdescriptor(each)}
    return dict(sorted({**slots, **getattr(value, "__dict__", {})}.items()))


def _declared(cls: type) -> Iterable[Any]:
    """Return what the generated methods of an enum, a dataclass or a NamedTuple are made from."""
    if issubclass(cls, Enum):
        return [(name, member.value) for name, member in cls.__members__.items()]
    fields = getattr(cls, "__dataclass_fields__", {}).values()
    listed: list[Any] = [(field.name, field.default, field.default_factory) for field in fields]
    return listed or [getattr(cls, name, None) for name in ("_fields", "_field_defaults")]


def _library_name(cls: type) -> str:
    # The modules inside a package come and go with its versions.
    return f"{package_of(cls).lstrip('_')}.{cls.__name__}"


def spelling_of(function: FunctionType) -> Any:
    """Return parameters and body as lists that depend on neither layout nor, given source, Python's version."""
    if (definition := _definition(function)) is not None:
        return [_spelled(definition.args), _spelled(definition.body)]
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    return [[step.opname, _argument(step.argval)] for step in steps]


def globals_read(function: FunctionType) -> dict[str, Any]:
    """Return the variables of its module that the function names, short of the module's own name and file."""
    steps = (step for code in _codes(function.__code__) for step in dis.get_instructions(code))
    names = {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")} & function.__globals__.keys()
    return {name: function.__globals__[name] for name in sorted(names) if name.isidentifier() and name[:2] != "__"}


def words_in(function: FunctionType) -> set[str]:
    """Return every name and string in the code: all that it may look up on a class or a module."""
    codes = list(_codes(function.__code__))
    return {word for code in codes for word in (*code.co_names, *code.co_consts) if isinstance(word, str)}


def imports_in(function: FunctionType) -> Iterator[str]:
    """Yield the names, relative ones with their dots, of what the function may import as modules when it runs."""
    definition = _definition(function)
    for node in ast.walk(definition) if definition else ():
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = "." * node.level + (node.module or "")
            yield module
            yield from (f"{module}{'.' if node.module else ''}{alias.name}" for alias in node.names)


def _definition(function: FunctionType) -> Definition | None:
    """Of several lambdas on one line, take the smallest that spans as much of the code as any."""
    found = definitions_at(function)
    if len(found) < 2:
        return next(iter(found), None)
    starts = [(line, column) for line, _, column, end in function.__code__.co_positions() if line and end]

    def rank(definition: Definition) -> tuple[int, int]:
        body = definition.body if isinstance(definition, ast.Lambda) else definition
        first, last = (body.lineno, body.col_offset), (body.end_lineno, body.end_col_offset)
        return sum(first <= start < last for start in starts), -len(list(ast.walk(body)))

    return max(found, key=rank)


def _spelled(node: Any) -> Any:
    match node:
        case ast.Constant(value=value):
            return ascii(value)
        case ast.JoinedStr(values=values):
            # Some versions put empty strings between the parts.
            return ["f", *(_spelled(part) for part in values if getattr(part, "value", None) != "")]
        case ast.AST():
            parts = {name: part for name, part in ast.iter_fields(node) if part and name not in _WITHOUT_EFFECT}
            return [type(node).__name__, *([name, _spelled(part)] for name, part in parts.items())]
        case list():
            return [_spelled(item) for item in node if not _is_docstring(item)]
    return node


def _is_docstring(node: Any) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def _argument(value: Any) -> Any:
    if isinstance(value, frozenset):
        return sorted(map(ascii, value))
    return value.co_name if isinstance(value, CodeType) else ascii(value)


def bare(
    schema: CoreSchema,
    definitions: Mapping[str, CoreSchema] | None = None,
    is_recorded: Callable[[CoreSchema], bool] = lambda node: False,
) -> Any:
    """Return ``schema`` as data, without prose, references, or a part that ``is_recorded`` elsewhere."""
    known = dict(definitions or {})
    numbers: dict[str, int] = {}

    def strip(part: Any) -> Any:
        if isinstance(part, list | tuple):
            return list(map(strip, part))
        if not isinstance(part, dict):
            return part
        if not is_node(part):
            return {key: strip(each) for key, each in part.items() if is_node(each) or key not in WITHOUT_EFFECT}
        if part["type"] == "definitions":
            known.update((each["ref"], each) for each in part["definitions"])
            return strip(part["schema"])
        if ref := part.get("ref"):
            if ref in numbers or is_recorded(part):
                return numbers.get(ref)
            numbers[ref] = len(numbers)
        if part["type"] == "definition-ref" and part.keys() <= {"type", "schema_ref", *WITHOUT_EFFECT}:
            return strip(known.get(part["schema_ref"]))
        options = {key: known.get(each) if key == "schema_ref" else each for key, each in sorted(part.items())}
        kept = {key: each for key, each in options.items() if key not in WITHOUT_EFFECT}
        return {key: each if key in USERS_DATA else strip(each) for key, each in kept.items()}

    return strip(schema)


def is_node(part: Any) -> bool:
    """Tell a schema from a mapping of fields or tags, which may well have one named "type"."""
    return isinstance(part, dict) and isinstance(part.get("type"), str)
