"""``atomic-schemas score``: replies against their expected values, and one run against another."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from atomic_schemas.cli import reply_options
from atomic_schemas.cli.console import FALLS_SHORT, UsageError, report, write_json, write_result
from atomic_schemas.cli.reply_options import parse_options, with_source_checks
from atomic_schemas.cli.schema_loader import SCHEMA_HELP, load_schema

if TYPE_CHECKING:
    from atomic_schemas.checks.scoring.totals import Score

_FILE_HELP = "Files or folders of records (JSON Lines, JSON, CSV or TSV, gzipped or not), or - for standard input."
_EXPECTED_HELP = "The column, key or dotted path under which each record holds its expected value."
_SOURCE_HELP = "The same for the text that its Sourced fields, invoices and citations are checked against."
_AGAINST_HELP = "An earlier run on the same records, matched by id. It need not hold the expected values."
_LOOSE_HELP = "Compare text apart from case, spacing and punctuation."
_LABELLED_HELP = "Grade only the fields that each expected value has."
_DIFFERENCES_HELP = "Write each value that is not right to this new or empty file, as JSON Lines."
_FLOOR_HELP = "Exit with 1 if the share of right values is below this one, from 0 to 1."
_REGRESSION_HELP = "Exit with 1 if the run is worse than the earlier one, beyond chance."


def run(
    schema: Annotated[str, typer.Argument(metavar="SCHEMA", help=SCHEMA_HELP)],
    files: Annotated[list[str], typer.Argument(metavar="FILE", help=_FILE_HELP)],
    *,
    field: reply_options.Field = None,
    expected: Annotated[str, typer.Option(metavar="NAME", help=_EXPECTED_HELP)],
    source: Annotated[str | None, typer.Option(metavar="NAME", help=_SOURCE_HELP)] = None,
    id_field: reply_options.IdField = None,
    against: Annotated[str | None, typer.Option(metavar="FILE", help=_AGAINST_HELP)] = None,
    loose: Annotated[bool, typer.Option("--loose", help=_LOOSE_HELP)] = False,
    only_labelled: Annotated[bool, typer.Option("--only-labelled", help=_LABELLED_HELP)] = False,
    differences: Annotated[str | None, typer.Option(metavar="FILE", help=_DIFFERENCES_HELP)] = None,
    fail_under: Annotated[float | None, typer.Option(metavar="SHARE", min=0, max=1, help=_FLOOR_HELP)] = None,
    fail_on_regression: Annotated[bool, typer.Option("--fail-on-regression", help=_REGRESSION_HELP)] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the score as one JSON object.")] = False,
    mode: reply_options.Mode = None,
    keys: reply_options.Keys = None,
    unknown_keys: reply_options.UnknownKeys = None,
    locale: reply_options.Locale = None,
    encoding: reply_options.Encoding = None,
) -> None:
    """Compare replies with their expected values, field by field.

    Each field's values are counted as right, wrong, missing or extra, and the worst fields come first. With --against,
    it also says what changed since an earlier run, and whether that is beyond chance.
    """
    from atomic_schemas.checks.scoring.api import Scorer
    from atomic_schemas.checks.scoring.totals import list_ids
    from atomic_schemas.cli.score_files import FileScorer
    from atomic_schemas.parsing.batches.records import Layout

    if fail_on_regression and against is None:
        raise UsageError("--fail-on-regression needs an earlier run; name it with --against")
    options = parse_options(encoding, mode=mode, keys=keys, unknown_keys=unknown_keys, locale=locale)
    layout = Layout(field=field, id_field=id_field, other_fields=(expected,), source_field=source)
    target = with_source_checks(load_schema(schema), has_sources=source is not None)
    scorer = Scorer(target, options, loose=loose, only_labelled=only_labelled)
    score, unmatched = FileScorer(scorer, target, layout, encoding).run(files, against, differences)

    if as_json:
        write_json(_describe(score) | ({"unmatched": unmatched} if against else {}))
    else:
        write_result(str(score))
    if unmatched:
        report(f"Records that are in only one of the runs, and were left out: {list_ids(unmatched)}")
        if fail_on_regression or fail_under is not None:
            raise UsageError("a run cannot pass while records are left out")
    if fail_under is not None and score.accuracy < fail_under:
        report(f"The share of right values, {score.accuracy:.4f}, is below the floor of {fail_under:g}.")
        raise typer.Exit(FALLS_SHORT)
    if fail_on_regression and score.against and score.against.verdict == "worse":
        report("The run is worse than the earlier one.")
        raise typer.Exit(FALLS_SHORT)


def _describe(score: "Score") -> dict[str, Any]:
    described = _attributes(score, "records", "exact", "refused", "accuracy")
    counts = ("right", "wrong", "missing", "extra", "accuracy", "example")
    described["fields"] = {name: _attributes(field, *counts) for name, field in score.fields.items()}
    if score.against:
        changes = _attributes(score.against, "verdict", "p_value", "changes", "mended", "broken")
        described["against"] = changes | {"before": _describe(score.against.before)}
    return described


def _attributes(owner: object, *names: str) -> dict[str, Any]:
    return {name: getattr(owner, name) for name in names}
