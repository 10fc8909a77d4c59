"""From arguments as a dialect wrote them to JSON text, in which each value keeps its spelling.

Constant arithmetic, such as ``1/6`` or ``60*60``, is worked out where a number is wanted, and never run.
"""

import ast
import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from decimal import Context, Decimal, DivisionByZero, Inexact, InvalidOperation, Overflow, Underflow
from typing import Any

from atomic_schemas.display import Path, at_path, excerpt
from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.call import ASK_FOR_NAMES, Call, Untyped, Written, unreadable
from atomic_schemas.reading.syntax.shortcuts import read_clean
from atomic_schemas.reading.syntax.values import Number, Word
from atomic_schemas.repairs import Repair
from atomic_schemas.shapes import (
    Choice,
    Field,
    Items,
    Map,
    Opaque,
    Record,
    Scalar,
    Shape,
    is_container,
    is_null,
    is_text,
    members_of,
    sole_member,
)

# Qwen's template writes a scalar as Python prints it.
_CONSTANTS = {"True": True, "False": False, "None": None}
_KINDS = {bool: ("boolean",), int: ("integer", "number", "decimal"), Number: ("number", "decimal")}
_LEADING_ZERO = re.compile(r"[+-]?0\d")
_ELEMENT = re.compile(r"<(\w++)>([^<]*+)</\1>")
_ESCAPE = re.compile(r"\\.")
# The parser may read these before a letter as TeX or as a path, and it has had its say already.
_BY_NUMBER = {rf"\{letter}": rf"\u{ord(char):04x}" for letter, char in zip("bfnrt", "\b\f\n\r\t", strict=True)}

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


def with_arguments(call: Call, shape: Shape | None) -> Call:
    """Return a call that was read from text with its ``arguments`` filled in. ``shape`` is the tool's, if known."""
    record = shape and sole_member(shape)
    fields = record.fields if isinstance(record, Record) else ()
    if call.other_keys and not call.fault and (key := _misplaced_argument(call, fields)):
        return call.refused("ambiguous", f'"{key}" is an argument of this tool; arguments go under "arguments"')
    if call.written is None:
        return call
    written: Written = call.written
    if isinstance(written, Untyped):
        only = fields if len(fields) == 1 else [field for field in fields if field.required]
        if len(only) != 1:
            return call.refused("invalid", ASK_FOR_NAMES)
        written = {only[0].key: written}
        call = replace(call, written=written).repaired([Repair("wrapped", (), f'in "{only[0].key}"')])
    shapes = {key: field.shape for field in fields for key in field.keys}
    # A key that is spelled otherwise may still be some field's, and parsing makes anything of text.
    unknown = Scalar(kind="string") if fields else Opaque()
    typed = {key: _typed(value, shapes.get(key, unknown)) for key, value in written.items()}
    worked_out: dict[Path, Repair | None] = {}
    try:
        arguments = _spell(typed, (), shape, worked_out)
    except ParseError as error:
        return replace(call, fault=call.fault or error)
    # A request that was first read with no schema has had its text worked out too.
    others = (each for each in call.repairs if each.kind != "number" or each.path not in worked_out)
    return replace(call, arguments=arguments, repairs=(*others, *filter(None, worked_out.values())))


def _misplaced_argument(call: Call, fields: Sequence[Field]) -> str | None:
    """Return a key beside the arguments that may be one of them, as ``reason`` may be a refund's."""
    given = call.arguments if isinstance(call.arguments, Mapping) else ()
    return next((key for field in fields for key in field.keys if key in call.other_keys and key not in given), None)


def _typed(value: Any, shape: Shape) -> Any:
    """Read an ``Untyped`` value as JSON if the shape takes that; otherwise it is text, which parsing may convert."""
    if type(value) is not Untyped:
        return value
    spelling = value.strip()
    if isinstance(listed := sole_member(shape), Items) and listed.rest and (items := _elements(spelling)):
        return [_typed(Untyped(item), listed.rest) for item in items]
    clean = (_CONSTANTS[spelling], len(spelling)) if spelling in _CONSTANTS else read_clean(spelling, 0)
    if clean is None or clean[1] < len(spelling):
        return str(value)
    return clean[0] if any(_takes(member, clean[0], spelling) for member in members_of(shape)) else str(value)


