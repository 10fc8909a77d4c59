"""The Dask example, and a schema built at run time, on a local cluster of worker processes."""

import json
import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from atomic_schemas import parse_many

EXAMPLE = Path(__file__).parents[3] / "examples" / "dask_batch.py"


@pytest.fixture(scope="module")
def example():
    return SimpleNamespace(**runpy.run_path(str(EXAMPLE)))


@pytest.fixture(scope="module")
def client(example):
    with example.connect() as connected:
        yield connected


def test_every_record_of_a_partitioned_data_set_is_written_once(example, client, tmp_path):
    example.write_sample(tmp_path)
    summary = example.validate_data_set(client, tmp_path, example.review_schema(), tmp_path / "out")
    assert (summary.clean, summary.repaired, summary.faults) == (200, 100, [("stars", "Field required", 100)])
    ids = [json.loads(line)["id"] for file in (tmp_path / "out").iterdir() for line in file.read_text().splitlines()]
    assert sorted(ids) == sorted(f"{part}-{row}" for part in range(4) for row in range(100))


def test_results_and_errors_come_back_with_the_callers_own_class(example, client):
    schema = example.review_schema()
    task = client.submit(lambda *arguments: (os.getpid(), list(parse_many(*arguments))), example.REPLIES, schema)
    process_id, (clean, repaired, _, refused) = task.result()
    assert process_id != os.getpid()
    assert clean.value == schema(product="kettle", stars=4)
    assert "number" in [repair.kind for repair in repaired.repairs]
    assert (refused.error.text, refused.error.problems[0].path) == (example.REPLIES[-1], ("stars",))


def test_the_local_cluster_is_private(client):
    scheduler = client.cluster.scheduler
    assert scheduler.http_server.address == "127.0.0.1"
    assert all(address.startswith("tcp://127.0.0.1:") for address in [scheduler.address, *scheduler.workers])
