"""Time `unbraid serve` on loopback, and measure its memory with many channels.

UNBRAID_DATA=FOLDER python benchmarks/serve.py

The database is made under TMPDIR, and every request waits for that disk.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from http.client import HTTPConnection
from itertools import cycle, islice
from pathlib import Path

import numpy as np
import psutil
from real_lines import write_log

import unbraid

CHANNELS, BATCH = 20, 100
DISTINCT_LINES = 100_000


class Server:
    """The command as a process, with one connection to it."""

    def __init__(self, database: Path, model: str) -> None:
        command = ["unbraid", "serve", "--db", database, "--port", "0", "--model", model]
        self.process = psutil.Popen([sys.executable, "-m", *command], stderr=subprocess.PIPE)
        first_line = self.process.stderr.readline().decode()
        if not (port := re.search(r":(\d+)/$", first_line)):
            raise SystemExit(first_line)
        self._connection = HTTPConnection("127.0.0.1", int(port[1]))

    def call(self, path: str, messages: list[dict] | None = None) -> tuple[float, bytes]:
        """Return the seconds that a request took, and its reply."""
        method, body = (
            ("GET", None) if messages is None else ("POST", json.dumps(messages).encode())
        )
        start = time.perf_counter()
        self._connection.request(method, path, body, {"Content-Type": "application/json"})
        response = self._connection.getresponse()
        reply = response.read()
        if response.status != 200:
            raise SystemExit(f"{path}: {response.status} {reply.decode()}")
        return time.perf_counter() - start, reply

    def post(self, channel: object, chat: Iterator[dict], count: int) -> float:
        """Send a chat's next messages, and return the seconds that took."""
        return self.call(f"/v1/channels/{channel}/messages", list(islice(chat, count)))[0]

    def cpu_seconds(self) -> float:
        return sum(self.process.cpu_times()[:2])

    def megabytes(self) -> float:
        return self.process.memory_info().rss / 1e6


def endless(lines: list[unbraid.Message], start: int) -> Iterator[dict]:
    """Yield real lines from one on, round and round, with new ids."""
    for id_, line in enumerate(islice(cycle(lines), start, None)):
        yield {
            "id": id_,
            "speaker": line.speaker,
            "text": line.text,
            "time": line.time,
            "kind": line.kind,
        }


def show_times(name: str, seconds: list[float]) -> None:
    median, p99 = np.percentile(seconds, [50, 99]) * 1000
    print(f"{name}: median {median:.1f} ms, 99th percentile {p99:.1f} ms", flush=True)


def measure(server: Server, lines: list[unbraid.Message], arguments: argparse.Namespace) -> None:
    chats = [endless(lines, number * len(lines) // CHANNELS) for number in range(CHANNELS)]

    def in_turn(requests: int, size: int) -> list[float]:
        turns = islice(cycle(range(CHANNELS)), requests)
        return [server.post(number, chats[number], size) for number in turns]

    server.call("/healthz")
    cpu, batches = server.cpu_seconds(), in_turn(arguments.stored // BATCH, BATCH)
    stored, cpu = len(batches) * BATCH, server.cpu_seconds() - cpu
    print(
        f"{stored:,} messages in batches of {BATCH} across {CHANNELS} channels: "
        f"{stored / sum(batches):,.0f} a second ({stored / cpu:,.0f} a second of the server's CPU)"
    )

    cpu, singles = server.cpu_seconds(), in_turn(arguments.singles, 1)
    each = (server.cpu_seconds() - cpu) / len(singles) * 1000
    show_times(f"One message ({each:.1f} ms of the server's CPU)", singles)

    for order in ("oldest", "newest", "surest"):
        calls = [server.call(f"/v1/questions?unanswered=true&order={order}") for _ in range(20)]
        total = json.loads(calls[0][1])["total"]
        show_times(f"100 of {total:,} waiting, {order} first", [seconds for seconds, _ in calls])

    print(f"Memory with {CHANNELS} channels: {server.megabytes():.0f} MB")
    for number in range(1, arguments.channels + 1):
        server.post(f"extra-{number}", chats[0], arguments.channel_size)
        if number in (arguments.channels // 10, arguments.channels):
            print(f"Memory with {number:,} more channels: {server.megabytes():.0f} MB", flush=True)
    show_times("One message to a channel that has left memory", in_turn(CHANNELS, 1))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stored", type=int, default=1_000_000, help="messages sent in batches")
    parser.add_argument("--singles", type=int, default=2000, help="messages sent one by one")
    parser.add_argument("--channels", type=int, default=10_000, help="for the test of memory")
    parser.add_argument("--channel-size", type=int, default=20, help="messages in each of those")
    parser.add_argument("--model", default="default")
    arguments = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder:
        log = write_log(Path(folder) / "ubuntu.txt", min(arguments.stored, DISTINCT_LINES))
        lines = list(unbraid.read(log))
        server = Server(Path(folder) / "chat.db", arguments.model)
        try:
            measure(server, lines, arguments)
        finally:
            server.process.terminate()
            server.process.wait()


if __name__ == "__main__":
    main()
