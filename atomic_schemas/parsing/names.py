"""How a reply may spell the schema's names: when two are the same name, and when they are merely alike."""

import re
import unicodedata
from functools import lru_cache

from atomic_schemas.repairs import REMARK_KEYS
from atomic_schemas.shapes import Choice, Items, Record, Shape, is_scalar, per_shape, sole_member

# No field has a longer name, and longer keys would bloat the caches.
MAX_NAME_LENGTH = 120

# Between two digits a separator carries meaning (1.5, 1-5), as a sign does at either end (-1, A-).
_SEPARATOR = re.compile(r"(?<=[^\W\d_])[\s_.-]+(?=\w)|(?<=\d)[\s_.-]+(?=[^\W\d_])|\A[\s_]+|[\s_]+\Z")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_ONLY_WORDS = re.compile(r"[ _.-]*+[^\W_][\w .-]*+")


@lru_cache(maxsize=4096)
def _fold(name: str) -> str:
    return _SEPARATOR.sub("", unicodedata.normalize("NFC", name)).casefold()


def fold(name: str) -> str:
    """Return ``name`` without its case and separators."""
    return _fold(name) if len(name) <= MAX_NAME_LENGTH else name


def words_of(name: str) -> list[str]:
    """Split a name in any case style into lower-case words."""
    return list(_words_of(name[:MAX_NAME_LENGTH]))


@lru_cache(maxsize=4096)
def _words_of(name: str) -> tuple[str, ...]:
    return tuple(word.casefold() for word in _WORD.findall(name))


@lru_cache(maxsize=4096)
def singular(word: str) -> str:
    """Return a stem that the singular and the plural of ``word`` share; it need not be a word itself."""
    return re.sub(r"(?:ies|ie|y)\Z", "i", re.sub(r"(?:(?<=[sxz])|(?<=[cs]h))e?s?\Z|(?<!ie)s\Z", "", word)).rstrip("s")


def stems_of(name: str) -> tuple[str, ...]:
    """Return the words of a name, each as ``singular`` gives it."""
    return _stems_of(name[:MAX_NAME_LENGTH])


@lru_cache(maxsize=4096)
def _stems_of(name: str) -> tuple[str, ...]:
    return tuple(singular(word) if len(word) > 2 else word for word in _words_of(name))


def is_remark(key: str) -> bool:
    return fold(key) in REMARK_KEYS


def is_same_name(key: str, name: str) -> bool:
    """Say whether ``key`` is ``name`` in either number, or without the opening of ``is_urgent`` or ``full_name``."""
    ours, theirs = stems_of(key), stems_of(name)
    is_same = ours == theirs or (ours == theirs[1:] and theirs[:1] in (("is",), ("full",)))
    return is_same and _ONLY_WORDS.fullmatch(key) is not None


def is_variant(key: str, name: str) -> bool:
    """Say whether ``key`` is the same name as ``name``, or has a one-letter typo in one word."""
    if is_same_name(key, name):
        return True
    key_words, name_words = words_of(key), words_of(name)
    if len(key_words) != len(name_words) or not _ONLY_WORDS.fullmatch(key):
        return False
    differing = [pair for pair in zip(key_words, name_words, strict=True) if pair[0] != pair[1]]
    return len(differing) == 1 and _is_typo(*differing[0])


def _is_typo(written: str, meant: str) -> bool:
    if len(meant) < 3 or not (written + meant).isalpha() or written[0] != meant[0]:
        return False
    # Another letter in a short word, or at the end of any, makes another word: "url" and "uri", "payer" and "payee".
    is_replaced = len(written) == len(meant) and sorted(written) != sorted(meant)
    if is_replaced and (len(meant) == 3 or written[-1] != meant[-1]):
        return False
    from rapidfuzz.distance import OSA  # Few replies get this far, and the import takes milliseconds.

    return OSA.distance(written, meant) == 1


@per_shape
def field_names(record: Record) -> re.Pattern[str]:
    """Return a pattern that finds the key of any field, in any case, and perhaps in the singular."""
    keys = (filter(str.isalnum, key.removesuffix("s")) for field in record.fields for key in field.keys)
    return re.compile("|".join(r"[\W_]?".join(letters) for letters in keys), re.IGNORECASE)


@per_shape
def names_in_any_answer(shape: Shape) -> re.Pattern[str] | None:
    """Return ``field_names`` for the target, unless a bare list or mapping could be an answer to it."""
    record = sole_member(shape)
    if not isinstance(record, Record) or (len(record.fields) == 1 and not is_scalar(record.fields[0].shape)):
        return None
    return field_names(record)


@per_shape
def own_names(shape: Shape) -> frozenset[str]:
    """Return what a lead-in may call the answer, in the singular: its class, that of its items, or its only field."""
    member = sole_member(shape)
    if isinstance(member, Items) and member.rest:
        member = sole_member(member.rest)
    if isinstance(member, Choice) and (enum := member.origin()):
        return frozenset({enum.__name__.lower().removesuffix("s")})
    if not isinstance(member, Record):
        return frozenset()
    names = [member.name.removesuffix("Schema"), *(field.key for field in member.fields if len(member.fields) == 1)]
    return frozenset(name.lower().removesuffix("s") for name in names)
