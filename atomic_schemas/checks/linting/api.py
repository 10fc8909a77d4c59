"""``lint``: finds the schemas in a target, runs the checks, and gives each hit its place."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path as FilePath
from types import ModuleType
from typing import Any

from pydantic import RootModel

from atomic_schemas.checks.linting.classes import (
    CodeLocation,
    classes_in,
    filled_by_program,
    is_configuration,
    is_io_schema,
    is_toolbox,
    needing_io_schema,
    place_of_class,
    place_of_field,
    place_of_function,
    written_class,
)
from atomic_schemas.checks.linting.findings import SEVERITIES, Finding, Hit, Settings, checked_settings, find_settings
from atomic_schemas.checks.linting.rules import (
    check_annotation,
    check_default,
    check_description,
    check_docstring,
    check_export,
    check_reasoning,
    check_request,
    check_score,
    check_unions,
)
from atomic_schemas.display import Path
from atomic_schemas.errors import DefinitionError
from atomic_schemas.exporting.dialects import Provider, dialect_of
from atomic_schemas.exporting.requests import ToolboxLike
from atomic_schemas.exporting.schemas import read_target
from atomic_schemas.exporting.walk import Target
from atomic_schemas.shapes import Record, models_in, require_type, resolve, shape_of
from atomic_schemas.shapes.declarations import declared_fields
from atomic_schemas.sources.scope import unchecked


def lint(
    target: Any, *, providers: Provider | Iterable[Provider] = (), ignore: Iterable[str] | None = None
) -> list[Finding]:
    """Return what is weak in a schema, in a module's schemas and toolboxes, or in a ``Toolbox``.

    >>> [finding.rule for finding in lint(dict[str, int], providers="openai", ignore=[])]
    ['re-encoded']

    Args:
        target: A type, a module or a ``Toolbox``. The schemas nested in it are checked too.
        providers: Also check that these can be sent the schemas, as ``export_schema`` names them.
        ignore: The rules to leave out. Unless it is given, the nearest ``pyproject.toml`` supplies it, and
            supplies ``providers`` if there are none.

    Raises:
        DefinitionError: The target is none of these, a rule or provider is unknown, or the settings are faulty.
    """
    given = checked_settings(ignore or (), providers)
    stored = find_settings(FilePath.cwd()) if ignore is None else given
    linter = _Linter(Settings(stored.ignore, given.providers or stored.providers))
    if isinstance(target, ModuleType):
        findings = linter.module(target)
    else:
        findings = linter.toolbox(target, "Toolbox", {}) if is_toolbox(target) else linter.lone_type(target)
    # A default is not a model's reply, so no source need state it.
    with unchecked():
        return without_repeats(each for each in findings if not linter.settings.hides(each))


def without_repeats(findings: Iterable[Finding]) -> list[Finding]:
    """A field is reported once, however many schemas inherit or hold it."""
    unique: dict[object, Finding] = {}
    for each in findings:
        is_located_field = each.line and each.path
        place = (each.file, each.line, each.path[-1]) if is_located_field else (each.file, each.schema, each.path)
        unique.setdefault((each.rule, each.message, place), each)
    return list(unique.values())


class _Linter:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._dialects = [dialect_of(name) for name in settings.providers]
        self._checked: set[type] = set()

    def module(self, module: ModuleType) -> Iterator[Finding]:
        file = getattr(module, "__file__", None)
        given, in_use = filled_by_program(module), needing_io_schema(module)
        for model in models_in(module).values():
            if model in in_use and not is_io_schema(model):
                message = "It is a plain BaseModel, which an AtomicAgent or a BaseTool does not take as its schema"
                yield _placed(Hit("plain-base-model", (), message, "Derive it from BaseIOSchema"), model)
            if not is_configuration(model):
                findings = self._given(model) if model in given else self._asked(model)
                yield from _with_fallback_place(findings, CodeLocation(file))
        for name, value in list(vars(module).items()):
            if is_toolbox(value):
                yield from _with_fallback_place(self.toolbox(value, name, vars(module)), CodeLocation(file))

    def toolbox(self, toolbox: ToolboxLike, name: str, functions: Mapping[str, object]) -> Iterator[Finding]:
        for tool in toolbox.tools:
            yield from _with_fallback_place(self._asked(tool.input_schema), place_of_function(functions.get(tool.name)))
        for tool in toolbox.tools:
            yield from self._given(tool.output_schema)
        for dialect in self._dialects:
            yield from (_finding(hit, name, CodeLocation()) for hit in check_request(toolbox, dialect))

    def lone_type(self, target: Any) -> Iterator[Finding]:
        require_type(target)
        module = sys.modules.get(target.__module__) if isinstance(target, type) else None
        if module is not None and target in filled_by_program(module):
            return self._given(target)
        return self._asked(target)

    def _given(self, target: Any) -> Iterator[Finding]:
        """Check a schema that the program fills in. It is never sent to a model, so it need only work."""
        classes = classes_in(target)
        try:
            for cls in classes[:1]:
                shape_of(cls)
        except DefinitionError as error:
            yield _unreadable(classes[0], error)
            return
        for cls in classes:
            for name, field in declared_fields(cls).items():
                yield from (_placed(hit, cls) for hit in check_default(field, (field.alias or name,)))

    def _asked(self, target: Any) -> Iterator[Finding]:
        """Check a schema that a model fills in."""
        try:
            root = read_target(target)
        except DefinitionError as error:
            if not classes_in(target):
                raise
            yield _unreadable(classes_in(target)[0], error)
            return
        classes = classes_in(target)
        if classes[:1] != [target]:
            hits = (*check_annotation(target, ()), *check_unions(root.shape, ()))
            yield from (_finding(hit, root.name, CodeLocation()) for hit in hits)
        for cls in classes:
            yield from self._class(cls)
        for dialect in self._dialects:
            for hit in check_export(root, dialect):
                yield _finding(hit, root.name, _place_along(target, hit.path))

    def _class(self, cls: type) -> Iterator[Finding]:
        if cls not in self._checked:
            self._checked.add(cls)
            # A dataclass may hold types that only the config of the model around it allows.
            with suppress(DefinitionError):
                yield from (_placed(hit, cls) for hit in self._check_fields(cls, read_target(cls)))

    def _check_fields(self, cls: type, target: Target) -> Iterator[Hit]:
        declared = declared_fields(cls)
        record = resolve(target.shape)
        if issubclass(cls, RootModel):
            yield from (*check_annotation(declared["root"].annotation, ()), *check_unions(record, ()))
        elif isinstance(record, Record):
            yield from check_docstring(cls)
            for field in (each for each in record.fields if each.name in declared):
                path = (field.key,)
                yield from check_default(declared[field.name], path)
                yield from check_description(field, path)
                yield from check_score(field, path)
                yield from check_annotation(declared[field.name].annotation, path)
                yield from check_unions(field.shape, path)
                yield from (hit for dialect in self._dialects for hit in check_reasoning(field, path, dialect))


def _unreadable(cls: type, error: DefinitionError) -> Finding:
    hit = Hit("unreadable-schema", (), str(error).rstrip("."), "Define or import every type that it names")
    return _placed(hit, cls)


def _placed(hit: Hit, cls: type) -> Finding:
    return _finding(hit, written_class(cls).__name__, _place_along(cls, hit.path))


def _place_along(target: Any, path: Path) -> CodeLocation:
    """Return the line of the last field on ``path`` that can be found, or else that of the class."""
    classes = classes_in(target)
    place = place_of_class(classes[0]) if classes else CodeLocation()
    for key in path:
        fields = ((cls, name, field) for cls in classes for name, field in declared_fields(cls).items())
        for cls, name, field in fields:
            if key in (name, field.alias, field.validation_alias, *getattr(field.validation_alias, "choices", ())):
                place, classes = place_of_field(cls, name) or place, classes_in(field.annotation)
                break
    return place


def _with_fallback_place(findings: Iterable[Finding], place: CodeLocation) -> Iterator[Finding]:
    """A class that is made at run time has no place of its own."""
    return (each if each.file else replace(each, file=place.file, line=place.line) for each in findings)


def _finding(hit: Hit, schema: str, place: CodeLocation) -> Finding:
    return Finding(**hit._asdict(), severity=SEVERITIES[hit.rule], schema=schema, **place._asdict())
