"""The spellings that go to Pydantic as they are, because it reads them as they are meant."""

import re

_DATE = r"[0-9]{4}-[0-9]{2}-[0-9]{2}"
_TIME = r"[0-9]{2}:[0-9]{2}(?::[0-9]{2}(?:\.[0-9]+)?)?(?:[Zz]|[+-][0-9]{2}:?[0-9]{2})?"

# 09:00-10:00 is ISO for nine o'clock in Hawaii, but a model means a range.
TIME_RANGE = r"(?<![\dT:])\d\d?:\d\d\s?-\s?\d"

ISO_FORMS = {
    "date": re.compile(_DATE),
    "time": re.compile(f"(?!{TIME_RANGE}){_TIME}"),
    "date-time": re.compile(f"{_DATE}[Tt ](?!{TIME_RANGE}){_TIME}"),
}
"""By JSON Schema format."""

PLAIN_DECIMAL = re.compile(r"-?[0-9]++(?:\.[0-9]++)?(?:[eE][+-]?[0-9]{1,9})?")
