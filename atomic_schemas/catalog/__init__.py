"""Ready schemas, one module a topic. Their docstrings and field descriptions are sent to the model."""

from atomic_schemas.catalog.analysis import AnalysisOutputSchema, SummarySchema
from atomic_schemas.catalog.answers import CitationSchema, CitedAnswerSchema
from atomic_schemas.catalog.chat import ChatInputSchema, ChatOutputSchema
from atomic_schemas.catalog.contact import AddressSchema, EmailSchema, PersonSchema
from atomic_schemas.catalog.containers import Page, Result
from atomic_schemas.catalog.dates import DateRangeSchema
from atomic_schemas.catalog.documents import DocumentSchema
from atomic_schemas.catalog.entities import EntityListSchema, EntitySchema
from atomic_schemas.catalog.judgements import Classification, DecisionSchema, SentimentSchema
from atomic_schemas.catalog.messages import ConversationSchema, ImageContent, MessageSchema, TextContent, TurnSchema
from atomic_schemas.catalog.plans import PlanSchema, PlanStepSchema
from atomic_schemas.catalog.priority import Priority
from atomic_schemas.catalog.search import SearchInputSchema, SearchOutputSchema, SearchResultSchema
from atomic_schemas.catalog.tools import ToolErrorSchema, ToolInputSchema, ToolOutputSchema

__all__ = [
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
]