def _elements(text: str) -> list[str]:
    """Return the items of a list that is written as XML has it: one element, over and over."""
    elements = _ELEMENT.findall(text)
    is_list = len({name for name, _ in elements}) == 1 and not _ELEMENT.sub("", text).strip()
    return [content.strip() for _, content in elements] if is_list else []


def _takes(member: Shape, value: Any, spelling: str) -> bool:
    if isinstance(member, Opaque):
        # With no type to go by, 3.10 is as likely a version as a number.
        return type(value) is not str and (type(value) is not Number or repr(float(value)) == spelling)
    if isinstance(member, Choice):
        return type(value) is not Number and spelling not in member.values and value in member.values
    if value is None:
        return is_null(member)
    if isinstance(value, dict | list):
        return is_container(member)
    return isinstance(member, Scalar) and member.kind in _KINDS.get(type(value), ())


def _spell(value: Any, path: Path, root: Shape | None, worked_out: dict[Path, Repair | None]) -> str:
    """Return JSON text, and note in ``worked_out`` what became of each piece of arithmetic. Raises ``ParseError``."""
    if isinstance(value, dict):
        members = (f"{json.dumps(key)}: {_spell(item, (*path, key), root, worked_out)}" for key, item in value.items())
        return "{" + ", ".join(members) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_spell(item, (*path, at), root, worked_out) for at, item in enumerate(value)) + "]"
    if isinstance(value, Arithmetic):
        worked_out[path] = None
        if root is None or _wants_number(root, path, value):
            if (number := _work_out(value)) is None:
                raise unreadable(at_path(path, f"Write {excerpt(value)} as one number, or in quotes if it is text"))
            worked_out[path] = Repair("number", path, f"from {excerpt(value)}")
            return json.dumps(number)
    # With no schema to come, 007 is quoted: as a number it would lose its zeros.
    if isinstance(value, Number | Word) and not (root is None and _LEADING_ZERO.match(value)):
        return str(value)
    return _ESCAPE.sub(lambda escape: _BY_NUMBER.get(escape[0], escape[0]), json.dumps(value))


def without_markdown(call: Call) -> Call:
    """A model that escapes the underscores in names for Markdown escapes those in values too."""
    if not isinstance(call.written, dict) or not any("\\_" in name for name in (call.name, *call.written)):
        return call
    return replace(call, written=_unescaped(call.written)).repaired([Repair("backslash")])


def _unescaped(value: Any) -> Any:
    if isinstance(value, dict):
        return {_unescaped(key): _unescaped(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_unescaped, value))
    return type(value)(value.replace("\\_", "_")) if isinstance(value, str) else value


class Arithmetic(str):
    """Numbers and operators as they were spelled. Only the tool's schema says whether ``1/2`` is text."""

    __slots__ = ()


def _operand(depth: int) -> str:
    if not depth:
        return rf"[+-]?{_NUMBER}"
    inner = _operand(depth - 1)
    return rf"[+-]?(?:{_NUMBER}|\(\s*+{inner}(?:{_OPERATOR}{inner})*+\s*+\))"


ARITHMETIC = rf"(?:{_operand(_DEEPEST)}(?:{_OPERATOR}{_operand(_DEEPEST)})++|(?=-\(){_operand(_DEEPEST)})"


def _parts_at(shape: Shape, step: str | int) -> Iterator[Shape]:
    match shape, step:
        case Opaque() | Record(fields=()), _:
            yield Opaque()
        case Map(values=values), str():
            yield values
        case Record(fields=fields), str():
            yield from (field.shape for field in fields if step in field.keys)
        case Items(prefix=prefix, rest=rest), int(index):
            yield from prefix[index : index + 1] or filter(None, [rest])


def _wants_number(root: Shape, path: Path, spelling: str) -> bool:
    members = set(members_of(root))
    for step in path:
        members = {each for member in members for part in _parts_at(member, step) for each in members_of(part)}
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
