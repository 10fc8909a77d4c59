"""What each provider's stop reasons mean for the reply.

One table serves all of them, because gateways and LangChain pass one provider's words on in another's format.
A reason that one of its words decides, such as ``max_tokens`` or ``content_filter``, has no entry of its own.
"""

import re
from collections.abc import Mapping

from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.reply import DECLINED, Reply

# The content is sound as far as it goes.
_UNFINISHED = frozenset(
    {
        # OpenAI
        "length",
        "incomplete",
        "in_progress",
        "queued",
        "cancelled",
        # Anthropic
        "pause_turn",
        "compaction",
        # Gemini
        "continuation",
        "too_many_tool_calls",
        "other",
        # Cohere
        "timeout",
        "error_limit",
        "user_cancel",
        # LangChain
        "suspended",
        # Servers that speak OpenAI's format
        "abort",
        "insufficient_system_resource",
        "repetition",
        "not_finished",
        # Words within a reason
        "max",
        "limit",
        "exceeded",
        "truncated",
        "aborted",
        "canceled",
        "interrupted",
    }
)
_BLOCKED = frozenset(
    {
        # Gemini
        "safety",
        "recitation",
        "language",
        "blocklist",
        "prohibited_content",
        "spii",
        "image_prohibited_content",
        "escalation",
        "pup_limited_disabled",
        "model_armor",
        # Cohere
        "error_toxic",
        # Servers that speak OpenAI's format
        "sensitive",
        # Words within a reason
        "filter",
        "filtered",
        "blocked",
        "guardrail",
        "moderation",
    }
)
# The content is not to be trusted, so these are refusals: a cut-off reply could still be salvaged.
_FAILED = frozenset(
    {
        # OpenAI
        "failed",
        # Gemini
        "unexpected_tool_call",
        "missing_thought_signature",
        "no_image",
        "image_other",
        # Mistral, Cohere, LangChain and gateways
        "error",
        # Words within a reason
        "malformed",
        "failure",
    }
)
# A stop sequence is not among these, since it may have been met in the middle of the answer.
_NORMAL = frozenset({"stop", "end_turn", "complete", "completed", "eos", "eos_token", "tool_calls", "tool_use"})
_KNOWN = _UNFINISHED | _BLOCKED | _FAILED


def read_stop(reason: str | None, explanation: str | None = None) -> Reply:
    """Return what a stop reason adds to a reply.

    Providers keep adding reasons, so one that is not listed is judged by its words: ``network_error`` is a failure,
    ``time_limit`` a cut-off, and ``eos_token`` a normal end.
    """
    name = (reason or "").lower()
    words = {name} if name in _KNOWN else set(re.findall("[a-z]+", name))
    if "refusal" in words:
        return Reply(refusal=explanation or DECLINED)
    if words & _FAILED:
        return refusal("the provider failed", reason, explanation)
    if words & _BLOCKED:
        return refusal("the provider blocked the reply", reason, explanation)
    return Reply(cut_off=bool(words & _UNFINISHED), stopped_normally=name in _NORMAL)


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
