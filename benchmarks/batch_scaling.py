"""Time `unbraid batch` on one long log with one worker and with two, and project to a billion.

UNBRAID_DATA=FOLDER python benchmarks/batch_scaling.py
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from real_lines import write_log

BILLION = 1_000_000_000
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class Measured(NamedTuple):
    """One whole process. `planned` is when the input had been read and cut; sizes are bytes."""

    seconds: float
    planned: float
    worker_memory: int
    scratch: int
    output: int
    digest: str


def measure(log: Path, workers: int, model: str) -> Measured:
    """Run the command on a fresh folder, looking at it four times a second."""
    folder = log.with_name("parts")
    command = [sys.executable, "-m", "unbraid", "batch", log, "-o", folder, "--model", model]
    start, planned, memory, scratch = time.perf_counter(), None, 0, 0
    run = psutil.Popen([*command, "--workers", str(workers)], env=os.environ | ONE_THREAD)
    while run.poll() is None:
        with suppress(psutil.Error, OSError):
            memory = max([memory, *(child.memory_info().rss for child in run.children())])
            scratch = max(scratch, sum(p.stat().st_size for p in folder.glob(".unbraid/run-*/*")))
        if planned is None and (folder / "_manifest.json").exists():
            planned = time.perf_counter() - start
        with suppress(psutil.TimeoutExpired):
            run.wait(0.25)
    seconds = time.perf_counter() - start
    if run.returncode:
        raise subprocess.CalledProcessError(run.returncode, command)
    digest, output = hashlib.sha256(), 0
    for part in sorted(folder.glob("part-*")):
        digest.update(part.read_bytes())
        output += part.stat().st_size
    shutil.rmtree(folder)
    return Measured(seconds, planned or seconds, memory, scratch, output, digest.hexdigest())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lines", type=int, default=2_000_000)
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()
    lines, model = arguments.lines, arguments.model

    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "ubuntu.txt"
        quarter = measure(write_log(log, lines // 4), 2, model)
        one, two = measure(write_log(log, lines), 1, model), measure(log, 2, model)
        log_size = log.stat().st_size
    if one.digest != two.digest:
        raise SystemExit("One worker and two wrote different records.")

    print(f"{'lines':>10} {'workers':>8} {'seconds':>8} {'lines/s':>8} {'peak MB a worker':>17}")
    for count, workers, run in [(lines // 4, 2, quarter), (lines, 1, one), (lines, 2, two)]:
        print(
            f"{count:>10,} {workers:>8} {run.seconds:>8.1f} {count / run.seconds:>8,.0f} "
            f"{run.worker_memory / 1e6:>17.0f}"
        )
    print(f"Two workers are {one.seconds / two.seconds:.2f} times as fast.")

    scale = BILLION / lines
    worker_hours = 2 * two.seconds * scale / 3600
    print("\nProjected to a billion messages, at the rate of each of two workers:")
    print(f"  {worker_hours:.1f} worker-hours")
    for workers in (16, 64):
        print(f"  {worker_hours / workers * 60:.0f} minutes on {workers} workers, in many channels")
    print(f"  {one.planned * scale / 60:.0f} minutes for one worker to read it, if one channel")
    for name, size in [("input", log_size), ("JSONL", two.output), ("scratch", two.scratch)]:
        print(f"  {size * scale / 1e9:.0f} GB of {name}")


if __name__ == "__main__":
    main()
