"""Decomposable Attention (Parikh et al., 2016), without its optional intra-sentence attention."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unbraid.papers.baselines.word_pairs import WordPairEncoder, relu_layers
from unbraid.papers.design import Design


class DecomposableAttention(WordPairEncoder):
    """Attends, compares and aggregates, with a two-layer network for each step."""

    def __init__(self, design: Design, words: Sequence[str], vectors: Tensor) -> None:
        super().__init__(design, words, vectors)
        self.width = width = design.reader_width
        self.project = nn.Linear(vectors.shape[1], width, bias=False)
        self.attend = relu_layers(design, width, 2)
        self.contrast = relu_layers(design, 2 * width, 2)
        self.aggregate = relu_layers(design, 2 * width, 2)

    def encode(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = self.project(nn.functional.normalize(words, dim=-1))
        return states, self.attend(states)

    def compare(self, states: Tensor, aligned: Tensor, mask: Tensor) -> Tensor:
        sums = (self.contrast(torch.cat([states, aligned], -1)) * mask[..., None]).sum(2)
        return self.aggregate(torch.cat(sums.unbind(), -1))
