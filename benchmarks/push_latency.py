"""Time one `push` at lookahead 0, beside MiniLM embedding that one message.

UNBRAID_DATA=FOLDER python benchmarks/push_latency.py
"""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
from minilm import MiniLM
from real_lines import write_log

import unbraid

WARM_UP = 2000
"""Lines pushed before the clock starts, so that the model's window is full."""


def median_and_p99(call: Callable[[object], object], items: Iterable[object]) -> np.ndarray:
    """Return the median and the 99th percentile of one call, in milliseconds."""
    times = []
    for item in items:
        start = time.perf_counter()
        call(item)
        times.append(time.perf_counter() - start)
    return np.percentile(times, [50, 99]) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--messages", type=int, default=2000, help="how many to time")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        path = write_log(Path(folder) / "ubuntu.txt", WARM_UP + 2 * arguments.messages)
        lines = list(unbraid.read(path))
    # A system line costs next to nothing, and nobody would embed one.
    timed = [line for line in lines[WARM_UP:] if line.kind != "system"][: arguments.messages]
    stream = unbraid.load(arguments.model).stream(lookahead=0)
    stream.extend(lines[:WARM_UP])
    push = median_and_p99(stream.push, timed)

    rows, texts = {"unbraid push": push}, [[message.text] for message in timed]
    for threads in sorted({1, os.cpu_count() or 1}):
        encoder = MiniLM(threads)
        median_and_p99(encoder.embed, texts[:20])
        rows[f"MiniLM, {threads} thread(s)"] = median_and_p99(encoder.embed, texts)
    print(f"{len(timed):,} real messages, one at a time")
    print(f"{'':<24}{'median ms':>10}{'99th ms':>10}")
    for name, (median, p99) in rows.items():
        print(f"{name:<24}{median:>10.3f}{p99:>10.3f}")
    median, p99 = push / np.min(list(rows.values())[1:], axis=0)
    print(f"{'push / faster MiniLM':<24}{median:>10.3f}{p99:>10.3f}  ")


if __name__ == "__main__":
    main()
