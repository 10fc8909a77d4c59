"""``lint``: finds the schemas in a target, runs the checks, and gives each hit its place."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path as FilePath
from types import ModuleType
from typing import Any

from pydantic import BaseModel

from atomic_schemas.checks.linting.classes import (
    CodeLocation,
    filled_by_program,
    is_configuration,
    is_io_schema,
    is_toolbox,
    needing_io_schema,
    parts_of,
    place_of_class,
    place_of_field,
    place_of_function,
    records_in,
    written_class,
)
from atomic_schemas.checks.linting.findings import SEVERITIES, Finding, Hit, Settings, checked_settings, find_settings
from atomic_schemas.checks.linting.rules import (
    check_default,
    check_description,
    check_docstring,
    check_export,
    check_reasoning,
    check_request,
    check_score,
    check_type,
)
from atomic_schemas.display import Path
from atomic_schemas.errors import DefinitionError
from atomic_schemas.exporting.dialects import Provider, dialect_of
from atomic_schemas.exporting.requests import ToolboxLike
from atomic_schemas.exporting.schemas import read_target
from atomic_schemas.shapes import Record, Shape, models_in, require_type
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
    """A field is reported once, however many schemas inherit or hold it. Findings come in the order of their lines."""
    unique: dict[object, Finding] = {}
    for each in findings:
        is_located_field = each.line and each.path
        place = (each.file, each.line, each.path[-1]) if is_located_field else (each.file, each.schema, each.path)
        unique.setdefault((each.rule, each.message, place), each)
    return sorted(unique.values(), key=lambda each: (each.file or "", each.line or 0))


class _Linter:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self._dialects = [dialect_of(name) for name in settings.providers]
        self._checked: set[tuple[type, bool]] = set()

    def module(self, module: ModuleType) -> Iterator[Finding]:
        file = getattr(module, "__file__", None)
        models = models_in(module).values()
        given, in_use = filled_by_program(module, models), needing_io_schema(module)
        for model in models:
            if model in in_use and not is_io_schema(model):
                message = "It is a plain BaseModel, which an AtomicAgent or a BaseTool does not take as its schema"
                yield _placed(Hit("plain-base-model", (), message, "Derive it from BaseIOSchema"), model)
            if not is_configuration(model):
                findings = self._schema(model, is_asked=model not in given)
                yield from _with_fallback_place(findings, CodeLocation(file))
        for name, value in list(vars(module).items()):
            if is_toolbox(value):
                yield from _with_fallback_place(self.toolbox(value, name, vars(module)), CodeLocation(file))

    def toolbox(self, toolbox: ToolboxLike, name: str, functions: Mapping[str, object]) -> Iterator[Finding]:
        for tool in toolbox.tools:
            findings = self._schema(tool.input_schema, is_asked=True)
            yield from _with_fallback_place(findings, place_of_function(functions.get(tool.name)))
            yield from self._schema(tool.output_schema, is_asked=False)
        for dialect in self._dialects:
            yield from (_finding(hit, name, CodeLocation()) for hit in check_request(toolbox, dialect))

    def lone_type(self, target: Any) -> Iterator[Finding]:
        require_type(target)
        module = sys.modules.get(target.__module__) if isinstance(target, type) else None
        return self._schema(target, is_asked=module is None or not filled_by_program(module, [target]))

    def _schema(self, target: Any, *, is_asked: bool) -> Iterator[Finding]:
        """A model is asked to fill a schema in. One that the program fills in is never sent, so it need only work."""
        try:
            root = read_target(target)
        except DefinitionError as error:
            if not isinstance(target, type(BaseModel)):
                raise
            fix = "Define or import every type that it names"
            yield _placed(Hit("unreadable-schema", (), str(error).rstrip("."), fix), target)
            return
        for cls, record in records_in(target).items():
            if (cls, is_asked) not in self._checked:
                self._checked.add((cls, is_asked))
                yield from (_placed(hit, cls, record) for hit in self._check_fields(cls, record, is_asked=is_asked))
        if is_asked:
            hits = [] if isinstance(root.shape, Record) else list(check_type(root.shape, ()))
            hits += (hit for dialect in self._dialects for hit in check_export(root, dialect))
            yield from (_finding(hit, root.name, _place_along(target, root.shape, hit.path)) for hit in hits)

    def _check_fields(self, cls: type, record: Record, *, is_asked: bool) -> Iterator[Hit]:
        declared = declared_fields(cls)
        if is_asked:
            yield from check_docstring(cls)
        for field in (each for each in record.fields if each.name in declared):
            path = (field.key,)
            yield from check_default(declared[field.name], path)
            if is_asked:
                yield from check_description(field, path)
                yield from check_score(field, path)
                yield from check_type(field.shape, path)
                yield from (hit for dialect in self._dialects for hit in check_reasoning(field, path, dialect))


def _placed(hit: Hit, cls: type, record: Record | None = None) -> Finding:
    place = _place_along(cls, record, hit.path) if record else place_of_class(cls)
    return _finding(hit, written_class(cls).__name__, place)


def _place_along(target: Any, shape: Shape, path: Path) -> CodeLocation:
    """Return the line of the last field on ``path`` that can be found, or else that of the class."""
    place = place_of_class(target) if isinstance(target, type) else CodeLocation()
    for key in path:
        records = (each for each in parts_of(shape) if isinstance(each, Record))
        for cls, field in ((record.origin(), field) for record in records for field in record.fields):
            if cls and key in field.keys:
                place, shape = place_of_field(cls, field.name) or place, field.shape
                break
    return place


def _with_fallback_place(findings: Iterable[Finding], place: CodeLocation) -> Iterator[Finding]:
    """A class that is made at run time has no place of its own."""
    return (each if each.file else replace(each, file=place.file, line=place.line) for each in findings)


def _finding(hit: Hit, schema: str, place: CodeLocation) -> Finding:
    return Finding(**hit._asdict(), severity=SEVERITIES[hit.rule], schema=schema, **place._asdict())
