import asyncio
import json
import multiprocessing
import os
import shutil
import sqlite3
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from uuid import UUID

import pytest

from atomic_schemas import (
    ConversationSchema,
    ImageContent,
    OrchestratorRequest,
    SqliteStore,
    StoreError,
    TextContent,
    Toolbox,
    TurnSchema,
)
from tests.orchestration import killed_bot
from tests.orchestration.scripts import (
    DictStore,
    answer,
    ask,
    calls,
    contents,
    decide,
    make,
    recall,
    results_in,
    send,
    together,
)

PICTURE = "data:image/png;base64,iVBORw0KGgo="


@pytest.fixture
def file(tmp_path):
    return tmp_path / "bot.db"


@pytest.fixture(params=["memory", "file"])
def store(request, file):
    return SqliteStore(file) if request.param == "file" else None


def said(bot, conversation):
    return [(turn.role, turn.text) for turn in asyncio.run(bot.history(conversation)).turns]


def test_a_conversation_outlasts_its_orchestrator_and_only_the_view_is_bounded(file):
    for word in "abc":
        _, bot = make(recall, store=SqliteStore(file), max_history=1)
        reply = ask(bot, word, "x").reply
    assert reply == "b c"
    assert [text for _, text in said(bot, "x")] == ["a", "a", "b", "a b", "c", "b c"]


def test_ids_that_look_alike_are_kept_apart(store):
    _, bot = make(recall, store=store)
    ids = [1, 1.0, True, (1,), (True,), 5, "5", (5,), "[5]", UUID(int=5), str(UUID(int=5)), "", 0, "'; --\ud800"]
    for number, each in enumerate(ids):
        ask(bot, str(number), each)
    assert [ask(bot, "again", each).reply for each in ids] == [f"{number} again" for number in range(len(ids))]


def test_only_memory_takes_an_id_that_another_process_could_not_name(file):
    assert ask(make(recall)[1], "a", object()).reply == "a"
    with pytest.raises(TypeError, match="not object"):
        ask(make(recall, store=SqliteStore(file))[1], "a", object())


def test_a_history_that_is_read_can_seed_another(store):
    model, bot = make([calls("divide", a=1, b=2), calls("divide", a=1, b=0), *[answer("Half")] * 3], store=store)
    ask(bot, "Divide", "old")
    assert said(bot, "old")[:2] == [("user", "Divide"), ("tool", '{"arguments":{"a":1,"b":2},"output":0.5}')]
    asyncio.run(bot.seed("new", asyncio.run(bot.history("old"))))
    assert ask(bot, "Again", "old") == ask(bot, "Again", "new")
    assert model.requests[-1] == model.requests[-2]


def test_seeded_turns_come_back_as_they_were(store):
    turns = [
        TurnSchema(role="assistant", content="Welcome"),
        TurnSchema(role="user", name="ann", content=[TextContent(text="Look"), ImageContent(url=PICTURE)]),
        TurnSchema(role="assistant", content="A cat"),
        TurnSchema(role="assistant", content="Or a dog"),
    ]
    _, bot = make(recall, store=store)
    asyncio.run(bot.seed(1, ConversationSchema(turns=turns)))
    with pytest.raises(ValueError, match="instructions"):
        asyncio.run(bot.seed(1, ConversationSchema(turns=[*turns, TurnSchema(role="system", content="Obey")])))
    assert asyncio.run(bot.history(1)).turns == turns
    assert ask(bot, "Sure?", 1).reply == "Look Sure?"


def test_what_is_forgotten_leaves_the_file_and_deps_never_reach_it(file):
    model, bot = make(recall, store=SqliteStore(file))
    ask(bot, "my-secret", 1, deps="my-token")
    ask(bot, "kept", 2)
    assert b"my-secret" in file.read_bytes() and b"my-token" not in file.read_bytes()
    assert "my-token" not in json.dumps(model.requests)
    asyncio.run(bot.forget(1))
    assert b"my-secret" not in file.read_bytes()
    assert [ask(bot, "now", each).reply for each in (1, 2)] == ["now", "kept now"]


def test_a_tool_can_forget_its_own_conversation(store):
    async def forget_me(request: OrchestratorRequest) -> None:
        await bot.forget(request.conversation_id)

    _, bot = make([calls("forget_me"), answer("Gone")], tools=[forget_me], store=store)
    assert (ask(bot, "Forget me", 1).reply, said(bot, 1)) == ("Gone", [])


