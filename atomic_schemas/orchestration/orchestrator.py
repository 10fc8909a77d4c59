"""``Orchestrator``: ask the model, run its tools, and ask again until it answers."""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Awaitable, Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from inspect import Parameter
from types import NoneType
from typing import Any, Generic
from weakref import WeakValueDictionary

import instructor
from atomic_agents.context import BaseSystemPromptGenerator
from typing_extensions import TypeForm

from atomic_schemas.catalog import ChatInputSchema, ConversationSchema
from atomic_schemas.errors import DefinitionError, require_count
from atomic_schemas.fields import NonBlankText
from atomic_schemas.orchestration.conversations import (
    Conversation,
    ConversationStore,
    Decisions,
    Entry,
    MemoryStore,
    Refusals,
    awaiting,
    decline_pending,
    pending_in,
    refusals_in,
    stored_name,
)
from atomic_schemas.orchestration.exchanges import Exchange, exchange_of
from atomic_schemas.orchestration.model import Model
from atomic_schemas.orchestration.request import conversation_of, read_message, require_message
from atomic_schemas.orchestration.response import Details, DraftEvent, Event, Listener, OrchestratorResponse
from atomic_schemas.orchestration.run import Run, Setup, failed
from atomic_schemas.orchestration.transcripts import from_transcript, to_transcript
from atomic_schemas.orchestration.turns import Turns
from atomic_schemas.sources.scope import Scope, current_scope, using_scope
from atomic_schemas.tools.actions import ActionRequestModel
from atomic_schemas.tools.caller import CallerParameter, OrchestratorRequest
from atomic_schemas.tools.parts import Part
from atomic_schemas.tools.step_schema import Answer
from atomic_schemas.tools.toolbox import Toolbox, as_toolbox


