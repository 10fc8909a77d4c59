import datetime as dt
from decimal import Decimal
from enum import Enum
from math import inf
from typing import Annotated, Literal

import pytest
from pydantic import AfterValidator, EmailStr, Field

from tests.parsing.table import AMBIGUOUS, INVALID, TRUNCATED, field_value

Share = Annotated[float, Field(ge=0, le=1)]
Percent = Annotated[int, Field(ge=0, le=100)]


class Size(Enum):
    EXTRA_LARGE = "xl"
    NONE = "none"


@pytest.mark.parametrize(
    ("annotation", "written", "expected"),
    [
        (int, '"1,234"', 1234),
        (int, "1,234,567", 1234567),
        (int, '"12,34,567"', 1234567),
        (int, '"1 234 567"', 1234567),
        (int, "9007199254740993.0", 9007199254740993),
        (int, "1e3", 1000),
        (int, '"1.000"', AMBIGUOUS),
        (int, '"1,23"', INVALID),
        (int, '"3k"', INVALID),
        (int, "1e999999999", INVALID),
        (float, '"0,85"', 0.85),
        (float, '"1.234.567,5 €"', 1234567.5),
        (float, '"-$1,234"', -1234),
        (float, '"−2.5"', -2.5),
        (float, '"1,234"', AMBIGUOUS),
        (float, '"€1.234"', AMBIGUOUS),
        (float, '"1,2,3"', INVALID),
        (float, '"85%"', AMBIGUOUS),
        (float, '"inf"', INVALID),
        (float, "1" + "0" * 400, INVALID),
        (float, "false", INVALID),
        (Annotated[float, Field(allow_inf_nan=True)], "Infinity", inf),
        (Share, "85%", 0.85),
        (Share, '"8/10"', 0.8),
        (Annotated[float, AfterValidator(abs), Field(ge=0, le=1)], '"7%"', 0.07),
        (Annotated[float | None, Field(ge=0, le=1)], '"7%"', 0.07),
        (Percent, '"85%"', 85),
        (bool, '"No"', False),
        (bool, "1", True),
        (bool, "2", INVALID),
        (str, "1e3", "1e3"),
        (str, "true", INVALID),
        (str, '["one"]', "one"),
        (str, '["one", "two"]', INVALID),
        (str | None, '"N/A"', "N/A"),
        (EmailStr | None, '""', None),
        (Size, '"Extra Large"', Size.EXTRA_LARGE),
        (Size | None, '"None"', Size.NONE),
        (Literal["A", "A-", "A+"], '"a-"', "A-"),
        (Literal["1.5", "2"], '"15"', INVALID),
        (Literal["us", "US"], '"Us"', AMBIGUOUS),
        (Literal[1, 2], '"2"', 2),
        (Literal[1, 2], "true", INVALID),
        (list[int], '"1, 2"', [1, 2]),
        (list[int], '"1,234"', AMBIGUOUS),
        (list[int], '"[1, 2"', TRUNCATED),
        (list[str], '"a, b"', AMBIGUOUS),
        (list[str], '"Sales fell, and costs rose."', ["Sales fell, and costs rose."]),
        (list[str], '"N/A"', INVALID),
        (list[list[int]], "[1, 2]", INVALID),
        (tuple[int, str], '["1", 2]', (1, "2")),
        (tuple[int, str], "[1]", INVALID),
        (dict[int, bool], '{"1": "yes"}', {1: True}),
        (dict[int, int], '{"1": 1, "01": 2}', AMBIGUOUS),
        (dict[str, str], '[{"key": "a", "value": "b"}]', {"a": "b"}),
        (int | list[int], '"3"', 3),
        (Decimal | str, "1.5", Decimal("1.5")),
    ],
)
def test_a_value(annotation, written, expected):
    assert field_value(annotation, written) == expected


@pytest.mark.parametrize("written", ["1.10", '"1.10"', '"$1.10"'])
def test_a_decimal_keeps_its_digits(written):
    assert str(field_value(Decimal, written)) == "1.10"


@pytest.mark.parametrize(
    ("annotation", "written", "expected"),
    [
        (dt.date, "3rd March 2026", dt.date(2026, 3, 3)),
        (dt.date, "Tuesday, March 3, 2026", dt.date(2026, 3, 3)),
        (dt.date, "2026/03/04", dt.date(2026, 3, 4)),
        (dt.date, "2026年3月4日", dt.date(2026, 3, 4)),
        (dt.date, "20260304", dt.date(2026, 3, 4)),
        (dt.date, "04/04/2026", dt.date(2026, 4, 4)),
        (dt.date, "12/31/2026", dt.date(2026, 12, 31)),
        (dt.date, "2026-03-04T00:00:00Z", dt.date(2026, 3, 4)),
        (dt.date, "2026-03-04T10:00:00", INVALID),
        (dt.date, "Monday, March 3, 2026", INVALID),
        (dt.date, "March 2026", INVALID),
        (dt.date, "March 3", INVALID),
        (dt.date, "3-5 March 2026", INVALID),
        (dt.date, "13/01/26", INVALID),
        (dt.date, "2026-13-01", INVALID),
        (dt.date, "2026/13/01", INVALID),
        (dt.date, "86400", INVALID),
        (dt.datetime, "2026", INVALID),
        (dt.datetime, "March 3, 2026 at 2:30 pm", dt.datetime(2026, 3, 3, 14, 30)),
        (dt.datetime, "2026-03-03 14:30 UTC+3", dt.datetime(2026, 3, 3, 11, 30, tzinfo=dt.UTC)),
        (dt.datetime, "2026-03-03 14:30 UTC", dt.datetime(2026, 3, 3, 14, 30, tzinfo=dt.UTC)),
        (dt.datetime, "2026-03-03 14:30 CST", INVALID),
        (dt.datetime, "1700000000", dt.datetime(2023, 11, 14, 22, 13, 20, tzinfo=dt.UTC)),
        (dt.time, "3pm", dt.time(15)),
        (dt.time, "9:05", dt.time(9, 5)),
        (dt.time, "9:00-10:00", INVALID),
        (dt.time, "09:00-10:00", INVALID),
        (dt.time, "09:00:00-10:00", dt.time(9, tzinfo=dt.timezone(dt.timedelta(hours=-10)))),
        (dt.time, "9", INVALID),
        (dt.datetime, "March 3, 2026 9:00-10:00", INVALID),
    ],
)
def test_a_date(annotation, written, expected):
    assert field_value(annotation, f'"{written}"') == expected


def test_an_object_is_no_lone_number():
    assert field_value(list[int], '"1"') == [1]
    assert field_value(list[int], '{"count": "1"}') == INVALID
