"""Time the whole `unbraid split` process on real chat, beside a small sentence encoder.

UNBRAID_DATA=... python benchmarks/speed.py [--long] [--runs N]

That folder holds `irc-disentanglement`, `modern` and `meshcore-server.zip`; see docs/results.md.
"""

import argparse
import compileall
import json
import os
import random
import statistics
import sys
import tempfile
import time
import warnings
from datetime import datetime
from itertools import cycle, islice
from pathlib import Path

from large_export import FORMATS, discord
from minilm import MiniLM
from processes import Cost, cost
from real_lines import write_log

import unbraid

LINES, LONG, SHORT, DISCORD = 300_000, 2_000_000, 200, 150_000
CHANNELS, EACH = 3000, 5
SAMPLE, BATCH = 2048, 32


def split(log: Path, output: Path, *options: str) -> Cost:
    command = [Path(sys.executable).with_name("unbraid"), "split", log, "--to", "jsonl", *options]
    return cost(command, output)


def embedding_rate(encoder: MiniLM, texts: list[str]) -> float:
    """Return how many of the texts MiniLM embeds in a second, in batches sorted by length."""
    sample = sorted(random.Random(0).sample(texts, SAMPLE), key=len)
    encoder.embed(sample[:BATCH])
    start = time.perf_counter()
    for at in range(0, SAMPLE, BATCH):
        encoder.embed(sample[at : at + BATCH])
    return SAMPLE / (time.perf_counter() - start)


def write_discord(path: Path) -> list[str]:
    """Write real Discord messages as one channel's JSON export, and return their texts."""
    folder = Path(os.environ.get("UNBRAID_DATA", "")) / "modern" / "unlabelled"
    pages = (page.read_bytes().splitlines() for page in sorted(folder.glob("discord-*.jsonl")))
    rows = [json.loads(line) for page in pages for line in page]
    speakers: dict[str, int] = {}
    numbers: dict[str, int] = {}
    records, seconds, before = [], 1.6e9, 0.0
    for number, row in enumerate(islice(cycle(rows), DISCORD)):
        now = datetime.fromisoformat(row["time"]).timestamp()
        seconds, before, numbers[row["id"]] = seconds + min(abs(now - before), 3600), now, number
        speaker = speakers.setdefault(row["speaker"], len(speakers))
        record = discord(number, seconds, speaker, row["text"], numbers.get(row["reply_to"]))
        record["author"]["nickname"] = row["speaker"]
        records.append(json.dumps(record, ensure_ascii=False, indent=2))
    layout = FORMATS["discord"]
    path.write_text(layout.start + layout.between.join(records) + layout.end, encoding="utf-8")
    return [row["text"] for row in rows]


def read_server(path: Path) -> list[str]:
    """Return the texts of a Discord server's export, system lines included."""
    with warnings.catch_warnings(action="ignore"):
        return [message.text for message in unbraid.read(path)]


def write_channels(path: Path, log: Path, size: int) -> Path:
    """Write a log's first spoken messages as JSONL, in channels of `size`."""
    spoken = islice((m for m in unbraid.read(log) if m.kind == "message"), CHANNELS * EACH)
    rows = (
        {"channel": f"room{at // size}", "time": m.time, "speaker": m.speaker, "text": m.text}
        for at, m in enumerate(spoken)
    )
    path.write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--long", action="store_true", help=f"also split {LONG:,} lines, once")
    parser.add_argument("--runs", type=int, default=3, help="medians are of this many rounds")
    arguments = parser.parse_args()
    # An install compiles the package, but a checkout might be compiled anew by every process.
    compileall.compile_dir(Path(unbraid.__file__).parent, quiet=1)
    server = Path(os.environ.get("UNBRAID_DATA", "")) / "meshcore-server.zip"
    encoder, total = MiniLM(threads=os.cpu_count()), CHANNELS * EACH
    with tempfile.TemporaryDirectory() as name:
        folder, output = Path(name), Path(name) / "output"
        irc, export = write_log(folder / "irc.log", LINES), folder / "discord.json"
        texts = {irc: irc.read_text("utf-8", "replace").splitlines(), export: write_discord(export)}
        texts[server] = read_server(server)
        cases = {
            "#ubuntu": (irc, LINES),
            "#ubuntu, `--workers 1`": (irc, LINES, "--workers", "1"),
            "Discord JSON": (export, DISCORD),
            "Discord server, 586 HTML files": (server, len(texts[server])),
            "One channel": (write_channels(folder / "one.jsonl", irc, total), total),
            f"{CHANNELS:,} channels": (write_channels(folder / "many.jsonl", irc, EACH), total),
            "A short log": (write_log(folder / "short.log", SHORT), SHORT),
        }
        costs: dict[str, list[Cost]] = {title: [] for title in cases}
        rates: dict[Path, list[float]] = {path: [] for path in texts}
        # The machine's speed drifts, so each round runs everything side by side.
        for _ in range(arguments.runs):
            for title, (path, _, *options) in cases.items():
                costs[title].append(split(path, output, *options))
            for path, own in texts.items():
                rates[path].append(embedding_rate(encoder, own))
        if arguments.long:
            cases["#ubuntu, long"] = write_log(folder / "long.log", LONG), LONG
            costs["#ubuntu, long"] = [split(folder / "long.log", output)]
    print("| Input | Lines | Seconds | Lines a second | MiniLM's | Times MiniLM | Peak MB |")
    print("| --- " + "| --: " * 6 + "|")
    for title, (path, lines, *_) in cases.items():
        seconds = statistics.median(each.seconds for each in costs[title])
        rate = statistics.median(rates[path]) if path in rates else None
        against = f"{rate:.0f} | {lines / seconds / rate:.0f}" if rate else " | "
        peak = max(each.megabytes for each in costs[title])
        speed = f"{seconds:.2f} | {lines / seconds:,.0f} | {against}"
        print(f"| {title} | {lines:,} | {speed} | {peak:.0f} |")


if __name__ == "__main__":
    main()
