"""``atomic-schemas validate``: one reply in, validated JSON out."""

from collections.abc import Sequence
from dataclasses import asdict
from enum import Enum
from typing import Annotated, Any

import typer

from atomic_schemas.cli.failures import FALLS_SHORT
from atomic_schemas.cli.input_text import STANDARD_INPUT, read_text
from atomic_schemas.cli.output import report, write_json
from atomic_schemas.cli.schema_loader import SCHEMA_HELP, load_schema
from atomic_schemas.cli.user_code import running_user_code
from atomic_schemas.errors import ParseError
from atomic_schemas.repairs import Repair


class Mode(Enum):
    EXACT = "exact"
    REPAIR = "repair"
    SALVAGE = "salvage"


_FILE_HELP = "The file that holds the reply, or - for standard input."
_MODE_HELP = "exact repairs nothing; repair recovers what the reply plainly says; salvage may also drop data."
_JSON_HELP = "Print one JSON object with ok, value, repairs and error, and no report."


def run(
    schema: Annotated[str, typer.Argument(metavar="SCHEMA", help=SCHEMA_HELP)],
    file: Annotated[str, typer.Argument(metavar="FILE", help=_FILE_HELP)] = STANDARD_INPUT,
    *,
    mode: Annotated[Mode, typer.Option(help=_MODE_HELP)] = Mode.REPAIR,
    as_json: Annotated[bool, typer.Option("--json", help=_JSON_HELP)] = False,
) -> None:
    """Turn a model's reply into validated JSON.

    The JSON goes to standard output. Repairs, or the reasons for a refusal, go to standard error.
    """
    from atomic_schemas.cli.json_data import to_json_data
    from atomic_schemas.parsing import try_parse

    target = load_schema(schema)
    text = read_text(file)
    with running_user_code(f"validating against {schema} failed"):
        result = try_parse(text, target, mode=mode.value)
        data = to_json_data(result.value, target) if result.ok else None

    if as_json:
        write_json(_outcome(data, result.repairs, result.error))
    elif result.error is not None:
        _report_problems(result.error)
    else:
        _report_repairs(result.repairs)
        write_json(data, indent=2)
    if not result.ok:
        raise typer.Exit(FALLS_SHORT)


def _outcome(data: object, repairs: Sequence[Repair], error: ParseError | None) -> dict[str, Any]:
    return {
        "ok": error is None,
        "value": data,
        "repairs": [asdict(repair) for repair in repairs],
        "error": None if error is None else _describe_error(error),
    }


def _describe_error(error: ParseError) -> dict[str, Any]:
    problems = [asdict(problem) for problem in error.problems]
    return {"code": error.code, "problems": problems, "feedback": error.feedback()}


def _report_repairs(repairs: Sequence[Repair]) -> None:
    if repairs:
        count = "1 repair" if len(repairs) == 1 else f"{len(repairs)} repairs"
        report(f"Valid after {count}:", *(f"- {repair}" for repair in repairs))


def _report_problems(error: ParseError) -> None:
    # The error's own text stops after a few problems, but whoever corrects a file needs them all.
    headline = str(error).partition("\n")[0]
    report(headline, *(f"- {problem}" for problem in error.problems))
