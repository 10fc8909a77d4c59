import pytest

from atomic_schemas import ActionRequestModel, ParseError, Toolbox
from tests.reading.calls.tools import created, outcomes


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("-4.5e-3", -0.0045),
        ("1_000", 1000),
        (".5", 0.5),
        ("(7)", 7),
        ("[1/6, 2**10, -3*4, 60 * 60, 10 - 2, -2**2, 2*10**-3]", [1 / 6, 1024, -12, 3600, 8, -4, 0.002]),
        ("[(1+2)*3, (1/4), -(1/2), 4**0.5, 19.99*3, 2**200]", [9, 0.25, -0.5, 2.0, 59.97, 2**200]),
        ("007", "007"),
        ("true", True),
        ("None", None),
        ("[(1.0, 2), (3,), ()]", [[1.0, 2], [3], []]),
        ("{1, 2}", [1, 2]),
        (r"\[1, 2\]", [1, 2]),
        ("{'k': [null], 3: {}, bare: {x: 1}}", {"k": [None], "3": {}, "bare": {"x": 1}}),
        ("'what's up'", "what's up"),
        ("'a' \"b\"", "ab"),
        ("'''x\n'y'.'''", "x\n'y'."),
        (r"r'\n'", r"\n"),
        (r"'\d+\.\w'", r"\d+\.\w"),
        (r'"\x41\u00e9\N{BULLET}\033[0m\n"', "Aé•\033[0m\n"),
        (r'"D:\backup\archive\2024"', r"D:\backup\archive\2024"),
        (r'"C:\\new\\table.txt"', r"C:\new\table.txt"),
        (r'"Q:\nwhy"', "Q:\nwhy"),
        (r"'a\_b'", r"a\_b"),
        ("'[g(c=1)] # a </think> tag'", "[g(c=1)] # a </think> tag"),
    ],
)
def test_literals(written, value):
    assert created(f"[f(a={written})]") == [("f", {"a": value})]


@pytest.mark.parametrize(
    "text",
    [
        " [a.f(x=1), g()]",
        "[a.f(x = 1,),\n g(), ]</s>",
        "[a.f(x=1)], [g()]",
        "[[a.f(x=1), g()]]",
        "a.f(x=1); g()",
        "(a.f(x=1), g())",
        "[a. f(x=1), g ()]",
        "[a\n  .f\n  (x=1), g()]",
        "a.f(x=1), g ()",
        "a .f  ( x = 1 )\ng\t()",
        "a.f\n(x=1)\nprint (g())",
        "[(a.f(x=1)), (g())]",
        "1. a.f(x=1)\n2. g()",
        "`[a.f(x=1), g()]`",
        "```a.f(x=1), g()```",
        r"\[a.f(x=1), g()\]",
        "['a.f(x=1)', 'g'()]",
        "```python\n# First\na.f(x=1)  # one\ng()\n```",
    ],
)
def test_layouts(text):
    assert created(text) == [("a.f", {"x": 1}), ("g", {})]


@pytest.mark.parametrize("text", ["search\n(query='x')", "[search (query='x')]"])
def test_an_offered_tool_is_called_with_any_spacing(text):
    assert outcomes(text) == [("search", {"query": "x"})]


def test_a_word_before_a_space_and_parentheses_is_a_call_only_in_code():
    assert created("[add (n=3)]") == created("```python\nadd (n=3)\n```") == [("add", {"n": 3})]
    assert outcomes("yes (n=3)") == []
    with pytest.raises(ParseError, match="unclear"):
        created("yes (n=3)")


@pytest.mark.parametrize("text", ["a. search(query='x')", "[a. search(query='x')]", "a .search(query='x')"])
def test_spacing_does_not_turn_a_librarys_function_into_a_tool(text):
    assert outcomes(text) == ["invalid_call"]


@pytest.mark.parametrize("read", [str, ActionRequestModel.create])
def test_arithmetic_is_worked_out_only_where_a_number_is_wanted(read):
    def mix(share: float, label: str, sizes: dict[str, list[int]], notes: list[int | str]) -> list[object]:
        return [share, label, sizes, notes]

    [result] = Toolbox([mix]).run_all(read("mix(share=1/4, label=1/4, sizes={'a': [2**3]}, notes=[2 * 3])"))
    assert result.output == [0.25, "1/4", {"a": [8]}, ["2 * 3"]]
    assert [(each.kind, each.path) for each in result.repairs] == [
        ("number", ("share",)),
        ("number", ("sizes", "a", 0)),
    ]


def test_what_may_be_no_arithmetic_is_only_ever_text():
    assert outcomes("search(query=555-1234)") == [("search", {"query": "555-1234"})]
    assert outcomes("get_weather(city='Porto', days=5-3)") == ["invalid_call"]


