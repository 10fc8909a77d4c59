"""The commands gathered into one program."""

import sys
from importlib import import_module
from pkgutil import iter_modules
from typing import Annotated

import typer

from atomic_schemas.cli import commands
from atomic_schemas.cli.console import WRONG_USE, UsageError, report
from atomic_schemas.errors import DefinitionError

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
for module in iter_modules(commands.__path__):
    app.command(module.name)(import_module(f"{commands.__name__}.{module.name}").run)


def _show_version(is_wanted: bool) -> None:
    if is_wanted:
        from importlib.metadata import version

        typer.echo(f"atomic-schemas {version('atomic-schemas')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version and exit.")] = False,
) -> None:
    """Hold the options that come before a command."""


def main() -> None:
    """Run the command that ``sys.argv`` names, and exit with its status."""
    try:
        app(prog_name="atomic-schemas")
    except (UsageError, DefinitionError) as error:
        report(f"error: {error}")
        sys.exit(WRONG_USE)
