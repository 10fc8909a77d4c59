"""Schema classes from JSON Schema: ``reading`` reads it, ``builder`` makes types, and ``checking`` judges values."""
