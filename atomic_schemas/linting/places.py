"""Finds the line on which a class or a field is written."""

import ast
import sys
import tokenize
from collections.abc import Iterator
from typing import NamedTuple

from atomic_schemas.linting.classes import written_class


class Place(NamedTuple):
    file: str | None = None
    line: int | None = None


class Places:
    """Reads each source file once. A class made at run time has no line."""

    def __init__(self) -> None:
        self._classes: dict[str, dict[str, ast.ClassDef]] = {}

    def of_class(self, cls: type) -> Place:
        file, node = self._definition(cls)
        return Place(file, node.lineno) if node else Place()

    def of_field(self, cls: type, name: str) -> Place | None:
        """Return where a field is declared, which may be in a base class."""
        for base in (*cls.__mro__, *getattr(cls, "__orig_bases__", ())):
            file, node = self._definition(base) if isinstance(base, type) else (None, None)
            for line in reversed(node.body if node else ()):
                if isinstance(line, ast.AnnAssign) and isinstance(line.target, ast.Name) and line.target.id == name:
                    return Place(file, line.lineno)
        return None

    def _definition(self, cls: type) -> tuple[str | None, ast.ClassDef | None]:
        cls = written_class(cls)
        file = getattr(sys.modules.get(cls.__module__), "__file__", None)
        if file is None:
            return None, None
        if file not in self._classes:
            self._classes[file] = _read_classes(file)
        return file, self._classes[file].get(cls.__qualname__)


def place_of_function(function: object) -> Place:
    code = getattr(function, "__code__", None)
    return Place(code.co_filename, code.co_firstlineno) if code else Place()


def _read_classes(file: str) -> dict[str, ast.ClassDef]:
    try:
        with tokenize.open(file) as source:
            return dict(_classes_under(ast.parse(source.read()), ""))
    except (OSError, SyntaxError, ValueError):
        # The module is compiled, or its file has changed since it was imported.
        return {}


def _classes_under(node: ast.AST, prefix: str) -> Iterator[tuple[str, ast.ClassDef]]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.ClassDef):
            yield prefix + child.name, child
            yield from _classes_under(child, f"{prefix}{child.name}.")
        elif isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef):
            yield from _classes_under(child, f"{prefix}{child.name}.<locals>.")
        elif not isinstance(child, ast.expr):
            yield from _classes_under(child, prefix)
