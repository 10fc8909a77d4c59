"""Finds what makes a schema hard for a model to fill in, or for a provider to accept."""

from atomic_schemas.checks.linting.api import lint
from atomic_schemas.checks.linting.findings import Finding, Severity

__all__ = ["Finding", "Severity", "lint"]
