"""How older drafts, OpenAPI, Gemini and generators spell a schema or a pattern, rewritten in one spelling."""

import re
import string
from typing import Any

from pydantic.alias_generators import to_camel

from atomic_schemas.building.json_schema.document import (
    KINDS,
    NOTES,
    SCHEMA_MAPS,
    Schema,
    all_of,
    as_list,
    distinct,
    only,
    without,
)

_SIZED_INTEGER = re.compile(r"(?P<unsigned>u?)int(?P<bits>8|16|32|64|128)?")
_PATTERN_PART = re.compile(r"\\[pPu]\{[^}]*\}|\\.|\[(?:\[:\w+:\]|\\.|[^\]\\])*+\]|\{\d+(?:,\d*)?\}|.", re.DOTALL)
_CLASS_PART = re.compile(r"\\[dws]-?|-(?=\\[dws])|\\.|\[:\w+:\]|[\[&~]|(?<=-)-")
_CLASSES = {
    **dict.fromkeys((r"\d", "[:digit:]"), "0-9"),
    **dict.fromkeys((r"\w", "[:word:]"), "0-9A-Z_a-z"),
    r"\s": r"\x09-\x0d\x20\xa0\u1680\u2000-\u200a\u2028-\u2029\u202f\u205f\u3000\ufeff",
    **{"[:alpha:]": "A-Za-z", "[:alnum:]": "0-9A-Za-z", "[:upper:]": "A-Z", "[:lower:]": "a-z", "[:blank:]": r" \t"},
    **{"[:xdigit:]": "0-9A-Fa-f", "[:space:]": r" \t-\r", "[:punct:]": r"!-/:-@\x5b-`{-\x7e", "[:print:]": r" -\x7e"},
}


def modernised(schema: Schema, *, draft: int, is_gemini: bool) -> Schema:
    """Return one schema's own keywords as 2020-12 spells them. What is malformed is left for the caller to refuse."""
    schema = {key: value for key, value in schema.items() if not _is_unset(key, value)}
    schema = _from_gemini(schema) if is_gemini else schema
    schema = _from_draft_3(schema) if draft <= 3 else schema
    schema = _with_dependents(_with_required(_with_plain_type(schema)))
    if isinstance(schema.get("items"), list) and "prefixItems" not in schema:
        if prefix := schema.pop("items"):
            schema["prefixItems"] = prefix
        if "additionalItems" in schema:
            schema["items"] = schema["additionalItems"]
    for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
        if schema.get(exclusive) is True and bound in schema:
            schema[exclusive] = schema.pop(bound)
        elif isinstance(schema.get(exclusive), bool):
            del schema[exclusive]
    return schema


