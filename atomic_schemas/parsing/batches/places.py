"""The places in a type under which a batch is counted, such as ``items[].name``."""

from atomic_schemas.display import format_path
from atomic_schemas.shapes import Items, Map, Record, Shape, members_of


class CountedField:
    """A field of a type. List positions and a mapping's keys are data, so all of them lead to one place, ``[]``.

    Attributes:
        name: The way from the root; empty for the root itself.
        key: The key that is shown to models, if a record has this field.
        is_positional: Whether a tuple stands here whose items each have a meaning of their own.
    """

    def __init__(self, *shapes: Shape, name: str = "", key: str | None = None) -> None:
        self.name = name
        self.key = key
        self._members = [member for shape in shapes for member in members_of(shape)]
        self._known: dict[str | None, CountedField] = {}
        self.is_positional = any(isinstance(member, Items) and member.prefix for member in self._members)

    def at(self, step: object) -> "CountedField":
        """Return the place under a key, a field's name or a position."""
        if not isinstance(step, str):
            return self._contents()
        if step in self._known:
            return self._known[step]
        records = (member for member in self._members if isinstance(member, Record))
        if fields := [field for record in records for field in record.fields if step in (*field.keys, field.name)]:
            key = fields[0].key
            self._known[step] = CountedField(*(field.shape for field in fields), name=self._name_under(key), key=key)
            return self._known[step]
        is_mapping = any(isinstance(member, Map) for member in self._members)
        return self._contents() if is_mapping else CountedField(name=self._name_under(step))

    def _contents(self) -> "CountedField":
        if None not in self._known:
            items = [part for member in self._members if isinstance(member, Items) for part in member.parts]
            values = [member.values for member in self._members if isinstance(member, Map)]
            self._known[None] = CountedField(*items, *values, name=f"{self.name}[]")
        return self._known[None]

    def _name_under(self, key: str) -> str:
        written = format_path((key,))
        return f"{self.name}.{written}" if self.name and not written.startswith("[") else self.name + written
