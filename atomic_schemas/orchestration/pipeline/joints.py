"""The place between two stages."""

from collections.abc import Iterable, Mapping
from typing import Any

from atomic_schemas.compatibility.check import check_handover
from atomic_schemas.compatibility.handover import Handover
from atomic_schemas.errors import DefinitionError
from atomic_schemas.orchestration.pipeline.stages import Stage


class Joint:
    """Says what happens to the fields between two stages of a `Pipeline`.

    Example::

        Pipeline(search, Joint(rename={"results": "documents"}, drop=["took_ms"]), summarize)

    Args:
        rename: A new key for a key of the earlier stage's output. Two keys may be swapped.
        drop: Keys that are left out on purpose, and so are not reported as lost.

    Raises:
        DefinitionError: A key is not text, or is both renamed and dropped.
    """

    def __init__(self, *, rename: Mapping[str, str] | None = None, drop: Iterable[str] = ()) -> None:
        renamed, dropped = dict(rename or {}), [drop] if isinstance(drop, str) else list(drop)
        if others := [key for key in (*renamed, *renamed.values(), *dropped) if not isinstance(key, str)]:
            raise DefinitionError(f"a Joint names fields by their keys, which {others[0]!r} is not")
        if both := [key for key in dropped if key in renamed]:
            raise DefinitionError(f"a Joint cannot both rename and drop {both[0]!r}")
        self._renames: dict[str, str | None] = {**renamed, **dict.fromkeys(dropped)}


class Link:
    """A joint between two known stages, and what its check found. Raises ``DefinitionError`` for a wrong rename."""

    def __init__(self, source: Stage, joint: Joint | None, target: Stage) -> None:
        self._handover = Handover(source.gives.target, target.takes.target, joint._renames if joint else None)
        self.compatibility = check_handover(self._handover)

    def carry(self, value: Any) -> Any:
        """Return a checked output of the earlier stage as input for the later one."""
        return value if self._handover.is_direct else self._handover.receive(self._handover.write(value))

    def __str__(self) -> str:
        edits = [f"drop {old}" if new is None else f"{old} as {new}" for old, new in self._handover.renames.items()]
        return ", ".join([self.compatibility.verdict, *edits])
