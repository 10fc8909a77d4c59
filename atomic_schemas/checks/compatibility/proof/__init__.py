"""Reasoning about two shapes, which yields doubts; where there is none, the first fits the second."""
