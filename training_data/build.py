"""Write this folder's labels and invented chat as tables that `unbraid train` reads.

python training_data/build.py UNLABELLED OUTPUT

UNLABELLED is the folder `modern/unlabelled`, which holds the text that the labels belong to.
"""

import argparse
import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

HERE = Path(__file__).parent
CONTEXT = 40
UNITS = {"s": 1, "m": 60, "h": 3600, "d": 86400}
START = datetime(2030, 1, 7, 9, tzinfo=UTC)


def lines_of(path):
    return [line for line in path.read_text("utf-8").split("\n") if line]


def add_labels(rows, labels):
    """Give rows their gold_ fields, from lines of the form `NUMBER PARENT [T] [Q] [A1] [S1]`."""
    for label in labels:
        number, parent, *flags = label.split()
        row, above = rows[int(number)], None if parent == "-" else rows[int(parent)]
        named = {flag[0]: rows[int(flag[1:])]["id"] for flag in flags if flag[1:]}
        opens = above is None or "T" in flags
        row["gold_parent"] = above and above["id"]
        row["gold_topic"] = row["id"] if opens else above.get("gold_topic", above["id"])
        row["gold_request"] = "Q" in flags
        row["gold_answers"], row["gold_solves"] = named.get("A"), named.get("S")
        if "R" in flags:
            row["reply_to"] = row["gold_parent"]


def labelled_piece(path, unlabelled):
    """A file CHANNEL.N.txt counts its numbers from line N of that channel, the first being 0."""
    channel, start = path.stem.rsplit(".", 1)
    labels = lines_of(path)
    lines = lines_of(unlabelled / f"{channel}.jsonl")[int(start) :][: CONTEXT + len(labels)]
    rows = list(map(json.loads, lines))
    ids = {row["id"] for row in rows}
    for row in rows:
        row["reply_to"] = row["reply_to"] if row["reply_to"] in ids else None
    add_labels(rows, labels)
    return rows


def invented_piece(path):
    rows, labels, time = [], [], START
    for number, line in enumerate(lines_of(path)):
        label, gap, speaker, text = line.split(" | ", 3)
        time += timedelta(seconds=round(float(gap[:-1]) * UNITS[gap[-1]]))
        said = {"speaker": speaker, "text": text.replace("⏎", "\n"), "reply_to": None}
        rows.append({"id": str(number), "time": time.isoformat(), **said})
        labels.append(label)
    add_labels(rows, labels)
    return rows


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("unlabelled", type=Path)
    parser.add_argument("output", type=Path)
    arguments = parser.parse_args()
    pieces = {
        path.stem.replace(".", "-from-"): labelled_piece(path, arguments.unlabelled)
        for path in (HERE / "labels").glob("*.txt")
    } | {f"invented-{path.stem}": invented_piece(path) for path in HERE.glob("invented/*.txt")}
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name, rows in pieces.items():
        text = "".join(json.dumps(row) + "\n" for row in rows)
        (arguments.output / f"{name}.jsonl").write_text(text)


if __name__ == "__main__":
    main()
