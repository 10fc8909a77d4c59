"""Reading a JSON Schema: every keyword is checked, and every ``$ref`` is resolved. Nothing is fetched."""

import json
import re
from contextlib import suppress
from graphlib import CycleError, TopologicalSorter
from itertools import chain
from math import isfinite
from typing import Any
from urllib.parse import unquote, urljoin

from rapidfuzz.distance import OSA

from atomic_schemas.building.json_schema.checking import formats, is_pattern, malformed, meta_schema
from atomic_schemas.building.json_schema.dialects import modernised, without_openapi
from atomic_schemas.building.json_schema.document import (
    DEFINITIONS,
    IN_PLACE,
    KEYWORDS_OF_KIND,
    NOTES,
    NOTHING,
    SCHEMA_MAPS,
    UNEVALUATED,
    Document,
    Schema,
    all_of,
    as_list,
    map_subschemas,
    only,
)
from atomic_schemas.display import Path, excerpt, printable
from atomic_schemas.errors import DefinitionError
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.stored_json import json_decoder

_REFS = ("$ref", "$dynamicRef", "$recursiveRef")
_VALIDATING = ("type", "enum", "const", "nullable", *_REFS, *IN_PLACE, *UNEVALUATED, *chain(*KEYWORDS_OF_KIND.values()))
# These say nothing about which values are valid, and nothing that a model needs; nor does a keyword that starts "x-".
_HINTS = (
    *("$schema", "$id", "id", "$anchor", "$comment", "$defs", "definitions", "contentSchema", "additionalItems"),
    *("$vocabulary", "$dynamicAnchor", "$recursiveAnchor", "discriminator", "example", "externalDocs", "xml"),
    *("enumNames", "enumDescriptions", "markdownDescription", "markdownEnumDescriptions", "propertyOrdering"),
)
_FIRST_DRAFTS = {"contains": 6, "propertyNames": 6, "if": 7, "then": 7, "else": 7}
# One letter away from these lie ordinary words, such as "cost" and "note".
_ONLY_MISCASED = ("const", "not", "if", "then", "else")
_WITHOUT_EFFECT: dict[str, tuple[Any, ...]] = {
    **dict.fromkeys(("additionalProperties", "items", "properties", "patternProperties"), (True, {})),
    **dict.fromkeys(("minLength", "minItems", "minProperties", "uniqueItems", "nullable", "required"), (0, [])),
}


def read_document(text: str) -> Document:
    """Return the schema that ``text`` holds, in one dialect. Definitions that nothing refers to are not read."""
    try:
        root = json_decoder(parse_float=_number, parse_constant=_number).decode(text.removeprefix("\ufeff"))
        json.dumps(root, ensure_ascii=False).encode()
    except ValueError as error:
        raise DefinitionError(f"not valid JSON: {error}") from None
    return _Reader(root).read()


def _number(text: str) -> int | float:
    """To JSON Schema, 2.0 is an integer."""
    if not isfinite(number := float(text)):
        raise ValueError(f"{excerpt(text)} is not a number that JSON allows")
    return int(number) if number.is_integer() and abs(number) <= 2**53 else number


