"""The model-labelled dev chat in `modern/dev` under UNBRAID_DATA, for the benchmarks."""

import io
import json
import os
from pathlib import Path

import unbraid


def dev_pieces() -> dict[str, list[dict]]:
    """Return each piece's labelled rows, by name."""
    folder = Path(os.environ.get("UNBRAID_DATA", "")) / "modern" / "dev"
    if not (paths := sorted(folder.glob("*.jsonl"))):
        raise SystemExit(f"{folder}: no chat here. Set UNBRAID_DATA to the folder with `modern`.")
    return {path.stem: list(map(json.loads, path.read_bytes().splitlines())) for path in paths}


def split(name: str, rows: list[dict], model: unbraid.Model) -> unbraid.Result:
    """Split a piece with its marked replies in view, and none of its labels."""
    fields = ("id", "time", "speaker", "text", "reply_to")
    return model.disentangle(
        [{"channel": name, **{key: row[key] for key in fields}} for row in rows]
    )


def with_labelled_topics(name: str, rows: list[dict]) -> unbraid.Result:
    """Return a piece in its labelled topics. A row without a label stands alone."""
    lines = []
    for row in rows:
        topic = row.get("gold_topic") or row["id"]
        link = {"parent": None if topic == row["id"] else topic, "thread": topic}
        message = {key: row[key] for key in ("id", "speaker", "text")}
        lines.append({"channel": name, **message, **link, "confidence": 1, "source": "model"})
    return unbraid.read_results(io.BytesIO("\n".join(map(json.dumps, lines)).encode()))