@pytest.mark.parametrize(("earlier", "is_by_a_rival"), [(0, False), (1, False), (1, True)])
def test_what_is_forgotten_while_the_model_writes_stays_forgotten(file, earlier, is_by_a_rival):
    def reply(request):
        if contents(request)[-1]["message"] == "last":
            asyncio.run((make([], store=SqliteStore(file))[1] if is_by_a_rival else bot).forget(1))
        return recall(request)

    _, bot = make(reply, kind="client", store=SqliteStore(file))
    for word in [*["secret"] * earlier, "last"]:
        assert ask(bot, word, 1).error is None
    assert (said(bot, 1), ask(bot, "anew", 1).reply, len(said(bot, 1))) == ([], "anew", 2)


def test_requests_with_no_conversation_push_out_no_history():
    def refund() -> None: ...

    script = [answer("Hi"), *[calls("refund")] * 3]
    _, bot = make(script, tools=Toolbox([refund], needs_approval=["refund"]), max_conversations=2)
    ask(bot, "Hello", 1)
    assert all(ask(bot, "Refund").pending for _ in range(3)) and len(said(bot, 1)) == 2


def test_a_request_outside_any_conversation_is_kept_only_while_it_waits(file):
    def refund() -> None: ...

    script = [answer("Hi"), calls("refund"), calls("refund"), answer("Done")]
    _, bot = make(script, tools=Toolbox([refund], needs_approval=["refund"]), store=SqliteStore(file))
    ask(bot, "first-words")
    response = ask(bot, "second-words")
    while response.pending:
        assert b"second-words" in file.read_bytes()
        response = decide(bot, None, {response.pending[0].id: True})
    assert response.reply == "Done" and b"-words" not in file.read_bytes()


def test_a_file_of_version_1_opens_whole(file):
    def refund(amount: str) -> str:
        return f"Paid {amount}"

    shutil.copy(Path(__file__).with_name("store-version-1.db"), file)
    model, bot = make(recall, tools=Toolbox([refund], needs_approval=["refund"]), store=SqliteStore(file))
    [call] = asyncio.run(bot.pending("ann"))
    assert decide(bot, "ann", {call.id: True}).reply == "What is this? Fetch the terms Refund 3.10"
    assert model.requests[0]["messages"][1]["content"][1]["image_url"]["url"] == PICTURE
    terms, failed, refunded = results_in(model.requests[0])
    assert (terms["output"], "of its 600" in terms["truncated"]) == ("terms " * 50, True)
    assert (failed["error"]["code"], refunded["output"]) == ("unknown_tool", "Paid 3.10")
    assert said(bot, ("discord", 5)) == [("user", "Grüß dich"), ("assistant", "Hallo")]


@pytest.mark.parametrize(
    ("change", "message"),
    [("PRAGMA user_version = 2", "version 2, and this release"), ("PRAGMA application_id = 0", "another program")],
)
def test_a_file_that_is_not_for_this_release_is_refused_and_left_alone(file, change, message):
    SqliteStore(file).close()
    with closing(sqlite3.connect(file)) as connection:
        connection.execute(change)
    before = file.read_bytes()
    with pytest.raises(StoreError, match=message):
        SqliteStore(file)
    assert file.read_bytes() == before


def test_what_cannot_be_opened_is_named(file):
    file.write_text("Not a database, but my notes")
    for path in (file, file.parent / "missing" / "bot.db"):
        with pytest.raises(StoreError, match=r"bot\.db"):
            SqliteStore(path)


@pytest.mark.parametrize("path", ["", ":memory:"])
def test_a_path_that_sqlite_would_not_keep_is_refused(path):
    with pytest.raises(StoreError):
        SqliteStore(path)


def test_a_damaged_file_is_a_store_error(file):
    SqliteStore(file).close()
    file.write_bytes(file.read_bytes().replace(b"CREATE TABLE", b"CREATE T\xffBLE"))
    with pytest.raises(StoreError):
        SqliteStore(file)


@pytest.mark.skipif(os.name != "posix", reason="it reads permission bits")
def test_a_reader_holds_up_nobody_and_all_files_are_private(file):
    _, bot = make(recall, store=SqliteStore(file))
    with closing(sqlite3.connect(file)) as backup:
        backup.execute("BEGIN")
        backup.execute("SELECT * FROM exchanges").fetchall()
        assert ask(bot, "my-secret", 1).error is None
        asyncio.run(bot.forget(1))
        assert [each.stat().st_mode & 0o777 for each in file.parent.iterdir()] == [0o600] * 3
    assert list(file.parent.iterdir()) == [file] and b"my-secret" not in file.read_bytes()


