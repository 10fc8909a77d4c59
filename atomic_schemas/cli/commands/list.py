"""``atomic-schemas list``: the catalogue, by job, with a line for each schema."""

import inspect
from collections import defaultdict
from typing import Any

from atomic_schemas.cli.console import write_result
from atomic_schemas.cli.schema_loader import load_catalogue


def run() -> None:
    """Show the schemas in the catalogue, by job."""
    schemas = {_label(name, schema): schema for name, schema in load_catalogue().items()}
    column = max(map(len, schemas)) + 2
    jobs = defaultdict(list)
    for label, schema in schemas.items():
        # Each module of the catalogue serves one job, and opens by saying which.
        job = _summary(inspect.getmodule(schema)).removesuffix(".")
        jobs[job].append(label.ljust(column) + _summary(schema))
    write_result("\n\n".join("\n".join([f"{job}:", *rows]) for job, rows in jobs.items()))


def _label(name: str, schema: Any) -> str:
    parameters = [parameter.__name__ for parameter in getattr(schema, "__parameters__", ())]
    return f"{name}[{', '.join(parameters)}]" if parameters else name


def _summary(documented: object) -> str:
    first_paragraph = (inspect.getdoc(documented) or "").partition("\n\n")[0]
    return " ".join(first_paragraph.split())
