"""What a closing bracket of the wrong kind stands for. Only the brackets that follow it can tell."""

import re
from typing import Literal

from atomic_schemas.reading.syntax.source import Source
from atomic_schemas.reading.syntax.tokens import END_OF_DATA, ONE_LINE_STRING

type Mistake = Literal["swapped", "omitted", "extra"]
"""The wrong closer takes the place of the right one, or comes where that was left out, or is one too many."""

_DATA = re.compile(rf"""(?:[^"'`~<]++|"(?:[^"\\]++|\\(?s:.))*+"|(?!{END_OF_DATA}).)*+""")
_STRINGS = re.compile(rf'"(?:[^"\\]++|\\(?s:.))*+"|{ONE_LINE_STRING}')


def find_mistake(source: Source, depth: int) -> Mistake:
    """Return the mistake that balances the brackets from here to the end of the data, with ``depth`` of them open."""
    data = match[0] if (match := _DATA.match(source.text, source.pos)) else ""
    source.count_rereading(len(data))
    brackets = _STRINGS.sub("", data)
    closers = sum(map(brackets.count, "}])")) - sum(map(brackets.count, "{[("))
    return "swapped" if closers == depth else "omitted" if closers < depth else "extra"
