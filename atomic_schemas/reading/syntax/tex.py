r"""TeX in a JSON string, where ``\times`` may be a tab and ``\\`` either a row break or one backslash.

Models double all of TeX's backslashes, or none, or some, so each one is judged by its own letters and its place.
"""

import re
from bisect import bisect_right
from functools import cached_property

# The commands that start as one of JSON's escapes does. Read as an escape, each of these would leave letters that
# begin no word, or a form feed, backspace or carriage return where no text has one.
PLAIN_COMMAND = r"""(?x:
    (?: b(?:eta|egin(?=\{)|inom|oxed|mod|ullet|ackslash|ecause|old[a-z]*+|lack[a-z]++|ig[a-z]*+)
      | f(?:rac|orall|box|ootnote[a-z]*+|rown)
      | n(?:abla|otin|ew(?:line|page|command)|o(?:number|indent|limits|rmalsize))
      | r(?:ight[a-z]*+|angle|floor|ceil|[vV]ert|brace|brack|ho|m(?=[\ {])|times)
      | t(?:imes|heta|ilde|herefore|riangle[a-z]*+|hinspace|woheadrightarrow
           |ext(?:bf|it|rm|tt|sf|sc|style|normal|color|width|degree|backslash|superscript|subscript))
    )(?![A-Za-z])
  | (?:bar|breve|ref|text|tfrac|tbinom|tag)\*?\{
)"""
_RELATION = r"n(?:e|i|eq|mid|sim|parallel|less|gtr|cong|[lg]eq(?:slant)?|su[bp]seteq|(?:[Ll]eft|[Rr]ight)arrow)"
# These leave the start of a word or a variable's name, so they need a context.
SHORT_COMMAND = rf"""(?x:
    b(?:ar|f|m|ot|ox|ra|reve|owtie|egin) | f(?:lat|loor) | r(?:m|ef|oot|ule|ank) | {_RELATION}
  | n(?:u|eg|ot|exists|orm|atural|icefrac|ode|um|[ew]arrow) | t(?:o|t|au|an|anh|op|ag|ext|frac|binom|iny)
)(?![A-Za-z])"""
_OTHER_COMMAND = r"""(?x:
    alpha|[Gg]amma|[Dd]elta|(?:var)?(?:epsilon|phi)|zeta|eta|kappa|[Ll]ambda|mu|xi|[Pp]i|[Ss]igma|Phi|chi|[Pp]si|[Oo]mega
  | Theta|sqrt|[dc]frac|sum|prod|i?int|lim|infty|partial|[cldv]?dots|cdot|div|pm|mp|circ|[lg]eq?|approx|equiv|sim|in|cup
  | cap|mid|subset(?:eq)?|implies|iff|(?:Right|Left|Leftright|left)arrow|(?:arc)?(?:sin|cos)|cot|sec|csc|log|ln|exp|min
  | max|gcd|det|p?mod|left|end|lfloor|lceil|langle|angle|perp|q?quad|hline|hat|vec|(?:over|under)line|math[a-z]++
  | displaystyle|operatorname|item|(?:sub)*section|emph|cite|usepackage|documentclass
)(?![A-Za-z])"""
_COMMAND = f"(?:{PLAIN_COMMAND}|{SHORT_COMMAND}|{_OTHER_COMMAND})"

_IS_COMMAND_OR_SYMBOL = re.compile(rf"[){{}}\],;!%$#_]|{_COMMAND}").match
_IS_SHORT_COMMAND = re.compile(SHORT_COMMAND).match
_IS_PLAIN_COMMAND = re.compile(PLAIN_COMMAND).match
_DOUBLED_COMMAND = re.compile(rf"\\\\(?:{_COMMAND}|\))")
# After a name, as in src\log, it is more likely a folder.
_SIGN_OF_TEX = re.compile(
    rf"\\(?<![A-Za-z_][A-Za-z_:]\\)(?<!\b[A-Z]:\\)(?<!\.\\)(?:[(\[$%]|{PLAIN_COMMAND}|{_OTHER_COMMAND}|[a-z]{{2,20}}+\{{)"
)
# As in Pandoc, the spaces around a dollar sign tell mathematics from money.
_MATH = re.compile(
    r"""\$\$[^$]++\$\$(?!\w) | \$(?<!\\\$)(?<![^\\]\w\$)(?:[^$\s][^$]*+(?<![\s\\])|\ [^$]++(?<=\ ))\$(?!\w)
      | \\\((?:[^\\]++|\\(?![()]))*+\\\) | \\\[(?:[^\\]++|\\(?![\[\]]))*+\\\]
      | \\begin\{(?:[^\\]++|\\(?!begin\{|end\{))*+\\end""",
    re.VERBOSE,
)
# An environment inside another ends the span, and the text after its \end starts the next.
_ENVIRONMENT = re.compile(r"\\(?:begin|end)\{(?:[^\\]++|\\(?!begin\{|end\{))*+(?=\\end\{)|\\begin\{|\\substack\{[^}]*+")
_BREAK_OR_TAB = re.compile(rf"\n|\\(?=[nt])(?<!\\\\)(?!{PLAIN_COMMAND}|{SHORT_COMMAND})")
# What follows these letters follows a variable or an abbreviation, and never a relation: e^x, i = 1, e.g., i)
_VARIABLE = re.compile(rf"{_RELATION}(?:[\^_.,:;)]| ?[=&<>*/])")
_ROW_START = re.compile(r"(?:\$\$|\\\[|\\\\|\\n|\\begin\{[a-z*]++\}) ?\Z")
_BETWEEN_SPACES = re.compile(r"(?<=\S )\\(?:neq|[bfrt][a-z]++) ")
_FORMULA = re.compile(r"(?:frac|boxed|binom|begin)\{")
_TAKES_ARGUMENT = r"[a-z]{4,20}+\{"
_MAY_BE_COMMAND = re.compile(rf"\||{_TAKES_ARGUMENT}|[a-z]{{3}}")
# A command that is not listed, or a step of a path.
_UNKNOWN_NAME = re.compile(rf"\\{_TAKES_ARGUMENT}|(?<=\w\w)\\[a-z]{{3,40}}+(?:\.[a-z]{{2,4}}\b(?!\()|\\(?![nt])\w)")
_LOOKBEHIND = 24
_LONGEST_LINE = 500


