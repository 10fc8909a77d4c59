"""What comes of an agent's reply: a result that carries its repairs, or an error that instructor asks again after."""

import logging
from typing import Any, Self

from pydantic import BaseModel, ValidationError
from pydantic_core import InitErrorDetails, PydanticCustomError

from atomic_schemas.errors import ParseError
from atomic_schemas.parsing import ParseResult
from atomic_schemas.reading.providers import Reply, read_reply
from atomic_schemas.repairs import Repair

_REPAIRS_KEY = "_reply_repairs"
_REPAIRS_LOGGED = 20

_log = logging.getLogger("atomic_schemas")


class InvalidReplyError(ParseError, ValidationError):
    """A ``ParseError`` for all that expects Pydantic's error of an agent: instructor, the SDKs, and users' hooks."""

    def __init__(self, *_: Any) -> None:
        """Pydantic has taken its arguments in ``__new__``, and ``of`` adds the rest."""

    @classmethod
    def of(cls, error: ParseError) -> Self:
        details = [
            InitErrorDetails(type=PydanticCustomError(each["type"], each["msg"]), loc=each["loc"], input=each["input"])
            for each in error.errors()
        ]
        invalid = cls.from_exception_data("the reply", details)
        invalid.code, invalid.problems, invalid.text, invalid.args = error.code, error.problems, error.text, error.args
        invalid.data = error.data
        return invalid

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (ParseError(self.code, self.problems, self.text, self.data),)


class AskAgainError(InvalidReplyError):
    """instructor shows the model an error's text, so this one's text is the feedback."""

    def __str__(self) -> str:
        return self.feedback()


def reply_of(response: object) -> Reply:
    try:
        return read_reply(response)
    except ParseError as error:
        raise AskAgainError.of(error) from None


def value_of[T](result: ParseResult[T], error_type: type[InvalidReplyError] = AskAgainError) -> T:
    if not result.ok:
        raise error_type.of(result.error)
    return result.value


def result_of(result: ParseResult[Any], error_type: type[InvalidReplyError] = AskAgainError) -> BaseModel:
    """Return the value with its repairs, which are also logged."""
    value: BaseModel = value_of(result, error_type)
    if repairs := result.repairs:
        attach_repairs(value, repairs)
        listed = "; ".join(map(str, repairs[:_REPAIRS_LOGGED]))
        _log.info("Repaired a reply for %s: %s", type(value).__name__, listed, extra={"repairs": repairs})
    return value


def attach_repairs(result: BaseModel, repairs: tuple[Repair, ...]) -> None:
    # Not a field or a private attribute, so it has no part in equality or in a dump.
    vars(result)[_REPAIRS_KEY] = repairs


def repairs_of(result: BaseModel) -> tuple[Repair, ...]:
    """Return the repairs by which an agent, an orchestrator or an instructor client got ``result`` from a reply.

    No other instance carries any. For a reply that you parse yourself, ``try_parse`` gives them.
    """
    repairs: tuple[Repair, ...] = vars(result).get(_REPAIRS_KEY, ())
    return repairs
