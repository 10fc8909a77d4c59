"""The check of the whole value: what it may reach, where its problems point, and what a dump keeps."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.request import ProxyHandler, build_opener

import pytest
from pydantic import ValidationError

from atomic_schemas import DefinitionError, ModelParams, export_schema, from_json_schema, parse, try_parse
from atomic_schemas.building.json_schema.checking import Checker
from atomic_schemas.building.json_schema.document import ROOT, Document

TEXT, WHOLE = {"type": "string"}, {"type": "integer"}
DAY = {**TEXT, "format": "date"}


def record(**properties):
    return {"type": "object", "properties": properties}


@pytest.fixture
def served():
    """Return the address of a schema on a loopback server, and the requests made for it."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps(WHOLE).encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}/whole.json"
        assert json.load(build_opener(ProxyHandler({})).open(address)) == WHOLE
        requests.clear()
        yield address, requests
        server.shutdown()


@pytest.mark.parametrize("is_file", [False, True])
def test_nothing_is_fetched(served, tmp_path, is_file):
    address, requests = served
    if is_file:
        (tmp_path / "whole.json").write_text(json.dumps(WHOLE))
        address = (tmp_path / "whole.json").as_uri()
    for schema in ({"$ref": address}, {"$dynamicRef": address}, {"$id": f"{address}x", "not": {"$ref": "whole.json"}}):
        with pytest.raises(DefinitionError, match="is not fetched"):
            from_json_schema(schema)
    assert from_json_schema({"$schema": address, **DAY})("2025-01-02").root == "2025-01-02"
    # The library would not fetch a reference that reading had let through, either.
    with pytest.raises(ValueError, match="whole"):
        Checker(Document({ROOT: {"$ref": address}}))
    with pytest.raises(ValueError, match="whole"):
        Checker(Document({ROOT: {}})).validator({"$ref": address})
    assert requests == []


@pytest.mark.parametrize(
    ("schema", "data", "paths"),
    [
        (record(a={"items": record(b=DAY)}, c=DAY), {"a": [{}, {"b": "?"}], "c": "?"}, {("a", 1, "b"), ("c",)}),
        (record(a={**record(b=DAY), "nullable": True}), {"a": {"b": "?"}}, {("a", "b")}),
        (record(**{"0": record(**{"a/b": DAY})}), {"0": {"a/b": "?"}}, {("0", "a/b")}),
        (record(a={"type": "object", "dependentRequired": {"b": ["c"]}}), {"a": {"b": 1}}, {("a", "c")}),
        ({**record(a=WHOLE), "unevaluatedProperties": False}, {"a": 1, "z": 2}, {("z",)}),
        (record(a={"type": "array", "uniqueItems": True}), {"a": [{"n": 1}, {"n": 1.0}]}, {("a",)}),
    ],
)
def test_a_problem_points_at_its_value(schema, data, paths):
    problems = try_parse(json.dumps(data), from_json_schema(schema), mode="exact").error.problems
    assert {problem.path for problem in problems} == paths


def test_a_long_list_of_unique_objects():
    model, rows = from_json_schema({"type": "array", "uniqueItems": True}), [{"n": n} for n in range(50_000)]
    assert model(rows).root == rows
    with pytest.raises(ValidationError, match="non-unique"):
        model([*rows, {"n": 0}])


def test_a_dump_holds_what_was_written():
    inner = record(note={**TEXT, "nullable": True}, size={**WHOLE, "default": 1})
    model = from_json_schema(record(day=DAY, inner=inner, other={"type": ["string", "null"]}))
    written = {"day": "2025-01-02", "inner": {"note": None, "more": None}, "colour": "green"}
    assert parse(json.dumps(written), model).model_dump(mode="json", exclude_unset=True) == written


@pytest.mark.parametrize("provider", ["mcp", "openai"])
def test_an_export_keeps_enums_bounds_and_nested_objects(provider):
    inner = record(size={**WHOLE, "minimum": 1, "maximum": 9}, unit={"enum": ["kg", "g"]})
    text = json.dumps(export_schema(from_json_schema(record(day=DAY, inner=inner)), provider))
    assert all(part in text for part in ('"minimum": 1', '"maximum": 9', '"kg", "g"', '"size"', '"format": "date"'))


@pytest.mark.parametrize("inherit_base", [True, False])
def test_a_derived_class_answers_for_the_fields_that_it_changes(inherit_base):
    base = from_json_schema({**record(a=DAY, b=DAY, c=DAY), "required": ["a"], "additionalProperties": False})
    fields = [{"name": "b", "annotation": int}, {"name": "n", "annotation": int}]
    recipe = ModelParams(base_type=base, exclude_fields=["a"] * (not inherit_base), field_models=fields)
    model, given = recipe.create_new_model(), {"b": 1, "n": 2} | ({"a": "2025-01-02"} if inherit_base else {})
    assert model(**given).model_dump() == given
    with pytest.raises(ValidationError, match="valid date"):
        model(**given, c="?")
