import json
import runpy
from pathlib import Path

import pytest
from fastapi.testclient import TestClient

from tests.orchestration.scripts import answer, calls

EXAMPLES = Path(__file__).parents[2] / "examples"
BOB = {"Authorization": "Bearer demo-bob"}


@pytest.fixture
def web(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    script = [calls("refund", order_id="A1"), answer("It is paid back."), RuntimeError("my-secret")]
    app = runpy.run_path(str(EXAMPLES / "web_bot.py"))["create_app"](script)
    with TestClient(app, base_url="http://127.0.0.1", headers={"Authorization": "Bearer demo-ann"}) as client:
        yield client


def post(web, path, headers=None, **body):
    return [json.loads(line) for line in web.post(path, json=body, headers=headers).iter_lines()]


def test_the_client_sees_the_pending_call_the_drafts_and_each_failure(web):
    [call] = post(web, "/messages", text="Refund")[-1]["pending"]
    assert call["arguments"] == {"order_id": "A1"} and web.get("/pending").json() == [call]
    stranger = post(web, "/decisions", BOB, id=call["id"], approve=True)
    assert stranger == [{"type": "failure", "error": "ApprovalError", "pending": []}]

    _, result, *drafts, last = post(web, "/decisions", id=call["id"], approve=True)
    assert result == {"type": "result", "id": call["id"], "error": None}
    assert len(drafts) > 1 and last == {"type": "answer", "text": "It is paid back."}

    [failure] = post(web, "/messages", text="Thanks")
    assert failure["type"] == "failure" and "my-secret" not in str(failure)


def test_a_bad_request_is_refused_before_the_stream(web):
    assert web.get("/pending", headers={"Authorization": "Bearer nobody"}).status_code == 401
    assert web.post("/decisions", json={"id": "1", "approve": "no"}).status_code == 422
