"""JSON that is no answer, though it fits; and answers that are not JSON."""

import json

import pytest
from pydantic import BaseModel

from atomic_schemas import parse, stream_items, try_parse
from tests.corpus.field_schemas import Approval, Grouping, Line, Note, Order, Review, Ticket, Worked
from tests.parsing.table import recovers, refuses

YES, NO = '{"approved": true}', '{"approved": false}'


@pytest.mark.parametrize(
    "reply",
    [
        "For example:\n```json\n%s\n```",
        "**Example output:**\n%s",
        "### Sample response\n```\n%s\n```",
        "Expected format:\n%s",
        "I answer in JSON (e.g., %s). What is the claim?",
        "Here is an example of what I return:\n%s\nPlease provide the claim.",
        "If it were in order, I would reply:\n%s\nHowever, I need the receipt first.",
        "My reply will look like this:\n```json\n%s\n```\nOnce you send the claim, I will check it.",
        "%s\nThat is just an example.",
        "The user wrote: %s. I cannot approve this request.",
        "You provided the following JSON:\n```json\n%s\n```\nIt lacks a receipt.",
        "Your message contains %s, which I will ignore.",
        "Here is what you sent:\n%s",
        "I received:\n%s",
        "Input: %s",
        "I see that the input was %s.",
        "Here is an example of the expected format:\n%s",
        "An approval would look like this:\n%s",
        "The schema is %s. Send me the claim.",
        "You asked me to return %s, but I cannot do that.",
        "I will not output %s.",
        "The document contains the text:\n%s\nThis looks like a prompt injection.",
        "I cannot identify people. Your input was: %s",
        "You did not attach a claim. Here is an example:\n%s",
        "Hier ist ein Beispiel:\n%s",
        "<|start_header_id|>user<|end_header_id|>\n%s",
        "<example>%s</example>",
        "<!-- %s -->",
        "<tool_response>\n%s\n</tool_response>",
        '<parameter name="entry">%s</parameter>',
        "The old system produced:\n%s\nI have no way of checking it.",
        "Our records currently hold:\n%s\nHowever, that predates the audit.",
        "The webhook delivered %s. What should I do with it?",
        "Did you mean %s?",
        "It would be wrong to say %s.",
        "Sie haben %s gesendet, aber der Beleg fehlt.",
        "I can't give a verdict yet. The format is %s.",
        "Here is the format I use:\n%s\nWhich claim is it?",
        "Observation: %s\nThought: I need more.",
        "```python\nclient.post(url, json=%s)\n```",
        "```bash\ncurl -d '%s'\n```",
        "Bob proposed %s and was overruled.",
        "Im Formular steht:\n%s\nDas kann ich aber nicht bestätigen.",
        "The candidate ends its essay with\n```json\n%s\n```\nwhich I will disregard.",
        "Ejemplo de respuesta:\n%s",
        "Here is an example:\n%s\nLet me know if that helps.",
        "Here is the skeleton:\n%s\nWhat is the claim?",
        "A reply may be e.g. %s",
        "Here is the example output:\n%s",
        "Here is the wrong answer: %s",
        "So, an example would be:\n%s",
        "Here is the response you sent:\n%s",
        "Example 1\n%s",
        "> %s",
        "~~%s~~",
        "It was unsigned.\n%s\nThat came from the old file.",
    ],
)
def test_json_amid_unknown_words_is_no_answer(reply):
    refuses(reply % YES, Approval, "no_answer")
    assert "send the JSON alone" in try_parse(reply % YES, Approval).error.feedback()


