"""The repairs that an agent's result carries."""

import logging

from pydantic import BaseModel

from atomic_schemas.repairs import Repair

_KEY = "_reply_repairs"
_REPAIRS_LOGGED = 20

_log = logging.getLogger("atomic_schemas")


def accept[M: BaseModel](result: M, repairs: tuple[Repair, ...]) -> M:
    """Log the repairs that ``result`` took, and attach them to it."""
    if repairs:
        attach_repairs(result, repairs)
        listed = "; ".join(map(str, repairs[:_REPAIRS_LOGGED]))
        _log.info("Repaired a reply for %s: %s", type(result).__name__, listed, extra={"repairs": repairs})
    return result


def attach_repairs(result: BaseModel, repairs: tuple[Repair, ...]) -> None:
    # Not a field or a private attribute, so it has no part in equality or in a dump.
    vars(result)[_KEY] = repairs


def repairs_of(result: BaseModel) -> tuple[Repair, ...]:
    """Return the repairs by which an agent, an orchestrator or an instructor client got ``result`` from a reply.

    No other instance carries any. For a reply that you parse yourself, ``try_parse`` gives them.
    """
    repairs: tuple[Repair, ...] = vars(result).get(_KEY, ())
    return repairs
