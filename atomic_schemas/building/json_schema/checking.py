"""Checking values with jsonschema-rs, offline, and giving its errors as Pydantic's."""

import json
import re
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from typing import Any, NoReturn

import jsonschema_rs
from pydantic_core import InitErrorDetails, PydanticCustomError

from atomic_schemas.building.json_schema.dialects import plain_pattern
from atomic_schemas.building.json_schema.document import DEFINITIONS, NOTHING, Document, Schema, map_subschemas, only
from atomic_schemas.checks.compatibility.texts import text_in_format
from atomic_schemas.display import Path, printable, shortened

_MOST_PROBLEMS = 100
_MESSAGE_LENGTH = 300
_META_SCHEMA = re.compile(
    r"https?://json-schema\.org/(draft-0[467]/schema|draft/20(?:19-09|20-12)/(?:schema|meta/[a-z-]+))"
)
_GATED = ("$ref", "anyOf", "oneOf")
_FORMATS: dict[str, Schema] = {
    **{form: {"format": same} for form, same in (("url", "uri"), ("host-name", "hostname"), ("ip-address", "ipv4"))},
    **{f"uuid{version}": {"format": "uuid", "pattern": f"^.{{14}}{version}"} for version in range(1, 9)},
    **{form: {"pattern": "^([A-Za-z0-9+/]{4})*([A-Za-z0-9+/]{2}[A-Za-z0-9+/=]=)?$"} for form in ("byte", "base64")},
    "ipvanyaddress": {"anyOf": [{"format": "ipv4"}, {"format": "ipv6"}]},
    "partial-time": {"pattern": r"^([01]\d|2[0-3]):[0-5]\d:([0-5]\d|60)(\.\d+)?$"},
    # ISO 8601's, which Pydantic writes. RFC 3339 has no fractions, and no seconds straight after hours.
    "duration": {"pattern": r"^P(?=.)(\d+Y)?(\d+M)?(\d+W)?(\d+D)?(T(?=.)(\d+H)?(\d+M)?(\d+(\.\d+)?S)?)?$"},
}
# These choose a widget or a storage type, or are read as bounds.
_UNCHECKED_FORMATS = (
    *("password", "binary", "path", "file-path", "directory-path", "text", "textarea", "markdown", "html"),
    *("float", "double", "enum", *(f"{sign}int{bits}" for sign in ("", "u") for bits in ("", 8, 16, 32, 64, 128))),
)


class Checker:
    """Checks JSON data against the schemas of one document."""

    def __init__(self, document: Document) -> None:
        self._gates: list[Schema] = []
        self._validators: dict[str, jsonschema_rs.Validator] = {}
        self._document = document
        definitions = {ref.removeprefix(DEFINITIONS): self._prepared(each) for ref, each in document.schemas.items()}
        self._registry = _registry(DEFINITIONS.partition("#")[0], {"$defs": definitions})

    def validator(self, schema: Schema) -> jsonschema_rs.Validator:
        if (key := repr(schema)) not in self._validators:
            self._validators[key] = _compile(self._prepared(schema), registry=self._registry, formats=_own_formats())
        return self._validators[key]

    def errors(self, data: Any, schema: Schema) -> list[InitErrorDetails]:
        """Return the first ways in which ``data``, which is not valid, falls short of ``schema``."""
        found = list(islice(self._errors(data, schema, (), set()), _MOST_PROBLEMS))
        return found or [_error((), data, "It could not be checked against its schema")]

    def _prepared(self, schema: Schema, _: Path = ()) -> Any:
        """Return a schema for the library, with a gate before each reference and union.

        The library judges these in linear time, but lists their errors in exponential time where they hold themselves.
        A gate gives one error, with its own number, and ``_errors`` then follows the branch that was meant.
        """
        if schema == NOTHING:
            return False
        prepared = map_subschemas(schema, self._prepared)
        if "pattern" in schema:
            prepared["pattern"] = plain_pattern(schema["pattern"])
        if "patternProperties" in schema:
            patterns = enumerate(prepared["patternProperties"].items())
            # The empty groups keep two patterns apart that come out alike.
            prepared["patternProperties"] = {plain_pattern(key) + "(?:)" * at: each for at, (key, each) in patterns}
        for keyword in only(schema, _GATED):
            self._gates.append({keyword: schema[keyword]})
            gate = {"if": {keyword: prepared.pop(keyword)}, "else": {"not": {"$comment": str(len(self._gates) - 1)}}}
            prepared["allOf"] = [*prepared.get("allOf", ()), gate]
        return prepared

    def _errors(self, data: Any, schema: Schema, path: Path, seen: set[tuple[Path, int]]) -> Iterator[InitErrorDetails]:
        seen.add((path, id(schema)))
        for error in self.validator(schema).iter_errors(data):
            at, value, details = (*path, *error.instance_path), error.instance, error.kind.as_dict()
            if isinstance(details.get("schema"), dict) and "$comment" in details["schema"]:
                gate = self._gates[int(details["schema"]["$comment"])]
                if not (meant := self._meant(value, gate)):
                    rule = self._document.inlined(gate) or next(iter(gate))
                    yield _error(at, value, f"Should satisfy {json.dumps(rule, ensure_ascii=False)}")
                elif (at, id(meant)) not in seen:
                    yield from self._errors(value, meant, at, seen)
            elif "unexpected" in details and isinstance(value, dict):
                yield from (_error((*at, key), value[key], "This key is not allowed") for key in details["unexpected"])
            elif error.kind.name == "required":
                yield InitErrorDetails(type="missing", loc=(*at, details["property"]), input=value)
            else:
                yield _error(at, value, _message(error.message, details))

    def _meant(self, value: Any, gate: Schema) -> Schema | None:
        """Return the schema behind a gate; of a union, the only branch that is for this kind of value and its tag."""
        if "$ref" in gate:
            return self._document.schemas[gate["$ref"]]
        [branches] = gate.values()
        meant = [branch for branch in branches if self.validator(self._outline(branch)).is_valid(value)]
        return meant[0] if len(meant) == 1 else None

    def _outline(self, schema: Schema) -> Schema:
        flat = self._document.flat(schema)
        tags = {
            key: only(self._document.flat(each), ("const", "enum")) for key, each in flat.get("properties", {}).items()
        }
        return NOTHING if flat.get("type") == [] else only(flat, ("type",)) | {"properties": tags}