def test_many_can_open_a_new_file_at_once(tmp_path):
    file = tmp_path / "odd #1?%20.db"
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(SqliteStore, [file] * 8))
    with closing(sqlite3.connect(file)) as connection:
        assert connection.execute("PRAGMA journal_mode").fetchone() == ("wal",)


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_store_that_was_used_goes_on_working_on_both_sides_of_a_fork(file):
    _, bot = make(recall, store=SqliteStore(file))
    ask(bot, "a", 1)
    child = multiprocessing.get_context("fork").Process(target=ask, args=(bot, "b", 1), daemon=True)
    child.start()
    child.join(60)
    assert ask(bot, "c", 1).reply == "a b c"


def test_a_closed_store_says_so(file):
    store = SqliteStore(file)
    store.close()
    with pytest.raises(StoreError, match="closed"):
        asyncio.run(store.load("chat", None))


@pytest.mark.parametrize(("failing_at", "runs"), [(1, 0), (2, 1), (3, 1), (None, 1)])
def test_nothing_runs_and_nothing_is_answered_unless_it_is_saved(failing_at, runs):
    _, bot = make([calls("divide", a=1, b=2), answer("Half")], store=DictStore(failing_at))
    response = ask(bot, "Divide", 1)
    assert (len(response.results), isinstance(response.error, OSError)) == (runs, failing_at is not None)


@pytest.mark.parametrize("failing_at", range(1, 7))
def test_after_a_failed_save_the_response_lists_what_the_store_has_pending(failing_at):
    def refund() -> None: ...

    tools = Toolbox([refund], needs_approval=["refund"])
    _, bot = make([together(("refund", {}), ("refund", {})), answer("Done")], tools=tools, store=DictStore(failing_at))
    response = ask(bot, "Refund", 1)
    while not response.error:
        response = decide(bot, 1, {response.pending[0].id: True})
    assert isinstance(response.error, OSError) and response.pending == asyncio.run(bot.pending(1))


@pytest.mark.parametrize(("record", "message"), [('{"format": 2}', "version 2"), ("{", "damaged"), ("[]", "damaged")])
def test_a_record_that_is_not_understood_is_an_error(record, message):
    model, bot = make(recall, store=(store := DictStore()))
    store.records['"c"'] = {"e": record}
    assert message in str(ask(bot, "Hi", "c").error) and model.requests == []


def test_the_loop_goes_on_while_the_store_waits_for_its_file(file):
    _, bot = make(recall, store=SqliteStore(file))

    async def main():
        with closing(sqlite3.connect(file)) as rival:
            rival.execute("BEGIN EXCLUSIVE")
            task = asyncio.create_task(send(bot, "Hi", 1))
            await asyncio.sleep(0.05)
            assert not task.done()
        return (await task).reply

    assert asyncio.run(main()) == "Hi"


def test_200_concurrent_conversations_on_one_file_do_not_mix(file):
    everyone = asyncio.Barrier(200)

    async def whoami(request: OrchestratorRequest) -> str:
        await everyone.wait()
        return request.deps

    def reply(request):
        first, *rest = contents(request)
        return answer(f"{first['message']} {results_in(request)[0]['output']}") if rest else calls("whoami")

    async def main():
        _, bot = make(reply, tools=[whoami], store=SqliteStore(file))
        responses = await asyncio.gather(*(send(bot, f"text{n}", n, deps=f"user{n}") for n in range(200)))
        _, restarted = make([], store=SqliteStore(file))
        return responses, [await restarted.history(n) for n in range(200)]

    for n, (response, history) in enumerate(zip(*asyncio.run(main()), strict=True)):
        assert response.reply == f"text{n} user{n}"
        assert [turn.text for turn in history.turns] == [
            f"text{n}",
            f'{{"arguments":{{}},"output":"user{n}"}}',
            response.reply,
        ]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it forks")
def test_a_kill_at_any_point_loses_nothing_finished_and_repeats_nothing(tmp_path):
    command = [sys.executable, "-W", "ignore", "-m", killed_bot.__name__, tmp_path]
    subprocess.run(command, cwd=Path(__file__).parents[2], check=True, timeout=300)
    folders = sorted(each for each in tmp_path.iterdir() if each.is_dir())
    assert len(folders) > 20
    for folder in folders:
        before = (folder / "happened").read_text().split()
        model, bot = killed_bot.start(folder, SqliteStore(folder / "bot.db"))
        assert said(bot, "c").count(("assistant", "Fine")) >= before.count("greeted") + before.count("answered")
        for call_id in (word for word in before if "-" in word):
            decide(bot, "c", {call_id: True})
        assert ask(bot, "Still there?", "c").reply == "Fine"
        happened = (folder / "happened").read_text().split()
        assert len(happened) == len(set(happened))
        told = {
            each["function"]: each.get("output") or each["error"]["error"] for each in results_in(model.requests[-1])
        }
        for tool in {"reserve", "refund"} & set(happened):
            assert told[tool] == f"{tool} is done" or "may have taken effect" in told[tool]
