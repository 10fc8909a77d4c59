"""The hooks on instructor's subclasses of a schema, by which the base class alone repairs replies.

``tests/base/test_upstream.py`` checks each of these facts:

- instructor validates a reply with a subclass of the schema that it makes itself, adding one base class of its own;
- its ``parse_response`` extracts JSON from the response, and calls ``model_validate_json`` or ``model_validate`` on
  that subclass, or for a stream ``from_streaming_response`` or its async twin;
- it asks again after a ``ValidationError``, and shows the model that error's text.

The hooks go on those subclasses alone, so the user's own class keeps Pydantic's meaning.
"""

import sys
from collections.abc import AsyncIterator, Callable, Iterator
from traceback import walk_stack
from typing import Any

from instructor.dsl.partial import PartialBase
from pydantic import BaseModel

from atomic_schemas.base.calls import ClientCall, StreamedReply, call_for, reply_of, result_of
from atomic_schemas.reading.providers.formats import is_response
from atomic_schemas.reading.providers.reply import Reply

# ``parse`` has no counterpart of these. instructor's cache gives them for a result that it has stored.
_PYDANTICS_OPTIONS = ("by_alias", "by_name", "extra", "from_attributes")


def original_of(cls: type[BaseModel]) -> type[BaseModel] | None:
    """Return the user's schema, if ``cls`` is a subclass that instructor has just made of it."""
    adds_instructors_base = len(cls.__bases__) > 1 and cls.__bases__[-1].__module__.startswith("instructor.")
    first: Any = cls.__bases__[0]
    # A class that a user makes with such a base has fields of its own.
    is_instructors = adds_instructors_base and cls.model_fields.keys() == getattr(first, "model_fields", {}).keys()
    return users_class(first) if is_instructors else None


def users_class(cls: type[BaseModel]) -> type[BaseModel]:
    return _target_of(cls) or vars(cls).get("_original_model") or cls


def _target_of(cls: type) -> type[BaseModel] | None:
    """It is not inherited: a further subclass, such as the one whose fields are all optional, is another schema."""
    return vars(cls).get("__reply_target__")


def install_hooks(cls: Any, target: type[BaseModel]) -> None:
    """Make instructor's subclass ``cls`` turn replies into instances of ``target``."""
    cls.__reply_target__ = target
    if not issubclass(cls, _Repairing):
        cls.__bases__ = (*cls.__bases__[:-1], _Repairing, cls.__bases__[-1])
    for method in ("model_validate_json", "model_validate"):
        setattr(cls, method, classmethod(_reading_the_response(cls, method)))
    if issubclass(cls, PartialBase):
        cls.from_streaming_response = classmethod(_stream)
        cls.from_streaming_response_async = classmethod(_stream_async)


def _reading_the_response(owner: Any, method: str) -> Callable[..., Any]:
    """Return a method that comes before the user's, and reads the whole response in place of instructor's extract.

    The extract hides the stop reason, and can be an example, a draft, or an inner object of the real answer.
    """

    def validate(cls: Any, /, *args: Any, **options: Any) -> Any:
        # A call that is under way has the response already.
        response = None if call_for(cls) else _response_being_read(cls)
        if not is_response(response):
            return getattr(super(owner, cls), method)(*args, **options)
        return result_of(_call(cls, options).read(reply_of(response)))

    return validate


def _response_being_read(cls: type) -> object:
    for frame, _ in walk_stack(sys._getframe(1)):
        if frame.f_code.co_name == "parse_response" and frame.f_locals.get("response_model") is cls:
            return frame.f_locals.get("response") if _target_of(cls) else None
    return None


class _Repairing(BaseModel):
    """Comes after all the user's classes, so that their own methods run first, and reach these by ``super()``."""

    @classmethod
    def model_validate_json(cls, json_data: Any, **options: Any) -> Any:
        if target := _target_of(cls):
            return _validate(cls, json_data, target.__pydantic_validator__.validate_json, options)
        return super().model_validate_json(json_data, **options)

    @classmethod
    def model_validate(cls, obj: Any, **options: Any) -> Any:
        if target := _target_of(cls):
            return _validate(cls, obj, target.__pydantic_validator__.validate_python, options)
        return super().model_validate(obj, **options)


def _stream(cls: type, /, completion: Any, stream_extractor: Any, **options: Any) -> Iterator[Any]:
    return StreamedReply(_call(cls, options)).follow(completion, stream_extractor)


def _stream_async(cls: type, /, completion: Any, stream_extractor: Any, **options: Any) -> AsyncIterator[Any]:
    return StreamedReply(_call(cls, options)).follow_async(completion, stream_extractor)


def _call(cls: type, options: dict[str, Any]) -> ClientCall:
    return (call_for(cls) or ClientCall(cls)).with_context(options.get("context"))


def _validate(cls: type, extract: Any, validate: Callable[..., Any], options: dict[str, Any]) -> Any:
    """Parse what a schema's own method, or instructor, passes on. ``validate`` is Pydantic's own way."""
    call = _call(cls, options)
    options["context"] = call.options.get("context")
    if any(options.get(name) is not None for name in _PYDANTICS_OPTIONS):
        return validate(extract, **options)
    if call.reader and isinstance(extract, str):
        return result_of(call.reader(Reply(extract)))
    return result_of(call.parse(extract))