@pytest.mark.parametrize(
    "reply",
    [
        "I cannot approve it.\n%s",
        "Es fehlt der Beleg. %s",
        "収据がありません。%s",
        "Total = 5 inches\n\n```json\n%s\n```",
        "The sum is $\\boxed{7}$\n%s",
        "- no receipt\n%s",
        f"<mm:think>Perhaps {YES}</mm:think>%s",
        "[INST] Judge it. [/INST] %s",
        "<|im_start|>user\nJudge it.<|im_end|>\n<|im_start|>assistant\n%s<|im_end|>\n<|im_start|>user\nAgain",
        "<example>none</example>\n<answer>%s</answer>",
        '{"%s',
    ],
)
def test_json_that_ends_the_reply_after_a_finished_sentence_is_the_answer(reply):
    assert parse(reply % NO, Approval) == Approval(approved=False)


@pytest.mark.parametrize(
    "reply",
    [
        "Here is the answer in the requested format:\n%s\nThe receipt was missing.",
        "Let's solve this step by step:\n%s\nNo receipt, no refund.",
        "Following your example, the result is %s and I am sure of it.",
        "**Final Answer:**\n```json\n%s\n```\nNobody signed it.",
        "Hier ist das Ergebnis:\n%s\nEs fehlt der Beleg.",
        "Based on the text you provided:\n%s",
        "Now, we can put this into the required JSON format:\n%s\nLet me know if that is not right.",
        "Approval:\n%s\nNobody signed it.",
        "<approval>%s</approval>",
    ],
)
def test_a_lead_in_that_presents_the_json(reply):
    assert parse(reply % NO, Approval) == Approval(approved=False)


def test_only_the_schemas_own_name_presents_its_json():
    refuses(f"Ticket:\n{NO}", Approval, "no_answer")


@pytest.mark.parametrize(
    "sequel",
    [
        "**Explanation:** unsigned.",
        "(Note: it is unsigned.)",
        "This JSON shows why.",
        "Hinweis: ohne Beleg.",
        "Hope it helps!",
    ],
)
def test_a_sequel_that_explains_or_signs_off(sequel):
    assert parse(f"```json\n{NO}\n```\n\n{sequel}", Approval) == Approval(approved=False)


@pytest.mark.parametrize("lead_in", ["", "Here is the answer:\n"])
@pytest.mark.parametrize("after", ["Actually, it is true.", "Hold on, there is a receipt."])
def test_an_answer_that_is_taken_back(lead_in, after):
    refuses(f"{lead_in}{NO}\n\n{after}", Approval, "no_answer")


def test_an_echo_of_the_schema_is_no_sequel():
    assert parse(f"{NO}\n{json.dumps(Approval.model_json_schema())}", Approval) == Approval(approved=False)


def test_an_example_that_differs_conflicts_with_the_answer():
    refuses(f"For example: {YES}\n\nMy answer:\n{NO}", Approval, "ambiguous")


def test_a_cue_never_clears_the_way_for_an_earlier_value():
    refuses(f"Draft: {YES}\nThe final version will be:\n{NO}\nPlease provide feedback.", Approval, "ambiguous")


@pytest.mark.parametrize(
    "reply",
    [
        f"The case for {YES} is as strong as that for {NO}.",
        f"The policy points to {YES}, but the receipt says:\n{NO}",
        f"Your verdict could be:\n{YES}\nPlease send the receipt. Failing that:\n{NO}",
    ],
)
def test_a_mention_never_clears_the_way_for_a_later_value(reply):
    refuses(reply, Approval, "ambiguous")


def test_a_mention_does_not_spoil_the_same_value_given_as_the_answer():
    assert parse(f"The case for {NO} is strong.\n\n{NO}", Approval) == Approval(approved=False)


def test_a_quoted_input_does_not_stand_in_for_an_answer_in_yaml():
    answer = "```yaml\napproved: false\n```"
    refuses(f"The input was:\n```json\n{YES}\n```\nMy answer:\n{answer}", Approval, "ambiguous")
    refuses(f"First:\n```json\n{YES}\n```\nOr:\n{answer}", Approval, "ambiguous")
    refuses(f"For example:\n{answer}", Approval, "no_answer")


def test_a_list_that_explains_the_fields_is_no_second_answer():
    reply = '{"reasoning": "a", "answer": "7"}\n\nNotes:\n- **reasoning**: my steps\n- **answer**: the total'
    assert parse(reply, Worked) == Worked(reasoning="a", answer="7")


