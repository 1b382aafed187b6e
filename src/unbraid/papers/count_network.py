"""The networks that estimate reply counts: FFN and BERT+FFN (Findings 5.3.3 and 8.4)."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from unbraid.core.files import whole_folder
from unbraid.core.messages import Message
from unbraid.core.scores import Floats, Indexes, Scores
from unbraid.papers.features.lines import line_of
from unbraid.papers.pretrained import rebuild_encoder, save_encoder_config
from unbraid.papers.transformer import Transformer
from unbraid.papers.weights import (
    arrays_of,
    explaining_damage,
    load_arrays,
)
from unbraid.scorers.devices import choose_device
from unbraid.scorers.folder import read_weights, save_model
from unbraid.scorers.reply_counts import count_features, rounded

_BLOCK = 256


class CountNetwork(nn.Module):
    """Two ReLU layers over a message's `count_features` and, with an encoder, its text."""

    def __init__(self, encoder: Transformer | None, window: int, width: int, tokens: int) -> None:
        super().__init__()
        self.encoder = encoder
        self.window, self.width, self.tokens = window, width, tokens
        inputs = window + 1 + (encoder.width if encoder else 0)
        self.layers = nn.Sequential(
            nn.Linear(inputs, width),
            nn.ReLU(),
            nn.Linear(width, width),
            nn.ReLU(),
            nn.Linear(width, 1),
        )

    def forward(self, features: Floats, messages: Sequence[Message]) -> Tensor:
        """Return an unrounded count for each message, from its row of `count_features`."""
        inputs = torch.from_numpy(features).to(next(self.parameters()).device)
        if self.encoder:
            texts = self.encoder.tokenize(list(map(line_of, messages)), self.tokens)
            inputs = torch.cat([inputs, self.encoder(list(map(self.encoder.frame, texts)))], 1)
        return self.layers(inputs).squeeze(-1).float()

    def count(self, scores: Scores, messages: Sequence[Message]) -> Indexes:
        """Estimate the counts of one channel."""
        self.eval()
        features = count_features(scores, self.window)
        estimates = np.zeros(len(features), np.float32)
        for start in range(scores.parents.min(), len(features), _BLOCK):
            block = slice(start, min(start + _BLOCK, len(features)))
            with torch.inference_mode():
                estimates[block] = self(features[block], messages[block]).cpu().numpy()
        return rounded(estimates)

    def save(self, folder: Path) -> None:
        sizes = {"window": self.window, "width": self.width, "tokens": self.tokens}
        config = {"sizes": sizes, "reads_text": self.encoder is not None}
        with whole_folder(folder) as draft:
            if self.encoder:
                save_encoder_config(draft / "encoder", self.encoder.model, self.encoder.tokenizer)
            save_model(draft, "count-network", config, arrays_of(self))

    @classmethod
    def load(cls, folder: Path, config: Mapping[str, Any], device: str = "auto") -> "CountNetwork":
        """Read what `save` wrote."""
        with explaining_damage(folder):
            encoder = None
            if config["reads_text"]:
                encoder = Transformer(*rebuild_encoder(folder / "encoder"))
            network = cls(encoder, **config["sizes"])
            load_arrays(network, read_weights(folder))
        return network.to(choose_device(device))
