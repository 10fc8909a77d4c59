"""Whenever an edit makes a schema treat some value differently, `diff` says so; and it says nothing of the rest."""

import itertools
import json
import random
import sys
from types import ModuleType

import pytest
from pydantic import TypeAdapter

from atomic_schemas.checks.compatibility.evolution.changes import changes_between
from atomic_schemas.checks.compatibility.evolution.document import Restored, read_snapshot, write_snapshot
from atomic_schemas.checks.compatibility.evolution.recording import take_snapshot
from tests.checks.compatibility import generated

HEAD = """
import dataclasses, enum, functools, operator, re, types
from datetime import date
from decimal import Decimal
from typing import *
from annotated_types import Predicate
from pydantic import *
from atomic_schemas import from_json_schema, required_if
def need(fact, value):
    assert fact
    return value
"""
CHECKED = "\nT = Annotated[int, AfterValidator(f)]"
MODEL = "class T(BaseModel):\n a: int\n"
# The source of a type T, in which «old|new» marks the edit.
EDITS = [
    "T = Json[«int|list[int]»]",
    "class I(BaseModel):\n a: int = Field(le=«5|1»)\nT = Json[I]",
    "T = Annotated[str, Field(coerce_numbers_to_str=«True|False»)]",
    "class T(BaseModel, coerce_numbers_to_str=«True|False»):\n a: str",
    "class T(BaseModel, coerce_numbers_to_str=True):\n a: str = Field(«|coerce_numbers_to_str=False»)",
    "class T(BaseModel, val_temporal_unit='«seconds|milliseconds»'):\n a: date",
    "T = list[«OnErrorOmit[int]|int»]",
    "T = Annotated[int, «BeforeValidator(lambda v: v or 0)|None»]",
    "T = Annotated[int, WrapValidator(lambda v, h: «0|1» if v is None else h(v))]",
    "T = Annotated[Union[int, str], Field(union_mode='«smart|left_to_right»')]",
    "T = Annotated[str, Predicate(str.«islower|isupper»)]",
    "T = Annotated[int, Predicate(lambda v: v > «0|2»)]",
    "T = Annotated[int, Predicate(functools.partial(operator.lt, «0|2»))]",
    "T = Annotated[str, Predicate(operator.methodcaller('startswith', '«a|A»'))]",
    "T = Annotated[int, AfterValidator(lambda v: v + 1), AfterValidator(lambda v: v * «2|3»)]",
    "T = Annotated[date, AfterValidator(lambda v: v), Field(ge=date(«2020|2030», 1, 1))]",
    "T = Annotated[int, Field(le=«5|1»), AfterValidator(str), Field(pattern='.'), StringConstraints(to_lower=True)]",
    "OK = {1, «2|3»}\nf = lambda v: need(v in OK, v)" + CHECKED,
    "OK = {'k': [Decimal(«2|1»)]}\nf = lambda v: need(any(v <= n for n in OK['k']), v)" + CHECKED,
    "OK = re.compile('«[12]|1»')\nf = lambda v: need(OK.match(str(v)), v)" + CHECKED,
    "OK = range(«5|2»)\nf = lambda v: need(v in OK, v)" + CHECKED,
    "OK = types.SimpleNamespace(top=«5|1»)\nf = lambda v: need(v <= OK.top, v)" + CHECKED,
    "@functools.cache\ndef g(v): return v < «5|2» or v > 9 and g(v // 9)\nf = lambda v: need(g(v), v)" + CHECKED,
    "def f(v, *, top=Decimal(«5|1»)): return need(v <= top, v)" + CHECKED,
    "def w(g):\n return functools.wraps(g)(lambda v: g(v) + 1)\n@w\ndef f(v): return v * «2|3»" + CHECKED,
    "@functools.singledispatch\ndef g(v): return v\ng.register(int, lambda v: «1|2»)\nf = lambda v: g(v)" + CHECKED,
    "class C:\n TOP = «5|1»\n def __call__(self, v): return need(v <= self.TOP, v)\nf = C()" + CHECKED,
    "@dataclasses.dataclass(slots=True)\nclass C:\n n: int\nc = C(«5|1»)\nf = lambda v: need(v <= c.n, v)" + CHECKED,
    "class C:\n @staticmethod\n def n1(v): return «1|2»\nf = lambda v: getattr(C, f'n{v}')(v)" + CHECKED,
    "class E(enum.Enum):\n A = 1\n B = «2|3»\nf = lambda v: E(v).name and v" + CHECKED,
    "class I(BaseModel):\n n: int = Field(le=«5|1»)\nf = lambda v: I(n=v).n" + CHECKED,
    "A = TypeAdapter(Annotated[int, Field(le=«5|1»)])\nf = lambda v: A.validate_python(v)" + CHECKED,
    "exec('def f(v): return v + «1|2»')" + CHECKED,
    "class T(enum.Enum):\n A = 'a'\n«| @classmethod\n def _missing_(cls, v): return cls.A»",
    "class T(enum.Enum):\n A, B = «'a', 'A'|'A', 'a'»",
    "class T(enum.«IntEnum|Enum»):\n A = 1",
    "class T(NamedTuple):\n «a|b»: int\n «b|a»: int",
    "class T(BaseModel):\n a: int = Field(alias='«a|b»')\n b: int = Field(alias='«b|a»')",
    "class T(BaseModel):\n a: int = Field(serialization_alias='«a|b»')\n b: int = Field(serialization_alias='«b|a»')",
    "P = AliasPath('c', 0)\nclass T(BaseModel):\n x: int = Field(validation_alias=AliasChoices(«P, 'a'|'a', P»))",
    MODEL + " z: int = Field(default_factory=lambda: «1|2»)",
    MODEL + " z: float = float('«inf|-inf»')",
    MODEL + " b: int = Field(exclude_if=lambda v: v == «1|2»)",
    MODEL + " @computed_field\n def z(self) -> int: return «1|2»",
    "N = «1|2»\n" + MODEL + " @field_serializer('a')\n def s(self, v) -> int: return v + N",
    MODEL + " N: ClassVar = «5|0»\n @field_validator('a')\n def f(cls, v): return need(v <= cls.N, v)",
    MODEL + " _n = «5|0»\n def model_post_init(self, _): assert self.a <= self._n",
    MODEL + " def ok(self): return «1|0»\n @model_validator(mode='after')\n def f(self): return need(self.ok(), self)",
    MODEL + " @model_validator(mode='before')\n def f(cls, v): return «{'a': 1} if v is None else |»v",
    MODEL + "«\n @model_validator(mode='before')\n def f(cls, v): return v or {'a': 1}|»",
    MODEL + " z: Optional[int] = None\n _r = required_if('z', when='a', equals=Decimal(«7|1»))",
    "class T(BaseModel):\n «b|a»: int\n «a|b»: int\n @field_validator('a')\n def f(cls, v, i): return i.data['b']",
    "class «I|J»(BaseModel):\n a: Annotated[int, AfterValidator(lambda v: v + «1|2»)]\nT = «I|J»",
    "T = Annotated[Union[Annotated[int, Tag('«i|s»')], Annotated[str, Tag('«s|i»')]], Discriminator(lambda v: 'i')]",
    "T = from_json_schema({'properties': {'a': {'type': 'integer', 'not': {'const': «7|1»}}}})",
]
PROBES = [None, 0, 1, 2, 86400, 1.5, True, "a", "A", "1", "[1]", '{"a": 2}', "2025-01-01", [1, "a"], [1, 2]]
PROBES += [{"a": 86400}, {"a": 1, "b": 2, "c": [3]}]
# A type around T, and how a value of T is put in it.
SETTINGS = [
    ("X = T", lambda value: value),
    ("X = list[T]", lambda value: [value]),
    ("X = Optional[dict[str, T]]", lambda value: {"k": value}),
    ("X = Sequence[T]", lambda value: [value]),
    ("X = Json[T]", json.dumps),
    ("X = RootModel[tuple[int, T]]", lambda value: [1, value]),
    ("class X(TypedDict):\n type: T", lambda value: {"type": value}),
    ("@dataclasses.dataclass\nclass X:\n x: T\n next: 'Optional[X]' = None", lambda value: {"x": value}),
    ("class X(BaseModel, extra='allow'):\n __pydantic_extra__: dict[str, T]", lambda value: {"k": value}),
    ("type X = Union[list[X], tuple[None, T]]", lambda value: [[None, value]]),
]
serial = itertools.count()


