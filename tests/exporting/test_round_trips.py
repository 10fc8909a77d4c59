"""What follows an export parses back, and every value can be written so that it does."""

import json
import random

import jsonschema
import pytest
from pydantic import BaseModel, TypeAdapter, ValidationError

from atomic_schemas import catalog, export_schema, try_parse
from atomic_schemas.parsing.fitting import fit_value
from atomic_schemas.reading.syntax.shortcuts import read_clean
from atomic_schemas.shapes import shape_of
from tests.catalog.test_every_schema import EXAMPLES
from tests.exporting.generated_types import random_type
from tests.exporting.instances import make_up, spell
from tests.exporting.provider_rules import PROVIDERS, check_rules, follows

TYPES = 60
MOVED_CONSTRAINTS = {"too_short", "string_too_short", "less_than_equal", "greater_than_equal"}


@pytest.mark.parametrize("provider", PROVIDERS)
def test_every_catalogue_schema(provider):
    listed = (getattr(catalog, name) for name in catalog.__all__)
    assert {each for each in listed if isinstance(each, type(BaseModel))} <= EXAMPLES.keys()
    for target, example in EXAMPLES.items():
        schema = export_schema(target, provider)
        jsonschema.Draft202012Validator.check_schema(schema)
        check_rules(schema, provider)
        value = target.model_validate(example)
        reply = spell(value.model_dump(mode="json", by_alias=True), schema, schema)
        assert follows(reply, schema), (target, reply)
        assert try_parse(json.dumps(reply), target).value == value, (target, reply)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_replies_made_up_from_the_catalogues_exports(provider):
    chance = random.Random(0)
    for target in EXAMPLES:
        schema = export_schema(target, provider)
        for reply in (make_up(schema, schema, chance) for _ in range(8)):
            assert follows(reply, schema)
            faults = faults_of(reply, target)
            assert faults <= {"value_error"} | (set() if provider == "mcp" else MOVED_CONSTRAINTS), (target, reply)


def faults_of(reply, target):
    """Return the types of Pydantic's errors for a reply, once the parser has turned it back into plain data."""
    if try_parse(json.dumps(reply), target).ok:
        return set()
    fitted = fit_value(read_clean(json.dumps(reply), 0)[0], shape_of(target))
    assert not fitted.faults, (target, reply)
    with pytest.raises(ValidationError) as refused:
        target.model_validate_json(json.dumps(fitted.data))
    errors = refused.value.errors()
    # A plain union also reports why its other members do not fit.
    return {each["type"] for each in errors} - (
        {"literal_error", "missing", "extra_forbidden", "string_type"} if len(errors) > 1 else set()
    )


@pytest.fixture(scope="module")
def generated():
    return [(*random_type(chance := random.Random(seed)), chance) for seed in range(TYPES)]


@pytest.mark.parametrize("provider", PROVIDERS)
def test_replies_made_up_from_the_exports_of_generated_types(generated, provider):
    for seed, (target, _, _) in enumerate(generated):
        schema = export_schema(target, provider)
        check_rules(schema, provider)
        chance = random.Random(seed)
        for reply in (make_up(schema, schema, chance) for _ in range(4)):
            assert follows(reply, schema)
            assert (result := try_parse(json.dumps(reply), target)).ok, (seed, target, reply, result.error)


@pytest.mark.parametrize("provider", PROVIDERS)
def test_no_value_of_a_generated_type_is_inexpressible(generated, provider):
    for seed, (target, make, chance) in enumerate(generated):
        schema, adapter = export_schema(target, provider), TypeAdapter(target)
        chance.seed(seed)
        for value in (make() for _ in range(4)):
            dumped = adapter.dump_json(value, warnings=False)
            reply = spell(json.loads(dumped), schema, schema)
            assert follows(reply, schema), (seed, target, value, reply)
            for form in (json.dumps(reply), reply):
                result = try_parse(form, target)
                assert result.ok and result.value == adapter.validate_json(dumped), (seed, target, reply, result.error)
