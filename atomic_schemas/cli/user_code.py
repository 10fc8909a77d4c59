"""Running code that the user wrote: a schema's module, its validators and its serializers."""

import sys
import sysconfig
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from atomic_schemas.cli.failures import UsageError


@contextmanager
def running_user_code(failure: str) -> Iterator[None]:
    """Keep what the code prints out of the results, and report what it raises as ``failure: cause``."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except UsageError:
        raise
    except (Exception, SystemExit) as error:
        raise UsageError(f"{failure}: {_summary(error)}{_place(error)}") from error


def _summary(error: BaseException) -> str:
    # Pydantic follows its first paragraph with advice and a link.
    message = " ".join(str(error).strip().partition("\n\n")[0].split())
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def _place(error: BaseException) -> str:
    """Return the last line of the user's own that the error passed through, if there is one."""
    libraries = [str(Path(__file__).parents[1]), *(sysconfig.get_path(key) for key in ("stdlib", "purelib", "platlib"))]
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if not frame.filename.startswith("<") and not any(map(Path(frame.filename).is_relative_to, libraries)):
            return f" ({frame.filename}, line {frame.lineno})"
    return ""
