"""Whether a value stands in a reply as its answer, or may be only shown, quoted or taken back.

Position decides first: a value that is alone, or that ends the reply after a finished sentence, is the answer. Any
other words that touch it must be known, as a lead-in or as a sequel. The ways to give an answer are few and the ways to
disown one are endless, so a wording that is missing here costs a refusal, and not a wrong value.
"""

import re
from functools import lru_cache
from typing import Literal

from atomic_schemas.reading.syntax.tokens import CONTROL_TOKEN, REASONING_END

NOT_GIVEN = "The text around the JSON does not show that it is your answer; send the JSON alone, with no other text"

type _LeadIn = Literal["names_answer", "harmless", "unknown"]

# The longest lead-in that is read.
_REACH = 300
# How far from the end of a text its last fence, or its last full stop or closing tag, is looked for.
_FENCE_REACH, _FINISH_REACH = 24, 45
_FENCE = r"(?:`{3,}+|~{3,}+)"

_NOUN = (
    "answer|result|output|response|solution|json|data|information|analysis|assessment|prediction|verdict|decision"
    "|classification|summary|reasoning|ergebnis|antwort|daten|résultat|réponse|données|resultado|respuesta|resposta"
    "|datos|dados|risultato|risposta|resultaat|antwoord|результат|ответ"
)
_ARTICLE = "the|my|our|your|das|die|le|la|les|el|los|o|os|il|het"
_QUALITY = "final|extracted|structured|corrected|parsed|requested|comprehensive|json"
# "The" presents whatever noun follows, except these.
_NOT_A_FORM = r"(?!(?:\w+ )?(?:format\b|schema|input))"
_HERE_IS = "(?:here|below) (?:is|are)|here['’]s|hier (?:ist|is|sind)|voici|aquí (?:está|tienes)|aqui está|ecco|вот"
_IN_FORMAT = "(?:in|into|as|to) (?:the )?(?:(?:required|requested|desired) (?:json )?format|json(?: format)?)"
_CLAUSE = r"(?:\A|, |\b(?:and|so|that) )"
_THE_ANSWER = rf"(?:(?:{_ARTICLE}) )?(?:(?:{_QUALITY}) )*(?:{_NOUN})s?(?: object)?"
# After one of these lead-ins, the reply may go on in any words that do not turn on the answer.
_NAMES_ANSWER = re.compile(
    rf"\b(?:{_HERE_IS}) (?:(?:{_ARTICLE}|an?) (?:(?:{_QUALITY}) )*)?(?:{_NOUN})"
    rf"|{_CLAUSE}{_THE_ANSWER}(?: {_IN_FORMAT})?(?: is| are| ist| est| es)?(?: as follows)?\Z"
    rf"|\A(?:so|thus|therefore), {_THE_ANSWER} (?:would|will) be\Z"
    r"|\bhere (?:you go|it is|they are)\Z|\Alet['’]s solve\b"
    r"|(?:\A|以下是|最终|提取)(?:结果|答案|結果|回答|결과|답변)(?:如下|是)?\Z"
)
_TURNS = re.compile(
    r'(?i)[?？]|\{\s*"error"|(?:oh\W+)?(?:but|however|wait|actually|hold on|hmm+|oops|no(?=,)|sorry|apologies|edit'
    r"|correction|scratch|ignore|disregard|on second|my mistake|i (?:meant|made an?)"
    r"|(?:that|this|the above)(?: is| was|['’]s))\b"
)
# After one of these, as after no lead-in at all, the reply must end, explain or sign off.
_PRESENTS = re.compile(
    rf"\b(?:{_HERE_IS})(?: (?:{_ARTICLE}) {_NOT_A_FORM}|\Z)"
    rf"|\b(?:{_IN_FORMAT}|gives|so|as follows|(?:i|we) (?:get|got|found|return))\Z"
    r"|\A(?:so|thus|therefore|hence|finally|based on|according to|now, (?:we|let)|let me|let['’]s)\b"
    rf"|{_CLAUSE}(?:the|my) {_NOT_A_FORM}.* (?:is|are)\Z"
    r"|\A(?:sure|certainly|of course|okay|done|here|assistant|tool call|action input|arguments)\Z"
    r"|\A(?:const |let )?\w+ ?=\Z"
)
# Some lead-ins may go on in any words, so these undo them.
_SHOWS = re.compile(
    r"\b(?:example|sample|template|previous|old|wrong|incorrect|ignore|do not|you (?:sent|gave))\b(?!\.)"
)
_EXPLAINS_OR_SIGNS_OFF = re.compile(
    r"(?i)(?:(?:the|this|here['’]s the|please|important) )?(?:explanation|justification|rationale|reasoning|analysis"
    r"|notes?|key|calculation|erklärung|begründung|hinweis|explication|remarque|explicación|explicação|spiegazione|nota"
    r"|объяснение|примечание|说明|解释|説明)\b"
    rf"|(?:this|the|in the) (?:final )?(?:{_NOUN})\b"
    r"|(?:this (?:shows|indicates)|therefore|thus|so,|because|based on|to summari[sz]e)\W"
    r"|let(?: me|['’]s) (?:know|explain|break|verify)|(?:i )?hope|feel free|would you like|(?:do you )?want me"
    r"|if you(?: need| have| want| would|['’]d)|(?:is there )?anything else|thanks|good luck|done\b|that['’]s all"
)

