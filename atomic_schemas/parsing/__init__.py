"""From a reply to a validated value, guided by the target's shape.

Clean JSON takes the ``fast_path``. Any other reply goes through ``inputs``, ``choosing``, ``fitting`` and
``validation``, which are not imported until one needs them.
"""

from atomic_schemas.parsing.api import parse, try_parse
from atomic_schemas.parsing.options import ParseOptions, check_options
from atomic_schemas.parsing.results import ParseResult

__all__ = [
    "ParseOptions",
    "ParseResult",
    "check_options",
    "parse",
    "try_parse",
]
