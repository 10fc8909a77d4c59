import copy
import json
from typing import Literal

import instructor
import pytest
from pydantic import BaseModel, Field, RootModel, ValidationError

from atomic_schemas import (
    BaseIOSchema,
    ChatInputSchema,
    DefinitionError,
    ModelParams,
    catalog,
    check_compatible,
    from_json_schema,
    parse,
    try_parse,
)

INTEGER = {"type": "integer"}
TICKET = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    "title": "Support ticket",
    "description": "What a customer reported.",
    "type": "object",
    "properties": {
        "priority": {"enum": ["low", "high"], "description": "How soon"},
        "score": {"type": "number", "minimum": 0, "maximum": 1},
        "due-date": {"type": "string", "format": "date"},
        "tags": {"type": "array", "items": {"type": "string"}, "uniqueItems": True, "default": []},
        "owner": {"$ref": "#/$defs/Person"},
        "parent": {"anyOf": [{"$ref": "#"}, {"type": "null"}]},
    },
    "required": ["priority"],
    "additionalProperties": False,
    "$defs": {"Person": {"properties": {"mail": {"type": "string", "format": "email"}}, "required": ["mail"]}},
}


def holder(schema, **more):
    return from_json_schema({"type": "object", "properties": {"x": schema}, "required": ["x"], **more})


def accepts(model, data):
    try:
        model.model_validate(data)
    except ValidationError:
        return False
    return True


def test_the_class_and_what_a_model_is_shown():
    source = copy.deepcopy(TICKET)
    ticket = from_json_schema(source)
    assert source == TICKET
    assert (issubclass(ticket, BaseIOSchema), ticket.__name__, ticket.__doc__) == (
        True,
        "Support_ticket",
        TICKET["description"],
    )
    definitions = ticket.model_json_schema()["$defs"]
    assert definitions.keys() == {"Support_ticket", "Person"}
    for key in ("priority", "score", "due-date", "tags"):
        assert definitions["Support_ticket"]["properties"][key].items() >= TICKET["properties"][key].items()
    assert from_json_schema(json.dumps(TICKET), name="Other").__name__ == "Other"


def test_a_reply_is_repaired_by_the_enums_bounds_and_formats():
    reply = "{priority: 'High', score: '85%', dueDate: '3 March 2025', parent: {priority: 'low', parent: null}}"
    ticket = parse(reply, from_json_schema(TICKET))
    assert (ticket.due_date, ticket.owner, type(ticket.parent)) == ("2025-03-03", None, type(ticket))
    assert ticket.model_dump() == {
        "priority": "high",
        "score": 0.85,
        "due-date": "2025-03-03",
        "tags": [],
        "parent": {"priority": "low", "tags": [], "parent": None},
    }
    assert "due_date" not in ticket.parent.model_dump(by_alias=False)


def test_each_problem_has_its_path():
    reply = '{"priority": "low", "tags": ["a", "a"], "parent": {"priority": "low", "owner": {"mail": "nobody"}}}'
    assert [str(problem) for problem in try_parse(reply, from_json_schema(TICKET)).error.problems] == [
        "parent.owner.mail: Should be a valid email, such as name@example.com",
    ]


@pytest.mark.parametrize("mode", [instructor.Mode.TOOLS, instructor.Mode.JSON])
def test_as_the_output_of_an_agent(agent_for, mode):
    ticket = from_json_schema(TICKET)
    agent, _ = agent_for(ticket, [{"priority": "soon"}, "{priority: 'LOW', 'due-date': '2025-03-03'}"], mode=mode)
    assert agent.run(ChatInputSchema(message="Go")) == ticket(priority="low", due_date="2025-03-03")


@pytest.mark.parametrize("keywords", [{}, {"inherit_base": False}])
def test_as_the_base_of_a_recipe(keywords):
    base = from_json_schema({**TICKET, "dependentRequired": {"score": ["owner"]}})
    model = ModelParams(base_type=base, field_models=[{"name": "n", "default": 0}], **keywords).create_new_model()
    assert model(priority="low", parent={"priority": "high"}).model_dump().keys() == {"priority", "parent", "n"}
    assert not accepts(model, {"priority": "low", "score": 1})


