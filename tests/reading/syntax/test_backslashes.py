"""What a backslash means. Each string goes through the fast path and through the tolerant reader."""

import json
import random

import pytest
from hypothesis import given, seed, strategies as st

from atomic_schemas import parse, try_parse
from tests.corpus.schemas import Chat
from tests.parsing.table import recovers, refuses

each_reader = pytest.mark.parametrize("reply", ['{"response": "%s"}', '{response: "%s",}'], ids=["fast", "tolerant"])


@each_reader
@pytest.mark.parametrize(
    "written",
    [
        r"a\nb\tc\\d",
        r"Subtotal 100\nless deposit 20",
        r"x = [1]\nleq = 3",
        r"Exhibit A:\nreceipt.pdf",
        r"$\\frac{1}{2}$ is a little\nless than one",
        r"plugins {}\n\text{ a = 1 }",
        r"End of page\fnext page\fIndex",
        r"teh\b\bhe, N\bNA\bA, abc\bdef",
        r"Solve for x:\nx = 2",
        r"A:\tyes\nB:\tno",
        r"Option C:\tnone",
        r"Q:\nwhy",
        r"lo = 0\nmid = (lo + hi) // 2\n\text = 'py'\n\top = 1\neq = Eq(x, 1)\neq1 = 2",
        r"Fruit:\ne.g. pears\ni) plums\nu r right",
        r"From $5\ne from $6\to",
        r"echo $a\ne=$b",
        r"$$\nu = 3\nv = 4\n$$",
        r"$$\na = 1\ne = 2\n$$",
        r"$\\frac{1}{2}$ of it\nu = 4",
        r"\\begin{align*} a &= 1 \\\\\ne^x &= 2 \\end{align*}",
        r"C:\\temp\\new.txt\ndone",
    ],
)
def test_valid_escapes_have_their_meaning_in_json(reply, written):
    assert parse(reply % written, Chat).response == json.loads(f'"{written}"')


@each_reader
@pytest.mark.parametrize(
    "written",
    [
        # Valid JSON, all the same.
        r"$3 \times 4$",
        r"-\frac{a}{b}",
        r"\boxed{4}",
        r"$x \ne 0$",
        r"$ n \to 5 $",
        r"$\nu$ and $\tau$",
        r"$\tan x$",
        r"$5\text{ cm}$",
        r"$\rho = 2$ and $\nabla f$",
        # With an invalid escape.
        r"$\left\lfloor x \right\rfloor \ne 2 \cdot \tan y \nleq 3$",
        r"\(a \nmid b\), \(c \not\equiv d\), \(\neg p\)",
        r"\begin{cases} 1 \\x \\-2 \\(a+b) \\[2pt] y \\\frac{1}{2} \end{cases}",
        r"\begin{align} A &= \begin{pmatrix} 1 \\ 2 \end{pmatrix} \\b &= 3 \end{align}",
        r"\sum_{\substack{i<n\\j<m}} a",
        r"\begin{tabular}{c} apple\\pear \end{tabular}",
        r"C:\Program Files\nodejs\t1",
        r"C:\Users\max\notes\log\temp",
        r"C:\$Extend\new",
        r"%APPDATA%\npm\cache",
        r"\\server\share\new",
        r"\d+\.\w\b",
    ],
)
def test_backslashes_that_are_plainly_meant_are_kept(reply, written):
    assert parse(reply % written, Chat).response == written


@each_reader
@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (r"$\frac{a}{b} \times \nu$\nNext", "$\\frac{a}{b} \\times \\nu$\nNext"),
        (r"Solve for x:\nx = \sqrt{2}\nthen stop", "Solve for x:\nx = \\sqrt{2}\nthen stop"),
        (r"At P:\n\[ y = 2 \]\n\tso on", "At P:\n\\[ y = 2 \\]\n\tso on"),
        (r"$$\nx = \frac{a}{b}\n$$", "$$\nx = \\frac{a}{b}\n$$"),
        (r"\(\pi\) is real,\ni.e. not complex", "\\(\\pi\\) is real,\ni.e. not complex"),
        (r"It costs \$5.\nso pay", "It costs \\$5.\nso pay"),
        (r"$\\frac{1}{2} \times 3$", r"$\frac{1}{2} \times 3$"),
        (r"\\(x \to 0\\)", r"\(x \to 0\)"),
        (r"So:\n$2 \times 3$", "So:\n$2 \\times 3$"),
        (r"\( \\{1\\} \cup \\Omega \\, x \)", r"\( \{1\} \cup \Omega \, x \)"),
        (
            r"\\begin{align} a \\ b \cdot \\sqrt{c} \\\\ d \\end{align}",
            r"\begin{align} a \\ b \cdot \sqrt{c} \\ d \end{align}",
        ),
        (r"\begin{align} a \\\nb \end{align}", "\\begin{align} a \\\\\nb \\end{align}"),
        (r"\( 90\u00b0 \) is \"right\"", '\\( 90° \\) is "right"'),
        (r"\d+\n- item", "\\d+\n- item"),
        (r"C:\\Users\me", r"C:\Users\me"),
        (r"C:\Users\caf\u00e9", "C:\\Users\\café"),
        ("One.\\n\\\nTwo. \\\nThree", "One.\nTwo. Three"),
        ("#define A \\\n  1\nint b;", "#define A \\\n  1\nint b;"),
    ],
)
def test_each_escape_is_judged_by_itself(reply, written, expected):
    assert parse(reply % written, Chat).response == expected


