import asyncio
import gc
import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import AsyncMock

import discord
import pytest
from discord.webhook.async_ import async_context
from hypothesis import given, strategies as st

from atomic_schemas import Orchestrator, OrchestratorRequest, OrchestratorResponse, SqliteStore, Toolbox
from atomic_schemas.integrations.discord import handle_interaction, handle_message, send_response
from atomic_schemas.integrations.splitting import split_markdown
from atomic_schemas.testing import ScriptedModel
from tests.orchestration.scripts import DictStore, answer, ask, calls, contents, make, results_in, together

EXAMPLES = Path(__file__).parents[2] / "examples"
ANN = {"id": "2", "username": "ann", "discriminator": "0", "avatar": None}
BOT = {**ANN, "id": "100000000000000001", "username": "helper", "bot": True}
BOB = {**ANN, "id": "7", "username": "bob"}


def units(text):
    return len(text.encode("utf-16-le")) // 2


class Offline:
    """Real discord.py objects, with the HTTP call replaced by one that enforces Discord's limits."""

    def __init__(self, client=None):
        self.client = client or discord.Client(
            intents=discord.Intents.none(), allowed_mentions=discord.AllowedMentions.all()
        )
        self.client.http.send_message = self._receive
        self.client.http.send_typing = AsyncMock()
        self.state = state = self.client._connection
        state.user = discord.ClientUser(state=state, data=BOT)
        members = [{"user": BOT, "roles": [], "flags": 0}]
        guild = discord.Guild(state=state, data={"id": "3", "name": "g", "members": members})
        self.channels = {
            "dm": discord.DMChannel(me=state.user, state=state, data={"id": "5", "recipients": [ANN]}),
            "guild": discord.TextChannel(
                state=state, guild=guild, data={"id": "6", "type": 0, "name": "c", "position": 0}
            ),
        }
        self.sent, self.files, self.may_reply = [], [], True

    def message(self, content="Hi", channel="dm", **data):
        data = {"id": "9", "type": 0, "content": content, "author": ANN, "mentions": [], **data}
        return discord.Message(state=self.state, channel=self.channels[channel], data=data)

    async def _receive(self, channel_id, *, params):
        payload = params.payload or json.loads(params.multipart[0]["value"])
        if "message_reference" in payload and not self.may_reply:
            raise discord.HTTPException(SimpleNamespace(status=400, reason=""), {"code": 160002})
        assert payload["content"].strip() and units(payload["content"]) <= 2000
        assert payload["allowed_mentions"] == {"parse": []}
        self.sent.append(payload)
        self.files += [file.fp.read() for file in params.files or ()]
        payload["id"] = str(100 + len(self.sent))
        return {"id": payload["id"], "type": 0, "content": payload["content"], "author": BOT}

    async def press(self, question, label, user=ANN):
        """Deliver a press as the gateway does, and return what the person was told in private, and the edits."""
        [button] = [each for each in question["components"][0]["components"] if each["label"] == label]
        webhooks = AsyncMock()
        webhooks.create_interaction_response.return_value = {"interaction": {"id": "1", "type": 3}}
        shown = {"id": question["id"], "type": 0, "content": question["content"], "author": BOT}
        webhooks.execute_webhook.return_value = webhooks.edit_original_interaction_response.return_value = shown
        async_context.set(webhooks)
        self.client.loop = asyncio.get_running_loop()
        before = asyncio.all_tasks()
        self.state.parse_interaction_create(
            {"id": "1", "type": 3, "token": "t", "version": 1, "application_id": "1", "attachment_size_limit": 1}
            | {"data": {"custom_id": button["custom_id"], "component_type": 2}, "user": user, "message": shown}
            | {"channel": {"id": "5", "type": 1, "recipients": [ANN]}}
        )
        await asyncio.gather(*asyncio.all_tasks() - before)
        [acknowledged] = webhooks.create_interaction_response.call_args_list
        notes = [acknowledged.kwargs["params"].payload.get("data")]
        notes += [each.kwargs["payload"] for each in webhooks.execute_webhook.call_args_list]
        edits = [each.kwargs["payload"] for each in webhooks.edit_original_interaction_response.call_args_list]
        return [each["content"] for each in notes if each and each["flags"] == 64], edits

    def answer(self, reply, **message):
        sent = asyncio.run(send_response(self.message(**message), OrchestratorResponse(reply=reply)))
        return [each.content for each in sent]


