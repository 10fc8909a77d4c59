"""Results against expected values: field by field, and one run against another."""

from atomic_schemas.checks.scoring.api import score
from atomic_schemas.checks.scoring.totals import FieldScore, Score, ScoreComparison

__all__ = ["FieldScore", "Score", "ScoreComparison", "score"]
