"""Finding the files of a batch."""

import errno
import os
from collections.abc import Iterable, Iterator
from io import BufferedIOBase
from pathlib import Path
from typing import NamedTuple


class Source(NamedTuple):
    """A file to read."""

    name: str
    stream: BufferedIOBase | None = None
    """What to read in place of the path of that name."""
    fault: str | None = None
    """Why it cannot be read."""


def require_path(path: str) -> None:
    """Raise ``OSError`` unless there is something at ``path``."""
    # Path("") is the current folder, which is not what an unset variable means.
    if not path:
        raise FileNotFoundError(errno.ENOENT, "the file name is empty", path)
    Path(path).stat()


def find_sources(path: str) -> Iterable[Source]:
    """Return a file; or those in a folder and its subfolders, in the order of their names, less the hidden ones."""
    return _walk(Path(path), ()) if Path(path).is_dir() else [Source(path)]


def _walk(path: Path, outer_folders: tuple[Path, ...]) -> Iterator[Source]:
    try:
        if not path.is_dir():
            # Opening a named pipe would wait for ever.
            yield Source(str(path), fault=None if path.is_file() else "it is a broken link, a pipe or a device")
            return
        names = sorted(os.listdir(path))  # noqa: PTH208 - A million names are far smaller than a million paths.
    except OSError as error:
        yield Source(str(path), fault=error.strerror)
        return
    # A link may lead back to a folder that is being read already.
    if (folder := path.resolve()) not in outer_folders:
        for name in names:
            if not name.startswith("."):
                yield from _walk(path / name, (*outer_folders, folder))
