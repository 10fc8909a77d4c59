"""What is refused as too large, whatever it holds.

The first three are limits of form. The others bound the slow work that a megabyte of junk could cause; each is far
above what a real reply needs, and valid JSON that fits its schema meets only the last.
"""

# About eight million tokens: a hundred times the longest replies that models give.
MAX_LENGTH = 32_000_000
# Pydantic's JSON parser stops here too, so clean and repaired replies share one limit.
MAX_DEPTH = 200
# Python turns no longer run of digits into an integer.
MAX_DIGITS = 4_000
# Objects, lists and stray opening brackets that stand side by side in a reply.
MAX_CANDIDATES = 5_000
# Comments, inner quotes, bare words and other syntax that takes more than one match to read.
MAX_IRREGULARITIES = 40_000
# Problems found in one answer.
MAX_FAULTS = 5_000
# Different unknown keys and dates that are not in ISO form, counted together.
MAX_ODD_SPELLINGS = 5_000
# Pydantic's tries at the members of nested unions that have no discriminator, beyond one for each character.
MAX_UNION_STEPS = 100_000


class LimitError(ValueError):
    """A reply is beyond a limit. The message says which, to the model."""


class TooDeepError(LimitError):
    def __init__(self) -> None:
        super().__init__(f"It is nested more than {MAX_DEPTH} levels deep")