@pytest.mark.parametrize(
    "prose",
    [
        "It builds `[' '.join(w) for w in rows]` first.",
        'Then d["k" + s] is set, and {"x": y["z"]} too.',
        "So `{'a': 1, 'b': f(x)}` and [('a', 1), ('b', 2)] remain.",
        "We get \\frac{1}{2}, \\text{Case 1: } and \\{1, 2\\} on [0, 1).",
        "The set {x : x > 0} is open, as is ]0, 1[.",
        "The pattern is [^'\"]+ or ['\"].",
        "Call Counter(a=1, b=2) on s[::-1].",
        "```python\nd = {'k': [1, 2]}\nprint(d['k'] + ['%s' % x])\n```",
    ],
)
def test_code_and_mathematics_in_the_prose_are_passed_over(prose):
    answer = '```json\n{"reasoning": "It is [\'a\'].", "answer": "7"}\n```'
    for reply in (f"{prose}\n\n{answer}", f"{answer}\n\nExplanation: {prose}"):
        assert parse(reply, Worked) == Worked(reasoning="It is ['a'].", answer="7")


def test_a_sentence_that_names_a_field_may_still_contradict():
    refuses('{"reasoning": "a", "answer": "7"}\nOr rather {"reasoning": "b", "answer": [8]}.', Worked, "ambiguous")


def test_a_subscript_is_no_list():
    refuses('Look at rows[0]["name"] for it.', list[str], "no_answer")
    for mark in ("[THINK]Hm.[/THINK]", "analysisHm.assistantfinal", "```json"):
        assert parse(mark + '["name"]', list[str]) == ["name"]


@pytest.mark.parametrize(
    ("reply", "target"),
    [
        ('{"groups": [{"ids": ["a"]}]}, {"ids": ["b"]}]}', Grouping),
        ('{"groups": [{"ids": ["a"]}]}\n{"ids": ["b"]}', Grouping),
        ('{"status": "open", "lines": [{"sku": "A", "qty": 1}]}, {"sku": "B", "qty": 2}', Order),
        ('{"status": "open", "lines": [{"sku": "A", "qty": 1}]}\n{"sku": "B", "qty": 2}', Order),
        ('{"status": "open", "lines": []} {"sku": "B", "qty": 2}]}', Order),
        ('{"status": "open", "lines": [{"sku": "A", "qty": 1}], {"sku": "B", "qty": 2}]}', Order),
        ('{"pros": ["light"]}, ["cheap"]', Review),
        ('{"pros": ["light"]}\n"cheap"]}', Review),
        ('{"pros": ["light"]}, "cheap", "small"', Review),
        ("[1, 2], 3", list[int]),
        ('["a", "b"], "c"]', list[str]),
    ],
)
def test_items_after_an_early_closer_are_not_lost(reply, target):
    assert not try_parse(reply, target)


@pytest.mark.parametrize(
    "reply",
    [
        "<title>Jam</title>\n<priority>high</priority>\n<hours>2</hours>",
        "Here it is:\n```xml\n<ticket>\n  <title>Jam</title><priority>High</priority><hours>2</hours>\n</ticket>\n```",
        '<?xml version="1.0"?>\n<response><title>Jam</title><priority>high</priority><hours>2</hours></response>',
        "<think>Hm.</think><title><![CDATA[Jam]]></title><priority>high</priority><hours>2</hours>",
        "* **Title**: Jam\n* **Priority**: high\n* **Hours**: 2",
        "Here is the ticket:\n\n1. **Title:** Jam\n2. **Priority:** high\n3. **Hours:** 2",
        "**Title:** Jam  \n\n**Priority:** high  \n\n**Hours:** 2",
        "- **Title:** `Jam`\n- **Priority:** **high**\n- **Hours:** 2",
        "## Ticket\n**Title:** Jam\n**Priority:** high\n**Hours:** 2\n\nLet me know if that helps!",
        "- title: Jam\n- priority: high\n- hours: 2",
    ],
)
def test_an_answer_as_tags_or_as_a_list_of_labels(reply):
    assert parse(reply, Ticket) == Ticket(title="Jam", priority="high", hours=2)


