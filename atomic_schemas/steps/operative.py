"""``Operative``: the types of one exchange with a model, and its latest result."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Generic, cast, overload

from pydantic import BaseModel
from pydantic.fields import FieldInfo
from typing_extensions import TypeVar

from atomic_schemas.building.field_model import FieldModel
from atomic_schemas.building.model_params import ModelParams
from atomic_schemas.errors import DefinitionError, ParseError, require_count
from atomic_schemas.exporting.prompting import describe
from atomic_schemas.parsing import check_options, try_parse
from atomic_schemas.parsing.asking import Exchange, Prompt, Send, opening_messages
from atomic_schemas.parsing.inputs import raw_text
from atomic_schemas.parsing.options import declared_options, target_for
from atomic_schemas.parsing.results import Parsed, ParseResult, Refused
from atomic_schemas.reading.providers.formats import is_response, read_reply
from atomic_schemas.reading.syntax.values import members_in
from atomic_schemas.repairs import Repair
from atomic_schemas.steps.extending import require_model, response_recipe, widen
from atomic_schemas.tools.actions import ActionResponseModel
from atomic_schemas.tools.toolbox import Toolbox, as_toolbox

# A class that is built at run time has no static type, so there the default applies.
Request = TypeVar("Request", bound=BaseModel, default=Any)
Response = TypeVar("Response", bound=BaseModel, default=Any)


@dataclass(frozen=True)
class _LatestReply:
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


class Operative(Generic[Request, Response]):
    """Holds the types of one exchange, and what came of its latest reply.

    A model is asked for the *request* type. The *response* type is that with what the program adds, such as the
    results of tools.

    >>> operative = Operative(request_params=ModelParams(field_models=[FieldModel(name="age", annotation=int)]))
    >>> operative.update_response_model(text="Sure! {age: '36'}").age
    36

    Args:
        max_retries: How many more times ``run`` may ask after a reply that does not fit.
        auto_retry_parse: Whether ``run`` asks again at all.
        parse_kwargs: Options for ``parse``: ``mode``, ``keys``, ``unknown_keys``, ``locale`` and ``context``.
            Here ``keys`` is ``"similar"`` unless they, or the request type's ``parse_options``, say otherwise.

    Raises:
        DefinitionError: There is neither a request recipe nor a request type, or an option is wrong.
    """

    def __init__(
        self,
        *,
        name: str | None = None,
        request_params: ModelParams | None = None,
        request_type: type[Request] | None = None,
        response_params: ModelParams | None = None,
        response_type: type[Response] | None = None,
        max_retries: int = 3,
        auto_retry_parse: bool = True,
        parse_kwargs: Mapping[str, Any] | None = None,
    ) -> None:
        require_count("max_retries", max_retries, least=0)
        if request_type is None:
            if not isinstance(request_params, ModelParams):
                raise DefinitionError("An Operative needs request_params=ModelParams(...), or a model as request_type")
            request_type = cast(type[Request], request_params.create_new_model())
        self.request_params = request_params
        self.request_type: type[Request] = require_model(request_type, "request_type")
        self.name = name or (request_params and request_params.name) or request_type.__name__
        self.max_retries = max_retries
        self.auto_retry_parse = auto_retry_parse
        self.parse_kwargs = check_options(dict(parse_kwargs or {}), "parse_kwargs: ")
        self.response_params = response_params
        self.response_type: type[BaseModel] | None = None
        self._outcome = _LatestReply()
        if response_type is not None:
            self.response_type = require_model(response_type, "response_type", extending=request_type)
        elif response_params is not None:
            self.create_response_type(response_params)

    def __repr__(self) -> str:
        return f"Operative(name={self.name!r}, response_model={self.response_model!r})"

    @property
    def response_model(self) -> Any:
        """The latest reply as an instance, or a list of them if it was a list; None after a failure."""
        return self._outcome.value

    @property
    def response_str_dict(self) -> Any:
        """The latest reply as it came; after a failure, its decoded data if it has any."""
        return self._outcome.raw

    @property
    def error(self) -> ParseError | None:
        """Why the latest reply was refused, if it was."""
        return self._outcome.error

    @property
    def repairs(self) -> tuple[Repair, ...]:
        """What was changed in the latest reply: each renamed or dropped key, for instance."""
        return self._outcome.repairs

    def update_response_model(self, text: object = None, data: Mapping[str, Any] | None = None) -> Any:
        """Read a reply, add data to the latest one, or both. Return the instance, or after a failure the raw data.

        Args:
            text: A reply in any form that ``parse`` takes, to be read as the request type.
            data: Values to put over the latest reply, making an instance of the response type. With no such reply,
                it is parsed as the whole.
        """
        if text is None and data is None:
            raise ValueError("update_response_model needs text or data")
        if text is not None:
            self._outcome = _read_one_or_many(text, self.request_type, self._options)
        if data is not None and self.response_model is not None:
            self._outcome = self._widened(self._outcome, data, self._widest_type)
        elif text is None:
            self._outcome = _read_one_or_many(data, self._widest_type, self._options)
        return self.response_str_dict if self.error else self.response_model

    def raise_validate_pydantic(self, text: object) -> None:
        """Read a reply, losing nothing of it. Raises ``ParseError`` on any mismatch, an unknown key included."""
        mode = "exact" if self.parse_kwargs.get("mode") == "exact" else "repair"
        self._outcome = _read(text, self.request_type, self._options | {"mode": mode, "unknown_keys": "refuse"})
        if self.error:
            raise self.error

    def force_validate_pydantic(self, text: object) -> None:
        """Salvage what is valid of a reply, with each loss in ``repairs``. A failure only sets ``error``."""
        self._outcome = _read(text, self.request_type, self._options | {"mode": "salvage", "unknown_keys": "drop"})

    def create_response_type(
        self,
        response_params: ModelParams | None = None,
        field_models: Sequence[FieldModel | Mapping[str, Any]] | None = None,
        parameter_fields: Mapping[str, FieldInfo] | None = None,
        exclude_fields: Sequence[str] | None = None,
        field_descriptions: Mapping[str, str] | None = None,
        inherit_base: bool = True,
        config_dict: Mapping[str, Any] | None = None,
        doc: str | None = None,
        frozen: bool = False,
        validators: Mapping[str, Any] | None = None,
    ) -> None:
        """Define the response type: the request's fields, the recipe's, and these. No reply is needed.

        If the request has ``action_requests``, the response has ``action_responses``.
        """
        self.response_params = response_recipe(
            self.request_type,
            response_params,
            field_models=field_models,
            parameter_fields=parameter_fields,
            exclude_fields=exclude_fields,
            field_descriptions=field_descriptions,
            inherit_base=inherit_base,
            config_dict=config_dict,
            doc=doc,
            frozen=frozen,
            validators=validators,
        )
        self.response_type = self.response_params.create_new_model()

    @overload
    def run(self, ask: Send, prompt: Prompt, *, toolbox: None = None) -> Request: ...
    @overload
    def run(self, ask: Send, prompt: Prompt, *, toolbox: Toolbox) -> Response: ...
    def run(self, ask: Send, prompt: Prompt, *, toolbox: Toolbox | None = None) -> Any:
        """Ask a model until its reply fits, run the actions that it requests, and return ``response_model``.

        Args:
            ask: Takes chat messages, and returns a reply in any form that ``parse`` takes.
            prompt: The user's message, or a list of messages.
            toolbox: The tools for ``action_requests``. With it, the result is of the response type.

        Raises:
            ParseError: The last reply allowed did not fit.
        """
        toolbox = None if toolbox is None else as_toolbox(toolbox)
        outcome = self._start(prompt, toolbox).run(ask, if_async="ask is asynchronous; use run_async").value
        answer = outcome.value
        return self._finish(outcome, toolbox.run_all(_requested_calls(answer))) if toolbox else answer

    @overload
    async def run_async(self, ask: Send, prompt: Prompt, *, toolbox: None = None) -> Request: ...
    @overload
    async def run_async(self, ask: Send, prompt: Prompt, *, toolbox: Toolbox) -> Response: ...
    async def run_async(self, ask: Send, prompt: Prompt, *, toolbox: Toolbox | None = None) -> Any:
        """Do as ``run`` does without blocking the event loop. ``ask`` may be sync or async."""
        if toolbox is not None:
            toolbox = as_toolbox(toolbox)
            await toolbox._list_tools()
        outcome = (await self._start(prompt, toolbox).run_async(ask)).value
        answer = outcome.value
        return self._finish(outcome, await toolbox.run_all_async(_requested_calls(answer))) if toolbox else answer

    @property
    def _options(self) -> dict[str, Any]:
        keys = self.parse_kwargs.get("keys") or declared_options(self.request_type).get("keys") or "similar"
        return self.parse_kwargs | {"keys": keys}

    @property
    def _widest_type(self) -> type[BaseModel]:
        return self.response_type or self.request_type

    def _start(self, prompt: Prompt, toolbox: Toolbox | None) -> Exchange[_LatestReply]:
        self._outcome = _LatestReply()
        if toolbox is not None:
            self._prepare_for_actions()
        # Missing sources must come to light before a request is paid for.
        target_for(self.request_type, **self.parse_kwargs)
        messages = opening_messages(prompt, self.request_type, *_tool_instructions(toolbox))
        return Exchange(messages, self._receive, max_retries=self.max_retries if self.auto_retry_parse else 0)

    def _receive(self, reply: object) -> ParseResult[_LatestReply]:
        self._outcome = outcome = _read(reply, self.request_type, self._options)
        return Refused(outcome.error) if outcome.error else Parsed(outcome, ())

    def _prepare_for_actions(self) -> None:
        """Find now what would otherwise go wrong after the model was paid and the tools had run."""
        if "action_requests" not in self.request_type.model_fields:
            raise DefinitionError(f"{self.name} has no action_requests for the toolbox; make it with actions=True")
        if self.parse_kwargs.get("mode") == "salvage":
            raise DefinitionError("Tools do not run on a salvaged reply; take mode out of parse_kwargs")
        if self.response_type is None:
            self.create_response_type()
        fields = self._widest_type.model_fields
        if "action_responses" not in fields:
            raise DefinitionError(f"The response type of {self.name} has no action_responses")
        for name, field in fields.items():
            if field.is_required() and name not in (*self.request_type.model_fields, "action_responses"):
                raise DefinitionError(f"run has no value for {name}; give it a default, or add the field afterwards")

    def _finish(self, outcome: _LatestReply, results: list[ActionResponseModel]) -> Any:
        self._outcome = outcome = self._widened(outcome, {"action_responses": results}, self._widest_type)
        return outcome.unwrap()

    def _respond(self, recipe: ModelParams, added: Mapping[str, Any] | None) -> None:
        """Adopt a response type, and make the latest reply an instance of it; or raise, and change nothing."""
        target, outcome = recipe.create_new_model(), self._outcome
        if outcome.value is not None or added is not None:
            outcome.unwrap()
            outcome = self._widened(outcome, added or {}, target)
            outcome.unwrap()
        self.response_params, self.response_type, self._outcome = recipe, target, outcome

    def _widened(self, outcome: _LatestReply, added: Mapping[str, Any], target: type[BaseModel]) -> _LatestReply:
        if not isinstance(added, Mapping):
            raise TypeError(f"The data to add must be a mapping, not a {type(added).__name__}")
        reply, context = outcome.value, self.parse_kwargs.get("context")
        try:
            if isinstance(reply, list):
                return replace(outcome, value=[widen(each, added, target, context) for each in reply])
            return replace(outcome, value=widen(reply, added, target, context))
        except ParseError as error:
            fields = members_in(reply) if isinstance(reply, BaseModel) else {}
            return _LatestReply(raw={**fields, **added}, error=error)


def _read(reply: object, target: type[BaseModel], options: Mapping[str, Any]) -> _LatestReply:
    """Return the one ``target`` that the reply holds, or else the error with the reply's data or text."""
    # An agent's output has been validated, and a validator may not accept its own output.
    if isinstance(reply, target):
        return _LatestReply(reply, reply.model_dump_json())
    result = try_parse(reply, target, **options)
    if result.ok:
        return _LatestReply(result.value, _as_received(reply), repairs=result.repairs)
    decoded = try_parse(reply, Any).value
    return _LatestReply(raw=decoded if isinstance(decoded, dict | list) else result.error.text, error=result.error)


