"""What each provider's stop reasons mean for the reply.

One table serves all of them, because gateways and LangChain pass one provider's words on in another's format.
Only the listed ends let a reply through. Any other reason is a cut-off, unless it shows something worse.
"""

import re
from collections.abc import Mapping

from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.reply import DECLINED, Reply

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


def read_stop(reason: str | None, explanation: str | None = None) -> Reply:
    """Return what a stop reason adds to a reply."""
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