def without_openapi(schema: Schema) -> Schema:
    """Return a well-formed schema with a format such as ``int32`` as bounds, and ``nullable`` as a union."""
    size = _SIZED_INTEGER.fullmatch(schema.get("format", ""))
    if size and "string" not in as_list(schema.get("type")):
        count = 2 ** int(size["bits"] or 64)
        low, high = (0, count - 1) if size["unsigned"] else (-count // 2, count // 2 - 1)
        bounds = {"minimum": max(low, schema.get("minimum", low)), "maximum": min(high, schema.get("maximum", high))}
        schema = without(schema, ("format",)) | bounds
    if schema.pop("nullable", False):
        return {**only(schema, NOTES), "anyOf": [without(schema, NOTES), {"type": "null"}]}
    return schema


def _is_unset(keyword: str, value: Any) -> bool:
    """Generators write null for a keyword that they lack, and PHP writes an empty object as a list."""
    if value is None:
        return keyword not in ("const", "default", "type")  # In YAML, the type null is easily written so.
    return value == [] and keyword in ("allOf", *SCHEMA_MAPS)


def _from_gemini(schema: Schema) -> Schema:
    """Its SDK dumps keywords in snake case, with null for those not set; its API writes some numbers as text."""
    names = {key: f"${key}" if key in ("ref", "defs") else to_camel(key) if "_" in key else key for key in schema}
    schema = {names[key]: value for key, value in schema.items() if value not in (None, "TYPE_UNSPECIFIED")}
    if schema.get("type") == "INTEGER" and isinstance(schema.get("enum"), list):
        schema["enum"] = list(map(_whole_number, schema["enum"]))
    return {key: _whole_number(value) if key.startswith(("min", "max")) else value for key, value in schema.items()}


def _whole_number(value: Any) -> Any:
    return int(value) if isinstance(value, str) and re.fullmatch(r"-?[0-9]{1,20}", value) else value


def _from_draft_3(schema: Schema) -> Schema:
    if "divisibleBy" in schema:
        schema["multipleOf"] = schema.pop("divisibleBy")
    if schema.get("format") == "time":
        schema["format"] = "partial-time"
    refused = [{"not": {"type": [each]}} for each in as_list(schema.pop("disallow", []))]
    return all_of(without(schema, ("extends",)), *as_list(schema.get("extends", [])), *refused)


def _with_plain_type(schema: Schema) -> Schema:
    """Draft 3 has the type "any", and schemas among the types; Gemini writes types in capitals."""
    kinds = [kind.lower() if isinstance(kind, str) else kind for kind in as_list(schema.get("type", []))]
    if any(isinstance(kind, dict) for kind in kinds) and isinstance(schema["type"], list):
        branches = [{"type": kind} if isinstance(kind, str) else kind for kind in kinds]
        return all_of(without(schema, ("type",)), {"anyOf": branches})
    kinds = [kind for kind in KINDS if kind != "integer"] if "any" in kinds else kinds
    return schema | {"type": kinds[0] if len(kinds) == 1 else kinds} if kinds else schema


def _with_required(schema: Schema) -> Schema:
    """Up to draft 3, a property says of itself that it is required."""
    if isinstance(schema.get("required"), bool):
        del schema["required"]
    properties, required = schema.get("properties"), schema.get("required", [])
    if isinstance(properties, dict) and isinstance(required, list):
        marked = [key for key, each in properties.items() if isinstance(each, dict) and each.get("required") is True]
        if marked or required:
            schema["required"] = distinct([*required, *marked])
    return schema


def _with_dependents(schema: Schema) -> Schema:
    if not isinstance(schema.get("dependencies"), dict):
        return schema
    modern: Schema = {}
    for key, needs in schema.pop("dependencies").items():
        if isinstance(needs, list | str):
            modern.setdefault("dependentRequired", {})[key] = as_list(needs)
        else:
            modern.setdefault("dependentSchemas", {})[key] = needs
    return all_of(schema, modern) if modern.keys() & schema.keys() else schema | modern


def plain_pattern(pattern: str) -> str:
    r"""Spell out what engines read differently or refuse, such as ``\d``, ``[\w-.]``, ``\<``, ``\z``."""
    fixed = {r"\A": "^", r"\z": "$", r"\Z": "$", "{": r"\{", "}": r"\}", "]": r"\]"}
    if not re.search(r"\(\?[a-z]*s", pattern):
        fixed["."] = r"[^\n\r\u2028\u2029]"
    return _PATTERN_PART.sub(lambda part: fixed.get(part[0]) or _plain_part(part[0]), pattern)


def _plain_part(part: str) -> str:
    if len(part) > 1 and part[0] == "[":
        return f"[{_CLASS_PART.sub(lambda member: _plain_member(member[0]), part[1:-1])}]"
    if part.lower() in _CLASSES:
        return f"[{'^' * part.isupper()}{_CLASSES[part.lower()]}]"
    return _plain_member(part) if len(part) == 2 else part


def _plain_member(member: str) -> str:
    if member.removesuffix("-") in _CLASSES:
        return _CLASSES[member.removesuffix("-")] + r"\x2d" * member.endswith("-")
    if member.startswith("[:"):
        raise ValueError(f"the class {member} is not known")
    return rf"\x{ord(member[-1]):02x}" if member[-1] in string.punctuation + " " else member
