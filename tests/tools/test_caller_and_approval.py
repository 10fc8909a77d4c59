import asyncio
import json
from dataclasses import dataclass
from typing import Annotated

import pytest
from atomic_agents import BaseTool

from atomic_schemas import (
    BaseIOSchema,
    DefinitionError,
    OrchestratorRequest,
    Pipeline,
    Toolbox,
    ToolInputSchema,
    ToolOutputSchema,
)

ANN = OrchestratorRequest(message="Hello", deps="ann")

type Request = OrchestratorRequest[str]


def call(tool, **arguments):
    return {"tool": tool, "args": arguments}


def plain(query: str, request: OrchestratorRequest) -> str:
    return f"{request.deps}: {query}"


async def first(request: "OrchestratorRequest[str]", /, query: str) -> str:
    return f"{request.deps}: {query}"


def aliased(query: str, *, record: Annotated[Request, "the caller"]) -> str:
    return f"{record.deps}: {query}"


def beside_a_model(params: ToolInputSchema, request: OrchestratorRequest) -> str:
    return f"{request.deps}: {params.query}"


class Lookup(BaseTool[ToolInputSchema, ToolOutputSchema]):
    def run(self, params, request: "OrchestratorRequest"):
        return ToolOutputSchema(result=f"{request.deps}: {params.query}")


@pytest.mark.parametrize("tool", [plain, first, aliased, beside_a_model, Lookup()])
def test_the_request_is_given_by_us_and_hidden_from_the_model(tool):
    toolbox = Toolbox([tool])
    asked = call(toolbox.tools[0].name, query="orders")
    assert list(toolbox.tools[0].input_schema.model_fields) == ["query"]
    assert "deps" not in json.dumps(toolbox.step_schema().model_json_schema())
    assert "ann: orders" in str(toolbox.run(asked, request=ANN).output)
    assert "ann: orders" in str(asyncio.run(toolbox.run_all_async([asked], request=ANN))[0].output)
    assert toolbox.run(asked).error.code == "no_caller"


def test_the_model_cannot_name_another_caller():
    forged = call("plain", query="orders", request={"message": "x", "deps": "bob"})
    assert Toolbox([plain]).run(forged, request=ANN).error.code == "invalid_arguments"


def test_a_tool_says_which_requests_it_takes():
    @dataclass
    class StaffRequest(OrchestratorRequest):
        pass

    def optional(request: OrchestratorRequest | None = None) -> bool:
        return request is None

    def staff(request: StaffRequest) -> str:
        return "in"

    toolbox = Toolbox([optional, staff])
    assert [toolbox.run(call("optional"), request=each).output for each in (None, ANN)] == [True, False]
    assert toolbox.run(call("staff"), request=ANN).error.code == "no_caller"
    assert toolbox.run(call("staff"), request=StaffRequest(message="x")).output == "in"


def test_a_request_inside_the_arguments_is_refused():
    class Params(BaseIOSchema):
        """Parameters."""

        request: OrchestratorRequest[str]

    def in_a_model(params: Params) -> str: ...
    def in_a_list(requests: list[OrchestratorRequest]) -> str: ...
    def in_a_union(request: OrchestratorRequest | str) -> str: ...

    for tool in (in_a_model, in_a_list, in_a_union):
        with pytest.raises(DefinitionError, match="would fill in"):
            Toolbox([tool])


@pytest.fixture
def paid():
    return []


@pytest.fixture
def refund(paid):
    def refund(amount: int) -> str:
        paid.append(amount)
        return "done"

    return refund


def test_a_toolbox_alone_refuses_a_call_that_needs_approval(refund, paid):
    toolbox = Toolbox([refund], needs_approval=["refund"])
    for each in (toolbox, Toolbox(toolbox.tools)):
        result = each.run(call("refund", amount="5"))
        assert (result.error.code, result.arguments) == ("needs_approval", {"amount": 5})
    assert toolbox.run(call("refund", amount="some")).error.code == "invalid_arguments"
    with pytest.raises(DefinitionError, match="needs an approval"):
        Pipeline(*toolbox.tools)
    assert paid == []


def test_a_predicate_sees_the_validated_arguments(refund, paid):
    toolbox = Toolbox([refund], needs_approval={"refund": lambda arguments: 1000 / arguments.amount < 10})
    results = [toolbox.run(call("refund", amount=each)) for each in ("100", "101", 0)]
    assert [each.error and each.error.code for each in results] == [None, "needs_approval", "approval_failed"]
    assert paid == [100]


@pytest.mark.parametrize("verdict", [None, 0, "", [], "no"])
def test_only_false_waives_approval(refund, paid, verdict):
    result = Toolbox([refund], needs_approval={"refund": lambda _: verdict}).run(call("refund", amount=5))
    assert (result.error.code, paid) == ("needs_approval", [])


@pytest.mark.parametrize("rules", [["refnud"], "refund", [len], {"refund": "yes"}, {"refund": first}, None])
def test_a_rule_that_would_guard_nothing_is_refused(refund, rules):
    with pytest.raises(DefinitionError, match="needs_approval"):
        Toolbox([refund], needs_approval=rules)


@pytest.mark.parametrize(("options", "is_told"), [({}, False), ({"hide_exceptions": False}, True)])
def test_an_exceptions_text_is_kept_from_the_model(options, is_told, caplog):
    def connect() -> str:
        raise OSError("password=hunter2")

    error = Toolbox([connect], **options).run(call("connect")).error.error
    assert "OSError" in error
    assert ("hunter2" in error) is is_told
    assert "hunter2" in caplog.text
