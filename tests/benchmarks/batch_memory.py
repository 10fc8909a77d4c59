"""Sends generated records through the command, checks that each comes out once, and prints the peak memory.

    python -m tests.benchmarks.batch_memory [COUNT ...] [--jobs N ...] [--array]

It reads /proc, so it needs Linux. A million records take about 500 MB in the temporary folder.
"""

import argparse
import heapq
import json
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.parsing.batches.samples import anthropic_line, openai_line

COMMAND = [Path(sys.executable).with_name("atomic-schemas"), "validate"]
SCHEMA = f"{Path(__file__).parents[1] / 'parsing/batches/samples.py'}:Person"

# Each reply has its own number in place of #, so that a cache or a tally without a bound would show.
REPLIES = [
    *[("clean", '{"name": "Zoë #", "age": #}')] * 5,
    ("repaired", 'Sure!\n```json\n{"name": "#", "age": #}\n```'),
    ("repaired", "{Name: '#', age: '#',}"),
    ("repaired", '{"name": "#", "age": #, "remark_#": true}'),
    ("refused", '{"name": "#", "age": "about #"}'),
    ("refused", '{"age": #, "name": "cut o'),
    ("refused", "I cannot help with request #."),
]
DAMAGED_EVERY = 101


def generate(number):
    """Return what should become of a record, and its JSON."""
    status, reply = REPLIES[number % len(REPLIES)]
    record_id, reply = f"r{number}", reply.replace("#", str(number))
    make = {0: openai_line, 1: anthropic_line}.get(number % 10, lambda key, text: {"id": key, "reply": text})
    line = json.dumps(make(record_id, reply), ensure_ascii=False)
    return ("refused", line[:-9].rstrip(", ")) if number % DAMAGED_EVERY == 0 else (status, line)


def write_input(path, count, *, as_array):
    with path.open("w", encoding="utf-8") as file:
        file.write("[\n" if as_array else "")
        file.writelines(generate(number)[1] + (",\n" if as_array else "\n") for number in range(1, count + 1))
        file.write("]\n" if as_array else "")


def peak_megabytes(process):
    """Wait for the command, and return the peak resident memory of it and then of each worker."""
    peaks = {}
    while process.poll() is None:
        with suppress(OSError, IndexError):
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            workers = [child for child in children if b"spawn_main" in Path(f"/proc/{child}/cmdline").read_bytes()]
            for each in (process.pid, *workers):
                peaks[each] = int(Path(f"/proc/{each}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
        time.sleep(0.05)
    return list(peaks.values())


def check_output(results, rejects, count):
    """Return the counts, having checked the order, id, fate and value of every record."""
    counts = Counter()
    with results.open(encoding="utf-8") as good, rejects.open(encoding="utf-8") as bad:
        rows = heapq.merge(map(json.loads, good), map(json.loads, bad), key=lambda row: row["number"])
        for number, row in zip(range(1, count + 1), rows, strict=True):
            expected, line = generate(number)
            status = "refused" if not row["ok"] else "repaired" if row["repairs"] else "clean"
            assert (row["number"], row["id"], status) == (number, f"r{number}", expected), row
            assert row["value"]["age"] == number if row["ok"] else row["input"] == line, row
            counts[status] += 1
    return counts


def measure(folder, count, jobs):
    results, rejects = folder / f"results-{jobs}", folder / f"rejects-{jobs}"
    options = ["--field", "reply", "--rejects", rejects, "--jobs", str(jobs)]
    with results.open("wb") as output:
        process = subprocess.Popen([*COMMAND, SCHEMA, folder / "input", *options], stdout=output)
        main_peak, *worker_peaks = peak_megabytes(process)
    counts = check_output(results, rejects, count)
    fates = " | ".join(f"{counts[status]:,}" for status in ("clean", "repaired", "refused"))
    workers = ", ".join(f"{peak:.1f}" for peak in worker_peaks) or "none"
    return f"| {count:,} | {jobs} | {fates} | {count - counts.total()} | {main_peak:.1f} | {workers} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="*", type=int, default=[100_000, 1_000_000])
    parser.add_argument("--jobs", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--array", action="store_true", help="write a JSON array in place of JSON Lines")
    arguments = parser.parse_args()
    print("| Records | Jobs | Clean | Repaired | Refused | Lost | Command, MiB | Workers, MiB |\n" + "|---" * 8 + "|")
    for count in arguments.counts:
        with TemporaryDirectory() as scratch:
            write_input(Path(scratch, "input"), count, as_array=arguments.array)
            for jobs in arguments.jobs:
                print(measure(Path(scratch), count, jobs), flush=True)


if __name__ == "__main__":
    main()
