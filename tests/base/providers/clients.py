"""Each provider's real SDK behind instructor, with the scripted server as its address."""

from functools import cache, partial

import instructor
from instructor import Mode
from pytest import importorskip

MODES = {
    "openai": "TOOLS JSON MD_JSON JSON_SCHEMA RESPONSES_TOOLS",
    "anthropic": "TOOLS JSON JSON_SCHEMA",
    "gemini": "TOOLS JSON",
    "mistral": "TOOLS MD_JSON JSON_SCHEMA",
    "groq": "TOOLS JSON MD_JSON JSON_SCHEMA",
    "cohere": "TOOLS MD_JSON JSON_SCHEMA",
    "bedrock": "TOOLS TOOLS_STRICT MD_JSON JSON_SCHEMA",
    "ollama": "TOOLS JSON JSON_SCHEMA",
    "openrouter": "TOOLS MD_JSON JSON_SCHEMA",
    "litellm": "TOOLS JSON JSON_SCHEMA",
}
ROWS = [(provider, mode) for provider, modes in MODES.items() for mode in modes.split()]


@cache
def client_of(provider, mode, url, is_async):
    """Skips the test if the SDK is not installed."""
    return _maker(provider, url, is_async)(mode=Mode[mode])


@cache
def _maker(provider, url, is_async):
    # An SDK's client takes long to make, so the modes share one.
    return globals()[f"_{provider}"](url, is_async)


def _sdk(module, name, url, is_async):
    return getattr(importorskip(module), "Async" * is_async + name)(base_url=url, api_key="none", max_retries=0)


def _openai(url, is_async):
    return partial(instructor.from_openai, _sdk("openai", "OpenAI", f"{url}/chat", is_async))


def _ollama(url, is_async):
    return partial(instructor.from_provider, "ollama/m", base_url=f"{url}/chat", async_client=is_async)


def _openrouter(url, is_async):
    from instructor.v2.providers.openrouter.client import from_openrouter

    return partial(from_openrouter, _sdk("openai", "OpenAI", f"{url}/chat", is_async))


def _groq(url, is_async):
    sdk = _sdk("groq", "Groq", f"{url}/chat", is_async)
    return partial(instructor.from_groq, sdk)


def _anthropic(url, is_async):
    sdk = _sdk("anthropic", "Anthropic", f"{url}/anthropic", is_async)
    return partial(instructor.from_anthropic, sdk, max_tokens=99)


def _gemini(url, is_async):
    importorskip("jsonref")
    options = {"base_url": f"{url}/gemini"}
    sdk = importorskip("google.genai").Client(api_key="none", vertexai=False, http_options=options)
    return partial(instructor.from_genai, sdk, use_async=is_async)


def _mistral(url, is_async):
    sdk = importorskip("mistralai.client").Mistral(server_url=f"{url}/mistral", api_key="none")
    return partial(instructor.from_mistral, sdk, use_async=is_async)


def _cohere(url, is_async):
    sdk = getattr(importorskip("cohere"), "Async" * is_async + "ClientV2")(base_url=f"{url}/cohere", api_key="none")
    return partial(instructor.from_cohere, sdk)


def _cohere_v1(url, is_async):
    sdk = getattr(importorskip("cohere"), "Async" * is_async + "Client")(base_url=f"{url}/coherev1", api_key="none")
    return partial(instructor.from_cohere, sdk)


def _bedrock(url, is_async):
    keys = {"aws_access_key_id": "none", "aws_secret_access_key": "none"}
    sdk = importorskip("boto3").client("bedrock-runtime", "us-east-1", endpoint_url=f"{url}/bedrock", **keys)
    return partial(instructor.from_bedrock, sdk, async_client=is_async)


def _litellm(url, is_async):
    litellm = importorskip("litellm")
    litellm.telemetry = False
    litellm.disable_hf_tokenizer_download = True
    address = {"api_base": f"{url}/chat", "api_key": "none", "custom_llm_provider": "openai"}
    send = litellm.acompletion if is_async else litellm.completion
    return partial(instructor.from_litellm, send, async_client=is_async, **address)
