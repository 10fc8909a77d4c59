import gc
import pickle
import weakref
from typing import ClassVar

import instructor
import pytest
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PrivateAttr,
    RootModel,
    ValidationError,
    computed_field,
    field_serializer,
    field_validator,
    model_validator,
)
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo

from atomic_schemas import (
    BaseIOSchema,
    ChatInputSchema,
    DateRangeSchema,
    DefinitionError,
    FieldModel,
    ModelParams,
    NonBlankText,
    Page,
    PersonSchema,
    Step,
    from_json_schema,
)

COUNT = FieldModel(name="count", annotation=int, ge=0)


class Account(BaseModel):
    """A customer's account."""

    model_config = ConfigDict(alias_generator=to_camel, validate_by_name=True, str_strip_whitespace=True)
    CEILING: ClassVar[int] = 100
    _visits: int = PrivateAttr(default=7)

    user_name: str = Field(max_length=5, description="Login")
    nickname: str = "none"
    credit: int = 0
    note: str = ""

    @field_validator("user_name", "nickname")
    @classmethod
    def lower(cls, value):
        return value.lower()

    @field_serializer("nickname")
    def quote(self, value):
        return f"'{value}'"

    @model_validator(mode="after")
    def within_ceiling(self):
        if self.is_over():
            raise ValueError("over the ceiling")
        return self

    @computed_field
    @property
    def initial(self) -> str:
        return self.user_name[0]

    def is_over(self):
        return self.credit > self.CEILING


def build(**keywords):
    return ModelParams(**keywords).create_new_model()


def test_each_call_gives_a_new_schema_class_with_a_name_and_a_docstring():
    recipe = ModelParams(name="My Form v1.2", field_models=[COUNT, {"name": "tag", "annotation": "str"}])
    first, second = recipe.create_new_model(), recipe.create_new_model()
    assert first is not second
    assert issubclass(first, BaseIOSchema)
    assert first.model_json_schema()["title"] == "My_Form_v1_2"
    assert first.model_json_schema()["description"]
    assert list(recipe.use_fields) == list(first.model_fields) == ["count", "tag"]
    assert build(doc="Counts things.").__doc__ == "Counts things."


def test_field_models_beat_the_base_which_beats_parameter_fields():
    floats = {name: FieldInfo(annotation=float) for name in ("credit", "note", "other")}
    model = build(base_type=Account, parameter_fields=floats, field_models=[FieldModel(name="note", annotation=bool)])
    assert [model.model_fields[name].annotation for name in floats] == [int, bool, float]


def test_a_parameter_field_keeps_its_constraints():
    model = build(parameter_fields={"login": Account.model_fields["user_name"], "anything": Field(default=1)})
    assert model(userName="ada", anything=[]).login == "ada"
    with pytest.raises(ValidationError, match="at most 5"):
        model(userName="adalovelace")


@pytest.mark.parametrize(
    ("keywords", "is_subclass"),
    [({}, True), ({"inherit_base": False}, False), ({"exclude_fields": ["note"]}, False)],
)
def test_all_of_the_base_is_kept(keywords, is_subclass):
    model = build(base_type=Account, field_models=[COUNT], field_descriptions={"user_name": "Handle"}, **keywords)
    assert (issubclass(model, Account), model.__name__, model.__doc__) == (is_subclass, "Account", Account.__doc__)
    account = model(userName=" ADA ", count=1)
    assert (account.user_name, account._visits) == ("ada", 7)
    assert account.model_dump(include={"nickname", "initial"}) == {"nickname": "'none'", "initial": "a"}
    assert model.model_json_schema()["properties"]["userName"]["description"] == "Handle"
    assert Account.model_fields["user_name"].description == "Login"
    for data, message in (({"userName": "a", "credit": 101}, "over the ceiling"), ({"userName": "a" * 6}, "at most 5")):
        with pytest.raises(ValidationError, match=message):
            model(count=1, **data)


def test_a_validator_of_two_fields_outlives_one_of_them():
    model = build(base_type=Account, exclude_fields=["nickname"])
    assert model(user_name="ADA").model_dump() == {"user_name": "ada", "credit": 0, "note": "", "initial": "a"}


@pytest.mark.parametrize("inherit_base", [True, False])
def test_bases_from_the_catalogue(inherit_base):
    dates = build(base_type=DateRangeSchema, inherit_base=inherit_base)
    first, last = dates.model_fields
    with pytest.raises(ValidationError, match="before"):
        dates(**{first: "2025-02-01", last: "2025-01-01"})
    page = build(base_type=Page[PersonSchema], inherit_base=inherit_base)
    assert page.model_fields["items"].annotation == list[PersonSchema]


def test_a_validator_does_not_displace_the_bases_of_the_same_name():
    class Base(BaseModel):
        count: int

        @field_validator("count")
        @classmethod
        def count_validator(cls, value):
            return value * 2

    field = FieldModel(name="count", annotation=int, validator=lambda value: value + 1)
    assert build(base_type=Base, field_models=[field])(count=5).count == 11


