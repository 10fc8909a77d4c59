"""Keeping apart the modules of two folders that have the same names, as an old and a new checkout do."""

import hashlib
import importlib
import importlib.util
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType

_folders_used: set[Path] = set()


@contextmanager
def own_siblings(folder: Path) -> Iterator[None]:
    """Let imports find the modules of ``folder``, even where another folder's already have their names.

    The latecomers get private names. The names that are taken go back to their owners afterwards, since Pydantic looks
    a class's module up by name whenever it resolves an annotation.
    """
    clashes = {name: path for name in _names_from(_folders_used - {folder}) if (path := _module_in(folder, name))}
    _folders_used.add(folder)
    hidden = _take_modules(clashes)
    finder = _Redirect(clashes)
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        _take_modules(clashes)
        sys.modules.update(hidden)


def import_privately(path: Path) -> ModuleType:
    """Import a file or a package's folder under a name that no other path has."""
    name = f"{path.stem.replace('.', '_')}_{hashlib.sha256(bytes(path)).hexdigest()[:8]}"
    if name in sys.modules:
        return sys.modules[name]
    file = path / "__init__.py" if path.is_dir() else path
    spec = importlib.util.spec_from_file_location(name, file) if file.is_file() else None
    if spec is None:
        spec = ModuleSpec(name, None)
        spec.submodule_search_locations = [str(path)]
    # Dataclasses and forward references look the module up by its name, even while it is running.
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    try:
        if spec.loader is not None:
            spec.loader.exec_module(module)
    except BaseException:
        del sys.modules[name]
        raise
    return module


class _Redirect(MetaPathFinder, Loader):
    """Answers the import of a clashing name with the module that has a private one."""

    def __init__(self, paths: dict[str, Path]) -> None:
        self._paths = paths

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        return ModuleSpec(name, self) if name.partition(".")[0] in self._paths else None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        top, dot, rest = name.partition(".")
        # A circular import must find the real module, however incomplete, and not this empty one.
        del sys.modules[name]
        sys.modules[name] = importlib.import_module(import_privately(self._paths[top]).__name__ + dot + rest)


def _names_from(folders: set[Path]) -> set[str]:
    """Return the top-level names under which modules were imported from ``folders``."""
    names = set()
    starts = tuple(f"{folder}{os.sep}" for folder in folders)
    for name, module in list(sys.modules.items()) if folders else ():
        top = name.partition(".")[0]
        file = str(getattr(module, "__dict__", {}).get("__file__"))
        if file.startswith(starts) and any(
            file == f"{start}{top}.py" or file.startswith(f"{start}{top}{os.sep}") for start in starts
        ):
            names.add(top)
    return names


def _module_in(folder: Path, name: str) -> Path | None:
    package, file = folder / name, folder / f"{name}.py"
    if file.is_file() and not (package / "__init__.py").is_file():
        return file
    return package if package.is_dir() else None


def _take_modules(tops: dict[str, Path]) -> dict[str, ModuleType]:
    return {name: sys.modules.pop(name) for name in list(sys.modules) if name.partition(".")[0] in tops}