@pytest.fixture
def load(tmp_path, monkeypatch):
    def root_of(source):
        file = tmp_path / f"shop{next(serial)}.py"
        file.write_text(HEAD + source, encoding="utf-8")
        monkeypatch.setitem(sys.modules, file.stem, module := ModuleType(file.stem))
        module.__file__ = str(file)
        exec(compile(HEAD + source, file, "exec"), vars(module))
        return module.Root

    return lambda source, setting="X = T": root_of(f"{source}\n{setting}\nclass Root(BaseModel):\n x: X")


def versions(edit):
    parts = edit.replace("»", "«").split("«")
    return ["".join(part.split("|")[side] if at % 2 else part for at, part in enumerate(parts)) for side in (0, 1)]


def changes(old, new):
    return changes_between(
        *(Restored(read_snapshot(write_snapshot(take_snapshot({"R": each})))) for each in (old, new))
    )


def verdicts(old, new):
    return {side.verdict for each in changes(old, new) for side in (each.writers, each.readers)}


def treatment(schema, values):
    adapter = TypeAdapter(schema)

    def outcome(value):
        try:
            made = adapter.validate_json(json.dumps(value))
            return repr(made), adapter.dump_json(made, by_alias=True, warnings=False)
        except (ValueError, TypeError, LookupError, AttributeError):
            return None

    return list(map(outcome, values))


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_that_the_types_do_not_show_is_never_called_safe(load, edit):
    old, new = versions(edit)
    for setting, put in [SETTINGS[0], *random.Random(edit).sample(SETTINGS[1:], 2)]:
        before, after, values = load(old, setting), load(new, setting), [{"x": put(value)} for value in PROBES]
        assert treatment(before, values) != treatment(after, values), setting
        assert verdicts(before, after) - {"safe"}, setting
        assert changes(before, load(f"# Moved down.\n\n{old}", setting)) == [], setting


