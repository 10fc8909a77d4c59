"""The starters that ``atomic-schemas new`` writes.

Each is a module of this package, so that the project's own checks cover it. What they share is in ``connection``;
a starter gets a copy of that in place of the import, and so depends on nothing internal.
"""

import ast
import sys
from importlib.resources import files

KINDS = ("chat", "analysis", "tool", "router", "pipeline")

type _Import = ast.Import | ast.ImportFrom

_SHARED = "connection"


def starter(kind: str) -> str:
    """Return the text of a program that stands alone."""
    docstring, imports, body = _parts(kind)
    _, shared_imports, shared_body = _parts(_SHARED)
    # A template ends with its program, which reads best after everything that it calls.
    definitions, main, program = body.partition("def main(")
    header = f"{docstring}\n\n{_import_block(imports | shared_imports)}"
    gap = "\n\n\n" if definitions.startswith(("class ", "def ")) else "\n\n"
    return f"{header}{gap}{definitions}{shared_body}\n\n\n{main}{program}\n"


def _parts(name: str) -> tuple[str, dict[str, _Import], str]:
    """Return a module's docstring, its public imports by their text, and all that follows them."""
    source = files(__name__).joinpath(f"{name}.py").read_text(encoding="utf-8")
    lines = source.splitlines()
    docstring, *statements = ast.parse(source).body
    imports = [node for node in statements if isinstance(node, ast.Import | ast.ImportFrom)]

    # Whole lines, which keep a comment for the type checker.
    def text_of(node: ast.stmt) -> str:
        return "\n".join(lines[node.lineno - 1 : node.end_lineno])

    public = {text_of(node): node for node in imports if _module(node) != f"{__name__}.{_SHARED}"}
    return text_of(docstring), public, "\n".join(lines[imports[-1].end_lineno :]).strip()


def _import_block(imports: dict[str, _Import]) -> str:
    """Order imports as isort would in the user's project, where this package is a third party like any other."""
    standard: list[str] = []
    installed: list[str] = []
    for text, node in sorted(imports.items(), key=lambda item: (isinstance(item[1], ast.ImportFrom), _module(item[1]))):
        (standard if _package(node) in sys.stdlib_module_names else installed).append(text)
    return "\n".join([*standard, "", *installed])


def _module(node: _Import) -> str:
    return node.names[0].name if isinstance(node, ast.Import) else node.module or ""


def _package(node: _Import) -> str:
    return _module(node).partition(".")[0]