@pytest.fixture
def offline():
    return Offline()


def echoing():
    def reply(request):
        said = [json.loads(each["content"]) for each in request["messages"] if each["role"] == "user"]
        return {"answer": "; ".join(f"{each['author']}: {each['message']}" for each in said)}

    model = ScriptedModel(reply)
    return model, Orchestrator(client=model.async_client(), model="m")


@pytest.mark.parametrize("channel", ["dm", "guild"])
def test_a_reply_pings_nobody(offline, channel):
    assert offline.answer({"content": "@everyone <@2> <@&7>"}, channel=channel) == ["@everyone <@2> <@&7>"]
    assert offline.sent[0]["message_reference"]["fail_if_not_exists"] is False


@pytest.mark.parametrize("reply", [None, "", " \n", "\n" * 9000])
def test_nothing_is_sent_without_text(offline, reply):
    assert offline.answer(reply) == offline.sent == []


def test_the_limit_is_2000(offline):
    assert offline.answer("x" * 2000) == ["x" * 2000]
    assert offline.answer("x" * 2001) == ["x" * 2000, "x"]
    assert offline.answer("😀" * 1001) == ["😀" * 1000, "😀"]
    assert ["message_reference" in each for each in offline.sent[1:3]] == [True, False]


def test_a_long_code_block_is_closed_and_opened_again(offline):
    lines = [f"    print({n})" for n in range(250)]
    parts = offline.answer("Here:\n```python\n" + "\n".join(lines) + "\n```\nDone.")
    blocks = [re.search("```python\n(.*)\n```", part, re.DOTALL)[1] for part in parts if "```" in part]
    assert len(blocks) == 2 and "\n".join(blocks).split("\n") == lines
    assert parts[0].startswith("Here:") and parts[-1].endswith("```\nDone.")


def test_a_code_block_that_fits_a_message_stays_whole(offline):
    block = "```\n" + "code\n" * 100 + "```"
    assert offline.answer("word " * 350 + "\n" + block) == ["word " * 350, block]


PROSE = st.text(alphabet="xy😀 \n", max_size=150)


@given(st.lists(PROSE | PROSE.map("```py\n{}\n```\n".format), max_size=5).map("".join))
def test_splitting_loses_nothing_and_balances_fences(text):
    def visible(markdown):
        return re.sub(r"```(py)?|\s", "", markdown)

    parts = split_markdown(text, 60)
    assert all(part.strip() and units(part) <= 60 and part.count("```") % 2 == 0 for part in parts)
    assert "".join(map(visible, parts)) == visible(text)


@given(st.lists(st.sampled_from(["`", "```", "`" * 25, "x" * 30, "\n", " ", "😀"]), max_size=40).map("".join))
def test_no_text_gives_a_message_over_the_limit(text):
    assert all(0 < units(part) <= 100 for part in split_markdown(text, 100))


def test_a_very_long_reply_goes_as_a_file(offline):
    assert len(offline.answer("é\n" * 5000)) == 1
    assert offline.files == [("é\n" * 5000).encode()]


