import pytest

from atomic_schemas import try_parse
from tests.corpus.cases import CASES

KNOWN_MISSES = {
    "f-081": "a field's name is not taken in place of an AliasPath",
    "s-021": "a stray brace before a label reads as an object that was cut off",
    "s-238": "a fragment in the prose that contradicts the answer reads as a second answer",
    "trial_backslash-15": "in code with an invalid escape, a line break before a letter is in doubt",
}
KNOWN_WRONG = {
    "trial_example_alone-13": "a note may follow an answer, and only its meaning disowns this one",
    "choosing_shown-8": "a note may follow an answer, and only its meaning disowns this one",
    "values-markup-16": "a whole reasoning block in a string may be what the string is meant to hold",
}

each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)


@each_case
def test_the_outcome_is_the_labelled_one(case, request):
    if case.id in KNOWN_WRONG:
        request.applymarker(pytest.mark.xfail(reason=KNOWN_WRONG[case.id], strict=True))
    result = try_parse(case.text, case.target)
    if result.ok:
        assert case.outcome != "refuse", case.why
        assert case.is_expected(result.value), case.why
    else:
        assert case.outcome != "value" or case.id in KNOWN_MISSES, result.error
        assert result.error.problems
        assert result.error.text == case.text


@each_case
def test_the_modes_agree_wherever_the_stricter_one_answers(case):
    exact, repair, salvage = (try_parse(case.text, case.target, mode=mode) for mode in ("exact", "repair", "salvage"))
    assert exact.ok == (repair.ok and not repair.repairs)
    if exact.ok:
        assert exact.value == repair.value
    if repair.ok:
        assert salvage.value == repair.value
    elif salvage.ok:
        assert {each.kind for each in salvage.repairs} & {"cut_off", "dropped_value", "dropped_key", "prose"}
