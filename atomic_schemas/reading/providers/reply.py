"""What a model said, how it ended and the tokens that it took, in the same form for every provider."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from atomic_schemas.reading.providers.node import Node

DECLINED = "the model declined to answer"
# Anthropic's server tools, as LiteLLM lists them, and xAI's searches differ from the caller's tools only by their ids.
_PROVIDERS_OWN_IDS = ("srvtoolu_", "xs_call")
# The fields that add up to the input, and those that add up to the output. The first row that is found is read.
_USAGE_SPELLINGS = (
    # OpenAI Chat and Mistral. LiteLLM sets Anthropic's cache fields beside these, but has counted them in.
    (("prompt_tokens",), ("completion_tokens",)),
    # OpenAI Responses, Cohere and LangChain; and Anthropic and Bedrock, which count the cache apart.
    (
        ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens", "cache_write_input_tokens"),
        ("output_tokens",),
    ),
    # Gemini: generateContent, and Interactions
    (("prompt_token_count", "tool_use_prompt_token_count"), ("candidates_token_count", "thoughts_token_count")),
    (("total_input_tokens", "total_tool_use_tokens"), ("total_output_tokens", "total_thought_tokens")),
    # Ollama
    (("prompt_eval_count",), ("eval_count",)),
)
# Signs of input that some providers count only in the total.
_MORE_INPUT = (
    "connector_tokens",
    "prompt_audio_seconds",
    "cache_read_input_tokens",
    "cache_creation_input_tokens",
    "cache_read_input_token_count",
    "cache_write_input_token_count",
)
# The cache's reads and writes, and the reasoning, are counted beside the totals or in an object of details.
_READS = ("cached_tokens", "cache_read_input_tokens", "cache_read", "cached_content_token_count", "total_cached_tokens")
_WRITES = ("cache_write_tokens", "cache_creation_input_tokens", "cache_write_input_tokens", "cache_creation")
_REASONING = ("reasoning_tokens", "thinking_tokens", "reasoning", "thoughts_token_count", "total_thought_tokens")
_DETAILS = ("prompt_tokens", "input_tokens", "input_token", "completion_tokens", "output_tokens", "output_token")

# These are matched without case or punctuation, since servers spell one end as tool_use, toolUse or TOOL-USE.
_NORMAL = (
    "stop|end(?:of)?turn|completed?"  # OpenAI, Gemini, Anthropic, Bedrock and Cohere
    "|toolcalls?|tooluse"
    "|eos(?:token)?"  # Together, Hugging Face and watsonx
)
# These do not show that the model had no more to say: a stop sequence may have been met in the middle of the answer.
_HARMLESS = (
    "stopsequence|stopcriteriamet|functioncall|requiresaction"
    "|end|endoftext|done|finish(?:ed)?|normal|success"  # Gateways and local servers
)
_NOT_GIVEN = "null|none|finishreasonunspecified"
# An enum's name may come first, and LangChain joins the reasons of a stream's chunks into one string.
_LETS_THROUGH = re.compile(f"(?:(?:finish)?reason)?(?:{_NORMAL}|{_HARMLESS}|{_NOT_GIVEN})*")
# After these the content is not to be trusted, so they are refusals: a cut-off reply could still be salvaged.
_BLOCKED = re.compile(
    "filter|blocked|guardrail|moderation|sensitive|toxic"
    "|safety|recitation|language|blocklist|prohibited|spii|escalation|puplimited|modelarmor"  # Gemini
)
_FAILED = re.compile(
    "error(?!limit)|fail|malformed"  # Cohere's ERROR_LIMIT is a full context.
    "|unexpectedtoolcall|missingthoughtsignature|noimage|imageother"  # Gemini
)


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A model's request to run a tool.

    Attributes:
        name: The tool, as the model named it.
        arguments: As the provider gave them. A JSON string stays a string, and may be invalid or cut off.
        id: What the tool's result must quote, where the provider gives one.
        is_custom: Whether this is a call of one of OpenAI's custom tools, whose input is free text.
        caller_id: The id of the program that made the call, in OpenAI's programmatic tool calling.
    """

    name: str
    arguments: str | Mapping[str, Any]
    id: str | None = None
    is_custom: bool = field(default=False, compare=False, repr=False)
    caller_id: str | None = field(default=None, compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Usage:
    """The tokens that a request took, counted alike for every provider. Usages add up with ``+``.

    Attributes:
        input_tokens: All that the model read, cached tokens included.
        output_tokens: All that the model wrote, reasoning included.
        cached_tokens: The part of the input that was read from the provider's cache.
        cache_write_tokens: The part of the input that was written to that cache.
        reasoning_tokens: The part of the output that was reasoning.
    """

    input_tokens: int = 0
    output_tokens: int = 0
    _: KW_ONLY
    cached_tokens: int = 0
    cache_write_tokens: int = 0
    reasoning_tokens: int = 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(**{name: getattr(self, name) + getattr(other, name) for name in Usage.__dataclass_fields__})


@dataclass(frozen=True, slots=True)
class Reply:
    """One turn of a model. Check ``refusal`` and ``cut_off`` before using the text or running a tool.

    Attributes:
        text: The answer, without thinking or commentary.
        tool_calls: The tools that the caller is asked to run, in order.
        cut_off: Whether the model was stopped before it had finished.
        refusal: Why the reply must not be used: the model declined, a filter blocked it, or the provider failed.
        usage: The tokens that the request took, or None if the provider gave no count.
        reasoning: The model's thinking, as far as the provider shows it apart from the text.
        other_calls: The type of each request that awaits the caller but is no call of a function, such as
            ``computer_call``. It has to be answered from the provider's own response.
        stopped_normally: Whether the provider said that the model ended the turn by itself.
    """

    text: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    cut_off: bool = False
    refusal: str | None = None
    usage: Usage | None = field(default=None, compare=False, repr=False)
    reasoning: str = field(default="", compare=False, repr=False)
    other_calls: tuple[str, ...] = field(default=(), repr=False)
    stopped_normally: bool = field(default=False, compare=False, repr=False)


def is_for_the_caller(call: ToolCall) -> bool:
    """Say whether an entry in OpenAI's format is a call at all, and not one that the provider has run."""
    # Some servers fill unused fields with empty strings.
    return bool(call.name or call.arguments) and not (call.id or "").startswith(_PROVIDERS_OWN_IDS)


def has_arguments(call: ToolCall) -> bool:
    """Say whether a call holds more than providers send for no arguments, and at the opening of a streamed one."""
    return call.arguments not in ("", "null", "{}", {})


def total_usage(usages: Iterable[Usage | None]) -> Usage | None:
    """Return the sum of the usages that are known, or None if none is."""
    known = [usage for usage in usages if usage is not None]
    return sum(known[1:], known[0]) if known else None


def join_parts(parts: Iterable[Reply], *, separator: str = "") -> Reply:
    """Return the reply that ``parts`` make together. The first refusal stands, and cancels every call."""
    parts = list(parts)
    refusals = [part.refusal for part in parts if part.refusal]
    return Reply(
        text=separator.join([part.text for part in parts if part.text]),
        tool_calls=() if refusals else tuple([call for part in parts for call in part.tool_calls]),
        cut_off=any(part.cut_off for part in parts),
        refusal=refusals[0] if refusals else None,
        usage=total_usage([part.usage for part in parts]),
        reasoning=separator.join([part.reasoning for part in parts if part.reasoning]),
        other_calls=() if refusals else tuple([call for part in parts for call in part.other_calls]),
        stopped_normally=any(part.stopped_normally for part in parts),
    )


def read_usage(counts: Node) -> Reply:
    """Return what a count of tokens adds to a reply. It has no bearing on the answer, so this never raises."""
    if not counts.present:
        return Reply()
    # Cohere gives the tokens that were used and those that are billed.
    totals = _totals_in(counts) or _totals_in(counts.peek("tokens")) or _totals_in(counts.peek("billed_units"))
    if totals is None:
        return Reply()
    holders = [counts, *(counts.peek(f"{total}_details") for total in _DETAILS if counts.has(f"{total}_details"))]
    cached, written, reasoning = (_first_count(holders, names) for names in (_READS, _WRITES, _REASONING))
    reasoning = reasoning or totals.reasoning_tokens
    return Reply(usage=replace(totals, cached_tokens=cached, cache_write_tokens=written, reasoning_tokens=reasoning))


def _totals_in(counts: Node) -> Usage | None:
    for inputs, outputs in _USAGE_SPELLINGS:
        if counts.count(inputs[0]) is not None or counts.count(outputs[0]) is not None:
            read, written = (sum(counts.count(name) or 0 for name in names) for names in (inputs, outputs))
            total = counts.count("total_tokens") or counts.count("total_token_count") or 0
            if total == read + (first := counts.count(outputs[0]) or 0):
                # The total shows that the thoughts are a part of this count, as they are for some of Gemini's models.
                return Usage(read, first)
            rest = max(total - read - written, 0)
            if any(map(counts.count, _MORE_INPUT)):
                return Usage(read + rest, written)
            # Any other rest is reasoning, which xAI and Gemini count only there when they speak OpenAI's format.
            return Usage(read, written + rest, reasoning_tokens=rest)
    return None


def _first_count(holders: Iterable[Node], names: Iterable[str]) -> int:
    return next(filter(None, (each.count(name) for each in holders for name in names if each.has(name))), 0)


def read_stop(reason: str | None, explanation: str | None = None) -> Reply:
    """Return what a stop reason adds to a reply. One that is not listed as letting it through is at best a cut-off.

    The lists serve every provider, because gateways and LangChain pass one provider's words on in another's format.
    """
    name = _bare(reason)
    if "refusal" in name:
        return Reply(refusal=explanation or DECLINED)
    if _BLOCKED.search(name):
        return refusal("the provider blocked the reply", reason, explanation)
    if _FAILED.search(name):
        return refusal("the provider failed", reason, explanation)
    return Reply(cut_off=not _LETS_THROUGH.fullmatch(name), stopped_normally=bool(re.fullmatch(_NORMAL, name)))


def is_given(reason: str | None) -> bool:
    """Say whether a chunk has a stop reason. Some servers write a word for "none yet" in each."""
    return bool(reason) and not re.fullmatch(_NOT_GIVEN, _bare(reason))


def _bare(reason: str | None) -> str:
    return re.sub(r"[\W_]", "", reason or "").lower()


def read_error(error: Node) -> Reply:
    """Return what an error that was reported beside the content adds to a reply."""
    return refusal("the provider failed", error.tag("code"), error_message(error)) if is_error(error) else Reply()


def read_rejected(error: Node) -> Reply | None:
    """Return the reply that Groq has found fault with, and gives inside an error. None is for any other error."""
    if (text := error.tag("failed_generation")) is None:
        return None
    # No stop reason comes with it, and the field may hold Groq's own words. Only closed JSON or markup is surely whole.
    is_balanced = text.count("{") == text.count("}") and text.count("[") == text.count("]")
    is_whole = is_balanced and text.rstrip("` \t\r\n").endswith(("}", "]", ">"))
    return Reply(text) if is_whole else Reply(text, refusal=read_error(error).refusal)


def is_error(error: Node) -> bool:
    """Say whether an ``error`` field holds one. Some servers fill it with blanks when all is well."""
    if isinstance(error.value, Mapping):
        return any(error.value.values())
    return bool(error.tag("message") or error.peek("code").value) if error.has("message") else bool(error.value)


def error_message(error: Node) -> str | None:
    """Return the words of an error, which is a string or an object with a message."""
    return error.value if isinstance(error.value, str) else error.tag("message")


def refusal(event: str, reason: str | None, explanation: str | None) -> Reply:
    """Return a refusal that reads ``event (reason): explanation``."""
    return Reply(refusal=event + (f" ({reason})" if reason else "") + (f": {explanation}" if explanation else ""))
