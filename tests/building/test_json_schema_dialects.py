"""Schemas as people have them: other dialects, references, notes and slips, and great size."""

import json
import warnings

import pytest
from google.genai import types
from pydantic import ValidationError

from atomic_schemas import DefinitionError, ModelParams, from_json_schema, parse

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
DRAFT_3, DRAFT_4 = ({"$schema": f"http://json-schema.org/draft-0{number}/schema#"} for number in (3, 4))


def record(**properties):
    return {"type": "object", "properties": properties}


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def assert_tells_apart(schema, good, bad):
    model = from_json_schema(schema)
    assert parse(json.dumps(good), model).model_dump(mode="json", exclude_unset=True, warnings="error") == good
    with pytest.raises(ValidationError):
        model.model_validate(bad)
    return model


TREE = {"$id": "urn:tree", "$dynamicAnchor": "node", **record(child={"$dynamicRef": "#node"})}
INNER = {"definitions": {"n": WHOLE}, "items": {"$ref": "#/definitions/n"}}
CASES = {
    "required on a property": (record(a={**TEXT, "required": True}, b={"required": False}), {"a": "x"}, {"b": 1}),
    "any type": (record(a={"type": "any", "minimum": 1}), {"a": [None]}, {"a": 0}),
    "schemas as types": (record(a={"type": ["null", {**WHOLE, "minimum": 1}]}), {"a": 1}, {"a": 0}),
    "extends": ({**DRAFT_3, **record(a=TEXT), "extends": record(b=WHOLE)}, {"a": "x", "b": 1}, {"b": "x"}),
    "disallow": ({**DRAFT_3, **record(a={"disallow": ["string"]})}, {"a": 1}, {"a": "x"}),
    "divisibleBy": ({**DRAFT_3, **record(a={**WHOLE, "divisibleBy": 2})}, {"a": 4}, {"a": 3}),
    "a time in draft 3": ({**DRAFT_3, **record(a={**TEXT, "format": "time"})}, {"a": "09:30:00"}, {"a": "noon"}),
    "no real limit": (record(a={**TEXT, "minLength": 1, "maxLength": 1e30}), {"a": "x"}, {"a": ""}),
    "null for a keyword that is not set": (record(a={**TEXT, "enum": None, "pattern": None}), {"a": "x"}, {"a": 1}),
    "null as a value": (record(a={"const": None}), {"a": None}, {"a": 1}),
    "PHP's empty object": ({"type": "object", "properties": [], "additionalProperties": False}, {}, {"a": 1}),
    "a pointer without its slash": ({"definitions": {"n": WHOLE}, "items": {"$ref": "#definitions/n"}}, [1], ["x"]),
    "a meta-schema under https": (
        {"items": {"$ref": "https://json-schema.org/draft-07/schema#/definitions/nonNegativeIntegerDefault0"}},
        [1],
        [-1],
    ),
    "one dependency": ({"type": "object", "dependencies": {"a": "b"}}, {"a": 1, "b": 1}, {"a": 1}),
    "Gemini's API": ({"type": "ARRAY", "items": {"type": "INTEGER", "enum": ["7"]}, "maxItems": "1"}, [7], [7, 7]),
    "an id as an address": (
        {
            "$id": "https://example.com/a/root.json",
            "items": {"$ref": "n.json"},
            "$defs": {"N": {"$id": "n.json", **WHOLE}},
        },
        [1],
        ["x"],
    ),
    "an id as an anchor": (
        {**DRAFT_4, "items": {"$ref": "#n"}, "definitions": {"N": {"id": "#n", **WHOLE}}},
        [1],
        ["x"],
    ),
    "a nested id": ({"definitions": {"n": TEXT}, "items": {"$id": "inner", **INNER}}, [[1]], [["x"]]),
    "an id that is only a label": (
        {**DRAFT_4, "definitions": {"n": WHOLE}, "items": {"id": "row", "items": {"$ref": "#/definitions/n"}}},
        [[1]],
        [["x"]],
    ),
    "a dynamic reference": (
        {"$id": "urn:strict", "$dynamicAnchor": "node", "$ref": "urn:tree", "maxProperties": 1, "$defs": {"T": TREE}},
        {"child": {"a": 1}},
        {"child": {"a": 1, "b": 2}},
    ),
    "a recursive reference": (
        {"$recursiveAnchor": True, "type": "array", "items": {"$recursiveRef": "#"}},
        [[]],
        [[1]],
    ),
    "unevaluated beside a union": (
        {"type": "array", "oneOf": [{"prefixItems": [TEXT]}, {"items": [WHOLE]}], "unevaluatedItems": False},
        [1],
        [1, 2],
    ),
    "properties beside other kinds": (
        record(a={"properties": {"n": WHOLE}, "anyOf": [TEXT, {"type": "object"}]}),
        {"a": "x"},
        {"a": {"n": "x"}},
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", CASES)
def test_spellings(case):
    assert_tells_apart(*CASES[case])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("options", [{}, {"by_alias": True, "exclude_none": True}])
def test_a_dump_of_geminis_own_class(options):
    name = types.Schema(any_of=[types.Schema(type="STRING", max_length=2)], nullable=True)
    schema = types.Schema(type="OBJECT", properties={"name": name}, required=["name"], property_ordering=["name"])
    assert_tells_apart(schema.model_dump(mode="json", **options), {"name": None}, {"name": "abc"})


@pytest.mark.filterwarnings("ignore:.*invalid default")
def test_a_meta_schema_needs_no_fetching():
    assert_tells_apart(record(a={"$ref": DRAFT_4["$schema"]}), {"a": {"minLength": 1}}, {"a": {"minLength": -1}})


def test_an_unlisted_key_that_is_the_name_of_a_field():
    model = from_json_schema({**record(_id=WHOLE), "patternProperties": {"^id": TEXT}})
    assert model.model_validate({"_id": 1, "id": "x"}).model_dump() == {"_id": 1, "id": "x"}
    with pytest.raises(ValidationError):
        model.model_validate({"_id": 1, "id": 2})


@pytest.mark.parametrize("inherit_base", [True, False])
def test_a_built_class_as_the_base_of_another(inherit_base):
    base = from_json_schema(record(**{"check-in": TEXT}))
    model = ModelParams(base_type=base, inherit_base=inherit_base).create_new_model()
    assert model(check_in="x").model_dump() == parse('{"check-in": "x"}', model).model_dump() == {"check-in": "x"}


@pytest.mark.parametrize("kind", ["number", ["number", "string", "null"]])
@pytest.mark.parametrize(("number", "held"), [(3, float), (2.5, float), (2**53 + 1, int), (-(10**30) - 1, int)])
def test_a_number_is_never_rounded(kind, number, held):
    model, text = from_json_schema(record(n={"type": kind})), json.dumps({"n": number})
    for value in (
        model(n=number),
        model.model_validate_json(text),
        parse(text, model),
        parse(f"{{n: {number}}}", model),
    ):
        assert type(value.n) is held
        assert value.model_dump() == json.loads(value.model_dump_json()) == {"n": number}


def test_the_bound_of_a_number_is_not_rounded():
    model = from_json_schema({"type": "number", "maximum": 2**63 - 1})
    assert model(2**63 - 1).root == 2**63 - 1
    with pytest.raises(ValidationError, match="less than or equal to 9223372036854775807"):
        model(2**63)


@pytest.mark.parametrize(("data", "is_shown"), [({"$ref": "#/a"}, False), ({"ref": "#/a"}, True)])
@pytest.mark.parametrize("keyword", ["default", "const"])
def test_data_that_looks_like_a_reference(keyword, data, is_shown):
    model = from_json_schema({"properties": {"link": {keyword: data}}})
    assert model(link=data).link == data
    assert ("#/a" in json.dumps(model.model_json_schema())) is is_shown


@pytest.mark.parametrize(
    ("harmless", "harmful"),
    [
        ({"additionalproperties": True}, {"additionalproperties": False}),
        ({"minitems": 0}, {"minitems": 1}),
        ({**WHOLE, "maxlength": 3}, {**TEXT, "maxlength": 3}),
    ],
)
def test_a_near_miss_is_an_error_only_if_it_would_have_had_an_effect(harmless, harmful):
    with pytest.warns(UserWarning, match="unknown keyword"):
        from_json_schema(harmless)
    with pytest.raises(DefinitionError, match="did you mean"):
        from_json_schema(harmful)


def test_a_later_keyword_with_another_meaning_is_a_note_in_an_earlier_draft():
    with pytest.warns(UserWarning, match='the malformed "contains"'):
        from_json_schema({**DRAFT_4, "contains": "a postcode"})
    with pytest.raises(DefinitionError, match="contains is malformed"):
        from_json_schema({"$schema": "http://json-schema.org/draft-07/schema#", "contains": "a postcode"})


def test_a_slash_alone_refers_to_the_root_unless_there_is_an_empty_key():
    schema = {"properties": {"next": {"$ref": "#/"}}}
    assert from_json_schema(schema)(next={}).next.next is None
    with pytest.warns(UserWarning, match="unknown keyword"):
        assert from_json_schema({**schema, "": WHOLE})(next=1).next == 1


def test_a_leap_second_ends_a_day_in_utc():
    model = from_json_schema({**TEXT, "format": "date-time"})
    assert model("2016-12-31T15:59:60-08:00").root == "2016-12-31T15:59:60-08:00"
    with pytest.raises(ValidationError):
        model("2016-12-31T15:59:60Z")


def test_one_warning_names_all_that_has_no_effect():
    size = {**WHOLE, "javaType": "long", "default": "1", "examples": 3}
    with pytest.warns(UserWarning) as caught:
        model = from_json_schema(record(size=size, again=size, version={**TEXT, "format": "semver", "\x1b": 1}))
    [warning] = caught
    for named in ('keyword "javaType"', 'format "semver"', 'default of "size"', '"examples"', r'"\u001b"'):
        assert str(warning.message).count(named) == 1
    assert (warning.filename, model(version="any").model_dump()) == (__file__, {"version": "any"})


@pytest.mark.parametrize(
    "default", [{"$ref": "#", "default": {}}, {"properties": {"b": WHOLE}, "default": "no object"}], ids=str
)
def test_a_valid_default_that_cannot_be_made_is_not_used(default):
    with pytest.warns(UserWarning, match='default of "a"'):
        assert from_json_schema(record(a=default))().model_dump() == {}


@pytest.mark.parametrize("slip", [{"max_length": 1}, {"Required": ["a"]}, {"tpye": "string"}, {"enums": [1]}], ids=str)
def test_a_near_miss_is_an_error(slip):
    with pytest.raises(DefinitionError, match="did you mean"):
        from_json_schema(slip)


@pytest.mark.parametrize(
    "note",
    [{"Type": "Person"}, {"@type": "string"}, {"cost": 1}, {"readonly": True}, {"maxlength": 1, "maxLength": 1}],
    ids=str,
)
def test_what_only_resembles_a_keyword_is_a_note(note):
    with pytest.warns(UserWarning, match="unknown keyword"):
        from_json_schema(note)


def nested(key, value, levels, **beside):
    for _ in range(levels):
        value = {key: value, **beside}
    return value


def test_what_lies_too_deep_for_classes_is_still_checked():
    chain = {str(n): record(next=ref(n + 1)) for n in range(300)} | {"300": WHOLE}
    model = assert_tells_apart({**ref(0), "$defs": chain}, nested("next", {}, 30), nested("next", 1, 30))
    assert model.model_validate(nested("next", {}, 2)).next.next.next is None


def test_references_that_multiply():
    lists = {str(n): {"anyOf": [{"type": "array", "items": ref(n + 1)}] * 2} for n in range(30)} | {"30": WHOLE}
    assert_tells_apart({**ref(0), "$defs": lists}, [[[]]], [[[1]]])
    doubled = {str(n): {"allOf": [ref(n + 1)] * 2} for n in range(40)} | {"40": WHOLE}
    assert_tells_apart({**ref(0), "$defs": doubled}, 1, "x")


def test_unions_that_multiply():
    unions = [{"anyOf": [{"required": [f"{key}{n}"]} for key in "abc"]} for n in range(15)]
    assert_tells_apart({"type": "object", "allOf": unions}, {f"b{n}": 1 for n in range(15)}, {"a0": 1})


@pytest.mark.parametrize("keyword", ["anyOf", "oneOf"])
def test_a_union_without_a_tag_that_holds_itself(keyword):
    model = from_json_schema({keyword: [record(kind={"const": n}, child={"$ref": "#"}) for n in range(2, 8)]})
    good, bad = (nested("child", {"kind": kind}, 20, kind=7) for kind in (2, 9))
    instance = model.model_validate(good)
    with warnings.catch_warnings(action="error"):
        assert (instance.model_dump(), model(instance.root)) == (good, instance)
    with pytest.raises(ValidationError):
        model.model_validate(bad)
    assert "anyOf" in model.model_json_schema()
