"""From a reply to a validated value, guided by the target's shape."""

from atomic_schemas.parsing.api import ParseResult, parse, try_parse

__all__ = ["ParseResult", "parse", "try_parse"]
