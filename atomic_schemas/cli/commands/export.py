"""``atomic-schemas export``: a schema in a provider's dialect."""

from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from atomic_schemas.cli.commands.lint import load_schema_or_toolbox
from atomic_schemas.cli.console import FALLS_SHORT, UsageError, report, running_user_code, write_json, write_result
from atomic_schemas.cli.schema_loader import SCHEMA_HELP
from atomic_schemas.display import printable
from atomic_schemas.errors import DefinitionError

if TYPE_CHECKING:
    from atomic_schemas.exporting import Provider


class Form(Enum):
    SCHEMA = "schema"
    OUTPUT = "output"
    TOOLS = "tools"


_DESCRIBE = "describe"
_PROVIDER_HELP = "openai, openai_responses, anthropic, gemini, cohere or mcp; or describe, for a prompt's compact text."
_FORM_HELP = (
    "schema is the JSON Schema alone; output is the part of a request that asks for it as the reply; "
    "tools is the part that offers it as a tool. [default: schema, or tools for a Toolbox]"
)


def run(
    schema: Annotated[str, typer.Argument(metavar="SCHEMA", help=f"{SCHEMA_HELP} It may also name a Toolbox.")],
    *,
    provider: Annotated[str, typer.Option(metavar="NAME", help=_PROVIDER_HELP)],
    form: Annotated[Form | None, typer.Option("--as", help=_FORM_HELP)] = None,
) -> None:
    """Print a schema in the form that a provider accepts."""
    from atomic_schemas.checks.linting.roles import is_toolbox
    from atomic_schemas.exporting import ExportError
    from atomic_schemas.exporting.dialects import DIALECTS
    from atomic_schemas.exporting.prompting import describe

    if provider not in (*DIALECTS, _DESCRIBE):
        raise UsageError(f"no provider is named {provider}; use one of {', '.join(DIALECTS)} or {_DESCRIBE}")
    if provider == _DESCRIBE and form not in (None, Form.SCHEMA):
        raise UsageError(f"{_DESCRIBE} gives text, not a part of a request; leave out --as")
    target = load_schema_or_toolbox(schema)
    if is_toolbox(target) and (provider == _DESCRIBE or form not in (None, Form.TOOLS)):
        raise UsageError(f"{schema} is a Toolbox, which can be exported only as a provider's tools")
    with running_user_code(f"cannot export {schema}"):
        try:
            form = Form.TOOLS if is_toolbox(target) else form
            result = describe(target) if provider == _DESCRIBE else _export(target, DIALECTS[provider].name, form)
        except ExportError as error:
            result = error
        except DefinitionError as error:
            raise UsageError(str(error)) from error
    if isinstance(result, ExportError):
        report(str(result))
        raise typer.Exit(FALLS_SHORT)
    if isinstance(result, str):
        write_result("\n".join(map(printable, result.split("\n"))))
    else:
        write_json(result, indent=2)


def _export(target: Any, provider: "Provider", form: Form | None) -> Any:
    from atomic_schemas.exporting import export_request, export_schema

    if form is Form.TOOLS:
        return export_request(provider, tools=target)
    return export_request(provider, output=target) if form is Form.OUTPUT else export_schema(target, provider)
