import json
import random
import re
from typing import Annotated, Any

from hypothesis import given, settings, strategies as st
from pydantic import FailFast, create_model

from atomic_schemas import try_parse
from atomic_schemas.parsing.choosing.selection import find_answer
from atomic_schemas.parsing.fast_path import Unfitted, parse_clean
from atomic_schemas.parsing.inputs import _fit_found
from atomic_schemas.parsing.options import target_for
from tests.benchmarks import workloads
from tests.corpus.cases import CASES
from tests.corpus.field_schemas import Worked
from tests.parsing.samples import ADAPTERS, AWKWARD, FaultyWriter, dump, nodes, orders, typed_instances

MODES = ("exact", "repair", "salvage")


@given(typed_instances, st.sampled_from([None, 2]))
def test_a_dump_parses_back_with_no_repairs(typed, indent):
    target, instance = typed
    result = try_parse(dump(target, instance, indent), target)
    assert (result.value, result.repairs) == (instance, ()), result.error


@given(orders | nodes, st.integers())
def test_an_instance_survives_random_faults(instance, seed):
    text = FaultyWriter(random.Random(seed)).reply(instance)
    result = try_parse(text, type(instance))
    assert result.value == instance, (text, result.error)


@settings(max_examples=settings().max_examples // 3)  # Each example is parsed once for every character.
@given(typed_instances)
def test_no_proper_prefix_gives_another_value(typed):
    target, instance = typed
    text = dump(target, instance)
    for end in range(len(text)):
        result = try_parse(text[:end], target)
        assert not result.ok or result.value == instance, text[:end]


@given(st.text() | st.lists(st.sampled_from(AWKWARD)).map("".join), st.sampled_from([*ADAPTERS, int, str, bool]))
def test_any_text_gives_a_value_or_a_parse_error(text, target):
    for mode in MODES:
        result = try_parse(text, target, mode=mode)
        assert result.ok or result.error.feedback()


def mutations(count):
    """Corpus replies with a few tokens removed, repeated or replaced."""
    generator = random.Random(0)
    others = [*AWKWARD, "true", "1", "1.0", "1e999", "NaN", '"86400"', "0.10", '"x"', "[]", "{}", "..."]
    for _ in range(count):
        case = generator.choice(CASES)
        tokens = re.findall(r'(?s)"[^"]*"|[\w.]+|.', case.text) or [""]
        for _ in range(generator.randint(1, 3)):
            at = generator.randrange(len(tokens))
            tokens[at] = generator.choice(["", tokens[at] * 2, generator.choice(tokens), generator.choice(others)])
        yield "".join(tokens), case.target


def test_a_damaged_reply_gives_a_value_or_a_parse_error():
    for index, (text, target) in enumerate(mutations(4000)):
        result = try_parse(text, target, mode=MODES[index % 3])
        assert result.ok or result.error.feedback()


def agree_if_clean(text, target):
    """The repairs are the same, though the fast path lists those of strings before those of punctuation."""
    wanted = target_for(target)
    if fast := parse_clean(text, wanted):
        fast = _fit_found(fast, wanted) if isinstance(fast, Unfitted) else fast
    if fast:
        slow = find_answer(text, wanted)
        assert fast.faults == slow.faults, text
        assert fast.faults or (repr(fast.value), set(fast.repairs)) == (repr(slow.value), set(slow.repairs)), text
    return fast is not None


def test_the_fast_path_agrees_with_the_slow_one_on_tuples_and_trailing_commas():
    generator = random.Random(0)

    def value(depth):
        if not depth or generator.random() < 0.3:
            return generator.choice(['"a"', '"(b),]"', '"c\nd"', "1", "2.5", "null"])
        opener, closer = generator.choice(["()", "()", "[]", "{}", "(]"])
        items = [f'"k{n}": ' * (opener == "{") + value(depth - 1) for n in range(generator.randint(0, 3))]
        return opener + ", ".join(items) + generator.choice(["", "", ",", ",\n", ";"]) + closer

    frames = ["%s", "<think>Hm {}.</think>\n%s", "<thinking>Hm.</thinking>\n<output>\n%s\n</output>"]
    replies = (generator.choice(frames) % f'{{"rows": [{value(2)}], "n": 1}}' for _ in range(3000))
    target = create_model("Table", rows=(list[Any], ...), n=(int, ...))
    assert sum(agree_if_clean(reply, target) for reply in replies) > 400


@given(typed_instances, st.sampled_from(["%s", "Here:\n```json\n%s\n```\nDone."]))
def test_the_fast_path_agrees_with_the_slow_one_on_dumps(typed, surroundings):
    agree_if_clean(surroundings % dump(*typed), typed[0])


PROSE = ["So ", "x", " is ", "`", "\n", ", ", ": ", "[1, 2]", "['a']", '{"k": [1]}', "{}", "[", "}", "]", "(", " < "]
PROSE += [r"\frac{1}{2}", r"\[", '{"answer": 8}', "[0]", "For example:", "```", '"', "'"]


def test_the_fast_path_agrees_with_the_slow_one_on_prose_with_code():
    generator = random.Random(0)
    answers = ['{"reasoning": "a\nb", "answer": "7"}', r'{"reasoning": "\pi \times 2", "answer": "7"}']

    def reply():
        before, after = ("So, " + "".join(generator.choices(PROSE, k=generator.randint(0, 4))) for _ in range(2))
        fenced = generator.choice(["```json\n%s\n```", "%s"]) % generator.choice(answers)
        return f"{before}\n{fenced}\n{after}"

    assert sum(agree_if_clean(reply(), Worked) for _ in range(1500)) > 200


def test_fitting_only_the_items_that_pydantic_refused_changes_nothing():
    generator = random.Random(0)
    faults = ["7", 7, 1.10, True, None, "many", ["7"], [[]], {"a": 1}]
    for _ in range(300):
        data = workloads.records().model_dump()
        for product in generator.sample(data["products"], generator.randint(1, 3)):
            product[generator.choice([*product, "mood"])] = generator.choice(faults)
        assert agree_if_clean(json.dumps(data), workloads.Catalogue)


def test_a_list_that_fails_fast_is_fitted_whole():
    assert not try_parse(json.dumps(["1", *[1] * 500, True]), Annotated[list[int], FailFast()])


def test_the_fast_path_agrees_with_the_slow_one_on_the_corpus():
    assert sum(agree_if_clean(case.text, case.target) for case in CASES) > 50


def test_the_fast_path_agrees_with_the_slow_one_on_damaged_replies():
    assert sum(agree_if_clean(*mutation) for mutation in mutations(12_000)) > 100
