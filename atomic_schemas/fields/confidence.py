"""How sure a model is."""

from typing import Annotated

from pydantic import Field

Confidence = Annotated[float, Field(ge=0, le=1)]
"""A number from 0 to 1, both included."""
