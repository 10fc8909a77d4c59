"""``atomic-schemas export``: a schema in a provider's dialect."""

from typing import Annotated, Literal

import typer

from atomic_schemas.cli.commands.lint import load_schema_or_toolbox
from atomic_schemas.cli.console import FALLS_SHORT, UsageError, report, running_user_code, write_json, write_result
from atomic_schemas.cli.schema_loader import SCHEMA_HELP
from atomic_schemas.display import printable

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
    form: Annotated[Literal["schema", "output", "tools"] | None, typer.Option("--as", help=_FORM_HELP)] = None,
) -> None:
    """Print a schema in the form that a provider accepts."""
    from atomic_schemas.checks.linting.classes import is_toolbox
    from atomic_schemas.exporting.dialects import ExportError, dialect_of
    from atomic_schemas.exporting.prompting import describe
    from atomic_schemas.exporting.requests import export_request
    from atomic_schemas.exporting.schemas import export_schema

    dialect = None if provider == _DESCRIBE else dialect_of(provider)
    if dialect is None and form not in (None, "schema"):
        raise UsageError(f"{_DESCRIBE} gives text, not a part of a request; leave out --as")
    target = load_schema_or_toolbox(schema)
    if is_toolbox(target) and (dialect is None or form not in (None, "tools")):
        raise UsageError(f"{schema} is a Toolbox, which can be exported only as a provider's tools")
    with running_user_code(f"cannot export {schema}"):
        try:
            if dialect is None:
                result: object = describe(target)
            elif form == "tools" or is_toolbox(target):
                result = export_request(dialect.name, tools=target)
            elif form == "output":
                result = export_request(dialect.name, output=target)
            else:
                result = export_schema(target, dialect.name)
        except ExportError as error:
            result = error
    if isinstance(result, ExportError):
        report(str(result))
        raise typer.Exit(FALLS_SHORT)
    if isinstance(result, str):
        write_result("\n".join(map(printable, result.split("\n"))))
    else:
        write_json(result, indent=2)
