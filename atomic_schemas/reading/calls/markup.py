"""Text that has swallowed a chat template's markup, because a server split a call at the wrong place."""

import re
from collections import Counter
from collections.abc import Collection

from atomic_schemas.reading.calls.markers import TAG_PREFIX

_TEMPLATE_TAGS = frozenset(
    {"parameter", "parameters", "arg_key", "arg_value", "arguments", "invoke"}
    | {"function", "function_call", "function_calls", "tool_call", "tool_calls", "tool_use"}
)
_ARGUMENT_TAGS = frozenset({"parameter", "arg_key", "arg_value"})
_TURN_TAGS = frozenset({"think", "answer", "s"})
"""These are found in documents too, so they count only where the text has no other tag."""
_SPECIAL = r"\|[^<>\s]{1,40}>|｜[^<>\s]{1,40}>|[a-z_]{1,40}+\|>|(?:escape|eos|end_of_turn|end_function_call)>"
_MARKUP = re.compile(
    rf"""<(?:{_SPECIAL}) | \[TOOL_CALLS\] | <(?P<closes>/)?{TAG_PREFIX}(?P<name>[\w-]{{1,80}}+)
        (?:(?:=|\ name=)["']?(?P<key>[\w.-]{{1,80}}+))?[^<>\n]{{0,80}}+(?<!/)>""",
    re.VERBOSE,
)
_SIGN = re.compile(rf"<(?:{_SPECIAL}|(?=[^>]{{5}}){TAG_PREFIX}(?:parameter|arg_|tool_call)|/([^<>]{{1,100}}+)>)")
_PREFIX = re.compile(rf"\A{TAG_PREFIX}")
# A template starts with a token that opens a turn, and a quoted call with one that opens a call.
_OPENS_A_VALUE = re.compile(r'channel|message|constrain|begin_of_box|arg_|parameter|tool_call>|<\|"\|>|<escape>')
_ENDS_THE_TEXT = re.compile(r"(?i)end|channel|tool.call")
_AFTER_A_VALUE = re.compile(r"\s*+(?:\Z|[<}]|,\s*+\w++:)")
_START_OF_A_CALL = re.compile(r"\s*+(?:\{|<(?!/))")
_AFTER_A_WORD = re.compile(r"(?<=[^\W\d] )")
# "It ends with </invoke>" and "The stop token is <|im_end|>" name their markup.
_LEADS_TO_A_MENTION = re.compile(
    r"(?i)(?:[:=]|\b(?:is|are|was|be|an?|the|with|by|as|of|to|at|on|and|or|before|after|until|uses?|writes?|emits?)"
    r"|\b(?:tags?|tokens?|markers?|markup|delimiters?)\b[^.!?\n]*) \Z|\(\Z"
)


def may_hold_markup(json_text: str) -> bool:
    """Say quickly whether any string in a JSON text could have swallowed markup. Ordinary HTML has not."""
    # A token has no name. With very many names, looking for each would be slower than looking at the strings.
    names = {_PREFIX.sub("", name).strip() for name in set(_SIGN.findall(json_text))}
    is_of_a_template = "" in names or not (names.isdisjoint(_TEMPLATE_TAGS) and names.isdisjoint(_TURN_TAGS))
    return is_of_a_template or len(names) > 100 or any(f'"{name}"' in json_text for name in names)


def swallowed_markup(text: str, keys: Collection[str]) -> str | None:
    """Return the markup at which the value ``text`` should have ended, if any. ``keys`` are its record's.

    Markup that stands inside a sentence is what the text is about. So is balanced markup, unless it spells an argument.

    >>> swallowed_markup("Buy stamps</arg_value><arg_key>folder</arg_key>", ["note", "folder"])
    '</arg_value>'
    >>> swallowed_markup("GLM ends a value with </arg_value>.", ["note"])
    """
    if "<" not in text and "[TOOL_CALLS]" not in text:
        return None
    text = text.strip()
    if (markup := _first_suspect(text, keys)) is None:
        return None
    before, after = text[: markup.start()], text[markup.end() :]
    if not before:
        is_glued = after[:1] not in ("", " ")
        return markup[0] if is_glued and _OPENS_A_VALUE.search(markup[0]) and "</escape>" not in after else None
    is_quoted = before.count("`") % 2 == 1 or (before.endswith(('"', "'")) and before.count(before[-1]) % 2 == 1)
    if is_quoted or _LEADS_TO_A_MENTION.search(before[-80:]):
        return None
    opens_argument = markup["name"] and not markup["closes"]
    closes_a_word = not markup["name"] and before[-1].isalnum() and _ENDS_THE_TEXT.search(markup[0])
    return markup[0] if opens_argument or closes_a_word or _AFTER_A_VALUE.match(after) else None


def _first_suspect(text: str, keys: Collection[str]) -> re.Match[str] | None:
    """Only the first is judged: after one that is there on purpose, the text is a template or is about one."""
    root = _MARKUP.match(text)
    is_document = root and root["name"] not in _ARGUMENT_TAGS and text.endswith(f"</{root['name']}>")
    opened: Counter[str] = Counter()
    has_whole_call = "</tool_call>" in text
    for markup in _MARKUP.finditer(text):
        name = markup["name"]
        is_argument = markup["key"] in keys if name == "parameter" else name in _ARGUMENT_TAGS
        is_open_call = name == "tool_call" and not has_whole_call and _START_OF_A_CALL.match(text, markup.end())
        if name is None or is_open_call or (is_argument and not is_document and not markup["closes"]):
            return markup
        if not markup["closes"]:
            opened[name] += 1
        elif opened[name]:
            opened[name] -= 1
        elif _closes_value(markup, keys):
            return markup
    return None


def _closes_value(closer: re.Match[str], keys: Collection[str]) -> bool:
    """Judge a closing tag that nothing opened. In "paste it before </body>", a key's tag is a word of the sentence."""
    text, name = closer.string, closer["name"]
    is_of_a_key = name in keys and not _AFTER_A_WORD.match(text, closer.start())
    if not (is_of_a_key or name in _TEMPLATE_TAGS or name in _TURN_TAGS):
        return False
    following = _MARKUP.search(text, closer.end())
    if following and following["name"]:
        return following["name"] in _TEMPLATE_TAGS or (following["name"] in keys and not following["closes"])
    # A piece of a document may end in any closing tag, but then it has other tags too.
    return name in _TEMPLATE_TAGS or text.find("<") == closer.start()