class _Reader:
    """Its paths start with the address of a meta-schema, or with "" for the document itself."""

    def __init__(self, root: Any) -> None:
        top = root if isinstance(root, dict) else {}
        draft = re.search(r"json-schema\.org/draft-0(\d)", str(top.get("$schema")))
        self._draft = int(draft[1]) if draft else 2020
        self._is_gemini = str(top.get("type")).isupper() or "any_of" in top
        self._document = Document()
        self._bases: dict[int, str] = {}
        self._named: dict[tuple[str, str], tuple[Path, Any]] = {("", ""): (("",), root)}
        """By address and anchor."""
        self._dynamic: dict[str, list[tuple[Path, Any]]] = {}
        self._index(root, ("",), "")
        self._root_base = self._bases.get(id(root), "")
        self._targets: list[tuple[Path, Any]] = [(("",), root)]
        self._refs: dict[Path, str] = {("",): f"{DEFINITIONS}0"}

    def read(self) -> Document:
        for path, source in self._targets:  # The list grows as references are found.
            self._document.schemas[self._refs[path]] = self._schema(source, path)
            if path[-2:-1] in (("$defs",), ("definitions",), ("defs",), ("properties",)):
                self._document.names[self._refs[path]] = (
                    capitalised(str(path[-1])) if path[-2] == "properties" else str(path[-1])
                )
        try:
            TopologicalSorter({ref: _refs_in_place(each) for ref, each in self._document.schemas.items()}).prepare()
        except CycleError as error:
            path = next(path for path, ref in self._refs.items() if ref == error.args[1][0])
            raise _mistake(path, "the schema is defined only by itself") from None
        return self._document

    def _schema(self, source: Any, path: Path) -> Schema:
        if isinstance(source, bool):
            return {} if source else dict(NOTHING)
        if not isinstance(source, dict):
            raise _mistake(path, "a schema must be an object, true or false")
        schema = self._understood(modernised(source, draft=self._draft, is_gemini=self._is_gemini), path)
        schema = map_subschemas(schema, lambda each, steps: self._schema(each, (*path, *steps)))
        for keyword in only(schema, _REFS):
            ref = {"$ref": self._resolve(schema.pop(keyword), source, path, is_dynamic=keyword != "$ref")}
            schema = schema | ref if keyword == "$ref" else all_of(schema, ref)
        for pattern in (*only(schema, ("pattern",)).values(), *schema.get("patternProperties", ())):
            if not is_pattern(pattern):
                raise _mistake(path, f"the pattern {excerpt(pattern)} is not valid")
        return without_openapi(schema)

    def _understood(self, written: Schema, path: Path) -> Schema:
        """Return the keywords that have an effect, and refuse one that was meant to have but cannot."""
        schema, ignored = only(written, (*_VALIDATING, *NOTES)), self._document.ignored
        for keyword in written:
            if keyword not in schema and keyword not in _HINTS and not keyword.startswith("x-"):
                if meant := _keyword_meant(keyword, written):
                    raise _mistake(path, f"the keyword {excerpt(keyword)} cannot be honoured; did you mean {meant}?")
                ignored.append(f"the unknown keyword {excerpt(keyword)}")
        for keyword, reason in malformed(schema).items():
            if keyword not in (*NOTES, "format") and self._draft >= _FIRST_DRAFTS.get(keyword, 0):
                raise _mistake(path, f"{keyword} is malformed: {reason}")
            ignored.append(f"the malformed {excerpt(keyword)}")
            del schema[keyword]
        if "format" in schema and schema["format"] not in formats():
            ignored.append(f"the unknown format {excerpt(schema['format'])}")
        return schema

    def _index(self, value: Any, path: Path, base: str, *, is_map: bool = False) -> None:
        """Record the ids and anchors in a value, and the address that each schema's references start from."""
        if isinstance(value, dict) and not is_map:
            for keyword, name in only(value, ("id", "$id")).items():
                if isinstance(name, str):
                    address, anchor = _address(base, name)
                    self._named.setdefault((address, anchor), (path, value))
                    is_in_force = (keyword == "id") == (self._draft <= 4) and not ("$ref" in value and self._draft <= 7)
                    base = address if is_in_force or len(path) == 1 else base
            for name in only(value, ("$anchor", "$dynamicAnchor")).values():
                self._named.setdefault((base, str(name)), (path, value))
            if "$dynamicAnchor" in value or value.get("$recursiveAnchor") is True:
                self._dynamic.setdefault(str(value.get("$dynamicAnchor", "")), []).append((path, value))
            self._bases[id(value)] = base
        for step, item in members_in(value).items():
            if is_map or step not in ("const", "enum", "default", "example", "examples"):
                holds_schemas = not is_map and step in (*SCHEMA_MAPS, "$defs", "definitions", "dependencies")
                self._index(item, (*path, step), base, is_map=holds_schemas)

    def _resolve(self, ref: str, source: Schema, path: Path, *, is_dynamic: bool) -> str:
        # Many generators give every part an id, and still mean their references to start from the root.
        places = [_address(base, ref) for base in (self._bases.get(id(source), ""), self._root_base)]
        address, fragment = places[0]
        if (address, "") not in self._named and (standard := meta_schema(address)):
            self._named[address, ""] = ((address,), standard)
            self._index(standard, (address,), address)
        if all((address, "") not in self._named for address, _ in places):
            raise _mistake(path, f"$ref {excerpt(ref)} is outside this document, and is not fetched; put it in $defs")
        if not (target := self._find(*places[0]) or self._find(*places[1])):
            raise _mistake(path, f"$ref {excerpt(ref)} leads nowhere")
        if is_dynamic and target in (holders := self._dynamic.get(fragment, [])):
            target = min(holders, key=lambda holder: self._bases[id(holder[1])] != self._root_base)
            if len(holders) > 1 and self._bases[id(target[1])] != self._root_base and len(target[0]) > 1:
                raise _mistake(path, f"the dynamic anchor {excerpt(fragment)} has several meanings; use $ref")
        if target[0] not in self._refs:
            self._refs[target[0]] = f"{DEFINITIONS}{len(self._targets)}"
            self._targets.append(target)
        return self._refs[target[0]]

    def _find(self, address: str, fragment: str) -> tuple[Path, Any] | None:
        if (address, fragment) in self._named or (address, "") not in self._named:
            return self._named.get((address, fragment))
        path, value = self._named[address, ""]
        # Generators leave out the first slash, and write "#/" for the root.
        for step in fragment.removeprefix("/").split("/") if fragment != "/" or "" in value else ():
            key = step.replace("~1", "/").replace("~0", "~")
            found = next(((at, item) for at, item in members_in(value).items() if str(at) == key), None)
            if found is None:
                return None
            path, value = (*path, found[0]), found[1]
        return path, value


