"""What became of a reply, as JSON data."""

from collections.abc import Iterable
from typing import Any

from atomic_schemas.errors import ParseError
from atomic_schemas.repairs import Repair


def describe_outcome(data: object, repairs: Iterable[Repair], error: ParseError | None) -> dict[str, Any]:
    return {
        "ok": error is None,
        "value": data,
        "repairs": [{"kind": repair.kind, "path": repair.path, "detail": repair.detail} for repair in repairs],
        "error": None if error is None else _describe_error(error),
    }


def _describe_error(error: ParseError) -> dict[str, Any]:
    problems = [{"path": problem.path, "message": problem.message} for problem in error.problems]
    return {"code": error.code, "problems": problems, "feedback": error.feedback()}
