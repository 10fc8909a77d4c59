"""``atomic-schemas validate``: replies in, validated JSON out."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from atomic_schemas.cli import reply_options
from atomic_schemas.cli.console import (
    FALLS_SHORT,
    STANDARD_INPUT,
    UsageError,
    decode,
    input_name,
    read_bytes,
    report,
    running_user_code,
    write_json,
)
from atomic_schemas.cli.reply_options import parse_options, with_source_checks
from atomic_schemas.cli.schema_loader import SCHEMA_HELP, load_schema

if TYPE_CHECKING:
    from atomic_schemas.parsing import ParseOptions
    from atomic_schemas.sources.scope import SourceText


_FILE_HELP = "Files or folders that hold the replies, or - for standard input, which is the default."
_JSON_HELP = "Print one JSON object with ok, value, repairs and error, and no report. In a batch, report in JSON."
_SOURCE_HELP = (
    "A text or a PDF that must state the values; repeat it for several. Or a folder of them, named as the replies are. "
    "In a batch, such a folder, or the field in which each record holds its text."
)
_HTML_HELP = "Write a page that shows each value with its problems and its place. For a batch, a folder of pages."
_RECORDS_HELP = "Read every input as JSON Lines or a JSON array, whatever its name."
_REJECTS_HELP = "Write refused records to this new or empty file, and not among the results."
_JOBS_HELP = "The number of processes that parse; 1 by default. The order of the results stays the same."


def run(
    schema: Annotated[str, typer.Argument(metavar="SCHEMA", help=SCHEMA_HELP)],
    files: Annotated[list[str] | None, typer.Argument(metavar="FILE", help=_FILE_HELP)] = None,
    *,
    mode: reply_options.Mode = None,
    keys: reply_options.Keys = None,
    unknown_keys: reply_options.UnknownKeys = None,
    locale: reply_options.Locale = None,
    source: Annotated[list[str] | None, typer.Option(metavar="PATH", help=_SOURCE_HELP)] = None,
    html: Annotated[str | None, typer.Option(metavar="PATH", help=_HTML_HELP)] = None,
    encoding: reply_options.Encoding = None,
    as_json: Annotated[bool, typer.Option("--json", help=_JSON_HELP)] = False,
    records: Annotated[bool, typer.Option("--records", help=_RECORDS_HELP)] = False,
    field: reply_options.Field = None,
    id_field: reply_options.IdField = None,
    rejects: Annotated[str | None, typer.Option(metavar="FILE", help=_REJECTS_HELP)] = None,
    jobs: Annotated[int | None, typer.Option("--jobs", "-j", metavar="N", min=1, help=_JOBS_HELP)] = None,
) -> None:
    """Turn a model's reply, or a batch of them, into validated JSON.

    The JSON goes to standard output. Repairs, or the reasons for a refusal, go to standard error.

    Several files, a folder, a .jsonl, .csv or .tsv file, a provider's batch output, or any option from --records
    on makes it a batch. Each record then gets one line of JSON, and a summary goes to standard error.
    """
    from atomic_schemas.cli.source_files import SourceFolder, read_documents
    from atomic_schemas.parsing.batches.records import Layout

    files = files or [STANDARD_INPUT]
    options = parse_options(encoding, mode=mode, keys=keys, unknown_keys=unknown_keys, locale=locale)
    layout = Layout(records, field, id_field)
    asks_for_batch = layout.has_records or rejects is not None or jobs is not None
    if html in ("", STANDARD_INPUT):
        raise UsageError("--html needs a name; standard output is for the JSON")
    page = None if html is None else Path(html)
    source = source or []
    is_folder = len(source) == 1 and os.path.isdir(source[0])  # noqa: PTH112
    folder = SourceFolder(source[0], files, encoding) if is_folder else None
    if not asks_for_batch and _is_one_reply(files, encoding):
        if [*files, *source].count(STANDARD_INPUT) > 1:
            raise UsageError("standard input cannot hold both the reply and a source; name a file for one of them")
        sources = folder.sources_of(files[0]) if folder else read_documents(source, encoding)
        raise typer.Exit(_validate_one(schema, files[0], encoding, options, sources, page, as_json=as_json))

    from atomic_schemas.cli.batch import JsonChecker, run_batch

    if source and not folder:
        layout = replace(layout, source_field=_source_field(source))
    checker = JsonChecker(schema, layout, options, folder, has_pages=page is not None)
    status = run_batch(checker, files, encoding=encoding, rejects=rejects, html=page, jobs=jobs or 1, as_json=as_json)
    raise typer.Exit(status)


def _is_one_reply(files: list[str], encoding: str | None) -> bool:
    from atomic_schemas.parsing.batches.files import holds_records

    file, *others = files
    if others or file == STANDARD_INPUT:
        return not others
    # Path.is_dir takes an empty name for the current folder, and raises for a name that it may not look up.
    return not (os.path.isdir(file) or holds_records(file, encoding))  # noqa: PTH112


def _source_field(names: list[str]) -> str:
    name, *others = names
    if others or name.endswith("/") or (Path(name).suffix and os.path.isfile(name)):  # noqa: PTH113
        raise UsageError("in a batch, --source names one folder or one field of the records, and this is neither")
    return name


def _validate_one(
    schema: str,
    file: str,
    encoding: str | None,
    options: "ParseOptions",
    sources: "tuple[SourceText, ...]",
    page: Path | None,
    *,
    as_json: bool,
) -> int:
    from atomic_schemas.cli.json_data import describe_outcome, json_dumper
    from atomic_schemas.parsing import try_parse
    from atomic_schemas.parsing.batches.tables import ColumnError, refuse_table
    from atomic_schemas.sources.scope import using_scope

    target = load_schema(schema)
    checked = with_source_checks(target, has_sources=bool(sources))
    text = decode(read_bytes(file, "reply"), file, encoding)
    try:
        refuse_table(text)
    except ColumnError as error:
        raise UsageError(f"cannot read {input_name(file)}: {error}") from None
    with running_user_code(f"validating against {schema} failed"), using_scope(sources or None):
        result = try_parse(text, checked, **options)
        data = json_dumper(target)(result.value) if result.ok else None
        if page is not None:
            from atomic_schemas.cli.pages import page_of, write_page

            write_page(page, page_of(result, target, options, input_name(file)))

    if as_json:
        write_json(describe_outcome(data, result.repairs, result.error))
    elif result.error is not None:
        # The error's own text stops after a few problems, but whoever corrects a file needs them all.
        report(str(result.error).partition("\n")[0], *(f"- {problem}" for problem in result.error.problems))
    else:
        if count := len(result.repairs):
            report(f"Valid after {count} repair{'s' * (count > 1)}:", *(f"- {repair}" for repair in result.repairs))
        write_json(data, indent=2)
    return 0 if result.ok else FALLS_SHORT
