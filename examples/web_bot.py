"""Serves the support bot from FastAPI. The client sees the answer as it is written, each pending call and each failure.

With no arguments, it plays a conversation against the app in this process. To serve it, install fastapi and uvicorn,
name a model as model_client.py describes, and run `uvicorn web_bot:serve --factory`. Each response is JSON Lines:

    curl -N localhost:8000/messages -H "Authorization: Bearer demo-ann" --json '{"text": "Refund my kettle"}'
    curl -N localhost:8000/decisions -H "Authorization: Bearer demo-ann" --json '{"id": "...", "approve": true}'
"""

import json
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import Annotated, Any

from fastapi import Depends, FastAPI, HTTPException
from fastapi.encoders import jsonable_encoder
from fastapi.responses import StreamingResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from fastapi.testclient import TestClient
from model_client import connect
from pydantic import BaseModel, StrictBool
from support_bot import AFTER_THE_RESTART, BEFORE_THE_RESTART, Customer, my_orders, refund

from atomic_schemas import (
    ActionRequestModel,
    CallEvent,
    ConversationStore,
    DraftEvent,
    NonBlankText,
    Orchestrator,
    OrchestratorRequest,
    ResultEvent,
    SqliteStore,
    Toolbox,
)

# Put your own sign-in here. It alone decides whose conversation a request reaches, and whose calls it can approve.
CUSTOMERS = {"demo-ann": Customer("ann"), "demo-bob": Customer("bob")}


def signed_in(token: Annotated[HTTPAuthorizationCredentials, Depends(HTTPBearer())]) -> Customer:
    if token.credentials not in CUSTOMERS:
        raise HTTPException(401, "Unknown token")
    return CUSTOMERS[token.credentials]


SignedIn = Annotated[Customer, Depends(signed_in)]


class Message(BaseModel):
    text: NonBlankText


class Decision(BaseModel):
    id: str
    approve: StrictBool
    reason: str | None = None


def create_app(script: list[object], store: ConversationStore | None = None) -> FastAPI:
    client, model = connect(script, asynchronous=True)
    tools = Toolbox([my_orders, refund], needs_approval=["refund"])
    bot = Orchestrator(client=client, model=model, tools=tools, store=store)
    app = FastAPI()

    @app.post("/messages")
    async def send(message: Message, customer: SignedIn) -> StreamingResponse:
        request = OrchestratorRequest(message=message.text, conversation_id=customer.name, deps=customer)
        return as_lines(bot.stream(request))

    @app.get("/pending")
    async def pending(customer: SignedIn) -> list[ActionRequestModel]:
        return await bot.pending(customer.name)

    @app.post("/decisions")
    async def decide(decision: Decision, customer: SignedIn) -> StreamingResponse:
        if decision.approve and decision.reason:
            raise HTTPException(422, "Only a call that is declined takes a reason")
        decisions = {decision.id: decision.approve}
        return as_lines(bot.stream_resume(customer.name, decisions, reason=decision.reason, deps=customer))

    return app


def as_lines(events: AsyncGenerator[Any]) -> StreamingResponse:
    async def lines() -> AsyncGenerator[str]:
        # If the client goes away, closing the stream cancels the request.
        async with aclosing(events):
            async for event in events:
                yield json.dumps(jsonable_encoder(for_client(event))) + "\n"

    return StreamingResponse(lines(), media_type="application/jsonl")


def for_client(event: Any) -> dict[str, Any]:
    """The last line says how the request ended, since the status was sent before the work began."""
    match event:
        case DraftEvent(draft):
            return {"type": "draft", "text": draft}
        case CallEvent(call):
            return {"type": "call", "id": call.id, "function": call.function}
        case ResultEvent(call, result):
            return {"type": "result", "id": call.id, "error": result.error and result.error.code}
    if event.error:
        # Its text may quote the provider or the store, so that goes only to the log.
        return {"type": "failure", "error": type(event.error).__name__, "pending": event.pending}
    return {"type": "pending", "pending": event.pending} if event.pending else {"type": "answer", "text": event.text}


def serve() -> FastAPI:
    return create_app([], SqliteStore("web_bot.db"))


def main() -> None:
    app = create_app([*BEFORE_THE_RESTART, *AFTER_THE_RESTART])
    with TestClient(app, base_url="http://127.0.0.1", headers={"Authorization": "Bearer demo-ann"}) as web:
        print(web.post("/messages", json={"text": "My kettle is broken. Please refund it."}).text)
        for call in web.get("/pending").json():
            print(web.post("/decisions", json={"id": call["id"], "approve": True}).text)


if __name__ == "__main__":
    main()
