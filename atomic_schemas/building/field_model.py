"""One field as data, and the mistakes in it that Pydantic would let pass until a reply arrives, or for good."""

import ast
import inspect
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from itertools import takewhile
from typing import TYPE_CHECKING, Annotated, Any, Literal, Optional, Union, get_args, get_origin
from uuid import UUID

import pydantic
from pydantic import ConfigDict, Field
from pydantic.fields import FieldInfo

from atomic_schemas import fields
from atomic_schemas.base.callables import is_async, open_parameters
from atomic_schemas.building.classes import is_field_name, new_class
from atomic_schemas.building.definition import Definition, require_complete, require_known
from atomic_schemas.display import excerpt
from atomic_schemas.errors import DefinitionError, one_line
from atomic_schemas.shapes import (
    Items,
    Map,
    Record,
    Scalar,
    Shape,
    members_of,
    problems_with_default,
    require_type,
    shape_of,
)

_FIELD_OPTIONS = frozenset(inspect.signature(Field).parameters) - {"extra"}
_VALIDATOR_MODES = ("after", "before", "wrap", "plain")

_ORDER = ("gt", "ge", "lt", "le")
_LENGTH = ("min_length", "max_length")
_NUMBER = (*_ORDER, "multiple_of", "allow_inf_nan")
_DIGITS = ("max_digits", "decimal_places")
_TYPED_CONSTRAINTS = (*_NUMBER, *_DIGITS, *_LENGTH, "pattern")

_NAMED_CLASSES = (str, int, float, bool, list, dict, set, tuple, date, datetime, time, timedelta, Decimal, UUID)
_TYPES: dict[str, Any] = {
    **{kind.__name__: kind for kind in _NAMED_CLASSES},
    **{"Any": Any, "Literal": Literal, "Optional": Optional},
    **{name: kind for name, kind in vars(fields).items() if name[0].isupper()},
}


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
        annotation = _read_type(self.annotation) if isinstance(self.annotation, str) else self.annotation
        require_type(annotation, "annotation")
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
        if self.validator_kwargs and self.validator is None:
            raise DefinitionError("validator_kwargs is given, but no validator")
        mode = (self.validator_kwargs or {}).get("mode", "after")
        require_known([mode], _VALIDATOR_MODES, "validator mode")
        field = self._try_out()
        # A validator of the raw value may accept what the type does not.
        if mode == "after":
            _check_default(field)

    def _try_out(self) -> FieldInfo:
        """Build a class of this one field, so that what Pydantic objects to is raised under the field's name."""
        field = self.field_info
        declared, members = {self.name: (field.annotation, field)}, self.field_validator or {}
        # Whether any class will do as a type is for the recipe's config to say.
        config = {
            "arbitrary_types_allowed": isinstance(field.annotation, type) or hasattr(field.annotation, "__args__")
        }
        trial = new_class("Trial", "A trial.", fields=declared, members=members, config=config)
        shape = shape_of(require_complete(trial))
        if isinstance(shape, Record) and shape.fields:
            _check_constraints(self._options(), shape.fields[0].shape)
        return field


def _with_field(annotation: Any, field: FieldInfo) -> Any:
    """Put ``field`` after the type's constraints, to beat them, and before its validators, to show in a schema."""
    inner, *parts = get_args(annotation) if get_origin(annotation) is Annotated else (annotation,)
    leading = list(takewhile(lambda part: not hasattr(part, "__get_pydantic_core_schema__"), parts))
    return Annotated[inner, *leading, field, *parts[len(leading) :]]


def _as_classmethod(function: Callable[..., Any]) -> Any:
    """Pydantic tells ``(cls, value)`` from ``(value, info)`` by the first name; here two parameters mean the former."""
    if is_async(function):
        raise DefinitionError("the validator is async, and Pydantic does not await one")
    # Stored snapshots know this validator as a lambda around `function`.
    return classmethod((lambda _, value: function(value)) if _takes_one_argument(function) else function)


def _takes_one_argument(function: Callable[..., Any]) -> bool:
    if (parameters := open_parameters(function)) is None:
        return True
    if not parameters:
        raise DefinitionError("the validator takes no arguments; its signature should be (cls, value)")
    positional = [each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)]
    return sum(each.default is each.empty for each in positional) == 1


def _check_constraints(options: Mapping[str, Any], shape: Shape) -> None:
    """Refuse a constraint that means nothing for the field's type."""
    for name in _TYPED_CONSTRAINTS:
        if name in options and any(name not in _constraints_of(member) for member in members_of(shape)):
            raise DefinitionError(f"the constraint {name} does not apply to every value of the field's type")


def _check_default(field: FieldInfo) -> None:
    """Refuse a default that the field would refuse. None passes, as it is the usual way to say "not given"."""
    has_default = not field.is_required() and not field.default_factory and field.default is not None
    if has_default and (problems := problems_with_default(field.default, field)):
        raise DefinitionError(f"the default is not valid: {one_line(problems)}")


def _constraints_of(shape: Shape) -> tuple[str, ...]:
    match shape:
        case Scalar(kind="integer" | "number"):
            return _NUMBER
        case Scalar(kind="decimal"):
            return *_NUMBER, *_DIGITS
        case Scalar(kind="string", format="date" | "date-time" | "time" | "duration"):
            return _ORDER
        case Scalar(kind="string"):
            return *_LENGTH, "pattern"
        case Items() | Map():
            return _LENGTH
        case Scalar(kind="boolean") | Record():
            return ()
    return _TYPED_CONSTRAINTS


def _read_type(text: str) -> Any:
    """Return the type that text such as ``list[str] | None`` names, as in a config file. It is never evaluated."""
    try:
        return _type_of(ast.parse(text.strip(), mode="eval").body)
    except DefinitionError:
        raise
    except (SyntaxError, TypeError, ValueError, RecursionError):
        raise DefinitionError(f'{excerpt(text)} is not a type, such as "int" or "list[str] | None"') from None


def _type_of(node: ast.expr) -> Any:
    match node:
        case ast.Constant(value=value) if value is None or value is ...:
            return value
        case ast.Name(id=name):
            require_known([name], _TYPES, "type")
            return _TYPES[name]
        case ast.BinOp(left=left, op=ast.BitOr(), right=right):
            return Union[_type_of(left), _type_of(right)]  # noqa: UP007 - `None | None` is not defined.
        case ast.Subscript(value=generic, slice=inner):
            origin, nodes = _type_of(generic), inner.elts if isinstance(inner, ast.Tuple) else [inner]
            arguments = tuple(map(ast.literal_eval if origin is Literal else _type_of, nodes))
            return origin[arguments[0] if len(arguments) == 1 else arguments]
    raise SyntaxError