@pytest.mark.parametrize(
    ("form", "good", "bad"),
    [
        ("date", "2024-02-29", "2025-02-29"),
        ("date", "2025-01-01", "20250101"),
        ("date-time", "2025-03-01t14:30:00.5+01:00", "2025-03-01T14:30:00"),
        ("time", "23:59:60Z", "24:00:00Z"),
        ("duration", "P1DT2H", "PT"),
        ("email", "Ada@Example.org", "Ada <ada@example.org>"),
        ("email", "ada@shop.test", "ada@test"),
        ("hostname", "a-b.example", "-a.example"),
        ("ipv4", "192.0.2.1", "192.0.2.256"),
        ("ipv6", "2001:db8::1", "fe80::1%eth0"),
        ("ipvanyaddress", "::1", "localhost"),
        ("uri", "urn:isbn:0451450523", "example.org/a"),
        ("url", "https://example.org/a%20b", "https://example.org/a b"),
        ("uri", "http://ada@[2001:db8::1]:80/?a=b#c", "http://example.org:port/"),
        ("uri", "file:///a", "http://example.org/a#b#c"),
        ("uri", "mailto:ada@example.org", "http://[example]/"),
        ("uri-reference", "../a?b#c", "%zz"),
        ("uri-reference", "./1:a", "1:a"),
        ("uri-template", "/users/{id}{?fields*,page}", "/users/{id"),
        ("relative-json-pointer", "1/a", "/a"),
        ("idn-hostname", "bücher.example", "-bücher.example"),
        ("iri", "https://example.org/é", "https://example.org/é é"),
        ("iri-reference", "é/ü", "é ü"),
        ("uuid", "123E4567-e89b-12d3-a456-426614174000", "123e4567e89b12d3a456426614174000"),
        ("uuid4", "123e4567-e89b-42d3-a456-426614174000", "123e4567-e89b-12d3-a456-426614174000"),
        ("json-pointer", "/a~1b/0", "a"),
        ("json-string", "null", "{"),
        ("regex", "^a+$", "("),
        ("byte", "YQ==", "YQ"),
    ],
)
def test_a_format_is_checked_and_the_text_stays_as_it_is(form, good, bad):
    model = holder({"type": "string", "format": form})
    assert (model(x=good).x, accepts(model, {"x": bad})) == (good, False)
    assert model.model_json_schema()["properties"]["x"]["format"] == form


@pytest.mark.parametrize(
    ("schema", "good", "bad"),
    [
        ({"type": "number", "multipleOf": 0.01}, 19.99, 19.999),
        ({"type": "number"}, 1, float("nan")),
        ({"type": "string", "pattern": r"^\p{Lu}$"}, "É", "É\n"),
        ({"type": "string", "pattern": r"^(?<first>a)(?!b)"}, "ac", "ab"),
        ({"type": "string", "maxLength": 2.0, "format": "password", "x-widget": "box", "title": None}, "ab", "abc"),
        ({"type": "number", "minimum": 0, "exclusiveMinimum": True}, 0.1, 0),
        ({"type": "integer", "format": "uint8"}, 255, 256),
        ({"type": "integer", "format": "int32", "nullable": True}, None, -(2**31) - 1),
        ({"type": "array", "items": [INTEGER, {"type": "string"}], "additionalItems": False}, [1, "a"], [1, "a", 2]),
        ({"type": "array", "prefixItems": [INTEGER], "minItems": 1, "maxItems": 1}, [1], ["1"]),
        ({"type": "object", "dependencies": {"a": ["b"], "c": {"required": ["d"]}}}, {"a": 1, "b": 1}, {"c": 1}),
        ({"anyOf": [{"type": "integer", "minimum": 5}, {"type": "boolean"}]}, True, 1),
        ({"properties": {"a": INTEGER}}, {"a": 1}, "no object"),
    ],
)
def test_dialects_and_edges(schema, good, bad):
    model = holder(schema)
    assert (model(x=good).model_dump(mode="json"), accepts(model, {"x": bad})) == ({"x": good}, False)


@pytest.mark.parametrize(
    ("ref", "more"),
    [
        ("#/definitions/a~1b%20c", {"definitions": {"a/b c": INTEGER}}),
        ("#/$defs/N/anyOf/1", {"$defs": {"N": {"anyOf": [False, INTEGER]}}}),
        ("#count", {"$defs": {"N": {"$anchor": "count", **INTEGER}}}),
        ("urn:example:form#/$defs/N", {"$id": "urn:example:form", "$defs": {"N": INTEGER}}),
    ],
)
def test_forms_of_reference(ref, more):
    model = holder({"$ref": ref}, **more)
    assert (accepts(model, {"x": 1}), accepts(model, {"x": "a"})) == (True, False)


