"""The base class of every schema."""

import copyreg
import re
import sys
from typing import TYPE_CHECKING, Any, Self, dataclass_transform

import atomic_agents
from pydantic import BaseModel, Field

from atomic_schemas.base import history, identity
from atomic_schemas.base.subclasses import install_hooks, original_of, users_class
from atomic_schemas.display import legal_name

if TYPE_CHECKING:
    from pydantic._internal._model_construction import ModelMetaclass
else:
    ModelMetaclass = type(BaseModel)


@dataclass_transform(kw_only_default=True, field_specifiers=(Field,))
class _SchemaType(ModelMetaclass):
    """A metaclass of our own is the only way to tell pickle how to find a generic or run-time class."""

    # Not __new__, where one more stack frame would hide the caller's local names from Pydantic.
    def __init__(cls: Any, name: str, bases: tuple[type, ...], namespace: dict[str, Any], **options: Any) -> None:
        super().__init__(name, bases, namespace)
        # Only a class statement gives a qualified name, which at the top of a module is the name itself.
        if "__qualname__" not in namespace and (original := original_of(cls)):
            install_hooks(cls, original)
        elif namespace.get("__qualname__") != name:
            # A provider rejects a name such as "My Form v1.2", and a saved history would split it at the dot.
            cls.__name__ = legal_name(name)
            identity.register(cls)

    # Where a program names the base class itself, as a field's type or in a check, it means any schema.
    def __instancecheck__(cls, instance: Any) -> bool:
        if cls is BaseIOSchema:
            return isinstance(instance, atomic_agents.BaseIOSchema)
        return super().__instancecheck__(instance)

    def __subclasscheck__(cls, subclass: type) -> bool:
        if cls is BaseIOSchema:
            return type.__subclasscheck__(atomic_agents.BaseIOSchema, subclass)
        return super().__subclasscheck__(subclass)


copyreg.pickle(_SchemaType, identity.reduce_class)  # type: ignore[arg-type]


# BaseModel is named for type checkers, which do not look into atomic-agents unless told to.
class BaseIOSchema(atomic_agents.BaseIOSchema, BaseModel, metaclass=_SchemaType):
    """Base class for the input and output of agents and tools."""

    @classmethod
    def model_parametrized_name(cls, params: tuple[Any, ...]) -> str:
        """Name ``Page[PersonSchema]`` as ``PageOfPersonSchema``, since providers reject brackets."""
        words = re.findall(r"\w+(?![\w.])", super().model_parametrized_name(params).removeprefix(cls.__name__))
        return legal_name(f"{cls.__name__}Of{''.join(word[0].upper() + word[1:] for word in words)}")

    if not TYPE_CHECKING:

        @classmethod
        def model_validate(cls, obj: Any, **options: Any) -> Self:
            """Validate data exactly as Pydantic does."""
            answer = history.streamed_answer(sys._getframe(1))
            return answer if type(answer) is cls else super().model_validate(obj, **options)

        @classmethod
        def model_validate_json(cls, json_data: str | bytes | bytearray, **options: Any) -> Self:
            """Validate JSON exactly as Pydantic does. A model's reply takes another way: see ``parse``."""
            if history.is_loading(sys._getframe(1)):
                return history.load_message(cls, json_data)
            return super().model_validate_json(json_data, **options)

        @classmethod
        def model_json_schema(cls, *args: Any, **options: Any) -> dict[str, Any]:
            """Return the JSON Schema. A ``BaseTool`` needs a description, so the title stands in for a docstring."""
            schema = super().model_json_schema(*args, **options)
            return {"description": schema["title"], **schema} if users_class(cls) is cls and not cls.__doc__ else schema

    @classmethod
    def _validate_description(cls) -> None:
        """atomic-agents demands a docstring here, and we do not. Pydantic gives ``Page[Person]`` none of its own."""
        if origin := cls.__pydantic_generic_metadata__["origin"]:
            cls.__doc__ = origin.__doc__