_REASONING_END = re.compile(REASONING_END)
_CONTROL_TOKEN = re.compile(CONTROL_TOKEN)
_FENCE_OPENER = re.compile(rf"{_FENCE}[\w-]*+\Z")
_SENTENCE_END = re.compile(r"[.!?](?<!\b[a-z]\.[a-z]\.)[\s*]++|[。！？]")
_FINISHED = re.compile(r"""(?:[.!?。！？](?<!\b[a-z]\.[a-z]\.)["'”’)*$]*+|[}\]]|</[\w:-]++>|\?>)\Z""")
# A line of working ("= 5 inches"), a list's item, a rule or a label with its value needs no full stop to be finished.
_WORKING = re.compile(r"(?:(?![#*<>]).*(?:=.|[\d$)'\"`]\Z)|[-•=*_](?: |[-=*_]{2})|.*: \**\S).*(?<![:：,=])(?<!:\*\*)\Z")
_TAG = re.compile(r"<([\w-]++)>\Z")
_LAYOUT = " \t\r\n\ufeff"
_MARKS = re.compile(r"[*#`]+|\x1b\[\d*m")
_BEFORE_WORDS = re.compile(rf"""(?:[\s\ufeff.,;:*_#"'()\[\]}}—–-]++|{_FENCE}|`|</[\w:-]{{1,40}}>|\x1b\[\d*m|\\\])*+""")


def is_given(before: str, after: str, own_names: frozenset[str] = frozenset()) -> bool:
    """Say whether the value between two texts is given as the answer. ``own_names`` are the schema's words for it."""
    lead_in = _lead_in(before.rstrip(" \t")[-_REACH:], own_names) if before else "harmless"
    if lead_in == "unknown":
        return False
    start = layout.end() if (layout := _BEFORE_WORDS.match(after)) else 0
    if start == len(after) or _CONTROL_TOKEN.match(after, start):
        return True
    if lead_in == "names_answer":
        return not _TURNS.match(after, start)
    return _EXPLAINS_OR_SIGNS_OFF.match(after, start) is not None


def _lead_in(before: str, own_names: frozenset[str]) -> _LeadIn:
    if "<" in before or "final" in before or "think" in before or "THINK" in before:
        before = _CONTROL_TOKEN.sub("\n", _REASONING_END.split(before)[-1])
    prose = before.rstrip(_LAYOUT)
    starts_line = "\n" in before[len(prose) :]
    if fence := _FENCE_OPENER.search(prose, max(len(prose) - _FENCE_REACH, 0)):
        prose, starts_line = prose[: fence.start()].rstrip(_LAYOUT), True
    return _read_line(prose.rpartition("\n")[2], starts_line, own_names)


@lru_cache(maxsize=256)  # A model leads in with the same few words in reply after reply.
def _read_line(line: str, starts_line: bool, own_names: frozenset[str]) -> _LeadIn:
    line = line.lower().strip(_LAYOUT)
    if _FINISHED.search(line, max(len(line) - _FINISH_REACH, 0)):
        return "harmless"
    if starts_line and _WORKING.match(line):
        return "unknown" if _SHOWS.search(line) else "harmless"
    sentence = tag[1] if (tag := _TAG.search(line)) else _SENTENCE_END.split(line)[-1]
    words = _MARKS.sub("", sentence.replace("_", " ")).strip(" \t\"':：,([{—–-")
    if not words:
        return "harmless"
    start, _, last_word = words.rpartition(" ")
    if last_word.removesuffix("s") in own_names:
        words = f"{start} answer".lstrip()
    naming = _NAMES_ANSWER.search(words)
    if _SHOWS.search(words, naming.start() if naming else 0):
        return "unknown"
    return "names_answer" if naming else "harmless" if _PRESENTS.search(words) else "unknown"
