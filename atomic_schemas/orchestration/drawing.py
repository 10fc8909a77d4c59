"""A pipeline as a table, and as a Mermaid flowchart."""

import re
from collections.abc import Iterator

from rich.cells import cell_len, set_cell_size

from atomic_schemas.display import printable
from atomic_schemas.orchestration.joints import text_of
from atomic_schemas.orchestration.stages import Branch, Stage

_HEADINGS = ("#", "Stage", "Takes", "Gives", "Fits the next")
# Mermaid reads quotes, HTML, Markdown and "fa:" icons inside a label, so all but the plainest characters are escaped.
_NOT_PLAIN = re.compile(r"[^\w ,]|(?<![^\W_])_|_(?![^\W_])")


def table(pipeline: Stage) -> str:
    """Return a row for each stage, with those inside it indented, and below them whatever could not be decided."""
    rows: list[tuple[str, ...]] = [_HEADINGS]
    notes = []
    for number, stage, following in _numbered(pipeline):
        name = "  " * number.count(".") + stage.name
        cells = (number, name, text_of(stage.takes), text_of(stage.gives), _hand_over(stage, following))
        rows.append(tuple(map(printable, cells)))
        findings = following.fit.findings if following else ()
        notes += [printable(f"Unknown after stage {number} ({stage.name}): {each}") for each in findings]
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    return "\n".join([*("  ".join(map(set_cell_size, row, widths)).rstrip() for row in rows), *notes])


def flowchart(pipeline: Stage) -> str:
    """Return a flowchart in which a joint that is not proven is dotted."""
    lines = [f"input([{_label(text_of(pipeline.takes))}])", *_inside(pipeline, "stage")]
    lines += [f"output([{_label(text_of(pipeline.gives))}])", "input --> stage1"]
    lines += [f"stage{len(pipeline.inner)} --> output"]
    return "\n    ".join(["flowchart LR", *lines])


def _numbered(outer: Stage, prefix: str = "") -> Iterator[tuple[str, Stage, Stage | None]]:
    for number, stage, following in _members(outer):
        yield f"{prefix}{number}", stage, following
        yield from _numbered(stage, f"{prefix}{number}.")


def _members(outer: Stage) -> Iterator[tuple[int, Stage, Stage | None]]:
    """Yield each stage directly inside another, with its number and the stage that follows it there."""
    for number, stage in enumerate(outer.inner, 1):
        is_followed = number < len(outer.inner) and not isinstance(outer, Branch)
        yield number, stage, outer.inner[number] if is_followed else None


def _hand_over(stage: Stage, following: Stage | None) -> str:
    return ", ".join([*([following.fit.verdict] if following else []), *stage.joint._edits])


def _inside(outer: Stage, prefix: str) -> Iterator[str]:
    """Yield the nodes and arrows of the stages inside another. One that holds stages is a box around them."""
    if isinstance(outer, Branch):
        yield f"{prefix}0{{{_label(text_of(outer.takes))}}}"
    for number, stage, following in _members(outer):
        node, label = f"{prefix}{number}", _label(stage.name)
        if stage.inner:
            yield from (f"subgraph {node} [{label}]", *_inside(stage, f"{node}_"), "end")
        else:
            yield f"{node}[{label}]"
        if isinstance(outer, Branch):
            yield f"{prefix}0 {_arrow(stage, text_of(stage.takes))} {node}"
        if following:
            arrow = _arrow(following, f"{text_of(stage.gives)}, {_hand_over(stage, following)}")
            yield f"{node} {arrow} {prefix}{number + 1}"


def _arrow(target: Stage, text: str) -> str:
    return f"{'-->' if target.fit.verdict == 'yes' else '-.->'}|{_label(text)}|"


def _label(text: str) -> str:
    return '"' + _NOT_PLAIN.sub(lambda match: f"#{ord(match[0])};", printable(text)) + '"'
