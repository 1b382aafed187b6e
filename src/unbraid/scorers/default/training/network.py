"""The default model's network, on PyTorch. `scorers/default/network.py` has the same on numpy."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from unbraid.core.scores import Floats
from unbraid.scorers.default.features.extractor import FeatureNames
from unbraid.scorers.default.features.lexicon import SPECIAL
from unbraid.scorers.default.shapes import DOT_WIDTH, DOTS, NEAR, Sizes
from unbraid.scorers.default.training.encoding_layers import EncodedInput, Imitation
from unbraid.scorers.default.training.examples import Batch

IMPOSSIBLE = -1e4
_FROZEN = ("rarity", "topics")
_UNKNOWN = SPECIAL.index("<word>")
_WORD_DROPOUT, _TEXT_DROPOUT, _MESSAGE_DROPOUT, _HEAD_DROPOUT = 0.2, 0.2, 0.1, 0.15
_TOKEN_DROPOUT = 0.1
_NOT_HIDDEN = ("topics", "words", "outputs")

_FOREIGN = 0.3
"""The share of messages read with no learned word, as one in another language would be."""


class Outputs(NamedTuple):
    """The numpy network's `Logits`, except that `links` are log-probabilities.

    Attributes:
        same_thread: Only training uses it: every candidate teaches it, not the parent alone.
        imitation_error: See `Imitation`; 0 for a network that imitates nothing.
    """

    links: Tensor
    same_thread: Tensor
    imitation_error: Tensor | float
    topic_starts: Tensor | None = None
    roles: Tensor | None = None


class Network(nn.Module):
    """Judges a batch of messages with their candidates.

    Attributes:
        encoded_input: Set for a teacher that reads a text encoder's vectors.
        imitation: Set for a network that learns to predict those vectors.
    """

    def __init__(self, weights: Mapping[str, Floats]) -> None:
        super().__init__()
        self.sizes = Sizes.of(weights)
        self.weights = nn.ParameterDict(
            {
                name: nn.Parameter(torch.tensor(array), requires_grad=name not in _FROZEN)
                for name, array in weights.items()
            }
        )
        self.same_thread = nn.Linear(self.sizes.second, 1)
        self.encoded_input: EncodedInput | None = None
        self.imitation: Imitation | None = None

    @classmethod
    def untrained(
        cls,
        sizes: Sizes,
        features: FeatureNames,
        rarity: Floats,
        vectors: Floats,
    ) -> "Network":
        """Start from word vectors, and from random weights for the rest."""
        weights: dict[str, Floats] = {
            name: (torch.rand(shape) * 2 - 1).numpy() / shape[0] ** 0.5
            for name, shape in sizes.shapes(len(rarity), features).items()
        }
        weights.update(rarity=rarity, topics=vectors, words=vectors * np.float32(0.3))
        if sizes.head:
            # Each output starts near how often it is true.
            weights["outputs_bias"] = np.array([-4, -2.5, -1, -2], np.float32)
        return cls(weights)

    def arrays(self) -> dict[str, Floats]:
        """Return the weights that scoring needs."""
        return {name: each.detach().cpu().numpy().copy() for name, each in self.weights.items()}

    def hidden_matrices(self) -> list[Tensor]:
        """Return the matrices between layers: no table of words, and no output layer."""
        found = self.weights.items()
        return [each for name, each in found if each.dim() == 2 and name not in _NOT_HIDDEN]

    def forward(self, batch: Batch) -> Outputs:
        weights, first = self.weights, self.sizes.first
        own, subjects = self._encode(batch)
        placed = batch.candidates[:, 0]
        inputs = [functional.embedding(placed, own), batch.later]
        error = self.imitation(inputs[0], batch.encodings[placed]) if self.imitation else 0.0
        if self.sizes.head:
            inputs += self._surroundings(batch, own, torch.cat(subjects, 1).detach())
        child = torch.cat(inputs, 1) @ weights["child"] + weights["child_bias"]
        parent_rows = own @ weights["parent"]
        keys = functional.embedding(batch.candidates, parent_rows[:, first:])
        dots = [(keys * child[:, None, first:]).unflatten(2, (DOTS, DOT_WIDTH)).sum(3)]
        for subject in subjects:
            gathered = functional.embedding(batch.candidates, subject)
            dots.append((gathered * gathered[:, :1]).sum(2, keepdim=True))
        # Split in two, the product needs no gradient for the features.
        features = batch.pairs.shape[2]
        hidden = batch.pairs @ weights["pair"][:features]
        hidden += torch.cat(dots, 2) @ weights["pair"][features:]
        hidden += functional.embedding(batch.candidates, parent_rows[:, :first])
        hidden = (hidden + child[:, None, :first]).relu_() * batch.real[:, :, None]
        strongest = hidden.max(1).values
        rivals = strongest @ weights["rivals"] + weights["second_bias"]
        second = (hidden @ weights["second"] + rivals[:, None]).relu_()
        allowed = batch.allowed if self.sizes.head else batch.real
        links = (second @ weights["link"]).masked_fill(~allowed, IMPOSSIBLE).log_softmax(1)
        same_thread = self.same_thread(second)[:, :, 0]
        if not self.sizes.head:
            return Outputs(links, same_thread, error)
        shares = links.detach().exp()
        likely = (shares[:, None] @ hidden)[:, 0]
        seen = torch.cat([*inputs, likely, strongest, shares[:, :1]], 1) @ weights["head"]
        seen = self._dropped((seen + weights["head_bias"]).relu_(), _HEAD_DROPOUT)
        heads = seen @ weights["outputs"] + weights["outputs_bias"]
        topic_starts = second @ weights["topic_start"] + heads[:, :1]
        return Outputs(links, same_thread, error, topic_starts, heads[:, 1:])

    def _encode(self, batch: Batch) -> tuple[Tensor, list[Tensor]]:
        """Return each message's vector, and the unit vectors of its subject."""
        weights, words, counts = self.weights, batch.words, batch.counts
        last = counts.cumsum(0) - 1
        first = last - counts + 1
        rarity = weights["rarity"][words]

        def summed(rows: Tensor, table: Tensor, shares: Tensor | None = None) -> Tensor:
            return functional.embedding_bag(
                rows, table, first, mode="sum", per_sample_weights=shares
            )

        subjects = [summed(words, weights["topics"], rarity * (words >= len(SPECIAL)))]
        if self.training:
            foreign = torch.rand_like(counts, dtype=torch.float) < _FOREIGN * bool(self.sizes.head)
            lost = torch.rand_like(rarity) < _WORD_DROPOUT
            lost |= foreign.repeat_interleave(counts, output_size=len(words)) & (rarity > 0)
            words = words.masked_fill(lost, _UNKNOWN)
        vectors = functional.embedding(words, weights["words"])
        every, phrases = torch.arange(len(words), device=words.device), []
        if self.sizes.head:
            projected = self._dropped(batch.meanings, _TOKEN_DROPOUT) @ weights["meaning"]
            vectors = vectors + functional.embedding(
                batch.meaning_rows, projected[:, : self.sizes.word]
            )
            subjects.append(
                summed(batch.meaning_rows, projected[:, self.sizes.word :].contiguous(), rarity)
            )
            phrases.append(self._phrases(vectors, first, last))
        landmarks = torch.stack([first, torch.minimum(first + 1, last), last], 1)
        text = (
            summed(every, vectors) / counts[:, None].sqrt(),
            functional.embedding(landmarks, vectors).flatten(1),
            *phrases,
        )
        inputs = torch.cat([batch.features, self._dropped(torch.cat(text, 1), _TEXT_DROPOUT)], 1)
        own = inputs @ weights["message"] + weights["message_bias"]
        if self.encoded_input:
            own = own + self.encoded_input(batch.encodings)
        units = [functional.normalize(subject, eps=1e-6) for subject in subjects]
        return self._dropped(own.relu_(), _MESSAGE_DROPOUT), units

    def _phrases(self, vectors: Tensor, first: Tensor, last: Tensor) -> Tensor:
        # A blank row between messages keeps a filter from reading across them.
        owners = torch.arange(len(first), device=first.device)
        every = torch.arange(len(vectors), device=first.device)
        places = every + owners.repeat_interleave(last - first + 1, output_size=len(vectors))
        spaced = vectors.new_zeros(len(vectors) + len(first) + 1, vectors.shape[1])
        spaced = spaced.index_copy(0, places + 1, vectors)
        left, middle, right = self.weights["phrase"].chunk(3)
        responses = (spaced[:-2] @ left).addmm_(spaced[1:-1], middle).addmm_(spaced[2:], right)
        return functional.embedding_bag(places, responses, first, mode="max")

    def _surroundings(self, batch: Batch, own: Tensor, subjects: Tensor) -> list[Tensor]:
        is_there = (batch.around >= 0)[:, :, None]
        around = batch.around.clamp(min=0)
        near = functional.embedding(around[:, : 2 * NEAR], subjects) * is_there[:, : 2 * NEAR]
        before, after = (functional.normalize(side.sum(1), eps=1e-6) for side in near.chunk(2, 1))
        here = subjects[batch.candidates[:, 0]]
        alike = torch.stack([before * here, after * here, before * after], 1).sum(2)
        summaries = functional.embedding(around[:, 2 * NEAR :], own @ self.weights["summary"])
        return [(summaries * is_there[:, 2 * NEAR :]).flatten(1), alike]

    def _dropped(self, values: Tensor, share: float) -> Tensor:
        # On a CPU this is several times faster than `dropout`.
        return (
            values * ((torch.rand_like(values) >= share) / (1 - share)) if self.training else values
        )
