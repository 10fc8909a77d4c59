"""Whether a quotation really occurs in a text."""

import re
import unicodedata

_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")

# A letter or digit of a script that puts spaces between words. Thai to Khmer, and the scripts of East Asia, do not.
_WORD_CHAR = re.compile(r"[^\W_\u0e00-\u109f\u1780-\u17ff\u2e80-\U0010ffff]")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")


def occurs_in(quote: str, text: str) -> bool:
    """Return whether ``quote`` is in ``text`` word for word, apart from spacing and the style of quotation marks.

    It may not start or end inside a word or a number: "safe" is not in "unsafe", nor "5%" in "1.5%".
    """
    quote, text = _without_typography(quote), _without_typography(text)
    start = text.find(quote)
    while start >= 0:
        if _is_boundary(text, start) and _is_boundary(text, start + len(quote)):
            return True
        start = text.find(quote, start + 1)
    return False


def _without_typography(text: str) -> str:
    # NFC and not NFKC, which would turn 10² into 102.
    return " ".join(unicodedata.normalize("NFC", text).translate(_STRAIGHT_QUOTES).split())


def _is_boundary(text: str, position: int) -> bool:
    inside_word = position > 0 and _WORD_CHAR.match(text, position - 1) and _WORD_CHAR.match(text, position)
    return not inside_word and not _INSIDE_NUMBER.match(text, position)
