"""From text to values and repairs. Nothing here knows the target type."""
