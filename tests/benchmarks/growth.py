"""What ten times the input costs, for the features that could grow faster than it: python -m tests.benchmarks.growth

Each workload prepares its input, and returns the work that is measured. The exit status is 1 if a time or a peak of
memory grows more than 15 times.
"""

import asyncio
import json
import sys
import tracemalloc
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import create_model

from atomic_schemas import (
    Orchestrator,
    OrchestratorRequest,
    Sourced,
    SqliteStore,
    StreamParser,
    check_compatible,
    from_json_schema,
    locate,
    parse,
    score,
    source_page,
    try_parse,
    using_sources,
)
from atomic_schemas.testing import ScriptedModel
from tests.benchmarks.timing import print_table, seconds_a_call
from tests.orchestration.scripts import answer

MOST_GROWTH = 15
ROUNDS = 3


def invoice(length, surcharge=0):
    """Every line has the same currency and quantity, so those values stand in the text once for each line."""
    return [
        {"name": f"Part {n}", "quantity": 1, "currency": "EUR", "price": n + surcharge + 0.25} for n in range(length)
    ]


def printed(length):
    return "\n".join(f"Part {n}: 1 piece, {n}.25 EUR" for n in range(length))


def essay(length):
    return "text " * (length // 5)


def scoring_a_list(length):
    return partial(score, [invoice(length, surcharge=1)], [invoice(length)], list[dict])


def locating_lines(length):
    return partial(locate, invoice(length), printed(length))


def writing_the_page(length):
    return partial(source_page, invoice(length), printed(length))


def checking_unique_items(length):
    item = {"type": "object", "properties": {"id": {"type": "integer"}}}
    target = from_json_schema({"type": "array", "items": item, "uniqueItems": True})
    return partial(parse, [{"id": n} for n in range(length)], target)


def watching_the_reply(length):
    text = json.dumps([essay(length)])
    events = [{"choices": [{"delta": {"content": text[at : at + 4]}}]} for at in range(0, len(text), 4)]

    def watch():
        parser = StreamParser(list[str])
        for event in events:
            parser.feed(event)
            reply = parser.reply
        assert reply.text == text

    return watch


def reading_events_late(length):
    async def read_late():
        bot = Orchestrator(client=ScriptedModel([answer(essay(length)), answer("Yes")]).client(), model="any")
        events = bot.stream(OrchestratorRequest(message="Write", conversation_id=1))
        await anext(events)
        # This waits its turn in the conversation, so the whole answer arrives while nobody reads.
        await bot.process(OrchestratorRequest(message="Done?", conversation_id=1))
        await events.aclose()

    return lambda: asyncio.run(read_late())


def storing_many_calls(count):
    async def fetch() -> str:
        """Fetch a page."""
        return essay(5000)

    step = {"action": {"type": "call_tools", "calls": [{"function": "fetch", "arguments": {}}] * count}}

    def run():
        with TemporaryDirectory() as folder:
            store = SqliteStore(Path(folder, "conversations.db"))
            client = ScriptedModel([step, answer("Read")]).client()
            bot = Orchestrator(client=client, model="any", tools=[fetch], store=store)
            response = asyncio.run(bot.process(OrchestratorRequest(message="Read", conversation_id=1)))
            store.close()
        assert len(response.results) == count, response.error

    return run


def giving_sources_as_context(count):
    context = {"sources": {f"page {n}": f"Part {n}" for n in range(count)}}
    return partial(parse, ["Part 0"] * (count // 3), list[Sourced[str]], context=context)


def refusing_numbers(count):
    text, invented = printed(10 * count), [n + 0.777 for n in range(count)]

    def refuse():
        with using_sources(text):
            assert not try_parse(invented, list[Sourced[float]]).ok

    return refuse


def refusing_every_item(count):
    row = create_model("Row", quantity=(int, ...))
    return partial(try_parse, json.dumps([{"quantity": "many"}] * count), list[row])


def comparing_unlike_schemas(count):
    def compare():
        # A check is remembered, so each round needs classes of its own.
        numbers, texts = (create_model("Row", **{f"f{n}": (kind, ...) for n in range(count)}) for kind in (int, str))
        check_compatible(numbers, texts)

    return compare


WORKLOADS = [
    ("`score`, items of one list", scoring_a_list, 200),
    ("`locate`, lines of an invoice", locating_lines, 50),
    ("`source_page`, lines of an invoice", writing_the_page, 30),
    ("`uniqueItems`, objects", checking_unique_items, 200),
    ("`StreamParser.reply` after each event, characters", watching_the_reply, 2000),
    ("An orchestrator's stream that is read late, characters", reading_events_late, 5000),
    ("Calls in one stored step", storing_many_calls, 30),
    ("Sources in a `context`", giving_sources_as_context, 300),
    ("Numbers that the source does not state", refusing_numbers, 100),
    ("A refusal, faulty items of one list", refusing_every_item, 400),
    ("`check_compatible`, fields that differ", comparing_unlike_schemas, 40),
]


def peak_megabytes(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def cost(work):
    """The least of several times leaves out the imports of the first round."""
    return min(seconds_a_call(work) for _ in range(ROUNDS)), peak_megabytes(work)


def report():
    """Print the table, and return the largest growth in it."""
    rows, growths = [], []
    for name, prepare, size in WORKLOADS:
        small_seconds, small_peak = cost(prepare(size))
        seconds, peak = cost(prepare(10 * size))
        slower, larger = seconds / small_seconds, peak / small_peak
        growths += [slower, larger]
        rows.append([name, f"{10 * size:,}", f"{seconds:.3f}", f"{slower:.1f}", f"{peak:.1f}", f"{larger:.1f}"])
    print_table(["Work", "Size", "Seconds", "Times those of a tenth", "Peak MiB", "Times that of a tenth"], rows)
    return max(growths)


if __name__ == "__main__":
    sys.exit(report() > MOST_GROWTH)