class Orchestrator(Generic[Answer]):  # noqa: UP046 (the parameter has a default)
    """Answers messages with a model that can call tools. One instance serves many conversations at once.

    Args:
        client: An instructor client, sync or async.
        model: The model's name.
        tools: A ``Toolbox``, or a list of tools.
        output_schema: The type of the final answer; text by default.
        instructions: The start of the system prompt, or an atomic-agents generator of it.
        store: Where conversations are kept, such as a ``SqliteStore``; by default, in memory.
        max_steps: How often the model is asked for its next move, for one request.
        max_history: How many earlier requests of a conversation the model sees, each with its calls and its answer.
        max_conversations: Without a store, how many histories are kept; the least recently used goes first.
        max_result_length: How many characters of a tool's result the model is sent; None for all.
        token_budget: Once a request and its agents have used so many tokens, the model is not asked for another move.
        model_api_parameters: Passed to the client with every request.
        name: What it is called as a tool or a stage of something else.
        description: What another model is told of it as a tool.

    Raises:
        DefinitionError: An argument or a tool is unfit.
    """

    def __init__(
        self,
        *,
        client: instructor.Instructor | instructor.AsyncInstructor,
        model: str,
        tools: Toolbox | Iterable[object] = (),
        output_schema: TypeForm[Answer] = NonBlankText,  # type: ignore[assignment]
        instructions: str | BaseSystemPromptGenerator = "You are a helpful assistant.",
        store: ConversationStore | None = None,
        max_steps: int = 8,
        max_history: int = 10,
        max_conversations: int = 1000,
        max_result_length: int | None = 20_000,
        token_budget: int | None = None,
        model_api_parameters: Mapping[str, Any] | None = None,
        name: str = "assistant",
        description: str = "Ask an assistant. It sees nothing but your message.",
    ) -> None:
        if not isinstance(client, instructor.Instructor):
            raise DefinitionError("client must be an instructor client, such as instructor.from_openai(OpenAI())")
        if not isinstance(instructions, str | BaseSystemPromptGenerator):
            raise DefinitionError(f"instructions must be text or a prompt generator, not {type(instructions).__name__}")
        if not isinstance(store, ConversationStore | None):
            raise DefinitionError(f"store must be a store, such as SqliteStore(path), not {type(store).__name__}")
        require_count("max_conversations", max_conversations, least=1)
        toolbox = as_toolbox(tools)
        self._new_model = partial(Model, client, model, instructions, output_schema, model_api_parameters or {})
        self._lacks_schemas = bool(toolbox._unlisted)
        first_model = self._new_model(toolbox=Toolbox([]) if self._lacks_schemas else toolbox)
        self._setup = Setup(first_model, toolbox, max_steps, max_history, max_result_length, token_budget)
        self._name, self._description, self._output_schema = name, description, output_schema
        self._turns = Turns()
        # One more than the model sees, for the exchange that is under way or waits for approval.
        self._depth = max_history + 1
        memory = partial(
            MemoryStore, max_exchanges=self._depth, max_conversations=max_conversations, in_use=self._turns
        )
        self._store = memory() if store is None else store
        # Requests with no conversation are counted apart, so that they push out nobody's history.
        self._store_of_lone = memory() if store is None else store
        self._under_way: WeakValueDictionary[Hashable, Entry] = WeakValueDictionary()

    async def process(self, request: OrchestratorRequest | object) -> OrchestratorResponse[Answer]:
        """Answer a request, or a bare message. A failure gives the standard error reply, with the cause in ``error``.

        Calls of the conversation that are still pending are declined.

        Raises:
            TypeError: The message is of no known kind, or the store cannot take the conversation's id.
        """
        return await self._process(request, None)

    def stream(
        self, request: OrchestratorRequest | object
    ) -> AsyncGenerator[Event[Answer] | OrchestratorResponse[Answer]]:
        """Do as ``process`` does, and yield each event, and last the response. Closing it cancels the request."""
        return _events_of(partial(self._process, request), current_scope())

    async def resume(
        self,
        conversation_id: Hashable | None,
        decisions: Decisions,
        *,
        reason: str | None = None,
        deps: Any = None,
        request: OrchestratorRequest | None = None,
    ) -> OrchestratorResponse[Answer]:
        """Run or decline pending calls and, if none is left, go on to the answer.

        If a call is not pending, as when it is decided twice, nothing runs and ``error`` is an ``ApprovalError``.

        Args:
            conversation_id: That of the request, or None if it belonged to no conversation.
            decisions: For the id of each call, True to run it or False to decline it.
            reason: Why the calls that are declined were, for the model to read.
            deps: For the tools, since those of the request are not stored.
            request: The request to give the tools, in place of one that has only the stored message and ``deps``.

        Raises:
            TypeError: A decision is not True or False.
            ValueError: There is a reason, but nothing is declined.
        """
        return await self._resume(conversation_id, refusals_in(decisions, reason), deps, request, None)

    def stream_resume(
        self,
        conversation_id: Hashable | None,
        decisions: Decisions,
        *,
        reason: str | None = None,
        deps: Any = None,
        request: OrchestratorRequest | None = None,
    ) -> AsyncGenerator[Event[Answer] | OrchestratorResponse[Answer]]:
        """Do as ``resume`` does, with the events of ``stream``."""
        refusals = refusals_in(decisions, reason)
        return _events_of(partial(self._resume, conversation_id, refusals, deps, request), current_scope())

    async def pending(self, conversation_id: Hashable) -> list[ActionRequestModel]:
        """Return the calls of a conversation that wait for approval."""
        return pending_in(await self._conversation(conversation_id).load(self._depth))

    async def history(self, conversation_id: Hashable) -> ConversationSchema:
        """Return all that is kept of a conversation: each message, each call with its result, and each answer."""
        return to_transcript(each.exchange for each in await self._conversation(conversation_id).load())

    async def seed(self, conversation_id: Hashable, history: ConversationSchema) -> None:
        """Add turns to a conversation as if they had taken place, so that they decline what is pending.

        Raises:
            ValueError: One of them is a system turn.
        """
        conversation = self._conversation(conversation_id)
        if exchanges := from_transcript(ConversationSchema.model_validate(history)):
            await decline_pending(await conversation.load(self._depth))
        for exchange in exchanges:
            await Entry(conversation, exchange).update()

    async def forget(self, conversation_id: Hashable) -> None:
        """Delete a conversation, with its pending calls. A request that is under way is answered, but not kept."""
        key = self._conversation(conversation_id).key
        if entry := self._under_way.get(key):
            await entry.stop_saving()
        await self._store.forget(key)

    def _as_part(self) -> Part:
        """Each call stands alone, and its tools get the caller's request with the new message."""
        if any(tool.needs_approval for tool in self._setup.toolbox.tools):
            raise DefinitionError(f"{self._name} cannot be a tool or a stage, where nobody could approve its calls")

        async def answer(message: str | ChatInputSchema, request: OrchestratorRequest | None) -> Answer:
            text = message if isinstance(message, str) else message.message
            alone = replace(request, message=text, conversation_id=None) if request else text
            return (await self.process(alone)).unwrap()

        message = Parameter("message", Parameter.KEYWORD_ONLY, annotation=NonBlankText)
        caller = CallerParameter("request", (OrchestratorRequest, NoneType))
        return Part(self._name, self._description, str | ChatInputSchema, self._output_schema, answer, message, caller)

    async def _process(self, request: OrchestratorRequest | object, listener: Listener | None) -> OrchestratorResponse:
        if not isinstance(request, OrchestratorRequest):
            request = OrchestratorRequest(message=request)
        require_message(request.message)
        exchange, conversation_id = Exchange(), conversation_of(request)
        entry = Entry(self._conversation_or_own(conversation_id, exchange.id), exchange)
        earlier: list[Entry] = []
        try:
            async with self._turns.take(entry.conversation.key):
                self._under_way[entry.conversation.key] = entry
                await self._list_tools()
                exchange.message = await read_message(request.message)
                earlier = [] if conversation_id is None else await entry.conversation.load(self._depth)
                exchange.has_earlier = bool(earlier)
                await decline_pending(earlier)
                return await Run(self._setup, request, entry, earlier, listener).respond()
        except Exception as error:  # noqa: BLE001 (a store may be the user's code)
            return failed(request, error, Details(pending=tuple(pending_in(earlier))))

    async def _resume(
        self,
        conversation_id: Hashable | None,
        refusals: Refusals,
        deps: Any,
        request: OrchestratorRequest | None,
        listener: Listener | None,
    ) -> OrchestratorResponse:
        call_id = next(iter(refusals), "")
        conversation = self._conversation_or_own(conversation_id, exchange_of(call_id))
        entries: list[Entry] = []
        try:
            async with self._turns.take(conversation.key):
                entries = await conversation.load(self._depth)
                entry = self._under_way[conversation.key] = awaiting(call_id, entries)
                await self._list_tools()
                if request is None:
                    said = entry.exchange.message.content if entry.exchange.message else None
                    request = OrchestratorRequest(message=said or "", conversation_id=conversation_id)
                request = request if deps is None else replace(request, deps=deps)
                return await Run(self._setup, request, entry, entries[: entries.index(entry)], listener).respond(
                    refusals
                )
        except Exception as error:  # noqa: BLE001 (a store may be the user's code)
            return failed(request, error, Details(pending=tuple(pending_in(entries))))

    async def _list_tools(self) -> None:
        """Inside an MCP session's event loop, its server cannot be asked for schemas before the first request."""
        if self._lacks_schemas:
            await self._setup.toolbox._list_tools()
            self._setup = replace(self._setup, model=self._new_model(toolbox=self._setup.toolbox))
            self._lacks_schemas = False

    def _conversation(self, conversation_id: Hashable) -> Conversation:
        try:
            return Conversation(self._store, stored_name(conversation_id))
        except TypeError:
            if isinstance(self._store, MemoryStore):
                return Conversation(self._store, conversation_id)
            raise

    def _conversation_or_own(self, conversation_id: Hashable | None, exchange_id: str) -> Conversation:
        """A request that belongs to no conversation gets one of its own."""
        if conversation_id is None:
            return Conversation(self._store_of_lone, stored_name(("alone", exchange_id)), is_alone=True)
        return self._conversation(conversation_id)


async def _events_of(work: Callable[[Listener], Awaitable[OrchestratorResponse]], scope: Scope) -> AsyncGenerator[Any]:
    """The work is a task of its own, so that a reader who is slow, or has gone, holds up no conversation."""
    unread: deque[Event[Any]] = deque()
    has_news = asyncio.Event()

    def tell(event: Event[Any]) -> None:
        if unread and isinstance(unread[-1], DraftEvent) and isinstance(event, DraftEvent):
            unread.pop()
        unread.append(event)
        has_news.set()

    with using_scope(current_scope() if scope is None else scope):
        task = asyncio.ensure_future(work(tell))
    task.add_done_callback(lambda _: has_news.set())
    try:
        while unread or not task.done():
            if unread:
                yield unread.popleft()
            else:
                has_news.clear()
                await has_news.wait()
        yield task.result()
    finally:
        if task.cancel():
            await asyncio.wait([task])