def test_validators_across_fields():
    def must_be_even(model):
        assert model.count % 2 == 0, "odd"
        return model

    model = build(field_models=[COUNT], validators={"even": model_validator(mode="after")(must_be_even)})
    with pytest.raises(ValidationError, match="odd"):
        model(count=1)


def doubled(cls, value):
    return value * 2


def test_a_recipe_pickles_with_its_validators():
    recipe = ModelParams(field_models=[COUNT], validators={"double": field_validator("count")(doubled)})
    assert [each.create_new_model()(count=2).count for each in (recipe, pickle.loads(pickle.dumps(recipe)))] == [4, 4]


class Greeter(Account):
    @model_validator(mode="after")
    def within_ceiling(self):
        return super().within_ceiling()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"fields": []}, 'unknown keyword "fields"'),
        ({"name": " "}, "name is blank"),
        ({"base_type": dict}, "base_type: Input should be a subclass of BaseModel"),
        ({"base_type": RootModel[int]}, "is a RootModel"),
        ({"exclude_fields": "note"}, "exclude_fields: Input should be a valid tuple"),
        ({"field_models": [{"name": "a", "annotation": "str", "ge": 1}]}, 'FieldModel "a": the constraint'),
        ({"field_models": [COUNT], "field_descriptions": {"cont": "?"}}, "did you mean count"),
        (
            {"field_models": [COUNT, FieldModel(name="total", alias="count")]},
            'two fields are read from the key "count"',
        ),
        ({"field_models": [FieldModel(name="a", annotation=weakref.ref)]}, "weakref"),
        ({"parameter_fields": {"_a": Field()}}, 'a field named "_a"'),
        ({"parameter_fields": {"a": FieldInfo(annotation=list["Missing"])}}, "Missing"),  # noqa: F821
        ({"parameter_fields": {"a": FieldInfo(annotation=build)}}, "The annotation of a must be a type"),
        ({"config_dict": {"extras": "forbid"}}, "did you mean extra"),
        ({"config_dict": {"extra": "never"}}, "never"),
        ({"validators": {"check": len}}, "check is not decorated"),
        ({"validators": {"check": field_validator("gone")(lambda value: value)}}, "check"),
        ({"base_type": Account, "exclude_fields": ["credit"]}, "cannot exclude credit, since Account.within_ceiling"),
        ({"base_type": Account, "exclude_fields": ["user_name"]}, "since Account.initial uses it"),
        ({"base_type": DateRangeSchema, "exclude_fields": [*DateRangeSchema.model_fields][:1]}, "start"),
        ({"base_type": Greeter, "inherit_base": False}, "it calls super()"),
    ],
)
def test_a_mistake_is_raised_at_once(keywords, message):
    with pytest.raises(DefinitionError, match=r"^ModelParams") as caught:
        ModelParams(**keywords)
    assert message in str(caught.value)


@pytest.mark.parametrize("mode", [instructor.Mode.TOOLS, instructor.Mode.JSON, instructor.Mode.JSON_SCHEMA])
def test_as_the_output_of_an_agent(agent_for, mode):
    model = build(name="Tally (draft)", base_type=Account, field_models=[COUNT])
    agent, scripted = agent_for(model, ['{"userName": "ADA", "count": -1}', "{userName: 'ADA', count: '2'}"], mode=mode)
    assert agent.run(ChatInputSchema(message="Count")) == model(user_name="ada", count=2)
    assert "Tally_draft" in str(scripted.requests[0])


def test_classes_and_instances_go_to_another_process_and_back(in_another_process):
    code = FieldModel(name="code", annotation=str, pattern="^[a-z]", validator=str.upper)
    label = FieldModel(name="label", annotation=NonBlankText, default="none")
    first = build(name="First", base_type=ChatInputSchema, field_models=[code, label], frozen=True)
    second = build(base_type=first, exclude_fields=["label"], parameter_fields={"zip": Field("1", pattern=r"\d")})
    tree = from_json_schema(
        {"properties": {"leaf": {"properties": {"n": {"type": "integer"}}}, "next": {"$ref": "#"}}, "minProperties": 1}
    )
    operative = Step.request_operative(field_models=[COUNT], reason=True, actions=True)
    operative.update_response_model(text='{"count": 1}')
    Step.respond_operative(operative=operative)
    person = {"message": "Hi", "code": "ab"}
    values = [first(**person), second(**person), tree(next={"leaf": {"n": 1}}), operative.response_model]

    returned, fresh, is_one_class = in_another_process(
        "person, (first, second, tree), values, leaf = given\n"
        "result = values, second(**person), type(leaf) is type(tree(leaf={}).leaf) and type(values[0]) is first",
        (person, (first, second, tree), values, values[2].next.leaf),
    )
    assert (returned, fresh, fresh.code, is_one_class) == (values, values[1], "AB", True)
    assert pickle.loads(pickle.dumps(operative)).response_model == operative.response_model


def test_a_class_is_freed_with_its_last_use():
    model = weakref.ref(build(field_models=[COUNT]))
    gc.collect()
    assert model() is None
