"""The model-labelled question banks in `modern/banks` under UNBRAID_DATA, for the benchmarks."""

import json
import os
from collections import defaultdict
from pathlib import Path

import unbraid

TRAIN = ("hyperledger", "meshcore", "qaload")
DEV = ("hyperledger-dev", "pyscript")

_NEAR = 4
"""A request may be named by a message of its asker this near to the labelled one."""


def _rows(path: Path) -> list[dict]:
    return list(map(json.loads, path.read_bytes().splitlines()))


class Bank:
    """One community's labelled requests, by channel and id, and its chat without labels."""

    def __init__(self, name: str) -> None:
        folder = Path(os.environ.get("UNBRAID_DATA", "")) / "modern"
        if not (path := folder / "banks" / f"{name}.jsonl").exists():
            raise SystemExit(f"{path}: not found. Set UNBRAID_DATA to the folder with `modern`.")
        self.requests = {(row["channel"], row["id"]): row for row in _rows(path)}
        self.chat = [
            {"channel": piece} | {k: row[k] for k in ("id", "time", "speaker", "text", "reply_to")}
            for piece in dict.fromkeys(channel for channel, _ in self.requests)
            for part in ("train", "dev")
            if (file := folder / part / f"{piece}.jsonl").exists()
            for row in _rows(file)
        ]
        self.result = unbraid.disentangle(self.chat)
        self._keys = [(row["channel"], row["id"]) for row in self.chat]
        self._places = {key: at for at, key in enumerate(self._keys)}
        groups = defaultdict(set)
        for key, request in self.requests.items():
            groups[request["group"] or key].add(key)
        self.partners = partners(groups.values())

    def labelled(self, channel: str, id_: str) -> tuple[str, str] | None:
        """Return the key of the labelled request that a message names, if any."""
        at = self._places[channel, id_]
        for near in sorted(range(at - _NEAR, at + _NEAR + 1), key=lambda each: abs(each - at)):
            is_request = 0 <= near < len(self.chat) and self._keys[near] in self.requests
            if is_request and self.chat[near]["speaker"] == self.chat[at]["speaker"]:
                return self._keys[near]
        return None

    def is_pinned(self, channel: str, id_: str, answer_ids: list[str]) -> bool:
        """Say whether a request is labelled as worth pinning, and has its most useful answer."""
        request = self.requests.get(self.labelled(channel, id_))
        return bool(request and request["pin"] and request["best"][0] in answer_ids)


def partners(groups) -> dict:
    """Return, for each member of a group of two or more, the others."""
    return {each: set(group) - {each} for group in groups for each in group if len(group) > 1}
