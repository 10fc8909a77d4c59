"""Values that arrive inside something else: a string, a one-item list, a wrapper key, an envelope or a skeleton."""

import re
from collections.abc import Collection
from typing import Any

from atomic_schemas.display import Path, excerpt
from atomic_schemas.parsing.fitting.reserved_keys import decode_reserved_keys
from atomic_schemas.parsing.fitting.walk import Fit
from atomic_schemas.parsing.names import MAX_NAME_LENGTH, fold, is_remark, singular, words_of
from atomic_schemas.reading.calls.objects import ARGUMENT_KEYS, CALL_TYPES, ID_KEYS, INNER_KEYS, LIST_KEYS, NAME_KEYS
from atomic_schemas.reading.syntax.limits import MAX_DEPTH
from atomic_schemas.reading.syntax.scanner import read_document
from atomic_schemas.reading.syntax.unstructured import can_label_answer
from atomic_schemas.reading.syntax.values import is_empty, show
from atomic_schemas.shapes import Opaque, Record, Shape, is_container, is_text

_ARGUMENT_KEYS = frozenset(map(fold, ARGUMENT_KEYS))
_ENVELOPE_KEYS = frozenset(map(fold, (*NAME_KEYS, *ID_KEYS, "type", "index")))
NEUTRAL_KEYS = _ARGUMENT_KEYS | {
    *("result", "results", "data", "output", "answer", "finalanswer", "response", "value", "values", "payload"),
    *("json", "object", "item", "items", "list", "root", "properties", "fields", "details"),
    *map(fold, (*INNER_KEYS, *LIST_KEYS)),
}
"""Wrapper keys that say nothing about what they hold."""
_OUTCOME_WORDS = frozenset({"status", "success", "ok", "code"})
_WENT_WELL = re.compile(r"(?i)true|ok|succe\w+|completed?|done|finished|found|0|2\d\d")
_SIZE_WORDS = frozenset({"count", "total", "length", "size"})
_SHORTFALL_WORDS = frozenset({"error", "errors", "more", "truncated", "partial", "remaining"})
_METADATA_KEYS = frozenset({"meta", "metadata", "usage", "required", "$defs", "definitions"})
_NOT_THE_ANSWER = frozenset({"error", "exception", "warning", "example", "schema", "not", "invalid", "rejected"})
_SCHEMA_PARTS = frozenset({"required", "enum", "anyof", "oneof", "allof", "$defs", "definitions", "default"})
_TOOL_NAME = re.compile(r"[a-z]++(?:[_.-]|[A-Z])[\w.-]++")
_STARTS_AS_JSON = re.compile(r'\s*+(?:```\w*+\s*+)?"*+[{\[]')
_FENCE_ONLY = re.compile(r"\s*+(?:```\w*+\s*+)?")
_SCHEMA_KEYWORDS = frozenset(
    {
        *("type", "title", "description", "default", "examples", "format", "enum", "const", "required"),
        *("properties", "additionalProperties", "items", "prefixItems", "anyOf", "oneOf", "allOf", "discriminator"),
        *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "pattern"),
        *("minLength", "maxLength", "minItems", "maxItems", "uniqueItems", "$ref", "$defs", "$schema", "definitions"),
    }
)
_SCHEMA_TYPES = ("object", "array", "string", "integer", "number", "boolean", "null")


def holds_json(value: Any) -> bool:
    return type(value) is str and _STARTS_AS_JSON.match(value) is not None


def holds_data(value: Any) -> bool:
    return isinstance(value, dict | list) or holds_json(value)


def fit_wrong_kind(fit: Fit, value: Any, shape: Shape, path: Path, expected: str) -> Any:
    """Fit a value of the wrong kind by taking out what it holds, or else record that ``expected`` was wanted."""
    if holds_json(value) and not is_text(shape):
        return _fit_nested_json(fit, value, shape, path)
    if type(value) is list and len(value) == 1:
        fit.repair("unwrapped", path, "a list of one item")
        return fit.apply(value[0], shape, path)
    if type(value) is dict and (key := wrapper_key(value, shape, path)) is not None:
        return unwrap(fit, value, key, shape, path)
    message = f"Expected {expected}, but got {show(value)}"
    is_several = type(value) is list and value and isinstance(shape, Record) and all(type(v) is dict for v in value)
    return fit.fail(value, path, message, "invalid" if path else "ambiguous" if is_several else "no_answer")


