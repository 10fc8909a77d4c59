"""Stored snapshots: the format stays readable, and the catalogue keeps its contracts."""

import json
import re
from pathlib import Path

import pytest

from atomic_schemas import catalog
from atomic_schemas.checks.compatibility.evolution.changes import changes_between
from atomic_schemas.checks.compatibility.evolution.document import (
    Restored,
    SnapshotError,
    read_snapshot,
    write_snapshot,
)
from atomic_schemas.checks.compatibility.evolution.recording import take_snapshot
from atomic_schemas.checks.compatibility.fingerprints.ownership import VERSIONS
from atomic_schemas.shapes import models_in
from tests.checks.compatibility import format_1_schemas, format_2_schemas, own_validators

FORMAT_1 = (Path(__file__).parent / "format-1.json").read_text(encoding="utf-8")
FORMAT_2 = (Path(__file__).parent / "format-2.json").read_text(encoding="utf-8")
CATALOGUE = (Path(__file__).parent / "catalog.json").read_text(encoding="utf-8")


def changes_since(text, module):
    return changes_between(Restored(read_snapshot(text)), Restored(take_snapshot(models_in(module))))


def test_the_catalogue_is_as_recorded():
    advice = (
        "If this is meant: atomic-schemas snapshot atomic_schemas.catalog -o tests/checks/compatibility/catalog.json"
    )
    assert changes_since(CATALOGUE, catalog) == [], advice


def test_version_1_is_still_read_as_it_was_written():
    assert changes_since(FORMAT_1, format_1_schemas) == []


@pytest.fixture
def versions_as_written(monkeypatch):
    monkeypatch.delitem(VERSIONS, "ordered")


@pytest.mark.usefixtures("versions_as_written")
def test_version_2_is_still_read_as_it_was_written():
    assert changes_since(FORMAT_2, format_2_schemas) == []


@pytest.mark.usefixtures("versions_as_written")
def test_the_same_schemas_give_the_same_text():
    assert write_snapshot(take_snapshot(models_in(format_2_schemas))) + "\n" == FORMAT_2


def test_version_1_still_shows_a_change_to_a_validators_body():
    edited = re.sub(r'("check_even",\s+"digest": ")\w+', r"\g<1>0", FORMAT_1)
    assert [each.description for each in changes_since(edited, format_1_schemas)] == ["validator check_even changed"]


def test_no_validator_of_ours_is_renamed_or_changed_unnoticed():
    assert own_validators.current() == json.loads(own_validators.RECORD.read_text()), own_validators.__doc__


def test_every_version_belongs_to_a_validator():
    assert VERSIONS.keys() <= {name.rpartition(".")[2] for name in own_validators.current()}


def test_raising_a_version_shows_wherever_the_validator_is_used(monkeypatch):
    monkeypatch.setitem(VERSIONS, "ordered", VERSIONS.get("ordered", 1) + 1)
    assert [each.description for each in changes_since(FORMAT_2, format_2_schemas)] == ["validator ordered changed"]


def with_schema(schema, **definitions):
    return json.dumps(json.loads(FORMAT_1) | {"schemas": {"A": schema}, "definitions": definitions})


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it is empty"),
        (FORMAT_1[:200], "it is not JSON"),
        ("[]", "it is not a snapshot"),
        ("[" * 100_000, "nested too deeply"),
        (FORMAT_1.replace('"version": 1,', '"version": 3,'), "its version is 3.*upgrade"),
        (FORMAT_1.replace('  "version"', '<<<<<<< HEAD\n  "version"'), "merge conflict on line 3"),
        (FORMAT_1.replace('"Dog": {', '"Cat": {'), 'the key "Cat" is given twice'),
        (with_schema({"type": "integer", "constraints": {"prime": True}}), r"schemas\.A.*prime"),
        (with_schema({"type": "integer", "constraints": {"minimum": "low"}}), "does not suit its type"),
        (with_schema({"type": "integer", "constraints": {"multipleOf": 0}}), "does not suit its type"),
        (with_schema({"type": "named", "name": "B"}), '"B", which is not defined'),
        (with_schema({"type": "any"}, B={"type": "named", "name": "B"}), "defined as itself"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_snapshot_is_refused_with_its_cause(text, cause):
    with pytest.raises(SnapshotError, match=cause):
        Restored(read_snapshot(text))
