"""Times `parse` and `StreamParser` on a megabyte of each hostile reply, under a memory cap."""

import resource
from contextlib import suppress
from functools import partial

from atomic_schemas import ParseError, stream_drafts, try_parse
from tests.benchmarks.hostile_replies import HOSTILE
from tests.benchmarks.timing import print_table, seconds_a_call

SIZE = 1_000_000
MEMORY_ALLOWED = 512 * 2**20


def stream(text, target):
    with suppress(ParseError):
        for _ in stream_drafts((text[start : start + 4096] for start in range(0, len(text), 4096)), target):
            pass


def report():
    limits = resource.getrlimit(resource.RLIMIT_AS)
    with open("/proc/self/statm") as sizes:  # noqa: PTH123
        in_use = int(sizes.read().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + MEMORY_ALLOWED, limits[1]))
    rows = []
    for way, run in {"whole": try_parse, "streamed in chunks of 4 KB": stream}.items():
        seconds = {name: seconds_a_call(partial(run, *make(SIZE))) for name, make in HOSTILE.items()}
        slowest = max(seconds, key=seconds.get)
        over = sum(each > 1 for each in seconds.values())
        rows.append([way, len(seconds), over, f"{seconds[slowest]:.2f} s, {slowest!a}"])
    resource.setrlimit(resource.RLIMIT_AS, limits)
    print_table(["1 MB of bad input", "Kinds", "Over 1 s", "Slowest"], rows)