def _read_one_or_many(reply: object, target: type[BaseModel], options: Mapping[str, Any]) -> _LatestReply:
    """Do as ``_read`` does, but take a list of several objects item by item."""
    outcome = _read(reply, target, options)
    items = outcome.raw if outcome.error and isinstance(outcome.raw, list) else []
    if len(items) < 2 or any(type(each) is not dict for each in items):
        return outcome
    result = try_parse(reply, list[target], **options)  # type: ignore[valid-type]
    if result.ok and result.value:
        return _LatestReply(result.value, _as_received(reply), repairs=result.repairs)
    return _LatestReply(raw=outcome.raw, error=result.error or outcome.error)


def _as_received(reply: Any) -> Any:
    if isinstance(reply, str | dict | list):
        return reply
    return raw_text(read_reply(reply) if is_response(reply) else reply)


def _requested_calls(reply: BaseModel) -> list[Any]:
    """Return the reply's calls, unless it says that none is required. Leaving that out does not say so."""
    values = members_in(reply)
    is_declined = "action_required" in reply.model_fields_set and not values["action_required"]
    return [] if is_declined else list(values["action_requests"] or ())


def _tool_instructions(toolbox: Toolbox | None) -> list[str]:
    """Return what the system message says of the tools."""
    if not (toolbox and toolbox.tools):
        return []
    return [
        "To use a tool, put its name and arguments in action_requests, and set action_required to true.",
        *(f"Tool {tool.name}: {tool.description}\n{describe(tool.input_schema)}" for tool in toolbox.tools),
    ]
