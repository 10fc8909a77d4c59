"""The things that a text names."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import NonBlankText


class EntitySchema(BaseIOSchema):
    """A person, organization, place or other thing that a text names."""

    name: NonBlankText = Field(description="The name, as the text writes it")
    type: NonBlankText = Field(description="What kind of thing it is, in a word or two")


class EntityListSchema(BaseIOSchema):
    """Everything that a text names."""

    entities: list[EntitySchema] = Field(description="Each entity once, in order of first mention; empty if none")
