"""The part of an unfinished string that can be shown."""

import re

from atomic_schemas.syntax.escapes import AmbiguousEscapeError, unescape
from atomic_schemas.syntax.strings import QuotedString

_HEX = "[0-9a-fA-F]"
_HIGH_SURROGATE = f"[dD][89abAB]{_HEX}{{2}}"
# An escape waits until it is whole; \f and \b also wait for the character that says what they mean.
_SETTLED = re.compile(
    rf"(?s)(?:[^\\]++|\\[^ufb]|\\[fb](?=.)|\\u{_HIGH_SURROGATE}\\u{_HEX}{{4}}"
    rf"|\\u(?!{_HIGH_SURROGATE}){_HEX}{{4}}|\\u(?=.{{10}}))*+"
)


class GrowingText:
    """Decodes each part of a string once, as it arrives."""

    def __init__(self, string: QuotedString) -> None:
        self.string = string
        self._text = ""
        self._parts_read = 0
        self._waiting = ""

    def text(self) -> str:
        parts = self.string.parts
        body = self._waiting + "".join(parts[self._parts_read :])
        self._parts_read = len(parts)
        if "\\" in body and (settled := _SETTLED.match(body)):
            body, self._waiting = _decoded(settled[0]), body[settled.end() :]
        self._text += body
        return self._text


def _decoded(body: str) -> str:
    try:
        return unescape(body)[0]
    except AmbiguousEscapeError:
        return body