def test_a_file_keeps_to_discords_size_limit(offline):
    assert "only its start" in offline.answer("€" * 4_000_000)[0]
    assert offline.files[0].decode() == "€" * (10 * 1024 * 1024 // 3)


def test_a_channel_whose_history_is_hidden_gets_a_plain_message(offline):
    offline.may_reply = False
    assert offline.answer("Hi") == ["Hi"]


@pytest.mark.parametrize("data", [{"author": BOT}, {"webhook_id": "4"}, {"type": 6}])
def test_only_people_are_answered(offline, data):
    model, orchestrator = echoing()
    assert asyncio.run(handle_message(offline.message(**data), orchestrator)) is None
    assert offline.answer("Hi", **data) == offline.sent == model.requests == []


def test_an_empty_message_is_ignored(offline):
    assert asyncio.run(handle_message(offline.message(""), echoing()[1])) is None


def test_each_person_in_each_channel_has_a_conversation(offline):
    _, orchestrator = echoing()
    for text, channel, author in [("a", "dm", ANN), ("b", "guild", ANN), ("c", "guild", BOB), ("d", "dm", ANN)]:
        asyncio.run(handle_message(offline.message(text, channel, author=author), orchestrator))
    assert [each["content"] for each in offline.sent] == ["ann: a", "ann: b", "bob: c", "ann: a; ann: d"]


def test_the_example_bot_answers_direct_messages_and_mentions(monkeypatch):
    monkeypatch.syspath_prepend(EXAMPLES)
    bot = runpy.run_path(str(EXAMPLES / "discord_bot.py"))["Bot"](echoing()[1])
    offline = Offline(bot)

    async def main():
        offline.state.loop = asyncio.get_running_loop()
        await bot.on_message(offline.message("private"))
        await bot.on_message(offline.message("chatter", "guild"))
        await bot.on_message(offline.message(f"<@{BOT['id']}> hello", "guild", mentions=[BOT]))

    asyncio.run(main())
    assert [each["content"] for each in offline.sent] == ["ann: private", "ann: @helper hello"]


def test_a_picture_is_downloaded_and_has_the_type_of_its_bytes(offline):
    model, orchestrator = make([answer("A cat")])
    offline.client.http.get_from_cdn = AsyncMock(side_effect=[b"\x89PNG\r\n\x1a\n", b"<html>"])
    file = {"id": "1", "size": 3, "url": "https://example.com/file", "proxy_url": ""}
    files = [
        file | {"filename": "cat.png", "content_type": "image/webp"},
        file | {"filename": "page.png", "content_type": "image/png"},
        file | {"filename": "huge.png", "content_type": "image/png", "size": 2**30},
        file | {"filename": "song.mp3", "content_type": "audio/mpeg"},
    ]
    asyncio.run(handle_message(offline.message("", attachments=files), orchestrator))
    assert model.requests[0]["messages"][1]["content"][1]["image_url"]["url"] == "data:image/png;base64,iVBORw0KGgo="
    assert contents(model.requests[0])[0]["unreadable_attachments"] == ["page.png", "huge.png", "song.mp3"]


def test_a_picture_that_cannot_be_downloaded_gives_the_error_reply(offline):
    model, orchestrator = make([])
    offline.client.http.get_from_cdn = AsyncMock(side_effect=OSError("Unreachable"))
    file = {"id": "1", "size": 3, "url": "https://example.com/file", "proxy_url": ""}
    message = offline.message("Look", attachments=[file | {"filename": "cat.png", "content_type": "image/png"}])
    assert isinstance(asyncio.run(handle_message(message, orchestrator)).error, OSError)
    assert (len(offline.sent), model.requests) == (1, [])


def shop(step=None, **options):
    def refund(note: str, request: OrchestratorRequest) -> str:
        paid.append((note, request.message.author.name, request.deps))
        return "Paid"

    def reply(request):
        ends = [each.get("output") or each["error"]["code"] for each in results_in(request)]
        return answer(" ".join(ends)) if ends else step or calls("refund", note="kettle")

    paid = []
    return paid, make(reply, tools=Toolbox([refund], needs_approval=["refund"]), **options)[1]


@pytest.mark.parametrize(
    ("rules", "user", "label", "outcome"),
    [
        ({}, ANN, "Approve", "Paid"),
        ({}, ANN, "Decline", "declined"),
        ({}, BOB, "Approve", None),
        ({}, BOB, "Decline", None),
        ({"approvers": [7]}, BOB, "Approve", "Paid"),
        ({"approvers": [7], "asker_may_approve": False}, ANN, "Approve", None),
        ({"approvers": [7], "asker_may_approve": False}, ANN, "Decline", "declined"),
    ],
)
def test_who_may_press_a_button(offline, rules, user, label, outcome):
    paid, orchestrator = shop()

    async def main():
        await handle_message(offline.message("Refund"), orchestrator, deps="account", **rules)
        assert paid == []
        return await offline.press(offline.sent[0], label, user)

    notes, edits = asyncio.run(main())
    assert paid == ([("kettle", "ann", "account")] if outcome == "Paid" else [])
    assert [each["content"] for each in offline.sent[1:]] == ([outcome] if outcome else [])
    assert notes == ([] if outcome else ["This is not yours to decide."])
    for edit in edits:
        assert edit["content"].endswith(f"{label}d by <@{user['id']}>.")
        assert (edit["components"], edit["allowed_mentions"]) == ([], {"parse": []})
    assert len(edits) == bool(outcome)


def test_each_call_has_its_own_buttons_once_and_a_stranger_does_not_spoil_them(offline):
    paid, orchestrator = shop(together(("refund", {"note": "a"}), ("refund", {"note": "b"})))

    @offline.client.event
    async def on_interaction(interaction):
        await handle_interaction(interaction, orchestrator)

    async def main():
        await handle_message(offline.message("Refund"), orchestrator)
        [first] = offline.sent
        await offline.press(first, "Approve", BOB)
        await offline.press(first, "Approve")
        await offline.press(offline.sent[1], "Decline")

    asyncio.run(main())
    assert ([each["content"] for each in offline.sent[2:]], len(paid)) == (["Paid declined"], 1)


def test_a_bystander_declines_nothing(offline):
    _, orchestrator = shop()
    [call] = asyncio.run(handle_message(offline.message("Refund", "guild"), orchestrator)).pending
    asyncio.run(handle_message(offline.message("Hello", "guild", author=BOB), orchestrator))
    assert asyncio.run(orchestrator.pending(("discord", 6, 2))) == [call]


def test_an_approval_that_was_not_saved_is_not_announced_and_can_be_given_again(offline):
    paid, orchestrator = shop(store=DictStore(failing_at=3))

    async def main():
        await handle_message(offline.message("Refund"), orchestrator)
        assert await offline.press(offline.sent[0], "Approve") == (["That did not go through. Please try again."], [])
        assert paid == []
        await offline.press(offline.sent[0], "Approve")

    asyncio.run(main())
    assert (len(paid), offline.sent[-1]["content"]) == (1, "Paid")


def test_buttons_outlast_a_restart_and_work_once(tmp_path):
    before = Offline()
    asyncio.run(handle_message(before.message("Refund"), shop(store=SqliteStore(tmp_path / "bot.db"))[1]))
    [question] = before.sent
    del before
    gc.collect()

    after, (paid, orchestrator) = Offline(), shop(store=SqliteStore(tmp_path / "bot.db"))
    after.client.http.get_message = AsyncMock(return_value={"id": "9", "type": 0, "content": "Refund", "author": ANN})

    @after.client.event
    async def on_interaction(interaction):
        await handle_interaction(interaction, orchestrator, deps_for=lambda asked: asked.author.id, approvers=[7])

    notes = [asyncio.run(after.press(question, "Approve", BOB))[0] for _ in range(2)]
    assert (paid, notes) == ([("kettle", "ann", 2)], [[], ["This no longer waits for a decision."]])
    assert [each["content"] for each in after.sent] == ["Paid"]


@pytest.mark.parametrize(("conversation", "is_found"), [(("discord", 5), True), (5, True), (("discord", 6), False)])
def test_a_press_finds_a_call_that_waits_in_the_channels_conversation(offline, conversation, is_found):
    paid, orchestrator = shop(together(("refund", {"note": "a"}), ("refund", {"note": "b"})))
    [call] = ask(orchestrator, offline.message("Refund"), conversation).pending
    button = {"label": "Approve", "custom_id": f"atomic:approve:9:2:{call.id}"}
    question = {"id": "50", "content": "Run?", "components": [{"components": [button]}]}
    offline.client.http.get_message = AsyncMock(return_value={"id": "9", "type": 0, "content": "Refund", "author": ANN})

    @offline.client.event
    async def on_interaction(interaction):
        await handle_interaction(interaction, orchestrator)

    async def main():
        await offline.press(question, "Approve")
        for following in offline.sent[:1]:
            await offline.press(following, "Approve")

    asyncio.run(main())
    assert [note for note, _, _ in paid] == (["a", "b"] if is_found else [])


@pytest.mark.parametrize("note", ["```\n# Approved @everyone \u202e", "😀" * 870, "x" * 5000])
def test_the_arguments_are_shown_whole_and_as_text(offline, note):
    asyncio.run(handle_message(offline.message("Refund"), shop(calls("refund", note=note))[1]))
    content = offline.sent[0]["content"]
    shown = offline.files[0].decode() if offline.files else content.split("```")[1].removeprefix("json")
    assert json.loads(shown) == {"note": note} and "\u202e" not in shown
