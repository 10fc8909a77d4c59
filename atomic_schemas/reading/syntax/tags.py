"""An answer written as XML tags, one for each field."""

import html
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

_NAME = r"[^\W\d][\w.-]{0,80}+"
# An attribute would be lost.
_OPENER = re.compile(rf"<(?P<name>{_NAME}) ?(?P<empty>/)?>")
_ANY_TAG = re.compile(rf"</?{_NAME}[ :=/>]")
_SPACE = re.compile(r"\s*+")
_CDATA = re.compile(r"(?s)<!\[CDATA\[(.*)\]\]>")
_ENTITY = re.compile(r"&(?:amp|lt|gt|quot|apos|#\d{1,7}|#x[0-9a-fA-F]{1,6});")
_ITEM_TAGS = frozenset({"item", "li"})
# Each level is searched again, and a reply of this kind is short.
_LONGEST_REPLY = 200_000
_DEEPEST = 12


class _Element(NamedTuple):
    name: str
    content: str
    end: int


def read_tags(text: str) -> tuple[dict[str, Any], str, str] | None:
    """Return what the one run of elements spells, and the text before and after it. None if any tag is outside it."""
    if "</" not in text or len(text) > _LONGEST_REPLY:
        return None
    first = _ANY_TAG.search(text)
    elements = list(_elements(text, first.start())) if first else []
    if not (first and elements) or "<" in (after := text[elements[-1].end :]):
        return None
    return _members(elements, 0), text[: first.start()], after


def _elements(text: str, pos: int) -> Iterator[_Element]:
    while opener := _OPENER.match(text, space.end() if (space := _SPACE.match(text, pos)) else pos):
        tag = opener["name"]
        closer = "" if opener["empty"] else f"</{tag}>"
        end = text.find(closer, opener.end())
        content, pos = text[opener.end() : end], end + len(closer)
        # An element that holds its own opener may have lost its closer.
        if end < 0 or any(f"<{tag}{following}" in content for following in " =>"):
            return
        yield _Element(tag, content, pos)


def _children(parent: _Element) -> list[_Element]:
    """Return the elements in ``parent``, if it holds nothing else."""
    children = list(_elements(parent.content, 0))
    return children if children and not parent.content[children[-1].end :].strip() else []


def _members(elements: list[_Element], depth: int) -> dict[str, Any]:
    """A name that is repeated gives a list."""
    counts = Counter(each.name for each in elements)
    members: dict[str, Any] = {}
    for element in elements:
        if counts[element.name] > 1:
            members.setdefault(element.name, []).append(_value(element, depth))
        else:
            members[element.name] = _value(element, depth)
    return members


def _value(element: _Element, depth: int) -> Any:
    content = element.content
    if cdata := _CDATA.fullmatch(content.strip()):
        return cdata[1]
    if not (children := _children(element) if depth < _DEEPEST else []):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), content.strip())
    name = children[0].name
    names_items = len(children) > 1 or name in _ITEM_TAGS or element.name in (f"{name}s", f"{name}es")
    if names_items and all(child.name == name for child in children):
        return [_value(child, depth + 1) for child in children]
    return _members(children, depth + 1)
