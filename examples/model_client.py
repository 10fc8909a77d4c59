"""The examples' model: any OpenAI-compatible server, or scripted replies when none is named.

Set OPENAI_BASE_URL and OPENAI_MODEL, and OPENAI_API_KEY if the server wants one. INSTRUCTOR_MODE may name another of
instructor's modes than JSON_SCHEMA, such as TOOLS or MD_JSON.
"""

import os
import sys

import instructor
import openai

from atomic_schemas.testing import ScriptedModel


def connect(scripted_replies: list[object], *, asynchronous: bool = False) -> tuple[instructor.Instructor, str]:
    """Return an instructor client and the name of the model to ask."""
    mode = instructor.Mode[os.environ.get("INSTRUCTOR_MODE", "JSON_SCHEMA")]
    if not (base_url := os.environ.get("OPENAI_BASE_URL")):
        print("OPENAI_BASE_URL is not set, so the model's replies are scripted.", file=sys.stderr)
        model = ScriptedModel(scripted_replies)
        return (model.async_client(mode) if asynchronous else model.client(mode)), "scripted"
    if not (name := os.environ.get("OPENAI_MODEL")):
        sys.exit("Set OPENAI_MODEL to the name of a model on that server.")
    provider = openai.AsyncOpenAI if asynchronous else openai.OpenAI
    client = provider(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY", "none"))
    return instructor.from_openai(client, mode=mode), name