def unwrap(fit: Fit, value: dict[str, Any], key: str, shape: Shape, path: Path) -> Any:
    fit.repair("unwrapped", path, f"from {excerpt(key)}")
    for other in value:
        if other == key:
            continue
        if fit.salvage or _is_beside_the_point(fit, other, value, key):
            fit.repair("dropped_key", (*path, other), "beside the wrapper")
        else:
            message = f"This stands beside the answer in {excerpt(key)}; send the answer alone, with all that it needs"
            fit.fail(None, (*path, other), message, "ambiguous")
    return fit.apply(value[key], shape, path)


def _is_beside_the_point(fit: Fit, sibling: str, wrapper: dict[str, Any], key: str) -> bool:
    """Say whether a wrapper's sibling plainly has no bearing on what the wrapper holds under ``key``."""
    item, held, words = wrapper[sibling], wrapper[key], set(words_of(sibling))
    if is_empty(item) or "id" in words or fold(sibling) in _ENVELOPE_KEYS | _METADATA_KEYS:
        return True
    if sibling == "description" or (key in ("properties", "value") and sibling in _SCHEMA_KEYWORDS):
        return True
    if not words.isdisjoint(_OUTCOME_WORDS):
        return bool(_WENT_WELL.fullmatch(str(item)))
    if words & _SIZE_WORDS and type(held) is list:
        return str(item) == str(len(held))
    if not words.isdisjoint(_SHORTFALL_WORDS):
        return not item
    # A model that repeats its input has its answer elsewhere.
    return key != "input" and (fit.drops_unknown_keys or is_remark(sibling))


def wrapper_key(value: dict[str, Any], shape: Shape, path: Path, known: Collection[str] = ()) -> str | None:
    """Return the key under which ``value`` holds the real value, if any. ``known`` keys are fields of ``shape``."""
    key = _holding_key(value, shape, path, known) if is_container(shape) else _scalar_wrapper_key(value, shape, path)
    return None if key is None or any(map(_reports_failure, value, value.values())) else key


def _holding_key(value: dict[str, Any], shape: Shape, path: Path, known: Collection[str]) -> str | None:
    if isinstance(shape, Record) and value.get("name") == shape.name:
        # A call that names the schema is an envelope, even if the schema has "arguments" of its own.
        known = [key for key in known if fold(key) not in _ARGUMENT_KEYS]
    holders = [key for key, item in value.items() if key not in known and holds_data(item)]
    if len(holders) > 1:
        holders = [key for key in holders if fold(key) not in _METADATA_KEYS]
    if len(holders) != 1 or fold(key := holders[0]) in _SCHEMA_PARTS or is_schema(value):
        return None
    siblings = {fold(other) for other in value if other != key}
    is_call = fold(key) in _ARGUMENT_KEYS and siblings <= _ENVELOPE_KEYS
    if is_call or fold(key) == "properties":
        return key if all(_is_label(value, other, key, shape) for other in known) else None
    is_named = fold(key) in NEUTRAL_KEYS or _names(key, shape, path)
    is_alone = not path and all(map(_is_about_the_answer, siblings)) and not is_empty(value[key])
    return key if not known and (is_named or is_alone) else None


def _is_about_the_answer(key: str) -> bool:
    return is_remark(key) or fold(key) in _SIZE_WORDS | _OUTCOME_WORDS | {"description"}


def names_a_failure(key: str) -> bool:
    """Say whether ``key`` marks its value as something other than the answer."""
    return key != "$schema" and any(word.removesuffix("s") in _NOT_THE_ANSWER for word in words_of(key)[:1])


def stated_name(wrapper: dict[str, Any], key: str, path: Path) -> str | None:
    """Return the name that a wrapper gives to what it holds under ``key``, if it gives one."""
    if fold(key) in _ARGUMENT_KEYS:
        return next((name for label in NAME_KEYS if isinstance(name := wrapper.get(label), str)), None)
    return None if fold(key) in NEUTRAL_KEYS or _names(key, Opaque(), path) else key


