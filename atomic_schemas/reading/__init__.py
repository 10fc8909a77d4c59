"""What a model sent, as untyped values: out of its provider's envelope, out of its text, and as tool calls."""
