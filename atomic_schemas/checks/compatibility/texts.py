"""Texts in a format, or for a regular expression: what counterexamples, `sample` and messages are made from."""

import importlib
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import lru_cache
from operator import itemgetter
from typing import Any

COMMON_FORMATS = (
    *("uri", "country", "email", "date", "digits", "currency", "phone", "iban", "vat", "language", "zone"),
    *("ipv4", "date-time", "base64"),
)
"""What a validator that refuses plain words may be asking for."""

_FIRST_MOMENT = datetime(2024, 1, 2, 3, 4, 5)
_TEXTS = {
    "date": "{moment:%Y-%m-%d}",
    "date-time": "{moment:%Y-%m-%dT%H:%M:%S}Z",
    "time": "{moment:%H:%M:%S}Z",
    "partial-time": "{moment:%H:%M:%S}",
    "duration": "PT{small}H",
    **dict.fromkeys(("email", "idn-email"), "{word}@example.com"),
    **dict.fromkeys(("hostname", "host-name", "idn-hostname"), "{word}.example.com"),
    **dict.fromkeys(("uri", "url", "iri", "uri-reference", "iri-reference"), "https://example.com/{word}"),
    "uri-template": "https://example.com/{{{word}}}",
    **dict.fromkeys(("ipv4", "ip-address", "ipvanyaddress"), "192.0.2.{small}"),
    "ipv6": "2001:db8::{small}",
    **{f"uuid{version}": f"12345678-1234-{version or 4}234-8234-{{number:012x}}" for version in ("", *range(1, 9))},
    "json-pointer": "/{word}",
    "relative-json-pointer": "1/{word}",
    "json-string": '"{word}"',
    **dict.fromkeys(("base64", "byte"), "YQ== Yg== Yw== ZA=="),
    "country": "US BR DE IN JP KE",
    "digits": "{moment:%j%M}",
    "currency": "USD BRL EUR INR JPY",
    "phone": "+4420794600{small:02}",  # A range that is kept for fiction.
    "iban": "GB82WEST12345698765432",
    "vat": "DE123456788",
    "language": "en de hi ja pt-BR",
    "zone": "Africa/Nairobi America/Lima Asia/Tokyo Europe/Paris",
}
# The standard library has no public parser for patterns. All that it yields here is validated before it is used.
_parser = importlib.import_module("re._parser")
_compiler = importlib.import_module("re._compiler")

_CHARACTERS = "a0A z9Z_-.@/:+"
_REPEATS = (0, 1, 3, 12)
_LONGEST_TEXT = 10_000

type Choose = Callable[[Sequence[Any]], Any]


def text_in_format(form: str, number: int = 0, word: str = "name") -> str:
    """Return one of many texts in a format, or an empty one if the format is not known."""
    choices = _TEXTS.get(form, "").split(" ")
    moment = _FIRST_MOMENT + timedelta(minutes=number)
    return choices[number % len(choices)].format(moment=moment, number=number, small=number % 99 + 1, word=word)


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
                self.text += self.choose(_members(*argument) or [""])
            case "BRANCH":
                self.write(self.choose(argument[1]), repeats)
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


@lru_cache
def _members(*items: tuple[Any, Any]) -> list[str]:
    """Return some of the characters of a class."""
    ends = [code for operation, each in items for code in {"LITERAL": [each], "RANGE": each}.get(operation.name, ())]
    pattern = _compiler.compile(_parser.SubPattern(_parser.State(), [(_parser.IN, items)]))
    return list(filter(pattern.match, dict.fromkeys([*_CHARACTERS, *map(chr, ends)])))
