from datetime import date
from functools import partial
from typing import Any, Literal

import pytest
from pydantic import ValidationError, create_model

from atomic_schemas import DefinitionError, Email, FieldModel, ModelParams, NonBlankText


def class_of(**keywords):
    return ModelParams(field_models=[FieldModel(name="x", **keywords)]).create_new_model()


def test_every_keyword_reaches_the_field():
    notes = {"title": "Age", "description": "In years", "examples": [3], "exclude": True, "deprecated": "Use born"}
    notes |= {"frozen": True, "alias": "Age", "alias_priority": 1}
    for field in (
        FieldModel(name="x", annotation=int, default=4, ge=0, **notes).field_info,
        class_of(annotation=int, default=4, ge=0, **notes).model_fields["x"],
    ):
        assert {name: getattr(field, name) for name in notes} == notes
        assert (field.annotation, field.default, [each.ge for each in field.metadata]) == (int, 4, [0])


def test_a_field_is_required_and_of_any_type_unless_it_says_otherwise():
    field = FieldModel(name="x")
    assert (field.field_info.annotation, field.field_info.is_required(), field.field_validator) == (Any, True, None)
    assert class_of(annotation=str, default=None)().x is None
    assert class_of(default_factory=list)().x == []


def test_the_validator_fits_any_class_body():
    field = FieldModel(name="x", annotation=int, validator=lambda cls, value: value + 1)
    assert create_model("Plain", x=(int, field.field_info), __validators__=field.field_validator)(x=1).x == 2


class Scale:
    def apply(self, cls, value):
        return value * 2


@pytest.mark.parametrize(
    ("validator", "options", "expected"),
    [
        (lambda cls, value: cls.__name__ + value, None, "Output a"),
        (lambda c, v: v.upper(), None, " A"),
        (lambda cls, value, info: info.field_name, None, "x"),
        (str.strip, None, "a"),
        (Scale().apply, None, " a a"),
        (partial(str.replace, " a", "a"), None, "  a"),
        (lambda cls, value, handler: handler(value) + "!", {"mode": "wrap"}, " a!"),
        (lambda cls, value: value.encode(), {"mode": "before"}, " a"),
    ],
)
def test_forms_of_validator(validator, options, expected):
    assert class_of(annotation=str, validator=validator, validator_kwargs=options)(x=" a").x == expected


@pytest.mark.parametrize(
    ("keywords", "good", "bad"),
    [
        ({"annotation": int | None, "ge": 0}, 0, -1),
        ({"annotation": str, "pattern": "^a"}, "ab", "b"),
        ({"annotation": list[int], "max_length": 1}, [1], [1, 2]),
        ({"annotation": date, "gt": date(2025, 1, 1)}, "2025-01-02", "2025-01-01"),
        ({"annotation": Email, "max_length": 8}, "a@b.org", "abc@b.org"),
    ],
)
def test_constraints(keywords, good, bad):
    model = class_of(**keywords)
    model(x=good)
    with pytest.raises(ValidationError):
        model(x=bad)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("int", int),
        (" list[str] | None ", list[str] | None),
        ("dict[str, tuple[date, ...]]", dict[str, tuple[date, ...]]),
        ("Literal['low', -1]", Literal["low", -1]),
        ("tuple[()]", tuple[()]),
        ("Optional[bool]", bool | None),
        ("list[Email]", list[Email]),
    ],
)
def test_a_type_written_as_text(text, expected):
    assert FieldModel(name="x", annotation=text).field_info.annotation == expected


def test_a_constraint_on_a_type_with_a_validator_is_shown_to_the_model():
    assert class_of(annotation=NonBlankText, pattern="^a").model_json_schema()["properties"]["x"]["pattern"] == "^a"


async def awaited(cls, value):
    return value


class Awaited:
    async def __call__(self, value):
        return value


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"descripton": "?"}, 'unknown keyword "descripton"; did you mean description'),
        ({"default": 1, "default_factory": int}, "both default and default_factory"),
        ({"default": None, "default_factory": int}, "both default and default_factory"),
        ({"default_factory": []}, "default_factory: Input should be callable"),
        ({"annotation": int, "default": "many"}, "the default is not valid: Input should be a valid integer"),
        ({"annotation": int, "default": -1, "ge": 0}, "the default is not valid"),
        ({"annotation": str, "ge": 0}, "the constraint ge does not apply"),
        ({"annotation": int | str, "min_length": 1}, "the constraint min_length does not apply"),
        ({"annotation": int, "ge": "low"}, "ge"),
        ({"annotation": str, "pattern": "("}, "regex"),
        ({"annotation": 3}, "The annotation must be a type"),
        ({"annotation": class_of}, "The annotation must be a type"),
        ({"annotation": list["Missing"]}, "is not defined: name 'Missing'"),  # noqa: F821
        ({"annotation": "string"}, 'unknown type "string"'),
        ({"annotation": "list[int"}, "is not a type"),
        ({"annotation": "dict[int]"}, "Expected two type arguments"),
        ({"annotation": "print('run')"}, "is not a type"),
        ({"validator_kwargs": {"mode": "before"}}, "no validator"),
        ({"validator": str.strip, "validator_kwargs": {"mode": "befor"}}, "did you mean before"),
        ({"validator": str.strip, "validator_kwargs": {"pre": True}}, "unexpected keyword argument 'pre'"),
        ({"validator": lambda: 1}, "signature"),
        ({"validator": awaited}, "async"),
        ({"validator": Awaited()}, "async"),
    ],
)
def test_a_mistake_is_raised_at_once_under_the_name_of_the_field(keywords, message):
    with pytest.raises(DefinitionError, match=r'^FieldModel "x": ') as caught:
        FieldModel(name="x", **keywords)
    assert message in str(caught.value)


@pytest.mark.parametrize("name", ["", "first name", "class", "_secret", "schema", "model_config", "a\x1b[2J"])
def test_a_name_that_no_field_can_have(name):
    with pytest.raises(DefinitionError, match="give this as alias") as caught:
        FieldModel(name=name)
    assert str(caught.value).isprintable()


def test_a_name_is_needed():
    with pytest.raises(DefinitionError, match="name: Field required"):
        FieldModel(annotation=int)
