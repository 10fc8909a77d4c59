"""The starters that ``atomic-schemas new`` writes.

Each is a module of this package, so that the project's own checks cover it. What they share is in other modules
of it; a starter gets a copy of those in place of the import, and so depends on nothing internal.
"""

import re
import sys
from importlib.resources import files

KINDS = ("script", "extract", "chat", "analysis", "tool", "router", "pipeline")

_IMPORT = re.compile(r"^((?:from|import) ([\w.]+).*)\n", re.MULTILINE)


def starter(kind: str) -> str:
    """Return the text of a program that stands alone."""
    imports: dict[str, str] = {}
    docstring, [*shared, body] = _read(kind, imports)
    # In the order of isort in the user's project, where this package is a third party like any other.
    lines = sorted(imports, key=lambda line: (line.startswith("from"), imports[line]))
    standard = [line for line in lines if imports[line].partition(".")[0] in sys.stdlib_module_names]
    header = "\n".join([docstring, *standard, "", *(line for line in lines if line not in standard)])
    # A template ends with its program, which reads best after everything that it calls.
    definitions, main, program = body.partition("def main(")
    gap = "\n\n\n" if definitions.startswith(("class ", "def ")) else "\n\n"
    return f"{header}{gap}{definitions}" + "\n\n\n".join([*shared, f"{main}{program}\n"])


def _read(name: str, imports: dict[str, str]) -> tuple[str, list[str]]:
    """Return a module's docstring, and its code after that of the shared modules. Add each public import's module."""
    source = files(__name__).joinpath(f"{name}.py").read_text(encoding="utf-8")
    docstring, *_, body = _IMPORT.split(source)
    shared = []
    for line, module in _IMPORT.findall(source):
        if module.startswith(__name__):
            shared += _read(module.rpartition(".")[2], imports)[1]
        else:
            imports[line] = module
    return docstring.removesuffix("\n"), [*shared, body.strip()]
