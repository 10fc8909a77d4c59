"""A refusal keeps what was read."""

import pickle
from datetime import date

import pytest
from pydantic import BaseModel, ConfigDict

from atomic_schemas import Reply, try_parse


class Row(BaseModel):
    model_config = ConfigDict(extra="forbid")
    count: int
    day: date | None = None


class Table(BaseModel):
    rows: list[Row]


def test_the_data_is_repaired_and_the_paths_point_into_it():
    error = try_parse("Here: {Rows: [{count: '2', day: '4 March 2025'}, {count: 2.5}, {count: many}]}", Table).error
    assert error.data == {"rows": [{"count": 2, "day": "2025-03-04"}, {"count": 2.5}, {"count": "many"}]}
    assert [type(row["count"]) for row in error.data["rows"]] == [int, float, str]
    assert [problem.path for problem in error.problems] == [("rows", 1, "count"), ("rows", 2, "count")]


def test_a_refused_key_stays_in_the_data():
    error = try_parse('{"count": 2, "unit": "dozen"}', Row).error
    assert (error.data, error.problems[0].path) == ({"count": 2, "unit": "dozen"}, ("unit",))


@pytest.mark.parametrize("reply", ['{"rows": [{"count": 1}, ', Reply(text='{"rows": [{"count": 1}]}', cut_off=True)])
def test_a_cut_off_reply_keeps_what_came(reply):
    error = try_parse(reply, Table).error
    assert (error.code, error.data) == ("truncated", {"rows": [{"count": 1}]})


@pytest.mark.parametrize("reply", ["No idea.", '{"weather": "fine"}', '{"count": 1} or {"count": 2}'])
def test_without_one_answer_there_is_no_data(reply):
    assert try_parse(reply, Row).error.data is None


def test_the_data_survives_pickling():
    assert pickle.loads(pickle.dumps(try_parse('{"count": 1.5}', Row).error)).data == {"count": 1.5}
