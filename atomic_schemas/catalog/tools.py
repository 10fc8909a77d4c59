"""What goes into a simple tool, and what comes out."""

from pydantic import Field

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.fields import NonBlankText


class ToolInputSchema(BaseIOSchema):
    """A request to a tool."""

    query: NonBlankText = Field(description="What the tool should look for")


class ToolOutputSchema(BaseIOSchema):
    """What a tool returned when it succeeded."""

    # Plain text, since a tool can succeed and have nothing to say.
    result: str = Field(description="The tool's output, which may be empty")


class ToolErrorSchema(BaseIOSchema):
    """Why a tool or an operation failed."""

    error: NonBlankText = Field(description="What went wrong")
    code: str | None = Field(default=None, description="Short identifier for the kind of failure, if there is one")