def _reports_failure(key: str, value: Any) -> bool:
    if fold(key) in ("success", "ok", "status", "type"):
        return value is False or (isinstance(value, str) and value.lower().startswith(("error", "fail")))
    return names_a_failure(key) and bool(value)


def _scalar_wrapper_key(value: dict[str, Any], shape: Shape, path: Path) -> str | None:
    if "value" in value and value.keys() - {"value"} <= _SCHEMA_KEYWORDS:
        return "value"
    keys = list(value) if len(value) == 1 or path else [key for key in value if not _is_about_the_answer(key)]
    if len(keys) != 1 or (key := keys[0]) in _SCHEMA_KEYWORDS:
        return None
    if path:
        return key if _names(key, shape, path) else None
    # Text says what it is, whereas a number or a flag means only what its key does.
    return key if is_text(shape) or can_label_answer(" ".join(words_of(key))) else None


def _names(key: str, shape: Shape, path: Path) -> bool:
    """Say whether ``key`` only repeats the name of the type, or of the field that holds it."""
    names = [step for step in path if isinstance(step, str)][-1:]
    if isinstance(shape, Record):
        names += [shape.name, shape.name.removesuffix("Schema")]
    return singular(fold(key)[:MAX_NAME_LENGTH]) in {singular(fold(name)) for name in names}


def _is_label(envelope: dict[str, Any], key: str, inner_key: str, shape: Shape) -> bool:
    """Say whether a key of an envelope that is also a field's name only labels the envelope."""
    inner, label = envelope[inner_key], envelope[key]
    if isinstance(shape, Record) and label in (shape.name, shape.description, "object", *CALL_TYPES):
        return True
    is_repeated = (holds_json(inner) and f'"{key}"' in inner) or (isinstance(inner, dict) and key in inner)
    if inner_key == "properties":
        return is_repeated and key in _SCHEMA_KEYWORDS and envelope.get("type") == "object"
    return is_repeated and fold(key) in _ENVELOPE_KEYS and _is_plainly_a_call(envelope, inner_key, shape)


def _is_plainly_a_call(envelope: dict[str, Any], inner_key: str, shape: Shape) -> bool:
    """In ``{"name": "Acme", "params": {"name": "HQ"}}`` the outer object may as well be the record itself."""
    is_valid_outside = isinstance(shape, Record) and all(each.key in envelope for each in shape.fields if each.required)
    has_marks = inner_key == "arguments" or envelope.get("type") == "tool_use"
    return not is_valid_outside or has_marks or _TOOL_NAME.fullmatch(str(envelope.get("name"))) is not None


def _fit_nested_json(fit: Fit, text: str, shape: Shape, path: Path) -> Any:
    candidates = read_document(text).candidates if len(path) < MAX_DEPTH else []
    first = candidates[0] if candidates else None
    if first and (fault := first.fault):
        return fit.fail(text, (*path, *fault.path), fault.message, fault.kind)
    if first and first.unclosed:
        return fit.fail(text, path, "The JSON inside this string is cut off", "truncated")
    if not (first and _FENCE_ONLY.fullmatch(text, 0, first.start) and _FENCE_ONLY.fullmatch(text, first.end)):
        return fit.fail(text, path, f"{show(text)} is not one JSON value", "invalid" if path else "no_answer")
    fit.repair("nested_json", path)
    fit.repairs += first.repairs_under(path)
    return fit.apply(decode_reserved_keys(fit, first.value, path), shape, path)


def is_schema(value: Any) -> bool:
    """Say whether ``value`` is a JSON Schema with nothing filled in, which small models often send as an answer."""
    if not isinstance(value, dict) or not value or not value.keys() <= _SCHEMA_KEYWORDS:
        return False
    if isinstance(properties := value.get("properties"), dict):
        return all(map(_describes_field, properties.values()))
    if isinstance(items := value.get("items"), list) and not all(map(is_schema, items)):
        return False
    return value.get("type") in _SCHEMA_TYPES or not value.keys().isdisjoint(
        ("$ref", "$defs", "anyOf", "oneOf", "allOf")
    )


def _describes_field(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() <= _SCHEMA_KEYWORDS
