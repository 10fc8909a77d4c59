"""Each provider's count of tokens."""

from atomic_schemas.reading.providers.node import Node
from atomic_schemas.reading.providers.reply import Reply, Usage

# The fields that add up to the input, and those that add up to the output. The first row that is found is read.
_SPELLINGS = (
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


def read_usage(counts: Node) -> Reply:
    """Return what a count of tokens adds to a reply. It has no bearing on the answer, so this never raises."""
    if not counts.present:
        return Reply()
    # Cohere gives the tokens that were used and those that are billed.
    places = (counts, counts.peek("tokens"), counts.peek("billed_units"))
    return Reply(usage=next(filter(None, map(_usage_in, places)), None))


def _usage_in(counts: Node) -> Usage | None:
    for inputs, outputs in _SPELLINGS:
        if counts.count(inputs[0]) is not None or counts.count(outputs[0]) is not None:
            read, written = (sum(counts.count(name) or 0 for name in names) for names in (inputs, outputs))
            total = counts.count("total_tokens") or counts.count("total_token_count") or 0
            if total == read + (first := counts.count(outputs[0]) or 0):
                # The total shows that the thoughts are a part of this count, as they are for some of Gemini's models.
                return Usage(read, first)
            rest = max(total - read - written, 0)
            # Any other rest is reasoning, which xAI and Gemini count only there when they speak OpenAI's format.
            return Usage(read + rest, written) if any(map(counts.count, _MORE_INPUT)) else Usage(read, written + rest)
    return None
