"""A recipe for a schema class."""

import inspect
from collections import Counter
from collections.abc import Iterable, Mapping
from copy import copy
from typing import TYPE_CHECKING, Annotated, Any, ForwardRef

from pydantic import AfterValidator, AliasChoices, BaseModel, ConfigDict, Field, RootModel, model_validator
from pydantic.fields import FieldInfo

from atomic_schemas.base import BaseIOSchema
from atomic_schemas.base.identity import made_by
from atomic_schemas.building.classes import is_field_name, new_class
from atomic_schemas.building.definition import Definition, require_complete, require_known
from atomic_schemas.building.field_model import FieldModel
from atomic_schemas.building.members import copy_constants, copy_members, require_decorated
from atomic_schemas.display import excerpt
from atomic_schemas.errors import DefinitionError
from atomic_schemas.shapes import require_type

_DEFAULT_NAME = "Output"


def _copy_each(fields: Mapping[str, FieldInfo]) -> dict[str, FieldInfo]:
    return {name: copy(field) for name, field in fields.items()}


class ModelParams(Definition):
    """A recipe for a ``BaseIOSchema`` class.

    >>> Person = ModelParams(name="Person", field_models=[FieldModel(name="age", annotation=int)]).create_new_model()
    >>> Person(age=36).age
    36

    Attributes:
        name: The class's name; by default, the base's.
        parameter_fields: ``FieldInfo`` objects by name. The base's fields beat these.
        base_type: A Pydantic model whose fields, validators and config the class keeps.
        field_models: ``FieldModel`` objects, or dicts of their keywords. These beat the base's fields.
        inherit_base: Whether the class is a subclass of the base. It is not, if a field of the base is excluded.
        doc: The class's docstring, which a model reads; by default, the base's.
        validators: What Pydantic's ``field_validator`` or ``model_validator`` returned, by attribute name.

    Raises:
        DefinitionError: The recipe does not make a class.
    """

    name: str | None = None
    parameter_fields: Annotated[dict[str, FieldInfo], AfterValidator(_copy_each)] = Field(default_factory=dict)
    base_type: type[BaseModel] = BaseModel
    field_models: tuple[FieldModel, ...] = ()
    exclude_fields: tuple[str, ...] = ()
    field_descriptions: dict[str, str] = Field(default_factory=dict)
    inherit_base: bool = True
    config_dict: dict[str, Any] | None = None
    doc: str | None = None
    frozen: bool = False
    validators: Annotated[dict[str, Any], AfterValidator(require_decorated)] = Field(default_factory=dict)

    if TYPE_CHECKING:
        # What may be given is wider than what the fields hold.
        def __init__(
            self,
            *,
            name: str | None = None,
            parameter_fields: Mapping[str, FieldInfo] | None = None,
            base_type: type[BaseModel] | None = None,
            field_models: Iterable[FieldModel | Mapping[str, Any]] | None = None,
            exclude_fields: Iterable[str] | None = None,
            field_descriptions: Mapping[str, str] | None = None,
            inherit_base: bool | None = None,
            config_dict: Mapping[str, Any] | None = None,
            doc: str | None = None,
            frozen: bool | None = None,
            validators: Mapping[str, Any] | None = None,
        ) -> None: ...

    @model_validator(mode="before")
    @classmethod
    def _none_is_not_given(cls, keywords: dict[str, Any]) -> dict[str, Any]:
        return {name: value for name, value in keywords.items() if value is not None}

    @property
    def use_fields(self) -> dict[str, tuple[Any, FieldInfo]]:
        """The type and ``FieldInfo`` of each field that the class will have."""
        return {
            name: _redeclare(field, self.field_descriptions.get(name))
            for name, field in self._offered_fields().items()
            if name not in self.exclude_fields
        }

    def create_new_model(self) -> type[BaseIOSchema]:
        """Return a new class. It pickles, as do its instances, if the recipe's types and functions do."""
        base, fields = self.base_type, self.use_fields
        name = self.name or (base.__name__ if self._has_base() else _DEFAULT_NAME)
        doc = self.doc or self._base_doc() or f"The fields of {name}."
        members = self._own_validators()
        if self.inherit_base and base.model_fields.keys() <= fields.keys():
            bases = _bases_for(base)
        else:
            bases = (BaseIOSchema,)
            members = copy_members(base, base.model_fields.keys() - fields.keys()) | members
            fields |= copy_constants(base)
        built = new_class(name, doc, bases=bases, fields=fields, members=members, config=self._config())
        made_by(built, ModelParams.create_new_model, self)
        return built

    def _config(self) -> dict[str, Any]:
        config: dict[str, Any] = dict(self.base_type.model_config)
        if self.name and config.get("title"):
            config["title"] = None  # The base's title would be sent in place of the new name.
        return config | (self.config_dict or {}) | ({"frozen": True} if self.frozen else {})

    def _offered_fields(self) -> dict[str, FieldInfo]:
        inherited = self.base_type.model_fields
        added = {name: field for name, field in self.parameter_fields.items() if name not in inherited}
        return {**inherited, **added, **{each.name: each.field_info for each in self.field_models}}

    def _has_base(self) -> bool:
        return not issubclass(BaseIOSchema, self.base_type)

    def _base_doc(self) -> str:
        return inspect.cleandoc(self.base_type.__doc__ or "").strip() if self._has_base() else ""

    def _own_validators(self) -> dict[str, Any]:
        members = dict(self.validators)
        taken = {*dir(self.base_type), *self._offered_fields()}
        for field in self.field_models:
            if field.validator and field.name not in self.exclude_fields:
                [(name, validator)] = (field.field_validator or {}).items()
                # Under the name of one of the base's validators, this would replace it.
                while name in taken or name in members:
                    name += "_"
                members[name] = validator
        return members

    def _check(self) -> None:
        if issubclass(self.base_type, RootModel):
            raise DefinitionError(f"the base {self.base_type.__name__} is a RootModel, which cannot have other fields")
        for keyword in ("name", "doc"):
            if (text := getattr(self, keyword)) is not None and not text.strip():
                raise DefinitionError(f"{keyword} is blank")
        for name, field in self.parameter_fields.items():
            if not is_field_name(name):
                raise DefinitionError(f"Python or Pydantic does not allow a field named {excerpt(name)}")
            if not isinstance(field.annotation, str | ForwardRef):
                require_type(field.annotation, f"annotation of {name}")
        _require_distinct((each.name for each in self.field_models), "field_models defines {} twice")
        require_known(self.config_dict or (), ConfigDict.__annotations__, "config_dict key")
        require_complete(self.base_type)
        require_known(self.exclude_fields, self._offered_fields(), "field in exclude_fields:")
        require_known(self.field_descriptions, self.use_fields, "field in field_descriptions:")
        built = require_complete(self.create_new_model())
        keys = (key for name, field in built.model_fields.items() for key in input_keys(name, field))
        _require_distinct(keys, "two fields are read from the key {}")


def input_keys(name: str, field: FieldInfo) -> list[str]:
    """Return the keys under which a field's value is given; an ``AliasPath`` has none of its own."""
    alias = field.validation_alias or name
    choices = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return list(dict.fromkeys(choice for choice in choices if isinstance(choice, str)))


def _redeclare(field: FieldInfo, description: str | None) -> tuple[Any, FieldInfo]:
    annotation: Any = field.annotation or Any
    described = Field(description=description or field.description)
    return annotation, FieldInfo.from_annotation(Annotated[annotation, field, described])  # type: ignore[arg-type]


def _bases_for(base: type[BaseModel]) -> tuple[type[BaseModel], ...]:
    if issubclass(BaseIOSchema, base):
        return (BaseIOSchema,)
    return (base,) if BaseIOSchema in base.__mro__ else (base, BaseIOSchema)


def _require_distinct(names: Iterable[str], message: str) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise DefinitionError(message.format(excerpt(repeated[0])))
