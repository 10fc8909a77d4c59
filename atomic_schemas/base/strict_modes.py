"""instructor's modes in which a provider enforces the schema: the dialect of each, and where its request holds it."""

import json
import logging
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from instructor import Mode, Provider
from pydantic import BaseModel

from atomic_schemas.exporting import dialects, schemas
from atomic_schemas.exporting.json_schema import Schema

type Request = dict[str, Any]

_log = logging.getLogger("atomic_schemas")


class StrictMode(NamedTuple):
    dialect: dialects.Provider
    put: Callable[[Request, Schema], None]
    """Puts a schema in instructor's request. Raises ``LookupError`` if the request has no place for it."""
    is_chosen_by: tuple[bool | None, ...] = (True, False, None)
    """The values of instructor's ``strict`` with which the mode is strict."""


def _in_response_format(request: Request, schema: Schema) -> None:
    request["response_format"]["json_schema"].update(schema=schema, strict=True)


def _in_strict_function(request: Request, schema: Schema) -> None:
    function = request["tools"][0]["function"]
    request["tools"] = [{"type": "function", "function": {**function, "parameters": schema, "strict": True}}]


def _in_responses(request: Request, schema: Schema) -> None:
    request["text"]["format"]["schema"] = schema
    request["tools"][-1].update(parameters=schema, strict=True)


def _in_anthropic_output(request: Request, schema: Schema) -> None:
    (request.get("output_format") or request["output_config"]["format"])["schema"] = schema


def _in_gemini_output(request: Request, schema: Schema) -> None:
    request["config"].response_schema = None
    request["config"].response_json_schema = schema


def _in_gemini_function(request: Request, schema: Schema) -> None:
    function = (request["config"].tools or [])[0].function_declarations[0]
    function.parameters = None
    function.parameters_json_schema = schema


def _in_cohere_output(request: Request, schema: Schema) -> None:
    request["response_format"]["schema"] = schema


def _in_bedrock_output(request: Request, schema: Schema) -> None:
    request["outputConfig"]["textFormat"]["structure"]["jsonSchema"]["schema"] = json.dumps(schema)


def _in_bedrock_tool(request: Request, schema: Schema) -> None:
    request["toolConfig"]["tools"][0]["toolSpec"]["inputSchema"] = {"json": schema}


_OPENAI = {
    Mode.JSON_SCHEMA: StrictMode("openai", _in_response_format, is_chosen_by=(True, None)),
    Mode.TOOLS: StrictMode("openai", _in_strict_function, is_chosen_by=(True,)),
    Mode.RESPONSES_TOOLS: StrictMode("openai_responses", _in_responses),
}
# Any provider that is not listed is taken to follow OpenAI, as Groq, Ollama, OpenRouter and LiteLLM do.
_STRICT_MODES: dict[Provider, dict[Mode, StrictMode]] = {
    Provider.MISTRAL: {Mode.JSON_SCHEMA: StrictMode("openai", _in_response_format)},
    Provider.ANTHROPIC: {Mode.JSON_SCHEMA: StrictMode("anthropic", _in_anthropic_output)},
    Provider.GENAI: {
        Mode.JSON: StrictMode("gemini", _in_gemini_output),
        Mode.TOOLS: StrictMode("gemini", _in_gemini_function),
    },
    Provider.COHERE: {Mode.JSON_SCHEMA: StrictMode("cohere", _in_cohere_output)},
    # Bedrock refuses what Anthropic does: bounds, lengths and open objects.
    Provider.BEDROCK: {
        Mode.JSON_SCHEMA: StrictMode("anthropic", _in_bedrock_output),
        Mode.TOOLS_STRICT: StrictMode("anthropic", _in_bedrock_tool),
    },
    Provider.WRITER: {},
}


def strict_mode(provider: Provider, mode: Mode, strict: bool | None) -> StrictMode | None:
    """Return how the provider is told to enforce a schema, or None if it is not."""
    found = _STRICT_MODES.get(provider, _OPENAI).get(mode)
    return found if found and strict in found.is_chosen_by else None


@lru_cache(maxsize=128)
def exported_json(target: type[BaseModel], dialect: dialects.Provider) -> str | None:
    """Return the export, if there is one. It is kept as text, since an SDK may change the schema that it is given."""
    try:
        return json.dumps(schemas.export_schema(target, dialect))
    except dialects.ExportError as error:
        # Many servers speak a provider's format and do not have its limits.
        _log.warning("%s instructor's own schema is sent instead.", error)
        return None
