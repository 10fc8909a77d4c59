"""Levels of urgency."""

from enum import StrEnum


class Priority(StrEnum):
    """How urgently something needs attention."""

    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
