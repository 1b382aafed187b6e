"""Moving a network's weights between its folder and memory."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import torch

from unbraid.core.errors import ModelError


@contextmanager
def explaining_damage(folder: Path) -> Iterator[None]:
    """Explain any failure to build a network from a folder's config and weights."""
    try:
        yield
    except (LookupError, TypeError, ValueError, RuntimeError, msgspec.ValidationError) as error:
        reason = f"{error} is missing or unknown" if isinstance(error, KeyError) else error
        raise ModelError(
            f"{folder}: the model is damaged or from another version: {reason}. Train it again."
        ) from error


def arrays_of(module: torch.nn.Module) -> dict[str, Any]:
    """Return a module's weights as numpy arrays."""
    return {name: value.cpu().contiguous().numpy() for name, value in module.state_dict().items()}


def load_arrays(module: torch.nn.Module, weights: Mapping[str, Any]) -> None:
    """Set a module's weights, or raise a ValueError that names one which does not fit."""
    shapes = {name: tuple(value.shape) for name, value in module.state_dict().items()}
    for name in sorted(shapes.keys() | weights.keys()):
        if name not in weights or shapes.get(name) != weights[name].shape:
            raise ValueError(f"the weight {name} does not fit the design")
        if not np.isfinite(weights[name]).all():
            raise ValueError(f"the weight {name} is not finite")
    module.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
