"""Reading a JSON Schema: every keyword is checked, and every ``$ref`` is resolved."""

import json
import re
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from math import isfinite
from typing import Any

from rapidfuzz.distance import OSA

from atomic_schemas.building.json_schema.addresses import Addresses
from atomic_schemas.building.json_schema.dialects import Dialect, modernise, with_integer_bounds, with_null
from atomic_schemas.building.json_schema.document import DEFINITIONS, Document, capitalised
from atomic_schemas.building.json_schema.formats import CHECKED_FORMATS, UNCHECKED_FORMATS
from atomic_schemas.building.json_schema.keywords import (
    DYNAMIC_REFS,
    IGNORED,
    IN_PLACE,
    KEYWORDS_OF_KIND,
    NOTES,
    NOTHING,
    VALUE_CHECKS,
    Schema,
    kinds_of,
    map_subschemas,
    only,
    subschemas,
)
from atomic_schemas.building.json_schema.patterns import matcher_of
from atomic_schemas.display import Path, excerpt, printable
from atomic_schemas.errors import DefinitionError
from atomic_schemas.reading.syntax.values import show
from atomic_schemas.stored_json import json_decoder

_ANNOTATIONS = (*NOTES, "format")
# One letter away from these lie ordinary words, such as "cost" and "note".
_ONLY_MISCASED = ("const", "not", "if", "then", "else")
_WITHOUT_EFFECT: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("additionalProperties", "items", "properties", "patternProperties"), (True, {})),
    **dict.fromkeys(("minLength", "minItems", "minProperties"), (0,)),
    **dict.fromkeys(("uniqueItems", "nullable"), (False,)),
    "required": ([],),
}


def read_document(text: str) -> Document:
    """Return the schema that ``text`` holds, in one dialect. Definitions that nothing refers to are not read.

    Raises:
        DefinitionError: A keyword is misspelt or malformed, or a reference leads nowhere, outside or in a circle.
    """
    root = _decode(text)
    return _Reader(root, Dialect.of(root, text)).read()