@pytest.mark.parametrize("value", ["2 *", "(2 * 3)/4", "today"])
def test_a_list_whose_brackets_never_close_is_cut_off(value):
    assert outcomes(f"[list_rooms(), get_weather(city='Porto', days={value}") == ["truncated_arguments"] * 2


def test_gemmas_call_that_stops_inside_arithmetic_is_cut_off():
    assert outcomes("call:list_rooms{}\ncall:get_weather{days:2 *") == ["truncated_arguments"] * 2


def test_calls_without_arguments_need_no_list():
    assert created("now(), print(copies=2)") == [("now", {}), ("print", {"copies": 2})]


def test_a_keyword_of_python_can_name_an_argument():
    assert created("[f(from='a', lambda=1)]") == [("f", {"from": "a", "lambda": 1})]


def test_underscores_that_are_escaped_in_names_are_so_in_values():
    assert created(r"[get\_area(base\_unit='square\_m')]") == [("get_area", {"base_unit": "square_m"})]


@pytest.mark.parametrize(
    "text",
    [
        *("[f(5)]", "[f(a=b)]", "[f(a=1/x)]", "[f(a=g(b=1))]", "[f(a='x' + y)]", "[f(a=f'{x}')]", "[f(a=[1, ...])]"),
        *("[f(a=1, a=2)]", "[f(a=1), 'text']", "[f(a=1)", "[tide_a", "[name=f(a=1)]", "f(a=" + "[" * 500),
        "[f(a=1)), g(b=2)]",
        "(f(a=1), g(b=2)",
        *("Here:\n(f(a=1), g(b=x))", "Here:\n(f(a=1), g(", "a. f(a=1)", "f(a=1), g (b"),
        *("[f(a=1/0)]", "[f(a=0**-1)]", "[f(a=9**9**9)]", "[f(a=1e999*2)]", "[f(a=(-8)**0.5)]", "[f(a=2^3)]"),
        *("[f(a=2024-11-15)]", "[f(a=12/25/2024)]", "[f(a=555-1234)]", "[f(a=03/04)]", f"[f(a={'1+' * 200}1)]"),
        "Here it is:\nget_tide('Leith')",
    ],
)
def test_what_cannot_be_read_is_an_error(text):
    with pytest.raises(ParseError):
        created(text)


@pytest.mark.parametrize(
    "text",
    [
        "[]",
        "(f(x) + 1) / 2",
        "Results\n(n=30)",
        "Yes (n=3)",
        "It is\nsignificant (p=0.03)",
        "We asked a large\nsample\n(n=30)",
        "Nothing came of it. (search(query='x') found nothing)",
        "None of these fit (sorry). See the file(s), where f(x) = 2.",
        "```python\nimport pylab\npylab.plot(color='red')\n```",
        "```python\nprint('hello')\n```",
    ],
)
def test_prose_and_programs_hold_no_call(text):
    assert created(text) == outcomes(text) == []


@pytest.mark.parametrize(
    "text",
    [
        "Here they are:\n(a.f(x=1), g())",
        "Sure. ( a.f(x = 1), g() )",
        "Here:\n```python\na.f  (x=1)\ng ()\n```",
        "Sure. a.f(x=1), g()",
        "I will look it up. a.f(x=1), g()",
        "well... a.f(x=1), g()",
        "Use these calls:\n```python\na.f(x=1)\ng()\n```",
        "To find out:\n```python\na.f(x=1)\ng()\n```",
        "The calls are: [a.f(x=1), g()].",
        "[a.f(x=1), g()]\n\nThe first call, a.f(x=1), does the work (I think).",
        "I used it (search(query='x')) before.",
        "You can round it:\n```python\nframe.round(decimals=2)\n```",
        'Use df.sort_values(by="a") to sort.',
    ],
)
def test_python_amid_prose_is_refused(text):
    with pytest.raises(ParseError, match="other text around it"):
        created(text)


@pytest.mark.parametrize("path", [r"C:\new", r"C:\new\table.txt", r"Z:\new folder"])
def test_a_path_whose_escapes_are_all_valid_has_two_readings(path):
    with pytest.raises(ParseError, match="unclear whether"):
        ActionRequestModel.create(f"[f(a='{path}')]")


@pytest.mark.parametrize("arguments", ["**{'x': 1}", "x=dict(y=1)", "x=0x1F"])
def test_an_argument_is_a_name_and_a_plain_value(arguments):
    with pytest.raises(ParseError, match="Expected"):
        ActionRequestModel.create(f"[f({arguments})]")
