"""A second, stricter reading of a type, for proofs.

A JSON Schema cannot carry a proof: users may rewrite it, and Pydantic leaves out whatever it has no keyword for. So
this reading follows the core schema, and fails closed. A node or an option that it does not know becomes a `Check`,
about which nothing is proven; a new Pydantic can make an answer unknown, but not wrong.
"""

from atomic_schemas.shapes.cache import per_type
from atomic_schemas.shapes.exact.reader import ExactReader

__all__ = ["exact_shape_of"]

exact_shape_of = per_type(lambda adapter: ExactReader().read(adapter.core_schema))
"""What Pydantic really enforces and writes for a type, whatever its JSON Schema declares."""