def _decode(text: str) -> Any:
    try:
        decoded = json_decoder(parse_float=_number, parse_constant=_number).decode(text.removeprefix("\ufeff"))
        json.dumps(decoded, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise DefinitionError(f"not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}") from None
    except UnicodeError:
        raise DefinitionError("the schema holds text that is not valid Unicode") from None
    except ValueError as error:
        raise DefinitionError(str(error)) from None
    return decoded


def _number(text: str) -> int | float:
    """To JSON Schema, 2.0 is an integer."""
    if not isfinite(number := float(text)):
        raise ValueError(f"{excerpt(text)} is not a number that JSON allows")
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


class _Reader:
    def __init__(self, root: Any, dialect: Dialect) -> None:
        self._dialect = dialect
        self._addresses = Addresses(root, dialect)
        self._targets: list[Path] = []
        self._refs: dict[Path, str] = {}
        self._ignored: list[str] = []

    def read(self) -> Document:
        self._ref_to(("",))
        # The list of targets grows as references are found.
        schemas = {self._refs[path]: self._schema(self._addresses.at(path), path) for path in self._targets}
        paths = dict(zip(schemas, self._targets, strict=True))
        try:
            TopologicalSorter({ref: list(_refs_in_place(schema)) for ref, schema in schemas.items()}).prepare()
        except CycleError as error:
            raise _mistake(paths[error.args[1][0]], "the schema is defined only by itself") from None
        names = {ref: name for ref, path in paths.items() if (name := _name_at(path))}
        return Document(schemas, names, tuple(self._ignored))

    def _schema(self, source: Any, path: Path) -> Schema:
        if isinstance(source, bool):
            return {} if source else dict(NOTHING)
        if not isinstance(source, dict):
            raise _mistake(path, "a schema must be an object, true or false")
        written = modernise(source, self._dialect)
        schema = {keyword: value for keyword, value in written.items() if self._is_read(keyword, written, path)}
        schema = map_subschemas(schema, lambda each, steps: self._schema(each, (*path, *steps)))
        try:
            self._resolve(schema, source)
        except LookupError as error:
            raise _mistake(path, str(error)) from None
        schema = with_integer_bounds(schema)
        if "format" in schema and schema["format"] not in (*CHECKED_FORMATS, *UNCHECKED_FORMATS):
            self._ignored.append(f"the unknown format {excerpt(schema['format'])}")
        for pattern in (*only(schema, ("pattern",)).values(), *schema.get("patternProperties", ())):
            if matcher_of(pattern) is None:
                raise _mistake(path, f"the pattern {excerpt(pattern)} is not valid")
        return with_null(schema)

    def _is_read(self, keyword: str, schema: Schema, path: Path) -> bool:
        """Say whether a keyword has an effect, and refuse one that was meant to have but cannot."""
        if keyword in IGNORED or keyword.startswith("x-"):
            return False
        if keyword not in VALUE_CHECKS:
            if meant := _keyword_meant(keyword, schema):
                raise _mistake(path, f"the keyword {excerpt(keyword)} cannot be honoured; did you mean {meant}?")
            self._ignored.append(f"the unknown keyword {excerpt(keyword)}")
            return False
        expected, is_valid = VALUE_CHECKS[keyword]
        if is_valid(schema[keyword]):
            return True
        if keyword not in _ANNOTATIONS and not self._dialect.lacks(keyword):
            raise _mistake(path, f"{keyword} must be {expected}, not {show(schema[keyword])}")
        self._ignored.append(f"{excerpt(keyword)} where it is not {expected}")
        return False

    def _resolve(self, schema: Schema, source: Schema) -> None:
        if "$ref" in schema:
            schema["$ref"] = self._ref_to(self._addresses.target(source, schema["$ref"]))
        for keyword in only(schema, DYNAMIC_REFS):
            ref = self._ref_to(self._addresses.target(source, schema.pop(keyword), is_dynamic=True))
            schema["allOf"] = [*schema.get("allOf", ()), {"$ref": ref}]

    def _ref_to(self, target: Path) -> str:
        if target not in self._refs:
            self._refs[target] = f"{DEFINITIONS}{len(self._targets)}"
            self._targets.append(target)
        return self._refs[target]


def _keyword_meant(unknown: str, schema: Schema) -> str | None:
    """Return the validating keyword that ``unknown`` misspells: one that is absent, and would have had an effect."""
    # A mark in front, as in "@type" or "_format", sets a name apart on purpose.
    letters = unknown[:1].lower() + re.sub(r"[\s_:-]", "", unknown[1:].lower())
    for keyword, (_, is_valid) in VALUE_CHECKS.items():
        slips = 0 if keyword in _ONLY_MISCASED else 1
        is_near = letters[:1] == keyword[0] and OSA.distance(letters, keyword.lower()) <= slips
        if is_near and keyword not in (*NOTES, *schema) and is_valid(schema[unknown]):
            return keyword if _would_refuse(keyword, schema[unknown], schema) else None
    return None


def _would_refuse(keyword: str, value: Any, schema: Schema) -> bool:
    """Say whether adding a keyword to ``schema`` might change which values are valid."""
    kinds = [kind for kind, keywords in KEYWORDS_OF_KIND.items() if keyword in keywords]
    _, is_type = VALUE_CHECKS["type"]
    if kinds and is_type(schema.get("type")) and set(kinds).isdisjoint(kinds_of(schema)):
        return False
    return value not in _WITHOUT_EFFECT.get(keyword, ())


def _refs_in_place(schema: Schema) -> Iterator[str]:
    """Yield the references that are followed without a step into the value."""
    if "$ref" in schema:
        yield schema["$ref"]
    for each in subschemas(only(schema, IN_PLACE)):
        yield from _refs_in_place(each)


def _name_at(path: Path) -> str:
    match path:
        case (*_, "$defs" | "definitions" | "defs", str(key)):
            return key
        case (*_, "properties", str(key)):
            return capitalised(key)
    return ""


def _mistake(path: Path, message: str) -> DefinitionError:
    pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path[1:])
    return DefinitionError(printable(f"{path[0]}#{pointer}: {message}"))