def test_no_generated_edit_that_treats_a_value_differently_goes_unreported():
    differing = 0
    for seed in range(120):
        plan, old, new = generated.pair(seed)
        rng = random.Random(seed)
        values = [generated.value_for(plan, rng) for _ in range(12)]
        dumps = [[each and each[1] for each in treatment(schema, values)] for schema in (old, new)]
        if dumps[0] != dumps[1]:
            differing += 1
            assert changes(old, new), seed
    assert differing > 30


@pytest.mark.parametrize(
    "edit",
    [
        'def f(v«|: int»)«| -> int»:\n «|"Doc."; »return «v+1|(v +\n  1)  # More.»' + CHECKED,
        "def f(v): return «f'{v:>3}' 'a'|f\"{v:>3}a\"»" + CHECKED,
        "T = Annotated[int, AfterValidator(lambda v: v + 1),«|\n» AfterValidator(lambda v: v * 2)]",
        "OK = {«'a', 1|1, 'a'»}\nv = OTHER = «1|2»\nf = lambda v: need(v in OK, v)" + CHECKED,
        "import logging\nLOG = logging.getLogger(__name__)\nf = lambda v: LOG.info(v)" + CHECKED,
        MODEL + " def other(self): return «1|2»\n @field_validator('a')\n def f(cls, v): return need(cls, v)",
        "class I(BaseModel):\n '«Old|New».'\n a: int = Field(description='«Old|New»')\nT = Json[I]",
        "class T(enum.Enum):\n «A|B» = 'a'",
        "T = from_json_schema({'properties': {'a': {'not': {'enum': [«1, 2|2, 1»], 'description': '«Old|New»'}}}})",
    ],
)
def test_an_edit_without_effect_is_no_change(load, edit):
    assert changes(*map(load, versions(edit))) == []


def test_a_safe_change_does_not_hide_another_beside_it(load):
    old, new = map(load, versions("T = Annotated[str, Field(max_length=«5|9», coerce_numbers_to_str=«True|False»)]"))
    [change] = changes(old, new)
    assert change.description.split("; ") == [
        "type was str (length <= 5), now str (length <= 9)",
        "option coerce_numbers_to_str removed",
    ]
    assert (change.writers.verdict, change.readers.verdict) == ("unknown", "breaking")


@pytest.mark.parametrize(
    "edit",
    [
        "class T(enum.StrEnum):\n A = 'a'\n «|B = 'b'»",
        "T = Annotated[int, AfterValidator(lambda v: need(v, v)), PlainSerializer(lambda v: «1|2»)]",
        MODEL + " «|b: Json[int] = None»\n @field_validator('a')\n def f(cls, v): return need(cls, v)",
    ],
)
def test_fingerprints_leave_what_is_safe_for_writers_safe(load, edit):
    assert {each.writers.verdict for each in changes(*map(load, versions(edit)))} == {"safe"}


def test_swapped_aliases_break_both_sides(load):
    edit = "class T(BaseModel):\n a: int = Field(alias='«x|y»')\n b: int = Field(alias='«y|x»')"
    assert verdicts(*map(load, versions(edit))) == {"breaking"}