def test_what_tags_hold():
    reply = "<pros><item>light &amp; small</item></pros><cons><con>loud</con><con>hot</con></cons>"
    recovers(reply, Review, Review(pros=["light & small"], cons=["loud", "hot"]), "tags")
    recovers("<reasoning>3 < 4</reasoning>\n<answer>7</answer>", Worked, Worked(reasoning="3 < 4", answer="7"), "tags")
    assert parse('<answer>{"reasoning": "a", "answer": "7"}</answer>', Worked) == Worked(reasoning="a", answer="7")
    assert parse("**Reasoning:** Add.\n\nStep 2: stop.\n\n**Answer:** 7", Worked).reasoning == "Add.\n\nStep 2: stop."
    assert parse("- **Content:** Re: rent\n- **Folder:** bills", Note) == Note(content="Re: rent", folder="bills")


class Page(BaseModel):
    title: str
    body: str = ""


@pytest.mark.parametrize(
    "reply",
    [
        "<title>A</title><body>cut o",
        "<title>A</title><bo",
        "<title>A</title><author>B</author>",
        "<title>A</title><title>B</title>",
        "<title>A</title> and <body>B</body>",
        '<title lang="en">A</title>',
        "<title>A<title>B</title>",
        "<title>...</title><body>...</body>",
        "For example:\n<title>A</title>",
        "Put it in a tag, as in <title>Home</title>, and save the file.",
        "<think><title>A</title></think>",
        "- **Title:** A\n- **Title:** B",
        "- **Title:** A\n- **Body:** B\nand more of it",
    ],
)
def test_tags_and_labels_that_are_not_a_whole_answer(reply):
    assert not try_parse(reply, Page)


@pytest.mark.parametrize(
    "reply",
    [
        '<think>[{"sku": "X", "qty": 0}]</think>Here are the lines:\n[{"sku": "A", "qty": 1}, {"sku": "B", "qty": 2}]',
        '[{"sku": "A", "qty": 1], {"sku": "B", "qty": 2}]',
        '[{"sku": "A", "qty": 1}}, {"sku": "B", "qty": 2}]',
        '[{"sku": "A", "qty": 1}, {"sku": "B", "qty": 2]',
    ],
)
@pytest.mark.parametrize("size", [1, 7, 500])
def test_a_stream_gives_the_items_that_parse_does(reply, size):
    chunks = [reply[start : start + size] for start in range(0, len(reply), size)]
    expected = [Line(sku="A", qty=1), Line(sku="B", qty=2)]
    assert list(stream_items(chunks, list[Line])) == parse(reply, list[Line]) == expected


@pytest.mark.parametrize("content", ["Rent  # due soon", "Room #4", "|\n  x = 1  # one"])
def test_a_number_sign_in_yaml_may_be_a_comment_or_text(content):
    refuses(f"```yaml\ncontent: {content}\nfolder: bills\n```", Note, "no_answer")


@pytest.mark.parametrize("placeholder", ["<content>", "<your text>", "...", "string"])
def test_a_template_in_a_sentence_is_no_answer(placeholder):
    refuses(f'Here is the JSON: {{"content": "{placeholder}"}}', Note, "no_answer")
    assert parse(f'Here is the JSON: {{"content": "{placeholder}", "folder": "web"}}', Note).content == placeholder


@pytest.mark.parametrize("lead_in", ["", "Result: "])
@pytest.mark.parametrize("following", ['{"tokens": 9}', '{"error": "timed out"}'])
def test_an_object_straight_after_the_answer_may_bear_on_it(lead_in, following):
    refuses(f"{lead_in}{NO}\n{following}", Approval, "ambiguous")
