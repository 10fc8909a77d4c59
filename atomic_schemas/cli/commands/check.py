"""``atomic-schemas check``: the verdict on two schemas."""

import json
from typing import Annotated

import typer

from atomic_schemas.cli.console import FALLS_SHORT, running_user_code, write_json, write_result
from atomic_schemas.cli.schema_loader import SCHEMA_HELP, load_schema

_UNKNOWN_HELP = "Exit with 0 where the verdict is unknown and nothing is lost."
_JSON_HELP = "Print one JSON object with verdict and findings."


def run(
    producer: Annotated[str, typer.Argument(metavar="PRODUCER", help=SCHEMA_HELP)],
    consumer: Annotated[str, typer.Argument(metavar="CONSUMER", help="The schema that must accept its values.")],
    *,
    allow_unknown: Annotated[bool, typer.Option("--allow-unknown", help=_UNKNOWN_HELP)] = False,
    as_json: Annotated[bool, typer.Option("--json", help=_JSON_HELP)] = False,
) -> None:
    """Say whether one schema accepts all that another gives.

    The verdict is yes, no or unknown. The exit status is 0 only for a yes by which no data is lost.
    """
    from atomic_schemas.checks.compatibility.check import check_compatible

    types = load_schema(producer), load_schema(consumer)
    with running_user_code(f"cannot compare {producer} with {consumer}"):
        result = check_compatible(*types)
    if as_json:
        findings = [
            {"kind": finding.kind, "path": finding.path, "message": finding.message}
            | ({"witness": finding.witness} if finding.kind == "rejected" else {})
            for finding in result.findings
        ]
        # JSON has no infinity and no NaN, so they become text, as in the output of validate.
        write_json(json.loads(json.dumps({"verdict": result.verdict, "findings": findings}), parse_constant=str))
    else:
        write_result(str(result))
    if any(finding.kind != "unknown" or not allow_unknown for finding in result.findings):
        raise typer.Exit(FALLS_SHORT)
