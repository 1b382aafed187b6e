"""Bringing the model folders of earlier releases up to date as they are loaded."""

from collections.abc import Mapping
from typing import Any

import msgspec

_FIRST_CANDIDATE_RULES = [
    *("any", "latest", "own", "addressee", "calls_me", "partner", "same_addressee", "similar"),
    "export_thread",
]


class _Stored(msgspec.Struct):
    sizes: dict[str, int]
    features: dict[str, list[str]]


def migrated_config(config: Mapping[str, Any]) -> dict[str, Any]:
    """Add the settings that were constants of the code when a folder was written."""
    stored = msgspec.convert(config, _Stored)
    sizes = _renamed(stored.sizes)
    earlier: dict[str, Any] = {
        "decoder": "greedy" if sizes.get("head") else "thread-mass",
        "topic_threshold": 0.15,
        "thresholds": {},
    }
    features = {"candidates": _FIRST_CANDIDATE_RULES, **stored.features}
    return {**earlier, **config, "sizes": sizes, "features": features}


def migrated_weights(weights: Mapping[str, Any]) -> dict[str, Any]:
    """Return the weights under their present names."""
    return _renamed(weights)


def _renamed(values: Mapping[str, Any]) -> dict[str, Any]:
    return {"summary" if name == "gist" else name: value for name, value in values.items()}
