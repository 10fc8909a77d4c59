"""Tools that a model can call: reading its calls, running them, and reporting back."""
