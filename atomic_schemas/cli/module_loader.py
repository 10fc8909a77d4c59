"""Importing the module that a command line names, as ``package.module`` or ``path/to/file.py``."""

import importlib
import importlib.util
import os
import sys
import sysconfig
from pathlib import Path
from types import ModuleType

from atomic_schemas.cli.failures import UsageError
from atomic_schemas.cli.sibling_modules import import_privately, own_siblings
from atomic_schemas.cli.suggestions import did_you_mean
from atomic_schemas.cli.user_code import running_user_code


def load_module(source: str) -> ModuleType:
    """Import ``source``, which runs its code.

    Raises:
        UsageError: There is no such module, or importing it failed.
    """
    with running_user_code(f"cannot import {source}"):
        return _import_file(source) if is_path(source) else _import_by_name(source)


def is_path(source: str) -> bool:
    """Return whether ``source`` is written as a file's path, and not as a module's name."""
    return source.endswith(".py") or "/" in source or os.sep in source


def _import_by_name(name: str) -> ModuleType:
    if not all(name.split(".")):
        raise UsageError(f"{name} is not a module's name; write package.module or path/to/file.py")
    _search_in(Path.cwd())
    try:
        with own_siblings(Path.cwd()):
            return importlib.import_module(name)
    except ModuleNotFoundError as error:
        # Otherwise the module exists, and one of its own imports is what failed.
        if f"{name}.".startswith(f"{error.name}."):
            raise UsageError(f"no module named {error.name} is installed or in the current folder") from error
        raise


def _import_file(source: str) -> ModuleType:
    file = _find_file(source)
    top = file
    while (top.parent / "__init__.py").is_file() and top.parent.name.isidentifier():
        top = top.parent
    _search_in(top.parent)
    # These come last, because a package may well have an openai.py of its own.
    sys.path.extend(folder for folder in (str(file.parent), str(Path.cwd())) if folder not in sys.path)
    # Importing the file as a member of its package is what makes its relative imports work.
    inner = () if top == file else file.relative_to(top).with_suffix("").parts
    with own_siblings(top.parent):
        name = ".".join([_import_top_level(top).__name__, *inner])
        return importlib.import_module(name.removesuffix(".__init__"))


def _find_file(source: str) -> Path:
    # The shell leaves "~" alone inside brackets and quotes.
    file = Path(source).expanduser().resolve()
    if file.is_dir():
        raise UsageError(f"cannot import {source}: it is a folder; name a .py file in it")
    if not file.exists():
        neighbours = (path.name for path in file.parent.glob("*.py"))
        raise UsageError(f"cannot import {source}: no such file{did_you_mean(file.name, neighbours)}")
    if file.suffix != ".py":
        raise UsageError(f"cannot import {source}: it is not a .py file")
    return file


def _import_top_level(top: Path) -> ModuleType:
    """Import a file or a package: by its own name, so that its siblings share its classes, unless that is taken."""
    file = top / "__init__.py" if top.is_dir() else top
    return importlib.import_module(top.stem) if _name_leads_to(top.stem, file) else import_privately(top)


def _name_leads_to(name: str, file: Path) -> bool:
    if "." in name or name == "__main__":
        return False
    spec = importlib.util.find_spec(name)
    return spec is not None and spec.origin is not None and Path(spec.origin).resolve() == file


def _search_in(folder: Path) -> None:
    """Let imports find modules in ``folder``, ahead of installed packages.

    The standard library stays first, or a user's email.py or types.py would break the libraries that we import later.
    """
    standard_library = sysconfig.get_path("stdlib")
    last = max((index for index, entry in enumerate(sys.path) if _is_standard(entry, standard_library)), default=-1)
    sys.path[last + 1 :] = [str(folder), *(entry for entry in sys.path[last + 1 :] if entry != str(folder))]
    importlib.invalidate_caches()


def _is_standard(entry: str, standard_library: str) -> bool:
    return entry == standard_library or Path(entry).name in ("lib-dynload", "DLLs")
