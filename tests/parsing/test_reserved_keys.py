from typing import Any

import pytest
from pydantic import BaseModel

from atomic_schemas import try_parse


class Note(BaseModel):
    data: Any = None
    counts: dict[float, int] = {}


@pytest.mark.parametrize(
    ("reply", "data", "kinds"),
    [
        (r'{"data": {"__json_text__": "[1, {\"a\": 2.5}]"}}', [1, {"a": 2.5}], ["nested_json"]),
        (r'{"data": {"__json_text_\u005f": "[1]"}}', [1], ["nested_json"]),
        (r'{"data": {"__json_text__": "[1,]"}}', [1], ["nested_json", "extra_comma"]),
        ('{"data": {"__item_1__": 2, "__item_0__": 1, "__more_items__": [3]}}', [1, 2, 3], ["unwrapped"]),
        ('{"data": {"a": 1, "__key_values__": [{"key": true, "value": 2}]}}', {"a": 1, "true": 2}, ["pairs"]),
        ('{"data": {"__left_out__": true}}', None, ["default"]),
        ('{"data": "[1]"}', "[1]", []),
        ('{"data": [{"key": "a", "value": 1}]}', [{"key": "a", "value": 1}], []),
        ('{"data": {"__type__": "x", "__value__": "[1]"}}', {"__type__": "x", "__value__": "[1]"}, []),
        ('{"counts": []}', None, ["pairs"]),
        ('{"counts": {"7": 1}}', None, []),
    ],
)
def test_only_reserved_keys_are_decoded_under_any(reply, data, kinds):
    result = try_parse(reply, Note)
    assert (result.value.data, [repair.kind for repair in result.repairs]) == (data, kinds)


@pytest.mark.parametrize(
    ("data", "code"),
    [
        ({"__json_text__": "hello"}, "invalid"),
        ({"__json_text__": '{"a": [1'}, "invalid"),
        ({"__json_text__": "[1] or [2]"}, "invalid"),
        ({"__json_text__": "[1]", "more": 1}, "invalid"),
        ({"__item_0__": 1, "__item_2__": 3}, "invalid"),
        ({"__left_out__": False}, "invalid"),
        ({"__key_values__": [{"key": "a"}]}, "invalid"),
        ({"a": 1, "__key_values__": [{"key": "a", "value": 2}]}, "ambiguous"),
    ],
)
def test_a_misused_reserved_key_is_refused(data, code):
    error = try_parse({"data": data}, Note).error
    assert (error.code, error.problems[0].path[0]) == (code, "data")
