"""The request on whose behalf a tool runs, and the parameter through which a tool asks for it."""

import inspect
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from inspect import Parameter
from types import NoneType, UnionType
from typing import Annotated, Any, Generic, TypeAliasType, Union, cast, get_args, get_origin

from typing_extensions import TypeVar

from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import Record, descendants, shape_of

# Python 3.12 has no syntax for a default.
Deps = TypeVar("Deps", default=Any)


@dataclass
class OrchestratorRequest(Generic[Deps]):
    """One message, with its context. A tool that has a parameter of this type is given it; the model never sees it.

    Attributes:
        bot: The Discord client, if there is one. It is carried for the caller's use.
        message: A ``discord.Message``, a LangChain message, text, or an instance of a schema. Required.
        logger: Where a failure of this request is logged; by default, ``atomic_schemas.orchestration``.
        conversation_id: Requests with the same id share a history. By default a Discord message belongs to its
            channel and author, and any other stands alone.
        deps: Whatever your tools need to know, such as who is asking. It is neither sent to the model nor stored.
    """

    bot: Any = None
    message: Any = None
    logger: Any = None
    conversation_id: Hashable | None = None
    deps: Deps = field(default=cast(Deps, None), repr=False)

    def __post_init__(self) -> None:
        if self.message is None:
            raise TypeError('An OrchestratorRequest needs a message, as in OrchestratorRequest(message="Hello")')


@dataclass(frozen=True, slots=True)
class CallerParameter:
    """A tool's parameter that takes the request.

    Attributes:
        accepts: The request's class, or a subclass of it; and ``NoneType``, if the tool can do without.
    """

    name: str
    accepts: tuple[type, ...]


def caller_parameter(parameters: Iterable[Parameter], label: str) -> CallerParameter | None:
    """Return the parameter that takes the request, if there is one. Raises ``DefinitionError`` for several."""
    found = [CallerParameter(each.name, classes) for each in parameters if (classes := _accepted(each.annotation))]
    if len(found) > 1:
        raise DefinitionError(f"Only one parameter of {label} can take the OrchestratorRequest")
    return found[0] if found else None


def require_no_request_in(input_schema: type, label: str) -> None:
    """Raise ``DefinitionError`` if the model would write a request, and so could pass for another caller."""
    if any(isinstance(part, Record) and _is_request(part.origin()) for part in descendants(shape_of(input_schema))):
        raise DefinitionError(
            f"The model would fill in the OrchestratorRequest inside the arguments of {label}. "
            "Give the request a parameter of its own"
        )


def _accepted(annotation: Any) -> tuple[type, ...]:
    classes = _classes_in(annotation)
    others = [each for each in classes if each is not NoneType]
    return classes if others and all(map(_is_request, others)) else ()


def _classes_in(annotation: Any) -> tuple[Any, ...]:
    origin = get_origin(annotation) or annotation
    if isinstance(origin, TypeAliasType):
        return _classes_in(origin.__value__)
    if origin is Annotated:
        return _classes_in(get_args(annotation)[0])
    if origin in (Union, UnionType):
        return tuple(each for member in get_args(annotation) for each in _classes_in(member))
    return (origin,)


def _is_request(cls: Any) -> bool:
    return inspect.isclass(cls) and issubclass(cls, OrchestratorRequest)
