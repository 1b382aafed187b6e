"""A ConvoKit corpus: a folder in which each thread is a conversation."""

import json
from collections.abc import Iterator, Sequence
from itertools import tee
from pathlib import Path
from typing import Any

from unbraid.core.clock import moments
from unbraid.core.conversations import opens_conversation, spoken_in
from unbraid.core.links import Links

_INDEX: dict[str, dict[str, type]] = {
    "utterances-index": {
        "time": str,
        "kind": str,
        "url": str,
        "confidence": float,
        "source": str,
    },
    "speakers-index": {"name": str, "bot": bool},
    "conversations-index": {"channel": str},
    "overall-index": {},
}


def write(channels: Sequence[Links], folder: Path) -> None:
    """Write the corpus's five files. System lines that nobody answered are left out."""
    speakers: dict[str, Any] = {}
    conversations: dict[str, Any] = {}
    # ConvoKit opens its files in the locale's encoding, so they are kept to ASCII.
    with (folder / "utterances.jsonl").open("w", encoding="ascii", newline="\n") as file:
        for links in channels:
            # ConvoKit needs ids that are unique across channels, so the channel is prefixed.
            prefix = f"{links.channel.name}/" if len(channels) > 1 else ""
            about = {"meta": {"channel": links.channel.name}, "vectors": []}
            for utterance in _utterances(links, prefix, speakers):
                conversations[utterance["conversation_id"]] = about
                file.write(json.dumps(utterance) + "\n")
    index = {
        part: {name: [str(kind)] for name, kind in types.items()} for part, types in _INDEX.items()
    }
    others = {
        "speakers": speakers,
        "conversations": conversations,
        "corpus": {},
        "index": {**index, "version": 1, "vectors": []},
    }
    for name, content in others.items():
        (folder / f"{name}.json").write_text(json.dumps(content), encoding="ascii")


def _utterances(links: Links, prefix: str, speakers: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """Yield a channel's utterances, and add those who speak to `speakers`."""
    records, stamped = tee(links)
    timestamps = moments(record.time for record in stamped)
    is_kept = opens_conversation(links.by("thread"), spoken_in(links))[links.threads]
    for record, timestamp, kept in zip(records, timestamps, is_kept, strict=True):
        if not kept:
            continue
        speaker = record.speaker_id or record.speaker
        about = {"name": record.speaker, "bot": record.bot}
        speakers.setdefault(speaker, {"meta": about, "vectors": []})
        # A conversation must be one tree, even where extra parents joined several.
        parent = record.thread if record.parent is None else record.parent
        yield {
            "id": prefix + record.id,
            "conversation_id": prefix + record.thread,
            "text": record.text,
            "speaker": speaker,
            "meta": {name: record[name] for name in _INDEX["utterances-index"]},
            "reply-to": None if record.id == record.thread else prefix + parent,
            "timestamp": timestamp,
            "vectors": [],
        }