def test_keys_that_no_field_could_be_named():
    keys = [
        "class",
        "_id",
        "id",
        "schema",
        "model_config",
        "model_dump",
        "a b",
        "a_b",
        "a-b",
        "2fa",
        "",
        "$",
        "größe",
        "Config",
    ]
    model = from_json_schema({"properties": dict.fromkeys(keys, INTEGER), "required": keys})
    data = {key: number for number, key in enumerate(keys)}
    instance = parse(json.dumps(data), model)
    assert (instance.model_dump(), instance.class_, instance.id, instance.a_b) == (data, 0, 2, 7)


def test_unlisted_keys():
    listed = {"properties": {"a": INTEGER}}
    for schema in (
        listed,
        {**listed, "additionalProperties": True},
        {**listed, "maxProperties": 5},
        {"type": "object"},
    ):
        assert parse('{"a": 1, "mood": 2}', from_json_schema(schema)).model_dump() == {"a": 1, "mood": 2}


def test_defaults():
    point = {"properties": {"x": INTEGER}, "default": {"x": 1.0}}
    model = from_json_schema({"properties": {"point": point, "name": {"type": "string", "default": None}}})
    assert (model().point.x, model().name, model().model_dump()) == (1, None, {"point": {"x": 1}})


def test_a_dump_leaves_out_the_defaults_of_an_object_that_a_rule_looks_at():
    properties = {"code": {**INTEGER, "default": 1}, "name": {"type": "string"}, "size": {**INTEGER, "default": 2}}
    place = from_json_schema({"properties": properties, "oneOf": [{"required": ["code"]}, {"required": ["name"]}]})
    assert (place(name="Oslo").code, place(name="Oslo").model_dump()) == (1, {"name": "Oslo"})
    assert place(code=1).model_dump() == {"code": 1}


def test_an_untyped_object_that_is_left_out_is_not_dumped():
    order = from_json_schema({"properties": {"gift": {"properties": {"note": {"type": ["string", "null"]}}}}})
    assert (order().model_dump(), order(gift={}).model_dump()) == ({}, {"gift": {}})


def test_an_object_that_fits_two_branches_keeps_the_keys_of_both():
    model = holder({"anyOf": [{"properties": {key: INTEGER}, "required": [key]} for key in "ab"]})
    result = try_parse('{"x": {"a": 1, "b": 2}}', model)
    assert (result.value.model_dump(), result.repairs) == ({"x": {"a": 1, "b": 2}}, ())


def test_a_schema_of_no_single_object_is_a_root_model():
    numbers = from_json_schema({"type": "array", "items": {"anyOf": [INTEGER, {"$ref": "#"}]}, "title": "Numbers"})
    assert issubclass(numbers, RootModel) and issubclass(numbers, BaseIOSchema)
    assert (parse("[1, [2, [3]],]", numbers).root, accepts(numbers, [1, [["a"]]])) == ([1, [2, [3]]], False)


def test_a_tagged_union_that_holds_itself_visits_each_value_once():
    class Leaf(BaseModel):
        kind: Literal["leaf"]

    class Left(BaseModel):
        kind: Literal["left"]
        inner: "Leaf | Left | Right" = Field(discriminator="kind")

    class Right(Left):
        kind: Literal["right"]

    Left.model_rebuild()
    model, data = from_json_schema(Left.model_json_schema()), {"kind": "leaf"}
    for _ in range(60):
        data = {"kind": "left", "inner": data}
    assert model.model_validate(data).model_dump() == data
    with pytest.raises(ValidationError, match="expected tags: 'leaf', 'left', 'right'"):
        model(kind="left", inner={"kind": "up"})


def test_the_json_schema_of_each_ready_schema_gives_the_same_fields():
    models = [each for name in catalog.__all__ if issubclass(each := getattr(catalog, name), BaseModel)]
    rebuilt = [from_json_schema(model.model_json_schema()) for model in models]
    assert [list(each.model_fields) for each in rebuilt] == [list(each.model_fields) for each in models] != []


