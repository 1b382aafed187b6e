"""Telling whether saved work was done by the same model."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from unbraid.core.files import StrPath
from unbraid.scorers.loading import BUILT_IN, BUNDLED


def fingerprint(models: Iterable[StrPath]) -> str:
    """Return a digest of a rule's name, or of a folder's settings and weights, wherever it lies."""
    total = hashlib.sha256()
    for model in models:
        folder = folder_of(model)
        if folder is None:
            total.update(f"{model}\n".encode())
            continue
        for path in sorted([*folder.glob("*.json"), *folder.glob("*.safetensors")]):
            with path.open("rb") as file:
                total.update(hashlib.file_digest(file, "sha256").digest())
    return total.hexdigest()[:16]


def folder_of(model: StrPath) -> Path | None:
    """Return the folder that holds a model, or None for a rule."""
    if model == "default":
        return BUNDLED
    if isinstance(model, str) and model.partition(":")[0] in BUILT_IN:
        return None
    return Path(model) if Path(model).is_dir() else None