class Spans:
    """Where a pattern matches in a text."""

    def __init__(self, pattern: re.Pattern[str], text: str) -> None:
        self._edges = [edge for match in pattern.finditer(text) for edge in match.span()]

    def __bool__(self) -> bool:
        return bool(self._edges)

    def __contains__(self, position: int) -> bool:
        return bisect_right(self._edges, position) % 2 == 1

    def around(self, position: int) -> tuple[int, int] | None:
        """Return the start and end of the span that holds ``position``."""
        after = bisect_right(self._edges, position)
        return (self._edges[after - 1], self._edges[after]) if after % 2 else None


def is_tex(body: str) -> bool:
    """Say whether a string that has an invalid escape holds TeX."""
    return bool(_SIGN_OF_TEX.search(body) or _MATH.search(body))


class TexString:
    """Judges the backslashes in the text between a string's quotes. Each position is that of a backslash."""

    def __init__(self, body: str) -> None:
        self._body = body

    @cached_property
    def _math(self) -> Spans:
        return Spans(_MATH, self._body)

    @cached_property
    def _environments(self) -> Spans:
        return Spans(_ENVIRONMENT, self._body)

    @cached_property
    def _doubles_commands(self) -> bool:
        return _DOUBLED_COMMAND.search(self._body) is not None

    def is_command_though_valid(self, start: int) -> bool | None:
        """Judge letters that spell a command, in a string with no invalid escape. None if there are two readings."""
        body, math = self._body, self._math.around(start)
        is_line_break = body[start + 1] == "n"
        if _IS_PLAIN_COMMAND(body, start + 1):
            if math or _FORMULA.match(body, start + 1):
                return True
            return False if self._is_indentation(start) else None
        if self._starts_row(start) or _VARIABLE.match(body, start + 1):
            return False
        if not math:
            return None if _BETWEEN_SPACES.match(body, start) else False
        # A writer who wraps a line puts the break in place of a space, and not after one.
        may_be_wrapped = is_line_break and (body[start - 1] not in " $({^_" or body.startswith("less", start + 2))
        if self._is_one_line(math):
            return None if may_be_wrapped or (is_line_break and self._doubles_commands) else True
        return False if may_be_wrapped or self._is_indentation(start) else None

    def is_command(self, start: int) -> bool | None:
        """Judge an escape that begins no plain command, in a string with an invalid one. None if unclear."""
        body, letter = self._body, self._body[start + 1]
        if not _IS_SHORT_COMMAND(body, start + 1):
            if letter in "bfr":
                return True
            return None if _UNKNOWN_NAME.match(body, start) else False
        if letter != "n":
            return not self._is_indentation(start) or start in self._math
        if _VARIABLE.match(body, start + 1):
            return False
        math = self._math.around(start)
        is_inside_a_row = self._is_one_line(math) or (math and body[start - 1] == " ")
        return True if is_inside_a_row and not self._starts_row(start) else None

    def _is_one_line(self, span: tuple[int, int] | None) -> bool:
        return span is not None and span[1] - span[0] < _LONGEST_LINE and not _BREAK_OR_TAB.search(self._body, *span)

    def _is_indentation(self, start: int) -> bool:
        return self._body[start + 1] == "t" and self._body.endswith(("\\n", "\\t", "\n", "\t"), 0, start)

    def _starts_row(self, start: int) -> bool:
        is_line_break = self._body[start + 1] == "n"
        return is_line_break and _ROW_START.search(self._body, max(start - _LOOKBEHIND, 0), start) is not None

    def is_row_break(self, start: int) -> bool:
        """Say whether a pair of backslashes is TeX's own, and not JSON's spelling of one."""
        if _IS_COMMAND_OR_SYMBOL(self._body, start + 2):
            return False
        may_be_command = _MAY_BE_COMMAND.match(self._body, start + 2)
        if start in self._environments:
            return not (may_be_command and self._doubles_commands)
        if may_be_command or self._doubles_commands or self._body.startswith(("(", "["), start + 2):
            return False
        return not self._body[start + 2 : start + 3].strip("\\ \r\n") or start in self._math
