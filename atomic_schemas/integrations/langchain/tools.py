"""A toolbox as LangChain tools."""

from collections.abc import Iterable
from typing import Any, Literal

from langchain_core.tools import BaseTool, ToolException

from atomic_schemas.integrations.object_schemas import with_object_root
from atomic_schemas.replies import ToolCall
from atomic_schemas.tools import ActionResponseModel, Toolbox
from atomic_schemas.tools.result_messages import result_text
from atomic_schemas.tools.toolbox import as_toolbox


def to_tools(tools: Toolbox | Iterable[object]) -> list[BaseTool]:
    """Return LangChain tools that run through the toolbox.

    A result's content is text or JSON, and its artifact is the tool's own output. A failure has the status ``error``.
    """
    toolbox = as_toolbox(tools)
    return [
        _ToolboxTool(
            toolbox=toolbox,
            name=tool.name,
            description=tool.description,
            # Given a model, LangChain would validate without repair and advertise fields without their aliases.
            args_schema=with_object_root(tool.input_schema.model_json_schema()),
            handle_tool_error=True,
        )
        for tool in toolbox.tools
    ]


class _ToolboxTool(BaseTool):
    toolbox: Toolbox
    response_format: Literal["content", "content_and_artifact"] = "content_and_artifact"

    def _to_args_and_kwargs(self, tool_input: Any, tool_call_id: str | None) -> tuple[tuple[Any, ...], dict[str, Any]]:
        """Keep the arguments in one piece: as keywords, one named ``self`` or ``config`` would not arrive."""
        return (tool_input,), {}

    def _run(self, arguments: Any) -> tuple[str, Any]:
        return _content_and_artifact(self.toolbox.run(ToolCall(self.name, arguments)))

    async def _arun(self, arguments: Any) -> tuple[str, Any]:
        return _content_and_artifact(await self.toolbox.run_async(ToolCall(self.name, arguments)))


def _content_and_artifact(result: ActionResponseModel) -> tuple[str, Any]:
    if result.error:
        raise ToolException(result_text(result))
    return result_text(result), result.output
