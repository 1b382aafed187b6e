"""ESIM, the enhanced sequential inference model (Chen et al., 2017), without its tree LSTM."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from unbraid.papers.baselines.word_pairs import WordPairEncoder, relu_layers
from unbraid.papers.design import Design
from unbraid.papers.lstm import run_lstm


class Esim(WordPairEncoder):
    """One BiLSTM reads the words, and a second reads how each differs from its aligned words."""

    def __init__(self, design: Design, words: Sequence[str], vectors: Tensor) -> None:
        super().__init__(design, words, vectors)
        self.width = width = design.reader_width
        self.read = nn.LSTM(vectors.shape[1], width, bidirectional=True, batch_first=True)
        self.project = relu_layers(design, 8 * width, 1)
        self.compose = nn.LSTM(width, width, bidirectional=True, batch_first=True)
        self.summarize = nn.Sequential(nn.Linear(8 * width, width), nn.Tanh())

    def encode(self, words: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
        states = run_lstm(self.read, words, mask.sum(1))
        return states, states

    def compare(self, states: Tensor, aligned: Tensor, mask: Tensor) -> Tensor:
        # Most cells are padding, so only the words go through the wide layer.
        own, other = states[mask], aligned[mask]
        projected = self.project(torch.cat([own, other, own - other, own * other], -1))
        padded = projected.new_zeros((*mask.shape, self.width)).index_put((mask,), projected)
        mask = mask.flatten(0, 1)
        lengths = mask.sum(1)
        composed = run_lstm(self.compose, padded.flatten(0, 1), lengths)
        means = composed.sum(1) / lengths[:, None]
        maxima = composed.masked_fill(~mask[..., None], -torch.inf).amax(1)
        return self.summarize(torch.cat(torch.cat([means, maxima], -1).chunk(2), -1))
