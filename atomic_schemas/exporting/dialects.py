"""What each provider accepts, and the error for what it does not. The exporter knows no more of providers."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import Literal

from atomic_schemas.display import Path, at_path, did_you_mean, excerpt, printable
from atomic_schemas.errors import DefinitionError

type Provider = Literal["openai", "openai_responses", "anthropic", "gemini", "cohere", "mcp"]


class Measure(Enum):
    """What a provider counts, with the words for it and the advice for having too many."""

    PROPERTIES = "properties", "Split the schema over several requests, or send the tools with strict=False"
    LEVELS = "levels of nested objects", "Flatten the schema"
    CHARACTERS = "characters of names and enum values", "Shorten the names, or split the schema over several requests"
    ENUM_VALUES = "enum values", "Make the largest enum a string with a validator"
    LONG_ENUM = "characters in one enum of over 250 values", "Shorten the values, or use a string with a validator"
    OPTIONAL = "optional properties", "Make some fields required, send fewer tools, or send the tools with strict=False"
    UNIONS = "unions", "Use fewer unions and optional fields, send fewer tools, or send the tools with strict=False"
    TOOLS = "tools", "Send fewer tools, or fewer strict ones"


class ExportError(DefinitionError):
    """A provider's dialect cannot express a schema, or a request is beyond its limits.

    Attributes:
        provider: The dialect's name.
        schema: The name of the schema or tool in which the cause lies.
        path: The keys that lead to the cause.
        reason: What cannot be expressed.
        fix: What to change.
    """

    def __init__(self, provider: str, schema: str, path: Path, reason: str, fix: str) -> None:
        self.provider = provider
        self.schema = schema
        self.path = path
        self.reason = reason
        self.fix = fix
        super().__init__(provider, schema, path, reason, fix)

    def __str__(self) -> str:
        cause = at_path(self.path, self.reason)
        return printable(f"Cannot export {self.schema} for {self.provider}: {cause}. {self.fix}.")


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """A subset of JSON Schema. The defaults describe the whole of draft 2020-12."""

    name: Provider
    constraints: frozenset[str] | None = None
    """The keywords for bounds, lengths and patterns that it takes; None for all."""
    ceilings: Mapping[str, int] = field(default_factory=dict)
    """The largest value that such a keyword may have."""
    formats: frozenset[str] | None = None
    refused_in_patterns: re.Pattern[str] | None = None
    refused_in_enums: re.Pattern[str] | None = None
    has_free_forms: bool = True
    """Mappings, tuples and untyped values, which a provider takes all or none of."""
    has_key_schemas: bool = True
    has_optional_properties: bool = True
    has_empty_objects: bool = True
    has_defaults: bool = True
    has_ref_siblings: bool = True
    has_boolean_enums: bool = True
    recursion: Literal["any", "escapable", "none"] = "any"
    """An escapable loop passes through something that can be left out, null or empty."""
    schema_limits: Mapping[Measure, int] = field(default_factory=dict)
    request_limits: Mapping[Measure, int] = field(default_factory=dict)
    """These count the schemas that the provider enforces."""
    tool_limits: Mapping[Measure, int] = field(default_factory=dict)
    """These count a request's strict tools, and not its reply."""
    offer_limits: Mapping[Measure, int] = field(default_factory=dict)
    """These count a request's tools, strict or not."""
    advised_limits: Mapping[Measure, int] = field(default_factory=dict)
    """Our own estimates of limits that are not published. Lint warns of them, and export does not enforce them."""
    advised_keys: re.Pattern[str] | None = None
    refuses_reasoning_fields: bool = False

    def takes(self, keyword: str) -> bool:
        return self.constraints is None or keyword in self.constraints


_FORMATS = frozenset({"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"})
# Lookaround, backreferences and atomic forms; and the flags, anchors and classes that only Python or Rust can read.
_UNPORTABLE = r"\(\?(?!:)|\\[1-9kAZzpP<>]|\\[xu]\{|[*+?}]\+|\[:\^?[a-z]+:\]|&&"

_OPENAI = Dialect(
    name="openai",
    # String lengths and defaults are not documented, and Azure refuses defaults.
    constraints=frozenset(
        {"minimum", "exclusiveMinimum", "maximum", "exclusiveMaximum", "multipleOf", "pattern", "minItems", "maxItems"}
    ),
    formats=_FORMATS,
    refused_in_patterns=re.compile(_UNPORTABLE),
    refused_in_enums=re.compile(r'["\x00-\x1f]'),
    has_free_forms=False,
    has_optional_properties=False,
    has_defaults=False,
    has_ref_siblings=False,
    schema_limits={
        Measure.PROPERTIES: 5000,
        Measure.LEVELS: 10,
        Measure.CHARACTERS: 120_000,
        Measure.ENUM_VALUES: 1000,
        Measure.LONG_ENUM: 15_000,
    },
    offer_limits={Measure.TOOLS: 128},
)
_OPENAI_RESPONSES = replace(_OPENAI, name="openai_responses", offer_limits={})
_ANTHROPIC = Dialect(
    name="anthropic",
    constraints=frozenset({"pattern", "minItems"}),
    ceilings={"minItems": 1},
    formats=_FORMATS | {"uri"},
    # Which counts of repeats are too large is not published, so those of three digits are taken to be.
    refused_in_patterns=re.compile(_UNPORTABLE + r"|\\[bB]|\{(?:\d*,)?\d{3}"),
    has_free_forms=False,
    recursion="none",
    request_limits={Measure.OPTIONAL: 24, Measure.UNIONS: 16},
    tool_limits={Measure.TOOLS: 20},
    advised_keys=re.compile(r"[A-Za-z0-9_.-]{1,64}"),
    refuses_reasoning_fields=True,
)
_GEMINI = Dialect(
    name="gemini",
    constraints=frozenset({"minimum", "maximum", "minItems", "maxItems"}),
    # Gemini blames formats and long array limits when it finds that a schema has too many states.
    ceilings={"minItems": 100, "maxItems": 100},
    formats=frozenset(),
    has_boolean_enums=False,
    has_key_schemas=False,
    has_defaults=False,
    has_ref_siblings=False,
    recursion="escapable",
    offer_limits={Measure.TOOLS: 512},
    advised_limits={Measure.PROPERTIES: 200, Measure.ENUM_VALUES: 500},
)
_COHERE = Dialect(
    name="cohere",
    # Its patterns have no anchors, so it is not given the formats for which a local time needs a pattern.
    constraints=frozenset(),
    formats=frozenset({"date", "uuid"}),
    has_free_forms=False,
    # Every object needs a required property.
    has_optional_properties=False,
    has_empty_objects=False,
    has_defaults=False,
    has_ref_siblings=False,
    tool_limits={Measure.PROPERTIES: 200},
)
PLAIN = Dialect(name="mcp")

DIALECTS: dict[str, Dialect] = {
    dialect.name: dialect for dialect in (_OPENAI, _OPENAI_RESPONSES, _ANTHROPIC, _GEMINI, _COHERE, PLAIN)
}


def dialect_of(provider: str) -> Dialect:
    """Return a provider's dialect. Raises ``DefinitionError`` for an unknown name."""
    if not isinstance(provider, str) or provider not in DIALECTS:
        raise DefinitionError(f"No provider is named {excerpt(str(provider))}{did_you_mean(str(provider), DIALECTS)}")
    return DIALECTS[provider]
