"""``atomic-schemas new``: a small program to start from."""

import os
import shlex
import sys
import sysconfig
from importlib.machinery import PathFinder
from pathlib import Path
from typing import Annotated

import typer

from atomic_schemas.cli.console import UsageError, failing_as, report, write_result, write_whole
from atomic_schemas.cli.templates import KINDS, starter

_KINDS_IN_WORDS = f"{', '.join(KINDS[:-1])} or {KINDS[-1]}"
_FILE_HELP = "A .py file that does not exist yet, or - for standard output. [default: KIND.py]"


def run(
    kind: Annotated[str, typer.Argument(metavar="KIND", help=f"One of {_KINDS_IN_WORDS}.")],
    file: Annotated[str | None, typer.Argument(metavar="FILE|-", help=_FILE_HELP, show_default=False)] = None,
) -> None:
    """Write a starter program, which runs with no API key."""
    if kind not in KINDS:
        raise UsageError(f"no starter is named {kind}; use {_KINDS_IN_WORDS}")
    if file == "-":
        write_result(starter(kind).removesuffix("\n"))
        return
    path = Path(f"{kind}.py" if file is None else file)
    if file is not None:
        _check_name(path)
    if os.path.lexists(path):
        raise UsageError(f"{path} exists already; name another file after {kind}")
    with failing_as(f"cannot write {path}"):
        write_whole(path, starter(kind))
    # The user's environment may not be activated.
    report(f"Wrote {path}. Run it with: {shlex.join([sys.executable, str(path)])}")


def _check_name(path: Path) -> None:
    if path.suffix != ".py":
        raise UsageError(f"{path} is not the name of a Python file; it must end in .py")
    folders = [sysconfig.get_path("purelib"), sysconfig.get_path("platlib")]
    is_installed = path.stem.isidentifier() and PathFinder.find_spec(path.stem, folders)
    # Python looks beside a script first, so one named email.py or openai.py fails with a baffling import error.
    if is_installed or path.stem in (*sys.stdlib_module_names, "atomic_schemas"):
        raise UsageError(f"{path} would hide the module {path.stem} from the program; choose another name")