def _message(given: str, details: Schema) -> str:
    match details:
        case {"format": form} if example := text_in_format(form):
            return f"Should be a valid {form}, such as {example}"
        case {"options": options}:
            return f"Should be one of {json.dumps(options, ensure_ascii=False)}"
        case {"schema": _}:  # The library's message would show our gates.
            return 'The value is one that the keyword "not" rules out'
    return given


def _error(path: Path, value: Any, message: str) -> InitErrorDetails:
    kind = PydanticCustomError("json_schema", "{text}", {"text": printable(shortened(message, _MESSAGE_LENGTH))})
    return InitErrorDetails(type=kind, loc=path, input=value)


def _compile(schema: Schema | bool, **options: Any) -> jsonschema_rs.Validator:
    emails = jsonschema_rs.EmailOptions(require_tld=True, allow_display_text=False)
    return jsonschema_rs.Draft202012Validator(
        schema, offline=True, validate_formats=True, email_options=emails, mask="The value", **options
    )


def _registry(address: str, schema: Schema) -> jsonschema_rs.Registry:
    def refuse(uri: str, /) -> NoReturn:
        raise LookupError(f"{uri} is not fetched")

    return jsonschema_rs.Registry([(address, schema)], retriever=refuse)


def meta_schema(address: str) -> Any:
    """Return the library's own copy of one of the standard's meta-schemas, or None."""
    if not (standard := _META_SCHEMA.fullmatch(address)):
        return None
    address = f"{'http' if 'draft-' in address else 'https'}://json-schema.org/{standard[1]}"
    try:
        return _registry("urn:meta", {"$ref": address}).resolver("urn:meta").lookup(address).contents
    except (ValueError, jsonschema_rs.ReferencingError):
        return None


def malformed(schema: Schema) -> dict[str, str]:
    """Return what is wrong with each of a schema's own keywords."""
    errors = _meta_validator().iter_errors(map_subschemas(schema, lambda *_: True))
    return {str(error.instance_path[0]): printable(shortened(error.message, _MESSAGE_LENGTH)) for error in errors}


@cache
def _meta_validator() -> jsonschema_rs.Validator:
    meta = {"$ref": "https://json-schema.org/draft/2020-12/schema", "properties": {"nullable": {"type": "boolean"}}}
    return jsonschema_rs.Draft202012Validator(meta, offline=True, validate_formats=False)


def is_pattern(pattern: str) -> bool:
    try:
        return bool(_compile({"pattern": plain_pattern(pattern)}))
    except ValueError:
        return False


def _is_json(text: str) -> bool:
    try:
        json.loads(text)
    except (ValueError, RecursionError):
        return False
    return True


@cache
def _own_formats() -> dict[str, Callable[[str], bool]]:
    return {form: _compile(schema).is_valid for form, schema in _FORMATS.items()} | {"json-string": _is_json}


@cache
def formats() -> dict[str, bool]:
    """Return each format that is known, and whether it is checked."""
    checked = (*jsonschema_rs.known_formats(jsonschema_rs.Draft202012), *_own_formats())
    return dict.fromkeys(checked, True) | dict.fromkeys(_UNCHECKED_FORMATS, False)
