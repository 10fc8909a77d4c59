"""Text, tool calls, stop reason and usage out of each provider's response or stream. No SDK is imported."""