def _address(base: str, ref: str) -> tuple[str, str]:
    address, _, fragment = ref.partition("#")
    with suppress(ValueError):  # An id may be any text.
        address = urljoin(base, address) if address else base
    return address, unquote(fragment)


def _keyword_meant(unknown: str, schema: Schema) -> str | None:
    """Return the validating keyword that ``unknown`` misspells: one that is absent, and would have had an effect."""
    # A mark in front, as in "@type" or "_format", sets a name apart on purpose.
    letters, value = unknown[:1].lower() + re.sub(r"[\s_:-]", "", unknown[1:].lower()), schema[unknown]
    for keyword in _VALIDATING:
        slips = 0 if keyword in _ONLY_MISCASED else 1
        is_near = letters[:1] == keyword[0] and OSA.distance(letters, keyword.lower()) <= slips
        if is_near and keyword not in schema and not malformed({keyword: value}):
            kinds = [kind for kind, keywords in KEYWORDS_OF_KIND.items() if keyword in keywords]
            applies = not kinds or any(kind in kinds for kind in as_list(schema.get("type", kinds)))
            return keyword if applies and value not in _WITHOUT_EFFECT.get(keyword, ()) else None
    return None


def _refs_in_place(schema: Schema) -> list[str]:
    """Return the references that are followed without a step into the value."""
    refs = list(only(schema, ("$ref",)).values())
    map_subschemas(only(schema, IN_PLACE), lambda each, _: refs.extend(_refs_in_place(each)))
    return refs


def capitalised(key: str) -> str:
    """Return a key such as ``billing-address`` as the name of a class."""
    return "".join(word[0].upper() + word[1:] for word in re.findall(r"[^\W_]+", key))


def _mistake(path: Path, message: str) -> DefinitionError:
    pointer = "".join("/" + str(step).replace("~", "~0").replace("/", "~1") for step in path[1:])
    return DefinitionError(printable(f"{path[0]}#{pointer}: {message}"))
