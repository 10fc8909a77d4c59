"""Finding words in a text, apart from case, spacing and punctuation.

Both sides are folded down to their letters and digits, so that the search itself is ``str.find``. Each hit is then
checked in the original text, for what folding dropped and yet bears on the meaning.
"""

import re
import unicodedata
from array import array
from bisect import bisect_right
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate, islice

type Range = tuple[int, int]
"""Where a passage starts and ends in the original text."""

# Case folding keeps the Turkish i's apart, and Unicode counts the last two, an apostrophe and a filler, as letters.
_SPECIAL_FOLDS = {"&": "and", "İ": "i", "ı": "i", "\u02bc": "", "\u0640": ""}
_VARIATION_SELECTOR = re.compile("[\ufe00-\ufe0f\U000e0100-\U000e01ef]")
# Thai to Khmer, and the scripts of East Asia, put no spaces between words, or none before a particle.
_UNSPACED_SCRIPT = re.compile("[\u0e00-\u11ff\u1780-\u17ff\u2e80-\ufaff\uff66-\uffdc\U00020000-\U0003ffff]")
_INSIDE_NUMBER = re.compile(r"(?<=\d)[.,]\d|(?<=\d[.,])\d")

LINE_END_HYPHEN = re.compile(r"[-\u2010\u00ad][ \t]*\r?\n\s*|\u00ad")
"""Where a typesetter may have broken a word."""

_LONGEST_BREAK = 40
DASH = re.compile("[-\u2010-\u2015\u2212]")
_MINUS = re.compile(r"[\s(][-\u2212]\Z")
_DIGIT_RUN = re.compile(r"\d+(?:(?:[^\w&]|_)+\d+)*")
_THOUSANDS = re.compile(r"\d{1,3}(?:[.,'’ \u00a0\u202f]\d{3})+")
_MARK_BETWEEN_DIGITS = re.compile(r"(?<=\d)[.,](?=\d)|[-/:]")
_ONE_DECIMAL_MARK = re.compile(r"[^.,]*\d[.,]\d[^.,]*")
# From the length of a postcode on, digits are a reference, whose grouping is a matter of taste.
_SHORTEST_REFERENCE = 5

_MARKDOWN = re.compile(
    r"(?m)(?<![0-9A-Za-z*_])(\*{1,3}|_{1,3}|`)(?=[^\s*_])(?P<text>[^*`]{1,2000}?)(?<=\S)\1(?![0-9A-Za-z])"
    r"|\[(?P<label>[^][]{1,500})\]\([^()\s]{1,2000}\)|^ {0,3}(?:>+|#{1,6}) "
)

_PIECES, _SHORTEST_PIECE, _HITS_PER_PIECE = 4, 3, 40
_LEAST_SIMILARITY = 60


class Words:
    """A text that is prepared for searching."""

    def __init__(self, text: str) -> None:
        self.text = text
        pieces = list(map(_fold_character, text))
        self._folded = "".join(pieces)
        self._ends = array("I", accumulate(map(len, pieces)))

    def find(self, words: str) -> Iterator[Range]:
        """Yield each passage that says ``words``, from its first letter or digit to its last."""
        wanted = fold(words)
        if not wanted:
            # Signs alone, such as a currency's, are looked for as they are.
            hits = re.finditer(re.escape(words.strip()), self.text) if words.strip() else ()
            yield from (hit.span() for hit in hits)
            return
        for position in self._positions(wanted):
            start, end = self._original(position, position + len(wanted))
            is_whole = self._is_boundary(start) and self._is_boundary(end) and fold(self.text[start:end]) == wanted
            if is_whole and self._agrees(words, start, end):
                yield start, end

    def nearest(self, words: str) -> tuple[float, Range] | None:
        """Return the passage that is most like ``words``, after its likeness from 0 to 100. It is for feedback."""
        from rapidfuzz.fuzz import ratio  # Only a refusal needs it.

        # A near miss has some piece in common with the words, which spares comparing them with the whole text.
        wanted = fold(words)
        size = max(len(wanted) // _PIECES, min(_SHORTEST_PIECE, len(wanted) // 2), 1)
        starts = {
            max(position - offset, 0)
            for offset in range(0, len(wanted) - size + 1, size)
            for position in islice(self._positions(wanted[offset : offset + size]), _HITS_PER_PIECE)
        }
        scores = {start: ratio(wanted, self._folded[start : start + len(wanted)]) for start in sorted(starts)}
        best = max(scores, key=scores.__getitem__, default=None)
        if best is None or scores[best] < _LEAST_SIMILARITY:
            return None
        return scores[best], self._original(best, min(best + len(wanted), len(self._folded)))

    def surroundings(self, start: int, end: int) -> tuple[str, str]:
        """Return the spacing and punctuation on each side of a passage, as far as the next letter or digit."""
        before, after = start, end
        while before > 0 and not _fold_character(self.text[before - 1]):
            before -= 1
        while after < len(self.text) and not _fold_character(self.text[after]):
            after += 1
        return self.text[before:start], self.text[end:after]

    def _positions(self, folded: str) -> Iterator[int]:
        position = self._folded.find(folded)
        while position >= 0:
            yield position
            position = self._folded.find(folded, position + 1)

    def _original(self, start: int, end: int) -> Range:
        return bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1

    def _is_boundary(self, position: int) -> bool:
        """Say whether a passage may start or end here: "safe" is not in "unsafe", nor "5%" in "1.5%"."""
        text = self.text
        if not 0 < position < len(text):
            return True
        before, after = text[position - 1], text[position]
        if (_is_mark(after) and _fold_character(before)) or (_is_in_spaced_word(before) and _is_in_spaced_word(after)):
            return False
        return not _INSIDE_NUMBER.match(text, position) and not self._is_in_broken_word(position)

    def _is_in_broken_word(self, position: int) -> bool:
        text = self.text
        for hyphen in LINE_END_HYPHEN.finditer(text, max(position - _LONGEST_BREAK, 1), position + _LONGEST_BREAK):
            if position in hyphen.span():
                return text[hyphen.start() - 1].isalpha() and text[hyphen.end() : hyphen.end() + 1].islower()
        return False

    def _agrees(self, words: str, start: int, end: int) -> bool:
        """Say whether a passage with the letters and digits of ``words`` has their signs and their numbers too."""
        passage = self.text[start:end]
        before, after = self.surroundings(start, end)
        if passage[-1].isdecimal() and after[:1].isnumeric() and after[0] not in words:
            return False  # "10" is not in "10²", nor "1" in "1½".
        gaps = zip(gaps_in(f" {words}"), gaps_in(before + passage + after), [*fold(words), ""], strict=True)
        runs = zip(_DIGIT_RUN.findall(words), _DIGIT_RUN.findall(passage), strict=False)
        return all(_has_signs(*gap) for gap in gaps) and all(_is_same_number(*pair) for pair in runs)


def fold(text: str) -> str:
    """Return the letters and digits of ``text``, in one case and one Unicode form."""
    return "".join(map(_fold_character, text))


def without_markdown(text: str) -> str:
    """Return ``text`` without the marks of emphasis, code, headings and quotations, and without its links' targets."""
    return _MARKDOWN.sub(lambda marked: without_markdown(marked["text"] or marked["label"] or ""), text)


def gaps_in(text: str) -> list[str]:
    """Return what folding drops before each character that it gives, and after the last."""
    gaps = [""]
    for character in text:
        if folded := _fold_character(character):
            gaps += [""] * len(folded)
        else:
            gaps[-1] += character
    return gaps


def comparable(text: str) -> str:
    """Return a key that two texts share if they differ only in case, spacing and punctuation that means nothing."""
    folded, key = fold(text), []
    for before, gap, after in zip(["", *folded], gaps_in(f" {text}"), [*folded, ""], strict=True):
        parts_digits = gap and before.isdecimal() and after.isdecimal()
        key += [*_signs(gap, after), (_plain("".join(gap.split())) or " ") if parts_digits else "", after]
    return "".join(key)


@lru_cache(maxsize=1 << 14)
def _fold_character(character: str) -> str:
    if character in _SPECIAL_FOLDS:
        return _SPECIAL_FOLDS[character]
    if character.isdecimal():
        return str(int(character))
    if not (character.isalpha() or _is_mark(character) or unicodedata.category(character) == "Nl"):
        return ""
    # Only letters get here, so 10² does not become 102.
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return decomposed.replace(" ", "")


def _is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] == "M" and not _VARIATION_SELECTOR.match(character)


