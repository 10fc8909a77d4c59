"""Ready schemas, one module a topic. Their docstrings and field descriptions are sent to the model."""

# ruff: noqa: F401
# mypy: implicit-reexport

from atomic_schemas.catalog.analysis import AnalysisOutputSchema, SummarySchema
from atomic_schemas.catalog.answers import CitationSchema, CitedAnswerSchema
from atomic_schemas.catalog.chat import ChatInputSchema, ChatOutputSchema, ChatWithSuggestionsSchema
from atomic_schemas.catalog.contact import AddressSchema, ContactSchema, EmailSchema, PersonSchema, PostalAddressSchema
from atomic_schemas.catalog.containers import MaybeAnswer, Page, Reasoned, Result
from atomic_schemas.catalog.dates import DateRangeSchema
from atomic_schemas.catalog.documents import DocumentSchema
from atomic_schemas.catalog.entities import EdgeSchema, EntityListSchema, EntitySchema, GraphSchema, NodeSchema
from atomic_schemas.catalog.invoices import (
    InvoiceAdjustmentSchema,
    InvoiceLineSchema,
    InvoicePartySchema,
    InvoiceSchema,
    InvoiceTaxSchema,
)
from atomic_schemas.catalog.judgements import (
    Classification,
    CriterionScore,
    CritiqueSchema,
    DecisionSchema,
    Evaluation,
    MultiLabelClassification,
    SentimentSchema,
)
from atomic_schemas.catalog.meetings import ActionItemSchema, CalendarEventSchema, EventTimeSchema, MeetingNotesSchema
from atomic_schemas.catalog.messages import (
    ConversationSchema,
    ImageContent,
    MessageSchema,
    MultipartMessageSchema,
    PdfContent,
    TextContent,
    TurnSchema,
)
from atomic_schemas.catalog.money import MoneySchema
from atomic_schemas.catalog.plans import PlanSchema, PlanStepSchema
from atomic_schemas.catalog.priority import Priority
from atomic_schemas.catalog.search import SearchInputSchema, SearchOutputSchema, SearchResultSchema
from atomic_schemas.catalog.tickets import TicketSchema
from atomic_schemas.catalog.tools import ToolErrorSchema, ToolInputSchema, ToolOutputSchema

__all__ = sorted(name for name, value in globals().items() if isinstance(value, type) and name[0] != "_")
