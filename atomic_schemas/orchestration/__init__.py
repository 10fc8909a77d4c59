"""Agents and tools at work together."""

from atomic_schemas.orchestration.orchestrator import Orchestrator, StepLimitError
from atomic_schemas.orchestration.request import OrchestratorRequest
from atomic_schemas.orchestration.response import OrchestratorResponse

__all__ = ["Orchestrator", "OrchestratorRequest", "OrchestratorResponse", "StepLimitError"]
