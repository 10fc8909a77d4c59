"""The options that make ``parse`` stricter: each forbids some kinds of repair."""

from functools import cache
from typing import Literal, get_args

from atomic_schemas.parsing.job import Mode
from atomic_schemas.repairs import Repair, RepairKind
from atomic_schemas.syntax.values import Fault, Note

type KeyMatching = Literal["exact", "same", "similar"]
type UnknownKeys = Literal["drop", "refuse"]

_FORBIDDEN_BY: dict[str, dict[str, tuple[RepairKind, ...]]] = {
    "mode": {"exact": get_args(RepairKind.__value__), "repair": (), "salvage": ()},
    "keys": {"exact": ("renamed_key", "similar_key"), "same": ("similar_key",), "similar": ()},
    "unknown_keys": {"drop": (), "refuse": ("dropped_key",)},
}


@cache
def forbidden_repairs(mode: Mode, keys: KeyMatching, unknown_keys: UnknownKeys) -> frozenset[RepairKind]:
    """Return the repairs that these options rule out. Raises ``ValueError`` for a value that an option lacks."""
    forbidden: set[RepairKind] = set()
    for (option, choices), value in zip(_FORBIDDEN_BY.items(), (mode, keys, unknown_keys), strict=True):
        if value not in choices:
            raise ValueError(f"{option} must be one of {', '.join(map(repr, choices))}, not {value!r}")
        forbidden.update(choices[value])
    return frozenset(forbidden)


def fault_for(note: Note) -> Fault:
    """Return the fault of a reply that needs a forbidden repair."""
    kind, path, detail = note
    return (
        "invalid",
        path,
        "Unknown key" if kind == "dropped_key" else f"This needs a repair: {Repair(kind, (), detail)}",
    )
