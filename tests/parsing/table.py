"""Checks shared by the tables of replies."""

from pydantic import create_model

from atomic_schemas import try_parse


def recovers(text, target, expected, *kinds, mode="repair"):
    """The reply gives `expected`, by exactly these kinds of repair."""
    result = try_parse(text, target, mode=mode)
    assert result.ok, result.error
    assert result.value == expected
    assert type(result.value) is type(expected)
    assert {repair.kind for repair in result.repairs} == set(kinds)


def refuses(text, target, code, mode="repair"):
    result = try_parse(text, target, mode=mode)
    assert not result.ok, result.value
    assert result.error.code == code, result.error


def field_value(annotation, written):
    """What a field of this type makes of a JSON value, or the code of the refusal."""
    result = try_parse(f'{{"it": {written}}}', create_model("Holder", it=(annotation, ...)))
    return result.value.it if result.ok else Refused(result.error.code)


class Refused(str):
    def __eq__(self, other):
        return isinstance(other, Refused) and str(self) == str(other)

    __hash__ = str.__hash__


INVALID, AMBIGUOUS, TRUNCATED = map(Refused, ("invalid", "ambiguous", "truncated"))
