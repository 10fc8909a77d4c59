"""A pipeline as a table and as a diagram."""

import re
from collections.abc import Sequence

from rich.cells import cell_len

from atomic_schemas.display import printable
from atomic_schemas.orchestration.pipeline.joints import Link
from atomic_schemas.orchestration.pipeline.stages import Stage

_HEADINGS = ("#", "Stage", "Takes", "Gives", "Fits the next")
# Mermaid reads quotes, HTML, Markdown and "fa:" icons inside a label, so all but the plainest characters are escaped.
_NOT_PLAIN = re.compile(r"[^\w ,]|(?<![^\W_])_|_(?![^\W_])")


def table(stages: Sequence[Stage], links: Sequence[Link]) -> str:
    """Return a row for each stage, and below them whatever could not be decided."""
    joints = [*map(str, links), ""]
    cells = [
        (str(each.number), each.name, each.takes.text, each.gives.text, joint)
        for each, joint in zip(stages, joints, strict=True)
    ]
    rows = [_HEADINGS, *(tuple(map(printable, row)) for row in cells)]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join(map(_padded, row, widths)).rstrip() for row in rows]
    for stage, link in zip(stages, links, strict=False):
        lines += [f"Unknown after {stage}: {finding}" for finding in link.compatibility.findings]
    return "\n".join(lines)


def mermaid(stages: Sequence[Stage], links: Sequence[Link]) -> str:
    """Return a flowchart in which a joint that is not proven is dotted."""
    lines = [f"input([{_label(stages[0].takes.text)}])"]
    lines += [f"stage{stage.number}[{_label(stage.name)}]" for stage in stages]
    lines += [f"output([{_label(stages[-1].gives.text)}])", "input --> stage1"]
    for stage, link in zip(stages, links, strict=False):
        arrow = "-->" if link.compatibility.verdict == "yes" else "-.->"
        lines.append(f"stage{stage.number} {arrow}|{_label(f'{stage.gives.text}, {link}')}| stage{stage.number + 1}")
    lines.append(f"stage{len(stages)} --> output")
    return "\n    ".join(["flowchart LR", *lines])


def _padded(cell: str, width: int) -> str:
    return cell + " " * (width - cell_len(cell))


def _label(text: str) -> str:
    return '"' + _NOT_PLAIN.sub(lambda match: f"#{ord(match[0])};", printable(text)) + '"'
