"""The rules that calculate or look into lists, and what every rule tells the model."""

from decimal import Decimal

import pytest
from pydantic import BaseModel, Field, ValidationError

from atomic_schemas import (
    BaseIOSchema,
    DefinitionError,
    at_least_one_of,
    describe,
    export_schema,
    ordered,
    product_of,
    refers_to,
    sum_of,
    unique_by,
)


class Line(BaseModel):
    sku: str | None = None
    parts: list[str] = []
    quantity: int | None = None
    price: float | None = None
    amount: float | None = Field(default=None, alias="lineAmount")

    _priced = product_of("quantity", "price", equals="amount")


class Order(BaseIOSchema):
    """An order."""

    lines: list[Line] | None = None
    tax: Decimal | None = None
    discount: int | None = None
    total: Decimal | None = None

    _adds_up = sum_of("lines.amount", "tax", minus="discount", equals="total", tolerance=0.01)
    _listed_once = unique_by("lines", "sku")
    _parts_exist = refers_to("lines.parts", "lines.sku")


class Reach(BaseModel):
    name: str | None = None
    emails: list[str] = []
    floor: int | None = None

    _somehow = at_least_one_of("name", "emails", "floor")


AMOUNTS = [{"lineAmount": 0.1}, {"lineAmount": 0.2}, {}]


@pytest.mark.parametrize(
    ("model", "good", "change", "message"),
    [
        (
            Order,
            {"lines": AMOUNTS, "total": "0.31"},
            {"total": "0.32"},
            "lines.lineAmount \\+ tax - discount comes to 0.3",
        ),
        (Order, {"tax": 5, "discount": 2, "total": 3}, {"total": 7}, "total is 7"),
        (Order, {"total": 3}, {"lines": []}, "comes to 0"),
        (Order, {"tax": 5}, {"total": 0}, "comes to 5"),
        (Order, {"tax": 5, "total": 5}, {"total": "1e9999999"}, "not a number to calculate with"),
        (Line, {"quantity": 3, "price": 0.335, "lineAmount": 1.01}, {"lineAmount": 1.02}, "quantity \\* price"),
        (Line, {"price": 2, "lineAmount": 6}, {"quantity": 0}, "comes to 0"),
        (Line, {"quantity": 1, "price": 2, "lineAmount": 2}, {"price": float("nan")}, "not a number"),
        (Order, {"lines": [{"sku": "a"}, {}, {}]}, {"lines": [{"sku": "a"}] * 2}, 'lines.sku once; repeated: "a"'),
        (Order, {"lines": [{"sku": "a"}, {"parts": ["a"]}]}, {"lines": [{"parts": ["a"]}]}, 'unknown: "a"'),
        (Order, {}, {"lines": [{"parts": list("abcdefghijkl")}]}, '"j" and 2 more'),
        (Reach, {"floor": 0}, {"floor": None}, "at least one of name, emails and floor"),
        (Reach, {"name": "Ann", "emails": ["a"]}, {"name": " ", "emails": []}, "at least one"),
    ],
)
def test_each_side_of_a_rule(model, good, change, message):
    assert isinstance(model.model_validate(good), model)
    with pytest.raises(ValidationError, match=message):
        model.model_validate(good | change)


def test_several_keys_are_unique_together():
    class Basket(BaseModel):
        lines: list[Line]
        _once = unique_by("lines", "sku", "price")

    assert len(Basket(lines=[Line(sku="a", price=1), Line(sku="a", price=2)]).lines) == 2
    with pytest.raises(ValidationError, match=r'"a" with 1\.0'):
        Basket(lines=[Line(sku="a", price=1)] * 2)


def test_a_wrong_definition_fails_at_once():
    with pytest.raises(DefinitionError, match="'cost', which is not a field of Line"):

        class Wrong(Order):
            """Names what its lines lack."""

            _adds_up = sum_of("lines.cost", equals="total")

    with pytest.raises(DefinitionError, match="tolerance"):
        sum_of("tax", equals="total", tolerance=-1)


def test_rules_are_stated_wherever_the_schema_is():
    sentences = [
        "total must be the sum lines.lineAmount + tax - discount.",
        "Each lines.sku must be unique.",
        "Each lines.parts must be one of lines.sku.",
    ]
    assert Order.model_json_schema()["description"] == " ".join(["An order.", *sentences])
    for text in (describe(Order), str(export_schema(Order, "openai"))):
        assert all(text.count(each) == 1 for each in [*sentences, "lineAmount must be quantity * price."])


def test_a_subclass_states_the_rules_that_it_has():
    class Capped(Order):
        """A capped order."""

        _adds_up = ordered("tax", "total")

    class Pair(BaseModel):
        first: Capped
        second: Capped

    description = Pair.model_json_schema()["$defs"]["Capped"]["description"]
    assert description.startswith("A capped order. total must not be below or before tax. Each lines.sku")
    assert description.count("unique") == 1


def test_a_hook_of_the_class_itself_still_runs():
    class Marked(Reach):
        _again = at_least_one_of("name", "floor")

        @classmethod
        def __get_pydantic_json_schema__(cls, schema, handler):
            return handler(schema) | {"x-mark": True}

    schema = Marked.model_json_schema()
    assert schema["x-mark"]
    assert schema["description"].count("Give at least one of") == 2
