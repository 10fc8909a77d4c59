from enum import IntEnum
from typing import Literal

import pytest
from pydantic import BaseModel

from atomic_schemas import parse, try_parse
from tests.corpus.schemas import Count, Flag, Keywords, Label, People, Person, PersonList, SearchFilter, Sentiment
from tests.parsing.table import recovers, refuses

ANSWER = '{"label": "neutral", "score": 0.5}'
OTHER = '{"label": "positive", "score": 0.9}'


@pytest.mark.parametrize(
    "text",
    [
        f"In [0, 1) or {{x | x > 0}}, the result is {ANSWER}",
        f"See [the docs](https://example.com) [1] - [ ] todo.\n{ANSWER}",
        f"[Answer: {ANSWER}]",
        f"\x1b[32mSure:\x1b[0m\n```\n{ANSWER}\n```",
        f"~~~json\n{ANSWER}\n~~~",
        f"[THINK]{OTHER}[/THINK]{ANSWER}",
        f"<Reasoning>{OTHER}</Reasoning>{ANSWER}",
        f"```thinking\n{OTHER}\n```\n{ANSWER}",
        f'Perhaps {{"label": "positive",\n</think>\n{ANSWER}',
        f"{ANSWER}\nNote: I used no <think> tags.",
        f"{ANSWER} Note a stray {{",
        'Answer: "{\\"label\\": \\"neutral\\", \\"score\\": 0.5}"',
        "```yaml\nlabel: neutral\nscore: 0.5\n```",
        "**Label:** Neutral\n**Score:** 50%",
    ],
)
def test_the_answer_is_found(text):
    assert parse(text, Sentiment) == Sentiment(label="neutral", score=0.5)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        (f'For example {OTHER}. Mine: {{"label": "great", "score": 7}}', "ambiguous"),
        (f'{OTHER}\nNo, wait: {{"lab', "truncated"),
        (f"{OTHER}\n<think>Or is it", "truncated"),
        (f"analysisMaybe {OTHER} but", "truncated"),
        (f"{OTHER}</think>", "no_answer"),
        (f'{{"error": {OTHER}}}', "no_answer"),
        (f'{{"first": {OTHER}, "second": {ANSWER}}}', "ambiguous"),
    ],
)
def test_a_doubtful_answer_is_refused(text, code):
    refuses(text, Sentiment, code)


def test_brackets_in_prose_are_not_a_list():
    refuses("I found nothing [1].", Keywords, "no_answer")
    refuses("Use {} to match all.", SearchFilter, "no_answer")
    recovers("By [1], the primes are [2, 3].", list[int], [2, 3], "surrounding_text")
    recovers("Nothing matched, so the result is [].", Keywords, [], "surrounding_text")
    recovers("```json\n[]\n```", Keywords, [], "surrounding_text")


def test_objects_one_after_another():
    ana, bo = '{"full_name": "Ana"}', '{"full_name": "Bo"}'
    people = [Person(full_name="Ana"), Person(full_name="Bo")]
    assert parse(f"1. {ana},\n2. {bo}", PersonList) == people
    assert parse(f"{ana}{bo}", People).people == people
    refuses(f"Either {ana} or {bo}", PersonList, "ambiguous")
    refuses(f"{ana}\n{ana}", PersonList, "ambiguous")
    refuses(f"{ana}\n{bo[:-4]}", PersonList, "truncated")
    refuses(f'{ana}\n{{"age": 3}}', PersonList, "invalid")


class Stars(IntEnum):
    ONE = 1
    TWO = 2


@pytest.mark.parametrize(
    ("text", "target", "expected"),
    [
        ("<think>spam?</think>\n`unsure`", Label, "unsure"),
        ("**Final answer:** Spam<|im_end|>", Label, "spam"),
        ('{"label": "spam"}', Label, "spam"),
        ("<answer>42</answer>", Count, 42),
        ("$\\boxed{42}$", Count, 42),
        ("```\n-7\n```", Count, -7),
        ("Rating: 2.", Stars, Stars.TWO),
        ("two", Stars, Stars.TWO),
        ("NO", Flag, False),
        ("N/A", int | None, None),
        ("a: b", Literal["a: b", "b"], "a: b"),
        ("<think>hm</think> It is [1] or {so}.", str, "It is [1] or {so}."),
        ('"a\\nb"', str, "a\nb"),
    ],
)
def test_a_bare_value(text, target, expected):
    assert parse(text, target) == expected


@pytest.mark.parametrize(
    ("text", "target", "code"),
    [
        ("Error: 404", Count, "no_answer"),
        ('{"error": 404}', Count, "no_answer"),
        ("About 40 or 50", Count, "no_answer"),
        ("2.5", Count, "invalid"),
        ("Not: spam", Label, "no_answer"),
        ("unsure: spam", Label, "no_answer"),
        ("spam?", Label, "invalid"),
        ("Yes, but no.", Flag, "no_answer"),
        ('"Sorry, I cannot."', Keywords, "no_answer"),
        ('"half a str', str, "truncated"),
    ],
)
def test_not_a_bare_value(text, target, code):
    refuses(text, target, code)


def test_an_impossible_escape_in_labelled_lines_is_refused():
    refuses('Full name: "x\\U99999999"\nAge: 36', Person, "no_answer")


def test_a_subscript_is_no_object_unless_it_has_a_quoted_key():
    refuses(r"The sum is \sum_{n = 3}^{9} n.", dict[str, int], "no_answer")
    assert parse('final_answer_{"n": 3}', dict[str, int]) == {"n": 3}


@pytest.mark.parametrize(
    "text",
    [
        f'Form: {{"label": "positive" | "neutral", "score": number}}\n{ANSWER}',
        f'Form: {{"label": "...", "score": 0}}\n{ANSWER}',
        f'{ANSWER} Note: I chose {{"label": "neutral"}} because it is mixed.',
        f'You sent {{"id": 3, "score": 4}}. {ANSWER}',
        f"{ANSWER}\n{ANSWER[:15]}",
    ],
)
def test_any_other_value_with_the_schemas_keys_is_a_second_answer(text):
    assert try_parse(text, Sentiment).error.code in ("ambiguous", "truncated")


@pytest.mark.parametrize("form", ["{}: true", "<{0}>true</{0}>", '{{"{}": true}}'])
@pytest.mark.parametrize(("label", "is_known"), [("Answer", True), ("final_verdict", True), ("Unsafe", False)])
def test_a_label_must_name_the_answer(form, label, is_known):
    assert try_parse(form.format(label), bool).ok == is_known


def test_a_label_may_be_the_schemas_own_name():
    class Urgency(IntEnum):
        LOW = 1

    class Check(BaseModel):
        is_safe: bool

    assert parse("Urgency: 1", Urgency) is Urgency.LOW
    assert parse("<is_safe>true</is_safe>", Check).is_safe
    refuses("<unsafe>true</unsafe>", Check, "no_answer")
