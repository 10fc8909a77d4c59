"""The commands gathered into one program."""

import sys

import typer

from atomic_schemas.cli.commands.list_schemas import list_schemas
from atomic_schemas.cli.commands.validate import validate
from atomic_schemas.cli.failures import WRONG_USE, UsageError
from atomic_schemas.cli.output import report

app = typer.Typer(
    help="Check model replies against schemas.",
    epilog="Exit status: 0 fine, 1 the data or schema falls short, 2 wrong use.",
    no_args_is_help=True,
    add_completion=False,
    # Help and errors quote names such as list[int], which rich would take for markup.
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("validate")(validate)
app.command("list")(list_schemas)


def main() -> None:
    """Run the command that ``sys.argv`` names, and exit with its status."""
    try:
        app(prog_name="atomic-schemas")
    except UsageError as error:
        report(f"error: {error}")
        sys.exit(WRONG_USE)
