"""A kit for testing agents with no network and no key."""

from atomic_schemas.testing.samples import sample
from atomic_schemas.testing.scripted import ScriptedModel

__all__ = ["ScriptedModel", "sample"]
