"""Seeded sample instances of a schema."""

import datetime as dt
from collections.abc import Iterator
from random import Random
from string import ascii_lowercase
from typing import Any

from atomic_schemas.errors import DefinitionError


def sample() -> None: ...
