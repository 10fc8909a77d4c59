"""What a call of ``parse`` asks for: its target, and the options of the call and of the schema."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal, TypedDict, cast, get_args, get_origin
from weakref import WeakKeyDictionary

from atomic_schemas.display import did_you_mean
from atomic_schemas.errors import DefinitionError
from atomic_schemas.notation.locales import current_locale, load_locale
from atomic_schemas.repairs import RepairKind
from atomic_schemas.shapes import Shape, shape_of, validator_of

type ParseMode = Literal["exact", "repair", "salvage"]
type KeyMatching = Literal["exact", "same", "similar"]
type UnknownKeys = Literal["drop", "refuse"]
type DoubtfulItems = dict[tuple[int, Shape], set[int]]
"""The only positions that need fitting in some lists of one value, by the ``id`` of each list and its shape."""

_FORBIDDEN_BY: dict[str, dict[str, tuple[RepairKind, ...]]] = {
    "mode": {"exact": get_args(RepairKind.__value__), "repair": (), "salvage": ()},
    "keys": {"exact": ("renamed_key",), "same": (), "similar": ()},
    "unknown_keys": {"drop": (), "refuse": ("dropped_key",)},
}


class ParseOptions(TypedDict, total=False):
    """The options of ``parse``, as keyword arguments or as a schema's ``parse_options``."""

    mode: ParseMode
    context: Any
    keys: KeyMatching
    unknown_keys: UnknownKeys
    locale: str | None


_NOTHING: frozenset[RepairKind] = frozenset()
_declared: WeakKeyDictionary[Shape, ParseOptions] = WeakKeyDictionary()


@dataclass(slots=True)
class Target:
    """The type that is wanted, with all that the stages need to know of the call."""

    shape: Shape
    validator: Any
    context: Any = None
    salvage: bool = False
    forbidden: frozenset[RepairKind] = frozenset()
    locale: str | None = None
    takes_typos: bool = False
    drops_unknown_keys: bool = False
    """The caller has asked for it, so a key is dropped even if it may be meant for a field."""
    doubtful_items: DoubtfulItems | None = None


def target_for(
    annotation: Any,
    context: Any = None,
    mode: ParseMode | None = None,
    keys: KeyMatching | None = None,
    unknown_keys: UnknownKeys | None = None,
    locale: str | None = None,
) -> Target:
    """Return the target of a call. An option that is None comes from the schema, or else has its default.

    Raises ``DefinitionError`` unless ``annotation`` is a type that Pydantic validates.
    """
    shape = shape_of(annotation)
    if shape.has_options:
        if (declared := _declared.get(shape)) is None:
            declared = _declared[shape] = declared_options(annotation)
        context = declared.get("context") if context is None else context
        mode = mode or declared.get("mode")
        keys = keys or declared.get("keys")
        unknown_keys = unknown_keys or declared.get("unknown_keys")
        locale = locale or declared.get("locale")
    if locale is not None:
        load_locale(locale)
    if shape.needs_sources:
        from atomic_schemas.sources.scope import require_sources  # Most programs have no sources.

        require_sources(context)
    has_defaults = mode is None and keys is None and unknown_keys is None
    forbidden = _NOTHING if has_defaults else _forbidden_repairs(mode, keys, unknown_keys)
    salvage, typos, drops = mode == "salvage", keys == "similar", unknown_keys == "drop"
    return Target(
        shape, validator_of(annotation), context, salvage, forbidden, locale or current_locale(), typos, drops
    )


def declared_options(annotation: Any) -> ParseOptions:
    """Return the ``parse_options`` of the schema that ``annotation`` is, or of those in its lists and unions."""
    options: dict[str, Any] = {}
    for cls in _classes_in(annotation):
        for name, value in _options_on(cls).items():
            if options.setdefault(name, value) != value:
                raise DefinitionError(f"The schemas in {annotation!r} differ on {name} in their parse_options")
    return cast(ParseOptions, options)


def _classes_in(annotation: Any) -> Iterator[type]:
    if isinstance(cls := get_origin(annotation) or annotation, type):
        yield cls
    for argument in get_args(annotation):
        yield from _classes_in(argument)


def _options_on(cls: type) -> Mapping[str, Any]:
    options = getattr(cls, "parse_options", None)
    return check_options(options, f"{cls.__name__}.parse_options: ") if isinstance(options, Mapping) else {}


def check_options[O: Mapping[str, Any]](options: O, owner: str = "") -> O:
    """Return ``options``. For a mistaken one, raise now a ``DefinitionError`` that starts with ``owner``."""
    try:
        for name in options.keys() - ParseOptions.__annotations__.keys():
            raise ValueError(f"there is no option {name!r}{did_you_mean(str(name), ParseOptions.__annotations__)}")
        _forbidden_repairs(*map(options.get, _FORBIDDEN_BY))
        if (locale := options.get("locale")) is not None:
            load_locale(locale)
    except (TypeError, ValueError) as error:
        raise DefinitionError(f"{owner}{error}") from None
    return options


@cache
def _forbidden_repairs(*values: str | None) -> frozenset[RepairKind]:
    """Return the repairs that ``mode``, ``keys`` and ``unknown_keys`` rule out. By default they rule out none."""
    forbidden: set[RepairKind] = set()
    for (option, choices), value in zip(_FORBIDDEN_BY.items(), values, strict=True):
        if value is not None and value not in choices:
            raise ValueError(f"{option} must be one of {', '.join(map(repr, choices))}, not {value!r}")
        forbidden.update(choices[value] if value else ())
    return frozenset(forbidden)
