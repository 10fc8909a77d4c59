"""One schema in each provider's dialect of JSON Schema, and the parts of a request that carry it."""
