"""Reading a reply for an ``Operative``: as one instance or several, and the calls that it requests."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, cast

from pydantic import BaseModel

from atomic_schemas.building.definition import require_known
from atomic_schemas.errors import DefinitionError, ParseError
from atomic_schemas.exporting.prompting import describe
from atomic_schemas.parsing import ParseOptions, check_options, try_parse
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.reading.providers import is_response, read_reply
from atomic_schemas.repairs import Repair
from atomic_schemas.tools import Toolbox


@dataclass(frozen=True)
class LatestReply:
    """The result of one parse. It is replaced whole, so that nothing of an earlier reply is left."""

    value: Any = None
    raw: Any = None
    error: ParseError | None = None
    repairs: tuple[Repair, ...] = ()

    def unwrap(self) -> Any:
        """Return the value, or raise the error."""
        if self.error:
            raise self.error
        return self.value


def read(reply: object, target: type[BaseModel], options: Mapping[str, Any]) -> LatestReply:
    """Return the one ``target`` that the reply holds, or else the error with the reply's data or text."""
    # An agent's output has been validated, and a validator may not accept its own output.
    if isinstance(reply, target):
        return LatestReply(reply, reply.model_dump_json())
    result = try_parse(reply, target, **options)
    if result.ok:
        return LatestReply(result.value, _as_received(reply), repairs=result.repairs)
    decoded = try_parse(reply, Any).value
    return LatestReply(raw=decoded if isinstance(decoded, dict | list) else result.error.text, error=result.error)


def read_one_or_many(reply: object, target: type[BaseModel], options: Mapping[str, Any]) -> LatestReply:
    """Do as ``read`` does, but take a list of several objects item by item."""
    outcome = read(reply, target, options)
    if outcome.error is None or not _is_several_objects(outcome.raw):
        return outcome
    result = try_parse(reply, list[target], **options)  # type: ignore[valid-type]
    if result.ok and result.value:
        return LatestReply(result.value, _as_received(reply), repairs=result.repairs)
    return LatestReply(raw=outcome.raw, error=result.error or outcome.error)


def checked_options(parse_kwargs: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return a copy of options for ``parse``. Raises ``DefinitionError`` for one that it would refuse."""
    options = dict(parse_kwargs or {})
    require_known(options, ParseOptions.__annotations__, "key in parse_kwargs:")
    try:
        check_options(cast(ParseOptions, options))
    except (TypeError, ValueError) as error:
        raise DefinitionError(f"parse_kwargs: {error}") from None
    return options


def _is_several_objects(data: object) -> bool:
    return isinstance(data, list) and len(data) > 1 and all(type(each) is dict for each in data)


def _as_received(reply: Any) -> Any:
    if isinstance(reply, str | dict | list):
        return reply
    return raw_text(read_reply(reply) if is_response(reply) else reply)


def requested_calls(reply: BaseModel) -> list[Any]:
    """Return the reply's calls, unless it says that none is required. Leaving that out does not say so."""
    values = dict(reply)
    is_declined = "action_required" in reply.model_fields_set and not values["action_required"]
    return [] if is_declined else list(values["action_requests"] or ())


def tool_instructions(toolbox: Toolbox | None) -> list[str]:
    """Return what the system message says of the tools."""
    if not (toolbox and toolbox.tools):
        return []
    return [
        "To use a tool, put its name and arguments in action_requests, and set action_required to true.",
        *(f"Tool {tool.name}: {tool.description}\n{describe(tool.input_schema)}" for tool in toolbox.tools),
    ]
