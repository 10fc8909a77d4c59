"""The rules for sending a schema, or the tools of one request, to a provider."""

from collections import defaultdict
from collections.abc import Iterator

from atomic_schemas.checks.linting.findings import Hit
from atomic_schemas.display import Path
from atomic_schemas.exporting import ExportError, export_request
from atomic_schemas.exporting.dialects import Dialect
from atomic_schemas.exporting.requests import ToolboxLike
from atomic_schemas.exporting.schemas import export_together, read_target
from atomic_schemas.exporting.walk import Target
from atomic_schemas.parsing.names import fold
from atomic_schemas.shapes import Field

_REMARKS = {
    "re-encoded": ("re-encoded", "Send the exported schema, and read the reply with parse"),
    "moved": ("moved-constraint", "Be ready to ask again: parse enforces it, and the provider does not"),
    "doubt": ("provider-doubt", "Try it against the provider, or change the schema"),
}
_REASONING = ("chainofthought", "stepbystep", "scratchpad", "reasoningsteps", "thoughtprocess", "innermonologue")


def check_export(target: Target, dialect: Dialect) -> Iterator[Hit]:
    try:
        [export] = export_together([target], dialect)
    except ExportError as error:
        yield Hit("not-exportable", error.path, f"For {dialect.name}, {error.reason}", error.fix)
        return
    grouped: dict[tuple[str, Path], list[str]] = defaultdict(list)
    for kind, path, message in export.remarks:
        grouped[kind, path].append(message)
    for (remark_kind, path), messages in grouped.items():
        rule, fix = _REMARKS[remark_kind]
        lead = "only the description says: " * (remark_kind == "moved")
        yield Hit(rule, path, f"For {dialect.name}, {lead}{'; '.join(messages)}", fix)


def check_request(toolbox: ToolboxLike, dialect: Dialect) -> Iterator[Hit]:
    try:
        export_request(dialect.name, tools=toolbox)
    except ExportError as error:
        alone = (hit for tool in toolbox.tools for hit in check_export(read_target(tool.input_schema), dialect))
        # One tool that cannot be exported is reason enough, and is reported by itself.
        if not any(hit.rule == "not-exportable" for hit in alone):
            message = f"For {dialect.name}, {error.reason}; it is passed at the tool {error.schema}"
            yield Hit("request-limit", (), message, error.fix)


def check_reasoning(field: Field, path: Path, dialect: Dialect) -> Iterator[Hit]:
    description = "".join(map(fold, field.description.split()))
    name = fold(field.key)
    # Instructions may be step by step too; it is the model's own thinking that it will not hand over.
    is_named_so = any(word in name for word in _REASONING) or name in ("thinking", "thoughts")
    is_stepwise = "stepbystep" in description and any(word in name + description for word in ("reason", "think"))
    if dialect.refuses_reasoning_fields and (is_named_so or is_stepwise or "chainofthought" in description):
        message = f"For {dialect.name}, a field that asks for step-by-step reasoning can make the model refuse"
        yield Hit("reasoning-field", path, message, "Ask for a short explanation")
