"""``atomic-schemas list``: the catalogue, by job, with a line for each schema."""

import inspect
import shutil
import sys
import textwrap
from typing import Any

from atomic_schemas.cli.console import write_result
from atomic_schemas.cli.schema_loader import load_catalogue

# Each schema comes before its parts.
JOBS = {
    "Invoices and money": (
        "InvoiceSchema InvoicePartySchema InvoiceLineSchema InvoiceAdjustmentSchema InvoiceTaxSchema MoneySchema"
    ),
    "People and addresses": "ContactSchema PostalAddressSchema PersonSchema AddressSchema EmailSchema",
    "Events, meetings and plans": (
        "CalendarEventSchema EventTimeSchema DateRangeSchema MeetingNotesSchema ActionItemSchema "
        "PlanSchema PlanStepSchema"
    ),
    "Triage and judging": (
        "TicketSchema Priority Classification MultiLabelClassification SentimentSchema DecisionSchema CritiqueSchema "
        "Evaluation CriterionScore"
    ),
    "Understanding a text": (
        "SummarySchema AnalysisOutputSchema EntityListSchema EntitySchema GraphSchema NodeSchema EdgeSchema"
    ),
    "Searching and answering": (
        "CitedAnswerSchema CitationSchema MaybeAnswer Reasoned DocumentSchema SearchInputSchema SearchOutputSchema "
        "SearchResultSchema"
    ),
    "Chat and messages": (
        "ChatInputSchema ChatOutputSchema ChatWithSuggestionsSchema MultipartMessageSchema MessageSchema TextContent "
        "ImageContent PdfContent ConversationSchema TurnSchema"
    ),
    "Tools and their results": "ToolInputSchema ToolOutputSchema ToolErrorSchema Result Page",
}
_NARROWEST_SUMMARY = 30


def run() -> None:
    """Show the schemas in the catalogue, by job."""
    catalogue = load_catalogue()
    labels = {name: _label(name, schema) for name, schema in catalogue.items()}
    column = max(map(len, labels.values())) + 2
    rows = {name: labels[name].ljust(column) + _fit(_summary(schema), column) for name, schema in catalogue.items()}
    write_result(
        "\n\n".join("\n".join([f"{job}:", *(rows[name] for name in names.split())]) for job, names in JOBS.items())
    )


def _label(name: str, schema: Any) -> str:
    parameters = [parameter.__name__ for parameter in getattr(schema, "__parameters__", ())]
    return f"{name}[{', '.join(parameters)}]" if parameters else name


def _summary(schema: type) -> str:
    first_paragraph = (inspect.getdoc(schema) or "").partition("\n\n")[0]
    return " ".join(first_paragraph.split())


def _fit(summary: str, column: int) -> str:
    """Wrap a summary within its column on a terminal. In a pipe it stays on one line, for grep."""
    if not (sys.stdout and sys.stdout.isatty()):
        return summary
    width = max(shutil.get_terminal_size().columns - column, _NARROWEST_SUMMARY)
    return ("\n" + " " * column).join(textwrap.wrap(summary, width))
