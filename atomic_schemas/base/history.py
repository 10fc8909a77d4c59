"""Keeps atomic-agents from validating a message a second time, on its way into a history or out of a saved one.

A validator that converts would convert again, and one that has become stricter would lock old histories. Changing
Pydantic's methods for everyone would change what they mean, so the callers that need this are recognised instead.
"""

import json
from types import FrameType
from typing import Any

from atomic_agents import AtomicAgent
from atomic_agents.context import ChatHistory
from pydantic import BaseModel

from atomic_schemas.base.identity import namesakes
from atomic_schemas.reading.syntax.values import leaves_in
from atomic_schemas.shapes import Choice, Record, Shape, descendants, members_of, per_shape, shape_of
from atomic_schemas.shapes.restoring import restorer_of
from atomic_schemas.sources.scope import unchecked

_RESTORERS = "__schema_restorers__"
_SIGNS_OF_STATE = ("__private_attributes__", "__post_init__")


def streamed_answer(caller: FrameType) -> object:
    """Return the answer that an agent has streamed, if ``caller`` is that agent putting it in its history."""
    caller = _beyond_overrides(caller, "model_validate")
    is_agent = (
        caller.f_code is AtomicAgent.run_stream.__code__ or caller.f_code is AtomicAgent.run_async_stream.__code__
    )
    return caller.f_locals.get("last_response") if is_agent else None


def is_loading(caller: FrameType) -> bool:
    """Say whether ``caller`` is ``ChatHistory.load``."""
    return _beyond_overrides(caller, "model_validate_json").f_code is ChatHistory.load.__code__


def _beyond_overrides(caller: FrameType, method: str) -> FrameType:
    while caller.f_code.co_name == method and caller.f_back:
        caller = caller.f_back
    return caller


def load_message(named: type[BaseModel], saved: str) -> BaseModel:
    """Return the message that was dumped as ``saved`` by ``named``, or by another class of the same name.

    It is the reading that would write the most of ``saved`` again. Validation is tried last and wins a tie: it is for
    a dump that does not tell all, or that the class has outgrown and may know how to convert.
    """
    readings: list[BaseModel] = []
    errors = []
    for cls in dict.fromkeys([named, *namesakes(named.__module__, named.__name__)]):
        own: list[BaseModel] = []
        for reader in (*_restorers(cls), cls.__pydantic_validator__):
            try:
                with unchecked():
                    message: BaseModel = reader.validate_json(saved, by_name=True)
                written = message.model_dump_json()
            except Exception as error:  # noqa: BLE001 - a validator may fail in any way on its own output.
                errors.append(error)
                continue
            if written == saved and not _dump_hides_something(shape_of(cls)):
                return message
            own.append(message)
        readings += reversed(own)
    if not readings:
        raise errors[-1]
    stored = set(leaves_in(json.loads(saved)))
    return max(readings, key=lambda each: len(stored.intersection(leaves_in(json.loads(each.model_dump_json())))))


def _restorers(cls: type[BaseModel]) -> list[Any]:
    # Kept on the class, which a cache elsewhere would keep alive.
    if _RESTORERS not in vars(cls):
        setattr(cls, _RESTORERS, [restorer_of(cls, keeps_readers=keeps) for keeps in (True, False)])
    restorers: list[Any] = vars(cls)[_RESTORERS]
    return restorers


@per_shape
def _dump_hides_something(root: Shape) -> bool:
    """Say whether only validation may know the value of an attribute, or which of two alike records was meant."""
    for shape in descendants(root):
        records = [each for each in members_of(shape) if isinstance(each, Record)]
        has_state = any(getattr(each.origin(), name, None) for each in records for name in _SIGNS_OF_STATE)
        if has_state or len(set(map(_outline, records))) < len(records):
            return True
    return False


def _outline(record: Record) -> frozenset[tuple[str, str]]:
    return frozenset(
        (each.name, repr(each.shape.values) if isinstance(each.shape, Choice) else "") for each in record.fields
    )
