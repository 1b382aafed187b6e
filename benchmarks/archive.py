"""Time adding a week to a large archive and to an empty one, its report, and searches.

UNBRAID_DATA=FOLDER python benchmarks/archive.py

The chat is real lines with invented dates, in 20 channels. Its files are made under TMPDIR.
"""

import argparse
import csv
import sys
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from processes import Cost, cost
from real_lines import write_log

import unbraid

CHANNELS = 20
DISTINCT_LINES = 200_000
START = datetime(2023, 1, 2, tzinfo=UTC)


def write_export(path: Path, lines: list[unbraid.Message], numbers: range, week: int) -> Path:
    """Write some of the chat's messages as a table. Each channel goes on through its own lines."""
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(["channel", "id", "time", "speaker", "text"])
        for number in numbers:
            place, channel = divmod(number, CHANNELS)
            line = lines[(channel * len(lines) // CHANNELS + place) % len(lines)]
            time = (START + timedelta(weeks=number / week)).isoformat(timespec="seconds")
            table.writerow([f"room-{channel}", f"m{number}", time, line.speaker, line.text])
    return path


def show(name: str, measured: Cost) -> None:
    print(f"{name}: {measured.seconds:.1f} s, {measured.megabytes:.0f} MB", flush=True)


def measure(folder: Path, stored: int, week: int) -> None:
    log = unbraid.read(write_log(folder / "ubuntu.txt", min(stored, DISTINCT_LINES)))
    lines, large = [each for each in log if each.kind == "message"], folder / "large.db"

    def run(*arguments: str | Path) -> Cost:
        return cost([sys.executable, "-m", "unbraid", *arguments], folder / "output")

    def add(archive: Path, start: int, stop: int) -> Cost:
        export = write_export(folder / "export.csv", lines, range(start, stop), week)
        return run("add", archive, export)

    show(f"Adding {stored:,} messages to an empty archive", add(large, 0, stored))
    print(f"Its file: {large.stat().st_size / 1e6:.0f} MB")
    end = stored + week
    show(f"Adding a week of {week:,} to an empty archive", add(folder / "new.db", stored, end))
    show("Adding that week to the large one", add(large, stored, end))
    show("Adding the same week again", add(large, stored, end))
    show("Adding two weeks, of which one is stored", add(large, stored, end + week))
    reports = [run("report", large, "--since", "7d", "--to", "html") for _ in range(3)]
    show("The report of the last week, best of three", min(reports))
    script = Path(__file__).with_name("search_speed.py")
    show("A process that searches", cost([sys.executable, script, large], folder / "output"))
    print((folder / "output").read_text(), end="")
    show("Adding a week from before the first", add(large, -week, 0))
    show("Writing every record as JSONL", run("split", large))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--stored", type=int, default=1_000_000, help="messages in the archive")
    parser.add_argument("--week", type=int, default=10_000, help="messages in a week")
    parser.add_argument("--keep", type=Path, help="a new folder in which to leave the files")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.keep:
            arguments.keep.mkdir()
        measure(arguments.keep or Path(folder), arguments.stored, arguments.week)


if __name__ == "__main__":
    main()
