"""Pickling that also takes a generic model with its arguments, such as ``Box[Person]``, which has no name to import."""

import io
import operator
import pickle
from typing import Any

from pydantic import BaseModel


def pickled(value: object) -> bytes:
    buffer = io.BytesIO()
    _Pickler(buffer).dump(value)
    return buffer.getvalue()


class _Pickler(pickle.Pickler):
    def reducer_override(self, value: object) -> Any:
        if isinstance(value, type) and issubclass(value, BaseModel) and value is not BaseModel:
            generic = value.__pydantic_generic_metadata__
            if generic["origin"]:
                return operator.getitem, (generic["origin"], generic["args"])
        return NotImplemented
