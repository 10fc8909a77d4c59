import json
from pathlib import Path

import pytest

MODELS = """
    from typing import Annotated
    from pydantic import AfterValidator, BaseModel

    class Found(BaseModel):
        results: list[str]
        score: float

    class Reading(BaseModel):
        documents: list[str] = []

    class Ranked(BaseModel):
        score: int

    def check(number):
        assert number != 417
        return number

    Picky = Annotated[int, AfterValidator(check)]
"""


@pytest.fixture(autouse=True)
def models(write):
    write("models.py", MODELS)


@pytest.fixture
def recorded(run):
    assert run("snapshot", "models.py", "-o", "schemas.json") == (0, "", "Recorded 3 schemas in schemas.json.\n")
    return Path("schemas.json")


@pytest.mark.parametrize(
    ("arguments", "status", "start"),
    [
        (["models.py:Ranked", "dict[str, float]"], 0, "yes\n"),
        (["models.py:Found", "models.py:Ranked"], 1, "no\n- rejected: score: "),
        (["models.py:Found", "models.py:Reading", "--allow-unknown"], 1, "yes\n- loss: results: "),
        (["int", "models.py:Picky"], 1, "unknown\n- unknown: the consumer's function check"),
        (["int", "models.py:Picky", "--allow-unknown"], 0, "unknown\n"),
        (["int", "models.py:Missing"], 2, ""),
    ],
)
def test_check(run, arguments, status, start):
    result = run("check", *arguments)
    assert (result.status, result.out[: len(start)]) == (status, start)


def test_check_as_json(run):
    outcome = json.loads(run("check", "models.py:Found", "models.py:Ranked", "--json").out)
    (finding,) = outcome["findings"]
    assert (outcome["verdict"], finding["path"], finding["witness"]) == ("no", ["score"], {"results": [], "score": 0.5})


def test_an_unchanged_module(run, recorded):
    assert run("snapshot", "models.py").out == recorded.read_text()
    assert run("diff", "schemas.json", "models.py") == (0, "", "No changes.\n")


@pytest.mark.parametrize(("side", "status"), [("both", 1), ("readers", 1), ("writers", 0)])
def test_a_change_that_breaks_one_side(run, write, recorded, side, status):
    write("later.py", MODELS.replace("score: int", "score: int | None"))
    result = run("diff", "schemas.json", "later.py", "--for", side)
    assert result.status == status
    assert result.out.splitlines() == [
        "Ranked.score: type was int, now int | None",
        "  writers: safe",
        "  readers: breaking (the new schema can give null, but the old schema takes int)",
    ]


def test_an_unknown_effect_fails_unless_allowed(run, write, recorded):
    write("later.py", MODELS.replace("score: int", "score: Annotated[int, AfterValidator(abs)]"))
    assert run("diff", "schemas.json", "later.py").status == 1
    assert run("diff", "schemas.json", "later.py", "--allow-unknown").status == 0


def test_two_snapshots_as_json(run, write, recorded):
    write("later.py", MODELS.replace("class Ranked", "class Rated"))
    run("snapshot", "later.py", "-o", "later.json")
    outcome = json.loads(run("diff", "schemas.json", "later.json", "--json").out)
    changes = [(each["schema"], each["description"], each["writers"]["verdict"]) for each in outcome["changes"]]
    assert not outcome["ok"]
    assert changes == [("Ranked", "schema removed", "breaking"), ("Rated", "schema added", "safe")]


def test_a_snapshot_that_powershell_saved(run, recorded):
    recorded.write_bytes(recorded.read_text().replace("\n", "\r\n").encode("utf-16"))
    assert run("diff", "schemas.json", "models.py").status == 0
    assert run("snapshot", "models.py", "-o", "schemas.json").status == 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["snapshot", "empty.py"], "defines no Pydantic model"),
        (["snapshot", "broken.py", "-o", "schemas.json"], "Missing"),
        (["snapshot", "models.py", "-o", "models.py"], "is not a snapshot"),
        (["snapshot", "models.py", "-o", "nowhere/schemas.json"], "cannot write"),
        (["diff", "none.json", "models.py"], "cannot read none.json"),
        (["diff", "models.py", "schemas.json"], "the snapshot comes first"),
    ],
)
def test_wrong_use_changes_no_file(run, write, recorded, arguments, cause):
    write("empty.py")
    write("broken.py", "from pydantic import BaseModel\nclass A(BaseModel):\n    b: 'Missing'")
    before = recorded.read_text(), Path("models.py").read_text()
    result = run(*arguments)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err
    assert (recorded.read_text(), Path("models.py").read_text()) == before


@pytest.mark.parametrize("sibling", ["common", "shared.common"])
@pytest.mark.parametrize("second", ["new/shop.py:Order", "shop:Order"])
def test_two_checkouts_each_use_their_own_siblings(run, write, sibling, second):
    for folder, kind in (("old", "float"), ("new", "int"), (".", "int")):
        source = f"import pydantic\nSize = {kind}\nclass Order(pydantic.BaseModel):\n    size: 'Size'"
        write(f"{folder}/{sibling.replace('.', '/')}.py", source)
        write(f"{folder}/shop.py", f"import {sibling}\nfrom {sibling} import Order")
    assert run("check", "old/shop.py:Order", second).out.startswith("no\n")
    assert run("check", second, "old/shop.py:Order").out == "yes\n"


@pytest.mark.parametrize(("annotation", "status"), [("Size", 1), ("'Size'", 2), ("list['Size']", 2)])
def test_namesakes_are_refused_only_if_their_annotations_could_be_mixed_up(run, write, annotation, status):
    for folder, kind in (("old", "float"), ("new", "int")):
        source = f"import dataclasses\nSize = {kind}\n@dataclasses.dataclass\nclass Order:\n    size: {annotation}"
        write(f"{folder}/shop.py", source)
    result = run("check", "old/shop.py:Order", "new/shop.py:Order")
    assert (result.status, "two modules are named shop" in result.err) == (status, status == 2)