@pytest.mark.parametrize("key", ["kind", "@type"])
def test_the_branches_of_a_tagged_union_are_named_by_their_tags(key):
    branches = [
        {"properties": {key: {"const": "mail", "description": "By mail"}}, "required": [key], "maxProperties": 1},
        {"properties": {key: {"enum": ["call", "phone"]}, "then": {"$ref": "#/properties/x"}}, "required": [key]},
    ]
    model, data = holder({"oneOf": branches}), {"x": {key: "phone", "then": {key: "mail"}}}
    instance = parse(json.dumps(data), model)
    assert (type(instance.x).__name__, type(instance.x.then).__name__) == ("XCall", "XMail")
    assert instance.model_dump(warnings="error") == data


def test_two_readings_of_a_schema_are_known_to_agree():
    day = {"type": "string", "format": "date"}
    assert check_compatible(holder(day), holder(day)).verdict == "yes"
    assert check_compatible(holder(day), holder({**day, "format": "email"})).verdict != "yes"


@pytest.mark.parametrize("schema", [TICKET, {"properties": {"a": {"type": ["number", "null"]}}, "minProperties": 1}])
def test_two_builds_are_compatible_wherever_they_stand(schema):
    first, second = from_json_schema(schema), from_json_schema(schema)
    assert check_compatible(first, second) and check_compatible(list[first], list[second])

    class Narrowed(second):
        """A subclass has no part in that."""

        extra: int

    assert check_compatible(first, Narrowed).verdict != "yes"


def test_a_property_that_is_left_out_is_no_doubt_between_two_schemas():
    narrow, wide = (from_json_schema({"properties": {"a": {"type": "number", "maximum": most}}}) for most in (1, 2))
    assert [check_compatible(*pair).verdict for pair in ((narrow, wide), (wide, narrow))] == ["yes", "no"]


def test_a_schema_that_extends_itself():
    longer = {"$ref": "#", "required": ["n"], "properties": {"next": {"$ref": "#", "maxProperties": 1}}}
    chain = from_json_schema({"properties": {"n": INTEGER, "next": longer}})
    assert accepts(chain, {"next": {"n": 1, "next": {"n": 2}}})
    assert not accepts(chain, {"next": {"n": 1, "next": {"n": 2, "next": {"n": 3}}}})
    nest = from_json_schema({"type": "array", "items": {"$ref": "#", "maxItems": 1}})
    assert (accepts(nest, [[[]], []]), accepts(nest, [[[[], []]]])) == (True, False)


@pytest.mark.parametrize(
    ("schema", "message"),
    [
        (
            {"properties": {"a": {"maxlength": 1}}},
            '#/properties/a: the keyword "maxlength" cannot be honoured; did you',
        ),
        ({"$dynamicRef": "#node"}, "leads nowhere"),
        ({"pattern": "("}, 'the pattern "(" is not valid'),
        ({"patternProperties": {"(": {}}}, 'the pattern "(" is not valid'),
        ({"type": "text"}, "type is malformed"),
        ({"type": None}, "type is malformed"),
        ({"minimum": "3"}, 'minimum is malformed: "3" is not of type "number"'),
        ({"properties": {"a": {"required": "yes"}}}, "#/properties/a: required is malformed"),
        ({"properties": {"a": "string"}}, "#/properties/a: a schema must be an object"),
        ({"$ref": "http://127.0.0.1:9/schema.json"}, "is not fetched"),
        ({"$ref": "other.json#/a"}, "is not fetched"),
        ({"$ref": "#/$defs/Gone"}, "leads nowhere"),
        (
            {"items": {"$id": "urn:example:inner", "not": {"$ref": "#"}}},
            "#/items: the schema is defined only by itself",
        ),
        ({"anyOf": [{"$ref": "#"}]}, "defined only by itself"),
        ({"const": {1, 2}}, "not JSON serializable"),
        ({"maximum": float("inf")}, "not a number that JSON allows"),
        ({"title": "\ud800"}, "surrogates not allowed"),
        ({"$ref": "a\x1b[2J"}, r"a\u001b[2J"),
        ('{"type": "object",\n}', "not valid JSON: "),
        ('{"minimum": 1, "minimum": 2}', '"minimum" is given twice'),
        ('{"not": ' * 600 + "{}" + "}" * 600, "nested too deeply"),
        ([INTEGER], "a schema must be an object"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_what_cannot_be_honoured_is_an_error(schema, message):
    with pytest.raises(DefinitionError) as caught:
        from_json_schema(schema)
    assert message in str(caught.value)


def test_a_byte_order_mark_before_the_text_is_ignored():
    assert from_json_schema('\ufeff{"type": "integer"}')(3).root == 3
