"""Importing the module that a command line names, as ``package.module`` or ``path/to/file.py``."""

import importlib.util
import inspect
import os
import sys
import zlib
from pathlib import Path
from types import ModuleType
from typing import get_type_hints

from atomic_schemas.cli.console import UsageError, running_user_code
from atomic_schemas.display import did_you_mean

_STANDARD_FOLDERS = (Path(os.__file__).parent.name, "lib-dynload", "DLLs")
_roots: set[Path] = set()


def is_path(source: str) -> bool:
    """Return whether ``source`` is written as a file's path, and not as a module's name."""
    return source.endswith(".py") or "/" in source or os.sep in source


def load_module(source: str, *, beside_others: bool = False) -> ModuleType:
    """Import ``source``, or raise ``UsageError``. With ``beside_others``, the types loaded so far must stay usable."""
    with running_user_code(f"cannot import {source}"):
        if not is_path(source):
            _search_in(Path.cwd(), beside_others=beside_others)
            return importlib.import_module(source)
        # The shell leaves "~" alone inside brackets and quotes.
        file = Path(source).expanduser().resolve()
        if not file.is_file() or file.suffix != ".py":
            hint = did_you_mean(file.name, sorted(path.name for path in file.parent.glob("*.py")))
            raise UsageError(f"cannot import {source}: no such .py file{hint}")
        root = next(each for each in file.parents if not (each.name.isidentifier() and (each / "__init__.py").exists()))
        _search_in(root, beside_others=beside_others)
        # These come last, because a package may well have an openai.py of its own.
        sys.path.extend(folder for folder in (str(file.parent), str(Path.cwd())) if folder not in sys.path)
        # Under its own name, its relative imports work and its siblings share its classes.
        name = ".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__")
        spec = None if "." in file.stem or name == "__main__" else importlib.util.find_spec(name)
        if spec and spec.origin and Path(spec.origin).resolve() == file:
            return importlib.import_module(name)
        return _import_by_path(file)


def _import_by_path(file: Path) -> ModuleType:
    """Import a file whose own name leads elsewhere."""
    name = f"{file.stem.replace('.', '_')}_{zlib.crc32(bytes(file)):08x}"
    if name not in sys.modules and (spec := importlib.util.spec_from_file_location(name, file)) and spec.loader:
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


def _search_in(root: Path, *, beside_others: bool) -> None:
    """Let imports find the modules of ``root`` ahead of all others but the standard library, which we still need."""
    for other in _roots - {root}:
        for name in {path.stem for path in root.iterdir()} & {path.stem for path in other.iterdir()}:
            _forget(other / name, beside_others=beside_others)
    _roots.add(root)
    first = 1 + max(index for index, entry in enumerate(sys.path) if Path(entry).name in _STANDARD_FOLDERS)
    sys.path[first:] = [str(root), *(entry for entry in sys.path[first:] if entry != str(root))]
    importlib.invalidate_caches()


def _forget(rival: Path, *, beside_others: bool) -> None:
    """Free the name of a module or a package, if it was imported from this place."""
    modules = {name: module for name, module in sys.modules.items() if name.partition(".")[0] == rival.name}
    files = (str(getattr(module, "__file__", "")) for module in modules.values())
    if any(file.startswith((f"{rival}.py", f"{rival}{os.sep}")) for file in files):
        members = (member for module in modules.values() for member in vars(module).values())
        classes = (member for member in members if isinstance(member, type) and member.__module__ in modules)
        if beside_others and any(map(_has_late_annotations, classes)):
            raise UsageError(f"two modules are named {rival.name} and have annotations as text; rename one of them")
        for name in modules:
            del sys.modules[name]


def _has_late_annotations(cls: type) -> bool:
    """Say whether Pydantic has yet to resolve an annotation, for which it looks the module up by name."""
    inner = (each for each in vars(cls).values() if isinstance(each, type))
    if any(_has_late_annotations(each) for each in inner if each.__qualname__.startswith(f"{cls.__qualname__}.")):
        return True
    if getattr(cls, "__pydantic_complete__", False):
        return False
    return not inspect.get_annotations(cls).items() <= get_type_hints(cls, include_extras=True).items()
