"""Time `unbraid report` beside `unbraid split` on one long log, and report their peak memory.

UNBRAID_DATA=data python benchmarks/report_cost.py [--lines 1000000]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from processes import cost
from real_lines import write_log


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--lines", type=int, default=1_000_000)
    lines = parser.parse_args().lines
    print("| Command | Lines | Seconds | Times `split` | Peak memory, MB |")
    print("| --- | --: | --: | --: | --: |")
    with tempfile.TemporaryDirectory() as folder:
        log, saved = write_log(Path(folder, "chat.txt"), lines), Path(folder, "saved.jsonl")
        runs = {
            "`split`": (["split", log, "--to", "jsonl"], saved),
            "`report`": (["report", log], Path(folder, "report.html")),
            "`report` from saved results": (["report", saved], Path(folder, "report.html")),
        }
        splitting = None
        for name, (arguments, output) in runs.items():
            seconds, peak = cost([sys.executable, "-m", "unbraid", *arguments], output)
            splitting = splitting or seconds
            figures = f"{seconds:.1f} | {seconds / splitting:.2f} | {peak:.0f}"
            print(f"| {name} | {lines:,} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
