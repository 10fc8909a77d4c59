"""``reconcile``: one answer from several, each value by majority."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Unpack, cast

from pydantic import BaseModel
from typing_extensions import TypeForm

from atomic_schemas.checks.scoring.trees import Node, TreeMaker, counterparts
from atomic_schemas.display import Path
from atomic_schemas.errors import DefinitionError, ParseError, Problem
from atomic_schemas.notation.locales import using_locale
from atomic_schemas.parsing import ParseOptions
from atomic_schemas.parsing.api import outcome_of
from atomic_schemas.parsing.batches.records import BatchResult
from atomic_schemas.parsing.decoded import to_plain_data
from atomic_schemas.parsing.fitting.walk import ABSENT
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.parsing.options import Target, target_for
from atomic_schemas.parsing.results import Outcome, Parsed, Refused
from atomic_schemas.parsing.validation import validate

type _Votes = dict[int, Node]
"""What each reply has at one place, by the reply's position."""


@dataclass(frozen=True, slots=True)
class Reconciled[T]:
    """What ``reconcile`` returns.

    Attributes:
        value: The validated answer.
        disputed: For each path at which the replies differ, what they gave, in their order; None for nothing.
        voters: How many of the replies had a vote.
    """

    value: T
    disputed: Mapping[Path, tuple[Any, ...]]
    voters: int


def reconcile[T](replies: Iterable[object], target: TypeForm[T], **options: Unpack[ParseOptions]) -> Reconciled[T]:
    """Make one answer from several replies: each value by majority, and by the earlier reply in a tie.

    >>> result = reconcile(["[1, 2]", "[1, 7]", "['one', 7]"], list[int])
    >>> result.value, result.disputed[(1,)]
    ([1, 7], (2, 7, 7))

    Args:
        replies: Whatever ``score`` takes. A refused reply votes with its valid values, unless it was cut off.
        options: Those of ``parse``.

    Raises:
        ParseError: No reply is a whole answer, or the values that won do not make a valid one.
    """
    if isinstance(replies, str | bytes | Mapping) or not (given := list(replies)):
        raise DefinitionError("Give the replies as a list of at least one")
    wanted = target_for(target, **options)
    read = [_read(reply, wanted) for reply in given]
    trees = TreeMaker(wanted)
    votes = {voter: tree for voter, each in enumerate(read) if not (tree := _tree_of(each, trees, wanted)).problem}
    if not votes:
        raise cast(ParseError, read[0])
    count = _Count()
    data = count.decide(votes, ())
    if not count.problems:
        with using_locale(wanted.locale):
            outcome = validate(data, wanted)
        if not outcome.faults:
            return Reconciled(outcome.value, count.disputed, len(votes))
        count.problems += map(outcome.problem_for, outcome.faults)
    raise ParseError("invalid", count.problems, raw_text(data), to_plain_data(data))


def _read(reply: object, target: Target) -> Outcome | ParseError:
    if isinstance(reply, Parsed | Refused | BatchResult):
        reply = reply.error or reply.value
    if isinstance(reply, ParseError):
        return reply
    try:
        outcome = outcome_of(reply, target)
    except ParseError as error:
        return error
    if isinstance(reply, BaseModel) and type(reply) is type(outcome.value) and reply != outcome.value:
        raise DefinitionError("The schema's validators would change this instance again; give the reply as it came")
    return outcome


def _tree_of(read: Outcome | ParseError, trees: TreeMaker, target: Target) -> Node:
    if isinstance(read, Outcome):
        return trees.of_data(read.data)
    if read.data is None:
        return Node(problem=Problem((), read.code))
    # Where the syntax was at fault, the values have not been validated yet.
    again = _read(read.data, target)
    return trees.of_data(read.data, [*read.problems, *(again.problems if isinstance(again, ParseError) else ())])


@dataclass
class _Count:
    """The count of the votes, with the places where they differed and those where none was valid."""

    disputed: dict[Path, tuple[Any, ...]] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)

    def decide(self, votes: _Votes, path: Path) -> Any:
        """Return the data that wins at ``path``, which is ``ABSENT`` if most have nothing there."""
        winner = _winner(votes)
        others = [node for node in votes.values() if _choice(node) != _choice(winner)]
        if others and any(node.facts and node.written is not ABSENT for node in votes.values()):
            self.disputed[path] = tuple(node.value for node in votes.values())
        if problem := winner.problem:
            self.problems.append(replace(problem, path=path + problem.path[len(path) :]))
        if problem or not isinstance(winner.written, dict | list | tuple):
            return winner.written
        # To have no list is to vote against each of its items.
        agreeing = {
            voter: node
            for voter, node in votes.items()
            if not node.problem and (_choice(node) == _choice(winner) or (winner.is_list and _has_no_items(node)))
        }
        if not isinstance(winner.written, dict):
            return self._decide_items(agreeing, path)
        members = {key: self.decide(under, (*path, key)) for key, under in _by_key(agreeing).items()}
        return {key: data for key, data in members.items() if data is not ABSENT}

    def _decide_items(self, lists: _Votes, path: Path) -> list[Any]:
        is_ordered = any(node.is_ordered and node.parts for node in lists.values())
        kept: list[_Votes] = []
        dropped: list[_Votes] = []
        for votes in _by_key(lists).values() if is_ordered else _paired(lists):
            # Where positions count, a list ends at its first gap.
            is_out = _winner(votes).written is ABSENT or (is_ordered and dropped)
            (dropped if is_out else kept).append(votes)
        for position, votes in enumerate(dropped, len(kept)):
            self.disputed[*path, position] = tuple(node.value for node in votes.values())
        return [self.decide(votes, (*path, position)) for position, votes in enumerate(kept)]


def _has_no_items(node: Node) -> bool:
    return node.value is None or (node.is_list and not node.parts)


def _by_key(votes: _Votes) -> dict[Any, _Votes]:
    keys = dict.fromkeys(key for node in votes.values() for key in node.parts)
    return {key: {voter: node.parts.get(key) or Node() for voter, node in votes.items()} for key in keys}


def _paired(lists: _Votes) -> list[_Votes]:
    """Return the items that stand for one another. One that earlier lists lack follows its own predecessor."""
    groups: dict[tuple[int, ...], _Votes] = {}
    for voter, node in lists.items():
        pairs = counterparts(node.parts, {order: next(iter(group.values())) for order, group in groups.items()})
        predecessor: tuple[int, ...] = ()
        for position, item in node.parts.items():
            predecessor = pairs.get(position, predecessor)
            groups.setdefault(pairs.get(position, (*predecessor, -voter, position)), {})[voter] = item
    return [dict.fromkeys(lists, Node()) | groups[order] for order in sorted(groups)]


def _winner(votes: _Votes) -> Node:
    """Return the earliest of the valid votes that most agree on; or, if none is valid, the earliest of all."""
    valid = [node for node in votes.values() if not node.problem] or list(votes.values())
    counts = Counter(map(_choice, valid))
    return max(valid, key=lambda node: counts[_choice(node)])


def _choice(node: Node) -> object:
    """Return what a node votes for: a single value, or a kind of container whose parts have votes of their own."""
    return type(node.value) if isinstance(node.written, dict | list | tuple) else node.whole
