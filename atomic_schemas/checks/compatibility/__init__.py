"""Whether one schema accepts all that another gives, and how schemas have changed since a snapshot."""

from atomic_schemas.checks.compatibility.check import Compatibility, Mismatch, Verdict, check_compatible

__all__ = ["Compatibility", "Mismatch", "Verdict", "check_compatible"]
