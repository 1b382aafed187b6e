"""A model on disk: a folder with `config.json` and `model.safetensors`. Nothing is unpickled."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import safetensors
import safetensors.numpy
from numpy.typing import NDArray

from unbraid.core.errors import ModelError
from unbraid.core.files import whole_folder

FORMAT_VERSION = 1
CONFIG = "config.json"
WEIGHTS = "model.safetensors"


class _Header(msgspec.Struct):
    """The fields that every config has. Each kind of model checks its other fields itself."""

    format_version: int
    kind: str


def save_model(
    folder: Path, kind: str, config: Mapping[str, Any], weights: Mapping[str, NDArray[Any]]
) -> None:
    """Write a model's config and weights. Other files in the folder stay."""
    header = {"format_version": FORMAT_VERSION, "kind": kind}
    arrays = {name: np.ascontiguousarray(array) for name, array in weights.items()}
    with whole_folder(folder) as draft:
        (draft / WEIGHTS).write_bytes(safetensors.numpy.save(arrays))
        (draft / CONFIG).write_text(json.dumps(header | dict(config), indent=1) + "\n", "utf-8")


def read_config(folder: Path) -> dict[str, Any]:
    """Return a model's config, which has a `kind` and a format version that can be read."""
    try:
        config = json.loads((folder / CONFIG).read_bytes())
        header = msgspec.convert(config, _Header)
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise damaged(folder / CONFIG, getattr(error, "strerror", None) or error) from error
    if header.format_version != FORMAT_VERSION:
        raise ModelError(
            f"{folder / CONFIG}: format_version is {header.format_version}, and this unbraid "
            f"reads version {FORMAT_VERSION}. Upgrade unbraid, or train the model again."
        )
    return config


def read_weights(folder: Path) -> dict[str, NDArray[Any]]:
    """Return a model's arrays by name."""
    try:
        # It is opened here too, since safetensors reports any file that it cannot open as missing.
        with (folder / WEIGHTS).open("rb"):
            return safetensors.numpy.load_file(folder / WEIGHTS)
    except (OSError, KeyError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise damaged(folder / WEIGHTS, getattr(error, "strerror", None) or error) from error


def damaged(path: Path, reason: object) -> ModelError:
    """Make the error for a model's file that cannot be used."""
    return ModelError(
        f"{path}: not a usable unbraid model: {reason}. "
        "Copy the model's folder again, or make one with `unbraid train`."
    )
