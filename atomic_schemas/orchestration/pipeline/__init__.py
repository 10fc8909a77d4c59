"""Agents, tools and functions in a chain whose joints are checked before anything runs."""

from atomic_schemas.orchestration.pipeline.chain import Pipeline, PipelineError
from atomic_schemas.orchestration.pipeline.joints import Joint

__all__ = ["Joint", "Pipeline", "PipelineError"]
