"""Prints the accuracy and speed tables, and redraws the README's chart: python -m tests.benchmarks"""

import os
from pathlib import Path

from tests.benchmarks import accuracy, bad_input, speed
from tests.benchmarks.chart import chart

# With this set, BAML records a trace for each of its internal errors.
os.environ.pop("RUST_BACKTRACE", None)

counts = accuracy.report()
times = speed.whole_replies()["unions", "unquoted keys, single quotes, trailing commas"]
shares = {name: each["value recovered"] / each["value"] for name, each in counts.items()}
slowness = {name: ratio / times[accuracy.OURS] for name, ratio in times.items()}
panels = {
    "Recovered": {name: (share, f"{share:.0%}") for name, share in shares.items()},
    "Silently wrong, of 360": {name: (each["wrong"], each["wrong"]) for name, each in counts.items()},
    "Time on broken syntax": {
        name: (slowness[name], f"{slowness[name]:.1f}×") if name in times else None for name in counts
    },
}
(Path(__file__).parents[2] / "references" / "chart.svg").write_text(chart(panels, accuracy.OURS), encoding="utf-8")
speed.streams()
speed.scaling()
speed.imports()
bad_input.report()
