"""Pieces of pattern that more than one reader needs."""

_THOUGHT = (
    "think|thinking|thought|thoughts|reasoning|reflection|scratchpad|scratch_pad|inner_monologue|seed:think|draft"
)

REASONING_START = (
    rf"<(?i:{_THOUGHT})(?: [^<>\n]{{0,80}})?>|\[THINK\]|◁think▷|<\|(?:begin_of_thought|START_THINKING)\|>"
    r"|<\|channel\|?>(?:analysis|thought)|```(?:think|thinking|thought|reasoning)\r?\n|\Aanalysis(?=[A-Z])"
    # The tags of a schema named Analysis hold the answer alone.
    r"|<analysis>(?=\s{0,80}+[^\s{\[`])"
)
REASONING_END = (
    rf"</(?i:{_THOUGHT})\s?>|\[/THINK\]|◁/think▷|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final|<channel\|>|assistantfinal"
)
CONTROL_TOKEN = r"<[|｜][^<>\n]{1,40}[|｜]>|</s>|<eos>|<end_of_turn>"

END_OF_DATA = rf"```|~~~|{REASONING_END}|{CONTROL_TOKEN}|</[A-Za-z_][\w:-]{{0,40}}>"
"""What ends a value that was left open, as the end of the text does."""

COMMA = "[,，]"
COLON = "[:：]"
COMMENT = r"(?://|\#)[^\n]{0,1000}+|/\*(?s:.){0,1000}?\*/"
QUOTED_KEY = r"""(?:"(?:[^"\\\n]|\\.){0,250}+"|'(?:[^'\\\n]|\\.){0,250}+'|[“”„‘][^“”"’\n]{0,250}+[“”"’]|`\w{1,80}`)"""
_KEY_WORD = r"[\w$@-](?:[\w$.-]|\\_){0,80}+"
UNQUOTED_KEY = rf"{_KEY_WORD}(?: {_KEY_WORD}){{0,2}}\??"
CONSTRUCTOR = r"[A-Z]\w{0,80}+\((?=\s{0,80}+\w{1,80}+ ?=[^=])"
