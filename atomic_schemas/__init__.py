"""Schemas as contracts between a model, an agent and a tool.

The names here are the public API; every submodule is internal.
Each name is loaded on first use, so that parsing does not wait for the agent framework to import.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from atomic_schemas.base import (
        BaseIOSchema as BaseIOSchema,
        SchemaContextProvider as SchemaContextProvider,
        repairs_of as repairs_of,
        with_repair as with_repair,
    )
    from atomic_schemas.catalog import (
        AddressSchema as AddressSchema,
        AnalysisOutputSchema as AnalysisOutputSchema,
        ChatInputSchema as ChatInputSchema,
        ChatOutputSchema as ChatOutputSchema,
        CitationSchema as CitationSchema,
        CitedAnswerSchema as CitedAnswerSchema,
        Classification as Classification,
        ConversationSchema as ConversationSchema,
        DateRangeSchema as DateRangeSchema,
        DecisionSchema as DecisionSchema,
        DocumentSchema as DocumentSchema,
        EmailSchema as EmailSchema,
        EntityListSchema as EntityListSchema,
        EntitySchema as EntitySchema,
        ImageContent as ImageContent,
        MessageSchema as MessageSchema,
        Page as Page,
        PersonSchema as PersonSchema,
        PlanSchema as PlanSchema,
        PlanStepSchema as PlanStepSchema,
        Priority as Priority,
        Result as Result,
        SearchInputSchema as SearchInputSchema,
        SearchOutputSchema as SearchOutputSchema,
        SearchResultSchema as SearchResultSchema,
        SentimentSchema as SentimentSchema,
        SummarySchema as SummarySchema,
        TextContent as TextContent,
        ToolErrorSchema as ToolErrorSchema,
        ToolInputSchema as ToolInputSchema,
        ToolOutputSchema as ToolOutputSchema,
        TurnSchema as TurnSchema,
    )
    from atomic_schemas.errors import DefinitionError as DefinitionError, ParseError as ParseError, Problem as Problem
    from atomic_schemas.fields import (
        CalendarDate as CalendarDate,
        Confidence as Confidence,
        CountryCode as CountryCode,
        Email as Email,
        ImageUrl as ImageUrl,
        NonBlankText as NonBlankText,
        UniqueTags as UniqueTags,
        WebUrl as WebUrl,
        exactly_one_of as exactly_one_of,
        ordered as ordered,
        required_if as required_if,
    )
    from atomic_schemas.parsing import ParseResult as ParseResult, parse as parse, try_parse as try_parse
    from atomic_schemas.prompting import describe as describe
    from atomic_schemas.repairs import Repair as Repair
    from atomic_schemas.replies import Reply as Reply, ToolCall as ToolCall, read_reply as read_reply

_EXPORTS = {
    "base": ["BaseIOSchema", "SchemaContextProvider", "repairs_of", "with_repair"],
    "catalog": [
        "AddressSchema",
        "AnalysisOutputSchema",
        "ChatInputSchema",
        "ChatOutputSchema",
        "CitationSchema",
        "CitedAnswerSchema",
        "Classification",
        "ConversationSchema",
        "DateRangeSchema",
        "DecisionSchema",
        "DocumentSchema",
        "EmailSchema",
        "EntityListSchema",
        "EntitySchema",
        "ImageContent",
        "MessageSchema",
        "Page",
        "PersonSchema",
        "PlanSchema",
        "PlanStepSchema",
        "Priority",
        "Result",
        "SearchInputSchema",
        "SearchOutputSchema",
        "SearchResultSchema",
        "SentimentSchema",
        "SummarySchema",
        "TextContent",
        "ToolErrorSchema",
        "ToolInputSchema",
        "ToolOutputSchema",
        "TurnSchema",
    ],
    "errors": ["DefinitionError", "ParseError", "Problem"],
    "fields": [
        "CalendarDate",
        "Confidence",
        "CountryCode",
        "Email",
        "ImageUrl",
        "NonBlankText",
        "UniqueTags",
        "WebUrl",
        "exactly_one_of",
        "ordered",
        "required_if",
    ],
    "parsing": ["ParseResult", "parse", "try_parse"],
    "prompting": ["describe"],
    "repairs": ["Repair"],
    "replies": ["Reply", "ToolCall", "read_reply"],
}
_HOME_OF = {name: home for home, names in _EXPORTS.items() for name in names}

# Hidden from type checkers, which would otherwise accept any misspelt name.
if not TYPE_CHECKING:
    __all__ = sorted(_HOME_OF)

    def __getattr__(name: str) -> object:
        if name not in _HOME_OF:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = value = getattr(import_module(f"{__name__}.{_HOME_OF[name]}"), name)
        return value

    def __dir__() -> list[str]:
        return __all__
