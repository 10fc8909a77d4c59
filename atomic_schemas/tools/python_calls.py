"""Calls that are written as Python, such as ``[add(a=1, b=2), now()]``. The text is read and never run."""

import ast
import re

from atomic_schemas.tools.spellings import Call

_FENCE = re.compile(r"\A```\w*+|```\Z")
_START = re.compile(r"\[?\s*+(?P<name>[A-Za-z_]\w*+)\(\s*+(?P<keyword>\w++\s*+=)?")


def read_python_calls(text: str) -> list[Call]:
    """Return the calls that make up the whole of ``text``; none if it is anything else."""
    code = _FENCE.sub("", text).strip()
    if not (start := _START.match(code)):
        return []
    try:
        statements = ast.parse(code).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return [Call(start["name"]).refused("invalid", "This is not a complete call")] if start["keyword"] else []
    values = [each.value if isinstance(each, ast.Expr) else each for each in statements]
    nodes = [node for value in values for node in (value.elts if isinstance(value, ast.List) else [value])]
    calls = [_read(ast.unparse(node.func), node) for node in nodes if isinstance(node, ast.Call)]
    return calls if len(calls) == len(nodes) else []


def _read(name: str, node: ast.Call) -> Call:
    keys = [keyword.arg for keyword in node.keywords]
    if node.args or None in keys or len(set(keys)) < len(keys):
        return Call(name).refused("invalid", "Give each argument once, by its name")
    try:
        return Call(name, {keyword.arg: ast.literal_eval(keyword.value) for keyword in node.keywords})
    except (ValueError, TypeError):
        return Call(name).refused("invalid", "Arguments must be plain values, not expressions")
