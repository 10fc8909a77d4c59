"""What is refused as too large, whatever it holds."""

# About eight million tokens: a hundred times the longest replies that models give.
MAX_LENGTH = 32_000_000
# Pydantic's JSON parser stops here too, so clean and repaired replies share one limit.
MAX_DEPTH = 200
# Python turns no longer run of digits into an integer.
MAX_DIGITS = 4_000
