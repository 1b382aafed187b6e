"""The masked hierarchical transformer, or MHT (Zhu et al., 2020)."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn

from unbraid.papers.batch import Batch, Example
from unbraid.papers.design import Design

_LAYERS = 4
_HEADS = 4
_WIDTH = 300
_INNER_WIDTH = 1024


class MaskedTransformer(nn.Module):
    """Lets each candidate see itself, its ancestors and the message whose parent is sought."""

    width = _WIDTH

    def __init__(self, width: int, design: Design) -> None:
        super().__init__()
        self.project = nn.Linear(width, _WIDTH)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(
                _WIDTH, _HEADS, _INNER_WIDTH, design.dropout, "gelu", batch_first=True
            )
            for _ in range(_LAYERS)
        )
        # Without it nothing would tell a candidate which of the vectors it sees is the message.
        self.own = nn.Parameter(torch.randn(_WIDTH) * 0.02)

    def forward(self, vectors: Tensor, batch: Batch) -> Tensor:
        states, present = batch.padded(self.project(vectors))
        states = torch.cat([states[:, :1] + self.own, states[:, 1:]], 1)
        seen = np.tile(np.eye(states.shape[1], dtype=np.bool_), (len(states), 1, 1))
        for own, example, count in zip(seen, batch.examples, batch.counts, strict=True):
            own[:count, :count] = visible(example)
        hidden = torch.from_numpy(~seen).to(states.device).repeat_interleave(_HEADS, 0)
        for layer in self.layers:
            states = layer(states, hidden)
        return states[present]


def visible(example: Example) -> NDArray[np.bool_]:
    """Return whether the candidate of each row may attend to the candidate of each column.

    The first is the message itself. It sees only itself, so its own parent is never looked up.
    """
    others = example.others
    seen = others[:, None] == others
    seen[:, 0] = True
    ancestors = others[1:]
    while ((ancestors > others[-1]) & (example.parents[ancestors] != ancestors)).any():
        ancestors = example.parents[ancestors]
        seen[1:] |= ancestors[:, None] == others
    return seen
