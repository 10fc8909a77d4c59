# The one list of public names: type checkers read it, and so does lazy-loader.

from .base import (
    BaseIOSchema as BaseIOSchema,
    SchemaContextProvider as SchemaContextProvider,
    repairs_of as repairs_of,
    with_repair as with_repair,
)
from .building.field_model import FieldModel as FieldModel
from .building.json_schema.builder import from_json_schema as from_json_schema
from .building.model_params import ModelParams as ModelParams
from .catalog import (
    ActionItemSchema as ActionItemSchema,
    AddressSchema as AddressSchema,
    AnalysisOutputSchema as AnalysisOutputSchema,
    CalendarEventSchema as CalendarEventSchema,
    ChatInputSchema as ChatInputSchema,
    ChatOutputSchema as ChatOutputSchema,
    ChatWithSuggestionsSchema as ChatWithSuggestionsSchema,
    CitationSchema as CitationSchema,
    CitedAnswerSchema as CitedAnswerSchema,
    Classification as Classification,
    ContactSchema as ContactSchema,
    ConversationSchema as ConversationSchema,
    CriterionScore as CriterionScore,
    CritiqueSchema as CritiqueSchema,
    DateRangeSchema as DateRangeSchema,
    DecisionSchema as DecisionSchema,
    DocumentSchema as DocumentSchema,
    EdgeSchema as EdgeSchema,
    EmailSchema as EmailSchema,
    EntityListSchema as EntityListSchema,
    EntitySchema as EntitySchema,
    Evaluation as Evaluation,
    EventTimeSchema as EventTimeSchema,
    GraphSchema as GraphSchema,
    ImageContent as ImageContent,
    InvoiceAdjustmentSchema as InvoiceAdjustmentSchema,
    InvoiceLineSchema as InvoiceLineSchema,
    InvoicePartySchema as InvoicePartySchema,
    InvoiceSchema as InvoiceSchema,
    InvoiceTaxSchema as InvoiceTaxSchema,
    MaybeAnswer as MaybeAnswer,
    MeetingNotesSchema as MeetingNotesSchema,
    MessageSchema as MessageSchema,
    MoneySchema as MoneySchema,
    MultiLabelClassification as MultiLabelClassification,
    MultipartMessageSchema as MultipartMessageSchema,
    NodeSchema as NodeSchema,
    Page as Page,
    PdfContent as PdfContent,
    PersonSchema as PersonSchema,
    PlanSchema as PlanSchema,
    PlanStepSchema as PlanStepSchema,
    PostalAddressSchema as PostalAddressSchema,
    Priority as Priority,
    Reasoned as Reasoned,
    Result as Result,
    SearchInputSchema as SearchInputSchema,
    SearchOutputSchema as SearchOutputSchema,
    SearchResultSchema as SearchResultSchema,
    SentimentSchema as SentimentSchema,
    SummarySchema as SummarySchema,
    TextContent as TextContent,
    TicketSchema as TicketSchema,
    ToolErrorSchema as ToolErrorSchema,
    ToolInputSchema as ToolInputSchema,
    ToolOutputSchema as ToolOutputSchema,
    TurnSchema as TurnSchema,
)
from .catalog.image_history import ImageChatHistory as ImageChatHistory
from .checks.compatibility.check import (
    Compatibility as Compatibility,
    Mismatch as Mismatch,
    Verdict as Verdict,
    check_compatible as check_compatible,
)
from .checks.linting.api import lint as lint
from .checks.linting.findings import Finding as Finding, Severity as Severity
from .checks.reconciling import Reconciled as Reconciled, reconcile as reconcile
from .checks.scoring.api import score as score
from .checks.scoring.totals import FieldScore as FieldScore, Score as Score, ScoreComparison as ScoreComparison
from .errors import (
    AtomicSchemasError as AtomicSchemasError,
    DefinitionError as DefinitionError,
    ParseError as ParseError,
    Problem as Problem,
)
from .exporting.dialects import ExportError as ExportError, Provider as Provider
from .exporting.prompting import describe as describe
from .exporting.requests import export_request as export_request
from .exporting.schemas import export_schema as export_schema
from .fields import (
    CalendarDate as CalendarDate,
    Confidence as Confidence,
    CountryCode as CountryCode,
    CurrencyCode as CurrencyCode,
    Email as Email,
    Iban as Iban,
    ImageUrl as ImageUrl,
    LanguageCode as LanguageCode,
    NonBlankText as NonBlankText,
    PhoneNumber as PhoneNumber,
    TimeZoneName as TimeZoneName,
    UniqueTags as UniqueTags,
    VatNumber as VatNumber,
    WebUrl as WebUrl,
    at_least_one_of as at_least_one_of,
    exactly_one_of as exactly_one_of,
    ordered as ordered,
    product_of as product_of,
    refers_to as refers_to,
    required_if as required_if,
    sum_of as sum_of,
    unique_by as unique_by,
)
from .orchestration.conversations import ConversationStore as ConversationStore
from .orchestration.joints import Joint as Joint
from .orchestration.orchestrator import Orchestrator as Orchestrator
from .orchestration.pipeline import Pipeline as Pipeline
from .orchestration.response import (
    ApprovalError as ApprovalError,
    CallEvent as CallEvent,
    DraftEvent as DraftEvent,
    OrchestratorResponse as OrchestratorResponse,
    ResultEvent as ResultEvent,
    StepLimitError as StepLimitError,
    StoreError as StoreError,
    TokenLimitError as TokenLimitError,
)
from .orchestration.sqlite_store import SqliteStore as SqliteStore
from .orchestration.stages import Branch as Branch, Each as Each, PipelineError as PipelineError
from .parsing import ParseOptions as ParseOptions, ParseResult as ParseResult, parse as parse, try_parse as try_parse
from .parsing.asking import Answer as Answer, ask as ask, ask_async as ask_async
from .parsing.batches.api import parse_files as parse_files, parse_many as parse_many
from .parsing.batches.records import BatchResult as BatchResult
from .parsing.batches.summary import BatchSummary as BatchSummary
from .parsing.streaming.api import (
    StreamParser as StreamParser,
    stream_drafts as stream_drafts,
    stream_drafts_async as stream_drafts_async,
    stream_items as stream_items,
    stream_items_async as stream_items_async,
)
from .reading.providers.formats import read_reply as read_reply
from .reading.providers.reply import Reply as Reply, ToolCall as ToolCall, Usage as Usage
from .repairs import Repair as Repair
from .sources.api import Sourced as Sourced, locate as locate
from .sources.page import source_page as source_page
from .sources.places import Span as Span
from .sources.scope import using_sources as using_sources
from .steps.operative import Operative as Operative
from .steps.step import Step as Step
from .steps.step_model import Reason as Reason, StepModel as StepModel
from .tools.actions import ActionRequestModel as ActionRequestModel, ActionResponseModel as ActionResponseModel
from .tools.caller import OrchestratorRequest as OrchestratorRequest
from .tools.result_messages import tool_messages as tool_messages
from .tools.step_schema import AgentStep as AgentStep
from .tools.tool import Tool as Tool
from .tools.toolbox import Toolbox as Toolbox
