"""Replies that follow an exported schema: made up from it, or written out from a known value."""

import json
import re
from itertools import chain

from tests.exporting.provider_rules import follows

TEXTS = ["a", "", "null", "[1]", '{"a": 1}', "two, words", "N/A", "12", "é\n字", "value", "2024-01-01"]
FORMATTED = {
    "date-time": "2024-02-29T10:00:00Z",
    "date": "2024-02-29",
    "time": "10:00:00Z",
    "duration": "PT1H",
    "email": "ann@example.com",
    "uuid": "8c5f1a3e-6d0b-4b7e-9a52-0c1d2e3f4a5b",
    "uri": "https://example.com/",
}
# What a model would make of a description, or of a pattern.
HINTED = {
    "YYYY-MM-DDT": "2024-02-29T10:00:00",
    "YYYY-MM-DD": "2024-02-29",
    "HH:MM": "10:00:00",
    "ISO 8601 duration": "PT1H",
    "ISO 3166": "FR",
    "http or https": "https://example.com/",
    "decimal number": "-12.50",
    "written as JSON": '{"a": ["[1]", null], "__left_out__": 1.5}',
    **{f"Format: {name}": text for name, text in FORMATTED.items()},
}
PATTERNED = ["7", "-3", "10:00:00", "2024-02-29T10:00:00", "abc"]


def make_up(schema, root, random, depth=0):
    """Return a random instance of ``schema``, read only from the schema."""
    schema = resolved(schema, root)
    if "anyOf" in schema:
        member = random.choice(schema["anyOf"]) if depth < 8 else min(schema["anyOf"], key=lambda each: len(str(each)))
        return make_up({"description": schema.get("description", ""), **member}, root, random, depth)
    if "enum" in schema:
        return random.choice(schema["enum"])

    def inner(each):
        return make_up({} if each is True else each, root, random, depth + 1)

    count = random.randint(0, 2) if depth < 5 else 0
    match schema.get("type"):
        case "object":
            properties = schema.get("properties", {})
            made = {k: inner(v) for k, v in properties.items() if k in schema["required"] or random.randint(0, count)}
            if "__key_values__" in made:
                made["__key_values__"] = [pair for pair in made["__key_values__"] if pair["key"] not in properties]
            for index in range(count if schema["additionalProperties"] else 0):
                key = inner(schema["propertyNames"]) if "propertyNames" in schema else f"x{index}"
                made[key] = inner(schema["additionalProperties"])
            return made
        case "array":
            size = min(max(count, schema.get("minItems", 0)), schema.get("maxItems", 99))
            made = [inner(each) for each in [*schema.get("prefixItems", ()), *[schema["items"]] * size][:size]]
            is_keyed = "Each key once" in schema.get("description", "")
            return list({str(pair["key"]): pair for pair in made}.values()) if is_keyed else made
        case "string":
            return make_up_text(schema, random)
        case "integer" | "number":
            numbers = [0, 1, 2, 7, -3, *([0.5, 1e-7] if schema["type"] == "number" else [])]
            return random.choice([each for each in numbers if follows(each, schema)])
        case "boolean":
            return random.random() < 0.5
        case "null":
            return None
    return random.choice([None, 1, *TEXTS, [1, {"key": "a", "value": "[]"}], {"value": {}}])


def make_up_text(schema, random):
    if schema.get("format") in FORMATTED:
        return FORMATTED[schema["format"]]
    hinted = [text for hint, text in HINTED.items() if hint in schema.get("description", "")][:1]
    texts = hinted or TEXTS
    if "pattern" in schema:
        texts = [text for text in chain(hinted, PATTERNED) if re.search(schema["pattern"], text)]
    return random.choice([text for text in texts if len(text) >= schema.get("minLength", 0)])


def resolved(schema, root):
    return root["$defs"][schema["$ref"].removeprefix("#/$defs/")] if "$ref" in schema else schema


def spell(data, schema, root):
    """Return plain JSON ``data`` as the manual says that the export wants it; whether it fits is for the caller."""
    schema = resolved(schema, root)
    properties = schema.get("properties", {})
    if "anyOf" in schema:
        spellings = ((spell(data, each, root), {**each, "$defs": root.get("$defs", {})}) for each in schema["anyOf"])
        return next((spelled for spelled, member in spellings if follows(spelled, member)), data)
    if "__root_value__" in properties:
        return {"__root_value__": spell(data, properties["__root_value__"], root)}
    if "__json_text__" in properties and isinstance(data, dict | list):
        return {"__json_text__": json.dumps(data)}
    if "__item_0__" in properties and isinstance(data, list) and len(data) == len(properties):
        return {key: spell(item, inner, root) for item, (key, inner) in zip(data, properties.items(), strict=True)}
    if schema.get("type") == "array" and isinstance(data, dict) and "Each key once" in schema.get("description", ""):
        pair = schema["items"]["properties"]
        is_text = pair["key"].get("type") == "string"
        return [{"key": k if is_text else key_of(k), "value": spell(v, pair["value"], root)} for k, v in data.items()]
    if schema.get("type") == "array" and isinstance(data, list) and "Each key" not in schema.get("description", ""):
        shapes = [*schema.get("prefixItems", ()), *[schema["items"]] * len(data)]
        return [spell(item, inner, root) for item, inner in zip(data, shapes, strict=False)]
    if schema.get("type") == "object" and isinstance(data, dict):
        return spell_object(data, schema, root)
    return MISFIT if schema.get("type") == "array" else data


MISFIT = {"__fits_nothing__": []}


def key_of(text):
    try:
        return json.loads(text)
    except ValueError:
        return text


def spell_object(data, schema, root):
    properties = schema.get("properties", {})
    spelled = {key: spell(item, properties[key], root) for key, item in data.items() if key in properties}
    others = {key: item for key, item in data.items() if key not in properties}
    for key, inner in properties.items():
        allows = lambda value: follows(value, {**inner, "$defs": root.get("$defs", {})})  # noqa: B023, E731
        if key == "__key_values__":
            spelled[key], others = spell(others, inner, root), {}
        elif key not in schema["required"]:
            if key in data and data[key] is None and not allows(None):
                del spelled[key]
        elif key not in data:
            spelled[key] = {"__left_out__": True} if "__left_out__" in str(inner.get("anyOf", [""])[-1]) else None
    extras = schema["additionalProperties"]
    return spelled | {
        key: spell(item, extras, root) if isinstance(extras, dict) else item for key, item in others.items()
    }
