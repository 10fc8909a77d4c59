"""Schemas as contracts between a model, an agent and a tool.

The names here are the public API; every submodule is internal.
Each name is loaded on first use, so that parsing does not wait for the agent framework to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atomic_schemas.base import BaseIOSchema
    from atomic_schemas.catalog import (
        AddressSchema,
        AnalysisOutputSchema,
        ChatInputSchema,
        ChatOutputSchema,
        CitationSchema,
        CitedAnswerSchema,
        Classification,
        ConversationSchema,
        DateRangeSchema,
        DecisionSchema,
        DocumentSchema,
        EmailSchema,
        EntityListSchema,
        EntitySchema,
        ImageContent,
        MessageSchema,
        Page,
        PersonSchema,
        PlanSchema,
        PlanStepSchema,
        Priority,
        Result,
        SearchInputSchema,
        SearchOutputSchema,
        SearchResultSchema,
        SentimentSchema,
        SummarySchema,
        TextContent,
        ToolErrorSchema,
        ToolInputSchema,
        ToolOutputSchema,
        TurnSchema,
    )
    from atomic_schemas.errors import ParseError, Problem
    from atomic_schemas.fields import (
        CalendarDate,
        Confidence,
        CountryCode,
        Email,
        ImageUrl,
        NonBlankText,
        UniqueTags,
        WebUrl,
        exactly_one_of,
        ordered,
        required_if,
    )
    from atomic_schemas.parsing import ParseResult, parse, try_parse
    from atomic_schemas.repairs import Repair
    from atomic_schemas.replies import Reply, ToolCall, read_reply

__all__ = [
    "AddressSchema",
    "AnalysisOutputSchema",
    "BaseIOSchema",
    "CalendarDate",
    "ChatInputSchema",
    "ChatOutputSchema",
    "CitationSchema",
    "CitedAnswerSchema",
    "Classification",
    "Confidence",
    "ConversationSchema",
    "CountryCode",
    "DateRangeSchema",
    "DecisionSchema",
    "DocumentSchema",
    "Email",
    "EmailSchema",
    "EntityListSchema",
    "EntitySchema",
    "ImageContent",
    "ImageUrl",
    "MessageSchema",
    "NonBlankText",
    "Page",
    "ParseError",
    "ParseResult",
    "PersonSchema",
    "PlanSchema",
    "PlanStepSchema",
    "Priority",
    "Problem",
    "Repair",
    "Reply",
    "Result",
    "SearchInputSchema",
    "SearchOutputSchema",
    "SearchResultSchema",
    "SentimentSchema",
    "SummarySchema",
    "TextContent",
    "ToolCall",
    "ToolErrorSchema",
    "ToolInputSchema",
    "ToolOutputSchema",
    "TurnSchema",
    "UniqueTags",
    "WebUrl",
    "exactly_one_of",
    "ordered",
    "parse",
    "read_reply",
    "required_if",
    "try_parse",
]

# Lightest first: a name is taken from the first of these that exports it.
_HOMES = ("errors", "repairs", "replies", "parsing", "fields", "base", "catalog")

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name in __all__:
            for home in _HOMES:
                module = import_module(f"{__name__}.{home}")
                if name in module.__all__:
                    globals()[name] = value = getattr(module, name)
                    return value
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__() -> list[str]:
        return __all__
