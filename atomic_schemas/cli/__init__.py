"""The ``atomic-schemas`` command: arguments and printing."""

from atomic_schemas.cli.app import main

__all__ = ["main"]