@each_reader
@pytest.mark.parametrize(
    "written",
    [
        r"\d+\nnext",
        r"Take \alpha.\nu is next",
        r"\[\nu = \alpha\n\]",
        r"Saved in C:\Users\a.txt\nopen it",
        r"C:\my files\notes",
        r"C:\Users\u123456\Documents",
        r"src\log\new.txt",
        r"$\Box \tikzmark{a}$",
        r"See \(x\) in docs\new\guide.md",
        "make \\\nall",
        r"\(x\) is a little\nless than one",
    ],
)
def test_an_escape_with_two_readings_is_refused(reply, written):
    refuses(reply % written, Chat, "ambiguous")


@pytest.mark.parametrize(
    "written",
    [
        *(r"3 \times 4", r"3 \u0009imes 4", r"x \to y", r"a \neq b", r"\nabla f", r"\beta"),
        *(r"$h\nu$", r"$\tan\t$", r"$\\alpha \nu$", r"cd $dir \nless 'a$'"),
        *(r"C:\temp", r"D:\reports\new", r"Open C:\new\table.txt now", r"src\build\foo.js", r"\bword\b"),
    ],
)
def test_a_valid_escape_with_two_readings_is_refused_whoever_decoded_it(written):
    reply = f'{{"response": "{written}"}}'
    for form in (reply, f'{{response: "{written}",}}', json.loads(reply)):
        assert "write each literal backslash as two" in try_parse(form, Chat).error.feedback()


def test_only_a_kept_backslash_is_a_repair():
    recovers(r'{"response": "$2 \times 3$"}', Chat, Chat(response=r"$2 \times 3$"), "backslash")
    recovers(r'{"response": "a\fb, $c\nd$"}', Chat, Chat(response="a\fb, $c\nd$"))
    recovers(r'"\frac{1}{2}"', str, r"\frac{1}{2}", "backslash")


def test_repairs_inside_strings_have_their_paths():
    result = try_parse('```json\n{"a": ["x", "y\nz"], "b": ["\\pi"]}\n```', dict[str, list[str]])
    assert [(each.kind, each.path) for each in result.repairs] == [
        ("surrounding_text", ()),
        ("control_character", ("a", 1)),
        ("backslash", ("b", 0)),
    ]


TEX = r"\times \frac{1}{2} \neq \nu \\ \( \) $ $$ \begin{cases} \end{cases} C:\new\a.txt \b x"


@given(st.lists(st.sampled_from([*TEX.split(), " ", "\n ", "\nThe", "\t1", '"'])).map("".join))
def test_text_that_is_escaped_properly_is_never_changed(text):
    for reply in ('{"response": %s}', "{response: %s,}"):
        assert parse(reply % json.dumps(text), Chat).response == text


# What is left of a command or a path once its first letter has gone into an escape.
REMAINDERS = "less leq eq e u ot abla imes o an ext ext{ op ho ight eta rac in ew emp eceipt.pdf"
PIECES = [*REMAINDERS.split(), *"\n\n\n\t\r\f\b  \\\"'{}", "C:", "A:", "x = ", "100", "\\frac", "</body>", "é"]


def survives(text):
    """Say whether the text is accepted. If it is, it must be as it was."""
    replies = (json.dumps({"response": text}), f"{{response: {json.dumps(text, ensure_ascii=False)},}}")
    values = [try_parse(reply, Chat).value for reply in replies]
    assert values in ([None, None], [Chat(response=text)] * 2), text
    return values[0] is not None


@seed(0)
@given(st.text())
def test_any_text_survives_dumps_and_parse(text):
    survives(text)


def test_text_without_mathematics_is_never_changed_and_seldom_refused():
    generator = random.Random(0)
    texts = ["".join(generator.choices(PIECES, k=generator.randint(1, 8))) for _ in range(4000)]
    assert sum(survives(text) for text in texts if "\frac{" not in text) > 3600


@pytest.mark.parametrize(
    "name", ["nabla", "ne", "ni", "ngtr", "ncong", "nsim", "nmid", "nparallel", "nu", "nwarrow", "nRightarrow", "rVert"]
)
def test_the_quick_search_misses_no_command(name):
    assert parse(f'{{"response": "$a \\{name} b$"}}', Chat).response == f"$a \\{name} b$"


def test_a_line_may_begin_with_any_word():
    for word in ("less", "leq", "geq", "eq", "e", "u", "ot", "i", "mid", "sim", "cong", "ode", "um", "exists"):
        assert survives(f"It costs $5, or a little\n{word} than $6"), word


@pytest.mark.parametrize(
    ("written", "is_kept"), [(r"caf\u00e", False), (r"\u{1F600}", False), (r"\unit", True), (r"C:\Users\u12", True)]
)
def test_a_broken_code_point_is_no_text(written, is_kept):
    assert try_parse(f'["{written}"]', list[str]).value == ([written] if is_kept else None)


@pytest.mark.parametrize(
    ("body", "is_accepted"),
    [("Paste the snippet before </body>", True), ("Füge es vor </body> ein", True), ("Paste it</body>", False)],
)
def test_a_keys_tag_may_be_a_word_of_the_text(body, is_accepted):
    assert try_parse(json.dumps({"title": "A", "body": body}), dict[str, str]).ok is is_accepted
