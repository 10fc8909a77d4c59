"""Texts that are likely to match a regular expression."""

import importlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from operator import itemgetter
from typing import Any

# The standard library has no public parser for patterns. All that it yields here is validated before it is used.
_parser = importlib.import_module("re._parser")

_CHARACTERS = "a0A z9Z_-.@/:+"
_REPEATS = (0, 1, 3, 12)
_LONGEST_TEXT = 10_000

type Choose = Callable[[Sequence[Any]], Any]


def matching_texts(pattern: str) -> list[str]:
    """Return a few texts for ``pattern``, always the same."""
    texts = [matching_text(pattern, itemgetter(end), repeats) for repeats in _REPEATS for end in (0, -1)]
    # A pattern is searched for, so unless it is anchored, anything may surround a match.
    return list(dict.fromkeys([*texts, f"{texts[0]}!", f"!{texts[0]}"]))


def matching_text(pattern: str, choose: Choose, repeats: int) -> str:
    """Return a text for ``pattern``; an empty one if Python cannot read it.

    ``choose`` picks a branch, a character or a count. A repeat aims at a count from half of ``repeats`` to all of it.
    """
    writer = _Writer(choose)
    try:
        writer.write(_parser.parse(pattern), repeats)
    except (re.error, FutureWarning):
        return ""
    return writer.text


@dataclass
class _Writer:
    choose: Choose
    text: str = ""
    groups: dict[int, str] = field(default_factory=dict)

    def write(self, nodes: Iterable[tuple[Any, Any]], repeats: int) -> None:
        for operation, argument in nodes:
            self._write_node(operation.name, argument, repeats)

    def _write_node(self, operation: str, argument: Any, repeats: int) -> None:
        match operation:
            case "LITERAL":
                self.text += chr(argument)
            case "ANY" | "NOT_LITERAL":
                self.text += "b" if argument == ord("a") else "a"
            case "IN":
                self.text += self.choose(_members(argument) or [""])
            case "BRANCH":
                self.write(self.choose(argument[1]), repeats)
            case "ATOMIC_GROUP":
                self.write(argument, repeats)
            case "ASSERT" if self.choose((True, False)):  # What a look-around asks for may or may not come anyway.
                self.write(argument[1], repeats=0)
            case "SUBPATTERN":
                start = len(self.text)
                self.write(argument[-1], repeats)
                self.groups[argument[0]] = self.text[start:]
            case "GROUPREF":
                self.text += self.groups.get(argument, "")
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                fewest, most, nodes = argument
                count = min(max(fewest, self.choose(range(repeats // 2, repeats + 1))), most, _LONGEST_TEXT)
                for _ in range(count):
                    if len(self.text) < _LONGEST_TEXT:
                        self.write(nodes, max(repeats // count, min(repeats, 2)))


def _members(items: list[tuple[Any, Any]]) -> list[str]:
    """Return some of the characters of a class."""
    candidates = dict.fromkeys([*_CHARACTERS, *(chr(code) for item in items for code in _ends(*item))])
    is_negated = items[0][0].name == "NEGATE"
    return [char for char in candidates if any(_is_in(char, *item) for item in items) != is_negated]


def _ends(operation: Any, argument: Any) -> tuple[int, ...]:
    return tuple({"LITERAL": (argument,), "RANGE": argument}.get(operation.name, ()))


def _is_in(char: str, operation: Any, argument: Any) -> bool:
    if operation.name == "CATEGORY":
        name: str = argument.name.removeprefix("CATEGORY_")
        found = {"DIGIT": char.isdigit(), "SPACE": char.isspace(), "WORD": char.isalnum() or char == "_"}
        return found.get(name.removeprefix("NOT_"), False) != name.startswith("NOT_")
    ends = _ends(operation, argument)
    return bool(ends) and ends[0] <= ord(char) <= ends[-1]
