"""How a rule joins its class: as a validator, whose fields must exist, and as a sentence in the description."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, get_args

from pydantic import BaseModel, GetJsonSchemaHandler, model_validator
from pydantic.json_schema import JsonSchemaValue
from typing_extensions import Format, get_annotations

from atomic_schemas.errors import DefinitionError

type _Check = Callable[[BaseModel], None]
type _Wording = Callable[..., str]
"""Makes a rule's sentence from the key of each of its fields."""

_JSON_SCHEMA_HOOK = "__get_pydantic_json_schema__"
# The other rules are about whole fields, and take no dotted names.
_RULES_WITH_PATHS = frozenset({"sum_of", "product_of", "unique_by", "refers_to"})


class _Rule:
    """A validator that is an object, not a function, so that Python tells it which class it is put in."""

    # A snapshot holds a digest of what is in __dict__, and a rule's wording is no part of what it accepts.
    __slots__ = ("__dict__", "__weakref__", "wording")

    def __init__(self, name: str, paths: tuple[str, ...], check: _Check, wording: _Wording) -> None:
        self.__name__ = name  # Pydantic labels a validator with this, as it would a function.
        self.paths = paths
        self.check = check
        self.wording = wording

    def __set_name__(self, owner: type, attribute: str) -> None:
        for path in self.paths:
            self._require_field(owner, path)
        _state_rules_in_description(owner)

    def __call__(self, model: BaseModel) -> BaseModel:
        self.check(model)
        return model

    def _require_field(self, owner: type, path: str) -> None:
        name, _, rest = path.partition(".") if self.__name__ in _RULES_WITH_PATHS else (path, "", "")
        known = _declared_fields(owner)
        if name not in known:
            raise DefinitionError(
                f"{self.__name__}() names {name!r}, which is not a field of {owner.__name__}; "
                f"its fields are: {', '.join(known)}"
            )
        if rest:
            for inner in _models_in(known[name]):
                self._require_field(inner, rest)


def as_validator(rule_name: str, paths: tuple[str, ...], check: _Check, wording: _Wording) -> object:
    """Return what a class body holds for a rule over the fields at ``paths``."""
    if len(set(paths)) < len(paths):
        raise DefinitionError(f"{rule_name}() names a field twice: {', '.join(paths)}")
    return model_validator(mode="after")(_Rule(rule_name, paths, check, wording))


def statements_of(cls: type | None) -> list[str]:
    """Return a sentence for each rule of a class, with those that it inherits."""
    if cls is None or not hasattr(cls, "__pydantic_decorators__"):
        return []
    rules = (validator.func for validator in cls.__pydantic_decorators__.model_validators.values())
    return [rule.wording(*(key_of(cls, path) for path in rule.paths)) for rule in rules if isinstance(rule, _Rule)]


def key_of(cls: type, path: str) -> str:
    """Return a path in the keys under which the writer of the data knows its fields."""
    name, dot, rest = path.partition(".")
    field = getattr(cls, "__pydantic_fields__", {}).get(name)
    alias = getattr(field, "validation_alias", None)
    inner = next(_models_in(getattr(field, "annotation", None)), object)
    return (alias if isinstance(alias, str) else name) + dot + (rest and key_of(inner, rest))


def given(value: Any) -> Any:
    """Return ``value``, or None for blank text, which is how a model often leaves a field out."""
    return None if isinstance(value, str) and not value.strip() else value


def values_at(value: object, path: str) -> list[Any]:
    """Return the values at a dotted path. A list on the way, or at its end, gives each of its items."""
    if isinstance(value, list | tuple | set | frozenset):
        return [found for item in value for found in values_at(item, path)]
    if value is None or not path:
        return [given(value)]
    name, _, rest = path.partition(".")
    return values_at(value.get(name) if isinstance(value, Mapping) else getattr(value, name), rest)


def _state_rules_in_description(owner: Any) -> None:
    """Give the class a hook that adds the sentences. Its docstring would not do, since subclasses have their own."""
    own_hook = vars(owner).get(_JSON_SCHEMA_HOOK)

    def hook(cls: Any, schema: Any, handler: GetJsonSchemaHandler) -> JsonSchemaValue:
        before = own_hook.__get__(None, cls) if own_hook else getattr(super(owner, cls), _JSON_SCHEMA_HOOK, None)
        generated: JsonSchemaValue = before(schema, handler) if before else handler(schema)
        definition = handler.resolve_ref_schema(generated)
        description = definition.get("description", "")
        if unsaid := [sentence for sentence in statements_of(cls) if sentence not in description]:
            definition["description"] = " ".join([description, *unsaid]).lstrip()
        return generated

    setattr(owner, _JSON_SCHEMA_HOOK, classmethod(hook))


def _declared_fields(owner: type) -> dict[str, Any]:
    # The class is still being built, so model_fields is not filled in and forward references may not resolve yet.
    classes = [cls for cls in reversed(owner.__mro__) if cls is not BaseModel]
    declared = (each for cls in classes for each in get_annotations(cls, format=Format.FORWARDREF).items())
    return {name: annotation for name, annotation in declared if not name.startswith("_")}


def _models_in(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from _models_in(argument)
