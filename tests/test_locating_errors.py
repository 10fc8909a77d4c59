from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, ValidationError

from atomic_schemas.errors import locate_error


class Text(BaseModel):
    type: Literal["text"]
    text: str
    size: int


class Image(BaseModel):
    type: Literal["image"]


Block = Annotated[Text | Image, Field(discriminator="type")]
Stripped = Annotated[int, BeforeValidator(str.strip)]


@pytest.mark.parametrize(
    ("target", "data", "path", "labels"),
    [
        (dict[str, list[int]], {"a": [1, "x"]}, ("a", 1), ()),
        (dict[str, Stripped], {"a": " x "}, ("a",), ()),
        (list[int | bool], ["x"], (0,), (((0,), "int"),)),
        (Block, {"type": "text", "text": 5, "size": 1}, ("text",), (((), "text"),)),
        (Block, {"type": "text", "text": "Hi"}, ("size",), (((), "text"),)),
    ],
)
def test_a_location_is_split_into_a_path_and_labels(target, data, path, labels):
    with pytest.raises(ValidationError) as caught:
        TypeAdapter(target).validate_python(data)
    assert locate_error(caught.value.errors()[0], data) == (path, labels)
