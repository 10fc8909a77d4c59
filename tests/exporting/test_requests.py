import json

import anthropic
import mcp.types
import openai
import pytest
from google.genai import types as gemini
from pydantic import BaseModel, TypeAdapter, computed_field, create_model

from atomic_schemas import DefinitionError, ExportError, Toolbox, export_request, export_schema, parse
from tests.exporting.provider_rules import follows, nodes


class Total(BaseModel):
    """A sum."""

    amount: int
    parts: list["Total"] = []

    @computed_field
    def is_large(self) -> bool:
        return self.amount > 100


def add_up(prices: dict[str, int], discount: int = 0) -> Total:
    """Add up the prices."""
    return Total(amount=sum(prices.values()) - discount)


def shout(text: str) -> str:
    """Say it louder."""
    return text.upper()


TOOLBOX = Toolbox([add_up, shout])


def keeps_its_form(part, sdk_type):
    """The SDK's type drops the keys that it does not know, so an equal result shows that each is spelled right."""
    return TypeAdapter(sdk_type).validate_python(part) == part


def test_openai_chat():
    request = export_request("openai", output=Total, tools=TOOLBOX)
    assert keeps_its_form(request["response_format"], openai.types.shared_params.ResponseFormatJSONSchema)
    assert request["response_format"]["json_schema"]["schema"] == export_schema(Total, "openai")
    assert keeps_its_form(request["tools"], list[openai.types.chat.ChatCompletionFunctionToolParam])
    function = request["tools"][0]["function"]
    assert (function["name"], function["description"], function["strict"]) == ("add_up", "Add up the prices.", True)


def test_openai_responses():
    request = export_request("openai_responses", output=list[int], tools=TOOLBOX)
    assert keeps_its_form(request["text"], openai.types.responses.ResponseTextConfigParam)
    assert keeps_its_form(request["tools"], list[openai.types.responses.FunctionToolParam])


def test_anthropic():
    request = export_request("anthropic", output=list[int], tools=TOOLBOX)
    assert keeps_its_form(request["output_config"], anthropic.types.OutputConfigParam)
    assert all(tool.keys() <= anthropic.types.ToolParam.__annotations__.keys() for tool in request["tools"])
    assert [tool["strict"] for tool in request["tools"]] == [True, True]


def test_gemini():
    config = gemini.GenerateContentConfig(**export_request("gemini", tools=TOOLBOX)["config"])
    declared = config.tools[0].function_declarations
    assert [(each.name, each.parameters) for each in declared] == [("add_up", None), ("shout", None)]
    assert declared[1].parameters_json_schema["required"] == ["text"]


def test_mcp_declares_every_result_as_an_object():
    adding, shouting = mcp.types.ListToolsResult(**export_request("mcp", tools=TOOLBOX)).tools
    assert follows(Total(amount=1).model_dump(), adding.outputSchema)
    assert not follows({"amount": 1}, adding.outputSchema)
    assert follows({"result": "HI"}, shouting.outputSchema)
    assert not follows({"result": 1}, shouting.outputSchema)


def test_a_schema_that_stands_for_an_mcp_tool_declares_no_result():
    assert "outputSchema" not in export_request("mcp", tools=[Total])["tools"][0]


def test_a_toolbox_runs_a_call_that_follows_its_export():
    arguments = {"prices": [{"key": "tea", "value": 3}, {"key": "jam", "value": 4}], "discount": None}
    assert follows(arguments, export_request("openai", tools=TOOLBOX)["tools"][0]["function"]["parameters"])
    call = {"id": "1", "type": "function", "function": {"name": "add_up", "arguments": json.dumps(arguments)}}
    assert TOOLBOX.run(call).output.amount == 7


def tools_with(count, fields, annotation, default):
    return [create_model(f"Tool{n}", **{f"a{i}": (annotation, default) for i in range(fields)}) for n in range(count)]


def spent(request):
    found = [node for tool in request["tools"] for node in nodes(tool["input_schema"])]
    optional = sum(len(node["properties"]) - len(node["required"]) for node in found if "properties" in node)
    return optional, sum("anyOf" in node for node in found)


