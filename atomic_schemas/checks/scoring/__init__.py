"""Results against expected values: field by field, and one run against another."""
