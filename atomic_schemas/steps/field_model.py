"""One field, as data."""

import inspect
from collections.abc import Callable, Collection
from copy import deepcopy
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any, get_args, get_origin

import pydantic
from pydantic import ConfigDict, Field, PydanticUserError
from pydantic.fields import FieldInfo

from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import Record, shape_of
from atomic_schemas.steps.classes import is_field_name, new_class
from atomic_schemas.steps.definition import Definition, require_known
from atomic_schemas.steps.field_checks import check_constraints, check_default
from atomic_schemas.steps.type_names import read_type

_FIELD_OPTIONS = frozenset(inspect.signature(Field).parameters) - {"extra"}
_VALIDATOR_OPTIONS = ("mode", "check_fields", "json_schema_input_type")
_VALIDATOR_MODES = ("after", "before", "wrap", "plain")


class FieldModel(Definition):
    """The definition of one field, for ``ModelParams``.

    Any other keyword of Pydantic's ``Field``, such as ``ge=0``, is accepted too.

    >>> FieldModel(name="age", annotation=int, ge=0).field_info.is_required()
    True

    Attributes:
        annotation: A type, or its name as text, such as ``"list[str] | None"``.
        validator: A function of ``(cls, value)``, or of the value alone.
        validator_kwargs: Keywords for Pydantic's ``field_validator``, such as ``mode``.

    Raises:
        DefinitionError: A keyword, the name, the type, a constraint or the default is wrong.
    """

    model_config = ConfigDict(extra="allow")

    name: str
    annotation: Any = Field(default=Any)
    default: Any = None
    default_factory: Callable[..., Any] | None = None
    title: str | None = None
    description: str | None = None
    examples: list[Any] | None = None
    exclude: bool | None = None
    deprecated: Any = None
    frozen: bool | None = None
    alias: str | None = None
    alias_priority: int | None = None
    validator: Callable[..., Any] | None = None
    validator_kwargs: dict[str, Any] | None = None

    if TYPE_CHECKING:

        def __init__(self, *, name: str, annotation: Any = ..., **options: Any) -> None: ...

    @property
    def field_info(self) -> FieldInfo:
        """A new ``FieldInfo`` for the field."""
        annotation = read_type(self.annotation) if isinstance(self.annotation, str) else self.annotation
        return FieldInfo.from_annotation(_with_field(annotation, Field(**self._options())))

    @property
    def field_validator(self) -> dict[str, Any] | None:
        """The validator as the one entry of a dict for a class body, or None if there is none."""
        if self.validator is None:
            return None
        decorate: Callable[[Any], Any] = pydantic.field_validator(self.name, **(self.validator_kwargs or {}))
        return {f"{self.name}_validator": decorate(_as_classmethod(self.validator))}

    def _options(self) -> dict[str, Any]:
        options = {name: value for name, value in self if name in _FIELD_OPTIONS and value is not None}
        if "default" in self.model_fields_set:
            options["default"] = deepcopy(self.default) if isinstance(self.default, list | dict | set) else self.default
        return options

    def _keywords(self) -> Collection[str]:
        return {*super()._keywords(), *_FIELD_OPTIONS}

    def _check(self) -> None:
        if not is_field_name(self.name):
            raise DefinitionError("Python or Pydantic does not allow this name; choose another, and give this as alias")
        if {"default", "default_factory"} <= self._options().keys():
            raise DefinitionError("give default or default_factory, not both")
        self._check_validator()
        field = self._try_out()
        # A validator of the raw value may accept what the type does not.
        if (self.validator_kwargs or {}).get("mode", "after") == "after":
            check_default(field)

    def _check_validator(self) -> None:
        if not self.validator_kwargs:
            return
        if self.validator is None:
            raise DefinitionError("validator_kwargs is given, but no validator")
        require_known(self.validator_kwargs, _VALIDATOR_OPTIONS, "validator keyword")
        require_known([self.validator_kwargs.get("mode", "after")], _VALIDATOR_MODES, "validator mode")

    def _try_out(self) -> FieldInfo:
        """Build a class of this one field, so that what Pydantic objects to is raised under the field's name."""
        try:
            field = self.field_info
            fields, members = {self.name: (field.annotation, field)}, self.field_validator or {}
            # Whether any class will do as a type is for the recipe's config to say.
            config = {"arbitrary_types_allowed": isinstance(field.annotation, type) or _is_generic(field.annotation)}
            shape = shape_of(new_class("Trial", "A trial.", fields=fields, members=members, config=config))
            if isinstance(shape, Record) and shape.fields:
                check_constraints(self._options(), shape.fields[0].shape)
        except DefinitionError:
            raise
        except (PydanticUserError, TypeError, ValueError, NameError) as error:
            raise DefinitionError(str(error).partition("\n")[0]) from error
        return field


def _with_field(annotation: Any, field: FieldInfo) -> Any:
    """Put ``field`` after the type's constraints, to beat them, and before its validators, to show in a schema."""
    inner, *parts = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    leading = list(takewhile(lambda part: not hasattr(part, "__get_pydantic_core_schema__"), parts))
    return Annotated[inner, *leading, field, *parts[len(leading) :]]


def _is_generic(annotation: Any) -> bool:
    return hasattr(annotation, "__args__")


def _as_classmethod(function: Callable[..., Any]) -> Any:
    """Pydantic tells ``(cls, value)`` from ``(value, info)`` by the first name; here two parameters mean the former."""
    if inspect.iscoroutinefunction(function):
        raise DefinitionError("the validator is async, and Pydantic does not await one")
    return classmethod((lambda _, value: function(value)) if _takes_one_argument(function) else function)


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:  # Builtins such as `int` have no signature.
        return True
    if not parameters:
        raise DefinitionError("the validator takes no arguments; its signature should be (cls, value)")
    return sum(each.default is each.empty and each.kind <= each.POSITIONAL_OR_KEYWORD for each in parameters) == 1
