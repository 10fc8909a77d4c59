"""The markers that stand around calls and their results, in every family's chat template.

``OFFERED`` in a pattern stands for the name of any tool that was offered.
"""

TAG_PREFIX = r"(?:[\w-]{1,20}:|[|｜]{1,2}DSML[|｜]{1,2}[ ]?)?"
"""What some families put before the name of a tag, as in ``<minimax:tool_call>``."""
STRING_DELIMITERS = ('<|"|>', "<escape>")
"""Gemma's quotes."""

LABEL_START = r"(?m:^)[ \t*#]{0,8}+"
LABEL_END = r"(?: ?\d{1,3})?\*{0,2} ?[:：]\*{0,2}"
ACTION = rf"(?:{LABEL_START}|(?<=\. ))(?i:Action){LABEL_END}\s{{0,80}}+"
ACTION_INPUT = rf"(?i:Action(?: \d{{1,3}})?[ _]?Input){LABEL_END}"
DEEPSEEK_CALL = "<[|｜]tool[▁_]call[▁_]begin[|｜]>"
DEEPSEEK_SEPARATOR = "<[|｜]tool[▁_]sep[|｜]>"

ANNOUNCEMENT = (
    rf"<{TAG_PREFIX}(?i:tool\\?_?calls?|function_?calls?|tool_use|tool_code)(?: [^<>\n]{{0,200}}+)?>"
    r"|<[|｜](?:tool[_▁]calls?(?:[_▁](?:section_)?(?:begin|start))?|python_(?:tag|start)|START_ACTION|action_start)[|｜]?>"
    r"|<start_function_call>|\[TOOL_(?:CALLS?|REQUEST)\]|```tool_(?:code|calls?)\b"
    # A chat client has taken out the fence, or escaped the tag.
    r"|\Atool_(?:code|calls?)(?=\r?\n)|&lt;tool_call&gt;"
)
"""What says that calls come next. If none can be read there, that is an error."""

CALL_END = (
    rf"</{TAG_PREFIX}(?i:tool\\?_?calls?|function_?calls?|function|invoke|tool(?:_use|_code)?|parameters|arguments)>"
    r"|<[|｜](?:tool[_▁]calls?[_▁](?:section_)?end|call|eom_id|python_end|END_ACTION|action_end|/tool_calls?)[|｜]>"
    r"|<tool_call\|>|<end_function_call>|&lt;/tool_call&gt;|\[(?:/TOOL_CALLS?|END_TOOL_REQUEST)\]|\[e~\["
)
"""What closes a call, or a group of calls. The last is MiniMax's end of a turn."""

FRAGMENT = (
    rf"<{TAG_PREFIX}(?:invoke|function|parameter)(?:=| name\b)|</?arg_(?:key|value)>|</{TAG_PREFIX}parameter>"
    rf"|(?<!\w)to=functions\.|<\|tool_call_argument_begin\|>|{DEEPSEEK_SEPARATOR}|\[ARGS\]|{LABEL_START}{ACTION_INPUT}"
    r"|(?:<\|start\|>assistant|<\|channel\|>\w{1,20}+|assistantcommentary) to=(?!assistant)"
    r"|✿(?:FUNCTION|ARGS)✿|<(?:tool|function)_name>|&lt;(?:function=|invoke name)"
    # A reply that opens with JSON after a name which is no word, and no offered tool's.
    r"""|\A(?:>>>\w++|(?!final)[a-z]++_\w++)(?=\s*+\{\s*+["}])"""
    # An action with no input, and a list that starts with a tool's name or with a key for one.
    rf"|{ACTION}(?:(?:OFFERED|[a-z]++_\w++)(?=[ \r]*+(?:[\n\[]|\Z))|[\w.]++\s++Action[ \w]{{0,8}}+\Z)"
    r"|(?m:^) ?\[(?:OFFERED(?=[,:{ ]|\](?!\())|\w{1,80}+ ?= ?[\w.]{1,200}+\()"
    r"|<(?:function|tool)[>:] ?OFFERED\b|\[(?i:tool[ _]call|calling (?:tool|function)):"
    # A tool's name, with an argument beside it.
    r"|(?P<beside>(?m:^)OFFERED(?=[:,]?\s{1,8}+\w{1,80}+ ?=|:?\r?\n\s{0,8}+\w{1,80}+: ))"
    # A reply that stops inside its first marker or name.
    r"|<[|｜]?(?:tool[_▁]|func|invo|start_f|DSML)[^<>\n]{0,80}+\Z|(?m:^) ?\[[^\W\d][\w.\\]{0,200}+\Z"
)
"""A piece of a call. One that is found outside any call shows an attempt that no dialect reads."""

NO_ACTION = rf"{ACTION}(?i:none|n/a|final answer)\b\.?(?:\s{{0,80}}+{ACTION_INPUT})?"
"""How a model that has to write ReAct says that it calls nothing."""

RESULT = (
    rf"<(?P<tag>{TAG_PREFIX}(?i:(?:tool|function)_?(?:response|result|output)s?|observation))(?: [^<>\n]{{0,200}}+)?>"
    r"|<[|｜](?:tool[_▁](?:response|result|output)s?(?:[_▁](?:begin|start))?|observation|START_TOOL_RESULT)[|｜]?>"
    r"|<start_function_response>|\[TOOL_RESULTS?\]|```tool_(?:outputs?|results?)\b"
    r"|<\|start\|>functions\.|<\|start_header_id\|>(?:ipython|tool)|<\|im_start\|>tool|✿RESULT✿|<[|｜][Uu]ser[|｜]>"
)
"""What opens a tool's result, or the user's turn. In a model's own reply, the model has made that up."""

OBSERVATION = rf"{LABEL_START}(?i:Observation){LABEL_END}"
"""What opens a result in ReAct, if it follows a call."""

# A search for each of these is far quicker than one for a pattern.
_SIGNS = ("<function", "<tool", "tool_call", "[TOOL_CALLS]", "invoke", " to=", "call:", "Action Input", "tool▁", "✿")


def may_hold_call(text: str) -> bool:
    """Say quickly whether ``text`` could hold a call in one of the ``DIALECTS``."""
    return any(sign in text for sign in _SIGNS)
