"""Schemas as contracts between a model, an agent and a tool."""
