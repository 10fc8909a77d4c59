"""Whose code a function or a class is. The user's is read; ours has a version; a library's has only its name."""

import sys
import sysconfig
from collections.abc import Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec, resolve_name
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

OURS = "atomic_schemas"
VERSIONS = {
    **dict.fromkeys(("exactly_one_of", "ordered", "product_of", "refers_to", "required_if", "sum_of", "unique_by"), 2),
    **dict.fromkeys(("_check_web_url", "_to_currency_code", "_to_time_zone", "_read_written_amount"), 2),
    **dict.fromkeys(("_check_against_sources", "_check_sourced", "_check_sums"), 2),
}
"""The version of each of our validators, by its name, if that is not 1. Raise it when it treats a value differently."""

_LIBRARY_FOLDERS = {"site-packages", "dist-packages"}
_NEVER_THE_USERS = {OURS, "pydantic", "pydantic_core", *sys.stdlib_module_names}


class Project:
    """The user's code: the packages that define ``schemas``, even if installed, and all that is not installed."""

    def __init__(self, schemas: Iterable[Any]) -> None:
        classes = [each for each in schemas if isinstance(each, type) and package_of(each) not in _NEVER_THE_USERS]
        self._packages = set(map(package_of, classes))
        homes = (_home(sys.modules.get(each.__module__)) for each in classes)
        self._folders = sorted({str(home) for home in homes if home and home != home.parent}, reverse=True)

    def owns(self, thing: Any) -> bool:
        """Say whether a function, a class or a module is the user's."""
        package = package_of(thing)
        if package in self._packages:
            return True
        if isinstance(thing, FunctionType):
            file = thing.__globals__.get("__file__")
        else:
            module = thing if isinstance(thing, ModuleType) else sys.modules.get(thing.__module__)
            file = getattr(module, "__file__", None)
        return package != OURS and (not _is_installed(file) if file else package not in _NEVER_THE_USERS)

    def module_named(self, name: str, importer: FunctionType) -> ModuleType | None:
        """Import what a function would when it runs, if that is a module of the user's."""
        try:
            name = resolve_name(name, importer.__globals__.get("__package__"))
            package = name.partition(".")[0]
            spec = None if package in _NEVER_THE_USERS else find_spec(package)
            places = [spec.origin, *(spec.submodule_search_locations or ())] if spec else []
            is_own = package in self._packages or any(place and not _is_installed(place) for place in places)
            return import_module(name) if is_own else None
        except (ImportError, ValueError):
            return None

    def portable(self, text: str) -> str:
        """Return a text without the folder that the project is checked out in."""
        return next((text.removeprefix(folder) for folder in self._folders if text.startswith(folder)), text)


def module_of(thing: Any) -> str:
    """Return the name of the module that holds the code, which for a wrapper is not its ``__module__``."""
    if isinstance(thing, FunctionType):
        return str(thing.__globals__.get("__name__"))
    return thing.__name__ if isinstance(thing, ModuleType) else str(getattr(thing, "__module__", ""))


def package_of(thing: Any) -> str:
    return module_of(thing).partition(".")[0]


def is_third_party(function: FunctionType) -> bool:
    """Say whether a function that is not the user's is none of Python's, Pydantic's or ours."""
    return package_of(function) not in _NEVER_THE_USERS


def _home(module: ModuleType | None) -> Path | None:
    """Return the folder from which a module is imported. Its package may have no file that shows it."""
    if module is None or (file := getattr(module, "__file__", None)) is None:
        return None
    folders = Path(file).parents
    return folders[min(module.__name__.count(".") + hasattr(module, "__path__"), len(folders) - 1)]


@cache
def _is_installed(file: str) -> bool:
    path = Path(file)
    return not _LIBRARY_FOLDERS.isdisjoint(path.parts) or path.is_relative_to(sysconfig.get_path("stdlib"))
