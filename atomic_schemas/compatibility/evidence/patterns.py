"""Texts that are likely to match a regular expression."""

import importlib
import re
from collections.abc import Iterable
from typing import Any

# The standard library has no public parser for patterns. All that it yields here is validated before it is used.
_parser = importlib.import_module("re._parser")

_CHARACTERS = "a0A z9Z_-.@/:+"
_REPEATS = (0, 1, 3, 12)
_LONGEST_REPEAT = 1000


def matching_texts(pattern: str) -> list[str]:
    """Return a few texts for ``pattern``, or none if Python cannot read it."""
    try:
        tree = _parser.parse(pattern)
    except (re.error, FutureWarning):
        return []
    texts = [_text(tree, repeats, pick) for repeats in _REPEATS for pick in (0, -1)]
    # A pattern is searched for, so unless it is anchored, anything may surround a match.
    return list(dict.fromkeys([*texts, f"{texts[0]}!", f"!{texts[0]}"]))


def _text(nodes: Iterable[tuple[Any, Any]], repeats: int, pick: int) -> str:
    return "".join(_piece(operation.name, argument, repeats, pick) for operation, argument in nodes)


def _piece(operation: str, argument: Any, repeats: int, pick: int) -> str:
    match operation:
        case "LITERAL":
            return chr(argument)
        case "ANY" | "NOT_LITERAL":
            return "b" if argument == ord("a") else "a"
        case "IN":
            candidates = [*_CHARACTERS, *(chr(code) for item in argument for code in _ends(*item))]
            is_negated = argument[0][0].name == "NEGATE"
            inside = [char for char in candidates if any(_is_in(char, *item) for item in argument) != is_negated]
            return inside[pick] if inside else ""
        case "BRANCH":
            return _text(argument[1][pick], repeats, pick)
        case "SUBPATTERN":
            return _text(argument[-1], repeats, pick)
        case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
            fewest, most, nodes = argument
            return _text(nodes, min(repeats, 1), pick) * min(max(fewest, repeats), most, _LONGEST_REPEAT)
    return ""


def _ends(operation: Any, argument: Any) -> tuple[int, ...]:
    return tuple({"LITERAL": (argument,), "RANGE": argument}.get(operation.name, ()))


def _is_in(char: str, operation: Any, argument: Any) -> bool:
    if operation.name == "CATEGORY":
        name: str = argument.name.removeprefix("CATEGORY_")
        found = {"DIGIT": char.isdigit(), "SPACE": char.isspace(), "WORD": char.isalnum() or char == "_"}
        return found.get(name.removeprefix("NOT_"), False) != name.startswith("NOT_")
    ends = _ends(operation, argument)
    return bool(ends) and ends[0] <= ord(char) <= ends[-1]
