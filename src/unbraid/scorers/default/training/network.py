"""The default model's network, on PyTorch. `unbraid.scorers.default.network` is its twin."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unbraid.core.scores import Floats
from unbraid.scorers.default.features.extractor import feature_names
from unbraid.scorers.default.features.lexicon import SPECIAL
from unbraid.scorers.default.network import HEAD_WIDTH, HEADS, Sizes
from unbraid.scorers.default.training.examples import Batch

IMPOSSIBLE = -1e4
_FROZEN = ("rarity", "topics")
_UNKNOWN = SPECIAL.index("<word>")
_WORD_DROPOUT, _TEXT_DROPOUT, _MESSAGE_DROPOUT = 0.2, 0.4, 0.2


class Network(nn.Module):
    """Gives each candidate a log-probability of being the parent, and a same-thread logit."""

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        super().__init__()
        self.weights = nn.ParameterDict(
            {
                name: nn.Parameter(torch.tensor(array), requires_grad=name not in _FROZEN)
                for name, array in weights.items()
            }
        )
        # Only training uses this head: every candidate teaches it, not the parent alone.
        self.same_thread = nn.Linear(len(weights["link"]), 1)

    @classmethod
    def untrained(cls, sizes: Sizes, rarity: Floats, vectors: Floats) -> "Network":
        """Start from word vectors, and from random weights for the rest."""
        weights: dict[str, Floats] = {
            name: (torch.rand(shape) * 2 - 1).numpy() / shape[0] ** 0.5
            for name, shape in sizes.shapes(len(rarity), feature_names()).items()
        }
        weights.update(rarity=rarity, topics=vectors, words=vectors * np.float32(0.5))
        return cls(weights)

    def arrays(self) -> dict[str, Floats]:
        """Return the weights that scoring needs."""
        return {name: weight.detach().numpy().copy() for name, weight in self.weights.items()}

    def forward(self, batch: Batch) -> tuple[Tensor, Tensor]:
        weights, first = self.weights, len(self.weights["second"])
        own, topics = self._encode(batch)
        placed = batch.candidates[:, 0]
        child = torch.cat([own[placed], batch.later], 1) @ weights["child"] + weights["child_bias"]
        offers = own @ weights["parent"]
        keys = functional.embedding(batch.candidates, offers[:, first:])
        dots = (keys * child[:, None, first:]).unflatten(2, (HEADS, HEAD_WIDTH)).sum(3)
        cosines = functional.embedding(batch.candidates, topics) @ topics[placed, :, None]
        # Split in two, the product needs no gradient for the features.
        hidden = batch.pairs @ weights["pair"][: -HEADS - 1]
        hidden += torch.cat([dots, cosines], 2) @ weights["pair"][-HEADS - 1 :]
        hidden += functional.embedding(batch.candidates, offers[:, :first])
        hidden = (hidden + child[:, None, :first]).relu_()
        if not batch.real.all():
            hidden = hidden * batch.real[:, :, None]
        rivals = hidden.max(1).values @ weights["rivals"] + weights["second_bias"]
        hidden = (hidden @ weights["second"] + rivals[:, None]).relu_()
        logits = (hidden @ weights["link"]).masked_fill(~batch.real, IMPOSSIBLE)
        return logits.log_softmax(1), self.same_thread(hidden)[:, :, 0]

    def _encode(self, batch: Batch) -> tuple[Tensor, Tensor]:
        weights, words, counts = self.weights, batch.words, batch.counts
        last = counts.cumsum(0) - 1
        first = last - counts + 1
        rarity = weights["rarity"][words] * (words >= len(SPECIAL))
        topics = functional.embedding_bag(
            words, weights["topics"], first, mode="sum", per_sample_weights=rarity
        )
        if self.training:
            words = words.masked_fill(torch.rand(len(words)) < _WORD_DROPOUT, _UNKNOWN)
        bag = functional.embedding_bag(words, weights["words"], first, mode="sum")
        landmarks = words[torch.stack([first, torch.minimum(first + 1, last), last], 1)]
        text = (
            bag / counts[:, None].sqrt(),
            functional.embedding(landmarks, weights["words"]).flatten(1),
        )
        inputs = torch.cat([batch.features, self._dropped(torch.cat(text, 1), _TEXT_DROPOUT)], 1)
        own = (inputs @ weights["message"] + weights["message_bias"]).relu_()
        return self._dropped(own, _MESSAGE_DROPOUT), functional.normalize(topics, eps=1e-6)

    def _dropped(self, values: Tensor, share: float) -> Tensor:
        # On a CPU this is several times faster than `dropout`.
        return (
            values * ((torch.rand_like(values) >= share) / (1 - share)) if self.training else values
        )
