"""Constant arithmetic as an argument's value, such as ``1/6`` or ``60*60``. It is worked out, and never run."""

import ast
import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Context, Decimal, DivisionByZero, Inexact, InvalidOperation, Overflow, Underflow
from typing import Any

from atomic_schemas.display import Path, at_path, excerpt
from atomic_schemas.reading.calls.call import unreadable
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import Choice, Items, Map, Opaque, Record, Scalar, Shape, is_text, members_of

_NUMBER = r"(?:[0-9][0-9_]*+(?:\.[0-9_]*+)?|\.[0-9][0-9_]*+)(?:[eE][+-]?[0-9]++)?+"
_OPERATOR = r"\s*+(?:\*\*|[*/+-])\s*+"
_DEEPEST = 3
_LONGEST = 200
# No step takes more digits than this, and every whole number that has no more is exact.
_DIGITS = 120
_OPERATIONS = {
    ast.Add: Context.add,
    ast.Sub: Context.subtract,
    ast.Mult: Context.multiply,
    ast.Div: Context.divide,
    ast.Pow: Context.power,
}
# Dates, telephone numbers and ranges are written so: 2024-11-15, 555-1234, 1.5-2, 12/25/2024.
_HAS_ANOTHER_READING = re.compile(r"\+?[\d.]++(?:-[\d.]++)++|\d++(?:/\d++){2,}+")
_GIVES_FLOAT = re.compile(r"[./eE]")


class Arithmetic(str):
    """Numbers and operators as they were spelled. Only the tool's schema says whether ``1/2`` is text."""

    __slots__ = ()


def _operand(depth: int) -> str:
    if not depth:
        return rf"[+-]?{_NUMBER}"
    inner = _operand(depth - 1)
    return rf"[+-]?(?:{_NUMBER}|\(\s*+{inner}(?:{_OPERATOR}{inner})*+\s*+\))"


ARITHMETIC = rf"(?:{_operand(_DEEPEST)}(?:{_OPERATOR}{_operand(_DEEPEST)})++|(?=-\(){_operand(_DEEPEST)})"


def with_results(
    arguments: dict[str, Any], shapes: Mapping[str, Shape], repairs: tuple[Repair, ...]
) -> tuple[dict[str, Any], tuple[Repair, ...]]:
    """Work out the arithmetic wherever a number is wanted, and bring ``repairs`` up to date. Raises ``ParseError``."""
    found: dict[Path, Repair | None] = {}

    def read(value: Any, members: Sequence[Shape], path: Path) -> Any:
        if isinstance(value, dict):
            return {key: read(item, _members_at(members, key), (*path, key)) for key, item in value.items()}
        if isinstance(value, list):
            return [read(item, _members_at(members, index), (*path, index)) for index, item in enumerate(value)]
        if not isinstance(value, Arithmetic):
            return value
        if not _wants_number(members, value):
            found[path] = None
            return str(value)
        if (number := _work_out(value)) is None:
            raise unreadable(at_path(path, f"Write {excerpt(value)} as one number, or in quotes if it is text"))
        found[path] = Repair("number", path, f"from {excerpt(value)}")
        return number

    results = {key: read(value, members_of(shapes[key]), (key,)) for key, value in arguments.items()}
    # A request that was first read with no schema has had its text worked out too.
    others = (each for each in repairs if each.kind != "number" or each.path not in found)
    return results, (*others, *filter(None, found.values()))


def _members_at(members: Sequence[Shape], step: str | int) -> list[Shape]:
    return [each for member in members for part in _parts_at(member, step) for each in members_of(part)]


def _parts_at(shape: Shape, step: str | int) -> Iterator[Shape]:
    match shape, step:
        case Opaque(), _:
            yield shape
        case Map(values=values), str():
            yield values
        case Record(fields=fields), str():
            yield from (field.shape for field in fields if step in field.keys)
        case Items(prefix=prefix, rest=rest), int(index):
            yield from prefix[index : index + 1] or filter(None, [rest])


def _wants_number(members: Sequence[Shape], spelling: str) -> bool:
    if any(is_text(each) or (isinstance(each, Choice) and spelling in each.values) for each in members):
        return False
    return any(map(_takes_number, members))


def _takes_number(shape: Shape) -> bool:
    if isinstance(shape, Choice):
        return any(type(value) in (int, float) for value in shape.values)
    return isinstance(shape, Opaque) or (isinstance(shape, Scalar) and shape.kind in ("integer", "number", "decimal"))


def _work_out(spelling: Arithmetic) -> int | float | None:
    """Return the number, or None if there is none within the bounds, or if the spelling may mean something else."""
    if len(spelling) > _LONGEST or _HAS_ANOTHER_READING.fullmatch(spelling):
        return None
    # In decimal, 19.99*3 is the 59.97 that its writer means.
    traps = [DivisionByZero, InvalidOperation, Overflow, Underflow]
    context = Context(prec=_DIGITS, Emin=-_DIGITS, Emax=_DIGITS - 1, flags=[], traps=traps)
    try:
        result = _value_of(ast.parse(f"({spelling})", mode="eval").body, context)
    except (SyntaxError, ArithmeticError):
        return None
    is_whole = result == int(result) and not context.flags[Inexact]
    return int(result) if is_whole and not _GIVES_FLOAT.search(spelling) else float(result)


def _value_of(node: ast.expr, context: Context) -> Decimal:
    match node:
        case ast.BinOp(left, operator, right):
            value = _OPERATIONS[type(operator)](context, _value_of(left, context), _value_of(right, context))
        case ast.UnaryOp(sign, operand):
            value = (context.minus if isinstance(sign, ast.USub) else context.plus)(_value_of(operand, context))
        case _:
            value = context.create_decimal(repr(ast.literal_eval(node)))
    if not value.is_finite():
        raise OverflowError
    return value
