"""Times contenders in turns, in CPU time, so that a busy machine slows them alike."""

import statistics
import time

SECONDS_A_TURN = 0.01


def seconds_a_call(function, calls=1):
    start = time.process_time()
    for _ in range(calls):
        function()
    return (time.process_time() - start) / calls


def ratios(baseline, contenders, rounds=21):
    """Return each contender's time as a multiple of the baseline's: the median over the rounds."""
    functions = [baseline, *contenders.values()]
    calls = [max(1, int(SECONDS_A_TURN / max(seconds_a_call(function), 1e-6))) for function in functions]
    turns = [list(map(seconds_a_call, functions, calls)) for _ in range(rounds)]
    return {name: statistics.median(turn[at] / turn[0] for turn in turns) for at, name in enumerate(contenders, 1)}


def print_table(header, rows):
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |")
    print(flush=True)
