"""Decoding the JSON of a record, with no number rounded and no repeated key overlooked."""

import json
from decimal import Decimal
from typing import Any

import jiter

from atomic_schemas.batches.records import record_error
from atomic_schemas.display import excerpt
from atomic_schemas.errors import ParseError


def decode_record(text: str) -> Any:
    """Return the data of a record. It is not repaired: a program wrote it, so a flaw means that it is damaged.

    Raises:
        ParseError: It is not JSON.
    """
    try:
        return _decoder.decode(text)
    except ParseError:
        raise
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.pos + 1}"
        raise record_error("no_answer", f"The record is not valid JSON: {cause}") from None
    except RecursionError:
        raise record_error("too_large", "The record is nested too deeply") from None
    except (ValueError, ArithmeticError):
        raise record_error("too_large", "The record holds a number that is too long") from None


def decode_start(text: str) -> Any:
    """Return what can be read of the first value in ``text``, which may be cut off or damaged; or None."""
    try:
        end = json.JSONDecoder().raw_decode(text)[1]
    except json.JSONDecodeError as error:
        end = error.pos
    except (ValueError, RecursionError):
        end = len(text)
    try:
        return jiter.from_json(text[:end].encode(errors="replace"), partial_mode=True)
    except ValueError:
        return None


def _without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members = dict(pairs)
    if len(members) < len(pairs):
        for key, value in pairs:
            # To Python, 1 equals true.
            if value is not members[key] and repr(value) != repr(members[key]):
                raise record_error("ambiguous", f"The record has the key {excerpt(key)} twice, with different values")
    return members


_decoder = json.JSONDecoder(object_pairs_hook=_without_conflicts, parse_float=Decimal, strict=False)