@lru_cache(maxsize=1 << 14)
def _is_in_spaced_word(character: str) -> bool:
    return character != "&" and bool(_fold_character(character)) and not _UNSPACED_SCRIPT.match(character)


def _signs(gap: str, following: str) -> list[str]:
    """Return what has a meaning of its own in a gap: the signs of "C++", "C#", "€5", "5%", "10²", "-5" and "A-"."""
    signs = [_plain(each) for each in gap if _is_sign(each)]
    if gap.startswith("#") and not following.isdecimal():
        signs.append("#")
    if (following.isdecimal() and _MINUS.search(gap)) or (not following and DASH.fullmatch(gap)):
        signs.append("-")
    return signs


def _plain(signs: str) -> str:
    return DASH.sub("-", unicodedata.normalize("NFKC", signs))


def _is_sign(character: str) -> bool:
    is_layout = character in "|~\u2212"
    return character in "%％‰" or (unicodedata.category(character) in ("Sc", "Sm", "No") and not is_layout)


def _has_signs(gap: str, found: str, following: str) -> bool:
    """The source may have more signs, such as a bullet or a footnote's mark, but none may be invented."""
    if not gap or gap == found:
        return True
    signs, spelled = _signs(gap, following), _plain(found)
    return all(spelled.count(sign) >= signs.count(sign) for sign in signs)


def _is_same_number(first: str, second: str) -> bool:
    """Say whether two spellings of the same digits mean the same, as "1,500" and "1500" do, but not "1.5" and "15"."""
    breaks, other_breaks = _breaks(first), _breaks(second)
    if breaks == other_breaks:
        return _has_same_marks(first, second)
    coarse, fine = sorted((first, second), key=lambda run: len(_breaks(run)))
    if not _breaks(coarse) < _breaks(fine):
        return False
    if _THOUSANDS.match(fine) and re.sub(r"\D(?=\d{3}(?!\d))", "", fine) == coarse:
        return True
    return len(fold(fine)) >= _SHORTEST_REFERENCE and not _ONE_DECIMAL_MARK.fullmatch(fine)


def _has_same_marks(first: str, second: str) -> bool:
    """Say whether the marks agree, as in "1.5" and "1,5" but not "1-5". Those of a date or a reference are a style."""
    ours, theirs = (set(_MARK_BETWEEN_DIGITS.findall(_plain(run))) for run in (first, second))
    if ours == theirs or ours | theirs == {".", ","}:
        return True
    if len(_breaks(first)) > 2:
        return len(ours) == len(theirs) == 1 or "." not in ours ^ theirs or not (ours and theirs)
    return not (ours and theirs) and "." not in ours | theirs


def _breaks(run: str) -> set[int]:
    return set(accumulate(map(len, re.findall(r"\d+", run))))
