"""What an interrupted training run goes on from. Nothing is unpickled."""

import hashlib
import shutil
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from unbraid.core.files import whole_file
from unbraid.scorers.default.training.fitting import Fitter
from unbraid.scorers.torch_state import restore_state, state_tensors

_FOLDER = "checkpoint"


class Checkpoints:
    """Files of arrays beside the model, each named by all that decides its content.

    A run with other data or settings therefore finds nothing, and starts afresh.
    """

    def __init__(self, model_folder: Path, data: Iterable[Any]) -> None:
        self._folder = model_folder / _FOLDER
        self._data = hashlib.sha256()
        for each in data:
            self._data.update(ascii(each).encode())

    def path(self, name: str, settings: Any) -> Path:
        """Return the file for one stage of the run."""
        digest = self._data.copy()
        digest.update(ascii(settings).encode())
        return self._folder / f"{name}-{digest.hexdigest()[:16]}.npz"

    def clear(self) -> None:
        """Remove the files, once the model is saved."""
        shutil.rmtree(self._folder, ignore_errors=True)


def save_arrays(path: Path, arrays: Mapping[str, Any]) -> None:
    """Write arrays, whole or not at all."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with whole_file(path) as file:
        np.savez(file, **arrays)


def load_arrays(path: Path) -> dict[str, NDArray[Any]]:
    """Read what `save_arrays` wrote."""
    with np.load(path) as file:
        return dict(file)


def save_fitter(fitter: Fitter, epochs_done: int, path: Path) -> None:
    """Write a network with its optimizers' state."""
    tensors = state_tensors(fitter.network, fitter.optimizers)
    arrays = {name: each.numpy() for name, each in tensors.items()}
    save_arrays(path, arrays | {"done": np.array([epochs_done, fitter.steps])})


def resume_fitter(fitter: Fitter, path: Path) -> int:
    """Take up what `save_fitter` wrote, if it did, and return how many epochs are done."""
    if not path.exists():
        return 0
    arrays = load_arrays(path)
    epochs_done, fitter.steps = arrays.pop("done").tolist()
    tensors = {name: torch.from_numpy(array) for name, array in arrays.items()}
    restore_state(fitter.network, fitter.optimizers, tensors)
    return epochs_done
