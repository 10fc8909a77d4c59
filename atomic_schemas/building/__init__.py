"""Schema classes built at run time: from a recipe of fields, or from a JSON Schema."""
