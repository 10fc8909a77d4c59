"""One tool call as the model made it, the name of its tool, and the cursor with which it is read from text."""

import re
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Self

from atomic_schemas.display import excerpt
from atomic_schemas.errors import ErrorCode, ParseError, Problem
from atomic_schemas.reading.syntax.scanner import Scanner
from atomic_schemas.reading.syntax.source import Source
from atomic_schemas.reading.syntax.values import Candidate
from atomic_schemas.repairs import Repair

ASK_FOR_NAMES = "Give the arguments by name, as a JSON object"
# Templates show tools as members of these, which are no program's own modules.
_TEMPLATE_NAMESPACE = re.compile(r"\A(?:functions|default_api)[.:]")
_PLAIN_NAMESPACE = re.compile(r"\A(?:functions?|tools?|default_api|api)\.")
_TOKEN = r"<[^<>\s]{1,40}>|\[[A-Z_]{1,20}\]"
_AMID_TOKENS = re.compile(
    rf"""(?:{_TOKEN}|\s|to=|call:|<function=)*+(?P<name>[\w.:/-]+?)(?::\d++)?(?:\(\)|>)?
         (?:\s*+(?:<\|(?:channel|constrain)\|>\s*+\w*+|{_TOKEN})(?:\ json)?)*+\s*+""",
    re.VERBOSE,
)
_IDENTIFIER = re.compile(r"[a-z][\w.]*+")
_LONGEST = 300

# Nothing, or the first part of a fence, a tag, a key in tags, a word, or arithmetic.
_UNFINISHED = re.compile(
    r"""\s*+(?: `{1,3}\w*+\s*+
              | (?:<arg_key>[^<>]{0,200}+(?:</arg_key>\s*+)?)?(?:<[^<>\n]{0,200}+)?
              | [\["']?[\w.\\*+-]{0,200}+["']?\s*+
              | [\d\s._*/+(-]++
            )\Z""",
    re.VERBOSE,
)


class Untyped(str):
    """A value that a dialect writes without quotes, so that only the tool's schema says whether ``3`` is text."""

    __slots__ = ()


type Names = Container[str] | None
"""The names of the tools that were offered, or None if they are not known."""
type Written = dict[str, Any] | Untyped
"""Arguments that were read from text: by name, or one that has no name. Numbers keep their spelling."""


@dataclass(frozen=True, slots=True)
class Call:
    """A call, or an attempt at one.

    Attributes:
        arguments: JSON text, or the data that a provider gave. The tool's schema has yet to decide their types.
        fault: Why the call must not be run.
        written: What ``arguments`` are made from, for a call that was read from text.
        dialect: The name of its row in the table of dialects, if it has one.
        is_custom: It is a call of one of OpenAI's custom tools, whose results have a form of their own.
        caller_id: The id of the program that made it, which OpenAI wants back with the result.
        other_keys: The remarks and provider's own fields that stand beside the arguments.
    """

    name: str = ""
    arguments: Any = field(default_factory=dict)
    id: str | None = None
    fault: ParseError | None = None
    repairs: tuple[Repair, ...] = ()
    written: Written | None = None
    dialect: str = ""
    is_custom: bool = False
    caller_id: str | None = None
    other_keys: tuple[str, ...] = ()

    def refused(self, code: ErrorCode, message: str) -> Self:
        return replace(self, fault=unreadable(message, code))

    def cut_off(self) -> Self:
        return replace(self, fault=cut_off())

    def repaired(self, repairs: Iterable[Repair]) -> Self:
        return replace(self, repairs=(*self.repairs, *repairs))

    @property
    def is_cut_off(self) -> bool:
        return self.fault is not None and self.fault.code == "truncated"


class ReadFromCall:
    """The base of a value that may have been made from a call, which is then read in its place."""

    @property
    def _original_call(self) -> Call | None:
        """The call as it was written, where ``3.10`` is not yet 3.1, unless the value has been changed since."""
        raise NotImplementedError


def unreadable(message: str, code: ErrorCode = "invalid") -> ParseError:
    return ParseError(code, [Problem((), message)])


def misshapen_call() -> Call:
    return Call(fault=unreadable('To call a tool, send just {"function": ..., "arguments": {...}}'))


def cut_off() -> ParseError:
    return unreadable("The call stops before its end", "truncated")


def tool_name(written: str, offered: Names) -> str:
    """Return the name that ``written`` stands for, or else ``written`` itself.

    >>> tool_name("functions.search<|channel|>commentary", ["search"])
    'search'

    Without ``offered``, any other namespace is a part of the name.
    """
    if len(written) > _LONGEST or (offered is not None and written in offered):
        return written
    name = written.replace("\\_", "_")
    if amid_tokens := _AMID_TOKENS.fullmatch(name):
        name = _TEMPLATE_NAMESPACE.sub("", amid_tokens["name"])
    if offered is None or name in offered:
        return name
    # Llama calls its built-in tools as brave_search.call(...).
    *namespaces, member = re.split(r"[.:/]", name.removesuffix(".call"))
    could_be_another = namespaces and "_".join([*namespaces, member]) in offered
    return member if member in offered and not could_be_another else written


def is_offered(written: str, offered: Names) -> bool:
    return offered is not None and tool_name(written, offered) in offered


def may_name_a_tool(written: object, offered: Names) -> bool:
    """With no tools to go by, a name counts if it is spelt as a function's: ``get_tide``, but not ``Ann``."""
    if not isinstance(written, str):
        return False
    return _IDENTIFIER.fullmatch(written) is not None if offered is None else is_offered(written, offered)


def names_a_module(written: str) -> bool:
    """Say whether a name in Python could be a library's function, as ``re.search`` is."""
    return "." in _PLAIN_NAMESPACE.sub("", written).removesuffix(".call")


class Cursor:
    """A position in a whole reply, which the readers of calls share. It moves only forwards, so reading is linear.

    Attributes:
        repairs: Those of the arguments that are being read.
    """

    def __init__(self, text: str) -> None:
        self.text = text
        self.pos = 0
        self.repairs: list[Repair] = []
        self._scanner = Scanner(Source(text, ended=True))

    def peek(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.text, self.pos)

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.pos):
            self.pos = match.end()
        return match

    def skip_past(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        """Move beyond the next match, or else to the end of the reply."""
        match = pattern.search(self.text, self.pos)
        self.pos = match.end() if match else len(self.text)
        return match

    def take_json(self) -> Candidate | None:
        """Read the object or list whose bracket is here. For prose in brackets, pass over the bracket alone."""
        candidate = self._scanner.read_at(self.pos)
        self.pos = max(candidate.end if candidate else 0, self.pos + 1)
        return candidate

    def take_arguments(self, call: Call, read: Callable[["Cursor"], Written]) -> Call:
        """Return ``call`` with the arguments here and their repairs, or with the fault that ``read`` raises."""
        self.repairs = []
        try:
            return replace(call, written=read(self), repairs=tuple(self.repairs))
        except ParseError as error:
            return replace(call, fault=error)

    def ends_soon_after(self, position: int) -> bool:
        """Say whether the reply stops inside the tag or the word that starts at ``position``."""
        return _UNFINISHED.match(self.text, position) is not None

    def expected(self, what: str) -> ParseError:
        """Return the error for a call that does not go on as it must."""
        if self.ends_soon_after(self.pos):
            return cut_off()
        return unreadable(f"Expected {what}, but found {excerpt(self.text[self.pos : self.pos + 30].strip())}")
