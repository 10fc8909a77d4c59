"""The code that every starter gets a copy of."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import instructor
import openai
from instructor.core import InstructorError

from atomic_schemas.testing import ScriptedModel


def connect(script: ScriptedModel) -> tuple[instructor.Instructor, str]:
    """Return a client and a model's name: those of the server that the environment names, or else the script's."""
    mode = instructor.Mode.JSON_SCHEMA  # For a server without structured outputs, use TOOLS or JSON.
    if not (base_url := os.environ.get("OPENAI_BASE_URL")):
        print("The model's replies are scripted. Set OPENAI_BASE_URL and OPENAI_MODEL for real ones.", file=sys.stderr)
        return script.client(mode), "scripted"
    if not base_url.lower().startswith(("http://", "https://")):
        sys.exit("error: OPENAI_BASE_URL must start with http:// or https://")
    if not (model := os.environ.get("OPENAI_MODEL")):
        sys.exit("error: set OPENAI_MODEL to the name of a model on that server")
    # The client insists on a key, although a local server needs none.
    provider = openai.OpenAI(base_url=base_url, api_key=os.environ.get("OPENAI_API_KEY") or "none")
    return instructor.from_openai(provider, mode=mode), model


@contextmanager
def exit_if_the_model_fails() -> Iterator[None]:
    """End the program with one line if the server fails, or its replies cannot be used. Bugs keep their traceback."""
    for name in ("instructor", "atomic_schemas.orchestration"):
        logging.getLogger(name).addHandler(logging.NullHandler())  # Each would report the same failure again.
    try:
        yield
    except Exception as error:
        # A pipeline wraps instructor's error, and that wraps the cause, even if it is a bug in a validator.
        failure = error if isinstance(error, InstructorError) else error.__cause__
        if not isinstance(failure, InstructorError):
            raise
        if not isinstance(cause := failure.__cause__ or failure, openai.OpenAIError | ValueError | InstructorError):
            raise
        sys.exit(f"error: the model gave no usable answer: {' '.join(str(cause).split())}")
