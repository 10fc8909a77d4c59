"""How each family of models writes a call in text.

A dialect that names the tool inside JSON (Hermes, Llama's JSON, Mistral's list) or writes Python needs no row: an
announcement (see ``markers``), followed by the call, is all there is to it.
"""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from atomic_schemas.errors import ParseError
from atomic_schemas.reading.calls.bodies import read_action_input, read_gemma, read_json, read_tags
from atomic_schemas.reading.calls.call import Call, Written
from atomic_schemas.reading.calls.cursor import Cursor
from atomic_schemas.reading.calls.markers import (
    ACTION,
    ACTION_INPUT,
    DEEPSEEK_CALL,
    DEEPSEEK_SEPARATOR,
    LABEL_END,
    LABEL_START,
)
from atomic_schemas.reading.calls.markup import TAG_PREFIX
from atomic_schemas.reading.syntax.tokens import REASONING_START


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

    def read(self, head: re.Match[str], cursor: Cursor) -> Call:
        """Read the call whose head the cursor has just passed."""
        call = Call(head["name"], id=head.groupdict().get("id"), dialect=self.name)
        try:
            return replace(call, written=self.read_arguments(cursor), repairs=cursor.take_repairs())
        except ParseError as error:
            return replace(call, fault=error, repairs=cursor.take_repairs())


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
