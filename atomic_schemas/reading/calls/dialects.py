"""How each family of models writes a call in text.

A dialect that names the tool inside JSON (Hermes, Llama's JSON, Mistral's list) or writes Python needs no row: an
announcement (see ``markers``), followed by the call, is all there is to it. Each reader of arguments raises
``ParseError`` unless they are whole.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.call import Cursor, Untyped, Written, cut_off, unreadable
from atomic_schemas.reading.calls.markers import (
    ACTION,
    ACTION_INPUT,
    CALL_END,
    DEEPSEEK_CALL,
    DEEPSEEK_SEPARATOR,
    LABEL_END,
    LABEL_START,
    TAG_PREFIX,
)
from atomic_schemas.reading.calls.python import by_key, read_members, read_string
from atomic_schemas.reading.syntax.tokens import REASONING_START
from atomic_schemas.reading.syntax.values import Candidate
from atomic_schemas.repairs import Repair

_BEFORE_OBJECT = re.compile(r"\s*+(?:(?P<fence>```\w*+|`)|(?P<parenthesis>\())?\s*+(?=\{)")
_CLOSING_PARENTHESIS = re.compile(r"\s*+\)")
_CLOSING_FENCE = re.compile(r"\s*+`{1,3}")
_SECOND_OBJECT = re.compile(r"[ ,]*+\{")
_CALL_END = re.compile(rf"\s*+(?:{CALL_END})")

_PARAMETER = rf"{TAG_PREFIX}(?:parameter|param|argument|arg)"
_ARGUMENT = re.compile(
    rf"""\s*+(?:
        <(?P<tag>{_PARAMETER})(?:(?P<qwen>=)|\s++name\s*+=\s*+)["']?(?P<key>[^"'<>\n]{{1,200}}+)["']?
            (?P<attributes>[^<>\n]{{0,200}}+)>
      | <arg_key>\s*+(?P<glm_key>[^<>\n]{{1,200}}+)\s*+</arg_key>\s*+<arg_value>
      | <(?!arg_key>|tool_call>)(?P<element>[\w.-]{{1,80}}+)>
    )""",
    re.VERBOSE,
)
_CLOSING_TAG = re.compile(rf"\s*+</(?!{_PARAMETER}>|arg_)[\w.-]{{1,80}}+>")
_SELF_CLOSING = re.compile(" ?/>")
# Qwen often leaves out a closing tag, and starts its next line with one of these.
_AFTER_QWEN_VALUE = r"(?P<next>(?<=\n)(?:<parameter=|</function>\s*+</tool_call>))|(?P<call><function\b)"
_MORE_TAGS = re.compile(r"\s*+(?:<|\Z)")
_LAID_OUT = re.compile(r"\r?\n([^\r\n]*+)\r?\n[ \t]*+")
_CDATA = re.compile(r"\s*+<!\[CDATA\[((?:(?!\]\]>).)*+)\]\]>\s*+", re.DOTALL)

# A server that takes out special tokens takes Gemma's quotes. Only a value with no punctuation of the syntax still has
# a plain end, and only a word among the values shows that quotes were there.
_BARE_MEMBER = re.compile(r"""(\w++):([^\s,:{}\[\]<>"'][^\n,:{}\[\]<>"]*+)""")
_WITHOUT_QUOTES = re.compile(
    rf"\{{(?=[^{{}}]*?:(?!true\b|false\b|null\b)[^\W\d])(?:{_BARE_MEMBER.pattern},?)++\}}(?=\s*+(?:\Z|<|call:))"
)

_OBSERVATION = r"\s*?\n[\s*]*+Observ"
_NO_INPUT = re.compile(rf"[ \t]*+(?:(?i:none|null|n/a)[ \t]*+(?=\n|\Z)|(?={_OBSERVATION}))")
_NOTHING_MORE = re.compile(r"\s*+\Z")
_BEFORE_QUOTE = re.compile(r"""\s*+(?=["'])""")
_END_OF_LINE = re.compile(r"[ \t\r]*+(?=\n|\Z)")
_KEYWORD = re.compile(r"""\w++ ?=|["']?\w++["']?: """)
# Nothing else shows that a line of plain text was not cut off.
_LINE_BEFORE_OBSERVATION = re.compile(rf"\s*+([^\n]++)(?={_OBSERVATION})")


def read_json(cursor: Cursor) -> dict[str, Any]:
    """Read one JSON object."""
    if not (opening := cursor.take(_BEFORE_OBJECT)):
        if cursor.peek(_CALL_END):
            return {}
        raise cursor.expected("the arguments as a JSON object")
    candidate = cursor.take_json()
    if candidate and (fault := fault_of(candidate, cursor)):
        raise fault
    if candidate is None or not isinstance(candidate.value, dict) or cursor.peek(_SECOND_OBJECT):
        raise unreadable("The arguments must be one JSON object")
    if opening["parenthesis"] and not cursor.take(_CLOSING_PARENTHESIS):
        raise cursor.expected('")"')
    if opening["fence"]:
        cursor.take(_CLOSING_FENCE)
    cursor.repairs += candidate.repairs
    return candidate.value


def fault_of(candidate: Candidate, cursor: Cursor) -> ParseError | None:
    """Say why the JSON that the cursor has just passed cannot be acted on, if it cannot."""
    if candidate.fault:
        return unreadable(candidate.fault.message, candidate.fault.code)
    if not candidate.unclosed:
        return None
    if not cursor.peek(_CALL_END):
        return cut_off()
    if not candidate.lacks_only_braces:
        return unreadable("A bracket or a value is missing from the JSON")
    # The model closed the call itself, so nothing more was coming.
    candidate.repairs.append(Repair("missing_closer"))
    return None


def read_tags(cursor: Cursor) -> dict[str, Any]:
    """Read a tag for each argument, or else JSON. Only the call's closing tag shows that no argument is missing."""
    if cursor.peek(_BEFORE_OBJECT):
        return read_json(cursor)
    if cursor.take(_SELF_CLOSING):
        return {}
    arguments = by_key(_tagged_arguments(cursor))
    if not cursor.peek(_CALL_END) and not cursor.peek(_CLOSING_TAG):
        raise cursor.expected("an argument or the end of the call")
    return arguments


def _tagged_arguments(cursor: Cursor) -> Iterator[tuple[str, str]]:
    while opener := cursor.take(_ARGUMENT):
        key = (opener["key"] or opener["glm_key"] or opener["element"]).strip()
        yield key, _without_layout(_read_content(cursor, opener), opener)


def _read_content(cursor: Cursor, opener: re.Match[str]) -> str:
    """Read up to the tag that closes ``opener``. The content may hold whole tags of the same kind."""
    name = opener["tag"] or opener["element"] or "arg_value"
    same_kind = rf"<(?P<closes>/)?{re.escape(name)}(?:[\s=][^<>]{{0,400}}+)?(?<!/)>"
    tags = re.compile(f"{_AFTER_QWEN_VALUE}|{same_kind}" if opener["qwen"] else same_kind)
    depth = 0
    while tag := cursor.skip_past(tags):
        if tag.lastgroup == "next":
            cursor.pos = tag.start()
            cursor.repairs.append(Repair("missing_closer", (opener["key"],)))
            return cursor.text[opener.end() : tag.start()]
        if tag.lastgroup == "call":
            # The value quotes a call, whose tags these then are.
            tags = re.compile(same_kind)
        elif not tag["closes"]:
            depth += 1
        elif depth:
            depth -= 1
        elif cursor.peek(_MORE_TAGS):
            return cursor.text[opener.end() : tag.start()]
    if _CALL_END.match(cursor.text, max(cursor.text.rfind("<"), 0)):
        raise unreadable(f"An argument lacks its closing tag, </{name}>")
    raise cut_off()


def _without_layout(content: str, opener: re.Match[str]) -> str:
    if 'string="true"' in (opener["attributes"] or ""):
        return content
    if marked := _CDATA.fullmatch(content):
        return Untyped(marked[1])
    if opener["qwen"] or opener["element"]:
        # The template puts a value on lines of its own.
        newline = "\r\n" if content.startswith("\r\n") else "\n"
        return Untyped(content.removeprefix(newline).removesuffix(newline))
    return Untyped(line[1] if (line := _LAID_OUT.fullmatch(content)) else content)


def read_gemma(cursor: Cursor) -> dict[str, Any]:
    """Read members in braces or, as its smaller models also write, in parentheses."""
    if stripped := cursor.take(_WITHOUT_QUOTES):
        return by_key((key, Untyped(value)) for key, value in _BARE_MEMBER.findall(stripped[0]))
    cursor.pos += 1
    return read_members(cursor, "}" if cursor.text[cursor.pos - 1] == "{" else ")")


def read_action_input(cursor: Cursor) -> Written:
    """Read what follows ReAct's "Action Input:": JSON, keywords, or the text of a tool's only argument."""
    if cursor.peek(_BEFORE_OBJECT):
        return read_json(cursor)
    if cursor.take(_NO_INPUT):
        return {}
    if cursor.take(_BEFORE_QUOTE):
        text = read_string(cursor)
        if cursor.peek(_END_OF_LINE):
            return Untyped(text)
    elif line := cursor.take(_LINE_BEFORE_OBSERVATION):
        text = line[1].strip()
        return read_members(Cursor(f"{text}\n)")) if _KEYWORD.match(text) else Untyped(text)
    raise cut_off() if cursor.peek(_NOTHING_MORE) else unreadable("Give the Action Input as a JSON object")


class Dialect(NamedTuple):
    """A way to write the tool's name ahead of its arguments.

    Attributes:
        head: The pattern of all that precedes the arguments. It has the group ``name``, and may have ``id``.
            ``OFFERED`` in it stands for the name of any tool that was offered.
        is_marked: The head is a template's, made for calls alone, so the call may have prose beside it.
    """

    name: str
    head: str
    read_arguments: Callable[[Cursor], Written]
    is_marked: bool = True


REACT = "ReAct"

_WORD = r"(?:[\w.:/-]|\\_){1,200}+"
_NAME = rf"(?P<name>{_WORD})"
_SPACE = r"\s{0,80}+"
_CALL_TAG = rf"{TAG_PREFIX}(?:invoke|function|tool|tool_call|tool_use|function_call)"
# With its opening token taken out, a call starts a line or follows the JSON of another.
_BARE_START = r"(?:(?m:^)|(?<=\}))"
_DEEPSEEK_START = rf"(?:{DEEPSEEK_CALL}{_SPACE}|{_BARE_START})"
_HARMONY_PART = r"(?:<\|(?:channel|constrain)\|>| |commentary|analysis|json|code)"

DIALECTS = (
    Dialect("Qwen and Llama", rf"""<function ?[=/] ?["']?{_NAME}["']? ?(?:[>,=]? ?\(?(?=\{{)|>)""", read_tags),
    Dialect(
        "Invoke tags", rf"""<{_CALL_TAG}\s{{1,8}}name ?= ?["']?{_NAME}["']?[^<>/\n]{{0,200}}+(?:>|(?=/>))""", read_tags
    ),
    Dialect(
        "Invoke tags, with the name in an element",
        rf"<{_CALL_TAG}>{_SPACE}<(?:tool_)?name>{_NAME}</(?:tool_)?name>(?:{_SPACE}<(?:parameters|arguments)>)?",
        read_tags,
    ),
    Dialect("GLM", rf"<tool_call>{_SPACE}(?!json\b){_NAME}{_SPACE}(?=<arg_key>|</tool_call>|\(?\{{)", read_tags),
    Dialect("GLM, without its first token", rf"(?m:^)(?=[a-z]){_NAME}{_SPACE}(?=<arg_key>)", read_tags),
    Dialect(
        "Mistral",
        rf"\[TOOL_CALLS\] ?{_NAME}(?:\[CALL_ID\](?P<id>\w{{1,80}}+))?(?:\[ARGS\]|(?={_SPACE}\{{))",
        read_json,
    ),
    Dialect(
        "Kimi",
        rf"<\|tool_call_begin\|>{_SPACE}(?P<id>(?P<name>[\w.-]{{1,200}}+)(?::\d{{1,9}})?){_SPACE}"
        r"<\|tool_call_argument_begin\|>",
        read_json,
    ),
    Dialect("DeepSeek V3", rf"{_DEEPSEEK_START}function{DEEPSEEK_SEPARATOR}{_NAME}", read_json),
    Dialect("DeepSeek V3.1", rf"{_DEEPSEEK_START}{_NAME}{DEEPSEEK_SEPARATOR}", read_json),
    Dialect(
        "Harmony",
        # Some servers take the tokens out, and leave the words between them.
        rf"(?:<\|start\|>assistant|<\|channel\|>\w{{1,20}}+|(?:assistant|\A)(?:commentary|analysis)|\A) ?to="
        rf"(?!assistant)(?P<name>[\w.-]{{1,200}}+){_HARMONY_PART}{{0,12}}+(?:<\|message\|>|(?=\{{))",
        read_json,
    ),
    Dialect(
        "Gemma", rf"(?:<\|tool_call>|<start_function_call>|{_BARE_START}){_SPACE}call:{_NAME} ?(?=[{{(])", read_gemma
    ),
    Dialect("Qwen-Agent", rf"✿FUNCTION✿: ?{_NAME}{_SPACE}✿ARGS✿:", read_json),
    Dialect(
        REACT,
        rf"""{ACTION}[`*"'\[]{{0,2}}{_NAME}(?:\(\))?[`*"'\],]{{0,2}}{_SPACE}[*#]{{0,3}} ?"""
        rf"{ACTION_INPUT}",
        read_action_input,
    ),
    Dialect(
        "Labelled lines",
        rf"{LABEL_START}(?i:(?:tool|function|action)(?:[ _](?:name|call))?){LABEL_END} ?`?{_NAME}`?{_SPACE}\**"
        rf"(?i:(?:tool[ _])?(?:input|arguments|args|parameters)){LABEL_END}(?={_SPACE}(?:```\w*+{_SPACE})?\{{)",
        read_json,
        is_marked=False,
    ),
    Dialect(
        "The tool's name as a tag",
        rf"(?!{REASONING_START})<(?P<name>OFFERED)(?:>|(?= \w++=| ?/>))",
        read_tags,
        is_marked=False,
    ),
    Dialect(
        "The tool's name before JSON",
        rf"{_BARE_START}(?:>>>)?(?P<name>(?:functions\.)?OFFERED)"
        rf"(?::\d{{1,9}})?(?:\[ARGS\]|(?=\(?{_SPACE}\{{))",
        read_json,
        is_marked=False,
    ),
)
