"""The models of DialBERT (Li et al.) and Findings (Zhu et al.), built from shared parts.

A `Design` names an encoder, features, a context layer and a head; `Network` joins them. These
modules need PyTorch, so nothing imports them until a model of this kind is loaded or trained.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from unbraid.core.errors import require

if TYPE_CHECKING:
    from unbraid.papers.scorer import PaperScorer


def load(folder: Path, config: Mapping[str, Any], device: str) -> "PaperScorer":
    """Load a folder that `unbraid train` wrote from one of the papers' recipes."""
    require("torch", extra="train", purpose=f"{folder}: this model")
    from unbraid.papers.scorer import PaperScorer

    return PaperScorer.load(Path(folder), config, device)
