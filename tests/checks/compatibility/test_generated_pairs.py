"""Verdicts on seeded pairs of types, held against what Pydantic does with values made apart from the checker."""

import json
import random
from collections import Counter
from contextlib import suppress

import pytest
from pydantic import TypeAdapter, ValidationError

from atomic_schemas import check_compatible
from atomic_schemas.checks.compatibility.evolution.changes import changes_between
from atomic_schemas.checks.compatibility.evolution.document import Restored, read_snapshot, write_snapshot
from atomic_schemas.checks.compatibility.evolution.recording import take_snapshot
from tests.checks.compatibility.generated import pair, value_for

SEEDS = range(450)
VALUES_A_PAIR = 30


@pytest.fixture(scope="module")
def cases():
    pairs = [(seed, *pair(seed)) for seed in SEEDS]
    return [(*each, check_compatible(*each[2:])) for each in pairs]


def accepted(plan, adapter, seed):
    """Yield inputs that the type accepts, each with its dump."""
    rng = random.Random(seed)
    for text in {json.dumps(value_for(plan, rng)): None for _ in range(VALUES_A_PAIR)}:
        with suppress(ValidationError):
            yield (
                text,
                json.dumps(
                    adapter.dump_python(adapter.validate_json(text), mode="json", by_alias=True, warnings=False)
                ),
            )


def takes(adapter, text):
    try:
        adapter.validate_json(text)
    except ValidationError:
        return False
    return True


def test_no_yes_is_contradicted(cases):
    tried = 0
    for seed, plan, producer, consumer, result in cases:
        if result.verdict == "yes" and producer != consumer:
            taker = TypeAdapter(consumer)
            for _, dump in accepted(plan, TypeAdapter(producer), seed):
                assert takes(taker, dump), (seed, dump)
                tried += 1
    assert tried > 1500


def test_every_witness_is_real(cases):
    read_back = 0
    for seed, plan, producer, consumer, result in cases:
        witnesses = [json.dumps(finding.witness) for finding in result.findings if finding.kind == "rejected"]
        assert bool(witnesses) == (result.verdict == "no")
        # A witness is a dump, which its own type cannot read if the two use different keys or a default is not valid.
        reads_its_dumps = not any(word in repr(plan) for word in ("_alias", "'default'"))
        for witness in witnesses:
            assert not takes(TypeAdapter(consumer), witness), (seed, witness)
            assert not reads_its_dumps or takes(TypeAdapter(producer), witness), (seed, witness)
            read_back += reads_its_dumps
    assert read_back > 100


def test_few_verdicts_are_unknown(cases):
    verdicts = Counter(case[-1].verdict for case in cases)
    assert verdicts["unknown"] < 0.02 * len(cases)
    assert min(verdicts["yes"], verdicts["no"]) > 0.25 * len(cases)


def stored(schema):
    return Restored(read_snapshot(write_snapshot(take_snapshot({"Root": schema}))))


def test_no_change_that_diff_calls_safe_breaks_anyone(cases):
    safe = Counter()
    for seed, plan, first, second, result in cases[:150]:
        before, after, adapter = stored(first), stored(second), TypeAdapter(first)
        assert not changes_between(before, stored(first)), seed
        values = list(accepted(plan, adapter, seed))
        if all(change.writers.verdict == "safe" for change in changes_between(before, after)):
            safe["writers"] += 1
            assert all(takes(TypeAdapter(second), text) for text, _ in values), seed
        if all(change.readers.verdict == "safe" for change in changes_between(after, before)):
            safe["readers"] += 1
            assert result.verdict != "no" or any(word in repr(plan) for word in ("_alias", "'default'")), seed
    assert min(safe.values()) > 25
