"""The error for what a provider cannot be told."""

from atomic_schemas.display import Path, at_path, printable
from atomic_schemas.errors import DefinitionError


class ExportError(DefinitionError):
    """A provider's dialect cannot express a schema, or a request is beyond its limits.

    Attributes:
        provider: The dialect's name.
        schema: The name of the schema or tool in which the cause lies.
        path: The keys that lead to the cause.
        reason: What cannot be expressed.
        fix: What to change.
    """

    def __init__(self, provider: str, schema: str, path: Path, reason: str, fix: str) -> None:
        self.provider = provider
        self.schema = schema
        self.path = path
        self.reason = reason
        self.fix = fix
        super().__init__(provider, schema, path, reason, fix)

    def __str__(self) -> str:
        cause = at_path(self.path, self.reason)
        return printable(f"Cannot export {self.schema} for {self.provider}: {cause}. {self.fix}.")
