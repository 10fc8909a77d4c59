"""Samples of classes that were built from a JSON Schema."""

import pytest
from pydantic import create_model

from atomic_schemas import DefinitionError, from_json_schema
from atomic_schemas.building.json_schema.checking import formats
from atomic_schemas.testing import sample

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
CHECKED_FORMATS = [form for form, is_checked in formats().items() if is_checked]


def record(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def test_every_format():
    model = from_json_schema(record(**{form: {**TEXT, "format": form} for form in CHECKED_FORMATS}))
    assert sample(model).model_dump().keys() == set(CHECKED_FORMATS)


@pytest.mark.parametrize(
    "schema",
    [
        {**TEXT, "pattern": r"^(?<head>\p{Lu})[^\s]+\k<head>\d$", "minLength": 12},
        {**TEXT, "not": {"maxLength": 3}},
        {"type": "number", "minimum": 1, "multipleOf": 1000},
        {**TEXT, "pattern": r"^(?=.*[A-Z])(?=.*\d)(?=.*[!?]).{8,}$"},
        {**TEXT, "pattern": r"^(?i)(?:[a-z]+-)+\d$", "minLength": 20, "maxLength": 20},
        {"type": "object", "minProperties": 3, "propertyNames": {"pattern": "^[A-Z]{2}$"}},
        {"type": "object", "patternProperties": {r"^\d+$": record(beds=WHOLE)}, "minProperties": 1},
        {**record(a=WHOLE), "dependentRequired": {"a": ["b"]}, "dependentSchemas": {"b": record(c=TEXT)}},
        {**record(n=WHOLE), "if": record(n={"minimum": 50}), "then": record(big=TEXT), "else": record(small=TEXT)},
        {"type": "array", "items": {**WHOLE, "minimum": 1, "maximum": 6}, "uniqueItems": True, "minItems": 5},
        {"type": "array", "prefixItems": [TEXT], "contains": record(a=WHOLE), "minContains": 2, "minItems": 3},
        {"type": "array", "prefixItems": [WHOLE, TEXT], "unevaluatedItems": False, "minItems": 1},
        {"oneOf": [WHOLE, {"type": "array", "minItems": 1, "items": {"$ref": "#"}}]},
    ],
    ids=lambda schema: "-".join(schema),
)
def test_every_keyword(schema):
    model = from_json_schema(schema)
    samples = [sample(model, seed=seed) for seed in range(4)]
    assert all(model.model_validate(each.model_dump()) == each for each in samples)
    assert sample(model, seed=3) == samples[3]
    assert len(set(map(repr, samples))) > 1


def test_given_fields_and_a_built_class_inside_another():
    stay = from_json_schema({**record(**{"check-in": TEXT}), "minProperties": 3})
    assert sample(stay, check_in="noon").model_dump()["check-in"] == "noon"
    assert len(sample(create_model("Trip", stay=(stay, ...))).stay.model_dump()) >= 3


@pytest.mark.parametrize(
    "schema", [record(a={**WHOLE, "not": WHOLE}), record(a={"$ref": "#"})], ids=["none", "endless"]
)
def test_a_schema_that_nothing_fits(schema):
    with pytest.raises(DefinitionError, match="sample"):
        sample(from_json_schema(schema))