def test_anthropics_two_allowances_are_shared_out_over_the_request():
    tools = tools_with(4, 10, int | None, None)
    request = export_request("anthropic", tools=tools)
    assert spent(request) == (24, 16)
    reply = dict.fromkeys(request["tools"][-1]["input_schema"]["required"])
    assert parse(reply, tools[-1]) == tools[-1]()
    assert spent(export_request("anthropic", tools=tools_with(10, 10, int, 3))) == (0, 0)


@pytest.mark.parametrize(
    ("tools", "schema", "path", "words"),
    [
        (tools_with(21, 1, int, ...), "Tool20", (), "21 tools, and the limit is 20"),
        (tools_with(3, 6, int | str, ...), "Tool2", ("a4",), "18 unions, and the limit is 16"),
        (tools_with(1, 41, int | None, None), "Tool0", ("a40",), "17 unions"),
    ],
)
def test_a_request_beyond_anthropics_limits(tools, schema, path, words):
    with pytest.raises(ExportError, match=words) as refused:
        export_request("anthropic", tools=tools)
    assert (refused.value.schema, refused.value.path) == (schema, path)
    assert not any(tool["strict"] for tool in export_request("anthropic", tools=tools, strict=False)["tools"])


@pytest.mark.parametrize("strict", [True, False])
def test_only_openais_chat_is_limited_to_128_tools(strict):
    tools = tools_with(129, 1, int, ...)
    assert len(export_request("openai", tools=tools[:128], strict=strict)["tools"]) == 128
    assert len(export_request("openai_responses", tools=tools, strict=strict)["tools"]) == 129
    with pytest.raises(ExportError, match="129 tools, and the limit is 128"):
        export_request("openai", tools=tools, strict=strict)


def test_cohere():
    cohere = pytest.importorskip("cohere")
    request = export_request("cohere", output=Total, tools=TOOLBOX)
    assert cohere.JsonObjectResponseFormatV2(**request["response_format"]).json_schema == export_schema(Total, "cohere")
    assert [cohere.ToolV2(**tool).function.name for tool in request["tools"]] == [each.name for each in TOOLBOX.tools]
    assert request["strict_tools"] is True


def test_coheres_strict_tools_share_200_fields_and_the_reply_takes_none_of_them():
    [output, *tools] = tools_with(3, 100, int, ...)
    assert export_request("cohere", output=output, tools=tools)["strict_tools"]
    with pytest.raises(ExportError, match="300 properties, and the limit is 200"):
        export_request("cohere", tools=[output, *tools])
    assert len(export_request("cohere", tools=[output, *tools], strict=False)["tools"]) == 3


def test_a_tool_without_parameters_has_one_for_cohere_and_still_runs():
    def now() -> str:
        return "noon"

    toolbox = Toolbox([now])
    assert export_request("cohere", tools=toolbox)["tools"][0]["function"]["parameters"]["required"] == [
        "__key_values__"
    ]
    assert export_request("openai", tools=toolbox)["tools"][0]["function"]["parameters"]["properties"] == {}
    assert toolbox.run({"name": "now", "arguments": '{"__key_values__": []}'}).output == "noon"


def test_the_reply_counts_towards_the_limits_of_the_request():
    [output, *tools] = tools_with(3, 6, int | str, ...)
    assert len(export_request("anthropic", tools=tools)["tools"]) == 2
    with pytest.raises(ExportError, match="18 unions"):
        export_request("anthropic", output=output, tools=tools)


@pytest.mark.parametrize(
    ("provider", "options", "words"),
    [
        ("mcp", {"output": Total}, "mcp has no format for a reply"),
        ("openai", {"tools": [Total, Total]}, "Two tools are named Total"),
        ("openai", {"tools": [shout]}, "in a Toolbox"),
        ("openai", {"tools": "shout"}, "must be a type"),
    ],
)
def test_wrong_use_names_its_cause(provider, options, words):
    with pytest.raises(DefinitionError, match=words):
        export_request(provider, **options)
