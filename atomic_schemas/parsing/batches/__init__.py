"""Many replies at once: from files or any iterable, in order and in constant memory."""
